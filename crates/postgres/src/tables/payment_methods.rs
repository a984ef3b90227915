//! The table `payment_methods`.

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use sqlx::PgConnection;
use umavez_domain::{Method, MethodDetails, MethodState, PaymentMethod, Resource, WrongKind};
use uuid::Uuid;

use super::card_tokens::vaulted_card;
use super::row::{Decoded, Row, decode, decode_all, encode, required, resource_row};
use super::{Budget, List, Matches, Owned, Period, Table, TakeSummary};

const UNUSED: &str = "unused";
const ATTACHED: &str = "attached";
const SPENT: &str = "spent";
const DETACHED: &str = "detached";

pub(super) struct PaymentMethods;

#[async_trait]
impl Table for PaymentMethods {
    fn name(&self) -> &'static str {
        "payment_methods"
    }

    async fn read(
        &self,
        connection: &mut PgConnection,
        _account_ids: &[Uuid],
        ids: &[Uuid],
        budget: &mut Budget,
    ) -> sqlx::Result<Vec<Owned>> {
        let query = sqlx::query_as!(
            PaymentMethodRow,
            "SELECT * FROM payment_methods WHERE id = ANY ($1)",
            ids
        );
        decode_all(query.fetch(connection), budget).await
    }

    async fn lock(
        &self,
        connection: &mut PgConnection,
        _account_id: Uuid,
        id: Uuid,
    ) -> sqlx::Result<Option<Owned>> {
        let query = sqlx::query_as!(
            PaymentMethodRow,
            "SELECT * FROM payment_methods WHERE id = $1 FOR NO KEY UPDATE",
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
            "INSERT INTO payment_methods SELECT * FROM json_populate_recordset(NULL::payment_methods, $1)
             ON CONFLICT (id) DO UPDATE
             SET status = excluded.status, customer_id = excluded.customer_id, metadata = excluded.metadata,
                 details = excluded.details",
            encode::<PaymentMethodRow>(resources)? as _
        );
        query.execute(connection).await.map(drop)
    }

    async fn list(&self, connection: &mut PgConnection, list: &List<'_>) -> sqlx::Result<Matches> {
        list.search(connection, &[UNUSED, ATTACHED, SPENT, DETACHED]).await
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
        let query = sqlx::query!("DELETE FROM payment_methods WHERE account_id = $1", account_id);
        query.execute(connection).await.map(drop)
    }
}

resource_row!(PaymentMethodRow {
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

impl Row for PaymentMethodRow {
    fn new(account_id: Uuid, resource: &Resource) -> Result<Self, WrongKind> {
        let Resource::PaymentMethod(method) = resource else {
            return Err(WrongKind(resource.kind()));
        };
        let status = match method.method_state() {
            MethodState::Unused => UNUSED,
            MethodState::Attached { .. } => ATTACHED,
            MethodState::Spent => SPENT,
            MethodState::Detached => DETACHED,
        };
        let card = method.card();
        Ok(Self {
            status: status.into(),
            customer_id: method.customer_id(),
            expires_at: method.expires_at,
            method: <&str>::from(method.method()).into(),
            card_reference: card.map(|card| card.processor_reference.clone()),
            card_brand: card.map(|card| <&str>::from(card.brand).into()),
            card_last4: card.map(|card| card.last4.clone()),
            card_expiry_month: card.map(|card| card.expiry.month.cast_signed()),
            card_expiry_year: card.map(|card| card.expiry.year),
            ..Self::with_meta(account_id, &method.meta)
        })
    }

    fn account_id(&self) -> Uuid {
        self.account_id
    }

    fn into_resource(mut self) -> Decoded<Resource> {
        let (meta, expires_at) = (self.take_meta(), self.expires_at);
        let card = vaulted_card(
            self.card_reference,
            self.card_brand.as_deref(),
            self.card_last4,
            self.card_expiry_month.zip(self.card_expiry_year),
        )?;
        let details = match self.method.parse()? {
            Method::Pix => MethodDetails::Pix,
            Method::Boleto => MethodDetails::Boleto,
            Method::CreditCard | Method::DebitCard | Method::HostedForm => {
                MethodDetails::Card(required(card, "card_reference")?)
            }
        };
        let state = match self.customer_id {
            Some(customer_id) => MethodState::Attached { customer_id },
            None if self.status == UNUSED => MethodState::Unused,
            None if self.status == DETACHED => MethodState::Detached,
            None => MethodState::Spent,
        };
        Ok(PaymentMethod::restore(meta, details, expires_at, state).into())
    }
}
