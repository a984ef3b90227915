//! Idempotency keys: the claim and the takeover. The fenced finish is in `finish.rs`.
//!
//! Each function is one committed statement. Locks: the account, shared, then the key.

use async_trait::async_trait;
use chrono::{DateTime, TimeDelta, Utc};
use serde_json::Value;
use serde_json::value::RawValue;
use sqlx::PgConnection;
use sqlx::types::Json;
use umavez_idempotency::{Fingerprint, Record, State};
use uuid::Uuid;

use crate::batch::{Batched, column};
use crate::json::AsJson;
use crate::store::with_timeout;
use crate::{Account, Result, Store, StoreError, Task};

/// Stored with each new key. It rises when a request would be keyed or compared otherwise than before.
const KEY_VERSION: i16 = 2;

/// The right to run one operation under one key, for as long as nobody takes it over.
#[derive(Clone, Debug)]
pub struct Claim {
    pub space: String,
    pub key: String,
    pub fence: Uuid,
    pub resource_id: Uuid,
}

/// A claim to insert, with what it records of its request.
#[derive(Clone)]
pub struct NewClaim {
    pub account_id: Uuid,
    pub epoch: i32,
    pub claim: Claim,
    pub lease: TimeDelta,
    pub request_id: Uuid,
    pub fingerprint: Fingerprint,
    /// It has no card data.
    pub payload: Box<RawValue>,
    /// The request itself, if a job must finish it should its holder die.
    pub request: Option<Box<RawValue>>,
}

pub struct StoredKey {
    pub record: Record,
    pub fence: Uuid,
    pub resource_id: Uuid,
    pub request_id: Uuid,
    pub payload: Box<RawValue>,
    pub request: Option<Box<RawValue>>,
    pub snapshot: Option<Box<RawValue>>,
    /// An earlier version wrote it, and may have keyed or compared its request in another way.
    pub is_from_earlier_version: bool,
    /// The account's time when this was read.
    pub now: DateTime<Utc>,
}

pub enum Claimed {
    Ours,
    Theirs(Box<StoredKey>),
    /// A rival won at the same moment. Only a later statement can see its record.
    Raced,
}

/// A key's record as a statement returns it. Its columns are null where there is no record.
struct KeyRow {
    /// This statement inserted the key.
    is_won: bool,
    /// Null when the account is gone.
    now: Option<DateTime<Utc>>,
    state: Option<String>,
    fingerprint: Option<[u8; 32]>,
    fence: Option<Uuid>,
    lease_expires_at: Option<DateTime<Utc>>,
    expires_at: Option<DateTime<Utc>>,
    resource_id: Option<Uuid>,
    request_id: Option<Uuid>,
    version: Option<i16>,
    payload: Option<AsJson<Box<RawValue>>>,
    request: Option<AsJson<Box<RawValue>>>,
    snapshot: Option<AsJson<Box<RawValue>>>,
}

impl KeyRow {
    fn into_claimed(self) -> Result<Claimed> {
        match (self.now, self.is_won) {
            (None, _) => Err(StoreError::AccountGone),
            (_, true) => Ok(Claimed::Ours),
            (_, false) => {
                Ok(self.into_stored().map(Box::new).map_or(Claimed::Raced, Claimed::Theirs))
            }
        }
    }

    fn into_stored(self) -> Option<StoredKey> {
        let state = match self.state?.as_str() {
            "in_flight" => State::InFlight { lease_expires_at: self.lease_expires_at? },
            "completed" => State::Completed { expires_at: self.expires_at },
            _ => State::Spent,
        };
        Some(StoredKey {
            record: Record { fingerprint: self.fingerprint?.into(), state },
            fence: self.fence?,
            resource_id: self.resource_id?,
            request_id: self.request_id?,
            payload: self.payload?.0,
            request: self.request.map(|request| request.0),
            snapshot: self.snapshot.map(|snapshot| snapshot.0),
            is_from_earlier_version: self.version? < KEY_VERSION,
            now: self.now?,
        })
    }
}

#[async_trait]
impl Batched for NewClaim {
    type Output = Result<Claimed>;

    async fn run(calls: &[Self], connection: &mut PgConnection) -> sqlx::Result<Vec<Self::Output>> {
        let resume_task = |Claim { space, key, .. }: &Claim| {
            AsJson(Task::Resume { space: space.clone(), key: key.clone() })
        };
        let query = sqlx::query_file_as!(
            KeyRow,
            "src/claim.sql",
            &column(calls, |new| new.account_id),
            &column(calls, |new| new.epoch),
            column(calls, |new| &new.claim.space) as _,
            column(calls, |new| &new.claim.key) as _,
            &column(calls, |new| new.claim.fence),
            &column(calls, |new| new.claim.resource_id),
            &column(calls, |new| new.request_id),
            column(calls, |new| new.fingerprint.as_bytes()) as _,
            column(calls, |new| AsJson(&new.payload)) as _,
            column(calls, |new| new.lease) as _,
            column(calls, |new| new.request.as_ref().map(AsJson)) as _,
            column(calls, |new| new.request.as_ref().map(|_| resume_task(&new.claim))) as _,
            KEY_VERSION
        );
        query.map(KeyRow::into_claimed).fetch_all(connection).await
    }
}

impl Store {
    pub async fn claim_key(&self, new: NewClaim) -> Result<Claimed> {
        self.batchers.claims.run(new).await?
    }

    pub async fn key(
        &self,
        account: &Account,
        space: &str,
        key: &str,
    ) -> Result<Option<StoredKey>> {
        let query = sqlx::query_as!(
            KeyRow,
            r#"SELECT false AS "is_won!", account_now(accounts) AS now, version AS "version?",
                      state AS "state?", fingerprint AS "fingerprint?: _",
                      fence AS "fence?", lease_expires_at AS "lease_expires_at?", expires_at, resource_id AS "resource_id?",
                      request_id AS "request_id?", payload AS "payload?: _", request AS "request: _", snapshot AS "snapshot: _"
               FROM idempotency_keys, accounts
               WHERE accounts.id = $1 AND epoch = $2 AND account_id = $1 AND space = $3 AND key = $4"#,
            account.id,
            account.epoch,
            space,
            key
        );
        Ok(with_timeout(query.fetch_optional(&self.pool)).await?.and_then(KeyRow::into_stored))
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
        Ok(with_timeout(query.execute(&self.pool)).await?.rows_affected() == 1)
    }

    /// Records what the key's holder is about to ask of the processor, unless an earlier holder has.
    /// Returns whether the record is now this request. `None` asks nothing.
    pub async fn pin_processor_request(
        &self,
        account: &Account,
        claim: &Claim,
        request: Option<Value>,
    ) -> Result<bool> {
        let query = sqlx::query_scalar!(
            r#"UPDATE idempotency_keys SET processor_request = coalesce(processor_request, $6)
               FROM hold_account($1, $2) account
               WHERE account_id = account.id AND space = $3 AND key = $4 AND fence = $5 AND state = 'in_flight'
               RETURNING processor_request IS NOT DISTINCT FROM $6 AS "is_same!""#,
            account.id,
            account.epoch,
            claim.space,
            claim.key,
            claim.fence,
            request
        );
        match with_timeout(query.fetch_optional(&self.pool)).await? {
            Some(is_same) => Ok(is_same),
            None if self.account(account.id).await?.epoch == account.epoch => {
                Err(StoreError::Fenced)
            }
            None => Err(StoreError::AccountGone),
        }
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
        with_timeout(query.execute(&self.pool)).await.map(drop)
    }

    /// The stored request that will make the resource with this id, while it is in flight.
    pub async fn stored_request(
        &self,
        account: &Account,
        resource_id: Uuid,
    ) -> Result<Option<Box<RawValue>>> {
        let query = sqlx::query_scalar!(
            r#"SELECT request AS "request: Json<Box<RawValue>>" FROM jobs JOIN idempotency_keys USING (account_id)
               WHERE jobs.id = $2 AND account_id = $1
                 AND space = task -> 'resume' ->> 'space' AND key = task -> 'resume' ->> 'key'"#,
            account.id,
            resource_id
        );
        Ok(with_timeout(query.fetch_optional(&self.pool)).await?.flatten().map(|request| request.0))
    }
}
