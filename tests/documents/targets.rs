//! Resources for an example to act on.

use crate::harness::body::*;
use crate::harness::*;

const AMOUNT: i64 = 14_990;

/// The path, with a new resource in the state that it needs in place of its parameter.
pub fn aimed(app: &TestApp, path: &str) -> String {
    let Some((collection, rest)) = path.split_once("/{") else { return path.into() };
    let action = rest.split_once('}').unwrap().1;
    let make = |path: &str, body: Value| app.create(path, body).string("/id");
    let id = match (collection, action) {
        (CHARGES, _) => app.create(CHARGES, charge(AMOUNT)).string("/uuid"),
        ("/v1/transactions", _) => app
            .create(CHARGES, charge_paid_by(card(AMOUNT, APPROVED)))
            .string("/transactions/0/uuid"),
        (INTENTS, _) => make(INTENTS, card_intent(AMOUNT, &app.card_token(APPROVED))),
        ("/sandbox/v1/operations", _) => make(PIX_CHARGES, pix_charge(AMOUNT)),
        (stripe::INTENTS, "/capture") => {
            make(collection, set(stripe::payment(AMOUNT), "/capture_method", "manual"))
        }
        (stripe::INTENTS, _) => make(collection, stripe::intent(AMOUNT)),
        (stripe::CHARGES, _) => {
            app.create(stripe::INTENTS, stripe::payment(AMOUNT)).string("/latest_charge")
        }
        (stripe::CUSTOMERS, _) => make(collection, json!({})),
        (stripe::METHODS, "/attach") => "pm_card_visa".into(),
        (stripe::METHODS, _) => {
            let customer = make(stripe::CUSTOMERS, json!({}));
            make(&format!("{collection}/pm_card_visa/attach"), json!({"customer": customer}))
        }
        (mercadopago::PAYMENTS, _) => {
            let payment = mercadopago::card_payment(AMOUNT, &app.single_use_token("APRO"));
            let payment = set(payment, "/capture", action == "/refunds");
            app.create(collection, payment).int("/id").to_string()
        }
        (mercadopago::ORDERS, _) => {
            let order = mercadopago::card_order(AMOUNT, &app.single_use_token("APRO"));
            let mode = if action == "/capture" { "manual" } else { "automatic" };
            make(collection, set(order, "/capture_mode", mode))
        }
        _ => panic!("make something under {collection}"),
    };
    format!("{collection}/{id}{action}")
}

/// An example cannot know the ids that a reader will have.
pub fn fill_in_ids(app: &TestApp, example: &mut Value) {
    let fields = example.as_object_mut().into_iter().flatten();
    for (name, value) in fields.filter(|(_, value)| value.is_string()) {
        *value = match name.as_str() {
            "cardToken" => app.card_token(APPROVED),
            "token" => app.single_use_token("APRO"),
            "customer" => app.create(stripe::CUSTOMERS, json!({})).string("/id"),
            "payment_intent" => app.create(stripe::INTENTS, stripe::payment(AMOUNT)).string("/id"),
            _ => continue,
        }
        .into();
    }
}
