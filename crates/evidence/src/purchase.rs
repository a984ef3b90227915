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
    #[serde(alias = "amount_cents")]
    pub amount_cents: Option<i64>,
    /// The merchant's name for it: the reference, or in `pix` the key less its attempt number.
    pub identity: Option<String>,
    /// Who pays, or who is paid.
    pub party: Option<String>,
    pub description: Option<String>,
    /// The operation that it pays or refunds.
    #[serde(rename = "target", alias = "target_id")]
    pub target_id: Option<Uuid>,
}

impl Purchase {
    /// The key is saved as the operation's name, so there is no reference beside it.
    pub fn is_named_by_key(&self) -> bool {
        matches!(self.kind, Kind::PixCharge | Kind::PixTransfer)
    }

    /// The identity, where it says something that the key does not.
    pub fn reference(&self) -> Option<&str> {
        self.identity
            .as_deref()
            .filter(|identity| !self.is_named_by_key() && !identity.trim().is_empty())
    }
}
