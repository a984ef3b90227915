//! The rules for all profiles, where they need this profile's own fields.

use chrono::Datelike;

use super::routes::*;
use crate::rules::all::{limits, mistakes};
use crate::rules::prelude::*;

pub fn authentication_then_key_then_body_then_target(s: &Session) -> Outcome {
    let wrong = pay(s, &new_key(), json!([{}])).key("no-uuid");
    wrong.api_key("sk_test_nobody").refused(401)?;
    wrong.fails(400, "idempotency_key.invalid")?;
    mistakes::is_a_validation_error(s, &wrong.key(&new_key()))?;
    wrong.key(&new_key()).json(&json!([card(100, APPROVED)])).refused(404).map(drop)
}

pub fn a_missing_transaction_claims_no_key(s: &Session) -> Outcome {
    let call = confirm(s, &new_key()).key(&new_key());
    call.refused(404)?;
    call.refused(404).map(drop)
}

pub fn a_replay_works_after_the_card_expires(s: &Session) -> Outcome {
    let payment = set(card(500, APPROVED), "/card/exp_year", s.now()?.year() + 1);
    let call = s.keyed(CHARGES, charge_paid_by(payment));
    let first = call.expect(201).set_up()?;
    s.advance(3 * 366 * DAY)?;

    call.expect(201)?.has(json!({"uuid": first["uuid"], "status": "paid"}))?;
    let expired = json!({"transactions": [{"status": "declined", "decline": {"code": "54"}}]});
    call.key(&new_key()).expect(201)?.has(expired).map(drop)
}

pub fn a_mismatch_is_reported_before_a_spent_key(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    purchase.call.set("/0/card/number", DECLINED).fails(402, "payment.declined").set_up()?;
    purchase.mismatches(&purchase.call).map(drop)
}

/// One payload, and other spellings of the same JSON value.
pub const SPELLINGS: [&str; 5] = [
    r#"{"amount":100,"customer":{"name":"José","document":"12345678909"},"x":{"a":1.5,"b":2}}"#,
    r#"{"x":{"b":2,"a":1.5},"customer":{"document":"12345678909","name":"José"},"amount":100}"#,
    "{ \"amount\" : 100 ,\n\t\"customer\": {\"name\":\"José\", \"document\":\"12345678909\"}, \"x\":{\"a\":1.5,\"b\":2} }\n",
    r#"{"\u0061mount":100,"customer":{"name":"Jos\u00e9","document":"12345678909"},"x":{"a":1.50,"b":2}}"#,
    r#"{"amount":100,"reference":null,"customer":{"name":"José","document":"12345678909","email":null},"x":{"a":15e-1,"b":2,"c":null}}"#,
];

pub fn the_order_of_an_array_counts(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let (pix, boleto) = (payment("pix", 100), payment("boleto", 100));
    purchase.call.json(&json!([pix, boleto])).expect(200).set_up()?;
    purchase.mismatches(&purchase.call.json(&json!([boleto, pix]))).map(drop)
}

pub fn a_misspelt_field_that_decides_money_is_refused(s: &Session) -> Outcome {
    let refund = refund(s, 10_000)?;
    let paid = s.keyed(CHARGES, charge_paid_by(card(100, APPROVED)));
    let unpaid = s.keyed(CHARGES, charge(100));
    let cases = [
        (refund.set("/ammount", 1_000), "amount"),
        (refund.set("/amount", Value::Null).set("/Amount", 1_000), "amount"),
        (paid.set("/payments/0/caputre", false), "payments[0].capture"),
        (paid.set("/payments/0/instalments", 3), "payments[0].installments"),
        (unpaid.set("/payment", json!([payment("pix", 100)])), "payments"),
    ];
    mistakes::misspelt(s, &cases)?;
    // A field that decides nothing, and another word, are only unknown.
    paid.set("/descripton", "x").set("/payments/0/cart", 7).expect(201).map(drop)
}

pub fn a_card_number_may_have_spaces_or_hyphens(s: &Session) -> Outcome {
    for number in ["4000 0000 0000 0002", "4000-0000-0000-0002", " 4000000000000002 "] {
        let charge = s.keyed(CHARGES, charge_paid_by(card(100, number))).expect(201)?;
        charge["transactions"][0].has(mistakes::declined_card(s))?;
    }
    Ok(())
}

pub fn a_bad_payment_is_refused_by_its_path(s: &Session) -> Outcome {
    let call = s.keyed(CHARGES, charge_paid_by(card(100, APPROVED)));
    for (field, value) in [
        ("method", json!("cheque")),
        ("card", Value::Null),
        ("card.number", json!("4242424242424241")),
        ("card.number", json!(4242424242424242_i64)),
        ("card.exp_month", json!(13)),
        ("card.cvv", json!("12")),
        ("card.holder_name", json!("")),
        ("installments", json!(0)),
        ("capture", json!("yes")),
        ("return_url", json!("javascript:history.back()")),
    ] {
        let wrong = call.set(&format!("/payments/0/{}", field.replace('.', "/")), value);
        let reply = wrong.invalid(&format!("payments[0].{field}"))?;
        ensure(!reply.text.contains("424242"), "the error not to echo the card")?;
    }
    call.set("/payments/0/method", "cheque").send()?.says("credit_card")?;
    call.set("/payments/0/amount", 101).invalid("payments")?;
    call.set("/webhook_url", "not a url").invalid("webhook_url")?;
    call.set("/amount", number("1998.9999999999998"))
        .invalid("amount")?
        .says("float arithmetic")?;

    s.audit_count("", 0)?;
    call.expect(201).map(drop)
}

pub fn a_body_may_have_10_000_values(s: &Session) -> Outcome {
    // Six are the body itself, the charge's own four, and `extra`.
    let with_values = |count: usize| {
        let fields = (6..count).map(|n| (n.to_string(), number("1.5")));
        s.post(CHARGES, set(charge(100), "/extra", Value::Object(fields.collect())))
    };
    with_values(10_001).refused(400)?.says("10,000 values")?;
    with_values(10_000).expect(201).map(drop)
}

pub fn a_charge_may_have_100_payments(s: &Session) -> Outcome {
    let with = |count| {
        s.keyed(CHARGES, set(charge(1_000), "/payments", vec![payment("boleto", 1); count]))
    };
    with(101).refused(400)?.says("payments")?.says("100")?;
    same("the number of transactions", with(100).expect(201)?.list("/transactions")?.len(), 100)
}

pub fn amounts_run_from_a_centavo_to_a_hundred_million_reais(s: &Session) -> Outcome {
    limits::amounts(|cents| s.keyed(CHARGES, charge_paid_by(payment("boleto", cents))))
}

pub fn a_list_filters_by_status_and_reference(s: &Session) -> Outcome {
    s.create(CHARGES, set(charge(1), "/reference", "a&b 1%"))?;
    s.create(CHARGES, set(charge_paid_by(card(2, APPROVED)), "/reference", "a&b 1%"))?;
    s.create(CHARGES, set(charge(3), "/reference", "other"))?;
    limits::finds(s, CHARGES, "status=pending", &[3, 1])?;
    limits::finds(s, CHARGES, "reference=a%26b+1%25", &[2, 1])?;
    limits::finds(s, CHARGES, "reference=a%26b+1%25&status=paid", &[2])?;
    limits::finds(s, CHARGES, "reference=%25", &[])
}
