//! What a profile's handler works with.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, OnceLock};

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use chrono::{DateTime, Utc};
use serde::de::DeserializeOwned;
use tokio::sync::{Mutex, OwnedMutexGuard};
use umavez_domain::{Kind, Resource};
use umavez_gateway::{ActiveRequest, Answer, Command, Failure, View};
use umavez_idempotency::Key;
use uuid::Uuid;

use super::journal;
use super::upgrade::Validated;
use super::validation::{Compared, Input};
use crate::input::{BodyFormat, Schema};

/// An authenticated request that has yet to be validated.
pub struct RequestState {
    pub active: ActiveRequest,
    pub(super) uri: Uri,
    pub(super) format: BodyFormat,
    pub(super) query_schema: Arc<Schema>,
    pub(super) input: Input,
}

/// A handler's first argument. The pipeline lends it the request's state, and takes that back
/// afterwards to journal and answer the request.
pub struct RequestContext(OwnedMutexGuard<RequestState>);

/// What a handler returns. The pipeline, not axum, turns it into a response, since faults and the
/// journal come first.
#[derive(Clone)]
pub struct Reply(pub Result<Answer, Failure>);

/// A command, and its refusal if a time in it does not fit the clock. The retry of a request that
/// was in time must still replay, so only a new request gets that refusal.
pub struct Timed {
    pub command: Command,
    pub refusal: Option<Failure>,
}

impl RequestState {
    /// Runs a command whose payload is the whole body, less the key.
    pub async fn run<B: DeserializeOwned>(
        &mut self,
        build: impl Fn(B) -> Result<Command, Failure>,
    ) -> Reply {
        let whole = |body, _: Option<&Key>| {
            Ok(Compared { command: build(body)?, payload: None, former_payload: None })
        };
        let validated = self.input.validate(&mut self.active, whole);
        Reply(self.submit(validated).await)
    }

    /// As `run`, where the body also says which links the answer is to show whole.
    pub async fn run_expanding<B: DeserializeOwned>(
        &mut self,
        build: impl Fn(B) -> Result<(Command, Vec<String>), Failure>,
    ) -> Reply {
        let paths = OnceLock::new();
        let whole = |body, _: Option<&Key>| {
            let (command, expand) = build(body)?;
            paths.get_or_init(|| expand);
            Ok(Compared { command, payload: None, former_payload: None })
        };
        let validated = self.input.validate(&mut self.active, whole);
        self.active.expand(paths.into_inner().unwrap_or_default());
        Reply(self.submit(validated).await)
    }

    /// As `run`, where the body holds a time that must fit the account's clock.
    pub async fn run_timed<B: DeserializeOwned>(
        &mut self,
        build: impl Fn(B, DateTime<Utc>) -> Result<Timed, Failure>,
    ) -> Reply {
        let (now, untimely) = (self.active.now(), OnceLock::new());
        let whole = |body, _: Option<&Key>| {
            let Timed { command, refusal } = build(body, now)?;
            untimely.get_or_init(|| refusal);
            Ok(Compared { command, payload: None, former_payload: None })
        };
        let validated = self.input.validate(&mut self.active, whole);
        if let (Ok(Validated { request, .. }), Some(Some(refusal))) =
            (&validated, untimely.into_inner())
        {
            let Some(key) = &request.key else { return refusal.into() };
            match self.active.recorded(key, &request.command).await {
                Ok(Some(_)) => {}
                unrecorded => return unrecorded.err().unwrap_or(refusal).into(),
            }
        }
        Reply(self.submit(validated).await)
    }

    /// Runs a command that needs its key, or whose payload `build` picks out.
    pub async fn run_comparing<B: DeserializeOwned>(
        &mut self,
        build: impl Fn(B, Option<&Key>) -> Result<Compared, Failure>,
    ) -> Reply {
        let validated = self.input.validate(&mut self.active, build);
        Reply(self.submit(validated).await)
    }

    /// Runs a command that takes no body, whatever body came.
    pub async fn run_without_body(&mut self, command: Command) -> Reply {
        Reply(self.submit(self.input.without_body(command)).await)
    }

    pub async fn show(
        &mut self,
        kind: Kind,
        id: Uuid,
        answer: fn(&Resource, View<'_>) -> Answer,
    ) -> Reply {
        let found = self.active.find(kind, id).await;
        Reply(
            found.map(|resource| answer(&resource, self.active.lookup_view()).showing([&resource])),
        )
    }

    /// Its values are cleared as a body's are, so that a search finds what a body stored.
    pub fn query<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        let query =
            journal::cleared_query(self.uri.query().unwrap_or_default(), &self.input.secrets);
        self.format.query(&query, &self.query_schema)
    }

    /// The key under which `sent` is stored, for a lookup by key.
    pub fn stored_key(&self, sent: &Key) -> Key {
        self.input.stored_key(sent)
    }

    async fn submit(&mut self, validated: Result<Validated, Failure>) -> Result<Answer, Failure> {
        let request = validated?.into_request(&self.active).await?;
        self.active.run(request).await
    }
}

impl Deref for RequestContext {
    type Target = RequestState;

    fn deref(&self) -> &RequestState {
        &self.0
    }
}

impl DerefMut for RequestContext {
    fn deref_mut(&mut self) -> &mut RequestState {
        &mut self.0
    }
}

impl<S: Sync> FromRequestParts<S> for RequestContext {
    type Rejection = Reply;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Reply> {
        let state =
            parts.extensions.remove::<Arc<Mutex<RequestState>>>().ok_or_else(Failure::internal)?;
        Ok(Self(state.lock_owned().await))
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
