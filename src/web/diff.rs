//! What a commit did to one memory, for a person to read.

use std::time::Duration;

use maud::{Html, html};
use similar::{ChangeTag, TextDiff};

use super::visit::Visit;
use crate::messages::Message;
use crate::record::Item;
use crate::text::Slice;
use crate::{language, text};

const MAX_CHARS: usize = 20_000;

/// The text, with the words that went and those that came.
pub fn words(before: &str, after: &str) -> Html {
    // Turns are added at the end of a long file, so its unchanged start is the part to leave out.
    let same = before.bytes().zip(after.bytes()).take_while(|(old, new)| old == new).count();
    let start = before.floor_char_boundary(if before.len().max(after.len()) > MAX_CHARS {
        same.saturating_sub(200)
    } else {
        0
    });
    let [before, after] =
        [before, after].map(|it| text::printable(&text::cut(it.slice(start..), MAX_CHARS)));
    let [old, new] = [&before, &after].map(|it| {
        it.split_inclusive(|c: char| c.is_whitespace() || language::is_unspaced(c))
            .collect::<Vec<_>>()
    });
    let diff = TextDiff::configure().timeout(Duration::from_millis(5)).diff_slices(&old, &new);
    let changes: Vec<_> = diff.iter_all_changes().collect();
    html! {
        div.statement.diff dir="auto" {
            @if start > 0 { "… " }
            @for run in changes.chunk_by(|one, other| one.tag() == other.tag()) {
                @let text: String = run.iter().map(|change| change.value()).collect();
                @match run[0].tag() {
                    ChangeTag::Equal => (text),
                    ChangeTag::Delete => del { (text) },
                    ChangeTag::Insert => ins { (text) },
                }
            }
        }
    }
}

/// A unified diff.
pub fn lines(diff: &str) -> Html {
    html! {
        div.statement.file.diff {
            @for line in diff.split_inclusive('\n') {
                @match line.chars().next() {
                    Some('-') => del { (line) },
                    Some('+') => ins { (line) },
                    _ => (line),
                }
            }
        }
    }
}

/// The labels that differ.
pub fn labels(visit: &Visit, before: &Item, after: &Item) -> Html {
    let of = |item: &Item| {
        let record = item.as_record();
        [
            (visit.t("status"), record.status.in_language(visit.frame.language)),
            (visit.t("type"), visit.type_name(item.type_name())),
            (visit.t("project"), visit.scope_name(&record.scope).to_owned()),
            (visit.t("key"), record.key.clone().unwrap_or_default()),
            (visit.t("tags"), record.tags.join(", ")),
            (visit.t("importance"), record.importance.unwrap_or(3).to_string()),
            (
                visit.t("pinned"),
                if record.pinned { visit.t("yes") } else { visit.t("no") }.to_owned(),
            ),
            (
                visit.t("expires"),
                record.expires_at.map(|end| crate::time::day(end).to_string()).unwrap_or_default(),
            ),
        ]
    };
    html! {
        div.labels.diff {
            @for ((name, old), (_, new)) in of(before).into_iter().zip(of(after)).filter(|(old, new)| old != new) {
                span {
                    (name) " " del { (text::printable(&old)) } " " ins { (text::printable(&new)) }
                }
            }
        }
    }
}
