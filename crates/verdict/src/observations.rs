//! Everything that reached the client, indexed by what it was about.

use std::collections::HashMap;

use uuid::Uuid;

use crate::attempt::PaymentAttempt;
use crate::{Evidence, Kind, Standing, Time, Told};

/// When an answer or an acknowledged webhook was read at the gateway, and when the client had it.
#[derive(Clone, Copy)]
pub struct ReadTime {
    /// What it shows is no older than this, on the account's clock.
    pub at: Time,
    /// What it shows is no older than this, in real time.
    pub asked_at: Time,
    /// When the client had it, in real time.
    pub got_at: Time,
}

/// One operation, as one answer or webhook showed it to the client.
#[derive(Clone, Copy)]
pub struct Observation {
    pub operation_id: Uuid,
    pub time: ReadTime,
    pub standing: Standing,
    /// The client asked for it. A webhook comes unasked, and may show a moment long before it.
    pub is_answer: bool,
}

/// A profile, a kind of operation, and the name that was asked for, if any.
type Search<'e> = (&'e str, Kind, Option<&'e str>);

#[derive(Default)]
pub struct Observations<'e> {
    /// Ordered by operation, and then by `asked_at`.
    all: Vec<Observation>,
    /// Each list is ordered by `asked_at`.
    searches: HashMap<Search<'e>, Vec<ReadTime>>,
}

impl<'e> Observations<'e> {
    pub fn index(evidence: &'e Evidence) -> Self {
        let mut index = Self::default();
        for request in &evidence.requests {
            let Some((told, got_at)) = request.answer() else { continue };
            let time = ReadTime { at: request.at, asked_at: request.arrived_at, got_at };
            index.add(time, &request.shown, true);
            if matches!(told, Told::Accepted | Told::NotFound) {
                for &kind in &request.searched {
                    let search = (request.profile.as_str(), kind, request.asked_for.as_deref());
                    index.searches.entry(search).or_default().push(time);
                }
            }
        }
        for delivery in &evidence.deliveries {
            let time =
                ReadTime { at: delivery.at, asked_at: delivery.sent_at, got_at: delivery.sent_at };
            index.add(time, &delivery.shown, false);
        }
        index.all.sort_unstable_by_key(|each| (each.operation_id, each.time.asked_at));
        index.searches.values_mut().for_each(|times| times.sort_by_key(|time| time.asked_at));
        index
    }

    fn add(&mut self, time: ReadTime, shown: &[umavez_evidence::Shown], is_answer: bool) {
        self.all.extend(shown.iter().map(|shown| Observation {
            operation_id: shown.operation_id,
            time,
            standing: shown.standing,
            is_answer,
        }));
    }

    pub fn of(&self, operation: Uuid) -> &[Observation] {
        let from = &self.all[self.all.partition_point(|each| each.operation_id < operation)..];
        &from[..from.partition_point(|each| each.operation_id == operation)]
    }

    /// The first observation of an operation that is no older than both times.
    pub fn first_of(&self, operation: Uuid, real: Time, account: Time) -> Option<ReadTime> {
        since(self.of(operation), |each| each.time, real, account).first().map(|each| each.time)
    }

    /// The first lookup, no older than both times, of a place where this attempt's operation would be.
    pub fn first_search_for(
        &self,
        attempt: &PaymentAttempt,
        profile: &str,
        real: Time,
        account: Time,
    ) -> Option<ReadTime> {
        let at_target = attempt.purchase.target_id.and_then(|target| {
            let later = since(self.of(target), |each| each.time, real, account);
            later.iter().find(|each| each.is_answer).map(|each| each.time)
        });
        let among_its_kind = [None, attempt.name()].into_iter().filter_map(|name| {
            let times = self.searches.get(&(profile, attempt.purchase.kind, name))?;
            since(times, |time| *time, real, account).first().copied()
        });
        among_its_kind.chain(at_target).min_by_key(|time| time.got_at)
    }
}

/// The items of an ordered list that are no older than both times.
fn since<T>(items: &[T], time: impl Fn(&T) -> ReadTime, real: Time, account: Time) -> &[T] {
    &items[items.partition_point(|item| time(item).asked_at < real || time(item).at < account)..]
}
