//! `X-Idempotency-Key`, on each route that takes it.

use super::support::*;
use crate::harness::body::{reais, set};
use crate::harness::*;

/// A request for each keyed route, with all that it needs in place, and the status of its success.
fn keyed_calls(app: &TestApp) -> [(Call, u16); 7] {
    let order = |field: &str, mode: &str| {
        app.make(ORDERS, set(card_order(&app.token("APRO")), field, mode))
    };
    let paid = order("/processing_mode", "automatic");
    let part = json!({"transactions": [{"id": paid["transactions"]["payments"][0]["id"], "amount": "10.00"}]});
    [
        (app.keyed(PAYMENTS, card_payment(&app.token("APRO"))), 201),
        (app.act(&app.pay("APRO"), "refunds", json!({"amount": 10})), 201),
        (app.keyed(ORDERS, card_order(&app.token("APRO"))), 201),
        (app.act(&order("/processing_mode", "manual"), "process", json!({})), 200),
        (app.act(&order("/capture_mode", "manual"), "capture", json!({})), 200),
        (app.act(&order("/processing_mode", "manual"), "cancel", json!({})), 200),
        (app.act(&paid, "refund", part), 201),
    ]
}

fn mismatch_code(call: &Call) -> &'static str {
    if call.path.starts_with(ORDERS) { "idempotency_key_already_used" } else { "conflict" }
}

#[test]
fn mp_01_payments_and_refunds_need_a_key_and_it_need_not_be_a_uuid() {
    let app = TestApp::new();
    for (call, status) in &keyed_calls(&app)[..2] {
        let balance = app.balance();
        for keyless in [
            call.without(KEY),
            call.header(KEY, " "),
            call.without(KEY).header("Idempotency-Key", "other"),
        ] {
            keyless.send().has_cause(400, 4292).mentions("X-Idempotency-Key can't be null");
        }
        call.header(KEY, &"k".repeat(129)).send().has_cause(400, 1).mentions("1 to 128");
        assert_eq!(app.balance(), balance);

        let as_python_sends = uuid::Uuid::new_v4().as_u128().to_string();
        call.header(KEY, &as_python_sends).send().expect(*status);
    }
}

#[test]
fn mp_02_each_change_to_an_order_needs_a_key_of_up_to_128_characters() {
    let app = TestApp::new();
    for (index, (call, status)) in keyed_calls(&app)[2..].iter().enumerate() {
        call.without(KEY).send().fails(400, "empty_required_header");
        call.header(KEY, &"k".repeat(129)).send().fails(400, "invalid_idempotency_key_length");
        call.header(KEY, &index.to_string().repeat(128)).send().expect(*status);
    }
}

#[test]
fn mp_03_a_resend_gets_the_first_answer_and_moves_nothing() {
    let app = TestApp::new();
    for (call, status) in keyed_calls(&app) {
        let (first, balance) = (call.send(), app.balance());
        first.expect(status);
        let again = call.send();
        assert_eq!((again.status, &again.text), (status, &first.text), "{}", call.path);
        assert_eq!(app.balance(), balance);
    }
}

#[test]
fn mp_03_a_replay_is_pending_after_the_pix_was_paid_or_its_date_has_passed() {
    let app = TestApp::new();
    let soon = (app.now() + chrono::TimeDelta::minutes(30)).to_rfc3339();
    let call = app.keyed(PAYMENTS, set(payment("pix"), "/date_of_expiration", soon));
    let first = call.send();
    app.settle(&first.expect(201).int("/id").to_string(), "succeeded");
    app.advance(HOUR);

    assert_eq!(call.send().text, first.text);
    app.fetch(&first.json).has(status("approved", "accredited"));
    call.header(KEY, "new").send().has_cause(400, 23);
}

#[test]
fn mp_04_a_key_in_flight_is_locked() {
    let app = TestApp::new();
    for (call, status) in keyed_calls(&app) {
        let hold = app.arm_with(json!({"kind": "hold", "path": call.path}));
        let first = call.start();
        hold.wait(1);

        let second = call.send();
        second.fails(423, "resource_locked");
        assert_eq!(second.header("Retry-After"), None);
        hold.release();
        assert_eq!(first.reply().expect(status), call.send().json);
    }
}

#[test]
fn mp_05_a_key_is_refused_with_another_body_another_target_or_on_another_route() {
    let app = TestApp::new();
    let calls = keyed_calls(&app).map(|(call, _)| call.header(KEY, "one-key"));
    let refund = calls[1].send().expect(201);
    let other_payment = app.pay("APRO");
    let balance = app.balance();

    let others = [
        calls[1].set("/amount", 11),
        app.act(&other_payment, "refunds", json!({"amount": 10})).header(KEY, "one-key"),
    ];
    for call in others.iter().chain(&calls[..1]).chain(&calls[2..]) {
        call.send().fails(409, mismatch_code(call));
    }
    assert_eq!(app.balance(), balance);
    assert_eq!(calls[1].set("/amount", reais(1_000)).send().expect(201), refund);
}

#[test]
fn mp_05_a_key_that_processed_one_order_does_not_answer_for_another() {
    let app = TestApp::new();
    let [one, other] =
        [(); 2].map(|()| app.make(ORDERS, set(pix_order(), "/processing_mode", "manual")));
    app.act(&one, "process", json!({})).header(KEY, "key").send().expect(200);

    for (order, action) in [(&other, "process"), (&one, "cancel")] {
        let call = app.act(order, action, json!({})).header(KEY, "key");
        call.send().fails(409, "idempotency_key_already_used");
    }
}

#[test]
fn mp_06_a_key_pays_again_after_24_hours() {
    let app = TestApp::new();
    let calls = [app.keyed(PAYMENTS, payment("pix")), app.keyed(ORDERS, pix_order())];
    let ids = || calls.each_ref().map(|call| call.send().expect(201)["id"].clone());
    let first = ids();

    app.advance(DAY - 1);
    assert_eq!(ids(), first);
    app.advance(1);
    assert!(ids().iter().all(|id| !first.contains(id)));
}

#[test]
fn mp_07_a_decline_replays_and_an_error_leaves_the_key_free() {
    let app = TestApp::new();
    for (path, body, declined) in
        [(PAYMENTS, card_payment as fn(&str) -> Value, 201), (ORDERS, card_order, 402)]
    {
        let call = app.keyed(path, body(&app.token("OTHE")));
        assert_eq!(call.send().expect(declined), call.send().expect(declined));
        call.json(&body(&app.token("APRO"))).send().fails(409, mismatch_code(&call));

        let call = app.keyed(path, body(&app.token("APRO")));
        call.set("/payer/email", "nobody").send().expect(400);
        app.arm("fail");
        call.send().fails(500, "internal_error");
        call.send().expect(201);
    }
    assert_eq!(app.earned(), 2 * NET);
}

#[test]
fn mp_08_card_tokens_and_updates_ignore_the_key() {
    let app = TestApp::new();
    let token = app.keyed(TOKENS, card(MASTERCARD, "APRO"));
    assert_ne!(token.send().expect(201)["id"], token.send().expect(201)["id"]);

    let capture = app.call("PUT", &path_of(&app.authorize())).json(&json!({"capture": true}));
    let capture = capture.header(KEY, "capture-1");
    capture.send().expect(200);
    capture.send().has_cause(400, 2018);
    assert_eq!(app.earned(), NET);
}

#[test]
fn mp_09_a_key_that_cannot_be_recorded_is_a_server_error_and_can_be_sent_again() {
    let app = TestApp::new();
    for (call, status, code) in [
        (app.keyed(PAYMENTS, payment("pix")), 503, "service_unavailable"),
        (app.keyed(ORDERS, pix_order()), 500, "idempotency_validation_failed"),
    ] {
        app.arm("store_unavailable");
        call.send().fails(status, code);
        call.send().expect(201);
    }
}

#[test]
fn many_copies_of_one_request_at_once_move_the_money_once() {
    let app = TestApp::new();
    for ((call, status), moved) in
        keyed_calls(&app).into_iter().zip([NET, -1_000, NET, NET, NET, 0, -1_000])
    {
        let balance = app.balance();
        let replies = all_at_once(vec![call.clone(); 8]);
        assert!(replies.iter().all(|reply| [status, 423].contains(&reply.status)), "{replies:?}");
        assert_eq!(app.balance() - balance, moved, "{}", call.path);
    }
}
