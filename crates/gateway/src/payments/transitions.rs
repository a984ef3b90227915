//! Moving a payment on, with the ledger entries and the calls to the processor that follow.

use umavez_domain::{Lifetimes, Payment, Refusal, Resource, Status, Transition};
use umavez_postgres::Task;
use uuid::Uuid;

use crate::unit_of_work::UnitOfWork;
use crate::{Authorization, Failure};

impl UnitOfWork<'_> {
    /// Locks a stored payment, and saves it and its charge as `change` leaves it.
    pub async fn change_payment(
        &mut self,
        id: Uuid,
        change: impl FnOnce(&mut Self, &mut Payment) -> Result<(), Refusal>,
    ) -> Result<Resource, Failure> {
        let mut resource = self.writes.lock_payment(id).await?;
        let before = resource.clone();
        change(self, resource.payment_mut()?)?;
        let resource = self.save(Some(&before), resource)?;
        self.update_charge_of(&resource).await?;
        Ok(resource)
    }

    /// Locks a stored payment, and makes the transition that `choose` picks for it.
    pub async fn transition_payment(
        &mut self,
        id: Uuid,
        choose: impl FnOnce(&Payment) -> Result<Transition, Refusal>,
    ) -> Result<Resource, Failure> {
        self.change_payment(id, |unit, payment| unit.transition(payment, choose(payment)?)).await
    }

    /// Makes the transition that the processor's own answer calls for.
    pub fn take_authorization(
        &mut self,
        payment: &mut Payment,
        authorization: Authorization,
    ) -> Result<(), Refusal> {
        self.apply_transition(payment, authorization.into())
    }

    /// Makes a transition that the processor does not know of, and so must be told about.
    pub fn transition(
        &mut self,
        payment: &mut Payment,
        transition: Transition,
    ) -> Result<(), Refusal> {
        let was_undecided = payment.status() == Status::Processing;
        self.apply_transition(payment, transition)?;
        self.report_transition(payment, was_undecided);
        Ok(())
    }

    /// Captures so many cents of an authorized card. `None` is all of it.
    pub fn capture(
        &mut self,
        payment: &mut Payment,
        part_cents: Option<i64>,
    ) -> Result<(), Refusal> {
        let posting = payment.capture(part_cents, self.account.fee, self.account.now)?;
        self.post(posting);
        self.report_transition(payment, false);
        Ok(())
    }

    fn apply_transition(
        &mut self,
        payment: &mut Payment,
        transition: Transition,
    ) -> Result<(), Refusal> {
        // A payment of a profile that this gateway lacks is refused when it is saved.
        let profile = self.gateway.profile(&payment.meta.profile);
        let lifetimes = profile.map_or(Lifetimes::DEFAULT, |profile| profile.lifetimes(payment));
        let posting = payment.apply_with(lifetimes, transition, self.account.now)?;
        self.post(posting);
        Ok(())
    }

    fn report_transition(&mut self, payment: &Payment, was_undecided: bool) {
        let Some(key) = payment.processor_key().map(str::to_owned) else { return };
        let part = Some(payment.price.amount).filter(|part| part.cents() < payment.asked_cents());
        match (payment.status(), payment.method().uses_card()) {
            (Status::Paid, true) => self.tell_processor(Task::Capture { processor_key: key, part }),
            (Status::Canceled, _) | (Status::Failed | Status::Expired, true) => self.void(key),
            (Status::Failed, false) if was_undecided => self.void(key),
            // The network itself collects a Pix or boleto, and lets it expire.
            _ => {}
        }
    }
}
