//! Past runs, and how each operation enters the journal.

use super::Memory;
use crate::error::Result;
use crate::local::{MAX_DECISIONS, Outcome, Run};
use crate::store::{Change, CommitId};
use crate::text;

/// Newest first.
pub fn runs(memory: &Memory, limit: usize) -> Vec<Run> {
    memory.store.local().runs().into_iter().take(limit).collect()
}

/// What the journal keeps of a report.
#[derive(Default)]
pub(super) struct Summary<'a> {
    pub commit: Option<CommitId>,
    pub changes: &'a [Change],
    pub counts: Vec<(&'static str, usize)>,
    pub has_failed: bool,
}

impl Memory {
    /// Does some work as one run.
    pub(super) fn journaled<T>(
        &self,
        operation: &str,
        work: impl FnOnce() -> Result<T>,
        summarise: impl Fn(&T) -> Summary,
    ) -> Result<T> {
        // Any run may have brought or taken a skill. `status` says if its copy could not follow.
        let work = || -> Result<T> {
            let report = work()?;
            super::publish::publish(self).ok();
            super::undo::note_told(self, operation, &summarise(&report));
            Ok(report)
        };
        if !self.settings.journal_enabled {
            return work();
        }
        let mut running = self.store.local().start_run(operation);
        let (result, run) = (work(), &mut running.run);
        run.outcome = match result.as_ref().map(&summarise) {
            Err(error) if error.is_refusal() => Outcome::Refused,
            Err(_) => Outcome::Failed,
            Ok(Summary { commit, changes, counts, has_failed }) => {
                run.commit = commit.map(|commit| commit.to_string());
                for change in
                    changes.iter().filter(|change| change.is_content() && !change.is_capture())
                {
                    *run.counts.entry(change.action().to_string()).or_default() += 1;
                    // An id that a person chose may be made of a memory's words.
                    let id = change
                        .item()
                        .map(|it| it.id().as_str())
                        .filter(|_| run.decisions.len() < MAX_DECISIONS);
                    let id = id.map(|id| {
                        if id.len() == 12 && id.bytes().all(|it| it.is_ascii_hexdigit()) {
                            id.to_owned()
                        } else {
                            text::digest(id, 12)
                        }
                    });
                    run.decisions.extend(id.map(|id| (id, change.action().to_string())));
                }
                run.counts.extend(
                    counts
                        .into_iter()
                        .filter(|(_, number)| *number > 0)
                        .map(|(name, number)| (name.to_owned(), number as u64)),
                );
                if has_failed { Outcome::Failed } else { Outcome::Success }
            }
        };
        self.store.local().end_run(running);
        result
    }
}
