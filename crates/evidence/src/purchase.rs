//! What a money request is for, so that two attempts at one purchase can be told from two purchases.

use serde::{Deserialize, Serialize};
use umavez_domain::{Currency, Kind};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::schemas::EvidenceKind;

/// What a request set out to pay.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = EvidencePurchase)]
pub struct Purchase {
    #[schema(value_type = EvidenceKind)]
    pub kind: Kind,
    #[serde(default)]
    pub stage: Stage,
    /// Null when the request leaves it to the gateway, as in a full refund.
    pub amount_cents: Option<i64>,
    /// Null for reais, and where the request does not say.
    #[schema(value_type = Option<String>)]
    pub currency: Option<Currency>,
    /// The merchant's name for it: the reference, less any attempt number that its profile knows.
    pub identity: Option<String>,
    /// Who pays, or who is paid.
    pub party: Option<String>,
    pub description: Option<String>,
    /// The operation that it pays or refunds.
    #[serde(rename = "target")]
    pub target_id: Option<Uuid>,
}

/// Some APIs make a payment in two requests, of which only the pair can pay twice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = EvidenceStage)]
pub enum Stage {
    /// Each time that it runs, it can move money.
    #[default]
    Whole,
    /// It makes a charge that moves no money until it is confirmed.
    Plan,
    /// It confirms or captures a charge that can be paid only once, whatever the key.
    Confirmation,
}
