//! Pieces that several pages use.

use std::ops::Range;

use maud::{Html, html};

use super::visit::{Visit, link};
use crate::error::Result;
use crate::messages::Message;
use crate::ops::{Retiring, edit};
use crate::record::{Item, Scope, Status};
use crate::text;
use crate::time::{self, Time};

pub const PAGE_SIZE: usize = 50;

/// Stored text as it stands, but for `code` spans. No link, image or tag in it does anything, and
/// nothing is hidden.
pub fn prose(text: &str) -> Html {
    let text = text::printable(text);
    let has_spans = text.matches('`').count().is_multiple_of(2) && !text.contains("``");
    html! {
        @if has_spans {
            @for (at, piece) in text.split('`').enumerate() {
                @if at % 2 == 1 { code { (piece) } } @else { (piece) }
            }
        } @else { (text) }
    }
}

/// A skill is shown exactly as an agent would read it.
pub fn whole(item: &Item) -> Html {
    let text = text::revealed(item.text());
    html! {
        @if item.is_skill() { div.statement.file { (text) } }
        @else if item.status().awaits_review() { div.statement dir="auto" { (text) } }
        @else { div.statement dir="auto" { (prose(item.text())) } }
    }
}

pub fn when(time: Time) -> Html {
    html! { time datetime=(time::format(time)) { (time::local(time)) } }
}

pub fn address_of(item: &Item) -> String {
    link(if matches!(item, Item::Turn(_)) { "/turn" } else { "/memory" }, [("id", item.id())])
}

/// The start of an item, as a link to it.
pub fn title(item: &Item) -> Html {
    html! {
        a.text href=(address_of(item)) dir="auto" {
            @if let Item::Skill(skill) = item {
                code { (skill.name) } " " (prose(skill.description()))
            }
            @else { (prose(&text::headline(item.text(), 280))) }
        }
    }
}

pub fn labels(visit: &Visit, item: &Item) -> Html {
    let record = item.as_record();
    html! {
        div.labels {
            span.kind.(item.type_name()) { (visit.type_name(item.type_name())) }
            span.scope title=(record.scope) { (visit.scope_name(&record.scope)) }
            @if item.is_conversation() {
                @let branch = record.extra.get("branch").and_then(|branch| branch.as_str());
                @for label in record.provenance.source.agent.as_deref().into_iter().chain(branch) {
                    span { (text::headline(label, 60)) }
                }
            }
            (when(record.updated_at))
            @if record.pinned { span.tag.good { (visit.t("pinned")) } }
            @if record.status != Status::Active {
                span.tag.warm[record.status.awaits_review()] {
                    (record.status.in_language(visit.frame.language))
                }
            }
            @if record.is_expired(time::now()) { span.tag { (visit.t("expired")) } }
            @for tag in record.tags.iter().take(6) { span { "#" (text::headline(tag, 40)) } }
            @if record.tags.len() > 6 { span { (visit.count("and-more", record.tags.len() - 6)) } }
        }
    }
}

pub fn fields(fields: &[(&str, &str)]) -> Html {
    html! { @for (name, value) in fields { input type="hidden" name=(name) value=(value); } }
}

/// A form that is one button.
pub fn button(action: &str, hidden: &[(&str, &str)], label: &str, class: &str) -> Html {
    html! {
        form method="post" action=(action) { (fields(hidden)) button class=(class) { (label) } }
    }
}

/// Options as their value and label.
pub fn select(
    name: &str,
    label: &str,
    chosen: &str,
    options: impl IntoIterator<Item = (String, String)>,
) -> Html {
    html! {
        select name=(name) aria-label=(label) {
            @for (value, label) in options {
                option value=(value) selected[value == chosen] { (label) }
            }
        }
    }
}

pub fn scope_options(visit: &Visit, scopes: &[(Scope, usize)]) -> Vec<(String, String)> {
    let option = |(scope, memories): &(Scope, usize)| {
        // One that has only past sessions has no folder on record.
        let name = visit.scope_name(scope);
        let namesakes = scopes.iter().filter(|(other, _)| visit.scope_name(other) == name).count();
        let name = if namesakes == 1 { name.to_owned() } else { scope.to_string() };
        (scope.to_string(), format!("{name} ({memories})"))
    };
    scopes.iter().map(option).collect()
}

/// What an action would retire, with the field that agrees to just that.
pub fn retiring(visit: &Visit, ids: &[String]) -> Result<Html> {
    let records = ids.iter().map(|id| edit::open(&visit.memory, id)).collect::<Result<Vec<_>>>()?;
    Ok(html! {
        div.problem.warm.wide role="alert" tabindex="-1" {
            strong { (visit.count("this-retires", records.len())) }
            @for record in &records {
                div.statement dir="auto" { (prose(&record.text)) }
                (labels(visit, &Item::Memory(record.clone())))
            }
            (fields(&[("retires", &serde_json::json!(ids).to_string())]))
        }
    })
}

pub fn agreed(retires: &str) -> Retiring {
    Retiring::Only(serde_json::from_str(retires).unwrap_or_default())
}

/// The start of the last page, if `from` lies beyond the end.
pub fn earlier_page(from: usize, total: usize) -> Option<usize> {
    (from > 0 && from >= total).then(|| total.saturating_sub(1) / PAGE_SIZE * PAGE_SIZE)
}

pub fn empty(title: &str, next_step: Html) -> Html {
    html! { div.empty { h2 { (title) } p { (next_step) } } }
}

pub fn range(from: usize) -> Range<usize> {
    from..from.saturating_add(PAGE_SIZE)
}

/// Links to the pages before and after the one that starts at `from`.
pub fn pager(visit: &Visit, address: &str, from: usize, has_more: bool) -> Html {
    let to = |from: usize| link(address, [("from", from)]);
    html! {
        @if from > 0 || has_more {
            nav.pager aria-label=(visit.t("more")) {
                @if from > 0 {
                    a.button rel="prev" href=(to(from.saturating_sub(PAGE_SIZE))) {
                        (visit.t("previous"))
                    }
                }
                @if has_more {
                    a.button rel="next" href=(to(range(from).end)) { (visit.t("next")) }
                }
            }
        }
    }
}
