//! The known projects, and the two ways to mend a wrong match.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::refile::Destination;
use super::{Changed, Memory, Target, skills};
use crate::error::{Error, Result};
use crate::record::{ProjectId, Scope, Selection};
use crate::store::{Change, Lookalike, Operation, Projects, layout};

const MAX_SUGGESTIONS: usize = 3;

#[derive(Debug, Serialize)]
pub struct Project {
    pub id: ProjectId,
    pub name: String,
    /// In force.
    pub memories: usize,
    pub remotes: BTreeSet<String>,
    /// On this machine.
    pub folders: Vec<PathBuf>,
}

pub fn list(memory: &Memory) -> Result<Vec<Project>> {
    let projects = memory.projects()?;
    let mut counts: BTreeMap<ProjectId, usize> =
        projects.stored().map(|(id, _)| (id.clone(), 0)).collect();
    for (scope, tally) in super::list::tally(memory, &Selection::All)? {
        counts.extend(scope.project().map(|project| (project.clone(), tally.in_force)));
    }
    Ok(counts.into_iter().map(|(id, memories)| describe(&projects, id, memories)).collect())
}

fn describe(projects: &Projects, id: ProjectId, memories: usize) -> Project {
    let remotes =
        projects.identity_of(&id).map(|identity| identity.remotes.clone()).unwrap_or_default();
    let folders = projects.folders_of(&id).map(Path::to_owned).collect();
    Project { name: id.name().to_owned(), id, memories, remotes, folders }
}

/// Moves everything of `from` into `into`, and has whatever matches the first be the second from
/// now on.
pub fn merge(memory: &Memory, from: &str, into: &str) -> Result<Changed> {
    let mut projects = memory.projects()?;
    let (from, into) = (find(memory, &mut projects, from)?, find(memory, &mut projects, into)?);
    projects.save_aliases()?;
    let into = projects.merged(into);
    join(memory, projects, from, into)
}

fn join(
    memory: &Memory,
    mut projects: Projects,
    from: ProjectId,
    into: ProjectId,
) -> Result<Changed> {
    if from != into {
        projects.merge(&from, &into);
    }
    let operation = Operation::MergeProjects(from.name().to_owned(), into.name().to_owned());
    let (from, into) = (Scope::Project(from), Scope::Project(into));
    memory.change_with_files(
        &[from.clone(), into.clone()].into_iter().collect(),
        &operation,
        Some(&projects),
        |gate, transaction| {
            skills::rescope(memory, transaction, &from, &into)?;
            let destination = Destination::Scope(into.clone());
            for capture in memory
                .index()
                .browse(&Selection::Only(vec![from.clone()]), |view| view.captures())?
            {
                if !transaction.is_held(capture.path()) {
                    destination.take_capture(capture, transaction)?;
                }
            }
            let moving: Vec<_> =
                gate.slots().filter(|&slot| gate.record(slot).scope == from).collect();
            Ok(moving.into_iter().map(|slot| gate.rescope(slot, &into)).collect())
        },
    )
}

/// Makes a directory a project of its own. The memories stay where they are.
pub fn split(memory: &Memory, directory: &Path) -> Result<Project> {
    let mut projects = memory.projects()?;
    let project = projects.split(directory).project;
    projects.save_aliases()?;
    Ok(describe(&projects, project, 0))
}

/// A project by its id, its name, a unique start of its id, or one of its directories.
pub(super) fn find(memory: &Memory, projects: &mut Projects, name: &str) -> Result<ProjectId> {
    let known: Vec<ProjectId> = list(memory)?.into_iter().map(|project| project.id).collect();
    let tests: [&dyn Fn(&&ProjectId) -> bool; 3] =
        [&|id| id.as_str() == name, &|id| id.name() == name.to_lowercase(), &|id| {
            id.as_str().starts_with(name)
        }];
    let matches = tests
        .iter()
        .map(|test| known.iter().filter(test).collect::<Vec<_>>())
        .find(|matches| !matches.is_empty());
    match matches.as_deref() {
        Some([only]) => Ok((*only).clone()),
        None if name.contains(std::path::is_separator) || Path::new(name).is_dir() => {
            Ok(projects.place(Path::new(name)).project)
        }
        _ => Err(Error::UnknownProject(name.to_owned())),
    }
}

/// What `--project` means. A path is a directory, which need not exist. A bare word must be a
/// folder that does, or a project's name or id.
pub fn target_named(memory: &Memory, path: &Path) -> Result<Target> {
    let name = path.to_string_lossy();
    if name.contains(std::path::is_separator) || [".", ".."].contains(&&*name) {
        return Ok(Target::Project(path.to_owned()));
    }
    let mut projects = memory.projects()?;
    let mut named: BTreeSet<ProjectId> = BTreeSet::new();
    for project in list(memory)? {
        if project.id.as_str() == name || project.name == name.to_lowercase() {
            named.insert(projects.merged(project.id));
        }
    }
    let folder = path.is_dir().then(|| projects.place(path).project);
    match (folder, named.first()) {
        (Some(own), _) if named.is_empty() || named.contains(&own) => {
            Ok(Target::Project(path.to_owned()))
        }
        (None, Some(only)) if named.len() == 1 => Ok(Target::Known(only.clone())),
        (None, None) => Err(Error::UnknownProject(name.into_owned())),
        (folder, _) => {
            let choices = named.iter().map(ProjectId::to_string);
            let choices = choices.chain(folder.map(|_| format!("./{name}"))).collect();
            Err(Error::AmbiguousProject { name: name.into_owned(), choices })
        }
    }
}

/// What projects are called where they must be told apart.
#[derive(Default)]
pub struct Titles(BTreeMap<ProjectId, String>);

impl Titles {
    /// Those that share a name get their folder, or else their id.
    pub fn of(memory: &Memory) -> Result<Self> {
        let projects = memory.projects()?;
        let mut ids: Vec<&ProjectId> = projects.stored().map(|(id, _)| id).collect();
        ids.sort_by_key(|id| id.name());
        let namesakes = ids.chunk_by(|one, other| one.name() == other.name());
        let title = |&id: &&ProjectId| {
            let folder = projects.folders_of(id).next().map(|it| it.display().to_string());
            let folder = folder.map(|it| crate::text::path_end(&memory.redactor.redact(&it), 60));
            (id.clone(), folder.map_or(id.to_string(), |it| format!("{} · {it}", id.name())))
        };
        Ok(Self(namesakes.filter(|it| it.len() > 1).flatten().map(title).collect()))
    }

    pub fn get<'a>(&'a self, project: &'a ProjectId) -> &'a str {
        self.0.get(project).map_or(project.name(), String::as_str)
    }
}

/// The scope in which a memory would be saved at a target.
pub fn scope_at(memory: &Memory, target: &Target) -> Result<Scope> {
    memory.writable(target).map(|(scope, _)| scope)
}

/// After a pull. Stores begun apart may each have their own name for one project, and a machine may
/// have gone on learning in a project that another has merged away.
pub(super) fn tidy(memory: &Memory, pulled: &[Change]) -> Result<()> {
    let new = pulled.iter().filter(|change| change.before.is_none());
    let new: Vec<_> = new.filter_map(|change| layout::project_of_file(change.path())).collect();
    let join = |from, into| -> Result<()> {
        let commit = join(memory, memory.projects()?, from, into)?.commit;
        // Like the pull itself, it is undone only by name.
        memory.store.local().note_pulled(&Vec::from_iter(commit.map(|it| it.to_string())))
    };
    while let Some((from, into)) = memory.projects()?.twins(&new) {
        join(from, into)?;
    }
    for (from, into) in memory.projects()?.merged_away() {
        let left = Selection::Only(vec![Scope::Project(from.clone())]);
        let files = memory.store.walk(&[""], &left)?;
        if files.iter().any(|it| {
            layout::is_record_or_skill(&it.path) && left.contains(&Scope::of_path(&it.path))
        }) {
            join(from.clone(), into)?;
        }
    }
    Ok(())
}

/// What `status` suggests where projects have been kept apart, or together, for want of evidence.
pub(super) fn suggestions(memory: &Memory) -> Result<Vec<String>> {
    let mut projects = memory.projects()?;
    if let Ok(here) = std::env::current_dir() {
        projects.place(&here);
        projects.save_aliases().ok();
    }
    let suggest = |Lookalike { name, stored }| {
        format!(
            "{name} has the origin or first commit of {stored}, and is kept apart; if they are one project, run `dsh-memory projects merge {} {stored}`",
            shell_words::quote(&name)
        )
    };
    let doubt = |(folder, project): (&str, ProjectId)| {
        format!(
            "{folder} has another origin than a checkout with which it shares the project {project}; if they are two, run `dsh-memory projects split {}`",
            shell_words::quote(folder)
        )
    };
    let splits = projects.strays().into_iter().map(doubt);
    Ok(splits
        .chain(projects.lookalikes().into_iter().rev().map(suggest))
        .take(MAX_SUGGESTIONS)
        .collect())
}
