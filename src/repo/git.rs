//! libgit2, set up so that no global configuration reaches it and its writes are durable.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Once;
use std::{fmt, fs};

use git2::{
    Commit, ConfigLevel, FileMode, ObjectType, Oid, Repository, RepositoryOpenFlags,
    RepositoryState, Signature, Tree, opts,
};
use serde::{Serialize, Serializer};

use crate::error::{Error, Result};
use crate::text::Slice;

pub const NAME: &str = "dsh-memory";
pub const EMAIL: &str = "dsh-memory@localhost";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct CommitId(pub(crate) Oid);

impl CommitId {
    pub fn short(&self) -> String {
        self.0.to_string().slice(..8).to_owned()
    }
}

impl fmt::Display for CommitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for CommitId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[expect(unsafe_code, reason = "libgit2's global options have no safe binding")]
pub fn set_up() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // SAFETY: these calls must not race with other uses of libgit2. Every use in this crate
        // opens a repository through this module, which passes this `Once` first.
        unsafe {
            // Every object that we name is one that we have just written or read.
            opts::strict_object_creation(false);
            // By default only trees under 4 KiB are kept, and a larger one is unpacked and hashed
            // for each path in it.
            opts::set_cache_object_limit(ObjectType::Tree, 4 << 20).ok();
            opts::set_cache_max_size(48 << 20).ok();
            for level in [ConfigLevel::System, ConfigLevel::Global, ConfigLevel::XDG] {
                opts::set_search_path(level, "").ok();
            }
            libgit2_sys::git_libgit2_opts(libgit2_sys::GIT_OPT_ENABLE_FSYNC_GITDIR as _, 1);
        }
    });
}

/// Opens the repository at exactly this place, never one further up.
pub fn open(place: &Path) -> Result<Repository> {
    set_up();
    Ok(Repository::open_ext(place, RepositoryOpenFlags::NO_SEARCH, [] as [&Path; 0])?)
}

/// Opens the store's repository if the user is not in the middle of something there.
pub fn open_idle(root: &Path) -> Result<Repository> {
    let repo = open(root)?;
    let doing = match repo.state() {
        RepositoryState::Clean if repo.head_detached()? => "a detached HEAD",
        RepositoryState::Clean => return Ok(repo),
        RepositoryState::Merge => "a merge",
        RepositoryState::Revert | RepositoryState::RevertSequence => "a revert",
        RepositoryState::CherryPick | RepositoryState::CherryPickSequence => "a cherry-pick",
        RepositoryState::Bisect => "a bisection",
        _ => "a rebase",
    };
    Err(Error::GitInProgress(doing))
}

/// Has a repository let go of its packs while some work is done. Windows removes no file that is
/// mapped into memory. No [`git2::Odb`] of it may be held.
pub fn without_packs<T>(repo: &Repository, work: impl FnOnce() -> Result<T>) -> Result<T> {
    repo.set_odb(&git2::Odb::new()?)?;
    let outcome = work();
    repo.set_odb(&open(repo.path())?.odb()?)?;
    outcome
}

pub fn head(repo: &Repository) -> Result<Commit<'_>> {
    Ok(repo.head()?.peel_to_commit()?)
}

/// The refs that record remotes, each to be removed.
pub fn remote_refs(repo: &Repository) -> Result<Vec<(String, Option<Oid>)>> {
    repo.references_glob("refs/remotes/*")?
        .map(|reference| Ok((reference?.name()?.to_owned(), None)))
        .collect()
}

/// Whether `commit` is in the history of `tip`.
pub fn contains(repo: &Repository, tip: Oid, commit: Oid) -> bool {
    tip == commit || repo.graph_descendant_of(tip, commit).unwrap_or(false)
}

/// The full name of the branch that HEAD is on.
pub fn branch(repo: &Repository) -> Result<String> {
    let head = repo.find_reference("HEAD")?;
    Ok(head.symbolic_target()?.ok_or(Error::GitInProgress("a detached HEAD"))?.to_owned())
}

/// Writes a commit without moving any ref.
pub fn write_commit(
    repo: &Repository,
    tree: &Tree,
    parents: &[&Commit],
    message: &str,
) -> Result<Oid> {
    let us = Signature::now(NAME, EMAIL)?;
    Ok(repo.commit(None, &us, &us, message, tree, parents)?)
}

/// The blob at a path, if a file is there.
pub fn blob_at(tree: &Tree, path: &str) -> Option<Oid> {
    tree.get_path(Path::new(path))
        .ok()
        .filter(|entry| is_file_mode(entry.filemode()))
        .map(|entry| entry.id())
}

const MAX_READ_AT_ONCE: u64 = 2 << 20;

/// The id that a file would have as a blob, if it is a regular file.
pub fn hash_of(file: &Path) -> Option<Oid> {
    let length = fs::symlink_metadata(file).ok().filter(fs::Metadata::is_file)?.len();
    // libgit2 needs no memory for a large file, but on Windows it cannot open a long path.
    match length {
        ..MAX_READ_AT_ONCE => Oid::hash_object(ObjectType::Blob, &fs::read(file).ok()?).ok(),
        _ => Oid::hash_file(ObjectType::Blob, file).ok(),
    }
}

/// A path at which two trees differ, with the blob and mode that each has there.
pub struct Difference {
    pub path: String,
    pub old: Option<(Oid, i32)>,
    pub new: Option<(Oid, i32)>,
    /// Whether the new tree has a symlink or a submodule there.
    pub is_link: bool,
}

/// The regular files that differ. libgit2's own diff walks through folders that are the same; this
/// passes them by.
pub fn differences(
    repo: &Repository,
    old: Option<Oid>,
    new: Option<Oid>,
) -> Result<Vec<Difference>> {
    let mut found = Vec::new();
    let mut folders = vec![(String::new(), old, new)];
    while let Some((folder, old, new)) = folders.pop() {
        let (old, new) = (
            old.map(|id| repo.find_tree(id)).transpose()?,
            new.map(|id| repo.find_tree(id)).transpose()?,
        );
        let mut sides: BTreeMap<String, [Option<(Oid, i32)>; 2]> = BTreeMap::new();
        let mut note = |side: usize, entry: git2::TreeEntry| {
            if let Ok(name) = entry.name() {
                sides.entry(format!("{folder}{name}")).or_default()[side] =
                    Some((entry.id(), entry.filemode()));
            }
        };
        // Both listings are in Git's order, so one pass finds the entries that differ.
        let (mut old, mut new) = (old.iter().flatten().peekable(), new.iter().flatten().peekable());
        loop {
            let order = match (old.peek(), new.peek()) {
                (None, None) => break,
                (Some(old), Some(new)) => old.cmp(new),
                (old, new) => old.is_none().cmp(&new.is_none()),
            };
            match (old.next_if(|_| order.is_le()), new.next_if(|_| order.is_ge())) {
                (Some(old), Some(new))
                    if (old.id(), old.filemode()) == (new.id(), new.filemode()) => {}
                (old, new) => {
                    if let Some(old) = old {
                        note(0, old);
                    }
                    if let Some(new) = new {
                        note(1, new);
                    }
                }
            }
        }
        for (path, sides) in sides {
            let [old, new] = sides.map(|side| {
                side.filter(|(_, mode)| *mode == i32::from(FileMode::Tree)).map(|(id, _)| id)
            });
            if old.is_some() || new.is_some() {
                folders.push((format!("{path}/"), old, new));
            }
            let is_link = sides[1].is_some()
                && new.is_none()
                && !sides[1].is_some_and(|(_, mode)| is_file_mode(mode));
            let [old, new] = sides.map(|side| side.filter(|(_, mode)| is_file_mode(*mode)));
            if old.is_some() || new.is_some() || is_link {
                found.push(Difference { path, old, new, is_link });
            }
        }
    }
    Ok(found)
}

pub fn is_file_mode(mode: i32) -> bool {
    mode & 0o170_000 == 0o100_000
}

/// The header in which a rewritten commit keeps its [`origin_of`].
pub const ORIGIN_HEADER: &str = "rewrite-of";

/// Stands for a commit through any number of rewrites. It is no id, by which a host could still
/// be asked for the old commit.
pub fn origin_of(commit: &Commit) -> String {
    match commit.header_field_bytes(ORIGIN_HEADER) {
        Ok(origin) => String::from_utf8_lossy(&origin).into_owned(),
        Err(_) => origin_of_id(commit.id()),
    }
}

/// For a commit that has not been rewritten.
pub fn origin_of_id(id: Oid) -> String {
    crate::text::digest(id.as_bytes(), 16)
}

/// Empty for no blob.
pub fn text_of(repo: &Repository, blob: Option<Oid>) -> String {
    let blob = blob.and_then(|blob| repo.find_blob(blob).ok());
    blob.map(|blob| crate::files::decode(blob.content()).into_owned()).unwrap_or_default()
}
