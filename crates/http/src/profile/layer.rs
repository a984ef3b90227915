//! The one layer around every profile route: it detaches, authenticates and journals.

use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{MatchedPath, OriginalUri, Request, State};
use axum::http::HeaderMap;
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::Response;
use tokio::sync::Mutex;
use umavez_gateway::{Call, Delivery, Failure, Gateway, RequestLine};

use super::exchange::Parcel;
use super::keys::Keys;
use super::{Dialect, Endpoint, KEY_HEADER, Reply, delivery};
use crate::access_log::{RequestId, loggable};
use crate::openapi::Operation;
use crate::server::Connection;
use crate::{directory, input};

const JOURNALLED_HEADERS: [&str; 3] = ["Content-Type", KEY_HEADER, "User-Agent"];
const JOURNALLED_PARAMETERS: [&str; 5] = ["cursor", "limit", "reference", "refresh", "status"];

pub struct Site {
    pub gateway: Arc<Gateway>,
    pub dialect: &'static Dialect,
    pub operations: Vec<Operation>,
}

pub async fn exchange(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let (dialect, gateway) = (site.dialect, site.gateway.clone());
    // axum drops a handler when its client disconnects, and that must not cancel a payment.
    let delivery = gateway.detach(Box::pin(async move { site.answer(request, next).await })).await;
    let panicked = |_| Delivery::Send(dialect.profile.refuse(&Failure::internal()));
    delivery::respond(delivery.unwrap_or_else(panicked), dialect).await
}

impl Site {
    async fn answer(&self, request: Request, next: Next) -> Delivery {
        let (mut parts, body) = request.into_parts();
        let body = input::receive(&parts.headers, body).await;
        let uri = parts
            .extensions
            .get::<OriginalUri>()
            .map_or(&parts.uri, |original| &original.0)
            .clone();
        let hint = |failure| directory::with_hint(failure, self.dialect.prefix, uri.path());
        let template =
            parts.extensions.get::<MatchedPath>().map(|path| path.as_str().replace("{*", "{"));
        let operation = template.as_ref().and_then(|template| {
            let path = template.strip_prefix(self.dialect.prefix)?;
            self.operations
                .iter()
                .find(|operation| operation.method == parts.method && operation.path == path)
        });
        let endpoint = operation.and_then(|operation| operation.endpoint);
        let line = RequestLine {
            id: parts.extensions.get::<RequestId>().expect("set by the access log").0,
            method: parts.method.to_string(),
            path: loggable(uri.path()),
            query: uri.query().map(journalled_query),
            template: operation.and(template),
            route: endpoint.map(|endpoint| &endpoint.route),
        };
        let mut call = match self.open(&parts, line).await {
            Ok(call) => call,
            Err(failure) => {
                let keyed =
                    self.carries_key(endpoint, &parts.headers, body.as_deref().unwrap_or_default());
                let failure = if keyed { failure.for_keyed_request() } else { failure };
                return Delivery::Send(self.dialect.profile.refuse(&hint(failure)));
            }
        };
        note_request(&mut call, &parts.headers, body.as_ref().ok());
        let body = match body {
            Ok(body) => body,
            Err(failure) => return call.close(Err(failure)).await,
        };

        let headers = std::mem::take(&mut parts.headers);
        let parcel =
            Parcel { call, dialect: self.dialect, endpoint, uri: uri.clone(), headers, body };
        let parcel = Arc::new(Mutex::new(parcel));
        parts.extensions.insert(parcel.clone());
        let reply = next
            .run(Request::from_parts(parts, Body::empty()))
            .await
            .extensions_mut()
            .remove::<Reply>();
        let call = Arc::into_inner(parcel).expect("the handler has returned").into_inner().call;
        call.close(reply.map_or_else(|| Err(Failure::internal()), |reply| reply.0).map_err(hint))
            .await
    }

    async fn open(&self, parts: &Parts, line: RequestLine) -> Result<Call, Failure> {
        let api_key = self.dialect.credential.read(&parts.headers)?;
        let connection = parts.extensions.get::<Connection>().expect("set by the server").0.clone();
        Call::open(self.gateway.clone(), self.dialect.profile, api_key, line, connection).await
    }

    fn carries_key(&self, endpoint: Option<&Endpoint>, headers: &HeaderMap, body: &[u8]) -> bool {
        let Some((endpoint, policy)) =
            endpoint.and_then(|endpoint| Some((endpoint, endpoint.route.policy()?)))
        else {
            return false;
        };
        let keys = Keys { dialect: self.dialect, endpoint, policy };
        let json = input::parse(headers, body).unwrap_or_default();
        matches!(
            keys.in_header(headers).and_then(|in_header| keys.settle(in_header, &json)),
            Ok(Some(_))
        )
    }
}

fn note_request(call: &mut Call, headers: &HeaderMap, body: Option<&Bytes>) {
    let header =
        |name: &str| Some(loggable(&String::from_utf8_lossy(headers.get(name)?.as_bytes())));
    if let Some(key) = header(KEY_HEADER).filter(|key| !key.trim().is_empty()) {
        call.saw_key(key);
    }
    let bodies = call.bodies();
    bodies.request_bytes = body.map_or(0, Bytes::len);
    bodies.request_headers = JOURNALLED_HEADERS
        .iter()
        .filter_map(|name| Some(((*name).into(), header(name)?)))
        .collect();
}

/// Keeps only the name of a parameter that no route reads.
fn journalled_query(query: &str) -> String {
    let pairs = query.split('&').map(|pair| match pair.split_once('=') {
        Some((name, _)) if !JOURNALLED_PARAMETERS.contains(&name) => name,
        _ => pair,
    });
    loggable(&Vec::from_iter(pairs).join("&"))
}
