//! The one way in which the store changes.

use std::collections::BTreeMap;

use git2::build::TreeUpdateBuilder;
use git2::{Oid, Repository};

use super::file_names::FileNames;
use super::intent::FollowUp;
use super::{
    Change, CommitId, Held, History, Operation, Projects, Store, Version, epoch, intent, layout,
    message, tombstones, worktree,
};
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::local::{Cursors, Lock};
use crate::record::{Capture, Item, ROLLOUTS, Scope, Selection, markdown};
use crate::redact::{Redactor, Scanned};
use crate::repo::index::GitIndex;
use crate::repo::{fault, git, packing};
use crate::time::{self, Time};

/// From this many files on, one pack costs fewer flushes to disk than loose objects.
const PACK_FROM: usize = 8;

/// A set of edits that becomes one commit, or nothing.
///
/// It is to the store what a database transaction is to its tables: it holds the lock from
/// [`Store::begin`] on, sees a state that includes every hand edit, and leaves no trace unless
/// [`Transaction::commit`] is reached. It takes only what is known to be safe: a memory that the
/// gate admitted, a scanned file, or a version from history.
pub struct Transaction<'a> {
    pub(crate) store: &'a Store,
    pub(crate) redactor: &'a Redactor,
    pub(crate) repo: Repository,
    pub(crate) now: Time,
    /// By path; `None` removes the file.
    edits: BTreeMap<String, Option<Content>>,
    held: Vec<Held>,
    /// The files of the selected scopes when it began.
    paths: Vec<String>,
    /// Made when the first file needs a name.
    file_names: Option<FileNames>,
    /// Git's index as it was read, until a commit has changed it.
    index: Option<GitIndex>,
    _lock: Lock,
}

/// Whose commits a new one follows. A side is left out when its history holds something that must
/// not be kept.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lineage<'a> {
    Ours,
    Both(Oid),
    /// Ours, with the changes of the commits that have these origins.
    Covering(&'a [String]),
    /// Theirs, and our own commits are erased. It covers those that have these origins.
    Theirs(Oid, &'a [String]),
}

enum Content {
    New(Vec<u8>, Option<Box<Item>>),
    Old(Box<Version>),
}

#[derive(Debug, Default)]
pub struct Committed {
    /// `None` if nothing had changed.
    pub commit: Option<CommitId>,
    pub changes: Vec<Change>,
}

impl<'a> Transaction<'a> {
    pub(super) fn new(
        store: &'a Store,
        redactor: &'a Redactor,
        repo: Repository,
        lock: Lock,
        index: GitIndex,
        paths: Vec<String>,
        held: Vec<Held>,
    ) -> Self {
        let (now, edits, index) = (time::now(), BTreeMap::new(), Some(index));
        Self {
            store,
            redactor,
            repo,
            now,
            edits,
            held,
            paths,
            file_names: None,
            index,
            _lock: lock,
        }
    }

    pub(super) fn has_edits(&self) -> bool {
        !self.edits.is_empty()
    }

    /// The commit that this one will follow.
    pub fn base(&self) -> Result<CommitId> {
        Ok(CommitId(git::head(&self.repo)?.id()))
    }

    pub fn history(&self) -> History<'_> {
        History::of(&self.repo, self.redactor)
    }

    /// Whether the selected scopes held any memory or capture when it began.
    pub fn has_records(&self) -> bool {
        self.paths.iter().any(|path| layout::is_record(path))
    }

    pub fn held(&self) -> &[Held] {
        &self.held
    }

    pub fn is_held(&self, path: &str) -> bool {
        self.held.iter().any(|held| held.path == path)
    }

    pub fn explain_held(&self, path: &str) -> Option<Error> {
        let held = self.held.iter().find(|held| held.path == path)?;
        Some(Error::Uncommittable { path: held.path.clone(), reason: held.reason.clone() })
    }

    /// The committed files that the selection covers.
    pub fn paths(&self, selection: &Selection) -> Result<impl Iterator<Item = String> + use<>> {
        Ok(worktree::tracked(&git::head(&self.repo)?.tree()?, selection)?.into_keys())
    }

    /// Whether the store has exactly this version of a file.
    pub fn has(&self, version: &Version) -> Result<bool> {
        Ok(self.blob_at(&version.path)? == Some(version.blob) && !self.is_held(&version.path))
    }

    /// A file as it would be committed. Empty if there is none.
    pub fn pending_text(&self, path: &str) -> Result<String> {
        Ok(match self.edits.get(path) {
            Some(Some(Content::New(bytes, _))) => crate::files::decode(bytes).into_owned(),
            Some(Some(Content::Old(version))) => git::text_of(&self.repo, Some(version.blob)),
            Some(None) => String::new(),
            None => git::text_of(&self.repo, self.blob_at(path)?),
        })
    }

    pub fn is_free(&self, path: &str) -> Result<bool> {
        Ok(self.blob_at(path)?.is_none() && !self.is_held(path))
    }

    /// Takes the memories that a gate has added or changed, and gives them their paths.
    pub fn admit(&mut self, gate: &mut Gate) -> Result<()> {
        for admitted in
            gate.admitted(|record, stored| self.file_names().choose_for_memory(record, stored))
        {
            let (stored, record) = admitted.into_versions();
            let item = Item::Memory(record);
            self.make_way(stored.as_ref().map(|stored| stored.path.as_str()), item.path())?;
            let path = item.path().to_owned();
            self.edits.insert(
                path,
                Some(Content::New(markdown::render(&item).into_bytes(), Some(Box::new(item)))),
            );
        }
        Ok(())
    }

    /// Writes a stored capture whose status or scope has changed, and returns it with its new path.
    pub fn refile(&mut self, capture: Capture) -> Result<Item> {
        let mut item = Item::Capture(capture);
        let path = self.file_names().choose(&item.as_record(), ROLLOUTS);
        let old_path = std::mem::replace(item.path_mut(), path);
        self.make_way(Some(&old_path), item.path())?;
        self.write(item.path(), &self.redactor.redact_file(&markdown::render(&item)));
        Ok(item)
    }

    /// Prepares for a file to be written at `path`, in place of any earlier version.
    pub fn make_way(&mut self, old_path: Option<&str>, path: &str) -> Result<()> {
        if let Some(held) = self.explain_held(old_path.unwrap_or(path)) {
            return Err(held);
        } else if old_path != Some(path)
            && self.store.root.join(path).symlink_metadata().is_ok()
            && !self.edits.contains_key(path)
        {
            return Err(Error::Uncommittable {
                path: path.to_owned(),
                reason: "another file has that path".to_owned(),
            });
        }
        if let Some(old_path) = old_path {
            self.remove(old_path);
        }
        Ok(())
    }

    fn file_names(&mut self) -> &mut FileNames {
        self.file_names
            .get_or_insert_with(|| FileNames::among(self.paths.iter().chain(self.edits.keys())))
    }

    pub fn write(&mut self, path: &str, file: &Scanned) {
        self.edits.insert(path.to_owned(), Some(Content::New(file.bytes().to_vec(), None)));
    }

    /// For the store's own bookkeeping, and what a merge has checked.
    pub(crate) fn write_own(&mut self, path: &str, text: impl Into<Vec<u8>>) {
        self.edits.insert(path.to_owned(), Some(Content::New(text.into(), None)));
    }

    /// Nothing that was said until now is learned within these reaches; see [`CutOff`].
    ///
    /// [`CutOff`]: crate::gate::CutOff
    pub fn cut_off(&mut self, reaches: Vec<String>) {
        let (path, file) = tombstones::cut_off_file(reaches, self.now);
        self.write_own(&path, file);
    }

    /// For what is removed without a change to the files.
    pub fn bury(&mut self, buried: &[impl serde::Serialize]) -> Result<()> {
        if !buried.is_empty() {
            let path = tombstones::path_of_month(self.now);
            self.write_own(&path, self.pending_text(&path)? + &tombstones::lines(buried));
        }
        Ok(())
    }

    pub fn restore(&mut self, version: Version) {
        self.edits.insert(version.path.clone(), Some(Content::Old(Box::new(version))));
    }

    pub fn remove(&mut self, path: &str) {
        self.edits.insert(path.to_owned(), None);
    }

    /// Adds what has become known of the projects whose memories change here.
    pub fn describe_projects(&mut self, projects: &Projects) {
        let scopes: Selection = self.edits.keys().map(|path| Scope::of_path(path)).collect();
        for (path, text) in projects.files_to_write(&scopes) {
            if let Ok(file) = self.redactor.scan(text.into_bytes()) {
                self.write(&path, &file);
            }
        }
    }

    pub fn commit(mut self, operation: &Operation) -> Result<Committed> {
        self.publish(operation, None, Lineage::Ours)
    }

    /// Commits, and advances the cursors if and only if the commit is made or there is none to
    /// make.
    pub fn commit_with(mut self, operation: &Operation, cursors: &Cursors) -> Result<Committed> {
        self.publish(operation, Some(cursors), Lineage::Ours)
    }

    fn blob_at(&self, path: &str) -> Result<Option<Oid>> {
        Ok(git::blob_at(&git::head(&self.repo)?.tree()?, path))
    }

    pub(crate) fn publish(
        &mut self,
        operation: &Operation,
        cursors: Option<&Cursors>,
        lineage: Lineage<'_>,
    ) -> Result<Committed> {
        let edits = std::mem::take(&mut self.edits);
        worktree::check_folders(self.store, edits.keys().map(String::as_str))?;
        let repo = &self.repo;
        let base = git::head(repo)?;
        let odb = repo.odb()?;
        // A pack also takes in what is so far only in a fetch's own repository.
        let as_pack = edits.len() >= PACK_FROM || *operation == Operation::Pull;
        let _in_memory = as_pack.then(|| odb.add_new_mempack_backend(i32::MAX)).transpose()?;

        let mut tree = TreeUpdateBuilder::new();
        let changes = Change::pair(self.stage(edits, &mut tree)?);
        if changes.is_empty() && lineage == Lineage::Ours {
            if let Some(cursors) = cursors {
                self.store.local.save_cursors(cursors)?;
            }
            return Ok(Committed::default());
        }
        // What a pull removes comes with its tombstones.
        if *operation != Operation::Pull {
            let buried = tombstones::after(self.store, &changes, operation, self.now)?.into_iter();
            let buried = buried.map(|(path, file)| {
                (path, (!file.is_empty()).then(|| Content::New(file.into(), None)))
            });
            self.stage(
                buried.filter(|(path, _)| !changes.iter().any(|it| it.path() == path)).collect(),
                &mut tree,
            )?;
        }
        fault::point()?;

        let tree = repo.find_tree(tree.create_updated(repo, &base.tree()?)?)?;
        // A commit that follows a purge must not quote what it removes.
        let erases = matches!(lineage, Lineage::Theirs(..));
        let covers = match lineage {
            Lineage::Covering(covers) | Lineage::Theirs(_, covers) => covers,
            Lineage::Ours | Lineage::Both(_) => &[],
        };
        let message = operation.message(if erases { &[] } else { &changes });
        let message = message::in_epoch(message, epoch::Epoch::of(repo, &tree).name(), covers);
        let write = |parents: &[&git2::Commit]| git::write_commit(repo, &tree, parents, &message);
        let commit = match lineage {
            Lineage::Ours | Lineage::Covering(_) => write(&[&base])?,
            Lineage::Theirs(tip, _) => match repo.find_commit(tip)? {
                theirs if theirs.tree_id() == tree.id() && covers.is_empty() => tip,
                theirs => write(&[&theirs])?,
            },
            Lineage::Both(tip) => {
                match (repo.find_commit(tip)?, git::contains(repo, tip, base.id())) {
                    (theirs, true) if theirs.tree_id() == tree.id() => tip,
                    // Only the scaffold differs. A commit for that would go back and forth for
                    // ever.
                    (_, true) if changes.is_empty() => return Ok(Committed::default()),
                    (theirs, _) => write(&[&base, &theirs])?,
                }
            }
        };
        if as_pack {
            packing::write_pack(repo, &[commit], &[base.id()])?;
        }
        drop(odb);
        let erase = erases.then(|| git::remote_refs(repo)).transpose()?;
        intent::publish(
            self.store,
            repo,
            &base,
            commit,
            &FollowUp { cursors, erase },
            self.index.take(),
        )?;
        // The change is made. If packing fails, a later change packs instead.
        packing::tidy(repo).ok();
        Ok(Committed { commit: Some(CommitId(commit)), changes })
    }

    /// Writes the blobs, enters them in the tree, and returns the edits that change something.
    fn stage(
        &self,
        edits: BTreeMap<String, Option<Content>>,
        tree: &mut TreeUpdateBuilder,
    ) -> Result<Vec<Change>> {
        let base = git::head(&self.repo)?.tree()?;
        let load =
            |path: &str, blob| Version::load(&self.repo, path, blob, self.now, self.redactor);
        let mut changes = Vec::new();
        for (path, content) in edits {
            let after = match content {
                None => None,
                Some(Content::Old(version)) => Some(*version),
                Some(Content::New(bytes, None)) => Some(load(&path, self.repo.blob(&bytes)?)?),
                Some(Content::New(bytes, Some(record))) => Some(Version {
                    path: path.clone(),
                    blob: self.repo.blob(&bytes)?,
                    item: Some(*record),
                }),
            };
            let before = git::blob_at(&base, &path);
            match &after {
                _ if before == after.as_ref().map(|version| version.blob) => continue,
                Some(version) => tree.upsert(&path, version.blob, layout::mode_for(&path))?,
                None => tree.remove(&path)?,
            };
            changes
                .push(Change { before: before.map(|blob| load(&path, blob)).transpose()?, after });
        }
        Ok(changes)
    }
}
