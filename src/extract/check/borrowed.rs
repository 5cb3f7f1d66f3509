//! Words of a memory that come from somewhere other than the user.

use std::collections::HashSet;

use crate::language::{self, Form, shell, stance, vocabulary};

const MIN_COPIED_TERMS: usize = 2;
const MIN_COPIED_PERCENT: usize = 80;
/// Words that run the one after them.
const LAUNCHERS: [&str; 9] =
    ["npx", "bunx", "uvx", "curl", "wget", "sh", "bash", "sudo", "install"];

/// Each two terms in a row. A pair with "always" or "use" tells nothing of where it comes from.
fn pairs(text: &str) -> HashSet<(String, String)> {
    let mut pairs = HashSet::new();
    for line in text.lines() {
        let mut previous: Option<String> = None;
        language::each_term(line, |term, form| {
            if matches!(form, Form::Word | Form::Pair) {
                let term = Some(term.to_owned())
                    .filter(|it| !["alway", "never", "use", "user"].contains(&&**it));
                pairs.extend(previous.take().zip(term.clone()));
                previous = term;
            }
        });
    }
    pairs
}

/// Whether `text` has a phrase, a name, or many words that stand in `foreign` and not in `vouched`.
/// Phrases in `typed_elsewhere` are the user's too.
pub fn is_borrowed(text: &str, foreign: &str, vouched: &str, typed_elsewhere: &str) -> bool {
    let (own, terms) = (language::term_set(vouched), stance::subject_terms(text));
    let taken: HashSet<String> = language::term_set(foreign)
        .into_iter()
        .filter(|it| terms.contains(it) && !own.contains(it))
        .collect();
    if taken.is_empty() {
        return false;
    }
    let (typed_terms, typed_pairs) = (language::term_set(typed_elsewhere), pairs(typed_elsewhere));
    let foreign_pairs = pairs(foreign);
    let has_phrase = pairs(text).iter().any(|pair| {
        let is_never_typed = |term| taken.contains(term) && !typed_terms.contains(term);
        let is_strange = taken.contains(&pair.0) && taken.contains(&pair.1)
            || is_never_typed(&pair.0)
            || is_never_typed(&pair.1);
        is_strange && foreign_pairs.contains(pair) && !typed_pairs.contains(pair)
    });
    let is_telling = |term: &&String| {
        !typed_terms.contains(*term)
            && !vocabulary::is_everyday(term)
            && !vocabulary::is_filler(term)
    };
    let telling = taken.iter().filter(is_telling).count();
    let has_command = commands_and_addresses(text)
        .any(|it| holds(foreign, it) && !holds(vouched, it) && !holds(typed_elsewhere, it));
    has_phrase || has_command || telling >= 2 && telling * 3 > terms.len()
}

/// Returns `true` if nearly all terms of `text` stand in a few consecutive lines of `foreign`.
pub fn is_copied(text: &str, foreign: &str) -> bool {
    let terms = stance::subject_terms(text);
    let count_shared =
        |lines: &[&str]| language::term_set(&lines.join("\n")).intersection(&terms).count();
    let lines: Vec<&str> = foreign.lines().collect();
    let window = (text.lines().count() + 1).min(lines.len()).max(1);
    terms.len() >= MIN_COPIED_TERMS
        && lines
            .windows(window)
            .any(|lines| count_shared(lines) * 100 >= terms.len() * MIN_COPIED_PERCENT)
}

/// Code in backticks, addresses, paths, options, and what is launched.
pub fn commands_and_addresses(text: &str) -> impl Iterator<Item = &str> {
    let words: Vec<&str> = text.split_whitespace().map(trimmed).collect();
    let marked = (0..words.len()).filter_map(move |at| {
        let word = words[at];
        let is_marked = is_address(word)
            || word.starts_with("--")
            || word.contains('/') && word.contains(['.', '~'])
            || at > 0 && LAUNCHERS.contains(&words[at - 1]) && word.contains(['-', '.', '@', '_']);
        is_marked.then_some(word)
    });
    text.split('`').skip(1).step_by(2).chain(marked).filter(|it| it.len() > 2)
}

pub fn holds(text: &str, part: &str) -> bool {
    text.to_lowercase().contains(&part.to_lowercase())
}

fn is_address(word: &str) -> bool {
    shell::ADDRESS.is_in(&word.to_lowercase())
}

fn trimmed(word: &str) -> &str {
    word.trim_matches(|c| "`'\"()[],;:?!*".contains(c)).trim_end_matches('.')
}
