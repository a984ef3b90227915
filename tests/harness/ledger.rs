//! The audit that ends every test. It adds up the entries itself, trusts no total, and holds each
//! operation's postings to what the operation says that it did.

use std::collections::BTreeMap;

use super::{Json, TestApp, Value};

/// What one posting does to each ledger account.
type Posting = BTreeMap<String, i64>;

pub fn audit(app: &TestApp) {
    let problems = ledger_problems(app);
    assert!(problems.is_empty(), "the ledger is wrong:\n{}", problems.join("\n"));
}

pub fn ledger_problems(app: &TestApp) -> Vec<String> {
    let summary = || app.get("/sandbox/v1/ledger?limit=1").expect(200);
    // A job may post between two pages, so read until the ledger stands still.
    let (ledger, entries, operations) = super::eventually("the ledger stands still", || {
        let before = summary();
        let lists = (app.list("/sandbox/v1/ledger"), app.list("/sandbox/v1/operations"));
        (before == summary()).then_some((before, lists.0, lists.1))
    });
    let mut problems = Vec::new();

    let merchant =
        entries.iter().filter(|entry| entry["account"] == "merchant" && entry["currency"] == "BRL");
    let balance: i64 = merchant.map(|entry| entry.int("/amountCents")).sum();
    if ledger["balanced"] != true || ledger["balanceCents"] != balance || balance < 0 {
        problems
            .push(format!("the merchant's entries sum to {balance}, and the ledger says {ledger}"));
    }

    // A test can set only the balance in reais, so any other adjustment is money from nowhere.
    let granted = entries
        .iter()
        .filter(|entry| entry["account"] == "adjustments" && entry["currency"] != "BRL");
    problems.extend(granted.map(|entry| format!("nothing pays for {entry}")));

    let mut by_operation = BTreeMap::<Option<&str>, BTreeMap<String, Posting>>::new();
    for entry in &entries {
        let postings = by_operation.entry(entry["operationId"].as_str()).or_default();
        let posting = postings.entry(entry.string("/postingId")).or_default();
        *posting.entry(entry.string("/account")).or_default() += entry.int("/amountCents");
    }
    for operation in &operations {
        let postings = by_operation.remove(&operation["id"].as_str()).unwrap_or_default();
        let mut posted = Vec::from_iter(postings.into_values());
        let mut expected = expected_postings(operation, &posted);
        posted.sort();
        expected.sort();
        if posted != expected {
            problems.push(format!(
                "{operation} posted {posted:?}, and should have posted {expected:?}"
            ));
        }
    }
    for (operation_id, postings) in by_operation {
        let is_adjustment = |posted: &Posting| {
            let cents = posted.get("merchant").copied().unwrap_or_default();
            *posted == posting([("merchant", cents), ("adjustments", -cents)])
        };
        if operation_id.is_some() || !postings.values().all(is_adjustment) {
            problems.push(format!("no operation explains {operation_id:?}: {postings:?}"));
        }
    }
    problems
}

/// The control API shows neither an operation's fee nor its split, so those two are read from
/// `posted`. How many postings there are, and every other amount, follows from the operation.
fn expected_postings(operation: &Value, posted: &[Posting]) -> Vec<Posting> {
    let largest = |account: &str| {
        posted.iter().filter_map(|posting| posting.get(account)).map(|cents| cents.abs()).max()
    };
    let (kind, standing) = (operation.string("/kind"), operation.string("/standing"));
    let amount = operation.int("/amountCents");
    let [fee, split] = ["fees", "splits"].map(|account| largest(account).unwrap_or_default());
    // Only in `pix` may the sender pay the fee on top.
    let gross = |account: &str, on_top: i64| match largest(account) {
        Some(gross) if kind.starts_with("pix_") && gross == amount + on_top => gross,
        _ => amount,
    };
    match (kind.as_str(), standing.as_str()) {
        ("transaction" | "payment_intent" | "pix_charge", "paid" | "refunded") => {
            let gross = gross("clearing", fee);
            let net = gross - fee - split;
            vec![posting([
                ("clearing", -gross),
                ("merchant", net),
                ("fees", fee),
                ("splits", split),
            ])]
        }
        ("refund" | "withdrawal" | "pix_transfer", _) => {
            // A fee shows only once the payout is sent. Until then it is at most the amount.
            let unsent_fee = (largest("held").unwrap_or_default() - amount).clamp(0, amount);
            let gross = gross("held", if standing == "paid" { fee } else { unsent_fee });
            let hold = posting([("merchant", -gross), ("held", gross)]);
            match standing.as_str() {
                "undecided" => vec![hold],
                "paid" => {
                    vec![
                        hold,
                        posting([("held", -gross), ("clearing", gross - fee), ("fees", fee)]),
                    ]
                }
                _ => vec![hold, posting([("held", -gross), ("merchant", gross)])],
            }
        }
        _ => Vec::new(),
    }
}

fn posting<const N: usize>(entries: [(&str, i64); N]) -> Posting {
    let moving = entries.into_iter().filter(|(_, cents)| *cents != 0);
    moving.map(|(account, cents)| (account.into(), cents)).collect()
}
