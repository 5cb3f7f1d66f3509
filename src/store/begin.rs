//! What comes before any change: the lock, an interrupted change, and what was done by hand.

use git2::Repository;

use super::transaction::{Lineage, Transaction};
use super::{Operation, Store, epoch, hand_commits, intent, layout, worktree};
use crate::error::{Error, Result};
use crate::local::{Guarded, Lock};
use crate::record::Selection;
use crate::redact::Redactor;
use crate::repo::index::GitIndex;
use crate::repo::locks::Patience;
use crate::repo::{git, index};

/// From this many files on, writing Git's index costs less than reading them again for every
/// change.
const REFRESH_FROM: usize = 50;

impl Store {
    /// Takes the lock, finishes any interrupted change, and commits the hand edits in the selected
    /// scopes.
    pub fn begin<'a>(
        &'a self,
        selection: &Selection,
        redactor: &'a Redactor,
    ) -> Result<Transaction<'a>> {
        self.begin_as(&Operation::HandEdit, selection, redactor)
    }

    /// As [`Store::begin`], with another name for the commit of hand edits.
    pub fn begin_as<'a>(
        &'a self,
        hand_edits: &Operation,
        selection: &Selection,
        redactor: &'a Redactor,
    ) -> Result<Transaction<'a>> {
        let (lock, repo) = self.lock_and_settle()?;
        // A commit of ours on top would hide it.
        if epoch::ends_across_purge(&repo)? {
            return Err(Error::CrossedPurge);
        }
        self.begin_locked(lock, repo, hand_edits, selection, redactor)
    }

    pub(crate) fn lock_and_settle(&self) -> Result<(Lock, Repository)> {
        let lock = self.local.lock(Guarded::Store)?;
        let repo = git::open_idle(&self.root)?;
        intent::settle(self, &repo, Patience::Full)?;
        Ok((lock, repo))
    }

    pub(crate) fn begin_locked<'a>(
        &'a self,
        lock: Lock,
        repo: Repository,
        hand_edits: &Operation,
        selection: &Selection,
        redactor: &'a Redactor,
    ) -> Result<Transaction<'a>> {
        let items = self.walk(&[""], selection)?;

        let index = GitIndex::read_to_edit(&repo)?;
        let found = worktree::hand_edits(self, &repo, &index, &items, selection, redactor)?;
        if found.touched.len() >= REFRESH_FROM {
            // It only saves later reading.
            index::edit(&repo, None, found.touched).ok();
        }
        for (path, blob) in found.lost {
            worktree::write_file(self, &path, repo.find_blob(blob)?.content(), false)?;
        }
        let paths = items.into_iter().map(|item| item.path).collect();
        let mut transaction =
            Transaction::new(self, redactor, repo, lock, index, paths, found.held);
        transaction.note_hand_commits()?;
        for (path, file) in found.edited {
            match file {
                Some(file) => transaction.write(&path, &file),
                None => transaction.remove(&path),
            }
        }
        transaction.commit_and_go_on(hand_edits)?;
        transaction.upgrade()?;
        Ok(transaction)
    }
}

impl Transaction<'_> {
    fn commit_and_go_on(&mut self, operation: &Operation) -> Result<()> {
        if self.has_edits() && self.publish(operation, None, Lineage::Ours)?.commit.is_some() {
            // The pack backend of a large commit cannot be taken off a repository again.
            self.repo = git::open(&self.store.root)?;
        }
        Ok(())
    }

    fn note_hand_commits(&mut self) -> Result<()> {
        let buried = hand_commits::tombstones(&self.repo, self.redactor, self.base()?.0)?;
        self.bury(&buried)?;
        self.commit_and_go_on(&Operation::Removals)
    }

    /// Format 2 only adds to format 1. Its number keeps older releases from writing.
    fn upgrade(&mut self) -> Result<()> {
        let format = crate::files::read(&self.store.root.join(layout::FORMAT))?.unwrap_or_default();
        if crate::files::decode(&format).trim() == layout::OLD_FORMAT_VERSION {
            self.write_own(layout::FORMAT, format!("{}\n", layout::FORMAT_VERSION));
        }
        self.commit_and_go_on(&Operation::Upgrade)
    }
}
