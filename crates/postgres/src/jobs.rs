//! The job table. Jobs fall due on their account's clock; leases and the pauses after a failure run
//! on real time.
//!
//! Lock order: account (shared), then one job. Statements that touch several jobs or wake-ups pass
//! over locked rows, so they never wait.

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use umavez_domain::Amount;
use uuid::Uuid;

use crate::batch::column;
use crate::json::AsJson;
use crate::store::with_timeout;
use crate::{Account, Queue, Result, Store};

/// The pause after a job's first failure. It doubles with each further one.
const FIRST_BACKOFF: TimeDelta = TimeDelta::milliseconds(250);
const MAX_BACKOFF: TimeDelta = TimeDelta::minutes(5);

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
        /// Set when less is captured than was authorized.
        part: Option<Amount>,
    },
    Void {
        processor_key: String,
    },
    /// Tell the bank of a refund that was settled as it was accepted.
    Send {
        refund_id: Uuid,
    },
}

impl Task {
    /// What logs, metrics and errors call it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Deadline => "deadline",
            Self::Resume { .. } => "resume",
            Self::Deliver { .. } => "deliver",
            Self::Capture { .. } => "capture",
            Self::Void { .. } => "void",
            Self::Send { .. } => "send",
        }
    }

    pub(crate) fn queue(&self) -> Queue {
        if matches!(self, Self::Deliver { .. }) { Queue::Webhooks } else { Queue::Operations }
    }
}

#[derive(Debug)]
pub struct NewJob {
    pub id: Uuid,
    pub task: Task,
    /// The operation's own webhook URL. A delivery without one goes to the account's.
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

/// Adds jobs, each of which replaces any stored job with its id. Each comes with its account's id.
pub(crate) async fn schedule(
    connection: &mut PgConnection,
    jobs: &[(Uuid, &NewJob)],
) -> sqlx::Result<()> {
    if jobs.is_empty() {
        return Ok(());
    }
    let query = sqlx::query!(
        "INSERT INTO jobs (account_id, id, queue, task, receiver, due_at, held_by)
         SELECT * FROM unnest($1::uuid[], $2::uuid[], $3::job_queue[], $4::json[], $5::text[], $6::timestamptz[], $7::uuid[])
         ON CONFLICT (id) DO UPDATE
         SET task = excluded.task, due_at = excluded.due_at, wake_at = DEFAULT, fence = NULL, failures = 0, last_error = NULL",
        &column(jobs, |(account_id, _)| *account_id),
        &column(jobs, |(_, job)| job.id),
        column(jobs, |(_, job)| job.task.queue()) as _,
        column(jobs, |(_, job)| AsJson(&job.task)) as _,
        column(jobs, |(_, job)| &job.receiver) as _,
        column(jobs, |(_, job)| job.due_at) as _,
        column(jobs, |(_, job)| job.held_by) as _
    );
    query.execute(connection).await.map(drop)
}

/// Deletes the jobs with these ids. Each comes with its account's id.
pub(crate) async fn end(connection: &mut PgConnection, jobs: &[(Uuid, &Uuid)]) -> sqlx::Result<()> {
    if jobs.is_empty() {
        return Ok(());
    }
    let query = sqlx::query!("DELETE FROM jobs WHERE id = ANY ($1)", &column(jobs, |(_, id)| **id));
    query.execute(connection).await.map(drop)
}

/// A job that a worker has taken. Once the job is replaced or another worker takes it, the fence no
/// longer matches, and the methods below change nothing.
pub struct Job {
    pub id: Uuid,
    pub account: Account,
    pub task: Task,
    /// Where a delivery goes now: the operation's own URL, or else the account's.
    pub receiver: Option<String>,
    pub due_at: DateTime<Utc>,
    pub(crate) fence: Uuid,
}

pub struct FailingJob {
    pub id: Uuid,
    pub failures: i32,
    pub last_error: String,
}

impl Store {
    pub async fn finish_job(&self, job: &Job) -> Result<()> {
        let query =
            sqlx::query!("DELETE FROM jobs WHERE id = $1 AND fence = $2", job.id, job.fence);
        with_timeout(query.execute(&self.pool)).await.map(drop)
    }

    pub async fn postpone_job(&self, job: &Job, task: &Task, due_at: DateTime<Utc>) -> Result<()> {
        let query = sqlx::query!(
            "UPDATE jobs SET task = $5, due_at = $6, wake_at = now(), fence = NULL, failures = 0, last_error = NULL
             FROM hold_account($1, $2) WHERE jobs.id = $3 AND fence = $4",
            job.account.id,
            job.account.epoch,
            job.id,
            job.fence,
            AsJson(task) as _,
            due_at
        );
        with_timeout(query.execute(&self.pool)).await.map(drop)
    }

    pub async fn renew_job_lease(&self, job: &Job, lease: TimeDelta) -> Result<()> {
        let query = sqlx::query!(
            "UPDATE jobs SET wake_at = now() + $3 WHERE id = $1 AND fence = $2",
            job.id,
            job.fence,
            lease as _
        );
        with_timeout(query.execute(&self.pool)).await.map(drop)
    }

    /// Has the job run again after a pause. It is never given up, since it may be all that captures
    /// a payment or returns reserved funds. Returns its failures in a row, if it is still ours.
    pub async fn fail_job(&self, job: &Job, error: &str) -> Result<Option<i32>> {
        self.back_off(job.id, job.fence, &format!("{}: {error}", job.task.name())).await
    }

    pub(crate) async fn back_off(&self, id: Uuid, fence: Uuid, error: &str) -> Result<Option<i32>> {
        let query = sqlx::query_scalar!(
            "UPDATE jobs
             SET failures = failures + 1, last_error = $3, fence = NULL,
                 wake_at = now() + least($4::interval * (1 << least(failures, 20)), $5)
             WHERE id = $1 AND fence = $2 RETURNING failures",
            id,
            fence,
            error,
            FIRST_BACKOFF as _,
            MAX_BACKOFF as _
        );
        with_timeout(query.fetch_optional(&self.pool)).await
    }

    /// Ends the pause of each of the account's jobs that has failed.
    pub async fn retry_failed_jobs(&self, account: &Account) -> Result<()> {
        let query = sqlx::query!(
            "UPDATE jobs SET wake_at = now() WHERE id = ANY (ARRAY(
                 SELECT id FROM jobs WHERE account_id = $1 AND failures > 0 AND fence IS NULL
                 FOR NO KEY UPDATE SKIP LOCKED))",
            account.id
        );
        with_timeout(query.execute(&self.pool)).await.map(drop)
    }

    /// The account's job that has failed most often.
    pub async fn most_failed_job(&self, account: &Account) -> Result<Option<FailingJob>> {
        let query = sqlx::query_as!(
            FailingJob,
            r#"SELECT id, failures, last_error AS "last_error!" FROM jobs
               WHERE account_id = $1 AND failures > 0 ORDER BY failures DESC LIMIT 1"#,
            account.id
        );
        with_timeout(query.fetch_optional(&self.pool)).await
    }

    /// How many jobs, in all accounts, ended their last run in an error.
    pub async fn count_failing_jobs(&self) -> Result<i64> {
        let query =
            sqlx::query_scalar!(r#"SELECT count(*) AS "count!" FROM jobs WHERE failures > 0"#);
        with_timeout(query.fetch_one(&self.pool)).await
    }
}
