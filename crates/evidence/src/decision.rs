//! What the gateway did with a request.

use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr, VariantArray};
use utoipa::ToSchema;

/// What the gateway did with a request and its key.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
    Display,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Decision {
    Executed,
    ExecutedWithoutKey,
    KeyIgnored,
    Replayed,
    InFlight,
    Mismatch,
    Spent,
    TakenOver,
    #[default]
    Refused,
    Read,
}

impl Decision {
    pub const ALL: [Self; Self::VARIANTS.len()] = *Self::VARIANTS.first_chunk().unwrap();

    pub fn as_str(self) -> &'static str {
        self.into()
    }

    /// Whether the operation was started for this request.
    pub fn ran(self) -> bool {
        matches!(
            self,
            Self::Executed | Self::ExecutedWithoutKey | Self::KeyIgnored | Self::TakenOver
        )
    }
}
