//! Traces what an agent saves to the user's words: at once, or at a later sync if the log lags.

use std::cmp::Reverse;

use chrono::TimeDelta;
use rayon::prelude::*;

use super::prompts;
use crate::error::Result;
use crate::extract::check::{self, Claim, Doubt, Grounds, Prompt, Verdict};
use crate::gate::Gate;
use crate::index::{Hits, Query};
use crate::language::stance;
use crate::local::OpenClaim;
use crate::ops::Memory;
use crate::record::{Channel, MemoryId, ProjectId, Record, Scope, Selection};
use crate::sessions::{Depth, Reader, Session};
use crate::time::{self, Time};

/// Older sessions are read only if the session index finds the quote in them.
const RECENT: TimeDelta = TimeDelta::days(7);
const MAX_RECENT: usize = 40;
const MAX_SEARCHED_FOR_OUTPUT: usize = 8;
/// A session that was written to this shortly before a save may be the one that made it.
const LIVE: TimeDelta = TimeDelta::hours(1);
/// An agent logs a prompt within this time of acting on it.
const LOG_SLACK: TimeDelta = TimeDelta::minutes(1);
const GIVEN_UP_AFTER: TimeDelta = TimeDelta::days(1);

/// Looks for the quote in the project's sessions, newest first.
pub fn trace(
    memory: &Memory,
    sessions: &[Session],
    project: &ProjectId,
    claim: &Claim,
    saved_at: Time,
) -> Result<Verdict> {
    let selection = Selection::seen_from(Scope::Project(project.clone()));
    let quote = claim.quotes.join("\n");
    let (known, indexed) = memory.index().search(&selection, |Hits { view, withdrawn }| {
        let past = memory.past(&selection, crate::ops::past::Audience::User)?;
        let indexed = past.and_then(|past| past.search(&Query::new(&quote, 5), withdrawn).ok());
        Ok((view.memories()?, indexed.unwrap_or_default()))
    })?;
    let known: Vec<Record> = known.into_iter().filter(|it| it.is_in_force(time::now())).collect();
    let mut sessions: Vec<&Session> = sessions.iter().collect();
    sessions.sort_by_key(|session| Reverse(session.modified()));
    let is_selected = |(at, session): &(usize, &Session)| {
        *at < MAX_RECENT && saved_at - session.modified() < RECENT
            || indexed
                .iter()
                .any(|hit| hit.item.provenance().source.session.as_ref() == Some(&session.id))
    };

    let mut live: Vec<&Session> = Vec::new();
    // The prompts of a session in which the quote is only a task. Another session may repeat it.
    let mut unconfirmed: Option<(Vec<Prompt>, Verdict)> = None;
    for (_, session) in sessions.into_iter().enumerate().filter(is_selected) {
        let typed = prompts::read(memory, std::slice::from_ref(session), |_| true)?.into_iter();
        let typed =
            typed.filter(|it| it.project == *project && it.prompt.said_at < saved_at + LOG_SLACK);
        let later_prompts = unconfirmed.iter().flat_map(|(prompts, _)| prompts.iter().cloned());
        let prompts: Vec<Prompt> = typed.map(|it| it.prompt).chain(later_prompts).collect();
        let tool_output = |_: &Prompt, _: bool, terms: &[String]| {
            let mut reader = Reader::new(&memory.redactor, Depth::Human);
            live.iter()
                .chain([&session])
                .map(|it| reader.tool_output_with(it, terms, &claim.text))
                .collect()
        };
        let grounds = Grounds {
            project,
            prompts: &prompts,
            known: &known,
            channel: Channel::Agent,
            tool_output: &tool_output,
        };
        match check::check(claim, &grounds) {
            Verdict::NotFound if !prompts.is_empty() && saved_at - session.modified() < LIVE => {
                live.push(session)
            }
            Verdict::NotFound => {}
            Verdict::Doubtful(_, Doubt::OneOff | Doubt::OnlyAsked) if unconfirmed.is_some() => {}
            verdict @ Verdict::Doubtful(_, Doubt::OneOff | Doubt::OnlyAsked) => {
                live.push(session);
                unconfirmed = Some((prompts, verdict));
            }
            verdict if unconfirmed.is_none() || matches!(verdict, Verdict::UsersWord(_)) => {
                return Ok(verdict);
            }
            _ => {}
        }
    }
    Ok(unconfirmed.map_or(Verdict::NotFound, |(_, verdict)| verdict))
}

/// Returns `true` if a tool's output in a recent session holds `text`. For a save whose quote is
/// missing or was not found.
pub fn is_from_tool_output(memory: &Memory, sessions: &[Session], text: &str) -> bool {
    let mut recent: Vec<&Session> = sessions.iter().collect();
    recent.retain(|session| time::now() - session.modified() < GIVEN_UP_AFTER);
    recent.sort_by_key(|session| Reverse(session.modified()));
    recent.truncate(MAX_SEARCHED_FOR_OUTPUT);
    let terms = Vec::from_iter(stance::subject_terms(text));
    recent.par_iter().any(|session| {
        let mut reader = Reader::new(&memory.redactor, Depth::Human);
        check::is_copied(text, &reader.tool_output_with(session, &terms, text))
    })
}

/// What a sync has found out about open claims.
#[derive(Default)]
pub struct Settled {
    /// Each finding, with what it is to become. `None` has it wait for review.
    findings: Vec<(Record, Option<Record>)>,
    closed: Vec<MemoryId>,
}

pub fn settle(memory: &Memory, sessions: &[Session]) -> Result<Settled> {
    let mut settled = Settled::default();
    for OpenClaim { id, project, saved_at, claim } in memory.store.local().open_claims::<Claim>() {
        let project = memory.projects()?.merged(project);
        let finding =
            memory.find(id.as_str(), &Selection::seen_from(Scope::Project(project.clone())));
        let finding = finding.ok().and_then(|it| it.into_memory()).filter(is_open);
        if let Some(finding) = finding {
            match trace(memory, sessions, &project, &claim, saved_at)? {
                Verdict::NotFound if time::now() - saved_at < GIVEN_UP_AFTER => continue,
                Verdict::UsersWord(traced) => settled.findings.push((finding, Some(traced))),
                Verdict::Doubtful(..) => settled.findings.push((finding, None)),
                Verdict::NotFound => {}
            }
        }
        settled.closed.push(id);
    }
    Ok(settled)
}

/// Whether the user has not decided about it meanwhile.
fn is_open(finding: &Record) -> bool {
    finding.provenance.is_agents_finding() && !finding.status.is_retired()
}

impl Settled {
    pub fn scopes(&self) -> impl Iterator<Item = Scope> {
        let records =
            self.findings.iter().flat_map(|(finding, traced)| [finding].into_iter().chain(traced));
        records.map(|record| record.scope.clone())
    }

    pub fn submit(&self, gate: &mut Gate) {
        for (finding, traced) in &self.findings {
            let slots = gate.slots_of(std::slice::from_ref(finding)).unwrap_or_default();
            match (slots.first().filter(|&&slot| is_open(gate.record(slot))), traced) {
                (Some(&slot), Some(traced)) => _ = gate.replace_with_traced(slot, traced.clone()),
                (Some(&slot), None) => gate.hold(slot),
                (None, _) => {}
            }
        }
    }

    /// After the commit.
    pub fn close(&self, memory: &Memory) -> Result<()> {
        self.closed.iter().try_for_each(|id| memory.store.local().close_claim(id))
    }
}
