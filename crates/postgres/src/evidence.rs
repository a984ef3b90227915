//! All that a verdict reads of an account, from one snapshot.

use chrono::{DateTime, Utc};
use futures_util::TryStreamExt;
use sqlx::types::Json;
use umavez_domain::{Currency, Kind, Outlook, Resource, Standing, Status};
use uuid::Uuid;

use crate::store::with_timeout;
use crate::{FaultKind, JournalEntry, Result, Store};

/// One row of an account's history. Rows are handed over as they arrive, so that the caller can
/// keep only what it needs of each.
pub enum HistoryRow {
    Request(Box<JournalEntry>),
    Operation(OperationSummary),
    Acknowledgement(Acknowledgement),
    Fault { kind: FaultKind, fired: i32 },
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
            payout: resource.payout().map(|payout| (payout.outlook, payout.updated_at())),
        })
    }
}

/// The first attempt to deliver an event that its receiver answered with a 2xx.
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

    /// Reads what the account has gained since the request `after`, or all of it. These reads grow
    /// with the account, so they have no deadline.
    pub async fn read_history(
        &self,
        account_id: Uuid,
        after: Option<Uuid>,
        mut take: impl FnMut(HistoryRow),
    ) -> Result<()> {
        let mut take = |row| {
            take(row);
            std::future::ready(Ok(()))
        };
        let after = after.unwrap_or_default();
        // An operation without the request that made it would look like one from a trimmed journal.
        let mut snapshot = self.begin_report().await?;

        let journal = sqlx::query!(
            r#"SELECT entry AS "entry!: Json<Box<JournalEntry>>" FROM journal_entries WHERE account_id = $1 AND id > $2"#,
            account_id,
            after
        );
        journal
            .fetch(&mut *snapshot)
            .try_for_each(|row| take(HistoryRow::Request(row.entry.0)))
            .await?;

        let operations = sqlx::query!(
            r#"SELECT id AS "id!", profile AS "profile!", kind AS "kind!", status AS "status!", parent_id,
                      request_id AS "request_id!", reference, amount_cents AS "amount_cents!",
                      currency AS "currency!", outlook, updated_at
               FROM operations WHERE account_id = $1 AND id > $2 ORDER BY id"#,
            account_id,
            after
        );
        let operations = operations.try_map(|row| {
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
                payout: outlook.zip(row.updated_at),
            })
        });
        operations
            .fetch(&mut *snapshot)
            .map_ok(HistoryRow::Operation)
            .try_for_each(&mut take)
            .await?;

        let acknowledgements = sqlx::query_as!(
            Acknowledgement,
            r#"SELECT shown AS "shown: _", created_at, sent_at AS "sent_at!"
               FROM events JOIN (SELECT event_id, min(real_at) AS sent_at FROM delivery_attempts
                                 WHERE account_id = $1 AND event_id > $2 AND status BETWEEN 200 AND 299
                                 GROUP BY event_id) acknowledged ON event_id = id
               WHERE account_id = $1"#,
            account_id,
            after
        );
        acknowledgements
            .fetch(&mut *snapshot)
            .map_ok(HistoryRow::Acknowledgement)
            .try_for_each(&mut take)
            .await?;

        let faults = sqlx::query!(
            r#"SELECT plan -> 'kind' AS "kind!: Json<FaultKind>", fired
               FROM faults WHERE account_id = $1 AND id > $2 ORDER BY id"#,
            account_id,
            after
        );
        let faults = faults.fetch(&mut *snapshot);
        faults
            .try_for_each(|row| take(HistoryRow::Fault { kind: row.kind.0, fired: row.fired }))
            .await?;

        Ok(snapshot.commit().await?)
    }
}
