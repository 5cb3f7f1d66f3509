//! Tombstones in the store: JSON lines, a file a month. They follow from a commit's changes, so no
//! operation can forget to leave one.

use std::collections::{BTreeMap, HashSet};
use std::fs;

use super::{Change, Operation, Store, layout};
use crate::error::{At, Result};
use crate::gate::{CutOff, Removal, Tombstones};
use crate::record::{Fingerprint, Item, Selection};
use crate::time::Time;

impl Store {
    pub fn tombstones(&self) -> Result<Tombstones> {
        Ok(self
            .tombstone_files()?
            .values()
            .flat_map(|file| file.lines().filter_map(parse))
            .collect())
    }

    fn tombstone_files(&self) -> Result<BTreeMap<String, String>> {
        self.tombstone_files_where(|_| true)
    }

    pub(super) fn tombstone_files_where(
        &self,
        is_wanted: fn(&str) -> bool,
    ) -> Result<BTreeMap<String, String>> {
        let items = self
            .walk(&[layout::TOMBSTONES], &Selection::All)?
            .into_iter()
            .filter(|it| it.metadata.is_file() && is_wanted(&it.path));
        let read = |path: String| {
            let bytes = fs::read(self.root.join(&path)).at("read", self.root.join(&path))?;
            Ok((path, crate::files::decode(&bytes).into_owned()))
        };
        items.map(|item| read(item.path)).collect()
    }
}

pub(super) const EPOCH_PREFIX: &str = "epoch-";
const FORMAT_1_PURGE_PREFIX: &str = "purge-";
const CUT_OFF_PREFIX: &str = "cut-off-";

/// A purge has a file of its own, which never changes.
pub fn is_purge(path: &str) -> bool {
    has_prefix(path, EPOCH_PREFIX) || has_prefix(path, FORMAT_1_PURGE_PREFIX)
}

fn has_prefix(path: &str, prefix: &str) -> bool {
    let name = path.strip_prefix(layout::TOMBSTONES).and_then(|rest| rest.strip_prefix('/'));
    name.is_some_and(|name| name.starts_with(prefix))
}

/// A cut-off has a file of its own, so that an undo takes it back like any other.
pub fn cut_off_file(reaches: Vec<String>, at: Time) -> (String, String) {
    let cut_offs: Vec<_> = reaches.into_iter().map(|cut_off| CutOff { cut_off, at }).collect();
    (new_path(CUT_OFF_PREFIX, at), lines(&cut_offs))
}

pub fn is_cut_off(path: &str) -> bool {
    has_prefix(path, CUT_OFF_PREFIX)
}

pub fn path_of_month(now: Time) -> String {
    format!("{}/{}.jsonl", layout::TOMBSTONES, now.format("%Y-%m"))
}

pub(super) fn new_path(prefix: &str, now: Time) -> String {
    let (day, number) = (now.format("%Y-%m-%d"), fastrand::u32(..));
    format!("{}/{prefix}{day}-{number:08x}.jsonl", layout::TOMBSTONES)
}

pub fn lines(values: &[impl serde::Serialize]) -> String {
    values.iter().map(|value| format!("{}\n", serde_json::json!(value))).collect()
}

pub fn parse(line: &str) -> Option<Removal> {
    serde_json::from_str(line).ok()
}

/// The tombstone files that these changes alter, with their new text.
pub fn after(
    store: &Store,
    changes: &[Change],
    operation: &Operation,
    now: Time,
) -> Result<BTreeMap<String, String>> {
    let lift = operation.lifts_tombstones();
    let burying = changes.iter().filter(|_| operation.leaves_tombstones());
    let mut buried: Vec<_> = burying.clone().filter_map(|change| change.tombstone(now)).collect();
    let fingerprints = |item: &Item| {
        [item.fingerprint(), Fingerprint::of_format_1(item.scope(), item.statement())]
    };
    let revived: HashSet<_> =
        changes.iter().filter_map(Change::brought).flat_map(fingerprints).collect();
    buried.retain(|tombstone| !revived.contains(tombstone.fingerprint()));
    let reprieves: Vec<_> = burying.filter_map(|change| change.reprieve(now)).collect();
    let new_lines = lines(&buried) + &lines(&reprieves);
    if new_lines.is_empty() && (!lift || revived.is_empty()) {
        return Ok(BTreeMap::new());
    }

    let mut old_files = store.tombstone_files()?;
    old_files.retain(|path, _| !is_purge(path) && !is_cut_off(path));
    let stays = |line: &&str| {
        !(lift
            && matches!(parse(line), Some(Removal::Tombstone(it)) if revived.contains(it.fingerprint())))
    };
    let kept = |file: &String| {
        file.lines().filter(stays).flat_map(|line| [line, "\n"]).collect::<String>()
    };
    let mut files: BTreeMap<_, _> =
        old_files.iter().map(|(path, file)| (path.clone(), kept(file))).collect();
    if !new_lines.is_empty() {
        files.entry(path_of_month(now)).or_default().push_str(&new_lines);
    }
    files.retain(|path, file| old_files.get(path) != Some(file));
    Ok(files)
}
