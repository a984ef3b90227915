//! The journal: one entry for each authenticated request to a profile.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};
use sqlx::PgConnection;
use sqlx::types::Json;
use umavez_domain::{Kind, Standing};
use uuid::Uuid;

use crate::batch::Batched;
use crate::json::AsJson;
use crate::store::timely;
use crate::{Account, FaultKind, Page, Paging, Result, Store};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Executed,
    ExecutedWithoutKey,
    KeyIgnored,
    Replayed,
    InFlight,
    Mismatch,
    Spent,
    TakenOver,
    #[default]
    Refused,
    Read,
}

impl Decision {
    pub const ALL: [Self; 10] = [
        Self::Executed,
        Self::ExecutedWithoutKey,
        Self::KeyIgnored,
        Self::Replayed,
        Self::InFlight,
        Self::Mismatch,
        Self::Spent,
        Self::TakenOver,
        Self::Refused,
        Self::Read,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Executed => "executed",
            Self::ExecutedWithoutKey => "executed_without_key",
            Self::KeyIgnored => "key_ignored",
            Self::Replayed => "replayed",
            Self::InFlight => "in_flight",
            Self::Mismatch => "mismatch",
            Self::Spent => "spent",
            Self::TakenOver => "taken_over",
            Self::Refused => "refused",
            Self::Read => "read",
        }
    }
}

/// What a money request is for, so that two attempts at one purchase can be told from two purchases.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Purchase {
    pub kind: Kind,
    /// `None` where the request names no amount.
    pub amount_cents: Option<i64>,
    /// The merchant's own name for it, as its profile reads the reference.
    pub identity: Option<String>,
    /// The payer's document, or where a payout goes.
    pub party: Option<String>,
    pub description: Option<String>,
    /// The operation that it pays or refunds.
    pub target_id: Option<Uuid>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct JournalEntry {
    pub id: Uuid,
    /// Arrival, on the account's clock.
    pub at: DateTime<Utc>,
    pub received_at: DateTime<Utc>,
    pub answered_at: Option<DateTime<Utc>>,
    pub profile: String,
    pub method: String,
    pub path: String,
    pub query: Option<String>,
    /// The path as the OpenAPI document writes it, with the profile's prefix.
    pub route: Option<String>,
    pub moves_money: bool,
    pub takes_key: bool,
    pub key: Option<String>,
    /// Set when the key was honoured.
    pub key_space: Option<String>,
    pub fingerprint: Option<String>,
    pub decision: Decision,
    pub rule: String,
    pub explanation: String,
    pub differences: Vec<String>,
    pub ignored_fields: Vec<String>,
    /// The request that first used the key, when this one met its record.
    pub first_request_id: Option<Uuid>,
    /// What the gateway answered, whether or not a fault then kept it from the client.
    pub status: Option<u16>,
    pub error_code: Option<String>,
    pub retry_after_seconds: Option<u32>,
    pub delivered: bool,
    pub faults: Vec<FaultKind>,
    /// For a claimed create, also the id that the operation will have if it ever commits.
    pub operation_id: Option<Uuid>,
    pub purchase: Option<Purchase>,
    /// The operations in the answer, as they stood in it.
    pub shown: Vec<(Uuid, Standing)>,
}

/// What was sent each way, without card data.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Bodies {
    /// Only those that the profiles read, and never the credentials.
    pub request_headers: Vec<(String, String)>,
    pub request: Option<Value>,
    pub request_bytes: usize,
    pub response: Option<Box<RawValue>>,
    pub response_bytes: usize,
}

/// The table's columns, in order.
#[derive(sqlx::Type)]
#[sqlx(type_name = "journal")]
pub(crate) struct JournalRow {
    account_id: Uuid,
    id: Uuid,
    key: Option<String>,
    status: Option<i32>,
    operation_id: Option<Uuid>,
    entry: AsJson<Box<RawValue>>,
    bodies: AsJson<Box<RawValue>>,
}

impl JournalRow {
    pub fn new(account_id: Uuid, entry: &JournalEntry, bodies: &Bodies) -> Self {
        Self {
            account_id,
            id: entry.id,
            key: entry.key.clone(),
            status: entry.status.map(i32::from),
            operation_id: entry.operation_id,
            entry: AsJson(to_raw_value(entry).expect("plain data")),
            bodies: AsJson(to_raw_value(bodies).expect("plain data")),
        }
    }
}

#[derive(sqlx::Type)]
#[sqlx(type_name = "journal_write")]
pub(crate) struct JournalWrite {
    epoch: i32,
    item: JournalRow,
}

impl Batched for JournalWrite {
    type Output = ();

    async fn run(calls: &[Self], connection: &mut PgConnection) -> sqlx::Result<Vec<()>> {
        let query = sqlx::query!(
            "WITH writes AS (SELECT * FROM unnest($1::journal_write[]))
             INSERT INTO journal
             SELECT (item).*
             FROM (SELECT DISTINCT (item).account_id, epoch FROM writes) wanted,
                  hold_account(account_id, epoch) account, writes
             WHERE ((item).account_id, writes.epoch) = (account.id, account.epoch)
             ON CONFLICT (account_id, id) DO UPDATE
             SET status = excluded.status, operation_id = excluded.operation_id, entry = excluded.entry,
                 bodies = excluded.bodies",
            calls as _
        );
        query.execute(connection).await.map(|_| vec![(); calls.len()])
    }
}

pub struct Journalled {
    pub entry: JournalEntry,
    pub bodies: Bodies,
    /// An earlier request with this key and path was refused with 400.
    pub follows_invalid_request: bool,
}

#[derive(Default)]
pub struct JournalFilter<'a> {
    pub key: Option<&'a str>,
    pub operation_id: Option<Uuid>,
}

impl Store {
    /// Adds the entry, or replaces what was known of its request before.
    pub async fn journal(
        &self,
        account: &Account,
        entry: &JournalEntry,
        bodies: &Bodies,
    ) -> Result<()> {
        let item = JournalRow::new(account.id, entry, bodies);
        self.lanes.journal_writes.run(JournalWrite { epoch: account.epoch, item }).await
    }

    pub async fn journal_page(
        &self,
        account_id: Uuid,
        filter: &JournalFilter<'_>,
        paging: Paging,
    ) -> Result<Page<Journalled>> {
        let query = sqlx::query!(
            r#"SELECT entry AS "entry!: Json<JournalEntry>", bodies AS "bodies!: Json<Bodies>",
                      EXISTS (SELECT FROM journal earlier
                              WHERE earlier.account_id = $1 AND earlier.key = journal.key AND earlier.status = 400
                                AND (earlier.id < journal.id) IS TRUE
                                AND earlier.entry ->> 'path' = journal.entry ->> 'path') AS "follows_invalid_request!"
               FROM ((SELECT * FROM journal
                      WHERE $4::text IS NULL AND account_id = $1 AND id < $2 AND ($5::uuid IS NULL OR operation_id = $5)
                      ORDER BY id DESC LIMIT $3)
                     UNION ALL
                     (SELECT * FROM journal
                      WHERE account_id = $1 AND key BETWEEN $4 AND $4 AND (id < $2 AND ($5 IS NULL OR operation_id = $5)) IS TRUE
                      ORDER BY key DESC, id DESC LIMIT $3)) journal
               ORDER BY id DESC"#,
            account_id,
            paging.before(),
            paging.rows(),
            filter.key,
            filter.operation_id
        );
        let entries =
            timely(query.fetch_all(&self.pool)).await?.into_iter().map(|row| Journalled {
                entry: row.entry.0,
                bodies: row.bodies.0,
                follows_invalid_request: row.follows_invalid_request,
            });
        Ok(paging.cut(entries, |journalled| journalled.entry.id))
    }
}
