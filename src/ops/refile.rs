//! Archives memories and captures, brings them back, or moves them to another scope.

use super::{Changed, Memory, Retiring, Target};
use crate::error::{Error, Result};
use crate::gate::{CutOff, Gate, Slot};
use crate::record::{Item, Scope, Selection, Status};
use crate::store::{Operation, Projects, Transaction};
use crate::{agents, time};

pub(super) enum Destination {
    Archive,
    InForce,
    Scope(Scope),
}

/// As [`forget`], among the memories that hold at a target.
pub fn forget_at(memory: &Memory, target: &Target, id: &str) -> Result<Changed> {
    archive(memory, vec![memory.find(id, &memory.readable(target)?)?])
}

pub fn forget(memory: &Memory, ids: &[String]) -> Result<Changed> {
    archive(memory, memory.find_all(ids, &Selection::All)?)
}

/// Forgets whatever came from one session, its captured turns too, and what has yet to be read of
/// it. `session` is its id or a unique start of it.
pub fn forget_session(memory: &Memory, session: &str) -> Result<Changed> {
    let mut items = memory.index().browse(&Selection::All, |view| view.everything())?;
    let logged = agents::find_sessions(agents::ALL, &memory.environment).sessions;
    let known = items.iter().filter_map(|item| item.provenance().source.session.as_deref());
    let known = known.chain(logged.iter().map(|session| session.id.as_str()));
    let id = crate::sessions::pick_id(known, session).map(str::to_owned);
    let id = id.ok_or_else(|| Error::NothingFromSession(session.to_owned()))?;
    let quotes_it =
        |item: &&Item| item.provenance().quotes.iter().any(|it| it.session.as_ref() == Some(&id));
    let quoting: Vec<Scope> =
        items.iter().filter(quotes_it).map(|item| item.scope().clone()).collect();
    items.retain(|item| {
        item.provenance().source.session.as_ref() == Some(&id) && !item.status().is_retired()
    });
    refile(memory, items, &Destination::Archive, Some((&id, quoting)), None, &Retiring::Any)
}

pub(super) fn archive(memory: &Memory, items: Vec<Item>) -> Result<Changed> {
    refile(memory, items, &Destination::Archive, None, None, &Retiring::Any)
}

pub fn restore(memory: &Memory, ids: &[String], retiring: &Retiring) -> Result<Changed> {
    let items = memory.find_all(ids, &Selection::All)?;
    refile(memory, items, &Destination::InForce, None, None, retiring)
}

pub fn relocate(
    memory: &Memory,
    ids: &[String],
    target: &Target,
    retiring: &Retiring,
) -> Result<Changed> {
    let items = memory.find_all(ids, &Selection::All)?;
    let (scope, projects) = memory.writable(target)?;
    let changed =
        refile(memory, items, &Destination::Scope(scope), None, Some(&projects), retiring)?;
    memory.store.local().note_shown(&changed.records);
    Ok(changed)
}

/// `session` is one that is forgotten, with the scopes that quote it.
fn refile(
    memory: &Memory,
    items: Vec<Item>,
    destination: &Destination,
    session: Option<(&str, Vec<Scope>)>,
    projects: Option<&Projects>,
    retiring: &Retiring,
) -> Result<Changed> {
    let (operation, new_scope) = match destination {
        Destination::Archive => (Operation::Forget, None),
        Destination::InForce => (Operation::Restore, None),
        Destination::Scope(scope) => (Operation::Move, Some(scope)),
    };
    let quoting = session.iter().flat_map(|(_, scopes)| scopes);
    let selection =
        items.iter().map(Item::scope).chain(new_scope).chain(quoting).cloned().collect();
    let (captures, memories): (Vec<Item>, Vec<Item>) =
        items.into_iter().partition(Item::is_conversation);
    let memories: Vec<_> = memories.into_iter().filter_map(Item::into_memory).collect();
    let mut refiled = Vec::new();
    let mut changed =
        memory.change_with_files(&selection, &operation, projects, |gate, transaction| {
            if let Some((id, _)) = session {
                transaction.cut_off(vec![CutOff::reach_of_session(id)]);
                gate.drop_quotes_of(id);
            }
            // They are read again, since a sync may have added turns before the lock was taken.
            for capture in &captures {
                refiled.push(
                    destination
                        .take_capture(memory.find(capture.path(), &selection)?, transaction)?,
                );
            }
            let slots = gate.slots_of(&memories)?.into_iter();
            let slots = slots.map(|slot| destination.take_memory(slot, gate)).collect();
            retiring.check(gate).map(|()| slots)
        })?;
    changed.records.extend(refiled);
    Ok(changed)
}

impl Destination {
    pub fn take_memory(&self, slot: Slot, gate: &mut Gate) -> Slot {
        match self {
            Self::Archive => gate.archive(slot),
            Self::InForce => gate.restore(slot),
            Self::Scope(scope) => gate.rescope(slot, scope),
        }
    }

    pub fn take_capture(&self, item: Item, transaction: &mut Transaction) -> Result<Item> {
        let Item::Capture(mut capture) = item else { return Ok(item) };
        match self {
            Self::Archive => capture.status = Status::Archived,
            Self::InForce if capture.status.is_retired() => {
                capture.status = Status::Active;
                capture.updated_at = capture.updated_at.max(time::now());
            }
            Self::InForce => {}
            Self::Scope(scope) => capture.scope = scope.clone(),
        }
        transaction.refile(capture)
    }
}
