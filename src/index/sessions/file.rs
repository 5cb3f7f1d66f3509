//! The session index on disk.

use std::path::PathBuf;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};

use crate::error::{At, Result};
use crate::index::{self, passages};
use crate::local::{Local, SESSION_INDEX};
use crate::platform;
use crate::{files, text};

const SCHEMA: &str = include_str!("schema.sql");
/// Raised when the same logs would give other turns.
const READING: u32 = 3;
/// No prompt should wait longer for a sync that is writing.
const READERS_WAIT: Duration = Duration::from_millis(250);

pub struct IndexFile<'a> {
    local: &'a Local,
    version: i32,
}

impl<'a> IndexFile<'a> {
    /// `signature` changes whenever what may be indexed does.
    pub fn of(local: &'a Local, signature: &str) -> Self {
        let all = format!("{SCHEMA}{}{READING}{}{signature}", passages::SCHEMA, index::READING);
        Self {
            local,
            version: i32::from_str_radix(&text::digest(all, 7), 16).unwrap_or_default() | 1,
        }
    }

    /// `None` if there is none with this signature that can be read.
    pub(super) fn open(&self) -> Option<Connection> {
        let flags = OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE;
        let db = Connection::open_with_flags(self.path(""), flags).ok()?;
        db.busy_timeout(READERS_WAIT).ok()?;
        db.execute_batch("PRAGMA mmap_size = 256000000").ok()?;
        let version: i32 = db.pragma_query_value(None, "user_version", |row| row.get(0)).ok()?;
        (version == self.version).then_some(db)
    }

    pub fn is_current(&self) -> bool {
        self.open().is_some()
    }

    /// An empty one, aside. No reader sees it until it is published.
    pub(super) fn draft(&self) -> Result<Connection> {
        self.delete()?;
        let (db, version) = (Connection::open(self.path("-draft"))?, self.version);
        db.execute_batch(&format!(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN; {SCHEMA}{}
             PRAGMA user_version = {version}; COMMIT",
            passages::SCHEMA
        ))?;
        Ok(db)
    }

    pub(super) fn publish_draft(&self) -> Result<()> {
        platform::rename(&self.path("-draft"), &self.path("")).at("write", self.path(""))
    }

    pub fn delete(&self) -> Result<()> {
        ["", "-journal", "-draft"].iter().try_for_each(|suffix| files::remove(&self.path(suffix)))
    }

    fn path(&self, suffix: &str) -> PathBuf {
        self.local.file(&format!("{SESSION_INDEX}{suffix}"))
    }
}
