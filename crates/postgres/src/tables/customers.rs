//! The table `customers`.

use async_trait::async_trait;
use sqlx::PgConnection;
use umavez_domain::{Customer, Resource, WrongKind};
use uuid::Uuid;

use super::row::{Decoded, Row, decode, decode_all, encode, resource_row};
use super::{Budget, List, Matches, Owned, Period, Table, TakeSummary};

const ACTIVE: &str = "active";
const DELETED: &str = "deleted";

pub(super) struct Customers;

#[async_trait]
impl Table for Customers {
    fn name(&self) -> &'static str {
        "customers"
    }

    async fn read(
        &self,
        connection: &mut PgConnection,
        _account_ids: &[Uuid],
        ids: &[Uuid],
        budget: &mut Budget,
    ) -> sqlx::Result<Vec<Owned>> {
        let query =
            sqlx::query_as!(CustomerRow, "SELECT * FROM customers WHERE id = ANY ($1)", ids);
        decode_all(query.fetch(connection), budget).await
    }

    async fn lock(
        &self,
        connection: &mut PgConnection,
        _account_id: Uuid,
        id: Uuid,
    ) -> sqlx::Result<Option<Owned>> {
        let query = sqlx::query_as!(
            CustomerRow,
            "SELECT * FROM customers WHERE id = $1 FOR NO KEY UPDATE",
            id
        );
        query.fetch_optional(connection).await?.map(decode).transpose()
    }

    async fn save(
        &self,
        connection: &mut PgConnection,
        resources: &[(Uuid, &Resource)],
    ) -> sqlx::Result<()> {
        let query = sqlx::query!(
            "INSERT INTO customers SELECT * FROM json_populate_recordset(NULL::customers, $1)
             ON CONFLICT (id) DO UPDATE
             SET status = excluded.status, description = excluded.description, metadata = excluded.metadata,
                 details = excluded.details, email = excluded.email, default_method_id = excluded.default_method_id",
            encode::<CustomerRow>(resources)? as _
        );
        query.execute(connection).await.map(drop)
    }

    async fn list(&self, connection: &mut PgConnection, list: &List<'_>) -> sqlx::Result<Matches> {
        list.search(connection, &[ACTIVE]).await
    }

    async fn summarize(
        &self,
        _: &mut PgConnection,
        _: &Period,
        _: &mut TakeSummary<'_>,
    ) -> sqlx::Result<()> {
        Ok(())
    }

    async fn clear(&self, connection: &mut PgConnection, account_id: Uuid) -> sqlx::Result<()> {
        let query = sqlx::query!("DELETE FROM customers WHERE account_id = $1", account_id);
        query.execute(connection).await.map(drop)
    }
}

resource_row!(CustomerRow {
    required {
        status: String,
    }
    nullable {
        email: String,
        default_method_id: Uuid,
    }
});

impl Row for CustomerRow {
    fn new(account_id: Uuid, resource: &Resource) -> Result<Self, WrongKind> {
        let Resource::Customer(customer) = resource else { return Err(WrongKind(resource.kind())) };
        Ok(Self {
            status: if customer.is_deleted() { DELETED } else { ACTIVE }.into(),
            email: customer.email.clone(),
            default_method_id: customer.default_method_id(),
            ..Self::with_meta(account_id, &customer.meta)
        })
    }

    fn account_id(&self) -> Uuid {
        self.account_id
    }

    fn into_resource(mut self) -> Decoded<Resource> {
        let (meta, is_deleted) = (self.take_meta(), self.status == DELETED);
        Ok(Customer::restore(meta, self.email, self.default_method_id, is_deleted).into())
    }
}
