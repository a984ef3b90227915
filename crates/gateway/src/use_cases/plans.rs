//! Planned charges: changing the plan, and confirming, capturing or cancelling.
//!
//! A confirmation asks the processor before it takes any lock, so it works the attempt out twice:
//! first from the charge as it was read, and again under the lock. If another request changed the
//! charge in between, it is refused, and what the processor approved is voided. The same holds
//! if the change comes between a key's first holder and its takeover.

use serde_json::{Value, json};
use umavez_domain::{
    Amount, Charge, Kind, PaymentMethod, PlanChange, Refusal, Resource, Step, Terms,
};
use uuid::Uuid;

use super::{Execution, ProcessorResult};
use crate::unit_of_work::UnitOfWork;
use crate::{ChargeAction, Command, Failure, PaymentRequest};

/// The attempt that the processor was asked about.
pub(super) struct Confirmation {
    pub terms: Terms,
    pub method: PaymentMethod,
}

impl Execution<'_> {
    /// The attempt that the command would make if nothing changed. It makes none while one awaits
    /// the payer.
    pub(super) async fn foresee_confirmation(
        &self,
        named: &[Resource],
        result: &ProcessorResult,
    ) -> Result<Option<Confirmation>, Failure> {
        let stored = named.first().cloned().and_then(|target| target.try_into().ok());
        let (mut charge, _) = self.replanned(stored, result)?;
        let Some(id) = charge.method_to_confirm()? else { return Ok(None) };
        let method = match &result.new_method {
            Some(new) => new.clone(),
            None => {
                let found =
                    self.gateway.store.resource(self.account.id, id, &[Kind::PaymentMethod]);
                found.await?.ok_or(Refusal::NoPaymentMethod)?.try_into()?
            }
        };
        if let Some(id) = method.customer_id()
            && let Some(owner) =
                self.gateway.store.resource(self.account.id, id, &[Kind::Customer]).await?
            && owner.is_deleted()
        {
            return Err(Refusal::MethodSpent.into());
        }
        method.check_usable(charge.head.order.customer_id, self.account.now)?;
        Ok(Some(Confirmation { terms: charge.confirm(&method)?, method }))
    }

    /// The processor answers a repeated key as it did the first time, whatever the terms. So the claim
    /// records a confirmation's terms before they are sent, and a takeover with others is refused.
    pub(super) async fn pin_confirmation(&self, result: &ProcessorResult) -> Result<(), Failure> {
        // A new charge's terms come from its request alone, which a takeover must repeat.
        let (Some(key), Some(_)) = (self.claim, self.command.target()) else { return Ok(()) };
        let request = result.confirmation.as_ref().map(|Confirmation { terms, method }| -> Value {
            json!({
                "amount": terms.amount, "method": terms.method, "installments": terms.installments,
                "capture": terms.capture, "allows_challenge": terms.allows_challenge,
                // A method that the request brings gets a new id each time.
                "stored_method_id": result.new_method.is_none().then_some(method.head.id),
            })
        });
        let store = &self.gateway.store;
        match store.pin_processor_request(self.account, key.claim(), request).await? {
            true => Ok(()),
            false => Err(Refusal::ChargeChanged.into()),
        }
    }

    pub(super) async fn apply_plan(
        &self,
        unit: &mut UnitOfWork<'_>,
        action: ChargeAction,
        result: &ProcessorResult,
    ) -> Result<Resource, Failure> {
        let stored = match self.command.target() {
            Some(target) => Some(unit.writes.lock_charge(target.id).await?),
            None => None,
        };
        let (mut charge, outdates_attempt) = self.replanned(stored.clone(), result)?;
        if outdates_attempt {
            unit.step_open_transactions(&mut charge, |_| Step::Cancel)?;
        }
        if matches!(action, ChargeAction::Keep | ChargeAction::Confirm) {
            unit.update_waiting_attempt(&mut charge)?;
        }
        match action {
            ChargeAction::Keep => {
                if let Some((before, method)) = self.given_method(unit, result).await? {
                    method.check_usable(charge.head.order.customer_id, self.account.now)?;
                    unit.save(before.as_ref(), method)?;
                }
            }
            ChargeAction::Confirm => self.confirm(unit, &mut charge, result).await?,
            ChargeAction::Capture(part_cents) => {
                let attempt = charge.transactions.last_mut().ok_or(Refusal::NotCapturable)?;
                let before = attempt.clone().into();
                unit.capture(&mut attempt.payment, part_cents)?;
                unit.save(Some(&before), attempt.clone())?;
            }
            ChargeAction::Cancel if charge.status().is_open() => {
                charge.cancel(self.account.now)?;
                unit.step_open_transactions(&mut charge, |_| Step::Cancel)?;
            }
            ChargeAction::Cancel => return Err(Refusal::Ended.into()),
        }
        unit.save(stored.map(Resource::from).as_ref(), charge)
    }

    async fn confirm(
        &self,
        unit: &mut UnitOfWork<'_>,
        charge: &mut Charge,
        result: &ProcessorResult,
    ) -> Result<(), Failure> {
        let foreseen = result.confirmation.as_ref();
        if charge.method_to_confirm()? != foreseen.map(|foreseen| foreseen.method.head.id) {
            return Err(Refusal::ChargeChanged.into());
        }
        let Some(foreseen) = foreseen else { return Ok(()) };
        let (before, mut method) = unit.method(foreseen.method.head.id, result).await?;
        let terms = charge.confirm(&method)?;
        if terms != foreseen.terms {
            return Err(Refusal::ChargeChanged.into());
        }
        charge.admit(&[terms.amount])?;
        let used_method = method.pay(charge.head.order.customer_id, self.account.now)?;

        let head = charge.head.child(Uuid::now_v7(), self.request_id, self.account.now);
        let request = PaymentRequest { terms, card: None };
        let mut payment = unit.open_payment(head, &request, &result.payments[0]).await?;
        payment.used_method = Some(used_method);
        unit.add_transaction(charge, payment)?;
        if let Some((_, customer_id)) = charge.method_to_save() {
            method.keep_for(customer_id);
        }
        unit.save(before.as_ref(), method).map(drop)
    }

    /// The charge with the command's changes, and whether they outdate an attempt that awaits the payer.
    fn replanned(
        &self,
        stored: Option<Charge>,
        result: &ProcessorResult,
    ) -> Result<(Charge, bool), Failure> {
        let method_id = self.given_method_id(result);
        let chargeable =
            |amount: Amount| amount.at_least(self.profile.least_cents(amount.currency()));
        match (self.command, stored) {
            (Command::PlanCharge { order, amount, plan, .. }, _) => {
                let mut charge = Charge::open(self.head(order), chargeable(*amount)?);
                charge.plan.insert(plan.clone()).payment_method_id = method_id;
                Ok((charge, false))
            }
            (Command::ChangeCharge { change, .. }, Some(mut charge)) => {
                let payment_method_id = change.method.as_ref().map(|_| method_id);
                let mut plan = PlanChange { payment_method_id, ..change.plan.clone() };
                charge.head.order.change(&change.order)?;
                if let Some(methods) = &mut plan.methods {
                    methods
                        .retain(|method| self.profile.allows_method(&charge.head.order, *method));
                    if methods.is_empty() {
                        return Err(Refusal::NoMethodAllowed.into());
                    }
                }
                // A description or metadata can change in any state.
                let replans = plan != PlanChange::default() || change.order.customer_id.is_some();
                let outdates_attempt = replans && charge.replan(&plan)?;
                change.check.map_or(Ok(()), |check| check(&charge.head.order))?;
                chargeable(charge.amount)?;
                Ok((charge, outdates_attempt))
            }
            _ => Err(Failure::internal()),
        }
    }
}
