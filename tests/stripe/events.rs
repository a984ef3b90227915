//! Which events each change sends, and how they are signed.

use super::*;

#[test]
fn str_25_each_change_sends_its_events() {
    let (app, receiver) = TestApp::with_receiver();
    let mut seen = 0;
    let mut sent = |wanted: &str| {
        app.advance(0);
        let mut events = receiver.events().split_off(seen);
        seen += events.len();
        events.sort();
        assert_eq!(events.join(" ").replace("payment_intent", "pi"), wanted);
    };
    let intent = app.make(INTENTS, "amount=900&currency=usd&capture_method=manual");
    sent("pi.created");
    for _ in 0..2 {
        app.act(&intent, "/confirm", "payment_method=pm_card_chargeDeclined").expect(402);
        sent("charge.failed pi.payment_failed");
    }
    app.act(&intent, "", "description=Tea").expect(200);
    sent("");
    app.act(&intent, "/confirm", "payment_method=pm_card_authenticationRequired").expect(200);
    sent("pi.requires_action");
    app.settle(&id(&intent), "succeeded");
    sent("charge.succeeded pi.amount_capturable_updated");
    app.act(&intent, "/capture", "").expect(200);
    sent("charge.captured pi.succeeded");
    for form in ["amount=100", ""] {
        app.make("/refunds", &format!("payment_intent={}&{form}", id(&intent)));
        sent("charge.refunded refund.created");
    }

    app.arm("undecided");
    app.pay("visa").send().expect(200);
    sent("charge.pending pi.created pi.processing");
    app.advance(5 * MINUTE);
    sent("charge.succeeded pi.succeeded");
    app.pay("visa&capture_method=manual").send().expect(200);
    app.make(INTENTS, PIX);
    sent("charge.succeeded pi.amount_capturable_updated pi.created pi.created pi.requires_action");
    app.advance(7 * DAY);
    sent("charge.expired charge.failed pi.canceled pi.payment_failed");
}

#[test]
fn str_25_an_event_holds_its_object_and_is_signed_with_the_whole_secret() {
    let (app, receiver) = TestApp::with_receiver();
    let intent = app.pay("visa").send().expect(200);
    let delivery = receiver.wait("payment_intent.succeeded");
    assert_eq!(delivery.json["data"], json!({"object": intent}));
    receiver.wait("payment_intent.created").json["data"]["object"]
        .has(json!({"amount_received": 0}));

    let (time, signature) = delivery.header("Stripe-Signature")[2..].split_once(",v1=").unwrap();
    let wanted = hmac_sha256(app.webhook_secret.as_bytes(), &format!("{time}.{}", delivery.text));
    assert_eq!(signature, hex::encode(wanted));
}
