//! What a profile's handler works with.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use async_recursion::async_recursion as boxed;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde::de::DeserializeOwned;
use tokio::sync::{Mutex, OwnedMutexGuard};
use umavez_domain::{Kind, Resource};
use umavez_gateway::{ActiveRequest, Answer, Command, Failure, View};
use umavez_idempotency::Key;
use uuid::Uuid;

use super::upgrade::Validated;
use super::validation::Input;
use super::{Prepared, journal};
use crate::input::{self, BodyFormat, Schema, Typed};

/// An authenticated request that has yet to be validated.
pub struct RequestState {
    pub active: ActiveRequest,
    pub(super) uri: Uri,
    pub(super) format: BodyFormat,
    pub(super) query_schema: Arc<Schema>,
    pub(super) input: Input,
    /// It passed validation, and went to the gateway under its key.
    pub(super) has_run: bool,
}

/// A handler's first argument. The pipeline lends it the request's state, and takes that back
/// afterwards to journal and answer the request.
pub struct RequestContext(OwnedMutexGuard<RequestState>);

/// What a handler returns. The pipeline, not axum, turns it into a response, since faults and the
/// journal come first.
#[derive(Clone)]
pub struct Reply(pub Result<Answer, Failure>);

impl RequestState {
    /// Runs the command that `build` makes of the body.
    pub async fn run<B: DeserializeOwned, P: Into<Prepared>>(
        &mut self,
        build: impl Fn(B) -> Result<P, Failure>,
    ) -> Reply {
        self.run_with_key(|body, _| build(body).map(Into::into)).await
    }

    /// As `run`, for a command that needs its key.
    pub async fn run_with_key<B: DeserializeOwned>(
        &mut self,
        build: impl Fn(B, Option<&Key>) -> Result<Prepared, Failure>,
    ) -> Reply {
        let validated = self.input.validate(&mut self.active, &|json, schema, key| {
            let Typed { value, unknown_paths } = input::read(json, schema)?;
            Ok(Typed { value: build(value, key)?, unknown_paths })
        });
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

    #[boxed]
    async fn submit(&mut self, validated: Result<Validated, Failure>) -> Result<Answer, Failure> {
        let request = validated?.into_request(&self.active).await?;
        self.has_run = true;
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
