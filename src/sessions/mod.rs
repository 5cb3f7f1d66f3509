//! Finds agents' logs and reads what is new in them. Logs are only ever read.
//!
//! A [`Format`], one an agent, finds its [`Session`]s and turns their lines into [`events`]. The
//! rest is shared: [`lines`] streams a file up to its last whole frame or line, [`turns`] gathers
//! events into [`Turn`]s, and [`Reader`] sets those against a session's cursor, so that each comes
//! out once.

pub mod actions;
pub mod calls;
pub mod census;
mod consuming;
pub mod events;
pub mod folders;
pub mod json;
mod lines;
pub mod questions;
mod reader;
mod tool_output;
mod turns;

use std::fmt;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use actions::Action;
pub use consuming::{cursor_before, drop_copies};
use events::Events;
pub use json::Text;
pub use reader::{Excerpt, Reader, Reading, Retraction};
use serde::Serialize;

use crate::local::Cursor;
use crate::redact::Redacted;
use crate::time::Time;
use crate::{files, text};

/// One agent's logs. A `head` is the first lines of one, and is never empty.
pub trait Format: Sync {
    /// The name of the agent that writes them.
    fn agent(&self) -> &'static str;
    /// `home` is the agent's own folder.
    fn find(&self, home: &Path) -> Found;
    /// Whether a line holds what a tool has put out.
    fn is_tool_output(&self, line: &[u8]) -> bool;
    /// Whether a fork's log shows where the copy of its parent ends.
    fn marks_forks(&self) -> bool {
        false
    }
    /// The log in force, if the agent keeps each session in a folder and this is one.
    fn log_in_folder(&self, _folder: &Path) -> Result<Option<Log>, String> {
        Ok(None)
    }
    /// A store of sessions in `home` that this version cannot read.
    fn find_unsupported_store(&self, _home: &Path) -> Option<PathBuf> {
        None
    }
    /// How many lines it takes to know a log.
    fn head_lines(&self) -> usize;
    fn recognises(&self, head: &[Vec<u8>]) -> bool;
    /// A parser for the log that starts so. It is given those lines again if reading starts at the
    /// top.
    fn open(&self, head: &[Vec<u8>]) -> Result<(Header, Box<dyn Parser>), String>;
}

pub trait Parser {
    fn read(&mut self, line: &[u8], events: &mut Events) -> Result<(), String>;
    /// Called between a log's [predecessor](Log::predecessors) and the file that continues it.
    fn begin_continuation(&mut self) {}
    /// Whether it has met signs of a conversation, understood or not.
    fn has_met_conversation(&self) -> bool {
        false
    }
    /// Whether it has met a slash command, which may be all that the user typed.
    fn has_met_command(&self) -> bool {
        false
    }
}

/// What a log says of itself at its top.
#[derive(Debug, Clone, Default)]
pub struct Header {
    pub id: String,
    pub directory: Option<PathBuf>,
    /// The address of that directory's repository.
    pub repository: Option<String>,
    /// The branch on which it began.
    pub branch: Option<String>,
    pub agent_version: Option<String>,
    /// Epoch milliseconds.
    pub created: i64,
    /// Whether it begins with a copy of another session, up to a marker.
    pub is_fork: bool,
    /// The number of its format, if that is newer than the ones we know.
    pub unknown_format: Option<u32>,
    /// Whether a line that cannot be read is passed over, since its writer promises no format, or
    /// stops the reading.
    pub is_lenient: bool,
    /// Whether its prompts come from another model.
    pub is_subagent: bool,
    /// Whether a script started it, if the log says that for the whole session.
    pub is_scripted: bool,
}

#[derive(Default)]
pub struct Found {
    pub sessions: Vec<Session>,
    /// Places that may hold logs and cannot be read, with the reason.
    pub unreadable: Vec<(PathBuf, String)>,
}

/// The one session id that is `name`, or else starts with it, with or without DSH's `session-`.
pub fn pick_id<'a>(ids: impl Iterator<Item = &'a str>, name: &str) -> Option<&'a str> {
    let is_begun = |id: &&str| {
        !name.is_empty()
            && (id.starts_with(name) || id.trim_start_matches("session-").starts_with(name))
    };
    let begun: std::collections::BTreeSet<&str> = ids.filter(is_begun).collect();
    begun.get(name).or(begun.first().filter(|_| begun.len() == 1)).copied()
}

#[derive(Clone)]
pub struct Session {
    pub format: &'static dyn Format,
    pub id: String,
    /// The one in force first, then any older generations. Never empty.
    pub logs: Vec<Log>,
    /// Whether a script is known to have started it, though its log does not say so.
    pub is_scripted: bool,
}

impl Session {
    pub fn new(format: &'static dyn Format, id: String, logs: Vec<Log>) -> Self {
        Self { format, id, logs, is_scripted: false }
    }

    /// The session in one file, or in a session's folder, in whichever of some formats it is.
    pub fn at(path: &Path, formats: &[&'static dyn Format]) -> Result<Self, String> {
        let metadata = path.metadata().map_err(|error| error.to_string())?;
        let log = if metadata.is_dir() {
            let logs = formats.iter().find_map(|format| format.log_in_folder(path).transpose());
            logs.ok_or("the folder holds no session log")??
        } else {
            Log::new(path.to_owned(), String::new(), &metadata)
        };
        let most = formats.iter().map(|format| format.head_lines()).max().unwrap_or(1);
        let mut lines = lines::Lines::new();
        let head = lines.head(&log, most).or_else(|_| lines.head(&log, 1))?;
        let head = Some(head)
            .filter(|head| !head.is_empty())
            .ok_or("it is empty, or cut off in its first line")?;
        let known = formats.iter().find(|format| format.recognises(&head));
        let &format =
            known.ok_or("it is not a session log of any agent that this version knows")?;
        Ok(Self::new(format, format.open(&head)?.0.id, vec![log]))
    }

    /// The name of its cursor.
    pub fn key(&self) -> String {
        format!("{}/{}", self.format.agent(), self.id)
    }

    /// Whether it may hold something that the cursor has not passed. This opens no file.
    pub fn has_news(&self, cursor: Option<&Cursor>) -> bool {
        cursor.is_none_or(|cursor| self.logs.iter().any(|log| !log.is_read(cursor)))
    }

    /// A time in the future is a clock's fault, and must not keep a log waiting for good.
    pub fn is_quiet_for(&self, idle: std::time::Duration) -> bool {
        (crate::time::now() - self.modified()).abs().to_std().is_ok_and(|quiet| quiet >= idle)
    }

    pub fn modified(&self) -> Time {
        self.logs.iter().map(|log| log.modified).max().unwrap_or_default()
    }
}

#[derive(Debug, Clone)]
pub struct Log {
    pub path: PathBuf,
    /// Its name in the session's cursor.
    name: String,
    pub stamp: u64,
    pub bytes: u64,
    pub modified: Time,
    pub born: Option<std::time::SystemTime>,
    is_regular: bool,
    /// The files that it continues, oldest first. They are read before its top.
    pub predecessors: Vec<Log>,
}

impl Log {
    pub fn new(path: PathBuf, name: String, metadata: &Metadata) -> Self {
        let (stamp, modified) = (files::stamp(metadata), files::modified(metadata));
        Self {
            path,
            name,
            stamp,
            bytes: metadata.len(),
            modified,
            born: metadata.created().ok(),
            is_regular: metadata.is_file(),
            predecessors: Vec::new(),
        }
    }

    fn is_read(&self, cursor: &Cursor) -> bool {
        cursor.logs.get(&self.name).is_some_and(|position| position.stamp == self.stamp)
    }
}

/// How much of a conversation is wanted. Rows that are not wanted are not parsed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    Human,
    /// Also the assistant's replies.
    Conversation,
    /// Also tool calls and their results.
    Everything,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    Human,
    Assistant,
    /// A call with its result, in short form.
    Tool,
    /// A prompt that a model or a program wrote: a subagent's task, a plan, a schedule's.
    Agent,
}

#[derive(Debug, Clone, Serialize)]
pub struct Message {
    pub role: Role,
    pub text: Redacted,
    pub time: Time,
    /// The kinds of secret that were taken out of a human's text.
    #[serde(skip)]
    pub secrets: Vec<&'static str>,
    /// Whether a human's prompt came through a program's interface, where a script may as well have
    /// written it.
    #[serde(skip)]
    pub is_scripted: bool,
    /// A hash of its id.
    #[serde(skip)]
    pub mark: u64,
}

impl Message {
    pub fn new(role: Role, text: Redacted, time: Time) -> Self {
        Self { role, text, time, secrets: Vec::new(), is_scripted: false, mark: 0 }
    }

    pub fn with_text(&self, text: Redacted) -> Self {
        Self::new(self.role, text, self.time)
    }
}

/// A labelled paragraph. Its later lines are indented, so that no text can pass for another
/// speaker's label.
impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = text::printable(self.text.trim()).replace(['\u{2028}', '\u{2029}'], "\n");
        write!(f, "{}: {}", self.role, text.replace('\n', "\n  "))
    }
}

#[derive(Debug, Clone)]
pub struct Turn {
    pub number: u32,
    /// Where the session was when the turn's first prompt was given.
    pub directory: Option<PathBuf>,
    /// Where the agent itself stood then, if the log says that too.
    pub visited: Option<PathBuf>,
    pub messages: Vec<Message>,
    /// These and the branch are read only for an [`Excerpt`].
    pub actions: Vec<Action>,
    pub branch: Option<Redacted>,
    /// Whether the user has asked, here or earlier in the session, that a part of a prompt not be
    /// kept. Any reply from then on may repeat it.
    pub is_confided: bool,
    /// The time of its last row.
    pub ended: Time,
    /// What a cursor knows it by. Never empty.
    marks: Vec<u64>,
}

impl Turn {
    pub fn mark(&self) -> u64 {
        self.marks[0]
    }

    /// Of replies in a row, only the last stays.
    pub fn keep_last_replies(&mut self) {
        self.messages.reverse();
        self.messages
            .dedup_by(|one, other| one.role == Role::Assistant && other.role == Role::Assistant);
        self.messages.reverse();
        self.messages.shrink_to_fit();
    }

    pub fn said_by(&self, role: Role) -> impl Iterator<Item = &Message> {
        self.messages.iter().filter(move |message| message.role == role)
    }
}
