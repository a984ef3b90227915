//! Making a payment that stands alone.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use umavez_domain::{
    Kind, MerchantFields, NewPayment, Payment, PaymentIntent, PixCharge, Rate, Resource,
    ResourceMeta, Terms,
};
use uuid::Uuid;

use super::{PaymentReply, PaymentRequest, authorizations};
use crate::run::{Applied, Execution, ProcessorUse, Subject, UseCase, purchase};
use crate::unit_of_work::UnitOfWork;
use crate::{Failure, Profile, Purchase, Target};

pub struct CreatePaymentIntent {
    pub merchant: MerchantFields,
    pub payment: PaymentRequest,
}

#[async_trait]
impl UseCase for CreatePaymentIntent {
    type ProcessorReply = PaymentReply;

    fn subject(&self) -> Subject {
        Subject::New(Kind::PaymentIntent)
    }

    fn references(&self) -> Vec<Target> {
        [Target::of(Kind::Customer, self.merchant.customer_id), self.payment.references()].concat()
    }

    fn purchase(&self, profile: &dyn Profile, _: &[Resource]) -> Option<Purchase> {
        Some(purchase::new(profile, Kind::PaymentIntent, self.payment.terms.amount, &self.merchant))
    }

    fn processor_use(&self) -> ProcessorUse {
        authorizations(std::slice::from_ref(&self.payment))
    }

    async fn ask_processor(&self, run: &mut Execution<'_>) -> Result<PaymentReply, Failure> {
        self.payment.authorize(run, 0).await
    }

    async fn apply(
        &self,
        run: &Execution<'_>,
        unit: &mut UnitOfWork<'_>,
        reply: PaymentReply,
    ) -> Result<Applied, Failure> {
        let payment = unit.open_payment(run.meta(&self.merchant), &self.payment, reply).await?;
        unit.save(None, PaymentIntent { payment }).map(Applied::Done)
    }
}

/// Claims keep it as JSON, so a change to its form needs a migration.
#[derive(Serialize, Deserialize)]
pub struct CreatePixCharge {
    #[serde(rename = "order")]
    pub merchant: MerchantFields,
    pub payment: PaymentRequest,
}

#[async_trait]
impl UseCase for CreatePixCharge {
    type ProcessorReply = PaymentReply;

    fn subject(&self) -> Subject {
        Subject::New(Kind::PixCharge)
    }

    fn references(&self) -> Vec<Target> {
        Vec::new()
    }

    fn purchase(&self, profile: &dyn Profile, _: &[Resource]) -> Option<Purchase> {
        Some(purchase::new(profile, Kind::PixCharge, self.payment.terms.amount, &self.merchant))
    }

    fn processor_use(&self) -> ProcessorUse {
        authorizations(std::slice::from_ref(&self.payment))
    }

    async fn ask_processor(&self, run: &mut Execution<'_>) -> Result<PaymentReply, Failure> {
        self.payment.authorize(run, 0).await
    }

    async fn apply(
        &self,
        run: &Execution<'_>,
        unit: &mut UnitOfWork<'_>,
        reply: PaymentReply,
    ) -> Result<Applied, Failure> {
        let payment = unit.open_payment(run.meta(&self.merchant), &self.payment, reply).await?;
        unit.save(None, PixCharge::new(payment)?).map(Applied::Done)
    }
}

impl CreatePixCharge {
    /// The charge as it looks before the network has answered.
    pub(crate) fn draft(self, meta: ResourceMeta, fee: Rate) -> Option<Resource> {
        let payment = Payment::open(NewPayment {
            meta: ResourceMeta { merchant: self.merchant, ..meta },
            // The split may yet be refused, so a draft does not show it.
            terms: &Terms { split: Vec::new(), ..self.payment.terms },
            fee,
            payer_secret: Uuid::nil(),
            card: None,
            processor_key: None,
        });
        Some(PixCharge::new(payment.ok()?).ok()?.into())
    }
}
