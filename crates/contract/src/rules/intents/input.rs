//! The rules for all profiles, where they need this profile's own fields.

use super::routes::*;
use crate::rules::all::{limits, mistakes, order};
use crate::rules::prelude::*;

pub fn a_card_tokens_key_is_checked_before_its_body(s: &Session) -> Outcome {
    order::checked_in_order(s, CARD_TOKENS)
}

pub fn a_missing_intent_claims_no_key(s: &Session) -> Outcome {
    let path = format!("{INTENTS}/{}/refund-requests", new_key());
    let call = s.post(&path, json!({"idempotencyKey": new_key()}));
    call.refused(404)?;
    call.refused(404).map(drop)
}

/// One payload, and other spellings of the same JSON value.
pub const SPELLINGS: [&str; 5] = [
    r#"{"amount":100,"paymentMethod":"Pix","customer":{"name":"José","document":"12345678909"},"x":1.5}"#,
    r#"{"x":1.5,"customer":{"document":"12345678909","name":"José"},"paymentMethod":"Pix","amount":100}"#,
    "{ \"amount\" : 100 ,\n\t\"paymentMethod\":\"Pix\", \"customer\": {\"name\":\"José\",\"document\":\"12345678909\"}, \"x\":1.5 }\n",
    r#"{"amount":100,"paymentMethod":"\u0050ix","customer":{"name":"Jos\u00e9","document":"12345678909"},"x":1.50}"#,
    r#"{"amount":100,"paymentMethod":"Pix","cardToken":null,"customer":{"name":"José","document":"12345678909","email":null},"x":1.5}"#,
];

pub fn a_misspelt_field_that_decides_money_or_the_key_is_refused(s: &Session) -> Outcome {
    let refund = s.purchase_on(&REFUND)?.call.json(&json!({}));
    let intent = s.keyed(INTENTS, card_intent(s, 100, APPROVED)?);
    let cases = [
        (refund.set("/amount_cents", 1_000), "amount"),
        (refund.set("/idempotency_key", "refund-1"), "idempotencyKey"),
        (intent.set("/three_ds_session_id", new_key()), "threeDsSessionId"),
    ];
    mistakes::misspelt(s, &cases)?;
    // The twin of a field that is there is only unknown.
    refund.set("/amount", 5).set("/ammount", 6).expect(201)?.has(json!({"amount": 5})).map(drop)
}

pub fn a_misspelt_field_of_a_withdrawal_is_refused(s: &Session) -> Outcome {
    mistakes::misspelt(s, &[(s.purchase()?.call.set("/pix_key_type", "Email"), "pixKeyType")])
}

pub fn a_card_number_may_have_spaces_or_hyphens(s: &Session) -> Outcome {
    for number in ["4000 0000 0000 0002", "4000-0000-0000-0002", " 4000000000000002 "] {
        let token = s.keyed(CARD_TOKENS, card(number)).expect(201)?.id()?;
        let paid = s.create(INTENTS, set(intent("CreditCard", 100), "/cardToken", token))?;
        paid.has(mistakes::declined_card(s))?;
    }
    Ok(())
}

pub fn a_pix_key_may_have_capitals_or_outer_spaces(s: &Session) -> Outcome {
    let id = s.keyed(WITHDRAWALS, withdrawal(100, " FAIL@Umavez.Test ")).expect(201)?.id()?;
    s.advance(1)?;
    s.read(&format!("{WITHDRAWALS}/{id}"))?.has(json!({"status": "Failed"})).map(drop)
}

pub fn a_bad_intent_or_token_is_refused_by_field(s: &Session) -> Outcome {
    for (path, body, field, value) in [
        (INTENTS, intent("Pix", 100), "paymentMethod", json!("Cheque")),
        (INTENTS, intent("Pix", 100), "amount", Value::Null),
        (INTENTS, intent("Pix", 100), "webhookUrl", json!("/webhooks")),
        (INTENTS, intent("CreditCard", 100), "cardToken", Value::Null),
        (CARD_TOKENS, card(APPROVED), "number", json!("4242424242424241")),
        (CARD_TOKENS, card(APPROVED), "expMonth", json!(0)),
        (CARD_TOKENS, card(APPROVED), "cvv", json!("abc")),
    ] {
        s.keyed(path, set(body, &format!("/{field}"), value)).invalid(field)?;
    }
    ensure(!s.is_ours() || s.rows(CARD_TOKENS)?.is_empty(), "no card token to be made")?;
    s.audit_count("", 0)
}

pub fn a_bad_withdrawal_is_refused_by_field(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    purchase.call.set("/pixKey", "12345678900").invalid("pixKey")?;
    purchase.call.set("/pixKeyType", "Iban").invalid("pixKeyType")?;
    purchase.call.set("/pixKeyType", "Cpf").invalid("pixKey")?;
    purchase.made(0)
}

pub fn amounts_run_from_a_centavo_to_a_hundred_million_reais(s: &Session) -> Outcome {
    limits::amounts(|cents| s.keyed(INTENTS, intent("Pix", cents)))
}

pub fn a_list_filters_by_status_and_reference(s: &Session) -> Outcome {
    s.create(INTENTS, set(intent("Pix", 4), "/reference", "order"))?;
    s.create(INTENTS, card_intent(s, 5, DECLINED)?)?;
    limits::finds(s, INTENTS, "status=Failed", &[5])?;
    limits::finds(s, INTENTS, "status=Processing", &[4])?;
    limits::finds(s, INTENTS, "reference=order", &[4])?;

    s.create(WITHDRAWALS, set(withdrawal(600, FAILING_KEY), "/reference", "order"))?;
    s.create(WITHDRAWALS, withdrawal(700, PIX_KEY))?;
    s.advance(1)?;
    limits::finds(s, WITHDRAWALS, "status=Succeeded", &[700])?;
    limits::finds(s, WITHDRAWALS, "reference=order", &[600])
}
