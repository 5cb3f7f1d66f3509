//! The prompts that a model has yet to read. Reflection has a cursor of its own, since it lags behind
//! the rules.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use chrono::TimeDelta;

use super::{Options, prompts};
use crate::config::Extractor;
use crate::error::Result;
use crate::extract::check::Prompt;
use crate::extract::model::request;
use crate::files;
use crate::local::ReflectionCursor;
use crate::ops::Memory;
use crate::record::{ProjectId, Source};
use crate::sessions::Session;
use crate::time::{self, Time};

/// In the background, a project waits for this many prompts, or until one is this old.
const BATCH_PROMPTS: usize = 20;
const BATCH_AGE: TimeDelta = TimeDelta::days(2);

/// Which prompts from before a model was chosen are sent.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum History {
    None,
    /// Those that no sync has read yet, for a user who runs one by hand.
    Unread,
    /// The user has agreed, also for later runs.
    All,
}

#[derive(Default)]
pub struct Backlog {
    /// What is to be sent now. A project's sessions are in order, and so are their prompts.
    pub due: BTreeMap<ProjectId, Vec<Prompt>>,
    /// The prompts that wait for a batch.
    pub waiting: usize,
    /// `None` without a model.
    since: Option<Time>,
    cursor: ReflectionCursor,
    has_moved: bool,
    /// Of each session that was read: the stamp of its log, and its prompts that are still to be sent.
    open: HashMap<String, (u64, Vec<u64>)>,
}

impl Backlog {
    /// Before the rules' cursors move. `is_estimate` reads as if a model were chosen.
    pub fn read(
        memory: &Memory,
        options: &Options,
        sessions: &[Session],
        is_estimate: bool,
    ) -> Result<Self> {
        if memory.settings.sync_extractor == Extractor::Rules && !is_estimate {
            return Ok(Self::default());
        }
        let mut backlog = Self::open(memory, sessions);
        if options.history == History::All {
            backlog.cursor.stamps.retain(|_, _| backlog.cursor.old.is_empty());
            backlog.cursor.old.clear();
            (backlog.since, backlog.has_moved) = (Some(Time::default()), true);
        }
        let idle = options.idle.unwrap_or(memory.settings.sync_idle.0);
        let has_news = |session: &&Session| {
            let is_known =
                backlog.cursor.stamps.get(&session.key()) == Some(&session.logs[0].stamp);
            (!is_known || options.again_since.is_some()) && session.is_quiet_for(idle)
        };
        let sessions: Vec<Session> = sessions.iter().filter(has_news).cloned().collect();
        if !sessions.is_empty() {
            backlog.take_in(memory, options, &sessions)?;
        }
        // `sync.idle = 0` asks for no waiting at all.
        if options.is_background && !memory.settings.sync_idle.0.is_zero() {
            backlog.leave_small_batches();
        }
        Ok(backlog)
    }

    /// When a model has just been chosen, all that the rules have read is old.
    fn open(memory: &Memory, sessions: &[Session]) -> Self {
        let local = memory.store.local();
        let mut backlog = Self {
            since: local.reflects_since(),
            cursor: local.reflection_cursor(),
            ..Self::default()
        };
        if backlog.since.is_none() {
            let chosen_at = std::fs::metadata(memory.environment.settings_file())
                .map(|it| files::modified(&it));
            (backlog.since, backlog.has_moved) = (Some(chosen_at.unwrap_or(time::now())), true);
            let (cursors, cursor) = (local.cursors().unwrap_or_default(), &mut backlog.cursor);
            for session in sessions {
                let seen = cursors.get(&session.key()).into_iter().flat_map(|it| &it.seen);
                cursor.old.extend(
                    seen.map(|&mark| Prompt::mark_in(session, mark))
                        .filter(|it| !cursor.done.contains(it)),
                );
            }
            cursor.has_asked = false;
        }
        backlog
    }

    fn take_in(&mut self, memory: &Memory, options: &Options, sessions: &[Session]) -> Result<()> {
        let cursor = &self.cursor;
        let is_new = |mark| !cursor.done.contains(&mark) && !cursor.old.contains(&mark);
        let mut typed =
            prompts::read(memory, sessions, |mark| options.again_since.is_some() || is_new(mark))?;
        let is_asked_for =
            |prompt: &Prompt| options.again_since.is_some_and(|since| prompt.said_at >= since);
        typed.retain(|it| is_asked_for(&it.prompt) || is_new(it.prompt.mark));

        self.has_moved = true;
        self.open = sessions.iter().map(|it| (it.key(), (it.logs[0].stamp, Vec::new()))).collect();
        for prompts::Typed { project, prompt, may_be_sent } in typed {
            let is_old = Some(prompt.said_at) < self.since && options.history == History::None;
            if !request::is_worth_sending(&prompt) {
                self.cursor.done.insert(prompt.mark);
            } else if !may_be_sent || is_old && !is_asked_for(&prompt) {
                self.cursor.old.insert(prompt.mark);
            } else {
                // It stays due if this run does not get to it.
                self.cursor.old.remove(&prompt.mark);
                self.cursor.done.remove(&prompt.mark);
                self.open.entry(key_of(&prompt.source)).or_default().1.push(prompt.mark);
                self.due.entry(project).or_default().push(prompt);
            }
        }
        for prompts in self.due.values_mut() {
            let mut starts = HashMap::new();
            prompts.sort_by_cached_key(|it| {
                (*starts.entry(key_of(&it.source)).or_insert(it.said_at), it.source.session.clone())
            });
        }
        Ok(())
    }

    /// These prompts stay due, and are not sent now.
    pub fn leave(&mut self, marks: &BTreeSet<u64>) {
        self.due.retain(|_, prompts| {
            prompts.retain(|prompt| !marks.contains(&prompt.mark));
            !prompts.is_empty()
        });
    }

    fn leave_small_batches(&mut self) {
        self.due.retain(|_, prompts| {
            let is_due =
                prompts.len() >= BATCH_PROMPTS || time::now() - prompts[0].said_at > BATCH_AGE;
            self.waiting += if is_due { 0 } else { prompts.len() };
            is_due
        });
    }

    pub fn has_sent_any(&self) -> bool {
        !self.cursor.stamps.is_empty() && !self.cursor.done.is_empty()
    }

    /// Whether an earlier run has sent a prompt.
    pub fn was_sent(&self, mark: u64) -> bool {
        self.cursor.done.contains(&mark)
    }

    /// Whether there is old history that the user has not been told of.
    pub fn has_untold_history(&self) -> bool {
        !self.cursor.old.is_empty() && !self.cursor.has_asked
    }

    pub fn note_told(&mut self) {
        (self.cursor.has_asked, self.has_moved) = (true, true);
    }

    /// After the commit. A crash before this costs a second call, and learns nothing twice.
    pub fn save(mut self, memory: &Memory, sent: &BTreeSet<u64>) -> Result<()> {
        let local = memory.store.local();
        self.cursor.done.extend(sent);
        for (key, (stamp, marks)) in self.open {
            match marks.iter().all(|mark| sent.contains(mark)) {
                true => self.cursor.stamps.insert(key, stamp),
                false => self.cursor.stamps.remove(&key),
            };
        }
        if self.since.is_some() && (self.has_moved || !sent.is_empty()) {
            local.save_reflection_cursor(&self.cursor)?;
        }
        local.set_reflects_since(self.since)
    }
}

/// The name of its session's cursor.
pub fn key_of(source: &Source) -> String {
    let [agent, session] =
        [&source.agent, &source.session].map(|it| it.as_deref().unwrap_or_default());
    format!("{agent}/{session}")
}
