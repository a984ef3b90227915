//! Bad input, and what the provider has and we lack.

use super::support::*;
use crate::harness::body::number;
use crate::harness::*;

const LACKING: &str = "Umavez does not implement";
const METHOD: &str = "/transactions/payments/0/payment_method";

#[test]
fn mp_20_what_we_lack_is_refused_in_each_apis_own_form_and_says_so() {
    let app = TestApp::new();
    let (payment, order) = (app.keyed(PAYMENTS, payment("pix")), app.keyed(ORDERS, pix_order()));
    let two = order.json_body()["transactions"]["payments"][0].clone();
    for (call, code) in [
        (payment.set("/application_fee", 5), "bad_request"),
        (payment.set("/coupon_amount", 5), "bad_request"),
        (payment.set("/payment_method", json!({"data": {"rules": {}}})), "bad_request"),
        (payment.set("/payment_method_id", "account_money"), "bad_request"),
        (payment.set("/payer/type", "customer"), "bad_request"),
        (payment.set("/net_amount", 90), "bad_request"),
        (
            app.call("PUT", &format!("{PAYMENTS}/1")).json(&json!({"transaction_amount": 5})),
            "bad_request",
        ),
        (order.set("/marketplace_fee", "5.00"), "property_value"),
        (order.set("/currency", "ARS"), "property_value"),
        (order.set("/notification_url", "x"), "unsupported_properties"),
        (order.set("/type", "point"), "invalid_order_type"),
        (order.set("/transactions", Value::Null), "order_builder_without_transactions"),
        (order.set("/transactions/payments", json!([two, two])), "exceeded_number_of_transactions"),
        (app.keyed(TOKENS, json!({"card_id": "1", "security_code": "123"})), "bad_request"),
    ] {
        call.send().fails(400, code).mentions(LACKING);
    }
    for (method, path) in [
        ("POST", "/mercadopago/checkout/preferences"),
        ("DELETE", &format!("{PAYMENTS}/1")),
        ("POST", &format!("{ORDERS}/ORD1/transactions")),
    ] {
        app.call(method, path).send().fails(404, "not_found").mentions(LACKING);
    }
    assert_eq!(app.list("/sandbox/v1/operations"), [Value::Null; 0]);
}

#[test]
fn mp_21_amounts_are_exact_numbers_in_payments_and_exact_strings_in_orders() {
    let app = TestApp::new();
    let pay = |amount: Value| {
        app.keyed(PAYMENTS, payment("pix")).set("/transaction_amount", amount).send()
    };
    for (sent, shown) in [
        ("8.20", "8.2"),
        ("100.00", "100"),
        ("59.899999999999999", "59.9"),
        ("99999999.99", "99999999.99"),
    ] {
        pay(number(sent)).mentions(&format!("\"transaction_amount\":{shown},"));
    }
    for wrong in
        [number("0.30000000000000004"), number("1.005"), 0.into(), (-1).into(), "10.00".into()]
    {
        pay(wrong).has_cause(400, 4037);
    }

    let order = |total: Value, part: Value| {
        let call = app.keyed(ORDERS, pix_order()).set("/total_amount", total);
        call.set("/transactions/payments/0/amount", part).send()
    };
    order("8".into(), "8.00".into()).expect(201).has(json!({"total_amount": "8.00"}));
    order("8.01".into(), "8.00".into()).fails(400, "invalid_total_amount");
    for wrong in [json!(8), json!("8.5"), json!("8,50"), json!("0.00"), json!("1_0"), json!("1e2")]
    {
        order(wrong.clone(), wrong).fails(400, "property_value");
    }
}

#[test]
fn mp_21_a_bad_field_gets_the_providers_code_and_a_message_that_names_it() {
    let app = TestApp::new();
    let token = app.token("APRO");
    let (payment, order) =
        (app.keyed(PAYMENTS, card_payment(&token)), app.keyed(ORDERS, card_order(&token)));
    let without = |call: &Call, field: &str| {
        let mut body = call.json_body();
        body.as_object_mut().unwrap().remove(field);
        call.json(&body)
    };
    let tokenize = app.keyed(TOKENS, card("4235647728025682", "APRO"));
    for (call, code, field) in [
        (without(&payment, "transaction_amount"), 4002, "transaction_amount"),
        (without(&payment, "installments"), 4004, "installments"),
        (without(&payment, "token"), 4000, "token"),
        (without(&without(&payment, "token"), "payment_method_id"), 4001, "payment_method_id"),
        (payment.set("/payer/email", "nobody"), 4050, "payer.email"),
        (
            payment.set("/payer/identification/number", "12345678900"),
            2067,
            "payer.identification.number",
        ),
        (payment.set("/notification_url", "localhost"), 4020, "notification_url"),
        (payment.set("/captur", false), 8, "captur"),
        (payment.set("/payment_method_id", "debelo").set("/capture", false), 1, "capture"),
        (tokenize.set("/card_number", "5031433215406352"), 3016, "card_number"),
        (tokenize.set("/security_code", "1234"), 3012, "security_code"),
    ] {
        assert!(call.send().has_cause(400, code).json.string("/message").starts_with(field));
    }
    for (call, code, words) in [
        (without(&order, "payer"), "required_properties", "payer"),
        (order.set(&format!("{METHOD}/token"), Value::Null), "required_properties", "token"),
        (order.set(&format!("{METHOD}/type"), "ticket"), "property_value", "must be credit_card"),
        (order.set("/expiration_time", "P1M"), "property_value", "expiration_time"),
        (
            app.keyed(ORDERS, pix_order()).set("/expiration_time", "P31D"),
            "property_value",
            "30 days",
        ),
        (
            app.keyed(ORDERS, pix_order()).set("/capture_mode", "manual"),
            "property_value",
            "capture_mode",
        ),
        (order.raw("{"), "json_syntax_error", "JSON"),
    ] {
        call.send().fails(400, code).mentions(words);
    }
    // None of them has used the token or the key.
    payment.send().expect(201);
}
