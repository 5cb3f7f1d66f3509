//! Which pitfalls to learn and which to retire, from the session index.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::error::Result;
use crate::extract::pitfalls::{self, CommandFix, MIN_SESSIONS};
use crate::gate::{Gate, Tombstones};
use crate::index::sessions::{Past, PastTurn};
use crate::ops::Memory;
use crate::record::{
    Channel, Kind, Proposal, Provenance, Record, Scope, Selection, Source, Speaker,
};
use crate::time::Time;

/// The field of a pitfall's file that holds the key of its fixes.
const KEY_FIELD: &str = "pitfall";

#[derive(Default)]
pub struct Pitfalls {
    new: Vec<Record>,
    /// Those whose failing form has worked since.
    gone: Vec<Record>,
}

/// One fix, where it was made.
struct Seen<'a> {
    fix: CommandFix,
    turn: &'a PastTurn,
}

/// In the scopes that have new turns.
pub fn find(memory: &Memory, scopes: &BTreeSet<Scope>) -> Result<Pitfalls> {
    let mut found = Pitfalls::default();
    if scopes.is_empty() {
        return Ok(found);
    }
    let (file, tombstones) = (memory.session_index()?, memory.store.tombstones()?);
    for scope in scopes {
        let selection = Selection::Only(vec![scope.clone()]);
        let Some(past) = Past::open(&file, &selection, false) else { continue };
        let turns = past.mending_turns()?;
        let mut by_key: BTreeMap<String, Vec<Seen>> = BTreeMap::new();
        for turn in turns.iter().filter(|turn| turn.is_for_agents) {
            for fix in pitfalls::fixes(&turn.steps) {
                by_key.entry(fix.key()).or_default().push(Seen { fix, turn });
            }
        }
        let mut known = memory.index().browse(&selection, |view| view.pitfalls())?;
        found.gone.extend(known.extract_if(.., |record| is_unteachable(record, &tombstones)));
        for key in known.iter().filter_map(key_of) {
            by_key.entry(key.to_owned()).or_default();
        }
        let judge = Judge { past: &past, tombstones: &tombstones };
        // Of two changes that fix one command, the more frequent is taught.
        let mut kinds: Vec<_> = by_key.into_iter().collect();
        kinds.sort_by_cached_key(|(_, seen)| Reverse(count_sessions(seen)));
        for (key, seen) in kinds {
            let forms: Vec<_> =
                list_texts(&seen).iter().map(|text| pitfalls::failing_form_in(text)).collect();
            let has_same_form = |it: &Record| {
                it.scope == *scope && forms.contains(&pitfalls::failing_form_in(&it.text))
            };
            if !found.new.iter().any(has_same_form) {
                let is_alike = |it: &&Record| key_of(it) == Some(&key) || has_same_form(it);
                let known: Vec<_> = known.iter().filter(is_alike).collect();
                judge.settle(key.clone(), seen, &known, &mut found)?;
            }
        }
    }
    Ok(found)
}

impl Pitfalls {
    /// Also in the scopes that have no new turn.
    pub fn retire_unteachable(&mut self, memory: &Memory) -> Result<()> {
        let tombstones = memory.store.tombstones()?;
        let stored = memory.index().browse(&Selection::All, |view| view.pitfalls())?;
        self.gone.extend(stored.into_iter().filter(|record| is_unteachable(record, &tombstones)));
        Ok(())
    }

    pub fn scopes(&self) -> impl Iterator<Item = Scope> {
        self.new.iter().chain(&self.gone).map(|record| record.scope.clone())
    }

    pub fn submit(self, gate: &mut Gate) {
        // One that was removed meanwhile needs nothing more.
        for slot in
            self.gone.chunks(1).flat_map(|it| gate.slots_of(it)).flatten().collect::<Vec<_>>()
        {
            gate.archive(slot);
        }
        for record in self.new {
            // What the gate refuses is not learned.
            gate.propose(Proposal { record, channel: Channel::Pitfalls }).ok();
        }
    }
}

struct Judge<'a> {
    past: &'a Past,
    tombstones: &'a Tombstones,
}

impl Judge<'_> {
    /// For one kind of fix, of which `known` are the memories so far.
    fn settle(
        &self,
        key: String,
        mut seen: Vec<Seen>,
        known: &[&Record],
        found: &mut Pitfalls,
    ) -> Result<()> {
        let shown = known.iter().filter_map(|record| pitfalls::failing_form_in(&record.text));
        let forms: HashSet<i64> =
            seen.iter().flat_map(|it| it.fix.failing_forms()).chain(shown).collect();
        let mut last_worked = None;
        for form in forms {
            last_worked = last_worked.max(self.past.last_worked(form)?);
        }
        let has_gone = |record: &Record| {
            let is_overruled = |at: Time| self.tombstones.reprieve(&record.id, at);
            record.is_pitfall()
                && last_worked.is_some_and(|at| at > record.updated_at && !is_overruled(at))
        };
        let gone = known.iter().filter(|record| !record.status.is_retired() && has_gone(record));
        found.gone.extend(gone.map(|&record| record.clone()));
        // Any other is in force, or the user has forgotten it.
        if !known.iter().all(|record| has_gone(record)) {
            return Ok(());
        }

        // The tombstone of one that has retired by itself is not the user's doing.
        let mut texts = list_texts(&seen);
        texts.retain(|text| known.iter().all(|record| record.text != *text));
        seen.retain(|Seen { turn, .. }| {
            Some(turn.said) > last_worked
                && !texts.iter().any(|text| self.tombstones.name(&turn.scope, text, turn.said))
        });
        if let Some(mut record) = record_of(key, &seen) {
            if known.iter().any(|earlier| earlier.text == record.text) {
                record.text += &format!(" It came back by {}.", record.updated_at.date_naive());
            }
            found.new.push(record);
        }
        Ok(())
    }
}

/// Returns `true` for a pitfall in force that today's rules would not teach, unless the user has
/// pinned, approved, edited or restored it.
fn is_unteachable(record: &Record, tombstones: &Tombstones) -> bool {
    record.is_pitfall()
        && !record.status.is_retired()
        && !tombstones.reprieve(&record.id, record.created_at)
        && !pitfalls::is_teachable(&record.text)
}

/// Every text that a pitfall for these fixes may have.
fn list_texts(seen: &[Seen]) -> BTreeSet<String> {
    seen.iter().flat_map(|it| [it.fix.text(), it.fix.general_text()]).collect()
}

fn key_of(record: &Record) -> Option<&str> {
    record.extra.get(KEY_FIELD)?.as_str()
}

fn count_sessions(seen: &[Seen]) -> usize {
    seen.iter().map(|it| &it.turn.session).collect::<HashSet<_>>().len()
}

/// It shows the text that fits the most sessions. An operand is shown only if enough sessions had it.
fn record_of(key: String, seen: &[Seen]) -> Option<Record> {
    let sessions = count_sessions(seen);
    let latest = seen.last().filter(|_| sessions >= MIN_SESSIONS)?.turn;
    let find_most_frequent = |format: fn(&CommandFix) -> String| {
        let mut sessions_by_text = BTreeMap::<String, HashSet<&String>>::new();
        for Seen { fix, turn } in seen {
            sessions_by_text.entry(format(fix)).or_default().insert(&turn.session);
        }
        let counts = sessions_by_text.into_iter().map(|(text, sessions)| (text, sessions.len()));
        counts.max_by_key(|(text, count)| (*count, Reverse(text.len())))
    };
    let (text, _) = find_most_frequent(CommandFix::text)
        .filter(|(_, count)| *count >= MIN_SESSIONS)
        .or_else(|| find_most_frequent(CommandFix::general_text))
        .filter(|(text, _)| pitfalls::is_teachable(text))?;
    let source = Source {
        agent: Some(latest.agent.clone()),
        session: Some(latest.session.clone()),
        turn: None,
    };
    Some(Record {
        extra: [(KEY_FIELD.to_owned(), key.into())].into_iter().collect(),
        kind: Kind::Observation,
        // The brief has room for the most frequent.
        importance: Some((sessions.ilog2() + 1).min(5) as u8),
        provenance: Provenance { source, ..Provenance::new(Speaker::Agent, Channel::Pitfalls) },
        ..Record::new(text, latest.scope.clone(), latest.said)
    })
}
