//! The table `card_tokens`.

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::PgConnection;
use umavez_domain::{CardToken, Expiry, Resource, ResourceMeta, VaultedCard, WrongKind};
use uuid::Uuid;

use super::row::{Decoded, Row, decode, decode_all, encode, required};
use super::{Budget, List, Matches, Owned, Period, Table, TakeSummary};

pub(super) struct CardTokens;

#[async_trait]
impl Table for CardTokens {
    fn name(&self) -> &'static str {
        "card_tokens"
    }

    async fn read(
        &self,
        connection: &mut PgConnection,
        account_ids: &[Uuid],
        ids: &[Uuid],
        budget: &mut Budget,
    ) -> sqlx::Result<Vec<Owned>> {
        let query = sqlx::query_as!(
            CardTokenRow,
            "SELECT * FROM card_tokens WHERE (account_id, id) IN (SELECT * FROM unnest($1::uuid[], $2::uuid[]))",
            account_ids,
            ids
        );
        decode_all(query.fetch(connection), budget).await
    }

    async fn lock(
        &self,
        connection: &mut PgConnection,
        account_id: Uuid,
        id: Uuid,
    ) -> sqlx::Result<Option<Owned>> {
        let query = sqlx::query_as!(
            CardTokenRow,
            "SELECT * FROM card_tokens WHERE account_id = $1 AND id = $2 FOR NO KEY UPDATE",
            account_id,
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
            "INSERT INTO card_tokens SELECT * FROM json_populate_recordset(NULL::card_tokens, $1)",
            encode::<CardTokenRow>(resources)? as _
        );
        query.execute(connection).await.map(drop)
    }

    async fn list(&self, connection: &mut PgConnection, list: &List<'_>) -> sqlx::Result<Matches> {
        let query = sqlx::query_as!(
            Matches,
            r#"SELECT ARRAY(SELECT id FROM card_tokens WHERE account_id = $1 AND profile = ANY ($2) AND id < $3
                            ORDER BY id DESC LIMIT $4) AS "ids!",
                      (SELECT count(*) FROM card_tokens WHERE $5 AND account_id = $1 AND profile = ANY ($2)) AS "total!""#,
            list.account_id,
            list.filter.profiles as _,
            list.bounds().1,
            list.rows(),
            list.paging.is_none()
        );
        query.fetch_one(connection).await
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
        let query = sqlx::query!("DELETE FROM card_tokens WHERE account_id = $1", account_id);
        query.execute(connection).await.map(drop)
    }
}

#[derive(Debug, Serialize)]
struct CardTokenRow {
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

impl Row for CardTokenRow {
    fn new(account_id: Uuid, resource: &Resource) -> Result<Self, WrongKind> {
        let Resource::CardToken(token) = resource else { return Err(WrongKind(resource.kind())) };
        let CardToken { meta, card } = &**token;
        Ok(Self {
            id: meta.id,
            account_id,
            profile: meta.profile.clone(),
            request_id: meta.request_id,
            created_at: meta.created_at,
            card_reference: card.processor_reference.clone(),
            card_brand: <&str>::from(card.brand).into(),
            card_last4: card.last4.clone(),
            card_expiry_month: card.expiry.month.cast_signed(),
            card_expiry_year: card.expiry.year,
        })
    }

    fn account_id(&self) -> Uuid {
        self.account_id
    }

    fn into_resource(self) -> Decoded<Resource> {
        let Self { id, profile, request_id, created_at, card_reference, card_last4, .. } = self;
        let expiry = Some((self.card_expiry_month, self.card_expiry_year));
        let card =
            vaulted_card(Some(card_reference), Some(&self.card_brand), Some(card_last4), expiry)?;
        Ok(Resource::from(CardToken {
            meta: ResourceMeta::new(id, profile, request_id, created_at),
            card: required(card, "card_reference")?,
        }))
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
