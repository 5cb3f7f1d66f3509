//! Cuts an item of the store into passages: a short memory whole, a long file by section, a capture
//! by turn.

use std::ops::Range;

use super::ScopeKey;
use super::passages::{Cut, Role};
use crate::record::capture::{self, TurnSpan};
use crate::record::{Item, Status};
use crate::text::Slice;

const SECTION_BYTES: usize = 1200;

pub fn cut(item: &Item, scope: ScopeKey) -> Vec<Cut> {
    let text = item.text();
    match item {
        _ if item.status() != Status::Active => Vec::new(),
        Item::Memory(record) => {
            let title = text.lines().next().filter(|line| line.starts_with("# "));
            let section = |(span, place): (Range<usize>, u32)| {
                let labels =
                    record.key.iter().chain(&record.tags).chain(&record.cues).map(String::as_str);
                let texts = [text.slice(span.clone())]
                    .into_iter()
                    .chain(title.filter(|_| span.start > 0))
                    .chain(labels);
                let cut = Cut::new(scope, Role::Memory, texts, record.created_at);
                Cut { span, place, said: record.updated_at, expires: record.expires_at, ..cut }
            };
            sections(text).into_iter().zip(0..).map(section).collect()
        }
        _ => {
            let turn = |(TurnSpan { span, time, .. }, place)| {
                let lines = text.slice(span.clone()).lines().map(|line| {
                    line.trim_start_matches("human: ").trim_start_matches("assistant: ")
                });
                Cut { span, place, ..Cut::new(scope, Role::Turn, lines, time) }
            };
            capture::turns(text).into_iter().zip(0..).map(turn).collect()
        }
    }
}

/// Breaks at headings, and within a long section at the ends of lines or, failing those, of words.
fn sections(text: &str) -> Vec<Range<usize>> {
    let mut sections = vec![Range::default()];
    let pieces = text.split_inclusive('\n').flat_map(|mut line| {
        std::iter::from_fn(move || {
            let most = line.floor_char_boundary(SECTION_BYTES);
            let end = if most == line.len() {
                most
            } else {
                line.slice(..most).rfind(' ').map_or(most, |space| space + 1)
            };
            let (piece, rest) = line.divide(end);
            line = rest;
            (!piece.is_empty()).then_some(piece)
        })
    });
    for piece in pieces {
        let last = sections.len() - 1;
        let open = sections[last].clone();
        let has_body = || {
            text.slice(open.clone())
                .lines()
                .any(|line| !line.trim().is_empty() && !line.starts_with('#'))
        };
        let is_heading = piece.starts_with('#')
            && piece.trim_start_matches('#').starts_with(' ')
            && text.len() > SECTION_BYTES / 2;
        if (is_heading || open.len() + piece.len() > SECTION_BYTES) && has_body()
            || open.len() > 2 * SECTION_BYTES
        {
            sections.push(open.end..open.end + piece.len());
        } else {
            sections[last].end += piece.len();
        }
    }
    sections
}
