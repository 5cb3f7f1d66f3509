//! dsh-memory-guardian: `memory-guardian/store.json`, or its export, which has the same shape.

use std::collections::HashSet;
use std::path::Path;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Tool, describe, only};
use crate::exchange::{Home, Incoming};
use crate::record::{Kind, MemoryId, Provenance, Record, Scope, Source, Status};
use crate::sessions::Text;
use crate::time::{self, Time};

pub const TOOL: Tool = Tool {
    name: "guardian",
    title: "dsh-memory-guardian",
    place: |environment| environment.dsh_home.join("memory-guardian"),
    list: |place, _| vec![place.join("store.json")],
    read_file: |file, _| read(&file.text, file.modified).map(Into::into),
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Store<'a> {
    schema_version: u32,
    #[serde(borrow)]
    memories: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    id: Option<String>,
    content: Text,
    key: Option<String>,
    category: Option<String>,
    tags: Option<Vec<String>>,
    importance: Option<f64>,
    pinned: Option<bool>,
    status: Option<String>,
    scope: Option<StoredScope>,
    source: Option<Origin>,
    coexists_with: Option<Vec<String>>,
    created_at: Option<f64>,
    updated_at: Option<f64>,
    expires_at: Option<f64>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct StoredScope {
    kind: String,
    key: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Origin {
    kind: Option<String>,
    session_id: Option<String>,
    turn: Option<u32>,
}

pub fn is_store(text: &str) -> bool {
    serde_json::from_str::<Store>(text).is_ok()
}

pub fn read(text: &str, undated: Time) -> Result<Vec<Incoming>, String> {
    let store: Store = serde_json::from_str(text).map_err(|error| describe(&error))?;
    if store.schema_version != 1 {
        return Err(format!(
            "it has schemaVersion {}, and only 1 is known here",
            store.schema_version
        ));
    }
    let incoming = |(entry, number): (&RawValue, usize)| {
        let content = serde_json::from_str(entry.get()).map(|entry| convert(entry, undated));
        Incoming {
            place: format!("memory {number}"),
            content: content
                .map_err(|_| "it has no content, or a field of the wrong type".to_owned()),
        }
    };
    let mut items: Vec<_> = store.memories.into_iter().zip(1..).map(incoming).collect();
    // There, two memories coexist only if each names the other.
    let records = items.iter().filter_map(|item| item.content.as_ref().ok());
    let links: HashSet<_> = records
        .flat_map(|(it, _)| it.coexists_with.iter().map(|other| (other.clone(), it.id.clone())))
        .collect();
    for (record, _) in items.iter_mut().filter_map(|item| item.content.as_mut().ok()) {
        record.coexists_with.retain(|other| links.contains(&(record.id.clone(), other.clone())));
    }
    // Of two with the same words, the gate keeps the first.
    items.sort_by_key(|item| item.content.as_ref().map(|(record, _)| record.status as u8).ok());
    Ok(items)
}

fn convert(entry: Entry, undated: Time) -> (Record, Home) {
    let [created_at, updated_at, expires_at] =
        [entry.created_at, entry.updated_at, entry.expires_at]
            .map(|millis| Some(time::from_millis(millis? as i64)));
    let StoredScope { kind, key } = entry.scope.unwrap_or_default();
    // An agent's or a team's scope has no match here.
    let home = if kind == "global" {
        Home::Global
    } else {
        only((kind == "project").then_some(Path::new(&key)), &format!("guardian {kind} {key}"))
    };
    let writer = match entry.source.as_ref().and_then(|source| source.kind.as_deref()) {
        None | Some("manual" | "explicit-user-request") => Provenance::written_by("guardian"),
        Some(_) => Provenance::of_agent_in("guardian"),
    };
    let source = entry.source.filter(|it| it.session_id.is_some());
    let record = Record {
        id: entry.id.as_deref().map_or_else(MemoryId::random, MemoryId::derive),
        kind: match entry.category.as_deref() {
            Some("preference") => Kind::Preference,
            Some("instruction") => Kind::Constraint,
            Some("experience") => Kind::Observation,
            _ => Kind::Fact,
        },
        status: match entry.status.as_deref() {
            Some("active") | None => Status::Active,
            Some("archived") => Status::Archived,
            Some(_) => Status::Candidate,
        },
        key: entry.key,
        tags: entry.tags.unwrap_or_default(),
        importance: entry.importance.map(|level| (level as u8).clamp(1, 5)),
        pinned: entry.pinned == Some(true),
        coexists_with: entry
            .coexists_with
            .iter()
            .flatten()
            .map(|id| MemoryId::derive(id))
            .collect(),
        updated_at: updated_at.or(created_at).unwrap_or(undated),
        expires_at,
        provenance: Provenance {
            source: source
                .map(|it| Source {
                    agent: Some("dsh".to_owned()),
                    session: it.session_id,
                    turn: it.turn,
                })
                .unwrap_or_default(),
            ..writer
        },
        ..Record::new(&*entry.content, Scope::Global, created_at.or(updated_at).unwrap_or(undated))
    };
    (record, home)
}
