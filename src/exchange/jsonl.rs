//! JSON Lines: an object a line, with `text` and any other field of a record.

use serde_json::{Map, Value, json};

use super::{Home, Incoming};
use crate::record::{Identity, MemoryId, ProjectId, Record, markdown};
use crate::time::Time;

/// What our own commands add to a record, and which says nothing in another store.
const DERIVED: [&str; 8] =
    ["path", "project_name", "score", "snippet", "matched", "corrects", "stale", "revision"];

/// Also reads one JSON array, as `list --json` prints.
pub fn read(text: &str, now: Time) -> Vec<Incoming> {
    if let Ok(Value::Array(items)) = serde_json::from_str(text) {
        let numbered = items.into_iter().enumerate();
        return numbered
            .map(|(at, item)| Incoming {
                place: format!("item {}", at + 1),
                content: record(item, now),
            })
            .collect();
    }
    let lines = text.lines().zip(1..).map(|(line, number)| (line.trim_matches(is_padding), number));
    let read = |(line, number): (&str, usize)| {
        let value = serde_json::from_str(line).map_err(|error| {
            format!("it {} (at column {})", crate::files::json_fault(&error), error.column())
        });
        Incoming {
            place: format!("line {number}"),
            content: value.and_then(|value| record(value, now)),
        }
    };
    lines
        .filter(|(line, _)| !line.is_empty() && !line.starts_with('#') && !line.starts_with("//"))
        .map(read)
        .collect()
}

fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{FEFF}' | ',' | '\x1a')
}

fn record(value: Value, now: Time) -> Result<(Record, Home), String> {
    let Value::Object(mut fields) = value else {
        return Err("expected an object such as {\"text\": \"…\"}".to_owned());
    };
    let mut take = |name: &str| {
        let spelt = fields.keys().find(|key| key.trim().eq_ignore_ascii_case(name)).cloned();
        spelt.and_then(|key| fields.shift_remove(&key)).unwrap_or_default()
    };
    let Value::String(text) = take("text") else { return Err("it has no \"text\"".to_owned()) };
    let identity: Identity = serde_json::from_value(take("project_identity")).unwrap_or_default();
    let (scope, project, extra) = (take("scope"), take("project"), take("extra"));
    let home = match (
        scope.as_str().map(|scope| scope.trim().to_lowercase()).as_deref(),
        project.as_str().filter(|it| !it.is_empty()),
    ) {
        (Some("global"), _) => Home::Global,
        (None | Some("project" | ""), None) => Home::Unstated,
        (None | Some("project" | ""), Some(name)) => match ProjectId::parse(name) {
            Some(project) => Home::Project(project, Identity { merged_into: None, ..identity }),
            None if name.starts_with(['/', '~']) || std::path::Path::new(&name).is_absolute() => {
                Home::Directory(name.into())
            }
            None => Home::Named(name.to_owned()),
        },
        _ => return Err("scope: expected global or project".to_owned()),
    };
    for name in &DERIVED {
        take(name);
    }
    fields.extend(extra.as_object().cloned().unwrap_or_else(Map::new));
    let record = markdown::from_object(fields, now)?;
    let id = if record.id == MemoryId::default() { MemoryId::random() } else { record.id.clone() };
    Ok((Record { id, text, ..record }, home))
}

/// One record as an object, with what lets another store recognise its project.
pub fn object(record: &Record, identity: Option<&Identity>) -> Value {
    let mut object = json!(record);
    if let Some(identity) = identity.filter(|identity| !identity.is_empty()) {
        object["project_identity"] = json!(identity);
    }
    object
}
