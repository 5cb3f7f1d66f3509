//! What hooks have saved from prompts whose author no log has shown yet.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Local;
use crate::error::Result;
use crate::time::Time;

pub(super) const PREFIX: &str = "provisional/";

/// One commit of a hook's.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Provisional {
    pub commit: String,
    pub saved_at: Time,
    pub agent: String,
    pub session: String,
    /// If the hook was told.
    pub log: Option<PathBuf>,
    /// A hash of each statement that the prompt asked to have kept or forgotten.
    pub statements: Vec<String>,
    /// When the log was last searched for that prompt in vain.
    pub checked_at: Option<Time>,
}

impl Local {
    /// Newest first.
    pub fn provisional(&self) -> Vec<Provisional> {
        let mut saves: Vec<Provisional> = self.all(PREFIX);
        saves.sort_by_key(|save| std::cmp::Reverse(save.saved_at));
        saves
    }

    pub fn save_provisional(&self, save: &Provisional) -> Result<()> {
        self.put(&format!("{PREFIX}{}", save.commit), save)
    }

    pub fn remove_provisional(&self, save: &Provisional) -> Result<()> {
        self.remove_all(&format!("{PREFIX}{}", save.commit))
    }
}
