//! Reads the sessions that have news. Nothing is written here.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::{Mode, OnProgress, Options, Report};
use crate::agents;
use crate::config::Pauses;
use crate::error::Result;
use crate::gate::Tombstones;
use crate::local::{Cursor, Cursors, Failure};
use crate::ops::Memory;
use crate::sessions::{self, Depth, Reader, Reading, Retraction, Role, Session, Turn};
use crate::time::{self, Time};

const MAX_PANICS_NAMED: usize = 3;

/// The sessions that are not read to their end, by the name of their cursor, each with the mark of
/// its first unread turn.
pub type Unread = HashMap<String, u64>;

pub struct News {
    pub session: Session,
    pub created: Time,
    pub is_subagents: bool,
    /// The directory in which it began, with the address of that repository.
    pub repository: Option<(PathBuf, String)>,
    pub turns: Vec<Turn>,
    /// The cursor before those turns.
    before: Cursor,
    is_open: bool,
}

impl News {
    fn new(session: Session, reading: &Reading, turns: Vec<Turn>, before: Cursor) -> Self {
        let Reading { created, is_subagents, is_open, .. } = *reading;
        let repository = reading.repository.clone();
        Self { session, created, is_subagents, repository, turns, before, is_open }
    }

    /// For turns that no cursor is to pass.
    pub fn of_excerpt(session: Session, reading: &Reading, turns: Vec<Turn>) -> Self {
        Self::new(session, reading, turns, Cursor::default())
    }

    /// Its turns up to the first that is left unread, if `left` names one.
    pub fn consumed(&self, left: &Unread) -> &[Turn] {
        let first_left = left
            .get(&self.session.key())
            .and_then(|&mark| self.turns.iter().position(|turn| turn.mark() == mark));
        &self.turns[..first_left.unwrap_or(self.turns.len())]
    }
}

pub struct Scan {
    /// The sessions with new turns.
    pub read: Vec<News>,
    /// Where sessions that still wait are at work.
    pub busy_directories: Vec<PathBuf>,
    /// Every cursor as it stands after those turns, if any has moved.
    cursors: RefCell<Option<Cursors>>,
    watermark: Option<Time>,
    /// Every session that was found.
    pub found: Vec<Session>,
    /// What was read for the session index in the same pass, by the name of its session's cursor.
    pub excerpts: HashMap<String, Reading>,
    pub is_first: bool,
    /// By session id.
    pub retractions: HashMap<String, Retraction>,
}

impl Scan {
    /// How far reading has come when some turns are left. It also counts the turns in the report.
    pub fn progress(&self, left: &Unread, report: &mut Report) -> Progress {
        let (mut cursors, mut watermark) = (self.cursors.take(), self.watermark);
        for news in &self.read {
            let consumed = news.consumed(left);
            report.sessions += usize::from(!consumed.is_empty());
            report.turns += consumed.len();
            if let (Some(first_left), Some(cursors)) =
                (news.turns.get(consumed.len()), &mut cursors)
            {
                cursors.insert(
                    news.session.key(),
                    sessions::cursor_before(news.before.clone(), consumed, first_left),
                );
                watermark = watermark.min(Some(first_left.ended));
                report.pending += usize::from(!news.is_open);
            }
        }
        Progress { cursors, watermark }
    }
}

pub struct Progress {
    /// `None` if none has moved.
    pub cursors: Option<Cursors>,
    pub watermark: Option<Time>,
}

impl Progress {
    pub fn save(self, memory: &Memory) -> Result<()> {
        if let Some(cursors) = &self.cursors {
            memory.store.local().save_cursors(cursors)?;
        }
        self.watermark.map_or(Ok(()), |time| memory.store.set_watermark(time))
    }
}

pub fn scan(memory: &Memory, options: &Options) -> Result<(Scan, Report)> {
    let pauses = &Pauses::follow(&memory.environment, memory.settings.enabled)?;
    memory.store.settle()?;
    let keeps_replies = memory.settings.capture_turns && memory.settings.capture_assistant;
    let depth = if keeps_replies { Depth::Conversation } else { Depth::Human };
    let now = time::now();
    let (found, cursors) = rayon::join(
        || agents::find_sessions(&memory.settings.sync_sources, &memory.environment),
        || memory.store.local().cursors(),
    );
    let is_first = cursors.is_none();
    let mut has_moved = is_first || options.again_since.is_some();
    let mut cursors = starting_cursors(memory, cursors, &found.sessions, options.again_since);
    let idle = options.idle.unwrap_or(memory.settings.sync_idle.0);
    let with_news =
        found.sessions.iter().filter(|session| session.has_news(cursors.get(&session.key())));
    let (due, mut waiting): (Vec<_>, Vec<_>) =
        with_news.cloned().partition(|session| session.is_quiet_for(idle));
    let excerpt_depth = excerpt_depth(memory).filter(|_| options.mode == Mode::Learn);
    let readings = read_all(memory, due, &cursors, depth, excerpt_depth, options.progress);

    let failure = |(log, reason): (PathBuf, String)| Failure::new(&log, reason);
    let mut report = Report {
        pending: waiting.len(),
        failed: found.unreadable.into_iter().map(failure).collect(),
        ..Report::default()
    };
    // What lies in a place that cannot be read is not known, so the watermark stays behind.
    let watermark = if report.failed.is_empty() { Some(now) } else { memory.store.watermark() };
    let mut scan_read = Vec::new();
    let (mut unfinished, mut excerpts) = (HashSet::new(), HashMap::new());
    let mut retractions = HashMap::new();
    for (session, mut reading) in readings {
        if !reading.retraction.prompts.is_empty() {
            retractions.insert(session.id.clone(), std::mem::take(&mut reading.retraction));
        }
        reading.turns.retain_mut(|turn| was_said_while_on(turn, pauses));
        report.pending += usize::from(reading.is_open);
        report.warnings.append(&mut reading.warnings);
        if reading.is_open || reading.failure.is_some() {
            unfinished.insert(session.key());
        }
        report.failed.extend(reading.failure.take().map(failure));
        let passed_over =
            |turn| Failure::passed_over(&session.logs[0].path, format!("a row in turn {turn}"));
        report.failed.extend(reading.panicked_in.iter().take(MAX_PANICS_NAMED).map(passed_over));
        let before = cursors.insert(session.key(), reading.cursor.clone()).unwrap_or_default();
        has_moved |= before != reading.cursor;
        let (key, turns) = (session.key(), std::mem::take(&mut reading.turns));
        scan_read.push(News::new(session, &reading, turns, before));
        if reading.excerpt.is_some() {
            excerpts.insert(key, reading);
        }
    }

    waiting.sort_by_key(Session::modified);
    let unread = waiting.iter().chain(
        scan_read.iter().map(|news| &news.session).filter(|it| unfinished.contains(&it.key())),
    );
    let (bounds, busy_directories): (Vec<_>, Vec<_>) =
        unread.map(|session| bound_of(memory, session, &cursors)).unzip();
    let watermark = bounds.into_iter().fold(watermark, Option::min);
    let busy_directories = busy_directories.into_iter().flatten().collect();
    scan_read.retain(|news| !news.turns.is_empty());
    Ok((
        Scan {
            read: scan_read,
            busy_directories,
            cursors: has_moved.then_some(cursors).into(),
            watermark,
            found: found.sessions,
            excerpts,
            is_first,
            retractions,
        },
        report,
    ))
}

/// The prompts of the sessions that have been forgotten, each with its session's id.
pub fn forgotten_marks(memory: &Memory, tombstones: &Tombstones) -> HashMap<u64, String> {
    let mut marks = HashMap::new();
    for (key, cursor) in memory.store.local().cursors().unwrap_or_default() {
        if let Some((_, session)) =
            key.split_once('/').filter(|it| tombstones.cut_off_session(it.1))
        {
            marks.extend(cursor.seen.iter().map(|&mark| (mark, session.to_owned())));
        }
    }
    marks
}

/// `None` if the session index is off.
pub fn excerpt_depth(memory: &Memory) -> Option<Depth> {
    let depth = if memory.settings.capture_assistant { Depth::Conversation } else { Depth::Human };
    memory.settings.sessions_index.then_some(depth)
}

fn starting_cursors(
    memory: &Memory,
    cursors: Option<Cursors>,
    sessions: &[Session],
    again_since: Option<Time>,
) -> Cursors {
    let mut cursors = cursors.unwrap_or_else(|| {
        // Only the logs that are here now: one that is copied in later has never been read, however
        // old it is.
        let floor = memory.store.watermark().map_or(0, |watermark| watermark.timestamp_millis());
        // Another agent may have been connected since the watermark was set, so its logs are read
        // whole.
        let covered = sessions.iter().filter(|session| {
            agents::named(session.format.agent()).is_ok_and(|agent| agent.is_read_by_default())
        });
        covered.map(|session| (session.key(), Cursor { floor, ..Cursor::default() })).collect()
    });
    if let Some(since) = again_since {
        let floor = since.timestamp_millis();
        for session in sessions {
            cursors.entry(session.key()).or_default().rewind(floor);
        }
    }
    cursors
}

fn read_all(
    memory: &Memory,
    mut due: Vec<Session>,
    cursors: &Cursors,
    depth: Depth,
    excerpt_depth: Option<Depth>,
    progress: OnProgress,
) -> Vec<(Session, Reading)> {
    // The largest first, so that no core is left alone with it at the end.
    due.sort_by_key(|session| Reverse(session.logs[0].bytes));
    let (done, total) = (AtomicU64::new(0), due.iter().map(|session| session.logs[0].bytes).sum());
    let read = |reader: &mut Reader, session: Session| {
        let cursor = cursors.get(&session.key()).cloned().unwrap_or_default();
        // The index has positions of its own, so only a log that is read whole serves both.
        reader.excerpt_depth = excerpt_depth.filter(|_| cursor.logs.is_empty());
        let mut reading = reader.read_new(&session, cursor.clone(), time::now());
        // A bad row that only the index reads must not stop learning.
        if reading.failure.is_some() && reader.excerpt_depth.take().is_some() {
            reading = reader.read_new(&session, cursor, time::now());
        }
        progress(
            done.fetch_add(session.logs[0].bytes, Ordering::Relaxed) + session.logs[0].bytes,
            total,
        );
        (session, reading)
    };
    let new_reader = || Reader::new(&memory.redactor, depth);
    let mut readings: Vec<(Session, Reading)> =
        due.into_iter().par_bridge().map_init(new_reader, read).collect();
    sessions::drop_copies(&mut readings, cursors);
    readings.sort_by(|(one, _), (other, _)| one.id.cmp(&other.id));
    readings
}

/// For a session that is not read to its end: the time before which it has been, and its directory.
fn bound_of(
    memory: &Memory,
    session: &Session,
    cursors: &Cursors,
) -> (Option<Time>, Option<PathBuf>) {
    let header = Reader::new(&memory.redactor, Depth::Human).header(session);
    let read_until = cursors
        .get(&session.key())
        .map(|cursor| cursor.read_until.max(cursor.floor))
        .filter(|&time| time > 0);
    let bound = read_until.or(header.as_ref().map(|header| header.created)).map(time::from_millis);
    (bound.or(memory.store.watermark()), header.and_then(|header| header.directory))
}

/// Takes out what was said while memory was off, with the replies to it. False if that leaves
/// nothing.
pub fn was_said_while_on(turn: &mut Turn, pauses: &Pauses) -> bool {
    let count = turn.messages.len();
    let has_paused_prompt = turn.said_by(Role::Human).any(|prompt| pauses.covers(prompt.time));
    turn.messages.retain(|message| {
        !pauses.covers(message.time) && (message.role == Role::Human || !has_paused_prompt)
    });
    turn.actions.retain(|action| !pauses.covers(action.time) && !has_paused_prompt);
    count == 0 || !turn.messages.is_empty()
}
