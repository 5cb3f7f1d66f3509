//! The first page: the memories, searched and filtered, and then the past turns that match.

use maud::{Html, html};
use serde::{Deserialize, Serialize};

use super::visit::{Reply, Section, Visit, link, parse_scope, selection_of};
use super::{memory, parts, turns};
use crate::agents;
use crate::error::Result;
use crate::messages::Message;
use crate::ops::list::{self, Filter};
use crate::ops::{Target, search, skills};
use crate::record::{Item, Kind, Selection, Skill, Status, parse_name};

const STATUSES: [Status; 5] =
    [Status::Active, Status::Candidate, Status::Conflicted, Status::Superseded, Status::Archived];

#[derive(Serialize, Deserialize, Default, PartialEq)]
#[serde(default)]
pub struct Query {
    q: String,
    project: String,
    #[serde(rename = "type")]
    kind: String,
    /// Empty for what is in force.
    status: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    agent: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    since: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    until: String,
    #[serde(skip_serializing)]
    from: usize,
}

pub fn page(visit: &Visit, query: Query) -> Result<Reply> {
    let asked = search::Query::new(&query.q, turns::MAX_FOUND + 1);
    let asked = search::narrowed(asked, &query.agent, &query.since, &query.until)?;
    let selection = selection_of(parse_scope(&query.project)?);
    let (records, total) = find(visit, &query, &asked, &selection)?;
    if let Some(from) = parts::earlier_page(query.from, total) {
        return page(visit, Query { from, ..query });
    }
    let wants_turns =
        !query.q.trim().is_empty() && query.from == 0 && ["", "turn"].contains(&&*query.kind);
    let found_turns =
        if wants_turns { search::turns(&visit.memory, &selection, &asked)? } else { Vec::new() };
    let (title, scopes) = (visit.t("memories-title"), visit.scopes()?);
    let add = link("/new", [("project", &query.project)]);
    let body = html! {
        div.heading { h1 { (title) } a.button.primary #add href=(add) { (visit.t("add-a-memory")) } }
        (filters(visit, &query, parts::scope_options(visit, &scopes)))
        div #results {
            @if records.is_empty() && found_turns.is_empty() {
                (nothing(visit, scopes.iter().all(|(_, memories)| *memories == 0), &query))
            } @else if !records.is_empty() {
                p.faint role="status" {
                    (visit.count(if query.kind == "skill" { "skills" } else { "memories" }, total))
                }
                ul.rows {
                    @for record in &records {
                        li {
                            div { (parts::title(record)) (parts::labels(visit, record)) }
                            (memory::actions(visit, record, "quiet"))
                        }
                    }
                }
            }
            (parts::pager(visit, &link("/", &query), query.from, parts::range(query.from).end < total))
            (turns::list(visit, &found_turns))
        }
    };
    Ok(Reply::page(Section::Memories, title, body))
}

fn find(
    visit: &Visit,
    query: &Query,
    asked: &search::Query,
    selection: &Selection,
) -> Result<(Vec<Item>, usize)> {
    let status =
        (query.status != "all").then(|| parse_name(&query.status).unwrap_or(Status::Active));
    let filter = Filter { status, kind: parse_name(&query.kind).ok(), ..Filter::default() };
    let range = parts::range(query.from);
    // Skills come first, when they are asked for or searched for.
    let (words, mut found) = (query.q.trim().to_lowercase(), Vec::new());
    if query.kind == "skill" || !words.is_empty() && query.kind != "turn" {
        let matches =
            |it: &Skill| format!("{} {}", it.name, it.text).to_lowercase().contains(&words);
        found.extend(
            skills::list(&visit.memory, &Target::All)?.0.into_iter().map(|skill| skill.item),
        );
        let is_wanted =
            |it: &Skill| selection.contains(&it.scope) && filter.takes_skill(it) && matches(it);
        found.retain(|it| asked.takes(it) && matches!(it, Item::Skill(skill) if is_wanted(skill)));
    }
    let [start, end] = [range.start, range.end].map(|at| at.saturating_sub(found.len()));
    let (memories, total) = if ["skill", "turn"].contains(&&*query.kind) {
        (Vec::new(), 0)
    } else {
        list::page(&visit.memory, selection, &filter, asked, start..end)?
    };
    Ok((
        found
            .iter()
            .take(range.end)
            .skip(range.start)
            .cloned()
            .chain(memories.into_iter().map(Item::Memory))
            .collect(),
        found.len() + total,
    ))
}

fn filters(visit: &Visit, query: &Query, scopes: Vec<(String, String)>) -> Html {
    let option = |value: &str, id| [(value.to_owned(), visit.t(id).to_owned())].into_iter();
    let kinds = Kind::ALL
        .into_iter()
        .map(|it| (it.to_string(), visit.type_name(it)))
        .chain(option("skill", "type-skill"))
        .chain(option("turn", "type-turn"));
    let agents = agents::ALL.iter().map(|it| (it.name().to_owned(), it.title().to_owned()));
    let statuses =
        STATUSES.map(|it| (it.to_string(), it.in_language(visit.frame.language))).into_iter();
    let search = visit.t("search-memories");
    html! {
        form.filters #filters role="search" action="/" autocomplete="off" {
            label.search {
                input type="search" name="q" value=(query.q) placeholder=(search) aria-label=(search) aria-keyshortcuts="/" autocomplete="off";
                kbd aria-hidden="true" { "/" }
            }
            (parts::select("project", visit.t("project"), &query.project, option("", "all-projects").chain(scopes)))
            (parts::select("type", visit.t("type"), &query.kind, option("", "all-types").chain(kinds)))
            (parts::select("status", visit.t("status"), &query.status, statuses.chain(option("all", "any-status"))))
            div.when {
                (parts::select("agent", visit.t("agent"), &query.agent, option("", "all-agents").chain(agents)))
                label { (visit.t("since")) input type="date" name="since" value=(query.since); }
                label { (visit.t("until")) input type="date" name="until" value=(query.until); }
            }
            noscript { button { (visit.t("search")) } }
        }
    }
}

fn nothing(visit: &Visit, is_store_empty: bool, query: &Query) -> Html {
    let (title, next_step) = if query.kind == "skill" && query.q.is_empty() {
        (visit.t("no-skills-here"), visit.t("how-to-add-a-skill"))
    } else if is_store_empty && *query == Query::default() {
        let next_step = visit.t("run-setup-to-learn");
        (visit.t("nothing-is-remembered-yet"), next_step)
    } else {
        (visit.t("no-memory-matches"), visit.t("try-fewer-words"))
    };
    parts::empty(title, parts::prose(next_step))
}
