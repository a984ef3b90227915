//! Lists of resources, newest first. A page costs the same however large its account or any other.
//!
//! Each query reads a range of one index, in that index's order, and stops at the page's end.

use chrono::{DateTime, Utc};
use sqlx::PgConnection;
use umavez_domain::{Kind, Method, Resource, Status};
use uuid::Uuid;

use super::{Budget, State, customers, payment_methods, read_in_order};
use crate::store::with_timeout;
use crate::{Page, Paging, Result, Store};

/// Each `None` is any.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Filter<'a> {
    /// The gateway fills this in.
    pub profiles: &'a [&'a str],
    /// Operations of any kinds, or one other kind alone. Card tokens take no further filter.
    pub kinds: &'a [Kind],
    pub statuses: Option<&'a [Status]>,
    /// For a customer, its e-mail address.
    pub reference: Option<&'a str>,
    pub customer_id: Option<Uuid>,
    pub charge_id: Option<Uuid>,
    /// The payment that refunds belong to.
    pub payment_id: Option<Uuid>,
    pub methods: Option<&'a [Method]>,
    pub created_from: Option<DateTime<Utc>>,
    /// Exclusive.
    pub created_until: Option<DateTime<Utc>>,
    /// The page then holds what came after its cursor.
    pub oldest_first: bool,
    /// How many to pass over, for an API that has no cursors. The page costs as much as they do.
    pub offset: u32,
    /// Only for payments. Such a list takes no cursor, customer, charge or payment.
    pub payment_search: PaymentSearch,
}

/// What a search of payments may ask beyond any other list.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct PaymentSearch {
    pub id: Option<Uuid>,
    /// The date that `created_from` and `created_until` then bound.
    pub dated_by: PaymentDate,
    /// Payments that lack this date come last.
    pub sorted_by: PaymentDate,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum PaymentDate {
    #[default]
    Created,
    Updated,
    Paid,
}

impl PaymentDate {
    fn as_str(self) -> &'static str {
        match self {
            Self::Created => "created",
            Self::Updated => "updated",
            Self::Paid => "paid",
        }
    }
}

impl<'a> Filter<'a> {
    pub fn of(kinds: &'a [Kind]) -> Self {
        Self { kinds, ..Self::default() }
    }

    /// One plan suits every such list. For any other, how rare its values are decides the plan.
    fn is_plain(&self) -> bool {
        let Self { profiles, kinds, statuses, .. } = *self;
        *self == Self { profiles, kinds, statuses, ..Self::default() }
            && kinds.iter().all(|kind| Kind::OPERATIONS.contains(kind))
    }

    fn states(&self) -> Vec<State<'a>> {
        let mut states = Vec::new();
        for profile in self.profiles {
            for kind in self.kinds {
                let statuses = self.statuses.unwrap_or(&Status::ALL);
                states.extend(statuses.iter().map(|status| (*profile, *kind, *status)));
            }
        }
        states
    }

    fn kinds(&self) -> Vec<&'static str> {
        self.kinds.iter().map(|kind| kind.as_str()).collect()
    }

    fn statuses(&self) -> Vec<&'static str> {
        match self.kinds {
            [Kind::Customer] => customers::LISTED_STATUSES.into(),
            [Kind::PaymentMethod] => payment_methods::LISTED_STATUSES.into(),
            _ => self.statuses.unwrap_or(&Status::ALL).iter().map(|each| each.as_str()).collect(),
        }
    }

    fn accepts(&self, status: Option<Status>) -> bool {
        self.statuses.zip(status).is_none_or(|(wanted, status)| wanted.contains(&status))
    }
}

impl Store {
    /// Fails with [`PageTooLarge`](crate::StoreError::PageTooLarge) if it would take too much memory.
    pub async fn resources(
        &self,
        account_id: Uuid,
        filter: &Filter<'_>,
        paging: Paging,
    ) -> Result<Page<Resource>> {
        if filter.is_plain() {
            return self.operations_in(account_id, &filter.states(), paging).await;
        }
        let list = List { account_id, filter, paging };
        let mut budget = Budget::for_page(paging.limit.into());
        let page = with_timeout(list.read(&mut *self.begin_report().await?, &mut budget)).await?;
        budget.check(page)
    }

    /// It costs as much as there is to count.
    pub async fn count_resources(&self, account_id: Uuid, filter: &Filter<'_>) -> Result<i64> {
        let list = List { account_id, filter, paging: Paging { cursor: None, limit: 0 } };
        Ok(with_timeout(list.search(true, &mut *self.begin_report().await?)).await?.total)
    }
}

struct List<'a> {
    account_id: Uuid,
    filter: &'a Filter<'a>,
    paging: Paging,
}

struct Matches {
    ids: Vec<Uuid>,
    total: i64,
}

impl List<'_> {
    /// Finds the ids, and then has the repositories read those rows.
    async fn read(
        &self,
        connection: &mut PgConnection,
        budget: &mut Budget,
    ) -> sqlx::Result<Page<Resource>> {
        let Self { account_id, filter, paging } = self;
        let ids = match filter.kinds {
            [Kind::CardToken] => self.token_ids(connection).await?,
            _ => self.search(false, connection).await?.ids,
        };
        let Page { items: ids, next_cursor } = paging.cut(ids, |id| *id);
        let mut items = read_in_order(connection, *account_id, ids, filter.kinds, budget).await?;
        // One may have moved on between the two reads.
        items.retain(|resource| filter.accepts(resource.status()));
        Ok(Page { items, next_cursor })
    }

    /// Finds a page or, if `counts`, only the total. It must be planned for its own values.
    async fn search(&self, counts: bool, connection: &mut PgConnection) -> sqlx::Result<Matches> {
        let Self { account_id, filter, paging } = self;
        let (after, before) = match filter.oldest_first {
            true => (paging.cursor.unwrap_or_default(), Uuid::max()),
            false => (Uuid::nil(), paging.before()),
        };
        let methods = filter.methods.map(|all| Vec::from_iter(all.iter().map(<&str>::from)));
        if filter.payment_search != PaymentSearch::default() {
            let PaymentSearch { id, dated_by, sorted_by } = filter.payment_search;
            let query = sqlx::query_file_as!(
                Matches,
                "src/resources/payment_search.sql",
                account_id,
                filter.kinds() as _,
                filter.statuses() as _,
                filter.profiles as _,
                filter.reference,
                id,
                methods as _,
                dated_by.as_str(),
                filter.created_from,
                filter.created_until,
                filter.oldest_first,
                sorted_by.as_str(),
                i64::from(filter.offset),
                paging.rows(),
                counts
            );
            return query.fetch_one(connection).await;
        }
        let query = sqlx::query_file_as!(
            Matches,
            "src/resources/search.sql",
            account_id,
            filter.kinds() as _,
            filter.statuses() as _,
            filter.profiles as _,
            filter.reference,
            filter.customer_id,
            filter.charge_id,
            filter.payment_id,
            methods as _,
            filter.created_from,
            filter.created_until,
            after,
            before,
            filter.oldest_first,
            i64::from(filter.offset),
            paging.rows(),
            counts
        );
        query.fetch_one(connection).await
    }

    async fn token_ids(&self, connection: &mut PgConnection) -> sqlx::Result<Vec<Uuid>> {
        let Self { account_id, filter, paging } = self;
        let query = sqlx::query_scalar!(
            "SELECT id FROM card_tokens WHERE account_id = $1 AND id < $2 AND profile = ANY ($4)
             ORDER BY id DESC LIMIT $3",
            account_id,
            paging.before(),
            paging.rows(),
            filter.profiles as _
        );
        query.fetch_all(connection).await
    }
}
