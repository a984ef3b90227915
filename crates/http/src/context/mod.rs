//! What a profile's handler works with: an authenticated request that has yet to be validated.

pub(crate) mod journal;
pub(crate) mod keys;
mod lists;
pub(crate) mod validation;

use std::sync::Arc;

use axum::http::Uri;
pub use journal::MAX_JOURNALLED_CHARACTERS;
pub use lists::{PageQuery, list_answer, statuses_shown_as};
use serde::de::DeserializeOwned;
use umavez_domain::{Kind, Resource};
use umavez_gateway::{ActiveRequest, Answer, Command, Failure, View};
use umavez_idempotency::Key;
use uuid::Uuid;
use validation::Input;

use crate::input::{self, BodyFormat, Schema, Typed};

/// What a handler returns. The pipeline journals it, and lets faults act on it, before it is sent.
pub type Reply = Result<Answer, Failure>;

/// A handler's one argument.
pub struct RequestContext {
    pub active: ActiveRequest,
    pub(crate) uri: Uri,
    /// The path's parameters, decoded and in order.
    pub(crate) path_parameters: Vec<String>,
    pub(crate) parse_id: fn(&str) -> Option<Uuid>,
    pub(crate) format: BodyFormat,
    pub(crate) query_schema: Arc<Schema>,
    pub(crate) input: Input,
}

impl RequestContext {
    /// Runs the use case that `build` makes of the body.
    pub async fn run<B: DeserializeOwned, C: Into<Command>>(
        &mut self,
        build: impl Fn(B) -> Result<C, Failure>,
    ) -> Reply {
        self.run_with_key(|body, _| build(body).map(Into::into)).await
    }

    /// As `run`, for a use case that needs its key.
    pub async fn run_with_key<B: DeserializeOwned>(
        &mut self,
        build: impl Fn(B, Option<&Key>) -> Result<Command, Failure>,
    ) -> Reply {
        let request = self.input.validate(&mut self.active, &|json, schema, key| {
            let Typed { value, unknown_paths } = input::read(json, schema)?;
            Ok(Typed { value: build(value, key)?, unknown_paths })
        })?;
        self.active.run(request).await
    }

    /// Runs a use case that takes no body, whatever body came.
    pub async fn run_without_body(&mut self, use_case: impl Into<Command>) -> Reply {
        let request = self.input.without_body(use_case.into())?;
        self.active.run(request).await
    }

    pub async fn show(
        &mut self,
        kind: Kind,
        id: Uuid,
        answer: fn(&Resource, View<'_>) -> Answer,
    ) -> Reply {
        let resource = self.active.find(kind, id).await?;
        Ok(answer(&resource, self.active.lookup_view()).showing([&resource]))
    }

    /// The path's parameter at this position, as it was sent.
    pub fn path_text(&self, position: usize) -> &str {
        self.path_parameters.get(position).map_or("", String::as_str)
    }

    /// The id in the path's first parameter. One that is malformed becomes the nil UUID, which nothing
    /// has, so that it gets its 404 at the same step as any other unknown id.
    pub fn path_id(&self) -> Uuid {
        (self.parse_id)(self.path_text(0)).unwrap_or_default()
    }

    /// Secrets are removed from the query's values as from a body's, so that a search finds what a body stored.
    pub fn query<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        let query =
            journal::cleared_query(self.uri.query().unwrap_or_default(), &self.input.secrets);
        self.format.query(&query, &self.query_schema)
    }

    /// The key under which `sent` is stored, for a lookup by key.
    pub fn stored_key(&self, sent: &Key) -> Key {
        self.input.stored_key(sent)
    }
}
