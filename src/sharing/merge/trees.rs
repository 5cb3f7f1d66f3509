//! Applies one side's changes to a tree that is kept. Memories, captures and skills are left to
//! [`items`](super::items).

use std::collections::{BTreeMap, HashSet};

use git2::{Oid, Repository};

use super::crossing::Crossing;
use super::draft::Draft;
use super::inspect::{Inspector, Rejected, Taint};
use super::items::{Items, Removed};
use super::texts;
use crate::error::Result;
use crate::gate::Tombstone;
use crate::record::{Identity, Scope, markdown};
use crate::redact::Redactor;
use crate::repo::git::{self, Difference};
use crate::sharing::unshared::{self, Files};
use crate::store::epoch::Purge;
use crate::store::{Change, Version, hand_commits, layout, tombstones};
use crate::time::Time;

/// The changes from one tree to another.
pub struct Side {
    base: Option<Oid>,
    tip: Oid,
    /// Our own files are never rejected: they would be lost with our history.
    is_ours: bool,
}

impl Side {
    pub fn ours(self) -> Self {
        Self { is_ours: true, ..self }
    }
}

pub struct Merger<'a> {
    pub repo: &'a Repository,
    pub redactor: &'a Redactor,
    now: Time,
    pub rejected: Vec<Rejected>,
    /// What waits for review, once a crossing has had a look at it.
    unshared: Option<Files>,
}

impl<'a> Merger<'a> {
    pub fn new(repo: &'a Repository, redactor: &'a Redactor, now: Time) -> Self {
        Self { repo, redactor, now, rejected: Vec::new(), unshared: None }
    }

    /// A commit's tree, with the tombstones that its last commits by plain `git` have yet to get.
    pub fn tree_of(&self, commit: Oid) -> Result<Oid> {
        let mut draft = self.draft(self.repo.find_commit(commit)?.tree_id())?;
        draft.bury(&hand_commits::tombstones(self.repo, self.redactor, commit)?, self.now)?;
        draft.finish()
    }

    pub fn side(&self, base: Option<Oid>, tip: Oid) -> Result<Side> {
        let base = base.map(|base| self.repo.find_commit(base)).transpose()?;
        Ok(Side { base: base.map(|base| base.tree_id()), tip: self.tree_of(tip)?, is_ours: false })
    }

    pub fn with_files(&self, tree: Oid, files: &BTreeMap<String, Oid>) -> Result<Oid> {
        let mut draft = self.draft(tree)?;
        for (path, &blob) in files {
            draft.put(path, blob);
        }
        draft.finish()
    }

    pub fn begin_epoch(&self, tree: Oid, taint: Option<Taint>) -> Result<Oid> {
        let mut draft = self.draft(tree)?;
        if let Some((path, file)) =
            taint.map(|taint| Purge::new(taint.kind(), self.redactor).file(self.now))
        {
            draft.write(&path, file)?;
        }
        draft.finish()
    }

    /// Whether a file from the remote may be taken. If not, it is noted.
    pub fn accepts(&mut self, path: &str, blob: Oid) -> Result<bool> {
        let inspector = Inspector { repo: self.repo, redactor: self.redactor };
        let fault = inspector.fault_in(path, blob)?;
        self.rejected.extend(fault.iter().map(|reason| inspector.reject(path, reason)));
        Ok(fault.is_none())
    }

    /// `None` if it stays as it is.
    pub fn unshared(&mut self) -> Option<Files> {
        self.unshared.take()
    }

    /// Returns the kept tree with a side's changes in it.
    pub fn take(&mut self, kept: Oid, side: &Side, crossing: &Crossing) -> Result<Oid> {
        let mut draft = self.draft(kept)?;
        let [own, incoming] = [kept, side.tip].map(|tree| self.differences(side.base, tree));
        let (own, incoming) = (own?, incoming?);
        let [mut by_kept, by_incoming] = [&own, &incoming].map(|it| self.new_tombstone_lines(it));
        // A purged copy of the incoming history has that side's own tombstones, as of its moves.
        let shared: HashSet<_> = by_incoming.iter().collect();
        by_kept.retain(|line| !shared.contains(line));
        let read =
            |lines: &[String]| lines.iter().filter_map(|line| tombstones::parse(line)).collect();
        let removed = Removed { by_kept: read(&by_kept), by_incoming: read(&by_incoming) };
        let arriving = self.arriving(&incoming, side, crossing, &mut draft)?;
        let (items, others): (Vec<_>, Vec<_>) =
            arriving.into_iter().partition(|(_, change)| layout::is_record_or_skill(change.path()));
        for (_, change) in others {
            take_plain_file(&mut draft, &change, crossing)?;
        }
        let mut merge = Items::new(&mut draft, self.changes(&own)?, removed, crossing, self.now);
        let scopes: HashSet<Scope> = items.iter().map(|(_, change)| change.scope()).collect();
        merge.take_all(items)?;
        self.rejected.extend(merge.finish()?);
        for project in scopes.iter().filter_map(Scope::project) {
            let path = layout::project_file(project);
            if let Some(blob) = git::blob_at(&self.repo.find_tree(side.tip)?, &path)
                && let Some((path, blob)) = crossing.scrub(self.repo, &path, blob)?
            {
                draft.provide_project(project, &path, blob);
            }
        }
        self.keep_unshared(std::mem::take(&mut draft.held), crossing)?;
        draft.finish()
    }

    /// The changes that may be taken, as they are after the purges, each with its path in the base.
    fn arriving(
        &mut self,
        files: &[Difference],
        side: &Side,
        crossing: &Crossing,
        draft: &mut Draft,
    ) -> Result<Vec<(Option<String>, Change)>> {
        let (mut arriving, mut buried) = (Vec::new(), Vec::new());
        for Change { before, after } in self.changes(files)? {
            let origin = before.as_ref().map(|before| before.path.clone());
            let before = before.map(|it| self.carry(it, crossing, draft)).transpose()?.flatten();
            let Some(said) = after else {
                arriving
                    .extend(before.is_some().then_some((origin, Change { before, after: None })));
                continue;
            };
            let after = self.carry(said.clone(), crossing, draft)?;
            // As it was said, it must not be learned again from its log.
            if after.as_ref().is_none_or(|after| after.blob != said.blob)
                && layout::is_record(&said.path)
            {
                let item = markdown::parse(
                    &said.path,
                    self.repo.find_blob(said.blob)?.content(),
                    self.now,
                );
                buried.extend(
                    item.iter()
                        .filter(|it| !it.is_conversation())
                        .map(|it| Tombstone::new(it, self.now)),
                );
            }
            if let Some(after) = after
                && (side.is_ours || self.accepts(&after.path, after.blob)?)
            {
                arriving.push((origin, Change { before, after: Some(after) }));
            }
        }
        draft.bury(&buried, self.now)?;
        Ok(arriving)
    }

    fn keep_unshared(&mut self, new: Files, crossing: &Crossing) -> Result<()> {
        let earlier = self.unshared.clone().map_or_else(|| unshared::files(self.repo), Ok)?;
        let mut all = Files::new();
        for (path, &blob) in &earlier {
            all.extend(crossing.scrub(self.repo, path, blob)?);
        }
        all.extend(new);
        if all != earlier {
            self.unshared = Some(all);
        }
        Ok(())
    }

    /// A version as it would be after the purges, in a project that has the name which they left
    /// it.
    fn carry(
        &self,
        version: Version,
        crossing: &Crossing,
        draft: &Draft,
    ) -> Result<Option<Version>> {
        let Some((mut path, blob)) = crossing.scrub(self.repo, &version.path, version.blob)? else {
            return Ok(None);
        };
        let project = layout::project_of_file(&path).or(Scope::of_path(&path).project().cloned());
        if let Some(project) = project.filter(|_| crossing.has_unknown_text)
            && let Some(renamed) = draft.renamed(&project)
        {
            path = path.replacen(project.as_str(), renamed.as_str(), 1);
        }
        if (&path, blob) == (&version.path, version.blob) {
            return Ok(Some(version));
        }
        draft.load(&path, blob).map(Some)
    }

    fn draft(&self, tree: Oid) -> Result<Draft<'a>> {
        Draft::new(self.repo, self.redactor, tree)
    }

    fn differences(&self, base: Option<Oid>, tree: Oid) -> Result<Vec<Difference>> {
        let mut files = git::differences(self.repo, base, Some(tree))?;
        files.retain(|file| layout::is_shared(&file.path) && !file.is_link);
        Ok(files)
    }

    /// A purge's own file is no change: it comes only with its history.
    fn changes(&self, files: &[Difference]) -> Result<Vec<Change>> {
        let inspector = Inspector { repo: self.repo, redactor: self.redactor };
        let mut changes = Vec::new();
        for Difference { path, old, new, .. } in
            files.iter().filter(|it| !tombstones::is_purge(&it.path))
        {
            let load = |(blob, _)| match inspector.is_too_large(path, blob)? {
                true => Ok(Version { path: path.clone(), blob, item: None }),
                false => Version::load(self.repo, path, blob, Time::default(), self.redactor),
            };
            changes.push(Change {
                before: old.map(load).transpose()?,
                after: new.map(load).transpose()?,
            });
        }
        Ok(Change::pair(changes))
    }

    fn new_tombstone_lines(&self, files: &[Difference]) -> Vec<String> {
        let mut lines = Vec::new();
        // Those of a purge also name what it has kept, so they are left to the crossing.
        let is_plain = |path: &str| layout::is_bookkeeping(path) && !tombstones::is_purge(path);
        for file in files.iter().filter(|file| is_plain(&file.path)) {
            let [old, new] =
                [file.old, file.new].map(|it| git::text_of(self.repo, it.map(|(blob, _)| blob)));
            let known: HashSet<&str> = old.lines().collect();
            lines.extend(new.lines().filter(|line| !known.contains(line)).map(str::to_owned));
        }
        lines
    }
}

/// The note, a file of tombstones, or a project's file.
fn take_plain_file(draft: &mut Draft, change: &Change, crossing: &Crossing) -> Result<()> {
    let path = change.path();
    let [before, after] = [&change.before, &change.after].map(|it| it.as_ref().map(|it| it.blob));
    let (current, project) = (draft.blob(path), layout::project_of_file(path));
    let [base, kept, incoming] =
        [before, current, after].map(|blob| git::text_of(draft.repo, blob));
    let scope = project.clone().map_or(Scope::Global, Scope::Project);
    let is_suspect = !layout::is_bookkeeping(path)
        && (crossing.has_unknown_text || crossing.cuts_off(&scope, Time::default()));
    match after {
        _ if current == after => {}
        None if current == before => draft.remove(path),
        Some(blob) if current == before && !is_suspect => draft.put(path, blob),
        _ if layout::is_bookkeeping(path) => match texts::merge_lines(&base, &kept, &incoming) {
            lines if lines.is_empty() => draft.remove(path),
            lines => draft.write(path, lines)?,
        },
        _ if path == layout::SUMMARY => {
            let merged = texts::merge_note(&base, &kept, &incoming)?;
            let known: HashSet<&str> = kept.lines().collect();
            if is_suspect && merged.lines().any(|line| !known.contains(line)) {
                draft.hold(path, merged, Some(kept))?;
            } else {
                draft.write(path, merged)?;
            }
        }
        // It comes with the first of its memories that may.
        Some(_) if current.is_none() && is_suspect => {}
        Some(blob) if current.is_none() => draft.put(path, blob),
        Some(_) => {
            let [base, kept, mut incoming] =
                [base, kept, incoming].map(|it| Identity::read(&it).unwrap_or_default());
            if crossing.has_unknown_text {
                incoming.hide_addresses(|address| !base.remotes.contains(address));
                let into =
                    incoming.merged_into.take().map(|into| draft.renamed(&into).unwrap_or(into));
                incoming.merged_into = into.filter(|into| draft.has_project(into));
            }
            draft.write(path, texts::merge_identity(base, kept, incoming).render())?;
        }
        None => {}
    }
    Ok(())
}
