//! Gateways and PostgreSQL really killed or paused. `umavez contract` stages the same with faults.

use std::time::{Duration, Instant};

use crate::harness::body::*;
use crate::harness::*;

const ROUTES: [Route; 5] =
    [Route::Charge, Route::Intent, Route::Withdrawal, Route::PixCharge, Route::Transfer];

/// An account for each route, so that each purchase has its balance to itself.
fn accounts(stack: &Stack) -> [TestApp; 5] {
    ROUTES.map(|_| TestApp::on(stack.target(), json!({})))
}

fn purchases(apps: &[TestApp]) -> Vec<Purchase<'_>> {
    apps.iter().zip(ROUTES).map(|(app, route)| Purchase::new(app, route)).collect()
}

/// Starts each purchase on the first gateway, and stops it just after its claim.
fn held<'a>(apps: &'a [TestApp], purchases: &[Purchase<'_>]) -> (Vec<Fault<'a>>, Vec<Pending>) {
    let hold = |(app, purchase): (&'a TestApp, &Purchase<'_>)| {
        let hold = app.arm("hold");
        let pending = purchase.call.via(0).start();
        hold.wait(1);
        (hold, pending)
    };
    apps.iter().zip(purchases).map(hold).unzip()
}

// aws-powertools/powertools-lambda-python#4759
#[test]
fn all_05_keys_of_a_killed_gateway_run_once_after_the_lease() {
    let mut stack = Stack::dedicated(2);
    let apps = accounts(&stack);
    let purchases = purchases(&apps);
    let (_, pending) = held(&apps, &purchases);

    stack.gateways[0].kill();

    assert!(pending.into_iter().all(|call| call.try_reply().is_err()));
    stack.revive(0);
    for (app, purchase) in apps.iter().zip(&purchases) {
        purchase.profile.assert_in_flight(&purchase.call.send());
        app.advance(LEASE);
        assert_eq!(purchase.id(&purchase.replay()), purchase.id(&purchase.replay()));
        purchase.assert_made(1);
    }
}

#[test]
fn all_05_a_gateway_that_was_only_paused_commits_nothing() {
    let stack = Stack::dedicated(2);
    let apps = accounts(&stack);
    let purchases = purchases(&apps);
    let (holds, pending) = held(&apps, &purchases);

    stack.gateways[0].signal(Signal::STOP);
    let mut successors = Vec::new();
    for ((app, purchase), hold) in apps.iter().zip(&purchases).zip(&holds) {
        app.post("/sandbox/v1/clock/advance", json!({"seconds": LEASE})).via(1).send().expect(200);
        successors.push(purchase.call.via(1).send());
        app.call("POST", &format!("{}/release", hold.path)).via(1).send().expect(200);
    }
    stack.gateways[0].signal(Signal::CONT);

    for ((purchase, former), successor) in purchases.iter().zip(pending).zip(successors) {
        assert_eq!(purchase.id(&former.reply()), purchase.id(&successor));
        purchase.assert_made(1);
    }
}

#[test]
fn px_09_an_abandoned_key_is_finished_in_real_time_with_no_request_at_all() {
    let (database, receiver) = (Database::start(), Receiver::start());
    let gateway = database.serve().args(&["--lease-seconds", "1"]).start();
    let settings = json!({"clockFrozen": false, "webhookUrl": receiver.url});
    let app = TestApp::on(Target::of(&gateway), settings);
    let purchase = Purchase::new(&app, Route::Transfer);
    app.arm("crash");

    purchase.call.try_send().unwrap_err();

    receiver.wait("transaction.approved").json["data"].has(json!({"externalId": purchase.key}));
    purchase.assert_made(1);
}

#[test]
fn all_11_without_postgresql_every_request_is_refused_in_time_and_service_returns() {
    let mut stack = Stack::dedicated(1);
    let apps = accounts(&stack);
    let purchases = purchases(&apps);
    purchases[0].run();

    stack.database.crash();

    let started = Instant::now();
    let keyed = purchases.iter().map(|purchase| purchase.call.clone());
    let others = [purchases[0].keyless(), purchases[1].keyless()].into_iter().chain(
        [CHARGES, INTENTS, PIX_CHARGES, "/sandbox/v1/account"]
            .map(|path| apps[0].call("GET", path)),
    );
    let replies = all_at_once(keyed.chain(others));
    assert!(started.elapsed() < Duration::from_secs(5), "the rule itself states this bound");
    for (purchase, reply) in purchases.iter().zip(&replies) {
        purchase.profile.assert_store_unavailable(reply);
    }
    for reply in &replies[purchases.len()..] {
        reply.refused(503);
    }
    apps[0].get("/healthz").expect(200);
    apps[0].get("/readyz").expect(503);

    stack.database.restart();

    for purchase in &purchases {
        eventually("service returns", || (purchase.call.send().status == 201).then_some(()));
        purchase.assert_made(1);
    }
    // A release crosses gateways by a connection of its own, which must have come back too.
    let hold = apps[1].arm_with(json!({"kind": "hold", "ms": 100_000}));
    let pending = purchases[1].under(&new_key()).start();
    hold.wait(1);
    hold.release();
    eventually("the release arrives", || (!pending.is_waiting()).then_some(()));
}

#[test]
fn ch_08_a_request_that_loses_postgresql_midway_neither_spends_its_key_nor_pays_twice() {
    let mut stack = Stack::dedicated(1);
    let app = TestApp::on(stack.target(), json!({}));
    let purchase = Purchase::new(&app, Route::Charge);
    let hold = app.arm_with(json!({"kind": "hold", "ms": 2_000}));
    let pending = purchase.call.start();
    hold.wait(1);

    stack.database.crash();
    let interrupted = pending.reply();
    stack.database.restart();

    // On a very slow machine the hold may have ended first, and then the payment stands.
    assert!([201, 400].contains(&interrupted.status), "{interrupted:?}");
    eventually("service returns", || (app.get("/readyz").status == 200).then_some(()));
    app.advance(LEASE);
    purchase.run();
    purchase.assert_made(1);
}

#[test]
fn a_payment_whose_commit_is_never_reported_is_replayed_and_made_once() {
    let database = Database::start();
    let proxy = Proxy::to(&database);
    let gateway = proxy.serve().start();
    // The first commits in one statement, and the second in a transaction.
    for (lost, route) in (1..).zip([Route::PixCharge, Route::Withdrawal]) {
        let app = TestApp::on(Target::of(&gateway), json!({}));
        let purchase = Purchase::new(&app, route);
        proxy.lose_reply_to("INSERT INTO journal", &purchase.key);

        purchase.call.send();

        proxy.wait_for_lost_replies(lost);
        purchase.assert_made(1);
        purchase.replay();
        purchase.assert_made(1);
    }
}
