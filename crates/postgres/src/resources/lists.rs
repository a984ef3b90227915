//! Lists of resources, newest first. A page costs the same however large its account or any other.
//!
//! Each query reads a range of one index, in that index's order, and stops at the page's end. It
//! finds only ids; the repositories then read those rows.

use sqlx::PgConnection;
use umavez_domain::{Kind, Resource, Status};
use uuid::Uuid;

use super::read_in_order;
use crate::store::with_timeout;
use crate::{Page, Paging, Result, Store};

pub struct Filter<'a> {
    /// `None` is any.
    pub profile: Option<&'a str>,
    /// Operations of any kinds, or card tokens alone.
    pub kinds: &'a [Kind],
    /// `None` is any.
    pub statuses: Option<&'a [Status]>,
    pub reference: Option<&'a str>,
}

impl Filter<'_> {
    fn kinds(&self) -> Vec<&'static str> {
        self.kinds.iter().map(|kind| kind.as_str()).collect()
    }

    fn statuses(&self) -> Vec<&'static str> {
        self.statuses.unwrap_or(&Status::ALL).iter().map(|status| status.as_str()).collect()
    }

    fn accepts(&self, status: Option<Status>) -> bool {
        self.statuses.zip(status).is_none_or(|(wanted, status)| wanted.contains(&status))
    }
}

impl Store {
    pub async fn resources(
        &self,
        account_id: Uuid,
        filter: &Filter<'_>,
        paging: Paging,
    ) -> Result<Page<Resource>> {
        let list = List { account_id, filter, paging };
        if filter.reference.is_some() {
            // How rare the reference is decides the plan.
            with_timeout(list.read(&mut *self.begin_report().await?)).await
        } else {
            with_timeout(async { list.read(&mut *self.pool.acquire().await?).await }).await
        }
    }

    /// Across profiles.
    pub async fn count_resources(&self, account_id: Uuid, filter: &Filter<'_>) -> Result<i64> {
        let query = sqlx::query_scalar!(
            r#"SELECT count(*) AS "total!" FROM operations
               WHERE account_id = $1 AND kind = ANY ($2) AND status = ANY ($3) AND ($4::text IS NULL OR reference = $4)"#,
            account_id,
            filter.kinds() as _,
            filter.statuses() as _,
            filter.reference
        );
        with_timeout(query.fetch_one(&mut *self.begin_report().await?)).await
    }
}

struct List<'a> {
    account_id: Uuid,
    filter: &'a Filter<'a>,
    paging: Paging,
}

impl List<'_> {
    async fn read(&self, connection: &mut PgConnection) -> sqlx::Result<Page<Resource>> {
        let Self { account_id, filter, paging } = self;
        let ids = match filter.reference {
            _ if filter.kinds == [Kind::CardToken] => self.token_ids(connection).await?,
            Some(reference) => self.ids_by_reference(reference, connection).await?,
            None => self.ids_by_status(connection).await?,
        };
        let Page { items: ids, next_cursor } = paging.cut(ids, |id| *id);
        let mut items = read_in_order(connection, *account_id, ids, filter.kinds).await?;
        // One may have moved on between the two reads.
        items.retain(|resource| filter.accepts(resource.status()));
        Ok(Page { items, next_cursor })
    }

    /// Takes a page of each kind and status, and then the newest of those.
    async fn ids_by_status(&self, connection: &mut PgConnection) -> sqlx::Result<Vec<Uuid>> {
        let Self { account_id, filter, paging } = self;
        let query = sqlx::query_scalar!(
            r#"SELECT id AS "id!" FROM unnest($2::text[]) wanted_kind, unnest($3::text[]) wanted_status,
                   LATERAL (SELECT id FROM operations
                            WHERE kind = wanted_kind AND account_id = $1 AND ($4::text IS NULL OR profile = $4)
                              AND status >= wanted_status AND (status, id) < (wanted_status, $5)
                            ORDER BY status DESC, id DESC LIMIT $6) page
               ORDER BY id DESC LIMIT $6"#,
            account_id,
            filter.kinds() as _,
            filter.statuses() as _,
            filter.profile,
            paging.before(),
            paging.rows()
        );
        query.fetch_all(connection).await
    }

    async fn ids_by_reference(
        &self,
        reference: &str,
        connection: &mut PgConnection,
    ) -> sqlx::Result<Vec<Uuid>> {
        let Self { account_id, filter, paging } = self;
        let query = sqlx::query_scalar!(
            r#"SELECT id AS "id!" FROM operations
               WHERE account_id = $1 AND reference = $7 AND id < $5
                 AND kind = ANY ($2) AND status = ANY ($3) AND ($4::text IS NULL OR profile = $4)
               ORDER BY id DESC LIMIT $6"#,
            account_id,
            filter.kinds() as _,
            filter.statuses() as _,
            filter.profile,
            paging.before(),
            paging.rows(),
            reference
        );
        query.fetch_all(connection).await
    }

    async fn token_ids(&self, connection: &mut PgConnection) -> sqlx::Result<Vec<Uuid>> {
        let Self { account_id, filter, paging } = self;
        let query = sqlx::query_scalar!(
            "SELECT id FROM card_tokens WHERE account_id = $1 AND id < $2 AND ($4::text IS NULL OR profile = $4)
             ORDER BY id DESC LIMIT $3",
            account_id,
            paging.before(),
            paging.rows(),
            filter.profile
        );
        query.fetch_all(connection).await
    }
}
