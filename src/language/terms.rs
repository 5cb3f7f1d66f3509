//! Splits text into the terms by which memories are compared and found.
//!
//! English words are stemmed, and its stop words dropped. Chinese, Japanese and Korean give single
//! characters and pairs, and Thai and its neighbours pairs of letters. An identifier gives its
//! parts and itself without separators, so
//! `get_user_by_id` meets `getUserById`.

use std::cell::RefCell;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

use super::vocabulary::is_stop_word;
use crate::text::Slice;

const MAX_TERM_BYTES: usize = 64;
const CLITICS: &[&str] = &["s", "d", "m", "re", "ve", "ll"];
#[rustfmt::skip]
const ELIDED: &[&str] = &[
    "c", "d", "j", "l", "m", "n", "s", "t", "qu", "jusqu", "lorsqu", "puisqu", "un", "all", "dall",
    "dell", "nell", "sull", "quest",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Word,
    /// A whole identifier, version or path, beside its parts.
    Compound,
    Character,
    Pair,
}

#[derive(Clone, Copy, PartialEq)]
enum Script {
    Spaced,
    Characters,
    /// Thai, Lao, Burmese and Khmer, in which one letter says nothing.
    UnspacedLetters,
}

impl Script {
    fn of(c: char) -> Self {
        match c {
            '\u{E00}'..='\u{EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}' => {
                Self::UnspacedLetters
            }
            _ if is_unspaced(c) => Self::Characters,
            _ => Self::Spaced,
        }
    }
}

/// Calls `emit` with each term in order.
pub fn each_term(text: &str, mut emit: impl FnMut(&str, Form)) {
    for piece in text.split_ascii_whitespace() {
        // Most of any prose is plain words, which need none of the rest.
        let word = piece.trim_end_matches([',', '.', ':']);
        if word.len() <= MAX_TERM_BYTES && word.bytes().all(|byte| byte.is_ascii_lowercase()) {
            if !word.is_empty() && !is_stop_word(word) {
                with_stem(word, |stem| emit(stem, Form::Word));
            }
        } else if piece.is_ascii() {
            runs(piece, &mut emit);
        } else {
            // Latin letters lose their accents; kana keep their marks, and are composed again.
            let plain = piece.nfkd().filter(|c| !('\u{300}'..='\u{36F}').contains(c));
            runs(&plain.nfc().collect::<String>(), &mut emit);
        }
    }
}

fn runs(text: &str, mut emit: impl FnMut(&str, Form)) {
    let mut rest = text;
    while let Some(start) = rest.find(char::is_alphanumeric) {
        rest = rest.slice(start..);
        let script = rest.chars().next().map_or(Script::Spaced, Script::of);
        let in_run = |c: char| {
            Script::of(c) == script
                && (script != Script::Spaced || c.is_alphanumeric() || "_-./'’+#".contains(c))
        };
        let (run, after) = rest.divide(rest.find(|c| !in_run(c)).unwrap_or(rest.len()));
        match script {
            Script::Spaced => identifier(run, &mut emit),
            Script::Characters => characters(run, &mut emit),
            Script::UnspacedLetters => letter_pairs(run, &mut emit),
        }
        rest = after;
    }
}

/// The distinct terms of a text, without single characters.
pub fn term_set(text: &str) -> std::collections::HashSet<String> {
    let mut terms = std::collections::HashSet::new();
    each_term(text, |term, form| terms.extend((form != Form::Character).then(|| term.to_owned())));
    terms
}

/// Whether a character belongs to a script that is written without spaces, or, like Korean, with
/// particles attached.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30FA}' | 'ー' | '々' | '\u{3400}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}' | '\u{20000}'..='\u{3134F}')
}

fn characters(run: &str, emit: &mut impl FnMut(&str, Form)) {
    let mut previous = None;
    for (at, c) in run.char_indices() {
        let end = at + c.len_utf8();
        if let Some(start) = previous.replace(at) {
            emit(run.slice(start..end), Form::Pair);
        }
        emit(run.slice(at..end), Form::Character);
    }
}

/// Each two letters in a row, with their vowels and tone marks.
fn letter_pairs(run: &str, emit: &mut impl FnMut(&str, Form)) {
    let letters = run.char_indices().filter(|&(at, c)| at == 0 || !is_tone_mark(c));
    let edges: Vec<usize> = letters.map(|(at, _)| at).chain([run.len()]).collect();
    for pair in edges.windows(edges.len().min(3)) {
        emit(run.slice(pair[0]..pair[pair.len() - 1]), Form::Pair);
    }
}

fn identifier(run: &str, emit: &mut impl FnMut(&str, Form)) {
    let is_spelt =
        |(spelling, _): &&(&str, &str)| run.trim_end_matches('.').eq_ignore_ascii_case(spelling);
    if let Some((_, name)) =
        [("c++", "cpp"), ("c#", "csharp"), ("f#", "fsharp")].iter().find(is_spelt)
    {
        return emit(name, Form::Word);
    }
    // What precedes "n't" is an auxiliary. French and Italian elide an article before a word.
    let is_among = |word: &str, words: &[&str]| {
        words.iter().any(|it| word.trim_end_matches('.').eq_ignore_ascii_case(it))
    };
    let run = match run.split_once(['\'', '’']) {
        Some((_, clitic)) if is_among(clitic, &["t"]) => return,
        Some((elided, word)) if is_among(elided, ELIDED) && !is_among(word, CLITICS) => word,
        Some((word, clitic)) if clitic.len() <= 3 => word,
        _ => run,
    };
    for segment in run.split('/') {
        let mut whole = String::new();
        let mut count = 0;
        for part in parts(segment).map(str::to_lowercase) {
            if !is_stop_word(&part) && part.len() <= MAX_TERM_BYTES {
                with_stem(&part, |stem| emit(stem, Form::Word));
            }
            // Keeps 1.10 apart from 11.0.
            if whole.ends_with(|c: char| c.is_ascii_digit())
                && part.starts_with(|c: char| c.is_ascii_digit())
            {
                whole.push('x');
            }
            whole.push_str(&part);
            count += 1;
        }
        if count > 1 && whole.len() <= MAX_TERM_BYTES {
            with_stem(&whole, |stem| emit(stem, Form::Compound));
        }
    }
}

/// `parseHTTPHeader_v2` gives `parse`, `HTTP`, `Header` and `v2`; `30s` gives `30` and `s`.
fn parts(identifier: &str) -> impl Iterator<Item = &str> {
    identifier.split(|c: char| !c.is_alphanumeric()).flat_map(|mut word| {
        std::iter::from_fn(move || {
            let bytes = word.as_bytes();
            let digits = bytes.iter().take(8).take_while(|byte| byte.is_ascii_digit()).count();
            let is_seam = |&at: &usize| {
                let starts_word = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase)
                    && &bytes[at + 1..] != b"s";
                bytes[at].is_ascii_uppercase()
                    && (bytes[at - 1].is_ascii_lowercase() || at > 1 && starts_word)
                    || at == digits
                        && bytes.len() - at <= 3
                        && bytes[at..].iter().all(u8::is_ascii_alphabetic)
            };
            let (part, rest) = word.divide((1..bytes.len()).find(is_seam).unwrap_or(bytes.len()));
            word = rest;
            (!part.is_empty()).then_some(part)
        })
    })
}

/// The stem of one lower-case word.
pub(super) fn stem(word: &str) -> String {
    let mut stem = String::new();
    with_stem(word, |found| stem.push_str(found));
    stem
}

/// Stemming costs more than everything else here, and text repeats its words, so each thread
/// remembers some.
fn with_stem(word: &str, take: impl FnOnce(&str)) {
    const REMEMBERED: usize = 50_000;
    thread_local!(static STEMS: RefCell<foldhash::HashMap<String, String>> = RefCell::default());
    if !word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return take(word);
    }
    STEMS.with_borrow_mut(|stems| {
        if let Some(stem) = stems.get(word) {
            return take(stem);
        }
        let stem = Stemmer::create(Algorithm::English).stem(base_form(word)).into_owned();
        take(&stem);
        if stems.len() < REMEMBERED {
            stems.insert(word.to_owned(), stem);
        }
    });
}

/// The common irregular forms, which a stemmer cannot reach.
#[rustfmt::skip]
fn base_form(word: &str) -> &str {
    match word {
        "ran" => "run", "went" | "gone" | "goes" => "go", "made" => "make", "took" | "taken" => "take", "got" => "get",
        "wrote" | "written" => "write", "built" => "build", "sent" => "send", "kept" => "keep", "found" => "find",
        "broke" | "broken" => "break", "chose" | "chosen" => "choose", "began" | "begun" => "begin", "met" => "meet",
        "bought" => "buy", "brought" => "bring", "thought" => "think", "taught" => "teach", "caught" => "catch",
        "gave" | "given" => "give", "saw" | "seen" => "see", "told" => "tell", "said" => "say", "held" => "hold",
        "lost" => "lose", "won" => "win", "paid" => "pay", "spent" => "spend", "felt" => "feel", "came" => "come",
        "threw" | "thrown" => "throw", "froze" | "frozen" => "freeze", "hid" | "hidden" => "hide", "shown" => "show",
        "children" => "child", "people" => "person", "indices" => "index",
        other => other,
    }
}

/// Lower-case letters and digits with single spaces between words, and where each byte of that came
/// from.
pub fn bare_words(text: &str) -> (String, Vec<std::ops::Range<usize>>) {
    let (mut plain, mut places, mut after_backslash) = (String::new(), Vec::new(), false);
    for (at, c) in text.char_indices() {
        let is_escape = std::mem::replace(&mut after_backslash, c == '\\') && c == 'n';
        if (c.is_alphanumeric() || is_tone_mark(c)) && !is_escape {
            plain.extend(c.to_lowercase());
        } else if !plain.is_empty() && !plain.ends_with(' ') {
            plain.push(' ');
        }
        places.resize(plain.len(), at..at + c.len_utf8());
    }
    (plain, places)
}

/// Any combining mark but those that only choose an emoji's look.
fn is_tone_mark(c: char) -> bool {
    unicode_normalization::char::is_combining_mark(c) && !matches!(c, '\u{FE00}'..='\u{FE0F}')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(text: &str) -> String {
        let mut terms = Vec::new();
        each_term(text, |term, _| terms.push(term.to_owned()));
        terms.join(" ")
    }

    #[test]
    fn a_word_is_found_after_an_elision_and_amid_letters_without_spaces() {
        assert_eq!(terms("L'API, l’URL dell'app; C's"), "api url app c");
        let sentence = term_set("ระบบใช้Redisทุกวันอาทิตย์");
        assert!(term_set("วันอาทิตย์ redis").is_subset(&sentence));
        assert!(term_set("ข้าว").is_disjoint(&term_set("ข่า")));
    }

    #[test]
    fn english_is_stemmed_without_its_stop_words() {
        assert_eq!(
            terms("We don't run the team's Deployments in the café."),
            "run team deploy cafe"
        );
    }

    #[test]
    fn identifiers_are_whole_and_split() {
        assert_eq!(terms("getUserById"), "get user id getuserbyid");
        assert_eq!(terms("get_user_by_id"), terms("getUserById"));
        assert_eq!(terms("src/cart.test.ts APP_ENV"), "src cart test ts carttestt app env appenv");
        assert_eq!(terms("C++ v1.10 URLs"), "cpp v1 10 v1x10 url");
    }

    #[test]
    fn chinese_gives_characters_and_pairs_and_lets_go_of_english() {
        assert_eq!(terms("用ｐｎｐｍ安装，がす"), "用 pnpm 安 安装 装 が がす す");
    }
}
