//! The tables `card_tokens` and `three_ds_sessions`.

use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::PgConnection;
use umavez_domain::{
    Amount, CardToken, Expiry, Head, Order, Resource, ThreeDsSession, VaultedCard,
};
use uuid::Uuid;

use super::{Decoded, Owned, decode_all, required};

#[derive(Debug, Serialize)]
pub(crate) struct CardTokenRow {
    id: Uuid,
    account_id: Uuid,
    profile: String,
    request_id: Uuid,
    created_at: DateTime<Utc>,
    card_reference: String,
    card_brand: String,
    card_last4: String,
    card_expiry_month: i32,
    card_expiry_year: i32,
}

#[derive(Debug, Serialize)]
pub(crate) struct ThreeDsSessionRow {
    id: Uuid,
    account_id: Uuid,
    profile: String,
    request_id: Uuid,
    created_at: DateTime<Utc>,
    card_token_id: Uuid,
    amount_cents: i64,
    currency: String,
    used: bool,
}

impl CardTokenRow {
    pub fn new(account_id: Uuid, CardToken { head, card }: &CardToken) -> Self {
        Self {
            id: head.id,
            account_id,
            profile: head.profile.clone(),
            request_id: head.request_id,
            created_at: head.created_at,
            card_reference: card.processor_reference.clone(),
            card_brand: <&str>::from(card.brand).into(),
            card_last4: card.last4.clone(),
            card_expiry_month: card.expiry.month.cast_signed(),
            card_expiry_year: card.expiry.year,
        }
    }

    fn into_resource(self) -> Decoded<Resource> {
        let Self { id, profile, request_id, created_at, card_reference, card_last4, .. } = self;
        let expiry = Some((self.card_expiry_month, self.card_expiry_year));
        let card =
            vaulted_card(Some(card_reference), Some(&self.card_brand), Some(card_last4), expiry)?;
        Ok(Resource::from(CardToken {
            head: Head { id, profile, request_id, order: Order::default(), created_at },
            card: required(card, "card_reference")?,
        }))
    }
}

impl ThreeDsSessionRow {
    pub fn new(account_id: Uuid, session: &ThreeDsSession) -> Self {
        Self {
            id: session.head.id,
            account_id,
            profile: session.head.profile.clone(),
            request_id: session.head.request_id,
            created_at: session.head.created_at,
            card_token_id: session.card_token_id,
            amount_cents: session.amount.cents(),
            currency: session.amount.currency().into(),
            used: session.used,
        }
    }

    fn into_resource(self) -> Decoded<Resource> {
        let Self { id, profile, request_id, created_at, card_token_id, used, .. } = self;
        let head = Head { id, profile, request_id, order: Order::default(), created_at };
        let amount = Amount::new(self.amount_cents, self.currency.parse()?)?;
        Ok(ThreeDsSession { head, card_token_id, amount, used }.into())
    }
}

/// A card from its columns, which are all null or all set.
pub(super) fn vaulted_card(
    reference: Option<String>,
    brand: Option<&str>,
    last4: Option<String>,
    month_and_year: Option<(i32, i32)>,
) -> Decoded<Option<VaultedCard>> {
    let Some(processor_reference) = reference else { return Ok(None) };
    let (month, year) = required(month_and_year, "card_expiry_month")?;
    Ok(Some(VaultedCard {
        processor_reference,
        brand: required(brand, "card_brand")?.parse()?,
        last4: required(last4, "card_last4")?,
        expiry: Expiry { month: month.try_into()?, year },
    }))
}

/// `accounts` and `ids` are read in pairs.
pub(super) async fn read_tokens(
    connection: &mut PgConnection,
    accounts: &[Uuid],
    ids: &[Uuid],
) -> sqlx::Result<Vec<Owned>> {
    let query = sqlx::query_as!(
        CardTokenRow,
        "SELECT * FROM card_tokens WHERE (account_id, id) IN (SELECT * FROM unnest($1::uuid[], $2::uuid[]))",
        accounts,
        ids
    );
    decode_all(query.fetch_all(connection).await?, |row| (row.account_id, row.into_resource()))
}

/// `accounts` and `ids` are read in pairs.
pub(super) async fn read_sessions(
    connection: &mut PgConnection,
    accounts: &[Uuid],
    ids: &[Uuid],
) -> sqlx::Result<Vec<Owned>> {
    let query = sqlx::query_as!(
        ThreeDsSessionRow,
        "SELECT * FROM three_ds_sessions WHERE (account_id, id) IN (SELECT * FROM unnest($1::uuid[], $2::uuid[]))",
        accounts,
        ids
    );
    decode_all(query.fetch_all(connection).await?, |row| (row.account_id, row.into_resource()))
}

pub(super) async fn lock_session(
    connection: &mut PgConnection,
    account_id: Uuid,
    id: Uuid,
) -> sqlx::Result<Vec<Owned>> {
    let query = sqlx::query_as!(
        ThreeDsSessionRow,
        "SELECT * FROM three_ds_sessions WHERE account_id = $1 AND id = $2 FOR NO KEY UPDATE",
        account_id,
        id
    );
    decode_all(query.fetch_all(connection).await?, |row| (row.account_id, row.into_resource()))
}
