//! Puts the profiles, the control API and the open routes into one router.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::Uri;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use tower_http::catch_panic::CatchPanicLayer;
use umavez_gateway::{Cause, Failure, Gateway, Profile};
use utoipa_swagger_ui::{Config, SwaggerUi, Url};
use uuid::Uuid;

use crate::errors::Error;
use crate::profile::{Credential, Dialect};
use crate::{access_log, charges, console, directory, host, intents, page, payer, pix, sandbox};

/// A fourth provider is one new folder, and one more entry here.
pub(crate) static DIALECTS: [&Dialect; 3] = [&charges::DIALECT, &intents::DIALECT, &pix::DIALECT];

pub fn profiles() -> Vec<&'static dyn Profile> {
    DIALECTS.iter().map(|dialect| dialect.profile).collect()
}

pub fn document_names() -> Vec<&'static str> {
    DIALECTS.iter().map(|dialect| dialect.profile.name()).chain([sandbox::NAME]).collect()
}

/// An OpenAPI document as JSON, with `base_url` before its prefix.
pub fn document(name: &str, base_url: &str) -> Option<String> {
    let document = match DIALECTS.iter().find(|dialect| dialect.profile.name() == name) {
        Some(dialect) => dialect.document(base_url),
        None if name == sandbox::NAME => sandbox::document(base_url),
        None => return None,
    };
    Some(format!("{document:#}\n"))
}

pub fn router(gateway: Arc<Gateway>) -> Router {
    let public_host = url::Url::parse(gateway.public_url())
        .ok()
        .and_then(|url| url.host_str().map(Arc::<str>::from));
    let open = Router::new()
        .route("/", get(Redirect::temporary("/docs/")))
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(ready))
        .route("/metrics", get(metrics))
        .route("/openapi/{file}", get(openapi))
        .merge(docs())
        .merge(page::assets())
        .merge(payer::router())
        .merge(console::router(&gateway))
        .nest(sandbox::PREFIX, sandbox::router())
        .with_state(gateway.clone());
    DIALECTS
        .iter()
        .fold(open, |router, dialect| router.nest(dialect.prefix, dialect.router(gateway.clone())))
        .fallback(no_route)
        .layer(Credential::Bearer.challenge())
        .layer(CatchPanicLayer::custom(|_| Error(Failure::internal()).into_response()))
        .layer(from_fn_with_state(public_host.unwrap_or_default(), host::layer))
        .layer(from_fn_with_state(gateway, log))
}

/// An open page refreshes every second, which would bury the user's own requests.
async fn log(gateway: State<Arc<Gateway>>, request: Request, next: Next) -> Response {
    if page::is_refresh(&request) {
        let id = [(access_log::REQUEST_ID_HEADER, Uuid::now_v7().to_string())];
        (id, next.run(request).await).into_response()
    } else {
        access_log::layer(gateway, request, next).await
    }
}

async fn ready(State(gateway): State<Arc<Gateway>>) -> Result<&'static str, Error> {
    gateway.ready().await?;
    Ok("ready\n")
}

async fn metrics(State(gateway): State<Arc<Gateway>>) -> impl IntoResponse {
    (
        [(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")],
        gateway.metrics().await,
    )
}

async fn openapi(
    State(gateway): State<Arc<Gateway>>,
    uri: Uri,
) -> Result<impl IntoResponse, Error> {
    let name = uri.path().trim_start_matches("/openapi/").strip_suffix(".json");
    let unknown = || {
        Cause::NotFound
            .because(format!("the documents are {}.json", document_names().join(".json, ")))
    };
    let document =
        name.and_then(|name| document(name, gateway.public_url())).ok_or_else(unknown)?;
    Ok(([(CONTENT_TYPE, "application/json")], document))
}

fn docs() -> SwaggerUi {
    // The router is built once, and Swagger UI wants its addresses for good.
    let urls = document_names()
        .into_iter()
        .map(|name| Url::new(name, format!("/openapi/{name}.json").leak()));
    SwaggerUi::new("/docs").config(Config::new(urls).validator_url("none"))
}

async fn no_route(uri: Uri) -> Error {
    Error(directory::with_hint(directory::no_route(uri.path()), "", uri.path()))
}
