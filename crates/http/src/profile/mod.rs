//! The seam that a provider's API fills. Everything here is a declaration: the pipeline, the OpenAPI
//! documents, the faults and the console all work from it.

mod credential;
mod directory;
mod keys;
mod routes;
mod webhooks;

pub use credential::Credential;
pub use directory::{Profiles, RoutePattern, no_route, wrong_method};
pub use keys::key_schema;
pub use routes::{Api, Endpoint, Operation};
use serde::Serialize;
use umavez_gateway::{Answer, Cause, Profile};
pub use webhooks::{Webhooks, standard_webhook_body};

use crate::errors::Refusal;
pub use crate::{key_field, words};

pub const KEY_HEADER: &str = "Idempotency-Key";

/// A profile's HTTP side.
pub struct HttpProfile {
    /// What the gateway's core needs of it: errors, status words, events and signatures.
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

/// Renders a resource that must be of one kind. Another can only come from a route wired wrongly.
pub fn answer_with(status: u16, body: Option<impl Serialize>) -> Answer {
    Answer::json(status, &body.expect("a route renders only the kinds that it makes"))
}

/// Declares a profile's words for something, as an enum with `as_str`.
///
/// The word is a `tt` since utoipa overlooks a rename that arrives as a `literal`.
#[macro_export]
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
