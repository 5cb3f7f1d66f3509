//! Memories that cannot both be in force, and which of them stays.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::status::Transition;
use super::{Gate, Slot};
use crate::record::{Channel, Record, Status};

const MAX_RETIRED_BY_MODEL: usize = 10;

/// Keys are the same give or take case and separators.
pub fn topic(key: &str) -> String {
    let marks = key.nfc().filter(|&c| is_combining_mark(c));
    crate::record::normalise(key).chars().chain(marks).collect()
}

/// What a statement may do to its rivals.
#[derive(Clone, Copy, PartialEq)]
pub enum Authority {
    /// It retires the older ones.
    Overrules,
    /// It waits until the user chooses.
    Yields,
}

impl Authority {
    pub fn of(record: &Record) -> Self {
        Self::from(record.provenance.is_users_word())
    }
}

impl From<bool> for Authority {
    fn from(may_retire: bool) -> Self {
        if may_retire { Self::Overrules } else { Self::Yields }
    }
}

impl Gate<'_> {
    pub(super) fn meet_rivals(&mut self, slot: Slot, authority: Authority) {
        if self.record(slot).status == Status::Active {
            self.settle(slot, self.rivals_of(slot, authority), authority);
        }
    }

    /// A model may replace a finding with a later one, as the user may their own words. But in one
    /// run it retires only so many, and the rest wait for review.
    pub(super) fn meet_rivals_as(&mut self, slot: Slot, channel: Channel, authority: Authority) {
        if channel != Channel::Model || self.record(slot).status != Status::Active {
            return self.meet_rivals(slot, authority);
        }
        let rivals = self.rivals_of(slot, authority);
        let is_older_finding = |&rival: &Slot| {
            self.record(rival).provenance.is_agents_finding()
                && self.record(rival).updated_at <= self.record(slot).updated_at
        };
        let may_retire = (authority == Authority::Overrules || rivals.iter().all(is_older_finding))
            && self.retired_by_model + rivals.len() <= MAX_RETIRED_BY_MODEL;
        self.settle(slot, rivals.clone(), Authority::from(may_retire));
        self.retired_by_model +=
            rivals.iter().filter(|&&rival| self.record(rival).status == Status::Superseded).count();
    }

    /// Of two statements by the user the later one stays. Anything else waits, and the old memory
    /// stays in force.
    pub(super) fn settle(&mut self, slot: Slot, rivals: Vec<Slot>, authority: Authority) {
        let said_at = self.record(slot).updated_at;
        let is_later =
            |rival: &Record| rival.provenance.is_users_word() && rival.updated_at > said_at;
        if authority == Authority::Yields {
            let rivals = rivals
                .iter()
                .map(|&rival| self.record(rival))
                .filter(|rival| !rival.is_expired(self.now));
            let ids: Vec<_> = rivals.map(|rival| rival.id.clone()).collect();
            if !ids.is_empty() {
                self.change(slot, |record| {
                    record.supersedes.retain(|id| !ids.contains(id));
                    Transition::Conflict(ids).apply(record);
                });
            }
        } else if let Some(&later) = rivals.iter().find(|&&rival| is_later(self.record(rival))) {
            self.supersede(slot, later);
        } else {
            for rival in rivals {
                self.supersede(rival, slot);
            }
        }
    }

    pub(super) fn supersede(&mut self, old: Slot, new: Slot) {
        let (old_id, new_id) = (self.record(old).id.clone(), self.record(new).id.clone());
        self.change(old, |old| {
            Transition::Supersede.apply(old);
            old.supersedes.retain(|id| *id != new_id);
        });
        if !self.record(new).supersedes.contains(&old_id) {
            self.change(new, |new| new.supersedes.push(old_id));
        }
    }

    /// The active records of its scope that have its key, that it replaces, or that replaced it.
    /// Only the user's own words are also read as corrections.
    pub(super) fn rivals_of(&self, slot: Slot, authority: Authority) -> Vec<Slot> {
        let record = self.record(slot);
        let key = record.key.as_deref().map(topic);
        let keyed = key
            .iter()
            .filter_map(|key| self.by_key.get(&(record.scope.clone(), key.clone())))
            .flatten();
        let mut rivals: Vec<Slot> = keyed
            .copied()
            .filter(|&other| self.record(other).key.as_deref().map(topic) == key)
            .collect();
        rivals.extend(record.supersedes.iter().filter_map(|id| self.by_id.get(id)));
        rivals.extend(self.successors_of(slot));
        if authority == Authority::Overrules {
            rivals.extend(self.plain_rivals_of(slot));
        }
        rivals.retain(|&other| self.may_be_rivals(slot, other));
        rivals.sort_by_key(|slot| slot.0);
        rivals.dedup();
        rivals
    }

    pub(super) fn may_be_rivals(&self, slot: Slot, other: Slot) -> bool {
        let (record, candidate) = (self.record(slot), self.record(other));
        other != slot
            && candidate.status == Status::Active
            && candidate.scope == record.scope
            && !record.coexists_with.contains(&candidate.id)
            && !candidate.coexists_with.contains(&record.id)
    }

    /// What replaced a record, and what replaced that in turn.
    fn successors_of(&self, slot: Slot) -> Vec<Slot> {
        let mut chain = vec![slot];
        let mut at = 0;
        while let Some(&earlier) = chain.get(at) {
            let id = &self.record(earlier).id;
            for &other in self.successors.get(id).into_iter().flatten() {
                if self.record(other).supersedes.contains(id) && !chain.contains(&other) {
                    chain.push(other);
                }
            }
            at += 1;
        }
        chain
    }
}
