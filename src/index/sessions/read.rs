//! Looks up turns in the session index.

use std::cmp::Reverse;
use std::path::Path;

use rusqlite::{Connection, OptionalExtension, Params};

use super::file::IndexFile;
use super::turn::PastTurn;
use crate::error::Result;
use crate::index::ScopeKey;
use crate::index::withdrawn::Withdrawn;
use crate::record::{Scope, Selection};
use crate::time::{self, Time};

pub const SELECT_TURN: &str =
    "SELECT turns.id AS id, scope, name, agent, session, path, number, said,
    ended, branch, is_typed, is_for_agents, steps
    FROM turns CROSS JOIN logs ON logs.id = log CROSS JOIN scopes ON scopes.id = scope";
/// Of the latest turns, so many may have been withdrawn before the search is given up.
const MAX_TRIED: u32 = 20;

/// The turns of some scopes, as they stood at one moment.
pub struct Past {
    pub(super) db: Connection,
    pub(super) scopes: Vec<ScopeKey>,
    is_for_agent: bool,
}

impl Past {
    /// `None` if there is no index that is of use.
    pub fn open(file: &IndexFile, selection: &Selection, is_for_agent: bool) -> Option<Self> {
        let db = file.open()?;
        db.execute_batch("BEGIN").ok()?;
        let mut scopes = Vec::new();
        for row in db
            .prepare("SELECT id, name FROM scopes")
            .ok()?
            .query_map([], |it| it.try_into())
            .ok()?
        {
            let (key, name): (ScopeKey, String) = row.ok()?;
            scopes.extend(selection.contains(&Scope::of_folder(&name)).then_some(key));
        }
        Some(Self { db, scopes, is_for_agent })
    }

    /// `None` if it may not be given: it has been withdrawn, or its log has gone since the last sync.
    pub(super) fn turn(&self, id: i64, withdrawn: &Withdrawn) -> Result<Option<PastTurn>> {
        let read = |row: &rusqlite::Row| Ok((turn_in(row)?, row.get("scope")?, row.get("path")?));
        let mut select = self.db.prepare_cached(&format!("{SELECT_TURN} WHERE turns.id = ?"))?;
        let (turn, scope, log): (PastTurn, ScopeKey, String) = select.query_row([id], read)?;
        let is_given = self.scopes.contains(&scope)
            && (turn.is_for_agents || !self.is_for_agent)
            && Path::new(&log).exists()
            && !withdrawn.covers(&turn.as_turn())?;
        Ok(is_given.then_some(turn))
    }

    pub(super) fn ids(&self, sql: &str, values: impl Params) -> Result<Vec<i64>> {
        let mut select = self.db.prepare_cached(sql)?;
        Ok(select.query_map(values, |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    fn turns(&self, ids: &[i64], withdrawn: &Withdrawn) -> Result<Vec<PastTurn>> {
        ids.iter().filter_map(|&id| self.turn(id, withdrawn).transpose()).collect()
    }

    pub fn scopes_with_turns(&self) -> Result<Vec<Scope>> {
        let sql = "SELECT name FROM scopes JOIN totals ON scope = id WHERE passages > 0 AND id = ?";
        let read = |row: &rusqlite::Row| Ok(Scope::of_folder(row.get_ref(0)?.as_str()?));
        let mut select = self.db.prepare(sql)?;
        let name = |key| select.query_row([key], read).optional().transpose();
        Ok(self.scopes.iter().filter_map(name).collect::<Result<_, _>>()?)
    }

    /// A turn between those before and after it. Empty if there is no such turn.
    pub fn around(
        &self,
        handle: &str,
        number: u32,
        withdrawn: &Withdrawn,
    ) -> Result<Vec<PastTurn>> {
        let sql = "SELECT turns.id FROM logs JOIN turns ON log = logs.id
            WHERE handle = lower(?1) AND number BETWEEN ?2 - 1 AND ?2 + 1 ORDER BY number";
        let turns = self.turns(&self.ids(sql, (handle, number))?, withdrawn)?;
        Ok(if turns.iter().any(|turn| turn.number == number) { turns } else { Vec::new() })
    }

    /// Up to `count` turns at the end of the latest session in which a person typed, newest first.
    /// A turn whose branch is not known counts for any.
    pub fn latest(
        &self,
        branch: Option<&str>,
        except_session: Option<&str>,
        count: u32,
        withdrawn: &Withdrawn,
    ) -> Result<Vec<PastTurn>> {
        let on_branch = if branch.is_some() { "branch = ?2" } else { "?2 = ''" };
        let sql = format!(
            "SELECT turns.id, ended FROM turns CROSS JOIN logs ON logs.id = log
             WHERE scope = ?1 AND {on_branch} AND is_typed AND session IS NOT ?3
             ORDER BY ended DESC LIMIT {MAX_TRIED}"
        );
        let mut latest: Vec<(i64, i64)> = Vec::new();
        for scope in &self.scopes {
            for branch in branch.into_iter().chain([""]) {
                let mut select = self.db.prepare_cached(&sql)?;
                let rows = select.query_map((scope, branch, except_session), |it| it.try_into())?;
                latest.extend(rows.collect::<Result<Vec<(i64, i64)>, _>>()?);
            }
        }
        latest.sort_by_key(|&(id, ended)| Reverse((ended, id)));
        let mut turns: Vec<PastTurn> = Vec::new();
        for (id, _) in latest {
            let is_same_session =
                |it: &PastTurn| turns.first().is_none_or(|last| last.session == it.session);
            turns.extend(self.turn(id, withdrawn)?.filter(is_same_session));
            if turns.len() == count as usize {
                break;
            }
        }
        Ok(turns)
    }

    /// How many typed prompts hold a term. The empty one counts them all.
    pub fn prompts_with(&self, term: &str) -> Result<u32> {
        let sql = "SELECT prompts FROM prompt_terms WHERE scope = ? AND term = ?";
        let mut select = self.db.prepare_cached(sql)?;
        let in_scope =
            |scope| select.query_row((scope, term), |row| row.get::<_, u32>(0)).optional();
        self.scopes.iter().map(in_scope).map(|count| Ok(count?.unwrap_or_default())).sum()
    }

    /// The turns in which a command failed, and then worked with a small change. Oldest first.
    pub fn mending_turns(&self) -> Result<Vec<PastTurn>> {
        let sql = format!("{SELECT_TURN} WHERE scope = ? AND has_mend");
        let mut turns = Vec::new();
        for scope in &self.scopes {
            let mut select = self.db.prepare_cached(&sql)?;
            turns.extend(select.query_map([scope], turn_in)?.collect::<Result<Vec<_>, _>>()?);
        }
        turns.sort_by_key(|turn| turn.said);
        Ok(turns)
    }

    /// When a form of command last worked.
    pub fn last_worked(&self, form: i64) -> Result<Option<Time>> {
        let mut times = Vec::new();
        for scope in &self.scopes {
            times.extend(
                self.ids("SELECT said FROM worked WHERE scope = ? AND form = ?", (scope, form))?,
            );
        }
        Ok(times.into_iter().max().map(time::from_millis))
    }
}

/// From a row of [`SELECT_TURN`].
pub fn turn_in(row: &rusqlite::Row) -> rusqlite::Result<PastTurn> {
    let steps = serde_json::from_str(row.get_ref("steps")?.as_str()?);
    Ok(PastTurn {
        scope: Scope::of_folder(row.get_ref("name")?.as_str()?),
        agent: row.get("agent")?,
        session: row.get("session")?,
        number: row.get("number")?,
        said: time::from_millis(row.get("said")?),
        ended: time::from_millis(row.get("ended")?),
        branch: Some(row.get::<_, String>("branch")?).filter(|branch| !branch.is_empty()),
        is_typed: row.get("is_typed")?,
        is_for_agents: row.get("is_for_agents")?,
        steps: steps.map_err(|_| rusqlite::Error::InvalidQuery)?,
    })
}
