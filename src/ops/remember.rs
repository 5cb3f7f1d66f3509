//! Saves one statement.

use super::{Changed, Memory, Target};
use crate::error::Result;
use crate::gate::Outcome;
use crate::record::{Channel, Kind, Proposal, Provenance, Record, Selection, Speaker};
use crate::store::Operation;
use crate::time::{self, Time};

/// What may be said of a memory besides its text. `None` leaves a field as it is.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Labels {
    pub key: Option<String>,
    pub kind: Option<Kind>,
    pub tags: Option<Vec<String>>,
    pub importance: Option<u8>,
    pub pinned: Option<bool>,
    pub expires_at: Option<Option<Time>>,
}

impl Labels {
    pub fn apply(self, record: &mut Record) {
        record.key = self.key.or(record.key.take());
        record.kind = self.kind.unwrap_or(record.kind);
        record.tags = self.tags.unwrap_or(std::mem::take(&mut record.tags));
        record.importance = self.importance.or(record.importance);
        record.pinned = self.pinned.unwrap_or(record.pinned);
        record.expires_at = self.expires_at.unwrap_or(record.expires_at);
    }
}

/// Saves the user's own statement. The one record reported is new, or the one that it repeats.
pub fn remember(
    memory: &Memory,
    target: &Target,
    text: &str,
    labels: Labels,
) -> Result<(Outcome, Changed)> {
    let (scope, projects) = memory.writable(target)?;
    let selection = Selection::Only(vec![scope.clone()]);
    let mut outcome = Outcome::Added;
    let changed = memory.change(&selection, &Operation::Remember, Some(&projects), |gate| {
        // Dated under the lock, so that of two statements the one committed later is the later.
        let mut record = Record::new(text, scope, time::now());
        record.provenance = Provenance::new(Speaker::User, Channel::User);
        labels.apply(&mut record);
        let (judged, slot) = gate.propose(Proposal { record, channel: Channel::User })?;
        outcome = judged;
        Ok(slot.into_iter().collect())
    })?;
    memory.store.local().note_shown(&changed.records);
    Ok((outcome, changed))
}
