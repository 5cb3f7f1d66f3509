//! Formats to import and export, a file each.
//!
//! A reader gives [`Incoming`] items, which say where they belong only as far as their file does.
//! The import operation finds those places and takes the records through the gate.

pub mod capsule;
pub mod jsonl;
pub mod markdown;
pub mod otlp;
mod outline;
pub mod recipe;
mod runs;
mod seal;
pub mod stores;
mod verify;

use std::path::PathBuf;

pub use verify::{Verified, verify};

use crate::record::Identity;
use crate::record::{ProjectId, Record, Skill, Source};
use crate::time::Time;

/// Where a file says that a record belongs.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub enum Home {
    #[default]
    Unstated,
    Global,
    /// A project of some store, with what it is known by there.
    Project(ProjectId, Identity),
    Directory(PathBuf),
    /// Directories that may all be one project's.
    Sites(Vec<Site>),
    /// A project, by a name that may mean nothing here.
    Named(String),
    /// A project that cannot be told. Records with the same clue belong together.
    Lost(String),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Site {
    pub directory: PathBuf,
    /// Its repository's address, if a log gives that.
    pub repository: Option<String>,
}

#[derive(Debug)]
pub struct Incoming {
    /// Where it stands in its source, such as `line 3`.
    pub place: String,
    /// The record and its home, or why it cannot be read.
    pub content: Result<(Record, Home), String>,
}

/// A raw chat message from another tool's store.
#[derive(Debug)]
pub struct Chat {
    pub home: Home,
    pub source: Source,
    pub is_human: bool,
    pub text: String,
    pub time: Time,
}

#[derive(Debug, Default)]
pub struct Batch {
    pub items: Vec<Incoming>,
    pub chats: Vec<Chat>,
    /// They do not say where they belong.
    pub skills: Vec<Skill>,
}

impl From<Vec<Incoming>> for Batch {
    fn from(items: Vec<Incoming>) -> Self {
        Self { items, ..Self::default() }
    }
}
