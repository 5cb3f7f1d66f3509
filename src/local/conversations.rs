//! What each running session of an agent has been given, so that it outlasts a restart of ours or
//! of the agent's.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Local;
use crate::record::{MemoryId, ProjectId};
use crate::text;
use crate::time::Time;

pub const PREFIX: &str = "conversations/";
const GIVEN: &str = "given/";
const KEPT_FOR: Duration = Duration::from_hours(30 * 24);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conversation {
    pub brief: Option<FrozenBrief>,
    /// The memories in the brief.
    pub briefed: HashSet<MemoryId>,
    pub recalled: HashSet<MemoryId>,
    /// Whether the user has been told what waits for them.
    pub greeted: bool,
    /// The commit in which the latest prompt saved a memory.
    pub previous_save: Option<String>,
    /// Whether they have been told that sync fails.
    pub warned: bool,
}

/// A hash of the text of each memory that a session has been given. It holds no words, so it can
/// outlast a clear or a purge, of which the session is then told.
pub type GivenTexts = BTreeMap<MemoryId, String>;

/// A brief as it was first given.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FrozenBrief {
    pub block: String,
    pub project: Option<ProjectId>,
    pub made_at: Time,
    /// The commit at which it was last found to hold.
    #[serde(default)]
    pub head: String,
}

impl Local {
    pub fn conversation(&self, session: &str) -> Conversation {
        self.get(&key(session)).unwrap_or_default()
    }

    /// If this fails, the worst is that a memory is given twice.
    pub fn save_conversation(&self, session: &str, conversation: &Conversation) {
        self.put(&key(session), conversation).ok();
    }

    pub fn given_texts(&self, session: &str) -> GivenTexts {
        self.get(&format!("{GIVEN}{}", key(session))).unwrap_or_default()
    }

    pub fn save_given_texts(&self, session: &str, given: &GivenTexts) {
        self.put(&format!("{GIVEN}{}", key(session)), given).ok();
    }

    pub fn forget_conversations(&self) {
        self.remove_all(PREFIX).ok();
    }

    pub fn prune_conversations(&self) {
        self.write(|state| {
            [PREFIX, GIVEN].iter().try_for_each(|it| state.remove_all(it, KEPT_FOR))
        })
        .ok();
    }
}

fn key(session: &str) -> String {
    format!("{PREFIX}{}", text::digest(session, 24))
}
