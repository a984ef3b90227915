//! Payments and their refunds.

use chrono::{DateTime, TimeDelta};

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
fn mp_13_an_authorization_is_captured_whole_or_in_part_once() {
    let app = TestApp::new();
    let [whole, part] = [(); 2].map(|()| app.authorize());
    part.has(status("authorized", "pending_capture"))
        .has(json!({"captured": false, "date_approved": null}));
    assert_eq!(app.earned(), 0);

    let capture = |payment: &Value, amount: Value| {
        app.update(payment, json!({"capture": true, "transaction_amount": amount}))
    };
    capture(&part, number("100.01")).has_cause(400, 2017);
    capture(&part, "".into()).has_cause(400, 4037);
    let captured = capture(&part, 60.into()).expect(200);
    captured
        .has(status("approved", "accredited"))
        .has(json!({"captured": true, "transaction_amount": 60}));
    capture(&part, 40.into()).has_cause(400, 2018);
    app.act(&part, "refunds", json!({"amount": 61})).send().has_cause(400, 2017);
    capture(&whole, Value::Null).expect(200).has(json!({"transaction_amount": 100}));
    assert_eq!(app.earned(), 5_940 + NET);

    capture(&app.make(PAYMENTS, payment("pix")), Value::Null).has_cause(400, 2018);
    let lapsed = app.authorize();
    app.advance(7 * DAY);
    capture(&lapsed, Value::Null).has_cause(400, 2018);
    app.fetch(&lapsed).has(status("cancelled", "expired"));
}

#[test]
fn mp_13_only_a_payment_that_has_not_ended_can_be_cancelled() {
    let app = TestApp::new();
    let cancel = |payment: &Value| app.update(payment, json!({"status": "cancelled"}));
    for open in [app.authorize(), app.pay("CONT"), app.make(PAYMENTS, payment("pix"))] {
        cancel(&open).expect(200).has(status("cancelled", "by_collector"));
        cancel(&open).has_cause(400, 2018);
    }
    for ended in [app.pay("APRO"), app.pay("OTHE")] {
        cancel(&ended).has_cause(400, 2018);
    }
    app.advance(DAY);
    assert_eq!(app.earned(), NET);
}

#[test]
fn mp_14_a_pix_is_payable_for_a_day_or_until_its_date() {
    let app = TestApp::new();
    let until = |span: TimeDelta| {
        set(payment("pix"), "/date_of_expiration", (app.now() + span).to_rfc3339())
    };
    let [paid, unpaid] = [(); 2].map(|()| app.make(PAYMENTS, payment("pix")));
    let brief = app.make(PAYMENTS, until(TimeDelta::minutes(30)));
    paid.has(status("pending", "pending_waiting_transfer"))
        .has(json!({"payment_type_id": "bank_transfer"}));
    assert_eq!(paid["card"], json!({}));
    for out_of_range in [TimeDelta::zero(), TimeDelta::days(30) + TimeDelta::seconds(1)] {
        app.keyed(PAYMENTS, until(out_of_range)).send().has_cause(400, 23);
    }

    let pix = &paid["point_of_interaction"]["transaction_data"];
    assert!(pix.string("/qr_code_base64").starts_with("iVBOR"));
    app.pay_code(&pix.string("/qr_code")).send().expect(200);
    app.fetch(&paid).has(status("approved", "accredited"));
    app.advance(30 * MINUTE - 1);
    app.fetch(&brief).has(json!({"status": "pending"}));
    app.advance(1);
    app.fetch(&brief).has(status("cancelled", "expired"));
    app.fetch(&unpaid).has(json!({"status": "pending"}));
    app.advance(DAY - 30 * MINUTE);
    app.fetch(&unpaid).has(status("cancelled", "expired"));
    assert_eq!(app.earned(), NET);
}

#[test]
fn mp_14_a_boleto_needs_its_payer_and_is_payable_to_the_end_of_its_day() {
    let app = TestApp::new();
    app.advance_to_monday_noon();
    let boleto = app.keyed(PAYMENTS, payment("bolbradesco"));
    boleto.set("/payer/last_name", "").send().expect(400);
    boleto.set("/payer/identification", Value::Null).send().mentions("is required for a boleto");
    let usual = boleto.send().expect(201);
    let next_monday = (app.now() + TimeDelta::days(7)).to_rfc3339();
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
fn mp_15_refunds_are_approved_at_once_up_to_the_amount_paid() {
    let app = TestApp::new();
    let paid =
        app.make(PAYMENTS, set(card_payment(&app.token("APRO")), "/metadata", json!({"cart": 17})));
    let refund = |body| app.act(&paid, "refunds", body).send();

    let part = refund(json!({"amount": number("30.50")})).expect(201);
    part.has(json!({"payment_id": paid["id"], "amount": 30.5, "status": "approved"}));
    assert_eq!(part["metadata"], json!({}));
    app.fetch(&paid).has(status("approved", "partially_refunded"));
    refund(json!({"amount": number("69.51")})).has_cause(400, 2017);
    for unclear in
        [json!({"amount": 0}), json!({"amount": ""}), json!({"amount": "10"}), json!({"value": 10})]
    {
        refund(unclear).fails(400, "bad_request");
    }
    let rest = app.act(&paid, "refunds", json!({})).raw("").send().expect(201);
    rest.has(json!({"amount": 69.5}));
    refund(json!({})).has_cause(400, 2063);
    assert_eq!(app.earned(), NET - AMOUNT);

    let (both, path) = (json!([part, rest]), path_of(&paid));
    app.fetch(&paid)
        .has(status("refunded", "refunded"))
        .has(json!({"transaction_amount_refunded": 100, "refunds": both}));
    assert_eq!(
        ["refunds", "refunds/"].map(|list| app.get(&format!("{path}/{list}")).expect(200)),
        [both.clone(), both]
    );
    assert_eq!(app.get(&format!("{path}/refunds/{}", part["id"])).expect(200), part);
    app.get(&format!("{}/refunds/{}", path_of(&app.pay("APRO")), part["id"])).has_cause(404, 2032);
}

#[test]
fn mp_15_a_refund_needs_an_approved_payment_and_the_balance_for_it() {
    let app = TestApp::new();
    for unpaid in [app.authorize(), app.pay("OTHE"), app.make(PAYMENTS, payment("pix"))] {
        app.act(&unpaid, "refunds", json!({})).send().has_cause(400, 2063);
    }
    app.act(&json!({"id": 1}), "refunds", json!({})).send().has_cause(404, 2000);
    let paid = app.pay("APRO");
    app.set_balance(0);
    app.act(&paid, "refunds", json!({})).send().has_cause(400, 2031);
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
