//! What a profile's handler works with: the call, and the request that has yet to be validated.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::{Mutex, OwnedMutexGuard};
use umavez_domain::{Kind, Resource};
use umavez_gateway::{Answer, Call, Command, Failure, Request, View};
use umavez_idempotency::{Fingerprint, Key};
use uuid::Uuid;

use super::journal;
use super::keys::Keys;
use crate::input::{self, Read, Schema, Secrets};
use crate::profile::{Endpoint, HttpProfile};

/// A larger request is journalled by its length alone.
const MAX_JOURNALLED_REQUEST_BYTES: usize = 16 * 1024;

pub struct Parcel {
    pub call: Call,
    pub dialect: &'static HttpProfile,
    pub endpoint: Option<&'static Endpoint>,
    pub schema: Arc<Schema>,
    pub secrets: Arc<Secrets>,
    pub uri: Uri,
    pub headers: HeaderMap,
    pub body: Bytes,
    /// The parsed body. Its failure matters only to a route that reads a body.
    pub json: Result<Value, Failure>,
}

/// A command, for a provider that compares only some fields of a retry.
pub struct Compared {
    pub command: Command,
    /// The fields that a retry must repeat. It holds no card data.
    pub payload: Value,
    /// What version 0.1.0 compared for the same request, where that differs.
    pub former_payload: Option<Value>,
}

/// A valid request, and what version 0.1.0 would have done otherwise with it. That version's keys
/// must still replay.
struct Validated {
    request: Request,
    /// The key as it was sent, if it holds a secret. It was stored that way.
    former_key: Option<Key>,
    former_payload: Option<Value>,
    /// A misspelt field was ignored, and is now refused.
    near_miss: Option<Failure>,
}

/// The layer lends the parcel to the handler, and takes it back to close the call.
pub struct Exchange(OwnedMutexGuard<Parcel>);

/// The layer, not axum, turns it into a response, since faults and the journal come first.
#[derive(Clone)]
pub struct Reply(pub Result<Answer, Failure>);

impl Parcel {
    /// Runs a command whose payload is the whole body, less the key.
    pub async fn run<B: DeserializeOwned>(
        &mut self,
        build: impl Fn(B) -> Result<Command, Failure>,
    ) -> Reply {
        let request = self.validate(|body, _| Ok((build(body)?, None)));
        self.submit(request).await
    }

    /// Runs a command whose payload `build` picks out.
    pub async fn run_comparing<B: DeserializeOwned>(
        &mut self,
        build: impl Fn(B, Option<&Key>) -> Result<Compared, Failure>,
    ) -> Reply {
        let request = self.validate(|body, key| {
            let Compared { command, payload, former_payload } = build(body, key)?;
            Ok((command, Some((payload, former_payload))))
        });
        self.submit(request).await
    }

    /// Runs a command that takes no body, whatever body came.
    pub async fn run_without_body(&mut self, command: Command) -> Reply {
        let key = self.keys().map_or(Ok(None), |keys| keys.in_header(&self.headers));
        let request = key.map(|sent| {
            let key = sent.as_ref().map(|key| self.cleared(key));
            Validated {
                former_key: sent.filter(|sent| Some(sent) != key.as_ref()),
                former_payload: None,
                near_miss: None,
                request: Request {
                    key,
                    payload: Value::Null,
                    redacted_payload: Value::Null,
                    secret_paths: Vec::new(),
                    command,
                },
            }
        });
        self.submit(request).await
    }

    pub async fn show(
        &mut self,
        kind: Kind,
        id: Uuid,
        answer: fn(&Resource, View<'_>) -> Answer,
    ) -> Reply {
        let found = self.call.find(kind, id).await;
        Reply(found.map(|resource| answer(&resource, self.call.lookup_view()).showing([&resource])))
    }

    /// Its values are cleared as a body's are, so that a search finds what a body stored.
    pub fn query<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        input::query(
            self.uri.query().map(|query| journal::cleared_query(query, &self.secrets)).as_deref(),
        )
    }

    /// The key under which `sent` is stored.
    pub fn cleared(&self, sent: &Key) -> Key {
        sent.rewritten(|text| self.secrets.clear_key(text).into())
    }

    async fn submit(&mut self, validated: Result<Validated, Failure>) -> Reply {
        Reply(
            async {
                let request = self.as_first_stored(validated?).await?;
                self.call.run(request).await
            }
            .await,
        )
    }

    /// Nearly every request reads the same in both versions, and costs no query here.
    async fn as_first_stored(&self, validated: Validated) -> Result<Request, Failure> {
        let Validated { mut request, former_key, former_payload, near_miss } = validated;
        if let Some(key) = former_key
            && self.call.recorded(&key, &request.command).await?.is_some()
        {
            request.key = Some(key);
        }
        let recorded = match &request.key {
            Some(key) if former_payload.is_some() || near_miss.is_some() => {
                self.call.recorded(key, &request.command).await?
            }
            _ => None,
        };
        let was_recorded =
            |payload: &Value| recorded == Some(Fingerprint::of(self.call.secret(), payload));
        if let Some(payload) = former_payload.filter(was_recorded) {
            request.payload = payload;
        }
        near_miss.filter(|_| !was_recorded(&request.payload)).map_or(Ok(request), Err)
    }

    fn keys(&self) -> Option<Keys<'static>> {
        let endpoint = self.endpoint?;
        Some(Keys { dialect: self.dialect, endpoint, policy: endpoint.route.policy()? })
    }

    /// The key's format is judged before the body's fields.
    fn validate<B: DeserializeOwned>(
        &mut self,
        build: impl Fn(B, Option<&Key>) -> Result<(Command, Option<(Value, Option<Value>)>), Failure>,
    ) -> Result<Validated, Failure> {
        let (keys, schema) = (self.keys(), self.schema.clone());
        let in_header = keys.as_ref().map_or(Ok(None), |keys| keys.in_header(&self.headers))?;
        let mut sent = std::mem::replace(&mut self.json, Ok(Value::Null))?;
        input::normalize(&mut sent, &schema);
        let mut json = self.secrets.clear_json(&sent, &schema);
        let key_field = self.endpoint.and_then(|endpoint| endpoint.key_field);
        if let Some(key) = key_field.and_then(|field| sent[field].as_str()) {
            journal::key(&mut self.call, key, &self.secrets);
        }
        let checked =
            keys.map_or(Ok(None), |keys| keys.settle(in_header, &sent)).and_then(|sent| {
                let key = sent.as_ref().map(|key| self.cleared(key));
                let Read { value, unknown_paths } = input::read::<B>(&json)?;
                let former_key = sent.filter(|sent| Some(sent) != key.as_ref());
                Ok((build(value, key.as_ref())?, key, former_key, unknown_paths))
            });
        let ((command, picked), key, former_key, unknown_paths) =
            checked.inspect_err(|_| self.journal(input::outline(&json)))?;
        let near_miss = input::near_miss(&json, &schema);
        self.journal(input::redact(&json, &schema, &unknown_paths, &|_| None).json);
        self.call.ignored_fields(unknown_paths.iter().take(100).cloned().collect());

        // The fingerprint is a keyed digest, so it is taken of what was sent, secrets and all.
        if let Some((redacted_payload, former_payload)) = picked {
            let as_sent =
                if json == sent { None } else { build(input::read(&sent)?.value, key.as_ref())?.1 };
            let (payload, former_payload) =
                as_sent.unwrap_or((redacted_payload.clone(), former_payload));
            let request =
                Request { key, redacted_payload, payload, secret_paths: Vec::new(), command };
            return Ok(Validated { request, former_key, former_payload, near_miss });
        }
        for body in [&mut sent, &mut json] {
            key_field.zip(body.as_object_mut()).map(|(field, fields)| fields.remove(field));
        }
        // A keyed digest shows which unknown field changed, without keeping what it held.
        let digest = |value: &Value| {
            Some(hex::encode(&Fingerprint::of(self.call.secret(), value).as_bytes()[..4]))
        };
        let redacted = input::redact(&json, &schema, &unknown_paths, &digest);
        let request = Request {
            key,
            payload: sent,
            redacted_payload: redacted.json,
            secret_paths: redacted.secret_paths,
            command,
        };
        Ok(Validated { request, former_key, former_payload: None, near_miss })
    }

    fn journal(&mut self, request: Value) {
        self.call.bodies().request =
            Some(request).filter(|_| self.body.len() <= MAX_JOURNALLED_REQUEST_BYTES);
    }
}

impl Deref for Exchange {
    type Target = Parcel;

    fn deref(&self) -> &Parcel {
        &self.0
    }
}

impl DerefMut for Exchange {
    fn deref_mut(&mut self) -> &mut Parcel {
        &mut self.0
    }
}

impl<S: Sync> FromRequestParts<S> for Exchange {
    type Rejection = Reply;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Reply> {
        let parcel =
            parts.extensions.remove::<Arc<Mutex<Parcel>>>().ok_or_else(Failure::internal)?;
        Ok(Self(parcel.lock_owned().await))
    }
}

impl From<Failure> for Reply {
    fn from(failure: Failure) -> Self {
        Self(Err(failure))
    }
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        (StatusCode::INTERNAL_SERVER_ERROR, axum::Extension(self)).into_response()
    }
}
