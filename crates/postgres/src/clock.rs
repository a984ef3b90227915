//! Reading and moving an account's clock, and where its jobs stand against it.
//!
//! Locks: a change takes the account's lock alone, and then only the account's row. It waits for the
//! writes in progress, whose wake-ups were worked out on the old clock, and adds a wake-up that sees
//! their jobs. It touches no job.

use std::ops::RangeInclusive;

use chrono::{DateTime, TimeDelta, Utc};
use sqlx::PgConnection;
use sqlx::postgres::types::PgInterval;
use uuid::Uuid;

use crate::store::with_timeout;
use crate::{Account, Result, Store, StoreError};

pub struct ClockReading {
    pub now: DateTime<Utc>,
    /// Every move changes it, so it tells whether the clock has been moved since this reading.
    offset: PgInterval,
}

impl ClockReading {
    /// Two readings have the same one unless the clock was moved between them.
    pub fn version(&self) -> i64 {
        i64::from(self.offset.days) * 86_400_000_000 + self.offset.microseconds
    }
}

pub struct NextDue {
    pub now: DateTime<Utc>,
    /// A running clock may have passed it already.
    pub due_at: Option<DateTime<Utc>>,
}

pub struct UnfinishedJob {
    /// The host and port that a delivery goes to.
    pub host: Option<String>,
    /// In real time. Zero unless a worker has it.
    pub running_for: TimeDelta,
}

impl Store {
    pub async fn read_clock(&self, account: &Account) -> Result<ClockReading> {
        let query = sqlx::query_as!(
            ClockReading,
            r#"SELECT account_now(accounts) AS "now!", clock_offset AS offset FROM accounts WHERE id = $1 AND epoch = $2"#,
            account.id,
            account.epoch
        );
        with_timeout(query.fetch_optional(&self.pool)).await?.ok_or(StoreError::AccountGone)
    }

    /// `None`, with nothing moved, if the clock was moved or reset since the reading `from`.
    pub async fn move_clock(
        &self,
        account: &Account,
        from: &ClockReading,
        by: TimeDelta,
    ) -> Result<Option<ClockReading>> {
        let mut transaction = self.stop_account(account.id).await?;
        // A frozen clock is frozen afresh, so that the job lag is counted from its last move.
        let query = sqlx::query_as!(
            ClockReading,
            r#"WITH moved AS (
                   UPDATE accounts
                   SET frozen_at = CASE WHEN frozen_at IS NOT NULL THEN statement_timestamp() END,
                       clock_offset = account_now(accounts) + $4 - statement_timestamp()
                   WHERE id = $1 AND epoch = $2 AND clock_offset = $3
                   RETURNING id, account_now(accounts) AS now, clock_offset
               ),
               woken AS (INSERT INTO wakeups (account_id, wake_at) SELECT id, now() FROM moved)
               SELECT now AS "now!", clock_offset AS "offset!" FROM moved"#,
            account.id,
            account.epoch,
            from.offset,
            by as _
        );
        let reading = with_timeout(query.fetch_optional(&mut *transaction)).await?;
        with_timeout(transaction.commit()).await?;
        Ok(reading)
    }

    /// The first due time after `moment`.
    pub async fn next_due(&self, account: &Account, moment: DateTime<Utc>) -> Result<NextDue> {
        let query = sqlx::query_as!(
            NextDue,
            r#"SELECT account_now(accounts) AS "now!", next_due_at(id, $3) AS due_at
               FROM accounts WHERE id = $1 AND epoch = $2"#,
            account.id,
            account.epoch,
            moment
        );
        with_timeout(query.fetch_optional(&self.pool)).await?.ok_or(StoreError::AccountGone)
    }

    /// The latest due time that is no later than `limit`.
    pub async fn last_due_at(
        &self,
        account: &Account,
        limit: DateTime<Utc>,
    ) -> Result<Option<DateTime<Utc>>> {
        let query = sqlx::query_scalar!(
            "SELECT max((SELECT max(due_at) FROM jobs WHERE account_id = $1 AND queue = each_queue AND due_at <= $2))
             FROM unnest(enum_range(NULL::job_queue)) each_queue",
            account.id,
            limit
        );
        with_timeout(query.fetch_one(&self.pool)).await
    }

    /// The first job of a queue, among those due within `due`. It leaves out deliveries to
    /// `silent_hosts`, and jobs that are pausing after `max_failures` or more.
    pub async fn first_unfinished_job(
        &self,
        account: &Account,
        due: RangeInclusive<DateTime<Utc>>,
        silent_hosts: &[String],
        max_failures: i32,
    ) -> Result<Option<UnfinishedJob>> {
        let query = sqlx::query!(
            r#"SELECT now() AS "now!", host, running_since
               FROM accounts, unnest(enum_range(NULL::job_queue)) each_queue, LATERAL (
                   SELECT host, CASE WHEN fence IS NOT NULL AND wake_at > now() THEN taken_at END AS running_since
                   FROM jobs, LATERAL (SELECT CASE WHEN queue = 'webhooks'
                                              THEN split_part(coalesce(receiver, webhook_url), '/', 3) END AS host) target
                   WHERE account_id = accounts.id AND queue = each_queue AND due_at BETWEEN $3 AND $4
                     AND coalesce(host, '') <> ALL ($5)
                     AND NOT (failures >= $6 AND fence IS NULL AND wake_at > now())
                   ORDER BY due_at, jobs.id LIMIT 1) first_job
               WHERE accounts.id = $1 AND epoch = $2 LIMIT 1"#,
            account.id,
            account.epoch,
            due.start(),
            due.end(),
            silent_hosts,
            max_failures
        );
        Ok(with_timeout(query.fetch_optional(&self.pool)).await?.map(|row| UnfinishedJob {
            host: row.host,
            running_for: row.running_since.map_or(TimeDelta::zero(), |since| row.now - since),
        }))
    }
}

/// The clock reads the same just before and just after. The caller has the account's lock alone.
pub(crate) async fn set_frozen(
    connection: &mut PgConnection,
    account_id: Uuid,
    frozen: bool,
) -> Result<()> {
    let query = sqlx::query!(
        "WITH changed AS (
             UPDATE accounts
             SET frozen_at = CASE WHEN $2 THEN statement_timestamp() END,
                 clock_offset = account_now(accounts) - statement_timestamp()
             WHERE id = $1 AND (frozen_at IS NOT NULL) <> $2 RETURNING id
         )
         INSERT INTO wakeups (account_id, wake_at) SELECT id, now() FROM changed",
        account_id,
        frozen
    );
    with_timeout(query.execute(connection)).await.map(drop)
}
