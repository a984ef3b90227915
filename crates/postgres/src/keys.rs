//! Idempotency keys: the claim and the takeover. The fenced finish is in [`crate::Unit`].
//!
//! Each function is one committed statement. Locks: the account, shared, then the key.

use chrono::{DateTime, TimeDelta, Utc};
use serde_json::Value;
use serde_json::value::RawValue;
use sqlx::types::Json;
use umavez_idempotency::{Fingerprint, Record, State};
use uuid::Uuid;

use crate::json::AsJson;
use crate::store::timely;
use crate::{Account, Result, Store, StoreError, Task};

/// The right to run one operation under one key, for as long as nobody takes it over.
#[derive(Clone, Debug)]
pub struct Claim {
    pub space: String,
    pub key: String,
    pub fence: Uuid,
    pub resource_id: Uuid,
}

/// What a new claim records of its request.
pub struct Claimant<'a> {
    pub request_id: Uuid,
    pub fingerprint: &'a Fingerprint,
    pub payload: &'a Value,
    /// The request itself, if a job must finish it should its holder die.
    pub held: Option<&'a RawValue>,
}

pub struct StoredKey {
    pub record: Record,
    pub fence: Uuid,
    pub resource_id: Uuid,
    pub request_id: Uuid,
    pub payload: Box<RawValue>,
    pub held: Option<Box<RawValue>>,
    pub snapshot: Option<Box<RawValue>>,
    /// The account's time when this was read.
    pub now: DateTime<Utc>,
}

impl Store {
    /// Whether the claim is ours. The primary key lets one of any number of rivals through, and
    /// the others read its record in a statement of their own, which is the first that can see it.
    pub async fn claim_key(
        &self,
        account: &Account,
        claim: &Claim,
        claimant: &Claimant<'_>,
        lease: TimeDelta,
    ) -> Result<bool> {
        let query = sqlx::query_scalar!(
            r#"WITH held_account AS (SELECT account FROM hold_account($1, $2) account),
               claimed AS (
                   INSERT INTO idempotency_keys
                       (account_id, space, key, fence, resource_id, request_id, fingerprint, payload, held, state,
                        lease_expires_at)
                   SELECT $1, $3, $4, $5, $6, $7, $8, $9, $10, 'in_flight', account_now(account) + $11
                   FROM held_account
                   ON CONFLICT DO NOTHING
                   RETURNING lease_expires_at, held IS NOT NULL AS resumable
               ),
               guarded AS (
                   INSERT INTO jobs (id, account_id, task, due_at, wake_at)
                   SELECT $6, $1, $12, lease_expires_at, wake_time(account, lease_expires_at)
                   FROM claimed, held_account WHERE resumable
               )
               SELECT EXISTS (SELECT FROM claimed) AS "claimed!" FROM held_account"#,
            account.id,
            account.epoch,
            claim.space,
            claim.key,
            claim.fence,
            claim.resource_id,
            claimant.request_id,
            &claimant.fingerprint.as_bytes()[..],
            AsJson(claimant.payload) as _,
            claimant.held.map(AsJson) as _,
            lease as _,
            claimant.held.map(|_| AsJson(Task::Resume {
                space: claim.space.clone(),
                key: claim.key.clone()
            })) as _
        );
        timely(query.fetch_optional(&self.pool)).await?.ok_or(StoreError::AccountGone)
    }

    pub async fn key(
        &self,
        account: &Account,
        space: &str,
        key: &str,
    ) -> Result<Option<StoredKey>> {
        let query = sqlx::query!(
            r#"SELECT fingerprint AS "fingerprint: [u8; 32]", state, lease_expires_at, expires_at, fence, resource_id,
                      request_id, payload AS "payload: Json<Box<RawValue>>", held AS "held: Json<Box<RawValue>>",
                      snapshot AS "snapshot: Json<Box<RawValue>>", account_now(accounts) AS "now!"
               FROM idempotency_keys, accounts
               WHERE accounts.id = $1 AND epoch = $2 AND account_id = $1 AND space = $3 AND key = $4"#,
            account.id,
            account.epoch,
            space,
            key
        );
        Ok(timely(query.fetch_optional(&self.pool)).await?.map(|row| StoredKey {
            record: Record {
                fingerprint: row.fingerprint.into(),
                state: match row.state.as_str() {
                    "in_flight" => State::InFlight { lease_expires_at: row.lease_expires_at },
                    "completed" => State::Completed { expires_at: row.expires_at },
                    _ => State::Spent,
                },
            },
            fence: row.fence,
            resource_id: row.resource_id,
            request_id: row.request_id,
            payload: row.payload.0,
            held: row.held.map(|held| held.0),
            snapshot: row.snapshot.map(|snapshot| snapshot.0),
            now: row.now,
        }))
    }

    /// A compare-and-swap on the fence: false if the old holder finished or a rival came first.
    pub async fn take_key_over(
        &self,
        account: &Account,
        claim: &Claim,
        old_fence: Uuid,
        lease: TimeDelta,
    ) -> Result<bool> {
        let query = sqlx::query!(
            "UPDATE idempotency_keys SET fence = $5, lease_expires_at = account_now(account) + $7
             FROM hold_account($1, $2) account
             WHERE account_id = account.id AND space = $3 AND key = $4 AND fence = $6 AND state = 'in_flight'",
            account.id,
            account.epoch,
            claim.space,
            claim.key,
            claim.fence,
            old_fence,
            lease as _
        );
        Ok(timely(query.execute(&self.pool)).await?.rows_affected() == 1)
    }

    /// Removes a record whose retention has ended, unless a rival has already replaced it.
    pub async fn forget_key(
        &self,
        account: &Account,
        claim: &Claim,
        old_fence: Uuid,
    ) -> Result<()> {
        let query = sqlx::query!(
            "DELETE FROM idempotency_keys WHERE account_id = $1 AND space = $2 AND key = $3 AND fence = $4",
            account.id,
            claim.space,
            claim.key,
            old_fence
        );
        timely(query.execute(&self.pool)).await.map(drop)
    }

    /// The held request that will make the resource with this id, while it is in flight.
    pub async fn held_request(
        &self,
        account: &Account,
        resource_id: Uuid,
    ) -> Result<Option<Box<RawValue>>> {
        let query = sqlx::query_scalar!(
            r#"SELECT held AS "held: Json<Box<RawValue>>" FROM jobs JOIN idempotency_keys USING (account_id)
               WHERE jobs.id = $2 AND account_id = $1
                 AND space = task -> 'resume' ->> 'space' AND key = task -> 'resume' ->> 'key'"#,
            account.id,
            resource_id
        );
        Ok(timely(query.fetch_optional(&self.pool)).await?.flatten().map(|held| held.0))
    }
}
