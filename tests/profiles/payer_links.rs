//! The 3DS challenge and the hosted card form, as the plain forms that a browser would post.

use crate::harness::body::*;
use crate::harness::*;

const RETURN_URL: &str = "https://shop.invalid/obrigado?pedido=7";

#[track_caller]
fn assert_sent_back(reply: &Reply, id: &str) {
    reply.expect(303);
    let location = reply.header("Location").unwrap();
    assert!(location.starts_with(RETURN_URL) && location.contains(id), "{location}");
}

fn fill_in(app: &TestApp, link: &str, number: &str) -> Reply {
    app.visit("POST", link).form(&card_form(number)).send()
}

fn transaction(app: &TestApp, id: &str) -> Value {
    app.get(&format!("/v1/transactions/{id}")).expect(200)
}

#[test]
fn a_3ds_challenge_decides_a_transaction_once() {
    let app = TestApp::new();
    for (outcome, capture, status) in
        [("pass", true, "paid"), ("pass", false, "authorized"), ("fail", true, "declined")]
    {
        let payment =
            set(set(card(100, CHALLENGED), "/return_url", RETURN_URL), "/capture", capture);
        let charge = app.create(CHARGES, charge_paid_by(payment));
        let id = charge.string("/transactions/0/uuid");
        let link = charge.string("/transactions/0/three_ds/challenge_url");
        app.visit("GET", &link).send().expect(200);
        transaction(&app, &id).has(json!({"status": "requires_action"}));

        assert_sent_back(&app.visit("POST", &link).form(&[("outcome", outcome)]).send(), &id);

        app.visit("POST", &link).form(&[("outcome", "pass")]).send();
        transaction(&app, &id).has(json!({"status": status}));
    }
    assert_eq!(app.balance(), OPENING_BALANCE + 99);
}

#[test]
fn a_3ds_challenge_decides_a_payment_intent() {
    let app = TestApp::new();
    for (outcome, status) in [("pass", "Succeeded"), ("fail", "Failed")] {
        let body = set(card_intent(100, &app.card_token(CHALLENGED)), "/returnUrl", RETURN_URL);
        let intent = app.create(INTENTS, body);
        let (id, link) = (intent.string("/id"), intent.string("/nextAction/url"));

        assert_sent_back(&app.visit("POST", &link).form(&[("outcome", outcome)]).send(), &id);

        app.get(&format!("{INTENTS}/{id}"))
            .expect(200)
            .has(json!({"status": status, "nextAction": null}));
    }
}

#[test]
fn the_hosted_form_pays_with_the_card_typed_into_it() {
    let app = TestApp::new();
    for (number, status) in [("4242 4242 4242 4242", "paid"), (DECLINED, "declined")] {
        let payment = set(payment("smart_form", 100), "/return_url", RETURN_URL);
        let charge = app.create(CHARGES, charge_paid_by(payment));
        let id = charge.string("/transactions/0/uuid");
        let link = charge.string("/transactions/0/smart_form/url");

        let mistyped = fill_in(&app, &link, "4242424242424241");
        assert!(
            mistyped.status != 303 && !mistyped.text.contains("4242424242424241"),
            "{mistyped:?}"
        );
        assert_sent_back(&fill_in(&app, &link, number), &id);

        fill_in(&app, &link, APPROVED);
        let card = json!({"last4": number[number.len() - 4..]});
        transaction(&app, &id).has(json!({"status": status, "card": card}));
    }
    assert_eq!(app.balance(), OPENING_BALANCE + 99);
}

#[test]
fn an_expired_link_pays_nothing() {
    let app = TestApp::new();
    let payments = json!([card(100, CHALLENGED), payment("smart_form", 100)]);
    let charge = app.create(CHARGES, set(charge(200), "/payments", payments));
    app.advance(HOUR);

    let challenge = charge.string("/transactions/0/three_ds/challenge_url");
    app.visit("POST", &challenge).form(&[("outcome", "pass")]).send();
    fill_in(&app, &charge.string("/transactions/1/smart_form/url"), APPROVED);

    json!(app.operations("transaction")).has(json!([{"status": "expired"}, {"status": "expired"}]));
    assert_eq!(app.balance(), OPENING_BALANCE);
}

#[test]
fn a_link_cannot_be_worked_out_from_the_ids_and_ignores_the_requests_host() {
    let app = TestApp::new();
    let create =
        app.post(CHARGES, charge_paid_by(card(100, CHALLENGED))).header("Host", "gateway:1");
    let charge = create.send().expect(201);
    let link = charge.string("/transactions/0/three_ds/challenge_url");

    assert!(link.starts_with("http://localhost:"), "{link}");
    let (page, secret) = link.rsplit_once('/').unwrap();
    assert_eq!(secret.len(), 32);
    for id in [charge.string("/uuid"), charge.string("/transactions/0/uuid")] {
        let guess = format!("{page}/{}", id.replace('-', ""));
        assert_eq!(app.visit("GET", &guess).send().status, 404);
    }
}

#[test]
fn an_operation_links_to_its_payers_page_while_it_waits() {
    let app = TestApp::new();
    let id = app.create(PIX_CHARGES, pix_charge(100)).string("/id");
    let link = app.operations("pix_charge")[0].string("/payerUrl");
    assert_eq!(app.visit("GET", &link).send().status, 200);

    app.settle(&id, "succeeded");
    assert_eq!(app.operations("pix_charge")[0]["payerUrl"], Value::Null);
}
