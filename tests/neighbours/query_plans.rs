//! After ANALYZE on skewed data, a statement still reads only the rows that it needs. The test
//! counts the rows that PostgreSQL read, which no machine's speed can change.

use crate::harness::body::*;
use crate::harness::*;

const CHARGES_OF_100_CARDS: usize = 40;
/// Half of the large account's transactions, so one pass over them is far beyond it.
const MAX_ROWS_READ: usize = CHARGES_OF_100_CARDS * 100 / 2;
/// PostgreSQL may settle on one plan for all accounts after five runs.
const RUNS: usize = 7;

const READS_OF_ANY_ACCOUNT: [&str; 11] = [
    "/v1/charges?limit=1&status=canceled",
    "/v1/charges?reference=none",
    "/api/v1/paymentintents",
    "/api/v1/paymentintents?status=Succeeded",
    "/api/v1/withdrawals",
    "/api/v1/card-tokens",
    "/pix/v1/transactions",
    // In the large account, another profile has filled the table of these.
    "/stripe/v1/charges",
    "/stripe/v1/charges?created[gte]=1",
    "/sandbox/v1/events?limit=5",
    "/sandbox/v1/operations?reference=none",
];
/// These total an account's rows, so only a small account's are small.
const READS_OF_A_SMALL_ACCOUNT: [&str; 5] = [
    "/sandbox/v1/operations",
    "/sandbox/v1/operations?kind=transaction",
    "/sandbox/v1/ledger",
    "/sandbox/v1/requests",
    "/sandbox/v1/verdict",
];

/// Each table that has had too many rows read, with their count.
fn tables_read_too_much(database: &Database) -> String {
    // A session reports its counts as it ends.
    let sessions = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'umavez'";
    eventually("the sessions end", || (database.query(sessions) == "0").then_some(()));
    database.query(&format!(
        "SELECT relname, rows FROM pg_stat_user_tables tables,
             LATERAL (SELECT seq_tup_read + coalesce(sum(idx_tup_read), 0) AS rows
                      FROM pg_stat_user_indexes WHERE relid = tables.relid) counted
         WHERE rows > {MAX_ROWS_READ} AND n_live_tup > {MAX_ROWS_READ}"
    ))
}

#[test]
fn no_account_reads_through_a_large_one() {
    let mut stack = Stack::dedicated(1);
    let large = TestApp::on(stack.target(), json!({}));
    let cards = set(charge(10_000), "/payments", vec![card(100, APPROVED); 100]);
    for _ in 0..CHARGES_OF_100_CARDS {
        large
            .post(CHARGES, set(cards.clone(), "/reference", "many"))
            .unchecked()
            .send()
            .expect(201);
    }
    let small = TestApp::on(stack.target(), json!({}));
    stack.gateways[0].terminate();
    tables_read_too_much(&stack.database);
    stack.database.query("SELECT pg_stat_reset(); ANALYZE");
    stack.revive(0);

    for _ in 0..RUNS {
        for path in READS_OF_ANY_ACCOUNT {
            large.get(path).expect(200);
        }
        for path in READS_OF_ANY_ACCOUNT.iter().chain(&READS_OF_A_SMALL_ACCOUNT) {
            small.get(path).expect(200);
        }
    }
    for route in [Route::Charge, Route::Refund, Route::Transfer] {
        let purchase = Purchase::new(&small, route);
        purchase.run();
        purchase.replay();
    }
    small.advance(DAY);
    small.reset();

    stack.gateways[0].terminate();
    let read_too_much = tables_read_too_much(&stack.database);
    stack.revive(0);
    large.reset();
    assert_eq!(read_too_much, "");
}
