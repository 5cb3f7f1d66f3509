//! Takes back what plain `git` has brought into our own history from before a purge.

use git2::{Oid, Repository};

use super::crossing::Crossing;
use super::inspect::Inspector;
use super::pull::{in_memory, sides};
use super::trees::Merger;
use crate::error::Result;
use crate::record::Selection;
use crate::redact::Redactor;
use crate::repo::git;
use crate::sharing::known::Known;
use crate::store::epoch::{self, Epoch, Soundness};
use crate::store::transaction::Lineage;
use crate::store::{Erasure, Operation, Store, layout, tombstones};

impl Store {
    /// Whether plain `git` has brought commits from before a purge into our history. Unless the
    /// look is thorough, only the commits since our last are looked at.
    pub fn has_crossed_purge(&self, is_thorough: bool, redactor: &Redactor) -> Result<bool> {
        // Most stores have never been purged, and a sync with nothing new need not open Git.
        let files = self.walk(&[layout::TOMBSTONES], &Selection::All)?;
        if !files.iter().any(|file| tombstones::is_purge(&file.path)) {
            return Ok(false);
        }
        let repo = git::open(&self.root)?;
        let head = git::head(&repo)?.id();
        let shared = self.exchanged().ok().and_then(|last| last.tip?.parse().ok());
        let shared =
            Vec::from_iter(shared.filter(|&tip| is_thorough && git::contains(&repo, head, tip)));
        Ok(epoch::ends_across_purge(&repo)?
            || is_thorough && !own_history(&repo, redactor, head, &shared)?.unsound.is_empty())
    }

    /// Drops such commits, and proposes their changes again. False if there are none.
    pub fn mend_epoch(&self, is_thorough: bool, redactor: &Redactor) -> Result<bool> {
        if !self.has_crossed_purge(is_thorough, redactor)? {
            return Ok(false);
        }
        self.check_erasable(&Erasure::default())?;
        let (lock, repo) = self.lock_and_settle()?;
        let transaction =
            self.begin_locked(lock, repo, &Operation::HandEdit, &Selection::All, redactor)?;
        let (repo, head) = (&in_memory(self)?, transaction.base()?.0);
        let history = own_history(repo, redactor, head, &[])?;
        if history.unsound.is_empty() {
            return Ok(false);
        }
        let (onto, mut merger) = (history.last_sound, Merger::new(repo, redactor, transaction.now));
        let known = Known::to(repo, onto)?;
        let crossing = Crossing::new(repo, redactor, &Epoch::at(repo, onto)?, head)?;
        let mut tree = merger.tree_of(onto)?;
        for side in sides(&merger, &history, &known)? {
            tree = merger.take(tree, &side.ours(), &crossing)?;
        }
        transaction.conclude(merger, tree, Lineage::Theirs(onto, &known.lacks(head)?))?;
        Ok(true)
    }
}

fn own_history(
    repo: &Repository,
    redactor: &Redactor,
    head: Oid,
    known: &[Oid],
) -> Result<Soundness> {
    Soundness::of(repo, head, known, |commit| Inspector { repo, redactor }.revives_purged(commit))
}
