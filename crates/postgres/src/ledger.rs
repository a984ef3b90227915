//! The ledger, and the balances that summarise it.
//!
//! A balance is its row in `balances` plus its waiting credits. Money coming in only adds a waiting
//! credit, so payments never queue on one row. Money going out locks the row and folds the credits in.

use chrono::{DateTime, Utc};
use sqlx::PgConnection;
use umavez_domain::{Currency, LedgerAccount, Posting};
use uuid::Uuid;

use crate::batch::column;
use crate::store::with_timeout;
use crate::{Page, Paging, Result, Store, StoreError};

/// One line of a posting.
#[derive(Clone, Debug)]
pub struct LedgerEntry {
    pub posting_id: Uuid,
    pub ledger_account: LedgerAccount,
    pub operation_id: Option<Uuid>,
    pub amount_cents: i64,
    pub currency: Currency,
    pub posted_at: DateTime<Utc>,
}

pub struct Audit {
    /// In reais.
    pub available_cents: i64,
    /// Every posting sums to zero, and in each currency the merchant's entries sum to the balance.
    pub balanced: bool,
}

impl LedgerEntry {
    pub(crate) fn of(posting: &Posting, posted_at: DateTime<Utc>) -> impl Iterator<Item = Self> {
        let posting_id = Uuid::now_v7();
        posting.entries().iter().map(move |entry| Self {
            posting_id,
            ledger_account: entry.account,
            operation_id: posting.operation_id,
            amount_cents: entry.amount_cents,
            currency: posting.currency,
            posted_at,
        })
    }
}

struct EntryRow {
    posting_id: Uuid,
    ledger_account: String,
    operation_id: Option<Uuid>,
    amount_cents: i64,
    currency: String,
    posted_at: DateTime<Utc>,
}

impl EntryRow {
    fn into_entry(self) -> Option<LedgerEntry> {
        Some(LedgerEntry {
            posting_id: self.posting_id,
            ledger_account: self.ledger_account.parse().ok()?,
            operation_id: self.operation_id,
            amount_cents: self.amount_cents,
            currency: self.currency.parse().ok()?,
            posted_at: self.posted_at,
        })
    }
}

/// Adds ledger entries, and the waiting credits that they bring. Each comes with its account's id.
pub(crate) async fn post(
    connection: &mut PgConnection,
    entries: &[(Uuid, &LedgerEntry)],
    credits: &[(Uuid, &(Currency, i64))],
) -> sqlx::Result<()> {
    if entries.is_empty() {
        return Ok(());
    }
    let query = sqlx::query!(
        "WITH credited AS (
             INSERT INTO waiting_credits (account_id, currency, amount_cents)
             SELECT account_id, currency, sum(cents)
             FROM unnest($1::uuid[], $2::text[], $3::bigint[]) credit (account_id, currency, cents)
             GROUP BY account_id, currency
         )
         INSERT INTO ledger_entries (account_id, posting_id, ledger_account, operation_id, amount_cents, currency, posted_at)
         SELECT * FROM unnest($4::uuid[], $5::uuid[], $6::text[], $7::uuid[], $8::bigint[], $9::text[], $10::timestamptz[])",
        &column(credits, |(account_id, _)| *account_id),
        column(credits, |(_, (currency, _))| currency.as_str()) as _,
        &column(credits, |(_, (_, cents))| *cents),
        &column(entries, |(account_id, _)| *account_id),
        &column(entries, |(_, entry)| entry.posting_id),
        column(entries, |(_, entry)| <&str>::from(entry.ledger_account)) as _,
        column(entries, |(_, entry)| entry.operation_id) as _,
        &column(entries, |(_, entry)| entry.amount_cents),
        column(entries, |(_, entry)| entry.currency.as_str()) as _,
        &column(entries, |(_, entry)| entry.posted_at)
    );
    query.execute(connection).await.map(drop)
}

pub(crate) async fn lock_and_fold(
    connection: &mut PgConnection,
    account_id: Uuid,
    currency: Currency,
) -> Result<i64> {
    let query = sqlx::query_scalar!(
        r#"SELECT lock_and_fold($1, $2) AS "available_cents!""#,
        account_id,
        currency.as_str()
    );
    with_timeout(query.fetch_one(connection)).await
}

/// The balance is locked.
pub(crate) async fn debit(
    connection: &mut PgConnection,
    account_id: Uuid,
    currency: Currency,
    cents: i64,
) -> Result<()> {
    let query = sqlx::query!(
        "UPDATE balances SET folded_cents = folded_cents - $3 WHERE account_id = $1 AND currency = $2",
        account_id,
        currency.as_str(),
        cents
    );
    with_timeout(query.execute(connection)).await.map(drop)
}

impl Store {
    pub async fn available_cents(&self, account_id: Uuid, currency: Currency) -> Result<i64> {
        let query = sqlx::query_scalar!(
            r#"SELECT coalesce((SELECT available_cents FROM available_balances
                                WHERE account_id = $1 AND currency = $2), 0) AS "available_cents!"
               FROM accounts WHERE id = $1"#,
            account_id,
            currency.as_str()
        );
        with_timeout(query.fetch_optional(&mut *self.begin_report().await?))
            .await?
            .ok_or(StoreError::AccountGone)
    }

    /// In each currency that the account has used.
    pub async fn balances(&self, account_id: Uuid) -> Result<Vec<(Currency, i64)>> {
        let query = sqlx::query!(
            r#"SELECT currency AS "currency!", available_cents AS "available_cents!"
               FROM available_balances WHERE account_id = $1 ORDER BY currency"#,
            account_id
        );
        let query = query.try_map(|row| {
            let currency =
                row.currency.parse().map_err(|error| sqlx::Error::Decode(Box::new(error)))?;
            Ok((currency, row.available_cents))
        });
        with_timeout(query.fetch_all(&mut *self.begin_report().await?)).await
    }

    /// Reads every entry of the account, so it has no deadline.
    pub async fn audit(&self, account_id: Uuid) -> Result<Audit> {
        let query = sqlx::query_as!(
            Audit,
            r#"WITH postings AS (
                   SELECT currency, sum(amount_cents) AS total,
                          sum(amount_cents) FILTER (WHERE ledger_account = 'merchant') AS merchant
                   FROM ledger_entries WHERE account_id = $1 GROUP BY posting_id, currency
               ),
               totals AS (SELECT currency, bool_and(total = 0) AS sound, sum(merchant) AS merchant FROM postings GROUP BY currency),
               available AS (SELECT currency, available_cents FROM available_balances WHERE account_id = $1)
               SELECT available_cents AS "available_cents!",
                      NOT EXISTS (SELECT FROM totals FULL JOIN available USING (currency)
                                  WHERE NOT sound OR coalesce(merchant, 0) <> coalesce(available_cents, 0)) AS "balanced!"
               FROM available WHERE currency = 'BRL'"#,
            account_id
        );
        query.fetch_optional(&mut *self.begin_report().await?).await?.ok_or(StoreError::AccountGone)
    }

    /// Each item is one posting, so a page never splits one.
    pub async fn postings(
        &self,
        account_id: Uuid,
        paging: Paging,
    ) -> Result<Page<Vec<LedgerEntry>>> {
        let query = sqlx::query_as!(
            EntryRow,
            "SELECT posting_id, ledger_account, operation_id, amount_cents, currency, posted_at FROM ledger_entries
             WHERE account_id = $1 AND posting_id = ANY (ARRAY(
                 SELECT DISTINCT posting_id FROM ledger_entries WHERE account_id = $1 AND posting_id < $2
                 ORDER BY posting_id DESC LIMIT $3))
             ORDER BY posting_id DESC, ledger_account DESC",
            account_id,
            paging.before(),
            paging.rows()
        );
        let rows = with_timeout(query.fetch_all(&self.pool)).await?;
        let entries: Option<Vec<_>> = rows.into_iter().map(EntryRow::into_entry).collect();
        let entries =
            entries.ok_or_else(|| StoreError::Failed("a ledger entry is unreadable".into()))?;
        let postings = entries.chunk_by(|a, b| a.posting_id == b.posting_id).map(<[_]>::to_vec);
        Ok(paging.cut(postings, |entries| entries[0].posting_id))
    }
}
