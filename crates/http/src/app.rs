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
use utoipa_swagger_ui::{Config, SwaggerUi, Url};

use crate::errors::Error;
use crate::profile::{self, Credential, HttpProfile, Profiles};
use crate::{Hosts, access_log, host, openapi, pipeline, sandbox};

pub fn document_names(profiles: &Profiles) -> Vec<&'static str> {
    profiles.all().iter().map(|each| each.profile.name()).chain([sandbox::NAME]).collect()
}

/// An OpenAPI document as JSON, with `base_url` before its prefix.
pub fn document(profiles: &Profiles, name: &str, base_url: &str) -> Option<String> {
    let document = match profiles.named(name) {
        Some(profile) => openapi::of_profile(profile, base_url),
        None if name == sandbox::NAME => sandbox::document(profiles, base_url),
        None => return None,
    };
    Some(format!("{document:#}\n"))
}

/// `pages` are served beside the APIs, under the same access log and the same check of the host.
pub fn router(gateway: Arc<Gateway>, hosts: &Hosts, pages: Router<Arc<Gateway>>) -> Router {
    let (profiles, mut trusted) = (&hosts.profiles, hosts.clone());
    if let Some(name) = url::Url::parse(gateway.public_url()).iter().find_map(url::Url::domain) {
        trusted.allow(name, None);
    }
    let open = Router::new()
        .route("/", get(Redirect::temporary("/docs/")))
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(ready))
        .route("/metrics", get(metrics))
        .route("/profiles.json", get(Json(list_profiles(hosts))))
        .route("/openapi/{file}", get(openapi))
        .merge(docs(profiles))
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
    let document = name
        .and_then(|name| document(&profiles, name, gateway.public_url()))
        .ok_or_else(unknown)?;
    Ok(([(CONTENT_TYPE, "application/json")], document))
}

fn docs(profiles: &Profiles) -> SwaggerUi {
    // The router is built once, and Swagger UI wants its addresses for good.
    let urls = document_names(profiles)
        .into_iter()
        .map(|name| Url::new(name, format!("/openapi/{name}.json").leak()));
    SwaggerUi::new("/docs").config(Config::new(urls).validator_url("none"))
}

async fn no_route(Extension(profiles): Extension<Profiles>, uri: Uri) -> Error {
    Error(profiles.with_hint(profile::no_route(uri.path()), uri.path()))
}
