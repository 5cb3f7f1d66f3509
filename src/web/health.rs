//! Whether it works, and what it has learned and spent.

use std::collections::BTreeMap;

use chrono::{Days, NaiveDate};
use maud::{Html, html};
use serde_json::json;

use super::layout::Nothing;
use super::parts;
use super::parts::{prose, when};
use super::visit::{Reply, Section, Visit};
use crate::error::Result;
use crate::messages::Language;
use crate::ops::list;
use crate::ops::receipt::Receipt;
use crate::ops::status::{self, Status};
use crate::ops::sync::{self, Options};
use crate::time;

const DAYS: u64 = 30;

pub fn page(visit: &Visit, _: Nothing) -> Result<Reply> {
    let (title, status) = (visit.t("health"), status::of(&visit.memory)?);
    let no_tokens = visit.t("no-tokens-spent");
    let nothing_learned = visit.t("nothing-in-this-time");
    let today = time::day(time::now());
    let learned = list::learned_by_day(&visit.memory, today - Days::new(DAYS - 1))?;
    let body = html! {
        div.heading { h1 { (title) } (parts::button("/sync", &[], visit.t("sync-now"), "primary")) }
        (figures(visit, &status))
        (problems(visit, &status))
        div.sides {
            (plot(visit, visit.t("memories-learned"), &learned, today, nothing_learned))
            (plot(visit, visit.t("tokens-spent"), &status.tokens_by_day, time::now().date_naive(), no_tokens))
        }
        p.faint { (visit.t("store")) " " code { (status.root.display()) } }
    };
    Ok(Reply::page(Section::Health, title, body))
}

fn figures(visit: &Visit, status: &Status) -> Html {
    let figures = [
        (visit.t("last-sync"), status.last_sync.map_or(html! { (visit.t("never")) }, when)),
        (visit.t("sessions-to-read"), html! { (status.pending) }),
        (visit.t("memories-in-force"), html! { a href="/" { (status.memories) } }),
        (visit.t("to-review"), html! { a href="/review" { (status.review) } }),
    ];
    html! {
        div.figures {
            @for (name, value) in figures { div.card { span.faint { (name) } strong { (value) } } }
        }
    }
}

fn problems(visit: &Visit, status: &Status) -> Html {
    let language = visit.frame.language;
    html! {
        @if !status.enabled {
            div.problem {
                strong { (visit.t("memory-is-off")) }
                p { code { "dsh-memory config set enabled true" } }
            }
        }
        @for problem in status.problems.iter().take(parts::PAGE_SIZE).map(|it| it.in_language(language)) {
            div.problem {
                strong { (prose(&language.sentence(problem.message))) }
                p {
                    (prose(&language.sentence(problem.hint)))
                    @if let Some(since) = problem.since { " " (visit.t("since")) " " (when(since)) }
                }
            }
        }
        @if status.problems.len() > parts::PAGE_SIZE {
            p.faint { (visit.count("and-more", status.problems.len() - parts::PAGE_SIZE)) }
        }
        @for warning in &status.warnings {
            div.problem.warm { (prose(&Language::English.sentence(warning.clone()))) }
        }
        @for exposure in &status.exposed {
            div.problem {
                strong { (visit.t("you-typed-a-credential")) }
                p {
                    (exposure.kind)
                    " · " code { (prose(&exposure.session)) } " · " (when(exposure.time))
                }
            }
        }
        @if status.enabled && status.problems.is_empty() && status.exposed.is_empty() && status.warnings.is_empty() {
            p.notice { span { (prose(visit.t("no-problems"))) } }
        }
    }
}

/// A bar for each of the last days. The cap on tokens counts its days in UTC.
fn plot(
    visit: &Visit,
    title: &str,
    by_day: &BTreeMap<NaiveDate, u64>,
    today: NaiveDate,
    if_empty: &str,
) -> Html {
    let days = (today - Days::new(DAYS - 1)).iter_days().take(DAYS as usize);
    let bars: Vec<(NaiveDate, u64)> =
        days.map(|day| (day, by_day.get(&day).copied().unwrap_or(0))).collect();
    let values = bars.iter().map(|&(_, value)| value);
    let (most, sum) = (values.clone().max().unwrap_or(0), values.fold(0, u64::saturating_add));
    let summary = visit
        .frame
        .language
        .format("plot-summary", &json!({"sum": sum, "days": DAYS, "most": most}));
    html! {
        figure.card {
            figcaption {
                h2 { (title) } span.faint { (if sum == 0 { if_empty } else { &summary }) }
            }
            svg viewBox={ "0 0 " (DAYS * 10) " 100" } preserveAspectRatio="none" role="img" aria-label={ (title) ": " (summary) } {
                @for (at, (day, value)) in bars.iter().enumerate() {
                    @let height = if *value == 0 { 1.0 }
                    else { (*value as f64 / most as f64 * 100.0).max(3.0).round() };
                    rect.none[*value == 0] x=(at * 10 + 1) y=(100.0 - height) width="8" height=(height) {
                        title { (day) ": " (value) }
                    }
                }
            }
            div.axis { span { (bars[0].0) } span { (visit.t("today")) } }
        }
    }
}

pub fn sync(visit: &Visit, _: Nothing) -> Result<Reply> {
    let options = Options { idle: Some(std::time::Duration::ZERO), ..Options::default() };
    Ok(Reply::done("/health", Receipt::of_sync(&sync::sync(&visit.memory, &options)?)))
}
