//! Judging the whole of a long journal, and storing the result for the console's pages.
//!
//! It happens only while a page is open, and before the journal drops requests that were never
//! judged. One gateway at a time does it for an account, and then rests in proportion to the work.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Instant;

use chrono::TimeDelta;
use umavez_evidence::Evidence;
use umavez_postgres::{NewVerdict, StoreError, StoredVerdict};
use umavez_verdict::Criteria;
use uuid::Uuid;

use super::findings::{self, Flag, Summary};
use crate::evidence::Extent;
use crate::{Account, Failure, Gateway};

/// A page waits for the verdict on a journal up to this long, rather than show a partial one.
const AWAITED_REQUESTS: u16 = 5_000;
/// After this long, another gateway may take the work over.
const LEASE: TimeDelta = TimeDelta::seconds(60);

/// The rest after a verdict, as a multiple of what it took. With no new request it is longer, but
/// still ends, since operations also change by themselves.
const REST_UNDER_TRAFFIC: i32 = 10;
const REST_WHEN_QUIET: i32 = 60;

/// A stored finding lists this many of its first requests, and as many of its last.
const REQUESTS_AT_EACH_END: usize = 10;
/// How many findings are kept once the journal has dropped their requests.
const MAX_KEPT_FINDINGS: u16 = 10_000;

impl Gateway {
    /// The stored verdict, after seeing to it that a new one is on its way if one is due. The caller
    /// has itself judged the requests from `after` to `newest`.
    pub(super) async fn fresh_verdict(
        self: &Arc<Self>,
        account: &Account,
        after: Uuid,
        newest: Uuid,
    ) -> Result<Option<StoredVerdict<Summary>>, Failure> {
        let stored = self.store.stored_verdict(account.id).await?;
        let leaves_a_gap = stored.as_ref().is_none_or(|stored| stored.last_request_id < after);
        let is_awaited =
            leaves_a_gap && !self.store.journal_exceeds(account.id, None, AWAITED_REQUESTS).await?;
        let is_due = stored.as_ref().is_none_or(|stored| {
            let is_quiet = stored.last_request_id == newest;
            stored.age > stored.took * if is_quiet { REST_WHEN_QUIET } else { REST_UNDER_TRAFFIC }
        });
        if !is_awaited && !is_due {
            return Ok(stored);
        }
        let (gateway, judged) = (self.clone(), account.clone());
        let judging = self.detach(async move {
            gateway.stopping.run_until_cancelled(gateway.judge_and_store(&judged)).await
        });
        if !is_awaited {
            return Ok(stored);
        }
        judging.await.map_err(|_| Failure::internal())?;
        Ok(self.store.stored_verdict(account.id).await?)
    }

    /// Judges each journal that is about to drop, beyond its newest `keep`, a request never judged.
    pub(crate) async fn judge_before_trimming(&self, keep: i64) -> Result<(), StoreError> {
        for id in self.store.accounts_with_unjudged_overflow(keep).await? {
            self.judge_and_store(&self.store.account(id).await?).await;
        }
        Ok(())
    }

    async fn judge_and_store(&self, account: &Account) {
        let judged = async {
            if self.store.begin_judging(account, LEASE).await? {
                self.store.save_verdict(account, &self.judge_whole(account).await?).await?;
            }
            Ok::<_, Failure>(())
        };
        if let Err(error) = judged.await {
            tracing::warn!(%error, account = %account.id, "cannot judge a journal for the console");
        }
    }

    async fn judge_whole(&self, account: &Account) -> Result<NewVerdict<Summary, Flag>, Failure> {
        let started = Instant::now();
        let evidence = self.evidence_in_turn(account, None, Extent::SelectedBeforeTraffic).await?;
        let oldest = evidence.value.request_span().map(|(oldest, _)| oldest);
        let dropped = self.store.gravest_findings(account.id, oldest, MAX_KEPT_FINDINGS).await?;
        // A long journal would keep a thread of the runtime from every other request.
        let judging = tokio::task::spawn_blocking(move || {
            let evidence = evidence;
            judge(&evidence.value, dropped, started)
        });
        judging.await.map_err(|_| Failure::internal())
    }
}

/// `dropped` are earlier findings that have lost a request to the journal's limit. The verdict may
/// no longer see them, so they stand as they were.
fn judge(
    evidence: &Evidence,
    mut dropped: Vec<Flag>,
    started: Instant,
) -> NewVerdict<Summary, Flag> {
    let verdict = umavez_verdict::judge(evidence, &Criteria::default());
    let mut flags = Flag::all(verdict.findings, evidence);
    // One with no request left is among those that were dropped, where it has its requests' ids.
    flags.retain(|flag| dropped.is_empty() || !flag.finding.request_ids.is_empty());
    let marks = |flag: &Flag| {
        Vec::from_iter(flag.finding.request_ids.iter().map(|id| (flag.finding.rule, *id)))
    };
    let found_again = HashSet::<_>::from_iter(flags.iter().flat_map(marks));
    dropped.retain(|flag| !marks(flag).iter().any(|mark| found_again.contains(mark)));
    flags.splice(..0, dropped);
    findings::sort(&mut flags);

    let mut summary = Summary::new(verdict.result, verdict.notes);
    flags.iter().for_each(|flag| summary.count(flag));
    let shorten = |mut flag: Flag| {
        let all = flag.finding.request_ids.clone();
        if all.len() > 2 * REQUESTS_AT_EACH_END {
            flag.finding.request_ids.drain(REQUESTS_AT_EACH_END..all.len() - REQUESTS_AT_EACH_END);
        }
        (flag, all)
    };
    NewVerdict {
        summary,
        last_request_id: evidence.request_span().unwrap_or_default().1,
        findings: flags.into_iter().map(shorten).collect(),
        took: started.elapsed(),
    }
}
