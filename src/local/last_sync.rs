//! What the latest sync left for the user to know. Under cron nobody may have read its output.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Local;
use crate::error::Result;
use crate::problem::{Problem, Trouble};
use crate::time::{self, Time};

const KEY: &str = "last-sync";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LastSync {
    /// When a sync last ran to its end.
    pub finished: Option<Time>,
    /// Why syncs have stopped short since then, and from when.
    pub error: Option<Remark>,
    pub failed: Vec<Failure>,
    /// The cap on spending at which it stopped.
    pub capped: Option<String>,
    pub exposed: Vec<Exposure>,
    /// The latest ones.
    pub warnings: Vec<Remark>,
    /// How many prompts of scripted runs have been passed over since history was last read again.
    pub scripted: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub text: String,
    pub since: Time,
}

impl LastSync {
    pub fn fail(&mut self, error: String, at: Time) {
        let since = self.error.as_ref().map_or(at, |earlier| earlier.since);
        self.error = Some(Remark { text: error, since });
    }

    /// Notes a sync that began at some time, and never ended.
    pub fn note_death(&mut self, began: Time) {
        self.fail("it was killed or crashed before it finished".to_owned(), began);
    }
}

/// A log that could not be read to its end.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub log: String,
    pub reason: String,
    pub since: Time,
    /// Whether it was the model that failed on it.
    #[serde(default)]
    pub by_model: bool,
    /// Whether only the part that `reason` names failed, by a panic, and reading has gone on past
    /// it.
    #[serde(default)]
    pub is_passed_over: bool,
}

impl Failure {
    pub fn new(log: &Path, reason: String) -> Self {
        Self {
            log: log.display().to_string(),
            reason,
            since: time::now(),
            by_model: false,
            is_passed_over: false,
        }
    }

    pub fn problem(&self) -> Problem {
        let (log, reason) = (self.log.clone(), self.reason.clone());
        let trouble = if self.is_passed_over {
            Trouble::PassedOver { log, part: reason }
        } else if self.by_model {
            Trouble::ModelFailed { log, reason }
        } else {
            Trouble::DamagedLog { log, reason }
        };
        trouble.since(self.since)
    }

    pub fn passed_over(log: &Path, part: String) -> Self {
        Self { is_passed_over: true, ..Self::new(log, part) }
    }
}

/// A credential that the user typed into a session: its kind and place, never its value.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Exposure {
    pub kind: String,
    pub session: String,
    pub turn: u32,
    pub time: Time,
    pub log: String,
}

impl Local {
    pub fn last_sync(&self) -> LastSync {
        self.get(KEY).unwrap_or_default()
    }

    /// As [`Local::last_sync`], and with a sync that has died since. Not for a sync itself, which
    /// holds the lock.
    pub fn sync_health(&self) -> LastSync {
        let mut last = self.last_sync();
        if let Some(began) = self.dead_sync() {
            last.note_death(began);
        }
        last
    }

    pub fn save_last_sync(&self, last: &LastSync) -> Result<()> {
        self.put(KEY, last)
    }
}
