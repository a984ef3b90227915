//! The ledger and the balance that summarises it.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use sqlx::types::Json;
use umavez_domain::LedgerAccount;
use uuid::Uuid;

use crate::store::timely;
use crate::{Page, Paging, Result, Store, StoreError};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EntryRow {
    pub posting_id: Uuid,
    pub ledger_account: LedgerAccount,
    pub operation_id: Option<Uuid>,
    pub amount_cents: i64,
    pub posted_at: DateTime<Utc>,
}

pub struct Audit {
    pub available_cents: i64,
    /// Every posting sums to zero, and the merchant's entries sum to the available balance.
    pub balanced: bool,
}

/// Two statements: the fold's snapshot must be taken after the lock is ours. The fold deletes the
/// credits that it counts, since no order of ids or times is the order in which they commit.
pub(crate) async fn lock_and_fold(connection: &mut PgConnection, account_id: Uuid) -> Result<i64> {
    let lock =
        sqlx::query!("SELECT FROM balances WHERE account_id = $1 FOR NO KEY UPDATE", account_id);
    timely(lock.execute(&mut *connection)).await?;
    let fold = sqlx::query_scalar!(
        r#"WITH credits AS (DELETE FROM waiting_credits WHERE account_id = $1 RETURNING amount_cents),
                total AS (SELECT coalesce(sum(amount_cents), 0)::bigint AS cents FROM credits),
                folded AS (
                    UPDATE balances SET folded_cents = folded_cents + cents FROM total
                    WHERE account_id = $1 AND cents > 0
                )
           SELECT folded_cents + cents AS "available_cents!" FROM balances, total WHERE account_id = $1"#,
        account_id
    );
    timely(fold.fetch_one(connection)).await
}

pub(crate) async fn debit(
    connection: &mut PgConnection,
    account_id: Uuid,
    cents: i64,
) -> Result<()> {
    let query = sqlx::query!(
        "UPDATE balances SET folded_cents = folded_cents - $2 WHERE account_id = $1",
        account_id,
        cents
    );
    timely(query.execute(connection)).await.map(drop)
}

impl Store {
    pub async fn available_cents(&self, account_id: Uuid) -> Result<i64> {
        let query = sqlx::query_scalar!(
            r#"SELECT available_cents AS "available_cents!" FROM available_balances WHERE account_id = $1"#,
            account_id
        );
        timely(query.fetch_optional(&self.pool)).await?.ok_or(StoreError::AccountGone)
    }

    /// Reads every entry of the account, so it has no deadline.
    pub async fn audit(&self, account_id: Uuid) -> Result<Audit> {
        let query = sqlx::query_as!(
            Audit,
            r#"SELECT available_cents AS "available_cents!",
                      (SELECT coalesce(bool_and(total = 0), true) AND coalesce(sum(merchant), 0) = available_cents
                       FROM (SELECT sum(amount_cents) AS total,
                                    sum(amount_cents) FILTER (WHERE ledger_account = 'merchant') AS merchant
                             FROM ledger_entries WHERE account_id = $1 GROUP BY posting_id) postings) AS "balanced!"
               FROM available_balances WHERE account_id = $1"#,
            account_id
        );
        query.fetch_optional(&self.pool).await?.ok_or(StoreError::AccountGone)
    }

    /// Each item is one posting, so a page never splits one.
    pub async fn postings(&self, account_id: Uuid, paging: Paging) -> Result<Page<Vec<EntryRow>>> {
        let query = sqlx::query_scalar!(
            r#"SELECT json_agg(ledger_entries) AS "entries!: Json<Vec<EntryRow>>" FROM ledger_entries
               WHERE account_id = $1 AND posting_id < $2 GROUP BY posting_id ORDER BY posting_id DESC LIMIT $3"#,
            account_id,
            paging.before(),
            paging.rows()
        );
        let postings = timely(query.fetch_all(&self.pool)).await?;
        Ok(paging
            .cut(postings.into_iter().map(|entries| entries.0), |entries| entries[0].posting_id))
    }
}
