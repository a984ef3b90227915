//! The console: what an account's client did, and the sandbox's controls, as pages.
//!
//! Pages are rendered here and need no JavaScript. Each reads a bounded amount, because an open one
//! is rendered again every second. Every form that changes something goes through `action`.

mod accounts;
mod action;
mod assets;
mod badges;
mod clock;
mod curl;
mod faults;
mod findings;
mod json;
mod layout;
mod ledger;
mod names;
mod operations;
mod page;
mod payer;
mod purchase;
mod report;
mod requests;
mod scope;
mod secrets;
mod session;
mod settings;
mod steps;
mod timeline;
mod tour;
mod verdict;
mod webhooks;

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::header::{HOST, ORIGIN};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::{Next, from_fn_with_state, map_request};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{any, get, post};
pub use report::check_report;
use umavez_gateway::{Cause, Failure, Gateway};
use umavez_http::errors;

const PREFIX: &str = "/console";

/// The console, the payer's pages and their assets.
pub fn router(gateway: &Arc<Gateway>) -> Router<Arc<Gateway>> {
    console(gateway)
        .merge(payer::router())
        .layer(map_request(page::omit_refresh))
        .merge(assets::router())
}

fn console(gateway: &Arc<Gateway>) -> Router<Arc<Gateway>> {
    let account = Router::new()
        .route("/", get(timeline::show))
        .route("/requests/{id}", get(requests::show))
        .route("/operations", get(operations::list))
        .route("/operations/{id}", get(operations::show))
        .route("/operations/{id}/settle", post(operations::settle))
        .route("/ledger", get(ledger::show))
        .route("/webhooks", get(webhooks::list))
        .route("/webhooks/{id}", get(webhooks::show))
        .route("/webhooks/{id}/resend", post(webhooks::resend))
        .route("/faults", get(faults::show).post(faults::arm))
        .route("/faults/{id}/release", post(faults::release))
        .route("/faults/{id}/delete", post(faults::delete))
        .route("/clock", get(clock::show).post(clock::advance))
        .route("/clock/frozen", post(clock::set_frozen))
        .route("/verdict", get(verdict::show))
        .route("/settings", get(settings::show).post(settings::change))
        .route("/reset", post(settings::reset))
        .route("/delete", post(accounts::delete));
    let console = Router::new()
        .route("/", get(accounts::home))
        .route("/demo", get(session::open_demo))
        .route("/sign-in", get(Redirect::to(PREFIX)).post(session::sign_in))
        .route("/sign-out", post(session::sign_out))
        .route("/accounts", get(Redirect::to(PREFIX)).post(accounts::open))
        .nest("/accounts/{account}", account)
        .fallback(async || Problem::from(Cause::NotFound.because("there is no such page")));
    let console = Router::new()
        .nest(PREFIX, console)
        .route("/console/", any(Redirect::to(PREFIX)))
        .layer(from_fn_with_state(gateway.clone(), guard));
    page::protect(console, &["form-action 'self'", "frame-ancestors 'none'"])
}

async fn guard(State(gateway): State<Arc<Gateway>>, request: Request, next: Next) -> Response {
    if request.method().is_safe() || is_ours(request.headers(), gateway.public_url()) {
        return next.run(request).await;
    }
    Problem::forbidden("the console takes forms only from its own pages").into_response()
}

/// The cookie's `SameSite` is not enough, since every port of `localhost` is the same site. A
/// browser always sends one of these two headers with a form, and only a browser has the cookie.
fn is_ours(headers: &HeaderMap, public_url: &str) -> bool {
    let header = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    match (header("sec-fetch-site"), header(ORIGIN.as_str())) {
        (Some(site), _) => site == "same-origin",
        (None, Some(origin)) => {
            let host = origin.split_once("://").map(|(_, host)| host);
            origin == public_url || host.is_some() && host == header(HOST.as_str())
        }
        (None, None) => true,
    }
}

type Shown<T = maud::Markup> = Result<T, Problem>;

/// A page in place of the one that was asked for.
pub struct Problem(StatusCode, maud::Markup);

impl Problem {
    /// `back` is the page to go back to.
    fn of(failure: &Failure, back: &str) -> Self {
        let status = StatusCode::from_u16(errors::common(failure.cause).status).unwrap_or_default();
        Self(status, layout::problem(status, &failure.message, back))
    }

    fn forbidden(message: &str) -> Self {
        Self(StatusCode::FORBIDDEN, layout::problem(StatusCode::FORBIDDEN, message, PREFIX))
    }
}

impl From<Failure> for Problem {
    fn from(failure: Failure) -> Self {
        Self::of(&failure, PREFIX)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.0, self.1).into_response()
    }
}
