//! Money coming in: opening a payment, and moving it on.

use umavez_domain::brazil::DeclineReason;
use umavez_domain::{Head, Lifetimes, NewPayment, Payment, Refusal, Resource, Status, Step};
use umavez_postgres::Task;
use uuid::Uuid;

use super::PaymentResult;
use crate::unit_of_work::UnitOfWork;
use crate::{Authorization, CardSource, Failure, PaymentRequest};

impl UnitOfWork<'_> {
    /// The caller saves it, as the kind of resource that it is.
    pub(super) async fn open_payment(
        &mut self,
        head: Head,
        request: &PaymentRequest,
        result: &PaymentResult,
    ) -> Result<Payment, Failure> {
        let (terms, mut used_method) = (&request.terms, None);
        match request.card {
            Some(CardSource::Token { id, three_ds_session_id: Some(session_id) }) => {
                let mut session = self.writes.lock_three_ds_session(session_id).await?;
                let before = session.clone().into();
                session.spend(id, terms.amount)?;
                self.save(Some(&before), session)?;
            }
            Some(CardSource::Method(id)) => {
                let mut method = self.writes.lock_payment_method(id).await?;
                let before = method.clone().into();
                used_method = Some(method.pay(head.order.customer_id, self.account.now)?);
                self.save(Some(&before), method)?;
            }
            _ => {}
        }
        let (processor_key, authorization) = result.authorization.clone().unzip();
        let mut payment = Payment::open(NewPayment {
            head,
            terms,
            fee: self.account.fee,
            payer_secret: Uuid::new_v4(),
            card: result.card.clone(),
            processor_key,
        })?;
        payment.used_method = used_method;
        match authorization {
            Some(Authorization::Challenge) if !terms.allows_challenge => {
                self.step(&mut payment, Step::Decline(DeclineReason::AuthenticationRequired))?;
            }
            Some(Authorization::Undecided { .. }) if !terms.allows_wait => {
                self.step(&mut payment, Step::Decline(DeclineReason::Generic))?;
            }
            Some(authorization) => self.take_authorization(&mut payment, authorization)?,
            None => {}
        }
        Ok(payment)
    }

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

    /// Locks a stored payment, and takes the step that `choose` picks for it.
    pub async fn step_payment(
        &mut self,
        id: Uuid,
        choose: impl FnOnce(&Payment) -> Result<Step, Refusal>,
    ) -> Result<Resource, Failure> {
        self.change_payment(id, |unit, payment| unit.step(payment, choose(payment)?)).await
    }

    /// Takes the step that the processor's own answer calls for.
    pub fn take_authorization(
        &mut self,
        payment: &mut Payment,
        authorization: Authorization,
    ) -> Result<(), Refusal> {
        self.apply_step(payment, authorization.into())
    }

    /// Takes a step that the processor does not know of, and so must be told about.
    pub fn step(&mut self, payment: &mut Payment, step: Step) -> Result<(), Refusal> {
        let was_undecided = payment.status() == Status::Processing;
        self.apply_step(payment, step)?;
        self.report_step(payment, was_undecided);
        Ok(())
    }

    /// `None` captures all of it.
    pub(super) fn capture(
        &mut self,
        payment: &mut Payment,
        part_cents: Option<i64>,
    ) -> Result<(), Refusal> {
        let posting = payment.capture(part_cents, self.account.fee, self.account.now)?;
        self.post(posting);
        self.report_step(payment, false);
        Ok(())
    }

    fn apply_step(&mut self, payment: &mut Payment, step: Step) -> Result<(), Refusal> {
        // A payment of a profile that this gateway lacks is refused when it is saved.
        let profile = self.gateway.profile(&payment.head.profile);
        let lifetimes = profile.map_or(Lifetimes::DEFAULT, |profile| profile.lifetimes(payment));
        let posting = payment.apply_with(lifetimes, step, self.account.now)?;
        self.post(posting);
        Ok(())
    }

    fn report_step(&mut self, payment: &Payment, was_undecided: bool) {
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
