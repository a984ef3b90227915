//! Held requests: letting them go, outliving their account's data, and what they cost others.

use crate::harness::body::*;
use crate::harness::*;

/// Long enough that only a release ends it.
fn long_hold(app: &TestApp, times: usize) -> Fault<'_> {
    app.arm_with(json!({"kind": "hold", "times": times, "ms": 100_000}))
}

#[test]
fn a_release_lets_go_only_of_what_is_held_at_that_moment() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::Intent);
    let hold = long_hold(&app, 2);
    for turn in 1..=2 {
        let held = purchase.under(&new_key()).start();
        hold.wait(turn as i64);
        purchase.assert_made(turn - 1);
        assert!(held.is_waiting());
        hold.release();
        held.reply().expect(201);
    }
}

#[test]
fn deleting_a_hold_lets_go_of_its_requests() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::Intent);
    let hold = long_hold(&app, 1);
    let held = purchase.call.start();
    hold.wait(1);

    hold.delete();

    eventually("the request is answered", || (!held.is_waiting()).then_some(()));
    held.reply().expect(201);
}

#[track_caller]
fn assert_reset_undoes(app: &TestApp, call: &Call) {
    let hold = long_hold(app, 1);
    let held = call.start();
    hold.wait(1);

    app.reset();

    let reply = held.reply();
    assert!(reply.status >= 400, "{reply:?}");
    app.advance(LEASE);
    assert!(app.list("/sandbox/v1/operations").is_empty() && app.events().is_empty());
    assert!(app.journal().is_empty(), "{:#?}", app.journal());
    assert_eq!(app.balance(), OPENING_BALANCE);
}

each_route!(a_request_held_across_a_reset_commits_nothing);
fn a_request_held_across_a_reset_commits_nothing(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    assert_reset_undoes(&app, &purchase.call);

    let again = Purchase::new(&app, route);
    again.under(&purchase.key).send().expect(route.first_status());
    again.assert_made(1);
}

each_route!(a_keyless_request_held_across_a_reset_commits_nothing: Charge, PayCharge, Intent, Refund);
fn a_keyless_request_held_across_a_reset_commits_nothing(route: Route) {
    let app = TestApp::new();
    assert_reset_undoes(&app, &Purchase::new(&app, route).keyless());
}

#[test]
fn a_keyless_pix_intent_which_needs_nothing_stored_also_commits_nothing() {
    let app = TestApp::new();
    assert_reset_undoes(&app, &app.post(INTENTS, intent("Pix", 100)));
}

#[test]
fn five_hundred_held_requests_hold_no_connection_and_block_nobody() {
    const HELD: usize = 500;
    let stack = Stack::dedicated(1);
    let [app, other] = [(); 2].map(|()| TestApp::on(stack.target(), json!({})));
    let purchase = Purchase::new(&app, Route::Charge);
    let hold = long_hold(&app, HELD);
    let mut held = Vec::new();
    // In batches, since this is about requests that wait and not about a burst of arrivals.
    while held.len() < HELD {
        held.extend((0..50).map(|_| purchase.under(&new_key()).start()));
        hold.wait(held.len() as i64);
    }

    eventually("no transaction is open", || {
        (stack.database.open_transactions() == 0).then_some(())
    });
    for route in [Route::Charge, Route::Intent, Route::Transfer] {
        let purchase = Purchase::new(&other, route);
        purchase.run();
        purchase.assert_made(1);
    }
    assert!(held.iter().all(Pending::is_waiting));

    hold.release();
    for pending in held {
        pending.reply().expect(201);
    }
    purchase.assert_made(HELD);
}
