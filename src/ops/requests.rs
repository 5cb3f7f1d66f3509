//! "Remember that" and "forget that" in a running session, carried out at once.

use super::notice::Notice;
use super::{Caller, Door, Memory, undo};
use crate::error::Result;
use crate::extract::rules::{self, CaptureOptions};
use crate::local::Provisional;
use crate::store::{Action, CommitId, Operation};
use crate::time;

/// Saves and forgets what a prompt asks to, as the later sync would. Also returns the commit, if it
/// saved something.
pub fn carry_out(
    memory: &Memory,
    caller: &Caller,
    prompt: &str,
) -> Result<(Vec<Notice>, Option<CommitId>)> {
    let mut save_commit = None;
    let mut notices = Vec::new();
    let is_passed_over = !memory.settings.capture_explicit
        || caller.is_scripted && !memory.settings.capture_scripted;
    if is_passed_over || !rules::might_hold_request(prompt) || !memory.serves(&caller.target())? {
        return Ok((notices, None));
    }
    let (scope, projects) = memory.writable(&caller.target())?;
    let Some(project) = scope.project() else { return Ok((notices, None)) };
    let (redacted, secrets) = memory.redactor.redact_and_name(prompt);
    let now = time::now();
    let findings = rules::read(&redacted, now, CaptureOptions::EXPLICIT, project, &caller.source());
    let (statements, selection) = (findings.digests(), findings.scopes().collect());
    let mut is_unclear = findings.rejections.iter().any(|passage| passage.is_unmet_request);
    let mut is_unmatched = false;

    if !statements.is_empty() {
        let changed = memory.change(&selection, &Operation::Remember, Some(&projects), |gate| {
            is_unmatched = findings
                .retractions
                .iter()
                .filter(|request| gate.retract(request).is_none())
                .count()
                > 0;
            let judged: Vec<_> =
                findings.proposals.into_iter().map(|proposal| gate.propose(proposal)).collect();
            is_unclear |= judged.iter().any(Result::is_err);
            Ok(judged.into_iter().filter_map(|judged| judged.ok()?.1).collect())
        })?;
        save_commit = changed.commit.filter(|_| !changed.records.is_empty());
        if let (Some(commit), Door::Hook { log, .. }) = (changed.commit, &caller.door) {
            memory.store.local().save_provisional(&Provisional {
                commit: commit.to_string(),
                saved_at: now,
                agent: caller.agent.clone(),
                session: caller.session.clone().unwrap_or_default(),
                log: log.clone(),
                statements,
                checked_at: None,
            })?;
        }
        notices.extend(changed.records.iter().map(Notice::of_saved));
        notices.extend(changed.changes.iter().filter_map(Notice::of_retired));
        if let Some(kind) = secrets
            .first()
            .filter(|_| changed.records.iter().any(|it| it.text().contains("[REDACTED]")))
        {
            notices.push(Notice::SecretLeftOut { kind });
        }
    }
    notices.extend(is_unclear.then_some(Notice::Unclear));
    notices.extend(is_unmatched.then_some(Notice::Unmatched));
    Ok((notices, save_commit))
}

/// For "don't save that". `commit` is what the previous prompt saved.
pub fn undo_save(memory: &Memory, caller: &Caller, commit: Option<String>) -> Result<Vec<Notice>> {
    let Some(commit) = commit else { return Ok(Vec::new()) };
    let undone = undo::undo_at(memory, &caller.target(), Some(&commit))?;
    let count = undone.changes.iter().filter(|change| change.action() == Action::Removed).count();
    Ok(Vec::from_iter((count > 0).then_some(Notice::Withdrew { count })))
}
