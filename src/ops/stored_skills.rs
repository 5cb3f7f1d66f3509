//! Reads the skills in the store, and says which versions have been approved on this machine.

use std::path::Path;

use super::Memory;
use crate::error::{Error, Result};
use crate::index::{Broken, Catalogue};
use crate::record::{Item, SKILLS, Scope, Selection, Skill, Status, skill};
use crate::{files, text};

/// The skills of some scopes, by scope and name, each `active` or else a `candidate`.
pub fn all(memory: &Memory, selection: &Selection) -> Result<Catalogue<Skill>> {
    let mut items = memory.store.walk(&[SKILLS], selection)?;
    items.retain(|it| {
        it.metadata.is_file()
            && skill::is_file(&it.path)
            && selection.contains(&Scope::of_path(&it.path))
    });
    items.sort_by_cached_key(|item| (Scope::of_path(&item.path), item.path.clone()));
    let approved = if items.is_empty() {
        Default::default()
    } else {
        memory.store.local().skill_state().approved
    };
    let mut all = Catalogue::default();
    for item in items {
        match memory.store.read(&item, &memory.redactor) {
            Ok(Item::Skill(skill)) if approved.contains(&version(&skill)) => {
                all.records.push(skill)
            }
            Ok(Item::Skill(skill)) => {
                all.records.push(Skill { status: Status::Candidate, ..skill })
            }
            Ok(_) => {}
            Err(reason) => {
                let (path, since) =
                    (memory.redactor.without_secrets(&item.path), files::modified(&item.metadata));
                all.broken.push(Broken { path, reason, since });
            }
        }
    }
    Ok(all)
}

pub fn with_status(memory: &Memory, selection: &Selection, status: Status) -> Result<Vec<Skill>> {
    Ok(all(memory, selection)?.records.into_iter().filter(|skill| skill.status == status).collect())
}

/// The skill with this name, or whose id starts so. Of several with that name, the one of the
/// project at hand is meant.
pub fn named(memory: &Memory, name: &str, selection: &Selection) -> Result<Option<Skill>> {
    let (name, mut matches) = (name.trim().to_lowercase(), all(memory, selection)?.records);
    let is_name = matches.iter().any(|it| it.name == name);
    matches.retain(|it| {
        if is_name {
            it.name == name
        } else {
            !name.is_empty() && it.id.as_str().starts_with(&name)
        }
    });
    if matches.len() > 1 && is_name && *selection == Selection::All {
        let here = memory.place(Path::new("."))?.scope();
        matches = matches
            .iter()
            .find(|it| it.scope == here)
            .map_or(matches.clone(), |own| vec![own.clone()]);
    }
    if matches.len() > 1 && (!is_name || *selection == Selection::All) {
        let matches = matches.iter().map(|it| format!("{} ({})", it.id, it.path)).collect();
        return Err(Error::AmbiguousMemory { prefix: name, matches });
    }
    Ok(matches.pop())
}

/// Everything that an agent would read, and where.
pub fn version(skill: &Skill) -> String {
    text::digest(
        serde_json::json!((
            &skill.path,
            &skill.id,
            &skill.provenance.created_by,
            &skill.text,
            &skill.extra
        ))
        .to_string(),
        64,
    )
}
