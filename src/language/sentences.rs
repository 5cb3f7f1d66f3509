//! Where sentences and clauses end.

use std::ops::Range;

use super::is_unspaced;
use crate::text::Slice;

/// The sentences of a text, each with its last mark and without the space around it. A line's end
/// ends one.
pub fn sentences(text: &str) -> impl Iterator<Item = Range<usize>> {
    let ends = text.match_indices(['.', '!', '?', '。', '！', '？', '\n']).filter(|&(at, mark)| {
        let (before, after) = (text.slice(..at), text.slice(at + mark.len()..));
        let is_abbreviation =
            ["e.g", "i.e", " vs", "etc", "approx", "incl"].iter().any(|it| before.ends_with(it));
        mark == "\n"
            || !mark.is_ascii()
            || after.starts_with(' ') && !is_abbreviation && !before.ends_with(' ')
    });
    pieces(text, ends.map(|(at, mark)| at + mark.len()))
}

/// The clauses of a sentence. Each has the mark that ends it, or begins with its conjunction.
pub fn clauses(sentence: &str) -> impl Iterator<Item = Range<usize>> {
    let ends = sentence.char_indices().filter_map(|(at, c)| {
        let (before, after) = (sentence.slice(..at), sentence.slice(at + c.len_utf8()..));
        let is_joint = match c {
            '，' | '；' | '：' | '—' | '–' | '（' => true,
            '(' => before.ends_with(' '),
            ',' | ';' | ':' => after.starts_with(' ') || after.starts_with(is_unspaced),
            '-' => after.starts_with(' ') && before.ends_with([' ', '-', '<']),
            // Chinese is often typed with spaces for commas.
            ' ' if after.starts_with(is_unspaced) => before.ends_with(is_unspaced),
            ' ' => ["and ", "but ", "also ", "btw ", "so ", "because ", "please rem"]
                .iter()
                .any(|word| after.starts_with(word)),
            _ => false,
        };
        is_joint.then_some(at + c.len_utf8())
    });
    pieces(sentence, ends)
}

/// What lies between some offsets, where that is more than space.
fn pieces(text: &str, ends: impl Iterator<Item = usize>) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    ends.chain([text.len()]).filter_map(move |end| {
        let piece = text.slice(std::mem::replace(&mut start, end)..end).trim_start();
        let first = end - piece.len();
        (!piece.is_empty()).then(|| first..first + piece.trim_end().len())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_inside_names_and_abbreviations_end_nothing() {
        let text = "Use v1.2, e.g. in a.ts. Why?\n好。 Done";
        let found: Vec<_> = sentences(text).map(|span| text.slice(span)).collect();
        assert_eq!(found, ["Use v1.2, e.g. in a.ts.", "Why?", "好。", "Done"]);

        let sentence = "at 04:30, call f(a,b) and wait：先改 再跑";
        let found: Vec<_> = clauses(sentence).map(|span| sentence.slice(span)).collect();
        assert_eq!(found, ["at 04:30,", "call f(a,b)", "and wait：", "先改", "再跑"]);
    }
}
