//! The dashboard: pages rendered here, from the same operations as the command line.
//!
//! [`guard`] lets in only the user's own browser. A page or an action is then a plain function from
//! a [`Visit`] and its form to a [`Reply`]. A GET reaches only pages, which change nothing. Stored
//! text enters a page only through maud, which escapes it.

mod clear;
mod diff;
mod form;
mod guard;
mod health;
mod history;
mod layout;
mod memories;
mod memory;
mod parts;
mod prompt;
mod request;
mod review;
mod turns;
mod visit;

use std::collections::VecDeque;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex};

use axum::extract::{DefaultBodyLimit, Form, State};
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::routing::{self, MethodFilter, MethodRouter, get};
use axum::{Router, middleware};
use guard::Guard;
use serde::de::DeserializeOwned;
use visit::{Reply, Visit};

use crate::environment::Environment;
use crate::error::{At, Result};
use crate::ops::receipt::Receipt;
use crate::ops::{Memory, Target, projects};
use crate::record::Scope;

const MAX_BODY_BYTES: usize = 1 << 20;
const ASSETS: [(&str, &str, &str); 5] = [
    ("/app.css", "text/css; charset=utf-8", include_str!("../../templates/web/app.css")),
    ("/app.js", "text/javascript; charset=utf-8", include_str!("../../templates/web/app.js")),
    (
        "/actions.js",
        "text/javascript; charset=utf-8",
        include_str!("../../templates/web/actions.js"),
    ),
    ("/drafts.js", "text/javascript; charset=utf-8", include_str!("../../templates/web/drafts.js")),
    ("/icon.svg", "image/svg+xml", include_str!("../../templates/web/icon.svg")),
];

pub struct Dashboard {
    listener: TcpListener,
    site: Arc<Site>,
}

struct Site {
    environment: Environment,
    guard: Guard,
    /// The project of the directory that it was started in, which may have no memory yet. From the
    /// home directory it is the global scope.
    here: Scope,
    /// The latest, each for the page that its action leads to. They hold memories' words, which must
    /// stay out of the browser's history.
    receipts: Mutex<VecDeque<(u64, Receipt)>>,
}

impl Dashboard {
    /// Port 0 takes any free one.
    pub fn bind(environment: Environment, port: u16) -> Result<Self> {
        let memory = Memory::open(environment.clone())?;
        memory.warm()?;
        let here = if memory.is_at_home() { Target::Global } else { Target::Project(".".into()) };
        let (here, receipts) = (projects::scope_at(&memory, &here)?, Mutex::default());
        let place = format!("127.0.0.1:{port}");
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).at("listen on", &place)?;
        let guard = Guard::new(listener.local_addr().at("listen on", &place)?.port());
        Ok(Self { listener, site: Arc::new(Site { environment, guard, here, receipts }) })
    }

    pub fn url(&self) -> String {
        self.site.guard.url()
    }

    /// For a browser's command line, which other users of the machine can read.
    pub fn url_for_one_use(&self) -> String {
        self.site.guard.url_for_one_use()
    }

    pub fn serve(self) -> Result<()> {
        let serve = async {
            self.listener.set_nonblocking(true)?;
            axum::serve(tokio::net::TcpListener::from_std(self.listener)?, router(self.site)).await
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        runtime.and_then(|runtime| runtime.block_on(serve)).at("serve", "the dashboard")
    }
}

fn router(site: Arc<Site>) -> Router {
    let router = Router::new()
        .route("/", page(memories::page))
        .route("/new", page(form::new).merge(action(form::save)))
        .route("/edit", page(form::edit).merge(action(form::save)))
        .route("/memory", page(memory::page).merge(action(memory::act)))
        .route("/turn", page(turns::page))
        .route("/review", page(review::page).merge(action(review::decide)))
        .route("/preview", action(review::settle_preview))
        .route("/history", page(history::page))
        .route("/commit", page(history::commit))
        .route("/undo", action(history::undo))
        .route("/clear", page(clear::page).merge(action(clear::clear)))
        // A prompt is posted, so that it stays out of the browser's history.
        .route("/try", page(prompt::page).merge(action(prompt::page)))
        .route("/health", page(health::page))
        .route("/sync", action(health::sync))
        .route("/preferences", action(layout::set_preferences))
        .fallback(page(layout::not_found));
    let with_asset = |router: Router<_>, (path, kind, body)| {
        router.route(path, get(move || async move { ([(header::CONTENT_TYPE, kind)], body) }))
    };
    let router =
        ASSETS.into_iter().fold(router, with_asset).layer(DefaultBodyLimit::max(MAX_BODY_BYTES));
    router.layer(middleware::from_fn_with_state(site.clone(), guard::check)).with_state(site)
}

type View<F> = fn(&Visit, F) -> Result<Reply>;

fn page<F: DeserializeOwned + Send + 'static>(view: View<F>) -> MethodRouter<Arc<Site>> {
    on(MethodFilter::GET, view)
}

fn action<F: DeserializeOwned + Send + 'static>(view: View<F>) -> MethodRouter<Arc<Site>> {
    on(MethodFilter::POST, view)
}

fn on<F: DeserializeOwned + Send + 'static>(
    method: MethodFilter,
    view: View<F>,
) -> MethodRouter<Arc<Site>> {
    routing::on(
        method,
        move |State(site): State<Arc<Site>>, uri: Uri, headers: HeaderMap, Form(form): Form<F>| async move {
            let answer = move || {
                request::answer(&site, method == MethodFilter::GET, &uri, &headers, |visit| {
                    view(visit, form)
                })
            };
            tokio::task::spawn_blocking(answer).await.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
        },
    )
}
