//! What of a run may leave this machine. The journal is a file like any other, so even its labels
//! are checked.

use std::collections::BTreeMap;

use crate::local::Run;

#[rustfmt::skip]
const OPERATIONS: [&str; 18] = [
    "sync", "remember", "edit", "move", "forget", "restore", "review", "import", "save-skill",
    "remove-skill", "merge-projects", "clear", "undo", "purge", "backup", "push", "pull", "search",
];
const ACTIONS: [&str; 9] = [
    "added",
    "held",
    "restored",
    "approved",
    "moved",
    "updated",
    "superseded",
    "archived",
    "removed",
];
#[rustfmt::skip]
const COUNTS: [&str; 11] = [
    "sessions", "turns", "pending", "captured", "dropped", "tokens", "failed", "cleared", "purged",
    "rejected", "results",
];

fn among(known: &[&'static str], name: &str) -> Option<&'static str> {
    known.iter().copied().find(|known| *known == name)
}

pub fn operation(run: &Run) -> &'static str {
    among(&OPERATIONS, &run.operation).unwrap_or("other")
}

pub fn counts(run: &Run) -> BTreeMap<&'static str, u64> {
    let allowed = |name: &str| among(&COUNTS, name).or(among(&ACTIONS, name));
    run.counts.iter().filter_map(|(name, &number)| Some((allowed(name)?, number))).collect()
}

/// Each memory's id, and what became of it.
pub fn decisions(run: &Run) -> impl Iterator<Item = (&str, &'static str)> {
    let allowed = run
        .decisions
        .iter()
        .filter_map(|(id, action)| Some((id.as_str(), among(&ACTIONS, action)?)));
    allowed.take(crate::local::MAX_DECISIONS)
}
