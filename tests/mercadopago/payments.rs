//! Payments and their refunds.

use chrono::{DateTime, SecondsFormat, TimeDelta};

use super::support::*;
use crate::harness::body::{CPF, number, set};
use crate::harness::*;

#[test]
fn an_approved_card_shows_its_amounts_its_card_and_what_was_sent() {
    let app = TestApp::new();
    let body = json!({
        "transaction_amount": number("149.90"), "token": app.token("APRO"), "installments": 3, "issuer_id": 25,
        "payer": {"email": "compradora@example.com"}, "description": "Curso", "external_reference": "order-7",
        "statement_descriptor": "LOJA", "metadata": {"cart": 17},
        "additional_info": {"items": [{"id": "a", "quantity": 2, "unit_price": number("74.95")}]},
        "payment_method_option_id": null, "processing_mode": null, "coupon_amount": 0,
    });
    let reply = app.keyed(PAYMENTS, body).send();
    let payment = reply.expect(201);

    payment.has(status("approved", "accredited")).has(json!({
        "payment_method_id": "master", "payment_type_id": "credit_card", "issuer_id": "25", "currency_id": "BRL",
        "installments": 3, "captured": true, "live_mode": false, "refunds": [],
        "transaction_details": {"total_paid_amount": 149.9, "net_received_amount": 148.4, "installment_amount": 49.97},
        "fee_details": [{"type": "mercadopago_fee", "amount": 1.5, "fee_payer": "collector"}],
        "card": {"last_four_digits": "6351", "cardholder": {"name": "APRO", "identification": {"number": CPF}}},
        "payer": {"email": "compradora@example.com"}, "description": "Curso", "external_reference": "order-7",
        "statement_descriptor": "LOJA", "metadata": {"cart": 17},
        "additional_info": {"items": [{"id": "a", "quantity": "2", "unit_price": "74.95"}]},
    }));
    assert!(payment.int("/id") < 1 << 53, "JavaScript must be able to hold the id");
    assert!(payment.string("/date_approved").ends_with("-04:00"));
    assert_eq!(reply.header("x-request-id"), reply.header("Umavez-Request-Id"));
    assert_eq!(app.fetch(&payment), payment);
    assert_eq!(app.earned(), 14_840);
    TestApp::new().get(&path_of(&payment)).has_cause(404, 2000);
}

#[test]
fn mp_14_a_boleto_needs_its_payer_and_is_payable_to_the_end_of_its_day() {
    let app = TestApp::new();
    app.advance_to_monday_noon();
    let boleto = app.keyed(PAYMENTS, payment("bolbradesco"));
    boleto.set("/payer/last_name", "").send().expect(400);
    boleto.set("/payer/identification", Value::Null).send().mentions("is required for a boleto");
    let usual = boleto.send().expect(201);
    let next_monday =
        (app.now() + TimeDelta::days(7)).to_rfc3339_opts(SecondsFormat::Millis, false);
    let later = app.make(PAYMENTS, set(payment("bolbradesco"), "/date_of_expiration", next_monday));
    usual
        .has(status("pending", "pending_waiting_payment"))
        .has(json!({"payment_type_id": "ticket"}));
    let expiry =
        |made: &Value| DateTime::parse_from_rfc3339(&made.string("/date_of_expiration")).unwrap();
    assert_eq!(expiry(&later) - expiry(&usual), TimeDelta::days(4));

    app.advance(BOLETO_LIFETIME);
    app.fetch(&usual).has(status("cancelled", "expired"));
    app.pay_code(&later.string("/transaction_details/digitable_line")).send().expect(200);
    app.fetch(&later).has(status("approved", "accredited"));
}

#[test]
fn mp_14_a_pix_is_payable_until_a_date_that_is_no_whole_number_of_seconds_away() {
    let app = TestApp::new();
    let date = (app.now() + TimeDelta::milliseconds(600_500))
        .to_rfc3339_opts(SecondsFormat::Micros, false);
    let pix = app.make(PAYMENTS, set(payment("pix"), "/date_of_expiration", date));

    app.advance(600);
    app.fetch(&pix).has(status("pending", "pending_waiting_transfer"));
    app.advance(1);
    app.fetch(&pix).has(status("cancelled", "expired"));
}

#[test]
fn mp_22_a_key_that_was_sent_in_snake_case_outranks_its_twin_and_a_refund_is_renamed_too() {
    let app = TestApp::new();
    let paid = app.pay("APRO");
    let metadata = json!({"userId": 1, "user_id": 2, "RefundID": 3, "line2Total": 4, "a-b": 5});

    let refund =
        app.act(&paid, "refunds", json!({"metadata": metadata, "amount": 1})).send().expect(201);

    assert_eq!(
        refund["metadata"],
        json!({"user_id": 2, "refund_id": 3, "line2_total": 4, "a-b": 5})
    );
}

#[test]
fn mp_15_an_amount_in_the_query_is_refused_and_not_taken_for_a_whole_refund() {
    let app = TestApp::new();
    let order = app.make(ORDERS, card_order(&app.token("APRO")));
    for (paid, action) in [(app.pay("APRO"), "refunds?amount=1"), (order, "refund?amount=1")] {
        app.act(&paid, action, json!({})).send().refused(400).says("in the body");
    }
    assert_eq!(app.earned(), 2 * NET);
}

#[test]
fn mp_13_an_amount_in_the_query_is_refused_and_not_taken_for_a_whole_capture() {
    let app = TestApp::new();
    let payment = app.make(PAYMENTS, set(card_payment(&app.token("APRO")), "/capture", false));
    let order = app.make(ORDERS, set(card_order(&app.token("APRO")), "/capture_mode", "manual"));
    let update = app.call("PUT", &format!("{}?transaction_amount=1", path_of(&payment)));
    for capture in
        [update.json(&json!({"capture": true})), app.act(&order, "capture?amount=1", json!({}))]
    {
        capture.send().refused(400).says("in the body");
    }
    assert_eq!(app.earned(), 0);
}

#[test]
fn refunds_that_race_on_two_gateways_get_their_own_numbers_and_are_all_listed() {
    let app = TestApp::new();
    let paid = app.pay("APRO");
    let mut ids = Vec::new();
    // One more than a payment's own body shows.
    for count in [25, 25, 25, 26] {
        let cent = || app.act(&paid, "refunds", json!({"amount": number("0.01")}));
        let replies = all_at_once((0..count).map(|_| cent()));
        ids.extend(replies.iter().map(|reply| reply.expect(201).int("/id")));
    }
    ids.sort_unstable();

    let listed = app.get(&format!("{}/refunds", path_of(&paid))).expect(200).list("");
    assert_eq!(Vec::from_iter(listed.iter().map(|refund| refund.int("/id"))), ids);
    assert_eq!(app.earned(), NET - 101);
}
