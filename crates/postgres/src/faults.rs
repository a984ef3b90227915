//! Armed faults and their counters. Row locks make the counts exact across gateways.
//!
//! A hit signals the fault's id. A release or removal signals the account's.

use chrono::{DateTime, Utc};
use serde::Deserialize;
use sqlx::PgExecutor;
use sqlx::types::Json;
use umavez_evidence::FaultPlan;
use uuid::Uuid;

use crate::json::AsJson;
use crate::store::with_timeout;
use crate::{Account, KeyEnding, Page, Paging, PendingWrites, Result, Store, StoreError};

/// A fault with hits left.
#[derive(Clone, Debug, Deserialize)]
pub struct ArmedFault {
    pub id: Uuid,
    pub plan: FaultPlan,
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub id: Uuid,
    pub plan: Json<FaultPlan>,
    pub skip: i32,
    pub times: i32,
    pub skipped: i32,
    pub fired: i32,
    pub released: i32,
    pub created_at: DateTime<Utc>,
}

#[derive(Clone, Debug)]
pub struct Hit {
    pub fault_id: Uuid,
    pub plan: Json<FaultPlan>,
    /// 1 for the fault's first hit.
    pub number: i32,
}

impl Store {
    pub async fn arm_fault(
        &self,
        account: &Account,
        plan: &FaultPlan,
        skip: i32,
        times: i32,
    ) -> Result<Fault> {
        let query = sqlx::query_as!(
            Fault,
            r#"INSERT INTO faults (account_id, id, plan, skip, times) SELECT id, $3, $4, $5, $6 FROM hold_account($1, $2)
               RETURNING id, plan AS "plan: _", skip, times, skipped, fired, released, created_at"#,
            account.id,
            account.epoch,
            Uuid::now_v7(),
            AsJson(plan) as _,
            skip,
            times
        );
        with_timeout(query.fetch_optional(&self.pool)).await?.ok_or(StoreError::AccountGone)
    }

    pub async fn fault(&self, account_id: Uuid, id: Uuid) -> Result<Option<Fault>> {
        let query = sqlx::query_as!(
            Fault,
            r#"SELECT id, plan AS "plan: _", skip, times, skipped, fired, released, created_at
               FROM faults WHERE account_id = $1 AND id = $2"#,
            account_id,
            id
        );
        with_timeout(query.fetch_optional(&self.pool)).await
    }

    pub async fn faults(&self, account_id: Uuid, paging: Paging) -> Result<Page<Fault>> {
        let query = sqlx::query_as!(
            Fault,
            r#"SELECT id, plan AS "plan: _", skip, times, skipped, fired, released, created_at
               FROM faults WHERE account_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3"#,
            account_id,
            paging.before(),
            paging.rows()
        );
        Ok(paging.cut(with_timeout(query.fetch_all(&self.pool)).await?, |fault| fault.id))
    }

    pub async fn hit_fault(&self, account: &Account, matching: &[Uuid]) -> Result<Option<Hit>> {
        hit(&self.pool, account, matching).await
    }

    /// Lets go of the requests and events that it holds now, and removes it if asked to.
    /// False when there is no such fault.
    pub async fn release_fault(&self, account: &Account, id: Uuid, remove: bool) -> Result<bool> {
        let mut writes = PendingWrites::new(self, account, None);
        let connection = writes.connection().await?;
        let release = sqlx::query!(
            "UPDATE faults SET released = fired WHERE account_id = $1 AND id = $2",
            account.id,
            id
        );
        let found = with_timeout(release.execute(&mut *connection)).await?.rows_affected() == 1;
        // Only a later statement sees an event that was being held while we waited for the row.
        let wake = sqlx::query!(
            "WITH removed AS (DELETE FROM faults WHERE account_id = $1 AND id = $2 AND $3),
                  woken AS (
                      UPDATE jobs SET due_at = account_now(accounts), wake_at = now(), held_by = NULL FROM accounts
                      WHERE accounts.id = $1 AND account_id = $1 AND due_at IS NULL AND held_by = $2
                  )
             SELECT FROM pg_notify('umavez', $1::text)",
            account.id,
            id,
            remove
        );
        with_timeout(wake.execute(connection)).await?;
        writes.commit(KeyEnding::Keep).await?;
        Ok(found)
    }
}

impl PendingWrites<'_> {
    /// The count commits with these writes, or not at all.
    pub async fn hit_fault(&mut self, matching: &[Uuid]) -> Result<Option<Hit>> {
        let account = self.account;
        hit(self.connection().await?, account, matching).await
    }
}

/// Counts one occurrence against faults that exclude each other. All that are still skipping skip
/// it, and the oldest of the rest fires.
async fn hit(
    executor: impl PgExecutor<'_>,
    account: &Account,
    matching: &[Uuid],
) -> Result<Option<Hit>> {
    let query = sqlx::query_as!(
        Hit,
        r#"WITH armed AS (
               SELECT faults.id, skipped < skip AS skipping FROM hold_account($1, $2) account, faults
               WHERE account_id = account.id AND faults.id = ANY ($3) AND fired < times
               ORDER BY faults.id FOR NO KEY UPDATE OF faults
           ),
           skipping AS (
               UPDATE faults SET skipped = skipped + 1
               WHERE account_id = $1 AND id = ANY (ARRAY(SELECT id FROM armed WHERE skipping))
           ),
           firing AS (
               UPDATE faults SET fired = fired + 1
               WHERE account_id = $1 AND id = (SELECT id FROM armed WHERE NOT skipping ORDER BY id LIMIT 1)
               RETURNING id, plan, fired
           )
           SELECT id AS fault_id, plan AS "plan: _", fired AS number FROM firing, pg_notify('umavez', id::text)"#,
        account.id,
        account.epoch,
        matching
    );
    with_timeout(query.fetch_optional(executor)).await
}
