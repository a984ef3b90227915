//! Faults on demand: which requests they match, and waiting for or on them.

use std::time::Duration;

pub use umavez_evidence::Point;
use umavez_postgres::Hit;
use uuid::Uuid;

use crate::admission::Activity;
use crate::{
    Account, Cause, Failure, Fault, FaultKind, FaultPlan, Gateway, JournalEntry, Page, Paging,
};

pub const MAX_ARMED_FAULTS: usize = 100;
const DEFAULT_WAIT_MS: u32 = 20_000;

/// The armed faults of this point that `matches` accepts. Nearly always there are none, and the
/// request then pays nothing for the point.
pub(crate) fn armed_at(
    account: &Account,
    point: Point,
    matches: impl Fn(&FaultPlan) -> bool,
) -> Vec<Uuid> {
    let armed = account
        .armed
        .iter()
        .filter(|fault| Point::of(fault.plan.kind) == point && matches(&fault.plan));
    armed.map(|fault| fault.id).collect()
}

pub(crate) fn matches_request(plan: &FaultPlan, request: &JournalEntry) -> bool {
    match &plan.path {
        Some(pattern) => plan.method == request.method && matches_path(pattern, &request.path),
        None if plan.method == "GET" => request.method == "GET",
        // A profile may move money with any method.
        None => request.moves_money,
    }
}

/// `*` stands for one segment.
pub(crate) fn matches_path(pattern: &str, path: &str) -> bool {
    let (wanted, given) = (pattern.split('/'), path.split('/'));
    wanted.clone().count() == given.clone().count()
        && wanted.zip(given).all(|(a, b)| a == "*" || a == b)
}

impl Gateway {
    pub async fn arm_fault(
        &self,
        account: &Account,
        plan: &FaultPlan,
        skip: i32,
        times: i32,
    ) -> Result<Fault, Failure> {
        use FaultKind::{ErrorAfterCommit, ProxyReject, Reject};

        if plan.event.is_some() && !Point::of(plan.kind).is_on_events() {
            return Err(Cause::Invalid.because("event is only for the webhook kinds"));
        }
        if plan.status.is_some() && !matches!(plan.kind, Reject | ProxyReject | ErrorAfterCommit) {
            return Err(Cause::Invalid
                .because("status is only for reject, proxy_reject and error_after_commit"));
        }
        if plan.wait_ms.is_some() && !plan.kind.waits() && plan.kind != FaultKind::ForgeEvent {
            return Err(Cause::Invalid.because(
                "ms is only for stall_request, hold, drop_in_flight, delay_response and forge_event",
            ));
        }
        if account.armed.len() >= MAX_ARMED_FAULTS {
            return Err(Cause::Conflict
                .because(format!("an account has at most {MAX_ARMED_FAULTS} faults armed")));
        }
        Ok(self.store.arm_fault(account, plan, skip, times).await?)
    }

    pub async fn faults(&self, account: &Account, paging: Paging) -> Result<Page<Fault>, Failure> {
        Ok(self.store.faults(account.id, paging).await?)
    }

    /// The fault, as soon as it has fired this many times or else when the wait ends.
    pub async fn fault(
        &self,
        account: &Account,
        id: Uuid,
        fired: i32,
        wait: Duration,
    ) -> Result<Fault, Failure> {
        let admit = || self.admission.begin(account.id, Activity::FaultWait);
        let _ticket = (!wait.is_zero()).then(admit).transpose()?;
        let fault = self
            .watch_fault(account, id, &[id, account.id], wait, |fault| fault.fired >= fired)
            .await?;
        fault.ok_or_else(|| Failure::not_found("fault"))
    }

    pub async fn release_fault(&self, account: &Account, id: Uuid) -> Result<Fault, Failure> {
        self.store.release_fault(account, id, false).await?;
        self.job_due.notify_one();
        self.fault(account, id, 0, Duration::ZERO).await
    }

    /// Also lets go of what it holds.
    pub async fn remove_fault(&self, account: &Account, id: Uuid) -> Result<(), Failure> {
        let found = self.store.release_fault(account, id, true).await?;
        self.job_due.notify_one();
        found.then_some(()).ok_or_else(|| Failure::not_found("fault"))
    }

    /// Waits, with no database connection, until the hit is released or its time is up.
    pub(crate) async fn wait_for_release(
        &self,
        account: &Account,
        hit: &Hit,
    ) -> Result<(), Failure> {
        let wait = Duration::from_millis(hit.plan.wait_ms.unwrap_or(DEFAULT_WAIT_MS).into());
        let released = |fault: &Fault| fault.released >= hit.number;
        self.watch_fault(account, hit.fault_id, &[account.id], wait, released).await.map(drop)
    }

    async fn watch_fault(
        &self,
        account: &Account,
        id: Uuid,
        signals: &[Uuid],
        wait: Duration,
        done: impl Fn(&Fault) -> bool,
    ) -> Result<Option<Fault>, Failure> {
        let deadline = tokio::time::Instant::now() + wait;
        let mut subscription = self.signals.subscribe();
        loop {
            let fault = self.store.fault(account.id, id).await?;
            if fault.as_ref().is_none_or(&done) {
                return Ok(fault);
            }
            let changed = tokio::time::timeout_at(deadline, subscription.changed(signals));
            if !matches!(self.stopping.run_until_cancelled(changed).await, Some(Ok(()))) {
                return Ok(fault);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::matches_path;

    #[test]
    fn a_star_is_exactly_one_segment() {
        assert!(matches_path("/v1/charges/*/pay", "/v1/charges/abc/pay"));
        assert!(!matches_path("/v1/charges/*", "/v1/charges/abc/pay"));
        assert!(!matches_path("/v1/charges", "/v1/charges/abc"));
        assert!(!matches_path("/v1/charges/*", "/v1/charges"));
    }
}
