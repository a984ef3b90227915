//! Starting a transaction and moving it on.

use umavez_domain::{Charge, Head, Refusal, Status, Step, ThreeDsSession, Transaction};
use umavez_postgres::Task;
use uuid::Uuid;

use super::Attempt;
use crate::work::Work;
use crate::{CardSource, Failure, Payment};

impl Work<'_> {
    pub(super) fn collect(
        &mut self,
        head: Head,
        payment: &Payment,
        attempt: &Attempt,
    ) -> Result<Transaction, Failure> {
        let mut transaction =
            Transaction::open(head, payment.terms.clone(), self.account.fee, Uuid::new_v4())?;
        match attempt.record_on(&mut transaction) {
            Some(step) => self.step(&mut transaction, step)?,
            None => self.save(transaction.clone()),
        }
        Ok(transaction)
    }

    pub(super) async fn spend_three_ds_session(
        &mut self,
        payment: &Payment,
    ) -> Result<(), Failure> {
        if let Some(CardSource::Token { id, three_ds_session_id: Some(session_id) }) = payment.card
        {
            let mut session: ThreeDsSession = self.lock(session_id).await?;
            session.spend(id, payment.terms.amount)?;
            self.save(session);
        }
        Ok(())
    }

    /// Locks a stored transaction, takes the step that `choose` picks for it, and updates its charge.
    pub async fn step_transaction(
        &mut self,
        id: Uuid,
        choose: impl FnOnce(&mut Transaction) -> Result<Step, Refusal>,
    ) -> Result<Transaction, Failure> {
        let mut transaction: Transaction = self.lock(id).await?;
        let step = choose(&mut transaction)?;
        self.step(&mut transaction, step)?;
        self.update_charge_of(&transaction).await?;
        Ok(transaction)
    }

    pub(super) fn step(
        &mut self,
        transaction: &mut Transaction,
        step: Step,
    ) -> Result<(), Failure> {
        let was_authorized = transaction.status == Status::Authorized;
        if let Some(posting) = transaction.apply(step, self.now)? {
            self.post(&posting);
        }
        let held_on_card = transaction.processor_key.clone().filter(|_| transaction.card.is_some());
        match (held_on_card, step) {
            (Some(processor_key), Step::Pay) if was_authorized => {
                self.instruct(Task::Capture { processor_key })
            }
            (Some(processor_key), Step::Cancel | Step::Expire) => {
                self.instruct(Task::Void { processor_key })
            }
            _ => {}
        }
        let resource = transaction.clone().into();
        self.announce(&resource, transaction.status)?;
        self.save(resource);
        Ok(())
    }

    pub(super) async fn update_charge_of(
        &mut self,
        transaction: &Transaction,
    ) -> Result<(), Failure> {
        let Some(charge_id) = transaction.head.parent_id else { return Ok(()) };
        let mut charge: Charge = self.parent(charge_id).await?;
        let before = charge.status();
        charge.put(transaction.clone());
        self.save_charge(&charge, before)
    }
}

impl Attempt {
    /// Returns the step that the processor's answer calls for.
    pub fn record_on(&self, transaction: &mut Transaction) -> Option<Step> {
        let (key, authorization) = self.authorization.clone()?;
        transaction.card.clone_from(&self.card);
        transaction.processor_key = Some(key);
        Some(authorization.into())
    }
}
