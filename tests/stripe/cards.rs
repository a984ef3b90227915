//! Test cards, malformed cards, and what is kept of a card.

use super::*;

fn typed(number: &str, month: &str, year: &str, cvc: &str) -> String {
    format!(
        "type=card&card[number]={number}&card[exp_month]={month}&card[exp_year]={year}&card[cvc]={cvc}"
    )
}

#[test]
fn str_24_a_test_card_does_the_same_by_name_and_by_number() {
    let app = TestApp::new();
    for (name, number, code, decline_code) in [
        ("visa_chargeDeclined", "4000000000000002", "card_declined", "generic_decline"),
        (
            "chargeDeclinedInsufficientFunds",
            "4000000000009995",
            "card_declined",
            "insufficient_funds",
        ),
        ("visa_chargeDeclinedLostCard", "4000000000009987", "card_declined", "lost_card"),
        ("visa_chargeDeclinedStolenCard", "4000000000009979", "card_declined", "stolen_card"),
        ("chargeDeclinedExpiredCard", "4000000000000069", "expired_card", "expired_card"),
        ("chargeDeclinedIncorrectCvc", "4000000000000127", "incorrect_cvc", "incorrect_cvc"),
        (
            "chargeDeclinedProcessingError",
            "4000000000000119",
            "processing_error",
            "processing_error",
        ),
        (
            "visa_chargeDeclinedVelocityLimitExceeded",
            "4000000000006975",
            "card_declined",
            "card_velocity_exceeded",
        ),
        ("radarBlock", "4100000000000019", "card_declined", "fraudulent"),
    ] {
        let method = app.make("/payment_methods", &typed(number, "12", "60", "123"));
        let card = json!({"last4": number[12..], "fingerprint": method["card"]["fingerprint"]});
        for call in [
            app.pay(name),
            app.submit(INTENTS, &format!("{PAYMENT}&payment_method={}", id(&method))),
        ] {
            error(
                &call.send(),
                402,
                json!({"code": code, "decline_code": decline_code, "payment_method": {"card": card}}),
            );
        }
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
        let method = app.read(&format!("/payment_methods/pm_card_{name}"));
        let intent = app.pay(&format!("{name}&expand[]=latest_charge")).send().expect(200);
        let charged = &intent["latest_charge"]["payment_method_details"]["card"];
        assert_eq!(method["card"]["fingerprint"], charged["fingerprint"]);
        intent["latest_charge"]
            .has(json!({"paid": true, "payment_method_details": {"card": card}}));
    }
}

#[test]
fn str_24_a_malformed_card_is_a_card_error() {
    let app = TestApp::new();
    let visa = "4242+4242+4242+4242";
    for (form, code, param) in [
        (typed("4242424242424241", "12", "2060", "123"), "incorrect_number", "number"),
        (typed(visa, "13", "2060", "123"), "invalid_expiry_month", "exp_month"),
        (typed(visa, "12", "2020", "123"), "invalid_expiry_year", "exp_year"),
        (typed(visa, "12", "2060", "99"), "invalid_cvc", "cvc"),
    ] {
        let part = json!({"type": "card_error", "code": code, "param": param});
        error(&app.submit("/payment_methods", &form).send(), 402, part);
    }
    error(
        &app.submit("/payment_methods", "type=card&card[exp_month]=1").send(),
        400,
        json!({"param": "card[number]"}),
    );
    let method = app.make("/payment_methods", &typed(visa, "03", "60", ""));
    method.has(json!({"card": {"exp_month": 3, "exp_year": 2060, "checks": {"cvc_check": null}}}));
}

#[test]
fn no_card_number_or_cvc_is_stored_logged_or_sent_back() {
    // An Amex, whose code has four digits.
    const NUMBER: &str = "371449635398431";
    const CVC: &str = "7395";
    let stack = Stack::dedicated(1);
    let app = TestApp::on(stack.target(), json!({}));
    let card = typed(NUMBER, "12", "2060", CVC);
    let inline = card
        .replace("type=", "payment_method_data[type]=")
        .replace("card[", "payment_method_data[card][");
    let payment = app.submit(
        INTENTS,
        &format!("{PAYMENT}&{inline}&description={NUMBER}&metadata[{NUMBER}]={NUMBER}"),
    );
    let mut seen = String::new();
    for (call, status) in [
        (app.submit("/payment_methods", &card).key(&format!("card-{NUMBER}")), 200),
        (payment.key("pay"), 200),
        (payment.key("pay"), 200),
        (app.submit("/payment_methods", &card).key("pay"), 400),
        (app.submit("/payment_methods", &typed(NUMBER, NUMBER, "2060", CVC)), 402),
        (app.submit("/payment_methods", &format!("{card}&{NUMBER}=1")), 400),
        (app.submit(INTENTS, &format!("{PAYMENT}&{card}")), 400),
        (app.submit(INTENTS, &format!("{PAYMENT}&payment_method={NUMBER}")), 400),
        (app.pay(&format!("visa&expand[]={NUMBER}")), 400),
        (app.submit("/customers", &card.replace("card[", "source[")), 400),
        (app.submit("/tokens", &card), 404),
        (app.submit(&format!("/payment_methods/{NUMBER}/attach"), ""), 404),
        (app.call("GET", &format!("/stripe/v1/charges?customer={NUMBER}&card[cvc]={CVC}")), 400),
    ] {
        seen += &call.send().expect(status).to_string();
    }
    app.arm("crash");
    payment.key("abandoned").try_send().unwrap_err();

    seen += &(stack.database.dump() + &stack.gateways[0].log());
    assert!(seen.contains("8431"));
    let mut words =
        seen.split(|letter: char| !letter.is_ascii_alphanumeric() && !"-.".contains(letter));
    let leak = words.find(|word| word.contains(NUMBER) || *word == CVC);
    assert_eq!(leak, None, "{:?}", seen.lines().find(|line| line.contains(NUMBER)));
}
