//! Which prompts a model has read.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Local;
use crate::error::Result;
use crate::time::Time;

const CURSOR: &str = "reflection.cursor";
const SINCE: &str = "reflection.since";

/// Prompts are known by their marks.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReflectionCursor {
    pub done: BTreeSet<u64>,
    /// From before a model was chosen. They are sent only if the user agrees.
    pub old: BTreeSet<u64>,
    pub has_asked: bool,
    /// By session: the stamp of its log when every prompt in it was one of those.
    pub stamps: BTreeMap<String, u64>,
}

impl Local {
    pub fn reflection_cursor(&self) -> ReflectionCursor {
        self.get(CURSOR).unwrap_or_default()
    }

    pub fn save_reflection_cursor(&self, cursor: &ReflectionCursor) -> Result<()> {
        self.put(CURSOR, cursor)
    }

    /// From when on prompts may be sent unasked. `None` while no model is chosen.
    pub fn reflects_since(&self) -> Option<Time> {
        self.get::<Option<Time>>(SINCE)?
    }

    pub fn set_reflects_since(&self, since: Option<Time>) -> Result<()> {
        if self.reflects_since() == since { Ok(()) } else { self.put(SINCE, &since) }
    }
}
