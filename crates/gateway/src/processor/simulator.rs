//! The simulated network: test cards and Pix keys choose the outcome.
//!
//! It keeps no state, so every gateway gives the same answer. A vaulted card's reference names the
//! card's behaviour in place of its number.

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use umavez_domain::brazil::DeclineReason;
use umavez_domain::{Card, Destination, Outlook, Payout, Terms, VaultedCard};

use super::{Authorization, Processor};

/// Number, reference and outcome. Any other card is approved.
const TEST_CARDS: [(&str, &str, Authorization); 5] = [
    ("4000000000000002", "sim_declined", Authorization::Declined(DeclineReason::Generic)),
    ("4000000000009995", "sim_no_funds", Authorization::Declined(DeclineReason::InsufficientFunds)),
    ("4000000000009979", "sim_stolen", Authorization::Declined(DeclineReason::StolenCard)),
    ("4000000000003220", "sim_challenge", Authorization::Challenge),
    ("4000000000000119", "sim_undecided", Authorization::Undecided),
];

const FAILING_PIX_KEY: &str = "fail@umavez.test";
const UNDECIDED_PIX_KEY: &str = "reconcile@umavez.test";

pub struct Simulator;

#[async_trait]
impl Processor for Simulator {
    async fn vault(&self, card: &Card) -> VaultedCard {
        let test_card = TEST_CARDS.iter().find(|(number, ..)| *number == card.number.digits());
        VaultedCard {
            processor_reference: test_card
                .map_or("sim_approved", |(_, reference, _)| reference)
                .into(),
            brand: card.number.brand(),
            last4: card.number.last4().into(),
            expiry: card.expiry,
        }
    }

    async fn authorize(
        &self,
        _: &str,
        _: &Terms,
        card: Option<&VaultedCard>,
        now: DateTime<Utc>,
    ) -> Authorization {
        let Some(card) = card else { return Authorization::Approved };
        if card.expiry.has_passed(now) {
            return Authorization::Declined(DeclineReason::ExpiredCard);
        }
        let test_card =
            TEST_CARDS.iter().find(|(_, reference, _)| *reference == card.processor_reference);
        test_card.map_or(Authorization::Approved, |(.., outcome)| *outcome)
    }

    async fn capture(&self, key: &str) {
        tracing::info!(key, "the network captured an authorization");
    }

    async fn void(&self, key: &str) {
        tracing::info!(key, "the network voided an authorization");
    }

    async fn outlook(&self, destination: &Destination) -> Outlook {
        if destination.key() == Some(UNDECIDED_PIX_KEY) {
            Outlook::Undecided
        } else {
            Outlook::Clear
        }
    }

    async fn send(&self, payout: &Payout) -> bool {
        payout.destination.key() != Some(FAILING_PIX_KEY)
    }
}
