//! The simulated network: test cards and Pix keys choose the outcome, and it sets the timings.
//!
//! It keeps no state, so every gateway gives the same answer. A vaulted card's reference names the
//! card's behaviour in place of its number.

use async_trait::async_trait;
use chrono::{DateTime, TimeDelta, Utc};
use umavez_domain::brazil::DeclineReason;
use umavez_domain::{Amount, Card, Outlook, PayoutSchedule, TestOutcome, VaultedCard};
use uuid::Uuid;

use super::{Authorization, AuthorizationRequest, Processor, ProcessorError, Recipient};

/// How long the network takes over an undecided operation.
pub(super) const UNDECIDED_FOR: TimeDelta = TimeDelta::minutes(5);
const PAYOUT_TAKES: TimeDelta = TimeDelta::seconds(1);

/// Any other card is approved.
const TEST_CARDS: [(&str, TestOutcome); 5] = [
    ("4000000000000002", TestOutcome::Decline(DeclineReason::Generic)),
    ("4000000000009995", TestOutcome::Decline(DeclineReason::InsufficientFunds)),
    ("4000000000009979", TestOutcome::Decline(DeclineReason::StolenCard)),
    ("4000000000003220", TestOutcome::Challenge),
    ("4000000000000119", TestOutcome::Undecided),
];

const FAILING_PIX_KEY: &str = "fail@umavez.test";
const UNDECIDED_PIX_KEY: &str = "reconcile@umavez.test";

pub struct Simulator;

impl Simulator {
    pub(super) fn schedule(outlook: Outlook, now: DateTime<Utc>) -> PayoutSchedule {
        let wait = if outlook == Outlook::Undecided { UNDECIDED_FOR } else { PAYOUT_TAKES };
        PayoutSchedule { outlook, send_at: now + wait }
    }

    /// Why the issuer declines this card even when its holder passes the challenge.
    pub(crate) fn decline_after_challenge(card: &VaultedCard) -> Option<DeclineReason> {
        if let TestOutcome::DeclineAfterChallenge(reason) = outcome_of(card) {
            Some(reason)
        } else {
            None
        }
    }
}

#[async_trait]
impl Processor for Simulator {
    async fn vault(&self, card: &Card) -> Result<VaultedCard, ProcessorError> {
        let test_card = TEST_CARDS.iter().find(|(number, _)| *number == card.number.digits());
        let outcome = card.test_outcome.or(test_card.map(|(_, outcome)| *outcome));
        Ok(VaultedCard {
            processor_reference: reference_for(outcome.unwrap_or(TestOutcome::Approve)),
            brand: card.number.brand(),
            last4: card.number.last4().into(),
            expiry: card.expiry,
        })
    }

    async fn verify(&self, card: &VaultedCard) -> Result<Option<DeclineReason>, ProcessorError> {
        Ok(if let TestOutcome::Decline(reason) = outcome_of(card) { Some(reason) } else { None })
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

    async fn capture(&self, key: &str, _: Option<Amount>) -> Result<(), ProcessorError> {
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
    match outcome_of(card) {
        TestOutcome::Decline(reason) | TestOutcome::DeclineWhenCharged(reason) => {
            Authorization::Declined(reason)
        }
        TestOutcome::Challenge | TestOutcome::DeclineAfterChallenge(_) => Authorization::Challenge,
        TestOutcome::ChallengeIfAllowed if request.allows_challenge => Authorization::Challenge,
        TestOutcome::Undecided if now < inquire_at => Authorization::Undecided { inquire_at },
        TestOutcome::Undecided | TestOutcome::ChallengeIfAllowed | TestOutcome::Approve => {
            Authorization::Approved
        }
    }
}

/// References are stored, so a spelling must keep its meaning.
fn reference_for(outcome: TestOutcome) -> String {
    let with_reason = |name: &str, reason: DeclineReason| format!("{name}:{}", reason.as_str());
    match outcome {
        TestOutcome::Approve => "sim_approved".into(),
        TestOutcome::Challenge => "sim_challenge".into(),
        TestOutcome::ChallengeIfAllowed => "sim_challenge_if_allowed".into(),
        TestOutcome::Undecided => "sim_undecided".into(),
        TestOutcome::Decline(reason) => with_reason("sim_declined", reason),
        TestOutcome::DeclineWhenCharged(reason) => with_reason("sim_declined_later", reason),
        TestOutcome::DeclineAfterChallenge(reason) => with_reason("sim_challenge", reason),
    }
}

fn outcome_of(card: &VaultedCard) -> TestOutcome {
    let reference = card.processor_reference.as_str();
    let (name, reason) = reference.split_once(':').unwrap_or((reference, ""));
    match (name, reason.parse().ok()) {
        ("sim_declined", Some(reason)) => TestOutcome::Decline(reason),
        ("sim_declined_later", Some(reason)) => TestOutcome::DeclineWhenCharged(reason),
        ("sim_challenge", Some(reason)) => TestOutcome::DeclineAfterChallenge(reason),
        ("sim_challenge", None) => TestOutcome::Challenge,
        ("sim_challenge_if_allowed", _) => TestOutcome::ChallengeIfAllowed,
        ("sim_undecided", _) => TestOutcome::Undecided,
        _ => TestOutcome::Approve,
    }
}

fn pix_key(recipient: Recipient<'_>) -> Option<&str> {
    match recipient {
        Recipient::PixKey(key) => Some(key.as_str()),
        Recipient::BrCode(code) => code.key(),
        Recipient::Payer(_) => None,
    }
}
