//! Finding the accounts that have due jobs, and taking those jobs.
//!
//! Each account's jobs fall due on a clock of its own, so no one index orders them all. The table
//! `wakeups` says when to look at an account, and its jobs are then read from its own part of an index.

use chrono::TimeDelta;
use sqlx::types::Json;
use uuid::Uuid;

use crate::store::with_timeout;
use crate::{Account, Job, Result, Store};

/// How soon an account that has due jobs is woken again, in case their worker died or they failed.
const RECHECK_AFTER: TimeDelta = TimeDelta::milliseconds(250);
const MAX_WAKEUPS_AT_ONCE: i64 = 1_000;

/// Webhooks wait on other people's servers, so they have workers of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, sqlx::Type)]
#[sqlx(type_name = "job_queue", rename_all = "snake_case")]
pub enum Queue {
    Operations,
    Webhooks,
}

/// What a worker will take from one account.
#[derive(Debug, PartialEq, Eq)]
pub struct Share {
    pub account_id: Uuid,
    pub jobs: usize,
    /// Deliveries to these URLs are left for later.
    pub busy_receivers: Vec<String>,
}

impl Store {
    /// The queues that have due jobs, among the accounts whose wake-up has come. Each of those
    /// accounts gets its next wake-up in the same statement, so a worker that dies loses none.
    ///
    /// Wake-ups are read in an index's order because such a scan marks the entries of deleted rows.
    /// A bitmap scan would read them all again at every step of a long advance.
    pub async fn wake_accounts(&self) -> Result<Vec<(Uuid, Queue)>> {
        let query = sqlx::query!(
            r#"WITH removed AS (
                   DELETE FROM wakeups WHERE ctid = ANY (ARRAY(
                       SELECT earliest.ctid
                       FROM (SELECT DISTINCT account_id
                             FROM (SELECT account_id FROM wakeups WHERE wake_at <= now() ORDER BY wake_at LIMIT $1) due) due,
                            LATERAL (SELECT ctid FROM wakeups WHERE account_id = due.account_id
                                     ORDER BY wake_at LIMIT $1 FOR UPDATE SKIP LOCKED) earliest))
                   RETURNING account_id
               ),
               woken AS MATERIALIZED (
                   SELECT id, wake_time(accounts, next_due_at(id, account_now(accounts))) AS next_job_at,
                          ARRAY(SELECT each_queue FROM unnest(enum_range(NULL::job_queue)) each_queue
                                WHERE (SELECT min(due_at) FROM jobs WHERE account_id = accounts.id AND queue = each_queue)
                                      <= account_now(accounts)) AS due_queues
                   FROM accounts WHERE id = ANY (ARRAY(SELECT account_id FROM removed))
               ),
               renewed AS (
                   INSERT INTO wakeups (account_id, wake_at)
                   SELECT id, least(next_job_at, CASE WHEN due_queues <> '{}' THEN now() + $2 END)
                   FROM woken WHERE next_job_at IS NOT NULL OR due_queues <> '{}'
               )
               SELECT id AS "account_id!", unnest(due_queues) AS "queue!: Queue" FROM woken"#,
            MAX_WAKEUPS_AT_ONCE,
            RECHECK_AFTER as _
        );
        let rows = with_timeout(query.fetch_all(&self.pool)).await?;
        Ok(rows.into_iter().map(|row| (row.account_id, row.queue)).collect())
    }

    /// Leases each account's share of its due jobs, the longest due first.
    pub async fn take_jobs(
        &self,
        queue: Queue,
        shares: &[Share],
        lease: TimeDelta,
    ) -> Result<Vec<Job>> {
        let (account_ids, limits): (Vec<Uuid>, Vec<i64>) =
            shares.iter().map(|share| (share.account_id, share.jobs as i64)).unzip();
        let (busy_account_ids, busy_urls): (Vec<Uuid>, Vec<&str>) = shares
            .iter()
            .flat_map(|share| share.busy_receivers.iter().map(|url| (share.account_id, &**url)))
            .unzip();
        let query = sqlx::query!(
            r#"WITH busy AS (SELECT * FROM unnest($4::uuid[], $5::text[]) busy (account_id, url)),
               shares AS MATERIALIZED (
                   SELECT id AS account_id, account_now(accounts) AS now, webhook_url,
                          ($3::bigint[])[array_position($2, id)] AS size,
                          ARRAY(SELECT url FROM busy WHERE account_id = accounts.id) AS busy_urls
                   FROM accounts WHERE id = ANY ($2::uuid[])
               )
               UPDATE jobs SET fence = gen_random_uuid(), taken_at = now(), wake_at = now() + $6
               WHERE id = ANY (ARRAY(
                   SELECT due.id FROM shares, LATERAL (
                       SELECT id FROM jobs
                       WHERE account_id = shares.account_id AND queue = $1 AND due_at <= shares.now AND wake_at <= now()
                         AND coalesce(receiver, webhook_url, '') <> ALL (busy_urls)
                       ORDER BY due_at, id LIMIT size FOR NO KEY UPDATE SKIP LOCKED) due))
               RETURNING id, task, receiver, due_at AS "due_at!", fence AS "fence!",
                         (SELECT state FROM account_states WHERE id = account_id) AS "account!: Json<Account>""#,
            queue as _,
            &account_ids,
            &limits,
            &busy_account_ids,
            busy_urls as _,
            lease as _
        );
        let mut jobs = Vec::new();
        for row in with_timeout(query.fetch_all(&self.pool)).await? {
            let (id, fence, Json(account)) = (row.id, row.fence, row.account);
            match serde_json::from_value(row.task) {
                Ok(task) => {
                    let receiver = row.receiver.or_else(|| account.webhook_url.clone());
                    let receiver = receiver.filter(|_| queue == Queue::Webhooks);
                    jobs.push(Job { id, account, task, receiver, due_at: row.due_at, fence });
                }
                // It fails alone, so that the jobs taken with it still run.
                Err(error) => {
                    tracing::error!(%error, job = %id, "cannot read a job's task");
                    self.back_off(id, fence, "this gateway cannot read its task").await?;
                }
            }
        }
        Ok(jobs)
    }

    /// How long, in real time, the first job of the slowest queue has waited for a worker.
    pub async fn job_lag(&self) -> Result<TimeDelta> {
        let query = sqlx::query!(
            r#"SELECT now() AS "now!", min(greatest(wake_at, coalesce(frozen_at, due_at - clock_offset))) AS since
               FROM accounts, unnest(enum_range(NULL::job_queue)) each_queue, LATERAL (
                   SELECT wake_at, due_at FROM jobs
                   WHERE account_id = accounts.id AND queue = each_queue AND due_at <= account_now(accounts)
                     AND wake_at <= now()
                   ORDER BY due_at LIMIT 1) first_job
               WHERE accounts.id = ANY (ARRAY(SELECT account_id FROM wakeups WHERE wake_at <= now() + $1))"#,
            RECHECK_AFTER as _
        );
        let row = with_timeout(query.fetch_one(&self.pool)).await?;
        Ok(row.since.map_or(TimeDelta::zero(), |since| row.now - since))
    }
}
