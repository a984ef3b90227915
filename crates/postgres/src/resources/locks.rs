//! Locking a resource in order to change it. Each returns it as the last holder of its lock left it.
//!
//! Lock order: payout, charge, payment, customer, payment method, 3DS session. A transaction is changed only under its
//! charge's lock, since the charge's status follows from it.

use umavez_domain::{Charge, Customer, PaymentMethod, Resource, ThreeDsSession};
use uuid::Uuid;

use super::{Budget, Owned, cards, charges, customers, payment_methods, payments, payouts};
use crate::store::with_timeout;
use crate::{PendingWrites, Result, StoreError};

impl PendingWrites<'_> {
    /// It takes two statements, because only a later one sees the transactions that the last holder added.
    pub async fn lock_charge(&mut self, id: Uuid) -> Result<Charge> {
        with_timeout(charges::lock(self.connection().await?, id)).await?;
        self.read_charge(id).await
    }

    /// Reads a charge that is already locked.
    pub async fn read_charge(&mut self, id: Uuid) -> Result<Charge> {
        let (connection, budget) = (self.connection().await?, &mut Budget::unlimited());
        let found = with_timeout(charges::read(connection, &[id], budget)).await?;
        self.only(found)
    }

    /// Locks a transaction's charge too.
    pub async fn lock_payment(&mut self, id: Uuid) -> Result<Resource> {
        with_timeout(charges::lock_parent(self.connection().await?, id)).await?;
        let found = with_timeout(payments::lock(self.connection().await?, id)).await?;
        self.only(found)
    }

    pub async fn lock_payout(&mut self, id: Uuid) -> Result<Resource> {
        let found = with_timeout(payouts::lock(self.connection().await?, id)).await?;
        self.only(found)
    }

    pub async fn lock_customer(&mut self, id: Uuid) -> Result<Customer> {
        let found = with_timeout(customers::lock(self.connection().await?, id)).await?;
        self.only(found)
    }

    pub async fn lock_payment_method(&mut self, id: Uuid) -> Result<PaymentMethod> {
        let found = with_timeout(payment_methods::lock(self.connection().await?, id)).await?;
        self.only(found)
    }

    pub async fn lock_three_ds_session(&mut self, id: Uuid) -> Result<ThreeDsSession> {
        let account_id = self.account.id;
        let found =
            with_timeout(cards::lock_session(self.connection().await?, account_id, id)).await?;
        self.only(found)
    }

    /// The caller has read the resource before, and only a reset removes one.
    fn only<T: TryFrom<Resource>>(&self, mut found: Vec<Owned>) -> Result<T> {
        let resource = found.pop().and_then(|owned| owned.by(self.account.id));
        resource.and_then(|resource| resource.try_into().ok()).ok_or(StoreError::AccountGone)
    }
}
