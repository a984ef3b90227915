//! Money going out. Withdrawals, Pix transfers and refunds differ only in where it goes: each
//! holds its funds at once, then settles or gives them back.

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use crate::brazil::{self, BrCode, PixKey};
use crate::{Head, LedgerAccount, Posting, Price, Refusal, Status, UNDECIDED_FOR};

const SETTLES_AFTER: TimeDelta = TimeDelta::seconds(1);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Destination {
    PixKey(PixKey),
    BrCode(BrCode),
    /// A refund: back to whoever made the parent payment.
    Payer,
}

impl Destination {
    /// The Pix key or the BR Code, as text.
    pub fn address(&self) -> Option<&str> {
        match self {
            Self::BrCode(code) => Some(code.as_str()),
            other => other.key(),
        }
    }

    /// The Pix key that receives the money, where it is known.
    pub fn key(&self) -> Option<&str> {
        match self {
            Self::PixKey(key) => Some(key.as_str()),
            Self::BrCode(code) => code.key(),
            Self::Payer => None,
        }
    }
}

/// What was known of a payout's fate when it was accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outlook {
    Clear,
    /// The network cannot say yet whether it will go through.
    Undecided,
    /// It will fail.
    Doomed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Payout {
    pub head: Head,
    pub price: Price,
    pub destination: Destination,
    pub outlook: Outlook,
    /// `Processing`, then `Paid` or `Failed`.
    pub status: Status,
    pub due_at: Option<DateTime<Utc>>,
    pub updated_at: DateTime<Utc>,
}

impl Payout {
    pub fn open(head: Head, price: Price, destination: Destination, outlook: Outlook) -> Self {
        let wait = if outlook == Outlook::Undecided { UNDECIDED_FOR } else { SETTLES_AFTER };
        let now = head.created_at;
        Self {
            head,
            price,
            destination,
            outlook,
            status: Status::Processing,
            due_at: Some(now + wait),
            updated_at: now,
        }
    }

    /// The posting that reserves its funds.
    pub fn hold(&self, available_cents: i64) -> Result<Posting, Refusal> {
        let needed_cents = self.price.gross_cents();
        if needed_cents > available_cents {
            return Err(Refusal::InsufficientBalance { available_cents, needed_cents });
        }
        Ok(Posting::of(self.head.id).moving(
            needed_cents,
            LedgerAccount::Merchant,
            LedgerAccount::Held,
        ))
    }

    /// The posting that sends the held funds, or returns them with the fee.
    pub fn end(&mut self, sent: bool, now: DateTime<Utc>) -> Result<Posting, Refusal> {
        if self.status != Status::Processing {
            return Err(Refusal::Ended);
        }
        self.status = if sent { Status::Paid } else { Status::Failed };
        self.due_at = None;
        self.updated_at = now;
        let posting = Posting::of(self.head.id);
        Ok(if sent {
            let posting = posting.moving(
                self.price.net_cents(),
                LedgerAccount::Held,
                LedgerAccount::Clearing,
            );
            posting.moving(self.price.fee_cents, LedgerAccount::Held, LedgerAccount::Fees)
        } else {
            posting.moving(self.price.gross_cents(), LedgerAccount::Held, LedgerAccount::Merchant)
        })
    }

    pub fn is_undecided(&self) -> bool {
        self.status == Status::Processing && self.outlook == Outlook::Undecided
    }

    pub fn end_to_end_id(&self) -> Option<String> {
        let sent_by_pix = self.status == Status::Paid && self.destination != Destination::Payer;
        sent_by_pix.then(|| brazil::end_to_end_id(self.updated_at, self.head.id))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Amount, Kind, Rate};

    fn payout() -> Payout {
        let price = Price::new(Amount::from_cents(1000).unwrap(), Rate::DEFAULT_FEE, true);
        Payout::open(Head::example(Kind::PixTransfer), price, Destination::Payer, Outlook::Clear)
    }

    #[test]
    fn the_balance_must_cover_the_amount_and_a_fee_on_top() {
        assert_eq!(payout().hold(1010).unwrap().merchant_cents(), -1010);
        assert_eq!(
            payout().hold(1009),
            Err(Refusal::InsufficientBalance { available_cents: 1009, needed_cents: 1010 })
        );
    }

    #[test]
    fn a_failure_returns_the_fee_too_and_only_once() {
        let mut payout = payout();
        let now = payout.updated_at;
        assert_eq!(payout.end(false, now).unwrap().merchant_cents(), 1010);
        assert_eq!(payout.end(false, now), Err(Refusal::Ended));
    }
}
