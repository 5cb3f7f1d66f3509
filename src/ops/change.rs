//! How an operation changes the store: one transaction through the gate, as one run.

use super::{Memory, runs};
use crate::error::{Error, Result};
use crate::gate::{Gate, Slot, Tombstones};
use crate::record::{Item, Record, Selection};
use crate::store::{Change, CommitId, Committed, Operation, Projects, Transaction};
use crate::time;

/// What an operation on some memories has done.
#[derive(Debug)]
pub struct Changed {
    /// Those that it was aimed at, as they now stand.
    pub records: Vec<Item>,
    pub commit: Option<CommitId>,
    pub changes: Vec<Change>,
}

/// Which memories an operation may supersede on the side.
#[derive(Debug, Clone, Default)]
pub enum Retiring {
    /// For a script, which is told afterwards.
    #[default]
    Any,
    /// The ids of those that the user has been shown. For any other, nothing is changed.
    Only(Vec<String>),
}

impl Retiring {
    pub(super) fn check(&self, gate: &Gate) -> Result<()> {
        let ids: Vec<String> = gate.superseded().map(|record| record.id.to_string()).collect();
        match self {
            Self::Only(shown) if ids.iter().any(|id| !shown.contains(id)) => {
                Err(Error::WouldRetire(ids))
            }
            _ => Ok(()),
        }
    }
}

impl Memory {
    pub(super) fn begin(&self, selection: &Selection) -> Result<Transaction<'_>> {
        self.begin_as(&Operation::HandEdit, selection)
    }

    /// First takes back what plain `git` has brought in from before a purge.
    pub(super) fn begin_as(
        &self,
        hand_edits: &Operation,
        selection: &Selection,
    ) -> Result<Transaction<'_>> {
        let begin = || self.store.begin_as(hand_edits, selection, &self.redactor);
        match begin() {
            Err(Error::CrossedPurge) => {
                self.store.mend_epoch(false, &self.redactor).and_then(|_| begin())
            }
            begun => begun,
        }
    }

    /// One transaction through the gate. `decide` returns the slots of the records to report.
    pub(super) fn change(
        &self,
        selection: &Selection,
        operation: &Operation,
        projects: Option<&Projects>,
        decide: impl FnOnce(&mut Gate) -> Result<Vec<Slot>>,
    ) -> Result<Changed> {
        self.change_with_files(selection, operation, projects, |gate, _| decide(gate))
    }

    /// As [`Memory::change`], for an operation that also writes skills or captured turns.
    pub(super) fn change_with_files(
        &self,
        selection: &Selection,
        operation: &Operation,
        projects: Option<&Projects>,
        decide: impl FnOnce(&mut Gate, &mut Transaction) -> Result<Vec<Slot>>,
    ) -> Result<Changed> {
        let work = || {
            let mut transaction = self.begin(selection)?;
            // What the user does now is later than any removal.
            let tombstones = if *operation == Operation::Import {
                self.store.tombstones()?
            } else {
                Tombstones::default()
            };
            let mut gate = self.gate(&transaction, selection, tombstones)?;
            let slots = decide(&mut gate, &mut transaction).map_err(|error| match error {
                Error::UnknownMemory(path) => {
                    transaction.explain_held(&path).unwrap_or(Error::UnknownMemory(path))
                }
                other => other,
            })?;
            transaction.admit(&mut gate)?;
            let records =
                slots.into_iter().map(|slot| Item::Memory(gate.record(slot).clone())).collect();
            if let Some(projects) = projects {
                transaction.describe_projects(projects);
            }
            let Committed { commit, mut changes } = transaction.commit(operation)?;
            changes.retain(Change::is_content);
            changes.sort_by_key(Change::rank);
            Ok(Changed { records, commit, changes })
        };
        self.journaled(operation.into(), work, |it| runs::Summary {
            commit: it.commit,
            changes: &it.changes,
            ..Default::default()
        })
    }

    /// Changes one memory that was read before the lock was taken.
    pub(super) fn revise(
        &self,
        record: Record,
        operation: &Operation,
        revise: impl FnOnce(&mut Gate, Slot) -> Result<Slot>,
    ) -> Result<Changed> {
        self.change(&Selection::Only(vec![record.scope.clone()]), operation, None, |gate| {
            let slot = gate.slots_of(&[record])?[0];
            Ok(vec![revise(gate, slot)?])
        })
    }

    /// The gate for a transaction, knowing the selected scopes as they stand under its lock.
    pub(super) fn gate(
        &self,
        transaction: &Transaction,
        selection: &Selection,
        tombstones: Tombstones,
    ) -> Result<Gate<'_>> {
        // A first sync need not wait for an index of nothing.
        let mut records = if transaction.has_records() {
            self.index().catalogue(selection)?.records
        } else {
            Vec::new()
        };
        records.retain(|record| !transaction.is_held(&record.path));
        Ok(Gate::new(&self.redactor, records, tombstones, time::now()))
    }

    /// A gate whose decisions are only shown.
    pub(super) fn rehearsal(&self, selection: &Selection) -> Result<Gate<'_>> {
        Ok(Gate::new(
            &self.redactor,
            self.index().catalogue(selection)?.records,
            self.store.tombstones()?,
            time::now(),
        ))
    }
}
