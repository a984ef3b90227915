//! Faults on demand: which requests they match, and waiting for or on them.

use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
pub use umavez_evidence::Point;
use umavez_postgres::Hit;
use uuid::Uuid;

use crate::admission::Activity;
use crate::{
    Account, Cause, Failure, Fault, FaultHolds, FaultKind, FaultPlan, Gateway, JournalEntry, Page,
    Paging, RequestHold,
};

const MAX_ARMED_FAULTS: usize = 100;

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
        Some(pattern) => {
            // A parameter that holds a slash is several segments of the path, and one of the route.
            let mut paths = request.route.iter().chain([&request.path]);
            plan.method == request.method && paths.any(|path| matches_path(pattern, path))
        }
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
            .watch_fault(account, id, &[id, account.id], Instant::now() + wait, |fault| {
                fault.fired >= fired
            })
            .await?;
        fault.ok_or_else(|| Failure::not_found("fault"))
    }

    pub async fn release_fault(&self, account: &Account, id: Uuid) -> Result<Fault, Failure> {
        self.store.release_fault(account, id, i32::MAX, false).await?;
        self.job_due.notify_one();
        self.fault(account, id, 0, Duration::ZERO).await
    }

    /// Lets go of what it holds from its hits up to `last_hit`, and fails if that is nothing.
    pub async fn release_hits(
        &self,
        account: &Account,
        id: Uuid,
        last_hit: i32,
    ) -> Result<(), Failure> {
        let fault = self.fault(account, id, 0, Duration::ZERO).await?;
        let holds = self.holds_of_faults(account, &[id]).await?.pop();
        let oldest_held = if fault.plan.kind == FaultKind::WebhookHold {
            (fault.released < fault.fired).then_some(fault.released + 1)
        } else {
            holds.and_then(|holds| holds.oldest_hit)
        };
        if oldest_held.is_none_or(|hit| hit > last_hit) {
            return Err(
                Cause::Conflict.because("that wait had already ended, so nothing was released")
            );
        }
        self.store.release_fault(account, id, last_hit, false).await?;
        self.job_due.notify_one();
        Ok(())
    }

    pub async fn holds_of_faults(
        &self,
        account: &Account,
        ids: &[Uuid],
    ) -> Result<Vec<FaultHolds>, Failure> {
        Ok(self.store.holds_of_faults(account.id, ids).await?)
    }

    /// What became of the waits of those of these requests that a fault made wait.
    pub async fn holds_of_requests(
        &self,
        account: &Account,
        requests: &[JournalEntry],
    ) -> Result<Vec<RequestHold>, Failure> {
        let held = requests.iter().filter(|entry| entry.faults.iter().any(|kind| kind.waits()));
        match &Vec::from_iter(held.map(|entry| entry.id))[..] {
            [] => Ok(Vec::new()),
            ids => Ok(self.store.holds_of_requests(account.id, ids).await?),
        }
    }

    /// Also lets go of what it holds.
    pub async fn remove_fault(&self, account: &Account, id: Uuid) -> Result<(), Failure> {
        let found = self.store.release_fault(account, id, i32::MAX, true).await?;
        self.job_due.notify_one();
        found.then_some(()).ok_or_else(|| Failure::not_found("fault"))
    }

    /// Waits, with no database connection, until the hit is released or its time is up. A request
    /// that holds its key goes on waiting after its client has left, and any other stops then.
    pub(crate) async fn wait_for_release(
        &self,
        account: &Account,
        hit: &Hit,
        connection: &CancellationToken,
    ) -> Result<(), Failure> {
        let (deadline, signals) = (Instant::now() + hit.wait(), [account.id]);
        let is_released = |fault: &Fault| fault.released >= hit.number;
        let watch = || self.watch_fault(account, hit.fault_id, &signals, deadline, is_released);
        // Only the console reads the notes made here, so the request goes on if one is lost.
        let fault = match connection.run_until_cancelled(watch()).await {
            Some(fault) => fault?,
            None => {
                let ends = Point::of(hit.plan.kind) != Point::Hold;
                let _ = self.store.note_client_left(account.id, hit, ends).await;
                if ends { None } else { watch().await? }
            }
        };
        if fault.is_some_and(|fault| !is_released(&fault)) && Instant::now() >= deadline {
            let _ = self.store.note_timed_out(account.id, hit).await;
        }
        Ok(())
    }

    async fn watch_fault(
        &self,
        account: &Account,
        id: Uuid,
        signals: &[Uuid],
        deadline: Instant,
        done: impl Fn(&Fault) -> bool,
    ) -> Result<Option<Fault>, Failure> {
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
