//! What the client knew of an attempt's outcome, and when.
//!
//! A client is judged on what reached it, never on what the gateway knew: a new key is wrong while
//! the outcome is in doubt, even if the first request did nothing.

use std::collections::BTreeMap;

use chrono::TimeDelta;

use crate::attempt::PaymentAttempt;
use crate::observations::Observations;
use crate::{Decision, FaultKind, Request, Role, Standing, Time, Told};

/// Why the client could not know the outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DoubtCause {
    NoAnswer,
    ServerError,
    InFlight,
    Undecided,
    /// A payout or refund was accepted in the usual way, and is on its way.
    Sending,
}

impl DoubtCause {
    /// The client was not even told that the operation exists.
    pub fn is_unanswered(self) -> bool {
        matches!(self, Self::NoAnswer | Self::ServerError | Self::InFlight)
    }
}

/// A period of real time in which the client did not know the outcome.
#[derive(Clone, Copy)]
pub struct Doubt<'e> {
    pub from: Time,
    pub until: Time,
    pub cause: DoubtCause,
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
    Doubt(DoubtCause, &'e Request),
    /// Nothing has happened so far, though the key may still run.
    Nothing,
    Decided,
}

impl<'e> Knowledge<'e> {
    pub fn of(attempt: &PaymentAttempt<'e>, observations: &Observations, lease: TimeDelta) -> Self {
        let mut signals = observed(attempt, observations);
        let accepted =
            |request: &&Request| request.answer().is_some_and(|(told, _)| told.is_success());
        let seen = !signals.is_empty() || attempt.requests.iter().any(accepted);
        signals.extend(attempt.requests.iter().filter_map(|request| answer(attempt, request)));
        signals.extend(
            empty_lookups(attempt, observations, lease)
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

    pub fn ends_in_doubt(&self) -> bool {
        self.doubts.last().is_some_and(|doubt| doubt.until == Time::MAX_UTC)
    }

    /// The doubt that a request arriving at this time was sent in.
    pub fn doubt_at(&self, time: Time) -> Option<&Doubt<'e>> {
        self.doubts[..self.doubts.partition_point(|doubt| doubt.from < time)]
            .last()
            .filter(|doubt| time < doubt.until)
    }
}

/// What one of the attempt's own requests told the client.
fn answer<'e>(attempt: &PaymentAttempt<'e>, request: &'e Request) -> Option<(Time, Signal<'e>)> {
    let Some((told, time)) = request.answer() else {
        return Some((gave_up_at(request), Signal::Doubt(DoubtCause::NoAnswer, request)));
    };
    let shows_its_operations = || {
        let made = |id| attempt.made.iter().any(|operation| operation.id == id);
        request.shown.iter().any(|shown| made(shown.operation_id))
    };
    let signal = match (told, request.decision) {
        (Told::ServerError, _) => Signal::Doubt(DoubtCause::ServerError, request),
        (_, Decision::InFlight) => Signal::Doubt(DoubtCause::InFlight, request),
        (Told::Undecided, _) => Signal::Doubt(DoubtCause::Undecided, request),
        (_, Decision::Spent) | (Told::Rejected, Decision::Replayed) => Signal::Decided,
        // `observed` reads the operations in this answer, so the answer itself adds no signal.
        (Told::Accepted, _) if shows_its_operations() => return None,
        (Told::Accepted, _) => Signal::Decided,
        (Told::Rejected, _) if attempt.creator.is_some_and(|creator| creator.id == request.id) => {
            Signal::Decided
        }
        (Told::Rejected, _) => Signal::Nothing,
        // A rate limit or a mismatch says nothing of the requests that went before it.
        (Told::NotFound | Told::Nothing, _) => return None,
    };
    Some((time, signal))
}

/// The earliest that the client can have known that no answer was coming. Its own timeout may end
/// a wait at any moment, but a connection that the gateway cuts is whole until then.
fn gave_up_at(request: &Request) -> Time {
    let waited = request.faults.iter().any(|fault| fault.waits());
    request
        .answered_at
        .filter(|_| !waited && !request.faults.is_empty())
        .unwrap_or(request.arrived_at)
}

/// What the client saw of the attempt's operations, in any answer or webhook.
fn observed<'e>(
    attempt: &PaymentAttempt<'e>,
    observations: &Observations,
) -> Vec<(Time, Signal<'e>)> {
    let Some(creator) = attempt.creator else { return Vec::new() };
    // One answer may show several of them, and one that is undecided leaves the whole in doubt.
    let mut undecided_at: BTreeMap<Time, bool> = BTreeMap::new();
    for operation in &attempt.made {
        for observation in observations.of(operation.id) {
            *undecided_at.entry(observation.time.got_at).or_default() |=
                observation.standing == Standing::Undecided;
        }
        // A refund also shows in its payment's refunded amount, once it has settled.
        if let (Some(Role::Refund), Some(payment), Some(ended_at)) =
            (operation.kind.role(), operation.parent_id, operation.ended_at)
            && let Some(look) = observations.first_of(payment, creator.arrived_at, ended_at)
        {
            undecided_at.entry(look.got_at).or_default();
        }
    }
    let routine = attempt.made.iter().all(|operation| operation.routine);
    let doubt =
        Signal::Doubt(if routine { DoubtCause::Sending } else { DoubtCause::Undecided }, creator);
    undecided_at
        .into_iter()
        .map(|(time, undecided)| (time, if undecided { doubt } else { Signal::Decided }))
        .collect()
}

/// When the client looked for the operation and was right to find none: nothing had been made, and
/// nothing was in flight.
fn empty_lookups(
    attempt: &PaymentAttempt,
    observations: &Observations,
    lease: TimeDelta,
) -> Vec<Time> {
    let mut times = Vec::new();
    let (mut quiet_real, mut quiet_account) = (Time::MIN_UTC, Time::MIN_UTC);
    for (position, request) in attempt.requests.iter().enumerate() {
        let Some(answered_at) = request.answered_at else { break };
        if attempt.creator.is_some_and(|creator| creator.id == request.id) {
            break;
        }
        quiet_real = quiet_real.max(answered_at);
        if request.was_hit_by(FaultKind::Crash) && request.key.is_some() {
            quiet_account = request.at + lease;
        }
        let next_at =
            attempt.requests.get(position + 1).map_or(Time::MAX_UTC, |next| next.arrived_at);
        let look =
            observations.first_search_for(attempt, &request.profile, quiet_real, quiet_account);
        times.extend(look.map(|look| look.got_at).filter(|got_at| *got_at < next_at));
    }
    times
}
