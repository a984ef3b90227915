//! What every stored thing has in common.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr, VariantArray};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::brazil::Document;
use crate::{Amount, CardToken, Charge, Payout, ThreeDsSession, Transaction};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Charge,
    /// One of a charge's attempts.
    Transaction,
    /// A transaction that stands alone.
    PaymentIntent,
    /// A transaction that stands alone and is always a Pix.
    PixCharge,
    Refund,
    Withdrawal,
    PixTransfer,
    CardToken,
    ThreeDsSession,
}

impl Kind {
    /// The kinds that are about money.
    pub const OPERATIONS: [Self; 7] = [
        Self::Charge,
        Self::Transaction,
        Self::PaymentIntent,
        Self::Refund,
        Self::Withdrawal,
        Self::PixCharge,
        Self::PixTransfer,
    ];

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// The core's one vocabulary of states. Each profile translates it into its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Waits for the payer.
    Pending,
    /// Waits for the payer to pass a 3DS challenge.
    RequiresAction,
    /// Waits for the network.
    Processing,
    /// Waits for the merchant to capture it.
    Authorized,
    PartiallyPaid,
    Paid,
    Failed,
    Expired,
    Canceled,
    Refunded,
}

impl Status {
    pub const ALL: [Self; 10] = [
        Self::Pending,
        Self::RequiresAction,
        Self::Processing,
        Self::Authorized,
        Self::PartiallyPaid,
        Self::Paid,
        Self::Failed,
        Self::Expired,
        Self::Canceled,
        Self::Refunded,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::RequiresAction => "requires_action",
            Self::Processing => "processing",
            Self::Authorized => "authorized",
            Self::PartiallyPaid => "partially_paid",
            Self::Paid => "paid",
            Self::Failed => "failed",
            Self::Expired => "expired",
            Self::Canceled => "canceled",
            Self::Refunded => "refunded",
        }
    }

    pub fn standing(self) -> Standing {
        match self {
            Self::Pending | Self::RequiresAction | Self::Authorized | Self::PartiallyPaid => {
                Standing::Payable
            }
            Self::Processing => Standing::Undecided,
            Self::Paid => Standing::Paid,
            Self::Failed => Standing::Failed,
            Self::Expired => Standing::Expired,
            Self::Canceled => Standing::Canceled,
            Self::Refunded => Standing::Refunded,
        }
    }

    /// Money may still move.
    pub fn is_open(self) -> bool {
        matches!(self.standing(), Standing::Payable | Standing::Undecided)
    }
}

/// A status, reduced to what decides whether trying again is safe.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Display, VariantArray, ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Standing {
    Payable,
    Undecided,
    Paid,
    Failed,
    Expired,
    Canceled,
    Refunded,
}

impl Standing {
    /// Money has moved and stayed, or may still move.
    pub fn is_live(self) -> bool {
        matches!(self, Self::Payable | Self::Undecided | Self::Paid)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Customer {
    pub name: String,
    pub document: Document,
    pub email: Option<String>,
}

/// What the merchant says about an operation. No rule depends on it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Order {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub customer: Option<Customer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub webhook_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metadata: Option<serde_json::Map<String, serde_json::Value>>,
}

/// The part of a resource that never changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Head {
    pub id: Uuid,
    pub kind: Kind,
    /// The profile that made it, and the only one that can see it.
    pub profile: String,
    /// A transaction's charge, or a refund's payment.
    pub parent_id: Option<Uuid>,
    /// The top of the chain of parents. Its row lock guards the whole family.
    pub root_id: Uuid,
    /// The request that made it.
    pub request_id: Uuid,
    pub order: Order,
    pub created_at: DateTime<Utc>,
}

impl Head {
    /// A child belongs to the same order as its parent, and its events go to the same URL.
    pub fn child(&self, id: Uuid, kind: Kind, request_id: Uuid, now: DateTime<Utc>) -> Self {
        Self { id, kind, parent_id: Some(self.id), request_id, created_at: now, ..self.clone() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Resource {
    Charge(Box<Charge>),
    Transaction(Box<Transaction>),
    Payout(Box<Payout>),
    CardToken(Box<CardToken>),
    ThreeDsSession(Box<ThreeDsSession>),
}

impl Resource {
    pub fn head(&self) -> &Head {
        match self {
            Self::Charge(charge) => &charge.head,
            Self::Transaction(transaction) => &transaction.head,
            Self::Payout(payout) => &payout.head,
            Self::CardToken(token) => &token.head,
            Self::ThreeDsSession(session) => &session.head,
        }
    }

    pub fn id(&self) -> Uuid {
        self.head().id
    }

    /// Only operations have one.
    pub fn status(&self) -> Option<Status> {
        match self {
            Self::Charge(charge) => Some(charge.status()),
            Self::Transaction(transaction) => Some(transaction.status),
            Self::Payout(payout) => Some(payout.status),
            Self::CardToken(_) | Self::ThreeDsSession(_) => None,
        }
    }

    /// Only operations have one.
    pub fn amount(&self) -> Option<Amount> {
        match self {
            Self::Charge(charge) => Some(charge.amount),
            Self::Transaction(transaction) => Some(transaction.price.amount),
            Self::Payout(payout) => Some(payout.price.amount),
            Self::CardToken(_) | Self::ThreeDsSession(_) => None,
        }
    }

    /// When it will change by itself, unless something else changes it first.
    pub fn due_at(&self) -> Option<DateTime<Utc>> {
        match self {
            Self::Transaction(transaction) => transaction.due_at,
            Self::Payout(payout) => payout.due_at,
            Self::Charge(_) | Self::CardToken(_) | Self::ThreeDsSession(_) => None,
        }
    }

    /// This operation and the transactions inside it, each with its standing.
    pub fn standings(&self) -> Vec<(Uuid, Standing)> {
        let mut standings =
            Vec::from_iter(self.status().map(|status| (self.id(), status.standing())));
        if let Self::Charge(charge) = self {
            standings.extend(
                charge.transactions.iter().map(|each| (each.head.id, each.status.standing())),
            );
        }
        standings
    }
}

macro_rules! resource_conversions {
    ($($variant:ident),*) => {$(
        impl From<$variant> for Resource {
            fn from(value: $variant) -> Self {
                Self::$variant(Box::new(value))
            }
        }

        impl TryFrom<Resource> for $variant {
            type Error = WrongKind;

            fn try_from(resource: Resource) -> Result<Self, WrongKind> {
                match resource {
                    Resource::$variant(value) => Ok(*value),
                    other => Err(WrongKind(other.head().kind)),
                }
            }
        }
    )*};
}

resource_conversions!(Charge, Transaction, Payout, CardToken, ThreeDsSession);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a {} is not the kind of resource expected here", .0.as_str())]
pub struct WrongKind(pub Kind);

#[cfg(test)]
impl Head {
    pub(crate) fn example(kind: Kind) -> Self {
        let id = Uuid::new_v4();
        Self {
            id,
            kind,
            profile: "example".into(),
            parent_id: None,
            root_id: id,
            request_id: Uuid::nil(),
            order: Order::default(),
            created_at: "2027-01-04T12:00:00Z".parse().unwrap(),
        }
    }
}
