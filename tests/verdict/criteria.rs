//! Retries in disguise, and what `expect`, `deny` and `allow` change.

use super::{DUPLICATE, NEW_KEY, assert_finds, lose};
use crate::harness::*;

fn pay(app: &TestApp, cents: i64) -> Call {
    let intent = body::card_intent(cents, &app.card_token(body::APPROVED));
    app.post(body::INTENTS, intent).set("/reference", "order-7").key(&new_key())
}

fn verdict(app: &TestApp, query: &str) -> Reply {
    app.get(&format!("/sandbox/v1/verdict?{query}"))
}

#[test]
fn a_key_that_is_not_plainly_another_orders_hides_no_retry() {
    for (key, rules) in [
        (new_key().as_str(), &[DUPLICATE, NEW_KEY][..]),
        ("order-7-t1-retry", &[DUPLICATE, NEW_KEY]),
        ("order-8-t1", &["outcome_never_learnt"]),
    ] {
        let app = TestApp::new();
        let transfer = app.post(body::TRANSFERS, body::transfer(1000, body::PIX_KEY));
        lose(&app, "drop_response", &transfer.key("order-7-t1"));
        transfer.key(key).send().expect(201);
        assert_finds(&app, rules);
    }
}

#[test]
fn another_amount_under_one_reference_is_a_retry_after_a_lost_response_and_else_a_warning() {
    let app = TestApp::new();
    lose(&app, "drop_response", &pay(&app, 5000));
    pay(&app, 5100).send().expect(201);
    assert_finds(&app, &[DUPLICATE, NEW_KEY]);

    let app = TestApp::new();
    pay(&app, 5000).send().expect(201);
    pay(&app, 5100).send().expect(201);
    assert_finds(&app, &["reference_reused"]);
    verdict(&app, "deny=warnings").expect(200).has(json!({"result": "fail"}));
    verdict(&app, "deny=warnings&allow=reference_reused")
        .expect(200)
        .has(json!({"result": "pass"}));
}

#[test]
fn a_webhook_does_not_excuse_resending_a_refund_whose_key_is_ignored() {
    let (app, receiver) = TestApp::with_receiver();
    let paid = pay(&app, 5000).send().expect(201).string("/id");
    let refund =
        app.post(&format!("{}/{paid}/refund-requests", body::INTENTS), json!({"amount": 1000}));
    let refund = refund.key("refund-7");
    lose(&app, "drop_response", &refund);
    app.advance(2);
    receiver.wait("refund.succeeded");
    refund.send().expect(201);
    assert_finds(&app, &[DUPLICATE, "missing_key"]);
}

#[test]
fn equal_parts_pass_once_they_are_declared() {
    let app = TestApp::new();
    let twice = "expect=payment=5000,payment=5000";
    for _ in 0..2 {
        pay(&app, 5000).send().expect(201);
    }
    assert_finds(&app, &[DUPLICATE]);
    verdict(&app, twice).expect(200).has(json!({"result": "pass", "findings": []}));
    verdict(&app, "allow=duplicate_payment").expect(200).has(json!({"result": "pass"}));
    pay(&app, 5000).send().expect(201);
    verdict(&app, twice)
        .expect(200)
        .has(json!({"result": "fail", "findings": [{"rule": DUPLICATE}]}));
}

#[test]
fn a_misspelt_criterion_is_refused_with_the_choices() {
    let app = TestApp::new();
    for (query, hint) in [
        ("expect=payment=59.90", "centavos"),
        ("deny=warning", "missing_key"),
        ("allow=all", "missing_key"),
    ] {
        assert!(verdict(&app, query).expect(400).string("/detail").contains(hint), "{query}");
    }
}
