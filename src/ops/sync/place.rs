//! Finds each turn's project.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::scan::News;
use crate::local::{Exposure, Failure};
use crate::models::child::is_scratch;
use crate::ops::Memory;
use crate::record::Source;
use crate::sessions::{Role, Turn};
use crate::store::{Place, Projects, canonical};

#[derive(Clone, Copy)]
pub struct TurnId {
    pub session: usize,
    pub turn: usize,
}

/// A turn that may be learned from, in its project.
pub struct Placed<'a> {
    pub news: &'a News,
    pub turn: &'a Turn,
    /// The place of its session in the scan, and its own in that session's new turns.
    pub id: TurnId,
    pub place: Arc<Place>,
    /// Whether it lies outside `model.exclude`.
    pub is_for_models: bool,
    /// Whether its prompts are a scripted run's, from which nothing is to be learned.
    pub is_scripted: bool,
}

/// Leaves out the turns in excluded directories, and our own calls to a model.
pub fn place<'a>(
    memory: &Memory,
    read: &'a [News],
    busy_directories: &'a [PathBuf],
    projects: &mut Projects,
) -> Vec<Placed<'a>> {
    // A session without a directory is still not global.
    let directory_of = |turn: &'a Turn| {
        turn.directory.as_deref().filter(|it| it.has_root()).unwrap_or(Path::new("/"))
    };
    let turns = || {
        let sessions = read.iter().enumerate();
        sessions.flat_map(|(session, news)| {
            (0..news.turns.len()).map(move |turn| (TurnId { session, turn }, &news.turns[turn]))
        })
    };
    let mut directories: Vec<&Path> = turns().map(|(_, turn)| directory_of(turn)).collect();
    directories.extend(busy_directories.iter().map(|directory| directory.as_path()));
    directories.retain(|directory| !is_scratch(directory));
    directories.sort();
    directories.dedup();
    // Directories that exist come first: a repository knows its worktrees, even those that have
    // been deleted.
    directories.sort_by_cached_key(|directory| !directory.exists());
    memory.survey_excluded(projects);
    for directory in directories {
        projects.place(directory);
    }
    let mut allowed = HashMap::new();
    let mut place_of = |id: TurnId, turn: &'a Turn| {
        let directory = Some(directory_of(turn)).filter(|it| !is_scratch(it))?;
        // One path may have held several repositories.
        let logged =
            read[id.session].repository.as_ref().filter(|(start, _)| directory.starts_with(start));
        let (address, former) =
            (logged.map(|(_, it)| it.as_str()), projects.former_at(directory, turn.ended));
        let judge = || {
            let place = match former {
                Some(number) => projects.place_former(directory, number),
                None => projects.place_logged(directory, address),
            };
            let may_be_sent = !memory.lies_in(&memory.settings.model_exclude, &place, projects);
            (!memory.lies_in(&memory.settings.exclude, &place, projects))
                .then(|| (may_be_sent, Arc::new(place)))
        };
        allowed.entry((directory, address, former)).or_insert_with(judge).clone()
    };
    let [excluded, kept_from_model] = [&memory.settings.exclude, &memory.settings.model_exclude]
        .map(|it| memory.resolve(it).collect::<Vec<_>>());
    let has_visited = |turn: &Turn, folders: &[PathBuf]| {
        folders.iter().any(|folder| {
            turn.visited.as_ref().is_some_and(|visited| canonical(visited).starts_with(folder))
        })
    };
    let placed = |(id, turn): (TurnId, &'a Turn)| {
        let (may_be_sent, place) = place_of(id, turn).filter(|_| !has_visited(turn, &excluded))?;
        let is_scripted = !memory.settings.capture_scripted
            && turn.said_by(Role::Human).any(|prompt| prompt.is_scripted);
        let is_for_models = may_be_sent && !has_visited(turn, &kept_from_model);
        Some(Placed { news: &read[id.session], turn, id, place, is_for_models, is_scripted })
    };
    turns().filter_map(placed).collect()
}

impl Placed<'_> {
    pub fn source(&self) -> Source {
        let session = &self.news.session;
        Source {
            agent: Some(session.format.agent().to_owned()),
            session: Some(session.id.clone()),
            turn: Some(self.turn.number),
        }
    }

    pub fn log(&self) -> &Path {
        &self.news.session.logs[0].path
    }

    /// For a turn that met a panic.
    pub fn passed_over(&self) -> Failure {
        Failure::passed_over(self.log(), format!("turn {}", self.turn.number))
    }

    pub fn exposures(&self) -> Vec<Exposure> {
        let (session, turn) = (&self.news.session, self.turn.number);
        let mut exposures = Vec::new();
        for prompt in self.turn.said_by(Role::Human) {
            let log = || session.logs[0].path.display().to_string();
            let exposure = |kind: &&str| Exposure {
                kind: (*kind).to_owned(),
                session: session.id.clone(),
                turn,
                time: prompt.time,
                log: log(),
            };
            exposures.extend(prompt.secrets.iter().map(exposure));
        }
        exposures.dedup();
        exposures
    }
}
