//! Each profile sends the events that its document lists, and no others.

use std::collections::BTreeSet;

use super::{JSON, documents, entries};
use crate::harness::body::*;
use crate::harness::*;

/// Ends an operation of each kind in each way that it can end.
fn cause_every_event(app: &TestApp, profile: Profile) {
    let post = |path: String| app.post(&path, json!({})).key(&new_key()).send().json;
    let id = |path: &str, body: Value| app.create(path, body).string("/id");
    match profile {
        Profile::Charges => {
            let paid = app.create(CHARGES, charge_paid_by(card(100, APPROVED)));
            post(format!("/v1/transactions/{}/refund", paid.string("/transactions/0/uuid")));
            app.create(CHARGES, charge_paid_by(card(100, DECLINED)));
            app.create(CHARGES, charge_paid_by(payment("pix", 100)));
            post(format!("{CHARGES}/{}/cancel", app.create(CHARGES, charge(100)).string("/uuid")));
        }
        Profile::Intents => {
            app.create(INTENTS, card_intent(100, &app.card_token(DECLINED)));
            app.create(INTENTS, intent("Pix", 100));
            for (outcome, key) in [("succeeded", PIX_KEY), ("failed", FAILING_KEY)] {
                let paid = id(INTENTS, card_intent(100, &app.card_token(APPROVED)));
                app.settle(
                    &post(format!("{INTENTS}/{paid}/refund-requests")).string("/id"),
                    outcome,
                );
                app.create(WITHDRAWALS, withdrawal(100, key));
            }
        }
        Profile::Pix => {
            app.create(TRANSFERS, transfer(100, FAILING_KEY));
            app.settle(&id(PIX_CHARGES, pix_charge(100)), "succeeded");
            app.create(PIX_CHARGES, pix_charge(100));
        }
        Profile::Stripe => {
            let held =
                || id(stripe::INTENTS, set(stripe::payment(100), "/capture_method", "manual"));
            let paid = post(format!("{}/{}/capture", stripe::INTENTS, held())).string("/id");
            held();
            app.create(stripe::REFUNDS, json!({"payment_intent": paid, "amount": 1}));
            app.arm("decline");
            app.create(stripe::REFUNDS, json!({"payment_intent": paid}));
            let challenged = "pm_card_authenticationRequired";
            app.create(stripe::INTENTS, set(stripe::payment(100), "/payment_method", challenged));
            app.arm("undecided");
            app.create(stripe::INTENTS, stripe::payment(100));
        }
        Profile::MercadoPago => {
            let orders = mercadopago::ORDERS;
            let by_card = |holder| mercadopago::card_order(100, &app.single_use_token(holder));
            app.create(mercadopago::PAYMENTS, mercadopago::payment("pix", 100));
            post(format!("{orders}/{}/refund", id(orders, by_card("APRO"))));
            app.post(orders, by_card("OTHE")).key(&new_key()).send().expect(402);
            post(format!("{orders}/{}/cancel", id(orders, mercadopago::pix_order(100))));
            app.create(orders, mercadopago::pix_order(100));
        }
    }
    app.advance(8 * DAY);
}

each_route!(every_documented_webhook_is_sent_with_the_documented_body_and_headers per profile);
fn every_documented_webhook_is_sent_with_the_documented_body_and_headers(route: Route) {
    let (app, receiver) = TestApp::with_receiver();
    let document = documents().iter().find(|each| each.prefix == route.profile().prefix()).unwrap();
    cause_every_event(&app, route.profile());

    let mut documented = BTreeSet::new();
    for (event, item) in entries(&document.root["webhooks"]) {
        documented.insert(event.clone());
        for delivery in receiver.deliveries().iter().filter(|each| each.event() == *event) {
            let schema = &item["post"]["requestBody"]["content"][JSON]["schema"];
            assert_eq!(document.violations(schema, &delivery.json), [""; 0], "{delivery:?}");
            for header in item.list("/post/parameters") {
                assert_ne!(delivery.header(&header.string("/name")), "");
            }
        }
    }
    assert!(!documented.is_empty());
    assert_eq!(BTreeSet::from_iter(receiver.events()), documented);
}
