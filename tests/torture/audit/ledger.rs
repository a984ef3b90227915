//! The ledger balances, was never overdrawn, and has each operation's money exactly once.
//!
//! A takeover makes the same id as the holder before it. So a stale holder's commit would show here,
//! as money posted twice, and not as a second operation.

use std::collections::{BTreeMap, HashMap};

use super::Operation;
use crate::harness::{Json, Value};
use crate::torture::world::{Account, World};

const FEE_BPS: i64 = 100;

/// A posting's id is a UUID of version 7, whose first characters are its millisecond.
const MILLISECOND: std::ops::RangeTo<usize> = ..13;

struct Entry {
    posting_id: String,
    operation_id: Option<String>,
    account: String,
    cents: i64,
}

/// What an operation that has ended leaves in each ledger account.
fn expected(operation: &Operation) -> BTreeMap<&'static str, i64> {
    let amount = operation.amount_cents;
    let fee = (amount * FEE_BPS + 5_000) / 10_000;
    let (merchant, fees) = match operation.kind.as_str() {
        _ if operation.standing != "paid" => (0, 0),
        "charge" => (0, 0),
        "refund" => (-amount, 0),
        "withdrawal" | "pix_transfer" => (-amount, fee),
        _ => (amount - fee, fee),
    };
    let sums = [("merchant", merchant), ("fees", fees), ("clearing", -merchant - fees)];
    sums.into_iter().filter(|(_, cents)| *cents != 0).collect()
}

pub async fn check(world: &World, account: &Account, operations: &[Operation]) {
    let keep = |entry: &Value| Entry {
        posting_id: entry.string("/postingId"),
        operation_id: entry["operationId"].as_str().map(String::from),
        account: entry.string("/account"),
        cents: entry.int("/amountCents"),
    };
    let entries = world.list(account, "/ledger", keep).await;
    world.add("ledger entries audited", entries.len());

    let mut by_posting = HashMap::<&str, i64>::new();
    let mut by_operation = HashMap::<&str, BTreeMap<&str, i64>>::new();
    let mut by_millisecond = BTreeMap::<&str, i64>::new();
    for entry in &entries {
        *by_posting.entry(&entry.posting_id).or_default() += entry.cents;
        if let Some(id) = &entry.operation_id {
            *by_operation.entry(id).or_default().entry(&entry.account).or_default() += entry.cents;
        }
        if entry.account == "merchant" {
            *by_millisecond.entry(&entry.posting_id[MILLISECOND]).or_default() += entry.cents;
        }
    }
    for (id, sum) in by_posting {
        world.check(sum == 0, "the ledger balances", || format!("posting {id} sums to {sum}"));
    }

    let mut owed = account.opening_cents;
    for operation in operations {
        let mut posted = by_operation.remove(operation.id.as_str()).unwrap_or_default();
        posted.retain(|_, cents| *cents != 0);
        let expected = expected(operation);
        owed += expected.get("merchant").unwrap_or(&0);
        world.check(posted == expected, "each operation is posted once", || {
            format!("{operation:?} posted {posted:?}, not {expected:?}")
        });
    }
    world.check(by_operation.is_empty(), "each operation is posted once", || {
        format!("entries of no operation: {by_operation:?}")
    });

    // A debit is posted after all that it was paid from, so no earlier state of the books is short.
    let mut running = 0;
    for (at, cents) in by_millisecond {
        running += cents;
        world.check(running >= 0, "the balance is never negative", || format!("{running} at {at}"));
    }
    let books = world.get(account, "/ledger?limit=1").await;
    let agree = books["balanced"] == true && books.int("/balanceCents") == owed && running == owed;
    world.check(agree, "the ledger balances", || {
        format!("operations come to {owed} and entries to {running}, in {books}")
    });
}
