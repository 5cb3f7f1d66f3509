//! Changes one memory's text, labels or scope, as one commit. It keeps its id.

use super::remember::Labels;
use super::{Changed, Memory, Retiring, Target, unshared};
use crate::error::{Error, Result};
use crate::record::{Item, Record, Selection};
use crate::store::Operation;

/// `None` leaves a part as it is.
#[derive(Debug, Default)]
pub struct Edit {
    pub text: Option<String>,
    pub labels: Labels,
    pub destination: Option<Target>,
    pub retiring: Retiring,
}

/// The memory as it stands, to be shown for editing.
pub fn open(memory: &Memory, id: &str) -> Result<Record> {
    let item = find(memory, id)?;
    item.into_memory().ok_or_else(|| Error::UnknownMemory(id.to_owned()))
}

/// The memory or capture, if it is still as the user saw it.
pub fn open_as_shown(memory: &Memory, id: &str, revision: &str) -> Result<Item> {
    Some(find(memory, id)?)
        .filter(|it| it.revision() == revision)
        .ok_or_else(|| Error::ChangedSinceShown(id.to_owned()))
}

/// `revision` is that of the memory which the user had before them. If it has changed since,
/// nothing is saved.
pub fn edit(memory: &Memory, record: Record, revision: &str, edit: Edit) -> Result<Changed> {
    let Edit { text, labels, destination, retiring } = edit;
    let (scope, projects) = destination.map(|it| memory.writable(&it)).transpose()?.unzip();
    let scope = scope.unwrap_or_else(|| record.scope.clone());
    let mut revised =
        Record { text: text.unwrap_or_else(|| record.text.clone()), ..record.clone() };
    labels.clone().apply(&mut revised);
    let only_moves = revised == record && scope != record.scope;
    let apply = |record: &mut Record| {
        record.text = revised.text;
        labels.apply(record);
    };
    let check = |current: &Record| match current.revision() == revision {
        true => Ok(()),
        false => Err(Error::ChangedSinceShown(current.id.to_string())),
    };
    let changed = match unshared::named(memory, record.id.as_str())? {
        Some(_) if scope != record.scope => Err(Error::Unshared(record.id.to_string())),
        Some(pending) => {
            check(&pending.shown).and_then(|()| unshared::edit(memory, pending, apply))
        }
        None => {
            let operation = if only_moves { Operation::Move } else { Operation::Edit };
            let selection = [record.scope.clone(), scope.clone()].into_iter().collect();
            memory.change(&selection, &operation, projects.as_ref(), |gate| {
                let slot = gate.slots_of(&[record])?[0];
                check(gate.record(slot))?;
                let slot = match only_moves {
                    true => gate.rescope(slot, &scope),
                    false => gate.edit(slot, |record| {
                        apply(record);
                        record.scope = scope;
                    })?,
                };
                retiring.check(gate).map(|()| vec![slot])
            })
        }
    }?;
    memory.store.local().note_shown(&changed.records);
    Ok(changed)
}

fn find(memory: &Memory, id: &str) -> Result<Item> {
    match unshared::named(memory, id)? {
        Some(pending) => Ok(Item::Memory(pending.shown)),
        None => memory.find(id, &Selection::All),
    }
}
