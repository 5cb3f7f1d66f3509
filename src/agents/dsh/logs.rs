//! DeepSeek Harness: `sessions/<directory>/<id>/session[.vN].jsonl[.zstd]`, in formats 0 to 4.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Deserialize;

use super::rows::{Rows, Typed};
use super::scripted::{self, ScriptedSessions};
use crate::sessions::folders::{entries, file_name};
use crate::sessions::json::{self, Text, has_word};
use crate::sessions::{Format, Found, Header, Log, Parser, Session};

const NEWEST_FORMAT: u32 = 4;

pub struct Logs;

impl Format for Logs {
    fn agent(&self) -> &'static str {
        "dsh"
    }

    fn log_in_folder(&self, folder: &Path) -> Result<Option<Log>, String> {
        let logs = logs_in(folder).map_err(|(_, reason)| reason)?;
        Ok(logs.into_iter().max_by_key(|(format, _)| *format).map(|(_, log)| log))
    }

    fn is_tool_output(&self, line: &[u8]) -> bool {
        ["\"tool/result\"", "\"tool/ptc-dispatch\"", "\"tool/code-dispatch\"", "\"tool-jobs\""]
            .iter()
            .any(|marker| has_word(line, marker))
    }

    fn find_unsupported_store(&self, home: &Path) -> Option<PathBuf> {
        Some(home.join("sessions/.segments/sessions.sqlite")).filter(|path| path.exists())
    }

    fn marks_forks(&self) -> bool {
        true
    }

    fn find(&self, home: &Path) -> Found {
        let scripted = match ScriptedSessions::load(home) {
            Ok(scripted) => scripted,
            // Without that list, a script's prompts would be learned as the user's.
            Err(error) => {
                let unreadable = vec![(scripted::get_directory(home), error.to_string())];
                return Found { sessions: Vec::new(), unreadable };
            }
        };
        let mut unreadable = Vec::new();
        let mut folders_in = |parent: &Path| {
            let entries = entries(parent).unwrap_or_else(|error| {
                unreadable.push((parent.to_owned(), error.to_string()));
                Vec::new()
            });
            let is_folder =
                |entry: &fs::DirEntry| entry.file_type().is_ok_and(|kind| !kind.is_file());
            entries.into_iter().filter(is_folder).map(|entry| entry.path()).collect::<Vec<_>>()
        };
        let directories = folders_in(&home.join("sessions"));
        let folders: Vec<PathBuf> =
            directories.iter().flat_map(|directory| folders_in(directory)).collect();
        let listings: Vec<_> = folders.par_iter().map(|folder| logs_in(folder)).collect();

        // One session may have been copied into the folders of two directories.
        let mut by_id: BTreeMap<String, Vec<(u32, Log)>> = BTreeMap::new();
        for (folder, listing) in folders.iter().zip(listings) {
            match listing {
                Ok(logs) if logs.is_empty() => {}
                Ok(logs) => by_id.entry(file_name(folder)).or_default().extend(logs),
                Err(failure) => unreadable.push(failure),
            }
        }
        let sessions = by_id.into_iter().map(|(id, mut logs)| {
            logs.sort_by_key(|(format, log)| Reverse((*format, log.modified)));
            // Beside a format that we do not know, older files say nothing that can be relied on.
            logs.truncate(if logs[0].0 > NEWEST_FORMAT { 1 } else { logs.len() });
            let logs = logs.into_iter().map(|(_, log)| log).collect();
            Session { is_scripted: scripted.contains(&id), ..Session::new(&Logs, id, logs) }
        });
        Found { sessions: sessions.collect(), unreadable }
    }

    fn head_lines(&self) -> usize {
        1
    }

    fn recognises(&self, head: &[Vec<u8>]) -> bool {
        json::parse::<Typed>(&head[0]).is_ok_and(|row| &*row.kind == "session")
    }

    fn open(&self, head: &[Vec<u8>]) -> Result<(Header, Box<dyn Parser>), String> {
        if !self.recognises(head) {
            return Err("it is not a DSH log: it does not begin with a session header".to_owned());
        }
        let row: HeaderRow = json::parse(&head[0])?;
        let is_subagent = row.origin.as_deref() == Some("subagent") || row.delegation_depth > 0;
        let header = Header {
            repository: None,
            branch: None,
            // A log names only the version of its format.
            agent_version: Some(format!("log format {}", row.version)),
            id: row.id.to_string(),
            directory: row.cwd.map(|cwd| PathBuf::from(&*cwd)),
            created: row.created_at as i64,
            is_fork: row.is_seeded && row.seed_length.is_none(),
            unknown_format: Some(row.version).filter(|&version| version > NEWEST_FORMAT),
            is_lenient: false,
            is_subagent,
            // Only the plugin can tell.
            is_scripted: false,
        };
        Ok((header, Box::new(Rows::new(is_subagent, row.seed_length.unwrap_or(0)))))
    }
}

/// The logs in a session's folder, each with the number of its format.
fn logs_in(folder: &Path) -> Result<Vec<(u32, Log)>, (PathBuf, String)> {
    let (mut logs, mut stranger) = (Vec::new(), None);
    for entry in entries(folder).map_err(|error| (folder.to_owned(), error.to_string()))? {
        let name = entry.file_name().to_string_lossy().into_owned();
        if let Some(format) = format_of_name(&name) {
            let metadata = crate::platform::live_metadata(&entry);
            let metadata = metadata.map_err(|error| (entry.path(), error.to_string()))?;
            let name = format!(
                "{:x}/{name}",
                json::mark(folder.parent().map(file_name).unwrap_or_default()) as u32
            );
            logs.push((format, Log::new(entry.path(), name, &metadata)));
        } else if name.starts_with("session.") && name != "session.lock" && !name.ends_with(".tmp")
        {
            stranger = Some(entry.path());
        }
    }
    match stranger.filter(|_| logs.is_empty()) {
        Some(path) => {
            Err((path, "its name is that of no log format that this version knows".to_owned()))
        }
        None => Ok(logs),
    }
}

fn format_of_name(name: &str) -> Option<u32> {
    let middle = name
        .strip_suffix(".zstd")
        .unwrap_or(name)
        .strip_prefix("session")?
        .strip_suffix(".jsonl")?;
    match middle.strip_prefix(".v") {
        Some(number) if number.starts_with(|c| ('1'..='9').contains(&c)) => number.parse().ok(),
        _ => middle.is_empty().then_some(0),
    }
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct HeaderRow {
    version: u32,
    id: Text,
    created_at: f64,
    cwd: Option<Text>,
    origin: Option<Text>,
    delegation_depth: u32,
    seed_length: Option<u64>,
    is_seeded: bool,
}
