//! The seam between the core and a provider's API.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use umavez_domain::{Kind, Resource, Standing, Status, Transaction};
use umavez_idempotency::Policy;
use uuid::Uuid;

use crate::Failure;

pub trait Profile: Send + Sync {
    /// Stored with each resource, so that a job can find the profile again.
    fn name(&self) -> &'static str;

    fn rules(&self) -> &'static Rules;

    /// The routes whose abandoned requests the gateway finishes by itself.
    fn resumable_routes(&self) -> &'static [&'static Route] {
        &[]
    }

    fn refuse(&self, failure: &Failure) -> Answer;

    /// The profile's own word for a status.
    fn status_name(&self, kind: Kind, status: Status) -> &'static str;

    /// The event, if any, for an operation that reached `status`. `Refunded` stands for each refund
    /// that settles, whole or partial.
    fn event_type(&self, kind: Kind, status: Status) -> Option<&'static str>;

    fn webhook_body(&self, notice: &Notice<'_>) -> Box<RawValue>;

    fn webhook_headers(&self, message: &Message<'_>) -> Vec<(&'static str, String)>;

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
    /// The id of the rule that says how this route treats keys.
    pub rule: &'static str,
    pub answer: fn(&Resource, View<'_>) -> Answer,
}

#[derive(Clone, Copy)]
pub enum KeyUse {
    Ignored,
    Honoured(Policy),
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
    pub fn payer_url(&self, transaction: &Transaction) -> String {
        format!("{}{}", self.public_url, payer_path(transaction))
    }
}

pub const PAYER_PREFIX: &str = "/payer/";

/// The payer's page for a transaction. Whoever has its last segment can pay or fail the transaction.
pub fn payer_path(transaction: &Transaction) -> String {
    format!("{PAYER_PREFIX}{}/{}", transaction.head.id, transaction.payer_secret.simple())
}

/// A rendered response. A key stores it whole where its policy replays snapshots.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer {
    pub status: u16,
    pub body: Option<Box<RawValue>>,
    /// The operations that the body shows, as they stand in it.
    pub shown: Vec<(Uuid, Standing)>,
    #[serde(skip)]
    pub error_code: Option<&'static str>,
    #[serde(skip)]
    pub retry_after_seconds: Option<u32>,
}

impl Answer {
    pub fn empty(status: u16) -> Self {
        Self { status, body: None, shown: Vec::new(), error_code: None, retry_after_seconds: None }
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
