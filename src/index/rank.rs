//! Orders the results of a search by BM25, with statistics from the searched scopes alone.

use foldhash::{HashMap, HashSet};
use rusqlite::Connection;

use super::ScopeKey;
use super::matching::Matches;
use super::passages::Passage;
use crate::error::Result;
use crate::language::Form;

const SATURATION: f64 = 1.2;
const LENGTH_WEIGHT: f64 = 0.75;
const PAIR_WEIGHT: f64 = 0.5;
/// For two words that stand together as they do in the query.
const PHRASE_WEIGHT: f64 = 0.25;
/// A turn's subject shows in the turns beside it and in its whole session. With its own text these
/// sum to less than 1.
const OWN_WEIGHT: f64 = 0.4;
const NEIGHBOUR_WEIGHT: f64 = 0.05;
const SESSION_WEIGHT: f64 = 0.4;

fn idf(count: usize, among: usize) -> f64 {
    (1.0 + (among as f64 - count as f64 + 0.5) / (count as f64 + 0.5)).ln()
}

fn saturated(count: f64, relative_length: f64) -> f64 {
    count * (SATURATION + 1.0)
        / (count + SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * relative_length))
}

#[derive(Clone, Copy)]
pub struct Scored {
    pub passage: usize,
    pub score: f64,
}

/// Best first, and of equals the later.
pub fn sort(scored: &mut [Scored], passages: &[Passage]) {
    let age = |scored: &Scored| (passages[scored.passage].said, passages[scored.passage].id);
    scored.sort_by(|one, other| other.score.total_cmp(&one.score).then(age(other).cmp(&age(one))));
}

/// The memories that match, best first. Each appears once, by its best section.
pub fn memories(matches: &Matches) -> Vec<Scored> {
    let (scores, query_weight) = passage_scores(matches);
    let mut ranked = ranked(scores, query_weight, &matches.passages);
    let mut seen = HashSet::default();
    ranked.retain(|scored| seen.insert(matches.passages[scored.passage].file));
    ranked
}

/// The turns that match, best first.
pub fn turns(db: &Connection, scopes: &[ScopeKey], matches: &Matches) -> Result<Vec<Scored>> {
    let passages = &matches.passages;
    if passages.is_empty() {
        return Ok(Vec::new());
    }
    let (own, query_weight) = passage_scores(matches);
    let by_place: HashMap<(i64, u32), f64> =
        passages.iter().zip(&own).map(|(turn, &score)| ((turn.file, turn.place), score)).collect();
    let sessions = session_scores(matches, &session_lengths(db, scopes)?);
    let in_context = |(turn, own): (&Passage, f64)| {
        let beside = [turn.place.wrapping_sub(1), turn.place.wrapping_add(1)];
        let neighbours: f64 = beside.iter().filter_map(|&it| by_place.get(&(turn.file, it))).sum();
        OWN_WEIGHT * own
            + NEIGHBOUR_WEIGHT * neighbours
            + SESSION_WEIGHT * sessions.get(&turn.file).unwrap_or(&0.0)
    };
    Ok(ranked(passages.iter().zip(own).map(in_context).collect(), query_weight, passages))
}

/// With scores from 0 to 1.
fn ranked(scores: Vec<f64>, query_weight: f64, passages: &[Passage]) -> Vec<Scored> {
    let scale = |(passage, score): (usize, f64)| Scored {
        passage,
        score: 1.0 - (-2.0 * score / query_weight).exp(),
    };
    let mut ranked: Vec<Scored> = scores.into_iter().enumerate().map(scale).collect();
    sort(&mut ranked, passages);
    ranked
}

/// For each passage, and the sum of the IDFs of the whole query.
fn passage_scores(matches: &Matches) -> (Vec<f64>, f64) {
    let Matches { passages, terms, searched, total_length, .. } = matches;
    let mean_length = total_length.max(1.0) / *searched as f64;
    let (mut own, mut query_weight) = (vec![0.0; passages.len()], 0.0);
    for (number, term) in terms.iter().enumerate() {
        let weight = idf(term.in_text.len().max(term.in_dates.len()).max(1), *searched);
        // A pair's two characters have been counted already.
        let weight = if term.form == Form::Pair { weight * PAIR_WEIGHT } else { weight };
        query_weight += weight;
        let in_text = term.in_text.iter().map(|it| (it.passage, it.positions.len() as f64));
        let is_only_in_date = |passage: &&usize| {
            term.in_text.binary_search_by_key(*passage, |it| it.passage).is_err()
        };
        for (passage, count) in in_text
            .chain(term.in_dates.iter().filter(is_only_in_date).map(|&passage| (passage, 1.0)))
        {
            own[passage] += weight * saturated(count, passages[passage].length / mean_length);
        }
        for passage in matches.in_phrase(number) {
            own[passage] += weight * PHRASE_WEIGHT;
        }
    }
    (own, query_weight)
}

fn session_lengths(db: &Connection, scopes: &[ScopeKey]) -> Result<HashMap<i64, f64>> {
    let sql = "SELECT file, length FROM session_lengths WHERE scope = ? AND length > 0";
    let (mut select, mut lengths) = (db.prepare_cached(sql)?, HashMap::default());
    for scope in scopes {
        for session in select.query_map([scope], |row| <(i64, f64)>::try_from(row))? {
            let (file, length) = session?;
            *lengths.entry(file).or_default() += length;
        }
    }
    Ok(lengths)
}

/// BM25 over whole sessions.
fn session_scores(matches: &Matches, lengths: &HashMap<i64, f64>) -> HashMap<i64, f64> {
    let Matches { passages, terms, .. } = matches;
    let mean_length = lengths.values().sum::<f64>().max(1.0) / lengths.len() as f64;
    let mut scores = HashMap::default();
    for term in terms.iter().filter(|_| !lengths.is_empty()) {
        let mut counts = HashMap::<i64, f64>::default();
        let in_text = term.in_text.iter().map(|it| (it.passage, it.positions.len() as f64));
        for (passage, count) in in_text.chain(term.in_dates.iter().map(|&passage| (passage, 1.0))) {
            *counts.entry(passages[passage].file).or_default() += count;
        }
        for (file, &count) in &counts {
            let relative_length = lengths.get(file).unwrap_or(&0.0) / mean_length;
            *scores.entry(*file).or_default() +=
                idf(counts.len(), lengths.len()) * saturated(count, relative_length);
        }
    }
    scores
}
