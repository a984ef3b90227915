//! Moving an account's clock. Each change works out again when its jobs wake.

use chrono::{DateTime, TimeDelta, Utc};
use sqlx::PgConnection;
use uuid::Uuid;

use crate::store::timely;
use crate::{Account, Result, Store, StoreError};

/// Where the account's jobs stand against its clock.
pub struct Agenda {
    pub now: DateTime<Utc>,
    /// Some job that was due by the time asked about has not finished.
    pub behind: bool,
    /// The first due time after the time asked about. A running clock may have passed it already.
    pub next_due_at: Option<DateTime<Utc>>,
}

impl Store {
    pub async fn agenda(&self, account: &Account, due_by: DateTime<Utc>) -> Result<Agenda> {
        let query = sqlx::query_as!(
            Agenda,
            r#"SELECT account_now(accounts) AS "now!",
                      EXISTS (SELECT FROM jobs WHERE account_id = $1 AND due_at <= $3) AS "behind!",
                      (SELECT min(due_at) FROM jobs WHERE account_id = $1 AND due_at > $3) AS next_due_at
               FROM accounts WHERE id = $1 AND epoch = $2"#,
            account.id,
            account.epoch,
            due_by
        );
        timely(query.fetch_optional(&self.pool)).await?.ok_or(StoreError::AccountGone)
    }

    /// The latest due time that is no later than `limit`.
    pub async fn last_due_at(
        &self,
        account: &Account,
        limit: DateTime<Utc>,
    ) -> Result<Option<DateTime<Utc>>> {
        let query = sqlx::query_scalar!(
            "SELECT max(due_at) FROM jobs WHERE account_id = $1 AND due_at <= $2",
            account.id,
            limit
        );
        timely(query.fetch_one(&self.pool)).await
    }

    /// Returns the account's new time.
    pub async fn move_clock(&self, account: &Account, by: TimeDelta) -> Result<DateTime<Utc>> {
        let mut transaction = self.stop_account(account.id).await?;
        let query = sqlx::query_scalar!(
            r#"UPDATE accounts SET clock_offset = clock_offset + $3 WHERE id = $1 AND epoch = $2
               RETURNING account_now(accounts) AS "now!""#,
            account.id,
            account.epoch,
            by as _
        );
        let now = timely(query.fetch_optional(&mut *transaction))
            .await?
            .ok_or(StoreError::AccountGone)?;
        retime_jobs(&mut transaction, account.id).await?;
        timely(transaction.commit()).await?;
        Ok(now)
    }
}

/// The clock reads the same just before and just after.
pub(crate) async fn set_frozen(
    connection: &mut PgConnection,
    account_id: Uuid,
    frozen: bool,
) -> Result<()> {
    let query = sqlx::query!(
        "UPDATE accounts
         SET frozen_at = CASE WHEN $2 THEN statement_timestamp() END,
             clock_offset = account_now(accounts) - statement_timestamp()
         WHERE id = $1 AND (frozen_at IS NOT NULL) <> $2",
        account_id,
        frozen
    );
    if timely(query.execute(&mut *connection)).await?.rows_affected() > 0 {
        retime_jobs(connection, account_id).await?;
    }
    Ok(())
}

async fn retime_jobs(connection: &mut PgConnection, account_id: Uuid) -> Result<()> {
    let query = sqlx::query!(
        "UPDATE jobs SET wake_at = wake_time(accounts, due_at) FROM accounts
         WHERE accounts.id = $1 AND account_id = $1 AND fence IS NULL
           AND wake_at IS DISTINCT FROM wake_time(accounts, due_at)",
        account_id
    );
    query.execute(connection).await?;
    Ok(())
}
