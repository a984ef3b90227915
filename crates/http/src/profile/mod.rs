//! What the profiles share: how one is declared, and how a request reaches the gateway through it.

mod credential;
mod delivery;
mod exchange;
mod journal;
mod keys;
mod layer;
mod lists;

use std::sync::Arc;

use axum::Router;
use axum::extract::OriginalUri;
use axum::middleware::from_fn_with_state;
pub use credential::Credential;
pub use exchange::{Compared, Exchange, Reply};
pub use keys::KEY_HEADER;
pub(crate) use keys::key_field;
pub use lists::{PageQuery, statuses_shown_as};
use serde::Serialize;
use serde_json::Value;
use umavez_gateway::{Answer, Cause, Gateway, Notice, Profile, Route};

use crate::directory;
use crate::errors::Refusal;
use crate::openapi::{Api, Face, Webhooks};

/// A profile's HTTP side.
pub struct Dialect {
    pub profile: &'static dyn Profile,
    pub prefix: &'static str,
    pub credential: Credential,
    /// A key of only spaces counts as none, and not as an invalid one.
    pub blank_key_is_absent: bool,
    pub refusal: fn(Cause) -> Refusal,
    pub error_media_type: &'static str,
    /// The name of the error body's schema.
    pub error_schema: &'static str,
    pub webhooks: Webhooks,
    pub api: fn() -> Api<()>,
}

/// A route that changes something, with where its key travels.
pub struct Endpoint {
    pub route: Route,
    pub key_in_header: bool,
    pub key_field: Option<&'static str>,
    /// The failures that it adds to those of every route, for the OpenAPI document.
    pub causes: &'static [Cause],
}

impl Dialect {
    pub fn router(&'static self, gateway: Arc<Gateway>) -> Router {
        let Api { router, operations, .. } = (self.api)();
        let site = Arc::new(layer::Site { gateway, dialect: self, operations });
        router
            .fallback(async |OriginalUri(uri): OriginalUri| {
                Reply(Err(directory::no_route(uri.path())))
            })
            .method_not_allowed_fallback(async || Reply(Err(directory::wrong_method())))
            .layer(from_fn_with_state(site, layer::exchange))
            .layer(self.credential.challenge())
    }

    pub fn document(&self, base_url: &str) -> Value {
        (self.api)().document(&Face {
            url: format!("{base_url}{}", self.prefix),
            credential: self.credential,
            refusal: self.refusal,
            error_media_type: self.error_media_type,
            error_schema: self.error_schema,
            dialect: Some(self),
        })
    }
}

/// Renders a resource that must be of one kind. Another can only come from a route wired wrongly.
pub fn answer_with(status: u16, body: Option<impl Serialize>) -> Answer {
    Answer::json(status, &body.expect("a route renders only the kinds that it makes"))
}

/// The envelope of the profiles that follow Standard Webhooks.
pub fn standard_webhook_body(
    notice: &Notice<'_>,
    data: impl Serialize,
) -> Box<serde_json::value::RawValue> {
    #[derive(Serialize)]
    struct Envelope<T> {
        id: uuid::Uuid,
        r#type: &'static str,
        timestamp: chrono::DateTime<chrono::Utc>,
        data: T,
    }
    let envelope =
        Envelope { id: notice.id, r#type: notice.event_type, timestamp: notice.at, data };
    serde_json::value::to_raw_value(&envelope).expect("wire types are plain data")
}

/// Declares a profile's words for something, as an enum with `as_str`.
///
/// The word is a `tt` since utoipa overlooks a rename that arrives as a `literal`.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($variant:ident = $word:tt),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
        pub enum $name { $(#[serde(rename = $word)] $variant),* }

        impl $name {
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word),* }
            }
        }
    };
}

pub(crate) use words;
