//! Something that is wrong, since when, and what to do about it.

use serde::Serialize;

use crate::error::{Error, Refusal};
use crate::messages::{Language, Message};
use crate::redact::Redactor;
use crate::time::Time;

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trouble {
    SyncFails { error: String },
    DamagedLog { log: String, reason: String },
    PassedOver { log: String, part: String },
    ModelFailed { log: String, reason: String },
    BackingOff { session: String, until: String, failures: u32, reason: String },
    BinaryMoved { integration: String, binary: String },
    PluginOutdated,
    SyncOverdue,
    Capped { cap: String },
    BrokenSettings { error: String },
    SkillUnpublished { name: String, place: String },
    BrokenFile { path: String, reason: String },
    UncommittedFile { path: String, reason: String },
    ChangedSinceShown,
    UnknownMemory,
    PastExpiry,
    Secret(Words),
    TooLong(Words),
    Empty(Words),
    Other(Words),
}

/// As the command line has them.
#[derive(Debug, Clone, Serialize)]
pub struct Words {
    pub message: String,
    pub hint: String,
}

impl Message for Trouble {
    const PREFIX: &str = "problem";
}

/// It is worded in English until it is asked for [in a language](Problem::in_language).
#[derive(Debug, Clone, Serialize)]
pub struct Problem {
    pub message: String,
    pub since: Option<Time>,
    pub hint: String,
    #[serde(skip)]
    trouble: Trouble,
}

impl Trouble {
    pub fn since(self, time: Time) -> Problem {
        Problem { since: Some(time), ..self.into() }
    }

    fn worded(self, language: Language) -> Problem {
        let (id, arguments) = self.parts();
        let [message, hint] =
            ["", "-hint"].map(|suffix| language.format(&format!("{id}{suffix}"), &arguments));
        Problem { message, since: None, hint, trouble: self }
    }
}

impl Problem {
    pub fn other(message: String, hint: &str) -> Self {
        Trouble::Other(Words { message, hint: hint.to_owned() }).into()
    }

    /// For a page, on which the command line's remedies would not help.
    pub fn on_page(error: &Error) -> Self {
        let words = Words {
            message: Redactor::default().without_secrets(&error.to_string()),
            hint: error.hint(),
        };
        Self::from(match error {
            Error::ChangedSinceShown(_) => Trouble::ChangedSinceShown,
            Error::PastExpiry => Trouble::PastExpiry,
            Error::UnknownMemory(_) => Trouble::UnknownMemory,
            Error::Refused(Refusal::Secret { .. }) => Trouble::Secret(words),
            Error::Refused(Refusal::TooLong { .. }) => Trouble::TooLong(words),
            Error::Refused(Refusal::Empty) => Trouble::Empty(words),
            _ => Trouble::Other(words),
        })
    }

    pub fn in_language(&self, language: Language) -> Self {
        Self { since: self.since, ..self.trouble.clone().worded(language) }
    }
}

impl From<Trouble> for Problem {
    fn from(trouble: Trouble) -> Self {
        trouble.worded(Language::English)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self::other(error.to_string(), &error.hint())
    }
}
