//! Bringing a run to its end: playing the payer, and deciding whatever is still open.

use std::time::Duration;

use umavez_evidence::{Operation, Standing};

use super::ScenarioRunner;
use super::steps::{SETTLEMENT, TIME_TO_SAVE};
use crate::record::Position;
use crate::{ControlError, StepKind};

/// How long the gateway may take over what it was told to let go of or to settle.
const LONGEST_DRAIN: Duration = Duration::from_secs(30);

/// An application whose requests never stop is given up on after this many.
const MAX_MONEY_REQUESTS: usize = 100;

impl ScenarioRunner<'_> {
    /// Whether the client has nothing more to do unless something happens to it.
    pub(super) fn is_idle(&self) -> bool {
        // These steps last until the client stops asking, so here even a repeated poll counts.
        let is_asked_about = |kind| matches!(kind, StepKind::LateApproval | StepKind::LateDecline);
        match self.armed.iter().any(|armed| armed.is_open() && is_asked_about(armed.step.kind)) {
            true => self.has_stopped_asking(),
            false => self.is_at_rest(self.watch.unchanged_for()),
        }
    }

    pub(super) fn has_stopped_asking(&self) -> bool {
        self.is_at_rest(self.watch.silent_for())
    }

    fn is_at_rest(&self, quiet_for: Duration) -> bool {
        self.commands.is_empty()
            && self.outbox.sending.is_empty()
            && (quiet_for >= self.plan.settle || self.never_stops())
    }

    fn never_stops(&self) -> bool {
        let requests = &self.watch.evidence.requests[self.run.first_request..];
        requests.iter().filter(|request| request.method != "GET").count() > MAX_MONEY_REQUESTS
    }

    /// Ends one thing that an idle client has left open. Returns false when there is none.
    pub(super) async fn end_what_is_open(&mut self) -> Result<bool, ControlError> {
        if self.never_stops() && self.plan.has_background() {
            let problem = "The application did not stop sending requests for this order, so it could not be judged.";
            self.record.problem = Some(problem.to_owned());
            return Ok(false);
        }
        // An outage ends with the run, since the client has given up.
        if let Some(index) =
            self.armed.iter().position(|armed| armed.is_open() && !armed.step.kind.is_outage())
        {
            let armed = &self.armed[index];
            let has_more_to_do = match armed.step.kind {
                StepKind::WebhookForged | StepKind::ReloadWhileOpen => armed.acted_at.is_none(),
                // A worker that is waiting for its answer is quiet, but has not given up.
                StepKind::RequestSlow => self.plan.has_background() && !self.run.was_killed,
                _ => false,
            };
            if !has_more_to_do {
                self.end_step(index).await?;
            }
            return Ok(true);
        }
        if self.watch.unchanged_for() >= self.plan.settle + LONGEST_DRAIN {
            return Ok(false);
        }
        let evidence = &self.watch.evidence;
        if self.watch.has_open_request() {
            return Ok(true);
        }
        let undecided = evidence
            .operations
            .iter()
            .find(|each| each.moves_money() && each.standing == Standing::Undecided);
        match undecided.cloned() {
            Some(operation) if operation.routine => self.account.advance(SETTLEMENT).await?,
            Some(operation) => self.settle_operation(&operation, "succeeded").await?,
            None => {
                return Ok(self.expire_payments().await?
                    || !self.payable().is_empty()
                    || self.finish_webhooks());
            }
        }
        Ok(true)
    }

    pub(super) async fn play_payer(&mut self) -> Result<(), ControlError> {
        if self.watch.unchanged_for() >= TIME_TO_SAVE {
            for operation in self.payable() {
                // A shop that already calls the order paid has been wrong, whatever happens next.
                self.read_state().await?;
                self.settle_operation(&operation, "succeeded").await?;
            }
        }
        Ok(())
    }

    /// What the payer is about to pay. They can pay only a code that has reached the shop.
    fn payable(&self) -> Vec<Operation> {
        let run = self.run_number();
        let keeps_open = |kind| matches!(kind, StepKind::WebhookForged | StepKind::ReloadWhileOpen);
        if self.plan.state.is_none()
            || self.run.lost_a_command()
            || self.armed.iter().any(|armed| armed.is_open() && keeps_open(armed.step.kind))
            || self.sequence.in_run(run).any(|step| step.kind == StepKind::PaymentExpired)
        {
            return Vec::new();
        }
        let operations = self.watch.evidence.operations.iter();
        operations
            .filter(|each| each.awaits_payer && self.watch.was_shown(each.id))
            .cloned()
            .collect()
    }

    async fn expire_payments(&mut self) -> Result<bool, ControlError> {
        let run = self.run_number();
        let step = self
            .sequence
            .0
            .iter()
            .position(|step| step.run == run && step.kind == StepKind::PaymentExpired);
        let open = Vec::from_iter(
            self.watch.evidence.operations.iter().filter(|each| each.awaits_payer).cloned(),
        );
        let Some(step) =
            step.filter(|&step| !open.is_empty() && self.record.steps[step].position.is_none())
        else {
            return Ok(false);
        };
        for operation in open {
            self.settle_operation(&operation, "expired").await?;
        }
        self.record.steps[step].position = Some(Position::after_run(run));
        Ok(true)
    }

    pub(super) async fn settle_operation(
        &mut self,
        operation: &Operation,
        outcome: &str,
    ) -> Result<(), ControlError> {
        self.account.settle(operation.id, outcome).await?;
        let what = match (outcome, operation.awaits_payer) {
            ("succeeded", true) => "is paid by the payer",
            ("succeeded", false) => "is approved",
            ("expired", _) => "expires",
            _ => "fails",
        };
        self.note(format!("the {} {what}", operation.noun));
        self.look().await
    }
}
