//! Adding and editing a memory. Whatever goes wrong, the form comes back with what was typed.

use maud::{Html, html};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::visit::{self, Reply, Section, Visit, parse_scope};
use super::{layout, memory, parts};
use crate::error::{Error, Result};
use crate::gate::Outcome;
use crate::ops::Changed;
use crate::ops::edit::{self, Edit};
use crate::ops::receipt::{Done, Receipt};
use crate::ops::remember::{self, Labels};
use crate::record::{Item, Kind, Record, markdown, parse_name};
use crate::{text, time};

#[derive(Serialize, Deserialize, Default, Clone)]
#[serde(default)]
pub struct Typed {
    /// Empty for a new memory.
    id: String,
    revision: String,
    project: String,
    text: String,
    #[serde(rename = "type")]
    kind: String,
    key: String,
    tags: String,
    importance: String,
    expires: String,
    pinned: Option<String>,
    /// The other fields as they were first shown, in JSON.
    #[serde(skip_serializing)]
    shown: String,
    /// The ids of the memories that the user has been told it retires, in JSON.
    #[serde(skip_serializing)]
    retires: String,
}

impl Typed {
    fn of(record: &Record) -> Self {
        let form = Self {
            id: record.id.to_string(),
            revision: record.revision(),
            project: record.scope.to_string(),
            text: record.text.clone(),
            kind: record.kind.to_string(),
            key: record.key.clone().unwrap_or_default(),
            tags: record.tags.join(", "),
            importance: record.importance.unwrap_or(3).to_string(),
            expires: record.expires_at.map(|end| time::day(end).to_string()).unwrap_or_default(),
            pinned: record.pinned.then(|| "on".to_owned()),
            ..Self::default()
        };
        Self { shown: json!(form).to_string(), ..form }
    }

    /// The form for a newer version, with only what the user had changed put in.
    fn rebased(&self, current: &Record) -> Self {
        let (shown, typed) = (self.shown.parse::<Value>().unwrap_or_default(), json!(self));
        let mut fields = json!(Self::of(current));
        for (name, value) in
            typed.as_object().into_iter().flatten().filter(|(name, value)| shown[name] != **value)
        {
            fields[name] = value.clone();
        }
        let merged = Self::deserialize(fields).unwrap_or_else(|_| self.clone());
        Self { revision: current.revision(), shown: Self::of(current).shown, ..merged }
    }

    /// Only what differs from the form as it was shown, since a form cannot hold every value
    /// exactly.
    fn labels(&self, shown: &Self) -> Result<Labels> {
        let changed = |field: fn(&Self) -> &String| {
            Some(field(self).trim()).filter(|new| *new != field(shown))
        };
        let expiry = |date: &str| (!date.is_empty()).then(|| time::parse_future(date)).transpose();
        Ok(Labels {
            key: changed(|it| &it.key).map(str::to_owned),
            kind: changed(|it| &it.kind)
                .filter(|it| !it.is_empty())
                .map(parse_name::<Kind>)
                .transpose()
                .map_err(Error::BadRequest)?,
            tags: changed(|it| &it.tags)
                .map(|tags| tags.split([',', '，', '、']).map(str::to_owned).collect()),
            importance: changed(|it| &it.importance)
                .filter(|it| !it.is_empty())
                .map(markdown::parse_importance)
                .transpose()
                .map_err(Error::BadRequest)?,
            pinned: Some(self.pinned.is_some()),
            expires_at: changed(|it| &it.expires)
                .map(expiry)
                .transpose()
                .map_err(|_| Error::PastExpiry)?,
        })
    }
}

pub fn new(visit: &Visit, Typed { project, .. }: Typed) -> Result<Reply> {
    let scope = parse_scope(&project)?.unwrap_or_else(|| visit.here.clone());
    page(visit, &Typed::of(&Record { scope, ..Record::default() }), html! {})
}

pub fn edit(visit: &Visit, query: memory::Query) -> Result<Reply> {
    page(visit, &Typed::of(&edit::open(&visit.memory, &query.id)?), html! {})
}

pub fn save(visit: &Visit, mut typed: Typed) -> Result<Reply> {
    typed.text = text::with_plain_spacing(&typed.text);
    let error = match store(visit, &typed) {
        Ok((done, changed)) => {
            let address = changed.records.first().map_or("/".to_owned(), parts::address_of);
            return Ok(Reply::done(&address, Receipt::of_change(done, &changed)));
        }
        Err(Error::WouldRetire(ids)) => {
            return page(visit, &typed, parts::retiring(visit, &ids)?);
        }
        Err(error) => error,
    };
    let current = matches!(error, Error::ChangedSinceShown(_))
        .then(|| edit::open(&visit.memory, &typed.id).ok())
        .flatten();
    // Having seen the other version, the user may save over it. Where the memory has gone, they may
    // save theirs anew.
    match (&current, &error) {
        (Some(current), _) => typed = typed.rebased(current),
        (_, Error::UnknownMemory(_)) => typed.id.clear(),
        _ => {}
    }
    let problem = html! {
        (layout::problem(visit.frame.language, &error))
        @if let Some(current) = &current {
            div.card {
                h2 { (visit.t("as-it-is-now")) }
                div.statement dir="auto" { (parts::prose(&current.text)) }
                (parts::labels(visit, &Item::Memory(current.clone())))
            }
        }
    };
    Ok(page(visit, &typed, problem)?.with_status(visit::status_of(&error)))
}

fn store(visit: &Visit, typed: &Typed) -> Result<(Done, Changed)> {
    let (memory, text) = (&visit.memory, typed.text.clone());
    if typed.id.is_empty() {
        let labels = typed.labels(&Typed::of(&Record::default()))?;
        let scope = parse_scope(&typed.project)?.unwrap_or_else(|| visit.here.clone());
        let (outcome, changed) = remember::remember(memory, &visit.target(&scope), &text, labels)?;
        return Ok((
            if outcome == Outcome::Duplicate { Done::Known } else { Done::Saved },
            changed,
        ));
    }
    let record = edit::open(memory, &typed.id)?;
    let labels = typed.labels(&Typed::of(&record))?;
    let elsewhere = parse_scope(&typed.project)?.filter(|scope| *scope != record.scope);
    let destination = elsewhere.map(|scope| visit.target(&scope));
    let edit =
        Edit { text: Some(text), labels, destination, retiring: parts::agreed(&typed.retires) };
    Ok((Done::Saved, edit::edit(memory, record, &typed.revision, edit)?))
}

fn page(visit: &Visit, typed: &Typed, problem: Html) -> Result<Reply> {
    let is_new = typed.id.is_empty();
    let title = if is_new { visit.t("add-a-memory") } else { visit.t("edit-a-memory") };
    let mut scopes = visit.scopes()?;
    // A project whose last memory has just gone must not turn into another one.
    scopes.extend(
        parse_scope(&typed.project)
            .ok()
            .flatten()
            .filter(|own| scopes.iter().all(|(it, _)| it != own))
            .map(|own| (own, 0)),
    );
    let kinds = Kind::ALL.map(|kind| (kind.to_string(), visit.type_name(kind)));
    let [project, kind, importance] = [visit.t("project"), visit.t("type"), visit.t("importance")];
    let action = if is_new { "/new".to_owned() } else { visit::link("/edit", [("id", &typed.id)]) };
    let body = html! {
        h1 { (title) }
        form.card.editor.draft method="post" action=(action) autocomplete="off" {
            div.wide.problems { (problem) }
            (parts::fields(&[("id", &typed.id), ("revision", &typed.revision), ("shown", &typed.shown)]))
            label.wide {
                (visit.t("what-should-your-agents-know"))
                textarea name="text" rows="5" required autofocus dir="auto" { (typed.text) }
            }
            label {
                (project)
                (parts::select("project", project, &typed.project, parts::scope_options(visit, &scopes)))
            }
            label { (kind) (parts::select("type", kind, &typed.kind, kinds)) }
            label {
                (importance)
                (parts::select("importance", importance, &typed.importance, (1..=5).map(|it: u8| (it.to_string(), it.to_string()))))
            }
            label { (visit.t("expires")) input type="date" name="expires" value=(typed.expires); }
            label {
                (visit.t("tags"))
                input name="tags" value=(typed.tags); small { (visit.t("tags-hint")) }
            }
            label {
                (visit.t("key")) input name="key" value=(typed.key);
                small { (visit.t("key-hint")) }
            }
            label.wide.check {
                input type="checkbox" name="pinned" checked[typed.pinned.is_some()];
                (visit.t("pin-hint"))
            }
            div.wide.actions {
                button.primary aria-keyshortcuts="Control+Enter" { (visit.t("save")) }
                a.button href=(if is_new { "/".to_owned() } else { visit::link("/memory", [("id", &typed.id)]) }) {
                    (visit.t("cancel"))
                }
            }
        }
    };
    Ok(Reply::page(Section::Memories, title, body))
}
