//! What the client knew of an attempt's outcome, and when.
//!
//! A client is judged on what reached it, never on what the gateway knew: a new key is wrong while
//! the outcome is in doubt, even if the first request did nothing.

use std::collections::BTreeMap;

use chrono::TimeDelta;

use crate::attempt::Attempt;
use crate::sightings::Sightings;
use crate::{Decision, FaultKind, Kind, Request, Standing, Time};

/// Why the client could not know the outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    NoAnswer,
    ServerError,
    InFlight,
    Undecided,
    /// A payout or refund was accepted in the usual way, and is on its way.
    Sending,
}

/// A stretch of real time in which the client did not know the outcome.
#[derive(Clone, Copy)]
pub struct Doubt<'e> {
    pub from: Time,
    pub until: Time,
    pub cause: Cause,
    /// The request that left it in doubt.
    pub request: &'e Request,
}

#[derive(Default)]
pub struct Knowledge<'e> {
    /// In order, and never overlapping.
    pub doubts: Vec<Doubt<'e>>,
    /// When the client learnt the outcome for good.
    pub decided_at: Option<Time>,
    /// The client was told at some time that the operation exists, decided or not.
    pub seen: bool,
}

#[derive(Clone, Copy)]
enum Signal<'e> {
    Doubt(Cause, &'e Request),
    /// Nothing has happened so far, though the key may still run.
    Nothing,
    Decided,
}

impl<'e> Knowledge<'e> {
    pub fn of(attempt: &Attempt<'e>, sightings: &Sightings, lease: TimeDelta) -> Self {
        let mut signals = sights(attempt, sightings);
        let accepted =
            |request: &&Request| request.answer().is_some_and(|(status, _)| status < 300);
        let seen = !signals.is_empty() || attempt.requests.iter().any(accepted);
        signals.extend(attempt.requests.iter().filter_map(|request| answer(attempt, request)));
        signals.extend(
            empty_lookups(attempt, sightings, lease)
                .into_iter()
                .map(|time| (time, Signal::Nothing)),
        );
        signals.sort_by_key(|(time, _)| *time);

        let mut knowledge = Self { seen, ..Self::default() };
        for (position, &(from, signal)) in signals.iter().enumerate() {
            match signal {
                Signal::Doubt(cause, request) => {
                    let until = signals.get(position + 1).map_or(Time::MAX_UTC, |(time, _)| *time);
                    knowledge.doubts.push(Doubt { from, until, cause, request });
                }
                Signal::Nothing => {}
                Signal::Decided => return Self { decided_at: Some(from), ..knowledge },
            }
        }
        knowledge
    }

    /// The doubt that a request arriving at this time was sent in.
    pub fn doubt_at(&self, time: Time) -> Option<&Doubt<'e>> {
        self.doubts[..self.doubts.partition_point(|doubt| doubt.from < time)]
            .last()
            .filter(|doubt| time < doubt.until)
    }
}

/// What one of the attempt's own requests told the client.
fn answer<'e>(attempt: &Attempt<'e>, request: &'e Request) -> Option<(Time, Signal<'e>)> {
    let Some((status, time)) = request.answer() else {
        return Some((gave_up_at(request), Signal::Doubt(Cause::NoAnswer, request)));
    };
    let signal = match (status, request.decision) {
        (500.., _) => Signal::Doubt(Cause::ServerError, request),
        (_, Decision::InFlight) => Signal::Doubt(Cause::InFlight, request),
        (202, _) => Signal::Doubt(Cause::Undecided, request),
        (_, Decision::Spent) => Signal::Decided,
        // The operations in the answer speak for it, through `sights`.
        (..300, _)
            if request
                .shown
                .iter()
                .any(|shown| attempt.made.iter().any(|op| op.id == shown.operation_id)) =>
        {
            return None;
        }
        (..300, _) => Signal::Decided,
        (402 | 422, _) if request.was_hit_by(FaultKind::Reject) => return None,
        (402 | 422, _) if attempt.maker.is_some_and(|maker| maker.id == request.id) => {
            Signal::Decided
        }
        (402 | 422, _) => Signal::Nothing,
        // A 429 or a mismatch says nothing of the requests that went before it.
        _ => return None,
    };
    Some((time, signal))
}

/// The earliest that the client can have known that no answer was coming. Its own timeout may end
/// a wait at any moment, but a connection that the gateway cuts is whole until then.
fn gave_up_at(request: &Request) -> Time {
    let waited = [FaultKind::Hold, FaultKind::DropInFlight, FaultKind::DelayResponse]
        .into_iter()
        .any(|fault| request.was_hit_by(fault));
    request
        .answered_at
        .filter(|_| !waited && !request.faults.is_empty())
        .unwrap_or(request.arrived_at)
}

/// What the client saw of the attempt's operations, in any answer or webhook.
fn sights<'e>(attempt: &Attempt<'e>, sightings: &Sightings) -> Vec<(Time, Signal<'e>)> {
    let Some(maker) = attempt.maker else { return Vec::new() };
    // One answer may show several of them, and one that is undecided leaves the whole in doubt.
    let mut undecided_at: BTreeMap<Time, bool> = BTreeMap::new();
    for operation in &attempt.made {
        for sighting in sightings.of(operation.id) {
            *undecided_at.entry(sighting.look.got_at).or_default() |=
                sighting.standing == Standing::Undecided;
        }
        // A refund also shows in its payment's refunded amount, once it has settled.
        if let (Kind::Refund, Some(payment), Some(ended_at)) =
            (operation.kind, operation.parent_id, operation.ended_at)
            && let Some(look) = sightings.first_of(payment, maker.arrived_at, ended_at)
        {
            undecided_at.entry(look.got_at).or_default();
        }
    }
    let routine = attempt.made.iter().all(|operation| operation.routine);
    let doubt = Signal::Doubt(if routine { Cause::Sending } else { Cause::Undecided }, maker);
    undecided_at
        .into_iter()
        .map(|(time, undecided)| (time, if undecided { doubt } else { Signal::Decided }))
        .collect()
}

/// When the client looked for the operation and was right to find none: nothing had been made, and
/// nothing was in flight.
fn empty_lookups(attempt: &Attempt, sightings: &Sightings, lease: TimeDelta) -> Vec<Time> {
    let mut times = Vec::new();
    let (mut quiet_real, mut quiet_account) = (Time::MIN_UTC, Time::MIN_UTC);
    for (position, request) in attempt.requests.iter().enumerate() {
        let Some(answered_at) = request.answered_at else { break };
        if attempt.maker.is_some_and(|maker| maker.id == request.id) {
            break;
        }
        quiet_real = quiet_real.max(answered_at);
        if request.was_hit_by(FaultKind::Crash) && request.key.is_some() {
            quiet_account = request.at + lease;
        }
        let next_at =
            attempt.requests.get(position + 1).map_or(Time::MAX_UTC, |next| next.arrived_at);
        let look = sightings.first_search_for(attempt, &request.profile, quiet_real, quiet_account);
        times.extend(look.map(|look| look.got_at).filter(|got_at| *got_at < next_at));
    }
    times
}
