//! The steps from a written commit to an updated store, and how they resume after a crash.
//!
//! The intent is noted before the ref moves, and removed when the cursors and files have followed.
//! While it exists, a difference between the files and HEAD is ours to finish, not a hand edit.
//! `docs/architecture.md` goes through a crash at each step.

use std::path::PathBuf;

use git2::{Oid, Repository};
use serde::{Deserialize, Serialize};

use super::{Store, worktree};
use crate::error::{At, Result};
use crate::files;
use crate::local::{Cursors, Local};
use crate::repo::index::GitIndex;
use crate::repo::locks::{self, Patience};
use crate::repo::{fault, git, index, packing};

/// What must follow a commit, besides the files.
#[derive(Default)]
pub struct FollowUp<'a> {
    pub cursors: Option<&'a Cursors>,
    /// The old history is to be erased, once these other refs have moved or, with `None`, been
    /// removed.
    pub erase: Option<Vec<(String, Option<Oid>)>>,
}

#[derive(Serialize, Deserialize)]
struct Intent {
    /// The tree that the files hold; none for the first commit.
    old_tree: Option<String>,
    new_commit: String,
    has_cursors: bool,
    erase: Option<Vec<(String, Option<String>)>>,
}

fn file(local: &Local) -> PathBuf {
    local.file("intent.json")
}

pub fn is_pending(store: &Store) -> bool {
    file(&store.local).exists()
}

pub fn note(
    local: &Local,
    old_tree: Option<Oid>,
    new_commit: Oid,
    FollowUp { cursors, erase }: &FollowUp,
) -> Result<()> {
    if let Some(cursors) = cursors {
        local.stage_cursors(cursors)?;
    }
    fault::point()?;
    let text = |id: &Option<Oid>| id.map(|id| id.to_string());
    let erase = erase
        .as_ref()
        .map(|refs| refs.iter().map(|(name, tip)| (name.clone(), text(tip))).collect());
    save(
        local,
        &Intent {
            old_tree: text(&old_tree),
            new_commit: new_commit.to_string(),
            has_cursors: cursors.is_some(),
            erase,
        },
    )
}

fn save(local: &Local, intent: &Intent) -> Result<()> {
    files::replace_durably(&file(local), &serde_json::to_vec(intent).at("write", file(local))?)?;
    fault::point()
}

/// Moves the branch from `old` to `new`, which is the commit point, and brings the rest of the
/// store after it.
pub fn publish(
    store: &Store,
    repo: &Repository,
    old: &git2::Commit,
    new: Oid,
    follow_up: &FollowUp,
    index: Option<GitIndex>,
) -> Result<()> {
    note(&store.local, Some(old.tree_id()), new, follow_up)?;
    locks::move_ref(repo, &git::branch(repo)?, Some(old.id()), new)?;
    fault::point()?;
    follow(store, repo, index, Patience::Full)
}

/// Finishes an interrupted change, or forgets it if its ref never moved.
pub fn settle(store: &Store, repo: &Repository, patience: Patience) -> Result<()> {
    locks::wait(repo, patience)?;
    if is_pending(store) { follow(store, repo, None, patience) } else { Ok(()) }
}

fn follow(
    store: &Store,
    repo: &Repository,
    index: Option<GitIndex>,
    patience: Patience,
) -> Result<()> {
    let head = git::head(repo)?;
    let is_made = |intent: &Intent| {
        intent.new_commit.parse().is_ok_and(|new| git::contains(repo, head.id(), new))
    };
    if let Some(mut intent) = files::read_json(&file(&store.local)).filter(is_made) {
        if intent.has_cursors {
            store.local.adopt_staged_cursors()?;
        }
        let old = intent
            .old_tree
            .replace(head.tree_id().to_string())
            .map(|tree| tree.parse())
            .transpose()?;
        worktree::follow(store, repo, old, head.tree_id(), index, patience)?;
        fault::point()?;
        if let Some(refs) = &intent.erase {
            // From here on the old tree may be gone, and the files no longer need it.
            save(&store.local, &intent)?;
            for (name, tip) in refs {
                match tip {
                    Some(tip) => locks::move_ref(repo, name, None, tip.parse()?)?,
                    None => repo.find_reference(name).map_or(Ok(()), |mut gone| gone.delete())?,
                }
            }
            // Git's index may name what the user had staged. It is made anew from HEAD.
            files::remove(&repo.path().join("index"))?;
            index::edit(repo, None, index::Edits::new())?;
            packing::erase_unreachable(repo)?;
            store.local.erase_caches()?;
        }
    }
    files::remove(&file(&store.local))
}
