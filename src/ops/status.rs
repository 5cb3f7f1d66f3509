//! The state of the memory at a glance: what is wrong, since when, and what to do.

use std::path::PathBuf;

use serde::Serialize;

use super::skills::Described;
use super::{Context, Memory, Target, drift, list, projects, publish, skills};
use crate::agents::{self, AnyAgent};
use crate::config::{Extractor, Settings};
use crate::environment::Environment;
use crate::error::Result;
use crate::index::Broken;
use crate::integrations::schedule;
use crate::local::{Exposure, Failure, LastSync, Spending};
use crate::problem::{Problem, Trouble};
use crate::record::Selection;
use crate::store::Held;
use crate::time::{self, Time};

/// Fewer are more likely a script's than a front end's.
const MANY_SCRIPTED: usize = 5;

#[derive(Debug, Serialize)]
pub struct Status {
    pub enabled: bool,
    /// Agents then get nothing. Unlike with the switch, what is said meanwhile is learned later.
    pub has_broken_settings: bool,
    pub root: PathBuf,
    pub connected: Vec<AnyAgent>,
    pub remote: Option<String>,
    /// The commits that the remote did not have at the last exchange.
    pub unpushed: usize,
    /// In force.
    pub memories: usize,
    pub projects: usize,
    /// The memories, skills and previews that wait for review.
    pub review: usize,
    /// Sessions that may hold something unread.
    pub pending: usize,
    pub last_sync: Option<Time>,
    pub problems: Vec<Problem>,
    /// `ok`, `off` or `degraded`.
    pub journal: &'static str,
    pub extractor: Extractor,
    /// The model that reflects, or would if it were switched on.
    pub model: String,
    /// Spent on a model today, and what may be.
    pub tokens_today: u64,
    pub tokens_per_day: usize,
    #[serde(skip)]
    pub tokens_by_day: std::collections::BTreeMap<chrono::NaiveDate, u64>,
    /// The names of the runs that are held for review.
    pub previews: Vec<String>,
    /// Credentials typed into sessions that were read lately.
    pub exposed: Vec<Exposure>,
    /// What recent syncs have warned of. In the background nobody has read their output.
    pub warnings: Vec<String>,
}

impl Status {
    pub fn state(&self) -> &'static str {
        match (self.has_broken_settings, self.enabled) {
            (true, _) => "broken",
            (_, true) => "on",
            (_, false) => "off",
        }
    }
}

/// Works with broken settings too, since that is when it is needed.
pub fn status(environment: &Environment) -> Result<Status> {
    let (context, problem) = match Context::load(environment.clone()) {
        Ok(context) => (context, None),
        Err(error) => (
            Context::with(environment.clone(), Settings { enabled: false, ..Settings::default() }),
            Some(error),
        ),
    };
    let memory = context.open()?.with_snapshot()?;
    // A skill may have been edited by hand. Whatever keeps its copy from following is reported
    // below.
    if problem.is_none() {
        publish::publish(&memory).ok();
    }
    let mut status = of(&memory)?;
    status.has_broken_settings = problem.is_some();
    let broken = problem.map(|error| Trouble::BrokenSettings { error: error.to_string() });
    status.problems.splice(..0, broken.map(Problem::from));
    Ok(status)
}

/// `memory` must have been opened [with a snapshot](Memory::with_snapshot).
pub fn of(memory: &Memory) -> Result<Status> {
    let (skills, broken) = skills::list(memory, &Target::All)?;
    let (last, mut problems) = (memory.store.local().sync_health(), Vec::new());
    let spending = memory
        .store
        .local()
        .spending()
        .map_err(|error| problems.push(error.into()))
        .unwrap_or_default();
    let held = || {
        memory
            .snapshot
            .iter()
            .try_fold(Vec::new(), |_, it| memory.store.held_files(&it.listing, &memory.redactor))
    };
    let (held, tallies) = rayon::join(held, || list::tally(memory, &Selection::All));
    let (tallies, records) =
        (tallies?, memory.index().browse(&Selection::All, |view| view.broken())?);
    problems.extend(problems_of_sync(memory, &last, &spending));
    problems.extend(problems_of_files(memory, &skills, &[records, broken].concat(), held));
    let journal = match memory.settings.journal_enabled.then(|| memory.store.local().mend_journal())
    {
        None => "off",
        Some(Ok(())) => "ok",
        Some(Err(error)) => {
            problems.push(Problem::other(
                format!("degraded: memory works, but runs are not recorded ({error})"),
                &error.hint(),
            ));
            "degraded"
        }
    };

    let cursors = memory.store.local().cursors().unwrap_or_default();
    let sessions =
        agents::find_sessions(&memory.settings.sync_sources, &memory.environment).sessions;
    let scripted = if memory.settings.capture_scripted { 0 } else { last.scripted };
    let mut warnings: Vec<String> = last.warnings.into_iter().map(|warning| warning.text).collect();
    if scripted >= MANY_SCRIPTED {
        warnings.push(format!(
            "{scripted} prompts of scripted runs (headless DSH, claude -p, an SDK, codex exec) were passed over; if you typed them, run \
             `dsh-memory config set capture.scripted true`, then `dsh-memory sync --all`"
        ));
    }
    warnings.extend(drift::list_warnings(memory));
    warnings.extend(projects::suggestions(memory)?);
    let waiting_skills = skills.iter().filter(|skill| skill.item.status().awaits_review()).count();
    let remote = memory.store.remote()?;
    let previews = memory.store.local().previews();
    Ok(Status {
        enabled: memory.settings.enabled,
        has_broken_settings: false,
        root: memory.store.root().to_owned(),
        connected: agents::ALL
            .iter()
            .copied()
            .filter(|it| it.is_connected(&memory.environment))
            .collect(),
        unpushed: if remote.is_some() { memory.store.unpushed()? } else { 0 },
        remote: remote.map(|url| memory.redactor.without_secrets(&url)),
        memories: tallies.values().map(|tally| tally.in_force).sum(),
        projects: tallies
            .iter()
            .filter(|(scope, tally)| scope.project().is_some() && tally.in_force > 0)
            .count(),
        review: waiting_skills
            + previews.len()
            + memory.store.unshared()?.len()
            + tallies.values().map(|tally| tally.waiting).sum::<usize>(),
        pending: sessions
            .iter()
            .filter(|session| session.has_news(cursors.get(&session.key())))
            .count(),
        last_sync: last.finished,
        problems,
        journal,
        extractor: memory.settings.sync_extractor,
        model: memory.settings.model_title(),
        tokens_today: spending.today(),
        tokens_per_day: memory.settings.model_max_tokens_per_day,
        tokens_by_day: spending.tokens,
        previews: previews.into_iter().map(|preview| preview.id).collect(),
        exposed: last.exposed,
        warnings,
    })
}

fn problems_of_sync(memory: &Memory, last: &LastSync, spending: &Spending) -> Vec<Problem> {
    let mut problems = Vec::new();
    if let Some(error) = &last.error {
        problems.push(Trouble::SyncFails { error: error.text.clone() }.since(error.since));
    }
    problems.extend(last.failed.iter().map(Failure::problem));
    problems.extend(last.capped.clone().map(|cap| Trouble::Capped { cap }.into()));
    for (session, failures) in
        spending.failures.iter().filter(|_| memory.settings.sync_extractor != Extractor::Rules)
    {
        if let Some(until) = failures.backs_off_until() {
            let trouble = Trouble::BackingOff {
                session: session.clone(),
                until: time::format(until),
                failures: failures.count,
                reason: failures.reason.clone(),
            };
            problems.push(trouble.since(failures.last));
        }
    }
    // A sync that is switched off, or fails, is not also overdue.
    let last_run = if memory.settings.enabled && last.error.is_none() {
        last.finished
    } else {
        Some(time::now())
    };
    let faults = agents::ALL.iter().filter_map(|agent| agent.fault(&memory.environment));
    let faults = faults.chain(schedule::fault(&memory.environment, last_run));
    problems.extend(faults);

    problems
}

fn problems_of_files(
    memory: &Memory,
    skills: &[Described],
    broken: &[Broken],
    held: Result<Vec<Held>>,
) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (skill, place) in
        skills.iter().flat_map(|skill| skill.blocked.iter().map(move |place| (skill, place)))
    {
        problems.push(
            Trouble::SkillUnpublished {
                name: skill.name.clone(),
                place: place.display().to_string(),
            }
            .into(),
        );
    }
    for Broken { path, reason, since } in broken.iter().cloned() {
        problems.push(Trouble::BrokenFile { path, reason }.since(since));
    }
    match held {
        Ok(held) => problems.extend(held.into_iter().map(|Held { path, reason, since }| {
            Trouble::UncommittedFile { path: memory.redactor.redact(&path).to_string(), reason }
                .since(since)
        })),
        Err(error) => problems.push(error.into()),
    }

    problems
}
