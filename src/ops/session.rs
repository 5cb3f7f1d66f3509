//! What a running session is given: one operation from its events to our replies, for hooks and the
//! plugin alike.

use chrono::TimeDelta;

use super::block::Given;
use super::notice::Notice;
use super::recall::{self, Request};
use super::{Caller, Door, Memory, announce, brief, corrections, requests, review, upgrade};
use crate::config::Pauses;
use crate::error::Result;
use crate::index::View;
use crate::language::Authored;
use crate::local::{Conversation, FrozenBrief, GivenTexts, Use};
use crate::record::Record;
use crate::time::{self, Time};

/// By then the provider's prompt cache has gone, and a fresh brief costs nothing.
const FROZEN_FOR: TimeDelta = TimeDelta::hours(12);
/// Of a hook's context, as its agent measures that.
const HOOK_LIMIT: usize = 9_900;
const NEWS_CHARS: usize = 1000;
/// What a prompt's recall leaves of that limit, for news, corrections and advice.
const RESERVED: usize = 4 * NEWS_CHARS + 1500;

pub enum Event {
    /// The agent has nothing from us: the session is new, or has been compacted or cleared.
    Start,
    /// It still has what it was given.
    Resume,
    /// It asks for its brief again, as DSH does for each turn.
    Continue,
    /// After `deadline` nobody waits for the recall, so it is not noted as given.
    Prompt { text: String, deadline: Option<Time> },
}

/// The replies to one event come one by one, so that a door can answer with what it has when its
/// time is up.
pub enum Reply {
    /// A new brief is about to be frozen, so a sync under way is worth a short wait.
    AwaitSync,
    /// For the model. It may be empty.
    Context(String),
    /// The same, with the number of memories in it.
    Recalled(String, usize),
    Notices(Vec<Notice>),
    StartSync,
    /// What it was given with earlier prompts is to be taken back, if the agent can do that.
    Withdraw,
}

pub fn respond(
    memory: &Memory,
    caller: &Caller,
    event: Event,
    reply: &mut dyn FnMut(Reply),
) -> Result<()> {
    // A switch that was moved by hand is noted now, since no sync may run before it is moved back.
    Pauses::follow(&memory.environment, memory.settings.enabled)?;
    if !memory.settings.enabled {
        reply(Reply::Withdraw);
        return Ok(());
    }
    let key = caller.session.as_deref().unwrap_or_default();
    let conversation = memory.store.local().conversation(key);
    let given = memory.store.local().given_texts(key);
    let saved = (conversation.clone(), given.clone());
    let mut session = Session { memory, caller, key, conversation, given, saved };
    match event {
        Event::Prompt { text, deadline } => match Authored::read(&text) {
            Authored::Withdrawal => {
                let commit = session.conversation.previous_save.take();
                session.save();
                reply(Reply::Notices(requests::undo_save(memory, caller, commit)?));
                Ok(())
            }
            message => message.typed().map_or(Ok(()), |it| session.answer(&it, deadline, reply)),
        },
        opening => session.open(&opening, reply),
    }
}

struct Session<'a> {
    memory: &'a Memory,
    caller: &'a Caller,
    key: &'a str,
    conversation: Conversation,
    given: GivenTexts,
    /// Both, as they were when the event began.
    saved: (Conversation, GivenTexts),
}

impl Session<'_> {
    fn open(&mut self, event: &Event, reply: &mut dyn FnMut(Reply)) -> Result<()> {
        let is_briefed = self.conversation.brief.is_some();
        let context = match event {
            Event::Resume if is_briefed => self.news(|_| true)?,
            Event::Continue => self.frozen_brief(reply)?,
            _ => {
                let Conversation { greeted, warned, .. } = self.conversation;
                self.conversation = Conversation { greeted, warned, ..Conversation::default() };
                self.given.clear();
                self.frozen_brief(reply)?
            }
        };
        if matches!(event, Event::Continue) {
            self.save();
            reply(Reply::Context(context));
            return Ok(());
        }
        // Before a new sync hides how the last one ended.
        let trouble = self
            .sync_trouble()
            .filter(|_| self.memory.serves(&self.caller.target()).unwrap_or(false));
        self.conversation.warned |= trouble.is_some();
        self.save();
        reply(Reply::Context(context));
        // DSH shows a notice only with a prompt.
        let news =
            if matches!(self.caller.door, Door::Hook { .. }) { self.announcement()? } else { None };
        reply(Reply::Notices(news.into_iter().chain(trouble).collect()));
        self.memory.store.local().prune_conversations();
        reply(Reply::StartSync);
        Ok(())
    }

    fn answer(
        &mut self,
        prompt: &str,
        deadline: Option<Time>,
        reply: &mut dyn FnMut(Reply),
    ) -> Result<()> {
        let is_first = !self.conversation.greeted;
        // A hook gave its brief before the sync that it set off had finished.
        if is_first
            && self.conversation.brief.is_some()
            && matches!(self.caller.door, Door::Hook { .. })
        {
            reply(Reply::Context(self.news(|record| record.provenance.source.turn.is_some())?));
        }
        let recall = |budget| {
            let known = &self.conversation.briefed | &self.conversation.recalled;
            let request = Request {
                prompt,
                budget: Some(budget),
                known,
                session: self.caller.session.as_deref(),
                given: self.given.clone(),
            };
            recall::recall(self.memory, &self.caller.target(), &request)
        };
        let recalled =
            self.fitting(self.memory.settings.recall_max_chars, RESERVED, recall, |it| &it.block)?;
        if recalled.near_misses.is_none() || !recalled.corrections.is_empty() {
            reply(Reply::Withdraw);
        }
        if recalled.near_misses.is_none() {
            return Ok(());
        }
        let notices = if is_first { self.greeting()? } else { Vec::new() };
        self.conversation.greeted = true;
        self.conversation.previous_save = None;
        self.conversation
            .recalled
            .extend(recalled.records.iter().map(|given| given.judged.hit.item.id().clone()));
        self.conversation.recalled.extend(recalled.pointer.map(|pointer| pointer.id));
        let corrected = corrections::tell(recalled.corrections, &mut self.given);
        corrections::note(
            &mut self.given,
            recalled.records.iter().filter_map(|it| it.judged.hit.item.memory()),
        );
        if deadline.is_none_or(|deadline| time::now() < deadline) {
            self.save();
        }
        reply(Reply::Notices(notices));
        let block = format!("{corrected}\n{}", recalled.block).trim().to_owned();
        reply(Reply::Recalled(block, recalled.records.len()));

        let (notices, commit) = requests::carry_out(self.memory, self.caller, prompt)
            .unwrap_or_else(|error| (vec![Notice::NotSavedYet { error: error.to_string() }], None));
        if let Some(commit) = commit {
            let local = self.memory.store.local();
            let previous_save = Some(commit.to_string());
            local.save_conversation(
                self.key,
                &Conversation { previous_save, ..local.conversation(self.key) },
            );
        }
        reply(Reply::Notices(notices));
        Ok(())
    }

    /// It stays word for word as it was first given, so that the prompt cache holds, unless a memory
    /// in it has changed, or an older one has come back.
    fn frozen_brief(&mut self, reply: &mut dyn FnMut(Reply)) -> Result<String> {
        let Some((selection, place)) = self.memory.for_agent(&self.caller.target())? else {
            return Ok(String::new());
        };
        let project = place.map(|place| place.project);
        if self.conversation.brief.is_none() {
            reply(Reply::AwaitSync);
        }
        let head = self.memory.store.head()?;
        let is_valid =
            |it: &FrozenBrief| it.project == project && time::now() - it.made_at < FROZEN_FOR;
        let frozen = self.conversation.brief.clone().filter(is_valid);
        if let Some(frozen) = frozen.as_ref().filter(|it| it.head == head) {
            return Ok(frozen.block.clone());
        }
        let fresh = self.fresh_brief()?;
        if let Some(frozen) = frozen {
            let is_back = |it: &Record| {
                it.created_at < frozen.made_at && !self.conversation.briefed.contains(&it.id)
            };
            let changed = |view: &View| corrections::find(view, &self.given);
            if !self.memory.index().browse(&selection, changed)?.is_empty() {
                // They are withdrawn with this turn's prompt.
                self.conversation.recalled.clear();
            } else if !fresh.records.iter().any(is_back) {
                self.conversation.brief = Some(FrozenBrief { head, ..frozen.clone() });
                return Ok(frozen.block);
            }
        }
        self.note_briefed(&fresh.records);
        self.conversation.briefed = fresh.records.into_iter().map(|record| record.id).collect();
        let (block, made_at) = (fresh.block.clone(), time::now());
        self.conversation.brief = Some(FrozenBrief { block, project, made_at, head });
        Ok(fresh.block)
    }

    /// What a fresh brief has that the session has not been given, of the memories that are
    /// `wanted`.
    fn news(&mut self, wanted: fn(&Record) -> bool) -> Result<String> {
        let Conversation { briefed, recalled, .. } = &self.conversation;
        let mut news = self.fresh_brief()?.records;
        news.retain(|record| {
            wanted(record) && !briefed.contains(&record.id) && !recalled.contains(&record.id)
        });
        let news = brief::addition(self.memory, news, NEWS_CHARS)?;
        self.note_briefed(&news.records);
        self.conversation.briefed.extend(news.records.into_iter().map(|record| record.id));
        Ok(news.block)
    }

    /// One that the session has had in other words is still to be corrected.
    fn note_briefed(&mut self, records: &[Record]) {
        let new: Vec<_> = records.iter().filter(|it| !self.given.contains_key(&it.id)).collect();
        corrections::note(&mut self.given, new);
    }

    /// No person reads a script's session.
    fn announcement(&self) -> Result<Option<Notice>> {
        match self.caller.is_scripted {
            true => Ok(None),
            false => announce::since_last_session(self.memory, &self.caller.target()),
        }
    }

    fn fresh_brief(&self) -> Result<Given<Record>> {
        let make = |budget| {
            brief::brief(
                self.memory,
                &self.caller.target(),
                Some(budget),
                self.caller.session.as_deref(),
            )
        };
        self.fitting(self.memory.settings.brief_max_chars, 0, make, |it| &it.block)
    }

    /// Makes a block within a budget, which is lowered until the agent takes it with some room to
    /// spare.
    fn fitting<T>(
        &self,
        mut budget: usize,
        spare: usize,
        make: impl Fn(usize) -> Result<T>,
        block: fn(&T) -> &str,
    ) -> Result<T> {
        loop {
            let made = make(budget)?;
            match self.caller.door {
                Door::Hook { hook, .. } if hook.measure(block(&made)) + spare > HOOK_LIMIT => {
                    budget = block(&made).chars().count().min(12_000) * 7 / 8
                }
                _ => return Ok(made),
            }
        }
    }

    /// What the user should know as they begin.
    fn greeting(&self) -> Result<Vec<Notice>> {
        let waiting = review::count(self.memory, &self.caller.target())?;
        let review = (waiting > 0).then_some(Notice::ReviewWaits { count: waiting });
        let indexed = !self.caller.is_scripted && self.memory.take_index_announcement();
        let indexed = indexed.then_some(Notice::SessionsIndexed);
        let stale = if self.caller.is_scripted { None } else { upgrade::take_notice(self.memory)? };
        Ok(self
            .announcement()?
            .into_iter()
            .chain(review)
            .chain(self.sync_trouble())
            .chain(indexed)
            .chain(stale)
            .collect())
    }

    fn sync_trouble(&self) -> Option<Notice> {
        let last = self.memory.store.local().sync_health();
        let since = last.error.map(|error| error.since).or(last
            .failed
            .iter()
            .map(|failure| failure.since)
            .min());
        let since = since.filter(|_| !self.conversation.warned)?;
        Some(Notice::SyncFails { since: time::day(since) })
    }

    /// Notes what has been given since the event began.
    fn save(&self) {
        let (local, now, before) = (self.memory.store.local(), &self.conversation, &self.saved.0);
        if self.given != self.saved.1 {
            local.save_given_texts(self.key, &self.given);
        }
        if now != before {
            local.save_conversation(self.key, now);
            let made_at = |it: &Conversation| it.brief.as_ref().map(|brief| brief.made_at);
            let is_new_brief = made_at(now) != made_at(before);
            local.note_uses(
                Use::Brief,
                now.briefed.iter().filter(|id| is_new_brief || !before.briefed.contains(id)),
            );
            local.note_uses(Use::Recall, now.recalled.difference(&before.recalled));
        }
    }
}
