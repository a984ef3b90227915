//! Faults on webhooks.

use crate::harness::*;

/// Makes a payment that succeeds.
fn pay(app: &TestApp, route: Route) {
    let purchase = Purchase::new(app, route);
    let reply = purchase.run();
    if route == Route::PixCharge {
        app.settle(&purchase.id(&reply).unwrap(), "succeeded");
    }
}

/// The one event of that payment that a test follows.
fn event(route: Route) -> &'static str {
    match route.profile() {
        Profile::Charges => "charge.paid",
        Profile::MercadoPago => "payment.created",
        Profile::Intents | Profile::Stripe => "payment_intent.succeeded",
        Profile::Pix => "transaction.approved",
    }
}

fn heard(receiver: &Receiver, route: Route) -> usize {
    receiver.events().iter().filter(|name| *name == event(route)).count()
}

each_route!(webhook_duplicate_sends_one_event_twice per profile);
fn webhook_duplicate_sends_one_event_twice(route: Route) {
    let (app, receiver) = TestApp::with_receiver();
    app.arm_with(json!({"kind": "webhook_duplicate", "event": event(route)}));

    pay(&app, route);
    let twins = receiver.wait_for(event(route), 2);
    assert_eq!(twins[0].text, twins[1].text);

    pay(&app, route);
    app.advance(HOUR);
    assert_eq!(heard(&receiver, route), 3);
}

each_route!(webhook_drop_never_sends_the_event_until_it_is_resent per profile);
fn webhook_drop_never_sends_the_event_until_it_is_resent(route: Route) {
    let (app, receiver) = TestApp::with_receiver();
    let fault = app.arm_with(json!({"kind": "webhook_drop", "event": event(route)}));

    pay(&app, route);
    app.advance(2 * DAY);
    assert_eq!((fault.fired(), heard(&receiver, route)), (1, 0));

    let dropped = app.events().into_iter().find(|e| e["type"] == event(route)).unwrap();
    app.call("POST", &format!("/sandbox/v1/events/{}/resend", dropped.string("/id")))
        .send()
        .expect(200);
    receiver.wait(event(route));
}

each_route!(webhook_hold_lets_later_events_overtake per profile);
fn webhook_hold_lets_later_events_overtake(route: Route) {
    let (app, receiver) = TestApp::with_receiver();
    let hold = app.arm_with(json!({"kind": "webhook_hold", "event": event(route)}));
    pay(&app, route);
    hold.wait(1);
    app.advance(1);
    pay(&app, route);
    app.advance(HOUR);
    assert_eq!(heard(&receiver, route), 1);

    hold.release();

    let arrivals = receiver.wait_for(event(route), 2);
    let at = match route.profile() {
        Profile::Charges | Profile::Intents => "timestamp",
        Profile::Pix => "createdAt",
        Profile::Stripe => "created",
        Profile::MercadoPago => "date_created",
    };
    let times = [0, 1].map(|index| arrivals[index].json[at].to_string());
    assert!(times[0] > times[1], "{arrivals:#?}");
}

each_route!(webhook_early_is_delivered_before_the_response_that_caused_it: Charge, Intent, StripePayment, MpPayment);
fn webhook_early_is_delivered_before_the_response_that_caused_it(route: Route) {
    let (app, receiver) = TestApp::with_receiver();
    let purchase = Purchase::new(&app, route);
    app.arm_with(json!({"kind": "webhook_early", "event": event(route)}));
    receiver.stall();

    let pending = purchase.call.start();
    receiver.wait(event(route));
    purchase.assert_made(1);
    assert!(pending.is_waiting());

    receiver.answer_with(200);
    pending.reply().expect(route.first_status());
    app.advance(HOUR);
    assert_eq!(heard(&receiver, route), 1);
}

#[test]
fn webhook_early_in_pix_comes_before_the_answer_to_the_payer() {
    let (app, receiver) = TestApp::with_receiver();
    let code = Purchase::new(&app, Route::PixCharge).run().json.string("/data/pix/copyPaste");
    app.arm("webhook_early");
    receiver.stall();

    let paying = app.pay_code(&code).start();
    receiver.wait("transaction.approved");
    assert_eq!(app.balance(), OPENING_BALANCE + 9_900);
    assert!(paying.is_waiting());

    receiver.answer_with(200);
    paying.reply().expect(200);
}
