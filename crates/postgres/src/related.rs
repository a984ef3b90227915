//! All that some resources link to, for an answer that shows it inside them.
//!
//! Links lead from a refund to its payment, from a transaction to its charge, from an operation to
//! its customer and method, and from a payment to its refunds. None leads from a customer to an
//! operation, so the search ends within a few rounds.

use std::collections::{HashMap, HashSet};

use sqlx::PgConnection;
use umavez_domain::Resource;
use uuid::Uuid;

use crate::lookups::Lookup;
use crate::store::with_timeout;
use crate::tables::{Budget, payouts};
use crate::{PendingWrites, Result, Store, StoreError};

/// A payment's older refunds are left to its list.
const MAX_REFUNDS_SHOWN: usize = 100;

#[derive(Default)]
pub struct Related {
    pub resources: Vec<Resource>,
    /// For each payment that may have more refunds than `resources` holds, how many more.
    pub older_refunds: Vec<(Uuid, usize)>,
}

impl Store {
    /// `known` and all that it links to. A charge's transactions are also there on their own.
    ///
    /// Fails with [`StoreError::PageTooLarge`] if it would take too much memory.
    pub async fn related(&self, account_id: Uuid, known: Vec<Resource>) -> Result<Related> {
        let mut budget = Budget::for_page(known.len());
        let read = async {
            follow(&mut *self.pool.acquire().await?, account_id, known, &mut budget).await
        };
        let related = with_timeout(read).await?;
        if budget.is_exceeded() { Err(StoreError::PageTooLarge) } else { Ok(related) }
    }
}

impl PendingWrites<'_> {
    /// What this unit has saved, `others`, and all that those link to, as the commit will leave them.
    pub async fn related(&mut self, others: &[Resource]) -> Result<Related> {
        let known = [&self.changes.resources, others].concat();
        let (account_id, budget) = (self.account.id, &mut Budget::unlimited());
        with_timeout(follow(self.connection().await?, account_id, known, budget)).await
    }
}

async fn follow(
    connection: &mut PgConnection,
    account_id: Uuid,
    mut newest: Vec<Resource>,
    budget: &mut Budget,
) -> sqlx::Result<Related> {
    let (mut all, mut seen) = (Vec::new(), HashSet::new());
    while !newest.is_empty() && !budget.is_exceeded() {
        let transactions = newest.iter().flat_map(Resource::transactions).cloned();
        newest.extend(Vec::from_iter(transactions.map(Resource::from)));
        newest.retain(|resource| seen.insert(resource.id()));

        let links = newest.iter().flat_map(Resource::links).filter(|(id, _)| !seen.contains(id));
        // Many may link to one, which is read once.
        let links = HashMap::<_, _>::from_iter(links).into_iter();
        let lookups = links.map(|(id, kinds)| Lookup { account_id, id, kinds: kinds.into() });
        let lookups = Vec::from_iter(lookups);
        let paid = newest.iter().filter_map(Resource::payment).filter(|each| each.paid().is_some());
        let paid_ids = Vec::from_iter(paid.map(|payment| payment.meta.id));
        all.append(&mut newest);

        newest.extend(Lookup::read(&lookups, connection, budget).await?.into_iter().flatten());
        if !paid_ids.is_empty() {
            let limit = MAX_REFUNDS_SHOWN as i64;
            let refunds = payouts::read_refunds_of(connection, &paid_ids, limit, budget).await?;
            newest.extend(refunds.into_iter().filter_map(|refund| refund.by(account_id)));
        }
    }
    Ok(Related { older_refunds: count_older_refunds(connection, &all).await?, resources: all })
}

async fn count_older_refunds(
    connection: &mut PgConnection,
    resources: &[Resource],
) -> sqlx::Result<Vec<(Uuid, usize)>> {
    let mut ids_by_payment: HashMap<Uuid, Vec<Uuid>> = HashMap::new();
    for resource in resources {
        if let Resource::Refund(refund) = resource {
            ids_by_payment.entry(refund.payment_id).or_default().push(resource.id());
        }
    }
    ids_by_payment.retain(|_, ids| ids.len() >= MAX_REFUNDS_SHOWN);
    let mut counts = Vec::new();
    for (payment_id, ids) in ids_by_payment {
        let count = payouts::count_other_refunds(connection, payment_id, &ids).await?;
        counts.push((payment_id, count as usize));
    }
    Ok(counts)
}
