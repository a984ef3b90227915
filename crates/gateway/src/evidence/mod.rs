//! Reading an account's evidence, and judging it.

mod builder;
mod turns;

pub(crate) use builder::Extent;
pub use turns::InTurn;
use turns::Turn;
use umavez_evidence::Evidence;
use umavez_verdict::{Criteria, Verdict};
use uuid::Uuid;

use crate::{Account, Failure, Gateway};

/// An account with more requests than this is large, and its evidence waits for that of other large ones.
const SMALL_JOURNAL_REQUESTS: u16 = 2_000;

impl Gateway {
    /// With `after`, only what came after that request is judged.
    pub async fn judge(
        &self,
        account: &Account,
        after: Option<Uuid>,
        criteria: Criteria,
    ) -> Result<InTurn<Verdict>, Failure> {
        let extent = if criteria.expected.is_empty() { Extent::Selected } else { Extent::Whole };
        let evidence = self.evidence_in_turn(account, after, extent).await?;
        // A long journal would keep a thread of the runtime from every other request.
        let judging = tokio::task::spawn_blocking(move || {
            evidence.map(|evidence| umavez_verdict::judge(&evidence, &criteria))
        });
        judging.await.map_err(|_| Failure::internal())
    }

    /// With `after`, only what came after that request.
    pub async fn evidence(
        &self,
        account: &Account,
        after: Option<Uuid>,
    ) -> Result<InTurn<Evidence>, Failure> {
        self.evidence_in_turn(account, after, Extent::Whole).await
    }

    /// A small account's is always whole.
    pub(crate) async fn evidence_in_turn(
        &self,
        account: &Account,
        after: Option<Uuid>,
        extent: Extent,
    ) -> Result<InTurn<Evidence>, Failure> {
        let mut turn = Turn::of(account.id).await?;
        let is_large =
            self.store.journal_exceeds(account.id, after, SMALL_JOURNAL_REQUESTS).await?;
        let reading = turn.wait_to_read(is_large).await;
        let extent = if is_large { extent } else { Extent::Whole };
        let evidence = self.read_evidence(account.id, after, extent).await?;
        drop(reading);
        Ok(turn.holding(Evidence { trimmed: account.journal_trimmed, ..evidence }))
    }
}
