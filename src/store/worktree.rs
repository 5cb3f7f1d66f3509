//! The files beside the repository: what was edited by hand, and how they follow a commit.
//!
//! Bytes are compared and written as they are. No ignore rule, attribute or filter has a say.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, Metadata};
use std::path::Path;

use foldhash::HashMap;
use git2::{ObjectType, Oid, Repository, Tree, TreeWalkMode, TreeWalkResult};
use rayon::prelude::*;
use serde::Serialize;

use super::Store;
use super::layout::{self, Listed};
use crate::error::{At, Error, Result};
use crate::files;
use crate::platform;
use crate::record::markdown::MAX_FILE_BYTES;
use crate::record::{FOLDERS, SKILLS, Selection};
use crate::redact::{Redactor, Scanned};
use crate::repo::fault;
use crate::repo::git::{self, Difference};
use crate::repo::index::{self, GitIndex};
use crate::repo::locks::{self, Patience};
use crate::time::Time;

const REMOVALS_WORTH_A_THREAD: usize = 64;

/// A file that is left as it is, because it cannot be committed whole.
#[derive(Debug, Clone, Serialize)]
pub struct Held {
    pub path: String,
    pub reason: String,
    pub since: Time,
}

#[derive(Default)]
pub struct HandEdits {
    /// `None` for a file that was deleted.
    pub edited: Vec<(String, Option<Scanned>)>,
    pub held: Vec<Held>,
    /// Files whose bytes a power cut took before they reached the disk, with the blobs that they
    /// should hold.
    pub lost: Vec<(String, Oid)>,
    /// New entries for Git's index, of files that are unchanged but had to be read to know that, as
    /// after a copy.
    pub touched: index::Edits,
}

/// The files of a tree that a change to the selection covers.
pub fn tracked(tree: &Tree, selection: &Selection) -> Result<HashMap<String, Oid>> {
    let mut files = HashMap::default();
    tree.walk(TreeWalkMode::PreOrder, |folder, entry| {
        let Ok(path) = entry.name().map(|name| [folder, name].concat()) else {
            return TreeWalkResult::Skip;
        };
        if !layout::covers(selection, &path, entry.kind() == Some(ObjectType::Tree)) {
            return TreeWalkResult::Skip;
        }
        if git::is_file_mode(entry.filemode()) {
            files.insert(path, entry.id());
        }
        TreeWalkResult::Ok
    })?;
    Ok(files)
}

/// `items` are the files of the selection.
pub fn hand_edits(
    store: &Store,
    repo: &Repository,
    index: &GitIndex,
    items: &[Listed],
    selection: &Selection,
    redactor: &Redactor,
) -> Result<HandEdits> {
    let mut tracked = tracked(&git::head(repo)?.tree()?, selection)?;

    if index.entries.has_conflicts() {
        return Err(Error::GitInProgress("an unresolved conflict"));
    }
    let mut edits = HandEdits::default();
    for Listed { path, metadata } in items {
        let committed = tracked.remove(path);
        let written = index::modified(metadata);
        let noted =
            index.entries.get_path(Path::new(path), 0).filter(|noted| Some(noted.id) == committed);
        // As in Git, the index vouches for a file unless both were written within one tick of the
        // clock.
        if let Some(noted) = noted.as_ref().filter(|_| written < index.written) {
            if index::describes(noted, metadata) {
                continue;
            } else if metadata.len() == 0 && noted.file_size > 0 && written <= noted.mtime {
                edits.lost.push((path.clone(), noted.id));
                continue;
            }
        }
        match read_edit(store, path, metadata, committed, redactor) {
            Ok(None) => {
                if let Some(noted) = noted
                    && !platform::stat(metadata).is_executable
                {
                    let entry =
                        index::entry(path, noted.id, layout::mode_for(path).into(), Some(metadata));
                    edits.touched.insert(path.clone(), Some(entry));
                }
            }
            Ok(Some(file)) => edits.edited.push((path.clone(), Some(file))),
            Err(reason) => {
                // What lies behind a symlinked folder is not known to be deleted.
                if metadata.is_symlink() {
                    tracked.retain(|inner, _| {
                        !inner.strip_prefix(path).is_some_and(|rest| rest.starts_with('/'))
                    });
                }
                edits.held.push(Held {
                    path: path.clone(),
                    reason,
                    since: files::modified(metadata),
                });
            }
        }
    }
    edits.edited.extend(tracked.into_keys().map(|deleted| (deleted, None)));
    Ok(edits)
}

/// The file if it differs from what is committed, or why it cannot be committed.
fn read_edit(
    store: &Store,
    path: &str,
    metadata: &Metadata,
    committed: Option<Oid>,
    redactor: &Redactor,
) -> Result<Option<Scanned>, String> {
    let place = store.root.join(path);
    if !metadata.is_file() {
        return Err(if metadata.is_symlink() {
            "it is a symlink"
        } else {
            "it is not a regular file"
        }
        .to_owned());
    } else if committed.is_some() && git::hash_of(&place) == committed {
        return Ok(None);
    } else if metadata.len() > MAX_FILE_BYTES {
        return Err("it is larger than 1 MiB".to_owned());
    } else if let Some(kind) = redactor.secret_in(path) {
        return Err(format!("its name holds a secret ({kind})"));
    }
    let bytes = fs::read(&place).map_err(|error| format!("it cannot be read ({error})"))?;
    redactor.scan(bytes).map(Some).map_err(|kind| format!("it holds a secret ({kind})"))
}

/// Refuses paths that lead through a symlink, so that nothing outside the store is written or
/// removed.
pub fn check_folders<'a>(store: &Store, paths: impl Iterator<Item = &'a str>) -> Result<()> {
    let folders: HashSet<&Path> =
        paths.flat_map(|path| Path::new(path).ancestors().skip(1)).collect();
    let link = folders
        .into_iter()
        .map(|folder| store.root.join(folder))
        .find(|folder| folder.is_symlink());
    link.map_or(Ok(()), |link| Err(Error::Symlink(link)))
}

/// Brings the files and Git's index from one tree to another. A file that matches neither was
/// edited by hand, and stays. Running it again changes nothing.
pub fn follow(
    store: &Store,
    repo: &Repository,
    old: Option<Oid>,
    new: Oid,
    earlier: Option<GitIndex>,
    patience: Patience,
) -> Result<()> {
    let differences = git::differences(repo, old, Some(new))?.into_iter();
    let (removed, written): (Vec<_>, Vec<_>) =
        differences.filter(|it| it.old.or(it.new).is_some()).partition(|it| it.new.is_none());
    // Removals first: a file may take the place of a folder. Each waits for the disk.
    removed.par_iter().with_min_len(REMOVALS_WORTH_A_THREAD).try_for_each(|it| {
        fault::point()?;
        let is_ours = git::hash_of(&store.root.join(&it.path)) == it.old.map(|(blob, _)| blob);
        let is_gone = || fs::symlink_metadata(store.root.join(&it.path)).is_err();
        if is_ours || is_gone() { remove_file(store, &it.path) } else { Ok(()) }
    })?;
    let mut entries = BTreeMap::from_iter(removed.into_iter().map(|it| (it.path, None)));
    for Difference { path, old, new, .. } in written {
        fault::point()?;
        let place = store.root.join(&path);
        let present = fs::symlink_metadata(&place).ok().map(|_| git::hash_of(&place));
        let is_ours =
            present.is_none_or(|hash| hash.is_some() && hash == old.map(|(blob, _)| blob));
        if let Some((blob, mode)) = new.filter(|_| is_ours) {
            write_file(store, &path, repo.find_blob(blob)?.content(), mode & 0o100 != 0)?;
        }
        let entry = new.map(|(blob, mode)| {
            let metadata = fs::symlink_metadata(&place)
                .ok()
                .filter(|_| is_ours || present == Some(Some(blob)));
            index::entry(&path, blob, mode, metadata.as_ref())
        });
        entries.insert(path, entry);
    }
    fault::point()?;
    locks::wait(repo, patience)?;
    index::edit(repo, earlier, entries)
}

/// Writes a file in one step. The draft lies under `.git`, where a crash leaves no litter that
/// could be committed.
pub fn write_file(store: &Store, path: &str, bytes: &[u8], executable: bool) -> Result<()> {
    let (draft, place) = (
        store.local.file(if path == layout::WATERMARK { "watermark.draft" } else { "draft" }),
        store.root.join(path),
    );
    fs::write(&draft, bytes).at("write", &place)?;
    if executable {
        platform::make_executable(&draft).at("write", &place)?;
    }
    let create_folder = |_| fs::create_dir_all(place.parent().unwrap_or(&store.root));
    platform::rename(&draft, &place)
        .or_else(|error| create_folder(error).and_then(|()| platform::rename(&draft, &place)))
        .at("write", &place)
}

fn remove_file(store: &Store, path: &str) -> Result<()> {
    files::remove(&store.root.join(path))?;
    let is_lasting = |folder: &Path| {
        folder.as_os_str().is_empty() || folder == SKILLS || FOLDERS.iter().any(|it| folder == *it)
    };
    for folder in Path::new(path).ancestors().skip(1) {
        if is_lasting(folder) || fs::remove_dir(store.root.join(folder)).is_err() {
            break;
        }
    }
    Ok(())
}
