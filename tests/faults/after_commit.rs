//! The faults that charge people twice: the money has moved, and the client cannot tell.

use super::{entry_hit_by, kept_alive};
use crate::harness::*;

#[track_caller]
fn assert_moved_unheard(app: &TestApp, purchase: &Purchase<'_>, kind: &str) {
    purchase.assert_made(1);
    entry_hit_by(app, kind).has(json!({"decision": "executed", "delivered": false}));
    purchase.replay();
    purchase.assert_made(1);
}

each_route!(drop_response_commits_and_closes_the_connection);
fn drop_response_commits_and_closes_the_connection(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    app.arm("drop_response");

    kept_alive(&app).exchange(&purchase.call).assert_nothing();

    assert_moved_unheard(&app, &purchase, "drop_response");
}

each_route!(truncate_response_sends_the_head_and_half_the_body with a body);
fn truncate_response_sends_the_head_and_half_the_body(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    app.arm("truncate_response");

    let received = kept_alive(&app).exchange(&purchase.call);

    let Received::Part { reply, promised } = received else { panic!("{received:?}") };
    assert_eq!((reply.status, reply.text.len()), (route.first_status(), promised / 2));
    assert_moved_unheard(&app, &purchase, "truncate_response");
}

#[test]
fn truncate_response_keeps_even_an_empty_answer_from_the_client() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::PayTransaction);
    app.arm("truncate_response");

    purchase.call.try_send().unwrap_err();

    assert_moved_unheard(&app, &purchase, "truncate_response");
}

each_route!(error_after_commit_answers_with_a_proxys_page);
fn error_after_commit_answers_with_a_proxys_page(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    app.arm("error_after_commit");

    let reply = purchase.call.unchecked().send();

    reply.expect(504);
    assert!(reply.header("Content-Type").unwrap().starts_with("text/html"));
    assert!(reply.text.contains("<html") && reply.text.contains("504"), "{reply:?}");
    assert_moved_unheard(&app, &purchase, "error_after_commit");
}

each_route!(delay_response_commits_first_and_answers_on_release);
fn delay_response_commits_first_and_answers_on_release(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let delay = app.arm("delay_response");
    let delayed = purchase.call.start();
    delay.wait(1);

    purchase.assert_made(1);
    purchase.replay();
    assert!(delayed.is_waiting());

    delay.release();
    delayed.reply().expect(route.first_status());
    entry_hit_by(&app, "delay_response").has(json!({"delivered": true}));
    purchase.assert_made(1);
}

each_route!(replays_are_hit_too per profile);
fn replays_are_hit_too(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    purchase.run();

    for kind in ["drop_response", "truncate_response"] {
        app.arm(kind);
        purchase.call.try_send().unwrap_err();
        entry_hit_by(&app, kind).has(json!({"decision": "replayed", "delivered": false}));
    }
    app.arm_with(json!({"kind": "error_after_commit", "status": 502}));
    purchase.call.unchecked().send().expect(502);
    let delay = app.arm_with(json!({"kind": "delay_response", "ms": 10}));
    purchase.replay();
    assert_eq!(delay.fired(), 1);

    purchase.assert_made(1);
}

each_route!(a_keyless_retry_after_a_lost_response_pays_twice: Charge, Intent, Refund, StripePayment, StripeRefund);
fn a_keyless_retry_after_a_lost_response_pays_twice(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    app.arm("drop_response");

    purchase.keyless().try_send().unwrap_err();
    purchase.keyless().send().expect(route.first_status());

    purchase.assert_made(2);
}

#[test]
fn lose_result_leaves_other_profiles_alone() {
    let app = TestApp::new();
    let lose = app.arm("lose_result");
    for route in [Route::Intent, Route::PixCharge] {
        let purchase = Purchase::new(&app, route);
        purchase.run();
        purchase.replay();
    }
    assert_eq!(lose.fired(), 0);
}

#[test]
fn a_connection_outlives_faults_that_answer() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::Intent);
    let mut wire = kept_alive(&app);
    for (kind, status) in [("reject", 503), ("store_unavailable", 503), ("fail", 500)] {
        app.arm(kind);
        wire.exchange(&purchase.call).whole().refused(status);
    }
    wire.exchange(&purchase.call).whole().expect(201);
}
