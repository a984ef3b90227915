//! Plays one sequence: runs the client, and ends each fault once the client has met it.
//!
//! A trial is one or more runs for one order. Before each run, its steps' faults are armed, each
//! told how many requests to skip, so the gateway hits the same request however busy the machine
//! is. During the run one loop reads the evidence and acts on what it shows: it releases a held
//! request, kills the client, plays the payer, or delivers a webhook. A timer ends a wait only for a
//! client that has gone silent, or that outlasts the cap.

mod armed;
mod crash;
mod ending;
mod steps;
mod watch;
mod webhooks;

use std::time::Duration;

use futures_util::future::LocalBoxFuture;
use tokio::sync::OwnedSemaphorePermit;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use crate::account::Account;
use crate::client::{Client, OrderStatus, ShopState};
use crate::judgement::{self, Baseline};
use crate::process::{Ending, Exit};
use crate::record::{CommandRecord, Note, Position, Record, Run, StateRecord};
use crate::sequence::Sequence;
use crate::step::Target;
use crate::{ControlError, Plan, StepKind};
use armed::ArmedStep;
use watch::Watch;
use webhooks::Outbox;

pub struct ScenarioRunner<'a> {
    plan: &'a Plan,
    sequence: &'a Sequence,
    /// The clean run has none.
    baseline: Option<&'a Baseline>,
    account: &'a Account,
    client: Client<'a>,
    stop: &'a CancellationToken,
    /// Held while the client starts up, which is when it needs the processor most.
    starting: Option<OwnedSemaphorePermit>,
    record: Record,
    run: Run,
    run_began_at: Instant,
    watch: Watch,
    armed: Vec<ArmedStep<'a>>,
    commands: JoinSet<Exit>,
    outbox: Outbox,
}

impl<'a> ScenarioRunner<'a> {
    pub fn new(
        plan: &'a Plan,
        sequence: &'a Sequence,
        baseline: Option<&'a Baseline>,
        account: &'a Account,
        client: Client<'a>,
        stop: &'a CancellationToken,
    ) -> Self {
        Self {
            plan,
            sequence,
            baseline,
            account,
            client,
            stop,
            starting: None,
            record: Record {
                steps: vec![Default::default(); sequence.0.len()],
                ..Record::default()
            },
            run: Run::default(),
            run_began_at: Instant::now(),
            watch: Watch::new(baseline.is_some_and(|baseline| baseline.confirms_plans)),
            armed: Vec::new(),
            commands: JoinSet::new(),
            outbox: Outbox::default(),
        }
    }

    /// However it ends, the client has ended and the faults are gone.
    ///
    /// The future is boxed so that the runner is compiled once, here, and not into each caller.
    pub fn play(
        mut self,
        starting: Option<OwnedSemaphorePermit>,
    ) -> LocalBoxFuture<'a, Result<Record, ControlError>> {
        self.starting = starting;
        Box::pin(async move {
            let played = self.play_runs().await;
            self.client.stop_application().await;
            while self.commands.join_next().await.is_some() {}
            let disarmed = async {
                self.disarm_steps().await?;
                self.close_outbox().await
            };
            played.and(disarmed.await)?;
            Ok(Record { application_output: self.client.application_output, ..self.record })
        })
    }

    async fn play_runs(&mut self) -> Result<(), ControlError> {
        self.open_outbox().await?;
        loop {
            self.run.first_request = self.watch.evidence.requests.len();
            self.arm_steps().await?;
            if let Err(problem) = self.client.start_application().await {
                self.record.problem = Some(problem);
                return Ok(());
            }
            self.run_began_at = Instant::now();
            self.commands.spawn(self.client.place_order());
            self.watch.restart();
            self.follow_run().await?;
            if self.stop.is_cancelled() {
                return Ok(());
            }
            self.disarm_steps().await?;
            self.read_state().await?;
            self.run.evidence = self.watch.evidence.clone();
            let again = self.between_runs().await?;
            self.record.runs.push(std::mem::take(&mut self.run));
            if !again {
                return Ok(());
            }
            self.note(format!("run {} starts", self.run_number()));
        }
    }

    /// Returns once the commands have ended, nothing is left open, and the account is quiet.
    async fn follow_run(&mut self) -> Result<(), ControlError> {
        loop {
            let (has_to_watch, pause) = (self.has_to_watch(), self.time_to_next_look());
            let (mut exit, mut delivered) = (None, None);
            tokio::select! {
                () = self.stop.cancelled() => return Ok(()),
                Some(ended) = self.commands.join_next() => exit = ended.ok(),
                Some(Ok(sent)) = self.outbox.sending.join_next() => delivered = Some(sent?),
                () = sleep(pause), if has_to_watch => {}
            }
            if let Some(sent) = delivered {
                self.after_delivery(sent).await;
            }
            self.look().await?;
            if exit.is_some() || self.watch.evidence.requests.len() > self.run.first_request {
                self.starting = None;
            }
            if let Some(exit) = exit {
                self.note_exit(exit);
            }
            self.advance_steps().await?;
            self.play_payer().await?;
            self.send_webhooks().await?;
            if self.is_idle() && !self.end_what_is_open().await? {
                return Ok(());
            }
        }
    }

    /// A run may end on any reading of the evidence, so whatever changes the gateway's operations
    /// must be followed by one.
    async fn look(&mut self) -> Result<(), ControlError> {
        self.watch.look(self.account).await?;
        let unpaid = self.watch.evidence.operations.iter().filter(|each| each.awaits_payer);
        self.run.payer_requests.extend(unpaid.map(|each| each.request_id));
        Ok(())
    }

    /// Most faults end by themselves, and the run then needs no look until its command exits.
    fn has_to_watch(&self) -> bool {
        self.commands.is_empty()
            || self.starting.is_some()
            || self.outbox.is_open()
            || self.plan.state.is_some()
            || self.plan.has_background()
            || self.armed.iter().any(ArmedStep::needs_watching)
    }

    fn time_to_next_look(&self) -> Duration {
        if self.commands.is_empty() && self.plan.settle.is_zero() {
            return watch::SHORTEST_PAUSE;
        }
        // Only a step that holds the client up, or the next trial's start, is waiting for a quick look.
        let is_urgent = self.starting.is_some() || self.armed.iter().any(ArmedStep::needs_watching);
        self.watch.pause(is_urgent)
    }

    /// Makes the step that follows this run happen, if there is one. Returns whether to run again.
    async fn between_runs(&mut self) -> Result<bool, ControlError> {
        let number = self.run_number();
        let is_stuck = |command: &CommandRecord| {
            matches!(command.exit.ending, Ending::TimedOut | Ending::NeverStarted(_))
        };
        if self.record.problem.is_some() || self.run.commands.iter().any(is_stuck) {
            return Ok(false);
        }
        let mut steps = self.sequence.0.iter().enumerate();
        let Some((index, step)) =
            steps.find(|(_, step)| step.run == number && step.kind.target() == Target::Run)
        else {
            let met_a_step = self
                .record
                .steps
                .iter()
                .any(|step| step.position.is_some_and(|at| at.run == number));
            let has_later_step = self.sequence.0.iter().any(|step| step.run == number + 1);
            return Ok(has_later_step || met_a_step && self.gave_up());
        };
        match step.kind {
            StepKind::TwoOrders => self.client.order = Uuid::new_v4(),
            StepKind::KeyExpired => {
                let Some(seconds) = judgement::longest_retention(&self.watch.evidence) else {
                    return Ok(false);
                };
                self.account.advance(Duration::from_secs(u64::from(seconds) + 1)).await?;
                self.note(format!("{} pass", umavez_verdict::wording::period(seconds)));
            }
            // It has happened by now, if there was anything to expire.
            StepKind::PaymentExpired => return Ok(self.record.steps[index].position.is_some()),
            _ => {}
        }
        self.record.steps[index].position = Some(Position::after_run(number));
        Ok(true)
    }

    /// Whether a buyer or a job would try this order again.
    fn gave_up(&self) -> bool {
        let Some(baseline) = self.baseline else { return false };
        let status =
            |state: Option<ShopState>| state.map_or(OrderStatus::Paid, |state| state.status);
        self.run.was_killed
            || !self.run.commands.iter().all(|command| command.exit.succeeded())
            || status(self.run.final_state()) != status(baseline.state)
            // A worker has no exit code to say that it gave up.
            || self.plan.has_background() && !baseline.is_completed_in(&self.watch.evidence)
    }

    async fn read_state(&mut self) -> Result<Option<ShopState>, ControlError> {
        // While the order is still being placed, the shop may not know it yet, or may be too busy to answer.
        if !self.commands.is_empty() || self.run.lost_a_command() || self.record.problem.is_some() {
            return Ok(None);
        }
        let read = self.client.state().await;
        let Ok(Some(state)) = read else {
            self.record.problem = read.err();
            return Ok(None);
        };
        if self.run.states.last().is_none_or(|last| last.state != state) {
            let fulfilled =
                state.fulfilled.map(|count| format!(", fulfilled {count}")).unwrap_or_default();
            self.note(format!("shop: {}{fulfilled}", state.status));
        }
        self.look().await?;
        self.run.states.push(StateRecord { state, evidence: self.watch.evidence.clone() });
        Ok(Some(state))
    }

    fn note_exit(&mut self, exit: Exit) {
        self.note(format!("the command {}", exit.ending));
        self.watch.restart();
        self.run.commands.push(CommandRecord {
            exit,
            requests_before_exit: self.watch.evidence.requests.len(),
            left_a_request_open: self.watch.has_open_request(),
        });
    }

    fn note(&mut self, text: String) {
        self.record.notes.push(Note { requests_before: self.watch.evidence.requests.len(), text });
    }

    fn run_number(&self) -> usize {
        self.record.runs.len() + 1
    }
}
