//! dsh-memory-forge: `memory/<key>/memories.jsonl`, where the key is a hash of a directory that is
//! stored nowhere.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{Clues, File, Tool, describe, only};
use crate::exchange::{Batch, Chat, Home, Incoming};
use crate::record::{Kind, MemoryId, Provenance, Record, Scope, Source};
use crate::sessions::Text;
use crate::{text, time};

pub const TOOL: Tool = Tool {
    name: "forge",
    title: "dsh-memory-forge",
    place: |environment| environment.dsh_home.join("memory"),
    list: |place, _| super::children(place).map(|folder| folder.join("memories.jsonl")).collect(),
    read_file: |file, clues| Ok(read(file, clues)),
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    id: String,
    text: Text,
    kind: Option<String>,
    tags: Option<Vec<String>>,
    importance: Option<f64>,
    created_at: Option<f64>,
    session_id: Option<String>,
    turn: Option<u32>,
    source: Option<String>,
}

pub fn read(file: &File, clues: &Clues) -> Batch {
    let (key, mut batch, mut entries) = (file.folder(1), Batch::default(), Vec::new());
    for (line, number) in file.text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        match serde_json::from_str::<Entry>(line) {
            Ok(entry) => entries.push((format!("line {number}"), entry)),
            Err(error) => batch
                .items
                .push(Incoming { place: format!("line {number}"), content: Err(describe(&error)) }),
        }
    }
    let has_key =
        |directory: &&Path| text::digest(directory.to_string_lossy().to_lowercase(), 16) == key;
    let session_of =
        |entry: &Entry| clues.sessions.get(entry.session_id.as_ref()?).map(PathBuf::as_path);
    let clue = format!("forge {key}");
    let shared = match key.as_str() {
        "global" => Home::Global,
        "unscoped" => Home::Lost(clue),
        _ => match only(clues.directories.iter().map(PathBuf::as_path).filter(has_key), &clue) {
            Home::Lost(_) => only(entries.iter().filter_map(|(_, entry)| session_of(entry)), &clue),
            found => found,
        },
    };

    for (place, entry) in entries {
        let home = match (&shared, session_of(&entry)) {
            (Home::Lost(_), Some(directory)) => Home::Directory(directory.to_owned()),
            _ => shared.clone(),
        };
        let time =
            entry.created_at.map_or(file.modified, |millis| time::from_millis(millis as i64));
        let source = Source {
            agent: entry.session_id.as_ref().map(|_| "dsh".to_owned()),
            session: entry.session_id,
            turn: entry.turn,
        };
        let (kind, text) = (entry.kind.as_deref().unwrap_or_default(), entry.text.to_string());
        if entry
            .source
            .as_deref()
            .map_or(matches!(kind, "user" | "assistant"), |source| source == "auto-capture")
        {
            batch.chats.push(Chat { home, source, is_human: kind != "assistant", text, time });
            continue;
        }
        let writer = match entry.source.as_deref() {
            Some("memory_save" | "memory_distill_skill") => Provenance::of_agent_in("forge"),
            _ => Provenance::written_by("forge"),
        };
        let record = Record {
            id: MemoryId::derive(&entry.id),
            kind: if kind == "skill" { Kind::Procedure } else { Kind::Fact },
            tags: entry.tags.unwrap_or_default(),
            // Its scale runs from 1, the ordinary, to 3. On ours the ordinary is 3.
            importance: entry.importance.map(|level| (level as u8).clamp(1, 3) + 2),
            provenance: Provenance { source, ..writer },
            ..Record::new(text, Scope::Global, time)
        };
        batch.items.push(Incoming { place, content: Ok((record, home)) });
    }
    batch
}
