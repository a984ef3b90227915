//! The runner delivers each webhook itself, so that it comes in the same order every time.
//!
//! A fault stops the gateway from sending any event. The runner then has each one sent, one at a
//! time and in order, once the client has had time to save what it was last told. An event
//! that the client has no answer about waits until the client has done all that it does without
//! one, since it would otherwise hide the retries. The steps on events are departures from this.

use std::collections::HashSet;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::Instant;
use umavez_evidence::{FaultKind, Operation, Standing};
use uuid::Uuid;

use super::ScenarioRunner;
use super::steps::TIME_TO_SAVE;
use crate::account::{NewFault, Reply};
use crate::client::OrderStatus;
use crate::record::{EventRecord, Moment, Position};
use crate::step::Target;
use crate::{ControlError, StepKind};

/// The most hits that a fault can have.
const EVERY_EVENT: usize = 1_000_000;

/// An event waits this long at most for a client that is never still.
const LONGEST_DELAY: Duration = Duration::from_secs(2);

/// A command that has been still for this long may be waiting for the event.
const WAITING_COMMAND: Duration = Duration::from_secs(3);

/// After each attempt that the receiver did not acknowledge.
const RETRY_DELAYS_MS: [u64; 4] = [500, 1_000, 2_000, 4_000];

#[derive(Default)]
pub struct Outbox {
    fault: Option<Uuid>,
    /// One for each of the record's events.
    events: Vec<Outgoing>,
    known: HashSet<Uuid>,
    evidence_version: usize,
    pub sending: JoinSet<Result<Sent, ControlError>>,
}

struct Outgoing {
    id: Uuid,
    operation_id: Uuid,
    /// The index and the kind of the step that is on it.
    step: Option<(usize, StepKind)>,
    state: State,
    since: Instant,
    /// When an answer was first seen to have shown the client its operation.
    shown_at: Option<Instant>,
    failures: usize,
    /// The application restarts before the next delivery.
    awaits_restart: bool,
}

impl Outgoing {
    fn is_held_back(&self) -> bool {
        matches!((self.state, self.step), (State::Withheld, Some((_, StepKind::WebhookLate))))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Due,
    Sending,
    /// A step keeps it back.
    Withheld,
    Done,
}

pub struct Sent {
    /// `None` for a forgery.
    event: Option<usize>,
    replies: Vec<Reply>,
}

impl Outbox {
    pub fn is_open(&self) -> bool {
        self.fault.is_some()
    }

    fn has_due(&self) -> bool {
        self.events.iter().any(|event| event.state == State::Due)
    }

    pub fn has_unsent(&self) -> bool {
        self.events.iter().any(|event| event.state == State::Due && event.failures == 0)
    }
}

impl ScenarioRunner<'_> {
    pub(super) async fn open_outbox(&mut self) -> Result<(), ControlError> {
        if self.baseline.is_none_or(|baseline| baseline.has_receiver) {
            let kind = FaultKind::WebhookDrop;
            let fault = NewFault {
                kind,
                method: None,
                path: None,
                status: None,
                ms: None,
                skip: 0,
                times: EVERY_EVENT,
            };
            self.outbox.fault = Some(self.account.arm(&fault).await?);
        }
        Ok(())
    }

    pub(super) async fn close_outbox(&mut self) -> Result<(), ControlError> {
        match self.outbox.fault.take() {
            Some(fault) => self.account.disarm(fault).await,
            None => Ok(()),
        }
    }

    pub(super) async fn collect_events(&mut self) -> Result<(), ControlError> {
        if !self.outbox.is_open() || self.outbox.evidence_version == self.watch.version {
            return Ok(());
        }
        self.outbox.evidence_version = self.watch.version;
        for event in self.account.events().await? {
            // A borrowed account also has the events of earlier trials.
            let is_ours =
                self.watch.evidence.operations.iter().any(|each| each.id == event.operation_id);
            let is_sent = event.url.is_some() && self.plan.subscribes_to(&event.r#type);
            if !is_ours || !is_sent || !self.outbox.known.insert(event.id) {
                continue;
            }
            let position = self.event_position(self.record.events.len());
            let alike = |each: &&EventRecord| {
                each.position.run == position.run && each.event_type == event.r#type
            };
            let nth = self.record.events.iter().filter(alike).count() + 1;
            let step = self.sequence.0.iter().enumerate().find_map(|(index, step)| {
                let is_here =
                    (step.run, &step.place, step.nth) == (position.run, &event.r#type, nth);
                let can_happen = self.plan.start.is_some() || !step.kind.needs_application();
                (is_here && can_happen && step.kind.target() == Target::Event)
                    .then_some((index, step.kind))
            });
            self.outbox.events.push(Outgoing {
                id: event.id,
                operation_id: event.operation_id,
                step,
                state: State::Due,
                since: Instant::now(),
                shown_at: None,
                failures: 0,
                awaits_restart: false,
            });
            self.record.events.push(EventRecord {
                event_type: event.r#type,
                nth,
                position,
                created_at: event.created_at,
                reply: None,
                was_acknowledged: false,
                refusals: 0,
                rescued_the_order: false,
            });
        }
        Ok(())
    }

    pub(super) async fn send_webhooks(&mut self) -> Result<(), ControlError> {
        self.collect_events().await?;
        if !self.outbox.sending.is_empty() {
            return Ok(());
        }
        self.release_withheld();
        for event in self.outbox.events.iter_mut().filter(|event| event.shown_at.is_none()) {
            event.shown_at = self.watch.was_shown(event.operation_id).then(Instant::now);
        }
        let Some(index) = self.outbox.events.iter().position(|event| self.is_time_for(event))
        else {
            return Ok(());
        };
        let (position, is_first_try) =
            (self.event_position(index), self.record.events[index].reply.is_none());
        if is_first_try && position.run == self.record.events[index].position.run {
            self.record.events[index].position = position;
        }
        // The event may put right what the shop has believed until now. A shop that is waiting for an
        // answer is not asked, since it may hold the order's lock meanwhile.
        if is_first_try && !self.watch.has_open_request() {
            let status = self.read_state().await?.map(|state| state.status);
            let (id, operations) =
                (self.outbox.events[index].operation_id, &self.watch.evidence.operations);
            self.record.events[index].rescued_the_order = status == Some(OrderStatus::Failed)
                && operations.iter().any(|each| each.id == id && each.standing.is_live());
        }
        if std::mem::take(&mut self.outbox.events[index].awaits_restart) {
            self.kill_client().await;
            self.restart_application().await;
        }
        let event = &mut self.outbox.events[index];
        let (id, mut copies) = (event.id, 1);
        if let Some((step, kind)) =
            event.step.filter(|(step, _)| self.record.steps[*step].position.is_none())
        {
            self.record.steps[step].position = Some(self.record.events[index].position);
            match kind {
                StepKind::WebhookDuplicate => copies = 2,
                StepKind::WebhookLost | StepKind::WebhookLate => {
                    (event.state, event.since) = (State::Withheld, Instant::now());
                    let fate = if kind == StepKind::WebhookLost { "lost" } else { "held back" };
                    self.note(format!(
                        "webhook {} is {fate}",
                        self.record.events[index].event_type
                    ));
                    return Ok(());
                }
                _ => {}
            }
        }
        event.state = State::Sending;
        let account = self.account.clone();
        self.outbox.sending.spawn(async move {
            let replies =
                futures_util::future::try_join_all((0..copies).map(|_| account.deliver(id)))
                    .await?;
            Ok(Sent { event: Some(index), replies })
        });
        Ok(())
    }

    fn is_time_for(&self, event: &Outgoing) -> bool {
        let age = event.since.elapsed();
        let is_early = self
            .armed
            .iter()
            .any(|armed| armed.is_open() && armed.step.kind == StepKind::WebhookEarly);
        event.state == State::Due
            && match event.failures.checked_sub(1) {
                Some(failure) => age >= Duration::from_millis(RETRY_DELAYS_MS[failure]),
                None if is_early => true,
                None if event.shown_at.is_none() => {
                    let pause =
                        if self.commands.is_empty() { TIME_TO_SAVE } else { WAITING_COMMAND };
                    let is_still = self.watch.unchanged_for() >= pause.max(self.plan.settle);
                    is_still && !self.watch.has_open_request() || age >= self.plan.patience
                }
                None => {
                    event.shown_at.is_some_and(|since| age.min(since.elapsed()) >= LONGEST_DELAY)
                        || age.min(self.watch.unchanged_for()) >= TIME_TO_SAVE
                }
            }
    }

    /// A late event does most harm as the last word on a paid order. So it is held until the order's
    /// money has really moved, and until every other event has been sent.
    fn release_withheld(&mut self) {
        let is_last_word = self.is_paid_in_full() && !self.outbox.has_due();
        for index in 0..self.outbox.events.len() {
            let was_overtaken =
                self.outbox.events[index + 1..].iter().any(|later| later.state == State::Done);
            let event = &mut self.outbox.events[index];
            let Some((step, kind)) = event.step.filter(|_| event.state == State::Withheld) else {
                continue;
            };
            // A command that waits for this event would otherwise never exit.
            let is_awaited =
                !self.commands.is_empty() && event.since.elapsed() >= self.plan.patience;
            self.record.steps[step].outlasted |= is_awaited;
            if is_awaited || kind == StepKind::WebhookLate && was_overtaken && is_last_word {
                event.state = State::Due;
            }
        }
    }

    /// Whether the order has all of its operations, and the check will move none of them further.
    fn is_paid_in_full(&self) -> bool {
        let evidence = &self.watch.evidence;
        let will_move = |each: &Operation| {
            each.moves_money() && each.standing == Standing::Undecided
                || each.awaits_payer && self.plan.state.is_some()
        };
        self.baseline.is_some_and(|baseline| baseline.is_completed_in(evidence))
            && !evidence.operations.iter().any(will_move)
    }

    /// Lets an earlier attempt's late event come while the next attempt is open. Returns whether any
    /// event is still on its way.
    pub(super) fn release_late_events(&mut self) -> bool {
        for event in self.outbox.events.iter_mut().filter(|event| event.is_held_back()) {
            event.state = State::Due;
        }
        self.outbox.has_unsent() || !self.outbox.sending.is_empty()
    }

    /// Called when the client is idle. Returns whether any event is still to be sent.
    pub(super) fn finish_webhooks(&mut self) -> bool {
        // The event that overtakes a late one may come only with the buyer's next try.
        let has_later_run = self.sequence.0.iter().any(|step| step.run > self.run_number());
        // With no application, the receiver has gone with the command.
        for event in self.outbox.events.iter_mut().filter(|_| !self.plan.has_background()) {
            if event.state == State::Due && event.failures > 0 {
                event.state = State::Done;
            }
        }
        if !has_later_run && !self.outbox.has_due() {
            let (is_paid, standings) = (self.is_paid_in_full(), self.watch.evidence.standings());
            for event in self.outbox.events.iter_mut().filter(|event| event.is_held_back()) {
                // News of an operation that has not failed may be what the shop needs to go on.
                if is_paid || standings[&event.operation_id].is_live() {
                    event.state = State::Due;
                }
            }
        }
        self.outbox.has_due()
    }

    pub(super) fn send_forgery(&mut self, operation: Uuid) {
        let account = self.account.clone();
        self.outbox.sending.spawn(async move {
            Ok(Sent { event: None, replies: account.forge(operation).await? })
        });
    }

    pub(super) async fn after_delivery(&mut self, Sent { event, replies }: Sent) {
        let answers = replies
            .iter()
            .map(|reply| reply.status.map_or("no answer".to_owned(), |status| status.to_string()));
        let answers = umavez_verdict::wording::list(answers);
        let was_acknowledged = replies.iter().any(Reply::is_acknowledgement);
        let Some(index) = event else {
            self.record.took_a_forgery |= was_acknowledged;
            self.watch.restart();
            return self.note(format!("forged webhooks say paid: {answers}"));
        };
        let twice = if replies.len() > 1 { ", twice at once" } else { "" };
        self.note(format!("webhook {}{twice}: {answers}", self.record.events[index].event_type));
        // A receiver that is part of the command goes when the command does.
        let was_listening =
            self.plan.has_background() || replies.iter().any(|each| each.status.is_some());
        let (event, record) = (&mut self.outbox.events[index], &mut self.record.events[index]);
        let is_first_acknowledgement = was_acknowledged && !record.was_acknowledged;
        record.was_acknowledged |= was_acknowledged;
        record.refusals += usize::from(was_listening && !was_acknowledged);
        record.reply = replies.into_iter().max_by_key(Reply::is_acknowledgement);
        event.since = Instant::now();
        event.failures = if was_acknowledged { 0 } else { event.failures + 1 };
        let step = event.step.filter(|_| is_first_acknowledgement).map(|(_, kind)| kind);
        event.awaits_restart = step == Some(StepKind::WebhookAfterRestart);
        let repeats = event.awaits_restart || step == Some(StepKind::WebhookRepeated);
        let retries = (1..=RETRY_DELAYS_MS.len()).contains(&event.failures);
        event.state = if repeats || retries { State::Due } else { State::Done };
        if was_acknowledged {
            self.watch.restart();
        }
        if step == Some(StepKind::KilledAfterWebhook) {
            self.kill_client().await;
            self.restart_application().await;
        }
    }

    fn event_position(&self, index: usize) -> Position {
        Position {
            run: self.run_number(),
            request: self.watch.evidence.requests.len(),
            moment: Moment::Event(index),
        }
    }
}
