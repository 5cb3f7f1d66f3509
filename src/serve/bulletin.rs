//! The lines that DSH's web UI shows above a chat's input. It polls for them.

use std::collections::VecDeque;

use serde_json::{Value, json};

use crate::messages::{Language, Message};
use crate::ops::notice::Notice;
use crate::time;

const MAX_KEPT: usize = 40;
/// A chat that has just been drawn is shown what is this young.
const FRESH_MILLIS: u64 = 6000;

#[derive(Default)]
pub struct Bulletin(VecDeque<Posted>);

struct Posted {
    /// From the clock, so that the numbers go on rising after a restart.
    number: u64,
    /// `None` is for every chat.
    session: Option<String>,
    line: Line,
}

pub enum Line {
    Notice(Notice),
    /// To `/memory`. DSH shows none in a chat that has had no turn yet.
    Answer(String),
}

impl Bulletin {
    pub fn post(&mut self, session: Option<&str>, line: Line) {
        let number = self.0.back().map_or(0, |last| last.number + 1).max(now());
        self.0.push_back(Posted { number, session: session.map(str::to_owned), line });
        self.0.drain(..self.0.len().saturating_sub(MAX_KEPT));
    }

    pub fn read(&self, session: Option<&str>, after: Option<u64>, language: Language) -> Value {
        let after = after.unwrap_or(now() - FRESH_MILLIS);
        let is_for_it = |it: &&Posted| {
            it.number > after && (it.session.is_none() || it.session.as_deref() == session)
        };
        let (mut lines, mut answer) = (Vec::new(), None);
        for posted in self.0.iter().filter(is_for_it) {
            match &posted.line {
                Line::Notice(notice) => lines.push(notice.in_language(language)),
                Line::Answer(text) => answer = Some(text),
            }
        }
        let last = self.0.back().map_or(after, |last| last.number.max(after));
        json!({ "last": last, "lines": lines, "answer": answer })
    }
}

fn now() -> u64 {
    time::now().timestamp_millis().unsigned_abs()
}
