//! Patterns of wording, each with examples that a test runs.
//!
//! A pattern sees lower-case text. It matches bytes, so `\b` and `\w` are ASCII, and it is compiled
//! on first use.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

/// Declares [`Phrase`]s, and a test of their examples. The strings of one are joined by `|`, so a
/// long group of alternatives may go on in the next string. In `NAME after START: [...]`, each of
/// them follows the pattern `START`, which is then compiled only once.
macro_rules! phrases {
    ($($(#[$doc:meta])* $visibility:vis $name:ident $(after $start:literal)?: [$($pattern:expr),+ $(,)?], finds $finds:expr, leaves $leaves:expr;)*) => {
        $($(#[$doc])* $visibility static $name: $crate::language::Phrase = $crate::language::Phrase::new(concat!($($start)?), &[$($pattern),+]);)*

        #[test]
        fn each_phrase_finds_its_examples_and_leaves_the_others() {
            $(
                $finds.iter().for_each(|text| assert!($name.is_in(text), "{} misses {text:?}", stringify!($name)));
                $leaves.iter().for_each(|text| assert!(!$name.is_in(text), "{} finds {text:?}", stringify!($name)));
            )*
        }
    };
}
pub(crate) use phrases;

/// What a pattern may name in braces. A part may use those after it.
const PARTS: [(&str, &str); 11] = [
    // What people say before they come to the point.
    (
        "{lead}",
        concat!(
            r"(?:(?:and|also|but|so|oh|ok|okay|btw|by the way|please|pls|plz|just|now|then|hey|no,",
            r"|nope|fyi|ps|ah|actually",
            r"|fwiw|one more thing|unrelated|important|seriously|again|yeah|yes|yep|cool|great",
            r"|thanks|ugh|dude|lastly)[ ,:!]+",
            r"|(?:另外|还有|顺便|对了|然后|并且|而且|同时|再|也|还|就|那|请|麻烦|拜托|不对|注意|哦",
            r"|嗯|好的|好)(?:，|,| |：)*)*",
        ),
    ),
    // The ways of asking for what follows.
    (
        "{ask}",
        concat!(
            r"(?:(?:can|could|would|will) (?:you|u|we) (?:please |pls |also |just |maybe )*",
            r"|let{'}?s (?:also )?",
            r"|i(?:{'}?d| would)? (?:want|need|like) (?:you|u) to ",
            r"|you (?:should|must|need to|have to|can) |make sure (?:you|to) |try to )?",
        ),
    ),
    // Verbs that set a task.
    (
        "{task}",
        concat!(
            r"(?:add|fix|run|rerun|re-run|write|make|create|implement|build|update|change|rename",
            r"|refactor|remove|delete|move",
            r"|check|show|find|look|try|bump|set|convert|split|merge|deploy|review|explain",
            r"|generate|revert|undo|redo|continue",
            r"|carry on|finish|push|commit|rebase|draft|plan|port|list|open|start|restart|retry",
            r"|investigate|debug|wire|swap",
            r"|replace|migrate|upgrade|clean|regenerate|rewrite|ship|print|get|take|have a",
            r"|go ahead|go on|go fix|tidy|sort out",
            r"|summari[sz]e|translate|extract|install|format|proceed|resume|address|tell me",
            r"|give me|help|pull|do (?:it|that|the))",
        ),
    ),
    // Verbs in which a user tells an agent how to work.
    (
        "{verb}",
        concat!(
            r"(?:use|run|add|put|write|keep|ask|check|prefer|make|start|end|include|commit|push",
            r"|call|name|wrap|open|create|pin",
            r"|log|test|reply|respond|answer|give|tell|leave|follow|format|store|update|squash",
            r"|rebase|target|import|explain|mention",
            r"|treat|validate|bump|link|branch|deploy|build|install|escape|quote|pass|set|prefix",
            r"|sign|read|document|be|stick",
            r"|avoid|skip|edit|modify|touch|change|delete|remove|merge|amend|force|mock|hard-?code",
            r"|assume|guess|verify|confirm",
            r"|lint|back ?up|work|talk|speak|say|suggest|propose|look|search|consult|wait|stop",
            r"|pull|stash|tag|release|publish",
            r"|review|fix|rename|refactor|reformat|rewrite|overwrite|reset|revert|disable|bypass",
            r"|ignore|suppress|swallow|catch",
            r"|indent|comment|cite|apologi[sz]e|do|go|let|get|take|try|plan|think|list|kill",
            r"|restart|activate|clean|double[- ]check",
            r"|introduce|declare|define|annotate|type|handle|execute|upgrade|cast|place|provide",
            r"|ensure|rebuild|regenerate|rely",
            r"|paste|print|switch|default|favou?r|finish|summari[sz]e|drop|report|attach|reference",
            r"|spell|claim|mark|show me|silence|saniti[sz]e|cut|sort|split|return early|vendor|grep)",
        ),
    ),
    ("{remember}", r"(?:r[em]{2,6}b[er]{1,3}|remeember|rmb|memori[sz]e)"),
    ("{it}", r"(?:this one|this|that|it|these|the following|one thing|something)"),
    ("{dont}", r"(?:don{'}?t|do not)"),
    ("{repo}", r"(?:project|repo|repository|codebase|code base|monorepo)"),
    // One Chinese character that is not punctuation, or one of a Latin word among them.
    ("{c}", r"(?:[\xE4-\xE9][\x80-\xBF]{2}|[\w ./_-])"),
    // Nothing more but punctuation and emoji. `\W` would also take Chinese words.
    ("{end}", r"(?:[^\w\x80-\xFF]|(?:\xE2.|\xE3\x80|\xEF.|\xF0..).)*$"),
    ("{'}", r"(?:'|’)"),
];

pub struct Phrase {
    start: &'static str,
    alternatives: &'static [&'static str],
    compiled: OnceLock<Regex>,
}

impl Phrase {
    pub const fn new(start: &'static str, alternatives: &'static [&'static str]) -> Self {
        Self { start, alternatives, compiled: OnceLock::new() }
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.regex().is_match(text.as_bytes())
    }

    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        self.regex().find(text.as_bytes()).map(|found| found.range())
    }

    /// The text with a space in place of each match.
    pub fn remove_from(&self, text: &str) -> String {
        let rest: Cow<[u8]> = self.regex().replace_all(text.as_bytes(), b" ");
        String::from_utf8_lossy(&rest).into_owned()
    }

    fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            let expand = |source: String, (name, part): &(&str, &str)| source.replace(name, part);
            let source = PARTS
                .iter()
                .fold(format!("{}(?:{})", self.start, self.alternatives.join("|")), expand);
            RegexBuilder::new(&source)
                .unicode(false)
                .build()
                .expect("the tests compile every phrase")
        })
    }
}
