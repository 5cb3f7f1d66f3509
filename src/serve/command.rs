//! The `/memory` command in DSH. The user types it, so it speaks with their authority. Its answer
//! goes to no model.

use crate::environment::Environment;
use crate::error::{Error, Result};
use crate::gate::Outcome;
use crate::messages::Language;
use crate::models::Host;
use crate::ops::list::Filter;
use crate::ops::receipt::{Done, Receipt};
use crate::ops::{
    Caller, Changed, Memory, list, refile, remember, review, search, settings, status, sync, undo,
};
use crate::record::{Item, Record, Status, parse_name};
use crate::text::{count, headline, revealed};

const USAGE: &str = "/memory [list | search WORDS | remember TEXT | forget ID | review [ID \
     approve|reject|replace|coexist] | undo [COMMIT] | sync | on | off]";
const MAX_LINES: usize = 20;

pub fn run(
    environment: &Environment,
    host: &dyn Host,
    caller: &Caller,
    input: &str,
) -> Result<String> {
    let (verb, rest) = input.trim().split_once(char::is_whitespace).unwrap_or((input.trim(), ""));
    let (verb, rest, target) = (verb.to_lowercase(), rest.trim(), caller.target());
    let open = || Memory::open(environment.clone()).map(|memory| memory.in_chat(caller));
    let said = |receipt: Receipt| receipt.in_language(Language::English);
    let changes = |receipt: Receipt, changed: &Changed| {
        let aimed_at = changed.records.iter().map(|it| line(&it.as_record()));
        aimed_at.chain(said(receipt)).collect()
    };
    let mut lines: Vec<String> = match (verb.as_str(), rest.split_once(' ')) {
        ("" | "status", _) => {
            let status = status::status(environment)?;
            let state = status.state();
            let summary = format!(
                "Memory is {state}: {}, {} to review.",
                count(status.memories, "memory"),
                status.review
            );
            let problems = status
                .problems
                .iter()
                .map(|problem| format!("Problem: {} ({})", problem.message, problem.hint));
            [summary].into_iter().chain(problems).chain([USAGE.to_owned()]).collect()
        }
        ("on" | "off", _) => settings::set(environment, "enabled", &verb)
            .map(|_| vec![format!("Memory is {verb}.")])?,
        ("list", _) => {
            let filter = Filter { status: Some(Status::Active), ..Filter::default() };
            list::list(&open()?, &target, &filter)?.records.iter().map(line).collect()
        }
        ("search", _) => {
            search::search(&open()?, &target, &search::Query::new(rest, 10 * MAX_LINES))?
                .0
                .iter()
                .map(|it| format!("{}  {}", it.hit.item.id(), it.snippet))
                .collect()
        }
        ("remember", _) => {
            let memory = open()?;
            if !memory.serves(&target)? {
                return Err(Error::Unavailable);
            }
            let (outcome, changed) =
                remember::remember(&memory, &target, rest, Default::default())?;
            let meant = if outcome == Outcome::Duplicate { Done::Known } else { Done::Saved };
            changes(Receipt::of_change(meant, &changed), &changed)
        }
        ("forget", _) => {
            let changed = refile::forget_at(&open()?, &target, rest)?;
            changes(Receipt::of_change(Done::Archived, &changed), &changed)
        }
        ("review", Some((id, decision))) => {
            let decision = parse_name(decision).map_err(Error::BadRequest)?;
            let changed = review::decide(&open()?, id, decision, None)?;
            changes(Receipt::of_decision(decision, &changed), &changed)
        }
        ("review", None) => {
            let memory = open()?;
            let (waiting, _) = review::waiting(&memory, &target, 0..usize::MAX)?;
            review::note_shown(&memory, &waiting[..waiting.len().min(MAX_LINES)]);
            waiting.iter().map(card).collect()
        }
        ("undo", _) => {
            let commit = Some(rest).filter(|commit| !commit.is_empty());
            said(Receipt::of_undo(&undo::undo_at(&open()?, &target, commit)?))
        }
        ("sync", _) => {
            said(Receipt::of_sync(&sync::sync(&open()?, &sync::Options::at_once(host))?))
        }
        _ => vec![USAGE.to_owned()],
    };
    if lines.len() > MAX_LINES {
        let more = lines.split_off(MAX_LINES).len();
        lines.push(format!("... and {more} more"));
    }
    Ok(if lines.is_empty() {
        "Nothing.".to_owned()
    } else {
        crate::text::printable(&lines.join("\n"))
    })
}

/// All of it, with what it would replace.
fn card(waiting: &review::Waiting) -> String {
    let review::Waiting { item, reason, rivals, diff, .. } = waiting;
    let rivals = rivals.iter().filter_map(Item::memory).map(|it| format!("In force: {}", line(it)));
    let first = format!("{}  {} ({reason})", item.id(), revealed(item.text()));
    Vec::from_iter([first].into_iter().chain(rivals).chain(diff.clone())).join("\n  ")
}

fn line(record: &Record) -> String {
    format!("{}  {}", record.id, headline(&record.text, 160))
}
