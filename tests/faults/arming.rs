//! Which requests a fault hits, and how often.

use crate::harness::body::*;
use crate::harness::*;

const FAULTS: &str = "/sandbox/v1/faults";

#[test]
fn a_fault_skips_and_then_hits_in_order() {
    let app = TestApp::new();
    let fault = app.arm_with(json!({"kind": "reject", "skip": 2, "times": 3}));
    let statuses = [(); 6].map(|()| app.post(CHARGES, charge(100)).send().status);
    assert_eq!(statuses, [201, 201, 503, 503, 503, 201]);
    assert_eq!(fault.fired(), 3);
}

each_route!(hits_are_counted_exactly_across_gateways per profile);
fn hits_are_counted_exactly_across_gateways(route: Route) {
    for (kind, status) in [("reject", 503), ("fail", 500), ("error_after_commit", 504)] {
        let app = TestApp::new();
        let purchase = Purchase::new(&app, route);
        let fault = app.arm_with(json!({"kind": kind, "skip": 3, "times": 7}));

        let replies = all_at_once((0..20).map(|_| purchase.under(&new_key()).unchecked()));

        let count = |status| replies.iter().filter(|reply| reply.status == status).count();
        assert_eq!(
            (count(status), count(route.first_status()), fault.fired()),
            (7, 13, 7),
            "{kind}"
        );
        purchase.assert_made(if kind == "error_after_commit" { 20 } else { 13 });
    }
}

#[test]
fn by_default_a_fault_hits_only_requests_that_move_money() {
    let app = TestApp::new();
    let paid =
        app.create(CHARGES, charge_paid_by(card(100, APPROVED))).string("/transactions/0/uuid");
    let unpaid = app.create(CHARGES, charge(100)).string("/uuid");
    let fault = app.arm("reject");

    let token = app.card_token(APPROVED);
    app.create(SESSIONS, json!({"cardToken": token, "amount": 100}));
    app.get(CHARGES).expect(200);
    app.call("POST", &format!("{CHARGES}/{unpaid}/cancel")).send().expect(200);
    app.advance(0);
    assert_eq!(fault.fired(), 0);

    app.post(&format!("/v1/transactions/{paid}/refund"), json!({})).send().refused(503);
}

#[test]
fn method_and_path_narrow_a_fault_and_a_star_is_one_segment() {
    let app = TestApp::new();
    let [one, other] =
        [(); 2].map(|()| format!("{CHARGES}/{}", app.create(CHARGES, charge(100)).string("/uuid")));
    app.arm_with(json!({"kind": "reject", "method": "GET", "path": one}));
    app.arm_with(json!({"kind": "reject", "path": "/v1/charges/*/pay", "status": 429}));

    app.get(&other).expect(200);
    app.create(CHARGES, charge(100));
    app.get(&format!("{one}?refresh=true")).refused(503);
    app.post(&format!("{other}/pay"), json!([card(100, APPROVED)])).send().refused(429);
}

#[test]
fn a_lookup_can_lose_its_response_too() {
    let app = TestApp::new();
    app.post(PIX_CHARGES, pix_charge(100)).key("loja/1").send().expect(201);
    app.arm_with(
        json!({"kind": "drop_response", "method": "GET", "path": "/pix/v1/transactions/*"}),
    );

    let lookup = app.call("GET", "/pix/v1/transactions/loja%2F1");
    Wire::to(&lookup).exchange(&lookup).assert_nothing();

    app.journal()[0].has(json!({"decision": "read", "delivered": false}));
    lookup.send().expect(200);
}

#[test]
fn a_star_stands_for_a_key_that_has_a_slash() {
    let app = TestApp::new();
    app.post(PIX_CHARGES, pix_charge(100)).key("loja/1").send().expect(201);
    app.arm_with(json!({"kind": "reject", "method": "GET", "path": "/pix/v1/transactions/*"}));
    app.get("/pix/v1/transactions/loja/1").refused(503);
    app.get("/pix/v1/transactions/loja/1").expect(200);
}

#[test]
fn a_fault_belongs_to_its_account() {
    let (app, other) = (TestApp::new(), TestApp::new());
    let fault = app.arm("reject");
    other.create(CHARGES, charge(100));
    assert_eq!(fault.fired(), 0);
}

#[test]
fn a_request_counts_only_if_it_reaches_the_faults_point() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::Intent);
    purchase.run();
    let (after_claim, after_commit) = (app.arm("fail"), app.arm("drop_response"));

    purchase.call.set("/amount", "cem").send().refused(400);
    purchase.changed().send().refused(409);
    assert_eq!((after_claim.fired(), after_commit.fired()), (0, 0));

    purchase.call.try_send().unwrap_err();
    assert_eq!((after_claim.fired(), after_commit.fired()), (0, 1));
}

#[test]
fn several_faults_may_hit_one_request() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::Intent);
    let faults = [app.arm("hold"), app.arm("decline"), app.arm("drop_response")];
    let pending = purchase.call.start();
    faults[0].wait(1);
    faults[0].release();

    pending.try_reply().unwrap_err();

    assert_eq!(faults.map(|fault| fault.fired()), [1, 1, 1]);
    purchase.replay().json.has(json!({"status": "Failed"}));
}

#[test]
fn of_two_faults_that_exclude_each_other_the_older_fires_first() {
    let app = TestApp::new();
    let call = app.post(CHARGES, charge(100));
    app.arm("drop_request");
    let younger = app.arm("reject");

    call.try_send().unwrap_err();
    assert_eq!(younger.fired(), 0);
    call.send().refused(503);
    call.send().expect(201);
}

#[test]
fn a_wrong_fault_is_refused_with_the_valid_choices() {
    let app = TestApp::new();
    let arm = |fault| app.post(FAULTS, fault).send();

    arm(json!({"kind": "drop-response"}))
        .invalid("kind")
        .says("drop_response")
        .says("webhook_early");
    arm(json!({"kind": "hold", "path": "/v1/charge"})).invalid("path").says("/v1/charges");
    arm(json!({"kind": "hold", "path": "/v1/*/*/*/*"})).invalid("path");
    arm(json!({"kind": "reject", "path": "/sandbox/v1/faults"})).invalid("path");
    arm(json!({"kind": "webhook_drop", "event": "charge.payed"}))
        .invalid("event")
        .says("charge.paid");
    arm(json!({"kind": "reject", "method": "BREW"})).invalid("method");
    let patch = arm(json!({"kind": "reject", "method": "PATCH"}));
    assert!(!patch.invalid("method").text.contains("patch"), "{patch:?}");
    for method in ["PUT", "DELETE"] {
        arm(json!({"kind": "reject", "method": method})).invalid("path").says("is required");
    }
    arm(json!({"kind": "reject", "status": 200})).invalid("status");
    arm(json!({"kind": "reject", "times": 0})).invalid("times");
    arm(json!({"kind": "reject", "skip": -1})).invalid("skip");
    arm(json!({"kind": "hold", "ms": -1})).invalid("ms");
    arm(json!({"kind": "fail", "status": 502})).invalid("status").says("reject");
    arm(json!({"kind": "webhook_hold", "ms": 100})).invalid("ms").says("delay_response");

    assert!(app.list(FAULTS).is_empty());
}

#[test]
fn faults_are_listed_newest_first_and_a_deleted_one_hits_nothing() {
    let app = TestApp::new();
    let (older, newer) = (app.arm("reject"), app.arm("webhook_drop"));
    json!(app.list(FAULTS)).has(json!([{"id": newer.id}, {"id": older.id, "kind": "reject"}]));

    older.delete();

    app.get(&older.path).refused(404);
    app.create(CHARGES, charge(100));
}

#[test]
fn wait_answers_when_the_fault_fires_or_else_when_its_time_is_up() {
    let app = TestApp::new();
    let fault = app.arm("reject");
    app.get(&format!("{}?wait=1", fault.path)).expect(200).has(json!({"fired": 0}));

    let waiting = app.call("GET", &format!("{}?wait=60", fault.path)).via(0).start();
    app.post(CHARGES, charge(100)).via(1).send().refused(503);

    waiting.reply().expect(200).has(json!({"fired": 1}));
}
