//! The memories of some scopes as a list, without reading them whole.

use std::collections::{BTreeSet, HashSet};

use rusqlite::{Connection, ToSql};

use super::matching::Reach;
use super::{Broken, CAPTURE, ScopeKey, item_in, matching, rank};
use crate::error::Result;
use crate::record::{Channel, Item, Kind, MemoryId, Record, Scope, Status};
use crate::time::{self, Time};

/// What a list needs to know of a memory. Reading one costs a thirtieth of reading its record.
#[derive(Debug, Clone)]
pub struct Card<'a> {
    file: i64,
    pub scope: &'a Scope,
    pub status: Status,
    pub kind: Kind,
    /// In epoch milliseconds, like the other times.
    pub created: i64,
    pub updated: i64,
    expires: Option<i64>,
    pub pinned: bool,
    pub importance: Option<u8>,
    pub is_agents_finding: bool,
    /// Whether its text forbids something.
    pub prohibits: bool,
    /// In how many it was said.
    pub sessions: u32,
    /// The length of its text.
    pub chars: u32,
}

impl Card<'_> {
    pub fn is_in_force(&self, now: Time) -> bool {
        self.status.is_in_force(self.expires.map(time::from_millis), now)
    }
}

/// One snapshot of the index, for some scopes.
pub struct View<'a> {
    pub(super) db: &'a Connection,
    pub(super) scopes: &'a [(ScopeKey, Scope)],
}

impl<'a> View<'a> {
    pub(super) fn keys(&self) -> Vec<ScopeKey> {
        self.scopes.iter().map(|(key, _)| *key).collect()
    }

    /// A card for every memory, whatever its status.
    pub fn cards(&self) -> Result<Vec<Card<'a>>> {
        let mut select = self.db.prepare_cached(
            "SELECT id, status, kind, created, updated, expires, pinned, importance, is_finding,
             prohibits, sessions, chars
             FROM files INDEXED BY cards WHERE scope = ? AND kind != ?",
        )?;
        let mut cards = Vec::new();
        for (key, scope) in self.scopes {
            let mut rows = select.query((key, CAPTURE))?;
            while let Some(row) = rows.next()? {
                cards.push(Card {
                    file: row.get(0)?,
                    scope,
                    status: Status::from_repr(row.get(1)?).unwrap_or_default(),
                    kind: Kind::from_repr(row.get(2)?).unwrap_or_default(),
                    created: row.get(3)?,
                    updated: row.get(4)?,
                    expires: row.get(5)?,
                    pinned: row.get(6)?,
                    importance: row.get(7)?,
                    is_agents_finding: row.get(8)?,
                    prohibits: row.get(9)?,
                    sessions: row.get(10)?,
                    chars: row.get(11)?,
                });
            }
        }
        Ok(cards)
    }

    pub fn record(&self, card: &Card) -> Result<Record> {
        let mut select = self.db.prepare_cached("SELECT record, kind FROM files WHERE id = ?")?;
        Ok(select
            .query_row([card.file], item_in)?
            .into_memory()
            .ok_or(rusqlite::Error::InvalidQuery)?)
    }

    /// Keeps the cards that match a query which may end in half a word. Those that hold all of it
    /// come first, each group by rank and then as it was.
    pub fn narrow(&self, cards: &mut Vec<Card>, query: &str) -> Result<()> {
        let matches = matching::find(self.db, &self.keys(), query, Reach::Memories)?;
        let ranked = rank::memories(&matches).into_iter().map(|it| &matches.passages[it.passage]);
        let places: foldhash::HashMap<i64, usize> = ranked.map(|it| it.file).zip(0..).collect();

        let query = query.to_lowercase();
        let wanted: Vec<_> = query.split_whitespace().map(memchr::memmem::Finder::new).collect();
        let mut select = self.db.prepare_cached("SELECT file, words FROM words")?;
        let (mut rows, mut whole) = (select.query([])?, foldhash::HashSet::default());
        while let Some(row) = rows.next()? {
            let words = row.get_ref(1)?.as_bytes().map_err(rusqlite::Error::from)?;
            if wanted.iter().all(|word| word.find(words).is_some()) {
                whole.insert(row.get::<_, i64>(0)?);
            }
        }
        cards.retain(|card| whole.contains(&card.file) || places.contains_key(&card.file));
        cards.sort_by_cached_key(|card| {
            (!whole.contains(&card.file), *places.get(&card.file).unwrap_or(&usize::MAX))
        });
        Ok(())
    }

    /// Keeps the cards of what was said in one agent's sessions.
    pub fn narrow_to_agent(&self, cards: &mut Vec<Card>, agent: &str) -> Result<()> {
        let sql = "SELECT id FROM files WHERE record ->> '$.source.agent' = ?";
        let mut select = self.db.prepare(sql)?;
        let files: HashSet<i64> =
            select.query_map([agent], |row| row.get(0))?.collect::<Result<_, _>>()?;
        cards.retain(|card| files.contains(&card.file));
        Ok(())
    }

    /// Every memory, whatever its status.
    pub fn memories(&self) -> Result<Vec<Record>> {
        self.select("true", &[])
    }

    /// Every memory and capture.
    pub fn everything(&self) -> Result<Vec<Item>> {
        self.items("true", &[])
    }

    /// The files of captured turns.
    pub fn captures(&self) -> Result<Vec<Item>> {
        self.items("kind = ?", &[&CAPTURE])
    }

    /// The memories that have been superseded or archived.
    pub(super) fn retired(&self) -> Result<Vec<Record>> {
        let [first, second] = [Status::Superseded as u8, Status::Archived as u8];
        self.select("status IN (?, ?)", &[&first, &second])
    }

    /// Whatever their status.
    pub fn pitfalls(&self) -> Result<Vec<Record>> {
        let condition = "kind = ? AND instr(record, 'pitfalls')";
        let mut records = self.select(condition, &[&(Kind::Observation as u8)])?;
        records.retain(|record| record.provenance.channel() == Some(Channel::Pitfalls));
        Ok(records)
    }

    /// In lower case.
    pub fn ids(&self) -> Result<HashSet<String>> {
        let mut select = self
            .db
            .prepare("SELECT memory_id FROM files WHERE scope = ? AND memory_id IS NOT NULL")?;
        let mut ids = HashSet::new();
        for key in self.keys() {
            ids.extend(
                select
                    .query_map([key], |row| row.get::<_, String>(0))?
                    .collect::<Result<Vec<_>, _>>()?,
            );
        }
        Ok(ids)
    }

    /// The ids of the active memories of each scope.
    pub fn active_ids(&self) -> Result<Vec<(&'a Scope, BTreeSet<String>)>> {
        let sql = "SELECT memory_id FROM files WHERE scope = ? AND status = ? AND kind != ?";
        let mut select = self.db.prepare(sql)?;
        let mut of_scope = |key| {
            select
                .query_map((key, Status::Active as u8, CAPTURE), |row| row.get(0))?
                .collect::<Result<_, _>>()
        };
        self.scopes.iter().map(|(key, scope)| Ok((scope, of_scope(key)?))).collect()
    }

    /// In any status.
    pub fn memory(&self, id: &str) -> Result<Option<Record>> {
        Ok(self.select("memory_id = lower(?)", &[&id])?.pop())
    }

    pub fn count_waiting(&self) -> Result<usize> {
        let mut count = self
            .db
            .prepare_cached("SELECT count(*) FROM files WHERE scope = ? AND status IN (?, ?)")?;
        let in_scope = |key: ScopeKey| {
            count.query_row((key, Status::Candidate as u8, Status::Conflicted as u8), |row| {
                row.get::<_, u32>(0)
            })
        };
        Ok(self.keys().into_iter().map(in_scope).sum::<Result<u32, _>>()? as usize)
    }

    /// The records with this path, or whose id starts so.
    pub fn named(&self, name: &str) -> Result<Vec<Item>> {
        let start = name.to_ascii_lowercase();
        let mut named = self.items("path = ?", &[&name])?;
        if !name.is_empty() {
            named.extend(self.items(
                "memory_id >= ? AND memory_id < ?",
                &[&start, &format!("{start}\u{10FFFF}")],
            )?);
        }
        named.dedup();
        Ok(named)
    }

    /// The memories that a record names, in its own scope.
    pub fn linked(&self, record: &Record, ids: &[MemoryId]) -> Result<Vec<Record>> {
        let mut linked = Vec::new();
        for id in ids {
            linked.extend(self.select("memory_id = lower(?)", &[&id.as_str()])?);
        }
        linked.retain(|other| other.scope == record.scope);
        Ok(linked)
    }

    /// The memories that have superseded a record.
    pub fn successors(&self, record: &Record) -> Result<Vec<Record>> {
        let mut naming =
            self.select("instr(record, ?)", &[&serde_json::json!(record.id).to_string()])?;
        naming.retain(|other| other.supersedes.contains(&record.id));
        Ok(naming)
    }

    /// A record first, then those in force that coexist with it, directly or through another.
    pub fn with_alternatives(&self, record: Record) -> Result<Vec<Record>> {
        let (mut group, mut at) = (vec![record], 0);
        while let Some(member) = group.get(at) {
            for other in self.linked(member, &member.coexists_with)? {
                if other.is_in_force(time::now()) && group.iter().all(|known| known.id != other.id)
                {
                    group.push(other);
                }
            }
            at += 1;
        }
        Ok(group)
    }

    pub fn broken(&self) -> Result<Vec<Broken>> {
        let mut select = self.db.prepare_cached(
            "SELECT path, fault, modified FROM files WHERE scope = ? AND fault IS NOT NULL",
        )?;
        let read = |row: &rusqlite::Row| {
            Ok(Broken {
                path: row.get(0)?,
                reason: row.get(1)?,
                since: time::from_millis(row.get(2)?),
            })
        };
        let mut broken = Vec::new();
        for key in self.keys() {
            broken.extend(select.query_map([key], read)?.collect::<Result<Vec<_>, _>>()?);
        }
        Ok(broken)
    }

    /// The memories that meet a condition.
    pub(super) fn select(&self, condition: &str, arguments: &[&dyn ToSql]) -> Result<Vec<Record>> {
        let items = self.items(&format!("{condition} AND kind != {CAPTURE}"), arguments)?;
        Ok(items.into_iter().filter_map(Item::into_memory).collect())
    }

    fn items(&self, condition: &str, arguments: &[&dyn ToSql]) -> Result<Vec<Item>> {
        let sql = format!(
            "SELECT record, kind FROM files WHERE {condition} AND scope = ? AND fault IS NULL"
        );
        let (mut select, mut records) = (self.db.prepare_cached(&sql)?, Vec::new());
        for (key, _) in self.scopes {
            let rows = select.query_map(&*[arguments, &[key]].concat(), item_in)?;
            records.extend(rows.collect::<Result<Vec<_>, _>>()?);
        }
        Ok(records)
    }
}
