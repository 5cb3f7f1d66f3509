//! Learns from what is new in the agents' logs.
//!
//! A run [`scan`]s the sessions that have news, and makes a [`plan`] of what their turns teach. If a
//! model is chosen, it is [`consult`]ed about the [`backlog`] of prompts.
//! None of that holds the store's lock. The plan is then applied as one commit, only shown, or kept
//! as a [`preview`]. Before a run, [`withdraw`] checks what hooks have saved, and afterwards
//! [`record`] notes what `status` is to tell. A run that learns also does the [`indexing`] of the
//! sessions, and finds [`pitfalls`] there.

mod backlog;
mod capture;
mod claims;
mod consult;
mod context;
mod indexing;
mod learn;
mod pitfalls;
mod place;
mod plan;
mod preview;
mod prompts;
mod record;
mod report;
mod retractions;
mod scan;
mod steps;
mod widespread;
mod withdraw;

use std::time::Duration;

pub use backlog::History;
pub(super) use claims::{is_from_tool_output, trace as trace_claim};
pub(super) use indexing::fill as fill_session_index;
use plan::Plan;
pub use preview::previews;
pub use report::{Report, Skip};

use super::{Memory, share, upgrade};
use crate::config::{Extractor, Pauses};
use crate::error::{Error, Result};
use crate::local::{Guarded, Lock, Preview};
use crate::models::{Host, Standalone};
use crate::panics;
use crate::time::Time;

#[derive(Clone)]
pub struct Options<'a> {
    pub mode: Mode,
    /// In place of `sync.idle`.
    pub idle: Option<Duration>,
    /// Read again whatever was said from this time on.
    pub again_since: Option<Time>,
    pub history: History,
    /// Whether nobody is waiting for it, so that a model can wait for a batch.
    pub is_background: bool,
    pub host: &'a dyn Host,
    pub progress: OnProgress<'a>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Mode {
    Learn,
    /// Only say what would be read and sent.
    ScanOnly {
        with_text: bool,
    },
    /// Only say what would change. A model is asked, and paid.
    DryRun,
    /// A dry run that is kept under a name.
    Preview(String),
    ApplyPreview(String),
    /// What it would have learned stays out.
    DiscardPreview(String),
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            mode: Mode::Learn,
            idle: None,
            again_since: None,
            history: History::None,
            is_background: false,
            host: &Standalone,
            progress: &|_, _| {},
        }
    }
}

impl<'a> Options<'a> {
    /// For a caller that knows that a session has gone idle, or a user who asks for it now.
    pub fn at_once(host: &'a dyn Host) -> Self {
        Self { idle: Some(Duration::ZERO), host, ..Self::default() }
    }
}

/// Told how many bytes of logs have been read, and of how many.
pub type OnProgress<'a> = &'a (dyn Fn(u64, u64) + Sync);

pub fn sync(memory: &Memory, options: &Options) -> Result<Report> {
    let skip = |reason| Ok(Report { skipped: Some(reason), ..Report::default() });
    if !memory.settings.enabled && !matches!(options.mode, Mode::DiscardPreview(_)) {
        return Pauses::follow(&memory.environment, false).and_then(|_| skip(Skip::Disabled));
    }
    let local = memory.store.local();
    let Some(lock) = local.try_lock(Guarded::Sync)? else { return skip(Skip::AlreadyRunning) };
    match &options.mode {
        Mode::Learn => learn_and_record(memory, options, &lock),
        Mode::ScanOnly { with_text } => estimate(memory, options, *with_text),
        Mode::DryRun => rehearse(memory, options, None),
        Mode::Preview(id) if local.preview(id).is_ok() => Err(Error::PreviewExists(id.clone())),
        Mode::Preview(id) => rehearse(memory, options, Some(id)),
        Mode::ApplyPreview(id) => {
            let apply = || settle_preview(memory, options, local.preview(id)?, |plan| plan.apply());
            memory.journaled("sync", apply, Report::summary)
        }
        Mode::DiscardPreview(id) => {
            let mut preview = local.preview(id)?;
            local.previews().iter().filter(|it| it.id != *id).for_each(|it| preview.leave_to(it));
            settle_preview(memory, options, preview, |plan| plan.discard())
        }
    }
}

/// What it would cost to send the prompts from before a model was chosen, unless there are none or
/// the user has been asked.
pub fn tokens_of_unsent_history(memory: &Memory) -> Result<Option<u64>> {
    let local = memory.store.local();
    let has_asked = local.reflects_since().is_some() && local.reflection_cursor().has_asked;
    if memory.settings.sync_extractor == Extractor::Rules || has_asked {
        return Ok(None);
    }
    let tokens = |history| {
        let mode = Mode::ScanOnly { with_text: false };
        Ok::<_, Error>(
            sync(memory, &Options { mode, history, ..Options::default() })?.estimated_tokens,
        )
    };
    Ok(Some(tokens(History::All)?.saturating_sub(tokens(History::None)?)).filter(|&it| it > 0))
}

fn learn_and_record(memory: &Memory, options: &Options, lock: &Lock) -> Result<Report> {
    let local = memory.store.local();
    let (_alive, died) = local.mark_sync_running(lock)?;
    if let Some(began) = died {
        let mut last = local.last_sync();
        // Written now, since this one may die as well.
        last.note_death(began);
        local.save_last_sync(&last)?;
    }
    let mut outcome =
        panics::contain(|| learn_and_share(memory, options)).unwrap_or(Err(Error::Panicked));
    // If that cannot be noted, the mark stays and tells of it.
    let noted = local.save_last_sync(&record::after(local.last_sync(), options, &mut outcome));
    let noted = noted.map(|()| local.unmark_own_sync());
    outcome.and_then(|report| noted.map(|()| report))
}

fn learn_and_share(memory: &Memory, options: &Options) -> Result<Report> {
    // What cannot be exchanged now is exchanged next time, and must not keep this machine from
    // learning.
    let shares = memory.settings.sync_share;
    let pulled = if shares { share::pull(memory).map(drop) } else { Ok(()) };
    let mut outcome = memory.journaled("sync", || learn(memory, options), Report::summary);
    if let Some(report) = outcome.as_mut().ok().filter(|_| shares) {
        let refuse = |outgoing: &share::Outgoing| match outgoing.personal.first() {
            Some(personal) if outgoing.first.is_none() => {
                Err(Error::PersonalDataWaits { kind: personal.kind, place: personal.place.clone() })
            }
            _ => Err(Error::Unconfirmed("the first `dsh-memory push`")),
        };
        let push = |()| share::push(memory, false, refuse).map(drop);
        report.share_failure = pulled
            .and_then(push)
            .err()
            .map(|error| memory.redactor.without_secrets(&format!("{error}; {}", error.hint())));
    }
    outcome
}

fn learn(memory: &Memory, options: &Options) -> Result<Report> {
    let (mut scan, mut report) = scan::scan(memory, options)?;
    memory.store.mend_epoch(false, &memory.redactor)?;
    withdraw::settle(memory, &mut report)?;
    retractions::withdraw_retracted(memory, &scan.retractions, &mut report)?;
    let excerpts = std::mem::take(&mut scan.excerpts);
    let indexed = indexing::update(memory, &scan.found, excerpts, !scan.is_first);
    let pitfalls = indexed.and_then(|scopes| pitfalls::find(memory, &scopes));
    // Learning does not depend on the index.
    let mut pitfalls = pitfalls.unwrap_or_else(|error| {
        report.warnings.push(format!("the session index is not up to date: {error}"));
        pitfalls::Pitfalls::default()
    });
    let is_upgrade = upgrade::is_pending(memory);
    if is_upgrade {
        pitfalls.retire_unteachable(memory)?;
    }
    let mut plan = Plan::new(memory, &scan, report)?;
    (plan.pitfalls, plan.claims) = (pitfalls, claims::settle(memory, &scan.found)?);
    let previews = previews(memory);
    preview::leave_to_previews(&mut plan, &previews);
    let waits_for_preview = !plan.left.is_empty();
    plan.reflect(options)?;
    let mut report = Report { waits_for_preview, ..plan.apply()? };
    if report.skipped.is_none() {
        report.held += widespread::offer(memory)?;
        if is_upgrade {
            upgrade::finish(memory, scan.is_first)?;
        }
    }
    memory.record_projects().map(|()| report)
}

fn estimate(memory: &Memory, options: &Options, with_text: bool) -> Result<Report> {
    let (scan, report) = scan::scan(memory, options)?;
    Plan::new(memory, &scan, report)?.estimate(options, with_text)
}

fn rehearse(memory: &Memory, options: &Options, preview: Option<&str>) -> Result<Report> {
    let (scan, report) = scan::scan(memory, options)?;
    let mut plan = Plan::new(memory, &scan, report)?;
    plan.reflect(options)?;
    let contents = preview::of(&plan);
    let report = plan.rehearse()?;
    if let Some(id) = preview
        && report.skipped.is_none()
    {
        let lines = report.changes.iter().map(|change| change.whole_line()).collect();
        memory.store.local().save_preview(&Preview {
            id: id.to_owned(),
            again_since: options.again_since,
            with_history: options.history == History::All,
            lines,
            ..contents
        })?;
    }
    Ok(report)
}

fn settle_preview(
    memory: &Memory,
    options: &Options,
    preview: Preview,
    finish: fn(Plan) -> Result<Report>,
) -> Result<Report> {
    let history = if preview.with_history { History::All } else { History::Unread };
    let options = Options {
        idle: Some(Duration::ZERO),
        again_since: preview.again_since,
        history,
        is_background: false,
        ..options.clone()
    };
    let (scan, mut report) = scan::scan(memory, &options)?;
    withdraw::settle(memory, &mut report)?;
    retractions::withdraw_retracted(memory, &scan.retractions, &mut report)?;
    let mut plan = Plan::new(memory, &scan, report)?;
    preview::replay(&preview, &mut plan, &options)?;
    let report = finish(plan)?;
    memory.store.local().discard_preview(&preview.id)?;
    Ok(report)
}
