//! One memory, and why it is there.

use serde::Serialize;

use super::{Memory, review, unshared};
use crate::error::Result;
use crate::local::Use;
use crate::record::{Item, Record, Selection, Status};
use crate::store::Entry;

pub const MAX_COMMITS: usize = 50;

#[derive(Debug, Serialize)]
pub struct Shown {
    #[serde(flatten)]
    pub item: Item,
    /// The memories that it superseded.
    pub replaced: Vec<Record>,
    pub replaced_by: Vec<Record>,
    /// For a skill, the memories that it was made from.
    pub sources: Vec<Record>,
    /// How often agents on this machine have been given it for a prompt or through a tool, and in a
    /// brief.
    pub recalled: usize,
    pub briefed: usize,
    /// Newest first.
    pub commits: Vec<Entry>,
}

pub fn show(memory: &Memory, id: &str) -> Result<Shown> {
    let item = match unshared::named(memory, id)? {
        Some(pending) => Item::Memory(pending.shown),
        None => memory.find_to_read(id)?,
    };
    let record = item.as_record();
    // Either side may have been moved to another project since.
    let (replaced, replaced_by) = match record.status {
        Status::Active if record.supersedes.is_empty() => Default::default(),
        status => memory.index().browse(&Selection::All, |view| {
            let replaced = record.supersedes.iter().map(|id| view.memory(id.as_str()));
            let replaced = replaced.filter_map(Result::transpose).collect::<Result<_>>()?;
            let is_active = status == Status::Active;
            Ok((replaced, if is_active { Vec::new() } else { view.successors(&record)? }))
        })?,
    };
    let cited = if let Item::Skill(skill) = &item { skill.sources() } else { Vec::new() };
    let sources = cited
        .into_iter()
        .filter_map(|id| memory.find_to_read(id.as_str()).ok()?.into_memory())
        .collect();
    let commits =
        memory.store.history(&memory.redactor, |history| history.of_record(&item, MAX_COMMITS))?;
    let [recalled, briefed] =
        [Use::Recall, Use::Brief].map(|kind| memory.store.local().uses(kind, &record.id));
    Ok(Shown {
        item: review::as_shown(item),
        replaced,
        replaced_by,
        sources,
        recalled,
        briefed,
        commits,
    })
}
