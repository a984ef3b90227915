//! What a key means in every profile.

use crate::harness::body::*;
use crate::harness::*;

#[test]
fn all_01_authentication_then_key_then_body_then_target() {
    let app = TestApp::new();
    let wrong = app.post(&format!("/v1/charges/{}/pay", new_key()), json!([{}])).key("no-uuid");

    wrong.api_key("sk_test_nobody").send().refused(401);
    wrong.send().fails(400, "idempotency_key.invalid");
    wrong.key(&new_key()).send().fails(400, "validation_error");
    wrong.key(&new_key()).json(&json!([card(100, APPROVED)])).send().refused(404);
}

#[test]
fn all_01_the_key_is_checked_before_the_body_in_intents_and_pix() {
    let app = TestApp::new();
    for path in [INTENTS, CARD_TOKENS, WITHDRAWALS, PIX_CHARGES, TRANSFERS] {
        let wrong = app.post(path, json!({})).key(&"k".repeat(300));
        wrong.anonymous().send().refused(401);
        wrong.send().fails(400, "invalid_idempotency_key");
        wrong.key(&new_key()).send().fails(400, "validation_error");
    }
}

#[test]
fn all_01_a_missing_target_claims_no_key() {
    let app = TestApp::new();
    let pay = app.call("POST", &format!("/v1/transactions/{}/pay", new_key())).key(&new_key());
    let refund = format!("{INTENTS}/{}/refund-requests", new_key());
    for call in [pay, app.post(&refund, json!({"idempotencyKey": "refund-1"}))] {
        call.send().refused(404);
        call.send().refused(404);
    }
}

each_route!(all_01_a_replay_works_after_the_balance_is_spent: Refund, Withdrawal, Transfer);
fn all_01_a_replay_works_after_the_balance_is_spent(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let first = purchase.run();
    app.set_balance(0);

    assert_eq!(purchase.id(&purchase.replay()), purchase.id(&first));
    purchase.under(&new_key()).send().fails(422, "insufficient_balance");
}

#[test]
fn all_01_a_replay_works_after_the_card_expires() {
    let app = TestApp::new();
    let now = app.get("/sandbox/v1/account").expect(200).string("/now");
    let next_year = now[..4].parse::<i64>().unwrap() + 1;
    let payment = set(card(500, APPROVED), "/card/exp_year", next_year);
    let call = app.post(CHARGES, charge_paid_by(payment)).key(&new_key());
    let first = call.send().expect(201);

    app.advance(3 * 366 * DAY);

    call.send().expect(201).has(json!({"uuid": first["uuid"], "status": "paid"}));
    let fresh = call.key(&new_key()).send().expect(201);
    fresh.has(json!({"transactions": [{"status": "declined", "decline": {"code": "54"}}]}));
}

each_route!(all_02_a_mismatch_is_reported_before_in_flight with a body);
fn all_02_a_mismatch_is_reported_before_in_flight(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let hold = app.arm("hold");
    let first = purchase.call.start();
    hold.wait(1);

    purchase.profile.assert_mismatch(&purchase.changed().send());

    hold.release();
    first.reply().expect(route.first_status());
    purchase.assert_made(1);
}

#[test]
fn all_02_a_mismatch_is_reported_before_failed() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::PayCharge);
    purchase.call.set("/0/card/number", DECLINED).send().fails(402, "payment.declined");

    purchase.call.send().fails(409, "idempotency_key.payload_mismatch");
}

/// One payload per profile, and other spellings of the same JSON value.
fn spellings(profile: Profile) -> (&'static str, [&'static str; 5]) {
    match profile {
        Profile::Charges => (
            CHARGES,
            [
                r#"{"amount":100,"customer":{"name":"José","document":"12345678909"},"x":{"a":1.5,"b":2}}"#,
                r#"{"x":{"b":2,"a":1.5},"customer":{"document":"12345678909","name":"José"},"amount":100}"#,
                "{ \"amount\" : 100 ,\n\t\"customer\": {\"name\":\"José\", \"document\":\"12345678909\"}, \"x\":{\"a\":1.5,\"b\":2} }\n",
                r#"{"\u0061mount":100,"customer":{"name":"Jos\u00e9","document":"12345678909"},"x":{"a":1.50,"b":2}}"#,
                r#"{"amount":100,"reference":null,"customer":{"name":"José","document":"12345678909","email":null},"x":{"a":15e-1,"b":2,"c":null}}"#,
            ],
        ),
        Profile::Intents => (
            INTENTS,
            [
                r#"{"amount":100,"paymentMethod":"Pix","customer":{"name":"José","document":"12345678909"},"x":1.5}"#,
                r#"{"x":1.5,"customer":{"document":"12345678909","name":"José"},"paymentMethod":"Pix","amount":100}"#,
                "{ \"amount\" : 100 ,\n\t\"paymentMethod\":\"Pix\", \"customer\": {\"name\":\"José\",\"document\":\"12345678909\"}, \"x\":1.5 }\n",
                r#"{"amount":100,"paymentMethod":"\u0050ix","customer":{"name":"Jos\u00e9","document":"12345678909"},"x":1.50}"#,
                r#"{"amount":100,"paymentMethod":"Pix","cardToken":null,"customer":{"name":"José","document":"12345678909","email":null},"x":1.5}"#,
            ],
        ),
        Profile::Pix => (
            PIX_CHARGES,
            [
                r#"{"amount":149.9,"payer":{"name":"José","document":"12345678909"}}"#,
                r#"{"payer":{"document":"12345678909","name":"José"},"amount":149.90}"#,
                "{ \"amount\" : 149.900 ,\n\t\"payer\": {\"name\":\"José\", \"document\":\"12345678909\"} }\n",
                r#"{"amount":1.499e2,"payer":{"name":"Jos\u00e9","document":"12345678909"}}"#,
                r#"{"amount":149.9,"description":null,"payer":{"name":"José","document":"12345678909","email":null}}"#,
            ],
        ),
        Profile::Stripe | Profile::MercadoPago => {
            unreachable!("their own tests have their spellings")
        }
    }
}

each_route!(all_03_another_spelling_of_the_same_json_is_a_replay per profile with our own body);
fn all_03_another_spelling_of_the_same_json_is_a_replay(route: Route) {
    let app = TestApp::new();
    let (path, [first, others @ ..]) = spellings(route.profile());
    let call = app.call("POST", path).key(&new_key());
    call.raw(first).send().expect(201);

    for other in others {
        assert_eq!(call.raw(other).send().status, route.replay_status(), "{other}");
    }
    assert_eq!(app.operations(route.kind()).len(), 1);
}

#[test]
fn all_03_the_order_of_an_array_counts() {
    let app = TestApp::new();
    let id = app.create(CHARGES, charge(300)).string("/uuid");
    let (pix, boleto) = (payment("pix", 100), payment("boleto", 100));
    let call = app.post(&format!("/v1/charges/{id}/pay"), json!([pix, boleto])).key(&new_key());
    call.send().expect(200);

    Profile::Charges.assert_mismatch(&call.json(&json!([boleto, pix])).send());
}

each_route!(all_04_keys_are_case_sensitive: Intent, Refund, Withdrawal, PixCharge, Transfer);
fn all_04_keys_are_case_sensitive(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    purchase.under("pedido-77-a").send().expect(201);
    purchase.under("PEDIDO-77-A").send().expect(201);
    purchase.assert_made(2);
}

each_route!(all_04_accounts_do_not_share_keys);
fn all_04_accounts_do_not_share_keys(route: Route) {
    let key = new_key();
    for app in &[TestApp::new(), TestApp::new()] {
        let purchase = Purchase::new(app, route);
        purchase.under(&key).send().expect(route.first_status());
        purchase.assert_made(1);
    }
}

#[test]
fn all_04_profiles_do_not_share_keys() {
    let (app, key) = (TestApp::new(), new_key());
    for route in
        [Route::Charge, Route::Intent, Route::PixCharge, Route::StripePayment, Route::MpPayment]
    {
        let purchase = Purchase::new(&app, route);
        let reply = purchase.under(&key).send();
        app.entry(&reply).has(json!({"decision": "executed", "status": route.first_status()}));
    }
}

each_route!(all_04_lengths_count_characters_not_bytes: Intent, Refund, Withdrawal);
fn all_04_lengths_count_characters_not_bytes(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    purchase.under(&"ç".repeat(201)).send().fails(400, "invalid_idempotency_key");
    purchase.under(&"ç".repeat(200)).send().expect(201);
    purchase.under(&"ç".repeat(200)).send().expect(201);
    purchase.assert_made(1);
}

each_route!(all_05_an_abandoned_key_runs_once_when_its_lease_ends);
fn all_05_an_abandoned_key_runs_once_when_its_lease_ends(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    app.arm("crash");
    purchase.call.try_send().unwrap_err();

    app.advance(LEASE - 1);
    purchase.profile.assert_in_flight(&purchase.call.send());
    purchase.assert_made(0);

    app.advance(1);
    if route != Route::PayTransaction {
        purchase.profile.assert_mismatch(&purchase.changed().send());
    }
    let taken_over = purchase.replay();
    assert_eq!(purchase.id(&purchase.replay()), purchase.id(&taken_over));
    purchase.assert_made(1);
}

each_route!(all_05_only_one_of_many_retries_takes_over: Charge, Intent, Withdrawal, StripePayment, MpPayment);
fn all_05_only_one_of_many_retries_takes_over(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    app.arm("crash");
    purchase.call.try_send().unwrap_err();
    app.advance(LEASE);

    for reply in all_at_once(vec![purchase.call.clone(); 12]) {
        assert!(
            reply.status == route.first_status() || purchase.profile.is_in_flight(&reply),
            "{reply:?}"
        );
    }
    purchase.assert_made(1);
}

each_route!(all_05_a_former_holder_commits_nothing_and_answers_with_the_result);
fn all_05_a_former_holder_commits_nothing_and_answers_with_the_result(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let hold = app.arm("hold");
    let former = purchase.call.start();
    hold.wait(1);
    app.advance(LEASE);
    let successor = purchase.replay();

    hold.release();

    let former = former.reply();
    former.expect(route.replay_status());
    assert_eq!(purchase.id(&former), purchase.id(&successor));
    assert!(app.entry(&former).string("/explanation").contains("taken over"));
    purchase.assert_made(1);
}

each_route!(all_05_a_former_holder_finds_its_successor_in_flight: Charge, Intent);
fn all_05_a_former_holder_finds_its_successor_in_flight(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let first_hold = app.arm("hold");
    let former = purchase.call.start();
    first_hold.wait(1);
    app.advance(LEASE);
    let second_hold = app.arm("hold");
    let successor = purchase.call.start();
    second_hold.wait(1);

    first_hold.release();
    purchase.profile.assert_in_flight(&former.reply());
    purchase.assert_made(0);

    second_hold.release();
    successor.reply().expect(201);
    purchase.assert_made(1);
}

each_route!(all_05_a_former_holder_never_claims_again: Charge, Intent);
fn all_05_a_former_holder_never_claims_again(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let hold = app.arm("hold");
    let former = purchase.call.start();
    hold.wait(1);
    app.advance(LEASE);
    app.arm("fail");
    purchase.call.send().refused(500);

    hold.release();

    let former = former.reply();
    assert!(former.status >= 400, "{former:?}");
    purchase.assert_made(0);
}

each_route!(all_06_a_disconnect_does_not_cancel_the_operation);
fn all_06_a_disconnect_does_not_cancel_the_operation(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let hold = app.arm("hold");
    let mut wire = Wire::to(&purchase.call);
    wire.write(&purchase.call);
    hold.wait(1);

    drop(wire);
    purchase.profile.assert_in_flight(&purchase.call.send());
    hold.release();

    purchase.wait_until_made();
    purchase.replay();
    purchase.assert_made(1);
}

each_route!(all_07_unknown_fields_are_accepted_and_compared: Charge, Intent, Refund, Withdrawal);
fn all_07_unknown_fields_are_accepted_and_compared(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let call = purchase.call.set("/antifraud", json!({"score": 7}));
    call.send().expect(201);

    call.send().expect(201);
    purchase.profile.assert_mismatch(&call.set("/antifraud/score", 8).send());
    purchase.profile.assert_mismatch(&purchase.call.send());
    purchase.assert_made(1);
}

each_route!(all_07_pix_accepts_unknown_fields_without_comparing_them: PixCharge, Transfer);
fn all_07_pix_accepts_unknown_fields_without_comparing_them(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    purchase.call.set("/antifraud", 7).send().expect(201);

    purchase.call.set("/antifraud", 8).send().expect(200);
    purchase.replay();
    purchase.assert_made(1);
}

each_route!(all_11_an_unreachable_store_gets_the_profiles_answer_and_passes);
fn all_11_an_unreachable_store_gets_the_profiles_answer_and_passes(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    app.arm("store_unavailable");

    purchase.profile.assert_store_unavailable(&purchase.call.send());
    purchase.assert_made(0);

    purchase.run();
    purchase.assert_made(1);
}

#[test]
fn all_12_every_response_has_a_request_id_of_its_own() {
    let app = TestApp::new();
    let create = app.post(INTENTS, intent("Pix", 100)).key("one");
    let calls = [
        create.clone(),
        create.clone(),
        create.anonymous(),
        create.raw("{"),
        app.call("PUT", CHARGES),
        app.call("GET", "/nowhere"),
        app.call("GET", "/healthz"),
        app.call("GET", "/sandbox/v1/account"),
    ];
    let ids: std::collections::BTreeSet<String> =
        calls.iter().map(|call| call.send().header("Umavez-Request-Id").unwrap().into()).collect();
    assert_eq!(ids.len(), calls.len());
}

each_route!(all_12_explanations_go_in_the_journal_not_the_body per profile);
fn all_12_explanations_go_in_the_journal_not_the_body(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    purchase.run();
    let mismatch = purchase.changed().send();

    let rule = match purchase.profile {
        Profile::Charges => "CH-9",
        Profile::Intents => "IN-4",
        Profile::Pix => "PX-6",
        Profile::Stripe => "STR-4",
        Profile::MercadoPago => "MP-5",
    };
    assert!(app.entry(&mismatch).string("/explanation").contains(rule));
    assert!(
        !mismatch.text.contains(rule) && !mismatch.text.contains("differences"),
        "{mismatch:?}"
    );
}
