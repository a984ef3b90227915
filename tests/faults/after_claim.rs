//! Faults that strike while a request holds its key.

use super::{entry_hit_by, kept_alive};
use crate::harness::*;

each_route!(hold_keeps_the_key_in_flight_until_another_gateway_releases_it);
fn hold_keeps_the_key_in_flight_until_another_gateway_releases_it(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let hold = app.arm("hold");
    let held = purchase.call.via(0).start();
    app.call("GET", &format!("{}?wait=60", hold.path))
        .via(1)
        .send()
        .expect(200)
        .has(json!({"fired": 1}));

    purchase.profile.assert_in_flight(&purchase.call.via(0).send());
    purchase.profile.assert_in_flight(&purchase.call.via(1).send());
    purchase.assert_made(0);
    assert!(held.is_waiting());

    app.call("POST", &format!("{}/release", hold.path)).via(1).send().expect(200);
    held.reply().expect(route.first_status());
    entry_hit_by(&app, "hold").has(json!({"decision": "executed", "delivered": true}));
    purchase.assert_made(1);
}

each_route!(hold_ends_by_itself_after_ms per profile);
fn hold_ends_by_itself_after_ms(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    app.arm_with(json!({"kind": "hold", "ms": 150}));

    let started = std::time::Instant::now();
    purchase.run();

    assert!(started.elapsed().as_millis() >= 150);
    purchase.assert_made(1);
}

each_route!(drop_in_flight_closes_at_once_and_commits_later);
fn drop_in_flight_closes_at_once_and_commits_later(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let fault = app.arm("drop_in_flight");

    kept_alive(&app).exchange(&purchase.call).assert_nothing();

    purchase.profile.assert_in_flight(&purchase.call.send());
    purchase.assert_made(0);
    fault.release();
    purchase.wait_until_made();
    purchase.replay();
    entry_hit_by(&app, "drop_in_flight").has(json!({"decision": "executed", "delivered": false}));
    purchase.assert_made(1);
}

each_route!(fail_answers_500_and_spends_or_frees_the_key);
fn fail_answers_500_and_spends_or_frees_the_key(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    app.arm("fail");

    purchase.call.send().refused(500);

    entry_hit_by(&app, "fail").has(json!({"status": 500, "delivered": true}));
    app.advance(LEASE);
    purchase.assert_made(0);
    match purchase.profile {
        Profile::Charges => _ = purchase.call.send().fails(409, "idempotency_key.failed"),
        Profile::Stripe => _ = purchase.call.send().refused(500),
        _ => _ = purchase.run(),
    }
}

each_route!(crash_leaves_the_key_in_flight_and_only_pix_finishes_it);
fn crash_leaves_the_key_in_flight_and_only_pix_finishes_it(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    app.arm("crash");

    kept_alive(&app).exchange(&purchase.call).assert_nothing();

    entry_hit_by(&app, "crash").has(json!({"delivered": false}));
    purchase.profile.assert_in_flight(&purchase.call.send());
    app.advance(LEASE);
    purchase.assert_made(usize::from(purchase.profile == Profile::Pix));
}

each_route!(hold_fail_and_crash_also_hit_keyless_requests: Charge, Intent, Refund);
fn hold_fail_and_crash_also_hit_keyless_requests(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    app.arm("fail");
    purchase.keyless().send().refused(500);
    app.arm("crash");
    purchase.keyless().try_send().unwrap_err();
    let hold = app.arm("hold");
    let held = purchase.keyless().start();
    hold.wait(1);
    app.advance(LEASE);
    purchase.assert_made(0);

    hold.release();

    held.reply().expect(201);
    purchase.assert_made(1);
}

#[test]
fn an_abandoned_transfer_that_the_balance_no_longer_covers_frees_its_key() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::Transfer);
    app.arm("crash");
    purchase.call.try_send().unwrap_err();
    app.set_balance(0);

    app.advance(LEASE);

    app.get(&format!("{}/{}", body::PIX_CHARGES, purchase.key)).refused(404);
    app.set_balance(OPENING_BALANCE);
    purchase.run();
    purchase.assert_made(1);
}
