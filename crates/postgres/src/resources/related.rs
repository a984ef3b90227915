//! All that some resources link to, for an answer that shows it inside them.
//!
//! Links lead from a refund to its payment, from a transaction to its charge, from an operation to
//! its customer and method, and from a payment to its refunds. None leads from a customer to an
//! operation, so the search ends within a few rounds.

use std::collections::HashSet;

use sqlx::PgConnection;
use umavez_domain::Resource;
use uuid::Uuid;

use super::{Lookup, payouts};
use crate::batch::Batched;
use crate::store::with_timeout;
use crate::{PendingWrites, Result, Store};

/// A payment's older refunds are left to its list.
const MAX_REFUNDS_SHOWN: i64 = 100;

impl Store {
    /// `known` and all that it links to. A charge's transactions are also there on their own.
    pub async fn related(&self, account_id: Uuid, known: Vec<Resource>) -> Result<Vec<Resource>> {
        with_timeout(async { follow(&mut *self.pool.acquire().await?, account_id, known).await })
            .await
    }
}

impl PendingWrites<'_> {
    /// As [`Store::related`], under this unit's locks. The first of `known` with an id stands for it.
    pub async fn related(&mut self, known: Vec<Resource>) -> Result<Vec<Resource>> {
        let account_id = self.account.id;
        with_timeout(follow(self.connection().await?, account_id, known)).await
    }
}

async fn follow(
    connection: &mut PgConnection,
    account_id: Uuid,
    mut newest: Vec<Resource>,
) -> sqlx::Result<Vec<Resource>> {
    let (mut all, mut seen) = (Vec::new(), HashSet::new());
    while !newest.is_empty() {
        let transactions = Vec::from_iter(newest.iter().flat_map(transactions_of));
        newest.extend(transactions);
        newest.retain(|resource| seen.insert(resource.id()));

        let links = newest.iter().flat_map(Resource::links).filter(|(id, _)| !seen.contains(id));
        let lookups = links.map(|(id, kinds)| Lookup { account_id, id, kinds: kinds.into() });
        let lookups = Vec::from_iter(lookups);
        let paid = newest.iter().filter_map(Resource::payment).filter(|each| each.paid().is_some());
        let paid_ids = Vec::from_iter(paid.map(|payment| payment.head.id));
        all.append(&mut newest);

        newest.extend(Lookup::run(&lookups, connection).await?.into_iter().flatten());
        if !paid_ids.is_empty() {
            let refunds =
                payouts::read_refunds_of(connection, &paid_ids, MAX_REFUNDS_SHOWN).await?;
            newest.extend(refunds.into_iter().filter_map(|refund| refund.by(account_id)));
        }
    }
    Ok(all)
}

fn transactions_of(resource: &Resource) -> Vec<Resource> {
    match resource {
        Resource::Charge(charge) => charge.transactions.iter().cloned().map(Into::into).collect(),
        _ => Vec::new(),
    }
}
