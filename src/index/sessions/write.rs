//! Brings the session index up to date, in one transaction.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use rayon::prelude::*;
use rusqlite::{Connection, params};

use super::file::IndexFile;
use super::read::{SELECT_TURN, turn_in};
use super::turn::{Label, PastTurn, handle_of};
use crate::error::Result;
use crate::index::ScopeKey;
use crate::index::passages::{self, Cut, Role};
use crate::local::Position;
use crate::record::{Scope, Step};

/// So many logs are prepared while the last ones are written.
const BATCH: usize = 64;

pub struct KnownLog {
    id: i64,
    pub agent: String,
    pub session: String,
    pub path: PathBuf,
    pub position: Position,
    pub bytes: u64,
}

pub struct LogUpdate {
    pub agent: &'static str,
    pub session: String,
    pub path: PathBuf,
    pub position: Position,
    pub bytes: u64,
    /// Its turns after this one are replaced. `None` replaces all.
    pub after_turn: Option<u32>,
    pub turns: Vec<NewTurn>,
}

pub struct NewTurn {
    pub turn: PastTurn,
    /// The same for a copy of it in another log.
    pub mark: u64,
    /// Whether a command in it failed, and then worked with a small change.
    pub has_mend: bool,
    /// Hashes of the forms of command that worked.
    pub worked: Vec<i64>,
}

/// A turn with all that can be worked out beside the writing.
struct Prepared {
    new: NewTurn,
    steps: String,
    cut: Cut,
    labels: BTreeSet<(Label, String)>,
    prompt_terms: Vec<String>,
}

pub struct Writer<'a> {
    file: &'a IndexFile<'a>,
    db: Connection,
    is_draft: bool,
    has_lost_logs: bool,
    /// What is to be added to the counts of prompts.
    prompt_terms: foldhash::HashMap<(ScopeKey, String), i64>,
}

impl<'a> Writer<'a> {
    /// The caller holds the sync's lock.
    pub fn open(file: &'a IndexFile) -> Result<Self> {
        let (db, is_draft) = match file.open() {
            Some(db) => (db, false),
            None => (file.draft()?, true),
        };
        db.busy_timeout(Duration::from_secs(10))?;
        db.execute_batch(
            "PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; PRAGMA mmap_size = 0;
             PRAGMA temp_store = MEMORY; PRAGMA cache_size = -16000; BEGIN",
        )?;
        Ok(Self { file, db, is_draft, has_lost_logs: false, prompt_terms: Default::default() })
    }

    pub fn logs(&self) -> Result<Vec<KnownLog>> {
        let read = |row: &rusqlite::Row| {
            Ok(KnownLog {
                id: row.get(0)?,
                agent: row.get(1)?,
                session: row.get(2)?,
                path: row.get::<_, String>(3)?.into(),
                position: serde_json::from_str(row.get_ref(4)?.as_str()?).unwrap_or_default(),
                bytes: row.get::<_, i64>(5)? as u64,
            })
        };
        let mut select =
            self.db.prepare("SELECT id, agent, session, path, position, bytes FROM logs")?;
        Ok(select.query_map([], read)?.collect::<Result<_, _>>()?)
    }

    /// A fork of it may have its turns too, so each log with copies is then read again.
    pub fn remove(&mut self, log: &KnownLog) -> Result<()> {
        self.remove_turns(log.id, 0)?;
        self.db.execute("DELETE FROM logs WHERE id = ?", [log.id])?;
        self.db.execute("UPDATE logs SET position = '{}', has_copies = 0 WHERE has_copies", [])?;
        self.has_lost_logs = true;
        Ok(())
    }

    /// Of two logs with the same turn, the earlier keeps it. `scopes` are those of all their turns.
    pub fn add<T: Sync>(
        &mut self,
        scopes: &BTreeSet<Scope>,
        logs: &[T],
        describe: impl Fn(&T) -> LogUpdate + Sync,
    ) -> Result<()> {
        let sql = "INSERT INTO scopes (name) VALUES (?1) ON CONFLICT DO UPDATE SET name = ?1 RETURNING id";
        let key_of = |scope: &Scope| self.db.query_row(sql, [scope.to_string()], |row| row.get(0));
        let keys: HashMap<&Scope, ScopeKey> =
            scopes.iter().map(|scope| Ok((scope, key_of(scope)?))).collect::<Result<_>>()?;
        let prepare = |log: &T| {
            let mut update = describe(log);
            let turns = std::mem::take(&mut update.turns).into_iter();
            (update, turns.map(|new| Prepared::new(keys[&new.turn.scope], new)).collect())
        };
        std::thread::scope(|threads| {
            let (sender, batches) = mpsc::sync_channel::<Vec<_>>(1);
            let prepare = &prepare;
            threads.spawn(move || {
                logs.chunks(BATCH)
                    .try_for_each(|it| sender.send(it.par_iter().map(prepare).collect()).ok())
            });
            batches.into_iter().try_for_each(|batch| self.write(&batch))
        })
    }

    fn write(&mut self, batch: &[(LogUpdate, Vec<Prepared>)]) -> Result<()> {
        let logs: Vec<i64> =
            batch.iter().map(|(it, _)| self.begin_log(it)).collect::<Result<_>>()?;
        let (first, mut cuts) = (passages::next_id(&self.db)?, Vec::new());
        for ((_, turns), log) in batch.iter().zip(logs) {
            for turn in turns {
                if self.insert(first + cuts.len() as i64, log, turn)? {
                    cuts.push((log, &turn.cut));
                } else {
                    self.db.execute("UPDATE logs SET has_copies = 1 WHERE id = ?", [log])?;
                }
            }
        }
        passages::insert(&self.db, &cuts)
    }

    fn begin_log(&mut self, update: &LogUpdate) -> Result<i64> {
        let LogUpdate { agent, session, path, position, after_turn, .. } = update;
        let sql = "INSERT INTO logs (agent, session, handle, path, position, bytes)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6)
            ON CONFLICT DO UPDATE SET path = ?4, position = ?5, bytes = ?6 RETURNING id";
        let (handle, position) = (handle_of(agent, session), serde_json::json!(position));
        let values = (
            agent,
            session,
            handle,
            path.to_string_lossy(),
            position.to_string(),
            update.bytes as i64,
        );
        let log = self.db.prepare_cached(sql)?.query_row(values, |row| row.get(0))?;
        if !self.is_draft {
            self.remove_turns(log, after_turn.map_or(0, |number| number.saturating_add(1)))?;
        }
        Ok(log)
    }

    /// False if it is there already.
    fn insert(&mut self, id: i64, log: i64, prepared: &Prepared) -> Result<bool> {
        let Prepared { new, steps, cut, labels, prompt_terms } = prepared;
        let (turn, scope, said) = (&new.turn, cut.scope, new.turn.said.timestamp_millis());
        let sql = "INSERT OR IGNORE INTO turns VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        let added = self.db.prepare_cached(sql)?.execute(params![
            id,
            log,
            turn.number,
            scope,
            new.mark as i64,
            said,
            turn.ended.timestamp_millis(),
            turn.branch.as_deref().unwrap_or_default(),
            turn.is_typed,
            turn.is_for_agents,
            new.has_mend,
            steps
        ])?;
        if added == 0 {
            return Ok(false);
        }
        let mut add = self.db.prepare_cached("INSERT OR IGNORE INTO labels VALUES (?, ?, ?, ?)")?;
        for (kind, label) in labels {
            add.execute((scope, *kind as u8, label, id))?;
        }
        let sql =
            "INSERT INTO worked VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET said = max(said, ?3)";
        for form in &new.worked {
            self.db.prepare_cached(sql)?.execute((scope, form, said))?;
        }
        for term in prompt_terms {
            *self.prompt_terms.entry((scope, term.clone())).or_default() += 1;
        }
        Ok(true)
    }

    fn remove_turns(&mut self, log: i64, from: u32) -> Result<()> {
        let mut select =
            self.db.prepare_cached(&format!("{SELECT_TURN} WHERE log = ? AND number >= ?"))?;
        let read = |row: &rusqlite::Row| Ok((row.get("id")?, row.get("scope")?, turn_in(row)?));
        for row in select.query_map((log, from), read)? {
            let (id, scope, turn): (i64, ScopeKey, PastTurn) = row?;
            let sql = "DELETE FROM labels WHERE (scope, kind, label, turn) = (?, ?, ?, ?)";
            for (kind, label) in turn.labels() {
                self.db.prepare_cached(sql)?.execute((scope, kind as u8, label, id))?;
            }
            for term in turn.prompt_terms() {
                *self.prompt_terms.entry((scope, term)).or_default() -= 1;
            }
        }
        self.db.execute("DELETE FROM turns WHERE log = ? AND number >= ?", (log, from))?;
        passages::delete(&self.db, log, from)
    }

    pub fn commit(self) -> Result<()> {
        let changes: BTreeMap<_, _> =
            self.prompt_terms.into_iter().filter(|(_, it)| *it != 0).collect();
        for ((scope, term), change) in changes {
            let sql = "INSERT INTO prompt_terms VALUES (?1, ?2, ?3)
                ON CONFLICT DO UPDATE SET prompts = prompts + ?3";
            self.db.prepare_cached(sql)?.execute((scope, &term, change))?;
            if change < 0 {
                let sql = "DELETE FROM prompt_terms WHERE scope = ? AND term = ? AND prompts <= 0";
                self.db.prepare_cached(sql)?.execute((scope, &term))?;
            }
        }
        // Until FTS5 merges its segments, the words of a deleted log are still in them.
        if self.has_lost_logs {
            self.db.execute("INSERT INTO terms (terms) VALUES ('optimize')", [])?;
        }
        self.db.execute_batch("COMMIT")?;
        drop(self.db);
        if self.is_draft { self.file.publish_draft() } else { Ok(()) }
    }
}

impl Prepared {
    fn new(scope: ScopeKey, new: NewTurn) -> Self {
        let turn = &new.turn;
        let texts = turn.steps.iter().flat_map(Step::texts);
        Self {
            steps: serde_json::to_string(&turn.steps).unwrap_or_default(),
            cut: Cut { place: turn.number, ..Cut::new(scope, Role::Turn, texts, turn.said) },
            labels: turn.labels(),
            prompt_terms: turn.prompt_terms(),
            new,
        }
    }
}
