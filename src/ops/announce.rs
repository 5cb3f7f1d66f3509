//! Tells the user, once, what has been learned for them or retired.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::notice::Notice;
use super::{Memory, Target};
use crate::error::Result;
use crate::record::Record;
use crate::text::headline;

/// In the local state, before a scope's mark: the ids that were active when the user was last told.
const TOLD: &str = "announced/";
const MAX_NAMED: usize = 2;

/// `None` if there is no news. What the user saved or imported themselves is none.
pub fn since_last_session(memory: &Memory, target: &Target) -> Result<Option<Notice>> {
    let Some((selection, _)) = memory.for_agent(target)? else { return Ok(None) };
    let local = memory.store.local();
    let (mut learned, mut retired) = memory.index().browse(&selection, |view| {
        let (mut learned, mut retired) = (Vec::new(), Vec::new());
        for (scope, active) in view.active_ids()? {
            let key = format!("{TOLD}{}", scope.mark());
            let told: BTreeSet<String> = local.get(&key).unwrap_or_default();
            for id in active.difference(&told) {
                learned.extend(view.memory(id)?.filter(|it| it.provenance.is_learned()));
            }
            for id in told.difference(&active) {
                retired.extend(view.memory(id)?.filter(|record| record.status.is_retired()));
            }
            if told != active {
                // At worst the user is told twice.
                local.put(&key, &active).ok();
            }
        }
        Ok((learned, retired))
    })?;
    let mut named = Vec::new();
    for (sign, records) in [('+', &mut learned), ('-', &mut retired)] {
        records.sort_by_key(|record: &Record| Reverse(record.updated_at));
        let name = |it: &Record| {
            format!("{sign} {} ({})", headline(&it.text, 60), headline(it.id.as_str(), 16))
        };
        named.extend(records.iter().take(MAX_NAMED).map(name));
    }
    if named.len() < learned.len() + retired.len() {
        named.push("…".to_owned());
    }
    let (learned, retired) = (learned.len(), retired.len());
    Ok((learned + retired > 0).then(|| Notice::SinceLastSession {
        learned,
        retired,
        named: named.join(" "),
    }))
}
