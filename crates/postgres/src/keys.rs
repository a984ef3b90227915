//! Idempotency keys: the claim and the takeover. The fenced finish is in [`crate::PendingWrites`].
//!
//! Each function is one committed statement. Locks: the account, shared, then the key.

use std::sync::LazyLock;

use async_trait::async_trait;
use chrono::{DateTime, TimeDelta, Utc};
use serde_json::Value;
use serde_json::value::RawValue;
use sqlx::postgres::types::PgInterval;
use sqlx::types::Json;
use sqlx::{AssertSqlSafe, PgConnection};
use umavez_domain::{Kind, Resource};
use umavez_idempotency::{Fingerprint, Record, State};
use uuid::Uuid;

use crate::batch::{Batched, column};
use crate::json::{AsJson, JsonText};
use crate::parts::{Parts, arguments, for_kinds};
use crate::resources::{ChargeRow, OperationRows, PaymentRow, PayoutRow};
use crate::store::with_timeout;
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
    pub request: Option<&'a RawValue>,
    /// What a replay would show: its kind, and its id unless that is the resource that the key made.
    /// `None` if a replay is the stored answer.
    pub shown: Option<(Kind, Option<Uuid>)>,
}

pub struct StoredKey {
    pub record: Record,
    pub fence: Uuid,
    pub resource_id: Uuid,
    pub request_id: Uuid,
    pub payload: Box<RawValue>,
    pub request: Option<Box<RawValue>>,
    pub snapshot: Option<Box<RawValue>>,
    /// What a replay shows, as it is now. Only a claim reads it, and only if it is an operation.
    pub shown: Option<Resource>,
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
#[derive(sqlx::FromRow)]
struct KeyRow {
    /// Null when the account is gone.
    now: Option<DateTime<Utc>>,
    state: Option<String>,
    fingerprint: Option<[u8; 32]>,
    fence: Option<Uuid>,
    lease_expires_at: Option<DateTime<Utc>>,
    expires_at: Option<DateTime<Utc>>,
    resource_id: Option<Uuid>,
    request_id: Option<Uuid>,
    payload: Option<AsJson<Box<RawValue>>>,
    request: Option<AsJson<Box<RawValue>>>,
    snapshot: Option<AsJson<Box<RawValue>>>,
}

#[derive(sqlx::FromRow)]
struct ClaimRow {
    claimed: bool,
    #[sqlx(flatten)]
    key: KeyRow,
    #[sqlx(flatten)]
    shown: OperationRows,
}

impl ClaimRow {
    fn into_claimed(self) -> sqlx::Result<Option<Claimed>> {
        let Self { claimed, key, shown } = self;
        let shown = shown.into_resource()?;
        Ok(key.now.map(|_| match claimed {
            true => Claimed::Ours,
            false => key.into_stored(shown).map(Box::new).map_or(Claimed::Raced, Claimed::Theirs),
        }))
    }
}

impl KeyRow {
    fn into_stored(self, shown: Option<Resource>) -> Option<StoredKey> {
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
            shown,
            now: self.now?,
        })
    }
}

pub(crate) struct NewClaim {
    account_id: Uuid,
    epoch: i32,
    claim: Claim,
    request_id: Uuid,
    fingerprint: [u8; 32],
    payload: JsonText,
    lease: PgInterval,
    request: Option<JsonText>,
    resume_task: Option<AsJson<Task>>,
    shown: Option<(Kind, Option<Uuid>)>,
}

#[async_trait]
impl Batched for NewClaim {
    /// `None` when the account is gone.
    type Output = Option<Claimed>;

    async fn run(calls: &[Self], connection: &mut PgConnection) -> sqlx::Result<Vec<Self::Output>> {
        static PARTS: LazyLock<Parts> = LazyLock::new(|| Parts::of(include_str!("claim.sql")));
        let kinds = Vec::from_iter(calls.iter().filter_map(|new| Some(new.shown?.0)));
        let whole = sqlx::query_file!(
            "src/claim.sql",
            &column(calls, |new| new.account_id),
            &column(calls, |new| new.epoch),
            column(calls, |new| &new.claim.space) as _,
            column(calls, |new| &new.claim.key) as _,
            &column(calls, |new| new.claim.fence),
            &column(calls, |new| new.claim.resource_id),
            &column(calls, |new| new.request_id),
            column(calls, |new| new.fingerprint) as _,
            column(calls, |new| &new.payload) as _,
            column(calls, |new| &new.request) as _,
            &column(calls, |new| new.lease),
            column(calls, |new| &new.resume_task) as _,
            column(calls, |new| new.shown?.1) as _,
            column(&kinds, |kind| kind.as_str()) as _
        );
        let needed = PARTS.keeping(|_| calls.iter().any(|new| new.request.is_some()));
        let needed = AssertSqlSafe(for_kinds(&needed, "$14", &kinds));
        let query = sqlx::query_as_with(needed, arguments(whole)?);
        query.fetch_all(connection).await?.into_iter().map(ClaimRow::into_claimed).collect()
    }
}

impl Store {
    pub async fn claim_key(
        &self,
        account: &Account,
        claim: &Claim,
        claimant: &Claimant<'_>,
        lease: TimeDelta,
    ) -> Result<Claimed> {
        let Claim { space, key, .. } = claim;
        let resume = |_| AsJson(Task::Resume { space: space.clone(), key: key.clone() });
        let new = NewClaim {
            resume_task: claimant.request.map(resume),
            account_id: account.id,
            epoch: account.epoch,
            claim: claim.clone(),
            shown: claimant.shown,
            request_id: claimant.request_id,
            fingerprint: *claimant.fingerprint.as_bytes(),
            payload: JsonText::of(claimant.payload),
            lease: lease.try_into().expect("a lease is whole seconds"),
            request: claimant.request.as_ref().map(JsonText::of),
        };
        self.batchers.claims.run(new).await?.ok_or(StoreError::AccountGone)
    }

    pub async fn key(
        &self,
        account: &Account,
        space: &str,
        key: &str,
    ) -> Result<Option<StoredKey>> {
        let query = sqlx::query_as!(
            KeyRow,
            r#"SELECT account_now(accounts) AS now, state AS "state?", fingerprint AS "fingerprint?: _",
                      fence AS "fence?", lease_expires_at AS "lease_expires_at?", expires_at, resource_id AS "resource_id?",
                      request_id AS "request_id?", payload AS "payload?: _", request AS "request: _", snapshot AS "snapshot: _"
               FROM idempotency_keys, accounts
               WHERE accounts.id = $1 AND epoch = $2 AND account_id = $1 AND space = $3 AND key = $4"#,
            account.id,
            account.epoch,
            space,
            key
        );
        Ok(with_timeout(query.fetch_optional(&self.pool))
            .await?
            .and_then(|row| row.into_stored(None)))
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
