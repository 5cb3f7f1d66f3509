//! A prompt as the checker reads it, and where a quote stands in it.

use std::ops::Range;

use crate::language::{self, Prose, bare_words, is_unspaced, phrases, stance, vocabulary};
use crate::record::Source;
use crate::sessions::{Role, Session, Turn, json};
use crate::text::Slice;
use crate::time::Time;

/// Of the reply before a prompt. What it offers stands at its end.
const REPLY_CHARS: usize = 2500;

#[derive(Debug, Clone, Default)]
pub struct Prompt {
    pub source: Source,
    pub said_at: Time,
    /// The same for a copy of it in a fork.
    pub mark: u64,
    /// The person's own sentences, a line each.
    pub own: String,
    /// All the rest: code, quotations and pastes.
    pub pasted: String,
    pub reply_before: String,
}

/// A quote in a prompt.
pub struct Found<'a> {
    pub prompt: &'a Prompt,
    /// The whole clauses that it has a part in, as they were typed.
    pub words: String,
    /// Whether it leaves out nothing of those that matters.
    pub is_whole: bool,
    pub sentences: String,
    pub next_sentence: String,
}

impl Prompt {
    pub fn new(text: &str, reply_before: &str) -> Self {
        let document = document_in(text);
        let rest = format!("{}{}", text.slice(..document.start), text.slice(document.end..));
        let (own, mut pasted) = Prose::read(&rest).own_and_pasted();
        pasted.extend(
            quoted_passages(&own)
                .into_iter()
                .chain([text.slice(document)])
                .flat_map(|it| ["\n", it]),
        );
        let start = reply_before.char_indices().nth_back(REPLY_CHARS).map_or(0, |(at, _)| at);
        Self {
            own,
            pasted,
            reply_before: reply_before.slice(start..).to_owned(),
            ..Self::default()
        }
    }

    /// Its own sentences without the passages that they quote. Only these vouch for a memory.
    pub(super) fn unquoted(&self) -> String {
        self.remove_quotations(&self.own)
    }

    /// The same, of a `part` of its own sentences.
    pub(super) fn remove_quotations(&self, part: &str) -> String {
        quoted_passages(&self.own).iter().fold(part.to_owned(), |part, it| part.replace(it, " "))
    }

    /// The mark of one of a session's messages.
    pub fn mark_in(session: &Session, message: u64) -> u64 {
        match session.format.marks_forks() {
            true => json::mark(format!("{} {message}", session.id)),
            false => message,
        }
    }

    /// Those of one turn whose marks are wanted. `earlier` is the turn before it.
    pub fn of_turn(
        session: &Session,
        turn: &Turn,
        earlier: Option<&Turn>,
        is_wanted: impl Fn(u64) -> bool,
    ) -> Vec<Self> {
        // A reply may repeat what the user asked not to have kept.
        let earlier = earlier.filter(|it| !it.is_confided);
        let mut reply = earlier.and_then(|it| it.said_by(Role::Assistant).last());
        let mut prompts = Vec::new();
        for message in &turn.messages {
            let mark = Self::mark_in(session, message.mark);
            if message.role == Role::Assistant {
                reply = (!turn.is_confided).then_some(message);
            } else if message.role == Role::Human && is_wanted(mark) {
                let source = Source {
                    agent: Some(session.format.agent().to_owned()),
                    session: Some(session.id.clone()),
                    turn: Some(turn.number),
                };
                let reply = reply.map_or("", |it| &it.text);
                prompts.push(Self {
                    source,
                    said_at: message.time,
                    mark,
                    ..Self::new(&message.text, reply)
                });
            }
        }
        prompts
    }

    /// Give or take letter case, spacing and punctuation.
    pub(super) fn find(&self, quote: &str) -> Option<Found<'_>> {
        let ((own, places), quote) = (bare_words(&self.own), bare_words(quote).0);
        let quote = Some(quote.trim()).filter(|quote| !quote.is_empty())?;
        let is_in_word = |c: char| c != ' ' && !is_unspaced(c);
        let stands_alone = |&(at, _): &(usize, &str)| {
            let (before, after) = (own.slice(..at), own.slice(at + quote.len()..));
            !(before.ends_with(is_in_word) && quote.starts_with(is_in_word)
                || after.starts_with(is_in_word) && quote.ends_with(is_in_word))
        };
        let (at, _) = own.match_indices(quote).find(stands_alone)?;
        let span = places[at].start..places[at + quote.len() - 1].end;

        let sentences = widened(&span, language::sentences(&self.own));
        let clauses = language::sentences(&self.own).flat_map(|sentence| {
            let clauses = language::clauses(self.own.slice(sentence.clone()));
            clauses.map(move |it| sentence.start + it.start..sentence.start + it.end)
        });
        let clauses = widened(&span, clauses);
        let (before, after) =
            (self.own.slice(clauses.start..span.start), self.own.slice(span.end..clauses.end));
        Some(Found {
            prompt: self,
            words: self
                .own
                .slice(clauses.clone())
                .trim_end_matches([',', ';', '，'])
                .replace('\n', " "),
            is_whole: says_nothing(before) && says_nothing(after),
            next_sentence: self.own.slice(sentences.end..).trim_start().lines().take(1).collect(),
            sentences: self.own.slice(sentences).to_owned(),
        })
    }
}

phrases! {
    /// A first paragraph that says that someone else's text follows.
    ANNOUNCEMENT: [
        r"\b(?:this|these|following|below)(?: \w+)? (?:e-?mail|readme|doc|document|article|message|comments?",
        r"thread|post|text|note|review|feedback)\b|(?:这|下面|以下).{0,3}(?:邮件|文档|文章|消息|评论)",
    ], finds ["got this email", "what do you make of this readme?"], leaves ["fix this issue"];

    /// What comes before a quotation that the user makes their own.
    ADOPTION: [r"\b(?:{remember}|rule|i (?:said|told you))\b[^.\n]{0,20}$|(?:记住|规则).{0,6}$"],
        finds ["new rule: "], leaves ["bob wrote: "];
}

/// The paragraphs that follow an announcement, but for the last of several.
fn document_in(text: &str) -> Range<usize> {
    let start =
        text.find("\n\n").filter(|&end| ANNOUNCEMENT.is_in(&text.slice(..end).to_lowercase()));
    start.map_or(0..0, |start| {
        let last = text.trim_end().rfind("\n\n").filter(|&last| last > start + 2);
        start..last.unwrap_or(text.len())
    })
}

/// Those in quotation marks that are more than a name.
fn quoted_passages(own: &str) -> Vec<&str> {
    let is_anothers = |span: &Range<usize>| {
        let before = own.slice(span.start.saturating_sub(60)..span.start).to_lowercase();
        language::term_set(own.slice(span.clone())).len() > 2 && !ADOPTION.is_in(&before)
    };
    language::quotations(own).into_iter().filter(is_anothers).map(|span| own.slice(span)).collect()
}

/// From the first to the last of the pieces that a span has a part in.
fn widened(span: &Range<usize>, pieces: impl Iterator<Item = Range<usize>>) -> Range<usize> {
    let touched = pieces.filter(|piece| piece.start < span.end && piece.end > span.start);
    touched.fold(span.clone(), |all, piece| all.start.min(piece.start)..all.end.max(piece.end))
}

/// Such as "and please".
fn says_nothing(words: &str) -> bool {
    let is_filler = |term: &String| {
        (vocabulary::is_filler(term) || ["fyi", "btw"].contains(&&**term))
            && !["never", "stop", "onli"].contains(&&**term)
    };
    let has_condition =
        bare_words(words).0.split(' ').any(|it| ["if", "when", "should"].contains(&it));
    language::term_set(words).iter().all(is_filler)
        && !has_condition
        && !stance::denies(&format!("{words} thing"))
}
