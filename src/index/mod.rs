//! A disposable SQLite view of the store's files.
//!
//! Before it answers, an [`Index`] compares the files of the scopes in question with what it has
//! ([`refresh`]), so an edit by hand or by plain `git` is always seen. It holds records as they are
//! read: redacted. What is in force is cut into [`passages`], whose terms FTS5 keeps. A query is
//! [`matching`] those terms, and is then scored in one of two ways: [`rank`] orders the results of
//! a search, and [`relevance`] says how sure a recall can be. A [`View`] lists and looks up records
//! without a query. The index of the [`sessions`] is a second file, with the same passages.

mod clashes;
mod hits;
mod matching;
mod passages;
mod rank;
mod rarity;
mod refresh;
mod relevance;
mod sections;
pub mod sessions;
mod view;
mod withdrawn;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

pub use clashes::Clashes;
pub use hits::{Hit, Hits, Query};
pub use relevance::{Judged, SURE};
use rusqlite::{Connection, ErrorCode, OpenFlags};
use serde::Serialize;
pub use view::{Card, View};
pub use withdrawn::Withdrawn;

use crate::error::{Error, Result};
use crate::files;
use crate::record::{FOLDERS, Item, Record, Scope, Selection};
use crate::redact::Redactor;
use crate::store::Store;
use crate::store::layout::Listing;
use crate::time::Time;

const FILE: &str = "index.sqlite";
/// In place of a memory's kind.
const CAPTURE: u8 = 255;
/// Raised when the same files would give other terms or records.
const READING: u32 = 2;
const SCHEMA: &str = include_str!("schema.sql");

/// A file that cannot be read as a memory.
#[derive(Debug, Clone, Serialize)]
pub struct Broken {
    pub path: String,
    pub reason: String,
    pub since: Time,
}

#[derive(Debug, Default)]
pub struct Catalogue<T = Record> {
    pub records: Vec<T>,
    pub broken: Vec<Broken>,
}

pub struct Index<'a> {
    store: &'a Store,
    redactor: &'a Redactor,
    snapshot: Option<&'a Snapshot>,
}

/// Every file of the store at one moment, for several reads in a row.
pub struct Snapshot {
    pub listing: Listing,
    is_indexed: AtomicBool,
}

impl Snapshot {
    pub fn take(store: &Store) -> Result<Self> {
        Ok(Self {
            listing: store.listing(&[""], &Selection::All)?,
            is_indexed: AtomicBool::new(false),
        })
    }
}

/// A scope's number in the index.
type ScopeKey = i64;

impl<'a> Index<'a> {
    pub fn of(store: &'a Store, redactor: &'a Redactor) -> Self {
        Self { store, redactor, snapshot: None }
    }

    /// With a snapshot, the files are not looked at again.
    pub fn at(self, snapshot: Option<&'a Snapshot>) -> Self {
        Self { snapshot, ..self }
    }

    /// Every memory in the selected scopes, whatever its status.
    pub fn catalogue(&self, selection: &Selection) -> Result<Catalogue> {
        self.browse(selection, |view| {
            Ok(Catalogue { records: view.memories()?, broken: view.broken()? })
        })
    }

    pub fn search<T>(&self, selection: &Selection, ask: impl Fn(&Hits) -> Result<T>) -> Result<T> {
        self.browse(selection, |view| ask(&Hits::new(view, self.store)))
    }

    /// The scopes that had a memory with exactly this id when they were last looked at.
    pub fn last_scopes_of(&self, id: &str) -> Vec<Scope> {
        let ask = |db: Connection| {
            let sql = "SELECT DISTINCT name FROM scopes CROSS JOIN files ON scopes.id = scope \
                 WHERE memory_id = lower(?)";
            let read = |row: &rusqlite::Row| Ok(Scope::of_folder(&row.get::<_, String>(0)?));
            db.prepare(sql)?.query_map([id], read)?.collect()
        };
        let flags = OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE;
        Connection::open_with_flags(self.path(""), flags).and_then(ask).unwrap_or_default()
    }

    /// Whether the file, if there is one, passes SQLite's own check.
    pub fn is_sound(&self) -> bool {
        let check =
            |db: Connection| db.query_row("PRAGMA quick_check", [], |row| row.get::<_, String>(0));
        !self.path("").exists()
            || Connection::open(self.path("")).and_then(check).is_ok_and(|answer| answer == "ok")
    }

    /// Deletes the index. The next query builds it again.
    pub fn delete(&self) -> Result<()> {
        ["", "-wal", "-shm"].iter().try_for_each(|suffix| files::remove(&self.path(suffix)))
    }

    /// Answers from an index that is up to date for the selection. A damaged one is built anew, and
    /// where none can be written, one in memory serves.
    pub fn browse<T>(&self, selection: &Selection, ask: impl Fn(&View) -> Result<T>) -> Result<T> {
        let answer = |db: rusqlite::Result<Connection>| {
            let mut db = db?;
            self.prepare(&mut db)?;
            let scopes = self.refresh(&mut db, selection)?;
            let transaction = db.transaction()?;
            ask(&View { db: &transaction, scopes: &scopes })
        };
        let on_disk = || {
            std::fs::create_dir_all(self.store.local().folder()).ok();
            answer(Connection::open(self.path("")))
        };
        let is_busy =
            |error: &rusqlite::Error| error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy);
        match on_disk() {
            Err(Error::Index(error)) if !is_busy(&error) && self.delete().is_ok() => on_disk(),
            answered => answered,
        }
        .or_else(|error| {
            if matches!(error, Error::Index(_)) {
                answer(Connection::open_in_memory())
            } else {
                Err(error)
            }
        })
    }

    fn refresh(
        &self,
        db: &mut Connection,
        selection: &Selection,
    ) -> Result<Vec<(ScopeKey, Scope)>> {
        let Some(Snapshot { listing, is_indexed }) = self.snapshot else {
            return refresh::refresh(
                db,
                self.store,
                selection,
                &self.store.listing(&FOLDERS, selection)?,
                self.redactor,
            );
        };
        // An index without any scope has just been made anew.
        if !is_indexed.swap(true, Ordering::Relaxed)
            || refresh::known(db, &Selection::All)?.is_empty()
        {
            refresh::refresh(db, self.store, &Selection::All, listing, self.redactor)?;
        }
        Ok(refresh::known(db, selection)?
            .into_iter()
            .map(|(scope, (key, _))| (key, scope))
            .collect())
    }

    /// Gives the database its tables, anew if another version or other redaction rules wrote them.
    fn prepare(&self, db: &mut Connection) -> Result<()> {
        db.busy_timeout(Duration::from_secs(2))?;
        // Nothing here needs to outlast a power cut. Each query starts with no page cached, so
        // mapping beats reading.
        db.execute_batch(
            "PRAGMA synchronous = OFF; PRAGMA temp_store = MEMORY; PRAGMA cache_size = \
             -16000; PRAGMA mmap_size = 64000000",
        )?;
        let schema = [SCHEMA, passages::SCHEMA].concat();
        let signature =
            crate::text::digest(format!("{schema}{READING}{}", self.redactor.signature()), 7);
        let signature = i32::from_str_radix(&signature, 16).unwrap_or_default() | 1;
        let version = |db: &Connection| {
            db.pragma_query_value(None, "user_version", |row| row.get::<_, i32>(0))
        };
        if version(db)? != signature {
            db.pragma_update(None, "journal_mode", "WAL")?;
            let setup = db.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
            match version(&setup)? {
                0 => {
                    setup.execute_batch(&format!("{schema} PRAGMA user_version = {signature};"))?
                }
                same if same == signature => {}
                _ => return Err(rusqlite::Error::InvalidQuery.into()),
            }
            setup.commit()?;
        }
        Ok(())
    }

    fn path(&self, suffix: &str) -> PathBuf {
        self.store.local().file(&format!("{FILE}{suffix}"))
    }
}

/// The item in a row that starts with the columns `record` and `kind`.
fn item_in(row: &rusqlite::Row) -> rusqlite::Result<Item> {
    let json = row.get_ref(0)?.as_bytes()?;
    let item = match row.get(1)? {
        CAPTURE => serde_json::from_slice(json).map(Item::Capture),
        _ => serde_json::from_slice(json).map(Item::Memory),
    };
    item.map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(0, rusqlite::types::Type::Text, Box::new(error))
    })
}
