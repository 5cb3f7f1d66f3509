//! The strings that have been purged on this machine, known only by their length and a keyed hash.
//!
//! A rolling hash of each stretch of that length sifts the text, and the few stretches that pass
//! are hashed in earnest.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::language::bare_words;
use crate::text::{self, Slice};

pub const BLANK: &str = "[PURGED]";
/// With fewer letters and digits, a string is looked for exactly as it was given.
const MIN_BARE_BYTES: usize = 3;
/// So few that they say next to nothing about the string.
const SIEVE_BITS: u32 = 12;
const BASE: u64 = 0x9E37_79B9_7F4A_7C15;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct PurgedTexts {
    key: String,
    texts: Vec<PurgedText>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct PurgedText {
    length: usize,
    sieve: u64,
    digest: String,
    /// Else it is found in any letter case, and with any punctuation between its words.
    is_exact: bool,
}

impl PurgedTexts {
    pub fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    /// Tells a purge that was made with this key from another machine's.
    pub fn owner(&self) -> String {
        text::digest(format!("owner\n{}", self.key), 16)
    }

    pub fn add(&mut self, literal: &str) {
        if self.key.is_empty() {
            self.key = text::random_key();
        }
        let bare = bare_words(literal).0;
        let is_exact = bare.trim_end().len() < MIN_BARE_BYTES;
        let form = if is_exact { literal } else { bare.trim_end() }.as_bytes();
        let sieve = sieve(form.iter().fold(0, roll));
        let new = PurgedText { length: form.len(), sieve, digest: self.digest(form), is_exact };
        if !self.texts.contains(&new) {
            self.texts.push(new);
        }
    }

    pub fn mask(&self, text: &str) -> String {
        if self.is_empty() {
            return text.to_owned();
        }
        // A blank is left alone, even if one of the strings is a part of it.
        text.split(BLANK).map(|part| self.mask_part(part)).collect::<Vec<_>>().join(BLANK)
    }

    fn mask_part(&self, text: &str) -> String {
        let (bare, places) = bare_words(text);
        let mut found = Vec::new();
        for purged in &self.texts {
            if purged.is_exact {
                found.extend(self.find(purged, text.as_bytes()));
            } else {
                let spans = self.find(purged, bare.as_bytes()).into_iter();
                found.extend(spans.map(|span| places[span.start].start..places[span.end - 1].end));
            }
        }
        found.sort_by_key(|span| span.start);
        let (mut masked, mut copied) = (String::new(), 0);
        for span in found {
            if span.start >= copied {
                masked.extend([text.slice(copied..span.start), BLANK]);
            }
            copied = copied.max(span.end);
        }
        masked + text.slice(copied..)
    }

    fn find(&self, purged: &PurgedText, bytes: &[u8]) -> Vec<Range<usize>> {
        let weight_of_oldest = BASE.wrapping_pow(purged.length as u32 + 1);
        let (mut hash, mut found) = (0, Vec::new());
        for (at, byte) in bytes.iter().enumerate() {
            hash = roll(hash, byte);
            if let Some(oldest) = at.checked_sub(purged.length) {
                hash = hash.wrapping_sub(weight_of_oldest.wrapping_mul(bytes[oldest].into()));
            }
            if sieve(hash) == purged.sieve
                && let Some(start) = (at + 1).checked_sub(purged.length)
                && self.digest(&bytes[start..=at]) == purged.digest
            {
                found.push(start..at + 1);
            }
        }
        found
    }

    fn digest(&self, bytes: &[u8]) -> String {
        text::digest([self.key.as_bytes(), bytes].concat(), 32)
    }
}

fn roll(hash: u64, byte: &u8) -> u64 {
    hash.wrapping_add(u64::from(*byte)).wrapping_mul(BASE)
}

fn sieve(hash: u64) -> u64 {
    hash >> (u64::BITS - SIEVE_BITS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_purged_string_is_masked_however_it_is_written_and_is_not_kept() {
        let mut purged = PurgedTexts::default();
        for literal in ["Big Falcon", "猎鹰", "urge", "$$%%"] {
            purged.add(literal);
        }
        let masked = purged.mask("BIG-falcon's 客户猎鹰付款 big  falcons, $$%% a big hawk");
        assert_eq!(masked, "[PURGED]'s 客户[PURGED]付款 [PURGED]s, [PURGED] a big hawk");
        assert_eq!(purged.mask(&masked), masked);
        assert!(!serde_json::json!(purged).to_string().to_lowercase().contains("falcon"));
    }
}
