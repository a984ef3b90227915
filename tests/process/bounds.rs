//! More than a gateway can take gets a clear answer, and service goes on.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use crate::harness::body::*;
use crate::harness::*;

const MAX_CONNECTIONS: usize = 2048;

#[test]
fn a_connection_past_the_limit_is_told_to_come_back_and_then_served() {
    let files = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files }).unwrap();
    let stack = Stack::dedicated(1);
    let app = TestApp::on(stack.target(), json!({}));
    let purchase = Purchase::new(&app, Route::PixCharge);

    let idle: Vec<Wire> = (0..MAX_CONNECTIONS).map(|_| Wire::to(&purchase.call)).collect();
    // The harness's own connection may close at any moment and leave one place.
    let health = app.call("GET", "/healthz").unchecked();
    let mut spare = Vec::new();
    eventually("connections are shed", || {
        spare.push(Wire::to(&health));
        (spare.last_mut()?.exchange(&health).whole().status == 503).then_some(())
    });
    let shed = Wire::to(&purchase.call).exchange(&purchase.call).whole();
    assert_eq!(shed.header("Retry-After"), Some("1"));
    shed.refused(503).says("too many connections");

    drop(idle);
    eventually("there is room", || (health.send().status == 200).then_some(()));
    purchase.call.send().expect(201);
    purchase.assert_made(1);
}

#[test]
fn an_accounts_large_bodies_take_turns_and_delay_no_small_one_and_no_other_account() {
    let stack = Stack::dedicated(1);
    let app = TestApp::on(stack.target(), json!({}));
    let purchase = Purchase::new(&app, Route::Intent);
    let large = || {
        let mut body = purchase.call.body.clone();
        body.resize(100_000, b' ');
        purchase.under(&new_key()).raw(body)
    };
    let hold = app.arm_with(json!({"kind": "hold", "times": 8, "ms": 120_000}));
    let held: Vec<Pending> = (0..8).map(|_| large().start()).collect();
    hold.wait(8);

    let ninth = large();
    let shed = Wire::to(&ninth).exchange(&ninth).whole();
    assert_eq!(shed.header("Retry-After"), Some("1"));
    shed.refused(503).says("large bodies");
    purchase.call.send().expect(201);
    let neighbour = TestApp::on(stack.target(), json!({}));
    let mut padded = intent("Pix", 100).to_string().into_bytes();
    padded.resize(200_000, b' ');
    neighbour.call("POST", INTENTS).raw(padded).send().expect(201);

    hold.release();
    held.into_iter().for_each(|pending| drop(pending.reply().expect(201)));
    ninth.send().expect(201);
    purchase.assert_made(10);
}

#[test]
fn a_few_held_or_unfinished_bodies_of_10_kb_block_nobody() {
    let stack = Stack::dedicated(1);
    let app = TestApp::on(stack.target(), json!({}));
    let mut padded = intent("Pix", 100).to_string().into_bytes();
    padded.resize(10_000, b' ');
    let call = app.call("POST", INTENTS).raw(padded);
    let unfinished = |_| {
        let mut wire = Wire::to(&call);
        let request = wire.encode(&call.api_key("sk_test_nobody"));
        wire.write_bytes(&request[..request.len() - 1]);
        wire
    };
    let _strangers = Vec::from_iter((0..100).map(unfinished));
    let hold = app.arm_with(json!({"kind": "hold", "times": 8, "ms": 120_000}));
    let held: Vec<Pending> = (0..8).map(|_| call.start()).collect();
    eventually("all are held", || {
        assert!(held.iter().all(Pending::is_waiting), "one was refused");
        (hold.fired() == 8).then_some(())
    });

    call.send().expect(201);

    hold.release();
    held.into_iter().for_each(|pending| drop(pending.reply().expect(201)));
}

#[test]
fn slow_headers_are_cut_off_and_a_slow_body_gets_408() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::Charge);
    let (mut headers, mut body) = (Wire::to(&purchase.call), Wire::to(&purchase.call));
    headers.write_bytes(&headers.encode(&purchase.call)[..30]);
    let request = body.encode(&purchase.call);
    body.write_bytes(&request[..request.len() - 1]);

    headers.read(&purchase.call).assert_nothing();
    body.read(&purchase.call).whole().refused(408).says("10 seconds");
    purchase.call.send().expect(201);
}

#[test]
fn a_body_of_100_mb_is_refused_before_it_is_sent() {
    let app = TestApp::new();
    let huge = app.call("POST", CHARGES).header("Content-Length", "100000000");
    Wire::to(&huge).exchange(&huge).whole().refused(413).says("256 KiB");
}

#[test]
fn an_account_that_is_locked_delays_no_other() {
    let stack = Stack::dedicated(1);
    let [locked, other] = [(); 2].map(|()| TestApp::on(stack.target(), json!({})));
    let (stuck, free) =
        (Purchase::new(&locked, Route::Charge), Purchase::new(&other, Route::Charge));
    let session =
        stack.database.session(&format!("BEGIN; SELECT umavez.stop_account('{}');", locked.id));

    let waiting = stuck.call.start();
    let queued = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted";
    eventually("its claim waits", || (stack.database.query(queued) != "0").then_some(()));
    free.call.send().expect(201);
    assert!(waiting.is_waiting());

    drop(session);
    waiting.reply().expect(201);
}

#[test]
fn expired_keys_and_old_journal_rows_are_removed() {
    let stack = Stack::dedicated(1);
    let app = TestApp::on(stack.target(), json!({}));
    Purchase::new(&app, Route::Intent).run();
    Purchase::new(&app, Route::PixCharge).run();
    app.advance(DAY);
    let count = |table: &str| stack.database.query(&format!("SELECT count(*) FROM umavez.{table}"));
    let newest = app.journal()[0].string("/id");
    stack.database.query(
        "INSERT INTO umavez.journal
         SELECT account_id, lpad(to_hex(n), 32, '0')::uuid, NULL, 200, NULL, '{}', '{}'
         FROM (SELECT account_id FROM umavez.journal LIMIT 1) one, generate_series(1, 100000) n",
    );

    // A gateway sweeps as it starts.
    let _sweeper = stack.database.serve().start();
    eventually("the journal is trimmed", || (count("journal") == "100000").then_some(()));
    assert_eq!(count(&format!("journal WHERE id = '{newest}'")), "1");
    assert_eq!(
        stack.database.query("SELECT space FROM umavez.idempotency_keys").get(..4),
        Some("pix/")
    );
    assert_eq!(count("idempotency_keys"), "1");
}
