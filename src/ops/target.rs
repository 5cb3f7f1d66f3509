//! Where an operation points, and which scopes that lets it read and write.

use std::path::{Path, PathBuf};

use super::Memory;
use super::past::Audience;
use crate::config::Folder;
use crate::error::Result;
use crate::record::{ProjectId, Scope, Selection};
use crate::store::{self, Operation, Place, Projects};

/// In the local state: the excluded folders as they were when they were last searched.
const SURVEYED: &str = "surveyed";

/// Where the user points an operation.
#[derive(Debug, Clone)]
pub enum Target {
    /// The project of a directory, which need not exist.
    Project(PathBuf),
    /// A project of the store, which may have no directory on this machine.
    Known(ProjectId),
    Global,
    All,
}

impl Memory {
    pub(super) fn projects(&self) -> Result<Projects<'_>> {
        self.store.projects(&self.environment.home, self.redactor.purged())
    }

    /// Finds the checkouts in the excluded folders, so that their clones and worktrees are known.
    pub(super) fn survey_excluded(&self, projects: &mut Projects) {
        for folder in
            self.resolve(&self.settings.exclude).chain(self.resolve(&self.settings.model_exclude))
        {
            projects.survey(&folder);
        }
    }

    /// Commits the changes of identity that have been seen, for other machines and backups.
    pub(super) fn record_projects(&self) -> Result<()> {
        let (projects, nothing) = (self.projects()?, Selection::Only(Vec::new()));
        if !projects.files_to_write(&nothing).is_empty() {
            let mut transaction = self.begin(&nothing)?;
            transaction.describe_projects(&projects);
            transaction.commit(&Operation::Identify)?;
        }
        Ok(())
    }

    pub(super) fn place(&self, directory: &Path) -> Result<Place> {
        let mut projects = self.projects()?;
        let place = projects.place(directory);
        // Reading works in a store that cannot be written.
        projects.save_aliases().ok();
        Ok(place)
    }

    /// The scopes that are read at a target: a project comes with the global scope.
    pub(super) fn readable(&self, target: &Target) -> Result<Selection> {
        Ok(match target {
            Target::Project(directory) => Selection::seen_from(self.place(directory)?.scope()),
            Target::Known(project) => Selection::seen_from(Scope::Project(project.clone())),
            Target::Global => Selection::seen_from(Scope::Global),
            Target::All => Selection::All,
        })
    }

    /// The scope that is written at a target, with the projects as they stand after placing it.
    pub(super) fn writable(&self, target: &Target) -> Result<(Scope, Projects<'_>)> {
        let mut projects = self.projects()?;
        let scope = match target {
            Target::Project(directory) => projects.place(directory).scope(),
            Target::Known(project) => Scope::Project(project.clone()),
            Target::Global | Target::All => Scope::Global,
        };
        projects.save_aliases()?;
        Ok((scope, projects))
    }

    /// Whether memory is on, and the target not excluded.
    pub fn serves(&self, target: &Target) -> Result<bool> {
        Ok(self.for_agent(target)?.is_some())
    }

    /// What an agent at a target may be given, and its place. `None` if memory is off, or the place
    /// is excluded.
    pub(super) fn for_agent(&self, target: &Target) -> Result<Option<(Selection, Option<Place>)>> {
        if !self.settings.enabled {
            return Ok(None);
        }
        let mut projects = self.projects()?;
        let view = match target {
            Target::Global => Some((Selection::seen_from(Scope::Global), None)),
            Target::Project(directory) => {
                let place = projects.place(directory);
                // A search of the folders is too slow for every prompt.
                let folders = serde_json::json!(self.settings.exclude);
                if !self.settings.exclude.is_empty()
                    && (projects.has_news()
                        || self.store.local().get(SURVEYED).as_ref() != Some(&folders))
                {
                    self.survey_excluded(&mut projects);
                    self.store.local().put(SURVEYED, &folders).ok();
                }
                (!self.lies_in(&self.settings.exclude, &place, &mut projects))
                    .then(|| (Selection::seen_from(place.scope()), Some(place)))
            }
            Target::Known(project) => {
                let folder =
                    projects.folders_of(project).find(|folder| folder.is_dir()).map(Path::to_owned);
                let place = folder
                    .map(|folder| projects.place(&folder))
                    .filter(|place| place.project == *project);
                (!self.excludes(project, &mut projects))
                    .then(|| (Selection::seen_from(Scope::Project(project.clone())), place))
            }
            Target::All => {
                let mut all: Vec<_> =
                    projects.stored().map(|(project, _)| project.clone()).collect();
                all.retain(|project| !self.excludes(project, &mut projects));
                Some((all.into_iter().map(Scope::Project).chain([Scope::Global]).collect(), None))
            }
        };
        projects.save_aliases().ok();
        Ok(view)
    }

    /// Whether the agent at a place, or in any of some scopes, may be given turns.
    pub(super) fn audience_at(
        &self,
        selection: &Selection,
        place: Option<&Place>,
    ) -> Result<Audience> {
        let folders = &self.settings.model_exclude;
        if folders.is_empty() {
            return Ok(Audience::Agent);
        }
        let mut projects = self.projects()?;
        let is_excluded = match (place, selection) {
            (Some(place), _) => self.lies_in(folders, place, &mut projects),
            (None, Selection::Only(scopes)) => {
                scopes.iter().filter_map(Scope::project).any(|project| {
                    self.resolve(folders).any(|folder| projects.lies_in(project, &folder))
                })
            }
            (None, Selection::All) => true,
        };
        Ok(if is_excluded { Audience::ExcludedAgent } else { Audience::Agent })
    }

    /// Whether a place lies in one of some directories, or belongs to a project that does.
    pub(super) fn lies_in(
        &self,
        folders: &[Folder],
        place: &Place,
        projects: &mut Projects,
    ) -> bool {
        self.resolve(folders).any(|folder| {
            [&place.directory, &place.checkout].iter().any(|inner| inner.starts_with(&folder))
                || projects.lies_in(&place.project, &folder)
        })
    }

    pub(super) fn excludes(&self, project: &ProjectId, projects: &mut Projects) -> bool {
        self.resolve(&self.settings.exclude).any(|folder| projects.lies_in(project, &folder))
    }

    pub(super) fn resolve(&self, folders: &[Folder]) -> impl Iterator<Item = PathBuf> {
        folders.iter().map(|folder| store::canonical(&folder.path(&self.environment.home)))
    }

    /// Whether the current directory is the user's home.
    pub fn is_at_home(&self) -> bool {
        store::canonical(".".as_ref()) == store::canonical(&self.environment.home)
    }
}
