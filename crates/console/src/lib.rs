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
mod labels;
mod layout;
mod ledger;
mod names;
mod operation_pages;
mod operations;
mod page;
mod payer;
mod problem;
mod purchase;
mod report;
mod requests;
mod same_origin;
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
use axum::middleware::{from_fn_with_state, map_request};
use axum::response::Redirect;
use axum::routing::{any, get, post};
use problem::{PageResult, Problem};
pub use report::check_report;
use umavez_gateway::{Cause, Gateway};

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
        .route("/operations", get(operation_pages::list))
        .route("/operations/{id}", get(operation_pages::show))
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
        .layer(from_fn_with_state(gateway.clone(), same_origin::guard));
    page::protect(console, &["form-action 'self'", "frame-ancestors 'none'"])
}
