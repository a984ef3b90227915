//! Plays a scenario: runs the command, and ends each fault once the client has met it.
//!
//! Ending a fault early would let a broken client through, and ending it late would wear out a
//! correct client's retries. So the runner watches the journal, and uses a timer only for a client
//! that has gone quiet.

use std::time::Duration;

use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;
use umavez_evidence::{Evidence, FaultKind, Request, Standing, Told};
use uuid::Uuid;

use crate::account::Account;
use crate::command::{Invocation, Run, proxy_exceptions};
use crate::{ControlError, Plan, Scenario};

const POLL: Duration = Duration::from_millis(20);

/// A client that neither retries nor exits may be waiting for a webhook.
const QUIET_CLIENT: Duration = Duration::from_secs(10);

/// A lookup does not show a request in flight, so the client gets a little time to act on it.
const AFTER_A_LOOKUP: Duration = Duration::from_millis(1500);
const LOOKUPS_ENOUGH: usize = 3;

/// A client that starts over after a few polls must get to do so.
const UNDECIDED_FOR: Duration = Duration::from_secs(3);
const UNDECIDED_ANSWERS_ENOUGH: usize = 8;

/// A second click may be waiting for the first one's lock. It gets this, beyond the time that it
/// may take to start while other trials run.
const SECOND_CLICK: Duration = Duration::from_secs(2);
const SLOWDOWN: u32 = 4;

/// Payouts and refunds settle a second after they are accepted.
const SETTLEMENT_SECONDS: u32 = 2;

const LONGEST_DRAIN: Duration = Duration::from_secs(30);

/// What happened in one trial.
#[derive(Default)]
pub struct Record {
    pub evidence: Evidence,
    pub runs: Vec<Run>,
    /// How many requests had come when the second run began.
    pub second_run_from: Option<usize>,
    pub fault_fired: bool,
}

pub struct ScenarioRunner<'a> {
    pub plan: &'a Plan,
    pub account: &'a Account<'a>,
    pub stop: &'a CancellationToken,
    /// How long the clean run took.
    pub usual_time: Duration,
}

impl ScenarioRunner<'_> {
    pub async fn play(&self, scenario: Scenario) -> Result<Record, ControlError> {
        let order = Uuid::new_v4();
        let mut second_run_from = None;
        let runs = match scenario {
            Scenario::InFlight => vec![alongside(self.run(order), self.release_once_met()).await?],
            Scenario::GatewayCrash => {
                vec![alongside(self.run(order), self.end_lease_once_met()).await?]
            }
            Scenario::Undecided => vec![alongside(self.run(order), self.approve_once_met()).await?],
            Scenario::ClientKilled => self.kill_and_run_again(order, &mut second_run_from).await?,
            Scenario::DoubleClick => self.click_twice(order, &mut second_run_from).await?,
            Scenario::TwoOrders => {
                let first = self.run(order).await;
                second_run_from = Some(self.account.evidence().await?.requests.len());
                vec![first, self.run(Uuid::new_v4()).await]
            }
            _ => vec![self.run(order).await],
        };
        if self.stop.is_cancelled() {
            return Ok(Record::default());
        }
        let evidence = self.drain().await?;
        Ok(Record { evidence, runs, second_run_from, fault_fired: self.account.fired(0).await? })
    }

    async fn run(&self, order: Uuid) -> Run {
        self.invocation(order).run(&CancellationToken::new()).await
    }

    fn invocation(&self, order: Uuid) -> Invocation<'_> {
        let mut environment = vec![
            ("UMAVEZ_URL", self.plan.client_url.clone()),
            ("UMAVEZ_BASE_URL", format!("{}{}", self.plan.client_url, self.plan.profile.prefix)),
            ("UMAVEZ_API_KEY", self.account.api_key.clone()),
            ("UMAVEZ_ORDER_ID", order.to_string()),
        ];
        environment.extend(
            self.account.webhook_secret.clone().map(|secret| ("UMAVEZ_WEBHOOK_SECRET", secret)),
        );
        environment.extend(proxy_exceptions(&self.plan.client_url));
        Invocation {
            words: &self.plan.command,
            environment,
            timeout: self.plan.timeout,
            stop: self.stop,
        }
    }

    async fn kill_and_run_again(
        &self,
        order: Uuid,
        mark: &mut Option<usize>,
    ) -> Result<Vec<Run>, ControlError> {
        let kill = CancellationToken::new();
        let kill_after_the_commit = async {
            self.fault_fires().await?;
            kill.cancel();
            Ok(())
        };
        let first = alongside(self.invocation(order).run(&kill), kill_after_the_commit).await?;
        if !self.account.fired(0).await? {
            return Ok(vec![first]);
        }
        *mark = Some(self.finish_held_requests().await?.requests.len());
        Ok(vec![first, self.run(order).await])
    }

    /// The first run is held inside the gateway until the second has caught up with it.
    async fn click_twice(
        &self,
        order: Uuid,
        mark: &mut Option<usize>,
    ) -> Result<Vec<Run>, ControlError> {
        let mut first = std::pin::pin!(self.run(order));
        tokio::select! {
            run = &mut first => return Ok(vec![run]),
            fired = self.fault_fires() => fired?,
        }
        *mark = Some(self.account.evidence().await?.requests.len());
        let second = async {
            let patience = (self.usual_time * SLOWDOWN + SECOND_CLICK).min(self.plan.timeout / 2);
            let release = async {
                self.watch(
                    patience,
                    |held, since| since.iter().any(|request| meets(held, request)),
                    None,
                )
                .await?;
                self.account.release().await
            };
            let run = alongside(self.run(order), release).await?;
            self.account.release().await.map(|()| run)
        };
        let (first, second) = tokio::try_join!(async { Ok(first.await) }, second)?;
        Ok(vec![first, second])
    }

    async fn release_once_met(&self) -> Result<(), ControlError> {
        self.key_met_in_flight().await?;
        self.account.release().await
    }

    async fn end_lease_once_met(&self) -> Result<(), ControlError> {
        let evidence = self.key_met_in_flight().await?;
        self.account.advance(evidence.lease_seconds + 1).await
    }

    async fn key_met_in_flight(&self) -> Result<Evidence, ControlError> {
        self.fault_fires().await?;
        let met = |held: &Request, since: &[&Request]| {
            since.iter().any(|request| meets(held, request))
                || since.iter().filter(|request| request.method == "GET").count() >= LOOKUPS_ENOUGH
        };
        self.watch(QUIET_CLIENT.min(self.plan.timeout / 2), met, Some(AFTER_A_LOOKUP)).await
    }

    async fn approve_once_met(&self) -> Result<(), ControlError> {
        self.fault_fires().await?;
        let met = |_: &Request, since: &[&Request]| since.len() >= UNDECIDED_ANSWERS_ENOUGH;
        self.watch(UNDECIDED_FOR.min(self.plan.timeout / 2), met, None).await?;
        // The fault may fire before the operation is committed.
        self.approve_undecided(&self.finish_held_requests().await?).await
    }

    async fn fault_fires(&self) -> Result<(), ControlError> {
        while !self.account.fired(10).await? {}
        Ok(())
    }

    /// Waits until `met` accepts the request that the fault hit and those answered since, or until
    /// patience runs out. The first of those may cut the patience that is left to `once_stirred`.
    async fn watch(
        &self,
        patience: Duration,
        met: impl Fn(&Request, &[&Request]) -> bool,
        once_stirred: Option<Duration>,
    ) -> Result<Evidence, ControlError> {
        let mut deadline = Instant::now() + patience;
        loop {
            let evidence = self.account.evidence().await?;
            let mut from_the_fault =
                evidence.requests.iter().skip_while(|request| request.faults.is_empty());
            if let Some(hit) = from_the_fault.next() {
                let since: Vec<_> =
                    from_the_fault.filter(|request| request.answered_at.is_some()).collect();
                if met(hit, &since) {
                    return Ok(evidence);
                }
                if let Some(shorter) = once_stirred.filter(|_| !since.is_empty()) {
                    deadline = deadline.min(Instant::now() + shorter);
                }
            }
            if Instant::now() >= deadline {
                return Ok(evidence);
            }
            sleep(POLL).await;
        }
    }

    async fn finish_held_requests(&self) -> Result<Evidence, ControlError> {
        let deadline = Instant::now() + LONGEST_DRAIN;
        loop {
            let evidence = self.account.evidence().await?;
            if evidence.requests.iter().all(|request| request.answered_at.is_some())
                || Instant::now() >= deadline
            {
                return Ok(evidence);
            }
            self.account.release().await?;
            sleep(POLL).await;
        }
    }

    async fn approve_undecided(&self, evidence: &Evidence) -> Result<(), ControlError> {
        for operation in &evidence.operations {
            if operation.standing == Standing::Undecided && !operation.routine {
                self.account.approve(operation.id).await?;
            }
        }
        Ok(())
    }

    /// Lets everything that the command started come to its end, webhooks included.
    async fn drain(&self) -> Result<Evidence, ControlError> {
        let evidence = self.finish_held_requests().await?;
        self.approve_undecided(&evidence).await?;
        let crashed = evidence.requests.iter().any(|request| request.was_hit_by(FaultKind::Crash));
        self.account
            .advance(if crashed { evidence.lease_seconds } else { 0 } + SETTLEMENT_SECONDS)
            .await?;
        self.account.evidence().await
    }
}

/// Whether the client, with this request, ran into the held one or went around it.
fn meets(held: &Request, request: &Request) -> bool {
    request.told == Some(Told::Undecided)
        || request.purchase.is_some() && request.route == held.route
}

/// Waits for the run, and does the work meanwhile. Work that outlasts the run is dropped.
async fn alongside(
    run: impl Future<Output = Run>,
    work: impl Future<Output = Result<(), ControlError>>,
) -> Result<Run, ControlError> {
    let mut run = std::pin::pin!(run);
    tokio::select! {
        run = &mut run => Ok(run),
        done = work => {
            done?;
            Ok(run.await)
        }
    }
}
