//! Gathers what belongs with a few requests: their keys' other requests, their operations, and the
//! other operations of the same name.

use std::collections::{BTreeMap, BTreeSet};

use umavez_domain::Resource;
use umavez_postgres::RequestSelectors;
use uuid::Uuid;

use super::findings::{self, JournalWindow};
use super::grouping::{self, PurchaseHistory};
use crate::{Account, Failure, Gateway, JournalEntry};

pub struct HistoryLoader<'a> {
    gateway: &'a Gateway,
    account: &'a Account,
    requests: BTreeMap<Uuid, JournalEntry>,
    /// A charge's transactions are here by themselves too.
    operations: BTreeMap<Uuid, Resource>,
}

impl<'a> HistoryLoader<'a> {
    pub fn new(gateway: &'a Gateway, account: &'a Account) -> Self {
        Self { gateway, account, requests: BTreeMap::new(), operations: BTreeMap::new() }
    }

    pub async fn read_window(
        &self,
        at: Uuid,
        older: u16,
        newer: u16,
    ) -> Result<JournalWindow, Failure> {
        let store = &self.gateway.store;
        let mut requests = store.requests_around(self.account.id, at, older, newer).await?;
        requests.sort_unstable_by_key(|entry| entry.id);
        let is_newest = requests.iter().filter(|entry| entry.id >= at).count() < newer.into();
        Ok(JournalWindow { requests, is_newest })
    }

    pub async fn load_related(
        &mut self,
        seeds: Vec<JournalEntry>,
        operation_ids: Vec<Uuid>,
    ) -> Result<(), Failure> {
        self.add_operations(seeds.iter().flat_map(operations_of).chain(operation_ids)).await?;
        self.requests.extend(seeds.into_iter().map(|entry| (entry.id, entry)));
        self.add_same_named().await?;
        let makers = self.operations.values().map(|operation| operation.head().request_id);
        let firsts = self.requests.values().filter_map(|entry| entry.first_request_id);
        let unread = makers.chain(firsts).filter(|id| !self.requests.contains_key(id));
        let selectors = RequestSelectors {
            request_ids: distinct(unread),
            operation_ids: self.operations.keys().copied().collect(),
            ..RequestSelectors::default()
        };
        self.add_requests(&selectors).await?;
        let keys = distinct(self.requests.values().filter_map(|entry| entry.key.clone()));
        self.add_requests(&RequestSelectors { keys, ..RequestSelectors::default() }).await
    }

    /// The request that began the latest attempt to pay, or else the latest of any kind.
    pub fn newest_purchase(&self) -> Option<Uuid> {
        let is_attempt =
            |entry: &&JournalEntry| entry.purchase.is_some() && entry.first_request_id.is_none();
        let newest = self.requests.values().rev().find(is_attempt);
        newest.or(self.requests.values().next_back()).map(|entry| entry.id)
    }

    /// The histories that hold these requests or operations, in their order.
    pub async fn histories(
        mut self,
        window: JournalWindow,
        seeds: &[Uuid],
    ) -> Result<Vec<PurchaseHistory>, Failure> {
        let mentioned = self.requests.values().chain(&window.requests).flat_map(operations_of);
        self.add_operations(distinct(mentioned)).await?;
        let ids = Vec::from_iter(self.operations.keys().copied());
        let events = self.gateway.store.events_of(self.account.id, &ids).await?;
        let operations = Vec::from_iter(self.operations.into_values());
        let findings =
            findings::find(self.gateway, &window, self.requests.values(), &operations, &events);
        for entry in window.requests {
            self.requests.entry(entry.id).or_insert(entry);
        }
        let requests = self.requests.into_values().collect();
        Ok(grouping::by_purchase(PurchaseHistory { requests, operations, events, findings }, seeds))
    }

    async fn add_operations(&mut self, ids: impl IntoIterator<Item = Uuid>) -> Result<(), Failure> {
        let unread = distinct(ids.into_iter().filter(|id| !self.operations.contains_key(id)));
        let found = self.gateway.store.families(self.account.id, &unread).await?;
        for operation in found {
            if let Resource::Charge(charge) = &operation {
                let parts = charge.transactions.iter();
                self.operations
                    .extend(parts.map(|part| (part.payment.head.id, part.clone().into())));
            }
            self.operations.insert(operation.id(), operation);
        }
        Ok(())
    }

    async fn add_same_named(&mut self) -> Result<(), Failure> {
        let gateway = self.gateway;
        let asked =
            self.requests.values().filter_map(|entry| entry.purchase.as_ref()?.identity.clone());
        let made = self.operations.values().map(Resource::head).filter_map(|head| {
            Some(gateway.identity(&head.profile, head.order.reference.as_ref()?).to_owned())
        });
        let names = distinct(asked.chain(made));
        let named = gateway.store.by_reference_prefix(self.account.id, &names).await?;
        let same_named = named.iter().filter(|each| {
            names.iter().any(|name| name == gateway.identity(&each.profile, &each.reference))
        });
        self.add_operations(distinct(same_named.map(|each| each.id))).await
    }

    async fn add_requests(&mut self, selectors: &RequestSelectors) -> Result<(), Failure> {
        let found = self.gateway.store.requests_by(self.account.id, selectors).await?;
        self.requests.extend(found.into_iter().map(|entry| (entry.id, entry)));
        Ok(())
    }
}

/// The operation that it made or read, and the one that it pays or refunds.
pub fn operations_of(entry: &JournalEntry) -> impl Iterator<Item = Uuid> + use<> {
    let target_id = entry.purchase.as_ref().and_then(|purchase| purchase.target_id);
    entry.operation_id.into_iter().chain(target_id)
}

fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    BTreeSet::from_iter(items).into_iter().collect()
}
