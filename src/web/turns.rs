//! Past turns: those that a search finds, and one between its neighbours.

use maud::{Html, html};
use serde::Deserialize;
use serde_json::json;

use super::parts::{self, prose};
use super::visit::{Reply, Section, Visit, link};
use crate::error::{Error, Result};
use crate::ops::past::{self, Audience};
use crate::ops::search::Found;
use crate::record::{Item, Selection, Turn};
use crate::text;

pub const MAX_FOUND: usize = 20;

#[derive(Deserialize)]
pub struct Query {
    id: String,
}

/// `found` has one more than is shown, if there are more.
pub fn list(visit: &Visit, found: &[Found]) -> Html {
    html! {
        @if !found.is_empty() {
            h2 { (visit.t("past-sessions")) }
            ul.rows.turns {
                @for Found { hit, snippet } in found.iter().take(MAX_FOUND) {
                    li {
                        div {
                            a.text href=(parts::address_of(&hit.item)) dir="auto" { (prose(snippet)) }
                            (parts::labels(visit, &hit.item))
                        }
                    }
                }
            }
            @if found.len() > MAX_FOUND { p.faint { (visit.t("more-turns-match")) } }
        }
    }
}

pub fn page(visit: &Visit, Query { id }: Query) -> Result<Reply> {
    let turns = past::around(&visit.memory, &id, &Selection::All, Audience::User)?;
    let Some(asked) =
        turns.iter().position(|turn| turn.id.as_str().eq_ignore_ascii_case(id.trim()))
    else {
        return Err(Error::UnknownMemory(visit.memory.redactor.redact(&id).to_string()));
    };
    let title = visit.t("past-session");
    let body = html! {
        p.faint { a href="/" { "← " (visit.t("memories-title")) } }
        h1 { (title) }
        @for (at, turn) in turns.iter().enumerate() { (card(visit, turn, at == asked)) }
    };
    Ok(Reply::page(Section::Memories, title, body))
}

/// A neighbour is shortened, and leads on to its own page.
fn card(visit: &Visit, turn: &Turn, is_asked: bool) -> Html {
    let item = Item::Turn(turn.clone());
    let number = json!({"turn": turn.provenance.source.turn});
    let capture = turn.id.as_str().rsplit_once('.').filter(|_| !turn.path.is_empty());
    html! {
        article.card.turn.asked[is_asked] {
            div.foot {
                a href=(parts::address_of(&item)) aria-current=[is_asked.then_some("page")] {
                    (visit.frame.language.format("turn-number", &number))
                }
                (parts::labels(visit, &item))
            }
            div.statement dir="auto" {
                (prose(&text::cut(&turn.text, if is_asked { usize::MAX } else { 600 })))
            }
            @if let Some((capture, _)) = capture.filter(|_| is_asked) {
                a href=(link("/memory", [("id", capture)])) { (visit.t("kept-in-the-store")) }
            }
        }
    }
}
