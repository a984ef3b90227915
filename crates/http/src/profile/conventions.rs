//! What a provider does on every request, whatever its route.

use axum::http::{HeaderMap, Method};
use umavez_gateway::{Answer, Failure};
use uuid::Uuid;

type CheckHeaders = fn(&HeaderMap) -> Result<(), Failure>;
type Headers = Vec<(&'static str, String)>;

/// An [`Api`](super::Api) starts with the default, which adds nothing.
#[derive(Clone, Copy, Default)]
pub struct Conventions {
    /// Headers for every answer of the profile's own, errors and replays too. No key stores them.
    pub response_headers: Option<fn(&Exchange<'_>) -> Headers>,
    /// Request headers that ask for something that we lack, each with the message of its refusal.
    pub refused_headers: &'static [(&'static str, &'static str)],
    /// Runs before each route's handler, and may refuse the request.
    pub check_headers: Option<CheckHeaders>,
    /// The failure for a method and a path, less the prefix, that are no route of ours. Use it
    /// where the provider has routes that we lack.
    pub no_route: Option<fn(&Method, &str) -> Failure>,
}

/// A request and the answer that it is about to get.
pub struct Exchange<'a> {
    /// Its id in the journal and the log.
    pub request_id: Uuid,
    pub request_headers: &'a HeaderMap,
    pub answer: &'a Answer,
}
