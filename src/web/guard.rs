//! Lets in only the browser that was given the address, and only from our own pages.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Redirect, Response};

use super::Site;
use crate::text;

const POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; \
                      form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
const HEADERS: [(&str, &str); 7] = [
    ("content-security-policy", POLICY),
    ("cache-control", "no-store"),
    // With `no-referrer`, a browser would post our own forms with the origin `null`.
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];
/// A browser that came by a link on another site withholds the cookie until a link of ours is
/// followed.
const LOCKED: &str = "<!doctype html><meta charset=utf-8><title>dsh-memory</title>\
    <p>Open the address that <code>dsh-memory ui</code> printed. If you just did, <a href=/>go on</a>.\
    <p lang=zh>请打开 <code>dsh-memory ui</code> 输出的地址。如果刚刚打开过，请<a href=/>继续</a>。";

pub struct Guard {
    port: u16,
    token: String,
    token_for_one_use: String,
    is_used: AtomicBool,
    session: String,
}

impl Guard {
    pub fn new(port: u16) -> Self {
        let [token, token_for_one_use, session] = std::array::from_fn(|_| text::random_key());
        Self { port, token, token_for_one_use, session, is_used: AtomicBool::new(false) }
    }

    pub fn url(&self) -> String {
        self.url_with(&self.token)
    }

    pub fn url_for_one_use(&self) -> String {
        self.url_with(&self.token_for_one_use)
    }

    fn url_with(&self, token: &str) -> String {
        format!("http://127.0.0.1:{}/?token={token}", self.port)
    }

    /// Cookies do not tell ports apart, and several dashboards may run.
    fn cookie_name(&self) -> String {
        format!("dsh-memory-{}", self.port)
    }

    /// The answer to a request that goes no further.
    fn stop(&self, request: &Request) -> Option<Response> {
        let value = |name| {
            request
                .headers()
                .get(name)
                .map(|value: &HeaderValue| value.to_str().unwrap_or_default())
        };
        let host = value(header::HOST).unwrap_or_default();
        // Any other name may be a site that has pointed its own DNS at this machine.
        let is_our_host =
            ["127.0.0.1", "localhost"].iter().any(|name| host == format!("{name}:{}", self.port));
        let is_our_origin = value(header::ORIGIN)
            .map_or(request.method().is_safe(), |it| it == format!("http://{host}"));
        if !is_our_host || !is_our_origin {
            return Some(
                (StatusCode::FORBIDDEN, "This request did not come from the dashboard.")
                    .into_response(),
            );
        }
        let token = request
            .uri()
            .query()
            .and_then(|query| query.strip_prefix("token="))
            .filter(|_| request.method().is_safe());
        let is_valid = |token: &str| {
            is_same(token, &self.token)
                || is_same(token, &self.token_for_one_use)
                    && !self.is_used.swap(true, Ordering::SeqCst)
        };
        if token.is_some_and(is_valid) {
            let cookie = format!(
                "{}={}; Path=/; HttpOnly; SameSite=Strict",
                self.cookie_name(),
                self.session
            );
            return Some(([(header::SET_COOKIE, cookie)], Redirect::to("/")).into_response());
        }
        let is_known = cookie(request.headers(), &self.cookie_name())
            .is_some_and(|it| is_same(it, &self.session));
        (!is_known).then(|| (StatusCode::UNAUTHORIZED, Html(LOCKED)).into_response())
    }
}

pub async fn check(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let mut response = match site.guard.stop(&request) {
        Some(response) => response,
        None => next.run(request).await,
    };
    response.headers_mut().extend(
        HEADERS
            .map(|(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value))),
    );
    response
}

pub fn cookie<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    // Another program on this host may have set a cookie that is not ASCII.
    let pairs = headers
        .get_all(header::COOKIE)
        .into_iter()
        .flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
    pairs
        .filter_map(|pair| str::from_utf8(pair).ok())
        .find_map(|pair| pair.trim().strip_prefix(name)?.strip_prefix('='))
}

/// By digests, so that the time it takes says nothing of the secret.
fn is_same(given: &str, secret: &str) -> bool {
    text::digest(given, 64) == text::digest(secret, 64)
}
