//! Refuses forms that another site posts with the visitor's cookie (cross-site request forgery).

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::HeaderMap;
use axum::http::header::{HOST, ORIGIN};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use umavez_gateway::Gateway;

use crate::Problem;

pub async fn guard(State(gateway): State<Arc<Gateway>>, request: Request, next: Next) -> Response {
    if request.method().is_safe() || is_same_origin(request.headers(), gateway.public_url()) {
        return next.run(request).await;
    }
    Problem::forbidden("the console takes forms only from its own pages").into_response()
}

/// The cookie's `SameSite` is not enough, since every port of `localhost` is the same site. A
/// browser always sends one of these two headers with a form, and only a browser has the cookie.
fn is_same_origin(headers: &HeaderMap, public_url: &str) -> bool {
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
