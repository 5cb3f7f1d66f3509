//! Work from before a purge that may hold what was purged. Until the user has reviewed it, it lies
//! on a ref of its own, which is never pushed.
//!
//! A file is kept at `<its path>/<handle>.md`. So several versions of one can wait, and a purge
//! here finds it in its project's folder.

use std::collections::{BTreeMap, BTreeSet};

use git2::build::TreeUpdateBuilder;
use git2::{FileMode, Oid, Repository};

use crate::error::Result;
use crate::record::{MemoryId, Scope, UNSHARED_REF};
use crate::repo::{git, locks, packing};
use crate::store::{Store, Transaction, layout};

pub(super) type Files = BTreeMap<String, Oid>;

pub struct Unshared {
    /// The id by which it is reviewed.
    pub handle: MemoryId,
    /// Where it belongs in the store.
    pub path: String,
    pub text: String,
    /// The file of which it is the next version.
    pub base: Option<String>,
    pub project_file: Option<String>,
    place: String,
}

impl Unshared {
    /// As `git show` takes it.
    pub fn address(&self) -> String {
        format!("{UNSHARED_REF}:{}", self.place)
    }
}

pub(super) fn place_of(path: &str, blob: Oid) -> String {
    format!("{path}/{}.md", MemoryId::derive(&format!("{path}\n{blob}")))
}

pub(super) fn place_of_base(place: &str) -> String {
    format!("{place}.base")
}

/// The files that are kept for as long as one waits: its base, and its project's file.
fn companions_of(place: &str) -> [Option<String>; 2] {
    [Some(place_of_base(place)), Scope::of_path(place).project().map(layout::project_file)]
}

pub(super) fn files(repo: &Repository) -> Result<Files> {
    let Ok(reference) = repo.find_reference(UNSHARED_REF) else { return Ok(Files::new()) };
    let files = git::differences(repo, None, Some(reference.peel_to_tree()?.id()))?;
    Ok(files.into_iter().filter_map(|file| Some((file.path, file.new?.0))).collect())
}

/// The caller holds the store's lock. The ref has no history, so what leaves it can be erased.
pub(super) fn replace(repo: &Repository, files: &Files) -> Result<()> {
    let waiting = files.keys().filter(|place| place.ends_with(".md"));
    let places: BTreeSet<_> = waiting
        .flat_map(|it| companions_of(it).into_iter().flatten().chain([it.clone()]))
        .collect();
    if places.is_empty() {
        return Ok(repo.find_reference(UNSHARED_REF).map_or(Ok(()), |mut it| it.delete())?);
    }
    let mut tree = TreeUpdateBuilder::new();
    for (place, blob) in places.iter().filter_map(|place| files.get_key_value(place)) {
        tree.upsert(place, *blob, FileMode::Blob)?;
    }
    let empty = repo.find_tree(repo.treebuilder(None)?.write()?)?;
    let tree = repo.find_tree(tree.create_updated(repo, &empty)?)?;
    let commit = git::write_commit(repo, &tree, &[], "Keep work for review after a purge\n")?;
    packing::write_pack(repo, &[commit], &[])?;
    locks::move_ref(repo, UNSHARED_REF, None, commit)
}

impl Store {
    pub fn unshared(&self) -> Result<Vec<Unshared>> {
        // Nearly always there is none, and a prompt is waiting. Only `git gc` moves a ref's file.
        let git_folder = self.root.join(".git");
        let packed = crate::files::read(&git_folder.join("packed-refs"))?.unwrap_or_default();
        if !git_folder.join(UNSHARED_REF).exists()
            && !String::from_utf8_lossy(&packed).contains(UNSHARED_REF)
        {
            return Ok(Vec::new());
        }
        let repo = git::open(&self.root)?;
        let files = files(&repo)?;
        let read = |(place, &blob): (&String, &Oid)| {
            let (path, handle) = place.strip_suffix(".md")?.rsplit_once('/')?;
            let [base, project_file] =
                companions_of(place).map(|it| Some(git::text_of(&repo, Some(*files.get(&it?)?))));
            let (handle, path, place) = (handle.to_owned().into(), path.to_owned(), place.clone());
            Some(Unshared {
                handle,
                path,
                text: git::text_of(&repo, Some(blob)),
                base,
                project_file,
                place,
            })
        };
        Ok(files.iter().filter_map(read).collect())
    }

    /// Erases what has been rejected, unless a stash would go with it.
    pub fn erase_rejected(&self) -> Result<()> {
        let (_lock, repo) = self.lock_and_settle()?;
        if self.check_erasable(&Default::default()).is_ok() {
            packing::erase_unreachable(&repo)?;
        }
        Ok(())
    }
}

impl Transaction<'_> {
    /// Gives some of them a new text, or with `None` lets them go. It takes effect at once.
    pub fn revise_unshared(&self, revised: &[(&Unshared, Option<String>)]) -> Result<()> {
        let mut files = files(&self.repo)?;
        for (unshared, text) in revised {
            match text {
                Some(text) => {
                    files.insert(unshared.place.clone(), self.repo.blob(text.as_bytes())?)
                }
                None => files.remove(&unshared.place),
            };
        }
        replace(&self.repo, &files)
    }
}
