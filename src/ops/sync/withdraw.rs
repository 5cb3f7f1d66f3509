//! Takes back what a hook saved from a prompt that no person typed. Only the log can tell a timer's
//! prompt from theirs.

use chrono::TimeDelta;

use super::Report;
use crate::error::{Error, Result};
use crate::extract::rules::{self, CaptureOptions};
use crate::local::Provisional;
use crate::ops::{Memory, undo};
use crate::record::{ProjectId, Source};
use crate::sessions::{Depth, Message, Reader, Role, Session};
use crate::store::Action;
use crate::{agents, panics, time};

/// An agent logs a prompt within this time of calling its hook, before or after.
const LOG_SLACK: TimeDelta = TimeDelta::minutes(1);
/// A prompt that no log has shown by then counts as the user's.
const GIVEN_UP_AFTER: TimeDelta = TimeDelta::days(7);

enum Author {
    Person,
    Program,
    Unknown,
}

/// Settles each provisional save whose prompt is in its log by now. The newest goes first, so that
/// a timer's repeats are taken back in turn.
pub fn settle(memory: &Memory, report: &mut Report) -> Result<()> {
    let (local, now) = (memory.store.local(), time::now());
    for save in local.provisional() {
        let session = session_of(memory, &save)
            .filter(|it| save.checked_at.is_none_or(|at| it.modified() >= at - LOG_SLACK));
        let author = session
            .as_ref()
            .and_then(|session| panics::contain(|| author_of(memory, &save, session)));
        match author.unwrap_or(Author::Unknown) {
            Author::Program => withdraw(memory, &save, report)?,
            Author::Unknown if now - save.saved_at < GIVEN_UP_AFTER => {
                if session.is_some() {
                    local.save_provisional(&Provisional { checked_at: Some(now), ..save })?;
                }
                continue;
            }
            Author::Person | Author::Unknown => {}
        }
        local.remove_provisional(&save)?;
    }
    Ok(())
}

fn session_of(memory: &Memory, save: &Provisional) -> Option<Session> {
    save.log.as_deref().and_then(|log| agents::session_at(log).ok()).or_else(|| {
        let agent = agents::named(&save.agent).ok()?;
        agents::find_sessions(&[agent], &memory.environment)
            .sessions
            .into_iter()
            .find(|session| session.id == save.session)
    })
}

fn author_of(memory: &Memory, save: &Provisional, session: &Session) -> Author {
    let reading =
        Reader::new(&memory.redactor, Depth::Human).with_machine_prompts().read_all(session);
    let asks_the_same = |prompt: &&Message| {
        let findings = rules::read(
            &prompt.text,
            prompt.time,
            CaptureOptions::EXPLICIT,
            &ProjectId::unplaced(""),
            &Source::default(),
        );
        findings.digests().iter().any(|digest| save.statements.contains(digest))
    };
    let prompts = reading.turns.iter().flat_map(|turn| &turn.messages);
    let candidates =
        prompts.filter(|prompt| prompt.time <= save.saved_at + LOG_SLACK).filter(asks_the_same);
    match candidates.min_by_key(|prompt| (prompt.time - save.saved_at).abs()) {
        None => Author::Unknown,
        Some(prompt)
            if prompt.role != Role::Human
                || prompt.is_scripted && !memory.settings.capture_scripted =>
        {
            Author::Program
        }
        // The user said the same earlier, and this prompt is not in the log yet.
        Some(prompt) if prompt.time < save.saved_at - LOG_SLACK => Author::Unknown,
        Some(_) => Author::Person,
    }
}

fn withdraw(memory: &Memory, save: &Provisional, report: &mut Report) -> Result<()> {
    let undone = match undo::withdraw(memory, &save.commit) {
        // History has been rewritten since.
        Err(Error::UnknownCommit(_)) => return Ok(()),
        undone => undone?,
    };
    let Some(commit) = undone.commit else { return Ok(()) };
    report.withdrawn +=
        undone.changes.iter().filter(|change| change.action() == Action::Removed).count();
    report.warnings.push(format!(
        "no person typed a prompt that a hook saved from in session {}, so that change \
         was withdrawn (commit {})",
        save.session,
        commit.short()
    ));
    Ok(())
}
