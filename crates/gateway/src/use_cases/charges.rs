//! Charges: several transactions under one lock.

use umavez_domain::{Amount, Charge, Payment, Resource, Step, Transaction};
use uuid::Uuid;

use super::PaymentResult;
use crate::unit_of_work::UnitOfWork;
use crate::{Failure, PaymentRequest};

impl UnitOfWork<'_> {
    /// The charge is new, or locked.
    pub(super) async fn pay_charge(
        &mut self,
        mut charge: Charge,
        requests: &[PaymentRequest],
        results: &[PaymentResult],
        request_id: Uuid,
    ) -> Result<Resource, Failure> {
        let amounts: Vec<Amount> = requests.iter().map(|request| request.terms.amount).collect();
        charge.admit(&amounts)?;
        let (before, profile) = (charge.status(), self.gateway.profile(&charge.head.profile)?);
        for (request, result) in requests.iter().zip(results) {
            let head = charge.head.child(profile.new_id(), request_id, self.account.now);
            let payment = self.open_payment(head, request, result).await?;
            let transaction = Transaction { charge_id: charge.head.id, payment };
            self.save_and_announce(transaction.clone().into(), None)?;
            charge.put(transaction);
        }
        self.save_and_announce(charge.into(), Some(before))
    }

    pub(super) async fn cancel_charge(&mut self, id: Uuid) -> Result<Resource, Failure> {
        let mut charge = self.writes.lock_charge(id).await?;
        let before = charge.status();
        charge.cancel(self.account.now)?;
        self.step_open_transactions(&mut charge, |_| Step::Cancel)?;
        self.save_and_announce(charge.into(), Some(before))
    }

    /// Returns how many it moved on. One whose deadline has passed expires instead.
    pub fn step_open_transactions(
        &mut self,
        charge: &mut Charge,
        choose: impl Fn(&Payment) -> Step,
    ) -> Result<usize, Failure> {
        let mut moved = 0;
        for transaction in &mut charge.transactions {
            let (payment, before) = (&transaction.payment, transaction.payment.status());
            if before.is_open() {
                let has_lapsed = payment.has_lapsed(self.account.now);
                let step = if has_lapsed { Step::Expire } else { choose(payment) };
                self.step(&mut transaction.payment, step)?;
                self.save_and_announce(transaction.clone().into(), Some(before))?;
                moved += 1;
            }
        }
        Ok(moved)
    }

    /// A charge's status follows from its transactions. Locking one of them has locked the charge.
    pub(super) async fn update_charge_of(&mut self, payment: &Resource) -> Result<(), Failure> {
        let Resource::Transaction(transaction) = payment else { return Ok(()) };
        let mut charge = self.writes.read_charge(transaction.charge_id).await?;
        let before = charge.status();
        charge.put(Transaction::clone(transaction));
        self.save_and_announce(charge.into(), Some(before)).map(drop)
    }
}
