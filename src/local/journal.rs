//! An append-only record of runs and of the gate's decisions: counts, ids, timings and outcomes,
//! and never text.
//!
//! Each line starts with its own hash and the one before, so a line that is changed or lost breaks
//! the chain. The journal only observes: whatever goes wrong in it, the run goes on.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::Local;
use crate::error::{At, Result};
use crate::platform;
use crate::text::Slice;
use crate::time::{self, Time};
use crate::{files, text};

/// The current file first. Each holds at most this many bytes, and so at most 1,000 records.
const FILES: [&str; 3] = ["journal.jsonl", "journal.1.jsonl", "journal.2.jsonl"];
const MAX_BYTES: u64 = 256 << 10;
/// No line is longer, so this much of the end always holds the last one.
const TAIL_BYTES: u64 = 16 << 10;
const HASH_DIGITS: usize = 64;
const RUNNING: &str = "running";
const FINGERPRINT_KEY: &str = "journal.key";
const QUARANTINE_PREFIX: &str = "journal.broken-";
pub const MAX_DECISIONS: usize = 20;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    #[default]
    Running,
    Success,
    /// Wholly or in part.
    Failed,
    Refused,
    /// Its process ended without a word.
    Unknown,
}

/// One line. A run has two with the same id: its start and its end.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    pub id: String,
    pub operation: String,
    pub started: Time,
    pub outcome: Outcome,
    pub milliseconds: u64,
    pub counts: BTreeMap<String, u64>,
    /// What became of the first memories, by id.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub decisions: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// Of a search's query, under a key of this machine's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
}

/// How much of the journal is verified.
enum Check {
    LastLine,
    WholeChain,
}

/// A run under way. Its marker is locked for as long as its process lives.
pub struct Running {
    pub run: Run,
    since: Instant,
    marker: Option<(File, PathBuf)>,
}

impl Run {
    pub fn new(operation: &str) -> Self {
        Self {
            id: format!("{:016x}", fastrand::u64(..)),
            operation: operation.to_owned(),
            started: time::now(),
            ..Self::default()
        }
    }
}

impl Local {
    pub fn start_run(&self, operation: &str) -> Running {
        let run = Run::new(operation);
        let path = self.file(RUNNING).join(&run.id);
        let marker = self.with_journal(|| {
            self.mend(Check::LastLine)?;
            files::write_json(&path, &run)?;
            let marker = File::open(&path)
                .and_then(|marker| marker.lock().map(|()| marker))
                .at("lock", &path)?;
            self.append(&run).map(|()| (marker, path.clone()))
        });
        Running { marker: marker.ok(), run, since: Instant::now() }
    }

    pub fn end_run(&self, Running { mut run, since, marker }: Running) {
        run.milliseconds = since.elapsed().as_millis() as u64;
        if let Some((_, path)) = &marker {
            self.with_journal(|| self.append(&run).and_then(|()| files::remove(path))).ok();
        }
    }

    /// Nothing is checked, so that a search stays fast.
    pub fn note_search(&self, query: &str, results: usize) {
        let new_key =
            || Some(text::random_key()).filter(|key| self.put(FINGERPRINT_KEY, key).is_ok());
        let fingerprint =
            self.get(FINGERPRINT_KEY).or_else(new_key).map(|key| text::digest(key + query, 12));
        let counts = [("results".to_owned(), results as u64)].into();
        let run = Run { outcome: Outcome::Success, fingerprint, counts, ..Run::new("search") };
        self.with_journal(|| self.append(&run)).ok();
    }

    /// Newest first.
    pub fn runs(&self) -> Vec<Run> {
        self.mend_journal().ok();
        let lines = FILES
            .iter()
            .rev()
            .filter_map(|name| fs::read_to_string(self.file(name)).ok())
            .collect::<String>();
        let mut runs: BTreeMap<String, (usize, Run)> = BTreeMap::new();
        for (order, run) in
            lines.lines().filter_map(|line| serde_json::from_str::<Run>(line).ok()).enumerate()
        {
            let (_, known) = runs.entry(run.id.clone()).or_insert((order, run.clone()));
            if known.outcome == Outcome::Running {
                *known = run;
            }
        }
        let mut runs: Vec<_> = runs.into_values().collect();
        runs.sort_by_key(|(order, _)| std::cmp::Reverse(*order));
        runs.into_iter().map(|(_, run)| run).collect()
    }

    /// Mends a torn line, sets a broken chain aside, and closes the runs of dead processes. Fails
    /// if it cannot write.
    pub fn mend_journal(&self) -> Result<()> {
        self.with_journal(|| self.mend(Check::WholeChain))
    }

    /// The broken journals that have been set aside, with the time of that.
    pub fn quarantined_journals(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.folder()).into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries
            .filter(|it| it.file_name().to_string_lossy().starts_with(QUARANTINE_PREFIX))
            .map(|it| it.path())
            .collect();
        paths.sort();
        paths
    }

    /// A transaction on the state keeps other processes out.
    fn with_journal<T>(&self, work: impl Fn() -> Result<T>) -> Result<T> {
        self.write(|_| Ok(work()))?
    }

    fn mend(&self, check: Check) -> Result<()> {
        let (file, path) = self.open_whole()?;
        let (text, before) = match check {
            Check::WholeChain => {
                let older = File::open(self.file(FILES[1])).ok();
                (fs::read(&path).at("read", &path)?, older.and_then(|older| last_hash(&older)))
            }
            Check::LastLine => {
                let (_, tail) = tail(&file).at("read", &path)?;
                (
                    tail.split_inclusive(|&byte| byte == b'\n')
                        .next_back()
                        .unwrap_or_default()
                        .to_vec(),
                    None,
                )
            }
        };
        let follows = |previous: Option<String>, line: &[u8]| {
            let (hash, rest) = split_line(line.strip_suffix(b"\n")?)?;
            let is_linked = previous.is_none_or(|previous| {
                rest.starts_with(format!("\"previous\":\"{previous}\"").as_bytes())
            });
            (is_linked && text::digest(rest, HASH_DIGITS) == hash).then_some(Some(hash))
        };
        if text.split_inclusive(|&byte| byte == b'\n').try_fold(before, follows).is_none() {
            self.quarantined_journals()
                .iter()
                .rev()
                .skip(FILES.len())
                .try_for_each(|old| files::remove(old))?;
            for name in FILES.iter().filter(|name| self.file(name).exists()) {
                let aside = self
                    .file(&format!("{QUARANTINE_PREFIX}{}-{name}", time::now().timestamp_millis()));
                fs::rename(self.file(name), &aside).at("write", &aside)?;
            }
        }
        for marker in fs::read_dir(self.file(RUNNING))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
        {
            if File::open(&marker).is_ok_and(|marker| marker.try_lock().is_ok()) {
                files::read_json::<Run>(&marker)
                    .map(|run| self.append(&Run { outcome: Outcome::Unknown, ..run }))
                    .transpose()?;
                files::remove(&marker)?;
            }
        }
        Ok(())
    }

    /// The current file, without a last line that was torn.
    fn open_whole(&self) -> Result<(File, PathBuf)> {
        let path = self.file(FILES[0]);
        let file =
            File::options().create(true).append(true).read(true).open(&path).at("write", &path)?;
        let (start, tail) = tail(&file).at("read", &path)?;
        if tail.last().is_some_and(|&last| last != b'\n') {
            let length = start + memchr::memrchr(b'\n', &tail).map_or(0, |end| end as u64 + 1);
            // On Windows a file that is open for appending cannot be cut.
            File::options()
                .write(true)
                .open(&path)
                .and_then(|it| it.set_len(length))
                .at("write", &path)?;
        }
        Ok((file, path))
    }

    fn append(&self, run: &Run) -> Result<()> {
        let (mut file, path) = self.open_whole()?;
        let previous =
            last_hash(&file).or_else(|| last_hash(&File::open(self.file(FILES[1])).ok()?));
        let fields = serde_json::to_string(run).at("write", &path)?;
        let rest = format!(
            "\"previous\":\"{}\",{}",
            previous.unwrap_or("0".repeat(HASH_DIGITS)),
            fields.slice(1..)
        );
        let line = format!("{{\"hash\":\"{}\",{rest}\n", text::digest(&rest, HASH_DIGITS));
        if file.metadata().at("read", &path)?.len() + line.len() as u64 > MAX_BYTES {
            for names in FILES.windows(2).rev() {
                fs::rename(self.file(names[0]), self.file(names[1])).ok();
            }
            file = self.open_whole()?.0;
        }
        file.write_all(line.as_bytes()).at("write", &path)
    }
}

/// A line's hash, and the bytes that it is of.
fn split_line(line: &[u8]) -> Option<(String, &[u8])> {
    let (hash, rest) = line.strip_prefix(b"{\"hash\":\"")?.split_at_checked(HASH_DIGITS)?;
    Some((String::from_utf8_lossy(hash).into_owned(), rest.strip_prefix(b"\",")?))
}

fn tail(file: &File) -> std::io::Result<(u64, Vec<u8>)> {
    let length = file.metadata()?.len();
    let mut bytes = vec![0; length.min(TAIL_BYTES) as usize];
    platform::read_exact_at(file, &mut bytes, length.saturating_sub(TAIL_BYTES))
        .map(|()| (length.saturating_sub(TAIL_BYTES), bytes))
}

fn last_hash(file: &File) -> Option<String> {
    Some(split_line(tail(file).ok()?.1.trim_ascii_end().rsplit(|&byte| byte == b'\n').next()?)?.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rotation_bounds_the_journal_and_keeps_its_chain() {
        let folder = tempfile::tempdir().unwrap();
        let local = Local::in_git_folder(folder.path());
        for _ in 0..4000 {
            local.note_search("query", 1);
        }
        assert!(
            (1500..3000).contains(&local.runs().len()) && local.quarantined_journals().is_empty()
        );
        let older = fs::read_to_string(local.file(FILES[1])).unwrap();
        fs::write(local.file(FILES[1]), older.trim_end().rsplit_once('\n').unwrap().0).unwrap();
        assert_eq!((local.runs().len(), local.quarantined_journals().len()), (0, 3));
    }
}
