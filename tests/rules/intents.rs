//! The key in `intents`: free text that keeps a snapshot of a 201 for 24 hours.

use crate::harness::body::*;
use crate::harness::*;

macro_rules! each_keyed_route {
    ($claim:ident) => {
        each_route!($claim: Intent, Refund, Withdrawal);
    };
}

#[test]
fn in_01_the_header_is_optional() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::Intent);
    purchase.keyless().send().expect(201);
    purchase.keyless().send().expect(201);
    purchase.assert_made(2);
}

#[test]
fn in_01_the_key_is_trimmed_and_has_1_to_200_characters() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::Intent);
    for wrong in ["", "   ", &"k".repeat(201)] {
        purchase.under(wrong).send().fails(400, "invalid_idempotency_key");
    }
    for key in ["k", "pedido 1001 #1", &"k".repeat(200)] {
        let first = purchase.under(key).send().expect(201);
        assert_eq!(purchase.under(&format!("  {key}\t ")).send().expect(201), first);
    }
    purchase.assert_made(3);
}

#[test]
fn in_02_a_replay_is_the_original_response_whatever_came_after() {
    let app = TestApp::new();
    for (body, then, now) in [
        (intent("Pix", 100), "Processing", "Succeeded"),
        (card_intent(100, &app.card_token(UNDECIDED)), "Processing", "Succeeded"),
        (card_intent(100, &app.card_token(CHALLENGED)), "RequiresAction", "Succeeded"),
        (card_intent(100, &app.card_token(DECLINED)), "Failed", "Failed"),
    ] {
        let call = app.post(INTENTS, body).key(&new_key());
        let first = call.send();
        let id = first.expect(201).has(json!({"status": then})).string("/id");
        if then != now {
            app.settle(&id, "succeeded");
        }

        let replay = call.send();
        assert_eq!((replay.status, &replay.text), (201, &first.text));
        app.get(&format!("{INTENTS}/{id}")).expect(200).has(json!({"status": now}));
    }
    assert_eq!(app.operations("payment_intent").len(), 4);
}

each_keyed_route!(in_03_in_flight_is_409_with_retry_after);
fn in_03_in_flight_is_409_with_retry_after(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let hold = app.arm("hold");
    let first = purchase.call.start();
    hold.wait(1);

    let retry = purchase.call.send();
    assert_eq!(retry.fails(409, "idempotency_key_in_flight").header("Retry-After"), Some("1"));

    hold.release();
    assert_eq!(first.reply().text, purchase.replay().text);
    purchase.assert_made(1);
}

each_keyed_route!(in_04_another_body_is_a_mismatch_but_another_layout_is_not);
fn in_04_another_body_is_a_mismatch_but_another_layout_is_not(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let first = purchase.run();

    purchase.changed().send().fails(409, "idempotency_key_payload_mismatch");

    let body = purchase.call.json_body();
    let fields = body.as_object().unwrap().iter().rev();
    let fields: Vec<String> = fields.map(|(name, value)| format!("{name:?} : {value:#}")).collect();
    assert_eq!(purchase.call.raw(format!("{{ {} }}", fields.join(" , "))).send().text, first.text);
    purchase.assert_made(1);
}

each_keyed_route!(in_05_an_unavailable_store_is_503_with_retry_after);
fn in_05_an_unavailable_store_is_503_with_retry_after(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    app.arm("store_unavailable");

    let reply = purchase.call.send();
    assert_eq!(reply.fails(503, "idempotency_unavailable").header("Retry-After"), Some("1"));

    purchase.run();
    purchase.assert_made(1);
}

each_keyed_route!(in_06_after_24_hours_the_key_pays_again);
fn in_06_after_24_hours_the_key_pays_again(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let first = purchase.run();

    app.advance(DAY - 1);
    assert_eq!(purchase.replay().text, first.text);

    app.advance(1);
    let second = purchase.run();
    assert_ne!(purchase.id(&second), purchase.id(&first));
    assert_eq!(purchase.replay().text, second.text);
    purchase.assert_made(2);
}

#[test]
fn in_06_the_24_hours_start_at_the_finish_and_end_the_comparison_too() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::Intent);
    let hold = app.arm("hold");
    let first = purchase.call.start();
    hold.wait(1);
    app.advance(10);
    hold.release();
    first.reply().expect(201);

    app.advance(DAY - 1);
    purchase.profile.assert_mismatch(&purchase.changed().send());
    app.advance(1);
    purchase.changed().send().expect(201);
}

each_keyed_route!(in_07_after_a_5xx_the_same_key_runs_again);
fn in_07_after_a_5xx_the_same_key_runs_again(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    app.arm("fail");
    purchase.call.send().refused(500);

    purchase.run();
    purchase.assert_made(1);
}

#[test]
fn in_07_after_a_422_the_same_key_runs_again() {
    let app = TestApp::with(json!({"balanceCents": 0}));
    let call = app.post(WITHDRAWALS, withdrawal(500, PIX_KEY)).key(&new_key());
    call.send().fails(422, "insufficient_balance");
    call.set("/amount", 600).send().fails(422, "insufficient_balance");

    app.set_balance(500);
    call.send().expect(201);
}

#[test]
fn in_07_the_old_key_works_after_a_corrected_400_and_the_journal_notes_it() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::Intent);
    purchase.call.set("/amount", "cem").send().invalid("amount");

    let corrected = app.entry(&purchase.run());

    assert!(corrected.string("/explanation").contains("IN-7"), "{corrected:#}");
    purchase.assert_made(1);
}

/// The key is required, in the header or the body, and its length has these bounds.
#[track_caller]
fn assert_required_key(call: &Call, shortest: usize, longest: usize) {
    call.send().fails(400, "idempotency_key_required");
    for (length, fits) in
        [(shortest - 1, false), (shortest, true), (longest, true), (longest + 1, false)]
    {
        for call in [call.key(&"h".repeat(length)), call.set("/idempotencyKey", "f".repeat(length))]
        {
            if fits {
                assert_eq!(call.send().expect(201), call.send().expect(201));
            } else {
                call.send().fails(400, "invalid_idempotency_key").says(&longest.to_string());
            }
        }
    }
}

#[test]
fn in_08_a_card_token_needs_a_key_of_8_to_255_characters() {
    let app = TestApp::new();
    assert_required_key(&app.post(CARD_TOKENS, card_token(APPROVED)), 8, 255);
    assert_eq!(app.list(CARD_TOKENS).len(), 4);
}

#[test]
fn in_09_a_refunds_key_is_optional_and_its_header_is_ignored() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::Refund);
    let header_only = purchase.keyless().key("refund-1");
    header_only.send().expect(201);
    header_only.send().expect(201);
    purchase.assert_made(2);

    let first = purchase.call.key("one-header").send().expect(201);
    assert_eq!(purchase.call.key(&"x".repeat(300)).send().expect(201), first);
    purchase.assert_made(3);
}

#[test]
fn in_09_a_refunds_key_has_1_to_200_characters_and_belongs_to_its_intent() {
    let app = TestApp::new();
    for _intent in 0..2 {
        let purchase = Purchase::new(&app, Route::Refund);
        for wrong in ["", &"k".repeat(201)] {
            purchase.under(wrong).send().fails(400, "invalid_idempotency_key");
        }
        for key in ["k", "k", &"k".repeat(200)] {
            purchase.under(key).send().expect(201);
        }
    }
    assert_eq!(app.operations("refund").len(), 4);
}

#[test]
fn in_10_a_withdrawal_needs_a_key_of_10_to_200_characters() {
    let app = TestApp::new();
    assert_required_key(&app.post(WITHDRAWALS, withdrawal(100, PIX_KEY)), 10, 200);
    assert_eq!(app.balance(), OPENING_BALANCE - 4 * 100);
}

#[test]
fn in_11_a_new_attempt_after_a_decline_needs_a_new_3ds_session() {
    let app = TestApp::new();
    let token = app.card_token(APPROVED);
    let open = app.post(SESSIONS, json!({"cardToken": token, "amount": 100}));
    let attempt = |session: &Value| {
        let body = set(card_intent(100, &token), "/threeDsSessionId", session.string("/id"));
        app.post(INTENTS, body).key(&new_key())
    };
    let session = open.send().expect(201);
    app.arm("decline");
    let first = attempt(&session);
    let declined = first.send().expect(201);
    declined.has(json!({"status": "Failed"}));

    assert_eq!(first.send().expect(201), declined, "a replay is no second use");
    attempt(&session).send().fails(422, "three_ds_session_used");
    attempt(&open.send().expect(201)).send().expect(201).has(json!({"status": "Succeeded"}));
    assert_eq!(app.operations("payment_intent").len(), 2);
}

#[test]
fn in_12_the_key_may_move_between_header_and_field_but_they_must_agree() {
    let app = TestApp::new();
    for (path, body) in
        [(CARD_TOKENS, card_token(APPROVED)), (WITHDRAWALS, withdrawal(100, PIX_KEY))]
    {
        let (call, key) = (app.post(path, body), new_key());
        let in_field = call.set("/idempotencyKey", key.as_str());
        in_field.key(&new_key()).send().fails(400, "invalid_idempotency_key");

        let first = call.key(&key).send().expect(201);
        assert_eq!(in_field.send().expect(201), first);
        assert_eq!(in_field.key(&key).send().expect(201), first);
        assert_eq!(app.list(path).len(), 1);
    }
}

#[test]
fn in_12_each_route_has_its_own_key_space() {
    let (app, key) = (TestApp::new(), new_key());
    app.post(CARD_TOKENS, card_token(APPROVED)).key(&key).send().expect(201);
    for route in [Route::Intent, Route::Refund, Route::Withdrawal] {
        let purchase = Purchase::new(&app, route);
        purchase.under(&key).send().expect(201);
        purchase.assert_made(1);
    }
}

each_route!(in_12_a_refund_or_withdrawal_replays_its_snapshot: Refund, Withdrawal);
fn in_12_a_refund_or_withdrawal_replays_its_snapshot(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let first = purchase.run();
    app.advance(1);

    app.operations(route.kind())[0].has(json!({"status": "Succeeded"}));
    assert_eq!(purchase.replay().text, first.text);
    first.json.has(json!({"status": "Processing"}));
}

#[test]
fn in_12_card_tokens_follow_the_rules_of_payment_intents() {
    let app = TestApp::new();
    let call = app.post(CARD_TOKENS, card_token(APPROVED)).key(&new_key());
    let arm = |kind: &str| app.arm_with(json!({"kind": kind, "path": CARD_TOKENS}));
    arm("store_unavailable");
    call.send().fails(503, "idempotency_unavailable");
    arm("fail");
    call.send().refused(500);

    let hold = arm("hold");
    let first = call.start();
    hold.wait(1);
    call.send().fails(409, "idempotency_key_in_flight");
    hold.release();
    let first = first.reply();

    assert_eq!(call.send().text, first.text);
    call.set("/number", DECLINED).send().fails(409, "idempotency_key_payload_mismatch");
    app.advance(DAY);
    assert_ne!(call.send().expect(201)["id"], first.expect(201)["id"]);
}
