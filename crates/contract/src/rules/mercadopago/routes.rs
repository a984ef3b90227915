//! Mercado Pago's paths, its smallest valid bodies, and claims about its two error bodies.

use crate::rules::prelude::*;

pub const TOKENS: &str = "/card_tokens";
pub const PAYMENTS: &str = "/payments";
pub const ORDERS: &str = "/orders";
pub const MASTERCARD: &str = "5031433215406351";
/// Where an order has its one payment.
pub const ITS_PAYMENT: &str = "/transactions/payments/0";
/// Of the bodies below, in centavos, and what that adds to Umavez's balance after its fee.
pub const AMOUNT: i64 = 10_000;
pub const NET: i64 = 9_900;

pub static PAYMENT: Route = USUAL;

pub static REFUND: Route = Route {
    path: "/payments/{id}/refunds",
    prepare: refund,
    amount_at: Some("/amount"),
    listing: Listing { rows: "", ..Listing::DATA },
    kind: "refund",
    money: Money::Out,
    ..USUAL
};

pub static ORDER: Route = Route {
    path: ORDERS,
    prepare: place,
    mismatch: (409, "idempotency_key_already_used"),
    store_unavailable: (500, "idempotency_validation_failed"),
    amount_at: Some("/total_amount"),
    listing: Listing { amount_at: "/total_amount", ..Listing::DATA },
    kind: "charge",
    money: Money::Unmoved,
    ..USUAL
};

const USUAL: Route = Route {
    path: PAYMENTS,
    prepare: pay_by_card,
    first_status: 201,
    replay_status: 201,
    mismatch: (409, "conflict"),
    in_flight: (423, "resource_locked"),
    store_unavailable: (503, "service_unavailable"),
    key_field: None,
    amount_at: Some("/transaction_amount"),
    id_at: Some("/id"),
    listing: Listing { rows: "/results", amount_at: "/transaction_amount", ..Listing::DATA },
    kind: "payment_intent",
    money: Money::In,
};

fn pay_by_card<'a>(s: &'a Session) -> Outcome<Prepared<'a>> {
    let call =
        s.post(PAYMENTS, card_payment(&token(s, "APRO")?)).set("/transaction_amount", s.money(1));
    Ok(Prepared::of(
        s,
        call,
        "/transaction_amount",
        "/payments/search?sort=date_created&criteria=desc",
    ))
}

fn refund<'a>(s: &'a Session) -> Outcome<Prepared<'a>> {
    let paid = s.create(
        PAYMENTS,
        set(card_payment(&token(s, "APRO")?), "/transaction_amount", s.money(20)),
    )?;
    let path = path_of(&paid) + "/refunds";
    Ok(Prepared::of(s, s.post(&path, json!({"amount": s.money(1)})), "/amount", &path))
}

fn place<'a>(s: &'a Session) -> Outcome<Prepared<'a>> {
    let ordering = |times| s.post(ORDERS, with_total(pix_order(), s.money(times).to_string()));
    let around_now = [-1, 1].map(|days| chrono::Utc::now() + chrono::TimeDelta::days(days));
    let [begin, end] =
        around_now.map(|time| time.to_rfc3339_opts(chrono::SecondsFormat::Secs, true));
    let list = format!("{ORDERS}?begin_date={begin}&end_date={end}");
    Ok(Prepared { call: ordering(1), changed: Some(ordering(2)), list })
}

/// The holder's name chooses the outcome.
pub fn card(number: &str, holder: &str) -> Value {
    json!({
        "card_number": number, "expiration_month": "11", "expiration_year": EXPIRY_YEAR.to_string(),
        "security_code": "123", "cardholder": {"name": holder, "identification": {"type": "CPF", "number": CPF}},
    })
}

/// `state` is the API's name for that part of the address.
fn payer(state: &str) -> Value {
    json!({
        "email": "compradora@example.com", "first_name": "Compradora", "last_name": "de Teste",
        "identification": {"type": "CPF", "number": CPF},
        "address": {
            "zip_code": "01310100", "street_name": "Rua de Teste", "street_number": "100",
            "neighborhood": "Centro", "city": "São Paulo", state: "SP",
        },
    })
}

/// By `pix` or `bolbradesco`.
pub fn payment(method: &str) -> Value {
    json!({"transaction_amount": reais(AMOUNT), "payment_method_id": method, "payer": payer("federal_unit")})
}

pub fn card_payment(token: &str) -> Value {
    set(set(payment("master"), "/token", token), "/installments", 1)
}

pub fn order(method: Value) -> Value {
    let transactions = json!({"payments": [{"payment_method": method}]});
    with_total(
        json!({"type": "online", "payer": payer("state"), "transactions": transactions}),
        "100.00",
    )
}

pub fn with_total(order: Value, total: impl Into<Value> + Clone) -> Value {
    set(set(order, "/total_amount", total.clone()), &format!("{ITS_PAYMENT}/amount"), total)
}

pub fn pix_order() -> Value {
    order(json!({"id": "pix", "type": "bank_transfer"}))
}

pub fn card_order(token: &str) -> Value {
    order(json!({"id": "master", "type": "credit_card", "token": token, "installments": 1}))
}

pub fn token(s: &Session, holder: &str) -> Outcome<String> {
    s.create(TOKENS, card(MASTERCARD, holder))?.id()
}

/// Pays by a card of this holder's.
pub fn pay(s: &Session, holder: &str) -> Outcome<Value> {
    s.create(PAYMENTS, card_payment(&token(s, holder)?))
}

pub fn authorize(s: &Session) -> Outcome<Value> {
    s.create(PAYMENTS, set(card_payment(&token(s, "APRO")?), "/capture", false))
}

/// An order by a good card, which waits to be processed or captured if `mode` names that step.
pub fn manual_order(s: &Session, mode: &str) -> Outcome<Value> {
    s.create(ORDERS, set(card_order(&token(s, "APRO")?), &format!("/{mode}_mode"), "manual"))
}

/// Of a payment, whose id is a number, or of an order.
pub fn path_of(made: &Value) -> String {
    made["id"].as_str().map_or(format!("{PAYMENTS}/{}", made["id"]), |id| format!("{ORDERS}/{id}"))
}

pub fn payment_id(order: &Value) -> Outcome<String> {
    order.string(&format!("{ITS_PAYMENT}/id"))
}

pub fn fetch(s: &Session, made: &Value) -> Outcome<Value> {
    s.read(&path_of(made))
}

pub fn update<'a>(s: &'a Session, payment: &Value, body: Value) -> Call<'a> {
    s.call(Method::PUT, &path_of(payment)).json(&body)
}

/// A POST with no body and a new key: to `refunds` under a payment, or to an action of an order.
pub fn act<'a>(s: &'a Session, made: &Value, action: &str) -> Call<'a> {
    s.call(Method::POST, &format!("{}/{action}", path_of(made))).raw("").key(&new_key())
}

pub fn status(status: &str, detail: &str) -> Value {
    json!({"status": status, "status_detail": detail})
}

/// Claims an error of Payments by the number of its cause.
pub fn has_cause(call: &Call, status: u16, cause: u16) -> Outcome<Reply> {
    let reply = call.answers(status)?;
    reply.json.has(json!({"status": status, "cause": [{"code": cause}]}))?;
    Ok(reply)
}

/// Claims the refusal of something that the provider has and Umavez lacks.
pub fn is_lacking(s: &Session, call: &Call, status: u16, code: &str) -> Outcome {
    mentions(s, &call.fails(status, code)?, "Umavez does not implement")
}

/// On Umavez, also claims that an error has these words, in its message or its details.
pub fn mentions(s: &Session, reply: &Reply, words: &str) -> Outcome {
    ensure(!s.is_ours() || reply.text.contains(words), &format!("the error to say {words:?}"))
}
