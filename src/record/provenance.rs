//! Where a memory comes from: whose word it is, how it arrived, and the quote that backs it.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use super::sameness::normalise;
use crate::time::Time;
use chrono::TimeDelta;

/// Of more, the first and the latest are kept.
const MAX_QUOTES: usize = 20;

/// Whose word a memory is, from least authority to most. Files and JSON call it `confidence`.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    EnumString,
    VariantNames,
)]
#[strum(ascii_case_insensitive)]
pub enum Speaker {
    #[serde(rename = "low")]
    #[strum(serialize = "low")]
    Agent,
    #[serde(rename = "unknown")]
    #[strum(serialize = "unknown")]
    Unknown,
    /// Whoever wrote a file that was imported.
    #[serde(rename = "medium")]
    #[strum(serialize = "medium")]
    Outsider,
    #[serde(rename = "high")]
    #[strum(serialize = "high")]
    User,
}

/// How a statement reaches us. Files and JSON call it `created_by`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Channel {
    /// The user wrote it on purpose.
    User,
    /// The rules found it in a session.
    Rules,
    /// A model did, and its quote has been found there.
    Model,
    /// An agent's tool call.
    Agent,
    Import,
    /// A command kept failing, and a small change to it worked.
    Pitfalls,
}

/// The turn in which a memory was said.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Source {
    pub agent: Option<String>,
    pub session: Option<String>,
    pub turn: Option<u32>,
}

/// Words in which the user said a memory.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Quote {
    pub words: String,
    #[serde(serialize_with = "to_the_millisecond")]
    pub said_at: Time,
    pub session: Option<String>,
}

/// As logs write it, also on a whole second.
fn to_the_millisecond<S: serde::Serializer>(time: &Time, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&crate::time::format(*time))
}

impl Quote {
    /// Whether both come from one prompt. A hook notes its own time, and not the log's.
    pub fn is_of_same_prompt(&self, other: &Self) -> bool {
        let (one, two) = (normalise(&self.words), normalise(&other.words));
        self.session == other.session
            && (self.said_at == other.said_at
                || (self.said_at - other.said_at).abs() < TimeDelta::minutes(1)
                    && (one.contains(&two) || two.contains(&one)))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    /// When the user approved it as it stands, if it was ever held.
    pub approved_at: Option<Time>,
    /// The name of a [`Channel`], or of the tool or person that wrote the file.
    pub created_by: Option<String>,
    /// A file that names none is the user's own.
    #[serde(rename = "confidence")]
    pub speaker: Option<Speaker>,
    #[serde(rename = "evidence")]
    pub quote: Option<String>,
    /// Each time that it was said, oldest first.
    #[serde(default)]
    pub quotes: Vec<Quote>,
    pub source: Source,
}

impl Provenance {
    pub fn new(speaker: Speaker, channel: Channel) -> Self {
        Self { speaker: Some(speaker), ..Self::written_by(channel) }
    }

    pub fn written_by(author: impl ToString) -> Self {
        Self { created_by: Some(author.to_string()), ..Self::default() }
    }

    /// For what an agent has saved in another tool.
    pub fn of_agent_in(tool: &str) -> Self {
        Self { speaker: Some(Speaker::Agent), ..Self::written_by(tool) }
    }

    pub fn quoting(self, words: String, source: Source, said_at: Time) -> Self {
        let mut quoting = Self { quote: Some(words), source, ..self };
        quoting.quotes = quoting.evidence_as_quotes(said_at);
        quoting
    }

    /// A file with only these does not list them.
    pub fn evidence_as_quotes(&self, said_at: Time) -> Vec<Quote> {
        let quote = |words: &String| Quote {
            words: words.clone(),
            said_at,
            session: self.source.session.clone(),
        };
        self.quote.iter().map(quote).collect()
    }

    /// Adds those from prompts that it does not quote yet.
    pub fn add_quotes(&mut self, quotes: impl IntoIterator<Item = Quote>) {
        for quote in quotes {
            if !self.quotes.iter().any(|known| known.is_of_same_prompt(&quote)) {
                self.quotes.push(quote);
            }
        }
        self.quotes.sort_by_key(|quote| quote.said_at);
        if self.quotes.len() > MAX_QUOTES {
            self.quotes.drain(1..=self.quotes.len() - MAX_QUOTES);
        }
    }

    /// The evidence, and the words of every quote.
    pub fn quoted_words(&self) -> impl Iterator<Item = &String> {
        let others =
            self.quotes.iter().map(|it| &it.words).filter(|it| Some(*it) != self.quote.as_ref());
        self.quote.iter().chain(others)
    }

    /// In how many sessions it was said.
    pub fn sessions(&self) -> usize {
        let sessions: HashSet<_> = self.quotes.iter().map(|quote| &quote.session).collect();
        sessions.len().max(1)
    }

    /// `None` if another tool or a person wrote the file.
    pub fn channel(&self) -> Option<Channel> {
        self.created_by.as_ref()?.parse().ok()
    }

    /// Whether it is the user's own word, or approved by them.
    pub fn is_users_word(&self) -> bool {
        self.speaker.is_none_or(|speaker| speaker == Speaker::User) || self.approved_at.is_some()
    }

    /// Whether it was found for the user, who neither saved nor imported it.
    pub fn is_learned(&self) -> bool {
        self.channel().is_some_and(|it| !matches!(it, Channel::User | Channel::Import))
    }

    /// Whether only an agent vouches for it.
    pub fn is_agents_finding(&self) -> bool {
        self.speaker == Some(Speaker::Agent) && self.approved_at.is_none()
    }

    /// The user has now said it themselves.
    pub fn credit_to_user(&mut self) {
        self.speaker = self.speaker.and(Some(Speaker::User));
    }

    /// Every field that holds free text, by name.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = (&'static str, &mut String)> {
        let texts = [
            ("evidence", &mut self.quote),
            ("author", &mut self.created_by),
            ("source", &mut self.source.agent),
            ("source", &mut self.source.session),
        ];
        let quotes = self.quotes.iter_mut().flat_map(|Quote { words, session, .. }| {
            [("evidence", words)].into_iter().chain(session.as_mut().map(|it| ("source", it)))
        });
        texts.into_iter().filter_map(|(field, text)| Some((field, text.as_mut()?))).chain(quotes)
    }
}
