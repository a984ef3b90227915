//! Reading resources. They are written by [`crate::Unit`].

use sqlx::PgConnection;
use sqlx::types::Json;
use umavez_domain::{Kind, Resource, Status};
use uuid::Uuid;

use crate::batch::Batched;
use crate::store::timely;
use crate::{Page, Paging, Result, Store};

pub struct Filter<'a> {
    /// `None` is any.
    pub profile: Option<&'a str>,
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
        match self.statuses {
            Some(statuses) => statuses.iter().map(|status| status.as_str()).collect(),
            None => Status::ALL.map(Status::as_str).into_iter().chain([NO_STATUS]).collect(),
        }
    }
}

pub(crate) const NO_STATUS: &str = "";

/// A row of the view `whole_resources`.
pub(crate) struct Whole {
    pub document: Json<Resource>,
    pub transactions: Option<Json<Vec<Resource>>>,
}

impl From<Whole> for Resource {
    fn from(Whole { document: Json(mut resource), transactions }: Whole) -> Self {
        if let (Resource::Charge(charge), Some(Json(parts))) = (&mut resource, transactions) {
            charge.transactions =
                parts.into_iter().filter_map(|part| part.try_into().ok()).collect();
        }
        resource
    }
}

pub(crate) struct Lookup {
    pub account_id: Uuid,
    pub id: Uuid,
}

impl Batched for Lookup {
    type Output = Option<Resource>;

    async fn run(calls: &[Self], connection: &mut PgConnection) -> sqlx::Result<Vec<Self::Output>> {
        let (accounts, ids): (Vec<_>, Vec<_>) =
            calls.iter().map(|lookup| (lookup.account_id, lookup.id)).unzip();
        // `IS TRUE` keeps the planner off the indexes that start with the account.
        let query = sqlx::query!(
            r#"SELECT document AS "document?: Json<Resource>", transactions AS "transactions?: Json<Vec<Resource>>"
               FROM unnest($1::uuid[], $2::uuid[]) WITH ORDINALITY wanted (account_id, id)
               LEFT JOIN LATERAL (SELECT document, transactions FROM whole_resources
                                  WHERE id = wanted.id AND (account_id = wanted.account_id) IS TRUE LIMIT 1) found ON true
               ORDER BY ordinality"#,
            &accounts,
            &ids
        );
        let rows = query.fetch_all(connection).await?.into_iter();
        let found = rows.map(|row| {
            Some(Whole { document: row.document?, transactions: row.transactions }.into())
        });
        Ok(found.collect())
    }
}

impl Store {
    pub async fn resource(&self, account_id: Uuid, id: Uuid) -> Result<Option<Resource>> {
        self.lanes.lookups.run(Lookup { account_id, id }).await
    }

    /// For the payer's pages, which have no API key.
    pub async fn owner_of(&self, resource_id: Uuid) -> Result<Option<Uuid>> {
        let query =
            sqlx::query_scalar!("SELECT account_id FROM resources WHERE id = $1", resource_id);
        timely(query.fetch_optional(&self.pool)).await
    }

    pub async fn boleto_id(&self, line: &str) -> Result<Option<Uuid>> {
        let query = sqlx::query_scalar!("SELECT id FROM resources WHERE boleto_line = $1", line);
        timely(query.fetch_optional(&self.pool)).await
    }

    /// Reads a page from the index for each kind and status, so its cost does not grow with the
    /// account, however rare the status.
    pub async fn resources(
        &self,
        account_id: Uuid,
        filter: &Filter<'_>,
        paging: Paging,
    ) -> Result<Page<Resource>> {
        let query = sqlx::query_as!(
            Whole,
            r#"SELECT document AS "document!: _", transactions AS "transactions: _" FROM whole_resources
               WHERE id = ANY (ARRAY(
                   SELECT id FROM (
                       SELECT newest.id
                       FROM unnest($2::text[]) wanted_kind, unnest($3::text[]) wanted_status,
                            LATERAL (SELECT id FROM resources
                                     WHERE account_id = $1 AND kind = wanted_kind AND status = wanted_status AND id < $5
                                       AND ($7::text IS NULL OR profile = $7)
                                     ORDER BY id DESC LIMIT $6) newest
                       WHERE $4::text IS NULL
                       UNION ALL
                       (SELECT id FROM resources
                        WHERE account_id = $1 AND reference = $4 AND id < $5
                          AND (kind = ANY ($2) AND status = ANY ($3) AND ($7 IS NULL OR profile = $7)) IS TRUE
                        ORDER BY id DESC LIMIT $6)
                   ) found ORDER BY id DESC LIMIT $6))
               ORDER BY id DESC"#,
            account_id,
            filter.kinds() as _,
            filter.statuses() as _,
            filter.reference,
            paging.before(),
            paging.rows(),
            filter.profile
        );
        let rows = timely(query.fetch_all(&self.pool)).await?;
        Ok(paging.cut(rows.into_iter().map(Resource::from), Resource::id))
    }

    /// Across profiles.
    pub async fn count_resources(&self, account_id: Uuid, filter: &Filter<'_>) -> Result<i64> {
        let query = sqlx::query_scalar!(
            r#"SELECT CASE WHEN $4::text IS NULL
                   THEN (SELECT count(*) FROM resources WHERE account_id = $1 AND kind = ANY ($2) AND status = ANY ($3))
                   ELSE (SELECT count(*) FROM resources
                         WHERE account_id = $1 AND reference = $4 AND (kind = ANY ($2) AND status = ANY ($3)) IS TRUE)
               END AS "total!""#,
            account_id,
            filter.kinds() as _,
            filter.statuses() as _,
            filter.reference
        );
        timely(query.fetch_one(&self.pool)).await
    }
}
