//! Reports what recent logs hold that their reader does not know.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use chrono::TimeDelta;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Memory;
use crate::agents;
use crate::error::Result;
use crate::local::Position;
use crate::sessions::census::Census;
use crate::sessions::{Depth, Reader, Session};
use crate::time::{self, Time};

const MAX_AGE: TimeDelta = TimeDelta::days(14);
/// Of each agent.
const MAX_LOGS: usize = 20;
/// `status` warns from this share and this number of unknown calls on.
const MIN_UNKNOWN_PERCENT: usize = 20;
const MIN_UNKNOWN_CALLS: usize = 3;
/// In the local state: the samples by agent, newest first.
const SAMPLES_KEY: &str = "drift.samples";

/// The calls in the latest reading of one log. `status` uses these, so that it opens no log.
#[derive(Serialize, Deserialize)]
pub struct Sample {
    agent: String,
    session: String,
    modified: Time,
    call_count: usize,
    unknown_call_count: usize,
}

impl Sample {
    /// Returns `None` if the reading had no call.
    pub fn new(session: &Session, census: &Census) -> Option<Self> {
        (census.call_count > 0).then(|| Self {
            agent: session.format.agent().to_owned(),
            session: session.id.clone(),
            modified: session.modified(),
            call_count: census.call_count,
            unknown_call_count: census.unknown_call_count,
        })
    }
}

pub fn save_samples(memory: &Memory, new_samples: Vec<Sample>) -> Result<()> {
    if new_samples.is_empty() {
        return Ok(());
    }
    let mut by_agent = load_samples(memory);
    for sample in new_samples {
        let samples = by_agent.entry(sample.agent.clone()).or_default();
        samples.retain(|earlier| earlier.session != sample.session);
        samples.insert(samples.partition_point(|it| it.modified > sample.modified), sample);
        samples.truncate(MAX_LOGS);
    }
    memory.store.local().put(SAMPLES_KEY, &by_agent)
}

/// One line for each agent of whose recent calls a large share is unknown.
pub fn list_warnings(memory: &Memory) -> Vec<String> {
    let mut warnings = Vec::new();
    for (agent, mut samples) in load_samples(memory) {
        samples.retain(|sample| is_recent(sample.modified));
        let total: usize = samples.iter().map(|sample| sample.call_count).sum();
        let unknown: usize = samples.iter().map(|sample| sample.unknown_call_count).sum();
        if unknown >= MIN_UNKNOWN_CALLS && unknown * 100 >= total * MIN_UNKNOWN_PERCENT {
            warnings.push(format!(
                "{unknown} of {total} tool calls in recent {agent} logs are unknown to this version, \
                 so their commands and edits cannot be searched; `dsh-memory doctor` names them"
            ));
        }
    }
    warnings
}

/// Reads the recent logs. Returns one line for each agent version that has unknown rows or tools.
pub fn describe_unknown_formats(memory: &Memory) -> Vec<String> {
    let mut lines = Vec::new();
    for agent in memory.settings.sync_sources.iter() {
        let mut sessions = agents::find_sessions(&[*agent], &memory.environment).sessions;
        sessions.retain(|session| is_recent(session.modified()));
        sessions.sort_by_key(|session| Reverse(session.modified()));
        sessions.truncate(MAX_LOGS);
        let new_reader = || Reader::new(&memory.redactor, Depth::Human).with_excerpts(Depth::Human);
        let count = |reader: &mut Reader, session: &Session| {
            reader.read_excerpt(session, Position::default()).census
        };
        let mut by_version: BTreeMap<Option<String>, Census> = BTreeMap::new();
        for census in sessions.par_iter().map_init(new_reader, count).collect::<Vec<_>>() {
            by_version.entry(census.agent_version.clone()).or_default().add(&census);
        }
        for (version, census) in by_version {
            let lists: Vec<String> =
                [("row types", &census.unknown_rows), ("tools", &census.unknown_tools)]
                    .into_iter()
                    .filter(|(_, counts)| !counts.is_empty())
                    .map(|(label, counts)| format!("{label} {}", format_counts(counts)))
                    .collect();
            if !lists.is_empty() {
                let line = format!(
                    "Recent logs of {} ({}) hold what this version does not read: {}. \
                     A newer dsh-memory may read it.",
                    agent.title(),
                    version.as_deref().unwrap_or("unknown version"),
                    lists.join("; ")
                );
                lines.push(memory.redactor.without_secrets(&line));
            }
        }
    }
    lines
}

fn format_counts(counts: &BTreeMap<String, usize>) -> String {
    let entries: Vec<String> =
        counts.iter().map(|(name, count)| format!("{name} ({count})")).collect();
    entries.join(", ")
}

fn load_samples(memory: &Memory) -> BTreeMap<String, Vec<Sample>> {
    memory.store.local().get(SAMPLES_KEY).unwrap_or_default()
}

fn is_recent(modified: Time) -> bool {
    time::now() - modified < MAX_AGE
}
