//! What the rules find in some turns, and what the gate makes of that.

use rayon::prelude::*;

use super::Report;
use super::place::Placed;
use crate::error::Refusal;
use crate::extract::rules::{self, CaptureOptions, Findings, RejectedPassage, Rejection};
use crate::gate::Gate;
use crate::language::stance;
use crate::ops::Memory;
use crate::record::{Proposal, Source, normalise};
use crate::sessions::Role;
use crate::store::{Action, Change};
use crate::{panics, text};

const MAX_UNMET_NAMED: usize = 3;

pub fn by_rules(memory: &Memory, turns: &[Placed], report: &mut Report) -> Findings {
    let settings = &memory.settings;
    let options =
        CaptureOptions { explicit: settings.capture_explicit, implied: settings.capture_implied };
    let read = |placed: &Placed| {
        let mut findings = Findings::default();
        for prompt in placed.turn.said_by(Role::Human) {
            panics::test_point("learn", &prompt.text);
            findings.extend(rules::read(
                &prompt.text,
                prompt.time,
                options,
                &placed.place.project,
                &placed.source(),
            ));
        }
        findings
    };
    let (scripted, typed): (Vec<&Placed>, Vec<&Placed>) =
        turns.iter().partition(|placed| placed.is_scripted);
    report.scripted = scripted.len();
    let by_turn: Vec<Option<Findings>> =
        typed.par_iter().map(|placed| panics::contain(|| read(placed))).collect();
    let mut all = Findings::default();
    for (placed, findings) in typed.into_iter().zip(by_turn) {
        match findings {
            Some(findings) => all.extend(findings),
            None => report.failed.push(placed.passed_over()),
        }
    }
    all
}

pub fn submit(gate: &mut Gate, findings: Findings, turns: &[Placed], report: &mut Report) {
    let Findings { proposals, mut corrections, retractions, mut rejections } = findings;
    corrections.sort_by_key(|correction| correction.record.updated_at);
    let mut in_turn = |source: Source, work: &mut dyn FnMut()| {
        if panics::contain(work).is_none() {
            report.failed.extend(
                turns.iter().find(|placed| placed.source() == source).map(Placed::passed_over),
            );
        }
    };
    let mut dropped = 0;
    for proposal in proposals {
        // Learned text is redacted rather than refused, so only an empty or oversized one is.
        in_turn(proposal.record.provenance.source.clone(), &mut || {
            dropped += usize::from(propose(gate, &proposal, turns).is_err())
        });
    }
    for correction in corrections {
        in_turn(correction.record.provenance.source.clone(), &mut || {
            dropped += usize::from(
                gate.is_correction(&correction.record)
                    && propose(gate, &correction, turns).is_err(),
            );
        });
    }
    for request in retractions {
        in_turn(request.provenance.source.clone(), &mut || {
            if gate.retract(&request).is_none() {
                rejections.push(RejectedPassage {
                    reason: Rejection::NoMatchingMemory,
                    source: request.provenance.source.clone(),
                    is_unmet_request: true,
                });
            }
        });
    }
    report.dropped += dropped;
    report_unmet_requests(rejections, report);
}

fn propose(gate: &mut Gate, proposal: &Proposal, turns: &[Placed]) -> Result<(), Refusal> {
    let passage = |quote: &str| {
        let (quote, source) = (normalise(quote), &proposal.record.provenance.source);
        let turn = turns
            .iter()
            .filter(|placed| placed.turn.number == source.turn.unwrap_or_default())
            .filter(|placed| placed.source() == *source);
        let mut messages = turn.flat_map(|placed| &placed.turn.messages);
        let quoted = messages.find(|message| normalise(&message.text).contains(&quote));
        quoted.map_or(quote.clone(), |message| stance::around(&quote, &message.text).join(" "))
    };
    gate.propose_from(proposal.clone(), passage).map(drop)
}

/// Counts the turns whose request was not carried out, and names the first few with the reason.
pub fn report_unmet_requests(mut rejections: Vec<RejectedPassage>, report: &mut Report) {
    rejections.retain(|passage| passage.is_unmet_request);
    rejections.dedup_by(|one, other| one.source == other.source);
    report.unmet = rejections.len();
    if rejections.is_empty() {
        return;
    }
    let describe = |RejectedPassage { source, reason, .. }: &RejectedPassage| {
        Some(format!("{}, turn {}: {reason}", source.session.as_ref()?, source.turn?))
    };
    let named: Vec<String> = rejections.iter().filter_map(describe).take(MAX_UNMET_NAMED).collect();
    let warning = format!(
        "{} to remember or forget something could not be carried out ({}{}); \
         `dsh-memory transcript SESSION` shows it, and `remember` or `forget` does it",
        text::count(rejections.len(), "request"),
        named.join("; "),
        if rejections.len() > named.len() { "; and more" } else { "" },
    );
    report.warnings.insert(0, warning);
}

pub fn tally(mut changes: Vec<Change>, report: &mut Report) {
    changes.retain(|change| change.is_content() && !change.is_capture());
    changes.sort_by_key(Change::rank);
    report.added = changes.iter().filter(|change| change.before.is_none()).count();
    report.updated = changes.len() - report.added;
    report.held = changes.iter().filter(|change| change.action() == Action::Held).count();
    report.changes = changes;
}
