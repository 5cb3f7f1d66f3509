//! Keeps the session index in step with the logs.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use rayon::prelude::*;

use super::place::{self, Placed};
use super::scan::{self, News};
use super::steps::{self, FolderNames};
use crate::agents;
use crate::config::Pauses;
use crate::error::{Error, Result};
use crate::extract::pitfalls;
use crate::gate::Tombstones;
use crate::index::sessions::{KnownLog, LogUpdate, NewTurn, PastTurn, Writer};
use crate::local::{Guarded, Position};
use crate::ops::Memory;
use crate::ops::drift::{self, Sample};
use crate::panics;
use crate::record::Scope;
use crate::sessions::{Depth, Excerpt, Reader, Reading, Role, Session, json};
use crate::store::{Branches, tombstones};

/// Builds an index that is missing or stale, for someone who is searching. It is left to a sync
/// that is under way, and to the first one.
pub fn fill(memory: &Memory) -> Result<()> {
    let (local, settings) = (memory.store.local(), &memory.settings);
    if settings.enabled
        && local.cursors().is_some()
        && let Some(_lock) = local.try_lock(Guarded::Sync)?
    {
        let found = agents::find_sessions(&settings.sync_sources, &memory.environment);
        update(memory, &found.sessions, HashMap::new(), true)?;
    }
    Ok(())
}

/// `offered` has what the caller has read whole. Returns the scopes that have new turns.
pub fn update(
    memory: &Memory,
    found: &[Session],
    offered: HashMap<String, Reading>,
    has_synced_before: bool,
) -> Result<BTreeSet<Scope>> {
    let file = memory.session_index()?;
    let Some(depth) = scan::excerpt_depth(memory) else {
        return file.delete().map(|()| BTreeSet::new());
    };
    memory.note_first_fill(has_synced_before)?;
    let attempt = |offered| {
        let mut writer = Writer::open(&file)?;
        let positions = remove_lost_logs(memory, found, &mut writer)?;
        let (read, excerpts) = read_news(memory, found, positions, offered, depth)?;
        let scopes = write(memory, &read, &excerpts, &mut writer)?;
        writer.commit().map(|()| scopes)
    };
    match attempt(offered) {
        Err(Error::Index(_)) => file.delete().and_then(|()| attempt(HashMap::new())),
        outcome => outcome,
    }
}

/// Returns how far each of the others has been read, and its size then.
fn remove_lost_logs(
    memory: &Memory,
    found: &[Session],
    writer: &mut Writer,
) -> Result<HashMap<String, (Position, u64)>> {
    let key = |log: &KnownLog| format!("{}/{}", log.agent, log.session);
    let found: HashSet<String> = found.iter().map(Session::key).collect();
    // A sync that was started with other variables looks in other folders.
    let is_elsewhere = |log: &KnownLog| {
        memory.settings.sync_sources.iter().any(|agent| agent.name() == log.agent)
            && log.path.exists()
    };
    let mut logs = writer.logs()?;
    let lost: Vec<_> =
        logs.iter().filter(|it| !found.contains(&key(it)) && !is_elsewhere(it)).collect();
    if !lost.is_empty() {
        lost.into_iter().try_for_each(|log| writer.remove(log))?;
        logs = writer.logs()?;
    }
    Ok(logs.into_iter().map(|log| (key(&log), (log.position, log.bytes))).collect())
}

/// The sessions whose logs have changed, oldest first, each with the rest of its excerpt.
fn read_news(
    memory: &Memory,
    found: &[Session],
    mut positions: HashMap<String, (Position, u64)>,
    mut offered: HashMap<String, Reading>,
    depth: Depth,
) -> Result<(Vec<News>, Vec<Excerpt>)> {
    let pauses = Pauses::follow(&memory.environment, true)?;
    let mut due = Vec::new();
    for session in found {
        let (log, offered) = (&session.logs[0], offered.remove(&session.key()));
        let (position, bytes) = positions.remove(&session.key()).unwrap_or_default();
        if position.stamp != log.stamp || offered.is_some() {
            // One that has changed without growing may have had something struck out of it.
            due.push((
                session,
                if log.bytes > bytes { position } else { Position::default() },
                offered,
            ));
        }
    }
    let new_reader = || Reader::new(&memory.redactor, Depth::Human).with_excerpts(depth);
    let read =
        |reader: &mut Reader,
         (session, position, offered): (&Session, Position, Option<Reading>)| {
            let mut reading = offered.unwrap_or_else(|| reader.read_excerpt(session, position));
            // Of a log that cannot be read nothing is kept, until it changes. The sync names it.
            let mut excerpt = reading.excerpt.take().unwrap_or_default();
            excerpt.position.stamp = session.logs[0].stamp;
            let mut turns = std::mem::take(&mut excerpt.turns);
            turns.retain_mut(|turn| scan::was_said_while_on(turn, &pauses));
            let sample = Sample::new(session, &reading.census);
            ((News::of_excerpt(session.clone(), &reading, turns), excerpt), sample)
        };
    let (mut read, samples): (Vec<_>, Vec<_>) =
        due.into_iter().par_bridge().map_init(new_reader, read).unzip();
    drift::save_samples(memory, samples.into_iter().flatten().collect())?;
    read.sort_by_key(|(news, _)| {
        (news.created, news.session.logs[0].born, news.session.logs[0].bytes)
    });
    Ok(read.into_iter().unzip())
}

fn write(
    memory: &Memory,
    read: &[News],
    excerpts: &[Excerpt],
    writer: &mut Writer,
) -> Result<BTreeSet<Scope>> {
    if read.is_empty() {
        return Ok(BTreeSet::new());
    }
    let mut projects = memory.projects()?;
    let placed = place::place(memory, read, &[], &mut projects);
    projects.save_aliases()?;
    let describer = Describer::new(memory, &placed)?;
    let mut logs: Vec<_> =
        read.iter().zip(excerpts).map(|(news, it)| (news, it, &placed[..0])).collect();
    for turns in placed.chunk_by(|one, other| one.id.session == other.id.session) {
        logs[turns[0].id.session].2 = turns;
    }
    let scopes = placed.iter().map(|turn| turn.place.scope()).collect();
    writer.add(&scopes, &logs, |(news, excerpt, turns)| LogUpdate {
        agent: news.session.format.agent(),
        session: news.session.id.clone(),
        path: news.session.logs[0].path.clone(),
        position: excerpt.position.clone(),
        bytes: news.session.logs[0].bytes,
        after_turn: excerpt.after_turn,
        turns: turns.iter().filter_map(|it| panics::contain(|| describer.describe(it))?).collect(),
    })?;
    Ok(scopes)
}

struct Describer<'a> {
    memory: &'a Memory,
    removed: Tombstones,
    /// The turns of forgotten sessions, which a fork may repeat, each with its own session.
    forgotten: HashMap<u64, String>,
    /// By the top of a checkout.
    branches: HashMap<&'a Path, Branches>,
    /// The folders of `exclude` and of `model.exclude`.
    excluded: FolderNames,
    kept_from_models: FolderNames,
}

impl<'a> Describer<'a> {
    fn new(memory: &'a Memory, turns: &'a [Placed]) -> Result<Self> {
        let removals = memory.store.erasing_removals(&memory.redactor)?;
        let removed: Tombstones = removals.lines().filter_map(tombstones::parse).collect();
        let forgotten = scan::forgotten_marks(memory, &removed);
        let mut branches = HashMap::new();
        for Placed { place, .. } in turns.iter().filter(|it| it.turn.branch.is_none()) {
            branches.entry(place.top.as_path()).or_insert_with(|| Branches::of(&place.top));
        }
        let [excluded, kept_from_models] =
            [&memory.settings.exclude[..], &memory.settings.model_exclude]
                .map(|it| FolderNames::of(memory, it));
        Ok(Self { memory, removed, forgotten, branches, excluded, kept_from_models })
    }

    /// `None` for a turn that is empty, or has been cut off or purged.
    fn describe(&self, placed: &Placed) -> Option<NewTurn> {
        let Placed { news, turn, place, .. } = placed;
        let session = &news.session;
        let said =
            turn.messages.first().map(|it| it.time).or(turn.actions.first().map(|it| it.time))?;
        let from_reflog =
            || Some(self.memory.redactor.redact(self.branches[&*place.top].at(turn.ended)?));
        let past = PastTurn {
            scope: place.scope(),
            agent: session.format.agent().to_owned(),
            session: session.id.clone(),
            number: turn.number,
            said,
            ended: turn.ended,
            branch: turn
                .branch
                .clone()
                .or_else(from_reflog)
                .map(|it| it.without_personal_data().to_string()),
            is_typed: turn.said_by(Role::Human).any(|prompt| !prompt.is_scripted),
            is_for_agents: placed.is_for_models
                && !turn.actions.iter().any(|it| self.kept_from_models.are_in(it)),
            steps: steps::of(self.memory, placed, &self.excluded),
        };
        // A copy of a turn has its mark, unless the format says itself where copies end.
        let (mark, owner) = match session.format.marks_forks() {
            true => (json::mark(format!("{} {}", session.id, turn.mark())), &session.id),
            false => (turn.mark(), self.forgotten.get(&turn.mark()).unwrap_or(&session.id)),
        };
        let is_removed = self.removed.cut_off(&past.scope, Some(owner), said)
            || self.removed.name_any() && self.removed.withdraw(&past.as_turn());
        if is_removed || past.steps.is_empty() {
            return None;
        }
        let is_at_top = turn.visited.is_none() || turn.visited == turn.directory;
        let worked = if is_at_top { pitfalls::forms_that_worked(&past.steps) } else { Vec::new() };
        Some(NewTurn {
            mark,
            has_mend: !pitfalls::fixes(&past.steps).is_empty(),
            worked,
            turn: past,
        })
    }
}
