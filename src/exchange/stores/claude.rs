//! Claude Code's own memory: `projects/<slug>/memory/`, a memory a file. The slug is a directory
//! with much left out.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Parser, Tag};
use serde_json::{Map, Value};

use super::{Clues, File, Tool, children, markdown_under, only};
use crate::agents::Agent;
use crate::agents::claude::{Claude, state_file};
use crate::environment::{Environment, expand_tilde};
use crate::exchange::{Home, Incoming, markdown};
use crate::record::{self, Kind, Provenance, Record, Scope, Source};
use crate::text::Slice;
use crate::{files, time};

pub const TOOL: Tool = Tool {
    name: "claude",
    title: "Claude Code's own memory",
    place: |environment| Claude.home(environment).join("projects"),
    list: files,
    read_file: |file, clues| read(file, clues).map(Into::into),
};

const INDEX: &str = "MEMORY.md";
/// A longer one is cut, and given a hash.
const MAX_SLUG_CHARS: usize = 200;

fn files(projects: &Path, environment: &Environment) -> Vec<PathBuf> {
    let settings: Value =
        files::read_json(&Claude.home(environment).join("settings.json")).unwrap_or_default();
    let chosen = settings["autoMemoryDirectory"]
        .as_str()
        .map(|it| expand_tilde(Path::new(it), &environment.home));
    children(projects)
        .map(|project| project.join("memory"))
        .chain(chosen)
        .flat_map(|folder| markdown_under(&folder))
        .collect()
}

/// Logs are deleted after a month, so the projects that Claude Code lists count too. It keeps a
/// repository's memory under its top, and a session may have run further down.
fn directories(environment: &Environment, clues: &Clues) -> BTreeSet<PathBuf> {
    let state: Value = files::read_json(&state_file(environment)).unwrap_or_default();
    let listed = state["projects"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(directory, _)| Path::new(directory));
    listed
        .chain(clues.directories.iter().map(PathBuf::as_path))
        .flat_map(Path::ancestors)
        .map(Path::to_owned)
        .collect()
}

fn read(file: &File, clues: &Clues) -> Result<Vec<Incoming>, String> {
    let directories = clues.all_directories.get_or_init(|| directories(clues.environment, clues));
    let (fields, body) = record::markdown::front_matter(&file.text)
        .or_else(|fault| loosely(&file.text).ok_or(fault.to_string()))?;
    let field =
        |name: &str| fields.get(name).or_else(|| fields.get("metadata")?.get(name))?.as_str();
    let session = field("originSessionId");
    let levels = file.path.ancestors().position(|folder| folder.ends_with("memory")).unwrap_or(0);
    let folder = file.folder(levels + 1);
    let home = match session.and_then(|session| clues.sessions.get(session)) {
        Some(directory) => Home::Directory(directory.clone()),
        None => only(
            directories.iter().map(PathBuf::as_path).filter(|it| has_slug(it, &folder)),
            &format!("claude {folder}"),
        ),
    };
    let provenance = Provenance::of_agent_in("claude");

    if file.path.ends_with(INDEX) {
        // Notes stand there too, beside the pointers to the other files.
        let items = markdown::read_except(&file.text, file.modified, is_pointer);
        let placed =
            |(record, _)| (Record { provenance: provenance.clone(), ..record }, home.clone());
        return Ok(items
            .into_iter()
            .map(|item| Incoming { content: item.content.map(placed), ..item })
            .collect());
    }
    let (description, said) =
        (field("description"), field("modified").and_then(|it| time::parse(it).ok()));
    let text = Some(body.trim()).filter(|body| !body.is_empty());
    let source = session.map(|id| Source {
        agent: Some("claude".to_owned()),
        session: Some(id.to_owned()),
        turn: None,
    });
    let record = Record {
        kind: if matches!(field("type"), Some("user" | "feedback")) {
            Kind::Preference
        } else {
            Kind::Fact
        },
        key: field("name").map(str::to_owned),
        cues: description
            .filter(|it| text.is_some() && it.chars().count() <= 200)
            .map(str::to_owned)
            .into_iter()
            .collect(),
        provenance: Provenance { source: source.unwrap_or_default(), ..provenance },
        ..Record::new(
            text.or(description).unwrap_or_default(),
            Scope::Global,
            said.unwrap_or(file.modified),
        )
    };
    Ok(vec![Incoming { place: String::new(), content: Ok((record, home)) }])
}

/// A model writes these files, and does not quote a description that has a colon in it.
fn loosely(file: &str) -> Option<(Map<String, Value>, &str)> {
    let (front_matter, body) = file.strip_prefix("---\n")?.split_once("\n---\n")?;
    let fields = front_matter.lines().filter_map(|line| line.split_once(": "));
    Some((
        fields.map(|(name, value)| (name.trim().to_owned(), value.trim().into())).collect(),
        body,
    ))
}

fn has_slug(directory: &Path, slug: &str) -> bool {
    let dashed = |unit: u16| {
        u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from)
    };
    let own: String = directory.to_string_lossy().encode_utf16().map(dashed).collect();
    if own.len() > MAX_SLUG_CHARS {
        slug.starts_with(own.slice(..MAX_SLUG_CHARS))
    } else {
        own == slug
    }
}

/// "[Tests](tests.md) — how to test", "See [tests](tests.md) for more"
fn is_pointer(text: &str) -> bool {
    let events = Parser::new(text.strip_prefix("See ").unwrap_or(text));
    let is_formatting =
        |event: &Event| matches!(event, Event::Start(Tag::Paragraph | Tag::Strong | Tag::Emphasis));
    let Some(Event::Start(Tag::Link { dest_url, .. })) =
        events.into_iter().find(|event| !is_formatting(event))
    else {
        // Models also write a file name with spaces, which is no link to Markdown.
        return text.starts_with('[') && text.contains(".md)") && !text.contains("://");
    };
    let path = dest_url.split(['#', '?']).next().unwrap_or_default();
    path.to_lowercase().ends_with(".md") && !path.contains("://")
}
