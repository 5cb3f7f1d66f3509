//! Work that is done once, by the first sync after the built-in rules have changed.

use super::notice::Notice;
use super::{Memory, Target, review};
use crate::error::Result;

/// Raised when the built-in rules reject memories that they used to learn.
const RULES_VERSION: u32 = 2;
/// Keys in the local state.
const VERSION_KEY: &str = "upgrade.rules-version";
const STALE_COUNT_KEY: &str = "upgrade.stale-count";

pub fn is_pending(memory: &Memory) -> bool {
    memory.store.local().get(VERSION_KEY) != Some(RULES_VERSION)
}

/// Counts the stale memories for [`take_notice`]. Before the first sync, no older rules have run.
pub fn finish(memory: &Memory, is_first_sync: bool) -> Result<()> {
    let local = memory.store.local();
    if !is_first_sync {
        local.put(STALE_COUNT_KEY, &review::stale(memory, &Target::All)?.len())?;
    }
    local.put(VERSION_KEY, &RULES_VERSION)
}

/// Returns the notice once, and only if there are stale memories.
pub fn take_notice(memory: &Memory) -> Result<Option<Notice>> {
    let local = memory.store.local();
    let Some(count @ 1..) = local.get::<usize>(STALE_COUNT_KEY) else { return Ok(None) };
    local.put(STALE_COUNT_KEY, &0)?;
    Ok(Some(Notice::StaleAfterUpgrade { count }))
}
