//! What a query has found, and what narrows it.

use serde::Serialize;

use super::item_in;
use super::matching::{self, Matches, Reach};
use super::passages::Passage;
use super::rank::{self, Scored};
use super::view::View;
use super::withdrawn::Withdrawn;
use crate::error::Result;
use crate::record::Item;
use crate::store::Store;
use crate::time::Time;

/// A memory or a turn that matches.
#[derive(Debug, Clone, Serialize)]
pub struct Hit {
    #[serde(flatten)]
    pub item: Item,
    /// From 0 to 1.
    pub score: f64,
    /// The part of its text that matched.
    #[serde(skip)]
    pub section: String,
}

impl Hit {
    pub(super) fn new(item: Item, score: f64, section: String) -> Self {
        Self { item, score: (score * 1000.0).round() / 1000.0, section }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Query<'a> {
    pub words: &'a str,
    pub limit: usize,
    /// Only what was said in this agent's sessions.
    pub agent: Option<&'a str>,
    pub since: Option<Time>,
    pub before: Option<Time>,
}

impl<'a> Query<'a> {
    pub fn new(words: &'a str, limit: usize) -> Self {
        Self { words, limit, ..Self::default() }
    }

    pub fn covers(&self, said: Time) -> bool {
        self.since.is_none_or(|since| said >= since) && self.before.is_none_or(|end| said < end)
    }

    pub fn takes(&self, item: &Item) -> bool {
        self.covers(item.updated_at())
            && (self.agent.is_none() || item.provenance().source.agent.as_deref() == self.agent)
    }
}

/// Searches the store.
pub struct Hits<'a> {
    pub view: &'a View<'a>,
    pub withdrawn: Withdrawn<'a>,
}

impl<'a> Hits<'a> {
    pub fn new(view: &'a View<'a>, store: &'a Store) -> Self {
        Self { view, withdrawn: Withdrawn::new(view, store) }
    }

    /// The best matches among the memories in force.
    pub fn memories(&self, query: &Query) -> Result<Vec<Hit>> {
        let (db, scopes) = (self.view.db, self.view.keys());
        let matches = matching::find(db, &scopes, query.words, Reach::Memories)?;
        self.best(&matches, rank::memories(&matches), query)
    }

    pub fn captured_turns(&self, query: &Query) -> Result<Vec<Hit>> {
        let (db, scopes) = (self.view.db, self.view.keys());
        let matches = matching::find(db, &scopes, query.words, Reach::Turns)?;
        self.best(&matches, rank::turns(db, &scopes, &matches)?, query)
    }

    fn best(&self, matches: &Matches, ranked: Vec<Scored>, query: &Query) -> Result<Vec<Hit>> {
        let mut best = Vec::new();
        for Scored { passage, score } in ranked {
            let passage = &matches.passages[passage];
            if best.len() == query.limit {
                break;
            } else if query.covers(passage.said) {
                best.extend(self.of(passage, score)?.filter(|hit| query.takes(&hit.item)));
            }
        }
        Ok(best)
    }

    /// `None` for a turn that has been withdrawn.
    pub(super) fn of(&self, passage: &Passage, score: f64) -> Result<Option<Hit>> {
        let sql = "SELECT record, kind FROM files WHERE id = ?";
        let file = self.view.db.prepare_cached(sql)?.query_row([passage.file], item_in)?;
        let section = file.text().get(passage.span.clone()).ok_or(rusqlite::Error::InvalidQuery)?;
        let section = section.trim().to_owned();
        let item = match file {
            Item::Capture(capture) => {
                let turn = capture.into_turn(passage.span.clone(), passage.said);
                if self.withdrawn.covers(&turn)? {
                    return Ok(None);
                }
                Item::Turn(turn)
            }
            memory => memory,
        };
        Ok(Some(Hit::new(item, score, section)))
    }
}
