//! Which of the turns that have been read a session's cursor keeps as consumed.

use std::collections::{HashMap, HashSet};

use super::reader::Reading;
use super::{Session, Turn};
use crate::local::{Cursor, Cursors};

/// Takes out the turns that another session has too. In most formats a fork repeats its parent's
/// turns with no sign of where they end. Each turn belongs to the session that consumed it first,
/// or else to the oldest file.
pub fn drop_copies(readings: &mut [(Session, Reading)], before: &Cursors) {
    let mut readings: Vec<_> = readings
        .iter_mut()
        .filter(|(it, reading)| !it.format.marks_forks() && !reading.turns.is_empty())
        .collect();
    let new: HashSet<u64> =
        readings.iter().flat_map(|(_, reading)| reading.turns.iter().map(Turn::mark)).collect();
    let seen = before
        .iter()
        .filter(|_| !new.is_empty())
        .flat_map(|(key, cursor)| cursor.seen.iter().map(move |mark| (*mark, key)));
    let mut owners: HashMap<u64, String> = seen
        .filter(|(mark, _)| new.contains(mark))
        .map(|(mark, key)| (mark, key.clone()))
        .collect();
    readings.sort_by_key(|(session, reading)| {
        (reading.created, session.logs[0].born, session.logs[0].bytes)
    });
    for (session, Reading { turns, cursor, .. }) in readings {
        let (key, mut copied) = (session.key(), HashSet::<u64>::new());
        turns.retain(|turn| {
            let is_own = *owners.entry(turn.mark()).or_insert_with(|| key.clone()) == key;
            copied.extend(turn.marks.iter().filter(|_| !is_own));
            is_own
        });
        cursor.seen.retain(|mark| !copied.contains(mark));
    }
}

/// The cursor for a reading of which only some turns were used. Its positions are those from before
/// the reading.
pub fn cursor_before(mut before: Cursor, consumed: &[Turn], first_left: &Turn) -> Cursor {
    let seen: HashSet<u64> = before.seen.iter().copied().collect();
    before
        .seen
        .extend(consumed.iter().flat_map(|turn| &turn.marks).filter(|mark| !seen.contains(mark)));
    before.read_until =
        consumed.iter().map(|turn| turn.ended.timestamp_millis()).fold(before.read_until, i64::max);
    before.again_since = before.again_since.map(|_| first_left.ended.timestamp_millis());
    for position in before.logs.values_mut() {
        position.stamp = 0;
    }
    before
}
