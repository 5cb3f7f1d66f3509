//! An agent's `memory_save`. With a quote that code can trace it is the user's word, and otherwise
//! the agent's finding.

use chrono::TimeDelta;
use serde::Deserialize;

use super::block::inert;
use super::notice::Notice;
use super::{Caller, Changed, Memory, sync};
use crate::error::{Error, Result};
use crate::extract::check::{Claim, Doubt, Verdict};
use crate::gate::{self, Outcome, Transition};
use crate::index::Query;
use crate::language::stance;
use crate::local::OpenClaim;
use crate::record::{
    Channel, Item, Kind, Proposal, Provenance, Record, Scope, Selection, Speaker, Status,
    parse_name,
};
use crate::store::{Action, Operation};
use crate::text::headline;
use crate::{agents, time};

const MAX_CLOSE: usize = 3;
/// Of the shorter of two memories, the other holds this much if they are close.
const CLOSE: f64 = 0.3;

#[derive(Deserialize)]
pub struct Arguments {
    text: String,
    quote: Option<String>,
    replaces: Option<Ids>,
    key: Option<String>,
    #[serde(rename = "type")]
    kind: Option<String>,
    tags: Option<Vec<String>>,
    importance: Option<u8>,
    scope: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Ids {
    One(String),
    Several(Vec<String>),
}

/// How far a claim could be traced.
#[derive(PartialEq)]
enum Standing {
    UsersWord,
    Unquoted,
    NotFound,
    Doubted(Doubt),
}

/// The answer for the agent, and what the user is told.
pub fn save(
    memory: &Memory,
    caller: &Caller,
    visible: &Selection,
    arguments: Arguments,
) -> Result<(String, Vec<Notice>)> {
    let claim = claim_of(memory, visible, arguments)?;
    let (own_scope, projects) = memory.writable(&caller.target())?;
    let project = own_scope.project().ok_or(Error::Unavailable)?.clone();
    let mut finding = Record {
        key: claim.key.clone(),
        kind: claim.kind,
        tags: claim.tags.clone(),
        importance: claim.importance,
        provenance: Provenance {
            source: caller.source(),
            ..Provenance::new(Speaker::Agent, Channel::Agent)
        },
        ..Record::new(
            &claim.text,
            if claim.is_global { Scope::Global } else { own_scope },
            time::now(),
        )
    };
    // A secret is refused before any log is searched, or any claim is kept.
    gate::check_fields(&mut finding, Channel::Agent, gate::MAX_TEXT_CHARS, &memory.redactor)?;
    let sessions =
        agents::find_sessions(&memory.settings.sync_sources, &memory.environment).sessions;
    let verdict = (!claim.quotes.is_empty())
        .then(|| sync::trace_claim(memory, &sessions, &project, &claim, time::now()))
        .transpose()?;
    let is_not_found = matches!(verdict, Some(Verdict::NotFound));
    let (mut record, standing) = match verdict {
        None | Some(Verdict::NotFound)
            if sync::is_from_tool_output(memory, &sessions, &claim.text) =>
        {
            (finding, Standing::Doubted(Doubt::Borrowed))
        }
        None => (finding, Standing::Unquoted),
        Some(Verdict::NotFound) => (finding, Standing::NotFound),
        Some(Verdict::UsersWord(record)) => (record, Standing::UsersWord),
        Some(Verdict::Doubtful(record, doubt)) => {
            (Record { supersedes: Vec::new(), ..record }, Standing::Doubted(doubt))
        }
    };
    if let Standing::Doubted(_) = standing {
        Transition::Hold.apply(&mut record);
    }

    let mut outcome = Outcome::Duplicate;
    let changed = memory.change(visible, &Operation::Remember, Some(&projects), |gate| {
        let is_echo = |&slot: &gate::Slot| {
            standing != Standing::UsersWord && echoes(&record, gate.record(slot))
        };
        let mut slot = gate.slots().find(is_echo);
        if slot.is_none() {
            // A quote may be older than a removal.
            gate.heed(memory.store.tombstones()?);
            let draft = gate.slots().find(|&slot| is_rewording_of(&record, gate.record(slot)));
            (outcome, slot) = match draft {
                Some(draft) => (Outcome::Added, Some(gate.replace_with_traced(draft, record))),
                None => gate.propose(Proposal { record, channel: Channel::Agent })?,
            };
        }
        Ok(slot.into_iter().collect())
    })?;
    let Some(saved) = changed.records.first().filter(|it| !it.status().is_retired()) else {
        return Ok(("Not saved: the user has removed or replaced that.".to_owned(), Vec::new()));
    };
    let mut lines = vec![verdict_line(saved, outcome, &standing)];
    lines.extend(replaced_lines(&changed, &claim));
    lines.extend(close_lines(memory, visible, saved)?);
    if is_not_found && saved.provenance().is_agents_finding() {
        let (id, saved_at) = (saved.id().clone(), time::now());
        memory.store.local().save_claim(&OpenClaim { id, project, saved_at, claim })?;
    }
    let notice = (outcome != Outcome::Duplicate).then(|| Notice::of_saved(saved));
    let retired = changed.changes.iter().filter_map(Notice::of_retired);
    Ok((lines.join("\n"), notice.into_iter().chain(retired).collect()))
}

fn claim_of(memory: &Memory, visible: &Selection, arguments: Arguments) -> Result<Claim> {
    let Arguments { text, quote, replaces, key, kind, tags, importance, scope } = arguments;
    let bad = |fault: &str| Error::BadRequest(fault.to_owned());
    let kind = kind.as_deref().map(parse_name::<Kind>).transpose();
    if importance.is_some_and(|level| !(1..=5).contains(&level)) {
        return Err(bad("importance: expected a number from 1 to 5"));
    }
    let mut ids = match replaces {
        Some(Ids::One(id)) => vec![id],
        Some(Ids::Several(ids)) => ids,
        None => Vec::new(),
    };
    ids.retain(|id| !id.trim().is_empty());
    let quote = quote.filter(|quote| !quote.trim().is_empty());
    Ok(Claim {
        text,
        kind: kind.map_err(|choices| bad(&format!("type: {choices}")))?.unwrap_or_default(),
        key,
        tags: tags.unwrap_or_default(),
        cues: Vec::new(),
        importance,
        is_global: match scope.map(|scope| scope.to_lowercase()).as_deref() {
            None | Some("project") => false,
            Some("global") => true,
            Some(_) => return Err(bad("scope: expected project or global")),
        },
        // As the log's prompts are, when they are read.
        quotes: quote
            .iter()
            .map(|it| memory.redactor.redact(it).cut(gate::MAX_TEXT_CHARS).to_string())
            .collect(),
        replaces: memory.find_all(&ids, visible)?.iter().map(|it| it.id().to_string()).collect(),
    })
}

/// Whether an agent is saying, in its own words, what the user has just asked to have remembered.
fn echoes(saved_by_agent: &Record, known: &Record) -> bool {
    saved_by_agent.updated_at - known.updated_at < TimeDelta::minutes(15)
        && known.provenance.channel() == Some(Channel::Rules)
        && !known.status.is_retired()
        && stance::restates(&saved_by_agent.text, &known.text)
}

/// Whether `verified` is the agent's second wording of `held`, which failed the check of its quote.
fn is_rewording_of(verified: &Record, held: &Record) -> bool {
    let shares_quote = |quote| held.provenance.quotes.contains(quote);
    verified.provenance.is_users_word()
        && held.status == Status::Candidate
        && held.scope == verified.scope
        && held.provenance.is_agents_finding()
        && held.provenance.channel() == Some(Channel::Agent)
        && verified.provenance.quotes.iter().any(shares_quote)
}

fn verdict_line(saved: &Item, outcome: Outcome, standing: &Standing) -> String {
    let id = saved.id();
    let start = match outcome {
        _ if saved.status().awaits_review() => {
            format!("Held as {id} for the user's review; it is not in force until they approve it.")
        }
        Outcome::Duplicate => format!("That is saved already, as {id}."),
        _ => format!("Saved as {id}."),
    };
    let reach = if *saved.scope() == Scope::Global { "every project" } else { "this project" };
    match standing {
        _ if saved.provenance().is_users_word() => {
            format!("{start} It is the user's word, for {reach}.")
        }
        Standing::NotFound => format!(
            "{start} The quote was not found, as whole clauses, in what the user typed here. Unless \
             the next sync finds it, this is only your finding."
        ),
        Standing::Doubted(doubt @ (Doubt::Unsupported(_) | Doubt::Widened)) => format!(
            "{start} It is not the user's word, since {doubt}. Save it again in the user's own words \
             and language, and that takes its place."
        ),
        Standing::Doubted(doubt) => format!("{start} It is not the user's word, since {doubt}."),
        Standing::Unquoted | Standing::UsersWord => start,
    }
}

fn replaced_lines(changed: &Changed, claim: &Claim) -> Vec<String> {
    let superseded = changed.changes.iter().filter(|change| change.action() == Action::Superseded);
    let replaced: Vec<&str> =
        superseded.filter_map(|change| Some(change.item()?.id().as_str())).collect();
    let kept = claim.replaces.iter().filter(|id| !replaced.contains(&id.as_str())).map(|id| {
        format!("{} is not replaced: only the user's later word, on its subject and in its scope, does that.", headline(id, 80))
    });
    replaced.iter().map(|id| format!("It replaces {}.", headline(id, 80))).chain(kept).collect()
}

/// So that the agent can replace one, rather than leave two.
fn close_lines(memory: &Memory, visible: &Selection, saved: &Item) -> Result<Vec<String>> {
    let hits =
        memory.index().search(visible, |hits| hits.memories(&Query::new(saved.text(), 10)))?;
    let is_close =
        |it: &&Item| it.id() != saved.id() && stance::overlap(it.text(), saved.text()) >= CLOSE;
    let line = |it: &Item| inert(&format!("- [{}] {}", it.id(), headline(it.text(), 200)), 300);
    let mut lines: Vec<String> =
        hits.iter().map(|hit| &hit.item).filter(is_close).take(MAX_CLOSE).map(line).collect();
    if !lines.is_empty() {
        lines.insert(
            0,
            "These are close. If the user has overruled one, save again with its id in `replaces`:"
                .to_owned(),
        );
    }
    Ok(lines)
}
