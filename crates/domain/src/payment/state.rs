//! Where a payment can stand, and what can happen to it.

use chrono::{DateTime, Utc};

use super::{CardEntry, CardPayment, Instrument};
use crate::brazil::DeclineReason;
use crate::{Amount, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PaymentState {
    /// The processor has not decided. The gateway asks again at `inquire_at`, and never guesses.
    Processing {
        inquire_at: DateTime<Utc>,
    },
    /// A Pix, a boleto or a hosted form waits for the payer. Its instrument says until when.
    AwaitingPayer,
    AwaitingChallenge {
        expires_at: DateTime<Utc>,
    },
    /// The card's limit is held until the merchant captures it.
    Authorized {
        expires_at: DateTime<Utc>,
    },
    Paid(Paid),
    Declined(DeclineReason),
    Expired,
    Canceled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Paid {
    pub at: DateTime<Utc>,
    pub refunded_cents: i64,
    /// Refunds that have not settled.
    pub refunding_cents: i64,
}

/// Something that happens to a payment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transition {
    /// The network accepts it: a card is charged or authorized, a Pix or boleto becomes payable.
    Approve,
    Decline(DeclineReason),
    /// The issuer wants a 3DS challenge.
    Challenge,
    /// The network has no answer yet.
    Defer {
        inquire_at: DateTime<Utc>,
    },
    /// The payer pays the Pix or boleto, or the merchant captures the card.
    Pay,
    Expire,
    Cancel,
}

/// Stored values that no sequence of steps could have produced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a stored resource is in an impossible state: {0}")]
pub struct IllegalState(pub &'static str);

impl PaymentState {
    pub(super) fn status(self, amount: Amount) -> Status {
        match self {
            Self::Processing { .. } => Status::Processing,
            Self::AwaitingPayer => Status::Pending,
            Self::AwaitingChallenge { .. } => Status::RequiresAction,
            Self::Authorized { .. } => Status::Authorized,
            Self::Paid(paid) if paid.refunded_cents == amount.cents() => Status::Refunded,
            Self::Paid(_) => Status::Paid,
            Self::Declined(_) => Status::Failed,
            Self::Expired => Status::Expired,
            Self::Canceled => Status::Canceled,
        }
    }

    pub(super) fn check(self, instrument: &Instrument, amount: Amount) -> Result<(), IllegalState> {
        let has_no_code = matches!(
            instrument,
            Instrument::Pix { code: None, .. } | Instrument::Boleto { slip: None, .. }
        );
        let problem = match (self, instrument.card_payment()) {
            (Self::AwaitingChallenge { .. } | Self::Authorized { .. }, None) => {
                "only a card is challenged or authorized"
            }
            (Self::AwaitingPayer | Self::Paid(_), None) if has_no_code => {
                "a Pix or boleto needs its code to be paid"
            }
            (Self::AwaitingPayer, Some(CardPayment { entry, card, .. }))
                if *entry != CardEntry::HostedForm || card.is_some() =>
            {
                "only an empty form waits for a card"
            }
            (Self::Paid(paid), _)
                if paid.refunded_cents + paid.refunding_cents > amount.cents() =>
            {
                "its refunds exceed it"
            }
            _ => return Ok(()),
        };
        Err(IllegalState(problem))
    }
}
