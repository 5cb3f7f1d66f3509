//! Keeps a copy of each approved global skill where agents look for skills, and touches no other
//! file there.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::{Memory, stored_skills};
use crate::error::Result;
use crate::local::{Guarded, Lock, SkillState};
use crate::record::{Scope, Selection, Skill, Status, skill};
use crate::store::canonical;
use crate::{files, text};

/// Where a skill belongs outside the store.
pub fn places(memory: &Memory, skill: &Skill) -> Vec<PathBuf> {
    let Memory { settings, environment, .. } = memory;
    let mut roots: Vec<_> =
        settings.skills_root.iter().map(|root| root.path(&environment.home)).collect();
    roots.extend(roots.is_empty().then(|| environment.dsh_home.join("skills")));
    roots.retain(|_| {
        settings.enabled && skill.scope == Scope::Global && skill.status == Status::Active
    });
    roots.retain(|root| !canonical(root).starts_with(canonical(memory.store.root())));
    roots.iter().map(|root| root.join(&skill.name).join(skill::FILE)).collect()
}

pub fn is_published(skill: &Skill, place: &Path) -> bool {
    holds(place, &skill.render())
}

/// Returns the copies that are due to go or change, and stay because the user has edited them.
pub fn publish(memory: &Memory) -> Result<Vec<PathBuf>> {
    update_copies(memory, None)
}

/// It looks without the store's lock, and starts again with it if anything is to be written.
fn update_copies(memory: &Memory, lock: Option<Lock>) -> Result<Vec<PathBuf>> {
    let local = memory.store.local();
    let (before, mut wanted) = (local.skill_state(), BTreeMap::new());
    if before == SkillState::default() {
        return Ok(Vec::new());
    }
    for skill in stored_skills::all(memory, &Selection::Only(vec![Scope::Global]))?.records {
        wanted.extend(places(memory, &skill).into_iter().map(|place| (place, skill.render())));
    }
    let is_ours = |place: &Path| {
        digest_of(place).is_some_and(|it| before.published.contains(&(place.to_owned(), it)))
    };
    wanted.retain(|place, file| is_ours(place) || is_vacant(place) || holds(place, file));
    let unwanted =
        before.published.iter().filter(|(place, _)| !wanted.contains_key(place) && place.exists());
    let (ours, edited): (Vec<_>, Vec<_>) = unwanted.cloned().partition(|(place, _)| is_ours(place));
    let current = wanted.iter().map(|(place, file)| (place.clone(), text::digest(file, 64)));
    let after: BTreeSet<_> = current.chain(edited.iter().cloned()).collect();
    wanted.retain(|place, file| !holds(place, file));
    if after == before.published && wanted.is_empty() {
        return Ok(edited.into_iter().map(|(place, _)| place).collect());
    } else if lock.is_none() {
        return update_copies(memory, Some(local.lock(Guarded::Store)?));
    }

    // Noted before it is written, so that after a crash either version is known to be ours.
    local.update_skill_state(|state| state.published.extend(after.clone()))?;
    for (place, _) in ours {
        files::remove(&place)?;
        if let Some(folder) = place.parent() {
            fs::remove_dir(folder).ok();
        }
    }
    for (place, file) in &wanted {
        files::replace(place, file.as_bytes())?;
    }
    local.update_skill_state(|state| state.published = after.clone())?;
    Ok(edited.into_iter().map(|(place, _)| place).collect())
}

fn holds(place: &Path, file: &str) -> bool {
    digest_of(place) == Some(text::digest(file, 64))
}

/// Whether the skill's folder is not there, or is empty.
fn is_vacant(place: &Path) -> bool {
    let folder = place.parent().unwrap_or(place);
    !folder.is_symlink()
        && fs::read_dir(folder).map_or(!folder.exists(), |mut entries| entries.next().is_none())
}

/// `None` unless it is a regular file in a real folder, which is all that we ever write.
fn digest_of(place: &Path) -> Option<String> {
    place
        .symlink_metadata()
        .ok()
        .filter(|file| file.is_file() && !place.parent().is_some_and(Path::is_symlink))?;
    Some(text::digest(fs::read(place).ok()?, 64))
}
