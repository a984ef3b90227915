//! The key in `charges`: an optional UUID that never expires and is spent by a failure.

use crate::harness::body::*;
use crate::harness::*;

macro_rules! each_keyed_route {
    ($claim:ident) => {
        each_route!($claim: Charge, PayCharge, PayTransaction);
    };
}

each_route!(ch_01_an_absent_or_blank_key_gives_no_protection: Charge, PayCharge);
fn ch_01_an_absent_or_blank_key_gives_no_protection(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    for call in [purchase.keyless(), purchase.under(""), purchase.under("   ")] {
        call.send().expect(route.first_status());
        call.send().expect(route.first_status());
    }
    purchase.assert_made(6);
}

#[test]
fn ch_01_a_transaction_is_paid_without_a_key() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::PayTransaction);
    purchase.keyless().send().expect(204);
    purchase.keyless().send().refused(422);
    purchase.assert_made(1);
}

each_keyed_route!(ch_02_the_key_must_be_a_uuid);
fn ch_02_the_key_must_be_a_uuid(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let key = &purchase.key;
    for wrong in ["pedido-1", &key[1..], &format!("{key}0"), &format!("g{}", &key[1..]), "chave-é"]
    {
        purchase.under(wrong).send().fails(400, "idempotency_key.invalid").says("UUID");
    }
    purchase.assert_made(0);
}

each_keyed_route!(ch_02_spellings_of_one_uuid_are_one_key);
fn ch_02_spellings_of_one_uuid_are_one_key(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let (key, first) = (&purchase.key, purchase.run());
    let spellings =
        [key.to_uppercase(), key.replace('-', ""), format!("{{{key}}}"), format!("urn:uuid:{key}")];
    for spelling in spellings {
        let replay = purchase.under(&spelling).send();
        replay.expect(route.replay_status());
        assert_eq!(purchase.id(&replay), purchase.id(&first), "{spelling}");
    }
    purchase.assert_made(1);
}

#[test]
fn ch_03_one_key_serves_each_operation_and_each_target() {
    let (app, key) = (TestApp::new(), new_key());
    let created = app.post(CHARGES, charge(1_000)).key(&key).send().expect(201);
    for id in [created.string("/uuid"), app.create(CHARGES, charge(1_000)).string("/uuid")] {
        let pay = app.post(&format!("/v1/charges/{id}/pay"), json!([payment("pix", 1_000)]));
        let charge = pay.key(&key).send().expect(200);
        let transaction = charge.has(json!({"uuid": id})).string("/transactions/0/uuid");
        app.call("POST", &format!("/v1/transactions/{transaction}/pay"))
            .key(&key)
            .send()
            .expect(204);
    }
    assert_eq!(app.balance(), OPENING_BALANCE + 2 * 990);
}

#[test]
fn ch_03_the_target_is_the_resource_however_its_id_is_spelt() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::PayCharge);
    let id = purchase.id(&purchase.run()).unwrap();

    let mut shouting = purchase.call.clone();
    shouting.path = format!("/v1/charges/{}/pay", id.to_uppercase());
    shouting.send().expect(200);

    purchase.assert_made(1);
}

each_keyed_route!(ch_04_the_key_never_expires);
fn ch_04_the_key_never_expires(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let first = purchase.run();
    app.advance(20 * 365 * DAY);

    assert_eq!(purchase.id(&purchase.replay()), purchase.id(&first));
    purchase.assert_made(1);
}

#[test]
fn ch_05_replay_has_the_current_state() {
    let app = TestApp::new();
    let create = app.post(CHARGES, charge(1_000)).key(&new_key());
    let id = create.send().expect(201).has(json!({"status": "pending"})).string("/uuid");
    let pay = app.post(&format!("/v1/charges/{id}/pay"), json!([payment("pix", 1_000)]));
    let pay = pay.key(&new_key());
    let awaiting = pay.send().expect(200);
    let transaction = awaiting.has(json!({"status": "pending"})).string("/transactions/0/uuid");
    let confirm = app.call("POST", &format!("/v1/transactions/{transaction}/pay")).key(&new_key());
    confirm.send().expect(204);

    let current = app.get(&format!("{CHARGES}/{id}")).expect(200);
    current.has(json!({"status": "paid", "paid_amount": 1_000}));
    assert_eq!(create.send().expect(201), current);
    assert_eq!(pay.send().expect(200), current);
    let confirmed_again = confirm.send();
    assert_eq!((confirmed_again.status, confirmed_again.text.as_str()), (204, ""));
    assert_eq!(app.balance(), OPENING_BALANCE + 990);
}

#[test]
fn ch_06_only_the_first_response_has_the_3ds_and_form_links() {
    let app = TestApp::new();
    let cases = [
        (card(100, CHALLENGED), "three_ds", "challenge_url"),
        (payment("smart_form", 100), "smart_form", "url"),
    ];
    for (payment, object, link) in cases {
        let unpaid = app.create(CHARGES, charge(100)).string("/uuid");
        let create = app.post(CHARGES, charge_paid_by(payment.clone()));
        let pay = app.post(&format!("/v1/charges/{unpaid}/pay"), json!([payment]));
        for call in [create.key(&new_key()), pay.key(&new_key())] {
            let first = call.send().json;
            let url = first.string(&format!("/transactions/0/{object}/{link}"));
            let transaction = first.string("/transactions/0/uuid");

            for later in [
                call.send(),
                app.get(&format!("{CHARGES}/{}", first.string("/uuid"))),
                app.get(&format!("/v1/transactions/{transaction}")),
                app.get(CHARGES),
            ] {
                assert!(later.text.contains(&transaction), "{later:?}");
                assert!(
                    !later.text.contains(&url) && !later.text.contains(&format!("\"{object}\":")),
                    "{later:?}"
                );
            }
        }
    }
}

each_keyed_route!(ch_07_in_flight_is_409_with_no_wait_stated);
fn ch_07_in_flight_is_409_with_no_wait_stated(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let hold = app.arm("hold");
    let first = purchase.call.start();
    hold.wait(1);

    let retry = purchase.call.send();
    assert_eq!(retry.fails(409, "idempotency_key.processing").header("Retry-After"), None);

    hold.release();
    first.reply().expect(route.first_status());
    purchase.replay();
    purchase.assert_made(1);
}

#[test]
fn ch_08_a_decline_spends_the_key() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::PayCharge);
    let declined = purchase.call.set("/0/card/number", DECLINED);
    declined.send().fails(402, "payment.declined");

    declined.send().fails(409, "idempotency_key.failed");
    app.advance(365 * DAY);
    declined.send().fails(409, "idempotency_key.failed");
    assert_eq!(app.operations("transaction").len(), 1);
    purchase.under(&new_key()).send().expect(200);
}

#[test]
fn ch_08_a_422_spends_the_key_even_when_the_request_would_now_pass() {
    let app = TestApp::new();
    let charge = app.create(CHARGES, charge_paid_by(payment("pix", 100)));
    let path = format!("/v1/charges/{}/pay", charge.string("/uuid"));
    let pay = app.post(&path, json!([card(100, APPROVED)])).key(&new_key());
    pay.send().refused(422);
    app.settle(&charge.string("/transactions/0/uuid"), "expired");

    pay.send().fails(409, "idempotency_key.failed");
    pay.key(&new_key()).send().expect(200);
}

each_keyed_route!(ch_08_an_error_that_committed_nothing_spends_the_key);
fn ch_08_an_error_that_committed_nothing_spends_the_key(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    app.arm("fail");
    purchase.call.send().refused(500);

    purchase.call.send().fails(409, "idempotency_key.failed");
    purchase.assert_made(0);
}

#[test]
fn ch_08_a_charge_created_with_a_decline_is_no_failure() {
    let app = TestApp::new();
    let create = app.post(CHARGES, charge_paid_by(card(100, DECLINED))).key(&new_key());
    let first = create.send().expect(201);
    assert_eq!(create.send().expect(201), first);
}

#[test]
fn ch_09_another_payload_is_a_mismatch_and_the_original_still_replays() {
    let (app, receiver) = (TestApp::new(), Receiver::start());
    let purchase = Purchase::new(&app, Route::Charge);
    purchase.run();
    for (pointer, value) in [
        ("/amount", json!(20_000)),
        ("/reference", json!("order-2")),
        ("/webhook_url", json!(receiver.url)),
        ("/customer/name", json!("Outra Pessoa")),
        // The same last four digits, which are all that the gateway keeps.
        ("/payments/0/card/number", json!("4000000000024242")),
        ("/payments/0/card/cvv", json!("999")),
    ] {
        purchase.call.set(pointer, value).send().fails(409, "idempotency_key.payload_mismatch");
    }
    purchase.replay();
    purchase.assert_made(1);
}

each_keyed_route!(ch_10_a_completed_key_whose_result_is_gone_is_409);
fn ch_10_a_completed_key_whose_result_is_gone_is_409(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let lose = app.arm("lose_result");
    purchase.run();
    assert_eq!(lose.fired(), 0, "a first request has no result to lose");

    purchase.call.send().fails(409, "idempotency_key.result_not_found");

    purchase.replay();
    purchase.assert_made(1);
}

each_keyed_route!(ch_11_an_attempt_that_cannot_be_recorded_or_read_is_400);
fn ch_11_an_attempt_that_cannot_be_recorded_or_read_is_400(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    for made in [0, 1] {
        app.arm("store_unavailable");
        purchase.call.send().fails(400, "idempotency_key.create_error");
        purchase.assert_made(made);
        purchase.run();
    }
    purchase.assert_made(1);
}

each_route!(ch_12_a_validation_error_leaves_the_key_unused: Charge, PayCharge);
fn ch_12_a_validation_error_leaves_the_key_unused(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    purchase.call.set(purchase.amount_at(), "cem").send().invalid("amount");

    purchase.run();
    purchase.assert_made(1);
}

#[test]
fn ch_13_a_repeated_partial_refund_refunds_twice() {
    let app = TestApp::new();
    let id =
        app.create(CHARGES, charge_paid_by(card(1_000, APPROVED))).string("/transactions/0/uuid");
    let refund = app.post(&format!("/v1/transactions/{id}/refund"), json!({"amount": 300}));
    let refund = refund.key(&new_key());

    refund.send().expect(200);
    refund.send().expect(200);

    app.advance(1);
    app.get(&format!("/v1/transactions/{id}")).expect(200).has(json!({"refunded_amount": 600}));
}

#[test]
fn ch_13_other_routes_do_not_even_read_the_key() {
    let app = TestApp::new();
    let id = app.create(CHARGES, charge(100)).string("/uuid");
    app.call("GET", &format!("{CHARGES}/{id}")).key("no-uuid").send().expect(200);
    app.call("POST", &format!("{CHARGES}/{id}/cancel")).key("no-uuid").send().expect(200);
}
