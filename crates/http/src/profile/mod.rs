//! The seam that a provider's API fills. Everything here is a declaration: the pipeline, the OpenAPI
//! documents, the faults and the console all work from it.

mod conventions;
mod credential;
mod directory;
mod ids;
mod keys;
mod routes;
mod webhooks;

use std::borrow::Cow;

use axum::http::HeaderMap;
pub use conventions::{Conventions, Exchange};
pub use credential::Credential;
pub use directory::{Profiles, RoutePattern, no_route, wrong_method};
pub use ids::{PathId, parse_uuid};
pub use keys::key_schema;
pub use routes::{Api, Endpoint, Handler, Operation};
use serde::Serialize;
use umavez_gateway::{Answer, Failure, Profile};
use uuid::Uuid;
pub use webhooks::{Webhooks, standard_webhook_body};

pub use crate::input::BodyFormat;
pub use crate::{key_field, route};

/// A profile's HTTP side.
pub struct HttpProfile {
    /// What the gateway's core needs of it: errors, status words, events and signatures.
    pub profile: &'static dyn Profile,
    pub prefix: &'static str,
    /// The provider's host names, in lower case. There the profile answers without the `/NAME` that
    /// begins its prefix.
    pub hosts: &'static [&'static str],
    /// The ways to send the API key. Hints and the console show the first.
    pub credentials: &'static [Credential],
    /// How the provider's test keys begin, for clients that check it.
    pub api_key_prefix: &'static str,
    pub body_format: BodyFormat,
    /// Reads an id as this profile's answers spell it.
    pub parse_id: fn(&str) -> Option<Uuid>,
    /// A key of only spaces counts as none, and not as an invalid one.
    pub blank_key_is_absent: bool,
    pub error_media_type: &'static str,
    /// The name of the error body's schema.
    pub error_schema: &'static str,
    pub webhooks: Webhooks,
    pub api: fn() -> Api,
    /// What the console offers an account that has made no request yet.
    pub first_payment: Option<FirstPayment>,
}

/// A POST that pays, and that the console's tour sends twice under one key.
pub struct FirstPayment {
    /// Without the prefix.
    pub path: &'static str,
    pub key_header: &'static str,
    pub key: &'static str,
    /// The key of a second attempt at the same order, which pays again.
    pub second_key: &'static str,
    pub body: &'static str,
}

impl HttpProfile {
    pub fn api_key<'a>(&self, headers: &'a HeaderMap) -> Result<Cow<'a, str>, Failure> {
        let first = self.credentials[0].read(headers);
        self.credentials[1..]
            .iter()
            .fold(first, |key, other| key.or_else(|first| other.read(headers).or(Err(first))))
    }
}

/// Renders a resource that must be of one kind. Another can only come from a route wired wrongly.
pub fn answer_with(status: u16, body: Option<impl Serialize>) -> Answer {
    Answer::json(status, &body.expect("a route renders only the kinds that it makes"))
}
