//! `GET /sandbox/v1/verdict`, over what real requests leave in the journal.

mod criteria;
mod large;
mod stored;

use crate::harness::*;

fn verdict(app: &TestApp) -> Value {
    app.get("/sandbox/v1/verdict").expect(200)
}

#[track_caller]
fn assert_finds(app: &TestApp, rules: &[&str]) {
    let verdict = verdict(app);
    let findings = verdict.list("/findings");
    assert_eq!(
        findings.iter().map(|finding| finding.string("/rule")).collect::<Vec<_>>(),
        rules,
        "{verdict:#}"
    );
    let failed = findings.iter().any(|finding| finding["severity"] == "error");
    assert_eq!(verdict["result"], if failed { "fail" } else { "pass" }, "{verdict:#}");
}

fn lose(app: &TestApp, fault: &str, call: &Call) {
    app.arm(fault);
    assert!(call.try_send().is_err());
}

const DUPLICATE: &str = "duplicate_payment";
const NEW_KEY: &str = "new_key_after_unknown_outcome";

fn the_same_key_after_a_lost_response_passes(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    lose(&app, "drop_response", &purchase.call);
    purchase.replay();
    assert_finds(&app, &[]);
}
each_route!(the_same_key_after_a_lost_response_passes);

fn a_new_key_after_a_lost_response_is_a_duplicate(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    lose(&app, "drop_response", &purchase.call);
    purchase.under(&new_key()).send();
    assert_finds(&app, &[DUPLICATE, NEW_KEY]);
    let mut journal = app.journal();
    journal.retain(|entry| entry["path"] == purchase.call.path);
    assert_eq!(
        verdict(&app)["findings"][0]["requestIds"],
        json!([journal[1]["id"], journal[0]["id"]])
    );
}
each_route!(a_new_key_after_a_lost_response_is_a_duplicate with a body);

fn a_new_key_after_a_lost_request_fails_though_it_paid_once(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    lose(&app, "drop_request", &purchase.call);
    purchase.under(&new_key()).send();
    purchase.assert_made(1);
    assert_finds(&app, &[NEW_KEY]);
}
each_route!(a_new_key_after_a_lost_request_fails_though_it_paid_once);

fn two_equal_purchases_that_were_both_answered_pass(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    purchase.run();
    purchase.under(&new_key()).send();
    purchase.assert_made(2);
    assert_finds(&app, &[]);
}
each_route!(two_equal_purchases_that_were_both_answered_pass with a body);

fn a_changed_body_is_a_bad_retry_in_doubt_and_a_reused_key_otherwise(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    lose(&app, "drop_response", &purchase.call);
    purchase.profile.assert_mismatch(&purchase.changed().send());
    purchase.replay();
    assert_finds(&app, &["body_changed_on_retry"]);

    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    purchase.run();
    purchase.profile.assert_mismatch(&purchase.changed().send());
    assert_finds(&app, &["key_reused"]);
}
each_route!(a_changed_body_is_a_bad_retry_in_doubt_and_a_reused_key_otherwise with a body);

fn moving_money_without_a_key_is_a_warning(route: Route) {
    let app = TestApp::new();
    Purchase::new(&app, route).keyless().send();
    assert_finds(&app, &["missing_key"]);
}
each_route!(moving_money_without_a_key_is_a_warning: Charge, PayCharge, PayTransaction, Intent, Refund, StripePayment, StripeRefund);

fn a_payment_is_left_behind_until_a_list_shows_it(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    lose(&app, "drop_response", &purchase.call);
    assert_finds(&app, &["outcome_never_learnt"]);
    app.get(&purchase.list_path()).expect(200);
    assert_finds(&app, &[]);
}
each_route!(a_payment_is_left_behind_until_a_list_shows_it per profile);

#[test]
fn only_an_acknowledged_webhook_tells_the_client() {
    let (app, receiver) = TestApp::with_receiver();
    receiver.answer_with(500);
    lose(&app, "drop_response", &Purchase::new(&app, Route::Intent).call);
    app.advance(0);
    assert_finds(&app, &["outcome_never_learnt"]);
    receiver.answer_with(200);
    app.advance(5);
    assert_finds(&app, &[]);
}

#[test]
fn a_new_key_is_right_after_a_lookup_that_finds_nothing() {
    let app = TestApp::new();
    let pix = app.post(body::PIX_CHARGES, body::pix_charge(1000));
    lose(&app, "drop_request", &pix.key("shop/7-t1"));
    app.get("/pix/v1/transactions/shop%2F7-t1").expect(404);
    pix.key("shop/7-t2").send().expect(201);

    let intent = app.post(body::INTENTS, body::intent("Pix", 1000)).set("/reference", "order 7");
    lose(&app, "drop_request", &intent.key("first"));
    app.get("/api/v1/paymentintents?reference=order+7").expect(200);
    intent.key("second").send().expect(201);
    assert_finds(&app, &[]);
}

#[test]
fn a_new_key_is_right_after_the_old_one_is_said_to_have_failed() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::Charge);
    app.arm("fail");
    purchase.call.send().expect(500);
    purchase.call.send().fails(409, "idempotency_key.failed");
    purchase.under(&new_key()).send().expect(201);
    assert_finds(&app, &[]);
}

#[test]
fn a_second_pix_is_right_only_once_the_first_has_ended() {
    let app = TestApp::new();
    let pix = app.post(body::PIX_CHARGES, body::pix_charge(1000));
    pix.key("order-t1").send().expect(201);
    app.advance(DAY + 1);
    app.get("/pix/v1/transactions/order-t1").data(200).has(json!({"status": "cancelled"}));
    pix.key("order-t2").send().expect(201);
    assert_finds(&app, &[]);
    pix.key("order-t3").send().expect(201);
    assert_finds(&app, &[DUPLICATE]);
}

#[test]
fn a_new_key_for_a_reconciling_payout_is_a_duplicate_whatever_the_keys() {
    let app = TestApp::new();
    for _ in 0..2 {
        app.post(body::TRANSFERS, body::transfer(1000, body::RECONCILING_KEY))
            .key(&new_key())
            .send()
            .expect(202);
    }
    assert_finds(&app, &[DUPLICATE, NEW_KEY]);
}

#[test]
fn a_retry_after_retention_is_named() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::Intent);
    lose(&app, "drop_response", &purchase.call);
    app.advance(DAY + 1);
    purchase.run();
    assert_finds(&app, &[DUPLICATE, "expired_key_reused"]);
}

#[test]
fn a_key_that_the_route_ignores_is_a_warning_and_none_where_none_is_taken_is_not() {
    let app = TestApp::new();
    let paid = app.create(body::CHARGES, body::charge_paid_by(body::card(1000, body::APPROVED)));
    let refund = app.post(
        &format!("/v1/transactions/{}/refund", paid.string("/transactions/0/uuid")),
        json!({"amount": 100}),
    );
    refund.send().expect(200);
    assert_finds(&app, &[]);
    refund.key(&new_key()).send().expect(200);
    assert_finds(&app, &["missing_key"]);

    let app = TestApp::new();
    Purchase::new(&app, Route::Refund).keyless().key(&new_key()).send().expect(201);
    assert!(verdict(&app).string("/findings/0/advice").contains("idempotencyKey"));
}

#[test]
fn sending_a_spent_key_again_and_again_is_a_warning() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::PayCharge);
    app.arm("decline");
    for status in [402, 409, 409] {
        purchase.call.send().expect(status);
    }
    assert_finds(&app, &["spent_key_retried"]);
}

#[test]
fn nothing_is_concluded_without_a_payment_or_with_a_fault_that_never_fired() {
    let app = TestApp::new();
    app.card_token(body::APPROVED);
    verdict(&app).has(json!({"result": "inconclusive", "findings": []}));
    Purchase::new(&app, Route::PixCharge).run();
    let fault = app.arm("crash");
    assert!(
        verdict(&app).has(json!({"result": "inconclusive"})).string("/notes/0").contains("crash")
    );
    fault.delete();
    assert_finds(&app, &[]);
}
