//! The table `customers`.

use sqlx::PgConnection;
use umavez_domain::{Customer, Resource};
use uuid::Uuid;

use super::head::resource_row;
use super::{Budget, Decoded, Owned, decode_all};

pub(super) const LISTED_STATUSES: [&str; 1] = [ACTIVE];
const ACTIVE: &str = "active";
const DELETED: &str = "deleted";

resource_row!(CustomerRow in "customers" {
    required {
        status: String,
    }
    nullable {
        email: String,
        default_method_id: Uuid,
    }
});

impl CustomerRow {
    pub fn new(account_id: Uuid, customer: &Customer) -> Self {
        Self {
            status: if customer.is_deleted { DELETED } else { ACTIVE }.into(),
            email: customer.email.clone(),
            default_method_id: customer.default_method_id,
            ..Self::with_head(account_id, &customer.head)
        }
    }

    fn into_resource(mut self) -> Decoded<Resource> {
        Ok(Resource::from(Customer {
            head: self.take_head(),
            email: self.email,
            default_method_id: self.default_method_id,
            is_deleted: self.status == DELETED,
        }))
    }
}

pub(super) async fn read(
    connection: &mut PgConnection,
    ids: &[Uuid],
    budget: &mut Budget,
) -> sqlx::Result<Vec<Owned>> {
    let query = sqlx::query_as!(CustomerRow, "SELECT * FROM customers WHERE id = ANY ($1)", ids);
    budget.decode(query.fetch(connection), |row| (row.account_id, row.into_resource())).await
}

pub(super) async fn lock(connection: &mut PgConnection, id: Uuid) -> sqlx::Result<Vec<Owned>> {
    let query =
        sqlx::query_as!(CustomerRow, "SELECT * FROM customers WHERE id = $1 FOR NO KEY UPDATE", id);
    decode_all(query.fetch_all(connection).await?, |row| (row.account_id, row.into_resource()))
}
