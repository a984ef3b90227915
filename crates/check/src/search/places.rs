//! The places in a trial where one more step could go.
//!
//! Only places after the trial's last step are offered. A client does the same again when it meets
//! the same, so each of them will still be there when the longer sequence is played, and each
//! sequence is built in just one way.

use std::collections::HashMap;

use strum::VariantArray;
use umavez_evidence::{Decision, Point, Request};

use crate::StepKind;
use crate::judgement::{Baseline, longest_retention};
use crate::points::reaches;
use crate::record::{Moment, Position, Record, Run};
use crate::sequence::{Sequence, Step, place_of};
use crate::step::Target;

pub fn next_steps(sequence: &Sequence, record: &Record, baseline: &Baseline) -> Vec<Step> {
    let after = record.last_position();
    let mut steps = Vec::new();
    for (run, number) in record.runs.iter().zip(1..) {
        on_requests(run, number, sequence, after, baseline, &mut steps);
        if Some(Position::after_run(number)) > after {
            between_runs(run, number, number == record.runs.len(), &mut steps);
        }
    }
    for (index, event) in
        record.events.iter().enumerate().filter(|(_, event)| Some(event.position) > after)
    {
        // With nothing after it in a trial that paid, a late event is only a slow one.
        let can_be_overtaken = index + 1 < record.events.len();
        let kinds = StepKind::VARIANTS.iter().copied().filter(|&kind| {
            baseline.has_receiver
                && kind.target() == Target::Event
                && (baseline.has_application || !kind.needs_application())
                && (kind != StepKind::WebhookLate || can_be_overtaken)
        });
        steps.extend(kinds.map(|kind| event.step(kind)));
    }
    steps
}

/// The steps that may follow a sequence of the full depth, since they only bring out its harm.
pub fn free_steps(sequence: &Sequence, record: &Record, baseline: &Baseline) -> Vec<Step> {
    let ends_late = sequence.kinds().last() == Some(StepKind::WebhookLate);
    let mut steps = next_steps(sequence, record, baseline);
    steps.retain(|step| match step.kind {
        // A shop that calls a paid order failed invites the buyer to pay again, and an event that
        // happens to come first hides that.
        StepKind::WebhookLost => record
            .events
            .iter()
            .any(|event| event.rescued_the_order && event.step(step.kind) == *step),
        // A late event may come after the next attempt has ended, or while it is open.
        StepKind::ReloadWhileOpen => ends_late,
        _ => false,
    });
    steps
}

fn on_requests(
    run: &Run,
    number: usize,
    sequence: &Sequence,
    after: Option<Position>,
    baseline: &Baseline,
    steps: &mut Vec<Step>,
) {
    let mut counts: HashMap<(String, Point), usize> = HashMap::new();
    // The points that have been offered on the present series of identical requests.
    let (mut previous, mut offered) = (None, Vec::new());
    for (index, request) in run.range().zip(run.requests()) {
        let (place, sent) = (
            place_of(request),
            (&request.method, &request.path, &request.key, &request.fingerprint),
        );
        if previous.replace(sent) != Some(sent) {
            offered.clear();
        }
        let is_down =
            sequence.in_run(number).any(|step| step.kind.is_outage() && step.place == place);
        for point in
            REQUEST_POINTS.into_iter().filter(|&point| reaches(request, point, &run.evidence))
        {
            *counts.entry((place.clone(), point)).or_default() += 1;
            let position = Position { run: number, request: index, moment: Moment::Request(point) };
            if Some(position) <= after || is_down || offered.contains(&point) {
                continue;
            }
            offered.push(point);
            let kinds =
                StepKind::VARIANTS.iter().copied().filter(|kind| kind.point() == Some(point));
            for kind in kinds.filter(|&kind| suits(kind, request, baseline)) {
                let count = |point| counts[&(place.clone(), point)];
                let nth = match kind {
                    StepKind::OutageAfterCommit if count(point) > 1 => continue,
                    StepKind::OutageAfterCommit => count(Point::Arrival),
                    _ => count(point),
                };
                steps.push(Step { kind, run: number, place: place.clone(), nth });
            }
        }
    }
}

fn between_runs(run: &Run, number: usize, is_last: bool, steps: &mut Vec<Step>) {
    let kinds = [
        // After any other run, the client runs again anyway.
        (StepKind::Reload, is_last),
        (StepKind::KeyExpired, longest_retention(&run.evidence).is_some()),
        (StepKind::PaymentExpired, !run.payer_requests.is_empty()),
    ];
    let kinds = kinds.into_iter().filter_map(|(kind, applies)| applies.then_some(kind));
    steps.extend(kinds.map(|kind| Step { kind, run: number, place: String::new(), nth: 1 }));
}

fn suits(kind: StepKind, request: &Request, baseline: &Baseline) -> bool {
    use StepKind::*;
    match kind {
        _ if request.purchase.is_none() => kind.is_on_lookups() || kind == KilledAtRequest,
        _ if kind.is_on_lookups() => false,
        WebhookEarly | WebhookForged => baseline.has_receiver && request.decision.ran(),
        // A replay changes nothing, so losing its response is the same as losing the request.
        ResponseLost | OutageAfterCommit | ClientKilled => request.decision != Decision::Replayed,
        _ => true,
    }
}

const REQUEST_POINTS: [Point; 8] = [
    Point::Arrival,
    Point::Claim,
    Point::Replay,
    Point::Hold,
    Point::Abort,
    Point::Processor,
    Point::Delay,
    Point::Response,
];
