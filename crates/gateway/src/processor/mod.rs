//! The seam where a real acquirer and bank would plug in.
//!
//! The gateway keeps three promises to a processor:
//!
//! - It makes no call inside a database transaction.
//! - It names each payment by a key, and each payout by an id, that stay the same when a call is
//!   repeated after a crash or a takeover.
//! - It ends every authorization that it has recorded, by a capture or a void. Those calls are
//!   jobs, which commit with the change that causes them and are retried until they succeed.
//!
//! In return, a repeated call must have no further effect.

mod calls;
mod simulator;

use async_trait::async_trait;
pub(crate) use calls::{authorize, schedule_payout};
use chrono::{DateTime, Utc};
pub use simulator::Simulator;
use umavez_domain::brazil::{BrCode, DeclineReason, PixKey};
use umavez_domain::{
    Amount, Card, Destination, Method, Payment, PayoutSchedule, Transition, VaultedCard,
};
use uuid::Uuid;

/// The call got no answer, so it may or may not have taken effect.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the processor gave no answer: {0}")]
pub struct ProcessorError(pub String);

#[async_trait]
pub trait Processor: Send + Sync {
    /// Exchanges a card for a reference to it, so that the gateway never stores its number.
    async fn vault(&self, card: &Card) -> Result<VaultedCard, ProcessorError>;

    /// Checks a card that is being saved, and charges nothing. Returns why the issuer refuses it.
    async fn verify(&self, card: &VaultedCard) -> Result<Option<DeclineReason>, ProcessorError>;

    /// Authorizes a card, or registers a Pix or boleto.
    async fn authorize(
        &self,
        request: &AuthorizationRequest<'_>,
    ) -> Result<Authorization, ProcessorError>;

    /// What became of the request with this key. `None` means that it never arrived.
    async fn inquire(
        &self,
        request: &AuthorizationRequest<'_>,
        now: DateTime<Utc>,
    ) -> Result<Option<Authorization>, ProcessorError>;

    /// With a `part`, the rest of the authorization goes back to the card.
    async fn capture(&self, key: &str, part: Option<Amount>) -> Result<(), ProcessorError>;

    /// Undoes whatever was done under this key. The request may not have arrived yet, and must
    /// then be declined when it does.
    async fn void(&self, key: &str) -> Result<(), ProcessorError>;

    /// When a payout to this recipient can be sent. It moves no money.
    async fn schedule_payout(
        &self,
        recipient: Recipient<'_>,
        now: DateTime<Utc>,
    ) -> Result<PayoutSchedule, ProcessorError>;

    /// Returns whether the money arrived. After an error, repeating the call is the inquiry.
    async fn send(
        &self,
        payout_id: Uuid,
        amount: Amount,
        recipient: Recipient<'_>,
    ) -> Result<bool, ProcessorError>;
}

pub struct AuthorizationRequest<'a> {
    pub key: &'a str,
    pub method: Method,
    pub amount: Amount,
    pub installments: u8,
    /// The processor captures the card as it approves it. Otherwise a capture or a void follows.
    pub capture: bool,
    /// The payer is there to take a 3DS challenge.
    pub allows_challenge: bool,
    pub card: Option<&'a VaultedCard>,
    /// When it was first sent, on the account's clock.
    pub at: DateTime<Utc>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Authorization {
    Approved,
    Declined(DeclineReason),
    /// The payer must pass a 3DS challenge. A capture or a void follows.
    Challenge,
    Undecided {
        inquire_at: DateTime<Utc>,
    },
}

/// Who gets a payout.
#[derive(Clone, Copy)]
pub enum Recipient<'a> {
    PixKey(&'a PixKey),
    BrCode(&'a BrCode),
    /// Whoever made the payment with this processor key.
    Payer(Option<&'a str>),
}

impl<'a> AuthorizationRequest<'a> {
    /// The request for a payment that is waiting for the processor.
    pub(crate) fn of(payment: &'a Payment) -> Option<Self> {
        Some(Self {
            key: payment.processor_key()?,
            method: payment.method(),
            amount: payment.price.amount,
            installments: payment.installments(),
            capture: payment.instrument().card_payment().is_none_or(|card| card.capture),
            allows_challenge: true,
            card: payment.card(),
            at: payment.updated_at(),
        })
    }
}

impl From<Authorization> for Transition {
    fn from(authorization: Authorization) -> Self {
        match authorization {
            Authorization::Approved => Self::Approve,
            Authorization::Declined(reason) => Self::Decline(reason),
            Authorization::Challenge => Self::Challenge,
            Authorization::Undecided { inquire_at } => Self::Defer { inquire_at },
        }
    }
}

impl<'a> From<&'a Destination> for Recipient<'a> {
    fn from(destination: &'a Destination) -> Self {
        match destination {
            Destination::PixKey(key) => Self::PixKey(key),
            Destination::BrCode(code) => Self::BrCode(code),
        }
    }
}
