//! Which branch a checkout was on, for a log that does not say.

use std::path::Path;

use crate::repo::git;
use crate::time::Time;

/// What a checkout's reflog tells.
#[derive(Default)]
pub struct Branches {
    current: Option<String>,
    /// The branch that was left at each time, in epoch seconds. Newest first.
    left: Vec<(i64, String)>,
}

pub fn current_branch(top: &Path) -> Option<String> {
    let repo = git::open(top).ok()?;
    let head = repo.find_reference("HEAD").ok()?;
    Some(head.symbolic_target().ok()??.strip_prefix("refs/heads/")?.to_owned())
}

impl Branches {
    pub fn of(top: &Path) -> Self {
        let repo = git::open(top).ok();
        let Some(reflog) = repo.as_ref().and_then(|repo| repo.reflog("HEAD").ok()) else {
            return Self::default();
        };
        let left = |entry: git2::ReflogEntry| {
            let message = std::str::from_utf8(entry.message_bytes()?).ok()?;
            let (from, _) = message.strip_prefix("checkout: moving from ")?.split_once(" to ")?;
            Some((entry.committer().when().seconds(), from.to_owned()))
        };
        Self { current: current_branch(top), left: reflog.iter().filter_map(left).collect() }
    }

    pub fn at(&self, time: Time) -> Option<&str> {
        let later = self.left.partition_point(|(left_at, _)| *left_at > time.timestamp());
        self.left[..later].last().map(|(_, branch)| branch.as_str()).or(self.current.as_deref())
    }
}
