//! What DSH's Settings > Memory page may ask for. Purge is not among it.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::environment::Environment;
use crate::error::Result;
use crate::gate::{Decision, Hold};
use crate::local::Preview;
use crate::messages::{Language, Message};
use crate::models::Host;
use crate::ops::projects::Titles;
use crate::ops::receipt::Receipt;
use crate::ops::sync::{Mode, Options};
use crate::ops::{Memory, Target, clear, log, projects, review, settings, status, sync, undo};
use crate::record::ProjectId;
use crate::store::Headline;
use crate::text::revealed;

const MAX_WAITING: usize = 20;
const MAX_HISTORY: usize = 8;
const MAX_CHANGES: usize = 3;

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Request {
    State,
    Enable { on: bool },
    UseModel { on: bool },
    Sync,
    Decide { id: String, decision: Decision, revision: String },
    Preview { id: String, apply: bool },
    Undo { commit: String },
    Clear { project: Option<ProjectId> },
}

/// Answers with what the action did, and the state after it.
pub fn handle(
    environment: &Environment,
    host: &dyn Host,
    request: Request,
    language: Language,
) -> Result<Value> {
    let open = || Memory::open(environment.clone());
    let sync = |mode| sync::sync(&open()?, &Options { mode, ..Options::at_once(host) });
    let receipt = match request {
        Request::State => Receipt::default(),
        Request::Enable { on } => {
            settings::set(environment, "enabled", &on.to_string()).map(|_| Receipt::default())?
        }
        Request::UseModel { on } => {
            settings::use_model(environment, on).map(|_| Receipt::default())?
        }
        Request::Sync => Receipt::of_sync(&sync(Mode::Learn)?),
        Request::Preview { id, apply: true } => Receipt::of_sync(&sync(Mode::ApplyPreview(id))?),
        Request::Preview { id, .. } => Receipt::of_discard(&sync(Mode::DiscardPreview(id))?),
        Request::Decide { id, decision, revision } => Receipt::of_decision(
            decision,
            &review::decide(&open()?, &id, decision, Some(&revision))?,
        ),
        Request::Undo { commit } => Receipt::of_undo(&undo::undo(&open()?, Some(&commit))?),
        Request::Clear { project } => {
            let memory = open()?;
            let selection = clear::selection(&memory, project.map(Target::Known).as_ref())?;
            Receipt::of_clear(&memory, &clear::clear(&memory, &selection)?)
        }
    };
    let lines = receipt.in_language(language);
    let receipt = json!({ "lines": lines, "undo": receipt.undo, "is_partial": receipt.is_partial });
    Ok(json!({ "receipt": receipt, "state": state(environment, language)? }))
}

fn state(environment: &Environment, language: Language) -> Result<Value> {
    let mut status = status::status(environment)?;
    for problem in &mut status.problems {
        *problem = problem.in_language(language);
    }
    // With broken settings, the page still shows the problem.
    let Ok(memory) = Memory::open(environment.clone()) else {
        return Ok(json!({ "status": status }));
    };
    let titles = Titles::of(&memory)?;
    let project = |it: projects::Project| json!({ "id": it.id, "name": titles.get(&it.id), "memories": it.memories });
    let preview = |it: Preview| json!({ "id": it.id, "lines": it.lines });
    let (waiting, total) = review::waiting(&memory, &Target::All, 0..MAX_WAITING)?;
    let mut history = log::headlines(&memory, 0..MAX_HISTORY + 1)?;
    history.retain(|it| it.entry.kind != "init");
    Ok(json!({
        "status": status,
        "projects": Vec::from_iter(projects::list(&memory)?.into_iter().map(project)),
        "previews": Vec::from_iter(sync::previews(&memory).into_iter().map(preview)),
        "waiting": Vec::from_iter(waiting.iter().map(|it| card(it, &titles, language))),
        "more_waiting": total - waiting.len(),
        "history": Vec::from_iter(history.iter().take(MAX_HISTORY).map(|it| entry(it, language))),
        "has_more_history": history.len() > MAX_HISTORY,
    }))
}

fn card(waiting: &review::Waiting, titles: &Titles, language: Language) -> Value {
    let review::Waiting { item, revision, decisions, rivals, diff, .. } = waiting;
    json!({
        "id": item.id(),
        "text": revealed(item.text()),
        "project": item.scope().project().map(|project| titles.get(project)),
        "reason": Hold::of(item).in_language(language),
        "revision": revision,
        "decisions": decisions,
        "rivals": Vec::from_iter(rivals.iter().filter_map(|it| Some(revealed(&it.memory()?.text)))),
        "diff": diff,
    })
}

fn entry(Headline { entry, total, is_undone }: &Headline, language: Language) -> Value {
    let changes = entry.changes.iter().take(MAX_CHANGES).map(|change| change.words(language));
    let more = total.checked_sub(MAX_CHANGES).filter(|&more| more > 0);
    let more = more.map(|count| language.format("and-more", &json!({ "count": count })));
    json!({
        "commit": entry.commit,
        "time": entry.time,
        "heading": log::heading(entry, *total, language),
        "lines": Vec::from_iter(changes.chain(more)),
        "is_undone": is_undone,
        "can_undo": !is_undone && entry.kind != "purge",
    })
}
