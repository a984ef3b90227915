//! Making, changing and deleting a customer.

use async_trait::async_trait;
use umavez_domain::{Customer, Kind, MerchantChange, MerchantFields, Resource};
use uuid::Uuid;

use super::{GivenMethod, MethodSource};
use crate::run::{Applied, Execution, ProcessorUse, Subject, UseCase};
use crate::unit_of_work::UnitOfWork;
use crate::{Failure, Profile, Purchase, Target};

/// Makes a customer if there is no `id`, and changes it.
pub struct SaveCustomer {
    pub id: Option<Uuid>,
    pub change: CustomerChange,
}

/// `None` leaves a field as it is, and `Some(None)` clears it.
#[derive(Clone, Default)]
pub struct CustomerChange {
    /// Only its description, metadata and details are kept.
    pub merchant: MerchantChange,
    pub email: Option<Option<String>>,
    pub attach: Option<MethodSource>,
    pub default_method: DefaultMethod,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DefaultMethod {
    #[default]
    Keep,
    Clear,
    /// It must be attached to the customer.
    Stored(Uuid),
    /// The one that this same change attaches.
    Attached,
}

#[async_trait]
impl UseCase for SaveCustomer {
    type ProcessorReply = Option<GivenMethod>;

    fn subject(&self) -> Subject {
        let kind = Kind::Customer;
        self.id.map_or(Subject::New(kind), |id| Subject::Stored(Target { kind, id }))
    }

    fn references(&self) -> Vec<Target> {
        let default_id = if let DefaultMethod::Stored(id) = self.change.default_method {
            Some(id)
        } else {
            None
        };
        [
            MethodSource::references(self.change.attach.as_ref()),
            Target::of(Kind::PaymentMethod, default_id),
        ]
        .concat()
    }

    fn purchase(&self, _: &dyn Profile, _: &[Resource]) -> Option<Purchase> {
        None
    }

    fn processor_use(&self) -> ProcessorUse {
        ProcessorUse::NoDecision
    }

    async fn ask_processor(&self, run: &mut Execution<'_>) -> Result<Option<GivenMethod>, Failure> {
        let given = GivenMethod::of(self.change.attach.as_ref(), run).await?;
        if let Some(method) = &given {
            method.verify(run).await?;
        }
        Ok(given)
    }

    async fn apply(
        &self,
        run: &Execution<'_>,
        unit: &mut UnitOfWork<'_>,
        given: Option<GivenMethod>,
    ) -> Result<Applied, Failure> {
        let stored = match self.id {
            Some(id) => Some(lock_living(unit, id).await?),
            None => None,
        };
        let mut customer =
            stored.clone().unwrap_or_else(|| Customer::open(run.meta(&MerchantFields::default())));
        customer.meta.merchant.change(&self.change.merchant)?;
        customer.email = self.change.email.clone().unwrap_or(customer.email);

        let attached_id = given.as_ref().map(GivenMethod::id);
        let default_id = match self.change.default_method {
            DefaultMethod::Keep => None,
            DefaultMethod::Stored(id) => Some(id),
            DefaultMethod::Attached if attached_id.is_some() => attached_id,
            DefaultMethod::Clear | DefaultMethod::Attached => {
                customer.clear_default_method();
                None
            }
        };
        if let Some(id) = default_id.filter(|id| Some(*id) != attached_id) {
            customer.set_default_method(&unit.writes.lock(id).await?)?;
        }
        if let Some(given) = given {
            let (before, mut method) = given.lock(unit).await?;
            method.attach(customer.meta.id, run.account.now)?;
            if default_id == attached_id {
                customer.set_default_method(&method)?;
            }
            unit.save(before.as_ref(), method)?;
        }
        unit.save(stored.map(Resource::from).as_ref(), customer).map(Applied::Done)
    }
}

pub struct DeleteCustomer {
    pub id: Uuid,
}

#[async_trait]
impl UseCase for DeleteCustomer {
    type ProcessorReply = ();

    fn subject(&self) -> Subject {
        Subject::Stored(Target { kind: Kind::Customer, id: self.id })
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
        _: &Execution<'_>,
        unit: &mut UnitOfWork<'_>,
        (): (),
    ) -> Result<Applied, Failure> {
        let mut customer = lock_living(unit, self.id).await?;
        let before = customer.clone().into();
        customer.delete();
        unit.save(Some(&before), customer).map(Applied::Done)
    }
}

/// A customer that was deleted since it was read is not found.
pub(super) async fn lock_living(unit: &mut UnitOfWork<'_>, id: Uuid) -> Result<Customer, Failure> {
    let customer: Customer = unit.writes.lock(id).await?;
    if customer.is_deleted() { Err(Failure::not_found("customer")) } else { Ok(customer) }
}
