//! An amount owed, which each request to pay it may pay in part with payments of its own.

use chrono::{DateTime, Utc};

use crate::{
    Amount, Kind, Link, Noun, Payment, Refusal, ResourceMeta, ResourceState, Status, Transactions,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Charge {
    pub meta: ResourceMeta,
    pub amount: Amount,
    pub transactions: Transactions,
    canceled_at: Option<DateTime<Utc>>,
}

impl Charge {
    pub fn open(meta: ResourceMeta, amount: Amount) -> Self {
        Self::restore(meta, amount, Transactions::default(), None)
    }

    /// A charge as it was stored.
    pub fn restore(
        meta: ResourceMeta,
        amount: Amount,
        transactions: Transactions,
        canceled_at: Option<DateTime<Utc>>,
    ) -> Self {
        Self { meta, amount, transactions, canceled_at }
    }

    /// It follows from the transactions. `Canceled` and `Refunded` are final, so a charge is not
    /// `Refunded` while a transaction that could still pay it is open.
    pub fn status(&self) -> Status {
        let all = &self.transactions;
        match all.paid_cents() {
            _ if self.canceled_at.is_some() => Status::Canceled,
            0 => Status::Pending,
            paid if paid == all.refunded_cents() && all.awaited_cents() == 0 => Status::Refunded,
            _ if all.settled_cents() == self.amount.cents() => Status::Paid,
            _ => Status::PartiallyPaid,
        }
    }

    pub fn canceled_at(&self) -> Option<DateTime<Utc>> {
        self.canceled_at
    }

    pub fn updated_at(&self) -> DateTime<Utc> {
        let changes = self.transactions.payments().map(Payment::updated_at);
        changes.chain(self.canceled_at).max().unwrap_or(self.meta.created_at)
    }

    /// Whether these payments fit, even if every open transaction is paid as well.
    pub fn admit(&self, payments: &[Amount]) -> Result<(), Refusal> {
        let open_cents = self.amount.cents() - self.transactions.committed_cents();
        let expected = self.amount.currency();
        if self.canceled_at.is_some() {
            Err(Refusal::ChargeCanceled)
        } else if payments.iter().any(|amount| amount.currency() != expected) {
            Err(Refusal::WrongCurrency { expected })
        } else if payments.iter().map(|amount| amount.cents()).sum::<i64>() > open_cents {
            Err(Refusal::ExceedsCharge { open_cents })
        } else if self.status() == Status::Refunded {
            Err(Refusal::ChargeRefunded)
        } else {
            self.transactions.check_room_for(payments.len())
        }
    }

    /// The caller then ends the open transactions. A charge that has ended stays as it is.
    pub fn cancel(&mut self, now: DateTime<Utc>) -> Result<(), Refusal> {
        self.transactions.check_cancelable()?;
        if self.status().is_open() {
            self.canceled_at = Some(now);
        }
        Ok(())
    }
}

impl Noun for Charge {
    const KIND: Kind = Kind::Charge;

    fn state(&self) -> ResourceState<'_> {
        let Self { meta, amount, transactions, .. } = self;
        ResourceState::Receivable {
            meta,
            amount: *amount,
            status: self.status(),
            transactions,
            due_at: None,
        }
    }

    fn links(&self) -> Vec<Link> {
        Vec::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Method, Transaction, Transition};

    fn charge_of_100(transactions: &[(Method, i64, &[Transition])]) -> Charge {
        let mut charge = Charge::open(ResourceMeta::example(), Amount::from_cents(100).unwrap());
        for (method, cents, steps) in transactions {
            let payment = Payment::example(*method, *cents, true, steps);
            charge.transactions.put(Transaction { charge_id: charge.meta.id, payment });
        }
        charge
    }

    fn admits(charge: &Charge, cents: i64) -> Result<(), Refusal> {
        charge.admit(&[Amount::from_cents(cents).unwrap()])
    }

    fn refund_first(charge: &mut Charge) {
        let (now, payment) = (charge.meta.created_at, &mut charge.transactions[0].payment);
        let amount = payment.reserve_refund(None, now).unwrap();
        payment.end_refund(amount, true, now);
    }

    #[test]
    fn paid_and_awaited_money_take_room_and_ended_attempts_do_not() {
        let charge = charge_of_100(&[
            (Method::CreditCard, 30, &[Transition::Approve]),
            (Method::Pix, 30, &[Transition::Approve]),
            (Method::Pix, 40, &[Transition::Approve, Transition::Expire]),
        ]);
        assert_eq!(charge.status(), Status::PartiallyPaid);
        assert_eq!(admits(&charge, 40), Ok(()));
        assert_eq!(admits(&charge, 41), Err(Refusal::ExceedsCharge { open_cents: 40 }));
    }

    #[test]
    fn a_refund_makes_nothing_payable_again() {
        let mut charge = charge_of_100(&[(Method::CreditCard, 100, &[Transition::Approve])]);
        assert_eq!(charge.cancel(charge.meta.created_at), Err(Refusal::ChargeHoldsMoney));
        refund_first(&mut charge);
        assert_eq!(charge.status(), Status::Refunded);
        assert_eq!(admits(&charge, 1), Err(Refusal::ExceedsCharge { open_cents: 0 }));
    }

    #[test]
    fn a_charge_is_refunded_only_when_nothing_can_pay_it_and_then_stays_so() {
        let mut charge = charge_of_100(&[
            (Method::CreditCard, 30, &[Transition::Approve]),
            (Method::Pix, 30, &[Transition::Approve]),
        ]);
        let now = charge.meta.created_at;
        refund_first(&mut charge);
        assert_eq!(charge.status(), Status::PartiallyPaid);

        charge.transactions[1].payment.apply(Transition::Expire, now).unwrap();
        assert_eq!(admits(&charge, 70), Err(Refusal::ChargeRefunded));
        assert_eq!(charge.cancel(now), Ok(()));
        assert_eq!(charge.status(), Status::Refunded);
    }

    #[test]
    fn an_undecided_card_blocks_cancelling_and_a_pending_pix_does_not() {
        let mut undecided = charge_of_100(&[(Method::CreditCard, 100, &[Transition::DEFER])]);
        assert_eq!(undecided.cancel(undecided.meta.created_at), Err(Refusal::ChargeHoldsMoney));
        let mut pending = charge_of_100(&[(Method::Pix, 50, &[Transition::Approve])]);
        assert_eq!(pending.cancel(pending.meta.created_at), Ok(()));
        assert_eq!(admits(&pending, 1), Err(Refusal::ChargeCanceled));
    }
}
