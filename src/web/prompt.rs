//! Exactly what an agent would be given at the start of a session, and for its first prompt.

use maud::{Html, html};
use serde::Deserialize;
use serde_json::json;

use super::parts::{self, prose};
use super::visit::{Reply, Section, Visit, parse_scope};
use crate::error::Result;
use crate::index::Judged;
use crate::ops::brief;
use crate::ops::recall::{self, Miss, Recalled, Request};
use crate::text;

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Form {
    prompt: String,
    project: String,
}

pub fn page(visit: &Visit, Form { prompt, project }: Form) -> Result<Reply> {
    let (memory, scope) =
        (&visit.memory, parse_scope(&project)?.unwrap_or_else(|| visit.here.clone()));
    let brief = brief::brief(memory, &visit.target(&scope), None, None)?;
    let request = Request {
        prompt: &prompt,
        known: brief.records.iter().map(|it| it.id.clone()).collect(),
        ..Request::default()
    };
    let mut recalled = recall::recall(memory, &visit.target(&scope), &request)?;
    recall::explain(&mut recalled, &prompt, &brief.records);

    let (title, label) = (visit.t("try-a-prompt"), visit.t("prompt"));
    let scopes = parts::scope_options(visit, &visit.scopes()?);
    let body = html! {
        h1 { (title) }
        form.card.editor.draft #try method="post" action="/try" autocomplete="off" {
            label.wide {
                (label)
                textarea name="prompt" rows="3" dir="auto" placeholder=(visit.t("prompt-placeholder")) {
                    (prompt)
                }
            }
            div.wide.actions {
                (parts::select("project", visit.t("project"), &scope.to_string(), scopes))
                button.primary aria-keyshortcuts="Control+Enter" { (visit.t("try-it")) }
            }
        }
        div #results {
            @if recalled.near_misses.is_none() {
                (parts::empty(visit.t("agents-get-nothing-here"), prose(visit.t("memory-is-off-or-excluded"))))
            } @else {
                @if !prompt.trim().is_empty() { (recall(visit, &recalled)) }
                (block(visit, "at-session-start", &brief.block, memory.settings.brief_max_chars, "nothing-is-added"))
            }
        }
    };
    Ok(Reply::page(Section::Try, title, body))
}

fn recall(visit: &Visit, recalled: &Recalled) -> Html {
    let misses = recalled.near_misses.iter().flatten();
    let (briefed, misses): (Vec<_>, Vec<_>) =
        misses.partition(|it| matches!(it.reason, Miss::Known));
    let if_empty =
        if briefed.is_empty() { "nothing-is-added" } else { "the-brief-has-what-matches" };
    html! {
        (block(visit, "with-this-prompt", &recalled.block, recalled.budget, if_empty))
        @if !recalled.records.is_empty() || !briefed.is_empty() {
            ul.rows {
                @for it in &recalled.records { (scored(visit, &it.judged, true, "")) }
                @for it in briefed { (scored(visit, &it.judged, true, visit.t("the-brief-has-it"))) }
            }
        }
        @if !misses.is_empty() {
            h2 { (visit.t("left-out")) }
            ul.rows {
                @for it in misses { (scored(visit, &it.judged, false, &visit.sentence(&it.reason))) }
            }
        }
    }
}

fn block(
    visit: &Visit,
    title: &'static str,
    block: &str,
    budget: usize,
    if_empty: &'static str,
) -> Html {
    let used = block.chars().count();
    let words =
        visit.frame.language.format("budget-used", &json!({"used": used, "budget": budget}));
    html! {
        div.heading { h2 { (visit.t(title)) } label.budget { meter value=(used) max=(budget) {} (words) } }
        @if block.is_empty() {
            p.card.faint { (visit.t(if_empty)) }
        } @else {
            pre.card { (block) }
        }
    }
}

fn scored(
    visit: &Visit,
    Judged { hit, matched, .. }: &Judged,
    is_given: bool,
    remark: &str,
) -> Html {
    html! {
        li {
            span.score.good[is_given] title=(visit.t("score")) {
                (format!("{:.2}", hit.score))
            }
            div {
                (parts::title(&hit.item))
                div.labels {
                    @for term in matched { code { (text::printable(term)) } }
                    @if !remark.is_empty() { span { (remark) } }
                }
            }
        }
    }
}
