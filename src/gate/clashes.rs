//! What the words of a user's statement take back. Only a plain clash retires a memory; any other
//! is noted in `may_replace`, and left to the user.

use std::collections::HashMap;

use super::{Gate, Slot};
use crate::language::{Claim, Clash, Naming};
use crate::record::{Record, Scope};

/// A rival shares a word with the statement, and its rarest words lead to the fewest others.
const WORDS_LOOKED_UP: usize = 4;
const MAX_CANDIDATES_A_WORD: usize = 100;
/// A statement that clashes with more memories than this has named none of them clearly.
const MAX_CLASHES: usize = 2;

/// The claims of a gate's records, and which of them hold each word.
#[derive(Default)]
pub struct Claims {
    by_slot: HashMap<usize, Claim>,
    by_scope: HashMap<Scope, Words>,
}

#[derive(Default)]
struct Words {
    holders: foldhash::HashMap<String, Vec<Slot>>,
    /// Those with one word of meaning, such as "use npm", which "use pnpm instead" shares none
    /// with.
    terse: Vec<Slot>,
}

impl Claims {
    /// An entry from before the record changed stays, and is harmless: the claims are compared
    /// afresh.
    pub fn enter(&mut self, slot: Slot, record: &Record) {
        let claim = Claim::read(&record.text);
        let words = self.by_scope.entry(record.scope.clone()).or_default();
        for stem in claim.stems() {
            words.holders.entry(stem.to_owned()).or_default().push(slot);
        }
        if claim.is_terse() {
            words.terse.push(slot);
        }
        self.by_slot.insert(slot.0, claim);
    }

    fn get(&self, slot: Slot) -> Option<&Claim> {
        self.by_slot.get(&slot.0)
    }

    fn near(&self, claim: &Claim, scope: &Scope) -> Vec<Slot> {
        let Some(words) = self.by_scope.get(scope) else { return Vec::new() };
        let mut holders: Vec<&Vec<Slot>> =
            claim.stems().filter_map(|stem| words.holders.get(stem)).collect();
        // A word that only the statement itself holds leads nowhere.
        holders.sort_by_key(|slots| if slots.len() > 1 { slots.len() } else { usize::MAX });
        holders.truncate(WORDS_LOOKED_UP);
        holders.extend(claim.is_terse().then_some(&words.terse));
        let latest =
            holders.into_iter().flat_map(|slots| slots.iter().rev().take(MAX_CANDIDATES_A_WORD));
        let mut near: Vec<Slot> = latest.copied().collect();
        near.sort_by_key(|slot| slot.0);
        near.dedup();
        near
    }
}

/// Two memories that clash.
struct Pair {
    later: Slot,
    earlier: Slot,
    clash: Clash,
}

impl Gate<'_> {
    /// The memories in force that a record plainly rejects, or that reject it.
    pub(super) fn plain_rivals_of(&self, slot: Slot) -> Vec<Slot> {
        let plain = self.clashes_of(slot).into_iter().filter(|pair| pair.clash == Clash::Plain);
        let (rejected, rejecting): (Vec<Pair>, Vec<Pair>) =
            plain.partition(|pair| pair.later == slot);
        let rejected =
            rejected.iter().filter(|_| rejected.len() <= MAX_CLASHES).map(|pair| pair.earlier);
        rejected.chain(rejecting.iter().map(|pair| pair.later)).collect()
    }

    /// Notes the clashes that are left when a record has met its rivals.
    pub(super) fn note_clashes(&mut self, slot: Slot) {
        if !self.record(slot).is_in_force(self.now) {
            return;
        }
        for Pair { later, earlier, .. } in self.clashes_of(slot).into_iter().rev().take(MAX_CLASHES)
        {
            self.note_clash(later, earlier);
        }
    }

    /// A record that is said again is now the later of each pair that it is in.
    pub(super) fn turn_clashes_round(&mut self, slot: Slot) {
        let Record { id, updated_at, .. } = self.record(slot).clone();
        let is_outdated =
            |other: &Record| other.may_replace.contains(&id) && other.updated_at < updated_at;
        for other in
            self.slots().filter(|&other| is_outdated(self.record(other))).collect::<Vec<_>>()
        {
            self.change(other, |other| other.may_replace.retain(|older| *older != id));
            self.note_clash(slot, other);
        }
    }

    /// Whether a statement plainly rejects a memory in force that was said before it.
    pub fn is_correction(&self, statement: &Record) -> bool {
        let (claims, claim) = (self.claims(), Claim::read(&statement.text));
        claims.near(&claim, &statement.scope).into_iter().any(|other| {
            let earlier = self.record(other);
            let clash = claims.get(other).and_then(|earlier| claim.clash_with(earlier));
            earlier.is_in_force(self.now)
                && earlier.updated_at < statement.updated_at
                && clash == Some(Clash::Plain)
        })
    }

    /// Archives the memory that a request to forget names, in its project or else globally. `None`
    /// unless it names exactly one. One that has gone already, or was said again or brought back
    /// after the request, stays as it is.
    pub fn retract(&mut self, request: &Record) -> Option<Slot> {
        let (claims, topic) = (self.claims(), Claim::read(&request.text));
        let named_in = |scope: &Scope| {
            let was_there =
                |record: &Record| record.scope == *scope && record.created_at <= request.updated_at;
            let near =
                claims.near(&topic, scope).into_iter().filter(|&slot| was_there(self.record(slot)));
            near.filter_map(|slot| Some((slot, claims.get(slot)?.named_by(&topic)?)))
                .collect::<Vec<_>>()
        };
        let named = [&request.scope, &Scope::Global]
            .into_iter()
            .map(named_in)
            .find(|named| !named.is_empty())?;
        // Retired ones count too, or reading the request again would find the last one left to be
        // the one meant.
        let meant: Vec<Slot> = match named[..] {
            [(only, Naming::Half)] => vec![only],
            _ => named
                .iter()
                .filter(|(_, naming)| *naming == Naming::Whole)
                .map(|&(slot, _)| slot)
                .collect(),
        };
        let is_due = |record: &Record| {
            !record.status.is_retired()
                && record.updated_at <= request.updated_at
                && !self.tombstones.reprieve(&record.id, request.updated_at)
        };
        let due: Vec<Slot> =
            meant.iter().copied().filter(|&slot| is_due(self.record(slot))).collect();
        match due[..] {
            [] => meant.last().copied(),
            [only] => Some(self.archive(only)),
            _ => None,
        }
    }

    fn note_clash(&mut self, later: Slot, earlier: Slot) {
        let id = self.record(earlier).id.clone();
        if !self.record(later).may_replace.contains(&id) {
            self.change(later, |later| later.may_replace.push(id));
        }
    }

    fn clashes_of(&self, slot: Slot) -> Vec<Pair> {
        let claims = self.claims();
        let near = claims
            .get(slot)
            .map(|claim| claims.near(claim, &self.record(slot).scope))
            .unwrap_or_default();
        let pair_with = |other: Slot| {
            let is_later = self.record(slot).updated_at >= self.record(other).updated_at;
            let (later, earlier) = if is_later { (slot, other) } else { (other, slot) };
            let (new, old, claim) = (self.record(later), self.record(earlier), claims.get(later)?);
            // Different keys say that the topics differ, whatever the words.
            let keys_differ = new.key.is_some() && old.key.is_some() && new.key != old.key;
            // What is said in one breath is meant to hold together.
            let is_one_prompt = new.provenance.source.session.is_some()
                && (&new.provenance.source, new.updated_at)
                    == (&old.provenance.source, old.updated_at);
            if keys_differ || is_one_prompt && !claim.is_change() || !new.provenance.is_users_word()
            {
                return None;
            }
            Some(Pair { later, earlier, clash: claim.clash_with(claims.get(earlier)?)? })
        };
        near.into_iter()
            .filter(|&other| self.may_be_rivals(slot, other))
            .filter_map(pair_with)
            .collect()
    }

    fn claims(&self) -> &Claims {
        self.claims.get_or_init(|| {
            let mut claims = Claims::default();
            for slot in self.slots() {
                claims.enter(slot, self.record(slot));
            }
            claims
        })
    }
}
