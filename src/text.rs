//! Text made safe to show, cut to size, or reduced to a fingerprint.

use std::ops::{Bound, RangeBounds};

use sha2::{Digest, Sha256};

use crate::error::{At, Result};

/// Slicing that cannot panic. Clippy forbids the other kind.
pub trait Slice {
    /// The text in a range of bytes. An end inside a character moves to that character's start.
    fn slice(&self, range: impl RangeBounds<usize>) -> &str;

    /// What comes before a byte offset, and the rest.
    fn divide(&self, at: usize) -> (&str, &str) {
        (self.slice(..at), self.slice(at..))
    }
}

impl Slice for str {
    fn slice(&self, range: impl RangeBounds<usize>) -> &str {
        let start = match range.start_bound() {
            Bound::Included(&at) => at,
            Bound::Excluded(&at) => at.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&at) => at.saturating_add(1),
            Bound::Excluded(&at) => at,
            Bound::Unbounded => self.len(),
        };
        self.get(self.floor_char_boundary(start)..self.floor_char_boundary(end)).unwrap_or_default()
    }
}

/// Replaces what could drive a terminal or reorder a line. Newlines and tabs stay.
pub fn printable(text: &str) -> String {
    let safe = |c: char| if is_control(c) && !matches!(c, '\n' | '\t') { '\u{FFFD}' } else { c };
    text.replace("\r\n", "\n").chars().map(safe).collect()
}

/// For what the user is asked to approve: each character that shows as nothing, or as a plain
/// space, is spelt out. A model reads them all.
pub fn revealed(text: &str) -> String {
    static UNSEEN: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        let unseen = r"[\p{Cc}\p{Cf}\p{Co}\p{Z}\p{Default_Ignorable_Code_Point}--[ \n\t\x{3000}]]";
        regex::Regex::new(unseen).expect("the pattern is valid")
    });
    let spelt = |found: &regex::Captures| {
        found[0].chars().map(|c| format!("<U+{:04X}>", u32::from(c))).collect::<String>()
    };
    UNSEEN.replace_all(&text.replace("\r\n", "\n"), spelt).into_owned()
}

/// Every line end as `\n`, and the no-break spaces of copied text as spaces.
pub fn with_plain_spacing(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{A0}', " ")
}

pub fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// At most `limit` characters, the last of them `…` if anything was cut.
pub fn cut(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        None => text.to_owned(),
        Some(_) => text.chars().take(limit.saturating_sub(1)).chain(['…']).collect(),
    }
}

/// The start of a text as one printable line of at most `limit` characters.
pub fn headline(text: &str, limit: usize) -> String {
    let words: Vec<&str> = text.split_whitespace().take(limit).collect();
    printable(&cut(&words.join(" "), limit))
}

/// The end of a path as one printable line of at most `limit` characters.
pub fn path_end(path: &str, limit: usize) -> String {
    let excess = path.chars().count().saturating_sub(limit);
    if excess == 0 {
        return headline(path, limit);
    }
    let end: String = path.chars().skip(excess + 1).collect();
    headline(&format!("…{}", end.slice(end.find('/').unwrap_or(0)..)), limit)
}

/// `1 memory`, `2 memories`, `3 turns`.
pub fn count(number: usize, noun: &str) -> String {
    match (number, noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{number} {stem}ies"),
        (_, None) => format!("{number} {noun}s"),
    }
}

/// The first `digits` hex digits of the SHA-256 of some bytes.
pub fn digest(bytes: impl AsRef<[u8]>, digits: usize) -> String {
    hex::encode(Sha256::digest(bytes)).slice(..digits).to_owned()
}

/// 32 hex digits that nobody can guess.
pub fn random_key() -> String {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    hex::encode(bytes)
}

/// Lower-case letters and digits of any script joined by hyphens, for a file name.
pub fn slug(text: &str, limit: usize) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let mut slug = String::new();
    for word in words.map(str::to_lowercase) {
        if slug.is_empty() {
            slug = word.slice(..limit).to_owned();
        } else if slug.len() + word.len() < limit {
            slug = format!("{slug}-{word}");
        } else {
            break;
        }
    }
    slug
}

/// Reads a switch in any of the ways people write one.
pub fn parse_flag(text: &str) -> Result<bool, String> {
    match text.trim().to_lowercase().as_str() {
        "true" | "on" | "yes" | "1" => Ok(true),
        "false" | "off" | "no" | "0" => Ok(false),
        _ => Err("expected true or false".to_owned()),
    }
}

/// One line of JSON that is safe on a terminal. JSON escapes only the ASCII controls by itself.
pub fn json_line(value: &impl serde::Serialize) -> Result<String> {
    let json = serde_json::to_string(value).at("write", "the report")?;
    let escape =
        |c: char| if is_control(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    Ok(if json.contains(is_control) { json.chars().map(escape).collect() } else { json } + "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cutting_counts_characters() {
        assert_eq!(cut("订单服务", 4), "订单服务");
        assert_eq!(cut("订单服务", 3), "订单…");
    }

    #[test]
    #[expect(clippy::reversed_empty_ranges)]
    fn a_slice_holds_whole_characters_whatever_its_range() {
        let text = "a订单";
        assert_eq!(
            [text.slice(..3), text.slice(2..5), text.slice(4..99), text.slice(5..1)],
            ["a", "订", "单", ""]
        );
    }

    #[test]
    fn escape_sequences_are_disarmed() {
        assert_eq!(printable("a\x1b[2J\u{9b}\r\nb\r"), "a\u{FFFD}[2J\u{FFFD}\nb\u{FFFD}");
    }

    #[test]
    fn slugs_keep_whole_words_of_any_script() {
        assert_eq!(slug("Use pnpm, never ../npm!", 15), "use-pnpm-never");
        assert_eq!(slug("订单服务", 7), "订单");
    }
}
