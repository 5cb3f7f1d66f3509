//! How far each session has been read.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Local;
use crate::error::Result;

const CURRENT: &str = "cursors";
const STAGED: &str = "cursors.next";

/// By `<agent>/<session id>`.
pub type Cursors = BTreeMap<String, Cursor>;

/// Times are epoch milliseconds.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    /// A hash of the id of each prompt that has been consumed. Ids outlast a migration, a restored
    /// backup and a clock that jumps, so this alone decides what is new.
    pub seen: Vec<u64>,
    /// The same, of each prompt that the user has taken back.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub retracted: Vec<u64>,
    /// The time of the latest row consumed.
    pub read_until: i64,
    /// Turns that ended before this count as consumed: the watermark of a store that had no
    /// cursors.
    pub floor: i64,
    /// Turns that ended at or after this are to be read again, seen or not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub again_since: Option<i64>,
    /// By file.
    pub logs: BTreeMap<String, Position>,
}

impl Cursor {
    /// Has the session read again from a time on, now or whenever it is quiet.
    pub fn rewind(&mut self, since: i64) {
        self.again_since = Some(self.again_since.map_or(since, |earlier| earlier.min(since)));
        self.logs.clear();
    }
}

/// Where reading one file resumes. It only saves work: reading from the start gives the same turns.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Position {
    /// The file's stamp when nothing was left to read in it, or else 0.
    pub stamp: u64,
    /// A point between two turns.
    pub offset: u64,
    /// A hash of the bytes just before `offset`.
    pub anchor: u64,
    /// The session's directory at `offset`.
    pub directory: Option<PathBuf>,
    /// The number of the last turn before `offset`.
    pub turns: u32,
    /// Whether the user had by then asked that something not be kept.
    pub is_confided: bool,
}

impl Local {
    /// `None` if they were never written, or are lost.
    pub fn cursors(&self) -> Option<Cursors> {
        self.get(CURRENT)
    }

    /// Sets cursors aside until the commit that they belong to has been made.
    pub fn stage_cursors(&self, cursors: &Cursors) -> Result<()> {
        self.put(STAGED, cursors)
    }

    pub fn adopt_staged_cursors(&self) -> Result<()> {
        self.write(|state| state.rename(STAGED, CURRENT))
    }

    pub fn save_cursors(&self, cursors: &Cursors) -> Result<()> {
        self.put(CURRENT, cursors)
    }
}
