//! What a remote may hold that must not enter the store, as a file or in its history.

use std::collections::HashSet;

use git2::{Commit, Oid, Repository};
use serde::Serialize;

use crate::error::Result;
use crate::gate::{Tombstone, Tombstones};
use crate::record::Item;
use crate::record::markdown::MAX_FILE_BYTES;
use crate::redact::{BLANK, Redactor};
use crate::repo::git;
use crate::store::epoch::{Epoch, Kind, Purge};
use crate::store::erasure::Fate;
use crate::store::message::Trailers;
use crate::store::{Erasure, hand_commits, history, layout};
use crate::{files, time};

const MAX_TOMBSTONE_FILE_BYTES: u64 = 64 << 20;

/// Something on the remote that was not taken.
#[derive(Debug, Serialize)]
pub struct Rejected {
    pub path: String,
    pub reason: String,
}

/// Why some commits must not become our ancestors, the gravest last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Taint {
    History,
    Secret,
    PurgedText,
}

impl Taint {
    /// The kind of the purge that drops those commits.
    pub fn kind(self) -> Kind {
        match self {
            Self::History => Kind::History,
            Self::Secret => Kind::Secrets,
            Self::PurgedText => Kind::Text,
        }
    }
}

pub struct Inspector<'a> {
    pub repo: &'a Repository,
    pub redactor: &'a Redactor,
}

impl Inspector<'_> {
    /// What they have that is not the store's own kind of data. Their copies of our scaffold are
    /// passed over quietly.
    pub fn foreign_files(&self, head: Oid, tip: Oid) -> Result<Vec<Rejected>> {
        let [ours, theirs] = [head, tip].map(|id| self.repo.find_commit(id).map(|it| it.tree_id()));
        let is_own = |path: &str| {
            layout::is_shared(path) || layout::is_scaffold(path) || path.starts_with(".sync/")
        };
        let mut files = git::differences(self.repo, Some(ours?), Some(theirs?))?;
        files.retain(|file| file.is_link || file.new.is_some() && !is_own(&file.path));
        Ok(files
            .iter()
            .map(|file| self.reject(&file.path, "it is no kind of file that a store holds"))
            .collect())
    }

    pub fn reject(&self, path: &str, reason: &str) -> Rejected {
        Rejected {
            path: self.redactor.purged().mask(&self.redactor.without_secrets(path)),
            reason: reason.to_owned(),
        }
    }

    pub fn is_too_large(&self, path: &str, blob: Oid) -> Result<bool> {
        Ok(self.repo.odb()?.read_header(blob)?.0 as u64 > limit_of(path))
    }

    /// Why a file may not be taken.
    pub fn fault_in(&self, path: &str, blob: Oid) -> Result<Option<String>> {
        if self.is_too_large(path, blob)? {
            return Ok(Some(format!("it is larger than {} MiB", limit_of(path) >> 20)));
        }
        let secret = self.redactor.secret_in(&files::decode(self.repo.find_blob(blob)?.content()));
        Ok(secret
            .or(self.redactor.secret_in(path))
            .map(|kind| format!("it holds a secret ({kind})")))
    }

    /// Whether a commit of files that were written by hand brings back something purged, as a copy
    /// of an old folder does.
    pub fn revives_purged(&self, commit: &Commit) -> Result<bool> {
        let kind = Trailers::read(&String::from_utf8_lossy(commit.message_bytes())).kind.to_owned();
        if hand_commits::is_ours(commit) && !["hand-edit", "recovery"].contains(&&*kind) {
            return Ok(false);
        }
        let purges = Epoch::of(self.repo, &commit.tree()?).purges(self.repo)?;
        let Some(parent) = commit.parent(0).ok().filter(|_| !purges.is_empty()) else {
            return Ok(false);
        };
        let marks: HashSet<&String> = purges.iter().flat_map(Purge::marks).collect();
        let purged: Tombstones = purges.iter().flat_map(|purge| purge.removals.clone()).collect();
        let masking = Erasure::masking(self.redactor.purged());
        for file in git::differences(self.repo, Some(parent.tree_id()), Some(commit.tree_id()))? {
            let Some((blob, _)) = file.new else { continue };
            let (fate, item) =
                masking.file(&file.path, self.repo.find_blob(blob)?.content(), time::now());
            // A purge also names what it has left blanked.
            let is_named = |it: &Item| {
                !it.text().contains(BLANK)
                    && purged.name(it.scope(), it.statement(), it.updated_at())
            };
            if !matches!(fate, Fate::Kept)
                || item
                    .is_some_and(|it| is_named(&it) || marks.contains(&Tombstone::mark_of(it.id())))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Of the commits of `tip` that `head` lacks, given the purges that both have been through.
    pub fn taint(&self, tip: Oid, head: Oid, purges: &[Purge]) -> Result<Option<Taint>> {
        let marks: HashSet<&String> = purges.iter().flat_map(Purge::marks).collect();
        let (mut taint, mut versions, purged) = (None, Vec::new(), self.redactor.purged());
        history::each_version(self.repo, Some(tip), &[head], |_, path, blob| {
            versions.push((path.to_owned(), blob.id()));
        })?;
        for commit in history::walk(self.repo, Some(tip), &[head])? {
            let commit = self.repo.find_commit(commit?)?;
            let message = String::from_utf8_lossy(commit.message_bytes());
            taint = taint.max(self.redactor.secret_in(&message).map(|_| Taint::Secret));
            // Our own messages have no words but ours and those of the files.
            if !hand_commits::is_ours(&commit) && purged.mask(&message) != message {
                return Ok(Some(Taint::PurgedText));
            }
        }
        let masking = Erasure::masking(purged);
        for (path, blob) in versions {
            if self.is_too_large(&path, blob)? {
                taint = taint.max(Some(Taint::History));
                continue;
            }
            taint = taint.max(self.fault_in(&path, blob)?.map(|_| Taint::Secret));
            if marks.is_empty() && purged.is_empty() {
                continue;
            }
            let (fate, item) =
                masking.file(&path, self.repo.find_blob(blob)?.content(), Default::default());
            if !matches!(fate, Fate::Kept) || masking.path(&path) != path {
                return Ok(Some(Taint::PurgedText));
            } else if item.is_some_and(|item| marks.contains(&Tombstone::mark_of(item.id()))) {
                taint = taint.max(Some(Taint::History));
            }
        }
        Ok(taint)
    }
}

fn limit_of(path: &str) -> u64 {
    if layout::is_bookkeeping(path) { MAX_TOMBSTONE_FILE_BYTES } else { MAX_FILE_BYTES }
}
