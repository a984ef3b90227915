//! The seam where a real acquirer and bank would plug in.

mod simulator;

use async_trait::async_trait;
use chrono::{DateTime, Utc};
pub use simulator::Simulator;
use umavez_domain::brazil::DeclineReason;
use umavez_domain::{Card, Destination, Outlook, Payout, Step, Terms, VaultedCard};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Authorization {
    Approved,
    Declined(DeclineReason),
    Challenge,
    /// Also the answer when the network times out: the gateway must not guess.
    Undecided,
}

impl From<Authorization> for Step {
    fn from(authorization: Authorization) -> Self {
        match authorization {
            Authorization::Approved => Self::Approve,
            Authorization::Declined(reason) => Self::Decline(reason),
            Authorization::Challenge => Self::Challenge,
            Authorization::Undecided => Self::Defer,
        }
    }
}

/// No call is made inside a database transaction. Any may be repeated after a crash, with the same
/// key or payout id, and must then have no further effect.
#[async_trait]
pub trait Processor: Send + Sync {
    async fn vault(&self, card: &Card) -> VaultedCard;

    /// Authorizes a card, or registers a Pix or boleto.
    async fn authorize(
        &self,
        key: &str,
        terms: &Terms,
        card: Option<&VaultedCard>,
        now: DateTime<Utc>,
    ) -> Authorization;

    async fn capture(&self, key: &str);

    /// Undoes an authorization or registration that will not be used.
    async fn void(&self, key: &str);

    async fn outlook(&self, destination: &Destination) -> Outlook;

    /// Whether the money arrived.
    async fn send(&self, payout: &Payout) -> bool;
}
