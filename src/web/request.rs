//! From an HTTP request to a visit, and from its reply to a response.

use std::collections::VecDeque;
use std::sync::{MutexGuard, PoisonError};

use axum::http::{HeaderMap, Uri, header};
use axum::response::{Html, IntoResponse, Redirect, Response};

use super::visit::{Frame, LANGUAGE_COOKIE, Reply, THEME_COOKIE, THEMES, Visit, link};
use super::{Site, guard, layout};
use crate::error::Result;
use crate::messages::Language;
use crate::ops::projects::Titles;
use crate::ops::receipt::Receipt;
use crate::ops::{Memory, Target};
use crate::text::Slice;

const MAX_RECEIPTS: usize = 4;

pub fn answer(
    site: &Site,
    only_reads: bool,
    uri: &Uri,
    headers: &HeaderMap,
    view: impl FnOnce(&Visit) -> Result<Reply>,
) -> Response {
    let frame = frame(site, only_reads, uri, headers);
    let respond = |reply, waiting| match reply {
        Reply::Page { section, title, body, status } => {
            (status, Html(layout::document(&frame, section, &title, waiting, &body).into_string()))
                .into_response()
        }
        Reply::Done { receipt, then } => {
            let (mut receipts, done) = (receipts(site), fastrand::u64(..));
            receipts.push_front((done, receipt));
            receipts.truncate(MAX_RECEIPTS);
            Redirect::to(&link(ours(&then), [("done", done)])).into_response()
        }
        Reply::SetCookie { cookie, then } => {
            ([(header::SET_COOKIE, cookie)], Redirect::to(ours(&then))).into_response()
        }
    };
    let visit = || {
        let memory = Memory::open(site.environment.clone())?;
        let visit = Visit {
            titles: Titles::of(&memory)?,
            memory: if only_reads { memory.with_snapshot()? } else { memory },
            frame: &frame,
            here: &site.here,
        };
        let reply = view(&visit)?;
        let is_page = matches!(reply, Reply::Page { .. });
        Ok(respond(
            reply,
            if is_page { crate::ops::review::count(&visit.memory, &Target::All)? } else { 0 },
        ))
    };
    visit().unwrap_or_else(|error| respond(layout::failure(&frame, &error), 0))
}

fn receipts(site: &Site) -> MutexGuard<'_, VecDeque<(u64, Receipt)>> {
    site.receipts.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The address if it leads to a page of ours, and else the first page.
pub fn ours(address: &str) -> &str {
    let is_ours = address.starts_with('/')
        && !address.slice(1..).starts_with(['/', '\\'])
        && address.bytes().all(|it| it.is_ascii_graphic());
    if is_ours { address } else { "/" }
}

fn frame(site: &Site, only_reads: bool, uri: &Uri, headers: &HeaderMap) -> Frame {
    let preferred = || headers.get(header::ACCEPT_LANGUAGE)?.to_str().ok();
    let query = uri.query().unwrap_or_default();
    let mut pairs: Vec<(String, String)> = serde_urlencoded::from_str(query).unwrap_or_default();
    let done = pairs.iter().find(|(name, _)| name == "done").and_then(|(_, it)| it.parse().ok());
    pairs.retain(|(name, _)| !["done", "token"].contains(&name.as_str()));
    Frame {
        language: Language::named(
            guard::cookie(headers, LANGUAGE_COOKIE).or_else(preferred).unwrap_or_default(),
        ),
        theme: THEMES
            .into_iter()
            .find(|theme| guard::cookie(headers, THEME_COOKIE) == Some(theme))
            .unwrap_or(THEMES[0]),
        address: if only_reads || ["/try", "/new", "/edit"].contains(&uri.path()) {
            link(uri.path(), pairs)
        } else {
            "/".to_owned()
        },
        receipt: receipts(site).iter().find(|(id, _)| Some(*id) == done).map(|(_, it)| it.clone()),
    }
}
