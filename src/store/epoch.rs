//! Each purge begins an epoch, and no commit of an earlier one may join its history.
//!
//! A purge leaves a file that says what kind it was and what it named, so the purge files in a
//! commit's tree are that commit's [`Epoch`].

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use git2::{Commit, Oid, Repository, Tree};
use serde::{Deserialize, Serialize};

use super::message::Trailers;
use super::{hand_commits, history, layout, tombstones};
use crate::error::Result;
use crate::gate::Removal;
use crate::redact::Redactor;
use crate::repo::git;
use crate::text;
use crate::time::Time;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Memories,
    Project,
    Text,
    Secrets,
    All,
    /// It only drops commits that a pull would not take.
    History,
}

/// The first line of a purge's file. The others are its removals.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Purge {
    #[serde(rename = "purge")]
    pub kind: Kind,
    /// Who can do it again: for a text the owner of its key, for secrets whoever has these
    /// patterns.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known_to: Option<String>,
    #[serde(skip)]
    pub removals: Vec<Removal>,
    #[serde(skip)]
    pub is_format_1: bool,
}

impl Purge {
    /// Format 1 does not say what kind it was, so it counts as that of an unknown text.
    pub(super) fn read(file: &str) -> Self {
        let removals: Vec<_> = file.lines().filter_map(tombstones::parse).collect();
        let kind = if removals.is_empty() { Kind::History } else { Kind::Text };
        let header = file.lines().next().and_then(|line| serde_json::from_str(line).ok());
        Self {
            removals,
            ..header.unwrap_or(Self {
                kind,
                known_to: None,
                removals: Vec::new(),
                is_format_1: true,
            })
        }
    }

    /// `redactor` is that of the machine that makes it.
    pub fn new(kind: Kind, redactor: &Redactor) -> Self {
        let known_to = match kind {
            Kind::Text => Some(redactor.purged().owner()),
            Kind::Secrets => redactor.mark_of_patterns(),
            _ => None,
        };
        Self { kind, known_to, removals: Vec::new(), is_format_1: false }
    }

    /// Whether it took words that this machine cannot find.
    pub fn is_unknown_to(&self, redactor: &Redactor) -> bool {
        let is_another = self.known_to != Self::new(self.kind, redactor).known_to;
        self.kind == Kind::Text && (is_another || redactor.purged().is_empty())
            || self.known_to.is_some() && is_another
    }

    pub fn file(&self, now: Time) -> (String, String) {
        let text = tombstones::lines(&[self]) + &tombstones::lines(&self.removals);
        (tombstones::new_path(tombstones::EPOCH_PREFIX, now), text)
    }

    /// The hashes of the ids of the memories that went whole.
    pub fn marks(&self) -> impl Iterator<Item = &String> {
        let removals = self.removals.iter().filter(|_| self.kind != Kind::Text);
        removals.filter_map(|removal| match removal {
            Removal::Tombstone(tombstone) => tombstone.purged.as_ref(),
            Removal::CutOff(_) | Removal::Reprieve(_) => None,
        })
    }
}

/// The blobs of some purges' files, by path.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Epoch(pub BTreeMap<String, Oid>);

impl Epoch {
    pub fn of(repo: &Repository, tree: &Tree) -> Self {
        let folder = tree.get_path(Path::new(layout::TOMBSTONES));
        let folder = folder.and_then(|entry| repo.find_tree(entry.id()));
        let file = |entry: git2::TreeEntry| {
            Some((format!("{}/{}", layout::TOMBSTONES, entry.name().ok()?), entry.id()))
        };
        let files = folder.iter().flatten().filter_map(file);
        Self(files.filter(|(path, _)| tombstones::is_purge(path)).collect())
    }

    pub fn at(repo: &Repository, commit: Oid) -> Result<Self> {
        Ok(Self::of(repo, &repo.find_commit(commit)?.tree()?))
    }

    /// The purges that the other lacks.
    pub fn beyond(&self, other: &Self) -> Self {
        let mut beyond = self.clone();
        beyond.0.retain(|path, _| !other.0.contains_key(path));
        beyond
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn purges(&self, repo: &Repository) -> Result<Vec<Purge>> {
        let read = |&blob| Ok(Purge::read(&crate::files::decode(repo.find_blob(blob)?.content())));
        self.0.values().map(read).collect()
    }

    /// What our commits say of it in a trailer. Those of format 1 say nothing of its purges.
    pub fn name(&self) -> Option<String> {
        let paths = self.0.keys().filter(|path| path.contains(tombstones::EPOCH_PREFIX));
        let paths: String = paths.map(String::as_str).collect();
        (!paths.is_empty()).then(|| text::digest(paths, 12))
    }
}

/// Whether plain `git` has carried a commit over a purge: by a merge, a rebase or a copy of files.
fn crosses_purge(repo: &Repository, commit: &Commit) -> Result<bool> {
    let own = Epoch::of(repo, &commit.tree()?);
    if own.name().is_none() {
        return Ok(false);
    }
    let message = String::from_utf8_lossy(commit.message_bytes());
    let (trailers, is_ours) = (Trailers::read(&message), hand_commits::is_ours(commit));
    let may_begin_epoch = is_ours && matches!(trailers.kind, "purge" | "pull");
    for parent in commit.parents().filter(|_| !may_begin_epoch) {
        if own.beyond(&Epoch::of(repo, &parent.tree()?)).name().is_some() {
            return Ok(true);
        }
    }
    Ok(!is_ours && trailers.is_ours() && trailers.epoch != own.name().as_deref())
}

/// A history, divided at the commits that cross a purge.
pub struct Soundness {
    /// Those commits and all that follow them, oldest first.
    pub unsound: Vec<Oid>,
    /// The tips of what is left.
    pub ends: Vec<Oid>,
    /// The one of those that has been through the most purges.
    pub last_sound: Oid,
}

impl Soundness {
    /// The history of `known` is taken to be sound.
    pub fn of(
        repo: &Repository,
        tip: Oid,
        known: &[Oid],
        is_also_unsound: impl Fn(&Commit) -> Result<bool>,
    ) -> Result<Self> {
        let mut newest_first = Vec::new();
        if Epoch::at(repo, tip)?.name().is_some() {
            newest_first = history::walk(repo, Some(tip), known)?.collect::<Result<_, _>>()?;
        }
        let (mut unsound, mut is_unsound, mut ends) = (Vec::new(), HashSet::new(), Vec::new());
        for &id in newest_first.iter().rev() {
            let commit = repo.find_commit(id)?;
            let sound: Vec<_> = commit.parent_ids().filter(|it| !is_unsound.contains(it)).collect();
            if sound.len() < commit.parent_count()
                || crosses_purge(repo, &commit)?
                || is_also_unsound(&commit)?
            {
                unsound.push(id);
                is_unsound.insert(id);
                ends.extend(sound);
            }
        }
        ends.extend(unsound.is_empty().then_some(tip));
        let purges = |end: &Oid| Epoch::at(repo, *end).map_or(0, |epoch| epoch.0.len());
        let last_sound = ends.iter().copied().max_by_key(purges).unwrap_or(tip);
        Ok(Self { unsound, ends, last_sound })
    }
}

/// A quick look at the commits that the user has made since our last.
pub fn ends_across_purge(repo: &Repository) -> Result<bool> {
    for commit in hand_commits::at_end(repo, git::head(repo)?.id())? {
        if crosses_purge(repo, &repo.find_commit(commit)?)? {
            return Ok(true);
        }
    }
    Ok(false)
}
