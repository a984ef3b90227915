//! All that one unit of work writes, committed together or not at all.
//!
//! Lock order: account (shared), key, resources (see `resources/locks.rs`), balance, faults, jobs.
//!
//! Round trips: work that takes no lock is one statement, which it shares with other such work.
//! The first lock opens a transaction, and that same statement, run alone, then ends it.

mod finish;

use chrono::{DateTime, Utc};
pub(crate) use finish::Finish;
use serde::Serialize;
use serde_json::value::RawValue;
use sqlx::{PgConnection, PgTransaction};
use umavez_domain::{Currency, Posting, Resource};
use uuid::Uuid;

use crate::batch::alone;
use crate::journal::JournalRow;
use crate::ledger::{self, LedgerEntry};
use crate::resources::{
    CardTokenRow, ChargeRow, CustomerRow, PaymentMethodRow, PaymentRow, PayoutRow,
    ThreeDsSessionRow,
};
use crate::store::with_timeout;
use crate::{
    Account, Bodies, Claim, JournalEntry, NewEvent, NewJob, Queue, Result, Store, StoreError,
};

/// What becomes of the claimed key in the commit.
pub enum KeyEnding {
    /// Later requests with it are replays, until it expires.
    Complete { snapshot: Option<Box<RawValue>>, expires_at: Option<DateTime<Utc>> },
    /// It can never run again.
    Spend,
    /// Its record is removed, so the next request with it runs.
    Free,
    /// It stays in flight, or there is none.
    Keep,
}

pub struct PendingWrites<'a> {
    store: &'a Store,
    pub(crate) account: &'a Account,
    claim: Option<&'a Claim>,
    transaction: Option<PgTransaction<'static>>,
    rows: Rows,
    /// One unit of work moves one currency.
    balance_change: Option<(Currency, i64)>,
}

#[derive(Default)]
struct Rows {
    charges: Vec<ChargeRow>,
    payments: Vec<PaymentRow>,
    payouts: Vec<PayoutRow>,
    customers: Vec<CustomerRow>,
    payment_methods: Vec<PaymentMethodRow>,
    card_tokens: Vec<CardTokenRow>,
    three_ds_sessions: Vec<ThreeDsSessionRow>,
    entries: Vec<LedgerEntry>,
    events: Vec<NewEvent>,
    jobs: Vec<JobRow>,
    ended_jobs: Vec<Uuid>,
    journal: Option<JournalRow>,
}

#[derive(Serialize)]
struct JobRow {
    queue: Queue,
    #[serde(flatten)]
    job: NewJob,
}

impl<'a> PendingWrites<'a> {
    /// With a claim, nothing commits unless the claim's fence is still the key's.
    pub fn new(store: &'a Store, account: &'a Account, claim: Option<&'a Claim>) -> Self {
        let rows = Rows::default();
        Self { store, account, claim, transaction: None, rows, balance_change: None }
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
    pub fn save(&mut self, resource: &Resource) {
        let (account_id, rows) = (self.account.id, &mut self.rows);
        match resource {
            Resource::Charge(charge) => rows.charges.push(ChargeRow::new(account_id, charge)),
            Resource::Customer(customer) => {
                rows.customers.push(CustomerRow::new(account_id, customer));
            }
            Resource::PaymentMethod(method) => {
                rows.payment_methods.push(PaymentMethodRow::new(account_id, method));
            }
            Resource::CardToken(token) => {
                rows.card_tokens.push(CardTokenRow::new(account_id, token))
            }
            Resource::ThreeDsSession(session) => {
                rows.three_ds_sessions.push(ThreeDsSessionRow::new(account_id, session));
            }
            _ => {
                let (payment, payout) = (resource.payment(), resource.payout());
                rows.payments
                    .extend(payment.map(|each| PaymentRow::new(account_id, resource, each)));
                rows.payouts.extend(payout.map(|each| PayoutRow::new(account_id, resource, each)));
            }
        }
    }

    pub fn post(&mut self, posting: &Posting, at: DateTime<Utc>) {
        self.rows.entries.extend(LedgerEntry::of(posting, at));
        let (currency, cents) = self.balance_change.get_or_insert((posting.currency, 0));
        assert_eq!(*currency, posting.currency, "a unit of work moves one currency");
        *cents += posting.merchant_cents();
    }

    pub fn publish(&mut self, event: NewEvent) {
        self.rows.events.push(event);
    }

    /// Replaces any stored job with the same id.
    pub fn schedule(&mut self, job: NewJob) {
        self.rows.jobs.push(JobRow { queue: job.task.queue(), job });
    }

    pub fn end_job(&mut self, id: Uuid) {
        self.rows.ended_jobs.push(id);
    }

    /// The entry is stored as unconfirmed; see [`Store::confirm_entry`].
    pub fn journal(&mut self, entry: &JournalEntry, bodies: &Bodies) {
        self.rows.journal = Some(JournalRow::new(entry, bodies));
    }

    /// The key's ending is an argument so that no caller can forget to choose one.
    pub async fn commit(mut self, ending: KeyEnding) -> Result<()> {
        let account_id = self.account.id;
        if let (Some(claim), KeyEnding::Free) = (self.claim, &ending) {
            let query = sqlx::query!(
                "DELETE FROM idempotency_keys WHERE account_id = $1 AND space = $2 AND key = $3",
                account_id,
                claim.space,
                claim.key
            );
            // Opening the transaction has checked the fence and locked the key.
            with_timeout(query.execute(self.connection().await?)).await?;
            self.claim = None;
        }
        if let Some((currency, cents @ ..0)) = self.balance_change {
            ledger::debit(self.connection().await?, account_id, currency, -cents).await?;
        }
        let credit = self.balance_change.filter(|(_, cents)| *cents > 0);
        let took_locks = self.transaction.is_some();
        let finish = Finish::new(self.account, self.claim, ending, self.rows, credit, took_locks);
        let Some(mut transaction) = self.transaction else {
            return passed(self.store.batchers.finishes.run(finish).await?);
        };
        passed(with_timeout(alone(finish, &mut transaction)).await?)?;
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
            self.claim.map(|claim| &claim.space),
            self.claim.map(|claim| &claim.key),
            self.claim.map(|claim| claim.fence)
        );
        passed(with_timeout(query.fetch_optional(&mut *transaction)).await?)?;
        Ok(transaction)
    }
}

/// `None` means that the account is gone, and false that the claim is.
fn passed(gate: Option<bool>) -> Result<()> {
    gate.ok_or(StoreError::AccountGone)?.then_some(()).ok_or(StoreError::Fenced)
}
