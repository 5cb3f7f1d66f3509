//! One memory, why it is there, and what can be done to it in one step.

use maud::{Html, html};
use serde::Deserialize;
use serde_json::{Value, json};

use super::history;
use super::parts::{self, prose, when};
use super::visit::{Reply, Section, Visit, link};
use crate::error::{Error, Result};
use crate::gate::Hold;
use crate::ops::edit::Edit;
use crate::ops::receipt::{Done, Receipt};
use crate::ops::remember::Labels;
use crate::ops::show::{self, Shown};
use crate::ops::{Target, edit, refile, skills};
use crate::record::{Channel, Item, Record, Status, UNSHARED_REF};
use crate::text;

#[derive(Deserialize)]
pub struct Query {
    pub id: String,
}

pub fn page(visit: &Visit, Query { id }: Query) -> Result<Reply> {
    let shown = show::show(&visit.memory, &id)?;
    let item = &shown.item;
    let body = html! {
        p.faint { a #to-the-list href="/" { "← " (visit.t("memories-title")) } }
        article.card {
            h1.hidden { (visit.type_name(item.type_name())) " " (item.id()) }
            (parts::whole(item))
            div.foot { (parts::labels(visit, item)) (actions(visit, item, "")) }
        }
        @if item.status().awaits_review() { p.faint { (visit.sentence(&Hold::of(item))) } }
        h2 { (visit.t("why-it-is-here")) }
        (origin(visit, &shown))
        h2 { (visit.t("its-history")) }
        @if item.path().starts_with(UNSHARED_REF) { p.faint { (visit.t("it-has-no-history-yet")) } }
        @else if shown.commits.is_empty() { p.faint { (visit.t("it-was-written-by-hand")) } }
        @else {
            ul.rows {
                @for entry in &shown.commits {
                    li {
                        (history::heading(visit, entry, 0))
                        @for change in &entry.changes { (history::action(visit, change.action())) }
                    }
                }
            }
            @if shown.commits.len() == show::MAX_COMMITS { p.faint { (visit.count("only-the-latest", show::MAX_COMMITS)) } }
        }
    };
    // The title stays in the browser's history, where no purge could reach a memory's words.
    Ok(Reply::page(
        Section::Memories,
        &format!("{} {}", visit.type_name(item.type_name()), text::headline(&id, 20)),
        body,
    ))
}

fn origin(visit: &Visit, shown: &Shown) -> Html {
    let (record, language) = (shown.item.as_record(), visit.frame.language);
    let others = |records: &[Record]| {
        (!records.is_empty()).then(
            || html! { @for it in records { div { (parts::title(&Item::Memory(it.clone()))) } } },
        )
    };
    let author = match (record.provenance.channel(), &record.provenance.created_by) {
        (None, Some(other)) => other.clone(),
        (channel, _) => {
            language.format(&format!("author-{}", channel.unwrap_or(Channel::User)), &Value::Null)
        }
    };
    let session = record.provenance.source.session.as_ref().map(|session| {
        let turn = record
            .provenance
            .source
            .turn
            .map(|turn| language.format("in-turn", &json!({"turn": turn})));
        html! {
            (prose(record.provenance.source.agent.as_deref().unwrap_or_default()))
            " " code { (text::printable(session)) } (turn.unwrap_or_default())
        }
    });
    let (recalled, briefed) = (shown.recalled, shown.briefed);
    let uses = if recalled + briefed == 0 {
        visit.t("never-recalled").to_owned()
    } else {
        language.format("times-given", &json!({"recalled": recalled, "briefed": briefed}))
    };
    let quotes: Vec<_> = record.provenance.quoted_words().collect();
    let facts = [
        (
            visit.t("quote"),
            (!quotes.is_empty())
                .then(|| html! { @for it in quotes { blockquote dir="auto" { (prose(it)) } } }),
        ),
        (visit.t("session"), session),
        (visit.t("written-by"), Some(prose(&author))),
        (visit.t("first-said"), Some(when(record.created_at))),
        (visit.t("replaced"), others(&shown.replaced)),
        (visit.t("replaced-by"), others(&shown.replaced_by)),
        (visit.t("made-from"), others(&shown.sources)),
        (visit.t("recalled"), Some(html! { (uses) })),
        (visit.t("key"), record.key.as_ref().map(|key| html! { code { (text::printable(key)) } })),
        (visit.t("expires"), record.expires_at.map(when)),
        (visit.t("file"), Some(html! { code { (text::printable(&record.path)) } })),
    ];
    html! {
        dl.card {
            @for (name, value) in facts {
                @if let Some(value) = value { dt { (name) } dd { (value) } }
            }
        }
    }
}

pub fn actions(visit: &Visit, item: &Item, class: &str) -> Html {
    let record = item.as_record();
    let (id, revision) = (record.id.as_str(), record.revision());
    // A removed skill has no page to come back to.
    let back = if item.is_skill() { "/?type=skill" } else { &visit.frame.address };
    let button =
        |action, id| html! { button class=(class) name="action" value=(action) { (visit.t(id)) } };
    html! {
        form.actions method="post" action="/memory" {
            (parts::fields(&[("id", id), ("revision", &revision), ("back", back)]))
            @if record.status.awaits_review() {
                a.button.(class) href="/review" { (visit.t("review")) }
            }
            @if item.is_skill() { (button("remove", "remove")) }
            @else if record.status.is_retired() { (button("restore", "restore")) }
            @else {
                @if item.memory().is_some() {
                    a.button.(class) href=(link("/edit", [("id", id)])) { (visit.t("edit")) }
                }
                @if record.pinned { (button("unpin", "unpin")) }
                @else if record.status == Status::Active && item.memory().is_some() {
                    (button("pin", "pin"))
                }
                (button("archive", "archive"))
            }
        }
    }
}

#[derive(Deserialize)]
pub struct Form {
    id: String,
    revision: String,
    action: Action,
    #[serde(default)]
    back: String,
    #[serde(default)]
    retires: String,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Action {
    Pin,
    Unpin,
    Archive,
    Restore,
    Remove,
}

pub fn act(visit: &Visit, Form { id, revision, action, back, retires }: Form) -> Result<Reply> {
    let memory = &visit.memory;
    let path =
        || edit::open_as_shown(memory, &id, &revision).map(|record| [record.path().to_owned()]);
    let (done, changed) = match action {
        Action::Pin | Action::Unpin => {
            let labels = Labels { pinned: Some(action == Action::Pin), ..Labels::default() };
            let edit = Edit { labels, ..Edit::default() };
            (Done::Saved, edit::edit(memory, edit::open(memory, &id)?, &revision, edit)?)
        }
        Action::Archive => (Done::Archived, refile::forget(memory, &path()?)?),
        Action::Restore => match refile::restore(memory, &path()?, &parts::agreed(&retires)) {
            Err(Error::WouldRetire(ids)) => {
                let item = edit::open_as_shown(memory, &id, &revision)?;
                return Ok(confirm_restoring(visit, &item, &parts::retiring(visit, &ids)?, &back));
            }
            restored => (Done::Restored, restored?),
        },
        Action::Remove => (Done::Archived, skills::remove(memory, &Target::All, &id)?),
    };
    Ok(Reply::done(&back, Receipt::of_change(done, &changed)))
}

fn confirm_restoring(visit: &Visit, item: &Item, retired: &Html, back: &str) -> Reply {
    let (title, revision) = (visit.t("restore"), item.revision());
    let body = html! {
        h1 { (title) }
        form.card method="post" action="/memory" {
            (parts::whole(item))
            (retired)
            (parts::fields(&[("id", item.id().as_str()), ("revision", &revision), ("back", back)]))
            div.actions {
                button.primary name="action" value="restore" { (title) }
                a.button href=(super::request::ours(back)) { (visit.t("cancel")) }
            }
        }
    };
    Reply::page(Section::Memories, title, body)
}
