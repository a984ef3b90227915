//! Reading what an account has on record, across profiles.

use umavez_domain::{Currency, Kind, Resource, Status};
use uuid::Uuid;

use crate::{
    Account, Audit, Bodies, Decision, Event, Failure, Filter, Gateway, JournalEntry, JournalFilter,
    Journalled, LedgerEntry, Page, Paging, Profile, boxed,
};

/// How many operations a page of [`Gateway::operations_where`] looks among.
const MAX_CANDIDATES: u16 = 500;

type StatusFilter<'a> = dyn Fn(&dyn Profile, Kind, Status) -> bool + Sync + 'a;

impl Gateway {
    #[boxed]
    pub async fn operation(&self, account: &Account, id: Uuid) -> Result<Resource, Failure> {
        let resource = self.store.resource(account.id, id, &Kind::OPERATIONS).await?;
        resource.ok_or_else(|| Failure::not_found("operation"))
    }

    #[boxed]
    pub async fn operations(
        &self,
        account: &Account,
        filter: &Filter<'_>,
        paging: Paging,
    ) -> Result<Page<Resource>, Failure> {
        Ok(self.store.resources(account.id, filter, paging).await?)
    }

    /// The newest operations whose profile, kind and status `accepts` takes. A page may be short,
    /// or empty, and still have a next one.
    #[boxed]
    pub async fn operations_where(
        &self,
        account: &Account,
        accepts: &StatusFilter<'_>,
        paging: Paging,
    ) -> Result<Page<Resource>, Failure> {
        let states =
            Kind::OPERATIONS.into_iter().flat_map(|kind| Status::ALL.map(|each| (kind, each)));
        let states = Vec::from_iter(states.filter(|&(kind, status)| {
            self.profiles().iter().any(|profile| accepts(*profile, kind, status))
        }));
        let takes = |profile: &str, kind: Option<Kind>, status: Option<Status>| {
            let state = self.profile(profile).ok().zip(kind).zip(status);
            state.is_some_and(|((profile, kind), status)| accepts(profile, kind, status))
        };
        let wider = Paging { limit: MAX_CANDIDATES, ..paging };
        let Page { items: mut found, mut next_cursor } =
            self.store.by_status(account.id, &states, wider).await?;
        found.retain(|each| takes(&each.profile, each.kind.parse().ok(), each.status.parse().ok()));
        if found.len() > paging.limit.into() {
            found.truncate(paging.limit.into());
            next_cursor = found.last().map(|last| last.id);
        }
        let ids = Vec::from_iter(found.iter().map(|each| each.id));
        let mut items = self.store.resources_by_id(account.id, ids, &Kind::OPERATIONS).await?;
        // One may have moved on between the two reads.
        items.retain(|each| takes(&each.head().profile, Some(each.kind()), each.status()));
        Ok(Page { items, next_cursor })
    }

    /// Those of these that exist, and have one of these kinds.
    #[boxed]
    pub async fn resources(
        &self,
        account: &Account,
        ids: Vec<Uuid>,
        kinds: &[Kind],
    ) -> Result<Vec<Resource>, Failure> {
        Ok(self.store.resources_by_id(account.id, ids, kinds).await?)
    }

    #[boxed]
    pub async fn count_operations(
        &self,
        account: &Account,
        filter: &Filter<'_>,
    ) -> Result<i64, Failure> {
        Ok(self.store.count_resources(account.id, filter).await?)
    }

    #[boxed]
    pub async fn available_cents(&self, account: &Account) -> Result<i64, Failure> {
        Ok(self.store.available_cents(account.id, Currency::BRL).await?)
    }

    /// In each currency that the account has used.
    #[boxed]
    pub async fn balances(&self, account: &Account) -> Result<Vec<(Currency, i64)>, Failure> {
        Ok(self.store.balances(account.id).await?)
    }

    #[boxed]
    pub async fn audit(&self, account: &Account) -> Result<Audit, Failure> {
        Ok(self.store.audit(account.id).await?)
    }

    #[boxed]
    pub async fn postings(
        &self,
        account: &Account,
        paging: Paging,
    ) -> Result<Page<Vec<LedgerEntry>>, Failure> {
        Ok(self.store.postings(account.id, paging).await?)
    }

    #[boxed]
    pub async fn events(&self, account: &Account, paging: Paging) -> Result<Page<Event>, Failure> {
        Ok(self.store.events(account.id, paging).await?)
    }

    #[boxed]
    pub async fn find_event(&self, account: &Account, id: Uuid) -> Result<Option<Event>, Failure> {
        Ok(self.store.event(account.id, id).await?)
    }

    #[boxed]
    pub async fn find_request(
        &self,
        account: &Account,
        id: Uuid,
    ) -> Result<Option<(JournalEntry, Bodies)>, Failure> {
        Ok(self.store.request(account.id, id).await?)
    }

    #[boxed]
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
