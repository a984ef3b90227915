//! Refunding a payment.

use async_trait::async_trait;
use umavez_domain::{
    Kind, MerchantChange, NewRefund, Outlook, Payment, PayoutSchedule, Refund, Refusal, Resource,
};
use umavez_postgres::Task;

use crate::processor::Recipient;
use crate::run::{Applied, Execution, ProcessorUse, Subject, UseCase, purchase};
use crate::unit_of_work::UnitOfWork;
use crate::{Failure, Profile, Purchase, Target};

pub struct RefundPayment {
    /// A payment, or a planned charge, which stands for its paid attempt.
    pub payment: Target,
    /// In the payment's currency. `None` is all that is left.
    pub amount_cents: Option<i64>,
    pub reason: Option<String>,
    /// How the refund's own fields differ from the payment's.
    pub merchant: MerchantChange,
    /// The answer shows `payment` and not the refund.
    pub shows_payment: bool,
    /// It settles as it is accepted, unless the processor has doubts. The bank is told afterwards.
    pub at_once: bool,
}

impl RefundPayment {
    pub fn new(payment: Target, amount_cents: Option<i64>) -> Self {
        let merchant = MerchantChange::default();
        Self { payment, amount_cents, reason: None, merchant, shows_payment: false, at_once: false }
    }
}

#[async_trait]
impl UseCase for RefundPayment {
    type ProcessorReply = PayoutSchedule;

    fn subject(&self) -> Subject {
        Subject::NewChild {
            kind: Kind::Refund,
            parent: self.payment,
            shows_parent: self.shows_payment,
        }
    }

    fn references(&self) -> Vec<Target> {
        Vec::new()
    }

    fn purchase(&self, _: &dyn Profile, referenced: &[Resource]) -> Option<Purchase> {
        let purchase =
            purchase::on_attempt(self.payment, Kind::Refund, self.amount_cents, referenced);
        Some(Purchase { description: self.reason.clone(), ..purchase })
    }

    fn processor_use(&self) -> ProcessorUse {
        ProcessorUse::PayoutSchedule
    }

    async fn ask_processor(&self, run: &mut Execution<'_>) -> Result<PayoutSchedule, Failure> {
        run.schedule_payout(Recipient::Payer(paid_payment(&run.referenced[0])?.processor_key()))
            .await
    }

    async fn apply(
        &self,
        run: &Execution<'_>,
        unit: &mut UnitOfWork<'_>,
        schedule: PayoutSchedule,
    ) -> Result<Applied, Failure> {
        let before = unit.writes.lock_payment(paid_payment(&run.referenced[0])?.meta.id).await?;
        let (mut payment, now) = (before.clone(), run.account.now);
        let new = NewRefund {
            id: run.id,
            request_id: run.request_id,
            amount_cents: self.amount_cents,
            reason: self.reason.clone(),
            merchant: &self.merchant,
            schedule,
        };
        let mut refund = Refund::open(payment.payment_mut()?, before.charge_id(), new, now)?;
        unit.hold_funds(&refund.payout).await?;
        if self.at_once && refund.payout.outlook == Outlook::Clear {
            unit.post(Some(refund.payout.settle(true, now)?));
            payment.payment_mut()?.end_refund(refund.payout.price.amount, true, now);
            unit.tell_processor(Task::Send { refund_id: run.id });
        }
        let refund = unit.save(None, refund)?;
        let payment = unit.save(Some(&before), payment)?;
        let charge = unit.update_charge_of(&payment).await?;
        let target = charge.filter(|charge| charge.id() == self.payment.id).unwrap_or(payment);
        Ok(Applied::Done(if self.shows_payment { target } else { refund }))
    }
}

/// A refund's target is a payment, or a charge that stands for its paid attempt.
fn paid_payment(target: &Resource) -> Result<&Payment, Refusal> {
    let mut attempts = target.transactions().iter().map(|attempt| &attempt.payment);
    target.payment().or(attempts.find(|each| each.paid().is_some())).ok_or(Refusal::NotRefundable)
}
