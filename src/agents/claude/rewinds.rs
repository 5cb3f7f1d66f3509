//! Detects rewinds. Claude Code keeps the abandoned rows, and gives the next prompt the same parent
//! as the first abandoned one.
//!
//! One session that is open in two terminals looks the same, until the first terminal continues.

use std::collections::HashMap;

use crate::sessions::events::Events;
use crate::sessions::json;

/// Rows are keyed by the hash of their `uuid`.
#[derive(Default)]
pub struct RowTree {
    turn_by_row: HashMap<u64, u32>,
    /// For each parent of a prompt: that prompt, and its turn.
    prompt_by_parent: HashMap<u64, (u64, u32)>,
}

impl RowTree {
    pub fn add_row(&mut self, uuid: &str, events: &Events) {
        self.turn_by_row.entry(json::mark(uuid)).or_insert(events.turn_number());
    }

    /// Called before the turn that the prompt starts. `parent` is empty for the first row.
    pub fn add_prompt(&mut self, uuid: &str, parent: &str, events: &mut Events) {
        let (uuid, parent) = (json::mark(uuid), json::mark(parent));
        let is_first_prompt = self.prompt_by_parent.is_empty();
        let parent_turn = self.turn_by_row.get(&parent).copied();
        match parent_turn {
            Some(turn) if turn < events.turn_number() => events.reinstate(turn),
            None if !is_first_prompt => events.require_earlier_rows(),
            _ => {}
        }
        let next_turn = events.turn_number().saturating_add(1);
        // A row may also be written twice.
        if let Some((sibling, turn)) = self.prompt_by_parent.insert(parent, (uuid, next_turn))
            && sibling != uuid
        {
            events.rewind(turn);
        }
    }

    /// For a marker that names the first abandoned row.
    pub fn rewind_from(&self, uuid: &str, events: &mut Events) {
        match self.turn_by_row.get(&json::mark(uuid)) {
            Some(&turn) => events.rewind(turn),
            None => events.require_earlier_rows(),
        }
    }
}
