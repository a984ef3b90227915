//! The audit that ends every test. It adds up the entries itself, and trusts no total.

use std::collections::BTreeMap;

use super::{Json, TestApp};

/// The ledger account whose entries make the balance.
const MERCHANT: &str = "merchant";

pub fn audit(app: &TestApp) {
    let summary = || app.get("/sandbox/v1/ledger?limit=1").expect(200);
    // A job may post between two pages, so read until the ledger stands still.
    let (ledger, entries) = super::eventually("the ledger stands still", || {
        let (before, entries) = (summary(), app.list("/sandbox/v1/ledger"));
        (before == summary()).then_some((before, entries))
    });
    assert_eq!(ledger["balanced"], true, "{entries:#?}");

    let mut by_operation = BTreeMap::<String, i64>::new();
    for entry in &entries {
        *by_operation.entry(entry["operationId"].to_string()).or_default() +=
            entry.int("/amountCents");
    }
    by_operation.retain(|_, sum| *sum != 0);
    assert!(by_operation.is_empty(), "operations that make or lose money: {by_operation:?}");

    let merchant = entries.iter().filter(|entry| entry["account"] == MERCHANT);
    let balance: i64 = merchant.map(|entry| entry.int("/amountCents")).sum();
    assert_eq!(ledger["balanceCents"], balance, "the balance is not its entries: {entries:#?}");
    assert!(balance >= 0, "overdrawn: {entries:#?}");
}
