//! Finds secrets, personal data and home paths in text.
//!
//! A [`Redactor`] makes one pass over the bytes, looking for every rule's trigger words at once.
//! Only where one stands does its rule run, and each rule reads a bounded stretch or skips what it
//! has read, so time is linear. The rules are tables with examples: [`tokens`] for vendors'
//! prefixes, [`rules`] for everything known by context. [`Redacted`] is text that has been through
//! it, and nothing else can make one.

mod assignment;
mod home;
mod key_block;
mod labels;
mod name;
mod nearby;
mod pass;
mod paths;
mod personal;
mod prose;
mod purged;
mod rules;
mod stream;
mod tokens;
mod url;
mod value;

use std::ops::{Deref, Range};
use std::path::Path;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
pub use labels::without_labels;
pub use paths::absolute_path;
pub use personal::personal_data;
pub use purged::{BLANK, PurgedTexts};
use regex::bytes::Regex;
use rules::{RULES, Rule};
use serde::Serialize;
use tokens::{TOKENS, Token};

use crate::record::Fields;
use crate::text;
use crate::text::Slice;

pub const MASK: &str = "[REDACTED]";
const MAX_PASSES: usize = 8;
const HOME_PATH: &str = "home path";

/// Text without secrets or home paths.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Redacted(String);

impl Redacted {
    /// Cutting is safe only now: half a secret would no longer have matched its rule.
    pub fn cut(&self, limit: usize) -> Self {
        Self(text::cut(&self.0, limit))
    }

    /// The start and the end of a long text, where a command says what it did and how that went.
    pub fn ends(&self, limit: usize) -> Self {
        let text = self.0.trim();
        match text.char_indices().nth_back(limit / 3).filter(|_| text.chars().nth(limit).is_some())
        {
            Some((tail, _)) => Self(text::cut(text, limit - limit / 3 - 1) + text.slice(tail..)),
            None => Self(text.to_owned()),
        }
    }

    pub fn part(&self, choose: impl FnOnce(&str) -> Option<&str>) -> Option<Self> {
        choose(&self.0).map(|part| Self(part.to_owned()))
    }

    pub fn followed_by(&self, separator: &'static str, next: &Self) -> Self {
        Self([&self.0, separator, &next.0].concat())
    }

    pub fn without_paths(&self) -> Self {
        Self(paths::mask(&self.0))
    }

    pub fn without_personal_data(&self) -> Self {
        Self(personal::mask(&self.0))
    }
}

impl Deref for Redacted {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// The bytes of a file in which no secret was found.
#[derive(Default)]
pub struct Scanned(Vec<u8>);

impl Scanned {
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}

#[derive(Debug, Clone)]
struct Finding {
    span: Range<usize>,
    kind: &'static str,
}

impl Finding {
    fn replacement(&self) -> &'static str {
        if self.kind == HOME_PATH { "~" } else { MASK }
    }
}

/// What a rule made of one trigger.
#[derive(Default)]
struct Reading {
    secret: Option<Range<usize>>,
    /// How far the rule has read. It is not run again before that point, which keeps the time
    /// linear.
    until: usize,
}

impl From<Option<Range<usize>>> for Reading {
    fn from(secret: Option<Range<usize>>) -> Self {
        Self { until: secret.as_ref().map_or(0, |span| span.end), secret }
    }
}

#[derive(Clone, Copy)]
enum Trigger {
    Token(&'static Token, &'static str),
    Rule(usize, &'static Rule),
}

/// A DFA scans three times as fast, but takes milliseconds to build, which a short text does not
/// repay.
static FOR_SHORT_TEXT: LazyLock<Triggers> =
    LazyLock::new(|| triggers(AhoCorasickKind::ContiguousNFA));
static FOR_LONG_TEXT: LazyLock<Triggers> = LazyLock::new(|| triggers(AhoCorasickKind::DFA));
const LONG_TEXT_BYTES: usize = 32 << 10;

type Triggers = (AhoCorasick, Vec<Trigger>);

fn triggers(kind: AhoCorasickKind) -> Triggers {
    let tokens = TOKENS
        .iter()
        .flat_map(|token| token.prefixes.iter().map(move |&it| (it, Trigger::Token(token, it))));
    let rules = RULES.iter().enumerate();
    let rules = rules.flat_map(|(at, rule)| {
        rule.triggers.iter().map(move |&word| (word, Trigger::Rule(at, rule)))
    });
    let (words, triggers): (Vec<_>, Vec<_>) = tokens.chain(rules).unzip();
    let mut builder = AhoCorasick::builder();
    builder.ascii_case_insensitive(true).kind(Some(kind)).prefilter(false);
    (builder.build(words).expect("the trigger words are few and short"), triggers)
}

#[derive(Debug, Clone, Default)]
pub struct Redactor {
    patterns: Vec<Regex>,
    /// This user's home, where it is not in one of the usual places.
    home: Vec<String>,
    purged: PurgedTexts,
}

impl Redactor {
    /// A redactor that also knows the user's own secret formats and home directory.
    pub fn new(patterns: Vec<Regex>, home: &Path) -> Self {
        let mut home = home.to_str().map(crate::platform::spellings_of).unwrap_or_default();
        home.retain(|home| home.len() > 1);
        Self { patterns, home, purged: PurgedTexts::default() }
    }

    /// It then also masks these strings. They are no secrets, so no scan of a file fails for one.
    pub fn masking(self, purged: PurgedTexts) -> Self {
        Self { purged, ..self }
    }

    /// Stands for the user's own patterns, if they have any.
    pub fn mark_of_patterns(&self) -> Option<String> {
        (!self.patterns.is_empty()).then(|| text::digest(format!("{:?}", self.patterns), 16))
    }

    pub fn purged(&self) -> &PurgedTexts {
        &self.purged
    }

    /// Changes when the same text could come out differently, so that caches of redacted text can
    /// be dropped.
    pub fn signature(&self) -> String {
        text::digest(format!("{:?}", (env!("CARGO_PKG_VERSION"), &self.patterns, &self.purged)), 16)
    }

    pub fn redact(&self, text: &str) -> Redacted {
        self.redact_and_name(text).0
    }

    /// The redacted text, and the kinds of secret that it held.
    pub fn redact_and_name(&self, text: &str) -> (Redacted, Vec<&'static str>) {
        let (redacted, mut kinds) = self.mask(text, |_| true);
        kinds.retain(|&kind| kind != HOME_PATH);
        (
            Redacted(if self.purged.is_empty() { redacted } else { self.purged.mask(&redacted) }),
            kinds,
        )
    }

    /// For a whole file whose fields have been redacted. A purged string could be a part of its ids
    /// or dates.
    pub fn redact_file(&self, file: &str) -> Scanned {
        Scanned(self.mask(file, |_| true).0.into_bytes())
    }

    /// For messages to the user, who needs their paths whole.
    pub fn without_secrets(&self, text: &str) -> String {
        self.mask(text, |finding| finding.kind != HOME_PATH).0
    }

    /// A mask changes what stands beside it, which can make a new finding. Left in, that would fail
    /// every later scan of the stored text, and with it every push.
    fn mask(&self, text: &str, is_wanted: fn(&Finding) -> bool) -> (String, Vec<&'static str>) {
        let (mut text, mut kinds) = (text.to_owned(), Vec::new());
        for _ in 0..MAX_PASSES {
            let findings: Vec<_> =
                self.find(text.as_bytes()).into_iter().filter(is_wanted).collect();
            if findings.is_empty() {
                break;
            }
            kinds.extend(findings.iter().map(|finding| finding.kind));
            text = Self::replace(&text, findings);
        }
        (text, kinds)
    }

    fn replace(text: &str, findings: impl IntoIterator<Item = Finding>) -> String {
        let mut redacted = String::with_capacity(text.len());
        let mut copied = 0;
        for finding in findings {
            // A user's pattern may match single bytes; the whole character goes.
            redacted.push_str(text.slice(copied..finding.span.start));
            redacted.push_str(finding.replacement());
            copied = text.ceil_char_boundary(finding.span.end);
        }
        redacted + text.slice(copied..)
    }

    /// The kind of the first secret in a text.
    pub fn secret_in(&self, text: &str) -> Option<&'static str> {
        self.find(text.as_bytes())
            .into_iter()
            .map(|finding| finding.kind)
            .find(|&kind| kind != HOME_PATH)
    }

    /// Passes a whole file, or names the kind of secret that it holds.
    pub fn scan(&self, file: Vec<u8>) -> Result<Scanned, &'static str> {
        self.secret_in(&crate::files::decode(&file)).map_or(Ok(Scanned(file)), Err)
    }

    /// Redacts every field of a record. Returns the first field that held a secret, and its kind.
    pub fn redact_fields(&self, record: &mut impl Fields) -> Option<(&'static str, &'static str)> {
        let mut first = None;
        for (field, text) in record.texts_mut() {
            // A key is judged under its name, as its file will have it, or that file could never be
            // pushed.
            let label = if field == "key" { "key: " } else { "" };
            let (redacted, mut kinds) = self.mask(&[label, text].concat(), |_| true);
            kinds.retain(|&kind| kind != HOME_PATH);
            first = first.or(kinds.first().map(|&kind| (field, kind)));
            *text = redacted.strip_prefix(label).unwrap_or(MASK).to_owned();
            if !self.purged.is_empty() && is_prose(field, text) {
                *text = self.purged.mask(text);
            }
        }
        record.extra_mut().retain(|key, value| {
            // As a line of YAML, since the key is what makes `password: tulip` a secret.
            let line = format!(
                "{key}: {}",
                value.as_str().map_or_else(|| value.to_string(), str::to_owned)
            );
            let (redacted, kinds) = self.redact_and_name(&line);
            first = first.or(kinds.first().map(|&kind| ("front matter", kind)));
            if *redacted != line {
                *value = redacted.strip_prefix(&format!("{key}: ")).unwrap_or(MASK).into();
            }
            redacted.starts_with(key.as_str())
        });
        first
    }

    /// All findings in order, none overlapping.
    fn find(&self, text: &[u8]) -> Vec<Finding> {
        let is_long = text.len() >= LONG_TEXT_BYTES || LazyLock::get(&FOR_LONG_TEXT).is_some();
        let (automaton, triggers) = if is_long { &*FOR_LONG_TEXT } else { &*FOR_SHORT_TEXT };
        let mut findings = Vec::new();
        let mut token_until = 0;
        let mut rule_until = [0; RULE_COUNT];
        for hit in automaton.find_overlapping_iter(text) {
            let (kind, reading, until) = match triggers[hit.pattern()] {
                Trigger::Token(token, prefix) if hit.start() >= token_until => {
                    (token.kind, token.read(text, hit.start(), prefix), &mut token_until)
                }
                Trigger::Rule(at, rule) if hit.start() >= rule_until[at] => {
                    (rule.kind, rule.read(text, hit.range()), &mut rule_until[at])
                }
                _ => continue,
            };
            *until = reading.until.max(*until);
            findings.extend(reading.secret.map(|span| Finding { span, kind }));
        }
        for pattern in &self.patterns {
            let matches = pattern
                .find_iter(text)
                .filter(|found| !found.is_empty() && !is_masked(text, found.range()));
            findings.extend(
                matches
                    .map(|found| Finding { span: found.range(), kind: "one of redact.patterns" }),
            );
        }
        let homes = self.home.iter().flat_map(|home| home::occurrences(text, home));
        findings.extend(homes.map(|span| Finding { span, kind: HOME_PATH }));
        merge(findings)
    }
}

/// Whether a field holds words. A purged string that happens to stand in a generated id stays.
pub fn is_prose(field: &str, text: &str) -> bool {
    let is_generated = || {
        text.trim_start_matches("session-")
            .bytes()
            .all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
    };
    !(matches!(field, "id" | "source") && is_generated())
}

const RULE_COUNT: usize = 39;

/// Whether a span is part of an earlier mask, which a broad pattern such as `[A-Z]{8}` would match
/// again.
fn is_masked(text: &[u8], span: Range<usize>) -> bool {
    (span.end.saturating_sub(MASK.len())..=span.start)
        .any(|at| text[at..].starts_with(MASK.as_bytes()))
}

fn merge(mut findings: Vec<Finding>) -> Vec<Finding> {
    // Of two that start together, a vendor's name says more than "assigned secret".
    findings.sort_by_key(|finding| {
        (finding.span.start, !TOKENS.iter().any(|token| token.kind == finding.kind))
    });
    findings.dedup_by(|next, kept| {
        let overlaps = next.span.start < kept.span.end;
        if overlaps {
            kept.span.end = kept.span.end.max(next.span.end);
            kept.kind = if kept.kind == HOME_PATH { next.kind } else { kept.kind };
        }
        overlaps
    });
    findings
}

#[cfg(test)]
mod tests;
