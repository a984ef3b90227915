//! A stored way to pay. It pays once, unless it is attached to a customer.
//!
//! ```text
//! Unused ── attach ──────────────> Attached ── detach ──> Detached
//!    └───── pay ──> Spent ── keep ────┘
//! ```

use chrono::{DateTime, Utc};
use uuid::Uuid;

use crate::noun::link_to;
use crate::{
    Kind, Link, Method, Noun, Refusal, ResourceMeta, ResourceState, UsedMethod, VaultedCard,
};

#[derive(Clone, Debug, PartialEq)]
pub struct PaymentMethod {
    pub meta: ResourceMeta,
    pub details: MethodDetails,
    state: MethodState,
    /// When it can no longer be used, if it is still unused.
    pub expires_at: Option<DateTime<Utc>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MethodDetails {
    Card(VaultedCard),
    Pix,
    Boleto,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MethodState {
    Unused,
    Attached { customer_id: Uuid },
    Spent,
    Detached,
}

impl PaymentMethod {
    pub fn open(
        meta: ResourceMeta,
        details: MethodDetails,
        expires_at: Option<DateTime<Utc>>,
    ) -> Self {
        Self::restore(meta, details, expires_at, MethodState::Unused)
    }

    /// A method as it was stored.
    pub fn restore(
        meta: ResourceMeta,
        details: MethodDetails,
        expires_at: Option<DateTime<Utc>>,
        state: MethodState,
    ) -> Self {
        Self { meta, details, state, expires_at }
    }

    pub fn method_state(&self) -> MethodState {
        self.state
    }

    /// Whether it can pay for, or be attached to, this customer.
    pub fn check_usable(&self, customer: Option<Uuid>, now: DateTime<Utc>) -> Result<(), Refusal> {
        match self.state {
            MethodState::Spent | MethodState::Detached => Err(Refusal::MethodSpent),
            MethodState::Unused if self.expires_at.is_some_and(|at| now >= at) => {
                Err(Refusal::MethodExpired)
            }
            MethodState::Attached { customer_id } if Some(customer_id) != customer => {
                Err(Refusal::MethodOfAnotherCustomer)
            }
            MethodState::Unused | MethodState::Attached { .. } => Ok(()),
        }
    }

    /// An attempt spends it even if that is declined.
    pub fn pay(
        &mut self,
        customer: Option<Uuid>,
        now: DateTime<Utc>,
    ) -> Result<UsedMethod, Refusal> {
        self.check_usable(customer, now)?;
        if self.state == MethodState::Unused {
            self.state = MethodState::Spent;
        }
        Ok(UsedMethod { id: self.meta.id, details: self.meta.merchant.details.clone() })
    }

    pub fn attach(&mut self, customer_id: Uuid, now: DateTime<Utc>) -> Result<(), Refusal> {
        self.check_usable(Some(customer_id), now)?;
        self.state = MethodState::Attached { customer_id };
        Ok(())
    }

    /// The attempt that spent it was approved, and was to save it for this customer. One that is or
    /// was attached stays as it is.
    pub fn keep_for(&mut self, customer_id: Uuid) {
        if self.state == MethodState::Spent {
            self.state = MethodState::Attached { customer_id };
        }
    }

    pub fn detach(&mut self) -> Result<(), Refusal> {
        self.customer_id().ok_or(Refusal::MethodNotAttached)?;
        self.state = MethodState::Detached;
        Ok(())
    }

    pub fn customer_id(&self) -> Option<Uuid> {
        match self.state {
            MethodState::Attached { customer_id } => Some(customer_id),
            MethodState::Unused | MethodState::Spent | MethodState::Detached => None,
        }
    }

    pub fn card(&self) -> Option<&VaultedCard> {
        match &self.details {
            MethodDetails::Card(card) => Some(card),
            MethodDetails::Pix | MethodDetails::Boleto => None,
        }
    }

    pub fn method(&self) -> Method {
        match self.details {
            MethodDetails::Card(_) => Method::CreditCard,
            MethodDetails::Pix => Method::Pix,
            MethodDetails::Boleto => Method::Boleto,
        }
    }

    #[cfg(test)]
    pub(crate) fn example() -> Self {
        Self::open(ResourceMeta::example(), MethodDetails::Pix, None)
    }
}

impl Noun for PaymentMethod {
    const KIND: Kind = Kind::PaymentMethod;

    fn state(&self) -> ResourceState<'_> {
        ResourceState::Record { meta: &self.meta, is_deleted: false }
    }

    fn links(&self) -> Vec<Link> {
        link_to(self.customer_id(), &[Kind::Customer])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_pays_once_unless_it_is_attached_and_then_only_for_its_customer() {
        let (mut alone, mut attached) = (PaymentMethod::example(), PaymentMethod::example());
        let (now, customer) = (alone.meta.created_at, Uuid::new_v4());
        alone.pay(None, now).unwrap();
        assert_eq!(alone.pay(None, now), Err(Refusal::MethodSpent));
        assert_eq!(alone.attach(customer, now), Err(Refusal::MethodSpent));

        attached.attach(customer, now).unwrap();
        attached.pay(Some(customer), now).unwrap();
        attached.pay(Some(customer), now).unwrap();
        assert_eq!(attached.pay(None, now), Err(Refusal::MethodOfAnotherCustomer));
        attached.detach().unwrap();
        assert_eq!(attached.pay(Some(customer), now), Err(Refusal::MethodSpent));
        assert_eq!(attached.detach(), Err(Refusal::MethodNotAttached));
    }

    #[test]
    fn an_unused_one_expires() {
        let now = ResourceMeta::example().created_at;
        let mut method = PaymentMethod { expires_at: Some(now), ..PaymentMethod::example() };
        assert_eq!(method.pay(None, now), Err(Refusal::MethodExpired));
    }
}
