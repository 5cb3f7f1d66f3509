//! What surrounds every page: the bar, the notice of what was just done, and the preferences.

use axum::http::StatusCode;
use maud::{DOCTYPE, Html, html};
use serde::Deserialize;

use super::parts::{self, fields};
use super::visit::{self, Frame, LANGUAGE_COOKIE, Reply, Section, THEME_COOKIE, THEMES, Visit};
use crate::error::{Error, Result};
use crate::messages::Language;
use crate::ops::receipt::{Done, Receipt};
use crate::problem::Problem;

const SECTIONS: [(Section, &str, &str); 5] = [
    (Section::Memories, "/", "memories-title"),
    (Section::Review, "/review", "review"),
    (Section::History, "/history", "history"),
    (Section::Try, "/try", "try"),
    (Section::Health, "/health", "health"),
];

pub fn document(frame: &Frame, current: Section, title: &str, waiting: usize, body: &Html) -> Html {
    let t = |id| frame.language.text(id);
    html! {
        (DOCTYPE)
        html lang=(t("language-tag")) data-theme=(frame.theme) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · dsh-memory" }
                link rel="icon" href="/icon.svg";
                link rel="stylesheet" href="/app.css";
                script type="module" blocking="render" src="/app.js" {}
            }
            body data-address=(frame.address) {
                a.skip href="#main" { (t("skip-to-the-content")) }
                header.bar { div {
                    a.brand href="/" {
                        img src="/icon.svg" alt="" width="20" height="20"; "dsh-memory"
                    }
                    nav aria-label=(t("pages")) {
                        @for (section, address, label) in SECTIONS {
                            a href=(address) aria-current=[(section == current).then_some("page")] {
                                span {
                                    (t(label))
                                    @if section == Section::Try {
                                        span.long {
                                            (t("try-a-prompt").trim_start_matches(t("try")))
                                        }
                                    }
                                }
                                @if section == Section::Review && waiting > 0 {
                                    " " span.count { (waiting) }
                                }
                            }
                        }
                    }
                    (preferences(frame))
                } }
                main #main tabindex="-1" {
                    @if let Some(receipt) = &frame.receipt { (notice(frame, receipt)) }
                    (body)
                }
            }
        }
    }
}

fn preferences(frame: &Frame) -> Html {
    let t = |id| frame.language.text(id);
    let (label, next) = match frame.theme {
        "light" => (t("light"), "dark"),
        "dark" => (t("dark"), "auto"),
        _ => (t("auto"), "light"),
    };
    html! {
        form.preferences method="post" action="/preferences" {
            (fields(&[("back", &frame.address)]))
            button.quiet name="theme" value=(next) aria-label={ (t("theme")) " " (label) } {
                span.dial {} (label)
            }
            button.quiet name="language" value=(t("other-language-tag")) lang=(t("other-language-tag")) {
                (t("other-language"))
            }
        }
    }
}

fn notice(frame: &Frame, receipt: &Receipt) -> Html {
    let (language, first) = (frame.language, receipt.lines.first());
    let label = if matches!(first, Some(Done::Cleared { .. })) { "restore" } else { "undo" };
    // After an undo of what made it, a memory's own page would be gone.
    let may_go = frame.address.starts_with("/memory") && !matches!(first, Some(Done::Archived));
    let back = if may_go { "/" } else { &frame.address };
    html! {
        div.notice.warm[receipt.is_partial] #receipt role="status" tabindex="-1" {
            div { @for line in receipt.in_language(language) { p dir="auto" { (parts::prose(&line)) } } }
            @if let Some(commit) = &receipt.undo {
                (parts::button("/undo", &[("commit", commit), ("back", back)], language.text(label), "quiet"))
            }
        }
    }
}

pub fn problem(language: Language, error: &Error) -> Html {
    let Problem { message, hint, .. } = Problem::on_page(error).in_language(language);
    let [cause, hint] = [message, hint].map(|phrase| language.sentence(phrase));
    html! {
        div.problem role="alert" tabindex="-1" { strong { (parts::prose(&cause)) } p { (parts::prose(&hint)) } }
    }
}

pub fn failure(frame: &Frame, error: &Error) -> Reply {
    let title = frame.language.text("that-did-not-work");
    let body = html! { h1 { (title) } (problem(frame.language, error)) p { a href="/" { (frame.language.text("back-to-the-memories")) } } };
    Reply::page(Section::None, title, body).with_status(visit::status_of(error))
}

#[derive(Deserialize)]
pub struct Nothing {}

pub fn not_found(visit: &Visit, _: Nothing) -> Result<Reply> {
    let title = visit.t("there-is-no-such-page");
    let body = parts::empty(title, html! { a href="/" { (visit.t("back-to-the-memories")) } });
    Ok(Reply::page(Section::None, title, body).with_status(StatusCode::NOT_FOUND))
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Preferences {
    theme: Option<String>,
    language: String,
    back: String,
}

pub fn set_preferences(_: &Visit, form: Preferences) -> Result<Reply> {
    let (name, value) = match form.theme {
        Some(theme) => {
            (THEME_COOKIE, THEMES.into_iter().find(|known| *known == theme).unwrap_or(THEMES[0]))
        }
        None => (LANGUAGE_COOKIE, Language::named(&form.language).text("language-tag")),
    };
    Ok(Reply::SetCookie {
        cookie: format!("{name}={value}; Path=/; Max-Age=31536000; HttpOnly; SameSite=Strict"),
        then: form.back,
    })
}
