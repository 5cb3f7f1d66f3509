//! What a sync leaves for `status` and the next session to tell. In the background nobody reads its
//! output.

use chrono::TimeDelta;

use super::{Options, Report};
use crate::error::Result;
use crate::local::{LastSync, Remark};
use crate::time;

/// How long `status` goes on naming a typed credential, a warning, or a turn that was passed over.
const KEPT_FOR: TimeDelta = TimeDelta::days(14);
const MAX_EXPOSURES_KEPT: usize = 50;
const MAX_WARNINGS_KEPT: usize = 5;

/// What is known after this run. A fault that was there before keeps its date.
pub fn after(mut last: LastSync, options: &Options, outcome: &mut Result<Report>) -> LastSync {
    let now = time::now();
    let report = match outcome {
        Ok(report) => report,
        Err(error) => {
            last.fail(error.to_string(), now);
            return last;
        }
    };
    for failure in &mut report.failed {
        failure.since =
            last.failed.iter().find(|old| old.log == failure.log).map_or(now, |old| old.since);
    }
    if options.again_since.is_some() {
        (last.failed, last.scripted) = (Vec::new(), 0);
    }
    // A log that failed is tried again, and so named again. What was passed over is not.
    last.failed.retain(|old| {
        old.is_passed_over && now - old.since < KEPT_FOR && !report.failed.contains(old)
    });
    last.failed.extend(report.failed.iter().cloned());
    last.scripted += report.scripted;
    last.capped = report.capped.map(str::to_owned);

    last.exposed.retain(|old| !report.exposed.contains(old));
    last.exposed.extend(report.exposed.iter().cloned());
    last.exposed.retain(|exposure| now - exposure.time < KEPT_FOR);
    last.exposed.drain(..last.exposed.len().saturating_sub(MAX_EXPOSURES_KEPT));

    last.warnings.retain(|old| !report.warnings.contains(&old.text) && now - old.since < KEPT_FOR);
    // The first of a run's warnings matter most, and the last here are kept.
    last.warnings.extend(
        report.warnings.iter().rev().map(|warning| Remark { text: warning.clone(), since: now }),
    );
    last.warnings.drain(..last.warnings.len().saturating_sub(MAX_WARNINGS_KEPT));

    match &report.share_failure {
        Some(error) => last.fail(error.clone(), now),
        None => last.error = None,
    }
    last.finished = Some(now);
    last
}
