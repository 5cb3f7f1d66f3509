//! Memories, skills or runs as a file to keep or share. They come redacted, as they are always
//! read.

use std::collections::HashMap;

use rayon::prelude::*;
use serde_json::Value;

use super::list::{self, Filter};
use super::{Memory, Target, stored_skills};
use crate::error::{At, Error, Refusal, Result};
use crate::exchange::{capsule, jsonl, markdown, otlp, recipe};
use crate::index::{Broken, Catalogue};
use crate::local::Run;
use crate::record::{Identity, Item, MemoryId, ProjectId, Record, Selection, skill};
use crate::redact::absolute_path;
use crate::{files, gate, text, time};

/// What can be exported. A new format is a file in `exchange`, and one entry here.
pub const FORMATS: &[Format] = &[
    Format {
        names: &["jsonl"],
        about: "Every field, a record a line; `import` reads it back",
        make: as_jsonl,
    },
    Format {
        names: &["markdown", "md"],
        about: "A list for people, by project and type",
        make: as_markdown,
    },
    Format {
        names: &["recipe"],
        about: "A ZIP of memories and skills, for a teammate to import",
        make: as_recipe,
    },
    Format {
        names: &["capsule"],
        about: "An HTML report of runs, for a bug report or an audit",
        make: as_capsule,
    },
    Format { names: &["otlp"], about: "Runs as OpenTelemetry spans, in JSON", make: as_otlp },
];

pub struct Format {
    pub names: &'static [&'static str],
    pub about: &'static str,
    pub make: fn(&Memory, &Request) -> Result<Export>,
}

pub struct Request {
    pub target: Target,
    pub filter: Filter,
    /// Of memories and skills for a recipe, and else of runs.
    pub ids: Vec<String>,
    /// How many of the latest runs, if none is named.
    pub limit: usize,
    pub includes_text: bool,
    /// Of a recipe.
    pub name: String,
    /// Whether [`Export::json`] is wanted.
    pub wants_json: bool,
}

#[derive(Default)]
pub struct Export {
    pub file: Vec<u8>,
    /// It holds `count` of what `noun` names.
    pub count: usize,
    pub noun: &'static str,
    /// Its form under `--json`. A ZIP has none.
    pub json: Option<Value>,
    /// Whether `verify` can check it.
    pub is_sealed: bool,
    pub broken: Vec<Broken>,
    /// The items in it that hold personal data, with its kind.
    pub personal: Vec<(MemoryId, &'static str)>,
}

fn as_jsonl(memory: &Memory, request: &Request) -> Result<Export> {
    list_of(memory, request, |records, projects| {
        records.par_iter().map(|it| text::json_line(&object(it, projects))).collect()
    })
}

fn as_markdown(memory: &Memory, request: &Request) -> Result<Export> {
    list_of(memory, request, |records, _| Ok(markdown::write(records)))
}

type Identities = HashMap<ProjectId, Identity>;

/// Oldest first, so that an import meets them in the order in which they were said.
fn list_of(
    memory: &Memory,
    request: &Request,
    write: fn(&[Record], &Identities) -> Result<String>,
) -> Result<Export> {
    if !request.ids.is_empty() {
        return Err(Error::BadRequest("only a recipe, a capsule and otlp take ids".to_owned()));
    }
    let Catalogue { mut records, broken } = list::stored(memory, &request.target, &request.filter)?;
    records.reverse();
    let projects = memory.projects()?.stored().map(|(id, it)| (id.clone(), it.clone())).collect();
    // A JSON value takes ten times the memory of its text.
    let objects = records.iter().filter(|_| request.wants_json).map(|it| object(it, &projects));
    Ok(Export {
        file: write(&records, &projects)?.into(),
        count: records.len(),
        noun: "memory",
        json: Some(objects.collect()),
        broken,
        ..Export::default()
    })
}

fn object(record: &Record, projects: &Identities) -> Value {
    jsonl::object(record, record.scope.project().and_then(|project| projects.get(project)))
}

fn as_otlp(memory: &Memory, request: &Request) -> Result<Export> {
    let runs = chosen_runs(memory, request)?;
    let spans = otlp::write(&runs);
    Ok(Export {
        file: text::json_line(&spans)?.into(),
        count: runs.len(),
        noun: "run",
        json: Some(spans),
        ..Export::default()
    })
}

/// The runs whose ids start so, or else the latest ones. Newest first.
fn chosen_runs(memory: &Memory, Request { ids, limit, .. }: &Request) -> Result<Vec<Run>> {
    let mut runs = memory.store.local().runs();
    let is_named = |run: &Run, id: &String| run.id.starts_with(&id.trim().to_lowercase());
    if let Some(unknown) =
        ids.iter().find(|id| runs.iter().filter(|run| is_named(run, id)).count() != 1)
    {
        return Err(Error::UnknownRun(unknown.clone()));
    }
    runs.retain(|run| ids.is_empty() || ids.iter().any(|id| is_named(run, id)));
    runs.truncate(if ids.is_empty() { *limit } else { usize::MAX });
    Ok(runs)
}

/// It may quote the memories at the target. What has never been approved is not.
fn as_capsule(memory: &Memory, request: &Request) -> Result<Export> {
    let runs = chosen_runs(memory, request)?;
    if runs.len() > capsule::MAX_RUNS {
        return Err(Error::BadRequest(format!(
            "a capsule holds at most {} runs",
            capsule::MAX_RUNS
        )));
    }
    let texts = |target| {
        memory.index().browse(&memory.readable(target)?, |view| {
            let mut texts = HashMap::new();
            for id in runs.iter().flat_map(|run| run.decisions.keys()) {
                let named = view
                    .named(id)?
                    .into_iter()
                    .find(|it| it.id().as_str() == id && !it.status().awaits_review());
                texts.extend(
                    named.map(|record| (id.clone(), memory.redactor.redact(record.text()))),
                );
            }
            Ok(texts)
        })
    };
    let texts = request.includes_text.then(|| texts(&request.target)).transpose()?;
    let file = capsule::write(&runs, texts.as_ref(), &text::random_key(), time::now());
    let json = Some(serde_json::json!({"html": String::from_utf8_lossy(&file)}));
    Ok(Export { file, count: runs.len(), noun: "run", json, is_sealed: true, ..Export::default() })
}

/// A recipe of the named memories and skills, or else of those that are listed at a target.
fn as_recipe(
    memory: &Memory,
    Request { name, ids, target, filter, .. }: &Request,
) -> Result<Export> {
    let selection = memory.readable(target)?;
    let named = |id: &String| {
        memory.find_or_skill(id, &selection).or_else(|_| memory.find_or_skill(id, &Selection::All))
    };
    let mut records = ids.iter().map(named).collect::<Result<Vec<_>>>()?;
    if ids.is_empty() {
        records.extend(list::stored(memory, target, filter)?.records.into_iter().map(Item::Memory));
        records.extend(
            stored_skills::all(memory, &selection)?
                .records
                .into_iter()
                .filter(|it| filter.takes_skill(it))
                .map(Item::Skill),
        );
    }
    if records.is_empty() || records.len() > recipe::MAX_ITEMS {
        let (most, chosen) = (recipe::MAX_ITEMS, records.len());
        return Err(Error::BadRequest(format!(
            "a recipe holds 1 to {most} memories and skills, and {chosen} were chosen"
        )));
    } else if !skill::is_name(name) {
        return Err(Error::BadRequest(format!("--name: {}", Refusal::SkillName)));
    }
    records.iter().try_for_each(|record| check_shareable(memory, record))?;
    let manifest = recipe::Manifest::of(name, &records);
    let personal = |it: &Item| Some((it.id().clone(), gate::personal_data(&it.as_record())?));
    Ok(Export {
        file: recipe::write(&manifest).at("write", "the recipe")?,
        count: records.len(),
        noun: "item",
        is_sealed: true,
        personal: records.iter().filter_map(personal).collect(),
        ..Export::default()
    })
}

fn check_shareable(memory: &Memory, item: &Item) -> Result<()> {
    let record = item.as_record();
    // The record was redacted as it was read, so only its file shows whether a hand edit has put a
    // credential in.
    let file = files::read(&memory.store.root().join(&record.path))?.unwrap_or_default();
    let what = match (
        memory.redactor.scan(file),
        recipe::shared_texts(&record).find_map(|text| absolute_path(text)),
    ) {
        (Err(kind), _) => format!("holds a credential ({kind})"),
        _ if item.is_conversation() => "is a transcript".to_owned(),
        _ if !record.is_in_force(time::now()) => "is not in force".to_owned(),
        (_, Some(path)) => format!("holds an absolute path ({})", text::headline(path, 80)),
        _ => return Ok(()),
    };
    let id = if let Item::Skill(skill) = item {
        format!("the skill {}", skill.name)
    } else {
        record.id.to_string()
    };
    Err(Error::Unshareable { id, what })
}
