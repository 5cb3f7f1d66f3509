//! When two memories are the same.

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::Scope;
use crate::text::{self, Slice};

/// Stands for a statement in a scope without holding it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Fingerprint(String);

impl Fingerprint {
    pub fn of(scope: &Scope, text: &str) -> Self {
        Self::of_mark(scope.mark(), text)
    }

    pub fn of_mark(scope: &str, text: &str) -> Self {
        Self(text::digest(format!("{scope}\n{}", wording(text)), 24))
    }

    /// As the tombstones of format 1 have it.
    pub fn of_format_1(scope: &Scope, text: &str) -> Self {
        Self(text::digest(format!("{scope}\n{}", normalise(text)), 24))
    }
}

/// A text without what only a sentence needs: its capitals, its spacing, and the marks around its
/// words. An identifier stays as it is written, and so does a sign that stands by itself.
fn wording(text: &str) -> String {
    let narrow: String = if text.is_ascii() { text.to_owned() } else { text.nfkc().collect() };
    let mut wording = String::with_capacity(text.len());
    for run in narrow.split_whitespace() {
        let unquoted = run.trim_matches(QUOTES);
        if !run.contains(char::is_alphanumeric) {
            append(&mut wording, if unquoted.is_empty() { run } else { unquoted });
            continue;
        }
        for part in run.split([',', '。', '、']).flat_map(by_script) {
            append(&mut wording, &as_word(part));
        }
    }
    wording
}

const QUOTES: [char; 12] = ['"', '\'', '`', '‘', '’', '“', '”', '「', '」', '《', '》', '«'];

/// Cuts where Chinese, Japanese or Korean begins or ends, since no space need stand there.
fn by_script(mut run: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let is_cjk_run = is_cjk(run.chars().next()?);
        let (part, rest) = run.divide(run.find(|c| is_cjk(c) != is_cjk_run).unwrap_or(run.len()));
        run = rest;
        Some(part)
    })
}

fn is_cjk(c: char) -> bool {
    c.is_alphabetic() && matches!(c, '\u{3005}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}')
}

fn as_word(part: &str) -> String {
    let is_around = |c: char| QUOTES.contains(&c) || matches!(c, '(' | ')' | '»');
    let word = part.strip_prefix("**").unwrap_or(part).trim_start_matches(is_around);
    let word = word.trim_end_matches(|c| is_around(c) || matches!(c, '.' | ';' | ':' | '!' | '?'));
    let word = word.strip_suffix("**").unwrap_or(word).replace(['\'', '’'], "");
    let is_identifier = word.starts_with(['-', '.', '$'])
        || word.contains(['_', '/', '\\', '='])
        || word.starts_with(|c: char| c.is_ascii_lowercase());
    if is_identifier { word } else { word.to_lowercase() }
}

fn append(wording: &mut String, word: &str) {
    let is_spaced = !wording.ends_with(is_cjk) && !word.starts_with(is_cjk);
    if is_spaced && !wording.is_empty() && !word.is_empty() {
        wording.push(' ');
    }
    wording.push_str(word);
}

/// A looser form, in which a quote is looked for. It drops case, spacing, width and punctuation,
/// but no mark that changes a meaning: `1.5`, `-1`, `C++`, `!=`, `./build`, `-D`. Tombstones hold
/// hashes of it, so it must not change.
pub fn normalise(text: &str) -> String {
    let chars: Vec<char> =
        if text.is_ascii() { text.chars().collect() } else { text.nfkc().collect() };
    let mut normal = String::with_capacity(text.len());
    let (mut gap, mut in_flag) = (' ', false);
    for (at, &c) in chars.iter().enumerate() {
        let previous = at.checked_sub(1).map_or(' ', |before| chars[before]);
        let next = chars.get(at + 1).copied().unwrap_or(' ');
        let starts_word = !previous.is_ascii_alphanumeric();
        in_flag = c == '-' && matches!(previous, ' ' | '`') || in_flag && c.is_ascii_alphabetic();
        let meaningful = match c {
            '~' | '.' if starts_word && matches!(chars[at + 1..], ['/', ..] | ['.', '/', ..]) => {
                true
            }
            '.' if matches!(previous, ' ' | '`' | '/') && next.is_ascii_alphabetic() => true,
            '/' => starts_word && (next.is_ascii_alphanumeric() || next == '.'),
            '+' | '<' | '>' | '=' | '%' | '$' | '€' | '£' | '¥' | '≠' | '≤' | '≥' | '^' => {
                true
            }
            '#' => previous.is_ascii_alphabetic(),
            '!' => next == '=' || (next.is_ascii_alphabetic() && !previous.is_alphanumeric()),
            '-' | '−' | '.' | '~' => next.is_ascii_digit() && !previous.is_alphanumeric(),
            '\u{2600}'..='\u{27BF}' | '\u{1F300}'..='\u{1FAFF}' => true,
            _ => c.is_alphanumeric(),
        };
        if !meaningful {
            gap = if previous.is_ascii_digit()
                && next.is_ascii_digit()
                && matches!(c, '.' | ':' | '/')
            {
                c
            } else {
                ' '
            };
            continue;
        }
        if c.is_ascii_digit()
            && !previous.is_ascii_digit()
            && normal.ends_with(|last: char| last.is_ascii_digit())
        {
            normal.push(gap);
        }
        if in_flag { normal.push(c) } else { normal.extend(c.to_lowercase()) }
    }
    normal
}

#[cfg(test)]
mod tests {
    use super::{normalise, wording};

    #[test]
    fn case_spacing_width_and_punctuation_do_not_count() {
        for (one, other) in [
            ("Use pnpm, not npm.", "use  PNPM not npm!"),
            ("超时是 30 分钟。", "超时是３０分钟"),
            ("Don't push to `main`", "dont push to main"),
            ("ports 80, 443", "Ports 80 443."),
        ] {
            assert_eq!((normalise(one), wording(one)), (normalise(other), wording(other)));
        }
    }

    #[test]
    fn negations_numbers_and_signs_count() {
        for (one, other) in [
            ("use Redis", "don't use Redis"),
            ("timeout 1.5 s", "timeout 15 s"),
            ("offset -1", "offset 1"),
            ("write C++", "write C#"),
            ("a != b", "a = b"),
            ("node >= 20", "node <= 20"),
            ("rows 1-2", "rows 12"),
            ("in ~/.config/app", "in /config/app"),
            ("rm -rf ./build", "rm -rf /build"),
            ("../a", "./a"),
            ("git branch -d", "git branch -D"),
        ] {
            assert_ne!(normalise(one), normalise(other));
            assert_ne!(wording(one), wording(other));
        }
    }

    #[test]
    fn identifiers_lone_signs_and_tone_marks_make_another_statement() {
        for (one, other) in [
            ("bucket acme-logs", "bucket acme_logs"),
            ("bucket acme-logs", "bucket acme.logs"),
            ("column userId", "column user_id"),
            ("column userId", "column userid"),
            ("字段是userId。", "字段是userID。"),
            ("set API_KEY", "set api_key"),
            ("in src/App.tsx", "in src/app.tsx"),
            ("the separator is ,", "the separator is ;"),
            ("the separator is ','", "the separator is ';'"),
            ("quote with '", "quote with \""),
            ("chain with &&", "chain with ||"),
            ("ข่าว คือ หมวดหลัก", "ข้าว คือ หมวดหลัก"),
            ("नाम कल है", "नाम कल् है"),
        ] {
            assert_ne!(wording(one), wording(other));
        }
    }
}
