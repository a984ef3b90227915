//! The simulated network: test cards and Pix keys choose the outcome, and it sets the timings.
//!
//! It keeps no state, so every gateway gives the same answer. A vaulted card's reference names the
//! card's behaviour in place of its number.

use async_trait::async_trait;
use chrono::{DateTime, TimeDelta, Utc};
use umavez_domain::brazil::DeclineReason;
use umavez_domain::{Amount, Card, Outlook, PayoutSchedule, VaultedCard};
use uuid::Uuid;

use super::{Authorization, AuthorizationRequest, Processor, ProcessorError, Recipient};

/// How long the network takes over an undecided operation.
pub(super) const UNDECIDED_FOR: TimeDelta = TimeDelta::minutes(5);
const PAYOUT_TAKES: TimeDelta = TimeDelta::seconds(1);

/// Number, reference and outcome, where `None` is undecided. Any other card is approved.
const TEST_CARDS: [(&str, &str, Option<Authorization>); 5] = [
    ("4000000000000002", "sim_declined", declined(DeclineReason::Generic)),
    ("4000000000009995", "sim_no_funds", declined(DeclineReason::InsufficientFunds)),
    ("4000000000009979", "sim_stolen", declined(DeclineReason::StolenCard)),
    ("4000000000003220", "sim_challenge", Some(Authorization::Challenge)),
    ("4000000000000119", "sim_undecided", None),
];

const FAILING_PIX_KEY: &str = "fail@umavez.test";
const UNDECIDED_PIX_KEY: &str = "reconcile@umavez.test";

pub struct Simulator;

impl Simulator {
    pub(super) fn schedule(outlook: Outlook, now: DateTime<Utc>) -> PayoutSchedule {
        let wait = if outlook == Outlook::Undecided { UNDECIDED_FOR } else { PAYOUT_TAKES };
        PayoutSchedule { outlook, send_at: now + wait }
    }
}

#[async_trait]
impl Processor for Simulator {
    async fn vault(&self, card: &Card) -> Result<VaultedCard, ProcessorError> {
        let test_card = TEST_CARDS.iter().find(|(number, ..)| *number == card.number.digits());
        let reference = test_card.map_or("sim_approved", |(_, reference, _)| reference);
        Ok(VaultedCard {
            processor_reference: reference.into(),
            brand: card.number.brand(),
            last4: card.number.last4().into(),
            expiry: card.expiry,
        })
    }

    async fn authorize(
        &self,
        request: &AuthorizationRequest<'_>,
    ) -> Result<Authorization, ProcessorError> {
        Ok(decide(request, request.at))
    }

    async fn inquire(
        &self,
        request: &AuthorizationRequest<'_>,
        now: DateTime<Utc>,
    ) -> Result<Option<Authorization>, ProcessorError> {
        Ok(Some(decide(request, now)))
    }

    async fn capture(&self, key: &str) -> Result<(), ProcessorError> {
        tracing::info!(key, "the network captured an authorization");
        Ok(())
    }

    async fn void(&self, key: &str) -> Result<(), ProcessorError> {
        tracing::info!(key, "the network voided an authorization");
        Ok(())
    }

    async fn schedule_payout(
        &self,
        recipient: Recipient<'_>,
        now: DateTime<Utc>,
    ) -> Result<PayoutSchedule, ProcessorError> {
        let is_undecided = pix_key(recipient) == Some(UNDECIDED_PIX_KEY);
        Ok(Self::schedule(if is_undecided { Outlook::Undecided } else { Outlook::Clear }, now))
    }

    async fn send(
        &self,
        _: Uuid,
        _: Amount,
        recipient: Recipient<'_>,
    ) -> Result<bool, ProcessorError> {
        Ok(pix_key(recipient) != Some(FAILING_PIX_KEY))
    }
}

/// What the network says of the request at `now`. An undecided card is approved in the end.
fn decide(request: &AuthorizationRequest<'_>, now: DateTime<Utc>) -> Authorization {
    let Some(card) = request.card else { return Authorization::Approved };
    if card.expiry.has_passed(request.at) {
        return Authorization::Declined(DeclineReason::ExpiredCard);
    }
    let inquire_at = request.at + UNDECIDED_FOR;
    match TEST_CARDS.iter().find(|(_, reference, _)| *reference == card.processor_reference) {
        Some((.., Some(outcome))) => *outcome,
        Some((.., None)) if now < inquire_at => Authorization::Undecided { inquire_at },
        _ => Authorization::Approved,
    }
}

fn pix_key(recipient: Recipient<'_>) -> Option<&str> {
    match recipient {
        Recipient::PixKey(key) => Some(key.as_str()),
        Recipient::BrCode(code) => code.key(),
        Recipient::Payer(_) => None,
    }
}

const fn declined(reason: DeclineReason) -> Option<Authorization> {
    Some(Authorization::Declined(reason))
}
