//! Putting an answer on the wire, whole or as a fault leaves it.

use axum::body::Body;
use axum::http::StatusCode;
use axum::http::header::CONTENT_LENGTH;
use axum::response::{Html, IntoResponse, Response};
use futures_util::{StreamExt, stream};
use umavez_gateway::Delivery;

use crate::errors;
use crate::profile::HttpProfile;

pub async fn respond(delivery: Delivery, api: &HttpProfile) -> Response {
    match delivery {
        Delivery::Send(answer) => errors::respond(answer, api.error_media_type),
        Delivery::Truncate(answer) => {
            let body = answer.body.as_ref().map_or(&[][..], |body| body.get().as_bytes());
            let (length, half) = (body.len(), body[..body.len() / 2].to_vec());
            // hyper flushes when the body has nothing ready, and closes when it fails.
            let cut = stream::once(async {
                tokio::task::yield_now().await;
                Err(std::io::Error::other("truncated by a fault"))
            });
            let mut response = errors::respond(answer, api.error_media_type);
            response.headers_mut().insert(CONTENT_LENGTH, length.into());
            response.map(|_| Body::from_stream(stream::iter([Ok(half)]).chain(cut)))
        }
        Delivery::ProxyError(status) => {
            let status = StatusCode::from_u16(status).unwrap_or(StatusCode::GATEWAY_TIMEOUT);
            let page = format!(
                "<html><head><title>{status}</title></head><body><h1>{status}</h1></body></html>\n"
            );
            (status, Html(page)).into_response()
        }
        Delivery::Nothing => {
            // The server drops this future as it closes the connection.
            std::future::pending().await
        }
    }
}
