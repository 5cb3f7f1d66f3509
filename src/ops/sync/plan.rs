//! What a sync would learn from the turns that it has read, and the ways to end: apply it, rehearse
//! it, discard it, or price it.

use std::collections::BTreeSet;

use super::backlog::Backlog;
use super::claims::Settled;
use super::consult::{self, Consulted};
use super::pitfalls::Pitfalls;
use super::place::{self, Placed};
use super::scan::{Progress, Scan, Unread};
use super::{Options, Report, Skip, capture, learn};
use crate::error::Result;
use crate::extract::model;
use crate::extract::rules::Findings;
use crate::gate::Tombstone;
use crate::ops::Memory;
use crate::record::{Scope, Selection};
use crate::store::{Change, Operation, Projects};
use crate::time;

pub struct Plan<'a> {
    pub memory: &'a Memory,
    pub scan: &'a Scan,
    pub turns: Vec<Placed<'a>>,
    pub backlog: Backlog,
    pub consulted: Consulted,
    /// The turns that the rules are to leave.
    pub left: Unread,
    /// The marks of the prompts that a model has read for a preview.
    pub reserved: BTreeSet<u64>,
    pub pitfalls: Pitfalls,
    pub claims: Settled,
    projects: Projects<'a>,
    report: Report,
}

impl<'a> Plan<'a> {
    pub fn new(memory: &'a Memory, scan: &'a Scan, report: Report) -> Result<Self> {
        let mut projects = memory.projects()?;
        let turns = place::place(memory, &scan.read, &scan.busy_directories, &mut projects);
        // Reflection places the same directories again.
        projects.save_aliases().ok();
        let (backlog, consulted, left, reserved, pitfalls, claims) = Default::default();
        Ok(Self {
            memory,
            scan,
            turns,
            backlog,
            consulted,
            left,
            reserved,
            pitfalls,
            claims,
            projects,
            report,
        })
    }

    /// Does nothing unless a model is chosen.
    pub fn reflect(&mut self, options: &Options) -> Result<()> {
        let (memory, sessions) = (self.memory, &self.scan.found);
        self.backlog = Backlog::read(memory, options, sessions, false)?;
        self.backlog.leave(&self.reserved);
        if self.backlog.has_untold_history() && !options.is_background {
            self.backlog.note_told();
            self.report.has_unsent_history = true;
        }
        let first = self.backlog.due.values().flatten().next();
        if let Some(first) = first.filter(|_| !options.host.has_ended()) {
            match model::chosen(&memory.settings, &memory.environment, options.host) {
                Some(Ok(model)) => {
                    self.consulted = consult::consult(
                        memory,
                        Some(&*model),
                        &self.backlog,
                        sessions,
                        &mut self.report,
                    )?
                }
                // No project is to blame, so none backs off.
                Some(Err(reason)) => {
                    self.report.failed.extend(consult::failure_at(first, sessions, reason))
                }
                None => {}
            }
        }
        consult::count(&self.backlog, &self.consulted, &mut self.report);
        // The user may have changed their mind while the model was thinking.
        if !self.backlog.due.is_empty() && !consult::is_still_on(memory) {
            self.report = Report {
                skipped: Some(Skip::Disabled),
                tokens: self.report.tokens,
                ..Report::default()
            };
        }
        Ok(())
    }

    /// Reports what would be read and sent.
    pub fn estimate(mut self, options: &Options, with_text: bool) -> Result<Report> {
        self.report.requests = with_text.then(Vec::new);
        let backlog = Backlog::read(self.memory, options, &self.scan.found, true)?;
        consult::consult(self.memory, None, &backlog, &self.scan.found, &mut self.report)?;
        self.count_turns();
        Ok(self.report)
    }

    /// Reports what a commit would change.
    pub fn rehearse(mut self) -> Result<Report> {
        if self.report.skipped.is_none() {
            let findings = self.findings();
            self.count_turns();
            let mut gate = self.memory.rehearsal(&findings.scopes().collect())?;
            learn::submit(&mut gate, findings, &self.turns, &mut self.report);
            learn::tally(Change::planned(&mut gate), &mut self.report);
        }
        Ok(self.report)
    }

    /// Moves the cursors on, and keeps what it would have added from being learned later.
    pub fn discard(mut self) -> Result<Report> {
        let (memory, findings) = (self.memory, self.findings());
        let progress = self.count_turns();
        let mut gate = memory.rehearsal(&findings.scopes().collect())?;
        learn::submit(&mut gate, findings, &self.turns, &mut self.report);
        let changes = Change::planned(&mut gate);
        let added = changes.iter().filter(|it| it.before.is_none()).filter_map(Change::new_item);
        let buried: Vec<_> = added.map(|item| Tombstone::new(item, time::now())).collect();
        if !buried.is_empty() {
            let mut transaction = memory.begin(&Selection::Only(Vec::new()))?;
            transaction.bury(&buried)?;
            transaction.commit(&Operation::Removals)?;
        }
        progress.save(memory)?;
        self.backlog.save(memory, &self.consulted.sent)?;
        Ok(self.report)
    }

    /// Commits the memories and captured turns, together with the cursors that lie past them.
    pub fn apply(mut self) -> Result<Report> {
        if self.report.skipped.is_some() {
            return Ok(self.report);
        }
        let findings = self.findings();
        let mut progress = self.count_turns();
        let Self {
            memory,
            turns,
            backlog,
            consulted,
            pitfalls,
            claims,
            mut projects,
            mut report,
            ..
        } = self;
        projects.save_aliases()?;
        let captured: Vec<&Placed> =
            turns.iter().filter(|_| memory.settings.capture_turns).collect();
        let learning: BTreeSet<Scope> =
            findings.scopes().chain(pitfalls.scopes()).chain(claims.scopes()).collect();
        if learning.is_empty() && captured.is_empty() {
            learn::report_unmet_requests(findings.rejections, &mut report);
        } else {
            let capturing = captured.iter().map(|turn| turn.place.scope());
            let selection = learning.iter().cloned().chain(capturing).collect();
            let mut transaction = memory.begin(&selection)?;
            let tombstones = memory.store.tombstones()?;
            capture::capture(memory, &captured, &tombstones, &mut transaction, &mut report)?;
            let mut gate =
                memory.gate(&transaction, &learning.into_iter().collect(), tombstones)?;
            claims.submit(&mut gate);
            learn::submit(&mut gate, findings, &turns, &mut report);
            pitfalls.submit(&mut gate);
            transaction.admit(&mut gate)?;
            transaction.describe_projects(&projects);
            let committed = match progress.cursors.take() {
                Some(cursors) => transaction.commit_with(&Operation::Sync, &cursors)?,
                None => transaction.commit(&Operation::Sync)?,
            };
            report.commit = committed.commit;
            learn::tally(committed.changes, &mut report);
        }
        progress.save(memory)?;
        backlog.save(memory, &consulted.sent)?;
        claims.close(memory)?;
        Ok(report)
    }

    /// Oldest first, and in one prompt the rules before a model.
    fn findings(&mut self) -> Findings {
        let mut findings = learn::by_rules(self.memory, &self.turns, &mut self.report);
        findings.proposals.append(&mut self.consulted.proposals);
        findings.proposals.sort_by_key(|proposal| proposal.record.updated_at);
        findings
    }

    pub fn keep_to_consumed_turns(&mut self) {
        let consumed: Vec<usize> =
            self.scan.read.iter().map(|news| news.consumed(&self.left).len()).collect();
        self.turns.retain(|placed| placed.id.turn < consumed[placed.id.session]);
    }

    /// Counts the turns that this run consumes.
    fn count_turns(&mut self) -> Progress {
        self.keep_to_consumed_turns();
        self.report.exposed = self.turns.iter().flat_map(Placed::exposures).collect();
        self.scan.progress(&self.left, &mut self.report)
    }
}
