//! A full check. Each finding has a remedy, and `fix` applies those that lose nothing.

use chrono::TimeDelta;
use serde::Serialize;

use super::{Context, drift, init, status};
use crate::environment::Environment;
use crate::error::{Error, Result};
use crate::extract::model;
use crate::models::Standalone;
use crate::problem::Problem;
use crate::store::Store;
use crate::text::count;
use crate::time;

const BACKLOG_AFTER: TimeDelta = TimeDelta::days(3);
const MAX_LEAKS: usize = 20;
const FIX: &str = "run `dsh-memory doctor --fix`";

#[derive(Debug, Default, Serialize)]
pub struct Diagnosis {
    pub problems: Vec<Problem>,
    pub fixed: Vec<String>,
    /// Worth knowing, and no problem.
    pub notes: Vec<String>,
}

pub fn doctor(environment: &Environment, fix: bool) -> Result<Diagnosis> {
    let before = examine(environment)?;
    if !fix || !before.problems.iter().any(|problem| problem.hint == FIX) {
        return Ok(before);
    }
    let context = Context::load(environment.clone())?;
    let store = Store::open(&environment.root)?;
    crate::index::Index::of(&store, &context.redactor).delete()?;
    store.mend_epoch(true, &context.redactor)?;
    init::init(&context)?;
    let mut after = examine(environment)?;
    let is_gone =
        |message: &String| after.problems.iter().all(|problem| problem.message != *message);
    after.fixed =
        before.problems.into_iter().map(|problem| problem.message).filter(is_gone).collect();
    Ok(after)
}

fn examine(environment: &Environment) -> Result<Diagnosis> {
    let mut found = Diagnosis::default();
    let mut add = |message: String, hint: &str| found.problems.push(Problem::other(message, hint));
    let store =
        match Store::open(&environment.root).and_then(|store| store.verify().map(|()| store)) {
            Err(error) => return Ok(Diagnosis { problems: vec![error.into()], ..found }),
            Ok(store) => store,
        };
    if let wrong @ 1.. = store.exposed()?.len() {
        add(format!("the mode of {} in the store is not private", count(wrong, "file")), FIX);
    }
    for part in store.missing_parts() {
        add(format!("the store's {part} is missing"), FIX);
    }
    if let Ok(memory) = Context::load(environment.clone()).and_then(Context::open) {
        found.notes.extend(drift::describe_unknown_formats(&memory));
        for agent in memory.settings.sync_sources.iter() {
            if let Some(path) = agent.logs().find_unsupported_store(&agent.home(environment)) {
                let (title, path) = (agent.title(), path.display());
                add(
                    format!(
                        "{title} keeps sessions in the SQLite store {path}, which this version does not read"
                    ),
                    "switch it back to JSONL logs, or upgrade dsh-memory",
                );
            }
        }
        if !memory.index().is_sound() {
            add("the search index is damaged".to_owned(), FIX);
        }
        for (id, paths) in memory.duplicate_ids().unwrap_or_default() {
            add(
                format!("the id {id} is that of several files: {}", paths.join(", ")),
                "delete the `id` line of each copy",
            );
        }
        if store.has_crossed_purge(true, &memory.redactor)? {
            add(Error::CrossedPurge.to_string(), FIX);
        }
        if let Some(Err(reason)) = model::chosen(&memory.settings, environment, &Standalone) {
            let is_for_plugin = memory.settings.sync_extractor == crate::config::Extractor::Dsh
                && crate::agents::dsh::is_installed(environment);
            if is_for_plugin {
                found.notes.push(format!("Only the plugin can use the model: {reason}."))
            } else {
                add(reason, "see `dsh-memory config`, and docs/models.md")
            }
        }
        match store.history(&memory.redactor, |history| history.leaks(None, None)) {
            Ok(leaks) => {
                for leak in leaks.iter().take(MAX_LEAKS) {
                    add(
                        format!("the history holds a secret: {leak}"),
                        "rotate it, and run `dsh-memory purge --secrets`",
                    );
                }
            }
            Err(error) => add(error.to_string(), &Error::hint(&error)),
        }
    }
    let status = status::status(environment)?;
    if status.enabled
        && status.pending > 0
        && status.last_sync.is_some_and(|last| time::now() - last > BACKLOG_AFTER)
    {
        add(
            format!(
                "{} may be unread, and no sync has run for days",
                count(status.pending, "session")
            ),
            "run `dsh-memory sync`, or `dsh-memory install schedule`",
        );
    }
    found.problems.extend(status.problems);
    let set_aside = store.local().quarantined_journals().into_iter();
    found.notes.extend(set_aside.map(|path| {
        format!("A journal whose chain was broken has been set aside: {}", path.display())
    }));
    Ok(found)
}
