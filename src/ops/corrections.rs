//! Tells a running session that a memory which it was given no longer stands as it was.

use super::block::{Block, inert};
use crate::error::Result;
use crate::index::View;
use crate::local::GivenTexts;
use crate::record::{MemoryId, Record};
use crate::text::{self, headline};
use crate::time;

const PREFACE: &str = "The user's long-term memory has changed since you were given it.";
const BUDGET: usize = 1500;

/// A memory that was given, and what stands in its place.
#[derive(Debug)]
pub struct Correction {
    id: MemoryId,
    /// Its new version, or its successor. `None` if it has just gone.
    now: Option<Record>,
}

pub fn note<'a>(given: &mut GivenTexts, records: impl IntoIterator<Item = &'a Record>) {
    given.extend(records.into_iter().map(|record| (record.id.clone(), digest(record))));
}

fn digest(record: &Record) -> String {
    text::digest(&record.text, 8)
}

pub fn find(view: &View, given: &GivenTexts) -> Result<Vec<Correction>> {
    let (mut corrections, now) = (Vec::new(), time::now());
    for (id, given) in given {
        let standing = match view.memory(id.as_str())? {
            Some(record) if record.is_in_force(now) && digest(&record) == *given => continue,
            Some(record) if record.is_in_force(now) => Some(record),
            Some(record) => view.successors(&record)?.into_iter().find(|it| it.is_in_force(now)),
            None => None,
        };
        corrections.push(Correction { id: id.clone(), now: standing });
    }
    Ok(corrections)
}

/// A block of as many as fit, which are then noted in `given`. The others come with a later turn.
pub fn tell(corrections: Vec<Correction>, given: &mut GivenTexts) -> String {
    let (mut block, mut lines) = (Block::new(PREFACE, BUDGET), Vec::new());
    for Correction { id, now } in corrections {
        let name = headline(id.as_str(), 80);
        let line = match &now {
            None => format!("- [{name}] no longer holds."),
            Some(record) if record.id == id => format!("- [{name}] now reads: {}", record.text),
            Some(record) => format!("- [{name}] is replaced by [{}]: {}", record.id, record.text),
        };
        let line = [inert(&line, 600)];
        if block.take(&line) {
            lines.extend(line);
            given.remove(&id);
            note(given, &now);
        }
    }
    block.finish(&lines)
}
