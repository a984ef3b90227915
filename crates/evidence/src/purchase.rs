//! What a money request is for, so that two attempts at one purchase can be told from two purchases.

use serde::{Deserialize, Serialize};
use umavez_domain::Kind;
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
    /// Null when the request leaves it to the gateway, as in a full refund.
    pub amount_cents: Option<i64>,
    /// The merchant's name for it: the reference, less any attempt number that its profile knows.
    pub identity: Option<String>,
    /// Who pays, or who is paid.
    pub party: Option<String>,
    pub description: Option<String>,
    /// The operation that it pays or refunds.
    #[serde(rename = "target")]
    pub target_id: Option<Uuid>,
}
