//! Bad input, and what the provider has and Umavez lacks.

use super::routes::*;
use crate::rules::prelude::*;

pub fn an_unknown_field_is_refused(s: &Session) -> Outcome {
    has_cause(&s.purchase()?.call.set("/captur", false), 400, 8)?.says("captur")?;
    s.keyed(ORDERS, pix_order())
        .set("/colour", "red")
        .fails(400, "unsupported_properties")
        .map(drop)
}

pub fn what_umavez_lacks_is_refused_in_each_apis_own_form(s: &Session) -> Outcome {
    let (payment, order) = (s.keyed(PAYMENTS, payment("pix")), s.keyed(ORDERS, pix_order()));
    let one = &pix_order()["transactions"]["payments"][0];
    for (call, code) in [
        (payment.set("/application_fee", 5), "bad_request"),
        (payment.set("/coupon_amount", 5), "bad_request"),
        (payment.set("/payment_method/data/rules", json!({})), "bad_request"),
        (payment.set("/payment_method_id", "account_money"), "bad_request"),
        (payment.set("/payer/type", "customer"), "bad_request"),
        (payment.set("/net_amount", 90), "bad_request"),
        (update(s, &json!({"id": 1}), json!({"transaction_amount": 5})), "bad_request"),
        (order.set("/marketplace_fee", "5.00"), "property_value"),
        (order.set("/currency", "ARS"), "property_value"),
        (order.set("/notification_url", "x"), "unsupported_properties"),
        (order.set("/type", "point"), "invalid_order_type"),
        (order.set("/transactions", Value::Null), "order_builder_without_transactions"),
        (order.set("/transactions/payments", json!([one, one])), "exceeded_number_of_transactions"),
        (s.keyed(TOKENS, json!({"card_id": "1", "security_code": "123"})), "bad_request"),
    ] {
        is_lacking(s, &call, 400, code)?;
    }
    let preferences = s.site.api.replace("/v1", "/checkout/preferences");
    for call in [
        s.call(Method::POST, "/checkout/preferences").at(&preferences),
        s.call(Method::DELETE, &format!("{PAYMENTS}/1")),
        s.call(Method::POST, &format!("{ORDERS}/ORD1/transactions")),
    ] {
        is_lacking(s, &call, 404, "not_found")?;
    }
    s.audit_count("", 0)
}

pub fn amounts_are_exact_numbers_in_payments_and_exact_strings_in_orders(s: &Session) -> Outcome {
    let pay = |amount: Value| s.keyed(PAYMENTS, set(payment("pix"), "/transaction_amount", amount));
    pay(number("8.20")).expect(201).set_up()?;
    for (sent, shown) in [
        ("8.20", "8.2"),
        ("100.00", "100"),
        ("59.899999999999999", "59.9"),
        ("4.9000000000000003552713678800", "4.9"),
        ("99999999.99", "99999999.99"),
    ] {
        same(
            "the amount",
            pay(number(sent)).expect(201)?["transaction_amount"].to_string(),
            shown,
        )?;
    }
    for wrong in
        [number("0.30000000000000004"), number("1.005"), 0.into(), (-1).into(), "10.00".into()]
    {
        has_cause(&pay(wrong), 400, 4037)?;
    }

    let order = |total: Value| s.keyed(ORDERS, with_total(pix_order(), total));
    order("8.00".into())
        .set("/total_amount", "8")
        .expect(201)?
        .has(json!({"total_amount": "8.00"}))?;
    order("8.00".into()).set("/total_amount", "8.01").fails(400, "invalid_total_amount")?;
    for wrong in [json!(8), json!("8.5"), json!("8,50"), json!("0.00"), json!("1_0"), json!("1e2")]
    {
        order(wrong).fails(400, "property_value")?;
    }
    Ok(())
}

pub fn a_card_pays_in_up_to_36_instalments(s: &Session) -> Outcome {
    let at = format!("{ITS_PAYMENT}/payment_method/installments");
    let order = s.keyed(ORDERS, card_order(&token(s, "APRO")?));
    order.set(&at, 37).fails(400, "property_value")?;
    // At the provider, each issuer offers its own counts.
    if s.is_ours() {
        same("the instalments", order.set(&at, 36).expect(201)?.pointer(&at), Some(&json!(36)))?;
        let payment = s.keyed(PAYMENTS, card_payment(&token(s, "APRO")?));
        payment.set("/installments", 37).fails(400, "bad_request")?;
        payment.set("/installments", 36).expect(201)?.has(json!({"installments": 36}))?;
    }
    Ok(())
}

pub fn a_boleto_needs_each_part_of_its_payers_address(s: &Session) -> Outcome {
    let in_order = order(json!({"id": "boleto", "type": "ticket"}));
    for (call, state) in [
        (s.keyed(PAYMENTS, payment("bolbradesco")), "federal_unit"),
        (s.keyed(ORDERS, in_order), "state"),
    ] {
        mentions(s, &call.set("/payer/address", Value::Null).answers(400)?, "payer.address")?;
        for part in ["zip_code", "street_name", "street_number", "neighborhood", "city", state] {
            let reply = call.set(&format!("/payer/address/{part}"), "").answers(400)?;
            mentions(s, &reply, &format!("payer.address.{part}"))?;
        }
        call.key(&new_key()).expect(201)?;
    }
    Ok(())
}

fn without<'a>(call: &Call<'a>, field: &str) -> Call<'a> {
    let mut body = call.body();
    body.as_object_mut().map(|fields| fields.remove(field));
    call.json(&body)
}

pub fn a_bad_field_gets_the_providers_code(s: &Session) -> Outcome {
    let token = token(s, "APRO")?;
    let (payment, order) =
        (s.keyed(PAYMENTS, card_payment(&token)), s.keyed(ORDERS, card_order(&token)));
    let tokenize = s.keyed(TOKENS, card("4235647728025682", "APRO"));
    for (call, cause, field) in [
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
        let reply = has_cause(&call, 400, cause)?;
        ensure(
            !s.is_ours() || reply.message().starts_with(field),
            &format!("the message to begin with {field}"),
        )?;
    }
    let (method, by_pix) = (format!("{ITS_PAYMENT}/payment_method"), s.keyed(ORDERS, pix_order()));
    for (call, code, words) in [
        (without(&by_pix, "payer"), "required_properties", "payer"),
        (order.set(&format!("{method}/token"), Value::Null), "required_properties", "token"),
        (order.set(&format!("{method}/type"), "ticket"), "property_value", "must be credit_card"),
        (order.set("/expiration_time", "P1M"), "property_value", "expiration_time"),
        (by_pix.set("/expiration_time", "P31D"), "property_value", "30 days"),
        (by_pix.set("/capture_mode", "manual"), "property_value", "capture_mode"),
        (order.raw("{"), "json_syntax_error", "JSON"),
    ] {
        mentions(s, &call.fails(400, code)?, words)?;
    }
    // None of them has used the token or the key.
    payment.expect(201).map(drop)
}
