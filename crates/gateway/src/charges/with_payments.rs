//! Charges that each request pays in part, with payments of its own.

use async_trait::async_trait;
use umavez_domain::{Amount, Charge, Kind, MerchantFields, Resource, Transaction, Transition};
use uuid::Uuid;

use crate::payments::{PaymentReply, PaymentRequest, authorizations, authorize_all};
use crate::run::{Applied, Execution, ProcessorUse, Subject, UseCase, purchase};
use crate::unit_of_work::UnitOfWork;
use crate::{Failure, Profile, Purchase, Target};

/// The charge is made even if its payments are declined.
pub struct CreateCharge {
    pub merchant: MerchantFields,
    pub amount: Amount,
    pub payments: Vec<PaymentRequest>,
}

#[async_trait]
impl UseCase for CreateCharge {
    type ProcessorReply = Vec<PaymentReply>;

    fn subject(&self) -> Subject {
        Subject::New(Kind::Charge)
    }

    fn references(&self) -> Vec<Target> {
        self.payments.iter().flat_map(PaymentRequest::references).collect()
    }

    fn purchase(&self, profile: &dyn Profile, _: &[Resource]) -> Option<Purchase> {
        Some(purchase::new(profile, Kind::Charge, self.amount, &self.merchant))
    }

    fn processor_use(&self) -> ProcessorUse {
        authorizations(&self.payments)
    }

    async fn ask_processor(&self, run: &mut Execution<'_>) -> Result<Vec<PaymentReply>, Failure> {
        authorize_all(&self.payments, run).await
    }

    async fn apply(
        &self,
        run: &Execution<'_>,
        unit: &mut UnitOfWork<'_>,
        replies: Vec<PaymentReply>,
    ) -> Result<Applied, Failure> {
        let mut charge = Charge::open(run.meta(&self.merchant), self.amount);
        add_payments(run, unit, &mut charge, &self.payments, replies).await?;
        unit.save(None, charge).map(Applied::Done)
    }
}

/// It is declined if every payment is, though the declines are stored.
pub struct PayCharge {
    pub charge_id: Uuid,
    pub payments: Vec<PaymentRequest>,
}

#[async_trait]
impl UseCase for PayCharge {
    type ProcessorReply = Vec<PaymentReply>;

    fn subject(&self) -> Subject {
        Subject::Stored(Target { kind: Kind::Charge, id: self.charge_id })
    }

    fn references(&self) -> Vec<Target> {
        self.payments.iter().flat_map(PaymentRequest::references).collect()
    }

    fn purchase(&self, _: &dyn Profile, referenced: &[Resource]) -> Option<Purchase> {
        let cents = self.payments.iter().map(|payment| payment.terms.amount.cents()).sum();
        Some(purchase::on(self.subject().target()?, Kind::Transaction, Some(cents), referenced))
    }

    fn processor_use(&self) -> ProcessorUse {
        authorizations(&self.payments)
    }

    async fn ask_processor(&self, run: &mut Execution<'_>) -> Result<Vec<PaymentReply>, Failure> {
        authorize_all(&self.payments, run).await
    }

    async fn apply(
        &self,
        run: &Execution<'_>,
        unit: &mut UnitOfWork<'_>,
        replies: Vec<PaymentReply>,
    ) -> Result<Applied, Failure> {
        let mut charge: Charge = unit.writes.lock(self.charge_id).await?;
        let (before, is_declined) =
            (charge.clone().into(), replies.iter().all(PaymentReply::is_declined));
        add_payments(run, unit, &mut charge, &self.payments, replies).await?;
        unit.save(Some(&before), charge).map(if is_declined {
            Applied::Declined
        } else {
            Applied::Done
        })
    }
}

pub struct CancelCharge {
    pub charge_id: Uuid,
}

#[async_trait]
impl UseCase for CancelCharge {
    type ProcessorReply = ();

    fn subject(&self) -> Subject {
        Subject::Stored(Target { kind: Kind::Charge, id: self.charge_id })
    }

    fn references(&self) -> Vec<Target> {
        Vec::new()
    }

    fn purchase(&self, _: &dyn Profile, _: &[Resource]) -> Option<Purchase> {
        None
    }

    fn processor_use(&self) -> ProcessorUse {
        ProcessorUse::NoDecision
    }

    async fn ask_processor(&self, _: &mut Execution<'_>) -> Result<(), Failure> {
        Ok(())
    }

    async fn apply(
        &self,
        run: &Execution<'_>,
        unit: &mut UnitOfWork<'_>,
        (): (),
    ) -> Result<Applied, Failure> {
        let mut charge: Charge = unit.writes.lock(self.charge_id).await?;
        let before = charge.clone().into();
        charge.cancel(run.account.now)?;
        unit.transition_open_transactions(&mut charge.transactions, |_| Transition::Cancel)?;
        unit.save(Some(&before), charge).map(Applied::Done)
    }
}

/// The charge is new or locked, and the caller saves it.
async fn add_payments(
    run: &Execution<'_>,
    unit: &mut UnitOfWork<'_>,
    charge: &mut Charge,
    requests: &[PaymentRequest],
    replies: Vec<PaymentReply>,
) -> Result<(), Failure> {
    charge.admit(&Vec::from_iter(requests.iter().map(|request| request.terms.amount)))?;
    for (request, reply) in requests.iter().zip(replies) {
        let meta = charge.meta.child(Uuid::now_v7(), run.request_id, run.account.now);
        let payment = unit.open_payment(meta, request, reply).await?;
        let transaction = unit.save(None, Transaction { charge_id: charge.meta.id, payment })?;
        charge.transactions.put(transaction.try_into()?);
    }
    Ok(())
}
