//! The history of the store, or of one memory.

use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::{Value, json};

use super::Memory;
use crate::error::Result;
use crate::messages::Language;
use crate::record::{ProjectId, Scope};
use crate::store::{Change, Entry, Headline, Version};

/// Newest first. An `id` may also name a memory that has been cleared or undone.
pub fn log(
    memory: &Memory,
    id: Option<&str>,
    limit: usize,
    with_patches: bool,
) -> Result<Vec<Entry>> {
    memory.store.history(&memory.redactor, |history| {
        let mut entries = match id {
            None => history.latest(limit)?,
            Some(id) => {
                history.of_record(&memory.or_removed(id, memory.find_to_read(id))?, limit)?
            }
        };
        for entry in entries.iter_mut().filter(|_| with_patches) {
            entry.patch = Some(history.patch(entry)?);
        }
        Ok(entries)
    })
}

pub fn headlines(memory: &Memory, range: Range<usize>) -> Result<Vec<Headline>> {
    memory.store.history(&memory.redactor, |history| history.headlines(range))
}

/// What a commit of so many changes did, in words. One that we did not make has only its subject.
pub fn heading(entry: &Entry, total: usize, language: Language) -> String {
    if entry.kind == "git" {
        return entry.subject.to_string();
    }
    let kind = language.format(&format!("commit-{}", entry.kind), &Value::Null);
    let scopes: BTreeSet<Scope> = entry.changes.iter().map(Change::scope).collect();
    let project = scopes
        .first()
        .filter(|_| scopes.len() == 1 && entry.changes.len() == total)
        .and_then(Scope::project);
    let arguments = json!({"kind": kind, "count": total, "project": project.map(ProjectId::name)});
    match project {
        _ if total == 0 => kind,
        Some(_) => language.format("commit-heading-in-project", &arguments),
        None => language.format("commit-heading", &arguments),
    }
}

pub struct Excerpt {
    pub entry: Entry,
    /// For each of its changes, the text before and after.
    pub texts: Vec<[String; 2]>,
    /// How many changes the commit has in all.
    pub total: usize,
}

/// A range of one commit's changes.
pub fn excerpt(memory: &Memory, commit: &str, range: Range<usize>) -> Result<Excerpt> {
    memory.store.history(&memory.redactor, |history| {
        let (entry, total) = history.excerpt(commit, range)?;
        let text = |version: &Option<Version>| match version {
            Some(Version { item: Some(item), .. }) => Ok(item.text().to_owned()),
            Some(other) => history.text(other).map(|text| text.to_string()),
            None => Ok(String::new()),
        };
        let texts = entry
            .changes
            .iter()
            .map(|it| Ok([text(&it.before)?, text(&it.after)?]))
            .collect::<Result<_>>()?;
        Ok(Excerpt { entry, texts, total })
    })
}
