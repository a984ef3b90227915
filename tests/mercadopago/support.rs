//! Paths, the smallest valid bodies, and assertions on the two error bodies. Amounts are in centavos.

use crate::harness::body::{CPF, reais, set};
use crate::harness::*;

pub const TOKENS: &str = "/mercadopago/v1/card_tokens";
pub const PAYMENTS: &str = "/mercadopago/v1/payments";
pub const ORDERS: &str = "/mercadopago/v1/orders";
pub const KEY: &str = "X-Idempotency-Key";

pub const MASTERCARD: &str = "5031433215406351";
pub const AMOUNT: i64 = 10_000;
/// What a payment of [`AMOUNT`] adds to the balance, at the default fee.
pub const NET: i64 = 9_900;

pub fn card(number: &str, holder: &str) -> Value {
    json!({
        "card_number": number, "expiration_month": "11", "expiration_year": "2060", "security_code": "123",
        "cardholder": {"name": holder, "identification": {"type": "CPF", "number": CPF}},
    })
}

pub fn payer() -> Value {
    json!({
        "email": "compradora@example.com", "first_name": "Compradora", "last_name": "de Teste",
        "identification": {"type": "CPF", "number": CPF},
    })
}

/// By `pix` or `bolbradesco`.
pub fn payment(method: &str) -> Value {
    json!({"transaction_amount": reais(AMOUNT), "payment_method_id": method, "payer": payer()})
}

pub fn card_payment(token: &str) -> Value {
    set(set(payment("master"), "/token", token), "/installments", 1)
}

pub fn order(payment_method: Value) -> Value {
    json!({
        "type": "online", "total_amount": "100.00", "payer": payer(),
        "transactions": {"payments": [{"amount": "100.00", "payment_method": payment_method}]},
    })
}

pub fn pix_order() -> Value {
    order(json!({"id": "pix", "type": "bank_transfer"}))
}

pub fn card_order(token: &str) -> Value {
    order(json!({"id": "master", "type": "credit_card", "token": token, "installments": 1}))
}

/// The path of a payment or an order.
pub fn path_of(made: &Value) -> String {
    match made["id"].as_str() {
        Some(id) => format!("{ORDERS}/{id}"),
        None => format!("{PAYMENTS}/{}", made.int("/id")),
    }
}

pub fn status(status: &str, detail: &str) -> Value {
    json!({"status": status, "status_detail": detail})
}

pub trait Merchant {
    /// A POST under a new key.
    fn keyed(&self, path: &str, body: Value) -> Call;
    fn make(&self, path: &str, body: Value) -> Value;
    fn token(&self, holder: &str) -> String;
    /// Pays by a card of this holder's.
    fn pay(&self, holder: &str) -> Value;
    fn authorize(&self) -> Value;
    fn update(&self, payment: &Value, body: Value) -> Reply;
    /// Posts to `refunds` under a payment, or to an action of an order.
    fn act(&self, made: &Value, action: &str, body: Value) -> Call;
    fn fetch(&self, made: &Value) -> Value;
    fn earned(&self) -> i64;
}

impl Merchant for TestApp {
    fn keyed(&self, path: &str, body: Value) -> Call {
        self.post(path, body).header(KEY, &new_key())
    }

    #[track_caller]
    fn make(&self, path: &str, body: Value) -> Value {
        self.keyed(path, body).send().expect(201)
    }

    #[track_caller]
    fn token(&self, holder: &str) -> String {
        self.make(TOKENS, card(MASTERCARD, holder)).string("/id")
    }

    #[track_caller]
    fn pay(&self, holder: &str) -> Value {
        self.make(PAYMENTS, card_payment(&self.token(holder)))
    }

    #[track_caller]
    fn authorize(&self) -> Value {
        self.make(PAYMENTS, set(card_payment(&self.token("APRO")), "/capture", false))
    }

    #[track_caller]
    fn update(&self, payment: &Value, body: Value) -> Reply {
        self.call("PUT", &path_of(payment)).json(&body).send()
    }

    fn act(&self, made: &Value, action: &str, body: Value) -> Call {
        self.keyed(&format!("{}/{action}", path_of(made)), body)
    }

    #[track_caller]
    fn fetch(&self, made: &Value) -> Value {
        self.get(&path_of(made)).expect(200)
    }

    #[track_caller]
    fn earned(&self) -> i64 {
        self.balance() - OPENING_BALANCE
    }
}

pub trait Refused {
    /// Asserts an error of Payments by the number of its cause.
    fn has_cause(&self, status: u16, code: u16) -> &Self;
    /// Asserts an error of either API by its word.
    fn has_code(&self, status: u16, code: &str) -> &Self;
    fn mentions(&self, words: &str) -> &Self;
}

impl Refused for Reply {
    #[track_caller]
    fn has_cause(&self, status: u16, code: u16) -> &Self {
        self.expect(status).has(json!({"status": status, "cause": [{"code": code}]}));
        self
    }

    #[track_caller]
    fn has_code(&self, status: u16, code: &str) -> &Self {
        self.expect(status).has(match self.path.starts_with(ORDERS) {
            true => json!({"errors": [{"code": code}]}),
            false => json!({"status": status, "error": code}),
        });
        self
    }

    #[track_caller]
    fn mentions(&self, words: &str) -> &Self {
        assert!(self.text.contains(words), "expected {words:?} in {self:?}");
        self
    }
}
