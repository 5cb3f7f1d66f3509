//! The IDF of a prompt's terms, among the user's earlier prompts and among the memories.
//!
//! Few of either cannot say what is rare. So a term starts from a prior for its kind, which the
//! counts can only lower.

use super::matching::{Matches, Term};
use super::passages::Role;
use super::sessions::Past;
use crate::language::{Form, vocabulary};

/// The priors: minus the log of the share of texts that hold a term of each kind.
const FILLER: f64 = 1.5;
const EVERYDAY: f64 = 3.7;
const SPECIFIC: f64 = 6.6;
const IDENTIFIER: f64 = 8.0;
/// A prior counts as much as this many texts.
const PRIOR_TEXTS: f64 = 40.0;
/// To teach a thing and to ask about it is no habit, however short the history.
const FREE_MENTIONS: f64 = 2.0;

pub fn weights(matches: &Matches, past: Option<&Past>) -> Vec<f64> {
    // An index that cannot be read is no history.
    let prompts_with =
        |term: &str| f64::from(past.and_then(|it| it.prompts_with(term).ok()).unwrap_or(0));
    let prompts = prompts_with("");
    // "commit and push" names no subject, though "the commit message" does.
    let is_routine =
        matches.terms.iter().all(|it| prior(it) <= FILLER || vocabulary::is_routine(&it.text));
    let weight = |term: &Term| {
        let prior = if is_routine { prior(term).min(FILLER) } else { prior(term) };
        let idf = |holding: f64, among: f64| {
            let share = (holding + PRIOR_TEXTS * (-prior).exp()) / (among + PRIOR_TEXTS);
            prior.min(-share.ln()).max(0.0)
        };
        let holding =
            term.in_text.iter().filter(|it| matches.passages[it.passage].role == Role::Memory);
        // A term in several memories is their shared subject, so it is only half a reason to doubt.
        let other_memories = holding.count().saturating_sub(1) as f64;
        let among_memories = (prior * idf(other_memories, matches.memories as f64)).sqrt();
        let habit = || (prompts_with(&term.text) - FREE_MENTIONS).max(0.0);
        match prior > 0.0 && prompts > 0.0 {
            true => among_memories.min(idf(habit(), prompts)),
            false => among_memories,
        }
    };
    matches.terms.iter().map(weight).collect()
}

fn prior(term: &Term) -> f64 {
    let text = term.text.as_str();
    match term.form {
        Form::Character => 0.0,
        Form::Pair if text.chars().any(vocabulary::is_particle) => 0.0,
        // Such as "e.g.", and its letters.
        _ if text.len() == 1 => 0.0,
        Form::Compound if text.len() == 2 => 0.0,
        _ if vocabulary::is_filler(text) => FILLER,
        _ if text.bytes().all(|byte| byte.is_ascii_digit()) => {
            if text.len() >= 3 && !text.ends_with("00") { SPECIFIC } else { FILLER }
        }
        _ if vocabulary::is_everyday(text) || text.len() == 2 => EVERYDAY,
        Form::Compound => IDENTIFIER,
        Form::Pair | Form::Word => SPECIFIC,
    }
}
