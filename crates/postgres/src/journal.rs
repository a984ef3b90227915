//! The journal: one entry for each authenticated request to a profile.
//!
//! Entries are written to the table `journal` and read from the view `journal_entries`, in which an
//! unconfirmed one is undelivered.

use async_trait::async_trait;
use serde_json::value::{RawValue, to_raw_value};
use sqlx::PgConnection;
use sqlx::types::Json;
use umavez_evidence::{Bodies, JournalEntry};
use uuid::Uuid;

use crate::batch::{Batched, column};
use crate::json::AsJson;
use crate::store::with_timeout;
use crate::{Account, Page, Paging, Result, Store};

/// How much of a name its column keeps, since an index entry has a limit.
pub(crate) const NAME_CHARACTERS: u16 = 250;

pub(crate) struct JournalRow {
    pub id: Uuid,
    pub key: Option<String>,
    pub status: Option<i32>,
    pub operation_id: Option<Uuid>,
    pub is_read: bool,
    pub name: Option<String>,
    pub entry: AsJson<Box<RawValue>>,
    pub bodies: AsJson<Box<RawValue>>,
}

impl JournalRow {
    pub fn new(entry: &JournalEntry, bodies: &Bodies) -> Self {
        let name = entry.order_name().filter(|_| !entry.leads_to_operation());
        Self {
            id: entry.id,
            key: entry.key.clone(),
            status: entry.status.map(i32::from),
            operation_id: entry.operation_id,
            is_read: entry.method == "GET",
            name: name.map(|name| name.chars().take(NAME_CHARACTERS.into()).collect()),
            entry: AsJson(to_raw_value(entry).expect("an entry is plain data")),
            bodies: AsJson(to_raw_value(bodies).expect("bodies are plain data")),
        }
    }
}

/// Stores entries in the transaction of their requests' work. Each comes with its account's id.
///
/// A stored entry that has a status is final: the gateway gave up waiting for this commit and said so.
pub(crate) async fn add_unconfirmed(
    connection: &mut PgConnection,
    rows: &[(Uuid, &JournalRow)],
) -> sqlx::Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let query = sqlx::query!(
        "WITH journalled AS (
             INSERT INTO journal (account_id, id, key, status, operation_id, is_read, name, entry, bodies)
             SELECT * FROM unnest($1::uuid[], $2::uuid[], $3::text[], $4::integer[], $5::uuid[], $6::boolean[], $7::text[],
                                  $8::json[], $9::json[])
             ON CONFLICT (account_id, id) DO UPDATE
             SET status = excluded.status, operation_id = excluded.operation_id, name = excluded.name,
                 entry = excluded.entry, bodies = excluded.bodies
             WHERE journal.status IS NULL
             RETURNING id, account_id
         )
         INSERT INTO unconfirmed_entries (request_id, account_id) TABLE journalled",
        &column(rows, |(account_id, _)| *account_id),
        &column(rows, |(_, row)| row.id),
        column(rows, |(_, row)| &row.key) as _,
        column(rows, |(_, row)| row.status) as _,
        column(rows, |(_, row)| row.operation_id) as _,
        &column(rows, |(_, row)| row.is_read),
        column(rows, |(_, row)| &row.name) as _,
        column(rows, |(_, row)| &row.entry) as _,
        column(rows, |(_, row)| &row.bodies) as _
    );
    query.execute(connection).await.map(drop)
}

/// An entry that is stored by itself.
pub(crate) struct JournalWrite {
    account_id: Uuid,
    epoch: i32,
    row: JournalRow,
}

#[async_trait]
impl Batched for JournalWrite {
    type Output = ();

    async fn run(calls: &[Self], connection: &mut PgConnection) -> sqlx::Result<Vec<()>> {
        let query = sqlx::query!(
            "INSERT INTO journal (account_id, id, key, status, operation_id, is_read, name, entry, bodies)
             SELECT account_id, id, key, status, operation_id, is_read, name, entry, bodies
             FROM unnest(hold_accounts($1, $2), $1, $3::uuid[], $4::text[], $5::integer[], $6::uuid[], $7::boolean[],
                         $8::text[], $9::json[], $10::json[])
                  write (now, account_id, id, key, status, operation_id, is_read, name, entry, bodies)
             WHERE now IS NOT NULL
             ON CONFLICT (account_id, id) DO UPDATE
             SET status = excluded.status, operation_id = excluded.operation_id, name = excluded.name,
                 entry = excluded.entry, bodies = excluded.bodies",
            &column(calls, |write| write.account_id),
            &column(calls, |write| write.epoch),
            &column(calls, |write| write.row.id),
            column(calls, |write| &write.row.key) as _,
            column(calls, |write| write.row.status) as _,
            column(calls, |write| write.row.operation_id) as _,
            &column(calls, |write| write.row.is_read),
            column(calls, |write| &write.row.name) as _,
            column(calls, |write| &write.row.entry) as _,
            column(calls, |write| &write.row.bodies) as _
        );
        query.execute(connection).await.map(|_| vec![(); calls.len()])
    }
}

/// The id of a request whose answer is about to be sent.
pub(crate) struct SentEntry(Uuid);

#[async_trait]
impl Batched for SentEntry {
    type Output = ();

    /// It does not wait for the disk. If a crash loses it, the entry only claims less than happened.
    async fn run(calls: &[Self], connection: &mut PgConnection) -> sqlx::Result<Vec<()>> {
        let query = sqlx::query!(
            "WITH confirmed AS (DELETE FROM unconfirmed_entries WHERE request_id = ANY ($1))
             SELECT FROM set_config('synchronous_commit', 'off', true)",
            &column(calls, |sent| sent.0)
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
        let (account_id, epoch, row) = (account.id, account.epoch, JournalRow::new(entry, bodies));
        self.batchers.journal_writes.run(JournalWrite { account_id, epoch, row }).await
    }

    /// An entry that committed with its request's work reads as undelivered until this is called.
    pub async fn confirm_entry(&self, request_id: Uuid) -> Result<()> {
        self.batchers.confirmations.run(SentEntry(request_id)).await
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
                                AND earlier.id < journal.id
                                AND earlier.entry ->> 'path' = journal.entry ->> 'path') AS "follows_invalid_request!"
               FROM journal_entries journal
               WHERE account_id = $1 AND id < $2 AND ($4::text IS NULL OR key = $4) AND ($5::uuid IS NULL OR operation_id = $5)
               ORDER BY id DESC LIMIT $3"#,
            account_id,
            paging.before(),
            paging.rows(),
            filter.key,
            filter.operation_id
        );
        let entries = with_timeout(query.fetch_all(&mut *self.begin_report().await?))
            .await?
            .into_iter()
            .map(|row| Journalled {
                entry: row.entry.0,
                bodies: row.bodies.0,
                follows_invalid_request: row.follows_invalid_request,
            });
        Ok(paging.cut(entries, |journalled| journalled.entry.id))
    }
}
