//! The built-in rules. They learn explicit requests and standing rules, and only in listed forms.
//!
//! [`Prose`] splits a prompt into the user's own sentences. A clause may open a [`request`] or a
//! [`standing`] rule. [`extent`] finds where its statement ends, and [`statement`] checks that this
//! is complete. The result is a memory in the user's own wording, or a [`Rejection`].

mod cues;
mod extent;
mod labels;
mod request;
mod standing;
mod statement;

use extent::Passage;
pub use labels::{holds_everywhere, reads_as_order};
use standing::PromptContext;

use crate::language::Prose;
use crate::record::{
    Channel, ProjectId, Proposal, Provenance, Record, Scope, Source, Speaker, normalise,
};
use crate::redact::Redacted;
use crate::time::Time;
use crate::{gate, text};

const MAX_EVIDENCE_CHARS: usize = 600;

/// The settings `capture.explicit` and `capture.implied`.
#[derive(Debug, Clone, Copy)]
pub struct CaptureOptions {
    pub explicit: bool,
    pub implied: bool,
}

impl CaptureOptions {
    pub const ALL: Self = Self { explicit: true, implied: true };
    pub const EXPLICIT: Self = Self { explicit: true, implied: false };
}

/// Why text that opens like a request or a rule was not learned.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum Rejection {
    #[strum(to_string = "it is not a complete statement")]
    Incomplete,
    #[strum(to_string = "it refers to something outside the statement")]
    ExternalReference,
    #[strum(to_string = "it is longer than a memory may be")]
    TooLong,
    #[strum(to_string = "it is a reminder to do something")]
    Reminder,
    #[strum(to_string = "it is a task, or part of one")]
    Task,
    #[strum(to_string = "it holds only for the moment")]
    Temporary,
    #[strum(to_string = "it is a question")]
    Question,
    #[strum(to_string = "it is hypothetical")]
    Hypothetical,
    #[strum(to_string = "no one memory matches it")]
    NoMatchingMemory,
}

/// A rejected passage of a prompt.
#[derive(Debug, Clone)]
pub struct RejectedPassage {
    pub reason: Rejection,
    pub source: Source,
    /// Whether the user asked for a save, and so must be told that none was made.
    pub is_unmet_request: bool,
}

/// What one prompt says that lasts.
#[derive(Debug, Default)]
pub struct Findings {
    pub proposals: Vec<Proposal>,
    /// Statements such as "actually, use Postmark instead", which last only if they plainly reject
    /// a memory.
    pub corrections: Vec<Proposal>,
    /// Each has as its text what the user asks to have forgotten.
    pub retractions: Vec<Record>,
    pub rejections: Vec<RejectedPassage>,
}

impl Findings {
    pub fn extend(&mut self, other: Self) {
        self.proposals.extend(other.proposals);
        self.corrections.extend(other.corrections);
        self.retractions.extend(other.retractions);
        self.rejections.extend(other.rejections);
    }

    /// A hash of each statement that is to be kept or forgotten, by which its prompt can be known
    /// in a log.
    pub fn digests(&self) -> Vec<String> {
        let records =
            self.proposals.iter().map(|proposal| &proposal.record).chain(&self.retractions);
        records.map(|record| text::digest(normalise(&record.text), 16)).collect()
    }

    /// The scope of each change that they may lead to.
    pub fn scopes(&self) -> impl Iterator<Item = Scope> {
        let statements =
            self.proposals.iter().chain(&self.corrections).map(|proposal| &proposal.record);
        let retracted =
            self.retractions.iter().flat_map(|record| [record.scope.clone(), Scope::Global]);
        statements.map(|record| record.scope.clone()).chain(retracted)
    }
}

/// The type of an accepted passage.
#[derive(Clone, Copy, PartialEq)]
enum Class {
    Request,
    /// A rule with an explicit duration, such as "from now on".
    LastingRule,
    Rule,
    Reversal,
    Retraction,
}

pub fn read(
    prompt: &Redacted,
    said_at: Time,
    options: CaptureOptions,
    project: &ProjectId,
    source: &Source,
) -> Findings {
    let mut findings = Findings::default();
    if !options.implied && !might_hold_request(prompt) {
        return findings;
    }
    let prose = Prose::read(prompt);
    let build_proposal = |passage: Passage| {
        let statement = prose.text(passage.statement);
        let is_global =
            labels::is_everywhere(prose.plain(passage.scope), statement, project.name());
        let scope = if is_global { Scope::Global } else { Scope::Project(project.clone()) };
        let quote = text::cut(prose.text(passage.evidence.clone()), MAX_EVIDENCE_CHARS);
        let provenance = Provenance::new(Speaker::User, Channel::Rules);
        let record = Record {
            kind: labels::kind_of(prose.plain(passage.evidence)),
            provenance: provenance.quoting(quote, source.clone(), said_at),
            ..Record::new(statement, scope, said_at)
        };
        Proposal { record, channel: Channel::Rules }
    };
    for (class, parsed) in parse_prompt(&prose, options.implied || has_duration(prompt)) {
        let is_explicit = matches!(class, Class::Request | Class::Retraction);
        let is_enabled = if is_explicit { options.explicit } else { options.implied };
        match (class, parsed) {
            (_, Err(reason)) => {
                let lacks_statement = matches!(
                    reason,
                    Rejection::Incomplete | Rejection::ExternalReference | Rejection::TooLong
                );
                let is_requested = matches!(class, Class::Request | Class::LastingRule);
                let is_unmet_request = options.explicit && is_requested && lacks_statement;
                let source = source.clone();
                findings.rejections.push(RejectedPassage { reason, source, is_unmet_request });
            }
            _ if !is_enabled => {}
            (Class::Reversal, Ok(passage)) => findings.corrections.push(build_proposal(passage)),
            (Class::Retraction, Ok(passage)) => {
                findings.retractions.push(build_proposal(passage).record)
            }
            (Class::Request | Class::LastingRule | Class::Rule, Ok(passage)) => {
                findings.proposals.push(build_proposal(passage))
            }
        }
    }
    findings
}

/// Whether a live session need read a prompt at all.
pub fn might_hold_request(prompt: &str) -> bool {
    cues::has_keyword(prompt) || has_duration(prompt)
}

/// Such a rule waits for the sync, but an incomplete one is left to the agent at once.
fn has_duration(prompt: &str) -> bool {
    ["rom now on", "oing forward", "以后"].iter().any(|words| prompt.contains(words))
}

/// A passage with a cue, and its statement if that is acceptable.
type Parsed = (Class, Result<Passage, Rejection>);

/// No clause is parsed twice, which keeps the time linear.
fn parse_prompt(prose: &Prose, includes_rules: bool) -> Vec<Parsed> {
    let mut context = includes_rules.then(|| PromptContext::new(prose));
    let mut passages: Vec<Parsed> = Vec::new();
    let mut parsed_until = 0;
    for (index, sentence) in prose.sentences.iter().enumerate() {
        let mut is_accepted = sentence.span.start < parsed_until;
        for clause in prose.clauses(sentence.span.clone()) {
            if clause.start < parsed_until {
                continue;
            }
            let parse_rule = || standing::parse_rule(prose, index, &clause, context.as_ref()?);
            let Some((class, parsed)) =
                request::parse_request(prose, index, &clause).or_else(parse_rule)
            else {
                continue;
            };
            let parsed = parsed.and_then(|passage| check_length(prose, passage));
            if let Ok(passage) = &parsed {
                // "Remember that." repeats a rule that precedes it.
                passages.pop_if(|(_, earlier)| {
                    earlier.as_ref().is_ok_and(|it| it.statement.end > passage.statement.start)
                });
            }
            is_accepted |= parsed.is_ok();
            parsed_until = match &parsed {
                Ok(passage) => passage.statement.end.max(clause.end),
                Err(Rejection::Reminder | Rejection::ExternalReference) => clause.end,
                Err(_) => sentence.span.end,
            };
            passages.push((class, parsed));
        }
        if let Some(context) = context.as_mut().filter(|_| !is_accepted) {
            match standing::parse_reversal(prose, index) {
                Some(passage) => {
                    parsed_until = passage.statement.end;
                    passages.push((Class::Reversal, check_length(prose, passage)));
                }
                None => context.add_sentence(prose.plain(sentence.span.clone())),
            }
        }
    }
    passages
}

fn check_length(prose: &Prose, passage: Passage) -> Result<Passage, Rejection> {
    match prose.text(passage.statement.clone()).chars().nth(gate::MAX_TEXT_CHARS) {
        Some(_) => Err(Rejection::TooLong),
        None => Ok(passage),
    }
}

#[cfg(test)]
mod tests;
