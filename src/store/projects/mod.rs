//! Which project a directory belongs to.
//!
//! The store knows each project by its origin and root commit (`projects/<id>.toml`), and this
//! machine remembers what each directory held. [`checkout`] looks at a directory. After [`placing`]
//! it keeps its project, and [`matching`] finds that of any other. A project's file is written with
//! its first memory, and again when its identity is seen to change.

mod branches;
mod checkout;
mod matching;
mod placing;

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

pub use branches::{Branches, current_branch};
pub use checkout::canonical;
pub use matching::Lookalike;

use super::{Store, layout};
use crate::error::Result;
use crate::files;
use crate::local::{Alias, Aliases};
use crate::record::{Identity, ProjectId, Scope, Selection};
use crate::redact::PurgedTexts;

/// A directory, placed.
#[derive(Debug, Clone)]
pub struct Place {
    pub project: ProjectId,
    /// The directory itself, canonical.
    pub directory: PathBuf,
    /// Where the project's files begin.
    pub top: PathBuf,
    /// The main checkout, if `top` is a linked worktree; else `top`.
    pub checkout: PathBuf,
}

impl Place {
    pub fn scope(&self) -> Scope {
        Scope::Project(self.project.clone())
    }
}

pub struct Projects<'a> {
    store: &'a Store,
    home: PathBuf,
    purged: &'a PurgedTexts,
    /// As the store has them.
    stored: BTreeMap<ProjectId, Identity>,
    /// With what the directories placed so far have added.
    known: BTreeMap<ProjectId, Identity>,
    aliases: Aliases,
    changed: Aliases,
    placed: HashMap<PathBuf, Place>,
}

impl Store {
    pub fn projects<'a>(&'a self, home: &Path, purged: &'a PurgedTexts) -> Result<Projects<'a>> {
        let mut stored = BTreeMap::new();
        for item in self
            .walk(&[layout::PROJECTS], &Selection::All)?
            .iter()
            .filter(|item| item.metadata.is_file())
        {
            let Some(id) = layout::project_of_file(&item.path) else { continue };
            // A broken file still keeps its id from being given to another project.
            let text = fs::read(self.root.join(&item.path)).unwrap_or_default();
            stored.insert(id, Identity::read(&files::decode(&text)).unwrap_or_default());
        }
        let (changed, placed) = Default::default();
        let aliases = self.local.aliases();
        let mut projects = Projects {
            store: self,
            purged,
            home: canonical(home),
            known: stored.clone(),
            stored,
            aliases,
            changed,
            placed,
        };
        projects.recall_unrecorded();
        Ok(projects)
    }
}

impl Projects<'_> {
    /// Whether a directory has been seen for the first time, or has changed.
    pub fn has_news(&self) -> bool {
        !self.changed.is_empty()
    }

    /// The projects in the store, each with what it is known by.
    pub fn stored(&self) -> impl Iterator<Item = (&ProjectId, &Identity)> {
        self.stored.iter().filter(|(id, _)| self.merged((*id).clone()) == **id)
    }

    /// The projects that have become part of another, each with that one.
    pub fn merged_away(&self) -> impl Iterator<Item = (&ProjectId, ProjectId)> {
        self.stored.keys().map(|id| (id, self.merged(id.clone()))).filter(|(id, into)| *id != into)
    }

    /// The directories that the user has made projects of their own.
    pub fn split_off(&self) -> impl Iterator<Item = &String> {
        self.aliases.iter().filter(|(_, alias)| alias.chosen).map(|(folder, _)| folder)
    }

    /// A project's mark, then that of every scope that its sessions could be given should its file
    /// go.
    pub fn marks_of(&self, project: &ProjectId) -> Vec<String> {
        let mut marks = std::collections::BTreeSet::new();
        let mut add = |basis: &str| marks.insert(ProjectId::derive("", basis).hash().to_owned());
        for identity in self.identities_of(project) {
            if let Some(basis) = identity.remotes.first().or(identity.roots.first()) {
                add(basis);
            }
        }
        let parts = self.known.keys().filter(|id| self.merged((*id).clone()) == *project);
        marks.extend(parts.map(|id| id.hash().to_owned()));
        marks.remove(project.hash());
        [project.hash().to_owned()].into_iter().chain(marks).collect()
    }

    pub fn identity_of(&self, project: &ProjectId) -> Option<&Identity> {
        self.stored.get(project)
    }

    /// The directories on this machine that have been seen to belong to a project.
    pub fn folders_of(&self, project: &ProjectId) -> impl Iterator<Item = &Path> {
        self.aliases_of(project).map(|(folder, _)| Path::new(folder))
    }

    fn aliases_of(&self, project: &ProjectId) -> impl Iterator<Item = (&String, &Alias)> {
        let belongs = move |alias: &Alias| {
            alias.project.clone().is_some_and(|own| self.merged(self.renamed(own)) == *project)
        };
        self.aliases.iter().filter(move |(_, alias)| belongs(alias))
    }

    fn identities_of(&self, project: &ProjectId) -> impl Iterator<Item = &Identity> {
        self.aliases_of(project).map(|(_, alias)| &alias.identity).chain(self.known.get(project))
    }

    /// The project here that one from another store is, which keeps its id if it is new.
    pub fn adopt(&mut self, project: ProjectId, identity: Identity) -> ProjectId {
        let project = self.renamed(project);
        let is_known = self.known.contains_key(&project);
        let project = self.matching(&identity).filter(|_| !is_known).unwrap_or(project);
        self.known.entry(project.clone()).or_insert(identity);
        self.merged(project)
    }

    /// From the next commit on, whatever matches `from` is `into`.
    pub fn merge(&mut self, from: &ProjectId, into: &ProjectId) {
        self.known.entry(from.clone()).or_default().merged_into = Some(into.clone());
        self.known.entry(into.clone()).or_default().merged_into = None;
    }

    pub fn merged(&self, project: ProjectId) -> ProjectId {
        let mut chain = vec![project];
        while let Some(next) =
            chain.last().and_then(|last| self.known.get(last)?.merged_into.clone())
        {
            // Two machines may each have merged one project into the other.
            if let Some(start) = chain.iter().position(|earlier| *earlier == next) {
                return chain.drain(start..).min().unwrap_or(next);
            }
            chain.push(next);
        }
        chain.pop().expect("the chain has a start")
    }

    /// The id that a project has now, if a purge has taken a word out of its name.
    fn renamed(&self, project: ProjectId) -> ProjectId {
        if self.stored.contains_key(&project) {
            return project;
        }
        project.renamed_among(self.stored.keys()).cloned().unwrap_or(project)
    }

    /// Keeps what has been seen of directories for later runs.
    pub fn save_aliases(&mut self) -> Result<()> {
        let changed = std::mem::take(&mut self.changed);
        if changed.is_empty() {
            return Ok(());
        }
        self.store.local.update_aliases(|aliases| aliases.extend(changed.clone()))
    }

    /// The files of the projects that have changed, and of the selected ones that are new.
    pub fn files_to_write(&self, selection: &Selection) -> Vec<(String, String)> {
        let mut files = Vec::new();
        for (id, identity) in &self.known {
            let is_due = match self.stored.get(id) {
                Some(stored) => stored != identity,
                None => {
                    selection.contains(&Scope::Project(id.clone()))
                        || identity.merged_into.is_some()
                }
            };
            if is_due {
                let mut identity = identity.clone();
                identity.hide_addresses(|address| self.purged.mask(address) != address);
                files.push((layout::project_file(id), identity.render()));
            }
        }
        files
    }

    /// Applies the changes of identity that were seen while nothing was committed.
    fn recall_unrecorded(&mut self) {
        for (folder, alias) in self.aliases.iter_mut().filter(|(_, alias)| alias.is_unrecorded) {
            let Some(project) = &alias.project else { continue };
            if let Some(known) = self.known.get_mut(project) {
                known.follow(&alias.identity);
            }
            if self.known.get(project) == self.stored.get(project) {
                alias.is_unrecorded = false;
                self.changed.insert(folder.clone(), alias.clone());
            }
        }
    }
}
