//! The seam between the core and a provider's API.

use std::borrow::Cow;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use umavez_domain::{Kind, Payment, Resource, Standing, Status};
use umavez_idempotency::Policy;
use uuid::Uuid;

use crate::{Cause, Failure};

pub trait Profile: Send + Sync {
    /// Stored with each resource, so that a job can find the profile again.
    fn name(&self) -> &'static str;

    fn rules(&self) -> &'static Rules;

    /// The routes whose abandoned requests the gateway finishes by itself.
    fn resumable_routes(&self) -> &'static [&'static Route] {
        &[]
    }

    fn refuse(&self, failure: &Failure) -> Answer;

    /// For a provider whose errors differ by route. `path` has the profile's prefix, and need not
    /// be a route at all.
    fn refuse_at(&self, _path: &str, failure: &Failure) -> Answer {
        self.refuse(failure)
    }

    /// The failure for a resource that a request names and the account does not have.
    fn not_found(&self, kind: Kind) -> Failure {
        Failure::not_found(&kind.as_str().replace('_', " "))
    }

    /// Whether a failure after the claim completes the key, so that a retry gets the same error.
    /// Otherwise the route's policy spends or frees the key.
    fn replays_failure(&self, _route: &Route, _cause: Cause) -> bool {
        false
    }

    /// The last word on a replay's answer, as for a header that says that it is one.
    fn mark_replay(&self, answer: Answer) -> Answer {
        answer
    }

    /// The id of a new resource. Later ids must sort after earlier ones, since lists rely on that.
    fn new_id(&self) -> Uuid {
        Uuid::now_v7()
    }

    /// The profile's own word for a status.
    fn status_name(&self, kind: Kind, status: Status) -> &'static str;

    /// The event, if any, for an operation that reached `status`. `Refunded` stands for each refund
    /// that settles, whole or partial.
    fn event_type(&self, kind: Kind, status: Status) -> Option<&'static str>;

    fn webhook_body(&self, notice: &Notice<'_>) -> Box<RawValue>;

    fn webhook_headers(&self, message: &Message<'_>) -> Vec<(&'static str, String)>;

    /// Parameters that each attempt adds to the receiver's URL.
    fn webhook_query(&self, _message: &Message<'_>) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    /// The part of a reference that stays the same across attempts at one purchase.
    fn purchase_identity<'a>(&self, reference: &'a str) -> &'a str {
        reference
    }
}

/// The ids of the rules that the journal cites for a profile.
pub struct Rules {
    pub replay: &'static str,
    pub in_flight: &'static str,
    pub mismatch: &'static str,
    /// What a failure does to the key.
    pub failure: &'static str,
    pub retention: &'static str,
    /// Where the provider has an answer for a completed key whose resource is gone.
    pub lost_result: Option<&'static str>,
    pub store_unavailable: &'static str,
    /// `None` where each route's own rule gives the format.
    pub key_format: Option<&'static str>,
    pub keys_differ: &'static str,
    pub invalid_body: &'static str,
    /// Where the provider asks for a new key after a corrected 400.
    pub corrected_body: Option<&'static str>,
}

/// A route that changes something.
pub struct Route {
    /// Part of the stored key space, so it must never change.
    pub name: &'static str,
    /// It creates a payment or moves money, so faults hit it by default.
    pub moves_money: bool,
    pub keys: KeyUse,
    /// Where a client may put the key. It is empty where the route ignores keys.
    pub key_sources: &'static [KeySource],
    /// The id of the rule that says how this route treats keys.
    pub rule: &'static str,
    pub answer: fn(&Resource, View<'_>) -> Answer,
}

#[derive(Clone, Copy)]
pub enum KeyUse {
    Ignored,
    Honoured(Policy),
}

/// A place in a request that carries its idempotency key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeySource {
    Header(&'static str),
    /// A field at the top of the body.
    Field(&'static str),
    /// A parameter of the path.
    Path(&'static str),
}

impl KeySource {
    /// The header that the IETF's draft names, and that most providers use.
    pub const STANDARD_HEADER: Self = Self::Header("Idempotency-Key");

    pub fn name(self) -> &'static str {
        let (Self::Header(name) | Self::Field(name) | Self::Path(name)) = self;
        name
    }
}

/// It completes a sentence such as "send the key in".
impl std::fmt::Display for KeySource {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Header(name) => write!(formatter, "the {name} header"),
            Self::Field(name) => formatter.write_str(name),
            Self::Path(name) => write!(formatter, "the path's {{{name}}}"),
        }
    }
}

impl Route {
    pub fn policy(&self) -> Option<Policy> {
        match self.keys {
            KeyUse::Ignored => None,
            KeyUse::Honoured(policy) => Some(policy),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    /// The answer to the request with this id, which has just run.
    First(Uuid),
    Replay,
    Lookup,
}

/// What rendering a resource depends on, besides the resource.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub occasion: Occasion,
    /// With no final slash.
    pub public_url: &'a str,
}

impl View<'_> {
    pub fn payer_url(&self, payment: &Payment) -> String {
        format!("{}{}", self.public_url, payer_path(payment))
    }
}

pub const PAYER_PREFIX: &str = "/payer/";

/// The payer's page for a payment. Whoever has its last segment can pay or fail the payment.
pub fn payer_path(payment: &Payment) -> String {
    format!("{PAYER_PREFIX}{}/{}", payment.head.id, payment.payer_secret.simple())
}

/// A rendered response. A key stores it whole where its policy replays snapshots.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer {
    pub status: u16,
    pub body: Option<Box<RawValue>>,
    /// The operations that the body shows, as they stand in it.
    pub shown: Vec<(Uuid, Standing)>,
    /// Headers of the profile's own, as names and values.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub headers: Vec<(String, String)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error_code: Option<Cow<'static, str>>,
    #[serde(skip)]
    pub retry_after_seconds: Option<u32>,
}

impl Answer {
    pub fn empty(status: u16) -> Self {
        Self {
            status,
            body: None,
            shown: Vec::new(),
            headers: Vec::new(),
            error_code: None,
            retry_after_seconds: None,
        }
    }

    pub fn json(status: u16, body: &impl Serialize) -> Self {
        Self {
            body: Some(to_raw_value(body).expect("wire types are plain data")),
            ..Self::empty(status)
        }
    }

    #[must_use]
    pub fn showing<'a>(self, resources: impl IntoIterator<Item = &'a Resource>) -> Self {
        Self { shown: resources.into_iter().flat_map(Resource::standings).collect(), ..self }
    }
}

/// An event to render.
pub struct Notice<'a> {
    pub id: Uuid,
    pub event_type: &'static str,
    pub at: DateTime<Utc>,
    pub resource: &'a Resource,
    pub view: View<'a>,
}

/// One attempt to sign.
pub struct Message<'a> {
    pub event_id: Uuid,
    pub event_type: &'a str,
    pub body: &'a str,
    pub secret: &'a str,
    /// Real time, never the account's: verifiers refuse a few minutes of skew.
    pub unix_time: i64,
}
