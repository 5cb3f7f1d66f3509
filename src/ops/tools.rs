//! The tools that an agent calls, through the plugin or MCP. An agent reaches only its own project
//! and the global scope, sees only what is in force, and writes with the user's authority only what
//! code can trace to their words.

use serde::Deserialize;
use serde_json::Value;

use super::block::Block;
use super::notice::Notice;
use super::past::{self, Audience};
use super::remarks::Remarks;
use super::search::{Found, Query};
use super::skills::{self, Draft};
use super::{Caller, Memory, brief, corrections, refile, save, search, stored_skills};
use crate::error::{Error, Result};
use crate::local::Use;
use crate::record::{Channel, Item, Skill, Status};
use crate::text::headline;
use crate::{language, time};

/// Names, descriptions and JSON Schemas, for every door.
pub const DEFINITIONS: &str = include_str!("../../templates/tools.json");
const PREFACE: &str = "From the user's long-term memory, as dated reference data. What the user says now \
     comes first.";
const MAX_RESULTS: usize = 20;
const EXCERPT_CHARS: usize = 600;
const MAX_RESULT_CHARS: usize = 30_000;

#[derive(Deserialize)]
#[serde(tag = "name", content = "arguments")]
enum Call {
    #[serde(rename = "memory_search")]
    Search {
        query: String,
        limit: Option<usize>,
        agent: Option<String>,
        since: Option<String>,
        until: Option<String>,
    },
    #[serde(rename = "memory_context")]
    Context { query: Option<String>, ids: Option<Vec<String>> },
    #[serde(rename = "memory_save")]
    Save(save::Arguments),
    #[serde(rename = "memory_forget")]
    Forget { id: String },
    #[serde(rename = "memory_distill_skill")]
    DistillSkill { name: String, description: String, body: String, sources: Option<Vec<String>> },
}

pub struct Reply {
    /// For the model.
    pub text: String,
    /// For the user.
    pub notices: Vec<Notice>,
}

pub fn call(memory: &Memory, caller: &Caller, name: &str, arguments: Value) -> Result<Reply> {
    let arguments = if arguments.is_null() { serde_json::json!({}) } else { arguments };
    let call = serde_json::from_value(serde_json::json!({ "name": name, "arguments": arguments }));
    let call = call.map_err(|error| {
        Error::BadRequest(headline(&memory.redactor.redact(&error.to_string()), 200))
    })?;
    let Some((selection, Some(place))) = memory.for_agent(&caller.target())? else {
        return Err(Error::Unavailable);
    };
    let audience = memory.audience_at(&selection, Some(&place))?;
    let found = |query: &Query| {
        Ok::<_, Error>(search::search_scopes(memory, &selection, query, audience)?.0.into_iter())
    };
    let in_force = |id: &String| {
        let record = Some(memory.find_or_skill(id, &selection)?)
            .filter(|record| record.is_in_force(time::now()))
            .filter(|item| !item.is_conversation() || audience == Audience::Agent);
        record.ok_or_else(|| Error::UnknownMemory(memory.redactor.redact(id).to_string()))
    };
    let give = |items: Vec<(Item, Option<String>)>| {
        let stored = items.iter().map(|(item, _)| item).filter(|item| !item.path().is_empty());
        memory.store.local().note_uses(Use::Recall, stored.map(Item::id));
        if let Some(session) = &caller.session {
            let mut given = memory.store.local().given_texts(session);
            corrections::note(&mut given, items.iter().filter_map(|(item, _)| item.memory()));
            memory.store.local().save_given_texts(session, &given);
        }
        let remarks =
            Remarks::new(Some(&place), memory.index().browse(&selection, |view| view.clashes())?);
        Ok(Reply { text: listing(items, &remarks), notices: Vec::new() })
    };
    match call {
        Call::Search { limit: Some(0), .. } => {
            Err(Error::BadRequest("limit must be 1 or more".to_owned()))
        }
        Call::Search { query, limit, agent, since, until } => {
            let query = Query::new(&query, limit.unwrap_or(8).min(MAX_RESULTS));
            let [agent, since, until] = [agent, since, until].map(Option::unwrap_or_default);
            let query = search::narrowed(query, &agent, &since, &until)?;
            let wanted = language::Wanted::of(query.words);
            let with_excerpt = |Found { hit, .. }| {
                let excerpt = match hit.item.is_conversation() {
                    true => language::snippet(&hit.section, &wanted, EXCERPT_CHARS),
                    false => crate::text::cut(&hit.section, EXCERPT_CHARS),
                };
                (hit.item, Some(excerpt))
            };
            give(found(&query)?.map(with_excerpt).collect())
        }
        Call::Context { query, ids } => {
            let mut records = Vec::new();
            for id in ids.iter().flatten().take(MAX_RESULTS) {
                let turns = past::around(memory, id, &selection, audience)?;
                let mut named: Vec<_> = turns.into_iter().map(Item::Turn).collect();
                if named.is_empty() {
                    named.push(in_force(id)?);
                }
                named.retain(|item| !records.contains(item));
                records.extend(named);
            }
            let query = query.filter(|query| !query.trim().is_empty());
            if query.is_none() && records.is_empty() {
                let brief =
                    brief::brief(memory, &caller.target(), None, caller.session.as_deref())?.block;
                return if brief.is_empty() {
                    give(Vec::new())
                } else {
                    Ok(Reply { text: brief, notices: Vec::new() })
                };
            }
            if let Some(query) = query {
                let mut skills = stored_skills::with_status(memory, &selection, Status::Active)?;
                skills.retain(|skill| is_about(skill, &query));
                let mut more: Vec<_> = skills
                    .into_iter()
                    .rev()
                    .take(2)
                    .map(Item::Skill)
                    .chain(found(&Query::new(&query, 5))?.map(|it| it.hit.item))
                    .collect();
                more.retain(|it| !records.contains(it));
                records.extend(more);
            }

            give(records.into_iter().map(|item| (item, None)).collect())
        }
        Call::Save(arguments) => {
            let (text, notices) = save::save(memory, caller, &selection, arguments)?;
            Ok(Reply { text, notices })
        }
        Call::DistillSkill { name, description, body, sources } => {
            let draft = Draft { name, description, body, sources: sources.unwrap_or_default() };
            let (saved, _) = skills::add(memory, &caller.target(), draft, Channel::Agent)?;
            let text = format!(
                "Held as the skill {} for the user's review; it is not offered until \
                 they approve it.",
                saved.name
            );
            Ok(Reply { text, notices: vec![Notice::of_saved(&saved.item)] })
        }
        Call::Forget { id } => {
            let record = memory.find(&id, &selection).and_then(|_| in_force(&id))?;
            let notice = Notice::ArchivedByAgent {
                id: record.id().clone(),
                text: headline(record.text(), 100),
            };
            let text = format!(
                "Archived {}. The user can bring it back with `dsh-memory restore`.",
                record.id()
            );
            refile::archive(memory, vec![record]).map(|_| Reply { text, notices: vec![notice] })
        }
    }
}

/// Whether half of a query's terms are in a skill's name or description.
fn is_about(skill: &Skill, query: &str) -> bool {
    let (wanted, own) = (
        language::term_set(query),
        language::term_set(&format!("{} {}", skill.name, skill.description())),
    );
    !wanted.is_empty() && wanted.intersection(&own).count() * 2 >= wanted.len()
}

/// Each item whole, or else the excerpt that comes with it.
fn listing(items: Vec<(Item, Option<String>)>, remarks: &Remarks) -> String {
    let mut block = Block::new(PREFACE, MAX_RESULT_CHARS);
    let mut lines = Vec::new();
    for (at, (item, excerpt)) in items.iter().enumerate() {
        let line = block.line(
            item,
            excerpt.as_deref().unwrap_or(item.text()),
            remarks.about(item),
            (items.len() - at).min(2),
        );
        lines.extend(block.take(std::slice::from_ref(&line)).then_some(line));
    }
    if lines.is_empty() { "No memory matches.".to_owned() } else { block.finish(&lines) }
}
