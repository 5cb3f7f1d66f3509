//! The brief's line on where the work was left. Nobody has asked for it, so it holds only the user's
//! own sentences and the names of files.

use super::block::inert;
use crate::index::Withdrawn;
use crate::index::sessions::{Past, PastTurn};
use crate::language::Prose;
use crate::store::{self, Place};
use crate::text::{headline, path_end};
use crate::time;

const TURNS: u32 = 6;
const MAX_FILES: usize = 4;
/// A shorter prompt, such as "yes, commit", does not say what the work was.
const TELLING_BYTES: usize = 30;

/// For the latest session on this branch but `own_session`. An index that cannot be read gives none.
pub fn line(
    past: &Past,
    place: &Place,
    own_session: Option<&str>,
    withdrawn: &Withdrawn,
) -> Option<String> {
    let branch = store::current_branch(&place.top);
    let turns = past.latest(branch.as_deref(), own_session, TURNS, withdrawn).ok()?;
    let last = turns.first()?;
    let mut line =
        format!("Latest other session here: {}, {}.", last.agent, time::local(last.ended));
    let said = last_words(&turns);
    if !said.is_empty() {
        line += &format!(" The user said {}.", said.join(", then "));
    }
    // With spaces, a name could be a sentence.
    let is_name = |path: &&str| !path.contains(char::is_whitespace);
    let mut files = Vec::new();
    for path in
        turns.iter().flat_map(|turn| turn.edited().rev()).filter(is_name).map(|it| path_end(it, 48))
    {
        if files.len() < MAX_FILES && !files.contains(&path) {
            files.push(path);
        }
    }
    if !files.is_empty() {
        line += &format!(" Edited: {}.", files.join(", "));
    }
    line += &format!(
        " memory_context with the id {} shows it; memory_search finds past sessions.",
        last.id()
    );
    Some(inert(&line, usize::MAX))
}

/// The last prompt, after the last telling one if it is not that itself.
fn last_words(newest_first: &[PastTurn]) -> Vec<String> {
    // An unmarked paste may follow on any later line.
    let own_words = |turn: &PastTurn| {
        let first_line = turn.prompts().last().and_then(|prompt| prompt.lines().next());
        Prose::read(first_line.unwrap_or_default()).own_words()
    };
    let mut said = newest_first.iter().map(own_words).filter(|words| !words.trim().is_empty());
    let last = said.next();
    let is_telling = |words: &String| words.len() >= TELLING_BYTES;
    let earlier = if last.as_ref().is_some_and(is_telling) { None } else { said.find(is_telling) };
    earlier.iter().chain(&last).map(|words| format!("\"{}\"", headline(words, 140))).collect()
}
