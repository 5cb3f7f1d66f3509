//! This machine's own state, in `.git/dsh-memory/`: never committed, and safe to lose.
//!
//! [`Local`] keeps it in one SQLite file ([`state`]), beside the [`journal`], and takes the locks
//! that last as long as a process works. [`Cursors`] say how far each session has been read,
//! [`Aliases`] which repository each directory held, and [`LastSync`] what `status` should still
//! tell the user.

mod aliases;
mod claims;
mod conversations;
mod cursors;
mod format_1;
mod journal;
mod last_sync;
mod previews;
mod provisional;
mod pulled;
mod reflection;
mod rows;
mod running;
mod shown;
mod skills;
mod spending;
mod state;
mod told;
mod uses;

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

pub use aliases::{Alias, Aliases};
pub use claims::OpenClaim;
pub use conversations::{Conversation, FrozenBrief, GivenTexts};
pub use cursors::{Cursor, Cursors, Position};
pub use journal::{MAX_DECISIONS, Outcome, Run};
pub use last_sync::{Exposure, Failure, LastSync, Remark};
pub use previews::Preview;
pub use provisional::Provisional;
pub use reflection::ReflectionCursor;
pub use skills::{Approval, SkillState};
pub use spending::{Failures, Spending};
pub use uses::Use;

use crate::error::{At, Result};

pub const SESSION_INDEX: &str = "sessions.sqlite";

#[derive(Debug, Clone)]
pub struct Local {
    folder: PathBuf,
    /// Opened on first use.
    connection: Arc<Mutex<Option<rusqlite::Connection>>>,
}

/// Held until it is dropped or the process ends, so none is ever stale.
pub struct Lock(#[expect(dead_code, reason = "closing the file is what releases the lock")] File);

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Guarded {
    /// One transaction at a time.
    Store,
    /// One reader of logs at a time. It takes the store's lock only to commit.
    Sync,
    /// Held by a sync while its mark stands. To ask whether it lives by taking `Sync` would turn
    /// away a sync that starts just then.
    Running,
    /// One pull or push at a time.
    Exchange,
}

impl Local {
    pub fn in_git_folder(git_folder: &Path) -> Self {
        Self { folder: git_folder.join("dsh-memory"), connection: Arc::default() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// Removes the files and folders whose names start so.
    pub fn remove_all_starting(&self, prefix: &str) {
        self.remove_where(|name| name.starts_with(prefix)).ok();
    }

    /// Removes whatever may hold a memory's text: the indexes, briefs, previews, fetches and drafts.
    pub fn erase_caches(&self) -> Result<()> {
        for prefix in [
            claims::PREFIX,
            conversations::PREFIX,
            previews::PREFIX,
            provisional::PREFIX,
            shown::KEY,
        ] {
            self.remove_all(prefix)?;
        }
        self.vacuum()?;
        format_1::remove_files(&self.folder);
        self.remove_where(|name| {
            ["index.sqlite", SESSION_INDEX, "incoming-", "draft"]
                .iter()
                .any(|start| name.starts_with(start))
        })
    }

    /// Forgets where a project lies, or where all do. The cursors then find their places in the
    /// logs again.
    pub fn forget_places(&self, project: Option<&crate::record::ProjectId>) -> Result<()> {
        self.update_aliases(|aliases| {
            aliases.retain(|_, alias| project.is_some() && alias.project.as_ref() != project)
        })?;
        self.save_last_sync(&LastSync {
            finished: self.last_sync().finished,
            ..LastSync::default()
        })?;
        if let Some(mut cursors) = self.cursors() {
            for cursor in cursors.values_mut() {
                cursor.logs.clear();
            }
            self.save_cursors(&cursors)?;
        }
        self.vacuum()
    }

    fn remove_where(&self, wanted: impl Fn(&str) -> bool) -> Result<()> {
        let entries = fs::read_dir(&self.folder).at("read", &self.folder)?.flatten();
        for path in entries
            .filter(|entry| wanted(&entry.file_name().to_string_lossy()))
            .map(|entry| entry.path())
        {
            if path.is_dir() {
                fs::remove_dir_all(&path).at("remove", &path)
            } else {
                crate::files::remove(&path)
            }?;
        }
        Ok(())
    }

    pub fn lock(&self, guarded: Guarded) -> Result<Lock> {
        let (file, path) = self.lock_file(guarded)?;
        file.lock().at("lock", path)?;
        Ok(Lock(file))
    }

    /// `None` if another process has it.
    pub fn try_lock(&self, guarded: Guarded) -> Result<Option<Lock>> {
        let (file, path) = self.lock_file(guarded)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Ok(None),
            locked => locked.at("lock", path).map(|()| Some(Lock(file))),
        }
    }

    fn lock_file(&self, guarded: Guarded) -> Result<(File, PathBuf)> {
        fs::create_dir_all(&self.folder).at("create", &self.folder)?;
        let path = self.file(&format!("{guarded}.flock"));
        Ok((
            File::options().create(true).read(true).append(true).open(&path).at("write", &path)?,
            path,
        ))
    }
}
