//! Charges: several transactions under one lock.

use umavez_domain::{Amount, Charge, Payment, Resource, Step, Transaction};
use uuid::Uuid;

use super::PaymentResult;
use crate::unit_of_work::UnitOfWork;
use crate::{Failure, PaymentRequest};

impl UnitOfWork<'_> {
    /// The charge is new, or locked. The caller saves it.
    pub(super) async fn pay_charge(
        &mut self,
        charge: &mut Charge,
        requests: &[PaymentRequest],
        results: &[PaymentResult],
        request_id: Uuid,
    ) -> Result<(), Failure> {
        let amounts: Vec<Amount> = requests.iter().map(|request| request.terms.amount).collect();
        charge.admit(&amounts)?;
        for (request, result) in requests.iter().zip(results) {
            let head = charge.head.child(Uuid::now_v7(), request_id, self.account.now);
            let payment = self.open_payment(head, request, result).await?;
            self.add_transaction(charge, payment)?;
        }
        Ok(())
    }

    pub(super) fn add_transaction(
        &mut self,
        charge: &mut Charge,
        payment: Payment,
    ) -> Result<(), Failure> {
        let saved = self.save(None, Transaction { charge_id: charge.head.id, payment })?;
        charge.put(saved.try_into()?);
        Ok(())
    }

    /// An attempt that waits for the payer takes on what the merchant now says of its charge, such as
    /// its metadata. Once the payer has acted, it keeps what it has.
    pub(super) fn update_waiting_attempt(&mut self, charge: &mut Charge) -> Result<(), Failure> {
        if let Some(attempt) = charge.transactions.last_mut()
            && attempt.payment.status().awaits_payer()
            && attempt.payment.head.order != charge.head.order
        {
            let before = attempt.clone().into();
            attempt.payment.head.order.clone_from(&charge.head.order);
            self.save(Some(&before), attempt.clone())?;
        }
        Ok(())
    }

    pub(super) async fn cancel_charge(&mut self, id: Uuid) -> Result<Resource, Failure> {
        let mut charge = self.writes.lock_charge(id).await?;
        let before = charge.clone();
        charge.cancel(self.account.now)?;
        self.step_open_transactions(&mut charge, |_| Step::Cancel)?;
        self.save_charge(before, charge).await
    }

    /// Returns how many it moved on. One whose deadline has passed expires instead.
    pub fn step_open_transactions(
        &mut self,
        charge: &mut Charge,
        choose: impl Fn(&Payment) -> Step,
    ) -> Result<usize, Failure> {
        let mut moved = 0;
        for transaction in &mut charge.transactions {
            let payment = &transaction.payment;
            if payment.status().is_open() {
                let before = transaction.clone().into();
                let has_lapsed = payment.has_lapsed(self.account.now);
                let step = if has_lapsed { Step::Expire } else { choose(payment) };
                self.step(&mut transaction.payment, step)?;
                self.save(Some(&before), transaction.clone())?;
                moved += 1;
            }
        }
        Ok(moved)
    }

    /// A charge's status follows from its transactions. Locking one of them has locked the charge.
    pub(super) async fn update_charge_of(
        &mut self,
        payment: &Resource,
    ) -> Result<Option<Resource>, Failure> {
        let Resource::Transaction(transaction) = payment else { return Ok(None) };
        let before = self.writes.read_charge(transaction.charge_id).await?;
        let mut charge = before.clone();
        charge.put(Transaction::clone(transaction));
        self.save_charge(before, charge).await.map(Some)
    }

    /// Saves a charge whose stored transactions have moved on, with what that means for its plan.
    pub async fn save_charge(
        &mut self,
        before: Charge,
        mut charge: Charge,
    ) -> Result<Resource, Failure> {
        charge.end_with_authorization(self.account.now);
        if let (None, Some((id, customer_id))) = (before.method_to_save(), charge.method_to_save())
        {
            let mut method = self.writes.lock_payment_method(id).await?;
            let unsaved = method.clone().into();
            method.keep_for(customer_id);
            self.save(Some(&unsaved), method)?;
        }
        self.save(Some(&before.into()), charge)
    }
}
