//! The text of turns under `rollouts/`: a file a session, and each turn once.

use std::collections::HashSet;

use super::Memory;
use crate::error::Result;
use crate::gate::Tombstones;
use crate::record::{Capture, Item, ROLLOUTS, Source, capture, markdown};
use crate::redact::Scanned;
use crate::sessions::Message;
use crate::store::Held;
use crate::time::Time;
use crate::{files, text};

const MAX_MESSAGE_CHARS: usize = 8000;
const MAX_TURN_CHARS: usize = 60_000;
/// A long session goes on in a further file, well before the limit for one.
const PART_BYTES: usize = 512 << 10;

/// One turn to keep.
pub struct Spoken<'a> {
    pub number: u32,
    pub time: Time,
    pub messages: Vec<&'a Message>,
}

/// Adds turns to a session's files, of which `blank` is the pattern. Returns how many were new, and
/// the files to write.
pub fn extend<'a>(
    memory: &Memory,
    blank: &Capture,
    turns: impl Iterator<Item = Spoken<'a>>,
    tombstones: &Tombstones,
    held: &[Held],
) -> Result<(usize, Vec<(String, Scanned)>)> {
    let session = blank.provenance.source.session.as_deref().unwrap_or_default();
    let stem = format!(
        "{ROLLOUTS}/{}/{}/{}-{}",
        blank.scope,
        blank.created_at.format("%Y-%m"),
        text::slug(session, 24),
        text::digest(session, 8)
    );
    let mut paths = (1..)
        .map(|part| if part == 1 { format!("{stem}.md") } else { format!("{stem}-{part}.md") })
        .peekable();
    let (mut kept, mut open) = (HashSet::new(), None);
    while let Some(bytes) =
        paths.peek().map(|path| files::read(&memory.store.root().join(path))).transpose()?.flatten()
    {
        let path = paths.next().unwrap_or_default();
        open = markdown::parse(&path, &bytes, blank.created_at)
            .ok()
            .and_then(|item| if let Item::Capture(part) = item { Some(part) } else { None });
        kept.extend(
            open.iter()
                .flat_map(|part| capture::turns(&part.text))
                .map(|turn| (turn.number, turn.time)),
        );
        open.take_if(|_| held.iter().any(|held| held.path == path));
    }

    let (mut parts, mut added): (Vec<Capture>, usize) = (Vec::new(), 0);

    let was_removed = |turn: &Spoken| {
        let source = Source { turn: Some(turn.number), ..blank.provenance.source.clone() };
        tombstones.name(&blank.scope, session, turn.time)
            || tombstones.touch_turn(&source, turn.time)
    };
    for turn in turns.filter(|turn| !was_removed(turn) && kept.insert((turn.number, turn.time))) {
        parts.extend(open.take().filter(|part| part.text.len() < PART_BYTES));
        if parts.last().is_none_or(|part| part.text.len() >= PART_BYTES) {
            let new = Capture::new(blank.scope.clone(), blank.provenance.source.clone(), turn.time);
            parts.push(Capture { path: paths.next().unwrap_or_default(), ..new });
        }
        let Some(part) = parts.last_mut() else { continue };
        let masked = |message: &&Message| {
            message
                .with_text(message.text.without_personal_data().cut(MAX_MESSAGE_CHARS))
                .to_string()
        };
        let messages = text::cut(
            &turn.messages.iter().map(masked).collect::<Vec<_>>().join("\n\n"),
            MAX_TURN_CHARS,
        );
        let gap = if part.text.is_empty() { "" } else { "\n\n" };
        part.text.extend([gap, &capture::heading(turn.number, turn.time), "\n\n", &messages]);
        part.updated_at = part.updated_at.max(turn.time);
        added += 1;
    }
    // Once more as a whole: a name at the end of one message and a value at the start of the next
    // make a secret too.
    let files = parts.into_iter().map(|part| {
        (part.path.clone(), memory.redactor.redact_file(&markdown::render(&Item::Capture(part))))
    });
    Ok((added, files.collect()))
}
