//! The commits, what each changed, and undoing one.

use maud::{Html, html};
use serde::Deserialize;

use super::parts::{self, prose, when};
use super::visit::{Reply, Section, Visit, link};
use super::{diff, review};
use crate::error::Result;
use crate::messages::Message;
use crate::ops::log::{self, Excerpt};
use crate::ops::receipt::Receipt;
use crate::ops::undo;
use crate::store::{Action, Entry, Headline};

const MAX_LINES: usize = 3;

pub fn page(visit: &Visit, review::Query { from }: review::Query) -> Result<Reply> {
    let mut headlines =
        log::headlines(&visit.memory, from..parts::range(from).end.saturating_add(1))?;
    let (title, has_more) = (visit.t("history"), headlines.len() > parts::PAGE_SIZE);
    headlines.truncate(parts::PAGE_SIZE);
    let body = html! {
        div.heading { h1 { (title) } a.button href="/clear" { (visit.t("start-clearing")) } }
        @if from == 0 && headlines.iter().all(|it| it.entry.kind == "init") {
            (parts::empty(visit.t("nothing-has-changed-yet"), html! {
                (visit.t("history-is-empty")) " "
                a href="/new" { (visit.t("add-a-memory-link")) }
            }))
        } @else {
            ul.rows { @for it in &headlines { (row(visit, it)) } }
        }
        (parts::pager(visit, "/history", from, has_more))
    };
    Ok(Reply::page(Section::History, title, body))
}

fn row(visit: &Visit, Headline { entry, total, is_undone }: &Headline) -> Html {
    let more = total.saturating_sub(MAX_LINES);
    html! {
        li {
            div {
                (heading(visit, entry, *total))
                @for change in entry.changes.iter().take(MAX_LINES) {
                    div.line {
                        (action(visit, change.action()))
                        span dir="auto" { (prose(&change.words(visit.frame.language))) }
                    }
                }
                @if more > 0 { div.faint { (visit.count("and-more", more)) } }
            }
            @if *is_undone {
                span.tag { (visit.t("undone")) }
            } @else {
                (undo_button(visit, entry, "quiet"))
            }
        }
    }
}

pub fn heading(visit: &Visit, entry: &Entry, total: usize) -> Html {
    html! {
        div {
            a.text href=(link("/commit", [("id", entry.commit.short())])) {
                (prose(&log::heading(entry, total, visit.frame.language)))
            }
            div.labels { code { (entry.commit.short()) } (when(entry.time)) }
        }
    }
}

pub fn action(visit: &Visit, action: Action) -> Html {
    let is_good = matches!(action, Action::Added | Action::Restored | Action::Approved);
    html! {
        span.tag.good[is_good].warm[action == Action::Held].bad[action == Action::Removed] {
            (action.in_language(visit.frame.language))
        }
    }
}

fn undo_button(visit: &Visit, entry: &Entry, class: &str) -> Html {
    let label = if entry.kind == "clear" { visit.t("restore") } else { visit.t("undo") };
    let fields = [("commit", &*entry.commit.to_string()), ("back", &visit.frame.address)];
    html! {
        @if !["init", "purge"].contains(&&*entry.kind) {
            (parts::button("/undo", &fields, label, class))
        }
    }
}

#[derive(Deserialize)]
pub struct Query {
    id: String,
    #[serde(default)]
    from: usize,
}

pub fn commit(visit: &Visit, Query { id, from }: Query) -> Result<Reply> {
    let Excerpt { entry, texts, total } = log::excerpt(&visit.memory, &id, parts::range(from))?;
    let body = html! {
        p.faint { a href="/history" { "← " (visit.t("history")) } }
        div.heading {
            div {
                h1 { (prose(&log::heading(&entry, total, visit.frame.language))) }
                div.labels { code { (entry.commit.short()) } (when(entry.time)) }
            }
            (undo_button(visit, &entry, ""))
        }
        @if total == 0 { p.faint { (visit.t("it-changed-no-memory")) } }
        @for (change, [before, after]) in entry.changes.iter().zip(&texts) {
            article.card {
                div.labels {
                    (action(visit, change.action()))
                    @match change.item() {
                        Some(record) => {
                            span { (visit.type_name(record.type_name())) }
                            span { (visit.scope_name(record.scope())) }
                            @if change.after.is_some() {
                                a href=(parts::address_of(record)) {
                                    code { (prose(record.id().as_str())) }
                                }
                            }
                        }
                        None => code { (prose(&visit.memory.redactor.redact(change.path()))) },
                    }
                }
                (diff::words(before, after))
                @if let Some((old, new)) = change.old_item().zip(change.new_item()) {
                    (diff::labels(visit, old, new))
                }
            }
        }
        (parts::pager(visit, &link("/commit", [("id", &id)]), from, parts::range(from).end < total))
    };
    Ok(Reply::page(
        Section::History,
        &format!("{} {}", visit.t("commit"), entry.commit.short()),
        body,
    ))
}

#[derive(Deserialize)]
pub struct Form {
    commit: String,
    #[serde(default)]
    back: String,
}

pub fn undo(visit: &Visit, Form { commit, back }: Form) -> Result<Reply> {
    Ok(Reply::done(&back, Receipt::of_undo(&undo::undo(&visit.memory, Some(&commit))?)))
}
