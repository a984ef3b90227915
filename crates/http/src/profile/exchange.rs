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

use super::keys::Keys;
use super::{Dialect, Endpoint};
use crate::access_log::loggable;
use crate::input::{self, Read};

/// A larger request is journalled by its length alone.
const MAX_JOURNALLED_REQUEST_BYTES: usize = 16 * 1024;

pub struct Parcel {
    pub call: Call,
    pub dialect: &'static Dialect,
    pub endpoint: Option<&'static Endpoint>,
    pub uri: Uri,
    pub headers: HeaderMap,
    pub body: Bytes,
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
        build: impl FnOnce(B) -> Result<Command, Failure>,
    ) -> Reply {
        let request = self.validate(|body, _| Ok((build(body)?, None)));
        self.submit(request).await
    }

    /// Runs a command whose payload `build` picks out, with no card data in it.
    pub async fn run_comparing<B: DeserializeOwned>(
        &mut self,
        build: impl FnOnce(B, Option<&Key>) -> Result<(Command, Value), Failure>,
    ) -> Reply {
        let request = self.validate(|body, key| {
            build(body, key).map(|(command, payload)| (command, Some(payload)))
        });
        self.submit(request).await
    }

    /// Runs a command that takes no body, whatever body came.
    pub async fn run_without_body(&mut self, command: Command) -> Reply {
        let key = self.keys().map_or(Ok(None), |keys| keys.in_header(&self.headers));
        let (payload, redacted_payload, secret_paths) = (Value::Null, Value::Null, Vec::new());
        self.submit(key.map(|key| Request {
            key,
            payload,
            redacted_payload,
            secret_paths,
            command,
        }))
        .await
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

    pub fn query<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        input::query(self.uri.query())
    }

    async fn submit(&mut self, request: Result<Request, Failure>) -> Reply {
        Reply(async { self.call.run(request?).await }.await)
    }

    fn keys(&self) -> Option<Keys<'static>> {
        let endpoint = self.endpoint?;
        Some(Keys { dialect: self.dialect, endpoint, policy: endpoint.route.policy()? })
    }

    /// The key's format is judged before the body's fields.
    fn validate<B: DeserializeOwned>(
        &mut self,
        build: impl FnOnce(B, Option<&Key>) -> Result<(Command, Option<Value>), Failure>,
    ) -> Result<Request, Failure> {
        let keys = self.keys();
        let in_header = keys.as_ref().map_or(Ok(None), |keys| keys.in_header(&self.headers))?;
        let mut json = input::parse(&self.headers, &self.body)?;
        let key_field = self.endpoint.and_then(|endpoint| endpoint.key_field);
        if let Some(sent) = key_field.and_then(|field| json[field].as_str()) {
            self.call.saw_key(loggable(sent));
        }
        let checked = keys.map_or(Ok(None), |keys| keys.settle(in_header, &json)).and_then(|key| {
            let Read { value, unknown_paths } = input::read::<B>(&json)?;
            Ok((build(value, key.as_ref())?, key, unknown_paths))
        });
        let ((command, picked), key, unknown_paths) =
            checked.inspect_err(|_| self.journal(input::shape(&json)))?;
        self.journal(input::redact(&json, &unknown_paths, &|_| None).json);
        self.call.ignored_fields(unknown_paths.iter().take(100).cloned().collect());

        if let Some(payload) = picked {
            return Ok(Request {
                key,
                redacted_payload: payload.clone(),
                payload,
                secret_paths: Vec::new(),
                command,
            });
        }
        if let (Some(field), Some(fields)) = (key_field, json.as_object_mut()) {
            fields.remove(field);
        }
        // A keyed digest shows which unknown field changed, without keeping what it held.
        let digest = |value: &Value| {
            Some(hex::encode(&Fingerprint::of(self.call.secret(), value).as_bytes()[..4]))
        };
        let redacted = input::redact(&json, &unknown_paths, &digest);
        Ok(Request {
            key,
            payload: json,
            redacted_payload: redacted.json,
            secret_paths: redacted.secret_paths,
            command,
        })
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
