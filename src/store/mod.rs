//! The repository that holds the memories.
//!
//! A [`Store`] is only its place on disk, and readers go straight to the files ([`layout`]). Every
//! change is a [`Transaction`], whose commit is made safe against crashes by [`intent`] and brought
//! into the files by [`worktree`]. [`History`] reads commits back as [`Change`]s, record by record.
//! [`Projects`] tells which project a directory belongs to. [`create`] makes, adopts and hardens a
//! store. Only a [`purge`] changes history: it makes a [`survey`], has the commits
//! [`rewrite`]n, and begins an [`epoch`].

mod arrivals;
mod begin;
mod change;

pub(crate) mod create;
pub(crate) mod epoch;
pub(crate) mod erasure;

pub(crate) mod file_names;

pub(crate) mod hand_commits;
pub(crate) mod history;

mod intent;
pub mod layout;

pub(crate) mod message;

pub(crate) mod portable;
mod projects;

mod purge;
pub(crate) mod rewrite;
pub(crate) mod survey;
pub(crate) mod tombstones;
pub(crate) mod transaction;
mod worktree;

use std::fs;
use std::path::{Path, PathBuf};

pub use arrivals::ending;
pub use change::{Action, Change, Version};
pub use create::Initialised;
pub use erasure::Erasure;
pub use history::{Entry, Headline, History, Leak};

pub use message::Operation;
pub use projects::{Branches, Lookalike, Place, Projects, canonical, current_branch};
pub use survey::Reach;
pub use transaction::{Committed, Transaction};
pub use worktree::Held;

use crate::error::{At, Error, Result};
use crate::local::{Guarded, Local};
use crate::platform;
use crate::record::Selection;
use crate::record::markdown::MAX_FILE_BYTES;
use crate::redact::{Redacted, Redactor};
use crate::repo::git;
pub use crate::repo::git::CommitId;
use crate::repo::index::GitIndex;
use crate::repo::locks::Patience;
use crate::time::Time;
use crate::{adoption, files};

#[derive(Debug, Clone)]
pub struct Store {
    pub(crate) root: PathBuf,
    pub(crate) local: Local,
}

impl Store {
    /// Opens the store, and finishes a change that a crash interrupted unless another process is at
    /// it.
    pub fn open(root: &Path) -> Result<Self> {
        let store = Self::at(root);
        match store.survey()? {
            Found::Nothing => return Err(Error::NoStore(store.root)),
            Found::OldStore => return Err(Error::NotAdopted(store.root)),
            Found::Store => {}
        }
        // A reader can do without it, and the next writer settles again and reports what stands in
        // the way.
        if intent::is_pending(&store)
            && let Ok(Some(_lock)) = store.local.try_lock(Guarded::Store)
        {
            git::open(root).and_then(|repo| intent::settle(&store, &repo, Patience::None)).ok();
        }
        Ok(store)
    }

    pub(crate) fn at(root: &Path) -> Self {
        Self { root: root.to_owned(), local: Local::in_git_folder(&root.join(".git")) }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn local(&self) -> &Local {
        &self.local
    }

    /// The id of the latest commit.
    pub fn head(&self) -> Result<String> {
        Ok(git::head(&git::open(&self.root)?)?.id().to_string())
    }

    /// Waits for any change under way, and finishes one that was interrupted.
    pub fn settle(&self) -> Result<()> {
        if !intent::is_pending(self) {
            return Ok(());
        }
        let _lock = self.local.lock(Guarded::Store)?;
        intent::settle(self, &git::open(&self.root)?, Patience::Full)
    }

    /// The files that were edited by hand and cannot be committed.
    pub fn held_files(&self, all: &layout::Listing, redactor: &Redactor) -> Result<Vec<Held>> {
        let repo = git::open_idle(&self.root)?;
        let index = GitIndex::read(&repo)?;
        Ok(worktree::hand_edits(self, &repo, &index, &all.items, &Selection::All, redactor)?.held)
    }

    /// The user's own note, if it is a file of a sane size.
    pub fn summary(&self, redactor: &Redactor) -> Option<Redacted> {
        let path = self.root.join(layout::SUMMARY);
        path.symlink_metadata()
            .ok()
            .filter(|file| file.is_file() && file.len() <= MAX_FILE_BYTES)?;
        Some(redactor.redact(&files::decode(&fs::read(path).ok()?)))
    }

    /// The time before which every known log has been read.
    pub fn watermark(&self) -> Option<Time> {
        let seconds = fs::read_to_string(self.root.join(layout::WATERMARK)).ok()?;
        Time::from_timestamp(seconds.trim().parse().ok()?, 0)
    }

    pub fn set_watermark(&self, time: Time) -> Result<()> {
        worktree::write_file(
            self,
            layout::WATERMARK,
            format!("{}\n", time.timestamp()).as_bytes(),
            false,
        )
    }

    /// What is at the root, as far as can be told without opening the repository.
    pub(crate) fn survey(&self) -> Result<Found> {
        let root = &self.root;
        let folder = match fs::symlink_metadata(root) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                return Ok(Found::Nothing);
            }
            folder => folder.at("open", root)?,
        };
        let has = |path: &str| root.join(path).symlink_metadata().is_ok();
        let incomplete = |reason: &str| Error::IncompleteRepository {
            root: root.clone(),
            reason: reason.to_owned(),
        };
        if folder.is_symlink() {
            Err(Error::Symlink(root.clone()))
        } else if !platform::is_own(root).at("open", root)? {
            Err(Error::ForeignOwner(root.clone()))
        } else if !folder.is_dir() {
            Err(Error::NotAStore(root.clone()))
        } else if !has(".git") {
            match create::is_vacant(root)? {
                true => Ok(Found::Nothing),
                false if has(layout::FORMAT) => Err(incomplete("its .git folder is missing")),
                false => Err(Error::NotAStore(root.clone())),
            }
        } else if !root.join(".git").symlink_metadata().is_ok_and(|git| git.is_dir()) {
            Err(incomplete("its .git is not a folder"))
        } else if let Some(missing) =
            ["HEAD", "objects", "refs"].iter().find(|part| !has(&format!(".git/{part}")))
        {
            Err(incomplete(&format!(".git/{missing} is missing")))
        } else if let Some(format) = files::read(&root.join(layout::FORMAT))? {
            match files::decode(&format).trim() {
                layout::FORMAT_VERSION | layout::OLD_FORMAT_VERSION => Ok(Found::Store),
                other => Err(Error::UnknownFormat(crate::text::headline(other, 20))),
            }
        } else if adoption::is_old_store(root) && !intent::is_pending(self) {
            Ok(Found::OldStore)
        } else if self.local.folder().is_dir() {
            Ok(Found::Store)
        } else {
            Err(Error::NotAStore(root.clone()))
        }
    }
}

pub(crate) enum Found {
    Nothing,
    Store,
    /// One of dsh-git-memory's.
    OldStore,
}
