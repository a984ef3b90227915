//! One operation for each key, every acknowledged one present, and no key stuck.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use futures_util::{StreamExt, stream};

use super::Operation;
use crate::harness::PATIENCE;
use crate::torture::request::{Answer, Errand, Record, Route, Shown};
use crate::torture::world::{Account, World};

const AT_ONCE: usize = 4;

/// The statuses, in each profile's words, that nothing in this run can change.
const FINAL: [&str; 9] = [
    "paid",
    "declined",
    "Succeeded",
    "Failed",
    "approved",
    "failed",
    "succeeded",
    "rejected",
    "processed",
];

/// Every lease has ended, so each key must answer at once. That also settles those whose client
/// never learnt the outcome.
pub async fn send_once_more(
    world: &Arc<World>,
    account: &Arc<Account>,
    records: Vec<Record>,
) -> Vec<Record> {
    let send = async |mut record: Record| {
        if record.request.route.takes_key() {
            let request = record.request.clone();
            let errand = Errand { world: world.clone(), account: account.clone(), request };
            let answer = match errand.attempt(None, PATIENCE).await {
                Answer::Unknown(_) => errand.see_through(None).await,
                answer => answer,
            };
            let ended = matches!(answer, Answer::Accepted(_) | Answer::Refused);
            record.answers.push(answer);
            world.check(ended, "no key is stuck", || format!("{record:?}"));
            world.add("keys audited", 1);
        }
        record
    };
    stream::iter(records).map(send).buffer_unordered(AT_ONCE).collect().await
}

pub fn check(world: &World, records: &[Record], operations: &[Operation]) {
    let mut by_order = HashMap::<(&str, &str), Vec<&Operation>>::new();
    for operation in operations {
        by_order.entry((&operation.reference, &operation.kind)).or_default().push(operation);
        let ended = operation.standing != "undecided";
        world.check(ended, "every operation is decided", || format!("{operation:?}"));
    }
    let mut explained = HashSet::new();
    for record in records {
        let (route, reference) = (record.request.route, record.request.reference.as_str());
        let of_kind = |kind| by_order.get(&(reference, kind)).map_or(&[][..], Vec::as_slice);
        let outcome = outcome(world, record);
        for (index, kind) in route.makes().iter().enumerate() {
            explained.insert((reference, *kind));
            check_made(world, record, outcome, of_kind(kind), index == 0);
        }
        match route {
            Route::Capture | Route::StripeCapture => {
                check_paid(world, record, outcome, of_kind("transaction"))
            }
            Route::PayPix => check_paid(world, record, outcome, of_kind("pix_charge")),
            _ => {}
        }
    }
    for (order, made) in &by_order {
        world.check(explained.contains(order), "every operation was asked for", || {
            format!("{made:?}")
        });
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Accepted,
    Refused,
    /// Only a request with no key can stay so.
    Unknown,
}

fn outcome(world: &World, record: &Record) -> Outcome {
    let accepted = record.answers.iter().any(|answer| matches!(answer, Answer::Accepted(_)));
    let refusal = record.answers.iter().rposition(|answer| matches!(answer, Answer::Refused));
    // Where a refusal frees the key, a later or a racing request may still run under it.
    let refusal_stands = refusal
        .is_some_and(|at| at + 1 == record.answers.len() || record.request.route.spends_key());
    world.check(!(accepted && refusal_stands), "a key has one outcome", || format!("{record:?}"));
    match (accepted, refusal_stands) {
        (true, _) => Outcome::Accepted,
        (false, true) => Outcome::Refused,
        (false, false) => Outcome::Unknown,
    }
}

fn check_made(world: &World, record: &Record, outcome: Outcome, made: &[&Operation], shown: bool) {
    let evidence = || format!("{record:?} made {made:?}");
    world.check(made.len() <= 1, "one operation per key", evidence);
    let as_asked = made.iter().all(|made| made.amount_cents == record.request.amount_cents);
    world.check(as_asked, "an operation has the amount that was asked for", evidence);
    match outcome {
        Outcome::Accepted => {
            let is_there = |Shown { id, status }: &Shown| {
                let may_change = !FINAL.contains(&status.as_str());
                made.iter()
                    .any(|made| made.public_id == *id && (may_change || made.status == *status))
            };
            let as_shown = record.answers.iter().all(|answer| match answer {
                Answer::Accepted(Some(operation)) if shown => is_there(operation),
                _ => true,
            });
            let present = !made.is_empty() && as_shown;
            world.check(present, "every acknowledged operation is present", evidence);
        }
        Outcome::Refused => {
            // A declined payment of a charge is refused, and recorded all the same.
            let declined = |made: &&Operation| {
                record.request.route == Route::PayCharge && made.standing == "failed"
            };
            world.check(made.iter().all(declined), "a refusal moves no money", evidence);
        }
        Outcome::Unknown => {}
    }
}

fn check_paid(world: &World, record: &Record, outcome: Outcome, payments: &[&Operation]) {
    let evidence = || format!("{record:?} left {payments:?}");
    let paid = payments.iter().any(|payment| payment.standing == "paid");
    match outcome {
        Outcome::Accepted => world.check(paid, "every acknowledged operation is present", evidence),
        Outcome::Refused => world.check(!paid, "a refusal moves no money", evidence),
        Outcome::Unknown => {}
    }
}
