//! Which skills the user has approved here, and which files we have published. Neither is in the
//! store, so nothing that is pulled can claim to be approved, or have a file of the user's removed.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Local;
use crate::error::Result;
use crate::record::MemoryId;

const KEY: &str = "skills";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SkillState {
    /// A digest of each approved version. They outlast its removal, so that an undo brings it back
    /// approved.
    pub approved: BTreeSet<String>,
    /// The latest approvals in a review, oldest first. They make no commit, and can be undone.
    pub approvals: Vec<Approval>,
    /// Each copy, with a digest of what we wrote there.
    pub published: BTreeSet<(PathBuf, String)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub skill: MemoryId,
    pub version: String,
    /// The latest commit at the time.
    pub head: String,
}

impl Local {
    pub fn skill_state(&self) -> SkillState {
        self.get(KEY).unwrap_or_default()
    }

    pub fn update_skill_state(&self, change: impl Fn(&mut SkillState)) -> Result<()> {
        self.write(|state| state.update(KEY, &change))
    }
}
