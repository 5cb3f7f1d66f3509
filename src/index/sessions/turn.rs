//! One turn in the session index.

use std::collections::BTreeSet;

use crate::language;
use crate::record::{MemoryId, Provenance, Scope, Source, Step, Turn};
use crate::text;
use crate::time::Time;

/// Of the errors that are pasted into one prompt.
const MAX_PASTED_ERRORS: usize = 3;

#[derive(Debug, Clone)]
pub struct PastTurn {
    pub scope: Scope,
    pub agent: String,
    pub session: String,
    pub number: u32,
    pub said: Time,
    pub ended: Time,
    pub branch: Option<String>,
    /// Whether a person typed its prompt.
    pub is_typed: bool,
    /// Whether an agent may be given it.
    pub is_for_agents: bool,
    /// Redacted, with personal data masked.
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Label {
    FileName,
    Error,
}

/// What the ids of a session's turns start with.
pub fn handle_of(agent: &str, session: &str) -> String {
    text::digest(format!("{agent}/{session}"), 12)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// The lines of a step that report an error.
pub fn errors_in(step: &Step) -> Vec<&str> {
    match step {
        Step::Command(command) => command.error.as_deref().into_iter().collect(),
        Step::Human(prompt) => language::error_lines(prompt).take(MAX_PASTED_ERRORS).collect(),
        _ => Vec::new(),
    }
}

impl PastTurn {
    pub fn id(&self) -> MemoryId {
        format!("{}.{}", handle_of(&self.agent, &self.session), self.number).into()
    }

    pub fn prompts(&self) -> impl Iterator<Item = &str> {
        self.steps
            .iter()
            .filter_map(|it| if let Step::Human(text) = it { Some(&**text) } else { None })
    }

    pub fn edited(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.steps
            .iter()
            .filter_map(|it| if let Step::Edit(path) = it { Some(&**path) } else { None })
    }

    /// In the shape of a captured turn, which is how doors give both. It has no path.
    pub fn as_turn(&self) -> Turn {
        let source = Source {
            agent: Some(self.agent.clone()),
            session: Some(self.session.clone()),
            turn: Some(self.number),
        };
        let steps: Vec<String> = self.steps.iter().map(Step::to_string).collect();
        Turn {
            id: self.id(),
            text: text::printable(&steps.join("\n\n")),
            scope: self.scope.clone(),
            path: String::new(),
            updated_at: self.said,
            provenance: Provenance { source, ..Provenance::default() },
            extra: self.branch.iter().map(|it| ("branch".to_owned(), it.as_str().into())).collect(),
        }
    }

    pub(super) fn labels(&self) -> BTreeSet<(Label, String)> {
        let files = self.edited().map(|path| (Label::FileName, file_name(path).to_owned()));
        let errors = self.steps.iter().flat_map(errors_in).filter_map(language::error_signature);
        files.chain(errors.map(|signature| (Label::Error, signature))).collect()
    }

    /// The distinct terms of what was typed, and the empty one.
    pub(super) fn prompt_terms(&self) -> Vec<String> {
        let mut terms = Vec::new();
        for prompt in self.prompts().filter(|_| self.is_typed) {
            terms.push(String::new());
            terms.extend(language::term_set(prompt));
        }
        terms
    }
}
