//! The one layer around every profile route: it detaches, authenticates and journals.

use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{MatchedPath, OriginalUri, Request, State};
use axum::http::HeaderMap;
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::Response;
use serde_json::Value;
use tokio::sync::Mutex;
use umavez_gateway::{Call, Delivery, Failure, Gateway, RequestLine};

use super::exchange::Parcel;
use super::keys::Keys;
use super::{Reply, delivery, journal};
use crate::access_log::LogEntry;
use crate::input::{self, Secrets};
use crate::profile::{Endpoint, HttpProfile, Operation, Profiles};
use crate::server::Connection;

pub struct Site {
    pub gateway: Arc<Gateway>,
    pub profiles: Profiles,
    pub dialect: &'static HttpProfile,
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
        let api_key = self.dialect.credential.read(&parts.headers).unwrap_or_default();
        let body = input::receive(&parts.headers, body, Some((&self.gateway, api_key))).await;
        let json = body.clone().and_then(|body| input::parse(&parts.headers, &body));
        let uri = parts
            .extensions
            .get::<OriginalUri>()
            .map_or(&parts.uri, |original| &original.0)
            .clone();
        let hint = |failure| self.profiles.with_hint(failure, uri.path());
        let template =
            parts.extensions.get::<MatchedPath>().map(|path| path.as_str().replace("{*", "{"));
        let operation = template.as_ref().and_then(|template| {
            let path = template.strip_prefix(self.dialect.prefix)?;
            self.operations
                .iter()
                .find(|operation| operation.method == parts.method && operation.path == path)
        });
        let endpoint = operation.and_then(|operation| operation.endpoint);
        let secrets = Arc::new(secrets(api_key, operation, body.as_ref().ok(), json.as_ref().ok()));
        let log = parts.extensions.get::<LogEntry>().expect("set by the access log");
        let path = journal::path(uri.path(), operation.is_some_and(|it| it.greedy), &secrets);
        let line = RequestLine {
            id: log.id,
            method: secrets.clear(parts.method.as_str()).into(),
            path: path.clone(),
            query: uri.query().map(|query| journal::query(query, &secrets)),
            template: operation.and(template),
            route: endpoint.map(|endpoint| &endpoint.route),
        };
        let mut call = match self.open(&parts, line).await {
            Ok(call) => call,
            Err(failure) => {
                let keyed = self.carries_key(endpoint, &parts.headers, &json.unwrap_or_default());
                let failure = if keyed { failure.for_keyed_request() } else { failure };
                return Delivery::Send(self.dialect.profile.refuse(&hint(failure)));
            }
        };
        log.set_path(path);
        journal::headers(&mut call, &parts.headers, &secrets);
        call.bodies().request_bytes = body.as_ref().map_or(0, Bytes::len);
        let body = match body {
            Ok(body) => body,
            Err(failure) => return call.close(Err(failure)).await,
        };

        let parcel = Parcel {
            call,
            dialect: self.dialect,
            endpoint,
            schema: operation.and_then(|operation| operation.body.clone()).unwrap_or_default(),
            secrets: secrets.clone(),
            uri: uri.clone(),
            headers: std::mem::take(&mut parts.headers),
            body,
            json,
        };
        let parcel = Arc::new(Mutex::new(parcel));
        parts.extensions.insert(parcel.clone());
        let reply = next
            .run(Request::from_parts(parts, Body::empty()))
            .await
            .extensions_mut()
            .remove::<Reply>();
        let parcel = Arc::into_inner(parcel).expect("the handler has returned").into_inner();
        let result = reply.map_or_else(|| Err(Failure::internal()), |reply| reply.0);
        // A message never repeats a value, but it may repeat the name of a field.
        let result = result.map_err(|mut failure| {
            failure.message = secrets.clear(&failure.message).into();
            hint(failure)
        });
        parcel.call.close(result).await
    }

    async fn open(&self, parts: &Parts, line: RequestLine) -> Result<Call, Failure> {
        let api_key = self.dialect.credential.read(&parts.headers)?;
        let connection = parts.extensions.get::<Connection>().expect("set by the server").0.clone();
        Call::open(self.gateway.clone(), self.dialect.profile, api_key, line, connection).await
    }

    fn carries_key(&self, endpoint: Option<&Endpoint>, headers: &HeaderMap, json: &Value) -> bool {
        let Some((endpoint, policy)) =
            endpoint.and_then(|endpoint| Some((endpoint, endpoint.route.policy()?)))
        else {
            return false;
        };
        let keys = Keys { dialect: self.dialect, endpoint, policy };
        matches!(
            keys.in_header(headers).and_then(|in_header| keys.settle(in_header, json)),
            Ok(Some(_))
        )
    }
}

fn secrets(
    api_key: &str,
    operation: Option<&Operation>,
    body: Option<&Bytes>,
    json: Option<&Value>,
) -> Secrets {
    let mut secrets = Secrets::new(api_key);
    let endpoint = operation.and_then(|operation| operation.endpoint);
    secrets.moves_money = endpoint.is_some_and(|endpoint| endpoint.route.moves_money);
    let schema = operation.and_then(|operation| operation.body.as_deref());
    let schema = schema.filter(|schema| schema.has_card());
    if let Some((schema, json)) = schema.zip(json) {
        secrets.add_cards(json, schema);
    }
    let card_may_be_astray = match schema {
        Some(schema) => !json.is_some_and(|json| schema.is_complete(json)),
        None => operation.is_none(),
    };
    if let Some(body) = body.filter(|_| card_may_be_astray) {
        secrets.add_likely_cards(body);
    }
    secrets
}
