//! Empties the store, or one project, in a way that `undo` reverses.

use std::collections::BTreeMap;

use serde::Serialize;

use super::past::Audience;
use super::runs::Summary;
use super::{Memory, Target, list, unshared};
use crate::error::Result;
use crate::gate::CutOff;
use crate::record::{Scope, Selection};
use crate::store::{CommitId, Held, Operation, layout};

#[derive(Debug, Serialize)]
pub struct Cleared {
    /// Holds everything as it was just before.
    pub recovery_commit: CommitId,
    /// `None` if there was nothing to clear.
    pub commit: Option<CommitId>,
    /// Keeps what was said until now from being learned, even if there was nothing to clear.
    pub cut_off_commit: Option<CommitId>,
    pub cleared: usize,
    /// Files that stay, because no commit could have brought them back.
    pub left: Vec<Held>,
}

/// How many memories a clear would take from each scope.
pub fn count(memory: &Memory, selection: &Selection) -> Result<BTreeMap<Scope, usize>> {
    Ok(list::tally(memory, selection)?
        .into_iter()
        .map(|(scope, tally)| (scope, tally.all))
        .collect())
}

pub fn clear(memory: &Memory, selection: &Selection) -> Result<Cleared> {
    memory.journaled(
        "clear",
        || empty(memory, selection),
        |it| Summary {
            commit: it.commit,
            counts: vec![("cleared", it.cleared)],
            ..Summary::default()
        },
    )
}

fn empty(memory: &Memory, selection: &Selection) -> Result<Cleared> {
    let with_turns = memory.ask_past(selection, Audience::User, |past| past.scopes_with_turns())?;
    let has_turns = with_turns.is_some_and(|scopes| !scopes.is_empty());
    let mut change = memory.begin_as(&Operation::Recovery, selection)?;
    let recovery_commit = change.base()?;
    let takes_summary = *selection == Selection::All;
    let paths: Vec<_> =
        change.paths(selection)?.filter(|it| layout::in_record_folder(it)).collect();
    let has_summary = takes_summary && !change.pending_text(layout::SUMMARY)?.is_empty();
    for path in &paths {
        change.remove(path);
    }
    if takes_summary {
        change.write(layout::SUMMARY, &crate::redact::Scanned::default());
    }
    change.cut_off(match selection {
        Selection::All => vec![CutOff::ALL.to_owned()],
        Selection::Only(scopes) => scopes.iter().map(|scope| scope.mark().to_owned()).collect(),
    });
    let is_meant = |held: &&Held| held.path != layout::SUMMARY || takes_summary;
    let left = change
        .held()
        .iter()
        .filter(is_meant)
        .cloned()
        .chain(unshared::left_out(memory, selection)?)
        .collect();
    if paths.is_empty() && !has_summary && !has_turns {
        // Not as a clear, or it would stand between `undo` and the one that took something.
        let cut_off_commit = change.commit(&Operation::Removals)?.commit;
        return Ok(Cleared { recovery_commit, commit: None, cut_off_commit, cleared: 0, left });
    }
    let committed = change.commit(&Operation::Clear { recovery: recovery_commit })?;
    // A session that is resumed must not go on being briefed with what was cleared.
    memory.store.local().forget_conversations();
    let cleared = committed
        .changes
        .iter()
        .filter(|it| layout::is_record(it.path()) && !it.is_capture())
        .count();
    Ok(Cleared {
        recovery_commit,
        commit: committed.commit,
        cut_off_commit: committed.commit,
        cleared,
        left,
    })
}

/// Everything, or one project.
pub fn selection(memory: &Memory, project: Option<&Target>) -> Result<Selection> {
    project.map_or(Ok(Selection::All), |it| Ok(Selection::Only(vec![memory.writable(it)?.0])))
}
