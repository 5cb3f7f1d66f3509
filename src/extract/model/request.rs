//! The text that a model is sent: instructions, a project's known memories, and its prompts.

use std::collections::HashMap;
use std::fmt::Write;

use crate::extract::check::{Prompt, points_at_reply};
use crate::language::{self, vocabulary};
use crate::models::estimate_tokens;
use crate::record::Record;
use crate::text::{self, Slice};

const INSTRUCTIONS: &str = include_str!("../../../templates/extract-prompt.txt");
/// What lasts is said at the start of a long prompt, or tacked onto its end.
const HEAD_CHARS: usize = 380;
const TAIL_CHARS: usize = 220;
const REPLY_CHARS: usize = 400;
const KNOWN_CHARS: usize = 240;
pub const HEADING_TOKENS: u64 = 8;
/// The same prompt shows that it recurs when it has been sent this often.
const MAX_SAME: usize = 3;

pub struct Request {
    pub text: String,
    /// The known memories that were shown. Only these can be confirmed or replaced.
    pub known: Vec<Record>,
}

/// Whether a prompt could say anything that lasts. "yes, go on" cannot.
pub fn is_worth_sending(prompt: &Prompt) -> bool {
    language::term_set(&prompt.own).iter().any(|term| !vocabulary::is_filler(term))
        || points_at_reply(&prompt.own) && !prompt.reply_before.is_empty()
}

pub fn tokens_of(prompt: &Prompt) -> u64 {
    estimate_tokens(&lines_of(prompt))
}

/// What a request costs besides its prompts and memories.
pub fn overhead() -> u64 {
    estimate_tokens(INSTRUCTIONS) + 20
}

/// How many of some prompts fit in so many tokens: at least one.
pub fn fitting(prompts: &[Prompt], mut tokens: u64) -> usize {
    let mut session = None;
    let fits = |prompt: &&Prompt| {
        let is_new_session =
            session.replace(prompt.source.session.clone()).as_ref() != Some(&prompt.source.session);
        let cost = tokens_of(prompt) + if is_new_session { HEADING_TOKENS } else { 0 };
        tokens.checked_sub(cost).inspect(|&left| tokens = left).is_some()
    };
    prompts.iter().take_while(fits).count().max(1)
}

/// A prompt without its pastes, after the end of the reply that it points at.
fn lines_of(prompt: &Prompt) -> String {
    let in_one_line = |text: &str| text::headline(text, usize::MAX);
    let mut lines = String::new();
    if points_at_reply(&prompt.own) && !prompt.reply_before.is_empty() {
        writeln!(lines, "assistant: {}", end_of(&in_one_line(&prompt.reply_before), REPLY_CHARS))
            .ok();
    }
    let mut own = in_one_line(&prompt.own);
    if own.chars().nth(HEAD_CHARS + TAIL_CHARS).is_some() {
        own = text::cut(&own, HEAD_CHARS) + end_of(&own, TAIL_CHARS).trim_start_matches('…');
    }
    let has_paste = prompt.pasted.split_whitespace().nth(8).is_some();
    writeln!(lines, "human: {own}{}", if has_paste { " [paste]" } else { "" }).ok();
    lines
}

fn end_of(text: &str, chars: usize) -> String {
    match text.char_indices().nth_back(chars) {
        Some((start, _)) => format!("…{}", text.slice(start..)),
        None => text.to_owned(),
    }
}

impl Request {
    /// `known` comes in order of worth, and gets up to `known_tokens`. `earlier` have been sent before.
    pub fn new(
        project: &str,
        mut known: Vec<Record>,
        mut known_tokens: u64,
        earlier: &[Prompt],
        prompts: &[Prompt],
    ) -> Self {
        let mut text = format!("{INSTRUCTIONS}\nProject: {project}\n\nKnown memories:\n");
        known.retain(|record| {
            let key = record.key.as_ref().map(|key| format!(" ({key})")).unwrap_or_default();
            let line =
                text::headline(&format!("- [{}]{key} {}", record.id, record.text), KNOWN_CHARS)
                    + "\n";
            let left = known_tokens.checked_sub(estimate_tokens(&line));
            left.inspect(|&left| known_tokens = left).inspect(|_| text.push_str(&line)).is_some()
        });
        if known.is_empty() {
            text.push_str("none\n");
        }
        text.push_str("\nPrompts:\n");
        write_sessions(&mut text, "Session", prompts);
        if !earlier.is_empty() {
            text.push_str("\nEarlier prompts that resemble those, and may show a repeat:\n");
            write_sessions(&mut text, "Earlier session", earlier);
        }
        Self { text, known }
    }
}

fn write_sessions(text: &mut String, heading: &str, prompts: &[Prompt]) {
    let mut times_sent = HashMap::new();
    for session in prompts.chunk_by(|one, other| one.source.session == other.source.session) {
        let mut lines = String::new();
        for line in session.iter().map(lines_of) {
            let times = times_sent.entry(line.clone()).or_insert(0);
            *times += 1;
            lines.push_str(if *times <= MAX_SAME { &line } else { "" });
        }
        if !lines.is_empty() {
            write!(text, "{heading}, {}\n{lines}", session[0].said_at.date_naive()).ok();
        }
    }
}
