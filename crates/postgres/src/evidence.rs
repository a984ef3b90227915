//! All that a verdict reads of an account, from one snapshot.

use chrono::{DateTime, Utc};
use sqlx::PgTransaction;
use sqlx::types::Json;
use umavez_domain::Standing;
use umavez_evidence::Fault;
use uuid::Uuid;

use crate::store::with_timeout;
use crate::tables::{self, OperationSummary, Period, each_row};
use crate::{FaultKind, JournalEntry, Result, Store};

/// One snapshot of what an account has gained since some request. Rows are handed over as they
/// arrive, so that the caller can keep only what it needs of each. These reads grow with the account,
/// so they have no deadline.
pub struct History {
    snapshot: PgTransaction<'static>,
    account_id: Uuid,
    after: Uuid,
    before: Uuid,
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
        Ok(each_row(query.fetch(&mut *self.snapshot), |entry| take(entry.0)).await?)
    }

    /// The operations that its requests made, with each parent before its children.
    pub async fn operations(
        &mut self,
        only_with_reference: bool,
        mut take: impl FnMut(OperationSummary) + Send,
    ) -> Result<()> {
        let Self { account_id, after, before, .. } = *self;
        let period = Period { account_id, after, before, only_with_reference };
        for table in tables::all() {
            table.summarize(&mut self.snapshot, &period, &mut take).await?;
        }
        Ok(())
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
        Ok(each_row(query.fetch(&mut *self.snapshot), take).await?)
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
