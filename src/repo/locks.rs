//! Git's lock files.
//!
//! We write a file's next version as a draft, and take its lock by linking the draft to the lock's
//! name. So after a crash a lock is ours exactly if it is the same file as the draft. No other lock
//! is ever removed.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use git2::{Oid, Repository};

use super::{fault, git};
use crate::error::{At, Error, Result};
use crate::platform;
use crate::{files, time};

/// An older lock belongs to an open editor or a dead process, and waiting will not help.
const MAX_WAIT: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, PartialEq)]
pub enum Patience {
    /// For readers, which never wait.
    None,
    Full,
}

/// The caller holds the store's lock, so there is one draft at a time.
pub fn draft(repo: &Repository) -> PathBuf {
    repo.path().join("dsh-memory.draft")
}

/// Removes the draft, and any lock that a crash of ours has left with it.
pub fn remove_own(repo: &Repository) -> Result<()> {
    let draft = draft(repo);
    if let Ok(ours) = platform::file_number(&draft) {
        let refs = walkdir::WalkDir::new(repo.path().join("refs")).into_iter().flatten();
        for lock in
            refs.map(|entry| entry.path().to_owned()).chain([repo.path().join("index.lock")])
        {
            if lock.extension().is_some_and(|it| it == "lock")
                && platform::file_number(&lock).is_ok_and(|it| it == ours)
            {
                files::remove(&lock)?;
            }
        }
    }
    // libgit2 takes a lock of its own to write the draft.
    files::remove(&draft.with_added_extension("lock"))?;
    files::remove(&draft)
}

/// Waits until no other program holds the index or the branch.
pub fn wait(repo: &Repository, patience: Patience) -> Result<()> {
    remove_own(repo)?;
    let start = Instant::now();
    for name in ["index", "HEAD", &git::branch(repo)?] {
        let lock = repo.path().join(format!("{name}.lock"));
        while let Ok(metadata) = fs::symlink_metadata(&lock) {
            let age = (time::now() - files::modified(&metadata)).to_std().unwrap_or_default();
            if patience == Patience::None || age.max(start.elapsed()) > MAX_WAIT {
                return Err(Error::GitLocked(lock));
            }
            sleep(Duration::from_millis(50));
        }
    }
    Ok(())
}

/// Puts the draft in a file's place, if `check` passes under that file's lock.
pub fn install_draft(
    repo: &Repository,
    file: &Path,
    check: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let lock = file.with_added_extension("lock");
    match fs::hard_link(draft(repo), &lock) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            return Err(Error::GitLocked(lock));
        }
        linked => linked.at("lock", file)?,
    }
    let installed = fault::point()
        .and_then(|()| check())
        .and_then(|()| platform::rename(&lock, file).at("write", file));
    installed.and(remove_own(repo))
}

/// Moves a ref durably, unless it is no longer at `old`.
pub fn move_ref(repo: &Repository, name: &str, old: Option<Oid>, new: Oid) -> Result<()> {
    let file = repo.path().join(name);
    let folder = file.parent().unwrap_or(repo.path());
    fs::create_dir_all(folder).at("create", folder)?;
    let mut draft = File::create_new(draft(repo)).at("write", &file)?;
    writeln!(draft, "{new}").and_then(|()| draft.sync_all()).at("write", &file)?;
    drop(draft);
    let is_unmoved = || match old {
        Some(old) if repo.refname_to_id(name)? != old => {
            Err(Error::GitInProgress("another commit"))
        }
        _ => Ok(()),
    };
    install_draft(repo, &file, is_unmoved)?;
    if let Some(old) = old {
        note_in_reflogs(repo, name, old, new);
    }
    files::flush_folder(folder)
}

/// Only the user's own `git` reads them, so they are not flushed.
fn note_in_reflogs(repo: &Repository, branch: &str, old: Oid, new: Oid) {
    let line = format!(
        "{old} {new} {0} <{1}> {2} +0000\t{0}\n",
        git::NAME,
        git::EMAIL,
        time::now().timestamp()
    );
    for name in [branch, "HEAD"] {
        let log =
            File::options().append(true).create(true).open(repo.path().join("logs").join(name));
        log.and_then(|mut log| log.write_all(line.as_bytes())).ok();
    }
}
