//! Gathers a log's events into turns.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;

use super::actions::Action;
use super::events::{Checkpoint, Event, Events, State, Trust};
use super::{Depth, Message, Role, Turn, json};
use crate::redact::Redacted;

/// A turn as the log has it, whether or not it was consumed before.
#[derive(Default, Clone)]
pub struct Draft {
    pub number: u32,
    pub directory: Option<PathBuf>,
    pub visited: Option<PathBuf>,
    pub messages: Vec<Message>,
    actions: Vec<Action>,
    branch: Option<Redacted>,
    is_confided: bool,
    /// Whether it exists only because a message came outside any turn.
    is_stray: bool,
    trust: Vec<Trust>,
    anchor: Option<u64>,
    pub started: i64,
    /// The time of its last row so far.
    pub ended: i64,
    state: State,
}

#[derive(Default)]
pub struct Gathered {
    pub drafts: Vec<Draft>,
    /// The turns that the user has taken back.
    pub retracted: Vec<Draft>,
    /// The last boundary that is known to lie between two turns.
    pub resume: Option<Checkpoint>,
    pub found_fork_marker: bool,
    /// Whether a row refers to a turn that may precede this reading.
    pub needs_earlier_rows: bool,
    /// Each rewind, as its range in `retracted`. A reinstated one is removed.
    rewinds: Vec<Range<usize>>,
}

impl Gathered {
    /// Takes back the turns from `index` on.
    fn retract_from(&mut self, index: usize) {
        let start = self.retracted.len();
        self.retracted.extend(self.drafts.drain(index..));
        self.rewinds.push(start..self.retracted.len());
    }

    fn roll_back(&mut self, turn_count: usize) {
        for _ in 0..turn_count {
            let Some(index) = self.drafts.iter().rposition(Draft::has_prompt) else {
                self.needs_earlier_rows = true;
                return;
            };
            self.retract_from(index);
        }
    }

    fn reinstate(&mut self, turn: u32) {
        let has_turn = |rewind: &Range<usize>| {
            self.retracted[rewind.clone()].iter().any(|draft| draft.number == turn)
        };
        let Some(index) = self.rewinds.iter().rposition(has_turn) else { return };
        for draft in &mut self.retracted[self.rewinds.remove(index)] {
            self.drafts.push(Draft { state: State::Ended, ..std::mem::take(draft) });
        }
        self.drafts.sort_by_key(|draft| draft.number);
    }
}

/// The turns up to the last boundary. Only the last of them can be unfinished.
pub fn gather(events: Events) -> Gathered {
    let (mut events, from) = events.finish();
    events.truncate(
        events.iter().rposition(|it| matches!(it, Event::Boundary(_))).map_or(0, |at| at + 1),
    );
    let mut all = Gathered::default();
    let mut branch = None;
    // The index in `drafts` of each call's turn.
    let mut turn_indexes: HashMap<u64, usize> = HashMap::new();
    // Codex logs each prompt twice.
    let mut has_withdrawn_prompt = false;
    let (mut here, mut worktrees, mut is_at_boundary) = (from, Vec::new(), false);
    for event in events {
        let follows_boundary =
            std::mem::replace(&mut is_at_boundary, matches!(event, Event::Boundary(_)));
        let begin = |here: &Checkpoint, time| Draft {
            number: here.turns,
            directory: here.directory.clone(),
            branch: branch.clone(),
            is_confided: here.is_confided,
            started: time,
            ended: time,
            ..Draft::default()
        };
        match (event, all.drafts.last_mut().filter(|last| last.state != State::Ended)) {
            (Event::Directory(new), _) => here.directory = Some(new),
            (Event::FirstDirectory(first), _) => here.directory = here.directory.or(Some(first)),
            (Event::TurnDirectory(new), Some(open)) => open.directory = Some(new),
            (Event::Visit(place), Some(open)) => open.visited = Some(place),
            (Event::Worktree(path, original), _) => worktrees.push((path, original)),
            (Event::Start { number, time }, open) => {
                if let Some(earlier) = open {
                    earlier.state = State::Ended;
                }
                all.resume = follows_boundary.then(|| here.clone()).or(all.resume);
                here.turns = number;
                has_withdrawn_prompt = false;
                all.drafts.push(begin(&here, time));
            }
            (Event::Anchor(mark), Some(open)) => open.anchor = open.anchor.or(Some(mark)),
            (Event::Message(message, trust), Some(open)) => open.add(message, trust, &here),
            (Event::Message(message, trust), None) => {
                // Only a prompt takes a number, so that numbers do not depend on how much is read.
                here.turns = here
                    .turns
                    .saturating_add(matches!(message.role, Role::Human | Role::Agent).into());
                let mut draft = begin(&here, message.time.timestamp_millis());
                draft.is_stray = true;
                draft.add(message, trust, &here);
                all.drafts.push(draft);
            }
            (Event::Result(result), Some(open)) => {
                if let Some(call) = open.messages.iter_mut().rfind(|call| call.mark == result.mark)
                {
                    call.text = call.text.followed_by("\n=> ", &result.text);
                }
            }
            (Event::Action(action), Some(open)) => {
                open.branch.clone_from(&branch);
                let call_hash = action.mark;
                open.actions.push(action);
                turn_indexes.insert(call_hash, all.drafts.len() - 1);
            }
            (Event::Outcome(mark, outcome), _) => {
                let turn = turn_indexes.get(&mark).and_then(|&index| all.drafts.get_mut(index));
                let actions = turn.into_iter().flat_map(|turn| turn.actions.iter_mut().rev());
                // One call may edit several files.
                let latest = actions.skip_while(|it| it.mark != mark);
                for action in latest.take_while(|it| it.mark == mark) {
                    action.outcome = outcome.clone();
                }
            }
            (Event::Confided, open) => {
                here.is_confided = true;
                open.into_iter().for_each(|open| open.is_confided = true);
            }
            (Event::Branch(name), _) => branch = Some(name),
            (Event::State(state, time), Some(open)) => {
                (open.state, open.ended) = (state, time.max(open.ended))
            }
            (Event::RollBack(turn_count), _) => all.roll_back(turn_count),
            (Event::Rewind(first_turn), _) => {
                all.retract_from(all.drafts.partition_point(|draft| draft.number < first_turn))
            }
            (Event::Reinstate(turn), _) => all.reinstate(turn),
            (Event::WithdrawPrompt, _) => {
                all.roll_back(usize::from(!std::mem::replace(&mut has_withdrawn_prompt, true)))
            }
            (Event::UnresolvedReference, _) => all.needs_earlier_rows = true,
            (Event::Inherited, _) => (all.drafts, all.found_fork_marker) = (Vec::new(), true),
            (Event::Boundary(offset), open) => {
                here.offset = offset;
                all.resume = open.is_none().then(|| here.clone()).or(all.resume);
            }
            (
                Event::TurnDirectory(_)
                | Event::Visit(_)
                | Event::Anchor(_)
                | Event::Result(_)
                | Event::Action(_)
                | Event::State(..),
                None,
            ) => {}
        }
    }
    all.drafts.iter_mut().chain(&mut all.retracted).for_each(Draft::drop_second_copies);
    let directories = all
        .drafts
        .iter_mut()
        .map(|it| &mut it.directory)
        .chain(all.resume.iter_mut().map(|it| &mut it.directory));
    for directory in directories.flatten() {
        if let Some((_, original)) = worktrees.iter().find(|(path, _)| directory.starts_with(path))
        {
            directory.clone_from(original);
        }
    }
    all
}

impl Draft {
    fn add(&mut self, message: Message, trust: Trust, here: &Checkpoint) {
        if self.messages.is_empty() {
            self.directory.clone_from(&here.directory);
        }
        if message.role == Role::Human {
            self.state = State::Working;
        }
        self.ended = self.ended.max(message.time.timestamp_millis());
        self.messages.push(message);
        self.trust.push(trust);
    }

    fn drop_second_copies(&mut self) {
        let mut sure: Vec<Role> = self
            .messages
            .iter()
            .zip(&self.trust)
            .filter(|(_, it)| **it == Trust::Sure)
            .map(|(it, _)| it.role)
            .collect();
        sure.dedup();
        let mut trust = std::mem::take(&mut self.trust).into_iter();
        self.messages.retain(|message| {
            trust.next() != Some(Trust::Doubtful) || !sure.contains(&message.role)
        });
    }

    /// Leaves what a reading to that depth would have found. False if that is no turn at all.
    pub fn limit_to(&mut self, depth: Depth) -> bool {
        self.actions = Vec::new();
        self.messages.retain(|it| depth > Depth::Human || it.role != Role::Assistant);
        !self.is_stray || !self.messages.is_empty()
    }

    /// `marks` are those that it had before any message was taken out.
    pub fn into_turn(mut self, marks: Vec<u64>) -> Turn {
        self.messages.shrink_to_fit();
        let Self {
            number, directory, visited, messages, actions, branch, is_confided, ended, ..
        } = self;
        let ended = crate::time::from_millis(ended);
        Turn { number, directory, visited, messages, actions, branch, is_confided, ended, marks }
    }

    pub fn prompts(&self) -> impl Iterator<Item = &Message> {
        self.messages.iter().filter(|message| message.role == Role::Human)
    }

    pub fn is_finished(&self) -> bool {
        self.state != State::Working
    }

    pub fn has_prompt(&self) -> bool {
        self.messages.iter().any(|message| matches!(message.role, Role::Human | Role::Agent))
    }

    /// What the turn is known by: the ids of its human prompts, or failing those whatever else
    /// lasts.
    pub fn marks(&self) -> Vec<u64> {
        let prompts: Vec<u64> = self.prompts().map(|prompt| prompt.mark).collect();
        let generated = self.messages.iter().find(|it| it.role == Role::Agent).map(|it| it.mark);
        let by_place = || json::mark(format!("{} {}", self.number, self.started));
        let fallback = || self.anchor.or(generated).unwrap_or_else(by_place);
        if prompts.is_empty() { vec![fallback()] } else { prompts }
    }
}
