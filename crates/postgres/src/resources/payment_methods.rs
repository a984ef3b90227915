//! The table `payment_methods`.

use chrono::{DateTime, Utc};
use sqlx::PgConnection;
use umavez_domain::{Means, Method, MethodState, PaymentMethod, Resource};
use uuid::Uuid;

use super::head::resource_row;
use super::{Budget, Decoded, Owned, cards, decode_all, required};

pub(super) const LISTED_STATUSES: [&str; 4] = [UNUSED, ATTACHED, SPENT, DETACHED];
const UNUSED: &str = "unused";
const ATTACHED: &str = "attached";
const SPENT: &str = "spent";
const DETACHED: &str = "detached";

resource_row!(PaymentMethodRow in "payment_methods" {
    required {
        status: String,
        method: String,
    }
    nullable {
        customer_id: Uuid,
        expires_at: DateTime<Utc>,
        card_reference: String,
        card_brand: String,
        card_last4: String,
        card_expiry_month: i32,
        card_expiry_year: i32,
    }
});

impl PaymentMethodRow {
    pub fn new(account_id: Uuid, method: &PaymentMethod) -> Self {
        let status = match method.state {
            MethodState::Unused => UNUSED,
            MethodState::Attached { .. } => ATTACHED,
            MethodState::Spent => SPENT,
            MethodState::Detached => DETACHED,
        };
        let card = method.card();
        Self {
            status: status.into(),
            customer_id: method.customer_id(),
            expires_at: method.expires_at,
            method: <&str>::from(method.method()).into(),
            card_reference: card.map(|card| card.processor_reference.clone()),
            card_brand: card.map(|card| <&str>::from(card.brand).into()),
            card_last4: card.map(|card| card.last4.clone()),
            card_expiry_month: card.map(|card| card.expiry.month.cast_signed()),
            card_expiry_year: card.map(|card| card.expiry.year),
            ..Self::with_head(account_id, &method.head)
        }
    }

    fn into_resource(mut self) -> Decoded<Resource> {
        let (head, expires_at) = (self.take_head(), self.expires_at);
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
            None if self.status == DETACHED => MethodState::Detached,
            None => MethodState::Spent,
        };
        Ok(PaymentMethod { head, means, state, expires_at }.into())
    }
}

pub(super) async fn read(
    connection: &mut PgConnection,
    ids: &[Uuid],
    budget: &mut Budget,
) -> sqlx::Result<Vec<Owned>> {
    let query =
        sqlx::query_as!(PaymentMethodRow, "SELECT * FROM payment_methods WHERE id = ANY ($1)", ids);
    budget.decode(query.fetch(connection), |row| (row.account_id, row.into_resource())).await
}

pub(super) async fn lock(connection: &mut PgConnection, id: Uuid) -> sqlx::Result<Vec<Owned>> {
    let query = sqlx::query_as!(
        PaymentMethodRow,
        "SELECT * FROM payment_methods WHERE id = $1 FOR NO KEY UPDATE",
        id
    );
    decode_all(query.fetch_all(connection).await?, |row| (row.account_id, row.into_resource()))
}
