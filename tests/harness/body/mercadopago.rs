//! Mercado Pago's paths and bodies.

use serde_json::{Value, json};

use super::{CPF, EXPIRY_YEAR, reais, set};

pub const TOKENS: &str = "/mercadopago/v1/card_tokens";
pub const PAYMENTS: &str = "/mercadopago/v1/payments";
pub const ORDERS: &str = "/mercadopago/v1/orders";

pub const MASTERCARD: &str = "5031433215406351";

/// The holder's name chooses the outcome.
pub fn card(number: &str, holder: &str) -> Value {
    json!({
        "card_number": number, "expiration_month": "11", "expiration_year": EXPIRY_YEAR.to_string(),
        "security_code": "123",
        "cardholder": {"name": holder, "identification": {"type": "CPF", "number": CPF}},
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
pub fn payment(method: &str, amount: i64) -> Value {
    json!({"transaction_amount": reais(amount), "payment_method_id": method, "payer": payer("federal_unit")})
}

pub fn card_payment(amount: i64, token: &str) -> Value {
    set(set(payment("master", amount), "/token", token), "/installments", 1)
}

pub fn order(amount: i64, payment_method: Value) -> Value {
    let amount = reais(amount).to_string();
    json!({
        "type": "online", "total_amount": amount, "payer": payer("state"),
        "transactions": {"payments": [{"amount": amount, "payment_method": payment_method}]},
    })
}

pub fn pix_order(amount: i64) -> Value {
    order(amount, json!({"id": "pix", "type": "bank_transfer"}))
}

pub fn card_order(amount: i64, token: &str) -> Value {
    order(amount, json!({"id": "master", "type": "credit_card", "token": token, "installments": 1}))
}
