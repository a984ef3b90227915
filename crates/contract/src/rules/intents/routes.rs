//! The paths and the smallest valid bodies of `intents`.

use crate::rules::prelude::*;

pub const INTENTS: &str = "/paymentintents";
pub const CARD_TOKENS: &str = "/card-tokens";
pub const WITHDRAWALS: &str = "/withdrawals";
pub const KEY_FIELD: &str = "/idempotencyKey";

pub static INTENT: Route = USUAL;

pub static REFUND: Route = Route {
    path: "/paymentintents/{id}/refund-requests",
    prepare: refund,
    key_field: Some(KEY_FIELD),
    kind: "refund",
    money: Money::Out,
    ..USUAL
};

pub static WITHDRAWAL: Route =
    Route { path: WITHDRAWALS, prepare: withdraw, kind: "withdrawal", money: Money::Out, ..USUAL };

const USUAL: Route = Route {
    path: INTENTS,
    prepare: pay,
    first_status: 201,
    replay_status: 201,
    mismatch: (409, "idempotency_key_payload_mismatch"),
    in_flight: (409, "idempotency_key_in_flight"),
    store_unavailable: (503, "idempotency_unavailable"),
    key_field: None,
    amount_at: Some("/amount"),
    id_at: Some("/id"),
    listing: Listing::DATA,
    kind: "payment_intent",
    money: Money::In,
};

fn pay<'a>(s: &'a Session) -> Outcome<Prepared<'a>> {
    Ok(Prepared::of(s, s.post(INTENTS, card_intent(s, s.amount, APPROVED)?), "/amount", INTENTS))
}

fn refund<'a>(s: &'a Session) -> Outcome<Prepared<'a>> {
    let id = s.create(INTENTS, card_intent(s, 20 * s.amount, APPROVED)?)?.id()?;
    let call = s.post(&format!("{INTENTS}/{id}/refund-requests"), json!({"amount": s.amount}));
    Ok(Prepared::of(s, call, "/amount", "/refund-requests"))
}

fn withdraw<'a>(s: &'a Session) -> Outcome<Prepared<'a>> {
    Ok(Prepared::of(s, s.post(WITHDRAWALS, withdrawal(s.amount, PIX_KEY)), "/amount", WITHDRAWALS))
}

pub fn card(number: &str) -> Value {
    json!({
        "number": number, "holderName": "COMPRADORA DE TESTE",
        "expMonth": 12, "expYear": EXPIRY_YEAR, "cvv": "123",
    })
}

/// Its key goes in the body, so a server that loses the header fails at the rule about the header.
pub fn card_token(s: &Session, number: &str) -> Outcome<String> {
    s.post(CARD_TOKENS, card(number)).set(KEY_FIELD, new_key()).expect(201).set_up()?.id()
}

pub fn intent(method: &str, amount: i64) -> Value {
    json!({"amount": amount, "paymentMethod": method, "customer": buyer()})
}

pub fn card_intent(s: &Session, amount: i64, number: &str) -> Outcome<Value> {
    Ok(set(intent("CreditCard", amount), "/cardToken", card_token(s, number)?))
}

pub fn withdrawal(amount: i64, pix_key: &str) -> Value {
    json!({"amount": amount, "pixKey": pix_key})
}
