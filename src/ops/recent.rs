//! What has lately been learned for the user, and they have not looked at yet.

use std::collections::{BTreeMap, HashSet};

use chrono::Days;

use super::list::{self, Filter};
use super::receipt::{Done, Receipt};
use super::{Memory, Target, edit, review};
use crate::error::Result;
use crate::gate::Decision;
use crate::record::{MemoryId, Record, Status};
use crate::store::ending;
use crate::time::{self, Time};

const RECENT: Days = Days::new(14);
/// In the local state: the memories that the user has kept, and when.
const KEPT: &str = "recent.kept";

/// In force, and newest first.
pub fn learned(memory: &Memory, target: &Target) -> Result<Vec<Record>> {
    let arrivals = memory.store.arrivals(time::day(time::now()) - RECENT)?;
    let arrived: HashSet<&str> = arrivals.values().flatten().map(String::as_str).collect();
    let (filter, kept) =
        (Filter { status: Some(Status::Active), ..Filter::default() }, kept(memory));
    let mut records = list::stored(memory, target, &filter)?.records;
    records.retain(|record| {
        record.provenance.is_learned()
            && record.provenance.approved_at.is_none()
            && arrived.contains(ending(&record.path))
            && !kept.contains_key(&record.id)
    });
    Ok(records)
}

/// An agent's finding becomes the user's word.
pub fn keep(memory: &Memory, record: &Record) -> Result<Receipt> {
    if record.provenance.is_agents_finding() && !record.is_pitfall() {
        let id = record.id.as_str();
        edit::open_as_shown(memory, id, &record.revision())?;
        let changed = review::decide(memory, id, Decision::Approve, Some(&record.revision()))?;
        return Ok(Receipt::of_decision(Decision::Approve, &changed));
    }
    note_kept(memory, record).map(|()| Receipt { lines: vec![Done::Kept], ..Receipt::default() })
}

/// It is not shown again.
pub fn note_kept(memory: &Memory, record: &Record) -> Result<()> {
    let mut kept = kept(memory);
    kept.retain(|_, &mut at| at + RECENT + Days::new(1) > time::now());
    kept.insert(record.id.clone(), time::now());
    memory.store.local().put(KEPT, &kept)
}

fn kept(memory: &Memory) -> BTreeMap<MemoryId, Time> {
    memory.store.local().get(KEPT).unwrap_or_default()
}
