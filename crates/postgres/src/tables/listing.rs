//! What a list asks of a table, and the statements that answer for the tables in the views.
//!
//! Each statement reads a range of an index in that index's order, and stops at the page's end. So a
//! page costs the same however large its account or any other.

use chrono::{DateTime, Utc};
use sqlx::PgConnection;
use umavez_domain::{Kind, Method, Status};
use uuid::Uuid;

use crate::page::Paging;

/// Which resources a list holds. A field that is `None` accepts any value.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Filter<'a> {
    /// The names of the profiles that may have made them.
    pub profiles: &'a [&'a str],
    /// Card tokens and 3DS sessions take no further filter.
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
}

/// A profile's name, a kind and a status. The operations in one state are one range of an index.
pub type State<'a> = (&'a str, Kind, Status);

#[derive(Clone, Copy)]
pub(crate) struct List<'a> {
    pub account_id: Uuid,
    pub filter: Filter<'a>,
    /// If this is set, the list holds the operations in these states, and only the filter's kinds count.
    pub states: Option<&'a [State<'a>]>,
    /// `None` asks for the total in place of a page.
    pub paging: Option<Paging>,
}

#[derive(Default)]
pub(crate) struct Matches {
    /// The first [`List::rows`] of them, in the list's order.
    pub ids: Vec<Uuid>,
    pub total: i64,
}

impl List<'_> {
    /// The ids lie between these two, exclusive.
    pub(super) fn bounds(&self) -> (Uuid, Uuid) {
        let cursor = self.paging.and_then(|paging| paging.cursor);
        match self.filter.oldest_first {
            true => (cursor.unwrap_or_default(), Uuid::max()),
            false => (Uuid::nil(), cursor.unwrap_or(Uuid::max())),
        }
    }

    /// How many ids to find, counting those that the offset passes over.
    pub(super) fn rows(&self) -> i64 {
        self.paging.map_or(0, |paging| i64::from(self.filter.offset) + paging.rows())
    }

    /// For a table that is in the views `operations` and `listed_resources`.
    pub(super) async fn operations(&self, connection: &mut PgConnection) -> sqlx::Result<Matches> {
        let Some(states) = self.states else {
            return self.search(connection, &self.statuses()).await;
        };
        let states = states.iter().filter(|(_, kind, _)| self.filter.kinds.contains(kind));
        let (profiles, kinds, statuses): (Vec<_>, Vec<_>, Vec<_>) = states
            .map(|(profile, kind, status)| (*profile, kind.as_str(), status.as_str()))
            .collect();
        let query = sqlx::query_scalar!(
            r#"SELECT id AS "id!"
               FROM unnest($2::text[], $3::text[], $4::text[]) wanted (profile, kind, status),
                    LATERAL (SELECT id FROM operations
                             WHERE account_id = $1 AND profile = wanted.profile AND kind = wanted.kind AND kind = ANY ($3)
                               AND status >= wanted.status AND (status, id) < (wanted.status, $5)
                             ORDER BY status DESC, id DESC LIMIT $6) newest_in_state
               ORDER BY id DESC LIMIT $6"#,
            self.account_id,
            profiles as _,
            kinds as _,
            statuses as _,
            self.bounds().1,
            self.rows()
        );
        Ok(Matches { ids: query.fetch_all(connection).await?, total: 0 })
    }

    /// For a table that is in the view `listed_resources`. It finds rows that have one of `statuses`.
    pub(super) async fn search(
        &self,
        connection: &mut PgConnection,
        statuses: &[&str],
    ) -> sqlx::Result<Matches> {
        let (filter, (after, before)) = (&self.filter, self.bounds());
        let query = sqlx::query_file_as!(
            Matches,
            "src/tables/search.sql",
            self.account_id,
            self.kinds() as _,
            statuses as _,
            filter.profiles as _,
            filter.reference,
            filter.customer_id,
            filter.charge_id,
            filter.payment_id,
            self.methods() as _,
            filter.created_from,
            filter.created_until,
            after,
            before,
            filter.oldest_first,
            self.rows(),
            self.paging.is_none()
        );
        query.fetch_one(connection).await
    }

    /// For a list of payments whose filter has a [`PaymentSearch`].
    pub(super) async fn search_payments(
        &self,
        connection: &mut PgConnection,
    ) -> sqlx::Result<Matches> {
        let (filter, search) = (&self.filter, self.filter.payment_search);
        let query = sqlx::query_file_as!(
            Matches,
            "src/tables/payment_search.sql",
            self.account_id,
            self.kinds() as _,
            self.statuses() as _,
            filter.profiles as _,
            filter.reference,
            search.id,
            self.methods() as _,
            search.dated_by.as_str(),
            filter.created_from,
            filter.created_until,
            filter.oldest_first,
            search.sorted_by.as_str(),
            self.rows(),
            self.paging.is_none()
        );
        query.fetch_one(connection).await
    }

    fn kinds(&self) -> Vec<&'static str> {
        self.filter.kinds.iter().map(|kind| kind.as_str()).collect()
    }

    fn statuses(&self) -> Vec<&'static str> {
        self.filter.statuses.unwrap_or(&Status::ALL).iter().map(|status| status.as_str()).collect()
    }

    fn methods(&self) -> Option<Vec<&'static str>> {
        self.filter.methods.map(|all| all.iter().map(<&str>::from).collect())
    }
}
