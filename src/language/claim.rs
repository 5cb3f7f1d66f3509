//! A statement as the words that it affirms and denies, which is what two statements are compared
//! by.

use super::vocabulary::{is_linking_word, is_particle, is_stop_word};
use super::{Side, clauses, is_unspaced, phrases, sentences, sides, terms};
use crate::text::Slice;

/// A longer text makes several claims, and no one sentence rejects them all.
const MAX_BYTES: usize = 600;

phrases! {
    /// It is worded as taking something back.
    CHANGE: [
        r"\b(?:correction|actually|after all|instead|no longer|any ?more|change of plans?",
        r"scra(?:tch|p) that|changed my mind|on second thought",
        r"i was wrong|switch(?:ed|ing)?|moved|changed|replaced|migrated|turns out|now{end}",
        r"(?:is|are) now)\b|^update:|^no,",
        "更正|纠正|改成|改为|改用|改到|换成|换用|换掉|不再|不对|说错|算了|作废|其实|最后定|调整为",
    ], finds ["use pnpm instead"], leaves ["from now on use pnpm"];

    /// It adds to something, which therefore stands.
    ADDITION: [
        r"\b(?:also|too|as well|in addition|not (?:just|only)|{dont} just|still|like i said)\b|也",
        r"还是|还要|同时",
    ], finds ["before deploys as well"], leaves ["before deploys"];

    /// Words about a statement, which are not part of it.
    FRAME: [
        r"\b(?:from (?:now|here) on|going forward|after all|any ?more|change of plans?",
        r"scra(?:tch|p) that|on second thought|i was wrong(?: earlier)?",
        r"correction|actually|always|ever|now|sorry|remember|in (?:the )?future|by the way)\b",
        r"^update:|^no,|\binstead{end}|\binstead,",
        "更正一?下?|纠正一?下?|之前说错了|说错了|不对|算了|以后|今后|现在|已经|一律|统一|永远|总是",
        "必须|我们|记住|改成|改为|改用|换成|换用|最后定为",
    ], finds ["from now on"], leaves ["use pnpm"];

    REASON: [
        r"^(?:because|since|as |so that|it{'}?s |it is |it was |they{'}?re |that{'}?s )",
        r"^(?:因为|由于)",
    ], finds ["because x"], leaves ["use x"];

    /// A clause that limits where the others hold.
    QUALIFIER: [
        r"^(?:in|on|for|when|if|unless|except|but|only|during|until)\b",
        r"\b(?:without|unless|except|until|when|if|during)\b|除非|除了|如果|时候",
    ], finds ["in ci"], leaves ["carts stay in postgres"];
}

/// What a word does in a statement.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Content,
    Number,
    /// A verb such as "use" or "stay", which ties a subject to a choice.
    Link,
    /// An article, preposition or pronoun.
    Grammar,
}

#[derive(Debug, Clone)]
pub struct Word {
    pub stem: String,
    pub role: Role,
    pub side: Side,
    /// The number of its clause.
    pub clause: usize,
}

impl Word {
    pub fn has_meaning(&self) -> bool {
        matches!(self.role, Role::Content | Role::Number)
    }
}

#[derive(Debug, Default)]
pub struct Claim {
    /// In order, without those of its reasons.
    pub(super) words: Vec<Word>,
    pub(super) is_change: bool,
    pub(super) is_addition: bool,
    /// The numbers of the clauses that limit it.
    pub(super) qualifiers: Vec<usize>,
}

impl Claim {
    pub fn read(text: &str) -> Self {
        if text.len() > MAX_BYTES || text.ends_with(['?', '？']) {
            return Self::default();
        }
        let lower = text.to_lowercase();
        let mut claim = Self {
            is_change: CHANGE.is_in(&lower),
            is_addition: ADDITION.is_in(&lower),
            ..Self::default()
        };
        let bare = FRAME.remove_from(&lower);
        let sentences = sentences(&bare).map(|span| bare.slice(span));
        let all: Vec<&str> =
            sentences.flat_map(|it| clauses(it).map(|span| it.slice(span))).collect();
        for (number, clause) in all.iter().enumerate() {
            let leads_to_next = all.get(number + 1).is_some_and(|next| next.starts_with("so "))
                && !claim.words.is_empty();
            if leads_to_next || REASON.is_in(clause) && !claim.words.is_empty() {
                continue;
            }
            if QUALIFIER.is_in(clause) {
                claim.qualifiers.push(number);
            }
            for (side, piece) in sides(clause) {
                claim.words.extend(tokens(piece).map(|token| word(token, side, number)));
            }
        }
        claim
    }

    /// The stems by which a rival can be looked up.
    pub fn stems(&self) -> impl Iterator<Item = &str> {
        self.meaning().map(|word| word.stem.as_str())
    }

    /// Whether it affirms one thing only, as "use npm" does.
    pub fn is_terse(&self) -> bool {
        self.meaning().filter(|word| word.side == Side::Affirmed).count() == 1
    }

    /// Whether it is worded as taking something back.
    pub fn is_change(&self) -> bool {
        self.is_change
    }

    pub(super) fn meaning(&self) -> impl Iterator<Item = &Word> + Clone {
        self.words.iter().filter(|word| word.has_meaning())
    }

    pub(super) fn mentions(&self, word: &Word) -> bool {
        self.words.iter().any(|own| own.stem == word.stem)
    }

    pub(super) fn has(&self, word: &Word, side: Side) -> bool {
        self.words.iter().any(|own| own.stem == word.stem && own.side == side)
    }
}

const NUMERALS: &str = "零一二两三四五六七八九十百千万";

/// Names and numbers stay whole. Chinese comes a character at a time, but for its numerals.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let first = rest.chars().next()?;
        let goes_on = |c: char| match first {
            _ if NUMERALS.contains(first) => NUMERALS.contains(c),
            _ if is_unspaced(first) => false,
            _ => !is_unspaced(c) && (c.is_alphanumeric() || "_-./:'’+#@".contains(c)),
        };
        let length = rest
            .char_indices()
            .skip(1)
            .find(|&(_, c)| !goes_on(c))
            .map_or(rest.len(), |(at, _)| at);
        let (token, after) = rest.divide(length);
        rest = after;
        Some(token.trim_end_matches(['.', ':', '-', '/', '\'']))
    })
}

fn word(token: &str, side: Side, clause: usize) -> Word {
    let token = token.split(['\'', '’']).next().unwrap_or(token);
    let stem = terms::stem(token);
    let role = match token {
        _ if is_linking_word(&stem) => Role::Link,
        _ if is_stop_word(token) || token == "一" || token.starts_with(is_particle) => {
            Role::Grammar
        }
        _ if token.starts_with(|c: char| c.is_ascii_digit() || NUMERALS.contains(c)) => {
            Role::Number
        }
        _ => Role::Content,
    };
    Word { stem, role, side, clause }
}
