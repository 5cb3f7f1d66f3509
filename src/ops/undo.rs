//! Reverts one change as a new commit, memory by memory, and keeps what came after it.

use std::collections::{BTreeSet, HashSet};

use serde::Serialize;

use super::runs::Summary;
use super::{Memory, Target, skills};
use crate::error::{Error, Result};
use crate::gate::{Gate, Tombstones};
use crate::local::Approval;
use crate::record::{Scope, Selection};
use crate::store::{Change, CommitId, Entry, Operation, Transaction};
use crate::time;

/// Before a skill's id, it stands for the approval of that skill, which is no commit.
pub const APPROVAL_OF: &str = "approval-of-";

#[derive(Debug, Default, Serialize)]
pub struct Undone {
    /// `None` if nothing of that change was left to undo.
    pub commit: Option<CommitId>,
    /// `None` for the approval of a skill.
    pub undone: Option<CommitId>,
    /// The skill that waits for review again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unapproved: Option<String>,
    pub subject: String,
    pub changes: Vec<Change>,
    pub skipped: Vec<Skipped>,
}

#[derive(Debug, Serialize)]
pub struct Skipped {
    pub path: String,
    pub reason: &'static str,
}

/// Without a commit, undoes the latest change that is not a sync, since one may have run meanwhile.
pub fn undo(memory: &Memory, commit: Option<&str>) -> Result<Undone> {
    let approvals = memory.store.local().skill_state().approvals;
    if let Some(id) = commit.and_then(|name| name.strip_prefix(APPROVAL_OF)) {
        let approval = approvals.iter().rfind(|it| it.skill.as_str() == id);
        return approval.map_or(Ok(Undone::default()), |it| revoke(memory, it));
    }
    // Chosen before hand edits are committed, which would move HEAD and be the latest change
    // themselves.
    let (target, approval) = memory.store.history(&memory.redactor, |history| {
        let target = commit.map_or_else(
            || history.latest_undoable(&memory.store.local().pulled()),
            |name| history.resolve(name),
        );
        let is_later = |it: &&Approval| {
            commit.is_none() && target.as_ref().map_or(true, |&id| history.is_in(id, &it.head))
        };
        let approval = approvals.last().filter(is_later);
        Ok((target.and_then(|id| history.entry(id)), approval))
    })?;
    match approval {
        Some(approval) => revoke(memory, approval),
        None => undo_within(memory, target?, &Selection::All),
    }
}

/// For a chat: the last change that its project was told of, or a named commit. Other projects keep
/// their part of it.
pub fn undo_at(memory: &Memory, target: &Target, commit: Option<&str>) -> Result<Undone> {
    let selection = memory.readable(target)?;
    let told = || match &selection {
        Selection::Only(scopes) => memory.store.local().take_told(scopes),
        Selection::All => None,
    };
    let name = commit.map(str::to_owned).or_else(told);
    let name = name.ok_or(Error::NothingToUndo { latest_sync: None })?;
    let entry = entry_of(memory, &name)?;
    if !entry.changes.iter().any(|change| lies_in(change, &selection)) {
        return Err(Error::BadRequest(format!("{name} changed nothing in this project")));
    }
    undo_within(memory, entry, &selection)
}

/// A chat is told of its own changes, and every project of what a sync has learned for it.
pub(super) fn note_told(memory: &Memory, operation: &str, run: &Summary) {
    let Some(commit) = run.commit.filter(|_| !run.changes.is_empty()) else { return };
    let scopes: BTreeSet<Scope> = match (operation, &memory.chat) {
        ("sync", _) => run.changes.iter().map(Change::scope).collect(),
        ("undo", _) | (_, None) => return,
        (_, Some(chat)) => memory.writable(chat).map(|(scope, _)| scope).into_iter().collect(),
    };
    memory.store.local().note_told(&Vec::from_iter(scopes), &commit.to_string());
}

/// As an undo, but the user has removed nothing, so it leaves no tombstone: they may yet say the
/// same themselves.
pub(super) fn withdraw(memory: &Memory, commit: &str) -> Result<Undone> {
    let entry = entry_of(memory, commit)?;
    let operation =
        Operation::Withdraw { commit: entry.commit, subject: entry.subject.to_string() };
    revert(memory, entry, &operation)
}

fn entry_of(memory: &Memory, name: &str) -> Result<Entry> {
    memory.store.history(&memory.redactor, |history| history.entry(history.resolve(name)?))
}

fn lies_in(change: &Change, selection: &Selection) -> bool {
    let mut versions = change.before.iter().chain(&change.after);
    versions.any(|version| selection.contains(&Scope::of_path(&version.path)))
}

fn revoke(memory: &Memory, approval: &Approval) -> Result<Undone> {
    let unapproved = skills::revoke(memory, approval)?.map(|skill| skill.name);
    Ok(Undone { subject: "Approve a skill".to_owned(), unapproved, ..Undone::default() })
}

fn undo_within(memory: &Memory, mut entry: Entry, selection: &Selection) -> Result<Undone> {
    let is_whole = entry.changes.iter().all(|change| lies_in(change, selection));
    entry.changes.retain(|change| lies_in(change, selection));
    entry.cut_offs.retain(|_| is_whole);
    let (commit, subject) = (is_whole.then_some(entry.commit), entry.subject.to_string());
    memory.journaled(
        "undo",
        || revert(memory, entry, &Operation::Undo { commit, subject }),
        |it| Summary { commit: it.commit, changes: &it.changes, ..Summary::default() },
    )
}

fn revert(memory: &Memory, target: Entry, operation: &Operation) -> Result<Undone> {
    let versions =
        target.changes.iter().flat_map(|change| change.before.iter().chain(&change.after));
    let selection: Selection = versions.map(|version| Scope::of_path(&version.path)).collect();
    let mut transaction = memory.begin(&selection)?;

    let mut standings = Vec::new();
    for change in target.changes.into_iter().chain(target.cut_offs) {
        standings.push((standing(&change, &transaction)?, change));
    }
    let may_be_elsewhere = |(standing, change): &(Standing, Change)| {
        change.after.is_none() || matches!(standing, Standing::Gone)
    };
    let mut ids = HashSet::new();
    if standings.iter().any(may_be_elsewhere) {
        ids = memory.index().browse(&Selection::All, |view| view.ids())?;
    }
    let (mut reverted, mut skipped) = (Vec::new(), Vec::new());
    for (standing, change) in standings {
        let is_stored =
            change.item().is_some_and(|it| ids.contains(&it.id().as_str().to_lowercase()));
        // Another machine's edit may have outlasted its removal, under another name.
        let is_back = change.after.is_none() && is_stored;
        match standing {
            Standing::AsLeft if is_back => skipped.push(Skipped {
                path: change.path().to_owned(),
                reason: "another file has its id",
            }),
            Standing::AsLeft => reverted.push(change),
            Standing::Reverted => {}
            Standing::Gone if !is_stored => {}
            Standing::Gone | Standing::Changed => skipped
                .push(Skipped { path: change.path().to_owned(), reason: "it has changed since" }),
        }
    }

    let leaving: HashSet<&str> =
        reverted.iter().filter_map(|change| Some(change.after.as_ref()?.path.as_str())).collect();
    let mut later = memory.index().catalogue(&selection)?.records;
    later.retain(|record| {
        !leaving.contains(record.path.as_str()) && !transaction.is_held(&record.path)
    });
    for path in &leaving {
        transaction.remove(path);
    }
    let mut gate = Gate::new(&memory.redactor, later, Tombstones::default(), time::now());
    let returning: Vec<_> = reverted.into_iter().filter_map(|change| change.before).collect();
    let relearned = gate
        .readmit(returning.iter().filter_map(|version| version.item.as_ref()?.memory().cloned()));
    for version in returning {
        if relearned.contains(&version.path) {
            skipped.push(Skipped {
                path: version.path,
                reason: "the same has been learned again since",
            });
        } else {
            transaction.restore(version);
        }
    }
    transaction.admit(&mut gate)?;

    let (undone, subject) = (Some(target.commit), target.subject.to_string());
    let committed = transaction.commit(operation)?;
    let changes = committed.changes.into_iter().filter(Change::is_content).collect();
    Ok(Undone { commit: committed.commit, undone, unapproved: None, subject, changes, skipped })
}

enum Standing {
    /// As the change left it.
    AsLeft,
    /// As it was before the change.
    Reverted,
    /// The file that it added is not there. It may have been moved.
    Gone,
    Changed,
}

fn standing(change: &Change, transaction: &Transaction) -> Result<Standing> {
    let is_only = |present: &Option<crate::store::Version>,
                   absent: &Option<crate::store::Version>|
     -> Result<bool> {
        let elsewhere = absent
            .as_ref()
            .filter(|absent| present.as_ref().is_none_or(|present| present.path != absent.path));
        Ok(present.as_ref().map_or(Ok(true), |it| transaction.has(it))?
            && elsewhere.map_or(Ok(true), |it| transaction.is_free(&it.path))?)
    };
    Ok(if is_only(&change.after, &change.before)? {
        Standing::AsLeft
    } else if is_only(&change.before, &change.after)? {
        if change.before.is_some() { Standing::Reverted } else { Standing::Gone }
    } else {
        Standing::Changed
    })
}
