//! Clearing in two steps: choose what, then confirm it with the counts in view.

use maud::{Html, html};
use serde::Deserialize;

use super::parts::{self, prose};
use super::visit::{Reply, Section, Visit, link, parse_scope, selection_of};
use crate::error::Result;
use crate::ops::clear;
use crate::ops::receipt::{Done, Receipt};
use crate::record::Selection;

const EVERYTHING: &str = "everything";

#[derive(Deserialize)]
pub struct Query {
    what: Option<String>,
}

/// Nothing short of its own name means everything.
fn selection(what: &str) -> Result<Selection> {
    if what == EVERYTHING {
        Ok(selection_of(None))
    } else {
        Ok(parse_scope(what)?.into_iter().collect())
    }
}

pub fn page(visit: &Visit, Query { what }: Query) -> Result<Reply> {
    let title = visit.t("clear");
    let step = what.map_or_else(|| choose(visit), |what| confirm(visit, &what))?;
    let note = visit.t("a-clear-can-be-restored");
    Ok(Reply::page(
        Section::History,
        title,
        html! { h1 { (title) } (step) p.faint { (prose(note)) } },
    ))
}

fn choose(visit: &Visit) -> Result<Html> {
    let (label, scopes) = (visit.t("what-to-clear"), parts::scope_options(visit, &visit.scopes()?));
    let everything = (EVERYTHING.to_owned(), visit.t("everything").to_owned());
    Ok(html! {
        form.card.editor action="/clear" {
            label.wide {
                (label)
                (parts::select("what", label, &visit.here.to_string(), scopes.into_iter().chain([everything])))
            }
            div.wide.actions {
                button { (visit.t("continue")) }
                a.button.quiet href="/history" { (visit.t("cancel")) }
            }
        }
    })
}

fn confirm(visit: &Visit, what: &str) -> Result<Html> {
    let counts = clear::count(&visit.memory, &selection(what)?)?;
    let total: usize = counts.values().sum();
    Ok(html! {
        form.card method="post" action="/clear" {
            h2 { (visit.count("clear-question", total)) }
            dl {
                @for (scope, number) in &counts {
                    dt { (visit.scope_name(scope)) } dd { (number) " " code.faint { (scope) } }
                }
            }
            p {
                (visit.t("captured-turns-go-too"))
                @if what == EVERYTHING { " " (visit.t("note-is-emptied")) }
            }
            input type="hidden" name="count" value=(total);
            div.actions {
                button.danger name="what" value=(what) { (visit.count("clear-button", total)) }
                a.button href="/history" { (visit.t("cancel")) }
            }
        }
    })
}

#[derive(Deserialize)]
pub struct Form {
    what: String,
    /// How many memories the user was told of.
    count: Option<usize>,
}

pub fn clear(visit: &Visit, Form { what, count }: Form) -> Result<Reply> {
    if count != Some(clear::count(&visit.memory, &selection(&what)?)?.values().sum()) {
        let receipt = Receipt { lines: vec![Done::Outdated], undo: None, is_partial: true };
        return Ok(Reply::done(&link("/clear", [("what", what)]), receipt));
    }
    let cleared = clear::clear(&visit.memory, &selection(&what)?)?;
    Ok(Reply::done("/history", Receipt::of_clear(&visit.memory, &cleared)))
}
