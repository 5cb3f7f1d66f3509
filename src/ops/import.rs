//! Takes records from a file or from another tool's store through the gate, as one commit.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;

use super::capture::{self, Spoken};
use super::{Memory, Target, projects, skills};
use crate::agents::Agent;
use crate::agents::claude::Claude;
use crate::agents::codex::Codex;
use crate::agents::dsh::Dsh;
use crate::environment::expand_tilde;
use crate::error::{Error, Result};
use crate::exchange::stores::{Clues, Tool, guardian};
use crate::exchange::{Batch, Chat, Home, Incoming, Site, capsule, jsonl, markdown, recipe};
use crate::gate::{Gate, Outcome, Transition};
use crate::record::{
    Capture, Channel, MemoryId, ProjectId, Proposal, Record, Scope, Selection, Source, Speaker,
};
use crate::sessions::{self, Depth, Message, Reader, Role};
use crate::store::{Change, CommitId, Operation, Projects, Transaction};
use crate::{agents, files, time};

const MAX_BYTES: u64 = 256 << 20;

#[derive(Debug, Default, Serialize)]
pub struct Imported {
    pub added: usize,
    pub duplicates: usize,
    /// Stored besides those added, and waiting for review.
    pub held: usize,
    /// Raw chat turns, kept to be searched.
    pub captured: usize,
    /// Left out because they were removed from this store after they were said.
    pub removed_before: usize,
    pub refused: Vec<Refused>,
    pub commit: Option<CommitId>,
    #[serde(skip)]
    pub changes: Vec<Change>,
}

#[derive(Debug, Serialize)]
pub struct Refused {
    pub place: String,
    pub reason: String,
    /// Whether it could not be read, as opposed to being refused by the gate.
    pub malformed: bool,
}

pub struct Options {
    /// Where records go that do not say where they belong.
    pub target: Target,
    /// Whether the user named the target. Then it also takes those of a file that holds a single
    /// project.
    pub is_chosen: bool,
    pub dry_run: bool,
    /// Whether the user says that the records are their own word.
    pub is_mine: bool,
}

pub fn import_file(memory: &Memory, path: &Path, options: &Options) -> Result<Imported> {
    let bytes = files::read_at_most(path, MAX_BYTES)?;
    if recipe::is_zip(&bytes) {
        let (manifest, _) = recipe::read(&bytes)
            .map_err(|reason| Error::Unverified { path: path.to_owned(), reason })?;
        return import(memory, manifest.into_batch(time::now()), options);
    }
    let text = files::decode_strictly(&bytes)
        .map_err(|fault| Error::MalformedFile { path: path.to_owned(), fault })?;
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let is_json = ["jsonl", "json", "ndjson"].iter().any(|it| extension == *it)
        || extension != "md" && text.trim_start().starts_with(['{', '[']);
    let items = match is_json {
        true if guardian::is_store(&text) => {
            guardian::read(&text, time::now()).map_err(Error::BadRequest)?
        }
        true => jsonl::read(&text, time::now()),
        false if capsule::is_capsule(&text) => {
            return Err(Error::BadRequest(
                "a capsule is a report; it holds nothing to import".to_owned(),
            ));
        }
        false => markdown::read(&text, time::now()),
    };
    let mut batch = Batch::from(items);
    // Anyone can write that into a file.
    for (record, _) in batch.items.iter_mut().filter_map(|item| item.content.as_mut().ok()) {
        record.pinned &= options.is_mine;
    }
    import(memory, batch, options)
}

/// Each record keeps its own project, wherever this is run.
pub fn import_store(memory: &Memory, tool: Tool, dry_run: bool, is_mine: bool) -> Result<Imported> {
    let mut batch = tool.read(&memory.environment, &clues(memory)?)?;
    for (record, _) in batch.items.iter_mut().filter_map(|item| item.content.as_mut().ok()) {
        record.provenance.speaker.take_if(|_| is_mine);
    }
    import(memory, batch, &Options { target: Target::Global, is_chosen: false, dry_run, is_mine })
}

/// Of an agent's logs, only the directory at the top of each is looked at.
fn clues(memory: &Memory) -> Result<Clues<'_>> {
    let sessions = agents::find_sessions(&[&Dsh, &Claude, &Codex], &memory.environment).sessions;
    let directory = |reader: &mut Reader, session: sessions::Session| {
        let header = reader.header(&session)?;
        Some((header.directory?, header.repository, session.id))
    };
    let placed: Vec<_> = sessions
        .into_par_iter()
        .map_init(|| Reader::new(&memory.redactor, Depth::Human), directory)
        .flatten()
        .collect();
    let repositories = placed
        .iter()
        .filter_map(|(directory, address, _)| Some((directory.clone(), address.clone()?)))
        .collect();
    let sessions: HashMap<_, _> =
        placed.into_iter().map(|(directory, _, id)| (id, directory)).collect();
    let seen =
        memory.store.local().aliases().into_keys().map(Into::into).chain(std::env::current_dir());
    Ok(Clues {
        environment: &memory.environment,
        all_directories: Default::default(),
        directories: sessions.values().cloned().chain(seen).collect(),
        sessions,
        repositories,
    })
}

fn import(memory: &Memory, mut batch: Batch, options: &Options) -> Result<Imported> {
    for (record, _) in batch.items.iter_mut().filter_map(|item| item.content.as_mut().ok()) {
        attribute(record, options.is_mine);
    }
    let (default, mut projects) = memory.writable(&options.target)?;
    let homes = batch.items.iter().filter_map(|item| Some(&item.content.as_ref().ok()?.1));
    let mut seen = HashSet::new();
    let homes: Vec<&Home> = homes
        .chain(batch.chats.iter().map(|chat| &chat.home))
        .chain(batch.skills.first().map(|_| &Home::Unstated))
        .filter(|home| seen.insert(*home))
        .collect();
    let is_overridden = options.is_chosen
        && homes.iter().filter(|it| !matches!(it, Home::Unstated | Home::Global)).count() <= 1;
    let place = |home: &Home| match home {
        Home::Global => Ok(Scope::Global),
        Home::Lost(clue) => Err(Scope::Project(ProjectId::unplaced(clue))),
        Home::Unstated => Ok(default.clone()),
        Home::Sites(sites) => project_of(&mut projects, sites, &memory.environment.home)
            .ok_or(Scope::Project(ProjectId::unplaced("codex"))),
        _ if is_overridden => Ok(default.clone()),
        home => find(memory, &mut projects, home).ok_or(default.clone()),
    };
    let places: Places =
        homes.iter().map(|&home| home.clone()).zip(homes.iter().copied().map(place)).collect();
    projects.save_aliases()?;
    let selection: Selection = places.values().map(scope_of).cloned().collect();

    let mut report = Imported::default();
    if options.dry_run {
        let mut gate = memory.rehearsal(&selection)?;
        take(memory, batch, &places, &mut gate, None, &mut report)?;
        report.changes = Change::planned(&mut gate);
        return Ok(report);
    }
    let changed = memory.change_with_files(
        &selection,
        &Operation::Import,
        Some(&projects),
        |gate, transaction| {
            take(memory, batch, &places, gate, Some(transaction), &mut report).map(|()| Vec::new())
        },
    )?;
    Ok(Imported { commit: changed.commit, changes: changed.changes, ..report })
}

/// Each home's scope, or else the scope in which its records wait for review, so that nothing
/// spreads by mistake.
type Places = HashMap<Home, Result<Scope, Scope>>;

fn scope_of(place: &Result<Scope, Scope>) -> &Scope {
    place.as_ref().unwrap_or_else(|waiting_room| waiting_room)
}

/// The one project that all the directories belong to.
fn project_of(projects: &mut Projects, sites: &[Site], home: &Path) -> Option<Scope> {
    let mut scopes = HashSet::new();
    for Site { directory, repository } in sites {
        scopes.insert(
            projects.place_logged(&expand_tilde(directory, home), repository.as_deref()).scope(),
        );
    }
    let is_one = scopes.len() == 1;
    scopes.into_iter().next().filter(|_| is_one)
}

fn find(memory: &Memory, projects: &mut Projects, home: &Home) -> Option<Scope> {
    match home {
        Home::Project(project, identity) => Some(projects.adopt(project.clone(), identity.clone())),
        Home::Directory(directory) => {
            Some(projects.place(&expand_tilde(directory, &memory.environment.home)).project)
        }
        Home::Named(name) => projects::find(memory, projects, name).ok(),
        Home::Unstated | Home::Global | Home::Lost(_) | Home::Sites(_) => None,
    }
    .map(Scope::Project)
}

/// Without a transaction, it only counts.
fn take(
    memory: &Memory,
    batch: Batch,
    places: &Places,
    gate: &mut Gate,
    mut transaction: Option<&mut Transaction>,
    report: &mut Imported,
) -> Result<()> {
    let taken = memory.index().browse(&Selection::All, |view| view.ids())?;
    let mut judged = Vec::new();
    for Incoming { place, content } in batch.items {
        let outcome = content.map_err(Error::BadRequest).and_then(|(mut record, home)| {
            if taken.contains(&record.id.as_str().to_ascii_lowercase()) {
                record.id = MemoryId::random();
            }
            Ok(gate.propose(proposal(record, &places[&home]))?.0)
        });
        judged.push((place, outcome));
    }
    for skill in batch.skills {
        let scope = scope_of(&places[&Home::Unstated]);
        judged.push((
            format!("skill {}", skill.name),
            skills::import(memory, transaction.as_deref_mut(), skill, scope),
        ));
    }
    for (place, judged) in judged {
        match judged {
            Ok(Outcome::Added) => report.added += 1,
            Ok(Outcome::Held) => report.held += 1,
            Ok(Outcome::Duplicate) => report.duplicates += 1,
            Ok(Outcome::Dropped) => report.removed_before += 1,
            Err(error) => {
                let (reason, malformed) = match error {
                    Error::Refused(why) => (why.to_string(), false),
                    Error::BadRequest(reason) => (reason, true),
                    other => (other.to_string(), true),
                };
                report.refused.push(Refused {
                    place: memory.redactor.without_secrets(&place),
                    reason,
                    malformed,
                })
            }
        }
    }
    report.captured = capture_chats(memory, batch.chats, places, transaction)?;
    Ok(())
}

/// Only the user can make an import their own word. A source may claim less than that, and no more.
fn attribute(record: &mut Record, is_mine: bool) {
    let (provenance, most) =
        (&mut record.provenance, if is_mine { Speaker::User } else { Speaker::Outsider });
    provenance.speaker = Some(provenance.speaker.map_or(most, |claimed| claimed.min(most)));
    if !is_mine {
        provenance.approved_at = None;
        if let Some(Channel::User | Channel::Rules) = provenance.channel() {
            provenance.created_by = None;
        }
        record.pinned &= !provenance.is_agents_finding();
    }
    provenance.created_by.get_or_insert(Channel::Import.to_string());
}

fn proposal(mut record: Record, place: &Result<Scope, Scope>) -> Proposal {
    if place.is_err() {
        Transition::Hold.apply(&mut record);
    }
    record.scope = scope_of(place).clone();

    Proposal { record, channel: Channel::Import }
}

/// Returns how many turns were new.
fn capture_chats(
    memory: &Memory,
    chats: Vec<Chat>,
    places: &Places,
    mut transaction: Option<&mut Transaction>,
) -> Result<usize> {
    let mut sessions: BTreeMap<_, Vec<(Option<u32>, Message)>> = BTreeMap::new();
    for Chat { home, source, is_human, text, time } in chats {
        let (scope, role) =
            (scope_of(&places[&home]), if is_human { Role::Human } else { Role::Assistant });
        let session = memory
            .redactor
            .redact(source.session.as_deref().unwrap_or("imported"))
            .cut(100)
            .to_string();
        sessions
            .entry((scope, session))
            .or_default()
            .push((source.turn, Message::new(role, memory.redactor.redact(&text), time)));
    }
    let (tombstones, mut count) = (memory.store.tombstones()?, 0);
    for ((scope, session), mut messages) in sessions {
        messages.sort_by_key(|(_, message)| message.time);
        // A reply belongs to the prompt before it.
        let turns = messages.chunk_by(|_, (_, next)| next.role == Role::Assistant).zip(1..).map(
            |(turn, place)| Spoken {
                number: turn.iter().find_map(|(number, _)| *number).unwrap_or(place),
                time: turn[0].1.time,
                messages: turn.iter().map(|(_, message)| message).collect(),
            },
        );
        let source =
            Source { agent: Some(Dsh.name().to_owned()), session: Some(session), turn: None };
        let blank = Capture::new(scope.clone(), source, messages[0].1.time);
        let held = transaction.as_ref().map_or(&[][..], |transaction| transaction.held());
        let (added, files) = capture::extend(memory, &blank, turns, &tombstones, held)?;
        if let Some(transaction) = &mut transaction {
            for (path, file) in &files {
                transaction.write(path, file);
            }
        }
        count += added;
    }
    Ok(count)
}
