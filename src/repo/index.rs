//! Git's index, which says that a file is unchanged without its being read.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::path::Path;

use git2::{Index, IndexEntry, IndexTime, Oid, Repository};

use super::{git, locks};
use crate::error::Result;
use crate::files;
use crate::platform;

/// New entries by path. `None` removes one.
pub type Edits = BTreeMap<String, Option<IndexEntry>>;

pub struct GitIndex {
    pub entries: Index,
    pub written: IndexTime,
    /// What the file was known by when it was read, if it could be.
    stamp: Option<(u64, u64, IndexTime)>,
}

impl GitIndex {
    /// For a reader. One that is missing, damaged or in a form that libgit2 does not know reads as
    /// empty.
    pub fn read(repo: &Repository) -> Result<Self> {
        Self::open(&repo.path().join("index"))
    }

    /// For whoever holds the store's lock. It is opened under the draft's name, and so is written
    /// there.
    pub fn read_to_edit(repo: &Repository) -> Result<Self> {
        locks::remove_own(repo)?;
        fs::hard_link(repo.path().join("index"), locks::draft(repo)).ok();
        let index = Self::open(&locks::draft(repo));
        files::remove(&locks::draft(repo)).and(index)
    }

    fn open(path: &Path) -> Result<Self> {
        let read = path.metadata().ok().and_then(|file| Some((file, Index::open(path).ok()?)));
        Ok(match read {
            Some((file, entries)) => {
                Self { entries, written: modified(&file), stamp: Some(stamp(&file)) }
            }
            None => Self { entries: Index::new()?, written: IndexTime::new(0, 0), stamp: None },
        })
    }
}

/// Changes the index. Reading it is a third of a commit's time, so one that was [read to
/// edit](GitIndex::read_to_edit) is used if the file is still the same. One that cannot be read is
/// only a cache, and is made anew from HEAD.
pub fn edit(repo: &Repository, earlier: Option<GitIndex>, edits: Edits) -> Result<()> {
    let path = repo.path().join("index");
    let now = path.metadata().ok().map(|file| stamp(&file));
    let GitIndex { entries: mut index, written, stamp } =
        match earlier.filter(|earlier| earlier.stamp == now) {
            Some(earlier) => earlier,
            None => GitIndex::read_to_edit(repo)?,
        };
    if stamp.is_some() {
        distrust_racy_entries(repo, &mut index, written)?;
    } else {
        index = Index::open(&locks::draft(repo))?;
        index.read_tree(&git::head(repo)?.tree()?)?;
    }
    for (path, entry) in edits {
        match entry {
            Some(entry) => index.add(&entry)?,
            None => index.remove_path(Path::new(&path))?,
        }
    }
    index.write()?;
    locks::install_draft(repo, &path, || Ok(()))
}

fn stamp(file: &Metadata) -> (u64, u64, IndexTime) {
    (platform::stat(file).inode, file.len(), modified(file))
}

/// A later index would vouch for a file that changed within the same tick as this one. Size 0 has
/// Git look again.
fn distrust_racy_entries(repo: &Repository, index: &mut Index, written: IndexTime) -> Result<()> {
    let racy: Vec<IndexEntry> = index.iter().filter(|entry| entry.mtime >= written).collect();
    for entry in racy {
        let file =
            repo.workdir().unwrap_or(repo.path()).join(&*String::from_utf8_lossy(&entry.path));
        if git::hash_of(&file) != Some(entry.id) {
            index.add(&IndexEntry { file_size: 0, ..entry })?;
        }
    }
    Ok(())
}

/// An entry for a file. Without metadata it has Git look at the file again.
pub fn entry(path: &str, blob: Oid, mode: i32, file: Option<&Metadata>) -> IndexEntry {
    let stat = file.map(platform::stat).unwrap_or_default();
    IndexEntry {
        ctime: file.map_or(IndexTime::new(0, 0), changed),
        mtime: file.map_or(IndexTime::new(0, 0), modified),
        dev: stat.device as u32,
        ino: stat.inode as u32,
        mode: mode as u32,
        uid: stat.user,
        gid: stat.group,
        file_size: file.map_or(0, Metadata::len) as u32,
        id: blob,
        flags: 0,
        flags_extended: 0,
        path: path.into(),
    }
}

/// Whether a file's times, inode and size are as an entry has them.
pub fn describes(entry: &IndexEntry, file: &Metadata) -> bool {
    (entry.ctime, entry.mtime, entry.ino, entry.file_size)
        == (changed(file), modified(file), platform::stat(file).inode as u32, file.len() as u32)
}

pub fn modified(file: &Metadata) -> IndexTime {
    index_time(platform::stat(file).modified)
}

fn changed(file: &Metadata) -> IndexTime {
    index_time(platform::stat(file).changed)
}

fn index_time((seconds, nanoseconds): (i64, i64)) -> IndexTime {
    IndexTime::new(seconds as i32, nanoseconds as u32)
}
