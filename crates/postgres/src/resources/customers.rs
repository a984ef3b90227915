//! The table `customers`.

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::Value;
use sqlx::PgConnection;
use umavez_domain::{Customer, Head, Order, Resource};
use uuid::Uuid;

use super::head::{fields, json_unless_empty};
use super::{Decoded, Owned, decode_all};

pub(super) const LISTED_STATUSES: [&str; 1] = [ACTIVE];
const ACTIVE: &str = "active";
const DELETED: &str = "deleted";

#[derive(Debug, Serialize)]
pub(crate) struct CustomerRow {
    id: Uuid,
    account_id: Uuid,
    profile: String,
    request_id: Uuid,
    created_at: DateTime<Utc>,
    description: Option<String>,
    metadata: Option<Value>,
    details: Option<Value>,
    status: String,
    email: Option<String>,
    default_method_id: Option<Uuid>,
}

impl CustomerRow {
    pub fn new(account_id: Uuid, customer: &Customer) -> Self {
        let Head { id, profile, request_id, order, created_at } = customer.head.clone();
        Self {
            id,
            account_id,
            profile,
            request_id,
            created_at,
            description: order.description,
            metadata: order.metadata.map(Value::Object),
            details: json_unless_empty(&order.details),
            status: if customer.is_deleted { DELETED } else { ACTIVE }.into(),
            email: customer.email.clone(),
            default_method_id: customer.default_method_id,
        }
    }

    fn into_resource(self) -> Decoded<Resource> {
        let Self { id, profile, request_id, created_at, description, .. } = self;
        let (metadata, details) = (fields(self.metadata), fields(self.details).unwrap_or_default());
        let order = Order { description, metadata, details, ..Order::default() };
        Ok(Resource::from(Customer {
            head: Head { id, profile, request_id, order, created_at },
            email: self.email,
            default_method_id: self.default_method_id,
            is_deleted: self.status == DELETED,
        }))
    }
}

pub(super) async fn read(connection: &mut PgConnection, ids: &[Uuid]) -> sqlx::Result<Vec<Owned>> {
    let query = sqlx::query_as!(CustomerRow, "SELECT * FROM customers WHERE id = ANY ($1)", ids);
    decode_all(query.fetch_all(connection).await?, |row| (row.account_id, row.into_resource()))
}

pub(super) async fn lock(connection: &mut PgConnection, id: Uuid) -> sqlx::Result<Vec<Owned>> {
    let query =
        sqlx::query_as!(CustomerRow, "SELECT * FROM customers WHERE id = $1 FOR NO KEY UPDATE", id);
    decode_all(query.fetch_all(connection).await?, |row| (row.account_id, row.into_resource()))
}
