//! Which events there are, and what they hold.

use crate::harness::body::*;
use crate::harness::*;

/// Reads what has arrived since the last call, in alphabetical order, since none is promised.
fn listener<'a>(app: &'a TestApp, receiver: &'a Receiver) -> impl FnMut() -> Vec<String> + 'a {
    let mut seen = 0;
    move || {
        app.advance(0);
        let mut new = receiver.events().split_off(seen);
        seen += new.len();
        new.sort();
        new
    }
}

#[test]
fn charges_tells_of_each_ending() {
    let (app, receiver) = TestApp::with_receiver();
    let mut heard = listener(&app, &receiver);

    let payments = json!([card(50, APPROVED), card(25, DECLINED), payment("pix", 25)]);
    let made = app.create(CHARGES, set(charge(100), "/payments", payments));
    assert_eq!(heard(), ["transaction.declined", "transaction.paid"]);
    app.advance(DAY);
    assert_eq!(heard(), ["transaction.expired"]);
    let pay = format!("{CHARGES}/{}/pay", made.string("/uuid"));
    app.post(&pay, json!([card(50, APPROVED)])).send().expect(200);
    assert_eq!(heard(), ["charge.paid", "transaction.paid"]);

    let refund = format!("/v1/transactions/{}/refund", made.string("/transactions/0/uuid"));
    app.post(&refund, json!({"amount": 10})).send().expect(200);
    assert!(heard().is_empty());
    app.advance(1);
    assert_eq!(heard(), ["transaction.refunded"]);

    let unpaid = app.create(CHARGES, charge_paid_by(payment("pix", 100))).string("/uuid");
    app.call("POST", &format!("{CHARGES}/{unpaid}/cancel")).send().expect(200);
    assert_eq!(heard(), ["charge.canceled"]);
}

#[test]
fn intents_tells_of_each_ending() {
    let (app, receiver) = TestApp::with_receiver();
    let mut heard = listener(&app, &receiver);

    let paid = app.create(INTENTS, card_intent(100, &app.card_token(APPROVED))).string("/id");
    app.create(INTENTS, card_intent(100, &app.card_token(DECLINED)));
    let open = app.create(INTENTS, intent("Pix", 100)).string("/id");
    assert_eq!(heard(), ["payment_intent.failed", "payment_intent.succeeded"]);
    app.call("POST", &format!("{INTENTS}/{open}/cancel")).send().expect(200);
    assert_eq!(heard(), ["payment_intent.canceled"]);

    let refunds = format!("{INTENTS}/{paid}/refund-requests");
    app.settle(&app.create(&refunds, json!({})).string("/id"), "failed");
    app.create(&refunds, json!({}));
    app.create(WITHDRAWALS, withdrawal(100, PIX_KEY));
    app.create(WITHDRAWALS, withdrawal(100, FAILING_KEY));
    app.advance(1);
    assert_eq!(
        heard(),
        ["refund.failed", "refund.succeeded", "withdrawal.failed", "withdrawal.succeeded"]
    );
}

#[test]
fn pix_tells_of_each_ending() {
    let (app, receiver) = TestApp::with_receiver();
    let mut heard = listener(&app, &receiver);

    app.create(PIX_CHARGES, pix_charge(100));
    app.create(TRANSFERS, transfer(100, PIX_KEY));
    app.create(TRANSFERS, transfer(100, FAILING_KEY));
    assert!(heard().is_empty());
    app.advance(DAY);
    assert_eq!(heard(), ["transaction.approved", "transaction.cancelled", "transaction.failed"]);
}

each_route!(the_data_is_the_resource_as_its_lookup_showed_it per profile with our own body);
fn the_data_is_the_resource_as_its_lookup_showed_it(route: Route) {
    let (app, receiver) = TestApp::with_receiver();
    let purchase = Purchase::new(&app, route);
    let id = purchase.id(&purchase.run()).unwrap();
    let lookup = || app.get(&format!("{}/{id}", purchase.call.path));
    let (event, resource) = match route {
        Route::Charge => ("charge.paid", lookup().expect(200)),
        Route::Intent => ("payment_intent.succeeded", lookup().expect(200)),
        _ => {
            app.settle(&id, "succeeded");
            ("transaction.approved", lookup().data(200))
        }
    };
    assert_eq!(receiver.wait(event).json["data"], resource);
}

#[test]
fn only_what_commits_makes_an_event_and_only_once() {
    let (app, receiver) = TestApp::with_receiver();
    let purchase = Purchase::new(&app, Route::Intent);
    app.arm("fail");
    purchase.call.send().refused(500);
    assert!(app.events().is_empty());

    purchase.run();
    purchase.replay();

    app.advance(HOUR);
    assert_eq!(receiver.events(), ["payment_intent.succeeded"]);
}

each_route!(the_operations_url_comes_before_the_accounts: Charge, Intent, Withdrawal, PixCharge, Transfer);
fn the_operations_url_comes_before_the_accounts(route: Route) {
    let ((app, of_account), own) = (TestApp::with_receiver(), Receiver::start());
    let field = if route == Route::Charge { "/webhook_url" } else { "/webhookUrl" };
    let url = format!("{}?pedido=7", own.url);

    Purchase::new(&app, route).call.set(field, url).send().expect(201);

    app.advance(DAY);
    assert_eq!(own.deliveries()[0].path, "/webhooks?pedido=7");
    assert!(of_account.deliveries().is_empty());
}
