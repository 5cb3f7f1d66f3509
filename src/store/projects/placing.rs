//! Gives a directory its project, and notes what has changed about its checkout.

use std::path::{Path, PathBuf};

use super::checkout::{self, canonical, has_gone};
use super::{Place, Projects};
use crate::local::Alias;
use crate::record::{Identity, ProjectId};
use crate::time::{self, Time};

/// A checkout as it is now, and as it was last seen.
struct Sighting {
    top: PathBuf,
    seen: Alias,
    earlier: Option<Alias>,
    worktrees: Vec<PathBuf>,
}

impl Projects<'_> {
    /// The project of a directory, which need not exist.
    pub fn place(&mut self, directory: &Path) -> Place {
        if let Some(place) = self.placed.get(directory) {
            return place.clone();
        }
        let real = canonical(directory);
        let Sighting { top, seen, earlier, worktrees } = self.observe(&real);
        if earlier.is_none() {
            self.look_again_at_rivals(&seen);
        }
        let alias = self.assign(seen, earlier);
        let project = alias.project.clone().expect("it has just been assigned");
        let place = Place {
            project: self.merged(project),
            directory: real,
            top,
            checkout: alias.checkout.clone().into(),
        };
        for worktree in worktrees {
            let known = self.aliases.get(&*worktree.to_string_lossy());
            if known.is_none_or(|known| known.repository != alias.repository) {
                self.remember(&worktree, Alias { is_unrecorded: false, ..alias.clone() });
            }
        }
        self.remember(&place.top, alias);
        self.placed.insert(directory.to_owned(), place.clone());
        place
    }

    /// Which of the repositories that once had a directory's path had it at a time, unless that is
    /// the one there now.
    pub fn former_at(&mut self, directory: &Path, time: Time) -> Option<usize> {
        if !self.placed.contains_key(directory) {
            self.place(directory);
        }
        let alias = self.aliases.get(self.placed.get(directory)?.top.to_str()?)?;
        alias.former.iter().position(|(until, _)| time < *until)
    }

    pub fn place_former(&mut self, directory: &Path, number: usize) -> Place {
        let place = self.place(directory);
        let former = self.aliases[&*place.top.to_string_lossy()].former[number].1.clone();
        let project = self.assign(former.clone(), Some(former)).project.unwrap_or(place.project);
        Place { project: self.merged(project), ..place }
    }

    /// For a session whose log gives its repository's address, which counts if the directory has
    /// gone and is not known to have held that repository.
    pub fn place_logged(&mut self, directory: &Path, address: Option<&str>) -> Place {
        let place = self.place(directory);
        let address = address.and_then(|url| checkout::normalise_remote(url, directory));
        let Some(address) = address.filter(|_| has_gone(directory)) else { return place };
        let identity = Identity { remotes: [address].into(), ..Identity::default() };
        let held = self.aliases.get(&*place.top.to_string_lossy());
        if held.is_some_and(|held| held.identity.may_be_clone_of(&identity)) {
            return place;
        }
        let checkout = place.directory.to_string_lossy().into_owned();
        let seen = Alias { checkout, identity, ..Alias::default() };
        let project = self.assign(seen, None).project.expect("it has just been assigned");
        let (top, checkout) = (place.directory.clone(), place.directory.clone());
        Place { project: self.merged(project), top, checkout, ..place }
    }

    /// Places every checkout in a folder, so that its clones and worktrees are known elsewhere.
    pub fn survey(&mut self, folder: &Path) {
        for top in checkout::repositories_in(folder) {
            self.place(&top);
        }
    }

    /// Makes a directory a project of its own on this machine, whatever it matches.
    pub fn split(&mut self, directory: &Path) -> Place {
        let directory = canonical(directory);
        let Sighting { top, seen: alias, .. } = self.observe(&directory);
        let checkout = directory.to_string_lossy().into_owned();
        let name = directory.file_name().unwrap_or_default().to_string_lossy();
        let project =
            Some(ProjectId::derive(&self.purged.mask(&name), &format!("{checkout}\nsplit")));
        let repository = alias.repository.filter(|_| top == directory);
        self.remember(&directory, Alias { checkout, project, repository, chosen: true, ..alias });
        self.placed.clear();
        self.place(&directory)
    }

    /// Whether a checkout of the project, or one that it may be a clone of, is at `folder` or has
    /// been seen inside it.
    pub fn lies_in(&mut self, project: &ProjectId, folder: &Path) -> bool {
        let at_folder = self.place(folder);
        let inside = self.aliases.iter().filter(|(own, _)| Path::new(own).starts_with(folder));
        let identities: Vec<_> = self.identities_of(project).collect();
        let mut inside = inside.map(|(_, alias)| &alias.identity);
        at_folder.top == folder && at_folder.project == *project
            || self.folders_of(project).any(|own| own.starts_with(folder))
            || inside.any(|other| identities.iter().any(|own| own.may_be_clone_of(other)))
    }

    fn observe(&self, directory: &Path) -> Sighting {
        let top = checkout::top_of(directory, &self.home);
        // A directory that has gone, or lies empty, still belongs to the repository that was last
        // seen there.
        let inside_top = directory.ancestors().take_while(|&ancestor| Some(ancestor) != top);
        let mut former =
            inside_top.filter_map(|folder| Some((folder, self.aliases.get(folder.to_str()?)?)));
        let is_split_off = |alias: &Alias| alias.chosen && alias.repository.is_none();
        let holds = |&(it, alias): &(&Path, &Alias)| {
            is_split_off(alias) || has_gone(it) && (it == directory || alias.repository.is_some())
        };
        if let Some((folder, alias)) = former.find(holds) {
            let (seen, earlier) = (alias.clone(), Some(alias.clone()));
            return Sighting { top: folder.to_owned(), seen, earlier, worktrees: Vec::new() };
        }

        let top = top.unwrap_or(directory);
        let known = self.aliases.get(&*top.to_string_lossy());
        let (seen, worktrees) = checkout::observe(top, known);
        let is_same = |known: &&Alias| {
            known.repository == seen.repository
                || known.repository.is_none() && self.is_pathbound(known)
        };
        let (known, main) =
            (known.filter(is_same), self.aliases.get(&seen.checkout).filter(is_same));
        let earlier = known
            .filter(|known| known.chosen)
            .or(main)
            .or(known)
            .or_else(|| self.before_move(&seen))
            .cloned();
        Sighting { top: top.to_owned(), seen, earlier, worktrees }
    }

    /// A checkout that has been renamed still has its Git folder. Without a birth time, the inode
    /// alone could be another's by now.
    fn before_move(&self, seen: &Alias) -> Option<&Alias> {
        let repository = seen.repository.filter(|&(_, birth)| birth != 0)?;
        let checkouts = self.aliases.iter().filter(|(folder, alias)| **folder == alias.checkout);
        let mut all =
            checkouts.flat_map(|(_, alias)| alias.former.iter().map(|(_, it)| it).chain([alias]));
        all.find(|alias| alias.repository == Some(repository))
    }

    /// Another checkout with this origin may have left it since, as a client leaves its template.
    fn look_again_at_rivals(&mut self, seen: &Alias) {
        let is_rival = |alias: &Alias| {
            alias.repository.is_some() && alias.identity.may_be_clone_of(&seen.identity)
        };
        let rivals = self.aliases.iter().filter(|(_, alias)| is_rival(alias));
        let folders: Vec<PathBuf> = rivals.map(|(folder, _)| folder.into()).collect();
        for folder in folders {
            if self.observe(&folder).earlier.is_some() {
                self.place(&folder);
            }
        }
    }

    /// Gives a checkout its project, and the project what has changed about the checkout.
    fn assign(&mut self, seen: Alias, earlier: Option<Alias>) -> Alias {
        let earlier = earlier.unwrap_or_default();
        let kept = earlier.project.map(|project| self.renamed(project));
        let kept = kept.filter(|project| earlier.chosen || self.known.contains_key(project));
        let has_changed = kept.is_some() && earlier.identity != seen.identity;
        let is_unrecorded = kept.is_some() && earlier.is_unrecorded;
        let project = kept.unwrap_or_else(|| self.choose(&seen));
        let mut alias =
            Alias { project: Some(project.clone()), chosen: earlier.chosen, is_unrecorded, ..seen };
        if !alias.chosen {
            let known = self.known.entry(project.clone()).or_default();
            if has_changed {
                known.follow(&alias.identity);
            }
            if has_changed || known.complete(&alias.identity) {
                alias.is_unrecorded = self.stored.contains_key(&project);
            }
        }
        alias
    }

    /// Whether the project of a plain directory is known by nothing but that path.
    fn is_pathbound(&self, alias: &Alias) -> bool {
        alias
            .project
            .as_ref()
            .and_then(|project| self.known.get(project))
            .is_none_or(Identity::is_empty)
    }

    fn remember(&mut self, folder: &Path, mut alias: Alias) {
        let folder = folder.to_string_lossy().into_owned();
        let mut old = self.aliases.get(&folder).cloned().unwrap_or_default();
        alias.former = std::mem::take(&mut old.former);
        if let Some(((_, old_birth), (_, birth))) = old.repository.zip(alias.repository)
            && old.repository != alias.repository
            && old.project != alias.project
        {
            // One that is older than the last has been moved here, at a time that is not known.
            let until = if birth > old_birth {
                Time::from_timestamp_nanos(birth as i64)
            } else {
                time::now()
            };
            alias.former.push((until, old));
        }
        if self.aliases.get(&folder) != Some(&alias) {
            self.aliases.insert(folder.clone(), alias.clone());
            self.changed.insert(folder, alias);
        }
    }
}
