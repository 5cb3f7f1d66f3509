//! Compares the words of a memory with those of its source.

use std::collections::HashSet;

use crate::language::{self, Form, is_unspaced, phrases, vocabulary};
use crate::text::Slice;

#[rustfmt::skip]
const NUMBER_WORDS: [&str; 11] =
    ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
/// From one swapped word to the other.
const MAX_SWAP_WORDS: usize = 5;
#[rustfmt::skip]
const OPPOSITES: [[&str; 2]; 10] = [
    ["before", "after"], ["least", "most"], ["more", "less"], ["and", "or"], ["on", "off"],
    ["enable", "disable"], ["enabled", "disabled"], ["min", "max"], ["above", "below"], ["前", "后"],
];

phrases! {
    /// Words with which a model frames any rule. They need no source.
    FRAMING_WORD: [
        r"^(?:users?|agents?|projects?|prefer\w*|instead|rather|without|before|after|until|unless",
        r"once|since|whenever|directly|already|otherwise|yourself|itself|such|including|other|own",
        r"avoid|ensure|don|ever|most|first|even|via|per|within|through|under|against|whether",
        r"versus|files?|code|same|remaining|whatever|afterwards|still|one)$",
        "^(?:用|户|使|应|该|必|须|要|不|禁|止|一|律|以|后|每|次|项|目|再|得|需|总|始|终)$",
    ], finds ["prefers", "instead"], leaves ["tabs"];

    /// A clause that only says more about the subject, and orders nothing.
    PREDICATE: [r"^(?:and|but) (?:is|are|has|have)\b"], finds ["and is slow"], leaves ["and push"];

    VERB: [r"^(?:{verb}|{task})(?:s|e?d|ing)?$"], finds ["modify", "runs"], leaves ["yarn"];
}

/// The words of a source, as they are compared.
pub struct Vocabulary {
    terms: HashSet<String>,
    /// In lower case.
    text: String,
    tokens: HashSet<String>,
}

impl Vocabulary {
    pub fn new(source: &str) -> Self {
        let mut terms = HashSet::new();
        language::each_term(source, |term, _| _ = terms.insert(term.to_owned()));
        let tokens = split_words(source).map(normalize_word).collect();
        Self { terms, text: source.to_lowercase(), tokens }
    }

    pub fn get_lowercase_text(&self) -> &str {
        &self.text
    }

    fn has_word(&self, word: &str) -> bool {
        let mut is_known = true;
        language::each_term(word, |term, form| {
            // A stem may stop short of a related word's: "deploy" and "deployment".
            let shares_prefix = |known: &String| {
                known.len().min(term.len()) >= 4
                    && (known.starts_with(term) || term.starts_with(known))
            };
            is_known &= form == Form::Compound
                || self.terms.contains(term)
                || self.terms.iter().any(shares_prefix);
        });
        is_known || self.tokens.contains(&normalize_word(word))
    }

    /// A number or a flag must be a whole token, so that `--force-with-lease` does not support `--force`.
    fn has_literal(&self, literal: &str) -> bool {
        let literal = normalize_word(literal);
        let is_number = literal.parse::<f64>().is_ok();
        let stands_alone = |(start, _)| {
            let is_digit = |c: char| c.is_ascii_digit();
            !self.text.slice(..start).ends_with(is_digit)
                && !self.text.slice(start + literal.len()..).starts_with(is_digit)
        };
        self.tokens.contains(&literal)
            || match literal.starts_with('-') {
                true => false,
                false if is_number => self.text.match_indices(&literal).any(stands_alone),
                false if literal.contains(['/', '.']) => self.text.contains(&literal),
                false => self.has_word(&literal),
            }
    }

    /// The numbers, names, paths, flags and commands of `text` that the source lacks.
    pub fn list_missing_literals(&self, text: &str) -> Vec<String> {
        let code = text.split('`').skip(1).step_by(2).flat_map(split_words);
        let literals = language::sentences(text).flat_map(|sentence| {
            let words = split_words(text.slice(sentence)).enumerate();
            words.filter(|(index, word)| is_literal(word, *index == 0)).map(|(_, word)| word)
        });
        literals.chain(code).filter(|word| !self.has_literal(word)).map(str::to_owned).collect()
    }

    /// The content words of `text` that the source lacks, and the share that it has.
    pub fn measure_support(&self, text: &str) -> (Vec<String>, f64) {
        let words: Vec<&str> = split_words(text).filter(|word| is_content_word(word)).collect();
        let missing: Vec<String> =
            words.iter().filter(|word| !self.has_word(word)).map(|&word| word.to_owned()).collect();
        // A text without content words is supported by nothing.
        let share = (words.len() - missing.len()) as f64 / words.len().max(1) as f64;
        (missing, share)
    }

    /// The words of a clause of `text` that has at least `min_word_count`, and none of the source's.
    pub fn find_added_clause(&self, text: &str, min_word_count: usize) -> Option<Vec<String>> {
        let clauses = language::clauses(text).flat_map(|span| text.slice(span).split(" unless "));
        clauses.filter(|clause| !PREDICATE.is_in(clause)).find_map(|clause| {
            let (missing, share) = self.measure_support(clause);
            (share == 0.0 && missing.len() >= min_word_count).then_some(missing)
        })
    }
}

/// A word of `text` that stands where `quote` has another: "use yarn for" and "use pnpm for".
pub fn find_substituted_word(text: &str, quote: &str) -> Option<String> {
    let (text_vocabulary, quote_vocabulary) = (Vocabulary::new(text), Vocabulary::new(quote));
    let list_novel_words = |source: &str, other: &Vocabulary| -> Vec<[String; 3]> {
        let mut novel_words = Vec::new();
        for clause in language::clauses(source).map(|span| source.slice(span)) {
            let words = split_words(clause).map(normalize_word);
            let padded: Vec<String> =
                [String::new()].into_iter().chain(words).chain([String::new()]).collect();
            let is_novel = |[_, word, _]: &&[String; 3]| {
                is_content_word(word)
                    && !word.contains(is_unspaced)
                    && !VERB.is_in(word)
                    && !other.has_word(word)
            };
            novel_words.extend(padded.array_windows().filter(is_novel).cloned());
        }
        novel_words
    };
    let dropped = list_novel_words(quote, &text_vocabulary);
    list_novel_words(text, &quote_vocabulary).into_iter().find_map(|[before, word, after]| {
        let is_replaced = |[left, original, right]: &[String; 3]| {
            *left == before && *right == after && !is_abbreviation(original, &word)
        };
        dropped.iter().any(is_replaced).then_some(word)
    })
}

/// As "db" is of "database".
fn is_abbreviation(short: &str, long: &str) -> bool {
    let mut letters = long.chars();
    short.chars().next() == long.chars().next()
        && short.len() * 2 <= long.len()
        && short.chars().all(|letter| letters.any(|other| other == letter))
}

/// Returns `true` if two nouns of `quote` have exchanged positions in `text`: "B before A" for "A
/// before B".
pub fn has_swapped_words(text: &str, quote: &str) -> bool {
    let [words, quoted] = [text, quote].map(|source| {
        let words = split_words(source).map(normalize_word);
        words.filter(|word| !["the", "a", "an", "and"].contains(&word.as_str())).collect::<Vec<_>>()
    });
    let is_noun =
        |word: &str| is_content_word(word) && !VERB.is_in(word) && !word.contains(is_unspaced);
    let is_swapped = |span: &[String]| match span {
        [first, between @ .., last] if first != last && is_noun(first) && is_noun(last) => {
            let swapped = [last].into_iter().chain(between).chain([first]);
            let contains = |words: &[String]| {
                words.windows(span.len()).any(|it| it.iter().eq(swapped.clone()))
            };
            contains(&words) && !contains(&quoted)
        }
        _ => false,
    };
    (3..=MAX_SWAP_WORDS).any(|length| quoted.windows(length).any(is_swapped))
}

/// A word of `text` that stands in the place of its opposite, or of another number, in `quote`.
pub fn find_opposite_word(text: &str, quote: &str) -> Option<String> {
    let [words, quoted] =
        [text, quote].map(|source| split_words(source).map(normalize_word).collect::<Vec<_>>());
    let are_opposite = |one: &str, other: &str| {
        OPPOSITES.contains(&[one, other])
            || OPPOSITES.contains(&[other, one])
            || [one, other].iter().all(|word| word.parse::<u32>().is_ok())
    };
    words.array_windows().find_map(|[previous, word]| {
        let is_replaced = |[quoted_previous, original]: &[String; 2]| {
            quoted_previous == previous && are_opposite(word, original) && !words.contains(original)
        };
        (!quoted.contains(word) && quoted.array_windows().any(is_replaced)).then(|| word.clone())
    })
}

/// Each character of a script without spaces is a word of its own.
fn split_words(text: &str) -> impl Iterator<Item = &str> {
    let is_separator =
        |c: char| c.is_whitespace() || "`\"()[],;!?*，。；：、！？（）“”".contains(c);
    let mut rest = text;
    let words = std::iter::from_fn(move || {
        rest = rest.trim_start_matches(is_separator);
        let first = rest.chars().next()?;
        let length = match is_unspaced(first) {
            true => first.len_utf8(),
            false => rest.find(|c| is_separator(c) || is_unspaced(c)).unwrap_or(rest.len()),
        };
        let (word, after) = rest.divide(length);
        rest = after;
        Some(word.trim_matches(['\'', '@']).trim_end_matches(['.', ':', '/']))
    });
    words.filter(|word| !word.is_empty())
}

fn normalize_word(word: &str) -> String {
    let word = word.to_lowercase();
    NUMBER_WORDS.iter().position(|name| *name == word).map_or(word, |number| number.to_string())
}

fn is_literal(word: &str, opens_sentence: bool) -> bool {
    // "PR" and "API" are common nouns.
    let singular = word.trim_end_matches('s');
    if singular.len() <= 3 && singular.chars().all(|c| c.is_ascii_uppercase()) {
        return false;
    }
    let has_capital = word.chars().skip(usize::from(opens_sentence)).any(char::is_uppercase);
    let is_path = word.contains(['.', '_', '=']) || word.starts_with(['/', '~', '-']);
    let is_number = word.contains(|c: char| c.is_ascii_digit())
        || NUMBER_WORDS[2..].contains(&word)
        || "两三四五六七八九十".contains(word);
    (has_capital || is_path || is_number) && !["e.g", "i.e", "-"].contains(&word)
}

fn is_content_word(word: &str) -> bool {
    let mut has_content = false;
    language::each_term(word, |term, _| {
        has_content |= !vocabulary::is_filler(term) && !term.starts_with(vocabulary::is_particle);
    });
    has_content && !FRAMING_WORD.is_in(&word.to_lowercase())
}
