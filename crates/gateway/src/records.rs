//! Reading what an account has on record, across profiles.

use umavez_domain::{Currency, Kind, Resource, Status};
use uuid::Uuid;

use crate::{
    Account, Audit, Bodies, Decision, Event, Failure, Filter, Gateway, JournalEntry, JournalFilter,
    Journalled, LedgerEntry, Page, Paging, Profile,
};

type StatusFilter<'a> = dyn Fn(&dyn Profile, Kind, Status) -> bool + Sync + 'a;

/// How many pages are read to fill one, when only some of their operations are wanted.
const MAX_PAGES_READ: usize = 10;

impl Gateway {
    fn profile_names(&self) -> Vec<&'static str> {
        self.profiles().iter().map(|profile| profile.name()).collect()
    }

    pub async fn operation(&self, account: &Account, id: Uuid) -> Result<Resource, Failure> {
        let resource = self.store.resource(account.id, id, &Kind::OPERATIONS).await?;
        resource.ok_or_else(|| Failure::not_found("operation"))
    }

    pub async fn operations(
        &self,
        account: &Account,
        filter: &Filter<'_>,
        paging: Paging,
    ) -> Result<Page<Resource>, Failure> {
        let filter = Filter { profiles: &self.profile_names(), ..*filter };
        Ok(self.store.resources(account.id, &filter, paging).await?)
    }

    /// The newest operations that are wanted. An index finds those whose profile, kind and status
    /// `accepts` takes. If few of them are wanted, a page can be short or empty and yet have a next.
    pub async fn operations_where(
        &self,
        account: &Account,
        accepts: &StatusFilter<'_>,
        is_wanted: &(dyn Fn(&Resource) -> bool + Sync),
        paging: Paging,
    ) -> Result<Page<Resource>, Failure> {
        let mut states = Vec::new();
        for (profile, kind) in
            self.profiles().iter().flat_map(|it| Kind::OPERATIONS.map(|kind| (*it, kind)))
        {
            let statuses = Status::ALL.into_iter().filter(|status| accepts(profile, kind, *status));
            states.extend(statuses.map(|status| (profile.name(), kind, status)));
        }
        let mut page = Page { items: Vec::new(), next_cursor: paging.cursor };
        for _ in 0..MAX_PAGES_READ {
            let next = Paging { cursor: page.next_cursor, ..paging };
            let read = self.store.operations_in(account.id, &states, next).await?;
            page.items.extend(read.items.into_iter().filter(is_wanted));
            page.next_cursor = read.next_cursor;
            if page.next_cursor.is_none() || page.items.len() >= paging.limit.into() {
                break;
            }
        }
        Ok(page)
    }

    /// Those of these that exist, and have one of these kinds.
    pub async fn resources(
        &self,
        account: &Account,
        ids: Vec<Uuid>,
        kinds: &[Kind],
    ) -> Result<Vec<Resource>, Failure> {
        Ok(self.store.resources_by_id(account.id, ids, kinds).await?)
    }

    pub async fn count_operations(
        &self,
        account: &Account,
        filter: &Filter<'_>,
    ) -> Result<i64, Failure> {
        let filter = Filter { profiles: &self.profile_names(), ..*filter };
        Ok(self.store.count_resources(account.id, &filter).await?)
    }

    pub async fn available_cents(&self, account: &Account) -> Result<i64, Failure> {
        Ok(self.store.available_cents(account.id, Currency::BRL).await?)
    }

    /// In each currency that the account has used.
    pub async fn balances(&self, account: &Account) -> Result<Vec<(Currency, i64)>, Failure> {
        Ok(self.store.balances(account.id).await?)
    }

    pub async fn audit(&self, account: &Account) -> Result<Audit, Failure> {
        Ok(self.store.audit(account.id).await?)
    }

    pub async fn postings(
        &self,
        account: &Account,
        paging: Paging,
    ) -> Result<Page<Vec<LedgerEntry>>, Failure> {
        Ok(self.store.postings(account.id, paging).await?)
    }

    pub async fn events(&self, account: &Account, paging: Paging) -> Result<Page<Event>, Failure> {
        Ok(self.store.events(account.id, paging).await?)
    }

    pub async fn find_event(&self, account: &Account, id: Uuid) -> Result<Option<Event>, Failure> {
        Ok(self.store.event(account.id, id).await?)
    }

    pub async fn find_request(
        &self,
        account: &Account,
        id: Uuid,
    ) -> Result<Option<(JournalEntry, Bodies)>, Failure> {
        Ok(self.store.request(account.id, id).await?)
    }

    pub async fn journal(
        &self,
        account: &Account,
        filter: &JournalFilter<'_>,
        paging: Paging,
    ) -> Result<Page<Journalled>, Failure> {
        let mut page = self.store.journal_page(account.id, filter, paging).await?;
        // Noted here, so that no payment has to search the journal.
        for journalled in
            page.items.iter_mut().filter(|journalled| journalled.follows_invalid_request)
        {
            let entry = &mut journalled.entry;
            if let (Decision::Executed, Some(rule)) =
                (entry.decision, self.profile(&entry.profile)?.rules().corrected_body)
            {
                entry.explanation += &format!(
                    " This key was used before on a request that got 400; the provider asks for a new key after a correction ({rule})."
                );
            }
        }
        Ok(page)
    }
}
