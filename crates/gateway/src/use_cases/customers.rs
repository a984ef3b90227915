//! Customers, and the payment methods that are stored for them or on their own.

use umavez_domain::{Customer, Order, OrderChange, PaymentMethod, Refusal, Resource};
use uuid::Uuid;

use super::{Execution, ProcessorResult};
use crate::unit_of_work::UnitOfWork;
use crate::{Attachment, CustomerChange, DefaultMethod, Failure, MethodSource};

/// A method to change, with what it was if it is stored.
type Method = (Option<Resource>, PaymentMethod);

impl Execution<'_> {
    pub(super) async fn save_customer(
        &self,
        unit: &mut UnitOfWork<'_>,
        id: Option<Uuid>,
        change: &CustomerChange,
        result: &ProcessorResult,
    ) -> Result<Resource, Failure> {
        let stored = match id {
            Some(id) => Some(unit.lock_living_customer(id).await?),
            None => None,
        };
        let mut customer =
            stored.clone().unwrap_or_else(|| Customer::open(self.head(&Order::default())));
        customer.head.order.change(&change.order)?;
        customer.email = change.email.clone().unwrap_or(customer.email);

        let attached_id = self.given_method_id(result);
        customer.default_method_id = match change.default_method {
            DefaultMethod::Keep => customer.default_method_id,
            DefaultMethod::Clear => None,
            DefaultMethod::Attached => attached_id,
            DefaultMethod::Stored(id) if Some(id) == attached_id => attached_id,
            DefaultMethod::Stored(id) => {
                let owner_id = unit.writes.lock_payment_method(id).await?.customer_id();
                owner_id.filter(|id| *id == customer.head.id).ok_or(Refusal::MethodNotAttached)?;
                Some(id)
            }
        };
        if let Some((before, mut method)) = self.given_method(unit, result).await? {
            method.attach(customer.head.id, self.account.now)?;
            unit.save(before.as_ref(), method)?;
        }
        unit.save(stored.map(Resource::from).as_ref(), customer)
    }

    /// `named` starts with the method as it was read, if it is stored.
    pub(super) async fn save_payment_method(
        &self,
        unit: &mut UnitOfWork<'_>,
        order: &OrderChange,
        attachment: Attachment,
        named: &[Resource],
        result: &ProcessorResult,
    ) -> Result<Resource, Failure> {
        // A customer is locked before its method. A method never moves from one to another.
        let customer = match (attachment, named.first()) {
            (Attachment::Attach(id), _) => Some(unit.lock_living_customer(id).await?),
            (Attachment::Detach, Some(Resource::PaymentMethod(method))) => {
                let id = method.customer_id().ok_or(Refusal::MethodNotAttached)?;
                Some(unit.writes.lock_customer(id).await?)
            }
            _ => None,
        };
        let given = self.given_method(unit, result).await?;
        let (before, mut method) = given.ok_or_else(Failure::internal)?;
        method.head.order.change(order)?;
        match attachment {
            Attachment::Keep => {}
            Attachment::Attach(customer_id) => method.attach(customer_id, self.account.now)?,
            Attachment::Detach => method.detach()?,
        }
        if let (Attachment::Detach, Some(customer)) = (attachment, customer)
            && customer.default_method_id == Some(method.head.id)
        {
            let changed = Customer { default_method_id: None, ..customer.clone() };
            unit.save(Some(&customer.into()), changed)?;
        }
        unit.save(before.as_ref(), method)
    }

    /// The method that the command brings or names.
    pub(super) fn given_method_id(&self, result: &ProcessorResult) -> Option<Uuid> {
        let stored_id = self.command.method_source().and_then(MethodSource::stored_id);
        stored_id.or(result.new_method.as_ref().map(|new| new.head.id))
    }

    pub(super) async fn given_method(
        &self,
        unit: &mut UnitOfWork<'_>,
        result: &ProcessorResult,
    ) -> Result<Option<Method>, Failure> {
        let Some(id) = self.given_method_id(result) else { return Ok(None) };
        unit.method(id, result).await.map(Some)
    }
}

impl UnitOfWork<'_> {
    pub(super) async fn delete_customer(&mut self, id: Uuid) -> Result<Resource, Failure> {
        let customer = self.lock_living_customer(id).await?;
        let deleted = Customer { is_deleted: true, ..customer.clone() };
        self.save(Some(&customer.into()), deleted)
    }

    /// The command's new method, or else a stored one, which it locks.
    pub(super) async fn method(
        &mut self,
        id: Uuid,
        result: &ProcessorResult,
    ) -> Result<Method, Failure> {
        if let Some(new) = result.new_method.as_ref().filter(|new| new.head.id == id) {
            return Ok((None, new.clone()));
        }
        let stored = self.writes.lock_payment_method(id).await?;
        Ok((Some(stored.clone().into()), stored))
    }

    async fn lock_living_customer(&mut self, id: Uuid) -> Result<Customer, Failure> {
        let customer = self.writes.lock_customer(id).await?;
        if customer.is_deleted { Err(Failure::not_found("customer")) } else { Ok(customer) }
    }
}
