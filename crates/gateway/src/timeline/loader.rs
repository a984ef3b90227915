//! Gathers what belongs with a few requests or operations: their keys' other requests, their
//! operations, the others of the same name, and those that the verdict ties to them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use umavez_domain::Resource;
use umavez_postgres::{MAX_RELATED_ROWS, RequestSelectors};
use uuid::Uuid;

use super::Timeline;
use super::grouping::{self, PurchaseHistory};
use crate::{Account, Failure, Gateway, JournalEntry, Page};

pub struct HistoryLoader<'a> {
    gateway: &'a Arc<Gateway>,
    account: &'a Account,
    requests: BTreeMap<Uuid, JournalEntry>,
    /// A charge's transactions are here by themselves too.
    operations: BTreeMap<Uuid, Resource>,
}

impl<'a> HistoryLoader<'a> {
    pub fn new(gateway: &'a Arc<Gateway>, account: &'a Account) -> Self {
        Self { gateway, account, requests: BTreeMap::new(), operations: BTreeMap::new() }
    }

    /// The histories that hold these requests and operations, the newest of those first.
    pub async fn load(
        mut self,
        requests: Vec<JournalEntry>,
        operation_ids: Vec<Uuid>,
    ) -> Result<Timeline, Failure> {
        let (gateway, account) = (self.gateway, self.account);
        let mut seeds =
            distinct(requests.iter().map(|entry| entry.id).chain(operation_ids.clone()));
        seeds.reverse();
        // It comes first, so that every request that it names is already in the journal.
        let judgement = gateway.judgement(account).await?;
        self.requests.extend(requests.into_iter().map(|entry| (entry.id, entry)));
        self.add_related(operation_ids).await?;

        let mut flags = gateway.flags_on(account, &judgement, &self.request_ids()).await?;
        let is_loaded = |id: &Uuid| self.requests.contains_key(id);
        let ties = flags.iter().map(|flag| &flag.finding).filter(|finding| {
            grouping::joins_requests(finding.rule) && finding.request_ids.iter().any(is_loaded)
        });
        let tied = ties.flat_map(|finding| &finding.request_ids).filter(|id| !is_loaded(id));
        let request_ids = distinct(tied.copied());
        if !request_ids.is_empty() {
            self.add_requests(&RequestSelectors { request_ids, ..Default::default() }).await?;
            self.add_related(Vec::new()).await?;
            flags = gateway.flags_on(account, &judgement, &self.request_ids()).await?;
        }

        let operation_ids = Vec::from_iter(self.operations.keys().copied());
        let requests = Vec::from_iter(self.requests.into_values());
        let all = PurchaseHistory {
            events: gateway.store.events_of(account.id, &operation_ids).await?,
            holds: gateway.holds_of_requests(account, &requests).await?,
            operations: self.operations.into_values().collect(),
            is_partial: false,
            requests,
            flags,
        };
        let mut histories = grouping::by_purchase(all, &seeds);
        for history in &mut histories {
            history.is_partial = history.requests.len() >= MAX_RELATED_ROWS.into();
        }
        Ok(Timeline {
            page: Page { items: histories, next_cursor: None },
            coverage: judgement.coverage,
        })
    }

    /// With those that made the operations, which the journal may have dropped.
    fn request_ids(&self) -> Vec<Uuid> {
        let makers = self.operations.values().map(|operation| operation.meta().request_id);
        distinct(self.requests.keys().copied().chain(makers))
    }

    async fn add_related(&mut self, operation_ids: Vec<Uuid>) -> Result<(), Failure> {
        self.add_operations(operation_ids).await?;
        let names = self.add_same_named().await?;
        let makers = self.operations.values().map(|operation| operation.meta().request_id);
        let firsts = self.requests.values().filter_map(|entry| entry.first_request_id);
        let unread = makers.chain(firsts).filter(|id| !self.requests.contains_key(id));
        let selectors = RequestSelectors {
            request_ids: distinct(unread),
            operation_ids: self.operations.keys().copied().collect(),
            names,
            ..RequestSelectors::default()
        };
        self.add_requests(&selectors).await?;
        let keys = distinct(self.requests.values().filter_map(|entry| entry.key.clone()));
        self.add_requests(&RequestSelectors { keys, ..RequestSelectors::default() }).await?;
        self.add_operations(Vec::new()).await
    }

    /// Adds these, and those that the requests mention.
    async fn add_operations(&mut self, ids: Vec<Uuid>) -> Result<(), Failure> {
        let wanted = self.requests.values().flat_map(operations_of).chain(ids);
        let unread = distinct(wanted.filter(|id| !self.operations.contains_key(id)));
        if unread.is_empty() {
            return Ok(());
        }
        for operation in self.gateway.store.families(self.account.id, &unread).await? {
            let parts = operation.transactions().iter();
            self.operations.extend(parts.map(|part| (part.payment.meta.id, part.clone().into())));
            self.operations.insert(operation.id(), operation);
        }
        Ok(())
    }

    /// Returns the names.
    async fn add_same_named(&mut self) -> Result<Vec<String>, Failure> {
        let gateway = self.gateway;
        let asked = self.requests.values().filter_map(|entry| entry.order_name().map(String::from));
        let made = self.operations.values().map(Resource::meta).filter_map(|meta| {
            Some(gateway.identity(&meta.profile, meta.merchant.reference.as_ref()?).to_owned())
        });
        let names = distinct(asked.chain(made));
        let named = gateway.store.by_reference(self.account.id, &names).await?;
        let same_named = named.iter().filter(|each| {
            names.iter().any(|name| name == gateway.identity(&each.profile, &each.reference))
        });
        self.add_operations(distinct(same_named.map(|each| each.id))).await?;
        Ok(names)
    }

    async fn add_requests(&mut self, selectors: &RequestSelectors) -> Result<(), Failure> {
        let found = self.gateway.store.requests_by(self.account.id, selectors).await?;
        self.requests.extend(found.into_iter().map(|entry| (entry.id, entry)));
        Ok(())
    }
}

/// The operation that it made or read, and the one that it was aimed at.
pub fn operations_of(entry: &JournalEntry) -> impl Iterator<Item = Uuid> + use<> {
    let target_id = entry.purchase.as_ref().and_then(|purchase| purchase.target_id);
    entry.operation_id.into_iter().chain(target_id).chain(entry.target_id)
}

fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    BTreeSet::from_iter(items).into_iter().collect()
}
