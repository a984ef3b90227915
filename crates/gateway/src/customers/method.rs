//! Storing a payment method, and attaching it to a customer or detaching it.

use async_trait::async_trait;
use umavez_domain::{Customer, Kind, MerchantChange, Refusal, Resource};
use uuid::Uuid;

use super::customer::lock_living;
use super::{GivenMethod, MethodSource};
use crate::run::{Applied, Execution, ProcessorUse, Subject, UseCase};
use crate::unit_of_work::UnitOfWork;
use crate::{Failure, Profile, Purchase, Target};

/// Stores a new method or changes a stored one.
pub struct SavePaymentMethod {
    pub method: MethodSource,
    pub merchant: MerchantChange,
    pub attachment: Attachment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attachment {
    Keep,
    /// To the customer with this id.
    Attach(Uuid),
    Detach,
}

#[async_trait]
impl UseCase for SavePaymentMethod {
    type ProcessorReply = GivenMethod;

    fn subject(&self) -> Subject {
        match self.method {
            MethodSource::Stored(id) => Subject::Stored(Target { kind: Kind::PaymentMethod, id }),
            MethodSource::New(_) => Subject::New(Kind::PaymentMethod),
        }
    }

    fn references(&self) -> Vec<Target> {
        match self.attachment {
            Attachment::Attach(id) => vec![Target { kind: Kind::Customer, id }],
            Attachment::Keep | Attachment::Detach => Vec::new(),
        }
    }

    fn purchase(&self, _: &dyn Profile, _: &[Resource]) -> Option<Purchase> {
        None
    }

    fn processor_use(&self) -> ProcessorUse {
        ProcessorUse::NoDecision
    }

    async fn ask_processor(&self, run: &mut Execution<'_>) -> Result<GivenMethod, Failure> {
        let given = self.method.vault(run, run.id).await?;
        if let Attachment::Attach(_) = self.attachment {
            given.verify(run).await?;
        }
        Ok(given)
    }

    async fn apply(
        &self,
        run: &Execution<'_>,
        unit: &mut UnitOfWork<'_>,
        given: GivenMethod,
    ) -> Result<Applied, Failure> {
        // A customer is locked before its method. A method never moves from one customer to another.
        let customer: Option<Customer> = match (self.attachment, run.referenced.first()) {
            (Attachment::Attach(id), _) => Some(lock_living(unit, id).await?),
            (Attachment::Detach, Some(Resource::PaymentMethod(method))) => Some(
                unit.writes.lock(method.customer_id().ok_or(Refusal::MethodNotAttached)?).await?,
            ),
            _ => None,
        };
        let (before, mut method) = given.lock(unit).await?;
        method.meta.merchant.change(&self.merchant)?;
        match self.attachment {
            Attachment::Keep => {}
            Attachment::Attach(customer_id) => method.attach(customer_id, run.account.now)?,
            Attachment::Detach => method.detach()?,
        }
        if let (Attachment::Detach, Some(mut customer)) = (self.attachment, customer)
            && customer.default_method_id() == Some(method.meta.id)
        {
            let before = customer.clone().into();
            customer.clear_default_method();
            unit.save(Some(&before), customer)?;
        }
        unit.save(before.as_ref(), method).map(Applied::Done)
    }
}
