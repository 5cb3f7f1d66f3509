//! Decides what may be stored. It does no I/O.
//!
//! A [`Gate`] is given the records and tombstones of the scopes in question. Each [`Proposal`] or
//! revision is then checked ([`checks`]), matched against what is known, and set against its rivals
//! ([`rivals`], [`clashes`]). What has changed comes out as [`Admitted`] records, the only form in
//! which a transaction takes a memory.

mod checks;
mod clashes;
pub mod reconcile;
mod repeats;
mod revise;
mod rivals;

mod status;
mod tombstones;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

pub use checks::{MAX_TEXT_CHARS, check_fields, personal_data, personal_items};

pub use revise::{Decision, drop_words_edited_out, words_edited_out};
use rivals::Authority;
use serde::Serialize;
pub use status::{Hold, SAID_IN, Transition};
pub use tombstones::{CutOff, Removal, Reprieve, Tombstone, Tombstones};

use crate::error::{Error, Refusal};
use crate::record::{Channel, Fingerprint, MemoryId, Proposal, Provenance, Record, Scope, Status};
use crate::redact::Redactor;
use crate::time::Time;

/// A record that has passed the gate, with the path that the store has given it.
pub struct Admitted {
    record: Record,
    stored: Option<Record>,
}

impl Admitted {
    /// As it was, if it was stored, and as it is.
    pub fn into_versions(self) -> (Option<Record>, Record) {
        (self.stored, self.record)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Added,
    /// Stored, but waits for review.
    Held,
    /// The same text is there already.
    Duplicate,
    /// It was said before it was removed.
    Dropped,
}

/// A record inside the gate.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Slot(usize);

struct Entry {
    /// Its path is where the store has it, or else empty.
    record: Record,

    /// As it was before its first change here.
    original: Option<Box<Record>>,
}

pub struct Gate<'a> {
    redactor: &'a Redactor,
    tombstones: Tombstones,
    now: Time,
    entries: Vec<Entry>,

    by_text: HashMap<(Scope, Fingerprint), Slot>,
    by_key: HashMap<(Scope, String), Vec<Slot>>,
    by_id: HashMap<MemoryId, Slot>,
    /// By the sessions that they quote.
    by_session: HashMap<String, Vec<Slot>>,
    /// The records that name an id in `supersedes`.
    successors: HashMap<MemoryId, Vec<Slot>>,
    /// Read when the first statement of the user's needs them.
    claims: OnceCell<clashes::Claims>,
    /// How many memories a model's proposals have superseded.
    retired_by_model: usize,
}

impl<'a> Gate<'a> {
    pub fn new(
        redactor: &'a Redactor,
        records: Vec<Record>,
        tombstones: Tombstones,
        now: Time,
    ) -> Self {
        let (entries, by_text, by_key, by_id, by_session, successors, claims) = Default::default();
        let mut gate = Self {
            redactor,
            tombstones,
            now,
            entries,
            by_text,
            by_key,
            by_id,
            by_session,
            successors,
            claims,
            retired_by_model: 0,
        };
        for record in records {
            gate.insert(record);
        }
        gate
    }

    /// For a gate that was made without them.
    pub fn heed(&mut self, tombstones: Tombstones) {
        self.tombstones = tombstones;
    }

    pub fn record(&self, slot: Slot) -> &Record {
        &self.entries[slot.0].record
    }

    pub fn slots(&self) -> impl Iterator<Item = Slot> + use<> {
        (0..self.entries.len()).map(Slot)
    }

    /// Where some records that were read before the lock was taken now stand.
    pub fn slots_of(&self, records: &[Record]) -> Result<Vec<Slot>, Error> {
        let by_path: HashMap<&str, Slot> =
            self.slots().map(|slot| (self.record(slot).path.as_str(), slot)).collect();
        let slot_of = |record: &Record| {
            by_path.get(record.path.as_str()).or(self.by_id.get(&record.id)).copied()
        };
        records
            .iter()
            .map(|record| slot_of(record).ok_or_else(|| Error::UnknownMemory(record.path.clone())))
            .collect()
    }

    /// Judges a proposal. The slot is its record or the one that it repeats; a dropped one has
    /// none.
    pub fn propose(&mut self, proposal: Proposal) -> Result<(Outcome, Option<Slot>), Refusal> {
        self.propose_from(proposal, str::to_owned)
    }

    /// For a proposal from a log. `passage` gives the whole sentences in which a quote stands
    /// there.
    pub fn propose_from(
        &mut self,
        proposal: Proposal,
        passage: impl FnOnce(&str) -> String,
    ) -> Result<(Outcome, Option<Slot>), Refusal> {
        let by_user = proposal.is_said_by_user();
        let Proposal { mut record, channel } = proposal;
        checks::check(&mut record, channel, MAX_TEXT_CHARS, self.redactor)?;
        let twin = self
            .twin_of(&record)
            .or_else(|| self.reading_of_same_words(&record).filter(|_| by_user));
        let is_known = twin.is_some_and(|twin| !self.record(twin).status.is_retired());
        if self.was_removed(&record, channel, passage) {
            return Ok(if is_known {
                (Outcome::Duplicate, twin)
            } else {
                (Outcome::Dropped, None)
            });
        }
        if let Some(twin) = twin {
            if by_user {
                self.say_again(twin, record, channel);
            }
            return Ok((Outcome::Duplicate, Some(twin)));
        }
        Transition::Propose(channel).apply(&mut record);
        record.path.clear();
        if self.by_id.contains_key(&record.id) {
            record.id = MemoryId::random();
        }
        let slot = self.insert(record);
        self.meet_rivals_as(slot, channel, Authority::from(by_user));
        if by_user {
            self.note_clashes(slot);
        }

        Ok((
            if self.record(slot).status.awaits_review() { Outcome::Held } else { Outcome::Added },
            Some(slot),
        ))
    }

    /// Meets the memories that history brings back. Each is set against the later memories, not
    /// against those that come back with it. Returns the paths of those whose text has been learned
    /// again since, which must stay away.
    pub fn readmit(&mut self, returning: impl Iterator<Item = Record>) -> HashSet<String> {
        let mut relearned = HashSet::new();
        let later = self.entries.len();
        let is_later = |slot: &Slot| slot.0 < later;
        for record in returning {
            let twin = self
                .twin_of(&record)
                .filter(|twin| is_later(twin) && !self.record(*twin).status.is_retired());
            if twin.is_some() && !record.status.is_retired() {
                relearned.insert(record.path);
                continue;
            }
            let authority = Authority::of(&record);
            let slot = self.insert(record);
            if later > 0 && self.record(slot).status == Status::Active {
                let rivals = self.rivals_of(slot, authority).into_iter().filter(is_later).collect();
                self.settle(slot, rivals, authority);
            }
        }
        relearned
    }

    /// The records that are new or have changed. `path_of` says where the file of each belongs,
    /// given the version that is stored.
    pub fn admitted(
        &mut self,
        mut path_of: impl FnMut(&Record, Option<&Record>) -> String,
    ) -> Vec<Admitted> {
        let mut admitted = Vec::new();
        for Entry { record, original, .. } in &mut self.entries {
            let is_new = record.path.is_empty();
            let stored = original.take().filter(|_| !is_new).map(|stored| *stored);
            if is_new || stored.as_ref().is_some_and(|stored| stored != record) {
                record.path = path_of(record, stored.as_ref());
                admitted.push(Admitted { record: record.clone(), stored });
            }
        }
        admitted
    }

    fn was_removed(
        &self,
        record: &Record,
        channel: Channel,
        passage: impl FnOnce(&str) -> String,
    ) -> bool {
        let Provenance { quote, source, .. } = &record.provenance;
        // An import is no log: the user asks for it now, however old its records are.
        let is_cut_off = channel != Channel::Import
            && self.tombstones.cut_off(&record.scope, source.session.as_deref(), record.updated_at);
        let passage = || passage(quote.as_deref().unwrap_or(&record.text));
        channel != Channel::User && (is_cut_off || self.tombstones.block(record, passage))
    }

    fn twin_of(&self, record: &Record) -> Option<Slot> {
        let key = (record.scope.clone(), record.fingerprint());
        let is_still_so = |twin: &Record| twin.scope == key.0 && twin.fingerprint() == key.1;
        self.by_text.get(&key).copied().filter(|&twin| is_still_so(self.record(twin)))
    }

    fn insert(&mut self, record: Record) -> Slot {
        let slot = Slot(self.entries.len());
        self.entries.push(Entry { record, original: None });
        self.list(slot);
        slot
    }

    fn change(&mut self, slot: Slot, change: impl FnOnce(&mut Record)) {
        let entry = &mut self.entries[slot.0];
        entry.original.get_or_insert_with(|| Box::new(entry.record.clone()));
        change(&mut entry.record);
        self.list(slot);
    }

    fn transition(&mut self, slot: Slot, transition: Transition) {
        self.change(slot, |record| transition.apply(record));
    }

    /// Enters a record in the look-up tables. Old entries stay, so whoever reads a table checks the
    /// record again.
    fn list(&mut self, slot: Slot) {
        let record = &self.entries[slot.0].record;
        let listed =
            self.by_text.entry((record.scope.clone(), record.fingerprint())).or_insert(slot);
        if !record.status.is_retired() {
            *listed = slot;
        }
        if let Some(key) = &record.key {
            self.by_key.entry((record.scope.clone(), rivals::topic(key))).or_default().push(slot);
        }
        self.by_id.insert(record.id.clone(), slot);
        for session in record.provenance.quotes.iter().filter_map(|quote| quote.session.clone()) {
            self.by_session.entry(session).or_default().push(slot);
        }
        for id in &record.supersedes {
            self.successors.entry(id.clone()).or_default().push(slot);
        }
        if let Some(claims) = self.claims.get_mut() {
            claims.enter(slot, record);
        }
    }
}
