//! Tracks commands and edits from their call to their outcome, which may arrive in a later turn.

use std::collections::HashMap;

use super::actions::{Call, Deed};
use super::json;
use crate::text::Slice;

/// With more pending calls than this, some have lost their results.
const MAX_PENDING: usize = 64;
/// Of the output that a background process gives before it exits.
const MAX_BUFFERED_BYTES: usize = 32 << 10;

/// A command that has outlived its tool call.
pub struct Process {
    pub call_id: String,
    pub output: String,
}

#[derive(Default)]
pub struct Calls {
    /// Every call of this reading, by the hash of its id.
    by_id: HashMap<u64, Call>,
    /// The calls of the current turn that have no result yet.
    pending: Vec<(String, Deed)>,
    /// By the agent's id of the process. `None` once it has exited.
    processes: HashMap<String, Option<Process>>,
}

impl Calls {
    pub(super) fn begin(&mut self, id: &str, call: Call) {
        self.by_id.insert(json::mark(id), call);
        self.remove_pending(id);
        if self.pending.len() == MAX_PENDING {
            self.pending.remove(0);
        }
        self.pending.push((id.to_owned(), call.deed));
    }

    pub fn get(&self, id: &str) -> Option<Call> {
        self.by_id.get(&json::mark(id)).copied()
    }

    pub fn pending(&self) -> &[(String, Deed)] {
        &self.pending
    }

    pub fn is_pending(&self, id: &str) -> bool {
        self.pending.iter().any(|(pending_id, _)| pending_id == id)
    }

    pub fn remove_pending(&mut self, id: &str) {
        self.pending.retain(|(pending_id, _)| pending_id != id);
    }

    pub(super) fn clear_pending(&mut self) {
        self.pending.clear();
    }

    /// Records that the call `call_id` continues as the background process `process_id`.
    pub fn detach(&mut self, call_id: &str, process_id: &str, output: &str) {
        self.remove_pending(call_id);
        let process = Process { call_id: call_id.to_owned(), output: String::new() };
        self.processes.insert(process_id.to_owned(), Some(process));
        self.append_output(process_id, output);
    }

    pub fn append_output(&mut self, process_id: &str, output: &str) {
        if let Some(Some(process)) = self.processes.get_mut(process_id) {
            let remaining_bytes = MAX_BUFFERED_BYTES.saturating_sub(process.output.len());
            process.output.push_str(output.slice(..remaining_bytes));
        }
    }

    pub fn has_seen_process(&self, process_id: &str) -> bool {
        self.processes.contains_key(process_id)
    }

    pub(super) fn take_process(&mut self, process_id: &str) -> Option<Process> {
        self.processes.get_mut(process_id)?.take()
    }
}
