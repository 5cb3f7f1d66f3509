//! Lists memories.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use chrono::NaiveDate;

use super::{Memory, Target, unshared};
use crate::error::Result;
use crate::index::{Card, Catalogue, Query};
use crate::record::{Kind, Record, Scope, Selection, Skill, Status};
use crate::time;

#[derive(Debug, Default)]
pub struct Filter {
    /// `None` takes every status. `Active` takes only what has not expired.
    pub status: Option<Status>,
    pub kind: Option<Kind>,
    pub tags: Vec<String>,
    /// Last said at this time, or later.
    pub since: Option<time::Time>,
}

impl Filter {
    pub fn takes(&self, record: &Record, now: time::Time) -> bool {
        let has_tag = |tag: &String| {
            record.tags.iter().any(|own| own.to_lowercase() == tag.trim().to_lowercase())
        };
        self.takes_state(record.status, record.is_in_force(now), record.kind)
            && self.tags.iter().all(has_tag)
            && Some(record.updated_at) >= self.since
    }

    /// A skill has no type and no tags.
    pub fn takes_skill(&self, skill: &Skill) -> bool {
        self.kind.is_none()
            && self.tags.is_empty()
            && self.status.is_none_or(|wanted| skill.status == wanted)
    }

    fn takes_state(&self, status: Status, is_in_force: bool, kind: Kind) -> bool {
        self.status.is_none_or(|wanted| {
            if wanted == Status::Active { is_in_force } else { status == wanted }
        }) && self.kind.is_none_or(|wanted| kind == wanted)
    }
}

/// Newest first, with the files in those scopes that could not be read.
pub fn list(memory: &Memory, target: &Target, filter: &Filter) -> Result<Catalogue> {
    let mut catalogue = stored(memory, target, filter)?;
    if filter.status != Some(Status::Active) {
        let set_aside =
            unshared::all(memory, &memory.readable(target)?)?.into_iter().map(|it| it.shown);
        catalogue.records.extend(set_aside.filter(|record| filter.takes(record, time::now())));
        catalogue.records.sort_by_key(|record| Reverse(record.updated_at));
    }
    Ok(catalogue)
}

/// As [`list`], without what a purge has set aside.
pub(super) fn stored(memory: &Memory, target: &Target, filter: &Filter) -> Result<Catalogue> {
    let mut catalogue = memory.index().catalogue(&memory.readable(target)?)?;
    let now = time::now();
    catalogue.records.retain(|record| filter.takes(record, now));
    catalogue.records.sort_by_key(|record| Reverse(record.updated_at));
    Ok(catalogue)
}

/// One page of the memories in exactly these scopes, and how many there are in all. A query may end
/// in half a word. Without one, the newest come first. The filter's tags and date, and
/// the query's limit, play no part.
pub fn page(
    memory: &Memory,
    selection: &Selection,
    filter: &Filter,
    query: &Query,
    range: Range<usize>,
) -> Result<(Vec<Record>, usize)> {
    let now = time::now();
    memory.index().browse(selection, |view| {
        let mut cards = view.cards()?;
        cards.retain(|card| filter.takes_state(card.status, card.is_in_force(now), card.kind));
        cards.sort_by_key(|card| Reverse(card.updated));
        cards.retain(|card| query.covers(time::from_millis(card.updated)));
        if let Some(agent) = query.agent {
            view.narrow_to_agent(&mut cards, agent)?;
        }
        if !query.words.trim().is_empty() {
            view.narrow(&mut cards, query.words)?;
        }
        let records = cards.iter().take(range.end).skip(range.start).map(|card| view.record(card));
        Ok((records.collect::<Result<_>>()?, cards.len()))
    })
}

#[derive(Debug, Default, Clone, Copy)]
pub struct Tally {
    pub all: usize,
    pub in_force: usize,
    pub waiting: usize,
}

/// How many memories each scope has.
pub fn tally(memory: &Memory, selection: &Selection) -> Result<BTreeMap<Scope, Tally>> {
    let now = time::now();
    let count = |cards: &[Card]| {
        let in_force = cards.iter().filter(|card| card.is_in_force(now)).count();
        let waiting = cards.iter().filter(|card| card.status.awaits_review()).count();
        (cards[0].scope.clone(), Tally { all: cards.len(), in_force, waiting })
    };
    memory.index().browse(selection, |view| {
        let mut tallies: BTreeMap<_, _> =
            view.cards()?.chunk_by(|one, other| one.scope == other.scope).map(count).collect();
        for clash in view.clashes()?.0 {
            tallies.entry(clash.newer.scope).or_default().waiting += 1;
        }
        Ok(tallies)
    })
}

/// How many memories came into the store on each local day.
pub fn learned_by_day(memory: &Memory, since: NaiveDate) -> Result<BTreeMap<NaiveDate, u64>> {
    let arrivals = memory.store.arrivals(since)?.into_iter();
    Ok(arrivals.map(|(day, files)| (day, files.len() as u64)).collect())
}
