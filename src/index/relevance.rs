//! How sure it is that a memory bears on a prompt.
//!
//! Each term gets an IDF from its [`rarity`], and each memory that shares a term a few
//! [`Features`] of their TF-IDF vectors. A logistic model makes a score of those. Its weights are
//! fitted by `scripts/bench fit`.

use serde::Serialize;

use super::hits::{Hit, Hits};
use super::matching::{self, Matches, Reach};
use super::passages::Role;
use super::rank::{self, Scored};
use super::rarity;
use super::sessions::Past;
use crate::error::Result;
use crate::language::Form;

/// From this score on, a memory is recalled.
pub const SURE: f64 = 0.5;

const BIAS: f64 = -1.55;
const WEIGHTS: Features =
    Features { cosine: 2.11, others: 3.63, coverage: 0.70, phrases: 0.44, share: 0.41 };
/// For a captured turn, which nobody chose to keep. No labels are there to fit it.
const TURN: f64 = -1.5;
/// A term that occurs in captured turns this often is no evidence for any of them.
const RARE_IN_TURNS: usize = 32;
/// Added to the squared norms, so that one shared word does not make two short texts alike.
const PROMPT_PADDING: f64 = 25.0;
const MEMORY_PADDING: f64 = 10.0;
const MAX_MATCHED: usize = 12;

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Features {
    /// Of the prompt and the memory, with the memory's length in place of its norm.
    pub cosine: f64,
    /// The same without the rarest shared term, which alone may be chance.
    pub others: f64,
    /// How much of the prompt the memory holds.
    pub coverage: f64,
    /// The log of the weight of words that stand together in both.
    pub phrases: f64,
    /// The log of its share of all that matches. It counts less the more of the prompt it holds.
    pub share: f64,
}

impl Features {
    fn logit(&self) -> f64 {
        BIAS + self.cosine * WEIGHTS.cosine
            + self.others * WEIGHTS.others
            + self.coverage * WEIGHTS.coverage
            + self.phrases * WEIGHTS.phrases
            + self.share * WEIGHTS.share
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Judged {
    #[serde(flatten)]
    pub hit: Hit,
    /// The prompt's terms that it holds.
    pub matched: Vec<String>,
    /// What its score was made of. A memory that only comes with another has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub features: Option<Features>,
}

impl Hits<'_> {
    /// What bears most on a prompt, surest first. A file appears once.
    pub fn judge(
        &self,
        prompt: &str,
        past: Option<&Past>,
        with_turns: bool,
        limit: usize,
    ) -> Result<Vec<Judged>> {
        let reach = if with_turns { Reach::RareInTurns(RARE_IN_TURNS) } else { Reach::Memories };
        let matches = matching::find(self.view.db, &self.view.keys(), prompt, reach)?;
        if matches.passages.is_empty() {
            return Ok(Vec::new());
        }
        let weights = rarity::weights(&matches, past);
        let features = features(&matches, &weights);
        let score = |(passage, features): (usize, &Option<Features>)| {
            let is_turn = matches.passages[passage].role == Role::Turn;
            let logit = features.as_ref()?.logit() + if is_turn { TURN } else { 0.0 };
            Some(Scored { passage, score: 1.0 / (1.0 + (-logit).exp()) })
        };
        let mut scored: Vec<Scored> = features.iter().enumerate().filter_map(score).collect();
        rank::sort(&mut scored, &matches.passages);

        let (mut judged, mut files) = (Vec::new(), foldhash::HashSet::default());
        for Scored { passage, score } in scored {
            let found = &matches.passages[passage];
            if judged.len() == limit {
                break;
            } else if files.insert(found.file)
                && let Some(hit) = self.of(found, score)?
            {
                let held = matches.terms.iter().zip(&weights).filter(|(term, weight)| {
                    **weight > 0.0
                        && term.in_text.binary_search_by_key(&passage, |it| it.passage).is_ok()
                });
                let matched = held.take(MAX_MATCHED).map(|(term, _)| term.text.clone()).collect();
                judged.push(Judged { hit, matched, features: features[passage] });
            }
        }
        Ok(judged)
    }
}

/// Sums over the terms that a passage shares with the prompt.
#[derive(Clone, Copy, Default)]
struct Shared {
    squares: f64,
    largest_square: f64,
    in_phrases: f64,
}

/// For each passage. `None` if it shares no term that has a weight.
fn features(matches: &Matches, weights: &[f64]) -> Vec<Option<Features>> {
    let mut shared = vec![Shared::default(); matches.passages.len()];
    for (number, (term, weight)) in matches.terms.iter().zip(weights).enumerate() {
        for occurrence in &term.in_text {
            let sums = &mut shared[occurrence.passage];
            sums.squares += weight.powi(2);
            sums.largest_square = sums.largest_square.max(weight.powi(2));
        }
        // Two pairs in a row share a character, and are mostly one word rather than a phrase.
        if let Some(before) = matches.word_before(number).filter(|_| term.form == Form::Word) {
            for passage in matches.in_phrase(number) {
                shared[passage].in_phrases += weight.min(weights[before]);
            }
        }
    }
    let prompt_squares: f64 = weights.iter().map(|weight| weight.powi(2)).sum();
    let padded = prompt_squares + PROMPT_PADDING;
    let mut totals = [0.0; 2];
    for (sums, passage) in shared.iter().zip(&matches.passages) {
        totals[passage.role as usize] += sums.squares.powi(2);
    }
    let mut features = Vec::new();
    for (sums, passage) in shared.iter().zip(&matches.passages) {
        let norms = (padded * (passage.length + MEMORY_PADDING)).sqrt();
        let share = sums.squares.powi(2) / totals[passage.role as usize];
        features.push((sums.squares > 0.0).then(|| Features {
            cosine: sums.squares / norms,
            others: (sums.squares - sums.largest_square) / norms,
            coverage: sums.squares / padded,
            phrases: sums.in_phrases.ln_1p(),
            share: share.ln() * (1.0 - (sums.squares / prompt_squares).powi(2)),
        }));
    }
    features
}
