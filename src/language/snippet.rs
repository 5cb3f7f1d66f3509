//! The part of a text to show for a query.

use foldhash::HashSet;

use super::{each_term, is_unspaced};
use crate::text::{self, Slice};

const PIECE_CHARS: usize = 66;

/// The terms of a query, to be counted in texts.
pub struct Wanted {
    terms: HashSet<String>,
    /// Their first letters. A word without any of them need not be stemmed.
    starts: HashSet<[u8; 2]>,
}

impl Wanted {
    pub fn of(query: &str) -> Self {
        let mut terms = HashSet::default();
        each_term(query, |term, _| _ = terms.insert(term.to_owned()));
        let starts =
            terms.iter().filter_map(|term| term.as_bytes().first_chunk().copied()).collect();
        Self { terms, starts }
    }

    pub fn count_in<'a>(&self, texts: impl IntoIterator<Item = &'a str>) -> usize {
        let is_start = |pair: &[u8]| {
            self.starts.contains(&[pair[0], pair[1]].map(|it| it.to_ascii_lowercase()))
        };
        let may_hold = |word: &&str| match word.bytes().all(|byte| byte.is_ascii_lowercase()) {
            true => word.as_bytes().get(..2).is_some_and(is_start),
            false => !word.is_ascii() || word.as_bytes().windows(2).any(is_start),
        };
        let mut held = HashSet::default();
        for word in texts.into_iter().flat_map(str::split_ascii_whitespace).filter(may_hold) {
            each_term(word, |term, _| held.extend(self.terms.get(term)));
        }
        held.len()
    }
}

/// One line, from the piece that holds most of the wanted terms on. A long sentence is several
/// pieces.
pub fn snippet(text: &str, wanted: &Wanted, limit: usize) -> String {
    let mut length = 0;
    let ends_piece = |c: char| {
        length += 1;
        let is_end =
            "\n。；！？".contains(c) || length > PIECE_CHARS && (c == ' ' || is_unspaced(c));
        if is_end {
            length = 0;
        }
        is_end
    };
    let (mut start, mut best_start, mut most_terms) = (0, 0, 0);
    for piece in text.split_inclusive(ends_piece).filter(|_| text.chars().nth(limit).is_some()) {
        let held = wanted.count_in([piece]);
        if held > most_terms {
            (best_start, most_terms) = (start, held);
        }
        start += piece.len();
    }
    let line = text::headline(text.slice(best_start..), limit);
    if best_start == 0 { line } else { format!("…{line}") }
}
