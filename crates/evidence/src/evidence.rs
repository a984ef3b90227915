//! What the gateway saw of one account. It is the verdict's only input.

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use umavez_domain::{Kind, Standing};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::schemas::{EvidenceDecision, EvidenceKind, EvidenceStanding};
use crate::{Decision, FaultKind, Purchase};

pub type Time = DateTime<Utc>;

/// The facts that a verdict is drawn from.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Evidence {
    /// In order of arrival.
    pub requests: Vec<Request>,
    pub operations: Vec<Operation>,
    pub deliveries: Vec<Delivery>,
    pub faults: Vec<Fault>,
    /// How long a key stays in flight after its holder dies.
    pub lease_seconds: u32,
    /// The journal has dropped its oldest requests.
    pub trimmed: bool,
}

/// One request to a profile, and what became of it.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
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
    pub profile: String,
    pub method: String,
    /// With its query string.
    pub path: String,
    /// The route's template, such as `/v1/charges/{uuid}/pay`.
    pub route: String,
    /// The id, key or reference that a lookup asked for.
    pub asked_for: Option<String>,
    /// The key that protects it. One that the route ignores is not here.
    pub key: Option<Key>,
    /// The route would have honoured a key.
    pub takes_key: bool,
    /// Equal for payloads that the route takes to be the same.
    pub fingerprint: Option<String>,
    #[schema(value_type = EvidenceDecision)]
    pub decision: Decision,
    /// On a mismatch, the paths that changed.
    pub differences: Vec<String>,
    /// What the gateway answered, whether or not that reached the client.
    pub status: Option<u16>,
    /// The error's code.
    pub error: Option<String>,
    /// Why it was refused, if it was.
    pub refusal: Option<String>,
    pub retry_after_seconds: Option<u32>,
    /// The gateway's answer reached the client whole.
    pub delivered: bool,
    /// The kinds of the faults that hit it.
    #[schema(value_type = Vec<String>)]
    pub faults: Vec<FaultKind>,
    /// Present on every valid request to a route that moves money.
    pub purchase: Option<Purchase>,
    /// The operations in the answer.
    pub shown: Vec<Shown>,
}

impl Request {
    pub fn was_hit_by(&self, fault: FaultKind) -> bool {
        self.faults.contains(&fault)
    }

    /// The status and time of the gateway's own answer, if the client got it.
    pub fn answer(&self) -> Option<(u16, Time)> {
        self.status.zip(self.answered_at).filter(|_| self.delivered)
    }
}

/// A key that the route honoured.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[schema(as = EvidenceKey)]
pub struct Key {
    /// Equal keys in different spaces have nothing to do with each other.
    pub space: String,
    pub value: String,
}

/// An operation as an answer or a webhook showed it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = EvidenceShown)]
pub struct Shown {
    pub operation_id: Uuid,
    #[schema(value_type = EvidenceStanding)]
    pub standing: Standing,
}

/// An operation as it stands now.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = EvidenceOperation)]
pub struct Operation {
    pub id: Uuid,
    #[schema(value_type = EvidenceKind)]
    pub kind: Kind,
    /// A transaction's charge, or a refund's payment.
    pub parent_id: Option<Uuid>,
    /// The request that made it.
    pub request_id: Uuid,
    pub amount_cents: i64,
    /// As in a purchase.
    pub identity: Option<String>,
    #[schema(value_type = EvidenceStanding)]
    pub standing: Standing,
    /// It starts undecided only as every payout and refund does, for the moment that it takes to send.
    pub routine: bool,
    /// When a payout or refund ended, on the account's clock.
    pub ended_at: Option<DateTime<Utc>>,
}

/// A webhook that the client acknowledged.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = EvidenceDelivery)]
pub struct Delivery {
    pub shown: Vec<Shown>,
    /// The event's time on the account's clock.
    pub at: DateTime<Utc>,
    /// When the acknowledged attempt began, in real time: a handler may act before it answers.
    pub sent_at: DateTime<Utc>,
}

/// A fault that was armed.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = EvidenceFault)]
pub struct Fault {
    #[schema(value_type = String)]
    pub kind: FaultKind,
    pub fired: u32,
}

impl Evidence {
    /// Each operation's standing, as it bears on paying again. A charge stays open after its
    /// payments are declined, but nobody can pay it until the client asks again, so it counts as
    /// its transactions do.
    pub fn standings(&self) -> HashMap<Uuid, Standing> {
        let mut by_charge: HashMap<Uuid, Standing> = HashMap::new();
        let weight = |standing: Standing| {
            (standing == Standing::Paid, standing.is_live(), standing == Standing::Refunded)
        };
        for transaction in
            self.operations.iter().filter(|operation| operation.kind == Kind::Transaction)
        {
            let Some(charge) = transaction.parent_id else { continue };
            let standing = by_charge.entry(charge).or_insert(transaction.standing);
            if weight(transaction.standing) > weight(*standing) {
                *standing = transaction.standing;
            }
        }
        let standing = |operation: &Operation| {
            by_charge.get(&operation.id).copied().unwrap_or(operation.standing)
        };
        self.operations.iter().map(|operation| (operation.id, standing(operation))).collect()
    }
}
