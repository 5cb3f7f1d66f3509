//! Asks a model about the backlog, a project at a time and within the caps.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use chrono::TimeDelta;

use super::backlog::{Backlog, key_of};
use super::{Report, context};
use crate::error::{Error, Result};
use crate::extract::check::{Grounds, Prompt};
use crate::extract::model::MAX_ANSWER_TOKENS;
use crate::extract::model::answer::{self, Answered};
use crate::extract::model::request::{self, Request};
use crate::local::{self, Failures, Spending};
use crate::models::{Answer, Failure, Model, Question, estimate_tokens};
use crate::ops::{Context, Memory};
use crate::record::{Channel, ProjectId, Proposal};
use crate::sessions::{Depth, Reader, Session};
use crate::{panics, text, time};

/// A call is not worth making with less room for its answer.
const MIN_ANSWER_TOKENS: u64 = 400;
/// Then it is the model that fails, not the prompts.
const MAX_FAILURES_IN_A_ROW: usize = 5;
/// Known memories and earlier prompts each get this part of a request.
const CONTEXT_PARTS: u64 = 7;

#[derive(Default)]
pub struct Consulted {
    pub proposals: Vec<Proposal>,
    /// The marks of the prompts that the model has read.
    pub sent: BTreeSet<u64>,
}

struct Consultation<'a> {
    memory: &'a Memory,
    backlog: &'a Backlog,
    sessions: &'a [Session],
    /// `None` only makes the requests.
    model: Option<&'a dyn Model>,
    spending: Spending,
    report: &'a mut Report,
    consulted: Consulted,
    failures_in_a_row: usize,
    has_stopped: bool,
}

pub fn consult(
    memory: &Memory,
    model: Option<&dyn Model>,
    backlog: &Backlog,
    sessions: &[Session],
    report: &mut Report,
) -> Result<Consulted> {
    let spending = memory.store.local().spending()?;
    let mut projects: Vec<_> = backlog.due.iter().collect();
    // One that has failed goes last, so that it cannot use up the cap for the others.
    projects.sort_by_key(|(project, prompts)| {
        let failures = spending.failures.get(project.as_str()).map_or(0, |failures| failures.count);
        (failures, Reverse(prompts.iter().map(|prompt| prompt.said_at).max()))
    });
    let paused_until =
        spending.paused_until.filter(|&until| until > time::now() && model.is_some());
    report.warnings.extend(paused_until.map(|until| {
        format!(
            "no call is made until {}: the provider has asked not to be called, or the \
             record of spending was lost",
            time::format(until)
        )
    }));
    let (consulted, has_stopped) = (Consulted::default(), paused_until.is_some());
    let mut consultation = Consultation {
        memory,
        backlog,
        sessions,
        model,
        spending,
        report,
        consulted,
        failures_in_a_row: 0,
        has_stopped,
    };
    projects
        .into_iter()
        .try_for_each(|(project, prompts)| consultation.project(project, prompts))?;
    Ok(consultation.consulted)
}

/// Counts the prompts that were read, and the sessions that have some left.
pub fn count(backlog: &Backlog, consulted: &Consulted, report: &mut Report) {
    let left =
        backlog.due.values().flatten().filter(|prompt| !consulted.sent.contains(&prompt.mark));
    let sessions: HashSet<String> = left.map(|prompt| key_of(&prompt.source)).collect();
    report.pending = report.pending.max(sessions.len());
    (report.reflected, report.awaiting_batch) = (consulted.sent.len(), backlog.waiting);
}

fn log_of<'a>(prompt: &Prompt, sessions: &'a [Session]) -> Option<&'a Session> {
    sessions.iter().find(|session| session.key() == key_of(&prompt.source))
}

impl Consultation<'_> {
    /// A part that fails is left, and the next is tried.
    fn project(&mut self, project: &ProjectId, mut prompts: &[Prompt]) -> Result<()> {
        let earlier_failures = self.spending.failures.get(project.as_str()).cloned();
        if self.model.is_some()
            && earlier_failures.as_ref().and_then(Failures::backs_off_until).is_some()
        {
            return Ok(());
        }
        // Ever smaller parts single out a prompt on which the model fails.
        let halvings = earlier_failures.as_ref().map_or(0, |it| it.count.saturating_sub(1).min(12));
        let mut failed = None;
        while !prompts.is_empty() && !self.has_stopped {
            let size = self.request_tokens().saturating_sub(request::overhead());
            let room = size - 2 * size / CONTEXT_PARTS;
            let count = request::fitting(prompts, room).div_ceil(1 << halvings);
            let (part, rest) = prompts.split_at(count);
            match self.part(project, part, size / CONTEXT_PARTS)? {
                Err(Failure { fits: Some(fits), reason, .. })
                    if count > 1 && fits < self.request_tokens() =>
                {
                    self.report
                        .warnings
                        .push(format!("{reason}; from now on, requests are smaller"));
                    self.spending.request_tokens = Some(fits);
                    continue;
                }
                Err(failure) => failed = Some(self.note_failure(&part[0], failure)),
                Ok(()) => {}
            }
            prompts = rest;
        }
        if self.model.is_none() {
            return Ok(());
        } else if let Some(reason) = failed {
            let count = earlier_failures.map_or(0, |failures| failures.count) + 1;
            self.spending
                .failures
                .insert(project.to_string(), Failures { count, last: time::now(), reason });
        } else if !self.has_stopped {
            self.spending.failures.remove(project.as_str());
        }
        self.memory.store.local().save_spending(&self.spending)
    }

    /// Whatever the caps are, one request fits them.
    fn request_tokens(&self) -> u64 {
        let settings = &self.memory.settings;
        let cap = settings.model_max_tokens_per_run.min(settings.model_max_tokens_per_day) as u64;
        let size =
            (settings.model_request_tokens as u64).min(cap.saturating_sub(MIN_ANSWER_TOKENS));
        size.min(self.spending.request_tokens.unwrap_or(size))
    }

    /// One request, unless a cap stops it.
    fn part(
        &mut self,
        project: &ProjectId,
        prompts: &[Prompt],
        context_tokens: u64,
    ) -> Result<Result<(), Failure>> {
        let (memory, sessions) = (self.memory, self.sessions);
        let known = context::known(memory, project, prompts, &self.consulted.proposals)?;
        let earlier_tokens =
            context_tokens.min(prompts.iter().map(request::tokens_of).sum::<u64>() / 2 + 200);
        let earlier =
            context::earlier(memory, self.backlog, sessions, project, prompts, earlier_tokens)?;
        let request = Request::new(project.name(), known, context_tokens, &earlier, prompts);
        let Some(model) = self.model else {
            self.report.estimated_tokens += estimate_tokens(&request.text);
            self.report.requests.iter_mut().for_each(|all| all.push(request.text.clone()));
            return Ok(Ok(()));
        };
        let Some(answer) = self.call(model, &request.text)? else { return Ok(Ok(())) };

        // The model has seen no tool output but what a reply took from it.
        let tool_output = |prompt: &Prompt, approves: bool, terms: &[String]| {
            let session = log_of(prompt, sessions).filter(|_| approves);
            let mut reader = Reader::new(&memory.redactor, Depth::Human);
            session.map(|it| reader.tool_output_with(it, terms, &prompt.own)).unwrap_or_default()
        };
        let all = [&earlier, prompts].concat();
        let grounds = Grounds {
            project,
            prompts: &all,
            known: &request.known,
            channel: Channel::Model,
            tool_output: &tool_output,
        };
        let answered = answer.and_then(|answer| {
            let answered = panics::contain(|| answer::read(&answer.text, &grounds));
            Ok(answered.unwrap_or_else(|| Err(Error::Panicked.to_string()))?)
        });
        Ok(answered.map(|Answered { proposals, dropped }| {
            self.failures_in_a_row = 0;
            self.report.dropped += dropped;
            self.consulted.proposals.extend(proposals);
            self.consulted.sent.extend(prompts.iter().map(|prompt| prompt.mark));
        }))
    }

    /// `None` if a cap has been reached, or the user has changed their mind.
    fn call(&mut self, model: &dyn Model, text: &str) -> Result<Option<Result<Answer, Failure>>> {
        let (settings, local, asked) =
            (&self.memory.settings, self.memory.store.local(), estimate_tokens(text));
        let left_today =
            (settings.model_max_tokens_per_day as u64).saturating_sub(self.spending.today());
        let left = left_today
            .min((settings.model_max_tokens_per_run as u64).saturating_sub(self.report.tokens));
        let is_capped = asked + MIN_ANSWER_TOKENS > left;
        if is_capped || !is_still_on(self.memory) {
            let cap = if left == left_today {
                "model.max_tokens_per_day"
            } else {
                "model.max_tokens_per_run"
            };
            (self.report.capped, self.has_stopped) = (is_capped.then_some(cap), true);
            return Ok(None);
        }

        // Charged in full beforehand, so that a crash during the call cannot hide it.
        let max_tokens = MAX_ANSWER_TOKENS.min(left - asked).min(self.request_tokens().max(2000));
        self.spending.charge(asked + max_tokens, 0);
        local.save_spending(&self.spending)?;
        let answer = model.ask(&Question { text, max_tokens, timeout: settings.model_timeout.0 });
        let tokens = match &answer {
            Ok(answer) => answer.tokens.unwrap_or(asked + estimate_tokens(&answer.text)),
            Err(failure) => failure.tokens.unwrap_or(asked),
        };
        self.spending.charge(tokens, asked + max_tokens);
        self.report.tokens = self.report.tokens.saturating_add(tokens);
        self.report.estimated_tokens += asked;
        local.save_spending(&self.spending)?;
        Ok(Some(answer))
    }

    /// Returns its reason, fit to be shown.
    fn note_failure(&mut self, first: &Prompt, failure: Failure) -> String {
        let (now, reason) =
            (time::now(), text::headline(&self.memory.redactor.redact(&failure.reason), 300));
        self.spending.paused_until = failure
            .pause
            .and_then(|pause| Some(now + TimeDelta::from_std(pause).ok()?.min(TimeDelta::days(1))));
        self.failures_in_a_row += 1;
        self.has_stopped = self.failures_in_a_row >= MAX_FAILURES_IN_A_ROW
            || self.spending.paused_until > Some(now);
        if self.failures_in_a_row == MAX_FAILURES_IN_A_ROW {
            self.report.warnings.push(format!(
                "the model has failed {MAX_FAILURES_IN_A_ROW} times in a row; the rest stays pending"
            ));
        }
        self.report.failed.extend(failure_at(first, self.sessions, reason.clone()));
        reason
    }
}

/// It names the log of the first prompt that was not read.
pub fn failure_at(prompt: &Prompt, sessions: &[Session], reason: String) -> Option<local::Failure> {
    let log = &log_of(prompt, sessions)?.logs[0].path;
    Some(local::Failure { by_model: true, ..local::Failure::new(log, reason) })
}

/// Whether the settings, read again, still allow what they did when this run began.
pub fn is_still_on(memory: &Memory) -> bool {
    let allowed = |settings: &crate::config::Settings| {
        serde_json::json!((
            settings.enabled,
            &settings.exclude,
            &settings.model_exclude,
            settings.sync_extractor
        ))
    };
    Context::load(memory.environment.clone())
        .is_ok_and(|now| allowed(&now.settings) == allowed(&memory.settings))
}
