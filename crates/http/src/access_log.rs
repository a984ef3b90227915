//! The outermost layer: an id, one log line and the metrics for each request.

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::HeaderValue;
use axum::middleware::Next;
use axum::response::Response;
use umavez_domain::brazil::mask_card_numbers;
use umavez_gateway::{Gateway, PAYER_PREFIX};
use uuid::Uuid;

use crate::input::{API_KEY_STAND_IN, Secrets};
use crate::profile::{Credential, Profiles};

pub const REQUEST_ID_HEADER: &str = "Umavez-Request-Id";

const MAX_LOGGED_BYTES: usize = 512;

/// The part of a request's log line that inner layers can see.
#[derive(Clone)]
pub struct LogEntry {
    pub id: Uuid,
    journalled_path: Arc<OnceLock<String>>,
    is_omitted: Arc<AtomicBool>,
}

impl LogEntry {
    /// A layer that has read the body knows the request's secrets, so its path is the one to log.
    pub fn set_path(&self, path: String) {
        self.journalled_path.get_or_init(|| path);
    }

    /// Leaves the request out of the log and the metrics, as for a page that refreshes every second.
    pub fn omit(&self) {
        self.is_omitted.store(true, Ordering::Relaxed);
    }
}

pub async fn layer(
    State((gateway, profiles)): State<(Arc<Gateway>, Profiles)>,
    mut request: Request,
    next: Next,
) -> Response {
    let id = Uuid::now_v7();
    let entry = LogEntry { id, journalled_path: Arc::default(), is_omitted: Arc::default() };
    request.extensions_mut().insert(entry.clone());
    let credentials = profiles.all().iter().flat_map(|each| each.credentials);
    let credentials = credentials.chain(&[Credential::Bearer]);
    let api_keys = Vec::from_iter(credentials.filter_map(|each| each.find(request.headers())));
    let mut line = Line {
        gateway,
        entry,
        method: masked(request.method().as_str(), &api_keys),
        // Never the query, where a confused client may put anything.
        path: masked(without_payer_secret(request.uri().path()), &api_keys),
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
        Some((end, _)) if path.starts_with(PAYER_PREFIX) => &path[..end],
        _ => path,
    }
}

/// Removes the request's credential, and whatever looks like a card or an API key that we issued.
fn masked(text: &str, api_keys: &[Cow<'_, str>]) -> String {
    let clear = |text: String, key: &Cow<str>| Secrets::new(key).clear_escaped(&text).into();
    let text = api_keys.iter().fold(text.to_owned(), clear);
    let segments = text.split('/').map(|segment| match segment.contains("sk_test_") {
        true => API_KEY_STAND_IN.into(),
        false => mask_card_numbers(segment),
    });
    Vec::from_iter(segments).join("/")
}

/// Written when dropped, so a request whose connection closes has its line too, with status 0.
struct Line {
    gateway: Arc<Gateway>,
    entry: LogEntry,
    method: String,
    path: String,
    route: Option<MatchedPath>,
    status: u16,
    started: Instant,
}

impl Drop for Line {
    fn drop(&mut self) {
        if self.entry.is_omitted.load(Ordering::Relaxed) {
            return;
        }
        let (took, route) =
            (self.started.elapsed(), self.route.as_ref().map_or("unmatched", MatchedPath::as_str));
        self.gateway.count_request(self.method.as_str(), route, self.status, took);
        let Self { entry: LogEntry { id, journalled_path, .. }, method, path, status, .. } = &*self;
        let path = journalled_path.get().unwrap_or(path);
        let path = &path[..path.floor_char_boundary(MAX_LOGGED_BYTES)];
        let ms = took.as_millis() as u64;
        // Probes come every few seconds and would bury the user's own requests.
        if matches!((route, status), ("/healthz" | "/readyz" | "/metrics", 200)) {
            tracing::debug!(target: "request", %method, path, status, ms, %id);
        } else {
            tracing::info!(target: "request", %method, path, status, ms, %id);
        }
    }
}
