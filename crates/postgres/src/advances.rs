//! The advances of a clock that are under way, so that any gateway can show how far they have got.

use std::ops::Range;

use chrono::{DateTime, Utc};
use uuid::Uuid;

use crate::presence::gateway_id;
use crate::store::with_timeout;
use crate::{Account, Result, Store};

impl Store {
    pub async fn begin_advance(
        &self,
        account: &Account,
        id: Uuid,
        span: Range<DateTime<Utc>>,
    ) -> Result<()> {
        let query = sqlx::query!(
            "INSERT INTO advances (account_id, id, gateway_id, starts_at, ends_at)
             SELECT id, $3, $4, $5, $6 FROM hold_account($1, $2)",
            account.id,
            account.epoch,
            id,
            gateway_id(),
            span.start,
            span.end
        );
        with_timeout(query.execute(&self.pool)).await.map(drop)
    }

    pub async fn end_advance(&self, account_id: Uuid, id: Uuid) -> Result<()> {
        let query =
            sqlx::query!("DELETE FROM advances WHERE account_id = $1 AND id = $2", account_id, id);
        with_timeout(query.execute(&self.pool)).await.map(drop)
    }

    /// Where the newest one started, and where it will end.
    pub async fn running_advance(&self, account_id: Uuid) -> Result<Option<Range<DateTime<Utc>>>> {
        let query = sqlx::query!(
            "SELECT starts_at, ends_at FROM advances
             WHERE account_id = $1 AND gateway_id IN (TABLE running_gateways) ORDER BY id DESC LIMIT 1",
            account_id
        );
        let row = with_timeout(query.fetch_optional(&self.pool)).await?;
        Ok(row.map(|row| row.starts_at..row.ends_at))
    }
}
