//! Ranked matches: the memories in force, and then past turns.

use serde::Serialize;

use super::past::Audience;
use super::{Memory, Target};
use crate::error::{Error, Result};
pub use crate::index::Query;
use crate::index::{Broken, Hit, Hits};
use crate::record::Item;
use crate::record::Selection;
use crate::time::{self, Time};
use crate::{agents, language};

const MAX_BY_WORDS: usize = 100;
const SNIPPET_CHARS: usize = 200;

#[derive(Debug, Serialize)]
pub struct Found {
    #[serde(flatten)]
    pub hit: Hit,
    pub snippet: String,
}

/// With the files that could not be searched.
pub fn search(
    memory: &Memory,
    target: &Target,
    query: &Query,
) -> Result<(Vec<Found>, Vec<Broken>)> {
    search_scopes(memory, &memory.readable(target)?, query, Audience::User)
}

/// Up to half of the places are kept for turns, so that many weak memories hide none.
pub(super) fn search_scopes(
    memory: &Memory,
    selection: &Selection,
    query: &Query,
    audience: Audience,
) -> Result<(Vec<Found>, Vec<Broken>)> {
    let (mut hits, turns, broken) = memory.index().search(selection, |hits| {
        let turns = turn_hits(memory, hits, selection, query, audience)?;
        Ok((hits.memories(query)?, turns, hits.view.broken()?))
    })?;
    hits.truncate(query.limit - turns.len().min(query.limit / 2));
    hits.extend(turns);
    hits.truncate(query.limit);
    if memory.settings.journal_enabled {
        memory.store.local().note_search(query.words, hits.len());
    }
    Ok((with_snippets(hits, query), broken))
}

/// The memories in force that have every one of some words, or else those that have any. Best first.
pub fn memories(memory: &Memory, target: &Target, words: &str) -> Result<Vec<Item>> {
    let find = |hits: &Hits| hits.memories(&Query::new(words, MAX_BY_WORDS));
    let hits = memory.index().search(&memory.readable(target)?, find)?;
    let (whole, partial): (Vec<_>, Vec<_>) =
        hits.into_iter().map(|hit| hit.item).partition(|item| has_every_word(item, words));
    Ok(if whole.is_empty() { partial } else { whole })
}

pub fn has_every_word(item: &Item, words: &str) -> bool {
    language::term_set(words).is_subset(&language::term_set(item.text()))
}

/// Only turns, for the user.
pub fn turns(memory: &Memory, selection: &Selection, query: &Query) -> Result<Vec<Found>> {
    let find = |hits: &Hits| turn_hits(memory, hits, selection, query, Audience::User);
    Ok(with_snippets(memory.index().search(selection, find)?, query))
}

/// A turn that is both indexed and captured appears once, under the id that lasts.
fn turn_hits(
    memory: &Memory,
    hits: &Hits,
    selection: &Selection,
    query: &Query,
    audience: Audience,
) -> Result<Vec<Hit>> {
    if audience == Audience::ExcludedAgent {
        return Ok(Vec::new());
    }
    let indexed =
        memory.ask_past(selection, audience, |past| past.search(query, &hits.withdrawn))?;
    let mut turns = indexed.unwrap_or_default();
    for captured in hits.captured_turns(query)? {
        // A fork has its parent's turns with their times and numbers.
        let key = |hit: &Hit| (hit.item.updated_at(), hit.item.provenance().source.turn);
        let is_twin = |it: &&mut Hit| {
            let is_same_session = it.item.provenance().source == captured.item.provenance().source;
            let is_copy = || {
                key(it) == key(&captured)
                    && it.item.text().lines().next() == captured.item.text().lines().next()
            };
            it.item.path().is_empty() && (is_same_session || is_copy())
        };
        match turns.iter_mut().find(is_twin) {
            Some(twin) => (twin.item, twin.score) = (captured.item, twin.score.max(captured.score)),
            None => turns.push(captured),
        }
    }
    turns.sort_by(|one, other| other.score.total_cmp(&one.score));
    turns.truncate(query.limit);
    Ok(turns)
}

fn with_snippets(hits: Vec<Hit>, query: &Query) -> Vec<Found> {
    let wanted = language::Wanted::of(query.words);
    let found =
        |hit: Hit| Found { snippet: language::snippet(&hit.section, &wanted, SNIPPET_CHARS), hit };
    hits.into_iter().map(found).collect()
}

/// The end of a period. A date without a time includes that day.
pub fn parse_until(text: &str) -> Result<Time, String> {
    let is_day = !text.contains(':') && time::parse(text).is_ok();
    Ok(time::parse_past(text)? + chrono::TimeDelta::days(is_day.into()))
}

/// For a door that is given its filters as text. An empty one is none.
pub fn narrowed<'a>(query: Query<'a>, agent: &str, since: &str, until: &str) -> Result<Query<'a>> {
    fn read<T>(name: &str, text: &str, parse: fn(&str) -> Result<T, String>) -> Result<Option<T>> {
        let value = (!text.trim().is_empty()).then(|| parse(text)).transpose();
        value.map_err(|fault| Error::BadRequest(format!("{name}: {fault}")))
    }
    Ok(Query {
        agent: read("agent", agent, agents::named)?.map(|agent| agent.name()),
        since: read("since", since, time::parse_past)?,
        before: read("until", until, parse_until)?,
        ..query
    })
}
