//! The seam between the core and a provider's API.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};
use umavez_domain::{
    Currency, Kind, Lifetimes, MerchantFields, Method, Payment, Resource, Standing, Status,
};
use umavez_evidence::Told;
use umavez_idempotency::Policy;
use uuid::Uuid;

use crate::{Cause, Failure, Target, View};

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

    /// For a command that ran and failed, whose key may store this answer. The view's `related`
    /// holds what the request referred to, its target first.
    fn refuse_command(&self, _route: &Route, failure: &Failure, _view: View<'_>) -> Answer {
        self.refuse(failure)
    }

    /// The failure for a resource that the account does not have. The request reads or changes it
    /// if `is_target`, and otherwise only refers to it.
    fn not_found(&self, missing: Target, _is_target: bool) -> Failure {
        Failure::not_found(self.noun(missing.kind))
    }

    /// Whether a failure after the claim completes the key, so that a retry gets the same error.
    /// Otherwise the route's policy spends or frees the key.
    fn replays_failure(&self, _route: &Route, _cause: Cause) -> bool {
        false
    }

    /// Whether a retry must repeat its path too. Routes that share a key space need that, unless
    /// their payloads tell them apart.
    fn compares_path(&self) -> bool {
        false
    }

    /// The last word on a replay's answer, as for a header that says that it is one.
    fn mark_replay(&self, answer: Answer) -> Answer {
        answer
    }

    /// Whether a resource of this kind that a command makes gets a
    /// [numeric id](umavez_domain::numeric_id). That costs a round trip.
    fn numbers(&self, _kind: Kind) -> bool {
        false
    }

    /// The least amount of a planned charge. It is a business rule, so it is checked after the claim.
    fn least_cents(&self, _currency: Currency) -> i64 {
        1
    }

    /// Whether the limits in a planned charge's details let this kind of method pay. A request that
    /// changes one of several limits is held to the others too.
    fn allows_method(&self, _merchant: &MerchantFields, _method: Method) -> bool {
        true
    }

    fn lifetimes(&self, _payment: &Payment) -> Lifetimes {
        Lifetimes::DEFAULT
    }

    /// An id as the profile's answers spell it. The parent is a transaction's charge, or a refund's payment.
    fn public_id(&self, _kind: Kind, id: Uuid, _parent_id: Option<Uuid>) -> String {
        id.to_string()
    }

    fn public_id_of(&self, resource: &Resource) -> String {
        self.public_id(resource.kind(), resource.id(), resource.parent_id())
    }

    /// Reads an id that answers show for a part of a resource, and gives that resource's. No route
    /// of the profile takes it.
    fn parse_part_id(&self, _text: &str) -> Option<Uuid> {
        None
    }

    /// The profile's own word for a kind, as a sentence has it.
    fn noun(&self, kind: Kind) -> &'static str {
        kind.noun()
    }

    /// The profile's usual word for a status.
    fn status_name(&self, kind: Kind, status: Status) -> &'static str;

    /// The status as the operation's own answers spell it. A profile whose word depends on more
    /// than the kind and the status overrides this and `other_status_names`.
    fn status_name_of(&self, operation: &Resource) -> Option<&'static str> {
        Some(self.status_name(operation.kind(), operation.status()?))
    }

    /// The words besides the usual one that `status_name_of` can give for this kind and status.
    fn other_status_names(&self, _kind: Kind, _status: Status) -> &'static [&'static str] {
        &[]
    }

    /// The merchant's name for the order, in a request that has not been validated.
    fn reference_in<'a>(&self, body: &'a Value, _key: Option<&'a str>) -> Option<&'a str> {
        body["reference"].as_str()
    }

    /// The event, if any, for an operation that reached `status`. `Refunded` stands for each refund
    /// that settles, whole or partial.
    fn event_type(&self, kind: Kind, status: Status) -> Option<&'static str>;

    /// The events for one change, in order. `before` is `None` for a new resource. A transaction's
    /// change is followed by its charge's. A profile that overrides this also overrides `event_types`.
    fn events(&self, before: Option<&Resource>, after: &Resource) -> Vec<&'static str> {
        let refunded = |resource: &Resource| resource.payment().map(Payment::refunded_cents);
        let reached = match before {
            Some(before) if refunded(before) < refunded(after) => Some(Status::Refunded),
            Some(before) if before.status() == after.status() => None,
            _ => after.status(),
        };
        Vec::from_iter(reached.and_then(|status| self.event_type(after.kind(), status)))
    }

    /// Every event that is about this kind.
    fn event_types(&self, kind: Kind) -> Vec<&'static str> {
        Status::ALL.into_iter().filter_map(|status| self.event_type(kind, status)).collect()
    }

    fn webhook_body(&self, notice: &Notice<'_>) -> Box<RawValue>;

    fn webhook_headers(&self, message: &Message<'_>) -> Vec<(&'static str, String)>;

    /// Parameters that each attempt adds to the receiver's URL.
    fn webhook_query(&self, _message: &Message<'_>) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    /// The statuses with which a receiver acknowledges an event. They are all 2xx.
    fn acknowledgements(&self) -> RangeInclusive<u16> {
        200..=299
    }

    /// How the official SDK that sends this `User-Agent` is given a key of the caller's own. The
    /// sentence ends the fix of a finding.
    fn sdk_advice(&self, _user_agent: &str) -> Option<&'static str> {
        None
    }

    /// What a payer brings back to the shop's address. Anyone can type an address, so the shop must
    /// still look the payment up. A transaction comes with its charge.
    fn return_query(
        &self,
        payment: &Resource,
        _charge: Option<&Resource>,
    ) -> Vec<(&'static str, String)> {
        vec![("operation_id", self.public_id_of(payment))]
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
    /// What the provider gives this answer to mean, where its status and cause would say otherwise.
    #[serde(skip)]
    pub told: Option<Told>,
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
            told: None,
        }
    }

    pub fn json(status: u16, body: &impl Serialize) -> Self {
        Self {
            body: Some(to_raw_value(body).expect("wire types are plain data")),
            ..Self::empty(status)
        }
    }

    /// Adds to what it shows.
    #[must_use]
    pub fn showing<'a>(mut self, resources: impl IntoIterator<Item = &'a Resource>) -> Self {
        self.shown.extend(resources.into_iter().flat_map(Resource::standings));
        self
    }
}

/// An event to render.
pub struct Notice<'a> {
    pub id: Uuid,
    pub event_type: &'static str,
    pub at: DateTime<Utc>,
    pub resource: &'a Resource,
    /// As it was before the change. `None` if it is new, or if the event is forged.
    pub before: Option<&'a Resource>,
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
