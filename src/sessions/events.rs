//! What a parser reports of a log. Text is redacted, and then shortened, as it comes in.

use std::path::PathBuf;

use super::actions::{Action, Call, Deed, Outcome};
use super::calls::Calls;
use super::census::Census;
use super::{Depth, Message, Role, json};
use crate::language::Authored;
use crate::record::Ending;
use crate::redact::{Redacted, Redactor};
use crate::{panics, time};

const CALL_CHARS: usize = 160;
const RESULT_CHARS: usize = 240;
/// For one reading of one log, to bound its memory. A real log of a gigabyte has a fifth of either.
const MAX_TURNS: usize = 200_000;
const MAX_EVENTS: usize = 4_000_000;

/// Times are epoch milliseconds.
pub enum Event {
    Directory(PathBuf),
    /// The session's directory, unless it has one.
    FirstDirectory(PathBuf),
    /// That of the turn under way.
    TurnDirectory(PathBuf),
    /// Where the agent stands, which may be outside the session's directory.
    Visit(PathBuf),
    /// A worktree, which may be gone by now, and the checkout that it was made from.
    Worktree(PathBuf, PathBuf),
    Start {
        number: u32,
        time: i64,
    },
    /// An id by which a turn without a human prompt is known.
    Anchor(u64),
    Message(Message, Trust),
    /// The result of the tool call with the same mark.
    Result(Message),
    Action(Action),
    /// That of the action with this mark.
    Outcome(u64, Outcome),
    Branch(Redacted),
    /// A part of the prompt that follows was not to be kept.
    Confided,
    State(State, i64),
    /// So many of the latest turns have been taken back.
    RollBack(usize),
    /// The turns from this number on have been taken back.
    Rewind(u32),
    /// The session has continued from this turn, so its rewind was a second terminal's branch.
    Reinstate(u32),
    /// The user asks that their previous prompt not be kept.
    WithdrawPrompt,
    /// The row refers to one that may precede this reading.
    UnresolvedReference,
    /// Everything before this is a copy of another session.
    Inherited,
    Boundary(u64),
}

/// For a log that has each message twice.
#[derive(Clone, Copy, PartialEq)]
pub enum Trust {
    Sure,
    /// It counts only if its turn has no sure message of its role.
    Doubtful,
    /// It is logged once, and so says nothing of the others.
    Single,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum State {
    #[default]
    Working,
    /// Finished as far as can be told, but it may go on.
    Resting,
    Ended,
}

/// What a parser reports to.
pub struct Events<'a> {
    redactor: &'a Redactor,
    pub depth: Depth,
    /// Whether the human's words that come now are those of a scripted run.
    pub is_scripted: bool,
    /// Whether to report what the agent itself says in the user's name, such as a timer's prompt.
    pub wants_machine_prompts: bool,
    /// Whether to report commands, edits and branches.
    pub wants_actions: bool,
    pub calls: Calls,
    pub census: Census,
    branch: String,
    events: Vec<Event>,
    from: Checkpoint,
    turn_number: u32,
    starts: usize,
    has_directory: bool,
}

/// A point between two turns, and what is known of the session there.
#[derive(Clone, Default)]
pub struct Checkpoint {
    pub offset: u64,
    pub directory: Option<PathBuf>,
    pub turns: u32,
    pub is_confided: bool,
}

impl<'a> Events<'a> {
    pub fn new(redactor: &'a Redactor, depth: Depth, from: Checkpoint) -> Self {
        Self {
            redactor,
            depth,
            is_scripted: false,
            wants_machine_prompts: false,
            wants_actions: false,
            calls: Calls::default(),
            census: Census::default(),
            branch: String::new(),
            events: Vec::new(),
            turn_number: from.turns,
            starts: 0,
            has_directory: from.directory.is_some(),
            from,
        }
    }

    pub fn directory(&mut self, directory: &str) {
        self.events.push(Event::Directory(directory.into()));
    }

    pub fn first_directory(&mut self, directory: &str) {
        if !std::mem::replace(&mut self.has_directory, true) {
            self.events.push(Event::FirstDirectory(directory.into()));
        }
    }

    pub fn turn_directory(&mut self, directory: &str) {
        self.events.push(Event::TurnDirectory(directory.into()));
    }

    pub fn visit(&mut self, directory: &str) {
        self.events.push(Event::Visit(directory.into()));
    }

    pub fn worktree(&mut self, path: &str, original: &str) {
        self.events.push(Event::Worktree(path.into(), original.into()));
    }

    pub fn start(&mut self, number: Option<u32>, time: i64) {
        self.starts += 1;
        self.calls.clear_pending();
        self.turn_number = number.unwrap_or(self.turn_number.saturating_add(1));
        self.events.push(Event::Start { number: self.turn_number, time });
    }

    pub fn check_size(&self) -> Result<(), String> {
        if self.starts > MAX_TURNS || self.events.len() > MAX_EVENTS {
            Err(format!(
                "it has more than the {MAX_TURNS} turns or {MAX_EVENTS} rows that one sync reads"
            ))
        } else {
            Ok(())
        }
    }

    pub fn turn_number(&self) -> u32 {
        self.turn_number
    }

    pub fn anchor(&mut self, id: &str) {
        self.events.push(Event::Anchor(json::mark(id)));
    }

    pub fn work(&mut self, time: i64) {
        self.events.push(Event::State(State::Working, time));
    }

    pub fn rest(&mut self, time: i64) {
        self.events.push(Event::State(State::Resting, time));
    }

    pub fn end(&mut self, time: i64) {
        self.events.push(Event::State(State::Ended, time));
    }

    pub fn roll_back(&mut self, turns: usize) {
        self.events.push(Event::RollBack(turns));
    }

    pub fn rewind(&mut self, first_turn: u32) {
        self.events.push(Event::Rewind(first_turn));
    }

    pub fn reinstate(&mut self, turn: u32) {
        self.events.push(Event::Reinstate(turn));
    }

    /// Has the log read again from its top, unless reading began there.
    pub fn require_earlier_rows(&mut self) {
        self.events.push(Event::UnresolvedReference);
    }

    pub fn inherited(&mut self) {
        self.events.push(Event::Inherited);
    }

    pub fn say(&mut self, role: Role, id: &str, text: &str, time: i64) {
        if !text.trim().is_empty() {
            let message = self.message(role, id, text, time);
            self.events.push(Event::Message(message, Trust::Single));
        }
    }

    /// Says of the message that has just been said which of its two copies it is.
    pub fn doubt_last(&mut self, is_doubtful: bool) {
        if let Some(Event::Message(_, trust)) = self.events.last_mut() {
            *trust = if is_doubtful { Trust::Doubtful } else { Trust::Sure };
        }
    }

    /// A message in the user's name. It is `role`'s only as far as a person typed it. Returns
    /// whether anything was said.
    pub fn prompt(
        &mut self,
        role: Role,
        id: impl Fn(&str) -> String,
        message: &Authored,
        time: i64,
    ) -> bool {
        let (role, words) = match message {
            Authored::Typed(words) | Authored::Confided(words) => (role, words),
            Authored::Generated(words) => (Role::Agent, words),
            Authored::Withdrawal if role == Role::Human => {
                self.events.extend([Event::WithdrawPrompt, Event::Confided]);
                return false;
            }
            Authored::Withdrawal | Authored::Context => return false,
        };
        let id = id(words);
        if let Authored::Confided(_) = message {
            self.events.push(Event::Confided);
        }
        self.say(role, &id, words, time);
        !words.trim().is_empty()
    }

    /// The user's reply to a question from a tool. The question, and an option that it offered,
    /// stay the model's words.
    pub fn answer(&mut self, id: &str, question: &str, answer: &Authored, time: i64) {
        if self.depth >= Depth::Conversation {
            self.say(Role::Assistant, "", question, time);
        }
        self.prompt(Role::Human, |answer| format!("{id} {question} {answer}"), answer, time);
    }

    pub fn call(&mut self, id: &str, name: &str, arguments: &str, time: i64) {
        let mut call = self.message(Role::Tool, id, &format!("{name} {arguments}"), time);
        call.text = call.text.cut(CALL_CHARS);
        self.events.push(Event::Message(call, Trust::Single));
    }

    pub fn result(&mut self, id: &str, text: &str, time: i64) {
        let mut result = self.message(Role::Tool, id, text, time);
        result.text = result.text.ends(RESULT_CHARS);
        self.events.push(Event::Result(result));
    }

    pub fn branch(&mut self, name: &str) {
        // Without a branch, or a repository, Claude Code writes `HEAD`.
        if self.wants_actions && name != self.branch && !["", "HEAD"].contains(&name) {
            name.clone_into(&mut self.branch);
            self.events.push(Event::Branch(self.redactor.redact(name)));
        }
    }

    /// `text` is the command line, or the path.
    pub fn act(&mut self, deed: Deed, id: &str, text: &str, time: i64) {
        if text.trim().is_empty() {
            return;
        }
        let action =
            Action::new(deed, id, self.redactor.redact(text.trim()), time::from_millis(time));
        self.events.push(Event::Action(action));
        self.calls.begin(id, Call { deed, hides_status: text.contains(['|', ';', '\n']) });
    }

    /// Does nothing unless the call `id` is pending.
    pub fn outcome(&mut self, id: &str, ending: Ending, output: &str) {
        if self.calls.is_pending(id) {
            self.set_outcome(id, ending, Some(output));
        }
    }

    /// For any earlier call. `output` is `None` if the log does not have it.
    pub fn set_outcome(&mut self, id: &str, ending: Ending, output: Option<&str>) {
        let Some(call) = self.calls.get(id) else { return };
        self.calls.remove_pending(id);
        let may_hide_error = output.is_none() && call.hides_status && ending == Ending::Worked;
        let ending = if may_hide_error { Ending::Unknown } else { ending };
        let outcome = Outcome::new(call, ending, output.unwrap_or_default(), self.redactor);
        self.events.push(Event::Outcome(json::mark(id), outcome));
    }

    /// Sets the outcome of the command that a background process runs.
    pub fn end_process(&mut self, process_id: &str, ending: Ending, output: Option<&str>) {
        match self.calls.take_process(process_id) {
            Some(process) => {
                let output = output.map(|last| process.output + last);
                self.set_outcome(&process.call_id, ending, output.as_deref());
            }
            None if self.wants_actions && !self.calls.has_seen_process(process_id) => {
                self.require_earlier_rows()
            }
            None => {}
        }
    }

    pub fn boundary(&mut self, offset: u64) {
        match self.events.last_mut() {
            Some(Event::Boundary(last)) => *last = offset,
            _ => self.events.push(Event::Boundary(offset)),
        }
    }

    fn message(&self, role: Role, id: &str, text: &str, time: i64) -> Message {
        panics::test_point("read", text);
        let (redacted, secrets) = self.redactor.redact_and_name(text);
        let mark = if id.is_empty() {
            json::mark(format!("{time} {}", &*redacted))
        } else {
            json::mark(id)
        };
        let secrets = if role == Role::Human { secrets } else { Vec::new() };
        Message {
            role,
            text: redacted,
            time: time::from_millis(time),
            secrets,
            is_scripted: self.is_scripted,
            mark,
        }
    }

    /// What was reported, and where reading began.
    pub fn finish(self) -> (Vec<Event>, Checkpoint) {
        (self.events, self.from)
    }
}
