//! Carries over the state that earlier releases kept in a file each. A file's path, without
//! `.json`, is its key.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use serde_json::Value;

use super::rows::State;
use crate::files;

#[rustfmt::skip]
const JSON_FILES: [&str; 9] = [
    "aliases", "cursors", "cursors.next", "last-sync", "pulled", "remote", "shown", "skills",
    "spending",
];
const FOLDERS: [&str; 2] = ["conversations", "previews"];
const USES: &str = "uses";
const JOURNAL_KEY: &str = "journal.key";

pub fn carry_over(folder: &Path, state: &State) -> rusqlite::Result<()> {
    let single = JSON_FILES.iter().map(|name| folder.join(format!("{name}.json")));
    let inner = FOLDERS.iter().flat_map(|name| fs::read_dir(folder.join(name))).flatten().flatten();
    for path in single.chain(inner.map(|entry| entry.path())) {
        if let Some(value) = files::read_json::<Value>(&path) {
            let name = path.strip_prefix(folder).unwrap_or(&path).to_string_lossy();
            state.put(name.trim_end_matches(".json"), &value)?;
        }
    }
    if let Ok(key) = fs::read_to_string(folder.join(JOURNAL_KEY)) {
        state.put(JOURNAL_KEY, &key)?;
    }
    let marks = fs::read_to_string(folder.join(USES)).unwrap_or_default();
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for mark in marks.lines() {
        *counts.entry(mark).or_default() += 1;
    }
    counts.iter().try_for_each(|(mark, count)| state.put(&format!("{USES}/{mark}"), count))
}

pub fn remove_files(folder: &Path) {
    for name in JSON_FILES
        .map(|name| format!("{name}.json"))
        .iter()
        .map(String::as_str)
        .chain([USES, JOURNAL_KEY])
    {
        fs::remove_file(folder.join(name)).ok();
    }
    for name in FOLDERS {
        fs::remove_dir_all(folder.join(name)).ok();
    }
}
