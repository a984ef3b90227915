//! Reading an account's evidence, and judging it.

mod builder;
mod turns;

pub(crate) use builder::EvidenceBuilder;
pub use turns::InTurn;
use turns::Turn;
use umavez_evidence::Evidence;
use umavez_verdict::{Criteria, Verdict};
use uuid::Uuid;

use crate::{Account, Failure, Gateway, boxed};

/// An account with more requests than this is large, and its evidence waits for that of other large ones.
const SMALL_JOURNAL_REQUESTS: u16 = 2_000;

impl Gateway {
    #[boxed]
    pub async fn verdict(&self, account: &Account) -> Result<Verdict, Failure> {
        Ok(self.judge(account, None, Criteria::default()).await?.value)
    }

    /// With `after`, only what came after that request is judged.
    #[boxed]
    pub async fn judge(
        &self,
        account: &Account,
        after: Option<Uuid>,
        criteria: Criteria,
    ) -> Result<InTurn<Verdict>, Failure> {
        let evidence = self.evidence(account, after).await?;
        // A long journal would keep a thread of the runtime from every other request.
        let judging = tokio::task::spawn_blocking(move || {
            evidence.map(|evidence| umavez_verdict::judge(&evidence, &criteria))
        });
        judging.await.map_err(|_| Failure::internal())
    }

    /// With `after`, only what came after that request.
    #[boxed]
    pub async fn evidence(
        &self,
        account: &Account,
        after: Option<Uuid>,
    ) -> Result<InTurn<Evidence>, Failure> {
        let mut turn = Turn::of(account.id).await?;
        let is_large =
            self.store.journal_exceeds(account.id, after, SMALL_JOURNAL_REQUESTS).await?;
        let reading = turn.wait_to_read(is_large).await;
        let mut builder = EvidenceBuilder::new(self, after);
        self.store.read_history(account.id, after, |row| builder.add(row)).await?;
        drop(reading);
        Ok(turn.holding(Evidence { trimmed: account.journal_trimmed, ..builder.finish() }))
    }
}
