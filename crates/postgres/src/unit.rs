//! A unit of work: all that one operation writes, committed together or not at all.
//!
//! Lock order: account (shared), key, the root of a resource's family, balance, faults, jobs.
//!
//! Round trips: work that takes no lock is one statement, which it shares with other such work.
//! The first lock opens a transaction, and that same statement, run alone, then ends it.

use chrono::{DateTime, Utc};
use serde_json::value::RawValue;
use sqlx::{PgConnection, PgTransaction};
use umavez_domain::{Posting, Resource};
use uuid::Uuid;

use crate::batch::{Batched, alone};
use crate::journal::JournalRow;
use crate::json::AsJson;
use crate::resources::Lookup;
use crate::rows::{EventRow, JobRow, LedgerRow, ResourceRow};
use crate::store::timely;
use crate::{
    Account, Bodies, Claim, JournalEntry, NewEvent, NewJob, Result, Store, StoreError, ledger,
};

/// What becomes of the key when the unit commits.
pub enum Ending {
    Completed { snapshot: Option<Box<RawValue>>, expires_at: Option<DateTime<Utc>> },
    Spent,
    Freed,
}

pub struct Unit<'a> {
    store: &'a Store,
    pub(crate) account: &'a Account,
    claim: Option<&'a Claim>,
    transaction: Option<PgTransaction<'static>>,
    ending: Ending,
    resources: Vec<Resource>,
    entries: Vec<LedgerRow>,
    balance_change_cents: i64,
    events: Vec<EventRow>,
    jobs: Vec<NewJob>,
    ended_jobs: Vec<Uuid>,
    journal: Option<JournalRow>,
}

impl<'a> Unit<'a> {
    /// With a claim, nothing commits unless the claim still holds.
    pub fn new(store: &'a Store, account: &'a Account, claim: Option<&'a Claim>) -> Self {
        Self {
            store,
            account,
            claim,
            transaction: None,
            ending: Ending::Freed,
            resources: Vec::new(),
            entries: Vec::new(),
            balance_change_cents: 0,
            events: Vec::new(),
            jobs: Vec::new(),
            ended_jobs: Vec::new(),
            journal: None,
        }
    }

    /// Goes on in a transaction that already has the account to itself.
    pub(crate) fn within(
        store: &'a Store,
        account: &'a Account,
        transaction: PgTransaction<'static>,
    ) -> Self {
        Self { transaction: Some(transaction), ..Self::new(store, account, None) }
    }

    /// Locks the resource's whole family, then reads it as the last holder of that lock left it.
    pub async fn lock(&mut self, id: Uuid) -> Result<Option<Resource>> {
        let query = sqlx::query!(
            "SELECT FROM resources WHERE id = (SELECT root_id FROM resources WHERE id = $1) FOR NO KEY UPDATE",
            id
        );
        timely(query.execute(self.connection().await?)).await?;
        self.read(id).await
    }

    /// Reads another member of a family that is locked.
    pub async fn read(&mut self, id: Uuid) -> Result<Option<Resource>> {
        let lookup = Lookup { account_id: self.account.id, id };
        timely(alone(lookup, self.connection().await?)).await
    }

    /// Returns the available balance, which nothing else can lower until this unit ends.
    pub async fn lock_balance(&mut self) -> Result<i64> {
        let account_id = self.account.id;
        ledger::lock_and_fold(self.connection().await?, account_id).await
    }

    pub fn save(&mut self, resource: Resource) {
        self.resources.retain(|earlier| earlier.id() != resource.id());
        self.resources.push(resource);
    }

    pub fn post(&mut self, posting: &Posting, at: DateTime<Utc>) {
        self.entries.extend(LedgerRow::of(self.account.id, posting, at));
        self.balance_change_cents += posting.merchant_cents();
    }

    pub fn publish(&mut self, event: NewEvent) {
        self.events.push(EventRow::new(self.account.id, event));
    }

    /// Replaces any job with the same id.
    pub fn schedule(&mut self, job: NewJob) {
        self.jobs.retain(|earlier| earlier.id != job.id);
        self.jobs.push(job);
    }

    /// Removes the stored job, unless this unit schedules another in its place.
    pub fn end_job(&mut self, id: Uuid) {
        self.ended_jobs.push(id);
    }

    pub fn end_key(&mut self, ending: Ending) {
        self.ending = ending;
    }

    pub fn journal(&mut self, entry: &JournalEntry, bodies: &Bodies) {
        self.journal = Some(JournalRow::new(self.account.id, entry, bodies));
    }

    pub async fn commit(mut self) -> Result<()> {
        let account_id = self.account.id;
        if let (Some(claim), Ending::Freed) = (self.claim, &self.ending) {
            let query = sqlx::query!(
                "DELETE FROM idempotency_keys WHERE account_id = $1 AND space = $2 AND key = $3",
                account_id,
                claim.space,
                claim.key
            );
            timely(query.execute(self.connection().await?)).await?;
            self.claim = None;
        }
        if self.balance_change_cents < 0 {
            let debit_cents = -self.balance_change_cents;
            ledger::debit(self.connection().await?, account_id, debit_cents).await?;
        }
        self.ended_jobs.retain(|id| self.jobs.iter().all(|job| job.id != *id));
        let (store, transaction) = (self.store, self.transaction.take());
        let finish = Finish::from(self);
        let Some(mut transaction) = transaction else {
            return passed(store.lanes.finishes.run(finish).await?);
        };
        passed(timely(alone(finish, &mut transaction)).await?)?;
        timely(transaction.commit()).await
    }

    /// Opens the transaction if need be, taking the account and the key before any other lock.
    pub(crate) async fn connection(&mut self) -> Result<&mut PgConnection> {
        let transaction = match self.transaction.take() {
            Some(transaction) => transaction,
            None => {
                let mut transaction = timely(self.store.pool.begin()).await?;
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
                passed(timely(query.fetch_optional(&mut *transaction)).await?)?;
                transaction
            }
        };
        Ok(self.transaction.insert(transaction))
    }
}

#[derive(sqlx::Type)]
#[sqlx(type_name = "unit_of_work")]
pub(crate) struct Finish {
    account_id: Uuid,
    epoch: i32,
    space: Option<String>,
    key: Option<String>,
    fence: Option<Uuid>,
    state: String,
    snapshot: Option<AsJson<Box<RawValue>>>,
    expires_at: Option<DateTime<Utc>>,
    resources: Vec<ResourceRow>,
    entries: Vec<LedgerRow>,
    credit_cents: i64,
    events: Vec<EventRow>,
    jobs: Vec<JobRow>,
    ended_jobs: Vec<Uuid>,
    journal: Vec<JournalRow>,
}

impl From<Unit<'_>> for Finish {
    fn from(unit: Unit<'_>) -> Self {
        let account_id = unit.account.id;
        let (state, snapshot, expires_at) = match unit.ending {
            Ending::Completed { snapshot, expires_at } => ("completed", snapshot, expires_at),
            Ending::Spent | Ending::Freed => ("spent", None, None),
        };
        Self {
            account_id,
            epoch: unit.account.epoch,
            space: unit.claim.map(|claim| claim.space.clone()),
            key: unit.claim.map(|claim| claim.key.clone()),
            fence: unit.claim.map(|claim| claim.fence),
            state: state.into(),
            snapshot: snapshot.map(AsJson),
            expires_at,
            resources: unit
                .resources
                .iter()
                .map(|each| ResourceRow::new(account_id, each))
                .collect(),
            entries: unit.entries,
            credit_cents: unit.balance_change_cents.max(0),
            events: unit.events,
            jobs: unit.jobs.into_iter().map(|job| JobRow::new(account_id, job)).collect(),
            ended_jobs: unit.ended_jobs,
            journal: unit.journal.into_iter().collect(),
        }
    }
}

impl Batched for Finish {
    type Output = Option<bool>;

    async fn run(calls: &[Self], connection: &mut PgConnection) -> sqlx::Result<Vec<Self::Output>> {
        sqlx::query_file_scalar!("src/unit.sql", calls as _).fetch_all(connection).await
    }
}

/// `None` means that the account is gone, and false that the claim is.
fn passed(gate: Option<bool>) -> Result<()> {
    gate.ok_or(StoreError::AccountGone)?.then_some(()).ok_or(StoreError::Fenced)
}
