//! The one SQLite file that holds this machine's state: JSON values by key. Keys with the same
//! start belong together.

use std::path::Path;
use std::sync::PoisonError;
use std::time::Duration;
use std::{fs, io};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::rows::{SqlResult, State};
use super::{Local, format_1, spending};
use crate::error::{At, Result};
use crate::files;
use crate::platform;

const FILE: &str = "state.sqlite";
const WAL: &str = "state.sqlite-wal";
const SCHEMA: &str =
    "CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL, saved INTEGER NOT NULL)";
/// Each process reads the write-ahead log as it opens the file, so the log is emptied at this size.
const MAX_WAL_BYTES: u64 = 256 << 10;

impl Local {
    /// `None` also if the file cannot be read.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        self.try_get(key).ok()?
    }

    pub(super) fn try_get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        self.connected(|db| State(db).get(key))
    }

    /// The values whose keys start so.
    pub(super) fn all<T: DeserializeOwned>(&self, prefix: &str) -> Vec<T> {
        let values: Result<Vec<String>> = self.connected(|db| {
            db.prepare("SELECT value FROM state WHERE key GLOB ?")?
                .query_map([format!("{prefix}*")], |row| row.get(0))?
                .collect()
        });
        values
            .unwrap_or_default()
            .iter()
            .filter_map(|value| serde_json::from_str(value).ok())
            .collect()
    }

    pub fn put(&self, key: &str, value: &impl Serialize) -> Result<()> {
        self.write(|state| state.put(key, value))
    }

    pub(super) fn remove_all(&self, prefix: &str) -> Result<()> {
        self.write(|state| state.remove_all(prefix, Duration::ZERO))
    }

    /// One transaction, during which no other process writes. A power cut may take it back.
    pub(super) fn write<T>(&self, mut work: impl FnMut(&State) -> SqlResult<T>) -> Result<T> {
        let outcome = self.connected(|db| {
            let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let outcome = work(&State(&transaction))?;
            transaction.commit().map(|()| outcome)
        })?;
        if self.file(WAL).metadata().is_ok_and(|log| log.len() > MAX_WAL_BYTES) {
            self.flush().ok();
        }
        Ok(outcome)
    }

    /// Puts what has been written on disk, and empties the write-ahead log.
    pub(super) fn flush(&self) -> Result<()> {
        self.connected(|db| db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)"))
    }

    /// Leaves no trace of removed values in the file.
    pub(super) fn vacuum(&self) -> Result<()> {
        self.connected(|db| db.execute_batch("VACUUM"))?;
        self.flush()
    }

    /// A damaged file is replaced by a new one, and the work is tried once more.
    fn connected<T>(&self, mut work: impl FnMut(&mut Connection) -> SqlResult<T>) -> Result<T> {
        let path = self.file(FILE);
        let mut connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        let mut attempt = |connection: &mut Option<Connection>| match connection {
            Some(db) => work(db),
            None => work(connection.insert(open(&path)?)),
        };
        if connection.is_none() && !path.exists() {
            self.create(|state| format_1::carry_over(&self.folder, state))?;
            format_1::remove_files(&self.folder);
        }
        let mut outcome = attempt(&mut connection);
        let code = outcome.as_ref().err().and_then(rusqlite::Error::sqlite_error_code);
        if matches!(code, Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt)) {
            *connection = None;
            self.remove_where(|name| name.starts_with(FILE))?;
            self.create(spending::note_lost_ledger)?;
            outcome = attempt(&mut connection);
        }
        outcome.map_err(io::Error::other).at("use", path)
    }

    /// Builds the file aside, so that no process sees it unfinished. If another was first, that one
    /// stays.
    fn create(&self, fill: impl FnOnce(&State) -> SqlResult<()>) -> Result<()> {
        let path = self.file(FILE);
        fs::create_dir_all(&self.folder).at("create", &self.folder)?;
        let draft = tempfile::Builder::new()
            .prefix("draft")
            .tempfile_in(&self.folder)
            .at("create", &path)?
            .into_temp_path();
        let build = |db: Connection| {
            db.execute_batch(&format!("PRAGMA synchronous = OFF; BEGIN; {SCHEMA}"))?;
            fill(&State(&db))?;
            db.execute_batch("COMMIT; PRAGMA journal_mode = WAL")
        };
        Connection::open(&draft).and_then(build).map_err(io::Error::other).at("create", &path)?;
        platform::flush(&draft).at("create", &path)?;
        match draft.persist_noclobber(&path) {
            Err(_) if path.exists() => Ok(()),
            made => made.at("create", &path).and_then(|()| files::flush_folder(&self.folder)),
        }
    }
}

fn open(path: &Path) -> SqlResult<Connection> {
    let db =
        Connection::open_with_flags(path, OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE)?;
    // Neither a commit nor closing waits for the disk, and the file still outlasts a power cut
    // whole.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    db.execute_batch("PRAGMA synchronous = NORMAL")?;
    Ok(db)
}
