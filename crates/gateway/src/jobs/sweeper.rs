//! Keeps the database bounded.

use std::time::Duration;

use crate::Gateway;

const EVERY: Duration = Duration::from_secs(30);
const JOURNAL_ENTRIES_PER_ACCOUNT: i64 = 100_000;
const BATCH: i64 = 5_000;
const MAX_WAITING_CREDITS: i64 = 1_000;

pub(crate) async fn sweep(gateway: &Gateway) {
    let store = &gateway.store;
    loop {
        let swept = async {
            while store.remove_expired_keys(BATCH).await? >= BATCH.unsigned_abs() {}
            gateway.judge_before_trimming(JOURNAL_ENTRIES_PER_ACCOUNT).await?;
            while store.trim_journals(JOURNAL_ENTRIES_PER_ACCOUNT, BATCH).await?
                >= BATCH.unsigned_abs()
            {}
            store.fold_credits(MAX_WAITING_CREDITS).await
        };
        if let Err(error) = swept.await {
            tracing::warn!(%error, "the sweep stopped early, and will go on next time");
        }
        tokio::time::sleep(EVERY).await;
    }
}
