//! An amount owed, and the transactions that try to pay it.

mod plan;

use chrono::{DateTime, Utc};
pub use plan::{Plan, PlanChange};

use crate::{Amount, Head, Payment, Refusal, Status, Transaction};

#[derive(Clone, Debug, PartialEq)]
pub struct Charge {
    pub head: Head,
    pub amount: Amount,
    pub canceled_at: Option<DateTime<Utc>>,
    /// `None` where each request to pay it brings its own payments.
    pub plan: Option<Plan>,
    /// Oldest first.
    pub transactions: Vec<Transaction>,
}

impl Charge {
    pub const MAX_TRANSACTIONS: usize = 100;

    pub fn open(head: Head, amount: Amount) -> Self {
        Self { head, amount, canceled_at: None, plan: None, transactions: Vec::new() }
    }

    /// It follows from the transactions. `Canceled` and `Refunded` are final, so a charge is not
    /// `Refunded` while a transaction that could still pay it is open.
    pub fn status(&self) -> Status {
        if let (Some(attempt), None) = (self.single_attempt(), self.canceled_at) {
            return attempt.status();
        }
        match self.paid_cents() {
            _ if self.canceled_at.is_some() => Status::Canceled,
            0 => Status::Pending,
            paid if paid == self.refunded_cents() && self.awaited_cents() == 0 => Status::Refunded,
            _ if self.settled_cents() == self.amount.cents() => Status::Paid,
            _ => Status::PartiallyPaid,
        }
    }

    pub fn payments(&self) -> impl Iterator<Item = &Payment> {
        self.transactions.iter().map(|transaction| &transaction.payment)
    }

    /// Refunds do not lower it, so they never make an amount payable again.
    pub fn paid_cents(&self) -> i64 {
        let paid = self.payments().filter(|payment| payment.paid().is_some());
        paid.map(|payment| payment.price.amount.cents()).sum()
    }

    pub fn refunded_cents(&self) -> i64 {
        self.payments().map(Payment::refunded_cents).sum()
    }

    /// Paid or awaited.
    pub fn committed_cents(&self) -> i64 {
        self.settled_cents() + self.awaited_cents()
    }

    pub fn updated_at(&self) -> DateTime<Utc> {
        let changes = self.payments().map(Payment::updated_at);
        changes.chain(self.canceled_at).max().unwrap_or(self.head.created_at)
    }

    /// Whether these payments fit, even if every open transaction is paid as well.
    pub fn admit(&self, payments: &[Amount]) -> Result<(), Refusal> {
        let (open_cents, expected) =
            (self.amount.cents() - self.committed_cents(), self.amount.currency());
        if self.canceled_at.is_some() {
            Err(Refusal::ChargeCanceled)
        } else if payments.iter().any(|amount| amount.currency() != expected) {
            Err(Refusal::WrongCurrency { expected })
        } else if payments.iter().map(|amount| amount.cents()).sum::<i64>() > open_cents {
            Err(Refusal::ExceedsCharge { open_cents })
        } else if self.status() == Status::Refunded {
            Err(Refusal::ChargeRefunded)
        } else if self.transactions.len() + payments.len() > Self::MAX_TRANSACTIONS {
            Err(Refusal::TooManyTransactions)
        } else {
            Ok(())
        }
    }

    /// The caller then ends the open transactions. A charge that has ended stays as it is.
    pub fn cancel(&mut self, now: DateTime<Utc>) -> Result<(), Refusal> {
        let undecided_card =
            |each: &Payment| each.status() == Status::Processing && each.method().uses_card();
        if self.paid_cents() > self.refunded_cents() || self.payments().any(undecided_card) {
            return Err(Refusal::ChargeHoldsMoney);
        }
        if self.status().is_open() {
            self.canceled_at = Some(now);
        }
        Ok(())
    }

    /// Adds the transaction, or replaces its earlier state.
    pub fn put(&mut self, transaction: Transaction) {
        let id = transaction.payment.head.id;
        match self.transactions.iter_mut().find(|each| each.payment.head.id == id) {
            Some(earlier) => *earlier = transaction,
            None => self.transactions.push(transaction),
        }
    }

    /// What was asked of the paid transactions. After a partial capture the rest of the amount can no
    /// longer be collected, so it counts too.
    fn settled_cents(&self) -> i64 {
        self.sum(|payment| payment.paid().is_some())
    }

    fn awaited_cents(&self) -> i64 {
        self.sum(|payment| payment.status().is_open())
    }

    fn sum(&self, counts: impl Fn(&Payment) -> bool) -> i64 {
        self.payments().filter(|each| counts(each)).map(Payment::asked_cents).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Method, Step};

    fn charge_of_100(transactions: &[(Method, i64, &[Step])]) -> Charge {
        let mut charge = Charge::open(Head::example(), Amount::from_cents(100).unwrap());
        for (method, cents, steps) in transactions {
            let payment = Payment::example(*method, *cents, true, steps);
            charge.put(Transaction { charge_id: charge.head.id, payment });
        }
        charge
    }

    fn admits(charge: &Charge, cents: i64) -> Result<(), Refusal> {
        charge.admit(&[Amount::from_cents(cents).unwrap()])
    }

    fn refund_first(charge: &mut Charge) {
        let (now, payment) = (charge.head.created_at, &mut charge.transactions[0].payment);
        let amount = payment.reserve_refund(None, now).unwrap();
        payment.end_refund(amount, true, now);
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
        assert_eq!(charge.cancel(charge.head.created_at), Err(Refusal::ChargeHoldsMoney));
        refund_first(&mut charge);
        assert_eq!(charge.status(), Status::Refunded);
        assert_eq!(admits(&charge, 1), Err(Refusal::ExceedsCharge { open_cents: 0 }));
    }

    #[test]
    fn a_charge_is_refunded_only_when_nothing_can_pay_it_and_then_stays_so() {
        let mut charge = charge_of_100(&[
            (Method::CreditCard, 30, &[Step::Approve]),
            (Method::Pix, 30, &[Step::Approve]),
        ]);
        let now = charge.head.created_at;
        refund_first(&mut charge);
        assert_eq!(charge.status(), Status::PartiallyPaid);

        charge.transactions[1].payment.apply(Step::Expire, now).unwrap();
        assert_eq!(admits(&charge, 70), Err(Refusal::ChargeRefunded));
        assert_eq!(charge.cancel(now), Ok(()));
        assert_eq!(charge.status(), Status::Refunded);
    }

    #[test]
    fn an_undecided_card_blocks_cancelling_and_a_pending_pix_does_not() {
        let mut undecided = charge_of_100(&[(Method::CreditCard, 100, &[Step::DEFER])]);
        assert_eq!(undecided.cancel(undecided.head.created_at), Err(Refusal::ChargeHoldsMoney));
        let mut pending = charge_of_100(&[(Method::Pix, 50, &[Step::Approve])]);
        assert_eq!(pending.cancel(pending.head.created_at), Ok(()));
        assert_eq!(admits(&pending, 1), Err(Refusal::ChargeCanceled));
    }
}
