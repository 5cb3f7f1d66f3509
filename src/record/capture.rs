//! A file of captured turns. Its body has for each turn a heading with its number and time, then
//! its messages.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Extra, MemoryId, Provenance, Scope, Source, Status};
use crate::text::{self, Slice};
use crate::time::{self, Time};

const HEADING: &str = "## Turn ";

pub const TYPE: &str = "turn";

/// The kept text of one session, or of a part of a long one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Capture {
    pub id: MemoryId,
    pub text: String,
    pub status: Status,
    #[serde(flatten)]
    pub scope: Scope,
    pub path: String,
    pub created_at: Time,
    pub updated_at: Time,
    pub provenance: Provenance,
    pub extra: Extra,
}

/// One turn of a capture, as a search finds it.
#[derive(Debug, Clone, PartialEq)]
pub struct Turn {
    /// That of its capture, a dot and its number.
    pub id: MemoryId,
    pub text: String,
    pub scope: Scope,
    pub path: String,
    /// When it was said.
    pub updated_at: Time,
    pub provenance: Provenance,
    pub extra: Extra,
}

impl Turn {
    /// What the user said in it.
    pub fn prompts(&self) -> impl Iterator<Item = &str> {
        // A message's later lines are indented, so only its end is followed by an empty line.
        self.text.split("\n\n").filter_map(|message| message.strip_prefix("human: "))
    }
}

impl Capture {
    pub fn new(scope: Scope, source: Source, created_at: Time) -> Self {
        let provenance = Provenance { source, ..Provenance::default() };
        Self {
            id: MemoryId::random(),
            scope,
            created_at,
            updated_at: created_at,
            provenance,
            ..Self::default()
        }
    }

    /// Adds the turns that another version has gained since the body `base`.
    pub fn absorb(&mut self, other: &Self, base: &str) {
        let known = turns(&self.text).into_iter().chain(turns(base));
        let known: std::collections::HashSet<_> =
            known.map(|turn| (turn.number, turn.time)).collect();
        for turn in
            turns(&other.text).into_iter().filter(|it| !known.contains(&(it.number, it.time)))
        {
            let messages = other.text.slice(turn.span).trim();
            self.text.extend(["\n\n", &heading(turn.number, turn.time), "\n\n", messages]);
        }
        self.updated_at = self.updated_at.max(other.updated_at);
    }

    /// The turn whose messages lie in a span of the body.
    pub fn into_turn(self, span: Range<usize>, said_at: Time) -> Turn {
        let Self { id, text, scope, path, mut provenance, extra, .. } = self;
        let heading_start = text.slice(..span.start).trim_end().rfind('\n').map_or(0, |at| at + 1);
        let number = turns(text.slice(heading_start..span.start)).pop().map(|turn| turn.number);
        provenance.source.turn = number;
        let id = format!("{id}.{}", number.unwrap_or_default()).into();
        Turn {
            id,
            text: text::printable(text.slice(span).trim()),
            scope,
            path,
            updated_at: said_at,
            provenance,
            extra,
        }
    }
}

/// Where a turn lies in a body.
pub struct TurnSpan {
    pub number: u32,
    pub time: Time,
    /// Its messages, in the body.
    pub span: Range<usize>,
}

pub fn heading(number: u32, time: Time) -> String {
    format!("{HEADING}{number}, {}", time::format(time))
}

/// A message's later lines are indented, so only our own headings stand at the start of a line.
pub fn turns(body: &str) -> Vec<TurnSpan> {
    let mut turns: Vec<TurnSpan> = Vec::new();
    let mut end = 0;
    for line in body.split_inclusive('\n') {
        end += line.len();
        let parts = line.strip_prefix(HEADING).and_then(|rest| rest.split_once(", "));
        match (
            parts.and_then(|(number, time)| number.parse().ok().zip(time::parse(time).ok())),
            turns.last_mut(),
        ) {
            (Some((number, time)), _) => turns.push(TurnSpan { number, time, span: end..end }),
            (None, Some(turn)) => turn.span.end = end,
            (None, None) => {}
        }
    }
    turns
}
