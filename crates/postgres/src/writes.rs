//! All that one unit of work writes, gathered in memory until `finish.rs` commits it.
//!
//! Lock order: account (shared), key, resources (see `locks.rs`), balance, faults, jobs.
//!
//! A unit's first lock opens a transaction of its own, which its finish then ends. A unit that takes
//! no lock holds no connection, and shares its finish with other such units.

use chrono::{DateTime, Utc};
use serde_json::value::RawValue;
use sqlx::{PgConnection, PgTransaction};
use umavez_domain::{Currency, Posting, Resource};
use uuid::Uuid;

use crate::journal::JournalRow;
use crate::ledger::{self, LedgerEntry};
use crate::store::with_timeout;
use crate::{
    Account, Bodies, Claim, JournalEntry, NewEvent, NewJob, Result, Store, StoreError, finish,
};

/// What becomes of the claimed key in the commit.
#[derive(Default)]
pub enum KeyEnding {
    /// Later requests with it are replays, until it expires.
    Complete { snapshot: Option<Box<RawValue>>, expires_at: Option<DateTime<Utc>> },
    /// It can never run again.
    Spend,
    /// Its record is removed, so the next request with it runs.
    Free,
    /// It stays in flight, or there is none.
    #[default]
    Keep,
}

impl KeyEnding {
    pub(crate) fn state(&self) -> &'static str {
        match self {
            Self::Complete { .. } => "completed",
            Self::Spend => "spent",
            Self::Free | Self::Keep => "in_flight",
        }
    }

    pub(crate) fn snapshot(&self) -> Option<&RawValue> {
        if let Self::Complete { snapshot, .. } = self { snapshot.as_deref() } else { None }
    }

    pub(crate) fn expires_at(&self) -> Option<DateTime<Utc>> {
        if let Self::Complete { expires_at, .. } = self { *expires_at } else { None }
    }
}

pub struct PendingWrites<'a> {
    store: &'a Store,
    pub(crate) account: &'a Account,
    transaction: Option<PgTransaction<'static>>,
    pub(crate) changes: Changes,
    /// One unit of work moves one currency.
    balance_change: Option<(Currency, i64)>,
}

/// What the finish writes for one unit of work.
#[derive(Default)]
pub(crate) struct Changes {
    pub account_id: Uuid,
    pub epoch: i32,
    pub claim: Option<Claim>,
    pub ending: KeyEnding,
    pub resources: Vec<Resource>,
    pub entries: Vec<LedgerEntry>,
    /// What the entries add to the merchant's balance, if they add to it.
    pub credit: Option<(Currency, i64)>,
    pub events: Vec<NewEvent>,
    pub jobs: Vec<NewJob>,
    pub ended_jobs: Vec<Uuid>,
    pub journal: Option<JournalRow>,
}

impl<'a> PendingWrites<'a> {
    /// With a claim, nothing commits unless the claim's fence is still the key's.
    pub fn new(store: &'a Store, account: &'a Account, claim: Option<&Claim>) -> Self {
        let (account_id, epoch, claim) = (account.id, account.epoch, claim.cloned());
        let changes = Changes { account_id, epoch, claim, ..Changes::default() };
        Self { store, account, transaction: None, changes, balance_change: None }
    }

    /// Goes on in a transaction that already has the account to itself.
    pub(crate) fn within(
        store: &'a Store,
        account: &'a Account,
        transaction: PgTransaction<'static>,
    ) -> Self {
        Self { transaction: Some(transaction), ..Self::new(store, account, None) }
    }

    /// Returns the available balance, which nothing else can lower until this commits.
    pub async fn lock_balance(&mut self, currency: Currency) -> Result<i64> {
        let account_id = self.account.id;
        ledger::lock_and_fold(self.connection().await?, account_id, currency).await
    }

    /// A resource is saved at most once in a unit of work.
    pub fn save(&mut self, resource: Resource) {
        self.changes.resources.push(resource);
    }

    pub fn post(&mut self, posting: &Posting, at: DateTime<Utc>) {
        self.changes.entries.extend(LedgerEntry::of(posting, at));
        let (currency, cents) = self.balance_change.get_or_insert((posting.currency, 0));
        assert_eq!(*currency, posting.currency, "a unit of work moves one currency");
        *cents += posting.merchant_cents();
    }

    pub fn publish(&mut self, event: NewEvent) {
        self.changes.events.push(event);
    }

    /// Replaces any stored job with the same id.
    pub fn schedule(&mut self, job: NewJob) {
        self.changes.jobs.push(job);
    }

    pub fn end_job(&mut self, id: Uuid) {
        self.changes.ended_jobs.push(id);
    }

    /// The entry is stored as unconfirmed; see [`Store::confirm_entry`].
    pub fn journal(&mut self, entry: &JournalEntry, bodies: &Bodies) {
        self.changes.journal = Some(JournalRow::new(entry, bodies));
    }

    /// The key's ending is an argument so that no caller can forget to choose one.
    pub async fn commit(mut self, ending: KeyEnding) -> Result<()> {
        let account_id = self.account.id;
        if matches!(ending, KeyEnding::Free)
            && let Some(claim) = self.changes.claim.clone()
        {
            let query = sqlx::query!(
                "DELETE FROM idempotency_keys WHERE account_id = $1 AND space = $2 AND key = $3",
                account_id,
                claim.space,
                claim.key
            );
            // Opening the transaction has checked the fence and locked the key.
            with_timeout(query.execute(self.connection().await?)).await?;
            self.changes.claim = None;
        }
        if let Some((currency, cents @ ..0)) = self.balance_change {
            ledger::debit(self.connection().await?, account_id, currency, -cents).await?;
        }
        let credit = self.balance_change.filter(|(_, cents)| *cents > 0);
        let changes = Changes { ending, credit, ..self.changes };
        let Some(mut transaction) = self.transaction else {
            return self.store.batchers.finishes.run(changes).await?;
        };
        let results = with_timeout(finish::write(&[changes], &mut transaction)).await?;
        results.into_iter().collect::<Result<()>>()?;
        with_timeout(transaction.commit()).await
    }

    /// Opens the transaction if need be, taking the account and the key before any other lock.
    pub(crate) async fn connection(&mut self) -> Result<&mut PgConnection> {
        let transaction = match self.transaction.take() {
            Some(transaction) => transaction,
            None => self.begin().await?,
        };
        Ok(self.transaction.insert(transaction))
    }

    async fn begin(&self) -> Result<PgTransaction<'static>> {
        let mut transaction = with_timeout(self.store.pool.begin()).await?;
        let query = sqlx::query_scalar!(
            r#"SELECT $5::uuid IS NULL OR EXISTS (
                   SELECT FROM idempotency_keys
                   WHERE account_id = account.id AND space = $3 AND key = $4 AND fence = $5
                     AND state = 'in_flight' FOR NO KEY UPDATE
               ) AS "holds!"
               FROM hold_account($1, $2) account"#,
            self.account.id,
            self.account.epoch,
            self.changes.claim.as_ref().map(|claim| &claim.space),
            self.changes.claim.as_ref().map(|claim| &claim.key),
            self.changes.claim.as_ref().map(|claim| claim.fence)
        );
        match with_timeout(query.fetch_optional(&mut *transaction)).await? {
            None => Err(StoreError::AccountGone),
            Some(false) => Err(StoreError::Fenced),
            Some(true) => Ok(transaction),
        }
    }
}
