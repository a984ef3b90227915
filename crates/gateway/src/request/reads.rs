//! Lookups and lists. A resource is visible only in the profile that made it.

use umavez_domain::{Currency, Kind, Resource};
use umavez_idempotency::Key;
use umavez_postgres::StoreError;
use uuid::Uuid;

use super::ActiveRequest;
use crate::journal::Explanation;
use crate::{Failure, Filter, Page, Paging, Route, Target};

impl ActiveRequest {
    pub async fn find(&mut self, kind: Kind, id: Uuid) -> Result<Resource, Failure> {
        self.log.entry.target_id = Some(id);
        self.begin_read().await?;
        self.note_search(&[kind], Some(id.to_string()));
        let found = self.visible(id, &[kind]).await?;
        self.found(found.ok_or_else(|| self.profile.not_found(Target { kind, id }, true))?).await
    }

    /// Finds an operation by its id or else by the key that `route` made it under. One that is
    /// still in flight is shown as a draft.
    pub async fn find_by_id_or_key(
        &mut self,
        kinds: &[Kind],
        id: Option<Uuid>,
        route: &Route,
        key: Option<Key>,
    ) -> Result<Resource, Failure> {
        self.log.entry.target_id = id;
        self.begin_read().await?;
        self.note_search(kinds, key.as_ref().map(Key::to_string).or(id.map(String::from)));
        let mut found = None;
        if let Some(id) = id {
            found = self.stored_or_in_flight(id, kinds).await?;
        }
        if let (None, Some(key), Some(policy)) = (&found, key, route.policy()) {
            self.log.entry.key = Some(key.to_string());
            let space = self.key_space(&policy, route, None);
            if let Some(stored) =
                self.gateway.store.key(&self.account, &space, key.as_str()).await?
            {
                found = self.stored_or_in_flight(stored.resource_id, kinds).await?;
            }
        }
        self.found(found.ok_or_else(|| Failure::not_found("transaction"))?).await
    }

    pub async fn list(
        &mut self,
        filter: &Filter<'_>,
        paging: Paging,
    ) -> Result<Page<Resource>, Failure> {
        self.begin_list(filter).await?;
        Ok(self.read_page(filter, paging).await?)
    }

    pub(super) async fn begin_list(&mut self, filter: &Filter<'_>) -> Result<(), Failure> {
        self.begin_read().await?;
        self.note_search(filter.kinds, filter.reference.map(str::to_owned));
        Ok(())
    }

    pub(super) async fn read_page(
        &mut self,
        filter: &Filter<'_>,
        paging: Paging,
    ) -> Result<Page<Resource>, StoreError> {
        let filter = Filter { profiles: &[self.profile.name()], ..*filter };
        let page = self.gateway.store.resources(self.account.id, &filter, paging).await?;
        self.load_related(&page.items).await?;
        self.has_result = true;
        Ok(page)
    }

    /// The total for a list that has just been read.
    pub async fn count(&self, filter: &Filter<'_>) -> Result<i64, Failure> {
        let filter = Filter { profiles: &[self.profile.name()], ..*filter };
        Ok(self.gateway.store.count_resources(self.account.id, &filter).await?)
    }

    pub(super) async fn load_related(&mut self, shown: &[Resource]) -> Result<(), StoreError> {
        if !self.expand.is_empty() {
            self.related = self.gateway.store.related(self.account.id, shown.into()).await?;
        }
        Ok(())
    }

    pub async fn available_cents(&mut self) -> Result<i64, Failure> {
        self.begin_read().await?;
        let available_cents = self.gateway.available_cents(&self.account).await?;
        self.has_result = true;
        Ok(available_cents)
    }

    pub async fn balances(&mut self) -> Result<Vec<(Currency, i64)>, Failure> {
        self.begin_read().await?;
        let balances = self.gateway.balances(&self.account).await?;
        self.has_result = true;
        Ok(balances)
    }

    /// Refuses the id of a list's owner that the account does not have.
    pub async fn require(&self, kind: Kind, id: Uuid) -> Result<Uuid, Failure> {
        let found = self.visible(id, &[kind]).await?.filter(|found| !found.is_deleted());
        found.map(|_| id).ok_or_else(|| self.profile.not_found(Target { kind, id }, true))
    }

    pub(super) async fn visible(
        &self,
        id: Uuid,
        kinds: &[Kind],
    ) -> Result<Option<Resource>, Failure> {
        Ok(self
            .gateway
            .store
            .resource(self.account.id, id, kinds)
            .await?
            .filter(|resource| self.sees(resource, kinds)))
    }

    fn sees(&self, resource: &Resource, kinds: &[Kind]) -> bool {
        resource.meta().profile == self.profile.name() && kinds.contains(&resource.kind())
    }

    async fn stored_or_in_flight(
        &self,
        id: Uuid,
        kinds: &[Kind],
    ) -> Result<Option<Resource>, Failure> {
        if let Some(resource) = self.visible(id, kinds).await? {
            return Ok(Some(resource));
        }
        match self.gateway.store.stored_request(&self.account, id).await? {
            Some(request) => {
                Ok(Some(self.draft(&request, id)?).filter(|draft| self.sees(draft, kinds)))
            }
            // It may have finished between the two reads.
            None => self.visible(id, kinds).await,
        }
    }

    async fn begin_read(&mut self) -> Result<(), Failure> {
        self.arrive().await?;
        self.log.say(Explanation::read());
        Ok(())
    }

    async fn found(&mut self, resource: Resource) -> Result<Resource, Failure> {
        self.load_related(std::slice::from_ref(&resource)).await?;
        self.log.entry.operation_id = Some(resource.id());
        self.has_result = true;
        Ok(resource)
    }
}
