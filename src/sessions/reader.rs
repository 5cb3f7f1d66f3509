//! Sets a session's logs against its cursor, so that each turn comes out exactly once.

use std::collections::HashSet;
use std::path::PathBuf;

use chrono::TimeDelta;

use super::census::Census;
use super::events::{Checkpoint, Events};
use super::lines::{self, Lines, Piece};
use super::turns::{self, Draft};
use super::{Depth, Header, Log, Message, Parser, Role, Session, Turn};
use crate::error::Error;
use crate::local::{Cursor, Position};
use crate::panics;
use crate::redact::Redactor;
use crate::text::count;
use crate::time::Time;

/// A turn left open by a crash may never be closed.
const ABANDONED_AFTER: TimeDelta = TimeDelta::hours(1);
/// Copying a session's folder touches its generations at about the same time, in any order.
const COPY_SLACK: TimeDelta = TimeDelta::minutes(1);

/// A log of this size without one prompt is more likely in a new format than empty.
const LARGE_LOG_BYTES: usize = 64 << 10;

/// Reads sessions one after another, with one decoder.
pub struct Reader<'a> {
    redactor: &'a Redactor,
    depth: Depth,
    wants_machine_prompts: bool,
    /// How much of a conversation an [`Excerpt`] holds, if one is wanted.
    pub excerpt_depth: Option<Depth>,
    lines: Lines,
}

#[derive(Debug, Default)]
pub struct Reading {
    /// What is new.
    pub turns: Vec<Turn>,
    /// The cursor after them.
    pub cursor: Cursor,
    /// Whether an unfinished turn was left for later.
    pub is_open: bool,
    /// Why a log could not be read to its end. The turns before that point are sound.
    pub failure: Option<(PathBuf, String)>,
    pub warnings: Vec<String>,
    /// The turns in which a row met a panic, and was passed over.
    pub panicked_in: Vec<u32>,
    /// When the session began.
    pub created: Time,
    pub is_subagents: bool,
    /// The directory in which it began, with the address of that repository.
    pub repository: Option<(PathBuf, String)>,
    pub excerpt: Option<Excerpt>,
    pub retraction: Retraction,
    pub census: Census,
}

/// The prompts that the user has newly taken back.
#[derive(Debug, Default)]
pub struct Retraction {
    pub prompts: Vec<Message>,
    /// The other prompts of the same reading, which may repeat them.
    pub remaining_prompts: Vec<Message>,
}

/// All that the log in force holds from some point on, with its actions, whether it has been
/// consumed or not. Its last turn may be unfinished, and then comes again in the next one.
#[derive(Debug, Default)]
pub struct Excerpt {
    /// The number of the turn that it follows. `None` if it begins at the top.
    pub after_turn: Option<u32>,
    pub turns: Vec<Turn>,
    /// Where the next one begins.
    pub position: Position,
}

impl<'a> Reader<'a> {
    pub fn new(redactor: &'a Redactor, depth: Depth) -> Self {
        Self {
            redactor,
            depth,
            wants_machine_prompts: false,
            excerpt_depth: None,
            lines: Lines::new(),
        }
    }

    /// Also gives what an agent itself says in the user's name, as [`Role::Agent`].
    pub fn with_machine_prompts(self) -> Self {
        Self { wants_machine_prompts: true, ..self }
    }

    pub fn with_excerpts(self, depth: Depth) -> Self {
        Self { excerpt_depth: Some(depth), ..self }
    }

    pub fn header(&mut self, session: &Session) -> Option<Header> {
        let format = session.format;
        let head = self
            .lines
            .head(&session.logs[0], format.head_lines())
            .ok()
            .filter(|head| !head.is_empty())?;
        format.open(&head).ok().map(|(header, _)| header)
    }

    /// The whole of the log in force, with its unfinished turn.
    pub fn read_all(&mut self, session: &Session) -> Reading {
        let mut reading = Reading::default();
        self.read_log(session, &session.logs[0], true, &mut reading);
        reading
    }

    /// Reads only an excerpt. It needs [`Self::with_excerpts`].
    pub fn read_excerpt(&mut self, session: &Session, from: Position) -> Reading {
        let log = &session.logs[0];
        // With this floor every turn counts as consumed.
        let logs = [(log.name.clone(), from)].into();
        let cursor = Cursor { logs, floor: i64::MAX, ..Cursor::default() };
        let mut reading = Reading { cursor, ..Reading::default() };
        self.read_log(session, log, true, &mut reading);
        reading
    }

    /// Visits the raw lines of the log in force while `visit` returns true. It is told whether each
    /// holds a tool's output. They are not redacted, so nothing of them may be kept or shown.
    pub fn each_line(
        &mut self,
        session: &Session,
        mut visit: impl FnMut(&[u8], bool) -> bool,
    ) -> Result<(), String> {
        let log = &session.logs[0];
        let mut continues = true;
        for file in log.predecessors.iter().chain([log]) {
            self.lines.each(file, 0, |piece| {
                if let Piece::Line(line) = piece {
                    continues = continues && visit(line, session.format.is_tool_output(line));
                }
                Ok(continues)
            })?;
        }
        Ok(())
    }

    pub fn read_new(&mut self, session: &Session, cursor: Cursor, now: Time) -> Reading {
        let mut reading = Reading { cursor, ..Reading::default() };
        let in_force = &session.logs[0];
        for log in &session.logs {
            // An older generation is stale, unless an older agent has written to it since.
            let is_stale = log.name != in_force.name
                && !reading.cursor.logs.contains_key(&log.name)
                && log.modified <= in_force.modified + COPY_SLACK;
            if is_stale {
                reading
                    .cursor
                    .logs
                    .insert(log.name.clone(), Position { stamp: log.stamp, ..Position::default() });
            } else if !log.is_read(&reading.cursor) && reading.failure.is_none() {
                self.read_log(session, log, now - log.modified >= ABANDONED_AFTER, &mut reading);
            }
        }
        reading.cursor.logs.retain(|name, _| session.logs.iter().any(|log| log.name == *name));
        reading
    }

    fn read_log(&mut self, session: &Session, log: &Log, take_open: bool, reading: &mut Reading) {
        let known = reading.cursor.logs.get(&log.name).filter(|it| it.offset > 0 && log.is_regular);
        let mut position = known
            .filter(|it| lines::anchor(log, it.offset) == Some(it.anchor))
            .cloned()
            .unwrap_or_default();
        position.stamp = 0;
        let advanced =
            panics::contain(|| self.advance(session, log, take_open, &mut position, reading));
        if let Err(reason) = advanced.unwrap_or_else(|| Err(Error::Panicked.to_string())) {
            reading.failure = Some((log.path.clone(), reason));
        }
        reading.cursor.logs.insert(log.name.clone(), position);
    }

    fn advance(
        &mut self,
        session: &Session,
        log: &Log,
        take_open: bool,
        position: &mut Position,
        reading: &mut Reading,
    ) -> Result<(), String> {
        let format = session.format;
        // Damage further on is met again below, after the turns that come before it.
        let head =
            self.lines.head(log, format.head_lines()).or_else(|_| self.lines.head(log, 1))?;
        if head.is_empty() {
            position.stamp = log.stamp;
            return Ok(());
        }
        let (header, mut parser) = format.open(&head)?;
        reading.created = crate::time::from_millis(header.created);
        reading.is_subagents = header.is_subagent;
        reading.repository = header.directory.clone().zip(header.repository.clone());
        let from_top = position.offset == 0;
        let directory =
            if from_top { header.directory.clone() } else { position.directory.clone() };
        let excerpt_depth = self.excerpt_depth.filter(|_| log.name == session.logs[0].name);
        let mut events = Events::new(
            self.redactor,
            excerpt_depth.map_or(self.depth, |depth| depth.max(self.depth)),
            Checkpoint {
                offset: position.offset,
                directory,
                turns: position.turns,
                is_confided: position.is_confided,
            },
        );
        events.wants_actions = excerpt_depth.is_some();
        events.branch(header.branch.as_deref().unwrap_or_default());
        events.census.set_version(header.agent_version.as_deref().unwrap_or_default());
        events.is_scripted = header.is_scripted || session.is_scripted;
        events.wants_machine_prompts = self.wants_machine_prompts;
        let (ending, passed) = self.parse(log, position.offset, &header, &mut *parser, &mut events);
        let census = std::mem::take(&mut events.census);
        let mut gathered = turns::gather(events);
        if gathered.needs_earlier_rows && !from_top {
            *position = Position::default();
            return self.advance(session, log, take_open, position, reading);
        }
        let has_known_row = passed.lines > passed.unreadable + census.unknown_row_count;
        if from_top && !has_known_row && census.unknown_row_count > 0 {
            let (path, agent) = (log.path.display(), format.agent());
            reading.warnings.push(format!("{path} is not a {agent} log, so it was not read"));
        } else {
            reading.census = census;
        }

        reading.panicked_in.extend(&passed.panicked_in);
        reading.panicked_in.dedup();
        let should_have_prompt =
            from_top && has_known_row && ending == Ok(true) && !parser.has_met_command();
        reading.warnings.extend(passed.doubts(
            log,
            &header,
            &gathered.drafts,
            should_have_prompt,
            from_top && parser.has_met_conversation(),
        )?);
        // Where a fork's copy ends is certain only at the end of a whole file. Short of that, its
        // age gives it away.
        if header.is_fork && from_top {
            if !gathered.found_fork_marker || ending != Ok(true) {
                gathered.drafts.retain(|draft| draft.started >= header.created);
            }
            gathered.resume.take_if(|_| !gathered.drafts.iter().any(|draft| draft.is_finished()));
        }
        let after_turn = (!from_top).then_some(position.turns);
        if let Some(Checkpoint { offset, directory, turns, is_confided }) = gathered.resume {
            let anchor = lines::anchor(log, offset).unwrap_or_default();
            *position = Position { stamp: 0, offset, anchor, directory, turns, is_confided };
        }
        if excerpt_depth.is_some() {
            let whole = |draft: &Draft| draft.clone().into_turn(draft.marks());
            reading.excerpt = Some(Excerpt {
                after_turn,
                turns: gathered.drafts.iter().map(whole).collect(),
                position: position.clone(),
            });
            gathered.drafts.retain_mut(|draft| draft.limit_to(self.depth));
        }
        take_retracted(&gathered.retracted, &gathered.drafts, reading);
        let is_open = gathered
            .drafts
            .pop_if(|last| !(last.is_finished() || take_open && ending.is_ok()))
            .is_some();
        take_new(gathered.drafts, reading);
        reading.is_open |= is_open;

        ending?;
        position.stamp = if is_open { 0 } else { log.stamp };
        Ok(())
    }

    /// Gives the parser each line from an offset on. The result says whether the log ends at a
    /// boundary.
    fn parse(
        &mut self,
        log: &Log,
        offset: u64,
        header: &Header,
        parser: &mut dyn Parser,
        events: &mut Events,
    ) -> (Result<bool, String>, Passed) {
        let mut passed = Passed::default();
        let predecessors = if offset == 0 { &log.predecessors[..] } else { &[] };
        let mut read_file = |file: &Log, parser: &mut dyn Parser, is_last: bool| {
            self.lines.each(file, offset, |piece| {
                match piece {
                    Piece::Line(line) => {
                        passed.lines += 1;
                        passed.bytes += line.len();
                        match panics::contain(|| parser.read(line, events)) {
                            None => passed.panicked_in.push(events.turn_number()),
                            Some(Err(_)) if header.is_lenient => passed.unreadable += 1,
                            Some(read) => read?,
                        }
                    }
                    // Reading can resume only in the last file.
                    Piece::Boundary(offset) if is_last => events.boundary(offset),
                    Piece::Boundary(_) => {}
                }
                events.check_size().map(|()| true)
            })
        };
        let read_predecessor = |file: &Log| {
            let name = file.path.display();
            read_file(file, parser, false).map_err(|reason| format!("in {name}, {reason}"))?;
            parser.begin_continuation();
            Ok(())
        };
        let earlier: Result<(), String> = predecessors.iter().try_for_each(read_predecessor);
        let ending = earlier.and_then(|()| read_file(log, parser, true));
        (ending, passed)
    }
}

/// The lines that a parser has been given.
#[derive(Default)]
struct Passed {
    lines: usize,
    bytes: usize,
    unreadable: usize,
    panicked_in: Vec<u32>,
}

impl Passed {
    /// Signs that a log's format has changed. A declared new format of which nothing is understood
    /// is a failure.
    fn doubts(
        &self,
        log: &Log,
        header: &Header,
        drafts: &[Draft],
        should_have_prompt: bool,
        has_conversation: bool,
    ) -> Result<Vec<String>, String> {
        if let Some(format) = header
            .unknown_format
            .filter(|_| has_conversation && !drafts.iter().any(Draft::has_prompt))
        {
            return Err(format!(
                "it has format {format}, in which this version finds no message; upgrade dsh-memory"
            ));
        }
        let is_mute = should_have_prompt
            && self.bytes >= LARGE_LOG_BYTES
            && !header.is_fork
            && !drafts.iter().any(Draft::has_prompt);
        let doubts = [
            (self.unreadable > 0)
                .then(|| format!("has {} that could not be read", count(self.unreadable, "line"))),
            is_mute.then(|| {
                "is large and yields no human turn; if its format is new, upgrade \
                 dsh-memory and run `sync --all`"
                    .to_owned()
            }),
            header.unknown_format.map(|it| {
                format!(
                    "has format {it}, which is newer than this version; it was read as \
                     well as possible"
                )
            }),
        ];
        Ok(doubts
            .into_iter()
            .flatten()
            .map(|doubt| format!("{} {doubt}", log.path.display()))
            .collect())
    }
}

/// Moves the prompts that are newly taken back into the reading. They no longer count as consumed, so
/// that a reinstated turn is read again.
fn take_retracted(retracted: &[Draft], remaining: &[Draft], reading: &mut Reading) {
    let Reading { cursor, retraction, .. } = reading;
    if retracted.is_empty() && cursor.retracted.is_empty() {
        return;
    }
    let remaining_prompts = || remaining.iter().flat_map(Draft::prompts);
    let remaining_hashes: HashSet<u64> = remaining_prompts().map(|prompt| prompt.mark).collect();
    cursor.retracted.retain(|hash| !remaining_hashes.contains(hash));
    let mut retracted_hashes: HashSet<u64> = cursor.retracted.iter().copied().collect();
    for prompt in retracted.iter().flat_map(Draft::prompts) {
        if !remaining_hashes.contains(&prompt.mark) && retracted_hashes.insert(prompt.mark) {
            cursor.retracted.push(prompt.mark);
            retraction.prompts.push(prompt.clone());
        }
    }
    cursor.seen.retain(|hash| !retracted_hashes.contains(hash));
    if !retraction.prompts.is_empty() {
        retraction.remaining_prompts.extend(remaining_prompts().cloned());
    }
}

/// Moves what the cursor has not seen into the reading, and the cursor past it.
fn take_new(drafts: Vec<Draft>, Reading { turns, cursor, .. }: &mut Reading) {
    let mut seen: HashSet<u64> = cursor.seen.iter().copied().collect();
    let read_until = cursor.read_until;
    let again_since = cursor.again_since.take().unwrap_or(i64::MAX);
    cursor.floor = cursor.floor.min(again_since);
    for mut draft in drafts.into_iter().filter(|draft| draft.ended >= cursor.floor) {
        let marks = draft.marks();
        let is_new = draft.ended >= again_since || !marks.iter().any(|mark| seen.contains(mark));
        if !is_new {
            // A turn that was taken while open may have gone on since.
            draft.messages.retain(|message| match message.role {
                Role::Human => !seen.contains(&message.mark),
                _ => message.time.timestamp_millis() > read_until,
            });
        }
        cursor.seen.extend(marks.iter().filter(|&&mark| seen.insert(mark)));
        cursor.read_until = cursor.read_until.max(draft.ended);
        if is_new
            || draft
                .messages
                .iter()
                .any(|message| matches!(message.role, Role::Human | Role::Assistant))
        {
            turns.push(draft.into_turn(marks));
        }
    }
}
