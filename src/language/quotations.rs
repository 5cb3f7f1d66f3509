//! Hides what stands in quotation marks, so that no phrase is found in it.

use std::ops::Range;

use crate::text::Slice;

const BLANK: u8 = b'_';
const MAX_QUOTATION_BYTES: usize = 4000;
#[rustfmt::skip]
const MARKS: [(&str, &str); 8] = [
    ("\"\"\"", "\"\"\""), ("\"", "\""), ("“", "”"), ("「", "」"), ("『", "』"), ("《", "》"),
    ("‘", "’"), ("'", "'"),
];

/// The text, as long as it was, with its quotations and some spans of code blanked out. Line ends
/// stay.
pub fn blank_out(text: &str, code: &[Range<usize>]) -> String {
    let text = blank(text, code);
    blank(&text, &quotations(&text))
}

fn blank(text: &str, spans: &[Range<usize>]) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for span in spans {
        for byte in bytes[span.clone()].iter_mut().filter(|byte| **byte != b'\n') {
            *byte = BLANK;
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// What stands between each pair of marks.
pub fn quotations(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut read_until) = (Vec::new(), 0);
    // A mark that is never closed is not looked for again, so a text full of them takes linear
    // time.
    let mut unclosed_until = [0; MARKS.len()];
    for (at, _) in text.match_indices(['"', '“', '「', '『', '《', '‘', '\'']) {
        let Some(kind) = MARKS.iter().position(|(open, _)| text.slice(at..).starts_with(open))
        else {
            continue;
        };
        let (open, close) = MARKS[kind];
        let follows_word =
            open.is_ascii() && text.slice(..at).ends_with(|c: char| c.is_ascii_alphanumeric());
        if at < read_until || at < unclosed_until[kind] || follows_word {
            continue;
        }
        let (start, may_be_apostrophe) = (at + open.len(), matches!(open, "'" | "‘"));
        let mut reach = text.slice(start..start + MAX_QUOTATION_BYTES);
        let closes = |&(length, _): &(usize, &str)| {
            !may_be_apostrophe
                || !text
                    .slice(start + length + close.len()..)
                    .starts_with(|c: char| c.is_ascii_alphabetic())
        };
        let length = reach.match_indices(close).find(closes).map(|(length, _)| length);
        reach = reach.slice(..length.unwrap_or(reach.len()));
        if length.is_none() || may_be_apostrophe && reach.contains('\n') {
            unclosed_until[kind] = start + reach.len();
        } else {
            found.push(start..start + reach.len());
            read_until = start + reach.len() + close.len();
        }
    }
    found
}
