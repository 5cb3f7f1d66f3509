//! Plain values and their rules.
//!
//! A [`Record`] is one memory, a [`Skill`] a procedure that agents load, a [`Capture`] the kept
//! text of a session, and a [`Turn`] one part of that. An [`Item`] is any of them. [`markdown`]
//! reads and writes their files. A [`Proposal`] is a record that someone wants stored. A [`Scope`]
//! says where an item applies, and follows from its path.

pub mod capture;
mod identity;
mod item;
pub mod markdown;
mod provenance;
mod sameness;
mod scope;
pub mod skill;
mod step;

use std::fmt;
use std::str::FromStr;

pub use capture::{Capture, Turn};
pub use identity::{Half, Identity};
pub use item::Item;
pub use provenance::{Channel, Provenance, Quote, Source, Speaker};
pub use sameness::{Fingerprint, normalise};
pub use scope::{ProjectId, Scope, Selection};
use serde::{Deserialize, Serialize};
pub use skill::Skill;
pub use step::{Command, Ending, Step};
use strum::{Display, EnumString, VariantNames};

use crate::messages::Message;
use crate::text;
use crate::time::Time;

pub const HANDBOOK: &str = "handbook";
pub const ROLLOUTS: &str = "rollouts";
pub const ARCHIVE: &str = "archive";
pub const SKILLS: &str = "skills";
/// Where work waits for review after a purge. The path of such an item begins with it.
pub const UNSHARED_REF: &str = "refs/dsh-memory/unshared";
/// The folders of the store that hold records.
pub const FOLDERS: [&str; 3] = [HANDBOOK, ROLLOUTS, ARCHIVE];

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MemoryId(String);

impl MemoryId {
    pub fn random() -> Self {
        // The first digit is a letter, so that YAML never takes an id for a number.
        Self(format!("{:012x}", fastrand::u64(0xa000_0000_0000..=0xffff_ffff_ffff)))
    }

    /// For a record from another tool, so that its links to others hold.
    pub fn derive(foreign: &str) -> Self {
        Self(format!("a{}", text::digest(foreign, 11)))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<String> for MemoryId {
    fn from(id: String) -> Self {
        Self(id)
    }
}

impl fmt::Display for MemoryId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantNames,
    strum::FromRepr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[repr(u8)]
pub enum Kind {
    Preference,
    #[default]
    Fact,
    Decision,
    Procedure,
    Constraint,
    Observation,
}

impl Kind {
    pub const ALL: [Self; 6] = [
        Self::Preference,
        Self::Fact,
        Self::Decision,
        Self::Procedure,
        Self::Constraint,
        Self::Observation,
    ];

    /// Whether it tells an agent what to do.
    pub fn is_rule(self) -> bool {
        matches!(self, Self::Preference | Self::Constraint)
    }
}

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantNames,
    strum::FromRepr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[repr(u8)]
pub enum Status {
    #[default]
    Active,
    /// Waits for approval.
    Candidate,
    /// Waits for the user to choose between it and the memories in `conflicts_with`.
    Conflicted,
    Superseded,
    Archived,
}

impl Message for Status {
    const PREFIX: &str = "status";
}

impl Status {
    /// Whether an agent may be given what has this status and this end.
    pub fn is_in_force(self, expires_at: Option<Time>, now: Time) -> bool {
        self == Self::Active && expires_at.is_none_or(|end| end > now)
    }

    pub fn awaits_review(self) -> bool {
        matches!(self, Self::Candidate | Self::Conflicted)
    }

    pub fn is_retired(self) -> bool {
        matches!(self, Self::Superseded | Self::Archived)
    }
}

/// Reads an enum's value in any letter case; the error lists the choices.
pub fn parse_name<T: FromStr + VariantNames>(name: &str) -> Result<T, String> {
    name.trim().parse().map_err(|_| format!("expected one of {}", T::VARIANTS.join(", ")))
}

/// Front matter that this version does not know.
pub type Extra = serde_json::Map<String, serde_json::Value>;

/// The parts of a file that hold free text: all that must be free of secrets.
pub trait Fields {
    /// Each with its name.
    fn texts_mut(&mut self) -> Vec<(&'static str, &mut String)>;
    fn extra_mut(&mut self) -> &mut Extra;
}

/// One memory.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub id: MemoryId,
    pub text: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub status: Status,
    #[serde(flatten)]
    pub scope: Scope,
    /// The topic, such as `carts.storage`. One memory a key is in force in a scope.
    pub key: Option<String>,
    pub tags: Vec<String>,
    /// Other words that a later prompt might use.
    pub cues: Vec<String>,
    /// Relative to the store; empty until the record is placed.
    pub path: String,
    /// When it was first said.
    pub created_at: Time,
    /// When it was last said or edited.
    pub updated_at: Time,
    pub expires_at: Option<Time>,
    pub review_after: Option<Time>,
    pub importance: Option<u8>,
    pub pinned: bool,
    pub supersedes: Vec<MemoryId>,
    pub conflicts_with: Vec<MemoryId>,
    pub coexists_with: Vec<MemoryId>,
    /// Older memories that it clashes with, though not plainly. They stay in force until the user
    /// decides.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub may_replace: Vec<MemoryId>,
    #[serde(flatten)]
    pub provenance: Provenance,
    #[serde(default, skip_serializing_if = "serde_json::Map::is_empty")]
    pub extra: Extra,
}

impl Record {
    /// Whether it was found in commands that kept failing, and the user has not made it their own.
    pub fn is_pitfall(&self) -> bool {
        self.provenance.channel() == Some(Channel::Pitfalls) && self.provenance.is_agents_finding()
    }

    pub fn new(text: impl Into<String>, scope: Scope, said_at: Time) -> Self {
        let (id, text) = (MemoryId::random(), text.into());
        Self { id, text, scope, created_at: said_at, updated_at: said_at, ..Self::default() }
    }

    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&self.scope, &self.text)
    }

    /// Whether another says the same, in whatever scope.
    pub fn statement_is(&self, other: &Self) -> bool {
        self.fingerprint() == Fingerprint::of(&self.scope, &other.text)
    }

    pub fn is_expired(&self, now: Time) -> bool {
        self.expires_at.is_some_and(|end| end <= now)
    }

    pub fn is_in_force(&self, now: Time) -> bool {
        self.status.is_in_force(self.expires_at, now)
    }

    /// Whether it may replace an older memory, and the user has yet to say so.
    pub fn is_in_clash_with(&self, older: &Self, now: Time) -> bool {
        self.may_replace.contains(&older.id)
            && self.scope == older.scope
            && self.is_in_force(now)
            && older.is_in_force(now)
    }

    /// Changes with anything that a reviewer would have read.
    pub fn revision(&self) -> String {
        text::digest(
            format!(
                "{:?}",
                (
                    (
                        &self.text,
                        &self.key,
                        &self.tags,
                        &self.cues,
                        self.provenance.quoted_words().collect::<Vec<_>>(),
                        &self.extra
                    ),
                    (
                        &self.scope,
                        self.kind,
                        self.status,
                        self.pinned,
                        self.importance,
                        self.expires_at
                    )
                )
            ),
            16,
        )
    }
}

impl Fields for Record {
    fn texts_mut(&mut self) -> Vec<(&'static str, &mut String)> {
        let mut texts = vec![("text", &mut self.text), ("id", &mut self.id.0)];
        texts.extend(self.key.iter_mut().map(|key| ("key", key)));
        texts.extend(self.tags.iter_mut().map(|tag| ("tag", tag)));
        texts.extend(self.cues.iter_mut().map(|cue| ("cue", cue)));
        texts.extend(self.provenance.texts_mut());
        let links = self
            .supersedes
            .iter_mut()
            .chain(&mut self.conflicts_with)
            .chain(&mut self.coexists_with)
            .chain(&mut self.may_replace);
        texts.extend(links.map(|id| ("id", &mut id.0)));
        texts
    }

    fn extra_mut(&mut self) -> &mut Extra {
        &mut self.extra
    }
}

/// A record that someone wants stored.
#[derive(Debug, Clone)]
pub struct Proposal {
    pub record: Record,
    /// How it arrives now. An import keeps the channel by which it first came.
    pub channel: Channel,
}

impl Proposal {
    /// Whether the user says it, in person or in a session. An import only reports that they did.
    pub fn is_said_by_user(&self) -> bool {
        self.channel != Channel::Import && self.record.provenance.is_users_word()
    }
}
