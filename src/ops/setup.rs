//! What a newcomer's machine has that could be connected or imported.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

use super::Context;
use crate::agents;
use crate::agents::AnyAgent;
use crate::environment::{self, Environment};
use crate::exchange::stores::{TOOLS, Tool};
use crate::extract::check::Prompt;
use crate::extract::model::request;
use crate::record::{Item, Scope};
use crate::sessions::{Depth, Reader, Session};
use crate::store::Change;
use rayon::prelude::*;

#[derive(Serialize)]
pub struct Found {
    pub agents: Vec<FoundAgent>,
    pub stores: Vec<FoundStore>,
}

#[derive(Serialize)]
pub struct FoundAgent {
    pub agent: AnyAgent,
    pub home: PathBuf,
    pub sessions: usize,
}

#[derive(Serialize)]
pub struct FoundStore {
    pub tool: Tool,
    pub place: PathBuf,
}

/// It lists folders, and opens no log or memory.
pub fn find(environment: &Environment) -> Found {
    let is_there = |agent: &&AnyAgent| {
        agent.has_been_used(environment) || environment::find_program(agent.name()).is_some()
    };
    let describe = |&agent: &AnyAgent| FoundAgent {
        agent,
        home: agent.home(environment),
        sessions: agents::find_sessions(&[agent], environment).sessions.len(),
    };
    let tools = TOOLS.iter().filter(|tool| !tool.files(environment).is_empty());
    Found {
        agents: agents::ALL.iter().filter(is_there).map(describe).collect(),
        stores: tools.map(|&tool| FoundStore { tool, place: (tool.place)(environment) }).collect(),
    }
}

/// About what a model would be sent of the past sessions of some agents, and answer.
pub fn tokens_of_history(context: &Context, agents: &[AnyAgent]) -> u64 {
    let of_session = |reader: &mut Reader, session: &Session| {
        let turns = reader.read_all(session).turns;
        let prompts = turns.iter().flat_map(|turn| Prompt::of_turn(session, turn, None, |_| true));
        prompts
            .filter(request::is_worth_sending)
            .map(|prompt| request::tokens_of(&prompt))
            .sum::<u64>()
    };
    let sessions = agents::find_sessions(agents, &context.environment).sessions;
    let new_reader = || Reader::new(&context.redactor, Depth::Human);
    let tokens: u64 = sessions.par_iter().map_init(new_reader, of_session).sum();
    // Replies, known memories and the answers add about half.
    tokens * 3 / 2
        + tokens.div_ceil(context.settings.model_request_tokens.max(1) as u64) * request::overhead()
}

/// The memories that some commits have brought and that are not retired, by scope and newest first.
/// Those whose project is not known stand together, under `None`.
pub fn learned(changes: &[Change]) -> BTreeMap<Option<&Scope>, Vec<&Item>> {
    let latest: BTreeMap<_, _> = changes
        .iter()
        .filter(|it| !it.is_capture())
        .filter_map(Change::new_item)
        .map(|it| (it.id(), it))
        .collect();
    let mut learned: BTreeMap<_, Vec<&Item>> = BTreeMap::new();
    for record in latest.into_values().filter(|it| !it.status().is_retired()) {
        let scope = Some(record.scope())
            .filter(|scope| scope.project().is_none_or(|project| !project.is_unplaced()));
        learned.entry(scope).or_default().push(record);
    }
    for records in learned.values_mut() {
        records.sort_by_key(|it| std::cmp::Reverse(it.updated_at()));
    }
    learned
}
