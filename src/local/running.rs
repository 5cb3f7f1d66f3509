//! A mark that a sync is under way. One that is killed cannot say so itself, but leaves the mark
//! behind.

use serde::{Deserialize, Serialize};

use super::{Guarded, Local, Lock};
use crate::error::Result;
use crate::time::Time;

const KEY: &str = "sync.running";

#[derive(Serialize, Deserialize)]
struct Mark {
    process: u32,
    began: Time,
}

impl Local {
    /// Returns the lock that shows this sync to be alive, and when the one before it began, if that
    /// never ended.
    pub fn mark_sync_running(&self, _: &Lock) -> Result<(Lock, Option<Time>)> {
        let alive = self.lock(Guarded::Running)?;
        let earlier = self.get::<Mark>(KEY);
        self.put(KEY, &Mark { process: std::process::id(), began: crate::time::now() })?;
        Ok((alive, earlier.map(|mark| mark.began)))
    }

    /// For a sync that has ended, or that this process cuts short on purpose.
    pub fn unmark_own_sync(&self) {
        if self.get::<Mark>(KEY).is_some_and(|mark| mark.process == std::process::id()) {
            self.remove_all(KEY).ok();
        }
    }

    /// When the latest sync began, if it is gone and never ended.
    pub fn dead_sync(&self) -> Option<Time> {
        self.get::<Mark>(KEY)?;
        let _lock = self.try_lock(Guarded::Running).ok()??;
        // Read again, since the sync may have ended just before the lock was taken.
        Some(self.get::<Mark>(KEY)?.began)
    }
}
