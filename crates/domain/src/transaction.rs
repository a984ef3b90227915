//! One attempt to pay a charge, and all the attempts of one charge.

use std::ops::{Deref, DerefMut};

use uuid::Uuid;

use crate::{Kind, Link, Noun, Payment, Refusal, ResourceState, Status};

/// A charge may be split between several, and a declined one may be followed by another.
#[derive(Clone, Debug, PartialEq)]
pub struct Transaction {
    pub charge_id: Uuid,
    pub payment: Payment,
}

/// The transactions of one charge, oldest first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transactions(Vec<Transaction>);

impl Transactions {
    pub const MAX: usize = 100;

    pub fn payments(&self) -> impl Iterator<Item = &Payment> {
        self.iter().map(|transaction| &transaction.payment)
    }

    /// Adds the transaction, or replaces its earlier state.
    pub fn put(&mut self, transaction: Transaction) {
        let id = transaction.payment.meta.id;
        match self.iter_mut().find(|each| each.payment.meta.id == id) {
            Some(earlier) => *earlier = transaction,
            None => self.0.push(transaction),
        }
    }

    /// Refunds do not lower it, so they never make an amount payable again.
    pub fn paid_cents(&self) -> i64 {
        let paid = self.payments().filter(|payment| payment.paid().is_some());
        paid.map(|payment| payment.price.amount.cents()).sum()
    }

    pub fn refunded_cents(&self) -> i64 {
        self.payments().map(Payment::refunded_cents).sum()
    }

    /// The part of the charge's amount that is paid or awaited.
    pub fn committed_cents(&self) -> i64 {
        self.settled_cents() + self.awaited_cents()
    }

    /// What was asked of the paid transactions. After a partial capture the rest of the amount can no
    /// longer be collected, so it counts too.
    pub(crate) fn settled_cents(&self) -> i64 {
        self.payments().filter(|each| each.paid().is_some()).map(Payment::asked_cents).sum()
    }

    pub(crate) fn awaited_cents(&self) -> i64 {
        self.payments().filter(|each| each.status().is_open()).map(Payment::asked_cents).sum()
    }

    pub(crate) fn check_room_for(&self, count: usize) -> Result<(), Refusal> {
        let fits = self.len() + count <= Self::MAX;
        fits.then_some(()).ok_or(Refusal::TooManyTransactions { most: Self::MAX })
    }

    /// A charge cannot be canceled while it keeps paid money, or has a card that may yet be approved.
    pub(crate) fn check_cancelable(&self) -> Result<(), Refusal> {
        let is_undecided_card =
            |each: &Payment| each.status() == Status::Processing && each.method().uses_card();
        match self.paid_cents() > self.refunded_cents() || self.payments().any(is_undecided_card) {
            true => Err(Refusal::ChargeHoldsMoney),
            false => Ok(()),
        }
    }
}

impl Deref for Transactions {
    type Target = [Transaction];

    fn deref(&self) -> &[Transaction] {
        &self.0
    }
}

impl DerefMut for Transactions {
    fn deref_mut(&mut self) -> &mut [Transaction] {
        &mut self.0
    }
}

impl FromIterator<Transaction> for Transactions {
    fn from_iter<I: IntoIterator<Item = Transaction>>(transactions: I) -> Self {
        Self(transactions.into_iter().collect())
    }
}

impl Noun for Transaction {
    const KIND: Kind = Kind::Transaction;

    fn state(&self) -> ResourceState<'_> {
        ResourceState::Payment(&self.payment)
    }

    fn links(&self) -> Vec<Link> {
        vec![(self.charge_id, &[Kind::Charge])]
    }
}
