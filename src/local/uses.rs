//! How often each memory has been given to an agent on this machine. A memory is known only by a
//! hash.

use super::Local;
use crate::record::MemoryId;
use crate::text;

#[derive(Debug, Clone, Copy)]
pub enum Use {
    /// For a prompt, or through a tool.
    Recall,
    Brief,
}

fn key(kind: Use, id: &MemoryId) -> String {
    format!("uses/{}", text::digest(format!("{kind:?} {id}"), 9))
}

impl Local {
    /// If this fails, only a count is off.
    pub fn note_uses<'a>(&self, kind: Use, ids: impl IntoIterator<Item = &'a MemoryId>) {
        let keys: Vec<String> = ids.into_iter().map(|id| key(kind, id)).collect();
        if !keys.is_empty() {
            self.write(|state| {
                keys.iter().try_for_each(|key| state.update(key, |count: &mut usize| *count += 1))
            })
            .ok();
        }
    }

    pub fn uses(&self, kind: Use, id: &MemoryId) -> usize {
        self.get(&key(kind, id)).unwrap_or(0)
    }
}
