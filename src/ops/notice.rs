//! What the user is told in a running session.

use chrono::NaiveDate;
use serde::Serialize;

use super::block::{self, Block};
use super::{Memory, Target};
use crate::error::Result;
use crate::gate::Hold;
use crate::messages::{Language, Message};
use crate::record::{Item, MemoryId};
use crate::store::{Action, Change};
use crate::text::headline;

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Notice {
    Saved {
        scope: String,
        id: MemoryId,
        text: String,
    },
    SavedBesideOlder {
        scope: String,
        id: MemoryId,
        text: String,
    },
    Held {
        id: MemoryId,
        reason: Hold,
    },
    Replaced {
        id: MemoryId,
        text: String,
    },
    Forgot {
        id: MemoryId,
        text: String,
    },
    ArchivedByAgent {
        id: MemoryId,
        text: String,
    },
    SecretLeftOut {
        kind: &'static str,
    },
    /// A request to remember that does not say what.
    Unclear,
    /// A request to forget that names no one memory.
    Unmatched,
    NotSavedYet {
        error: String,
    },
    Refused {
        error: String,
    },
    ReviewWaits {
        count: usize,
    },
    SyncFails {
        since: NaiveDate,
    },
    Withdrew {
        count: usize,
    },
    SessionsIndexed,
    StaleAfterUpgrade {
        count: usize,
    },
    Broken {
        error: String,
    },
    SinceLastSession {
        learned: usize,
        retired: usize,
        named: String,
    },
    Recalled {
        count: usize,
    },
    Learned {
        count: usize,
    },
    LearnedAndHeld {
        count: usize,
    },
    CredentialTyped {
        kind: String,
    },
}

impl Message for Notice {
    const PREFIX: &str = "notice";

    fn in_language(&self, language: Language) -> String {
        let (id, mut arguments) = self.parts();
        if let Self::Held { reason, .. } = self {
            arguments["reason"] = reason.in_language(language).into();
        }
        language.format(&id, &arguments)
    }
}

impl Notice {
    pub fn of_saved(item: &Item) -> Self {
        let (scope, id, text) =
            (item.scope().name().to_owned(), item.id().clone(), headline(item.text(), 100));
        if item.status().awaits_review() {
            Self::Held { id, reason: Hold::of(item) }
        } else if item.memory().is_some_and(|record| !record.may_replace.is_empty()) {
            Self::SavedBesideOlder { scope, id, text }
        } else {
            Self::Saved { scope, id, text }
        }
    }

    pub fn of_retired(change: &Change) -> Option<Self> {
        let (id, text) = (change.item()?.id().clone(), change.words(Language::English));
        match change.action() {
            Action::Superseded => Some(Self::Replaced { id, text }),
            Action::Archived => Some(Self::Forgot { id, text }),
            _ => None,
        }
    }
}

/// What a sync has learned for one project.
pub fn of_sync(memory: &Memory, target: &Target, changes: &[Change]) -> Result<Vec<Notice>> {
    let selection = memory.readable(target)?;
    let count = |action| {
        let is_counted = |it: &&Change| it.action() == action && selection.contains(&it.scope());
        Some(changes.iter().filter(is_counted).count()).filter(|&count| count > 0)
    };
    let learned = count(Action::Added).map(|count| Notice::Learned { count });
    let held = count(Action::Held).map(|count| Notice::LearnedAndHeld { count });
    Ok(learned.into_iter().chain(held).collect())
}

/// Notices as a block for the model, which is the only way to the user in an agent that shows none
/// itself.
pub fn block(notices: &[Notice]) -> String {
    let preface = "From dsh-memory. Pass this on to the user in one line. What was saved or held \
         needs no memory_save.";
    let lines: Vec<_> = notices
        .iter()
        .map(|notice| format!("- {}", block::inert(&notice.english(), 500)))
        .collect();
    Block::new(preface, 0).finish(&lines)
}

/// What some notices leave for the agent to do. Empty if that is nothing.
pub fn advice(notices: &[Notice]) -> String {
    let advice = |notice: &Notice| match notice {
        Notice::Unclear => Some(
            "The user asked to have something remembered, and it has not been saved, since their \
             message does not hold the whole of it. Save it with memory_save, as a statement that \
             stands alone, with their words as its quote.",
        ),
        Notice::Unmatched => Some(
            "The user asked to have something forgotten, and no one memory matches their words. If \
             memory_search finds it, archive it with memory_forget.",
        ),
        _ => None,
    };
    let lines: Vec<_> = notices.iter().filter_map(advice).map(str::to_owned).collect();
    Block::new("From dsh-memory.", 0).finish(&lines)
}
