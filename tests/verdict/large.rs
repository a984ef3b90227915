//! Verdicts over long journals take turns, and stand in no other account's way.

use crate::harness::body::*;
use crate::harness::*;

const ROUTES: [&str; 2] = ["/sandbox/v1/verdict", "/sandbox/v1/evidence"];

/// An account whose journal has this many copies of one lookup.
fn with_journal(database: &Database, gateway: &Gateway, requests: u32) -> TestApp {
    let app = TestApp::on(Target::of(gateway), json!({}));
    app.get(&format!("/api/v1/paymentintents?reference={}", "x".repeat(100))).expect(200);
    database.query(&format!(
        "INSERT INTO umavez.journal (account_id, id, status, entry, bodies)
         SELECT account_id, gen_random_uuid(), status, entry, bodies
         FROM umavez.journal, generate_series(2, {requests}) WHERE account_id = '{}'",
        app.id
    ));
    app
}

#[test]
fn many_verdicts_over_long_journals_take_one_database_connection() {
    let database = Database::start();
    let gateway = database.serve().start();
    let apps = [(); 2].map(|()| with_journal(&database, &gateway, 2_100));

    // Every reading of evidence stops at this table, where it can be counted.
    let lock = database.session("BEGIN; LOCK delivery_attempts; SELECT 1;");
    let calls = apps.iter().flat_map(|app| ROUTES.map(|route| app.call("GET", route))).cycle();
    let pending = Vec::from_iter(calls.take(12).map(|call| call.start()));
    let readers = || {
        let sql = "SELECT count(*) FROM pg_stat_activity
                   WHERE query LIKE '%acknowledged ON%' AND state = 'active' AND pid <> pg_backend_pid()";
        database.query(sql).parse::<u32>().unwrap()
    };
    eventually("a verdict reaches the lock", || (readers() > 0).then_some(()));
    assert_eq!([(); 5].map(|()| readers()).into_iter().max(), Some(1));
    drop(lock);
    // The one that met the lock may have run out of patience with it.
    let answered = pending.into_iter().map(Pending::reply).filter(|reply| reply.status == 200);
    assert!(answered.count() >= 10);
}

#[test]
fn a_small_account_is_judged_while_large_ones_wait_for_their_turn() {
    let database = Database::start();
    let gateway = database.serve().start();
    let [stalled, large, small] =
        [15_000, 2_100, 10].map(|size| with_journal(&database, &gateway, size));

    // This client reads the start of its evidence and no more, so its turn does not end.
    let url = format!("http://{}{}", gateway.address(), ROUTES[1]);
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    let unread = RUNTIME
        .block_on(async { client.get(url).bearer_auth(&stalled.api_key).send().await })
        .unwrap();
    let waiting = large.call("GET", ROUTES[0]).start();
    for _ in 0..20 {
        small.get(ROUTES[0]).expect(200);
    }
    assert!(waiting.is_waiting());
    drop(unread);
    waiting.reply().expect(200);
}

#[test]
fn a_long_journal_gets_the_findings_that_it_would_get_unsifted() {
    let database = Database::start();
    let gateway = database.serve().start();
    let app = with_journal(&database, &gateway, 2_100);
    let pay = |cents: i64, reference: Option<&str>| {
        let body = set(charge_paid_by(card(cents, APPROVED)), "/reference", reference);
        app.post(CHARGES, body).key(&new_key())
    };
    let verdict = || {
        let sifted = app.get(ROUTES[0]).expect(200);
        // A verdict with expectations reads everything, and no payment here can break this one.
        let whole = app.get(&format!("{}?expect=payout=1", ROUTES[0])).expect(200);
        assert_eq!(sifted["findings"], whole["findings"]);
        sifted
    };
    for order in ["first", "second", "third"] {
        pay(700, Some(order)).send().expect(201);
    }
    verdict().has(json!({"result": "pass"}));

    pay(700, Some("second")).send().expect(201);
    app.arm("drop_response");
    pay(900, None).try_send().unwrap_err();
    pay(900, None).send().expect(201);
    let rules = ["duplicate_payment", "duplicate_payment", "new_key_after_unknown_outcome"];
    verdict().has(json!({"result": "fail", "findings": rules.map(|rule| json!({"rule": rule}))}));
}
