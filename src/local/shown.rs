//! Which revision of each held memory the user was last shown, so that an approval is of that text
//! and no other.

use std::collections::BTreeMap;

use super::Local;
use crate::record::{Item, MemoryId};

pub const KEY: &str = "shown";

impl Local {
    pub fn note_shown<'a>(&self, records: impl IntoIterator<Item = &'a Item>) {
        let held = records.into_iter().filter(|record| record.status().awaits_review());
        self.note_revisions(held.map(|record| (record.id().clone(), record.revision())));
    }

    pub fn note_revisions(&self, revisions: impl Iterator<Item = (MemoryId, String)>) {
        let revisions: BTreeMap<_, _> = revisions.collect();
        if !revisions.is_empty() {
            // Where this cannot be written, no approval can be either.
            self.write(|state| {
                state.update(KEY, |shown: &mut BTreeMap<_, _>| shown.extend(revisions.clone()))
            })
            .ok();
        }
    }

    pub fn shown(&self) -> BTreeMap<MemoryId, String> {
        self.get(KEY).unwrap_or_default()
    }
}
