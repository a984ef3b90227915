//! Test cards, and malformed ones.

use super::routes::*;
use crate::rules::prelude::*;

/// A name, its number, and the `code` and `decline_code` that it gets.
const DECLINES: [[&str; 4]; 9] = [
    ["visa_chargeDeclined", "4000000000000002", "card_declined", "generic_decline"],
    ["chargeDeclinedInsufficientFunds", "4000000000009995", "card_declined", "insufficient_funds"],
    ["visa_chargeDeclinedLostCard", "4000000000009987", "card_declined", "lost_card"],
    ["visa_chargeDeclinedStolenCard", "4000000000009979", "card_declined", "stolen_card"],
    ["chargeDeclinedExpiredCard", "4000000000000069", "expired_card", "expired_card"],
    ["chargeDeclinedIncorrectCvc", "4000000000000127", "incorrect_cvc", "incorrect_cvc"],
    ["chargeDeclinedProcessingError", "4000000000000119", "processing_error", "processing_error"],
    [
        "visa_chargeDeclinedVelocityLimitExceeded",
        "4000000000006975",
        "card_declined",
        "card_velocity_exceeded",
    ],
    ["radarBlock", "4100000000000019", "card_declined", "fraudulent"],
];

fn typed<'a>(s: &'a Session, [number, month, year, cvc]: [&str; 4]) -> Call<'a> {
    let form = format!(
        "type=card&card[number]={number}&card[exp_month]={month}&card[exp_year]={year}&card[cvc]={cvc}"
    );
    submit(s, "/payment_methods", &form)
}

pub fn a_test_card_does_what_its_name_says(s: &Session) -> Outcome {
    for [name, number, code, decline_code] in DECLINES {
        let method = json!({"card": {"last4": number[12..]}});
        error(
            &pay(s, name),
            402,
            json!({"code": code, "decline_code": decline_code, "payment_method": method}),
        )?;
    }
    for (name, card) in [
        ("amex", json!({"brand": "amex", "country": "US"})),
        ("diners", json!({"brand": "diners"})),
        ("jcb", json!({"brand": "jcb"})),
        ("unionpay", json!({"brand": "unionpay"})),
        ("mastercard_prepaid", json!({"brand": "mastercard", "funding": "prepaid"})),
        ("br", json!({"brand": "visa", "country": "BR", "checks": {"cvc_check": "pass"}})),
        ("cvcCheckFail", json!({"checks": {"cvc_check": "fail"}})),
    ] {
        let intent = pay(s, &format!("{name}&expand[]=latest_charge")).expect(200)?;
        intent["latest_charge"]
            .has(json!({"paid": true, "payment_method_details": {"card": card}}))?;
        let charged = &intent["latest_charge"]["payment_method_details"]["card"];
        let method = s.get(&format!("/payment_methods/pm_card_{name}")).expect(200)?;
        method["card"].has(json!({"fingerprint": charged["fingerprint"]}))?;
    }
    Ok(())
}

pub fn a_test_card_does_the_same_by_number(s: &Session) -> Outcome {
    for [name, number, code, decline_code] in DECLINES {
        // Stripe takes raw numbers only from accounts that have asked for it.
        let method = made(&typed(s, [number, "12", "60", "123"]))?;
        let card = json!({"last4": number[12..], "fingerprint": method["card"]["fingerprint"]});
        let decline =
            json!({"code": code, "decline_code": decline_code, "payment_method": {"card": card}});
        for call in [pay_with(s, &method.id()?), pay(s, name)] {
            error(&call, 402, decline.clone())?;
        }
    }
    Ok(())
}

pub fn a_malformed_card_is_a_card_error(s: &Session) -> Outcome {
    let visa = "4242+4242+4242+4242";
    let method = made(&typed(s, [visa, "03", "60", ""]))?;
    method
        .has(json!({"card": {"exp_month": 3, "exp_year": 2060, "checks": {"cvc_check": null}}}))?;
    for (card, code, param) in [
        (["4242424242424241", "12", "2060", "123"], "incorrect_number", "number"),
        ([visa, "13", "2060", "123"], "invalid_expiry_month", "exp_month"),
        ([visa, "12", "2020", "123"], "invalid_expiry_year", "exp_year"),
        ([visa, "12", "2060", "99"], "invalid_cvc", "cvc"),
    ] {
        error(&typed(s, card), 402, json!({"type": "card_error", "code": code, "param": param}))?;
    }
    let numberless = submit(s, "/payment_methods", "type=card&card[exp_month]=1");
    error(&numberless, 400, json!({"param": "card[number]"})).map(drop)
}
