//! The table `payment_methods`.

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::Value;
use sqlx::PgConnection;
use umavez_domain::{Head, Means, Method, MethodState, Order, PaymentMethod, Resource};
use uuid::Uuid;

use super::head::{fields, json_unless_empty};
use super::{Decoded, Owned, cards, decode_all, required};

pub(super) const LISTED_STATUSES: [&str; 3] = [UNUSED, ATTACHED, SPENT];
const UNUSED: &str = "unused";
const ATTACHED: &str = "attached";
const SPENT: &str = "spent";

#[derive(Debug, Serialize)]
pub(crate) struct PaymentMethodRow {
    id: Uuid,
    account_id: Uuid,
    profile: String,
    request_id: Uuid,
    created_at: DateTime<Utc>,
    description: Option<String>,
    metadata: Option<Value>,
    details: Option<Value>,
    status: String,
    customer_id: Option<Uuid>,
    expires_at: Option<DateTime<Utc>>,
    method: String,
    card_reference: Option<String>,
    card_brand: Option<String>,
    card_last4: Option<String>,
    card_expiry_month: Option<i32>,
    card_expiry_year: Option<i32>,
}

impl PaymentMethodRow {
    pub fn new(account_id: Uuid, method: &PaymentMethod) -> Self {
        let Head { id, profile, request_id, order, created_at } = method.head.clone();
        let status = match method.state {
            MethodState::Unused => UNUSED,
            MethodState::Attached { .. } => ATTACHED,
            MethodState::Spent => SPENT,
        };
        let card = method.card();
        Self {
            id,
            account_id,
            profile,
            request_id,
            created_at,
            description: order.description,
            metadata: order.metadata.map(Value::Object),
            details: json_unless_empty(&order.details),
            status: status.into(),
            customer_id: method.customer_id(),
            expires_at: method.expires_at,
            method: <&str>::from(method.method()).into(),
            card_reference: card.map(|card| card.processor_reference.clone()),
            card_brand: card.map(|card| <&str>::from(card.brand).into()),
            card_last4: card.map(|card| card.last4.clone()),
            card_expiry_month: card.map(|card| card.expiry.month.cast_signed()),
            card_expiry_year: card.map(|card| card.expiry.year),
        }
    }

    fn into_resource(self) -> Decoded<Resource> {
        let Self { id, profile, request_id, created_at, description, expires_at, .. } = self;
        let (metadata, details) = (fields(self.metadata), fields(self.details).unwrap_or_default());
        let order = Order { description, metadata, details, ..Order::default() };
        let card = cards::vaulted_card(
            self.card_reference,
            self.card_brand.as_deref(),
            self.card_last4,
            self.card_expiry_month.zip(self.card_expiry_year),
        )?;
        let means = match self.method.parse()? {
            Method::Pix => Means::Pix,
            Method::Boleto => Means::Boleto,
            _ => Means::Card(required(card, "card_reference")?),
        };
        let state = match self.customer_id {
            Some(customer_id) => MethodState::Attached { customer_id },
            None if self.status == UNUSED => MethodState::Unused,
            None => MethodState::Spent,
        };
        let head = Head { id, profile, request_id, order, created_at };
        Ok(PaymentMethod { head, means, state, expires_at }.into())
    }
}

pub(super) async fn read(connection: &mut PgConnection, ids: &[Uuid]) -> sqlx::Result<Vec<Owned>> {
    let query =
        sqlx::query_as!(PaymentMethodRow, "SELECT * FROM payment_methods WHERE id = ANY ($1)", ids);
    decode_all(query.fetch_all(connection).await?, |row| (row.account_id, row.into_resource()))
}

pub(super) async fn lock(connection: &mut PgConnection, id: Uuid) -> sqlx::Result<Vec<Owned>> {
    let query = sqlx::query_as!(
        PaymentMethodRow,
        "SELECT * FROM payment_methods WHERE id = $1 FOR NO KEY UPDATE",
        id
    );
    decode_all(query.fetch_all(connection).await?, |row| (row.account_id, row.into_resource()))
}
