//! Locking a resource in order to change it.
//!
//! Lock order: payout, charge, payment, customer, payment method, 3DS session. Locking a transaction
//! locks its charge first.

use umavez_domain::{Kind, Noun, Resource};
use uuid::Uuid;

use crate::store::with_timeout;
use crate::tables::table_of;
use crate::{PendingWrites, Result, StoreError};

impl PendingWrites<'_> {
    /// Returns the resource as the last holder of its lock left it.
    pub async fn lock<N: Noun + TryFrom<Resource>>(&mut self, id: Uuid) -> Result<N> {
        let wrong = |_| StoreError::Failed(format!("{id} is not the {} expected", N::KIND.noun()));
        self.lock_resource(N::KIND, id).await?.try_into().map_err(wrong)
    }

    /// Locks a payment of any kind.
    pub async fn lock_payment(&mut self, id: Uuid) -> Result<Resource> {
        self.lock_resource(Kind::PAYMENTS[0], id).await
    }

    /// Locks a payout of any kind.
    pub async fn lock_payout(&mut self, id: Uuid) -> Result<Resource> {
        self.lock_resource(Kind::PAYOUTS[0], id).await
    }

    /// Locks whatever has this id in the table of `kind`.
    pub async fn lock_resource(&mut self, kind: Kind, id: Uuid) -> Result<Resource> {
        let account_id = self.account.id;
        let found = with_timeout(table_of(kind).lock(self.connection().await?, account_id, id));
        // The caller has read the resource before, and only a reset removes one.
        found.await?.and_then(|owned| owned.by(account_id)).ok_or(StoreError::AccountGone)
    }
}
