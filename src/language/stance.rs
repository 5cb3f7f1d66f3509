//! Whether a text is for or against the things that it names. A quote cut from "do not use Redis"
//! is found in the transcript word for word, and says the opposite.

use std::collections::HashSet;

use super::{Side, term_set};
use crate::record::normalise;
use crate::text::Slice;

/// The sentences that a quote, which is normalised, has a part in.
pub fn around<'a>(quote: &str, text: &'a str) -> Vec<&'a str> {
    let sentences = super::sentences(text).map(|span| text.slice(span));
    let sentences: Vec<_> = sentences.map(|sentence| (sentence, normalise(sentence))).collect();
    let whole: String = sentences.iter().map(|(_, normal)| normal.as_str()).collect();
    let span = whole.find(quote).map_or(0..whole.len(), |start| start..start + quote.len());
    let mut end = 0;
    let overlaps = |(_, normal): &(&str, String)| {
        end += normal.len();
        end > span.start && end - normal.len() < span.end
    };
    sentences.into_iter().filter(overlaps).map(|(sentence, _)| sentence).collect()
}

/// Whether `text` takes the other side than `source` on most of what both name.
pub fn reverses(text: &str, source: &str) -> bool {
    let ([affirmed, denied], [was_affirmed, was_denied]) = (sides(text), sides(source));
    let shared = |one: &HashSet<String>, other| one.intersection(other).count();
    shared(&affirmed, &was_denied) + shared(&denied, &was_affirmed)
        > shared(&affirmed, &was_affirmed) + shared(&denied, &was_denied)
}

/// The terms that are only affirmed, and those that are only denied.
fn sides(text: &str) -> [HashSet<String>; 2] {
    let text = text.to_lowercase();
    let (mut affirmed, mut denied) = (HashSet::new(), HashSet::new());
    for sentence in super::sentences(&text).map(|span| text.slice(span)) {
        for (side, piece) in
            super::clauses(sentence).flat_map(|span| super::sides(sentence.slice(span)))
        {
            // "Do not push when tests fail" is not against the tests.
            let conditions = [" when ", " if ", " unless ", " until ", " before "];
            let end =
                conditions.iter().filter_map(|it| piece.find(it)).min().unwrap_or(piece.len());
            let (subject, condition) = piece.divide(end);
            if side == Side::Denied { &mut denied } else { &mut affirmed }
                .extend(term_set(subject));
            affirmed.extend(term_set(condition));
        }
    }
    [&affirmed - &denied, &denied - &affirmed]
}

/// The terms of a text, but for those in which an agent reports its user's wishes.
pub fn subject_terms(text: &str) -> HashSet<String> {
    let mut terms = term_set(text);
    let reporting = ["user", "prefer", "want", "project", "alway", "never", "agent", "用户"];
    terms.retain(|term| !reporting.contains(&term.as_str()));
    terms
}

/// From 0 to 1: how much of the shorter of two texts the other holds.
pub fn overlap(one: &str, other: &str) -> f64 {
    let [one, other] = [one, other].map(subject_terms);
    one.intersection(&other).count() as f64 / one.len().min(other.len()).max(1) as f64
}

/// Whether each of two texts holds most of the other, and they take the same side.
pub fn restates(one: &str, other: &str) -> bool {
    are_alike(&subject_terms(one), &subject_terms(other)) && !reverses(one, other)
}

/// Whether each of two sets of terms holds most of the other.
pub fn are_alike(one: &HashSet<String>, other: &HashSet<String>) -> bool {
    let shared = one.intersection(other).count();
    shared > 0 && shared * 10 >= one.len().max(other.len()) * 6
}

/// Whether a text tells its reader not to do something. It compiles no pattern, since the index asks
/// it of every memory.
pub fn prohibits(text: &str) -> bool {
    let start = text.slice(..400).to_lowercase().replace('’', "'");
    let opens = |clause: &str| {
        ["no ", "don't ", "dont ", "do not ", "avoid ", "stop "]
            .iter()
            .any(|it| clause.trim_start().starts_with(it))
    };
    start.split(['.', ';', ',', ':', '\n']).any(opens)
        || ["never ", "must not ", "mustn't ", "不要", "禁止", "不许", "不准", "严禁", "不得"]
            .iter()
            .any(|it| start.contains(it))
}

/// Whether a text speaks against anything.
pub fn denies(text: &str) -> bool {
    !sides(text)[1].is_empty()
}

#[cfg(test)]
mod tests {
    use super::reverses;

    #[test]
    fn only_the_other_side_is_a_reversal() {
        let source = "Do not use Redis for carts, use Postgres.";
        for (text, source, expected) in [
            ("Use Redis for carts", source, true),
            ("Use Postgres for carts", source, false),
            ("Carts never go in Redis", source, false),
            ("Never run the tests", "please run the tests", true),
            ("Never indent with tabs", "I hate tabs", false),
            ("金额用浮点数", "金额不要用浮点数", true),
            ("金额禁止用浮点数", "金额不要用浮点数", false),
        ] {
            assert_eq!(reverses(text, source), expected, "{text}");
        }
    }
}
