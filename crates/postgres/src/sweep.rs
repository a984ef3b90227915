//! Removing what is no longer needed. Nobody waits for these statements, so they have no deadline,
//! and they pass over locked rows, so gateways can run them at the same time.
//!
//! Lock order: account (shared), then its row, its journal entries or its balance. Keys are removed
//! without the account's lock, since nothing is written in their place.

use crate::{KeyEnding, PendingWrites, Result, Store};

impl Store {
    /// Returns how many it removed, which is at most `limit` for each account.
    pub async fn remove_expired_keys(&self, limit: i64) -> Result<u64> {
        let query = sqlx::query!(
            "DELETE FROM idempotency_keys WHERE ctid = ANY (ARRAY(
                 SELECT expired.ctid FROM accounts,
                 LATERAL (SELECT ctid FROM idempotency_keys
                          WHERE account_id = accounts.id AND expires_at <= account_now(accounts)
                          ORDER BY expires_at LIMIT $1 FOR UPDATE SKIP LOCKED) expired))",
            limit
        );
        Ok(query.execute(&self.pool).await?.rows_affected())
    }

    /// Leaves each account its newest `keep` entries. Returns how many it removed, which is at most
    /// `limit` for each account.
    pub async fn trim_journals(&self, keep: i64, limit: i64) -> Result<u64> {
        let overflowing = sqlx::query!(
            r#"SELECT accounts.id, epoch, cut.id AS "newest_to_remove!" FROM accounts,
               LATERAL (SELECT id FROM journal WHERE account_id = accounts.id ORDER BY id DESC OFFSET $1 LIMIT 1) cut"#,
            keep
        );
        let mut removed = 0;
        for account in overflowing.fetch_all(&self.pool).await? {
            let query = sqlx::query!(
                "WITH account AS (SELECT id FROM hold_account($1, $2)),
                      marked AS (UPDATE accounts SET journal_trimmed = true
                                 WHERE id = (TABLE account) AND NOT journal_trimmed)
                 DELETE FROM journal WHERE ctid = ANY (ARRAY(
                     SELECT ctid FROM journal WHERE account_id = (TABLE account) AND id <= $3
                     ORDER BY id LIMIT $4 FOR UPDATE SKIP LOCKED))",
                account.id,
                account.epoch,
                account.newest_to_remove,
                limit
            );
            removed += query.execute(&self.pool).await?.rows_affected();
        }
        Ok(removed)
    }

    /// Keeps reading a balance cheap for accounts that only take money in.
    pub async fn fold_credits(&self, more_than: i64) -> Result<()> {
        let query = sqlx::query!(
            "SELECT account_id, currency FROM waiting_credits GROUP BY account_id, currency HAVING count(*) > $1",
            more_than
        );
        for balance in query.fetch_all(&self.pool).await? {
            let Ok(currency) = balance.currency.parse() else { continue };
            let account = self.account(balance.account_id).await?;
            let mut writes = PendingWrites::new(self, &account, None);
            writes.lock_balance(currency).await?;
            writes.commit(KeyEnding::Keep).await?;
        }
        Ok(())
    }
}
