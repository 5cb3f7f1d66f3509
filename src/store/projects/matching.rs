//! Which project a checkout is, when it is seen for the first time. When unsure, it is a new one.

use std::collections::HashMap;
use std::path::Path;

use super::Projects;
use super::checkout::has_gone;
use crate::local::Alias;
use crate::record::{Half, Identity, ProjectId};

/// A project that may be the same as a stored one.
pub struct Lookalike {
    /// Its id, or its directory while it has no memory.
    pub name: String,
    pub stored: ProjectId,
}

impl Projects<'_> {
    pub(super) fn choose(&self, seen: &Alias) -> ProjectId {
        let Identity { remotes, roots, .. } = &seen.identity;
        let by_path = || {
            let id = self.renamed(self.derive(seen, &seen.checkout));
            self.known.contains_key(&id).then_some(id)
        };
        let new = || self.derive(seen, remotes.first().or(roots.first()).unwrap_or(&seen.checkout));
        self.matching(&seen.identity).or_else(by_path).unwrap_or_else(new)
    }

    /// By origin and root together. Where one is missing, by the other if that is unique.
    pub(super) fn matching(&self, seen: &Identity) -> Option<ProjectId> {
        let with = |origins: &[Half], roots: &[Half]| -> Vec<(&ProjectId, &Identity)> {
            let fits = |known: &Identity| {
                origins.contains(&known.compare_origin(seen))
                    && roots.contains(&known.compare_root(seen))
            };
            self.known.iter().filter(|(_, known)| fits(known)).collect()
        };
        let whole = [Half::Same, Half::Alike].map(|origin| with(&[origin], &[Half::Same])).concat();
        if let Some((project, _)) = whole.first() {
            return Some((*project).clone());
        }
        let by_origin = with(&[Half::Same], &[Half::Missing, Half::Different]);
        if let Some((project, known)) = self.unique(&by_origin) {
            // Two clones can differ in their root, after an orphan branch or a rewrite. On one
            // machine it is more likely that a new repository has taken the address.
            let mut here = self.aliases_of(project).map(|(_, alias)| &alias.identity);
            let is_contradicted = here.any(|other| other.compare_root(seen) == Half::Different);
            return (known.remotes.len() == 1 && !is_contradicted).then(|| project.clone());
        }
        let by_root = with(&[Half::Missing, Half::Different], &[Half::Same]);
        let (project, known) = self.unique(&by_root)?;
        let merged = self.merged(project.clone());
        let folders: Vec<_> = self.folders_of(&merged).collect();
        let has_moved = !folders.is_empty() && folders.into_iter().all(has_gone);
        // With an origin it would have been found by that, so this is more likely its template's
        // clone.
        (known.remotes.is_empty() && has_moved).then(|| project.clone())
    }

    /// The first, if all have been merged into one.
    fn unique<'m>(
        &self,
        matches: &[(&'m ProjectId, &'m Identity)],
    ) -> Option<(&'m ProjectId, &'m Identity)> {
        let whole = self.merged(matches.first()?.0.clone());
        matches.iter().all(|(id, _)| self.merged((*id).clone()) == whole).then_some(matches[0])
    }

    /// An id from a folder's name and its identity, with a hash that no other repository's has.
    fn derive(&self, seen: &Alias, basis: &str) -> ProjectId {
        let name = Path::new(&seen.checkout).file_name().unwrap_or_default().to_string_lossy();
        // The name of the home directory is the user's.
        let name =
            self.purged.mask(if self.home == Path::new(&seen.checkout) { "home" } else { &name });
        let is_taken = |id: &ProjectId| {
            self.known.iter().any(|(other, known)| other.hash() == id.hash() && !known.is_empty())
        };
        let mut ids = (0..)
            .map(|attempt| ProjectId::derive(&name, &format!("{basis}{}", "\n".repeat(attempt))));
        ids.find(|id| !is_taken(id)).expect("the ids never end")
    }

    /// Two stored projects that plainly are one, of which one is among `new`. The first gives way.
    pub fn twins(&self, new: &[ProjectId]) -> Option<(ProjectId, ProjectId)> {
        let stored: Vec<_> = self.stored().filter(|(_, it)| it.remotes.len() == 1).collect();
        stored.iter().filter(|(id, _)| new.contains(id)).find_map(|&(id, identity)| {
            let shares_origin = |(other, it): &&(&ProjectId, &Identity)| {
                *other != id && it.compare_origin(identity) == Half::Same
            };
            let others: Vec<_> = stored.iter().filter(shares_origin).collect();
            let is_twin = |other: &Identity| match other.compare_root(identity) {
                Half::Missing => others.len() == 1,
                root => root == Half::Same,
            };
            let (other, _) = others.iter().find(|(_, other)| is_twin(other))?;
            Some((id.max(other).clone(), id.min(other).clone()))
        })
    }

    /// The checkouts whose origin is not that of another in their project, as after a fork.
    pub fn strays(&self) -> Vec<(&str, ProjectId)> {
        let (mut first_in, mut found) = (HashMap::new(), Vec::new());
        for (folder, alias) in &self.aliases {
            let Some(project) = alias
                .project
                .as_ref()
                .filter(|_| *folder == alias.checkout && !alias.identity.remotes.is_empty())
            else {
                continue;
            };
            let (other, identity) = *first_in.entry(project).or_insert((folder, &alias.identity));
            if identity.compare_origin(&alias.identity) == Half::Different
                && [folder, other].iter().all(|it| !has_gone(Path::new(it)))
            {
                found.push((folder.as_str(), project.clone()));
            }
        }
        found
    }

    /// The projects that share an origin or a root with a stored one, and have been kept apart.
    pub fn lookalikes(&self) -> Vec<Lookalike> {
        let stored = self.stored().map(|(id, _)| (id.to_string(), id.clone(), &self.known[id]));
        let checkouts =
            self.aliases.iter().filter(|(folder, it)| **folder == it.checkout && !it.chosen);
        let unstored = checkouts.filter_map(|(folder, alias)| {
            let project = self.renamed(alias.project.clone()?);
            let is_new = !self.stored.contains_key(&project)
                && !has_gone(Path::new(folder))
                && self.matching(&alias.identity).is_none();
            is_new.then(|| (folder.clone(), project, &alias.identity))
        });
        let (mut first_with, mut found) = (HashMap::new(), Vec::new());
        for (name, project, identity) in stored.chain(unstored) {
            let marks = || identity.remotes.iter().chain(&identity.roots);
            if let Some(stored) = marks().find_map(|mark| first_with.get(mark)).cloned() {
                found.push(Lookalike { name, stored });
            } else if self.stored.contains_key(&project) {
                first_with.extend(marks().map(|mark| (mark, project.clone())));
            }
        }
        found
    }
}
