//! The one axum handler behind every route of a profile. It authenticates the request, calls the
//! route's own handler, and journals the answer.

use std::collections::BTreeSet;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{FromRequestParts, OriginalUri, RawPathParams, Request};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use serde_json::Value;
use umavez_gateway::{ActiveRequest, Cause, Delivery, Failure, Gateway, KeySource, RequestLine};

use super::delivery;
use crate::access_log::LogEntry;
use crate::context::keys::{Keys, header_text};
use crate::context::validation::Input;
use crate::context::{Reply, RequestContext, journal};
use crate::input::{self, MIN_API_KEY_CHARACTERS, Schema, Secrets};
use crate::profile::{
    Conventions, Exchange, Handler, HttpProfile, Operation, Profiles, no_route, wrong_method,
};
use crate::server::Connection;

/// No valid key is longer, and the search for a former API key takes time by the square of this.
const MAX_SEARCHED_KEY_CHARACTERS: usize = 255;

/// What the requests to one profile share.
pub struct Pipeline {
    pub gateway: Arc<Gateway>,
    pub profiles: Profiles,
    pub api: &'static HttpProfile,
    pub key_headers: Vec<&'static str>,
    pub conventions: Conventions,
}

/// What the router made of a request's method and path.
#[derive(Clone)]
pub enum Destination {
    Route(Arc<Operation>, Handler),
    NoRoute,
    WrongMethod,
}

impl Pipeline {
    pub async fn handle(self: Arc<Self>, destination: Destination, request: Request) -> Response {
        let (api, gateway) = (self.api, self.gateway.clone());
        let request_id = request.extensions().get::<LogEntry>().expect("set by the access log").id;
        let own_headers =
            self.conventions.response_headers.map(|headers| (headers, request.headers().clone()));
        let uri =
            request.extensions().get::<OriginalUri>().map_or(request.uri(), |uri| &uri.0).clone();
        let answering = Box::pin({
            let uri = uri.clone();
            async move { self.answer(&destination, request, uri).await }
        });
        // axum drops a handler when its client disconnects, and that must not cancel a payment.
        let panicked = |_| Delivery::Send(api.profile.refuse_at(uri.path(), &Failure::internal()));
        let mut delivery = gateway.detach(answering).await.unwrap_or_else(panicked);
        if let (
            Delivery::Send(answer) | Delivery::Truncate(answer),
            Some((headers, request_headers)),
        ) = (&mut delivery, &own_headers)
        {
            let headers = headers(&Exchange { request_id, request_headers, answer });
            answer.headers.extend(headers.into_iter().map(|(name, value)| (name.into(), value)));
        }
        delivery::respond(delivery, api).await
    }

    async fn answer(&self, destination: &Destination, request: Request, uri: Uri) -> Delivery {
        let (mut parts, body) = request.into_parts();
        let parameters = RawPathParams::from_request_parts(&mut parts, &()).await.ok();
        let parameters = Vec::from_iter(parameters.iter().flatten());
        let operation = match destination {
            // axum gives a HEAD to the handler of its GET, but only the GET is a declared operation.
            Destination::Route(operation, _) => {
                Some(&**operation).filter(|it| it.method == parts.method)
            }
            Destination::NoRoute | Destination::WrongMethod => None,
        };
        let api_key = self.api.api_key(&parts.headers).map(String::from);
        let api_key = api_key.or_else(|absent| api_key_in_query(operation, &uri).ok_or(absent));
        let sender = api_key.as_deref().ok().map(|api_key| (&*self.gateway, api_key));
        let body = input::receive(&parts.headers, body, sender).await;
        let mut input = self.input(
            operation,
            &parts.headers,
            &parameters,
            api_key.as_deref().unwrap_or_default(),
            &body,
        );
        let is_lost = operation.is_none() || api_key.is_err();
        // A message never repeats a value, but it may repeat the name of a field.
        let explain = |mut failure: Failure, secrets: &Secrets| {
            failure.message = secrets.clear(&failure.message).into();
            failure.field = failure.field.map(|field| secrets.clear(&field).into());
            if is_lost { self.profiles.with_hint(failure, uri.path()) } else { failure }
        };

        let log = parts.extensions.get::<LogEntry>().expect("set by the access log");
        let is_path_exact = self.is_path_exact(operation, &parameters);
        let line = RequestLine {
            id: log.id,
            method: input.secrets.clear(parts.method.as_str()).into(),
            path: journal::path(uri.path(), is_path_exact, &input.secrets),
            query: uri
                .query()
                .map(|query| journal::query(query, operation.map(|it| &*it.query), &input.secrets)),
            template: operation.map(|operation| format!("{}{}", self.api.prefix, operation.path)),
            route: operation.and_then(Operation::route),
        };
        let mut active = match self.open(&parts, api_key, line).await {
            Ok(active) => active,
            Err(failure) => {
                let failure = if input.has_key() { failure.for_keyed_request() } else { failure };
                let failure = explain(failure, &input.secrets);
                return Delivery::Send(self.api.profile.refuse_at(uri.path(), &failure));
            }
        };
        if active.had_other_api_keys() {
            let former_api_keys =
                self.former_api_keys(&active, operation, &parts, &parameters, &input);
            Arc::make_mut(&mut input.secrets).former_api_keys = former_api_keys;
            active.saw_path(journal::path(uri.path(), is_path_exact, &input.secrets));
        }
        let secrets = input.secrets.clone();
        log.set_path(active.path().into());
        let key = input.key_as_sent().map(String::from);
        let journal_headers = |active: &mut ActiveRequest,
                               headers: &HeaderMap,
                               secrets: &Secrets| {
            journal::headers_and_key(active, headers, &self.key_headers, key.as_deref(), secrets);
        };
        journal_headers(&mut active, &parts.headers, &secrets);
        let if_refused = secrets.once_refused().map(|secrets| (parts.headers.clone(), secrets));
        let json = input.json.as_ref().unwrap_or(&Value::Null);
        let reference = self.api.profile.reference_in(json, input.key_as_sent());
        let target_id =
            parameters.iter().find_map(|(_, text)| (self.api.parse_id)(&secrets.clear(text)));
        active.saw_order(target_id, reference.filter(|text| secrets.has_none_in(text)));
        active.bodies().request_bytes = body.as_ref().map_or(0, Bytes::len);

        let mut context = RequestContext {
            active,
            uri: uri.clone(),
            path_parameters: parameters.iter().map(|(_, text)| (*text).into()).collect(),
            parse_id: self.api.parse_id,
            format: self.api.body_format,
            query_schema: operation.map(|operation| operation.query.clone()).unwrap_or_default(),
            input,
        };
        // `body` is not moved, since a large body counts against its account's limit until it is dropped.
        let reply = match body.as_ref().err().cloned().or_else(|| self.refused_header(&parts)) {
            Some(failure) => Err(failure),
            None => {
                let reply = self.call(destination, &parts, &mut context).await;
                reply.map_err(|failure| explain(failure, &secrets))
            }
        };
        let mut active = context.active;
        if let Some((headers, secrets)) = if_refused.filter(|_| !active.has_run()) {
            journal_headers(&mut active, &headers, &secrets);
        }
        active.close(reply).await
    }

    async fn call(
        &self,
        destination: &Destination,
        parts: &Parts,
        context: &mut RequestContext,
    ) -> Reply {
        let own_failure =
            || self.conventions.no_route.map(|own| own(&parts.method, parts.uri.path()));
        match destination {
            Destination::Route(_, handler) => {
                self.conventions.check_headers.map_or(Ok(()), |check| check(&parts.headers))?;
                handler(context).await
            }
            Destination::NoRoute => {
                Err(own_failure().unwrap_or_else(|| no_route(context.uri.path())))
            }
            Destination::WrongMethod => Err(own_failure().unwrap_or_else(wrong_method)),
        }
    }

    /// A client may have saved an idempotency key that holds the API key of that time. It must be
    /// cleared as it was then, or the stored key would not be found.
    fn former_api_keys(
        &self,
        active: &ActiveRequest,
        operation: Option<&Operation>,
        parts: &Parts,
        parameters: &[(&str, &str)],
        input: &Input,
    ) -> Vec<String> {
        let headers = self.key_headers.iter().filter_map(|name| parts.headers.get(*name));
        let in_headers = Vec::from_iter(headers.map(header_text));
        let is_lookup = operation.is_some_and(|operation| operation.greedy);
        let in_path = parameters.iter().filter(|_| is_lookup).map(|(_, text)| *text);
        let keys = in_headers.iter().map(String::as_str).chain(in_path).chain(input.key_as_sent());
        let former = BTreeSet::from_iter(keys).into_iter().filter_map(|key| {
            let key = key.trim();
            let end = key.char_indices().nth(MAX_SEARCHED_KEY_CHARACTERS);
            let searched = end.map_or(key, |(end, _)| &key[..end]);
            active.former_api_key_in(searched, MIN_API_KEY_CHARACTERS)
        });
        former.map(str::to_owned).collect()
    }

    fn refused_header(&self, parts: &Parts) -> Option<Failure> {
        let mut refused = self.conventions.refused_headers.iter();
        let (_, message) = refused.find(|(name, _)| parts.headers.contains_key(*name))?;
        Some(Cause::Invalid.because(*message))
    }

    /// The body is parsed before anything is journalled, because it tells what the request's secrets are.
    fn input(
        &self,
        operation: Option<&Operation>,
        headers: &HeaderMap,
        parameters: &[(&str, &str)],
        api_key: &str,
        body: &Result<Bytes, Failure>,
    ) -> Input {
        let route = operation.and_then(Operation::route);
        let schema = operation.and_then(|operation| operation.body.clone());
        let json = match (body, &schema) {
            (Ok(body), Some(schema)) => self.api.body_format.parse(headers, body, schema),
            _ => Ok(Value::Null),
        };
        let mut secrets = secrets(api_key, operation, body.as_deref().unwrap_or_default(), &json);
        if !self.is_path_exact(operation, parameters) {
            let texts = Value::from_iter(parameters.iter().map(|(_, text)| *text));
            secrets.add_stray_cards(&texts, &Schema::default());
        }
        let keys =
            route.map(|route| Keys::new(route, self.api.blank_key_is_absent, headers, parameters));
        Input { keys: keys.unwrap_or_default(), schema, secrets: secrets.into(), json }
    }

    fn is_path_exact(&self, operation: Option<&Operation>, parameters: &[(&str, &str)]) -> bool {
        operation.is_some_and(|operation| {
            operation.greedy
                || operation.key_sources().iter().any(|source| matches!(source, KeySource::Path(_)))
                || parameters.iter().all(|(_, text)| (self.api.parse_id)(text).is_some())
        })
    }

    async fn open(
        &self,
        parts: &Parts,
        api_key: Result<String, Failure>,
        line: RequestLine,
    ) -> Result<ActiveRequest, Failure> {
        let connection = parts.extensions.get::<Connection>().expect("set by the server").0.clone();
        ActiveRequest::open(self.gateway.clone(), self.api.profile, &api_key?, line, connection)
            .await
    }
}

fn api_key_in_query(operation: Option<&Operation>, uri: &Uri) -> Option<String> {
    let name = operation?.api_key_parameter?;
    let mut pairs = url::form_urlencoded::parse(uri.query()?.as_bytes());
    pairs.find(|(each, _)| each == name).map(|(_, key)| key.into())
}

/// The request's API key, and the cards in its body.
fn secrets(
    api_key: &str,
    operation: Option<&Operation>,
    body: &[u8],
    json: &Result<Value, Failure>,
) -> Secrets {
    let mut secrets = Secrets::new(api_key);
    secrets.moves_money =
        operation.and_then(Operation::route).is_some_and(|route| route.moves_money);
    let schema = operation.and_then(|operation| operation.body.as_deref());
    let card_may_be_astray = match (schema.filter(|schema| schema.has_card()), json) {
        (Some(schema), Ok(json)) => {
            secrets.add_cards(json, schema);
            !schema.is_complete(json)
        }
        (Some(_), Err(_)) => true,
        (None, _) => operation.is_none(),
    };
    if card_may_be_astray {
        secrets.add_likely_cards(body);
    }
    match (schema, json) {
        (Some(schema), Ok(json)) => secrets.add_stray_cards(json, schema),
        _ => secrets.add_stray_cards(&String::from_utf8_lossy(body).into(), &Schema::default()),
    }
    secrets
}
