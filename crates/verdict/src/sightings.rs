//! Everything that reached the client, indexed by what it was about.

use std::collections::HashMap;

use uuid::Uuid;

use crate::attempt::Attempt;
use crate::{Decision, Evidence, Kind, Request, Shown, Standing, Time};

/// A delivered answer or an acknowledged webhook.
#[derive(Clone, Copy)]
pub struct Look {
    /// What it shows is no older than this, on the account's clock.
    pub at: Time,
    /// What it shows is no older than this, in real time.
    pub asked_at: Time,
    /// When the client had it, in real time.
    pub got_at: Time,
}

#[derive(Clone, Copy)]
pub struct Sighting {
    pub look: Look,
    pub standing: Standing,
}

/// A profile, one of its collections, and the name that was asked for, if any.
type Search<'e> = (&'e str, &'e str, Option<&'e str>);

/// Each list is in the order of `Look::asked_at`.
#[derive(Default)]
pub struct Sightings<'e> {
    of_operation: HashMap<Uuid, Vec<Sighting>>,
    searches: HashMap<Search<'e>, Vec<Look>>,
}

impl<'e> Sightings<'e> {
    pub fn index(evidence: &'e Evidence) -> Self {
        let mut index = Self::default();
        for request in &evidence.requests {
            let Some((status, got_at)) = request.answer() else { continue };
            let look = Look { at: request.at, asked_at: request.arrived_at, got_at };
            index.add(look, &request.shown);
            if request.method == "GET"
                && request.decision == Decision::Read
                && matches!(status, 200 | 404)
            {
                let search = (
                    request.profile.as_str(),
                    collection_of(request),
                    request.asked_for.as_deref(),
                );
                index.searches.entry(search).or_default().push(look);
            }
        }
        for delivery in &evidence.deliveries {
            let look =
                Look { at: delivery.at, asked_at: delivery.sent_at, got_at: delivery.sent_at };
            index.add(look, &delivery.shown);
        }
        index
            .of_operation
            .values_mut()
            .for_each(|sightings| sightings.sort_by_key(|each| each.look.asked_at));
        index.searches.values_mut().for_each(|looks| looks.sort_by_key(|look| look.asked_at));
        index
    }

    fn add(&mut self, look: Look, shown: &[Shown]) {
        for &Shown { operation_id, standing } in shown {
            self.of_operation.entry(operation_id).or_default().push(Sighting { look, standing });
        }
    }

    pub fn of(&self, operation: Uuid) -> &[Sighting] {
        self.of_operation.get(&operation).map_or(&[], Vec::as_slice)
    }

    /// The first sight of an operation that is no older than both times.
    pub fn first_of(&self, operation: Uuid, real: Time, account: Time) -> Option<Look> {
        first_since(self.of(operation), |sighting| sighting.look, real, account)
    }

    /// The first look, no older than both times, at a place where this attempt's operation would be.
    pub fn first_search_for(
        &self,
        attempt: &Attempt,
        profile: &str,
        real: Time,
        account: Time,
    ) -> Option<Look> {
        let at_target =
            attempt.purchase.target_id.and_then(|target| self.first_of(target, real, account));
        let in_collection = [None, attempt.name()].into_iter().filter_map(|name| {
            let looks =
                self.searches.get(&(profile, collection_for(attempt.purchase.kind)?, name))?;
            first_since(looks, |look| *look, real, account)
        });
        in_collection.chain(at_target).min_by_key(|look| look.got_at)
    }
}

fn first_since<T>(
    items: &[T],
    look: impl Fn(&T) -> Look,
    real: Time,
    account: Time,
) -> Option<Look> {
    let first = items.partition_point(|item| look(item).asked_at < real || look(item).at < account);
    items.get(first).map(look)
}

fn collection_of(request: &Request) -> &str {
    request.route.rsplit('/').find(|segment| !segment.starts_with('{')).unwrap_or_default()
}

/// A charge's transactions have no list of their own: they are found through the charge.
fn collection_for(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::Charge => Some("charges"),
        Kind::Transaction | Kind::CardToken | Kind::ThreeDsSession => None,
        Kind::PaymentIntent => Some("paymentintents"),
        Kind::Refund => Some("refund-requests"),
        Kind::Withdrawal => Some("withdrawals"),
        Kind::PixCharge | Kind::PixTransfer => Some("transactions"),
    }
}
