//! What the user does to a memory that is already stored.

use std::collections::HashSet;

use super::rivals::Authority;
use super::status::Transition;
use super::{Gate, MAX_TEXT_CHARS, Slot, checks};
use crate::error::{Error, Result};
use crate::language::{bare_words, is_unspaced};
use crate::record::markdown::MAX_FILE_BYTES;
use crate::record::{Channel, Quote, Record, Scope, Source, Status};

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    serde::Serialize,
    serde::Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Decision {
    Approve,
    Reject,
    /// It takes the place of the memories that it conflicts with.
    Replace,
    /// It stands beside them, as an alternative.
    Coexist,
}

/// The quotes and the cues go if they have a word that the text has lost.
pub fn drop_words_edited_out(old: &Record, new: &mut Record) {
    let has_lost_word = words_edited_out(&old.text, &new.text);
    new.provenance.quote.take_if(|quote| has_lost_word(quote));
    new.provenance.quotes.retain(|quote| !has_lost_word(&quote.words));
    new.cues.retain(|cue| !has_lost_word(cue));
}

/// Tells whether some other text has a word that an edit has taken out.
pub fn words_edited_out(old: &str, new: &str) -> impl Fn(&str) -> bool + use<> {
    let words = |text: &str| -> HashSet<String> {
        let bare = bare_words(text).0;
        // Without spaces, each character may be a word.
        let spaced: String = bare
            .chars()
            .flat_map(|c| if is_unspaced(c) { vec![' ', c, ' '] } else { vec![c] })
            .collect();
        spaced.split_whitespace().map(str::to_owned).collect()
    };
    let lost = &words(old) - &words(new);
    move |text| !lost.is_disjoint(&words(text))
}

impl Gate<'_> {
    pub fn edit(&mut self, slot: Slot, edit: impl FnOnce(&mut Record)) -> Result<Slot> {
        let old = self.record(slot).clone();
        let mut new = old.clone();
        edit(&mut new);
        // A long file that was adopted or written by hand can still be edited.
        let is_long = old.text.chars().nth(MAX_TEXT_CHARS).is_some();
        let limit = if is_long {
            old.text.chars().count().max(MAX_FILE_BYTES as usize / 4)
        } else {
            MAX_TEXT_CHARS
        };
        checks::check(&mut new, Channel::User, limit, self.redactor)?;
        if new == old {
            return Ok(slot);
        }
        // A pin or a tag does not say it again.
        let is_restated = (&new.text, &new.key, &new.scope) != (&old.text, &old.key, &old.scope);
        if is_restated {
            new.updated_at = self.now;
        }
        if new.pinned && !old.pinned && new.provenance.is_agents_finding() {
            new.provenance.approved_at = Some(self.now);
        }
        new.review_after.take_if(|date| *date <= self.now);
        if new.text != old.text {
            new.provenance.credit_to_user();
            new.may_replace.clear();
            drop_words_edited_out(&old, &mut new);
        }
        Transition::Edit(&old).apply(&mut new);
        let twin = self.live_twin_of(slot, &new);
        let is_reworded = new.text != old.text;
        self.change(slot, |record| *record = new);
        if !is_restated {
            return Ok(slot);
        }
        if let Some(twin) = twin
            && self.record(slot).status == Status::Active
        {
            self.supersede(twin, slot);
        }
        self.meet_rivals(slot, Authority::Overrules);
        if is_reworded {
            self.note_clashes(slot);
        }
        Ok(slot)
    }

    /// Moves a record to another scope. If the same is there already, that one stays, and its slot
    /// is returned.
    pub fn rescope(&mut self, slot: Slot, scope: &Scope) -> Slot {
        if self.record(slot).scope == *scope {
            return slot;
        }
        let twin =
            self.live_twin_of(slot, &Record { scope: scope.clone(), ..self.record(slot).clone() });
        self.change(slot, |record| record.scope = scope.clone());
        match twin.filter(|&twin| {
            self.record(twin).status == Status::Active && !self.record(slot).status.is_retired()
        }) {
            Some(twin) => self.supersede(slot, twin),
            None => self.meet_rivals(slot, Authority::of(self.record(slot))),
        }
        twin.unwrap_or(slot)
    }

    /// For a session that is forgotten, and was not the first in which a memory was said.
    pub fn drop_quotes_of(&mut self, session: &str) {
        let is_its = |quote: &Quote| quote.session.as_deref() == Some(session);
        for slot in self.slots() {
            let provenance = &self.record(slot).provenance;
            if provenance.source.session.as_deref() != Some(session)
                && provenance.quotes.iter().any(is_its)
            {
                self.change(slot, |record| record.provenance.quotes.retain(|it| !is_its(it)));
            }
        }
    }

    /// Removes some of a record's quotes. The first that remains becomes its evidence.
    pub fn drop_quotes(&mut self, slot: Slot, is_dropped: impl Fn(&Quote) -> bool) {
        self.change(slot, |Record { provenance, .. }| {
            let loses_evidence = provenance.quotes.first().is_some_and(&is_dropped);
            provenance.quotes.retain(|quote| !is_dropped(quote));
            if let Some(first) = provenance.quotes.first().filter(|_| loses_evidence) {
                provenance.quote = Some(first.words.clone());
                provenance.source = Source { session: first.session.clone(), ..Source::default() };
            }
        });
    }

    /// Brings back a record whose successor has been withdrawn. It keeps its date.
    pub fn reinstate(&mut self, slot: Slot) {
        self.transition(slot, Transition::Affirm);
        self.meet_rivals(slot, Authority::of(self.record(slot)));
    }

    pub fn hold(&mut self, slot: Slot) {
        self.transition(slot, Transition::Hold);
    }

    pub fn archive(&mut self, slot: Slot) -> Slot {
        self.transition(slot, Transition::Archive);
        slot
    }

    /// Brings a retired record back as the user's latest word. If the same is in force already,
    /// that is returned.
    pub fn restore(&mut self, slot: Slot) -> Slot {
        let record = self.record(slot);
        if let Some(live) =
            (!record.status.is_retired()).then_some(slot).or(self.live_twin_of(slot, record))
        {
            return live;
        }
        let now = self.now;
        self.change(slot, |record| {
            Transition::Affirm.apply(record);
            record.updated_at = now.max(record.updated_at);
        });
        self.meet_rivals(slot, Authority::Overrules);
        slot
    }

    pub fn decide(&mut self, slot: Slot, decision: Decision) -> Result<Slot> {
        let older = self.perhaps_replaced_by(slot);
        if !older.is_empty() && decision != Decision::Approve {
            return Ok(self.decide_clash(slot, older, decision));
        }
        let record = self.record(slot);
        let is_endorsed = (record.status, decision) == (Status::Active, Decision::Approve)
            && !record.provenance.is_users_word();
        if !record.status.awaits_review() && !is_endorsed
            || (record.status, decision) == (Status::Conflicted, Decision::Approve)
        {
            let action = if decision == Decision::Approve { "approved" } else { "reviewed" };
            return Err(Error::WrongStatus {
                id: record.id.to_string(),
                status: record.status.to_string(),
                action,
            });
        }
        if decision == Decision::Reject {
            return Ok(self.archive(slot));
        }
        let authority = Authority::of(record);
        let rivals = self.opponents_of(slot);
        let (id, now) = (record.id.clone(), self.now);
        self.change(slot, |record| {
            Transition::Approve(now).apply(record);
            record.updated_at = if decision == Decision::Approve { record.updated_at } else { now };
        });
        match decision {
            Decision::Replace => {
                for rival in rivals {
                    self.supersede(rival, slot);
                }
            }
            Decision::Coexist => {
                for rival in rivals {
                    let rival_id = self.record(rival).id.clone();
                    self.change(rival, |rival| rival.coexists_with.push(id.clone()));
                    self.change(slot, |record| record.coexists_with.push(rival_id));
                }
            }
            Decision::Approve | Decision::Reject => {
                self.settle(slot, rivals, authority);
                self.note_clashes(slot);
            }
        }
        Ok(slot)
    }

    /// The memories in force that a decision about a record may retire, as they stand now.
    pub fn opponents_of(&self, slot: Slot) -> Vec<Slot> {
        let record = self.record(slot);
        if !record.status.awaits_review() {
            return self.perhaps_replaced_by(slot);
        }
        let mut rivals = self.rivals_of(slot, Authority::of(record));
        for &named in record.conflicts_with.iter().filter_map(|id| self.by_id.get(id)) {
            if self.may_be_rivals(slot, named) && !rivals.contains(&named) {
                rivals.push(named);
            }
        }
        rivals
    }

    /// The memories that were in force, and have been superseded here.
    pub fn superseded(&self) -> impl Iterator<Item = &Record> {
        let changed = self.entries.iter().filter_map(|it| Some((it.original.as_deref()?, it)));
        let is_superseded = |old: &Record, new: &Record| {
            old.status == Status::Active && new.status == Status::Superseded
        };
        changed.filter(move |(old, entry)| is_superseded(old, &entry.record)).map(|(old, _)| old)
    }

    /// The memories that a record may replace, while it and they are in force.
    pub fn perhaps_replaced_by(&self, slot: Slot) -> Vec<Slot> {
        let record = self.record(slot);
        let older = record.may_replace.iter().filter_map(|id| self.by_id.get(id).copied());
        older.filter(|&older| record.is_in_clash_with(self.record(older), self.now)).collect()
    }

    fn decide_clash(&mut self, slot: Slot, older: Vec<Slot>, decision: Decision) -> Slot {
        if decision == Decision::Reject {
            return self.archive(slot);
        }
        self.change(slot, |record| record.may_replace.clear());
        if decision == Decision::Replace {
            for older in older {
                self.supersede(older, slot);
            }
        }
        slot
    }

    fn live_twin_of(&self, slot: Slot, record: &Record) -> Option<Slot> {
        self.twin_of(record).filter(|&twin| twin != slot && !self.record(twin).status.is_retired())
    }
}
