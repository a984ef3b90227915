//! What an answer told the client, and what a lookup searched.
//!
//! Providers say the same thing with different statuses and paths. The gateway records the meaning,
//! so the verdict and the check need to know no provider.

use serde::{Deserialize, Serialize};
use umavez_domain::Kind;
use utoipa::ToSchema;

/// What the gateway's answer says about the request, whether or not it reached the client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = EvidenceTold)]
pub enum Told {
    /// It was done. The operations in the answer say how they stand.
    Accepted,
    /// It was taken, and its outcome is still open.
    Undecided,
    /// It was declined, or a business rule refused it, so it moved no money.
    Rejected,
    /// What it names does not exist.
    NotFound,
    /// The server failed, so the client cannot know what was done.
    ServerError,
    /// The answer says nothing about any payment, as with a rate limit or an invalid body.
    Nothing,
}

impl Told {
    pub fn is_success(self) -> bool {
        matches!(self, Self::Accepted | Self::Undecided)
    }
}

/// Where a lookup or a list looked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Search {
    pub kinds: Vec<Kind>,
    /// The id, key or reference that it asked for. A whole list asks for none.
    pub name: Option<String>,
}
