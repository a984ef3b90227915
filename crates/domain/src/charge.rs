//! An amount owed, and the transactions that try to pay it.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{Amount, Head, Refusal, Status, Transaction};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Charge {
    pub head: Head,
    pub amount: Amount,
    pub canceled_at: Option<DateTime<Utc>>,
    /// Oldest first. Each is stored as a resource of its own.
    #[serde(skip)]
    pub transactions: Vec<Transaction>,
}

impl Charge {
    pub const MAX_TRANSACTIONS: usize = 100;

    pub fn open(head: Head, amount: Amount) -> Self {
        Self { head, amount, canceled_at: None, transactions: Vec::new() }
    }

    pub fn status(&self) -> Status {
        match self.paid_cents() {
            _ if self.canceled_at.is_some() => Status::Canceled,
            0 => Status::Pending,
            paid if paid == self.refunded_cents() => Status::Refunded,
            paid if paid == self.amount.cents() => Status::Paid,
            _ => Status::PartiallyPaid,
        }
    }

    /// Refunds do not lower it, so they never make an amount payable again.
    pub fn paid_cents(&self) -> i64 {
        self.sum(|transaction| transaction.paid_at.is_some())
    }

    pub fn refunded_cents(&self) -> i64 {
        self.transactions.iter().map(|transaction| transaction.refunded_cents).sum()
    }

    /// Paid or awaited.
    pub fn committed_cents(&self) -> i64 {
        self.paid_cents() + self.sum(|transaction| transaction.status.is_open())
    }

    pub fn updated_at(&self) -> DateTime<Utc> {
        let changes = self.transactions.iter().map(|transaction| transaction.updated_at);
        changes.chain(self.canceled_at).max().unwrap_or(self.head.created_at)
    }

    /// Whether these payments fit, even if every open transaction is paid as well.
    pub fn admit(&self, payments: &[Amount]) -> Result<(), Refusal> {
        let open_cents = self.amount.cents() - self.committed_cents();
        if self.canceled_at.is_some() {
            Err(Refusal::ChargeCanceled)
        } else if payments.iter().map(|amount| amount.cents()).sum::<i64>() > open_cents {
            Err(Refusal::ExceedsCharge { open_cents })
        } else if self.transactions.len() + payments.len() > Self::MAX_TRANSACTIONS {
            Err(Refusal::TooManyTransactions)
        } else {
            Ok(())
        }
    }

    /// The caller then ends the open transactions.
    pub fn cancel(&mut self, now: DateTime<Utc>) -> Result<(), Refusal> {
        let undecided_card =
            |each: &Transaction| each.status == Status::Processing && each.terms.method.uses_card();
        if self.paid_cents() > self.refunded_cents() || self.transactions.iter().any(undecided_card)
        {
            return Err(Refusal::ChargeHoldsMoney);
        }
        self.canceled_at.get_or_insert(now);
        Ok(())
    }

    /// Adds the transaction, or replaces its earlier state.
    pub fn put(&mut self, transaction: Transaction) {
        match self.transactions.iter_mut().find(|each| each.head.id == transaction.head.id) {
            Some(earlier) => *earlier = transaction,
            None => self.transactions.push(transaction),
        }
    }

    fn sum(&self, counts: impl Fn(&Transaction) -> bool) -> i64 {
        self.transactions
            .iter()
            .filter(|each| counts(each))
            .map(|each| each.price.amount.cents())
            .sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Kind, Method, Step};

    fn charge_of_100(transactions: &[(Method, i64, &[Step])]) -> Charge {
        let mut charge =
            Charge::open(Head::example(Kind::Charge), Amount::from_cents(100).unwrap());
        for (method, cents, steps) in transactions {
            charge.put(Transaction::example(*method, *cents, true, steps));
        }
        charge
    }

    fn admits(charge: &Charge, cents: i64) -> Result<(), Refusal> {
        charge.admit(&[Amount::from_cents(cents).unwrap()])
    }

    #[test]
    fn paid_and_awaited_money_take_room_and_ended_attempts_do_not() {
        let charge = charge_of_100(&[
            (Method::CreditCard, 30, &[Step::Approve]),
            (Method::Pix, 30, &[Step::Approve]),
            (Method::Pix, 40, &[Step::Approve, Step::Expire]),
        ]);
        assert_eq!(charge.status(), Status::PartiallyPaid);
        assert_eq!(admits(&charge, 40), Ok(()));
        assert_eq!(admits(&charge, 41), Err(Refusal::ExceedsCharge { open_cents: 40 }));
    }

    #[test]
    fn a_refund_makes_nothing_payable_again() {
        let mut charge = charge_of_100(&[(Method::CreditCard, 100, &[Step::Approve])]);
        let now = charge.head.created_at;
        assert_eq!(charge.cancel(now), Err(Refusal::ChargeHoldsMoney));
        let amount = charge.transactions[0].reserve_refund(None, now).unwrap();
        charge.transactions[0].end_refund(amount, true, now);
        assert_eq!(charge.status(), Status::Refunded);
        assert_eq!(admits(&charge, 1), Err(Refusal::ExceedsCharge { open_cents: 0 }));
    }

    #[test]
    fn an_undecided_card_blocks_cancelling_and_a_pending_pix_does_not() {
        let mut undecided = charge_of_100(&[(Method::CreditCard, 100, &[Step::Defer])]);
        assert_eq!(undecided.cancel(undecided.head.created_at), Err(Refusal::ChargeHoldsMoney));
        let mut pending = charge_of_100(&[(Method::Pix, 50, &[Step::Approve])]);
        assert_eq!(pending.cancel(pending.head.created_at), Ok(()));
        assert_eq!(admits(&pending, 1), Err(Refusal::ChargeCanceled));
    }
}
