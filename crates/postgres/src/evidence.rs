//! All that a verdict reads of an account, from one snapshot.

use chrono::{DateTime, Utc};
use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use sqlx::PgTransaction;
use sqlx::types::Json;
use umavez_domain::{Currency, Kind, Method, Outlook, Payment, Resource, Standing, Status};
use umavez_evidence::Fault;
use uuid::Uuid;

use crate::store::with_timeout;
use crate::{FaultKind, JournalEntry, Result, Store};

const ROWS_PER_TURN: usize = 32;

/// One snapshot of what an account has gained since some request. Rows are handed over as they
/// arrive, so that the caller can keep only what it needs of each. These reads grow with the account,
/// so they have no deadline.
pub struct History {
    snapshot: PgTransaction<'static>,
    account_id: Uuid,
    after: Uuid,
    before: Uuid,
}

/// What a verdict needs of an operation.
pub struct OperationSummary {
    pub id: Uuid,
    pub profile: String,
    pub kind: Kind,
    pub status: Status,
    pub parent_id: Option<Uuid>,
    pub request_id: Uuid,
    pub reference: Option<String>,
    pub amount_cents: i64,
    pub currency: Currency,
    /// Only a payment has one.
    pub method: Option<Method>,
    /// Only a payout has these: its outlook, and when it last changed.
    pub payout: Option<(Outlook, DateTime<Utc>)>,
}

impl OperationSummary {
    pub fn of(resource: &Resource) -> Option<Self> {
        let head = resource.head();
        Some(Self {
            id: head.id,
            profile: head.profile.clone(),
            kind: resource.kind(),
            status: resource.status()?,
            parent_id: resource.parent_id(),
            request_id: head.request_id,
            reference: head.order.reference.clone(),
            amount_cents: resource.amount()?.cents(),
            currency: resource.amount()?.currency(),
            method: resource.payment().map(Payment::method),
            payout: resource.payout().map(|payout| (payout.outlook, payout.updated_at())),
        })
    }
}

/// The first attempt to deliver an event that its receiver acknowledged.
pub struct Acknowledgement {
    pub shown: Json<Vec<(Uuid, Standing)>>,
    pub created_at: DateTime<Utc>,
    pub sent_at: DateTime<Utc>,
}

impl Store {
    /// Whether the journal has more than `count` requests after the request `after`.
    pub async fn journal_exceeds(
        &self,
        account_id: Uuid,
        after: Option<Uuid>,
        count: u16,
    ) -> Result<bool> {
        let query = sqlx::query_scalar!(
            "SELECT id FROM journal WHERE account_id = $1 AND id > $2 ORDER BY id OFFSET $3 LIMIT 1",
            account_id,
            after.unwrap_or_default(),
            i64::from(count)
        );
        Ok(with_timeout(query.fetch_optional(&self.pool)).await?.is_some())
    }

    /// Since the request `after`, or from the start. With two snapshots, an operation could come
    /// without the request that made it, and look like one from a trimmed journal.
    pub async fn history(&self, account_id: Uuid, after: Option<Uuid>) -> Result<History> {
        let snapshot = self.begin_report().await?;
        Ok(History { snapshot, account_id, after: after.unwrap_or_default(), before: Uuid::max() })
    }
}

impl History {
    /// Leaves out the first request after `recent` that has committed and is yet to be answered, and
    /// all that came later. Until its answer goes, it reads as one that was lost.
    pub async fn end_before_traffic(&mut self, recent: Uuid) -> Result<()> {
        let query = sqlx::query_scalar!(
            "SELECT request_id FROM unconfirmed_entries WHERE account_id = $1 AND request_id > $2
             ORDER BY request_id LIMIT 1",
            self.account_id,
            recent
        );
        self.before = query.fetch_optional(&mut *self.snapshot).await?.unwrap_or(self.before);
        Ok(())
    }

    /// All of them, or only those with these ids.
    pub async fn requests(
        &mut self,
        ids: Option<&[Uuid]>,
        mut take: impl FnMut(JournalEntry),
    ) -> Result<()> {
        let query = sqlx::query_scalar!(
            r#"SELECT entry AS "entry!: Json<JournalEntry>" FROM journal_entries
               WHERE account_id = $1 AND id > $2 AND id < $3 AND ($4::uuid[] IS NULL OR id = ANY ($4))"#,
            self.account_id,
            self.after,
            self.before,
            ids
        );
        each(query.fetch(&mut *self.snapshot), |entry| take(entry.0)).await
    }

    /// Those that its requests made, oldest first. With `only_named`, just those that have a reference.
    pub async fn operations(
        &mut self,
        only_named: bool,
        take: impl FnMut(OperationSummary),
    ) -> Result<()> {
        let query = sqlx::query!(
            r#"SELECT id AS "id!", profile AS "profile!", kind AS "kind!", status AS "status!", parent_id,
                      request_id AS "request_id!", reference, amount_cents AS "amount_cents!",
                      currency AS "currency!", method, outlook, updated_at
               FROM operations
               WHERE account_id = $1 AND id > $2 AND request_id > $2 AND request_id < $3
                 AND (NOT $4 OR reference IS NOT NULL)
               ORDER BY id"#,
            self.account_id,
            self.after,
            self.before,
            only_named
        );
        let query = query.try_map(|row| {
            let unknown = |error: strum::ParseError| sqlx::Error::Decode(error.into());
            let outlook = row.outlook.map(|word| word.parse()).transpose().map_err(unknown)?;
            Ok(OperationSummary {
                id: row.id,
                profile: row.profile,
                kind: row.kind.parse().map_err(unknown)?,
                status: row.status.parse().map_err(unknown)?,
                parent_id: row.parent_id,
                request_id: row.request_id,
                reference: row.reference,
                amount_cents: row.amount_cents,
                currency: Currency::try_from(row.currency)
                    .map_err(|error| sqlx::Error::Decode(error.into()))?,
                method: row.method.map(|word| word.parse()).transpose().map_err(unknown)?,
                payout: outlook.zip(row.updated_at),
            })
        });
        each(query.fetch(&mut *self.snapshot), take).await
    }

    pub async fn acknowledgements(&mut self, take: impl FnMut(Acknowledgement)) -> Result<()> {
        let query = sqlx::query_as!(
            Acknowledgement,
            r#"SELECT shown AS "shown: _", created_at, sent_at AS "sent_at!"
               FROM events JOIN (SELECT event_id, min(real_at) AS sent_at FROM delivery_attempts
                                 WHERE account_id = $1 AND event_id > $2 AND status BETWEEN 200 AND 299
                                   AND error IS NULL
                                 GROUP BY event_id) acknowledged ON event_id = id
               WHERE account_id = $1"#,
            self.account_id,
            self.after
        );
        each(query.fetch(&mut *self.snapshot), take).await
    }

    pub async fn faults(&mut self) -> Result<Vec<Fault>> {
        let query = sqlx::query!(
            r#"SELECT plan -> 'kind' AS "kind!: Json<FaultKind>", fired
               FROM faults WHERE account_id = $1 AND id > $2 ORDER BY id"#,
            self.account_id,
            self.after
        );
        let query = query.map(|row| Fault { kind: row.kind.0, fired: row.fired.unsigned_abs() });
        Ok(query.fetch_all(&mut *self.snapshot).await?)
    }
}

/// Rows that have already arrived are read without a wait, so other requests must be given their turns.
async fn each<T>(rows: BoxStream<'_, sqlx::Result<T>>, mut take: impl FnMut(T)) -> Result<()> {
    let mut rows = rows.enumerate();
    while let Some((number, row)) = rows.next().await {
        take(row?);
        if number % ROWS_PER_TURN == ROWS_PER_TURN - 1 {
            tokio::task::yield_now().await;
        }
    }
    Ok(())
}
