//! Puts the profiles, the control API, the pages and the open routes into one router.

use std::sync::Arc;

use axum::extract::State;
use axum::http::Uri;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::from_fn_with_state;
use axum::response::{IntoResponse, Redirect};
use axum::routing::get;
use axum::{Extension, Json, Router};
use serde_json::{Value, json};
use tower_http::catch_panic::CatchPanicLayer;
use umavez_gateway::{Cause, Failure, Gateway};

use crate::errors::Error;
use crate::profile::{self, Credential, HttpProfile, Profiles};
use crate::{Hosts, access_log, docs, host, openapi, pipeline, sandbox};

pub fn document_names(profiles: &Profiles) -> Vec<&'static str> {
    profiles.all().iter().map(|each| each.profile.name()).chain([sandbox::NAME]).collect()
}

/// An OpenAPI document as JSON, with `base_url` before its prefix.
pub fn document(profiles: &Profiles, name: &str, base_url: &str) -> Option<String> {
    document_json(profiles, name, base_url).map(|document| format!("{document:#}\n"))
}

fn document_json(profiles: &Profiles, name: &str, base_url: &str) -> Option<Value> {
    match profiles.named(name) {
        Some(profile) => Some(openapi::of_profile(profile, base_url)),
        None => (name == sandbox::NAME).then(|| sandbox::document(profiles, base_url)),
    }
}

/// `pages` are served beside the APIs, under the same access log and the same check of the host.
pub fn router(gateway: Arc<Gateway>, hosts: &Hosts, pages: Router<Arc<Gateway>>) -> Router {
    let (profiles, mut trusted) = (&hosts.profiles, hosts.clone());
    if let Some(name) = url::Url::parse(gateway.public_url()).iter().find_map(url::Url::domain) {
        trusted.allow(name, None);
    }
    let open = Router::new()
        .route("/", get(Redirect::temporary("/console")))
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(ready))
        .route("/metrics", get(metrics))
        .route("/profiles.json", get(Json(list_profiles(hosts))))
        .route("/openapi/{file}", get(openapi))
        .merge(docs::pages(document_names(profiles)))
        .merge(pages)
        .nest(sandbox::PREFIX, sandbox::router())
        .fallback(no_route)
        .layer(Credential::Bearer.challenge())
        .layer(Extension(profiles.clone()))
        .with_state(gateway.clone());
    profiles
        .all()
        .iter()
        .fold(open, |router, each| {
            router.nest(each.prefix, pipeline::router(each, profiles, &gateway))
        })
        .layer(CatchPanicLayer::custom(|_| Error(Failure::internal()).into_response()))
        .layer(from_fn_with_state(trusted, host::layer))
        .layer(from_fn_with_state((gateway, profiles.clone()), access_log::layer))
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

/// For `umavez check` and other tools, which know no profile themselves.
fn list_profiles(hosts: &Hosts) -> Value {
    let describe = |each: &&HttpProfile| {
        json!({
            "name": each.profile.name(),
            "prefix": each.prefix,
            "credential": each.credentials[0].form(),
            "apiKeyPrefix": each.api_key_prefix,
            "hosts": hosts.names_of(each),
            "port": hosts.port_of(each),
        })
    };
    hosts.profiles.all().iter().map(describe).collect()
}

async fn openapi(
    State(gateway): State<Arc<Gateway>>,
    Extension(profiles): Extension<Profiles>,
    uri: Uri,
) -> Result<impl IntoResponse, Error> {
    let name = uri.path().trim_start_matches("/openapi/").strip_suffix(".json");
    let unknown = || {
        Cause::NotFound.because(format!(
            "the documents are {}.json",
            document_names(&profiles).join(".json, ")
        ))
    };
    // With no base, `/docs` sends to the address that it was opened at, the only one that a browser allows.
    let is_for_docs = uri.query() == Some(docs::QUERY);
    let (name, base_url) =
        (name.ok_or_else(unknown)?, if is_for_docs { "" } else { gateway.public_url() });
    let mut document = document_json(&profiles, name, base_url).ok_or_else(unknown)?;
    if is_for_docs {
        docs::adapt(&mut document, profiles.named(name));
    }
    Ok(([(CONTENT_TYPE, "application/json")], format!("{document:#}\n")))
}

async fn no_route(Extension(profiles): Extension<Profiles>, uri: Uri) -> Error {
    Error(profiles.with_hint(profile::no_route(uri.path()), uri.path()))
}
