//! Arming a run's steps, and finding the request that each one hit.

use std::time::Duration;

use tokio::time::Instant;
use umavez_evidence::{FaultKind, Point, Request};
use uuid::Uuid;

use super::ScenarioRunner;
use crate::account::NewFault;
use crate::points::reaches;
use crate::record::{Moment, Position};
use crate::sequence::{Step, place_of};
use crate::{ControlError, StepKind};

/// The runner releases what it holds. This only bounds a hold whose check was killed outright.
const LONGEST_HOLD: Duration = Duration::from_secs(300);

/// A client that sends this many requests into an outage is taken never to give up.
const OUTAGE_REQUESTS: usize = 30;

pub struct ArmedStep<'a> {
    /// In the sequence.
    pub index: usize,
    pub step: &'a Step,
    pub faults: Vec<Uuid>,
    pub hit: Option<Hit>,
    /// The step has done its first part, such as the second click or the forgery, at this time.
    pub acted_at: Option<Instant>,
    pub has_ended: bool,
}

#[derive(Clone, Copy)]
pub struct Hit {
    pub request_id: Uuid,
    pub seen_at: Instant,
    /// The watch's lag at that time.
    pub lag_before: Duration,
}

impl ArmedStep<'_> {
    pub fn needs_watching(&self) -> bool {
        use StepKind::*;
        let kind = self.step.kind;
        let is_ended_by_runner = matches!(kind, InFlight | GatewayCrash | Undecided)
            || kind.clicks_again()
            || kind.kills()
            || kind == WebhookEarly
            || kind.outwaits_client() && kind != ResponseLate;
        is_ended_by_runner && !self.has_ended
    }

    pub fn is_open(&self) -> bool {
        self.hit.is_some() && !self.has_ended
    }
}

impl ScenarioRunner<'_> {
    pub(super) async fn arm_steps(&mut self) -> Result<(), ControlError> {
        let (sequence, run) = (self.sequence, self.run_number());
        for (index, step) in sequence.0.iter().enumerate().filter(|(_, step)| step.run == run) {
            let Some(((kind, status), (method, route))) = step.kind.fault().zip(step.route())
            else {
                continue;
            };
            let segments = route
                .split('/')
                .map(|segment| if segment.starts_with('{') { "*" } else { segment });
            let wait =
                if step.kind == StepKind::ResponseLate { self.plan.patience } else { LONGEST_HOLD };
            let fault = NewFault {
                kind,
                method: Some(method),
                path: Some(Vec::from_iter(segments).join("/")),
                status,
                ms: kind.waits().then_some(wait.as_millis()),
                skip: if step.kind == StepKind::OutageAfterCommit { 0 } else { step.nth - 1 },
                times: match step.kind {
                    StepKind::Outage | StepKind::LookupOutage => OUTAGE_REQUESTS,
                    _ => 1,
                },
            };
            self.armed.push(ArmedStep {
                index,
                step,
                faults: Vec::new(),
                hit: None,
                acted_at: None,
                has_ended: false,
            });
            if !self.needs_no_fault(step) {
                self.add_fault(&fault).await?;
            }
            // This step is placed only on a route's first result, and `nth` counts the arrivals up to it.
            if step.kind == StepKind::OutageAfterCommit {
                let (kind, status) = StepKind::Outage.fault().expect("an outage has a fault");
                self.add_fault(&NewFault {
                    kind,
                    status,
                    skip: step.nth,
                    times: OUTAGE_REQUESTS,
                    ..fault
                })
                .await?;
            }
        }
        Ok(())
    }

    async fn add_fault(&mut self, fault: &NewFault<'_>) -> Result<(), ControlError> {
        let id = self.account.arm(fault).await?;
        self.armed.last_mut().expect("a step is being armed").faults.push(id);
        Ok(())
    }

    /// These steps need an open operation, and one that waits for its payer is open by itself. With no
    /// `--state` nobody pays it, so a plain `reload` already meets it open.
    fn needs_no_fault(&self, step: &Step) -> bool {
        let is_reload = step.kind == StepKind::ReloadWhileOpen && self.plan.state.is_some();
        (is_reload || step.kind == StepKind::WebhookForged)
            && self.baseline.is_some_and(|baseline| baseline.payer_routes.contains(&step.place))
    }

    pub(super) async fn disarm_steps(&mut self) -> Result<(), ControlError> {
        for index in 0..self.armed.len() {
            self.record.steps[self.armed[index].index].outlasted |=
                self.was_outlasted(&self.armed[index]);
        }
        let mut armed = std::mem::take(&mut self.armed);
        // A fault that is used up and holds nothing can stay in an account that nobody else uses.
        armed.retain(|armed| {
            let may_hold = armed.step.kind.fault().is_some_and(|(fault, _)| fault.waits());
            let is_used_up = armed.hit.is_some() && !armed.step.kind.is_outage() && !may_hold;
            !is_used_up || self.plan.borrows_account()
        });
        for fault in armed.into_iter().flat_map(|armed| armed.faults) {
            self.account.disarm(fault).await?;
        }
        Ok(())
    }

    /// Steps hit in their order, so each takes the first request with its fault that no earlier one took.
    pub(super) fn find_hits(&mut self) {
        let mut taken: Vec<(Uuid, FaultKind)> = Vec::new();
        for index in 0..self.armed.len() {
            let step = self.armed[index].step;
            let Some((fault, _)) = step.kind.fault() else { continue };
            if self.armed[index].hit.is_none() {
                let requests =
                    self.watch.evidence.requests.iter().enumerate().skip(self.run.first_request);
                let mut here = requests.filter(|(_, request)| place_of(request) == step.place);
                let found = match self.needs_no_fault(step) {
                    true => here
                        .filter(|(_, each)| reaches(each, Point::Processor, &self.watch.evidence))
                        .nth(step.nth - 1),
                    false => here.find(|(_, each)| {
                        each.was_hit_by(fault) && !taken.contains(&(each.id, fault))
                    }),
                };
                let Some((number, request)) = found else { continue };
                self.armed[index].hit = Some(Hit {
                    request_id: request.id,
                    seen_at: Instant::now(),
                    lag_before: self.watch.lag,
                });
                let position = Position {
                    run: step.run,
                    request: number,
                    moment: Moment::Request(Point::of(fault)),
                };
                self.record.steps[self.armed[index].index].position = Some(position);
            }
            taken.extend(self.armed[index].hit.map(|hit| (hit.request_id, fault)));
        }
    }

    /// The request that the step hit, and those that came after it.
    pub(super) fn hit_and_later(&self, armed: &ArmedStep) -> Option<(&Request, &[Request])> {
        let (requests, id) = (&self.watch.evidence.requests, armed.hit?.request_id);
        requests[requests.iter().position(|request| request.id == id)?..].split_first()
    }

    /// Whether the client was still there to get what it should have stopped waiting for.
    fn was_outlasted(&self, armed: &ArmedStep) -> bool {
        let Some((hit, later)) = self.hit_and_later(armed) else { return false };
        match armed.step.kind {
            StepKind::ResponseLate | StepKind::RequestSlow => hit.delivered,
            kind if kind.is_outage() => later.iter().any(|each| {
                place_of(each) == armed.step.place && !each.was_hit_by(FaultKind::ProxyReject)
            }),
            _ => false,
        }
    }
}
