//! What the user says again adds a quote, and no memory.

use chrono::TimeDelta;

use super::checks::personal_data;
use super::rivals::Authority;
use super::status::Transition;
use super::{Gate, Slot};
use crate::language::stance;
use crate::record::{Channel, Kind, Quote, Record};
use crate::redact;

impl Gate<'_> {
    /// The rules, an agent and a model may each make a memory of one sentence, in their own words.
    /// The first of them stands.
    pub(super) fn reading_of_same_words(&self, record: &Record) -> Option<Slot> {
        let quotes = &record.provenance.quotes;
        let is_same = |slot: &Slot| {
            let known = self.record(*slot);
            let shares_quote = |quote: &Quote| {
                known.provenance.quotes.iter().any(|other| {
                    other.is_of_same_prompt(quote)
                        && stance::overlap(&other.words, &quote.words) > 0.7
                })
            };
            known.provenance.is_users_word()
                && known.provenance.channel() != record.provenance.channel()
                && !known.status.is_retired()
                && !record.supersedes.contains(&known.id)
                && quotes.iter().any(shares_quote)
                && stance::overlap(&known.text, &record.text) >= 0.5
        };
        let sessions =
            quotes.iter().filter_map(|quote| self.by_session.get(quote.session.as_ref()?));
        sessions.flatten().copied().find(is_same)
    }

    /// The user has said a known text again, which makes it their latest word.
    pub(super) fn say_again(&mut self, slot: Slot, mut said: Record, channel: Channel) {
        let known = self.record(slot);
        let is_same_turn = is_same_turn(known, &said);
        let is_news =
            channel == Channel::User || !is_same_turn && said.updated_at > known.updated_at;
        // An agent saves what the user has said a moment later, and it is traced to them later still.
        let is_traced = matches!(channel, Channel::Model | Channel::Agent)
            && known.provenance.is_agents_finding()
            && !known.status.is_retired();
        if is_news || !known.status.is_retired() {
            self.add_what_is_new(slot, &mut said, channel, is_same_turn);
        }
        if !is_news && !is_traced {
            return;
        }
        let (old, now) = (self.record(slot).clone(), self.now);
        self.change(slot, |known| {
            known.updated_at = said.updated_at.max(known.updated_at);
            known.provenance.credit_to_user();
            known.expires_at =
                said.expires_at.or(known.expires_at.filter(|&end| end > now.min(said.updated_at)));
            known.supersedes.extend(said.supersedes.into_iter().filter(|id| *id != known.id));
            if channel == Channel::User {
                known.key = said.key.or(known.key.take());
                known.kind = if said.kind == Kind::default() { known.kind } else { said.kind };
                known.importance = said.importance.or(known.importance);
                known.pinned |= said.pinned;
                known.tags.retain(|tag| !said.tags.contains(tag));
                known.tags.extend(said.tags);
            }
            Transition::Affirm.apply(known);
            Transition::Edit(&old).apply(known);
        });
        self.meet_rivals_as(slot, channel, Authority::Overrules);
        self.turn_clashes_round(slot);
    }

    /// Its quotes and an earlier date. From whoever read the same turn more closely, also its labels
    /// and what it replaces.
    fn add_what_is_new(
        &mut self,
        slot: Slot,
        said: &mut Record,
        channel: Channel,
        is_same_turn: bool,
    ) {
        // Personal data would need the user's approval.
        let mut quotes = std::mem::take(&mut said.provenance.quotes);
        quotes.retain(|quote| redact::personal_data(&quote.words).is_empty());
        let labels = Record { key: said.key.clone(), cues: said.cues.clone(), ..Record::default() };
        let is_closer = is_same_turn && matches!(channel, Channel::Model | Channel::Agent);
        let takes_labels = is_closer && personal_data(&labels).is_none();
        self.change(slot, |known| {
            known.provenance.add_quotes(quotes);
            if !is_same_turn && channel != Channel::User {
                known.created_at = known.created_at.min(said.created_at);
            }
            if takes_labels && known.key.is_none() && known.cues.is_empty() {
                (known.key, known.cues) = (labels.key, labels.cues);
            }
            if is_closer {
                said.supersedes.retain(|id| *id != known.id && !known.supersedes.contains(id));
                known.supersedes.append(&mut said.supersedes);
            }
        });
        if is_closer {
            self.meet_rivals_as(slot, channel, Authority::Overrules);
        }
    }

    /// An agent's finding has been traced to the user's words, and becomes `traced`. Returns the slot
    /// of the record that stands for it.
    pub fn replace_with_traced(&mut self, slot: Slot, mut traced: Record) -> Slot {
        let is_sound =
            super::checks::check(&mut traced, Channel::Model, super::MAX_TEXT_CHARS, self.redactor)
                .is_ok();
        if !is_sound || self.was_removed(&traced, Channel::Agent, str::to_owned) {
            return slot;
        }
        let twin = self
            .twin_of(&traced)
            .filter(|&twin| twin != slot && !self.record(twin).status.is_retired());
        if let Some(twin) = twin.or_else(|| self.reading_of_same_words(&traced)) {
            self.say_again(twin, traced, Channel::Agent);
            self.supersede(slot, twin);
            return twin;
        }
        Transition::Propose(Channel::Agent).apply(&mut traced);
        self.change(slot, |known| {
            *known = Record { id: known.id.clone(), path: known.path.clone(), ..traced }
        });
        self.meet_rivals(slot, Authority::Overrules);
        self.note_clashes(slot);
        slot
    }
}

/// Whether `said` has no later source than a prompt that `known` rests on.
fn is_same_turn(known: &Record, said: &Record) -> bool {
    let (known_source, source) = (&known.provenance.source, &said.provenance.source);
    // A hook saves a request without knowing its turn, a moment before or after the agent logs it.
    let is_from_hook = known_source.turn.is_none()
        && known_source.session == source.session
        && (said.updated_at - known.updated_at).abs() < TimeDelta::minutes(1);
    source.turn.is_some()
        && said.provenance.quotes.len() <= 1
        && (source == known_source || is_from_hook)
}
