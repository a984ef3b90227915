//! Armed faults and their counters. Row locks make the counts exact across gateways.
//!
//! A hit signals the fault's id. A release or removal signals the account's.

use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::Deserialize;
use sqlx::PgExecutor;
use sqlx::types::Json;
use strum::VariantArray;
use umavez_evidence::{FaultKind, FaultPlan};
use uuid::Uuid;

use crate::json::AsJson;
use crate::presence::gateway_id;
use crate::store::with_timeout;
use crate::{Account, KeyEnding, Page, Paging, PendingWrites, Result, Store, StoreError};

const DEFAULT_WAIT_MS: u32 = 20_000;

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

impl Fault {
    /// The longest that one of its hits waits to be released, if its kind has such a limit.
    pub fn wait(&self) -> Option<Duration> {
        is_timed(self.plan.kind).then(|| wait_of(&self.plan))
    }
}

impl Hit {
    pub fn wait(&self) -> Duration {
        wait_of(&self.plan)
    }
}

fn is_timed(kind: FaultKind) -> bool {
    kind.waits() || kind == FaultKind::ForgeEvent
}

fn wait_of(plan: &FaultPlan) -> Duration {
    Duration::from_millis(plan.wait_ms.unwrap_or(DEFAULT_WAIT_MS).into())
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

    /// `request_id` is the request that the hit may make wait.
    pub async fn hit_fault(
        &self,
        account: &Account,
        matching: &[Uuid],
        request_id: Option<Uuid>,
    ) -> Result<Option<Hit>> {
        hit(&self.pool, account, matching, request_id).await
    }

    /// Lets go of the requests and events of its hits up to `last_hit`, and removes it if asked to.
    /// False when there is no such fault.
    pub async fn release_fault(
        &self,
        account: &Account,
        id: Uuid,
        last_hit: i32,
        remove: bool,
    ) -> Result<bool> {
        let mut writes = PendingWrites::new(self, account, None);
        let connection = writes.connection().await?;
        let release = sqlx::query_scalar!(
            r#"UPDATE faults SET released = greatest(released, least(fired, $3)) WHERE account_id = $1 AND id = $2
               RETURNING fired - released AS "still_held!""#,
            account.id,
            id,
            last_hit
        );
        let still_held = with_timeout(release.fetch_optional(&mut *connection)).await?;
        // Only a later statement sees an event that was being held while we waited for the row.
        let wake = sqlx::query!(
            "WITH removed AS (DELETE FROM faults WHERE account_id = $1 AND id = $2 AND $3),
                  woken AS (
                      UPDATE jobs SET due_at = account_now(accounts), wake_at = now(), held_by = NULL FROM accounts
                      WHERE accounts.id = $1 AND account_id = $1 AND due_at IS NULL AND held_by = $2
                        AND jobs.id <> ALL (ARRAY(SELECT id FROM jobs WHERE account_id = $1 AND due_at IS NULL AND held_by = $2
                                                  ORDER BY id DESC LIMIT $4))
                  )
             SELECT FROM pg_notify('umavez', $1::text)",
            account.id,
            id,
            remove,
            i64::from(still_held.unwrap_or_default())
        );
        with_timeout(wake.execute(connection)).await?;
        writes.commit(KeyEnding::Keep).await?;
        Ok(still_held.is_some())
    }
}

impl PendingWrites<'_> {
    /// The count commits with these writes, or not at all.
    pub async fn hit_fault(&mut self, matching: &[Uuid]) -> Result<Option<Hit>> {
        let account = self.account;
        hit(self.connection().await?, account, matching, None).await
    }
}

/// Counts one occurrence against faults that exclude each other. All that are still skipping skip
/// it, and the oldest of the rest fires. If that makes the request wait, its hold is recorded.
async fn hit(
    executor: impl PgExecutor<'_>,
    account: &Account,
    matching: &[Uuid],
    request_id: Option<Uuid>,
) -> Result<Option<Hit>> {
    let waiting_kinds = FaultKind::VARIANTS.iter().filter(|kind| is_timed(**kind));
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
           ),
           held AS (
               INSERT INTO holds (account_id, fault_id, hit, request_id, gateway_id, ends_at)
               SELECT $1, id, fired, $4, $5, now() + coalesce((plan ->> 'wait_ms')::bigint, $6) * interval '1 ms'
               FROM firing WHERE plan ->> 'kind' = ANY ($7)
           )
           SELECT id AS fault_id, plan AS "plan: _", fired AS number FROM firing, pg_notify('umavez', id::text)"#,
        account.id,
        account.epoch,
        matching,
        request_id,
        gateway_id(),
        i64::from(DEFAULT_WAIT_MS),
        &Vec::from_iter(waiting_kinds.map(ToString::to_string))
    );
    with_timeout(query.fetch_optional(executor)).await
}
