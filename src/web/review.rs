//! What waits for the user: held memories and skills, conflicts, and previews.

use maud::{Html, html};
use serde::Deserialize;

use super::parts::{self, prose, when};
use super::visit::{Reply, Section, Visit};
use crate::error::Result;
use crate::gate::{Decision, Hold};
use crate::local::Preview;
use crate::ops::Target;
use crate::ops::receipt::Receipt;
use crate::ops::review::{self, Waiting};
use crate::ops::sync::{self, Mode, Options};
use crate::record::Item;

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Query {
    pub from: usize,
}

pub fn page(visit: &Visit, Query { from }: Query) -> Result<Reply> {
    let (waiting, total) = review::waiting(&visit.memory, &Target::All, parts::range(from))?;
    if let Some(from) = parts::earlier_page(from, total) {
        return page(visit, Query { from });
    }
    let (title, previews) = (visit.t("review"), sync::previews(&visit.memory));
    let body = html! {
        h1 { (title) }
        @if waiting.is_empty() && previews.is_empty() {
            (parts::empty(visit.t("nothing-waits-for-you"), html! {
                (visit.t("review-is-empty")) " "
                a href="/" { (visit.t("see-what-is-in-force")) }
            }))
        } @else {
            p.faint { (visit.t("review-hint")) }
        }
        @for it in &previews { (preview(visit, it)) }
        @for it in &waiting { (held(visit, it)) }
        (parts::pager(visit, "/review", from, parts::range(from).end < total))
    };
    Ok(Reply::page(Section::Review, title, body))
}

fn held(visit: &Visit, Waiting { item, revision, decisions, rivals, diff, .. }: &Waiting) -> Html {
    let button = |decision: Decision, class, id| {
        html! { button class=(class) name="decision" value=(decision) { (visit.t(id)) } }
    };
    html! {
        article.card {
            h2 tabindex="-1" { (prose(&visit.sentence(&Hold::of(item)))) }
            @if let Some(diff) = diff {
                h3 { (visit.t("changed-since-approved")) }
                (super::diff::lines(diff))
                (statement(visit, item))
            } @else if rivals.is_empty() { (statement(visit, item)) } @else {
                div.sides {
                    section {
                        h3 { (visit.t("in-force-until-replaced")) }
                        @for rival in rivals { (statement(visit, rival)) }
                    }
                    section.new {
                        h3 {
                            (if item.is_in_force(crate::time::now()) { visit.t("newer-also-in-force") } else { visit.t("proposed") })
                        }
                        (statement(visit, item))
                    }
                }
            }
            form.actions method="post" action="/review" {
                (parts::fields(&[("id", item.id().as_str()), ("revision", revision), ("back", &visit.frame.address)]))
                @if decisions.contains(&Decision::Replace) {
                    (button(Decision::Replace, "primary", "replace"))
                    (button(Decision::Coexist, "", "coexist"))
                } @else { (button(Decision::Approve, "primary", "approve")) }
                (button(Decision::Reject, "", "reject"))
                a.button.quiet href=(parts::address_of(item)) { (visit.t("details")) }
            }
        }
    }
}

/// All of it, since an approval is of all of it.
fn statement(visit: &Visit, item: &Item) -> Html {
    let record = item.as_record();
    let key = record.key.iter().filter(|_| !item.is_skill());
    html! {
        (parts::whole(item))
        @if let Some(quote) = record.provenance.quote.as_ref().filter(|quote| **quote != record.text) {
            blockquote dir="auto" { (prose(quote)) }
        }
        (parts::labels(visit, item))
        div.labels {
            @for label in key.chain(&record.cues).chain(record.tags.iter().skip(6)) {
                code { (prose(label)) }
            }
        }
    }
}

fn preview(visit: &Visit, preview: &Preview) -> Html {
    html! {
        article.card {
            h2 {
                (visit.t("preview"))
                " " code { (prose(&preview.id)) } " " span.faint { (when(preview.created)) }
            }
            @if preview.lines.is_empty() { p { (visit.t("it-would-learn-nothing")) } }
            @else { pre { (preview.lines.join("\n")) } }
            form.actions method="post" action="/preview" {
                (parts::fields(&[("id", &preview.id)]))
                button.primary name="apply" value="true" { (visit.t("apply")) }
                button name="apply" value="false" { (visit.t("discard")) }
            }
        }
    }
}

#[derive(Deserialize)]
pub struct Verdict {
    id: String,
    revision: String,
    decision: Decision,
    #[serde(default)]
    back: String,
}

pub fn decide(visit: &Visit, form: Verdict) -> Result<Reply> {
    let changed = review::decide(&visit.memory, &form.id, form.decision, Some(&form.revision))?;
    Ok(Reply::done(&form.back, Receipt::of_decision(form.decision, &changed)))
}

#[derive(Deserialize)]
pub struct PreviewVerdict {
    id: String,
    apply: bool,
}

pub fn settle_preview(
    visit: &Visit,
    PreviewVerdict { id, apply }: PreviewVerdict,
) -> Result<Reply> {
    let run = |mode| sync::sync(&visit.memory, &Options { mode, ..Options::default() });
    let receipt = match apply {
        true => Receipt::of_sync(&run(Mode::ApplyPreview(id))?),
        false => Receipt::of_discard(&run(Mode::DiscardPreview(id))?),
    };
    Ok(Reply::done("/review", receipt))
}
