//! The journal: one entry for each authenticated request to a profile.

use serde_json::value::{RawValue, to_raw_value};
use sqlx::PgConnection;
use sqlx::types::Json;
use umavez_evidence::{Bodies, JournalEntry};
use uuid::Uuid;

use crate::batch::Batched;
use crate::json::AsJson;
use crate::store::timely;
use crate::{Account, Page, Paging, Result, Store};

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
