//! Faults that stop a request before it has a key: nothing happened, and a retry runs.

use super::{entry_hit_by, kept_alive};
use crate::harness::*;

each_route!(reject_answers_503_in_the_profiles_own_body);
fn reject_answers_503_in_the_profiles_own_body(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    app.arm("reject");

    assert_eq!(
        purchase.call.send().refused(503).header("Retry-After"),
        purchase.profile.retry_after()
    );

    entry_hit_by(&app, "reject")
        .has(json!({"decision": "refused", "status": 503, "delivered": true}));
    purchase.assert_made(0);
    purchase.run();
    purchase.assert_made(1);
}

each_route!(reject_takes_a_status_and_only_429_and_503_state_a_wait per profile);
fn reject_takes_a_status_and_only_429_and_503_state_a_wait(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    for (status, wait) in [(429, purchase.profile.retry_after()), (500, None)] {
        app.arm_with(json!({"kind": "reject", "status": status}));
        assert_eq!(purchase.call.send().refused(status).header("Retry-After"), wait);
    }
    app.arm_with(json!({"kind": "reject", "status": 502}));
    assert_eq!(purchase.call.unchecked().send().refused(502).header("Retry-After"), None);
    purchase.assert_made(0);
}

each_route!(drop_request_closes_the_connection_unanswered);
fn drop_request_closes_the_connection_unanswered(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    app.arm("drop_request");

    kept_alive(&app).exchange(&purchase.call).assert_nothing();

    entry_hit_by(&app, "drop_request").has(json!({"delivered": false, "operationId": null}));
    purchase.assert_made(0);
    purchase.run();
    purchase.assert_made(1);
}

each_route!(store_unavailable_lets_keyless_requests_through: Charge, Intent, Refund);
fn store_unavailable_lets_keyless_requests_through(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let fault = app.arm("store_unavailable");

    purchase.keyless().send().expect(201);
    assert_eq!(fault.fired(), 0);

    purchase.profile.assert_store_unavailable(&purchase.call.send());
    entry_hit_by(&app, "store_unavailable")
        .has(json!({"decision": "refused", "key": purchase.key}));
    purchase.assert_made(1);
}
