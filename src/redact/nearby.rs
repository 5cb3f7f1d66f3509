//! Passwords that stand near their label, in any language and whatever lies between: Markdown, a
//! line's end, some more words, or the account's name.
//!
//! The further a value is from its label, the more it must look like nothing but a password.

use std::ops::Range;

use super::Reading;
use super::labels::{LINKS, Label, PASSWORDS};
use super::prose::{is_address, is_description, is_technical};
use super::value::{self, is_any, run_end};

const MAX_WORDS: usize = 18;
const MAX_WORDS_CLOSE: usize = 4;
const MAX_BYTES: usize = 240;
const MAX_BYTES_BEFORE: usize = 80;
const MAX_TABLE_BYTES: usize = 8 << 10;

/// Words after which a sentence is about something else than the password's value.
#[rustfmt::skip]
const ELSEWHERE: &[&str] = &[
    "hash", "hashed", "commit", "id", "named", "called", "file", "field", "column", "version",
    "function", "branch", "see", "error", "variable",
];

pub fn read(text: &[u8], trigger: Range<usize>) -> Reading {
    let Some(label) = Label::of(&text[trigger.clone()]) else { return Reading::default() };
    let is_latin = text[trigger.start].is_ascii();
    let runs_on = text[trigger.end - 1].is_ascii_alphabetic()
        && text.get(trigger.end).is_some_and(u8::is_ascii_alphabetic);
    let is_plural = matches!(text[trigger.end..], [b's' | b'S', b' ' | b':', ..]);
    // German joins its nouns: "Datenbankpasswort".
    let may_be_joined = text[trigger.clone()].ends_with(b"wort");
    if is_latin
        && (runs_on && !is_plural || !may_be_joined && !value::starts_word(text, trigger.start))
    {
        return Reading::default();
    }
    let end = trigger.end + usize::from(is_plural);
    let after = after_label(&text[..text.len().min(end + MAX_BYTES)], end, label, is_latin);
    let before = || (label == Label::Password).then(|| before_label(text, trigger.start))?;
    after.or_else(before).into()
}

fn after_label(text: &[u8], start: usize, label: Label, is_latin: bool) -> Option<Range<usize>> {
    let (mut at, mut words, mut is_linked) = (start, 0, false);
    let mut previous: &[u8] = b"";
    while let Some(span) = next_word(text, at) {
        let (gap, word) = (&text[at..span.start], &text[span.clone()]);
        let marks = String::from_utf8_lossy(gap);
        if marks.contains(['。', '？', '！', ';']) || marks.contains(". ") || marks.contains("? ")
        {
            return None;
        }
        let is_tied = is_link(previous) || ends_in_link(&marks) || marks.contains('|');
        if gap.contains(&b'\n') {
            // Only a label that ends its line has its value on the next, and alone there.
            let is_heading = words == 0
                && (marks.starts_with("**")
                    || text[..start]
                        .iter()
                        .rev()
                        .take(40)
                        .take_while(|it| **it != b'\n')
                        .any(|it| *it == b'#'));
            let ends_line = (is_heading || is_tied) && !marks.contains('-');
            let is_alone = text[span.end..value::line_end(text, span.end, 8)]
                .iter()
                .all(|it| b" \r`*\"'".contains(it));
            // Under "user,password" it is the last field.
            let field = word
                .iter()
                .rposition(|&byte| byte == b',')
                .filter(|_| words == 0)
                .map_or(0, |at| at + 1);
            let is_value = match label {
                Label::Password => ends_line && is_strong(word) || is_unmistakable(&word[field..]),
                Label::Key => ends_line && is_generated(word),
                Label::Account => false,
            };
            return (is_alone && is_value).then_some(span.start + field..span.end);
        }
        let is_first = words == 0 || words == 1 && is_link(previous);
        let is_pair = words > 0 && marks.trim() == "/";
        let is_value = match label {
            Label::Password if is_first && is_tied => {
                is_strong(word) || is_plain_value(text, &span, gap == b"=" || !is_latin)
            }
            Label::Password if is_pair && is_linked => is_strong(word),
            Label::Password
                if is_tied && words <= MAX_WORDS_CLOSE && value::has_both_cases(word) =>
            {
                word.len() >= 8 && is_strong(word)
            }
            Label::Password => is_unmistakable(word),
            Label::Key => is_tied && is_generated(word),
            Label::Account => {
                (is_pair || is_linked && !is_tied && marks == " ") && is_unmistakable(word)
            }
        };
        if is_value {
            return Some(span);
        } else if let Some(second) = second_of_pair(text, &span).filter(|_| label != Label::Key) {
            return Some(second);
        }
        is_linked |= is_tied;
        words += 1;
        let limit = if label == Label::Password { MAX_WORDS } else { MAX_WORDS_CLOSE };
        if words >= limit || is_any(word, ELSEWHERE) {
            return None;
        }
        (at, previous) = (span.end, word);
    }
    None
}

/// "Tr0ub4dor 是后台的密码", "Tr0ub4dor ist das Passwort"
fn before_label(text: &[u8], label: usize) -> Option<Range<usize>> {
    let near = &text[..label];
    let earliest = label.saturating_sub(MAX_BYTES_BEFORE);
    let mut at = (earliest..label).rfind(|&at| text[at] == b'\n').map_or(earliest, |it| it + 1);
    while let Some(span) = next_word(near, at) {
        let rest = String::from_utf8_lossy(&near[span.end..]);
        let rest = rest.trim_start_matches([' ', '`', '"', '*']);
        let is_tied = LINKS[3..].iter().any(|link| {
            rest.strip_prefix(link).is_some_and(|it| it.starts_with(' ') || !link.is_ascii())
        });
        if is_tied
            && rest.split(' ').count() <= 6
            && !rest.contains(['.', '。', ',', '，'])
            && is_unmistakable(&text[span.clone()])
        {
            return Some(span);
        }
        at = span.end;
    }
    None
}

/// A cell in a table's column that is headed by a word for "password". The trigger starts its row.
pub fn read_table_row(text: &[u8], trigger: Range<usize>) -> Reading {
    let row = &text[..value::line_end(text, trigger.end, 1024)];
    // Most rows hold nothing like a password, and need no search for their heading.
    let mut words =
        std::iter::successors(next_word(row, trigger.start), |word| next_word(row, word.end));
    if !words.any(|word| is_strong(&text[word])) {
        return Reading::default();
    }
    let above = &text[trigger.start.saturating_sub(MAX_TABLE_BYTES)..trigger.start];
    let rows = above.rsplit(|&byte| byte == b'\n').take_while(|line| line.starts_with(b"|"));
    let is_label = |cell: &[u8]| {
        let cell = String::from_utf8_lossy(cell).to_lowercase();
        cell.len() < 48
            && (PASSWORDS.iter().any(|label| cell.contains(label)) || cell.trim() == "pass")
    };
    let column = rows.last().and_then(|head| head.split(|&byte| byte == b'|').position(is_label));
    let cell = column.and_then(|column| {
        let mut bars = (trigger.start..row.len()).filter(|&at| row[at] == b'|').skip(column - 1);
        let (start, end) = (bars.next()?, bars.next().unwrap_or(row.len()));
        let word = next_word(&row[..end], start)?;
        (next_word(&row[..end], word.end).is_none() && is_strong(&text[word.clone()]))
            .then_some(word)
    });
    cell.into()
}

/// The next run of ASCII that could be a value, without the marks of Markdown and of its sentence.
fn next_word(text: &[u8], from: usize) -> Option<Range<usize>> {
    let mut start =
        run_end(text, from, |byte| !byte.is_ascii_alphanumeric() && !b"$<[{~".contains(&byte));
    // A password may begin with a sign.
    while start > from && b"!@#%^&".contains(&text[start - 1]) {
        start -= 1;
    }
    let end = run_end(text, start, |byte| byte.is_ascii_graphic() && !b"\"'`|\\".contains(&byte));
    let mut span = value::trim_punctuation(text, start..end);
    if text[span.clone()].ends_with(b"**") && span.len() > 2 {
        span = value::trim_punctuation(text, start..span.end - 2);
    }
    (!span.is_empty()).then_some(span)
}

/// The password in `bob:Tr0ub4dor` or `admin/Tr0ub4dor`.
fn second_of_pair(text: &[u8], span: &Range<usize>) -> Option<Range<usize>> {
    let in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.@+".contains(&byte);
    let joint = run_end(&text[..span.end], span.start, in_name);
    let second = joint + 1..span.end;
    (joint + 1 < span.end && b":/".contains(&text[joint]) && is_unmistakable(&text[second.clone()]))
        .then_some(second)
}

fn is_link(word: &[u8]) -> bool {
    is_any(word, LINKS)
}

fn ends_in_link(gap: &str) -> bool {
    let gap = gap.trim_end_matches([' ', '*', '_', '`', '"', '\'', '“', '「', '«', '\n', '\r']);
    LINKS.iter().any(|link| gap.ends_with(link))
}

/// An ordinary word, where nothing else could be meant: after `=`, or amid another script.
fn is_plain_value(text: &[u8], span: &Range<usize>, is_set_off: bool) -> bool {
    let word = &text[span.clone()];
    let rest = text[span.end..value::line_end(text, span.end, 8)].trim_ascii();
    is_set_off
        && word.len() >= 5
        && (word.iter().all(u8::is_ascii_lowercase) || word.iter().all(u8::is_ascii_digit))
        && (matches!(rest, [] | [b'.' | b'"' | b'`', ..])
            || word[0].is_ascii_digit() && !rest[0].is_ascii() && word.len() >= 6)
        && is_candidate(word)
        && !is_description(word)
        && !super::assignment::is_keyword(word)
}

fn is_candidate(word: &[u8]) -> bool {
    value::is_literal(word) && !is_technical(word) && !is_address(word)
}

/// Enough for what stands right after its label.
fn is_strong(word: &[u8]) -> bool {
    let has = |test: fn(&u8) -> bool| word.iter().any(test);
    let has_symbol =
        word.split_last().is_some_and(|(_, rest)| rest.iter().any(|it| b"!@#$%^&*+".contains(it)));
    word.len() >= 6
        && has(u8::is_ascii_alphabetic)
        && (has(u8::is_ascii_digit) || has_symbol)
        && !word.iter().any(|byte| b"/:(){}<>[]=,".contains(byte))
        && (has_symbol || !word.contains(&b'.'))
        && is_candidate(word)
}

fn is_generated(word: &[u8]) -> bool {
    word.len() >= 10 && is_unmistakable(word)
        || word.len() >= 16 && is_strong(word) && value::looks_random(word) && !word.contains(&b'_')
}

/// No name, hash or version looks so: it mixes digits with both cases, or with signs.
fn is_unmistakable(word: &[u8]) -> bool {
    let has_symbol = word.iter().any(|it| b"!@#$%^&*".contains(it));
    let long_words = value::words(word).filter(|it| it.len() >= 4 && it[1].is_ascii_lowercase());
    let is_mixed =
        value::has_both_cases(word) && value::looks_random(word) && long_words.count() < 2;
    (8..=64).contains(&word.len())
        && is_strong(word)
        && word.iter().any(u8::is_ascii_digit)
        && (has_symbol || !word.contains(&b'_'))
        && (is_mixed || has_symbol && value::has_both_cases(word))
}
