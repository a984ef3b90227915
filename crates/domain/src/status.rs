//! The words that all operations share for where they stand.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};
use utoipa::ToSchema;

/// The core's one vocabulary of states. Each profile translates it into its own.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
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

impl Status {
    pub const ALL: [Self; 10] = *Self::VARIANTS.as_array().unwrap();

    pub fn as_str(self) -> &'static str {
        self.into()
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

    /// The payer has something to do: pay a code, type a card or pass a challenge.
    pub fn awaits_payer(self) -> bool {
        matches!(self, Self::Pending | Self::RequiresAction)
    }

    /// Money may still move.
    pub fn is_open(self) -> bool {
        matches!(self.standing(), Standing::Payable | Standing::Undecided)
    }
}

impl Standing {
    /// Money has moved and stayed, or may still move.
    pub fn is_live(self) -> bool {
        matches!(self, Self::Payable | Self::Undecided | Self::Paid)
    }
}
