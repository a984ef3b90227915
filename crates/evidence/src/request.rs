//! A request as the verdict reads it.
//!
//! A verdict holds up to 100,000 of these at once, so text that repeats is shared, and lists have
//! no spare room.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::schemas::{EvidenceDecision, EvidenceKind};
use crate::{ArcStr, Decision, FaultKind, Kind, Purchase, Shown, Stage, Time, Told};

/// One request to a profile, and what became of it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = EvidenceRequest)]
pub struct Request {
    pub id: Uuid,
    /// Its arrival on the account's clock.
    pub at: DateTime<Utc>,
    /// Its arrival in real time.
    pub arrived_at: DateTime<Utc>,
    /// When the gateway was done with it, in real time. Null while it is held.
    pub answered_at: Option<DateTime<Utc>>,
    /// A `stall_request` fault still holds its connection open. `answeredAt` does not show that, since
    /// the gateway was done with the request as it arrived.
    #[serde(default)]
    pub stalled: bool,
    #[schema(value_type = String)]
    pub profile: ArcStr,
    #[schema(value_type = String)]
    pub method: ArcStr,
    /// With its query string.
    #[schema(value_type = String)]
    pub path: ArcStr,
    /// The route's template, with its parameters in braces.
    #[schema(value_type = String)]
    pub route: ArcStr,
    /// The kinds of operation among which a lookup looked.
    #[schema(value_type = Vec<EvidenceKind>)]
    pub searched: Box<[Kind]>,
    /// The id, key or reference that a lookup asked for.
    #[schema(value_type = Option<String>)]
    pub asked_for: Option<ArcStr>,
    /// The key that protects it. One that the route ignores is not here.
    pub key: Option<Key>,
    /// The route would have honoured a key.
    pub takes_key: bool,
    /// A key that was sent where the route ignores it.
    #[schema(value_type = Option<String>)]
    pub ignored_key: Option<ArcStr>,
    /// Where the route reads its key, when the request put it somewhere else.
    #[schema(value_type = Option<String>)]
    pub key_place: Option<ArcStr>,
    /// How the provider's SDKs are given a key of the caller's own.
    #[schema(value_type = Option<String>)]
    pub key_advice: Option<ArcStr>,
    /// How long the gateway keeps the key. Null when that is for ever, or there is no key.
    pub key_retention_seconds: Option<u32>,
    /// Equal for payloads that the route takes to be the same.
    #[schema(value_type = Option<String>)]
    pub fingerprint: Option<ArcStr>,
    #[schema(value_type = EvidenceDecision)]
    pub decision: Decision,
    /// On a mismatch, the paths that changed.
    #[schema(value_type = Vec<String>)]
    pub differences: Box<[ArcStr]>,
    /// The paths of the fields that the route does not know.
    #[schema(value_type = Vec<String>)]
    pub ignored_fields: Box<[ArcStr]>,
    /// What the gateway answered, whether or not that reached the client.
    pub status: Option<u16>,
    /// What that answer means.
    pub told: Option<Told>,
    /// The error's code.
    #[schema(value_type = Option<String>)]
    pub error: Option<ArcStr>,
    /// Why it was refused, if it was.
    #[schema(value_type = Option<String>)]
    pub refusal: Option<ArcStr>,
    pub retry_after_seconds: Option<u32>,
    /// The gateway's answer reached the client whole.
    pub delivered: bool,
    /// The kinds of the faults that hit it.
    #[schema(value_type = Vec<String>)]
    pub faults: Box<[FaultKind]>,
    /// Present on every valid request to a route that moves money.
    #[schema(value_type = Option<Purchase>)]
    pub purchase: Option<Arc<Purchase>>,
    /// The route saves the key as the reference, so the identity may be no more than a random key.
    pub named_by_key: bool,
    /// The operations in the answer.
    #[schema(value_type = Vec<Shown>)]
    pub shown: Box<[Shown]>,
}

impl Request {
    /// The purchase's identity, where it says something that the key does not.
    pub fn reference(&self) -> Option<&str> {
        let identity = self.purchase.as_ref()?.identity.as_deref()?;
        (!self.named_by_key && !identity.trim().is_empty()).then_some(identity)
    }

    pub fn stage(&self) -> Option<Stage> {
        self.purchase.as_ref().map(|purchase| purchase.stage)
    }

    pub fn was_hit_by(&self, fault: FaultKind) -> bool {
        self.faults.contains(&fault)
    }

    /// What the gateway's own answer told the client and when, if the client got it.
    pub fn answer(&self) -> Option<(Told, Time)> {
        self.told.zip(self.answered_at).filter(|_| self.delivered)
    }
}

/// A key that the route honoured.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[schema(as = EvidenceKey)]
pub struct Key {
    /// Equal keys in different spaces have nothing to do with each other.
    #[schema(value_type = String)]
    pub space: ArcStr,
    #[schema(value_type = String)]
    pub value: ArcStr,
}
