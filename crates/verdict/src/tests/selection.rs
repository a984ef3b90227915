//! The selection changes no verdict, and keeps little of an account where little went wrong.

use std::collections::{BTreeSet, HashMap};

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use umavez_evidence::{Decision, Kind, Standing};
use uuid::Uuid;

use super::builder::JournalBuilder;
use crate::{Outcome, Rule};

#[test]
fn only_the_purchases_near_a_fault_are_kept() {
    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    for n in 0..100 {
        let (key, order) = (format!("key-{n}"), format!("order-{n}"));
        let id = journal.send(&key).of(&order).makes(Standing::Paid);
        journal.send(&key).of(&order).replays(id, Standing::Paid);
        journal.webhook(id, Standing::Paid);
    }
    let sifted = journal.selected();
    assert_eq!(
        (sifted.requests.len(), sifted.operations.len(), sifted.deliveries.len()),
        (0, 0, 0)
    );
    assert_eq!(journal.verdict().result, Outcome::Pass);

    journal.send("again").of("order-7").makes(Standing::Paid);
    journal.send("lost").amount(5).lost().makes(Standing::Paid);
    journal.send("restarted").amount(5).makes(Standing::Paid);
    let sifted = journal.selected();
    assert_eq!(
        (sifted.requests.len(), sifted.operations.len(), sifted.deliveries.len()),
        (5, 4, 1)
    );
    assert_eq!(
        journal.rules(),
        [Rule::DuplicatePayment, Rule::DuplicatePayment, Rule::NewKeyAfterUnknownOutcome]
    );
}

/// What the gateway holds under a key: the operation, its name and its amount.
type Record = (Uuid, Option<String>, i64);

/// A careless client, against a gateway that keeps its rules.
fn random_journal(seed: u64) -> JournalBuilder {
    let mut random = StdRng::seed_from_u64(seed);
    let mut pick = move |below: usize| random.random_range(0..below);
    let kind = [Kind::PaymentIntent, Kind::PixCharge, Kind::Charge][pick(3)];
    let mut journal = JournalBuilder::new(kind);
    let (mut records, mut made) = (HashMap::<String, Record>::new(), Vec::<Uuid>::new());
    for _ in 0..5 + pick(25) {
        let key = format!("k{}{}", pick(12), ["", "-t1", "-t2"][pick(3)]);
        let stored = records.get(&key).cloned().filter(|_| pick(10) > 0);
        let (mut name, mut cents) =
            ((pick(2) == 0).then(|| format!("order-{}", pick(20))), 1 + pick(6) as i64);
        let is_mismatch = pick(5) == 0;
        if let Some(record) = stored.clone().filter(|_| !is_mismatch) {
            (_, name, cents) = record;
        }
        let any_made = made.get(pick(made.len() + 1)).copied();
        let standings = [Standing::Paid, Standing::Payable, Standing::Failed, Standing::Undecided];
        let standing = standings[if pick(3) > 0 { 0 } else { pick(4) }];
        let action = pick(20);
        match (action, any_made) {
            (0, Some(id)) => journal.webhook(id, standing),
            (1, Some(id)) => drop(journal.search(name.as_deref(), &[(id, standing)])),
            (2, _) => drop(journal.search(name.as_deref(), &[])),
            (3, Some(id)) => journal.settle(id, standing),
            (4, Some(id)) => {
                let part = [Kind::Refund, Kind::Transaction][pick(2)];
                journal.buy(part);
                let call = journal.send(&format!("{part:?}-{}", pick(4)));
                let call = call.buying(|purchase| purchase.target_id = Some(id));
                made.push(if pick(2) == 0 { call.lost() } else { call }.makes(standing));
                journal.buy(kind);
            }
            (5, _) if !journal.evidence.requests.is_empty() => {
                // The client learnt late, perhaps after a lookup or a webhook had shown it more.
                let position = journal.evidence.requests.len() - 1;
                if let Some(&id) = made.last() {
                    journal.search(None, &[(id, Standing::Undecided)]);
                }
                journal.send(&format!("meanwhile-{position}")).amount(cents).makes(Standing::Paid);
                journal.answer_late(position);
            }
            _ => {
                let call = journal.send(&key).amount(cents);
                let call = match name.as_ref().filter(|_| kind != Kind::PixCharge) {
                    Some(name) => call.of(name),
                    None => call,
                };
                match (action, stored) {
                    (6, _) => call.dropped(),
                    (7, _) => call.rejected(503),
                    (8, Some(_)) => drop(call.answered(Decision::InFlight, 409)),
                    (_, Some(_)) if is_mismatch => call.edited().mismatch(),
                    (_, Some((id, ..))) => call.replays(id, standing),
                    (_, None) => {
                        let id = if action == 9 { call.lost() } else { call }.makes(standing);
                        records.insert(key, (id, name, cents));
                        made.push(id);
                    }
                }
            }
        }
    }
    let trimmed = if pick(3) == 0 { pick(1 + journal.evidence.requests.len() / 2) } else { 0 };
    journal.evidence.requests.drain(..trimmed);
    journal
}

#[test]
fn a_random_journal_gets_the_same_verdict_through_the_sieve() {
    let (mut rules, mut left_out) = (BTreeSet::new(), 0);
    for seed in 0..4_000 {
        let journal = random_journal(seed);
        rules.extend(journal.rules());
        left_out += journal.evidence.requests.len() - journal.selected().requests.len();
    }
    // Otherwise the comparison would say little.
    assert!(rules.len() >= 8 && left_out > 4_000, "{rules:?}, {left_out}");
}
