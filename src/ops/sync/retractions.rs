//! Withdraws what was learned from prompts that the user has since rewound, reverted or asked not to
//! have saved.

use std::collections::{HashMap, HashSet};

use chrono::TimeDelta;

use super::Report;
use crate::error::Result;
use crate::gate::{Gate, Tombstones};
use crate::language::bare_words;
use crate::ops::Memory;
use crate::record::{MemoryId, Quote, Record, Selection, Status};
use crate::sessions::{Message, Retraction};
use crate::store::Operation;
use crate::{text, time};

/// A hook dates a quote by its own clock, within this time of the log's.
const MAX_CLOCK_OFFSET: TimeDelta = TimeDelta::minutes(1);

/// `retractions` is keyed by session id. A memory that was also said elsewhere only loses a quote.
pub fn withdraw_retracted(
    memory: &Memory,
    retractions: &HashMap<String, Retraction>,
    report: &mut Report,
) -> Result<()> {
    if retractions.is_empty() {
        return Ok(());
    }
    let is_retracted = |quote: &Quote| {
        let retraction = quote.session.as_ref().and_then(|session| retractions.get(session));
        retraction.is_some_and(|retraction| is_only_in_retracted_prompt(quote, retraction))
    };
    let is_affected = |record: &Record| {
        is_unendorsed(record) && record.provenance.quotes.iter().any(is_retracted)
    };
    let all_records = memory.index().catalogue(&Selection::All)?.records;
    let affected: Vec<&Record> = all_records.iter().filter(|record| is_affected(record)).collect();
    if affected.is_empty() {
        return Ok(());
    }

    let selection: Selection = affected.iter().map(|record| record.scope.clone()).collect();
    let mut transaction = memory.begin(&selection)?;
    let mut records = memory.index().catalogue(&selection)?.records;
    records.retain(|record| !transaction.is_held(&record.path));
    let (withdrawn, kept): (Vec<Record>, Vec<Record>) = records.into_iter().partition(|record| {
        is_affected(record) && record.provenance.quotes.iter().all(is_retracted)
    });
    let displaced_ids = list_displaced_ids(&withdrawn);
    let mut gate = Gate::new(&memory.redactor, kept, Tombstones::default(), time::now());
    for slot in gate.slots() {
        let record = gate.record(slot);
        let is_displaced =
            record.status == Status::Superseded && displaced_ids.contains(&record.id);
        if is_affected(record) {
            gate.drop_quotes(slot, is_retracted);
        }
        if is_displaced {
            gate.reinstate(slot);
        }
    }
    for record in &withdrawn {
        transaction.remove(&record.path);
    }
    transaction.admit(&mut gate)?;
    let commit = transaction.commit(&Operation::Retract)?.commit;
    if let Some(commit) = commit.filter(|_| !withdrawn.is_empty()) {
        report.withdrawn += withdrawn.len();
        report.warnings.push(format!(
            "withdrew {} learned from a prompt that was taken back (commit {})",
            text::count(withdrawn.len(), "memory"),
            commit.short()
        ));
    }
    Ok(())
}

fn is_only_in_retracted_prompt(quote: &Quote, retraction: &Retraction) -> bool {
    let words = bare_words(&quote.words).0;
    let has_words = |prompt: &Message| bare_words(&prompt.text).0.contains(words.trim());
    let is_source = |prompt: &Message| {
        (prompt.time - quote.said_at).abs() < MAX_CLOCK_OFFSET && has_words(prompt)
    };
    retraction.prompts.iter().any(is_source) && !retraction.remaining_prompts.iter().any(has_words)
}

/// Returns `false` if the user has pinned, approved, edited, restored or forgotten `record`.
fn is_unendorsed(record: &Record) -> bool {
    let last_quote = record.provenance.quotes.last();
    record.provenance.is_learned()
        && !record.pinned
        && record.status != Status::Archived
        && record.provenance.approved_at.is_none()
        && last_quote.is_some_and(|quote| record.updated_at - quote.said_at < MAX_CLOCK_OFFSET)
}

/// The memories that would be in force had the `withdrawn` ones never been learned.
fn list_displaced_ids(withdrawn: &[Record]) -> HashSet<&MemoryId> {
    let mut displaced_ids = HashSet::new();
    let mut successors: Vec<&Record> =
        withdrawn.iter().filter(|record| record.status == Status::Active).collect();
    while let Some(successor) = successors.pop() {
        for id in &successor.supersedes {
            if displaced_ids.insert(id) {
                successors.extend(withdrawn.iter().find(|record| record.id == *id));
            }
        }
    }
    displaced_ids
}
