//! Decides whose commits a pull keeps. Within one epoch that is both sides'. Else it is those of
//! the side that has purged, and the other's changes are proposed again on top.

use git2::{Oid, Repository};

use super::crossing::{self, Crossing};
use super::inspect::{Inspector, Rejected, Taint};
use super::trees::{Merger, Side};
use crate::error::{Error, Result};
use crate::repo::{git, packing};
use crate::sharing::known::Known;
use crate::sharing::remote::Fetched;
use crate::sharing::unshared;
use crate::store::epoch::{Epoch, Soundness};
use crate::store::transaction::Lineage;
use crate::store::{Committed, Erasure, Operation, Store, Transaction, create, history, layout};

#[derive(Debug, Default)]
pub struct Merged {
    pub committed: Committed,
    pub rejected: Vec<Rejected>,
    /// Whether the remote keeps history that we would not take, until a forced push replaces it.
    pub needs_force: bool,
    /// Whether our own history has given way to a purged one.
    pub has_followed_purge: bool,
}

impl Transaction<'_> {
    pub fn merge(self, fetched: &Fetched) -> Result<Merged> {
        let Some(tip) = fetched.tip else { return Ok(Merged::default()) };
        let (store, head, last) = (self.store, self.base()?.0, self.store.exchanged()?);
        let repo = &in_memory(store)?;
        fetched.lend_to(repo)?;
        fetched.lend_to(&self.repo)?;
        let last_tip = last.tip.and_then(|tip| tip.parse().ok());
        let has_purged = !Epoch::at(repo, tip)?.beyond(&Epoch::at(repo, head)?).is_empty();
        if let Some(last) = last_tip.filter(|&last| !has_purged && !git::contains(repo, tip, last))
            && !Known::to(repo, tip)?.has(last)
        {
            return Err(Error::RemoteRewritten);
        }
        let mut merged = Merged::default();
        if !git::contains(repo, head, tip) {
            create::check_is_store(repo, tip, &last.url)?;
            let merger = Merger::new(repo, self.redactor, self.now);
            let theirs = Soundness::of(repo, tip, &[head], |_| Ok(false))?;
            merged = Pull { transaction: self, repo, merger, head, tip, theirs, last_tip }.run()?;
        }
        store.note_exchange(tip, false)?;
        Ok(merged)
    }

    /// Commits the shared files of a merged tree.
    pub(super) fn conclude(
        mut self,
        mut merger: Merger,
        tree: Oid,
        lineage: Lineage,
    ) -> Result<Merged> {
        let (repo, has_followed_purge) = (merger.repo, matches!(lineage, Lineage::Theirs(..)));
        let own = git::head(repo)?.tree_id();
        for file in git::differences(repo, Some(own), Some(tree))? {
            match file.new {
                _ if !layout::is_shared(&file.path) => {}
                None if file.old.is_some() => self.remove(&file.path),
                // The tree of a purged history has been kept without a look at its files.
                Some((blob, _)) if !has_followed_purge || merger.accepts(&file.path, blob)? => {
                    self.write_own(&file.path, repo.find_blob(blob)?.content())
                }
                _ => {}
            }
        }
        // First, so that after a crash they are in two places rather than in none.
        if let Some(files) = merger.unshared() {
            unshared::replace(repo, &files)?;
        }
        let committed = self.publish(&Operation::Pull, None, lineage)?;
        Ok(Merged { committed, rejected: merger.rejected, needs_force: false, has_followed_purge })
    }
}

/// What a merge writes on its way stays off the disk: it may hold what was purged.
pub(super) fn in_memory(store: &Store) -> Result<Repository> {
    let repo = git::open(&store.root)?;
    repo.odb()?.add_new_mempack_backend(i32::MAX)?;
    Ok(repo)
}

struct Pull<'a> {
    transaction: Transaction<'a>,
    repo: &'a Repository,
    merger: Merger<'a>,
    head: Oid,
    tip: Oid,
    theirs: Soundness,
    /// Where the remote was at the last exchange.
    last_tip: Option<Oid>,
}

impl Pull<'_> {
    fn run(mut self) -> Result<Merged> {
        let inspector = Inspector { repo: self.repo, redactor: self.transaction.redactor };
        self.merger.rejected = inspector.foreign_files(self.head, self.tip)?;
        let ours = Epoch::at(self.repo, self.head)?;
        let theirs = Epoch::at(self.repo, self.theirs.last_sound)?;
        let (only_ours, only_theirs) = (ours.beyond(&theirs), theirs.beyond(&ours));
        let taint = if !self.theirs.unsound.is_empty() {
            Some(Taint::History)
        } else if only_ours.is_empty() {
            inspector.taint(self.tip, self.head, &ours.purges(self.repo)?)?
        } else {
            None
        };
        if only_ours.is_empty() && only_theirs.is_empty() && taint.is_none() {
            return self.join();
        }
        let known_here = Known::to(self.repo, self.head)?;
        self.transaction.store.local.note_pulled(&known_here.lacks(self.tip)?)?;
        // What is tainted may come from before any of our purges.
        let crossed = if taint.is_some() { ours } else { only_ours.clone() };
        let needs_force = taint.is_some() || !only_ours.is_empty();
        // Other machines follow a forced push only if it begins an epoch.
        let taint = taint.filter(|_| only_ours.is_empty());
        let merged = if only_theirs.is_empty() {
            self.cover(&known_here, &crossed, taint)?
        } else {
            self.follow(&known_here, &crossed, taint, &only_theirs)?
        };
        Ok(Merged { needs_force, ..merged })
    }

    /// Both sides are in one epoch.
    fn join(mut self) -> Result<Merged> {
        let (repo, head, tip) = (self.repo, self.head, self.tip);
        let arriving = history::walk(repo, Some(tip), &[head])?.flatten();
        let arriving: Vec<_> = arriving.map(git::origin_of_id).collect();
        self.transaction.store.local.note_pulled(&arriving)?;
        let side = self.merger.side(merge_base(repo, head, tip), tip)?;
        let tree = self.merger.take(self.merger.tree_of(head)?, &side, &Crossing::default())?;
        self.transaction.conclude(self.merger, tree, Lineage::Both(tip))
    }

    /// Our history stays, and takes in their changes without their commits.
    fn cover(mut self, known: &Known, crossed: &Epoch, taint: Option<Taint>) -> Result<Merged> {
        let covers = known.lacks(self.tip)?;
        if covers.is_empty() && taint.is_none() {
            return Ok(Merged::default());
        }
        let crossing = Crossing::new(self.repo, self.merger.redactor, crossed, self.tip)?;
        let mut tree = self.merger.tree_of(self.head)?;
        for side in sides(&self.merger, &self.theirs, known)? {
            tree = self.merger.take(tree, &side, &crossing)?;
        }
        let tree = self.merger.begin_epoch(tree, taint)?;
        self.transaction.conclude(self.merger, tree, Lineage::Covering(&covers))
    }

    /// Their history takes the place of ours. If we have purged too, that is first done to theirs.
    fn follow(
        mut self,
        known_here: &Known,
        crossed: &Epoch,
        taint: Option<Taint>,
        only_theirs: &Epoch,
    ) -> Result<Merged> {
        let (repo, redactor) = (self.repo, self.merger.redactor);
        self.transaction.store.check_erasable(&Erasure::default())?;
        let (mut onto, mut covers) = (self.theirs.last_sound, Vec::new());
        let mut tree = self.merger.tree_of(onto)?;
        if !crossed.is_empty() || taint.is_some() {
            let lacked = crossed.beyond(&Epoch::at(repo, onto)?);
            onto = crossing::purge_again(repo, redactor, crossed, &lacked, onto)?;
            packing::write_pack(repo, &[onto], &[self.head])?;
            covers = Known::to(repo, onto)?.lacks(self.tip)?;
            tree = self.merger.with_files(self.merger.tree_of(onto)?, &lacked.0)?;
            // What our purge never showed is proposed again.
            let mut crossed = crossed.clone();
            if !self.theirs.unsound.is_empty() {
                crossed.0.extend(only_theirs.0.clone());
            }
            let crossing = Crossing::new(repo, redactor, &crossed, self.tip)?;
            for side in sides(&self.merger, &self.theirs, known_here)? {
                tree = self.merger.take(tree, &side, &crossing)?;
            }
            tree = self.merger.begin_epoch(tree, taint)?;
        }
        let mut known_there = Known::to(repo, self.tip)?;
        // A purge of format 1 does not say which commits it has rewritten.
        if let Some(last) = self.last_tip.filter(|&last| git::contains(repo, self.head, last)) {
            known_there.add(last)?;
        }
        let side = self.merger.side(known_there.base_of(self.head)?, self.head)?.ours();
        let crossing = Crossing::new(repo, redactor, only_theirs, self.head)?;
        let tree = self.merger.take(tree, &side, &crossing)?;
        self.transaction.conclude(self.merger, tree, Lineage::Theirs(onto, &covers))
    }
}

/// Of several, the one with the longest history. Git would take the latest, which may be no more
/// than a first commit that two stores have in common.
fn merge_base(repo: &Repository, head: Oid, tip: Oid) -> Option<Oid> {
    let mut bases = repo.merge_bases(head, tip).ok()?.to_vec();
    bases.sort_by_cached_key(|&base| {
        history::walk(repo, Some(base), &[]).map_or(0, Iterator::count)
    });
    bases.pop()
}

/// The changes in a history that another does not know: those of each sound part as a whole, and
/// then those of the unsound commits one by one. A merge by plain `git` is made again from its
/// sides.
pub(super) fn sides(merger: &Merger, history: &Soundness, known: &Known) -> Result<Vec<Side>> {
    let mut sides = Vec::new();
    for &end in history.ends.iter().filter(|&&end| !known.has(end)) {
        sides.push(merger.side(known.base_of(end)?, end)?);
    }
    for &id in history.unsound.iter().filter(|&&id| !known.has(id)) {
        if let [parent] = merger.repo.find_commit(id)?.parent_ids().collect::<Vec<_>>()[..] {
            sides.push(merger.side(Some(parent), id)?);
        }
    }
    Ok(sides)
}
