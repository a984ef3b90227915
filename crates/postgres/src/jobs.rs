//! The job table. Jobs fall due on their account's clock; a worker's lease runs on real time.

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use uuid::Uuid;

use crate::json::AsJson;
use crate::store::timely;
use crate::{Account, Result, Store};

/// Every task may run twice, since a worker can die after doing it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    /// The operation with the job's id has reached its `due_at`.
    Deadline,
    /// The lease of a key that holds its request has ended.
    Resume {
        space: String,
        key: String,
    },
    /// Send the event with the job's id. `failures` counts the scheduled attempts so far.
    Deliver {
        failures: usize,
        copies: usize,
    },
    Capture {
        processor_key: String,
    },
    Void {
        processor_key: String,
    },
}

#[derive(Debug, Serialize)]
pub struct NewJob {
    pub id: Uuid,
    pub task: Task,
    pub receiver: Option<String>,
    /// `None` until the fault in `held_by` is released.
    pub due_at: Option<DateTime<Utc>>,
    pub held_by: Option<Uuid>,
}

impl NewJob {
    pub fn new(id: Uuid, task: Task, due_at: DateTime<Utc>) -> Self {
        Self { id, task, receiver: None, due_at: Some(due_at), held_by: None }
    }
}

pub struct Job {
    pub id: Uuid,
    pub account: Account,
    pub task: Task,
    pub receiver: Option<String>,
    pub due_at: DateTime<Utc>,
    fence: Uuid,
}

/// How much a worker can take on.
pub struct Capacity<'a> {
    pub internal_jobs: i64,
    pub internal_lease: TimeDelta,
    pub deliveries: i64,
    pub delivery_lease: TimeDelta,
    pub busy_receivers: &'a [String],
    pub busy_accounts: &'a [Uuid],
}

impl Store {
    pub async fn take_jobs(&self, capacity: &Capacity<'_>) -> Result<Vec<Job>> {
        let query = sqlx::query!(
            r#"WITH internal AS (
                   SELECT id FROM jobs WHERE (receiver IS NULL) = true AND wake_at <= now()
                   ORDER BY wake_at LIMIT $1 FOR UPDATE SKIP LOCKED
               ),
               deliveries AS (
                   SELECT id FROM jobs
                   WHERE (receiver IS NULL) = false AND wake_at <= now() AND receiver <> ALL ($5) AND account_id <> ALL ($6)
                   ORDER BY wake_at LIMIT $3 FOR UPDATE SKIP LOCKED
               )
               UPDATE jobs
               SET fence = gen_random_uuid(), wake_at = now() + CASE WHEN receiver IS NULL THEN $2::interval ELSE $4 END
               WHERE id = ANY (ARRAY(TABLE internal UNION ALL TABLE deliveries))
               RETURNING id, task AS "task: Json<Task>", receiver, due_at AS "due_at!", fence AS "fence!",
                         (SELECT state FROM account_states WHERE id = account_id) AS "account!: Json<Account>""#,
            capacity.internal_jobs,
            capacity.internal_lease as _,
            capacity.deliveries,
            capacity.delivery_lease as _,
            capacity.busy_receivers,
            capacity.busy_accounts
        );
        let rows = timely(query.fetch_all(&self.pool)).await?;
        let jobs = rows.into_iter().map(|row| Job {
            id: row.id,
            account: row.account.0,
            task: row.task.0,
            receiver: row.receiver,
            due_at: row.due_at,
            fence: row.fence,
        });
        Ok(jobs.collect())
    }

    /// Does nothing if the job was replaced or another worker has it.
    pub async fn finish_job(&self, job: &Job) -> Result<()> {
        let query =
            sqlx::query!("DELETE FROM jobs WHERE id = $1 AND fence = $2", job.id, job.fence);
        timely(query.execute(&self.pool)).await.map(drop)
    }

    /// Does nothing if the job was replaced or another worker has it.
    pub async fn postpone_job(&self, job: &Job, task: &Task, due_at: DateTime<Utc>) -> Result<()> {
        let query = sqlx::query!(
            "UPDATE jobs SET task = $5, due_at = $6, wake_at = wake_time(account, $6), fence = NULL
             FROM hold_account($1, $2) account WHERE jobs.id = $3 AND fence = $4",
            job.account.id,
            job.account.epoch,
            job.id,
            job.fence,
            AsJson(task) as _,
            due_at
        );
        timely(query.execute(&self.pool)).await.map(drop)
    }

    /// How long the job that has waited longest for a worker has been due.
    pub async fn job_lag(&self) -> Result<TimeDelta> {
        let query = sqlx::query!(
            r#"SELECT now() AS "now!", least((SELECT min(wake_at) FROM jobs WHERE (receiver IS NULL) = true),
                                            (SELECT min(wake_at) FROM jobs WHERE (receiver IS NULL) = false),
                                            now()) AS "earliest!""#
        );
        timely(query.fetch_one(&self.pool)).await.map(|row| row.now - row.earliest)
    }
}
