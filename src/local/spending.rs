//! The ledger of tokens spent on models, and the projects on which a model keeps failing.

use std::collections::BTreeMap;

use chrono::{NaiveDate, NaiveTime, TimeDelta};
use serde::{Deserialize, Serialize};

use super::Local;
use super::rows::State;
use crate::error::Result;
use crate::time::{self, Time};

const KEY: &str = "spending";
const KEPT_DAYS: usize = 90;
const FAILURES_BEFORE_BACKING_OFF: u32 = 3;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Spending {
    /// By day in UTC, which is the same under cron as in a shell.
    pub tokens: BTreeMap<NaiveDate, u64>,
    /// By project.
    pub failures: BTreeMap<String, Failures>,
    /// Until when no call is made: the provider has asked for that, or the ledger was lost.
    pub paused_until: Option<Time>,
    /// The size of request that the model has been seen to take, if it has cut a larger one.
    pub request_tokens: Option<u64>,
}

/// In a row.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Failures {
    pub count: u32,
    pub last: Time,
    pub reason: String,
}

impl Failures {
    /// An hour after the third, and twice as long after each further one, up to a day.
    pub fn backs_off_until(&self) -> Option<Time> {
        let hours = 1 << self.count.checked_sub(FAILURES_BEFORE_BACKING_OFF)?.min(5);
        Some(self.last + TimeDelta::hours(hours.min(24))).filter(|&until| until > time::now())
    }
}

impl Spending {
    pub fn today(&self) -> u64 {
        self.tokens.get(&time::now().date_naive()).copied().unwrap_or(0)
    }

    /// Replaces an earlier charge of `instead_of`.
    pub fn charge(&mut self, tokens: u64, instead_of: u64) {
        let today = self.tokens.entry(time::now().date_naive()).or_default();
        *today = today.saturating_sub(instead_of).saturating_add(tokens);
        if self.tokens.len() > KEPT_DAYS {
            self.tokens.pop_first();
        }
    }
}

impl Local {
    /// A ledger that cannot be read is an error: taking it for an empty one would lift the day's
    /// cap.
    pub fn spending(&self) -> Result<Spending> {
        Ok(self.try_get(KEY)?.unwrap_or_default())
    }

    pub fn save_spending(&self, spending: &Spending) -> Result<()> {
        self.put(KEY, spending)?;
        self.flush()
    }
}

/// What was spent today is no longer known, so nothing more is spent until tomorrow.
pub fn note_lost_ledger(state: &State) -> rusqlite::Result<()> {
    let tomorrow = time::now().date_naive() + chrono::Days::new(1);
    state.put(
        KEY,
        &Spending {
            paused_until: Some(tomorrow.and_time(NaiveTime::MIN).and_utc()),
            ..Spending::default()
        },
    )
}
