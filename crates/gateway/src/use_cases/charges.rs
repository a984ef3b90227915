//! Charges: several transactions under one lock.

use umavez_domain::{Amount, Charge, Kind, Status, Step, Transaction};
use uuid::Uuid;

use super::Attempt;
use crate::work::Work;
use crate::{Failure, Payment};

impl Work<'_> {
    /// The charge is new, or locked.
    pub(super) fn pay_charge(
        &mut self,
        mut charge: Charge,
        payments: &[Payment],
        attempts: &[Attempt],
        request_id: Uuid,
    ) -> Result<Charge, Failure> {
        let amounts: Vec<Amount> = payments.iter().map(|payment| payment.terms.amount).collect();
        charge.admit(&amounts)?;
        let before = charge.status();
        for (payment, attempt) in payments.iter().zip(attempts) {
            let head = charge.head.child(Uuid::now_v7(), Kind::Transaction, request_id, self.now);
            charge.put(self.collect(head, payment, attempt)?);
        }
        self.save_charge(&charge, before)?;
        Ok(charge)
    }

    pub(super) async fn cancel_charge(&mut self, id: Uuid) -> Result<Charge, Failure> {
        let mut charge: Charge = self.lock(id).await?;
        let before = charge.status();
        charge.cancel(self.now)?;
        self.step_open_transactions(&mut charge, |_| Step::Cancel)?;
        self.save_charge(&charge, before)?;
        Ok(charge)
    }

    /// Returns how many it moved on. One whose deadline has passed expires instead.
    pub fn step_open_transactions(
        &mut self,
        charge: &mut Charge,
        choose: impl Fn(&Transaction) -> Step,
    ) -> Result<usize, Failure> {
        let mut moved = 0;
        for transaction in
            charge.transactions.iter_mut().filter(|transaction| transaction.status.is_open())
        {
            let step =
                if transaction.has_lapsed(self.now) { Step::Expire } else { choose(transaction) };
            self.step(transaction, step)?;
            moved += 1;
        }
        Ok(moved)
    }

    pub fn save_charge(&mut self, charge: &Charge, before: Status) -> Result<(), Failure> {
        let resource = charge.clone().into();
        if charge.status() != before {
            self.announce(&resource, charge.status())?;
        }
        self.unit.save(resource);
        Ok(())
    }
}
