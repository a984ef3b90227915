//! What the runner does for each step once its fault has hit.

use std::time::Duration;

use tokio::time::Instant;
use umavez_evidence::{Decision, Operation, Request, Standing, Told};

use super::ScenarioRunner;
use super::armed::ArmedStep;
use crate::{ControlError, StepKind};

/// A client that neither retries nor exits may be waiting for a webhook.
const SILENT_CLIENT: Duration = Duration::from_secs(10);

/// A lookup does not show a request in flight, so the client gets a little time to act on it.
const AFTER_A_LOOKUP: Duration = Duration::from_millis(1500);
const LOOKUPS_ENOUGH: usize = 3;

/// A client that starts over after a few polls must get to do so.
const UNDECIDED_FOR: Duration = Duration::from_secs(3);
const UNDECIDED_ANSWERS_ENOUGH: usize = 8;

/// A second click, or an early webhook, may be waiting for a lock that the first request's caller holds.
const BEHIND_A_LOCK: Duration = Duration::from_secs(2);
/// How much slower than the first the second click may start, while other trials run.
const SLOWDOWN: u32 = 4;

/// A command that only queues the order gets this long to exit before its worker is killed.
const TIME_TO_QUEUE: Duration = Duration::from_secs(1);

/// How long the evidence must stand still before the client is taken to have saved what it was told.
pub const TIME_TO_SAVE: Duration = Duration::from_millis(700);

/// Payouts and refunds settle a second after they are accepted.
pub const SETTLEMENT: Duration = Duration::from_secs(2);

impl ScenarioRunner<'_> {
    pub(super) async fn advance_steps(&mut self) -> Result<(), ControlError> {
        self.find_hits();
        for index in 0..self.armed.len() {
            if self.armed[index].is_open() {
                self.begin_step(index).await?;
                if self.has_run_its_course(&self.armed[index]) {
                    self.end_step(index).await?;
                }
            }
        }
        Ok(())
    }

    /// Some steps do something more while their request is held or their operation is open.
    async fn begin_step(&mut self, index: usize) -> Result<(), ControlError> {
        let armed = &self.armed[index];
        let made = self.made_by(armed);
        match armed.step.kind {
            _ if armed.acted_at.is_some() => return Ok(()),
            StepKind::DoubleClick => self.click_again(),
            StepKind::ReloadWhileOpen => {
                // A command that polls until the decision never exits, so the second one joins it.
                let is_polling = self.watch.unchanged_for() >= UNDECIDED_FOR
                    && !self.commands.is_empty()
                    && made.iter().any(|each| self.watch.was_shown(each.id));
                if !(self.is_idle() || is_polling) || self.release_late_events() {
                    return Ok(());
                }
                self.read_state().await?;
                self.click_again();
            }
            // Whatever would cause the event later causes it now.
            StepKind::WebhookEarly => {
                for operation in
                    made.iter().filter(|each| each.awaits_payer && self.plan.state.is_some())
                {
                    self.settle_operation(operation, "succeeded").await?;
                }
                if made.iter().any(|each| each.routine) {
                    self.account.advance(SETTLEMENT).await?;
                }
                self.look().await?;
                self.collect_events().await?;
                if !self.outbox.has_unsent() {
                    self.record.steps[self.armed[index].index].position = None;
                }
            }
            StepKind::WebhookForged if self.watch.unchanged_for() >= TIME_TO_SAVE => {
                made.iter().for_each(|operation| self.send_forgery(operation.id));
            }
            _ => return Ok(()),
        }
        self.armed[index].acted_at = Some(Instant::now());
        Ok(())
    }

    fn click_again(&mut self) {
        self.commands.spawn(self.client.place_order());
        self.note("the command starts a second time".to_owned());
        self.watch.restart();
    }

    /// Ending a step early would let a broken client through, and ending it late would wear out a
    /// correct client's retries.
    fn has_run_its_course(&self, armed: &ArmedStep) -> bool {
        let Some(((held, later), hit)) = self.hit_and_later(armed).zip(armed.hit) else {
            return false;
        };
        let answered = || later.iter().filter(|request| request.answered_at.is_some());
        let has_met_it = answered().any(|request| meets(held, request));
        let (age, patience) = (hit.seen_at.elapsed(), self.plan.patience);
        // A busy machine slows the client's retries too, so it gets up to twice as long to give up.
        let is_past_cap = age >= patience + (self.watch.lag - hit.lag_before).min(patience);
        let has_come_back = || {
            has_met_it
                || answered().filter(|request| request.method == "GET").count() >= LOOKUPS_ENOUGH
                || answered().next().is_some_and(|first| first.method == "GET")
                    && self.watch.silent_for() >= AFTER_A_LOOKUP
        };
        // The first command of this run shows how slow the machine is now.
        let usual = self.baseline.map_or(Duration::ZERO, |baseline| baseline.took);
        let time_to_click = usual.max(hit.seen_at - self.run_began_at) * SLOWDOWN + BEHIND_A_LOCK;
        match armed.step.kind {
            StepKind::InFlight | StepKind::GatewayCrash => {
                has_come_back() || age >= SILENT_CLIENT.min(patience)
            }
            StepKind::RequestSlow => has_come_back() || age >= patience,
            StepKind::Undecided => {
                answered().count() >= UNDECIDED_ANSWERS_ENOUGH || age >= UNDECIDED_FOR.min(patience)
            }
            StepKind::DoubleClick => {
                // Behind a queue the second command exits at once, and its job may still be on its way.
                let second_is_done = !self.run.commands.is_empty() && !self.plan.has_background();
                has_met_it || second_is_done || age >= time_to_click.min(patience)
            }
            StepKind::ReloadWhileOpen => match armed.acted_at {
                Some(since) => {
                    let is_polling =
                        !self.commands.is_empty() && self.watch.unchanged_for() >= time_to_click;
                    is_polling || since.elapsed() >= patience
                }
                None => age >= 2 * patience,
            },
            StepKind::WebhookEarly => {
                let all_sent = !self.outbox.has_unsent() && self.outbox.sending.is_empty();
                all_sent || armed.acted_at.is_some_and(|since| since.elapsed() >= BEHIND_A_LOCK)
            }
            StepKind::LateApproval | StepKind::LateDecline | StepKind::WebhookForged => is_past_cap,
            kind if kind.is_outage() => is_past_cap,
            kind if kind.kills() => {
                !self.plan.has_background() || self.commands.is_empty() || age >= TIME_TO_QUEUE
            }
            // The other faults end by themselves.
            _ => true,
        }
    }

    pub(super) async fn end_step(&mut self, index: usize) -> Result<(), ControlError> {
        self.armed[index].has_ended = true;
        let (kind, faults) = (self.armed[index].step.kind, self.armed[index].faults.clone());
        match kind {
            StepKind::ClientKilled | StepKind::KilledAtRequest => {
                self.run.was_killed = true;
                // The client must be gone before its request is let go.
                let hit = self.armed[index].hit.expect("an open step has hit a request");
                self.kill_client_at(hit.request_id).await?;
                self.account.release(faults[0]).await?;
                self.restart_application().await;
            }
            StepKind::InFlight
            | StepKind::RequestSlow
            | StepKind::DoubleClick
            | StepKind::WebhookEarly => {
                self.account.release(faults[0]).await?;
            }
            StepKind::GatewayCrash => {
                let lease = u64::from(self.watch.evidence.lease_seconds);
                self.account.advance(Duration::from_secs(lease + 1)).await?;
                self.note("the key's lease ends".to_owned());
                // Some gateways have now finished the abandoned request by themselves.
                self.look().await?;
            }
            StepKind::Undecided
            | StepKind::LateApproval
            | StepKind::LateDecline
            | StepKind::ReloadWhileOpen
            | StepKind::WebhookForged => {
                let was_cut_short = match kind {
                    StepKind::LateApproval | StepKind::LateDecline => !self.has_stopped_asking(),
                    StepKind::Undecided => false,
                    _ => self.armed[index].acted_at.is_none(),
                };
                self.record.steps[self.armed[index].index].outlasted |= was_cut_short;
                let fails = matches!(kind, StepKind::LateDecline | StepKind::WebhookForged);
                if fails {
                    // A later event may put the status right, but by then the goods have gone.
                    self.read_state().await?;
                }
                for operation in self.made_by(&self.armed[index]) {
                    self.settle_operation(&operation, if fails { "failed" } else { "succeeded" })
                        .await?;
                }
            }
            kind if kind.is_outage() => {
                for fault in std::mem::take(&mut self.armed[index].faults) {
                    self.account.disarm(fault).await?;
                }
            }
            _ => return Ok(()),
        }
        self.watch.restart();
        Ok(())
    }

    /// The operations that the step's request made and that are still open.
    pub(super) fn made_by(&self, armed: &ArmedStep) -> Vec<Operation> {
        let is_open = |each: &&Operation| each.standing == Standing::Undecided || each.awaits_payer;
        let made = self.watch.evidence.operations.iter().filter(|each| {
            each.moves_money() && armed.hit.is_some_and(|hit| hit.request_id == each.request_id)
        });
        made.filter(is_open).cloned().collect()
    }
}

/// Whether the client, with this request, ran into the held one or went around it.
fn meets(held: &Request, request: &Request) -> bool {
    request.told == Some(Told::Undecided)
        || request.purchase.is_some()
            && request.route == held.route
            && request.decision != Decision::Refused
}
