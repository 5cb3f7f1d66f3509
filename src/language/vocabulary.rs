//! Words that say little, from those of grammar to those that any prompt might hold. A store of
//! three memories cannot show which those are.

use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};

use crate::text::Slice;

/// The words of grammar, which are never terms.
#[rustfmt::skip]
pub fn is_stop_word(word: &str) -> bool {
    matches!(word,
        "a" | "an" | "the" | "this" | "that" | "these" | "those" | "some" | "any" | "each" | "all" | "both" | "such"
        | "i" | "me" | "my" | "we" | "us" | "our" | "you" | "your" | "he" | "him" | "his" | "she" | "her" | "it" | "its"
        | "they" | "them" | "their" | "what" | "which" | "who" | "whom" | "whose" | "when" | "where" | "why" | "how"
        | "am" | "is" | "are" | "was" | "were" | "be" | "been" | "being" | "do" | "does" | "did" | "doing" | "have"
        | "has" | "had" | "having" | "can" | "could" | "will" | "would" | "shall" | "should" | "might" | "must"
        | "and" | "or" | "but" | "if" | "so" | "as" | "than" | "then" | "because" | "while" | "no" | "not" | "nor"
        | "of" | "to" | "in" | "on" | "at" | "by" | "for" | "from" | "with" | "into" | "about" | "up" | "out"
        | "between" | "there" | "here" | "also" | "just" | "very" | "too" | "please" | "pls" | "s" | "dont" | "let" | "lets")
}

/// Whether a term is the stem of a word in `everyday.txt`.
pub fn is_everyday(term: &str) -> bool {
    static WORDS: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let mut words: Vec<&str> = include_str!("everyday.txt").split_ascii_whitespace().collect();
        words.sort();
        words
    });
    // Stemming the whole list would take longer than a recall. A stem is the start of its word, but
    // for a last letter.
    let start = term.slice(..term.len().saturating_sub(1).max(1));
    let near = WORDS[WORDS.partition_point(|word| *word < start)..]
        .iter()
        .take_while(|word| word.starts_with(start));
    near.into_iter().any(|word| {
        *word == term || word.is_ascii() && Stemmer::create(Algorithm::English).stem(word) == term
    })
}

/// The stems with which people steer a conversation, and which say nothing of its subject.
#[rustfmt::skip]
pub fn is_filler(term: &str) -> bool {
    matches!(term,
        "ok" | "okay" | "yes" | "yeah" | "thank" | "good" | "great" | "nice" | "cool" | "sorri" | "hello" | "hi" | "hey"
        | "use" | "get" | "go" | "make" | "want" | "need" | "like" | "know" | "think" | "see" | "look" | "tri" | "give"
        | "take" | "put" | "tell" | "say" | "show" | "help" | "explain" | "add" | "fix" | "write" | "chang" | "updat"
        | "check" | "run" | "set" | "find" | "keep" | "work" | "done" | "thing" | "new" | "now" | "onli" | "alway"
        | "never" | "everi" | "realli" | "mayb" | "well" | "may" | "ahead" | "mean" | "meant" | "differ" | "again" | "continu" | "stop" | "next" | "back" | "sure" | "fine" | "right" | "继续" | "谢谢" | "可以" | "一下" | "问题" | "看看")
}

/// The stems of the steps that end any piece of work.
pub fn is_routine(term: &str) -> bool {
    matches!(term, "commit" | "push" | "pr" | "merg" | "proceed" | "提交" | "推送")
}

/// Chinese characters that serve grammar. A pair with one of them spans two words.
pub fn is_particle(c: char) -> bool {
    "的了吗呢吧啊呀嘛是在和与把被给我你他她它这那哪个么就都也还很帮请着".contains(c)
}

/// The stems of the verbs that only tie a subject to a choice: "carts *stay* in Postgres".
#[rustfmt::skip]
pub fn is_linking_word(stem: &str) -> bool {
    matches!(stem,
        "use" | "keep" | "stay" | "store" | "live" | "go" | "put" | "run" | "send" | "write" | "call" | "listen" | "want"
        | "prefer" | "move" | "through" | "via" | "用" | "使" | "放" | "存" | "走")
}
