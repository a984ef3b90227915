//! The outermost layer: an id, one log line and the metrics for each request.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderValue, Method};
use axum::middleware::Next;
use axum::response::Response;
use umavez_domain::brazil::mask_card_numbers;
use umavez_gateway::Gateway;
use uuid::Uuid;

pub const REQUEST_ID_HEADER: &str = "Umavez-Request-Id";

#[derive(Clone, Copy)]
pub struct RequestId(pub Uuid);

pub async fn layer(
    State(gateway): State<Arc<Gateway>>,
    mut request: Request,
    next: Next,
) -> Response {
    let id = Uuid::now_v7();
    request.extensions_mut().insert(RequestId(id));
    let mut line = Line {
        gateway,
        id,
        method: request.method().clone(),
        // Never the query, where a confused client may put anything.
        path: loggable(without_payer_secret(request.uri().path())),
        route: request.extensions().get::<MatchedPath>().cloned(),
        status: 0,
        started: Instant::now(),
    };
    let mut response = next.run(request).await;
    line.status = response.status().as_u16();
    response
        .headers_mut()
        .insert(REQUEST_ID_HEADER, HeaderValue::try_from(id.to_string()).expect("a UUID is ASCII"));
    response
}

/// Whoever has the last part of a payer's address can pay or fail its transaction.
fn without_payer_secret(path: &str) -> &str {
    match path.match_indices('/').nth(2) {
        Some((end, _)) if path.starts_with("/payer/") => &path[..end],
        _ => path,
    }
}

/// Text from a request line or a header, cut short and with anything like a card number removed.
pub fn loggable(text: &str) -> String {
    mask_card_numbers(text).chars().take(512).collect()
}

/// Written when dropped, so a request whose connection closes has its line too, with status 0.
struct Line {
    gateway: Arc<Gateway>,
    id: Uuid,
    method: Method,
    path: String,
    route: Option<MatchedPath>,
    status: u16,
    started: Instant,
}

impl Drop for Line {
    fn drop(&mut self) {
        let (took, route) =
            (self.started.elapsed(), self.route.as_ref().map_or("unmatched", MatchedPath::as_str));
        self.gateway.count_request(self.method.as_str(), route, self.status, took);
        let Self { id, method, path, status, .. } = &*self;
        let ms = took.as_millis() as u64;
        // Probes come every few seconds and would bury the user's own requests.
        if matches!((route, status), ("/healthz" | "/readyz" | "/metrics", 200)) {
            tracing::debug!(target: "request", %method, path, status, ms, %id);
        } else {
            tracing::info!(target: "request", %method, path, status, ms, %id);
        }
    }
}
