//! The key: optional, shared by all routes, and replaying whatever began to run.

use super::*;

fn is_replay(reply: &Reply) -> bool {
    reply.header("Idempotent-Replayed") == Some("true")
}

fn charges(app: &TestApp) -> usize {
    ids(&app.read("/charges")).len()
}

#[test]
fn str_01_the_key_is_optional_and_has_up_to_255_characters() {
    let app = TestApp::new();
    for call in [app.pay("visa"), app.pay("visa").key(""), app.pay("visa").key(&"k".repeat(255))] {
        call.send().expect(200);
        call.send().expect(200);
    }
    assert_eq!(charges(&app), 5);
    error(&app.pay("visa").key(&"k".repeat(256)).send(), 400, json!({"type": "idempotency_error"}));
}

#[test]
fn str_01_every_post_takes_the_key_and_a_delete_ignores_it() {
    let app = TestApp::new();
    let twice = |path: &str, form: &str| {
        let call = app.submit(path, form).key(&new_key());
        let (first, again) = (call.send(), call.send());
        assert!(is_replay(&again) && again.text == first.text, "{again:?}");
        first.expect(200)
    };
    let customer = id(&twice("/customers", ""));
    twice(&format!("/customers/{customer}"), "name=Ana");
    let method = id(&twice("/payment_methods", "type=card&card[token]=tok_visa"));
    twice(&format!("/payment_methods/{method}/attach"), &format!("customer={customer}"));
    twice(&format!("/payment_methods/{method}/detach"), "");
    let open = || id(&twice(INTENTS, "amount=900&currency=usd&capture_method=manual"));
    twice(&format!("{INTENTS}/{}/cancel", open()), "");
    let intent = open();
    twice(&format!("{INTENTS}/{intent}"), "amount=800");
    twice(&format!("{INTENTS}/{intent}/confirm"), "payment_method=pm_card_visa");
    let charge = twice(&format!("{INTENTS}/{intent}/capture"), "").string("/latest_charge");
    twice(&format!("/charges/{charge}/refunds"), "amount=100");
    twice("/refunds", &format!("charge={charge}&amount=100"));
    assert_eq!(app.dollars(), 592);

    let delete = app.call("DELETE", &format!("/stripe/v1/customers/{customer}")).key("k");
    delete.send().expect(200);
    delete.send().expect(404);
}

#[test]
fn str_02_a_replay_is_the_first_answer_whatever_came_after() {
    let app = TestApp::new();
    let call = app.pay("visa&capture_method=manual&expand[]=latest_charge").key("k");
    let first = call.send();
    app.act(&first.expect(200), "/capture", "").expect(200);

    let again = call.send();
    assert!(is_replay(&again) && !is_replay(&first));
    assert_eq!(again.text, first.text);
    assert_eq!(again.header("Original-Request"), first.header("Request-Id"));
    assert_ne!(again.header("Request-Id"), first.header("Request-Id"));
    app.entry(&again).has(json!({"rule": "STR-2"}));
}

#[test]
fn str_03_a_key_in_flight_is_a_409_that_asks_for_a_retry() {
    let app = TestApp::new();
    let (hold, call) = (app.arm("hold"), app.pay("visa").key("k"));
    let first = call.start();
    hold.wait(1);
    let rival = call.send();
    error(&rival, 409, json!({"code": "idempotency_key_in_use"}));
    assert_eq!(rival.header("Stripe-Should-Retry"), Some("true"));
    assert_eq!(rival.header("Connection"), Some("close"));
    hold.release();
    assert_eq!(first.reply().expect(200), call.send().expect(200));
}

#[test]
fn str_03_a_retry_takes_over_from_a_gateway_that_died() {
    let app = TestApp::new();
    let intent = app.make(INTENTS, "amount=2000&currency=usd");
    let confirm =
        app.submit(&format!("{INTENTS}/{}/confirm", id(&intent)), "payment_method=pm_card_visa");
    for call in [app.pay("visa").key("create"), confirm.key("confirm")] {
        app.arm("crash");
        call.try_send().unwrap_err();
        call.send().expect(409);
        app.advance(LEASE + 1);
        call.send().expect(200).has(json!({"status": "succeeded"}));
    }
    assert_eq!(charges(&app), 2);
}

#[test]
fn str_04_other_parameters_or_another_path_are_refused() {
    let app = TestApp::new();
    let mismatch =
        |call: Call| drop(error(&call.key("k").send(), 400, json!({"type": "idempotency_error"})));
    let [first, second] = [(); 2].map(|()| id(&app.make(INTENTS, "amount=900&currency=usd")));
    let update = |intent: &str, form| app.submit(&format!("{INTENTS}/{intent}"), form);
    update(&first, "description=a&metadata[b]=c").key("k").send().expect(200);

    assert!(is_replay(&update(&first, "metadata%5Bb%5D=c&description=a").key("k").send()));
    mismatch(update(&first, "description=b&metadata[b]=c"));
    mismatch(update(&second, "description=a&metadata[b]=c"));
    mismatch(app.submit("/customers", "description=a&metadata[b]=c"));
}

#[test]
fn str_05_a_decline_a_refusal_and_a_500_all_replay() {
    let app = TestApp::new();
    let unpaid = id(&app.make(INTENTS, "amount=900&currency=usd&capture_method=manual"));
    let capture = app.submit(&format!("{INTENTS}/{unpaid}/capture"), "").key("capture");
    let (declined, failed) =
        (app.pay("chargeDeclined").key("decline"), app.pay("visa").key("fail"));
    let firsts = [(&capture, 400), (&declined, 402), (&failed, 500)].map(|(call, status)| {
        if status == 500 {
            app.arm("fail");
        }
        (call, status, call.send())
    });
    // The capture would now work, if it ran again.
    app.make(&format!("{INTENTS}/{unpaid}/confirm"), "payment_method=pm_card_visa");

    for (call, status, first) in firsts {
        let again = call.send();
        assert_eq!(again.expect(status), first.expect(status));
        assert!(is_replay(&again));
        assert_eq!(
            [first, again].map(|reply| reply.header("Stripe-Should-Retry") == Some("false")),
            [true; 2]
        );
    }
    assert_eq!(app.dollars(), 0);
}

#[test]
fn str_06_a_request_that_never_began_leaves_its_key_free() {
    let app = TestApp::new();
    app.pay("visa&colour=red").key("k").send().expect(400);
    app.pay(&format!("visa&customer=cus_{}", "0".repeat(32))).key("k").send().expect(400);
    app.arm_with(json!({"kind": "reject", "status": 429}));
    error(&app.pay("visa").key("k").send(), 429, json!({"code": "rate_limit"}));
    app.pay("visa").key("k").send().expect(200);
}

#[test]
fn str_07_the_key_pays_again_after_24_hours() {
    let app = TestApp::new();
    let call = app.pay("visa").key("k");
    let first = call.send().expect(200);
    app.advance(DAY - 1);
    assert_eq!(call.send().expect(200), first);
    app.advance(1);
    assert_ne!(id(&call.send().expect(200)), id(&first));
}

#[test]
fn str_08_a_key_that_cannot_be_recorded_is_a_503_that_pays_nothing() {
    let app = TestApp::new();
    app.arm("store_unavailable");
    let refused = app.pay("visa").key("k").send();
    error(&refused, 503, json!({"type": "api_error"}));
    assert_eq!(
        (refused.header("Connection"), refused.header("Stripe-Should-Retry")),
        (Some("close"), None)
    );
    app.pay("visa").key("k").send().expect(200);
    assert_eq!(charges(&app), 1);
}
