//! What a sync has done.

use serde::Serialize;

use crate::local::{Exposure, Failure};
use crate::ops::runs::Summary;
use crate::store::{Change, CommitId};

#[derive(Debug, Default, Serialize)]
pub struct Report {
    /// The sessions and turns that this run consumed.
    pub sessions: usize,
    pub turns: usize,
    pub added: usize,
    pub updated: usize,
    /// Of those added, the ones that wait for review.
    pub held: usize,
    /// Turns whose text was kept.
    pub captured: usize,
    /// Sessions that still wait.
    pub pending: usize,
    /// Whether some of them wait until a preview is applied or discarded.
    pub waits_for_preview: bool,
    pub failed: Vec<Failure>,
    pub commit: Option<CommitId>,
    pub changes: Vec<Change>,
    /// Prompts that a model has read, and those that wait until there are enough for it.
    pub reflected: usize,
    pub awaiting_batch: usize,
    /// Whether prompts from before a model was chosen are left out. It is set once.
    pub has_unsent_history: bool,
    /// Of the requests that were made, or would be.
    pub estimated_tokens: u64,
    /// Spent, by the provider's figures where it gives them.
    pub tokens: u64,
    /// Proposals without a sound quote, or beyond a limit.
    pub dropped: usize,
    /// Requests to remember or forget that do not say what.
    pub unmet: usize,
    /// Turns of scripted runs, from which nothing was learned.
    pub scripted: usize,
    /// Memories from a prompt that no person typed, or that the user took back.
    pub withdrawn: usize,
    /// The cap at which the run stopped.
    pub capped: Option<&'static str>,
    /// The exact text of each request, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub requests: Option<Vec<String>>,
    pub exposed: Vec<Exposure>,
    pub warnings: Vec<String>,
    /// Why nothing was tried.
    pub skipped: Option<Skip>,
    /// Why the pull or push of `sync.share` failed.
    pub share_failure: Option<String>,
}

impl Report {
    pub(super) fn summary(&self) -> Summary<'_> {
        let (tokens, failed) = (self.tokens as usize, self.failed.len());
        let counts = [
            ("sessions", self.sessions),
            ("turns", self.turns),
            ("pending", self.pending),
            ("captured", self.captured),
            ("dropped", self.dropped),
            ("tokens", tokens),
            ("failed", failed),
        ];
        Summary {
            commit: self.commit,
            changes: &self.changes,
            counts: counts.into(),
            has_failed: failed > 0,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Skip {
    Disabled,
    AlreadyRunning,
}
