//! The state machine of money going out. Its funds leave the balance at once, and are then either
//! sent or given back.
//!
//! ```text
//! Held ─> Sending ─> Sent or Failed
//!   └── settled at once ────┘
//! ```

use chrono::{DateTime, Utc};
use strum::{EnumString, IntoStaticStr};

use crate::LedgerAccount::{Clearing, Fees, Held, Merchant};
use crate::{Currency, Posting, Price, Refusal, ResourceMeta, Status, brazil};

/// What the processor expected of a payout when it was accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Outlook {
    /// Nothing is known against it, though the bank may still refuse it.
    Clear,
    /// The network cannot say yet whether it will go through.
    Undecided,
    /// It will fail.
    Doomed,
}

/// What the processor says of a payout before it is accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PayoutSchedule {
    pub outlook: Outlook,
    pub send_at: DateTime<Utc>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PayoutState {
    Held {
        send_at: DateTime<Utc>,
    },
    /// The bank may have been told to send it, so only the bank's answer can end it.
    Sending {
        send_at: DateTime<Utc>,
    },
    Sent,
    Failed,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Payout {
    pub meta: ResourceMeta,
    pub price: Price,
    pub outlook: Outlook,
    state: PayoutState,
    updated_at: DateTime<Utc>,
}

impl Payout {
    pub(crate) fn open(meta: ResourceMeta, price: Price, schedule: PayoutSchedule) -> Self {
        let (state, now) = (PayoutState::Held { send_at: schedule.send_at }, meta.created_at);
        Self::restore(meta, price, schedule.outlook, state, now)
    }

    pub fn restore(
        meta: ResourceMeta,
        price: Price,
        outlook: Outlook,
        state: PayoutState,
        updated_at: DateTime<Utc>,
    ) -> Self {
        Self { meta, price, outlook, state, updated_at }
    }

    /// The posting that reserves its funds.
    ///
    /// Only reais must be covered. An account opens with no other currency and cannot add one, and a
    /// payment's fee is kept, so refunding such a payment whole takes that balance below zero.
    pub fn hold(&self, available_cents: i64) -> Result<Posting, Refusal> {
        let needed_cents = self.price.gross_cents();
        if needed_cents > available_cents && self.price.amount.currency() == Currency::BRL {
            return Err(Refusal::InsufficientBalance { available_cents, needed_cents });
        }
        Ok(self.posting().moving(needed_cents, Merchant, Held))
    }

    /// Must be committed before the bank is told. It may be repeated, as after a crash.
    pub fn start_sending(&mut self) -> Result<(), Refusal> {
        self.state = PayoutState::Sending { send_at: self.due_at().ok_or(Refusal::Ended)? };
        Ok(())
    }

    /// Takes the bank's answer. The posting sends the held funds, or returns them with the fee.
    pub fn end_sending(&mut self, arrived: bool, now: DateTime<Utc>) -> Result<Posting, Refusal> {
        match self.state {
            PayoutState::Sending { .. } => Ok(self.end(arrived, now)),
            PayoutState::Held { .. } | PayoutState::Sent | PayoutState::Failed => {
                Err(Refusal::Ended)
            }
        }
    }

    /// Ends a payout that the bank has not been told to send: as a test or a fault decides, or as a
    /// refund that succeeds at once.
    pub fn settle(&mut self, arrived: bool, now: DateTime<Utc>) -> Result<Posting, Refusal> {
        match self.state {
            PayoutState::Held { .. } => Ok(self.end(arrived, now)),
            PayoutState::Sending { .. } => Err(Refusal::BeingSent),
            PayoutState::Sent | PayoutState::Failed => Err(Refusal::Ended),
        }
    }

    pub fn status(&self) -> Status {
        match self.state {
            PayoutState::Held { .. } | PayoutState::Sending { .. } => Status::Processing,
            PayoutState::Sent => Status::Paid,
            PayoutState::Failed => Status::Failed,
        }
    }

    pub fn state(&self) -> PayoutState {
        self.state
    }

    pub fn updated_at(&self) -> DateTime<Utc> {
        self.updated_at
    }

    pub fn due_at(&self) -> Option<DateTime<Utc>> {
        match self.state {
            PayoutState::Held { send_at } | PayoutState::Sending { send_at } => Some(send_at),
            PayoutState::Sent | PayoutState::Failed => None,
        }
    }

    pub fn is_undecided(&self) -> bool {
        self.status() == Status::Processing && self.outlook == Outlook::Undecided
    }

    /// The id by which the Pix network knows it, once it is sent.
    pub(crate) fn end_to_end_id(&self) -> Option<String> {
        let is_sent = self.state == PayoutState::Sent;
        is_sent.then(|| brazil::end_to_end_id(self.updated_at, self.meta.id))
    }

    fn end(&mut self, arrived: bool, now: DateTime<Utc>) -> Posting {
        self.state = if arrived { PayoutState::Sent } else { PayoutState::Failed };
        self.updated_at = now;
        if arrived {
            let posting = self.posting().moving(self.price.net_cents(), Held, Clearing);
            posting.moving(self.price.fee_cents, Held, Fees)
        } else {
            self.posting().moving(self.price.gross_cents(), Held, Merchant)
        }
    }

    fn posting(&self) -> Posting {
        Posting::of(self.meta.id, self.price.amount.currency())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Amount, Rate};

    fn payout() -> Payout {
        let (meta, amount) = (ResourceMeta::example(), Amount::from_cents(1000).unwrap());
        let schedule = PayoutSchedule { outlook: Outlook::Clear, send_at: meta.created_at };
        Payout::open(meta, Price::new(amount, Rate::DEFAULT_FEE, true), schedule)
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
        assert_eq!(payout.settle(false, now).unwrap().merchant_cents(), 1010);
        assert_eq!(payout.settle(false, now), Err(Refusal::Ended));
        assert_eq!(payout.start_sending(), Err(Refusal::Ended));
    }

    #[test]
    fn once_it_is_being_sent_only_the_banks_answer_ends_it() {
        let mut payout = payout();
        let now = payout.updated_at;
        assert!(payout.end_sending(true, now).is_err(), "it must be marked before it is sent");
        payout.start_sending().unwrap();
        assert_eq!(payout.settle(false, now), Err(Refusal::BeingSent));
        assert_eq!(payout.end_sending(true, now).unwrap().merchant_cents(), 0);
        assert_eq!(payout.end_sending(false, now), Err(Refusal::Ended));
    }
}
