//! Paths, test data and the smallest valid request bodies. Amounts are in centavos.

pub mod mercadopago;
pub mod stripe;

use serde_json::{Value, json};

pub const CHARGES: &str = "/v1/charges";
pub const INTENTS: &str = "/api/v1/paymentintents";
pub const CARD_TOKENS: &str = "/api/v1/card-tokens";
pub const SESSIONS: &str = "/api/v1/three-ds-sessions";
pub const WITHDRAWALS: &str = "/api/v1/withdrawals";
pub const PIX_CHARGES: &str = "/pix/v1/transactions";
pub const TRANSFERS: &str = "/pix/v1/transfers";

pub const APPROVED: &str = "4242424242424242";
pub const DECLINED: &str = "4000000000000002";
pub const CHALLENGED: &str = "4000000000003220";
pub const UNDECIDED: &str = "4000000000000119";

pub const CPF: &str = "12345678909";
pub const PIX_KEY: &str = "fornecedor@example.com";
pub const FAILING_KEY: &str = "fail@umavez.test";
pub const RECONCILING_KEY: &str = "reconcile@umavez.test";

/// Far enough ahead for any test that does not mean to outlive the card.
const EXPIRY_YEAR: u32 = 2060;

/// Sets one value, by JSON pointer. Its parent must exist.
pub fn set(mut body: Value, pointer: &str, value: impl Into<Value>) -> Value {
    let (parent, name) = pointer.rsplit_once('/').unwrap();
    match body.pointer_mut(parent).unwrap_or_else(|| panic!("nothing at {parent}")) {
        Value::Array(items) => items[name.parse::<usize>().unwrap()] = value.into(),
        object => object[name] = value.into(),
    }
    body
}

/// A JSON number with exactly these digits.
pub fn number(digits: &str) -> Value {
    Value::Number(digits.parse().unwrap())
}

pub fn reais(cents: i64) -> Value {
    number(&format!("{}.{:02}", cents / 100, cents % 100))
}

pub fn buyer() -> Value {
    json!({"name": "Compradora de Teste", "document": CPF})
}

pub fn charge(amount: i64) -> Value {
    json!({"amount": amount, "customer": buyer()})
}

/// A charge with one payment for all of it.
pub fn charge_paid_by(payment: Value) -> Value {
    json!({"amount": payment["amount"], "customer": buyer(), "payments": [payment]})
}

pub fn card(amount: i64, number: &str) -> Value {
    let card = json!({
        "number": number, "holder_name": "COMPRADORA DE TESTE",
        "exp_month": 12, "exp_year": EXPIRY_YEAR, "cvv": "123",
    });
    json!({"method": "credit_card", "amount": amount, "card": card})
}

pub fn uncaptured(amount: i64) -> Value {
    set(card(amount, APPROVED), "/capture", false)
}

/// What a payer types into the hosted form.
pub fn card_form(number: &str) -> [(&str, &str); 5] {
    [
        ("number", number),
        ("holder_name", "COMPRADORA DE TESTE"),
        ("exp_month", "12"),
        ("exp_year", "2060"),
        ("cvv", "123"),
    ]
}

/// A payment by `pix`, `boleto` or `smart_form`.
pub fn payment(method: &str, amount: i64) -> Value {
    json!({"method": method, "amount": amount})
}

pub fn card_token(number: &str) -> Value {
    json!({
        "number": number, "holderName": "COMPRADORA DE TESTE",
        "expMonth": 12, "expYear": EXPIRY_YEAR, "cvv": "123",
    })
}

pub fn intent(method: &str, amount: i64) -> Value {
    json!({"amount": amount, "paymentMethod": method, "customer": buyer()})
}

pub fn card_intent(amount: i64, token: &str) -> Value {
    set(intent("CreditCard", amount), "/cardToken", token)
}

pub fn withdrawal(amount: i64, pix_key: &str) -> Value {
    json!({"amount": amount, "pixKey": pix_key})
}

pub fn pix_charge(amount: i64) -> Value {
    json!({"amount": reais(amount), "payer": buyer()})
}

pub fn transfer(amount: i64, pix_key: &str) -> Value {
    json!({"amount": reais(amount), "destination": {"type": "pix_key", "value": pix_key}})
}
