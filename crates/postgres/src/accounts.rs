//! Accounts: opening, settings, reset and deletion.
//!
//! Whatever changes the clock or erases data first calls `stop_account`, which waits for the
//! account's writes in progress and keeps new ones out until the transaction ends.

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use sqlx::{PgConnection, PgTransaction};
use umavez_domain::{Currency, Posting, Rate};
use uuid::Uuid;

use crate::batch::Batched;
use crate::json::AsJson;
use crate::store::with_timeout;
use crate::{
    ArmedFault, KeyEnding, Page, Paging, PendingWrites, Result, Store, StoreError, clock, tables,
};

/// An account as it was at `now`.
#[derive(Clone, Debug, Deserialize)]
pub struct Account {
    pub id: Uuid,
    pub epoch: i32,
    pub name: String,
    pub webhook_secret: String,
    pub webhook_url: Option<String>,
    pub fee: Rate,
    /// On the account's own clock.
    pub now: DateTime<Utc>,
    pub clock_frozen: bool,
    pub journal_trimmed: bool,
    pub created_at: DateTime<Utc>,
    pub armed: Vec<ArmedFault>,
    /// As PostgreSQL spells bytes: `\x` and then hexadecimal digits.
    former_key_hashes: Vec<String>,
}

impl Account {
    /// The hashes of the API keys that it had before its present one.
    pub fn former_key_hashes(&self) -> Vec<Vec<u8>> {
        let digits = self.former_key_hashes.iter().filter_map(|hash| hash.strip_prefix("\\x"));
        digits.filter_map(|digits| hex::decode(digits).ok()).collect()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    pub name: String,
    pub webhook_url: Option<String>,
    pub fee: Rate,
    pub balance_cents: i64,
    pub clock_frozen: bool,
}

/// `None` leaves a setting as it is.
#[derive(Clone, Debug, Default)]
pub struct SettingsChange {
    pub name: Option<String>,
    pub webhook_secret: Option<String>,
    pub webhook_url: Option<Option<String>>,
    pub fee: Option<Rate>,
    pub balance_cents: Option<i64>,
    pub clock_frozen: Option<bool>,
}

impl From<Settings> for SettingsChange {
    fn from(settings: Settings) -> Self {
        Self {
            name: Some(settings.name),
            webhook_secret: None,
            webhook_url: Some(settings.webhook_url),
            fee: Some(settings.fee),
            balance_cents: Some(settings.balance_cents),
            clock_frozen: Some(settings.clock_frozen),
        }
    }
}

/// The hash of an API key.
pub(crate) struct Authentication(Vec<u8>);

#[async_trait]
impl Batched for Authentication {
    type Output = Option<Account>;

    async fn run(calls: &[Self], connection: &mut PgConnection) -> sqlx::Result<Vec<Self::Output>> {
        let query = sqlx::query!(
            r#"SELECT api_key_hash AS "hash!", state AS "state!: Json<Account>" FROM account_states
               WHERE api_key_hash = ANY ($1)"#,
            Vec::from_iter(calls.iter().map(|call| &call.0[..])) as _
        );
        let rows = query.fetch_all(connection).await?;
        let account =
            |call: &Self| Some(rows.iter().find(|row| row.hash == call.0)?.state.0.clone());
        Ok(calls.iter().map(account).collect())
    }
}

impl Store {
    pub async fn account_with_key(&self, api_key_hash: &[u8]) -> Result<Option<Account>> {
        self.batchers.authentications.run(Authentication(api_key_hash.into())).await
    }

    pub async fn account(&self, id: Uuid) -> Result<Account> {
        read(&mut *with_timeout(self.pool.acquire()).await?, id).await
    }

    pub async fn accounts(&self, paging: Paging) -> Result<Page<Account>> {
        let query = sqlx::query_scalar!(
            r#"SELECT state AS "state!: Json<Account>" FROM account_states WHERE id < $1 ORDER BY id DESC LIMIT $2"#,
            paging.before(),
            paging.rows()
        );
        let states = with_timeout(query.fetch_all(&self.pool)).await?;
        Ok(paging.cut(states.into_iter().map(|state| state.0), |account| account.id))
    }

    /// `None` when another account has this key.
    pub async fn open_account(
        &self,
        api_key_hash: &[u8],
        webhook_secret: &str,
        settings: Settings,
    ) -> Result<Option<Account>> {
        let mut transaction = with_timeout(self.pool.begin()).await?;
        match insert(&mut transaction, api_key_hash, webhook_secret, &settings).await? {
            Some(id) => self.configure(transaction, id, settings.into()).await.map(Some),
            None => Ok(None),
        }
    }

    pub async fn change_account(&self, id: Uuid, change: SettingsChange) -> Result<Account> {
        self.configure(self.stop_account(id).await?, id, change).await
    }

    /// `None`, with nothing changed, unless `is_as_seen` accepts the account as it is under its lock.
    pub async fn change_account_if(
        &self,
        id: Uuid,
        change: SettingsChange,
        is_as_seen: impl FnOnce(&Account) -> bool,
    ) -> Result<Option<Account>> {
        let mut transaction = self.stop_account(id).await?;
        if !is_as_seen(&read(&mut transaction, id).await?) {
            return Ok(None);
        }
        self.configure(transaction, id, change).await.map(Some)
    }

    /// Changes the webhook settings that a reset brings back.
    pub async fn change_opening_webhook_url(&self, id: Uuid, url: &str) -> Result<()> {
        let query = sqlx::query!(
            "UPDATE accounts SET opening = jsonb_set(opening::jsonb, '{webhook_url}', to_jsonb($2::text))::json
             WHERE id = $1",
            id,
            url
        );
        with_timeout(query.execute(&self.pool)).await.map(drop)
    }

    /// With `epoch`, it fails if the account has been reset since then.
    pub async fn reset_account(&self, id: Uuid, epoch: Option<i32>) -> Result<Account> {
        let mut transaction = self.stop_account(id).await?;
        if epoch.is_some() && epoch != Some(read(&mut transaction, id).await?.epoch) {
            return Err(StoreError::AccountGone);
        }
        erase(&mut transaction, id).await?;
        let query = sqlx::query_scalar!(
            r#"WITH emptied AS (UPDATE balances SET folded_cents = 0 WHERE account_id = $1)
               UPDATE accounts SET epoch = epoch + 1, frozen_at = NULL, clock_offset = '0', journal_trimmed = false
               WHERE id = $1 RETURNING opening AS "opening: Json<Settings>""#,
            id
        );
        let Json(opening) = with_timeout(query.fetch_one(&mut *transaction)).await?;
        self.configure(transaction, id, opening.into()).await
    }

    pub async fn delete_account(&self, id: Uuid) -> Result<()> {
        let mut transaction = self.stop_account(id).await?;
        erase(&mut transaction, id).await?;
        let query = sqlx::query!(
            "WITH closed AS (DELETE FROM balances WHERE account_id = $1) DELETE FROM accounts WHERE id = $1",
            id
        );
        with_timeout(query.execute(&mut *transaction)).await?;
        with_timeout(transaction.commit()).await
    }

    pub(crate) async fn stop_account(&self, id: Uuid) -> Result<PgTransaction<'static>> {
        let mut transaction = with_timeout(self.pool.begin()).await?;
        let query = sqlx::query_scalar!(r#"SELECT stop_account($1) AS "exists!""#, id);
        let exists = with_timeout(query.fetch_one(&mut *transaction)).await?;
        exists.then_some(transaction).ok_or(StoreError::AccountGone)
    }

    pub(crate) async fn configure(
        &self,
        mut transaction: PgTransaction<'static>,
        id: Uuid,
        change: SettingsChange,
    ) -> Result<Account> {
        let query = sqlx::query!(
            "UPDATE accounts
             SET name = coalesce($2, name), webhook_secret = coalesce($3, webhook_secret),
                 webhook_url = CASE WHEN $4 THEN $5 ELSE webhook_url END, fee_bps = coalesce($6::bigint, fee_bps)
             WHERE id = $1",
            id,
            change.name,
            change.webhook_secret,
            change.webhook_url.is_some(),
            change.webhook_url.flatten(),
            change.fee.map(Rate::bps)
        );
        with_timeout(query.execute(&mut *transaction)).await?;
        if let Some(frozen) = change.clock_frozen {
            clock::set_frozen(&mut transaction, id, frozen).await?;
        }
        let account = read(&mut transaction, id).await?;
        let mut writes = PendingWrites::within(self, &account, transaction);
        if let Some(balance_cents) = change.balance_cents {
            let available_cents = writes.lock_balance(Currency::BRL).await?;
            let adjustment = Posting::adjustment(balance_cents - available_cents, Currency::BRL);
            writes.post(&adjustment, account.now);
        }
        writes.commit(KeyEnding::Keep).await?;
        Ok(account)
    }
}

/// Adds an account that is yet to be configured. `None` when another account has this key.
pub(crate) async fn insert(
    connection: &mut PgConnection,
    api_key_hash: &[u8],
    webhook_secret: &str,
    settings: &Settings,
) -> Result<Option<Uuid>> {
    let query = sqlx::query_scalar!(
        "WITH opened AS (
             INSERT INTO accounts (id, api_key_hash, webhook_secret, name, fee_bps, opening)
             VALUES ($1, $2, $3, '', 0, $4) ON CONFLICT (api_key_hash) DO NOTHING RETURNING id
         )
         INSERT INTO balances SELECT id, 0 FROM opened RETURNING account_id",
        Uuid::now_v7(),
        api_key_hash,
        webhook_secret,
        AsJson(settings) as _
    );
    with_timeout(query.fetch_optional(connection)).await
}

async fn read(connection: &mut PgConnection, id: Uuid) -> Result<Account> {
    let query = sqlx::query_scalar!(
        r#"SELECT state AS "state!: Json<Account>" FROM account_states WHERE id = $1"#,
        id
    );
    with_timeout(query.fetch_optional(connection))
        .await?
        .map(|state| state.0)
        .ok_or(StoreError::AccountGone)
}

/// It takes as long as the account is large, so it has no deadline. The signal wakes held requests.
async fn erase(connection: &mut PgConnection, id: Uuid) -> Result<()> {
    sqlx::query!("SET LOCAL umavez.erasing = 'on'").execute(&mut *connection).await?;
    sqlx::query!("SET LOCAL plan_cache_mode = force_custom_plan").execute(&mut *connection).await?;
    for table in tables::all() {
        table.clear(connection, id).await?;
    }
    let query = sqlx::query!(
        "WITH keys AS (DELETE FROM idempotency_keys WHERE account_id = $1),
              unconfirmed AS (DELETE FROM unconfirmed_entries WHERE account_id = $1),
              entries AS (DELETE FROM ledger_entries WHERE account_id = $1),
              credits AS (DELETE FROM waiting_credits WHERE account_id = $1),
              jobs AS (DELETE FROM jobs WHERE account_id = $1),
              wakeups AS (DELETE FROM wakeups WHERE account_id = $1),
              events AS (DELETE FROM events WHERE account_id = $1),
              attempts AS (DELETE FROM delivery_attempts WHERE account_id = $1),
              faults AS (DELETE FROM faults WHERE account_id = $1),
              holds AS (DELETE FROM holds WHERE account_id = $1),
              advances AS (DELETE FROM advances WHERE account_id = $1),
              verdicts AS (DELETE FROM verdicts WHERE account_id = $1),
              journal AS (DELETE FROM journal WHERE account_id = $1)
         SELECT FROM pg_notify('umavez', $1::text)",
        id
    );
    query.execute(&mut *connection).await?;
    crate::verdicts::erase_findings(connection, id).await
}
