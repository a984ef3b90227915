//! The table `three_ds_sessions`.

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::PgConnection;
use umavez_domain::{Amount, Resource, ResourceMeta, ThreeDsSession, WrongKind};
use uuid::Uuid;

use super::row::{Decoded, Row, decode, decode_all, encode};
use super::{Budget, List, Matches, Owned, Period, Table, TakeSummary};

pub(super) struct ThreeDsSessions;

#[async_trait]
impl Table for ThreeDsSessions {
    fn name(&self) -> &'static str {
        "three_ds_sessions"
    }

    async fn read(
        &self,
        connection: &mut PgConnection,
        account_ids: &[Uuid],
        ids: &[Uuid],
        budget: &mut Budget,
    ) -> sqlx::Result<Vec<Owned>> {
        let query = sqlx::query_as!(
            ThreeDsSessionRow,
            "SELECT * FROM three_ds_sessions WHERE (account_id, id) IN (SELECT * FROM unnest($1::uuid[], $2::uuid[]))",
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
            ThreeDsSessionRow,
            "SELECT * FROM three_ds_sessions WHERE account_id = $1 AND id = $2 FOR NO KEY UPDATE",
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
            "INSERT INTO three_ds_sessions SELECT * FROM json_populate_recordset(NULL::three_ds_sessions, $1)
             ON CONFLICT (account_id, id) DO UPDATE
             SET used = excluded.used",
            encode::<ThreeDsSessionRow>(resources)? as _
        );
        query.execute(connection).await.map(drop)
    }

    async fn list(&self, connection: &mut PgConnection, list: &List<'_>) -> sqlx::Result<Matches> {
        let query = sqlx::query_as!(
            Matches,
            r#"SELECT ARRAY(SELECT id FROM three_ds_sessions WHERE account_id = $1 AND profile = ANY ($2) AND id < $3
                            ORDER BY id DESC LIMIT $4) AS "ids!",
                      (SELECT count(*) FROM three_ds_sessions WHERE $5 AND account_id = $1 AND profile = ANY ($2)) AS "total!""#,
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
        let query = sqlx::query!("DELETE FROM three_ds_sessions WHERE account_id = $1", account_id);
        query.execute(connection).await.map(drop)
    }
}

#[derive(Debug, Serialize)]
struct ThreeDsSessionRow {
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

impl Row for ThreeDsSessionRow {
    fn new(account_id: Uuid, resource: &Resource) -> Result<Self, WrongKind> {
        let Resource::ThreeDsSession(session) = resource else {
            return Err(WrongKind(resource.kind()));
        };
        Ok(Self {
            id: session.meta.id,
            account_id,
            profile: session.meta.profile.clone(),
            request_id: session.meta.request_id,
            created_at: session.meta.created_at,
            card_token_id: session.card_token_id,
            amount_cents: session.amount.cents(),
            currency: session.amount.currency().into(),
            used: session.is_used(),
        })
    }

    fn account_id(&self) -> Uuid {
        self.account_id
    }

    fn into_resource(self) -> Decoded<Resource> {
        let Self { id, profile, request_id, created_at, card_token_id, used, .. } = self;
        let meta = ResourceMeta::new(id, profile, request_id, created_at);
        let amount = Amount::new(self.amount_cents, self.currency.parse()?)?;
        Ok(ThreeDsSession::restore(meta, card_token_id, amount, used).into())
    }
}
