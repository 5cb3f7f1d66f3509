//! Runs whose changes are held for review.

use std::collections::{BTreeMap, BTreeSet};

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::Local;
use crate::error::{Error, Result};
use crate::record::Record;
use crate::time::{self, Time};

pub const PREFIX: &str = "previews/";
const KEPT_FOR: TimeDelta = TimeDelta::days(7);

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Preview {
    pub id: String,
    pub created: Time,
    pub again_since: Option<Time>,
    /// Whether it took in old history.
    #[serde(default)]
    pub with_history: bool,
    /// The marks of the turns that it read, by the name of their session's cursor.
    pub turns: BTreeMap<String, BTreeSet<u64>>,
    /// What a model proposed, redacted, so that it need not be asked again. The rules give the same
    /// each time.
    pub by_model: Vec<Record>,
    /// The marks of the prompts that the model read.
    #[serde(default)]
    pub reflected: BTreeSet<u64>,
    /// What it would have changed when it was made, each change whole.
    pub lines: Vec<String>,
}

impl Preview {
    pub fn covers(&self, session: &str, turn: u64) -> bool {
        self.turns.get(session).is_some_and(|marks| marks.contains(&turn))
    }

    /// Leaves out the turns and prompts that another has read too.
    pub fn leave_to(&mut self, other: &Self) {
        for (session, marks) in &mut self.turns {
            marks.retain(|&mark| !other.covers(session, mark));
        }
        self.reflected.retain(|mark| !other.reflected.contains(mark));
        self.by_model.retain(|it| other.by_model.iter().all(|theirs| theirs.text != it.text));
    }
}

impl Local {
    /// Oldest first. Those that have expired are removed.
    pub fn previews(&self) -> Vec<Preview> {
        let (mut previews, expired): (Vec<Preview>, Vec<Preview>) = self
            .all(PREFIX)
            .into_iter()
            .partition(|it: &Preview| time::now() - it.created <= KEPT_FOR);
        for preview in expired {
            self.remove_all(&key(&preview.id)).ok();
        }
        previews.sort_by_key(|preview| preview.created);
        previews
    }

    pub fn preview(&self, id: &str) -> Result<Preview> {
        self.previews()
            .into_iter()
            .find(|preview| preview.id == id)
            .ok_or_else(|| Error::UnknownPreview(id.to_owned()))
    }

    pub fn save_preview(&self, preview: &Preview) -> Result<()> {
        self.put(&key(&preview.id), preview)
    }

    pub fn discard_preview(&self, id: &str) -> Result<()> {
        self.preview(id).and_then(|_| self.remove_all(&key(id)))
    }
}

fn key(id: &str) -> String {
    format!("{PREFIX}{}", crate::text::digest(id, 16))
}
