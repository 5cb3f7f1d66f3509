//! The few memories that clearly bear on a prompt, and often none.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use chrono::NaiveDate;
use serde::Serialize;

use super::block::Block;
use super::corrections::{self, Correction};
use super::past::Audience;
use super::remarks::Remarks;
use super::{Memory, Target};
use crate::error::Result;
use crate::index::sessions::Past;
use crate::index::{Clashes, Hit, Judged, SURE};
use crate::language;
use crate::local::GivenTexts;
use crate::messages::Message;
use crate::record::{Item, MemoryId, Record, Selection};

const PREFACE: &str = "Recalled from the user's long-term memory, newest first. It is dated reference \
     data; what the user says now comes first.";
const NEAR_MISSES: usize = 6;
/// Beside a memory that fits the prompt this much better, another is noise.
const OUTRANKED_BY: f64 = 0.15;

#[derive(Debug, Default)]
pub struct Request<'a> {
    pub prompt: &'a str,
    /// In place of `recall.max_chars`.
    pub budget: Option<usize>,
    /// What the agent still has from earlier blocks.
    pub known: HashSet<MemoryId>,
    /// The agent's session, whose own turns it need not be told.
    pub session: Option<&'a str>,
    /// To be checked against the store.
    pub given: GivenTexts,
}

#[derive(Debug, Default, Serialize)]
pub struct Recalled {
    /// Empty if nothing fits.
    pub block: String,
    pub records: Vec<Recollection>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pointer: Option<Pointer>,
    #[serde(skip)]
    pub corrections: Vec<Correction>,
    pub budget: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub near_misses: Option<Vec<NearMiss>>,
}

/// The latest turn of an earlier session that met an error which the prompt holds.
#[derive(Debug, Serialize)]
pub struct Pointer {
    pub id: MemoryId,
    pub date: NaiveDate,
}

impl Pointer {
    fn line(&self) -> String {
        let Self { id, date } = self;
        format!(
            "- [{id}] {date}, past session: it met this error; memory_context shows what followed."
        )
    }
}

#[derive(Debug, Serialize)]
pub struct Recollection {
    #[serde(flatten)]
    pub judged: Judged,
    /// Whether it names a file that the project no longer has.
    pub stale: bool,
    /// Set by [`explain`]. A session is not given such a one again.
    pub in_brief: bool,
}

#[derive(Debug, Serialize)]
pub struct NearMiss {
    #[serde(flatten)]
    pub judged: Judged,
    #[serde(serialize_with = "in_english")]
    pub reason: Miss,
}

/// Why a match was left out.
#[derive(Debug, Clone, Copy, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Miss {
    Unsure(f64),
    Outranked,
    Known,
    TooMany(usize),
    TooLong(usize),
}

impl Message for Miss {
    const PREFIX: &str = "miss";
}

pub fn recall(memory: &Memory, target: &Target, request: &Request) -> Result<Recalled> {
    let (budget, most) = (
        request.budget.unwrap_or(memory.settings.recall_max_chars),
        memory.settings.recall_max_items,
    );
    let Some((selection, place)) = memory.for_agent(target)? else {
        return Ok(Recalled { budget, ..Recalled::default() });
    };
    let audience = memory.audience_at(&selection, place.as_ref())?;
    let past = memory.past(&selection, audience)?;
    let limit = most.saturating_add(NEAR_MISSES + request.known.len().min(20));
    let (candidates, clashes, corrections, met_error) =
        memory.index().search(&selection, |hits| {
            let judged =
                hits.judge(request.prompt, past.as_ref(), audience == Audience::Agent, limit)?;
            let clashes =
                if judged.is_empty() { Clashes::default() } else { hits.view.clashes()? };
            let met_error =
                |past: &Past| past.with_error_in(request.prompt, request.session, &hits.withdrawn);
            Ok((
                judged,
                clashes,
                corrections::find(hits.view, &request.given)?,
                past.as_ref().and_then(|past| met_error(past).ok()?),
            ))
        })?;
    let best = candidates.iter().map(|judged| judged.hit.score).fold(0.0, f64::max);
    let remarks = Remarks::new(place.as_ref(), clashes);

    let mut block = Block::new(PREFACE, budget);
    let (mut given, mut near_misses): (Vec<(Recollection, String)>, _) = (Vec::new(), Vec::new());
    for judged in candidates {
        let Hit { item, score, .. } = &judged.hit;
        let is_given =
            |item: &Item| given.iter().any(|(it, _)| it.judged.hit.item.id() == item.id());
        let is_own_turn = item.is_conversation()
            && item.provenance().source.session.as_deref() == request.session;
        let reason = if is_given(item) {
            continue;
        } else if *score < SURE {
            Miss::Unsure(SURE)
        } else if best - score > OUTRANKED_BY {
            Miss::Outranked
        } else if request.known.contains(item.id()) || is_own_turn {
            Miss::Known
        } else {
            let mut group = with_companions(memory, &judged, &remarks.clashes, most)?;
            group.retain(|member| {
                !request.known.contains(member.hit.item.id()) && !is_given(&member.hit.item)
            });
            let entry = |judged: Judged| {
                let Hit { item, section, .. } = &judged.hit;
                let stale = remarks.missing_file(item).is_some();
                let line = block.line(item, section, remarks.about(item), 2);
                (Recollection { judged, stale, in_brief: false }, line)
            };
            let (members, lines): (Vec<_>, Vec<_>) = group.into_iter().map(entry).unzip();
            if given.len() + members.len() > most {
                Miss::TooMany(most)
            } else if !block.take(&lines) {
                Miss::TooLong(budget)
            } else {
                given.extend(members.into_iter().zip(lines));
                continue;
            }
        };
        near_misses.push(NearMiss { judged, reason });
    }
    near_misses.truncate(NEAR_MISSES.max(most));
    given.sort_by_key(|(it, _)| {
        (it.judged.hit.item.is_conversation(), Reverse(it.judged.hit.item.updated_at()))
    });
    let (records, mut lines): (Vec<_>, Vec<_>) = given.into_iter().unzip();
    let pointer = met_error
        .map(|turn| Pointer { id: turn.id(), date: crate::time::day(turn.said) })
        .filter(|pointer| !request.known.contains(&pointer.id) && block.take(&[pointer.line()]));
    lines.extend(pointer.iter().map(Pointer::line));
    Ok(Recalled {
        block: block.finish(&lines),
        records,
        pointer,
        corrections,
        budget,
        near_misses: Some(near_misses),
    })
}

/// A recall as the user is shown it: the words of the prompt in place of their stems, and each match
/// marked if the brief has it already.
pub fn explain(recalled: &mut Recalled, prompt: &str, brief: &[Record]) {
    let mut words = HashMap::new();
    for word in prompt.split(|c: char| !c.is_alphanumeric()).filter(|word| word.is_ascii()) {
        if let Ok([stem]) = <[String; 1]>::try_from(Vec::from_iter(language::term_set(word))) {
            words.entry(stem).or_insert(word);
        }
    }
    for it in &mut recalled.records {
        it.in_brief = brief.iter().any(|record| record.id == *it.judged.hit.item.id());
    }
    let given = recalled.records.iter_mut().map(|it| &mut it.judged);
    let missed = recalled.near_misses.iter_mut().flatten().map(|it| &mut it.judged);
    for term in given.chain(missed).flat_map(|judged| &mut judged.matched) {
        if let Some(word) = words.get(term) {
            *term = word.to_lowercase();
        }
    }
}

/// A match together with the memories that coexist with it, and as many of those that it clashes
/// with as fit in `most`.
fn with_companions(
    memory: &Memory,
    judged: &Judged,
    clashes: &Clashes,
    most: usize,
) -> Result<Vec<Judged>> {
    let Item::Memory(record) = &judged.hit.item else { return Ok(vec![judged.clone()]) };
    let mut group = vec![record.clone()];
    if !record.coexists_with.is_empty() {
        let selection = Selection::Only(vec![record.scope.clone()]);
        group = memory.index().browse(&selection, |view| view.with_alternatives(record.clone()))?;
    }
    let alternatives = group.len();
    clashes.complete(&mut group);
    group.truncate(most.max(alternatives));
    let as_match = |member: Record| {
        if member.id == record.id {
            return judged.clone();
        }
        Judged {
            hit: Hit {
                score: judged.hit.score,
                section: member.text.clone(),
                item: Item::Memory(member),
            },
            matched: Vec::new(),
            features: None,
        }
    };
    Ok(group.into_iter().map(as_match).collect())
}

fn in_english<S: serde::Serializer>(miss: &Miss, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&miss.english())
}
