//! Commits that the user made with plain `git`. What they removed leaves a tombstone like any other
//! removal, one commit later.

use std::collections::HashSet;

use git2::{Commit, Oid, Repository};

use super::message::Trailers;
use super::{CommitId, History, layout};
use crate::error::Result;
use crate::gate::Removal;
use crate::redact::Redactor;
use crate::repo::git;

/// The commits at the end of a history that are not ours. Whatever lies below one of ours has been
/// seen when that was made.
pub fn at_end(repo: &Repository, tip: Oid) -> Result<Vec<Oid>> {
    let (mut found, mut seen, mut next) = (Vec::new(), HashSet::new(), vec![tip]);
    while let Some(id) = next.pop() {
        let commit = repo.find_commit(id)?;

        // The history of an adopted store is another program's.
        if !is_ours(&commit)
            && seen.insert(id)
            && git::blob_at(&commit.tree()?, layout::FORMAT).is_some()
        {
            found.push(id);
            next.extend(commit.parent_ids());
        }
    }
    Ok(found)
}

/// One of ours that has been amended or rebased is the user's.
pub fn is_ours(commit: &Commit) -> bool {
    commit.committer().email_bytes() == git::EMAIL.as_bytes()
        && Trailers::read(&String::from_utf8_lossy(commit.message_bytes())).is_ours()
}

/// For what those commits removed or corrected, and did not bring back, and a reprieve for what they
/// took out of the archive.
pub fn tombstones(repo: &Repository, redactor: &Redactor, tip: Oid) -> Result<Vec<Removal>> {
    let commits = at_end(repo, tip)?;
    if commits.is_empty() {
        return Ok(Vec::new());
    }
    let (history, tree) = (History::of(repo, redactor), repo.find_commit(tip)?.tree()?);
    let (mut buried, mut reprieves, mut back) = (Vec::new(), Vec::new(), HashSet::new());
    for commit in commits {
        // A merge only repeats the changes of its other side.
        if repo.find_commit(commit)?.parent_count() > 1 {
            continue;
        }
        let entry = history.entry(CommitId(commit))?;
        // A commit's time has no fractions, and the memory may have been said in that second.
        let time = (entry.time + chrono::TimeDelta::seconds(1)).min(crate::time::now());
        for change in &entry.changes {
            buried.extend(change.tombstone(time));
            reprieves.extend(change.reprieve(time).map(Removal::Reprieve));
            let after = change.after.as_ref();
            if after.is_some_and(|it| git::blob_at(&tree, &it.path) == Some(it.blob)) {
                back.extend(change.brought().map(|item| item.fingerprint()));
            }
        }
    }
    buried.retain(|tombstone| !back.contains(tombstone.fingerprint()));
    Ok(buried.into_iter().map(Removal::Tombstone).chain(reprieves).collect())
}
