//! What an action has really done, for the doors that speak the user's language: the dashboard,
//! DSH's Settings and `/memory`.

use serde::Serialize;

use super::clear::Cleared;
use super::sync::{Report, Skip};
use super::undo::{APPROVAL_OF, Undone};
use super::{Changed, Memory};
use crate::gate::{Decision, Hold};
use crate::local::Failure;
use crate::messages::{Language, Message};
use crate::problem::Problem;
use crate::record::{Item, Status, UNSHARED_REF};
use crate::store::{Action, Change};

const MAX_NAMED: usize = 5;

#[derive(Debug, Clone, Default)]
pub struct Receipt {
    pub lines: Vec<Done>,
    /// What `undo` takes to reverse it.
    pub undo: Option<String>,
    /// Whether it fell short of what was asked.
    pub is_partial: bool,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Done {
    Saved,
    Known,
    Kept,
    Archived,
    Restored,
    Approved,
    Coexists,
    Rejected,
    Nothing,
    /// What it would change is not what was shown.
    Outdated,
    Waits(Hold),
    /// A later memory on its subject stands.
    Overruled,
    Expired,
    Changed(Box<Change>),
    More {
        count: usize,
    },
    Undone,
    UndoneAlready,
    NotUndone {
        count: usize,
    },
    Unapproved(String),
    Cleared {
        count: usize,
    },
    Left {
        path: String,
        reason: String,
    },
    Learned {
        count: usize,
    },
    Held {
        count: usize,
    },
    Off,
    Running,
    Capped(&'static str),
    WaitsForPreview,
    Failed(Problem),
    Discarded,
}

impl Message for Done {
    const PREFIX: &str = "done";

    fn in_language(&self, language: Language) -> String {
        let (id, mut arguments) = self.parts();
        match self {
            Self::Waits(hold) => arguments["value"] = hold.in_language(language).into(),
            Self::Failed(it) => arguments["message"] = it.in_language(language).message.into(),
            Self::Changed(change) => {
                arguments["action"] = change.action().in_language(language).into();
                arguments["text"] = change.words(language).into();
            }
            _ => {}
        }
        language.format(&id, &arguments)
    }
}

impl Receipt {
    pub fn in_language(&self, language: Language) -> Vec<String> {
        self.lines.iter().map(|line| line.in_language(language)).collect()
    }

    /// `meant` is said only if it came about.
    pub fn of_change(meant: Done, changed: &Changed) -> Self {
        let aimed_at = changed.records.first();
        let removes = matches!(meant, Done::Archived | Done::Rejected);
        let shortfall = aimed_at.filter(|_| !removes).and_then(shortfall_of);
        let is_local =
            aimed_at.is_some_and(|it| it.is_skill() || it.path().starts_with(UNSHARED_REF));
        let is_nothing = changed.commit.is_none() && !is_local && !matches!(meant, Done::Known);
        let is_partial = shortfall.is_some();
        let mut lines = vec![shortfall.unwrap_or(if is_nothing { Done::Nothing } else { meant })];
        let retires = |it: &&Change| matches!(it.action(), Action::Superseded | Action::Archived);
        lines.extend(named(changed.changes.iter().filter(retires)));
        let approved = aimed_at.filter(|it| it.is_skill() && it.status() == Status::Active);
        let approval = approved.map(|skill| format!("{APPROVAL_OF}{}", skill.id()));
        Self { lines, undo: changed.commit.map(|it| it.to_string()).or(approval), is_partial }
    }

    pub fn of_decision(decision: Decision, changed: &Changed) -> Self {
        let meant = match decision {
            Decision::Approve | Decision::Replace => Done::Approved,
            Decision::Coexist => Done::Coexists,
            Decision::Reject => Done::Rejected,
        };
        Self::of_change(meant, changed)
    }

    pub fn of_undo(undone: &Undone) -> Self {
        let count = undone.skipped.len();
        let mut lines = match (&undone.unapproved, undone.commit) {
            (Some(name), _) => vec![Done::Unapproved(name.clone())],
            (None, Some(_)) => [Done::Undone].into_iter().chain(named(&undone.changes)).collect(),
            (None, None) => Vec::from_iter((count == 0).then_some(Done::UndoneAlready)),
        };
        lines.extend((count > 0).then_some(Done::NotUndone { count }));
        Self { lines, undo: None, is_partial: count > 0 }
    }

    pub fn of_clear(memory: &Memory, cleared: &Cleared) -> Self {
        let count = cleared.cleared;
        let mut lines = vec![cleared.commit.map_or(Done::Nothing, |_| Done::Cleared { count })];
        lines.extend(first_of(cleared.left.iter().map(|file| Done::Left {
            path: memory.redactor.redact(&file.path).to_string(),
            reason: file.reason.clone(),
        })));
        let undo = cleared.commit.map(|commit| commit.to_string());
        Self { lines, undo, is_partial: !cleared.left.is_empty() }
    }

    pub fn of_sync(report: &Report) -> Self {
        if let Some(skip) = report.skipped {
            let line = if skip == Skip::Disabled { Done::Off } else { Done::Running };
            return Self { lines: vec![line], undo: None, is_partial: true };
        }
        let shared = report.share_failure.iter().map(|error| Problem::other(error.clone(), ""));
        let mut faults =
            first_of(report.failed.iter().map(Failure::problem).chain(shared).map(Done::Failed));
        faults.extend(report.capped.map(Done::Capped));
        faults.extend(report.waits_for_preview.then_some(Done::WaitsForPreview));
        let count = report.changes.iter().filter(|it| it.action() == Action::Added).count();
        let mut lines =
            Vec::from_iter((count > 0 || faults.is_empty()).then_some(Done::Learned { count }));
        lines.extend((report.held > 0).then_some(Done::Held { count: report.held }));
        lines.extend(named(report.changes.iter().filter(|it| it.action() != Action::Held)));
        let is_partial = !faults.is_empty();
        lines.append(&mut faults);
        Self { lines, undo: report.commit.map(|commit| commit.to_string()), is_partial }
    }

    pub fn of_discard(report: &Report) -> Self {
        match report.skipped {
            Some(_) => Self::of_sync(report),
            None => Self { lines: vec![Done::Discarded], ..Self::default() },
        }
    }
}

/// Why no agent gets an item.
fn shortfall_of(item: &Item) -> Option<Done> {
    match item.status() {
        Status::Candidate | Status::Conflicted => Some(Done::Waits(Hold::of(item))),
        Status::Superseded => Some(Done::Overruled),
        Status::Active if !item.is_in_force(crate::time::now()) => Some(Done::Expired),
        Status::Active | Status::Archived => None,
    }
}

fn named<'a>(changes: impl IntoIterator<Item = &'a Change>) -> Vec<Done> {
    first_of(changes.into_iter().map(|change| Done::Changed(change.clone().into())))
}

fn first_of(mut lines: impl Iterator<Item = Done>) -> Vec<Done> {
    let mut first: Vec<Done> = lines.by_ref().take(MAX_NAMED).collect();
    first.extend(Some(lines.count()).filter(|&count| count > 0).map(|count| Done::More { count }));
    first
}
