//! Requests for one amount, and assertions on the two error bodies. Amounts are in centavos.

use crate::harness::body::mercadopago as body;
pub use crate::harness::body::mercadopago::{MASTERCARD, ORDERS, PAYMENTS, TOKENS, card};
use crate::harness::*;

pub const KEY: &str = "X-Idempotency-Key";

pub const AMOUNT: i64 = 10_000;
/// What a payment of [`AMOUNT`] adds to the balance, at the default fee.
pub const NET: i64 = 9_900;

pub fn payment(method: &str) -> Value {
    body::payment(method, AMOUNT)
}

pub fn card_payment(token: &str) -> Value {
    body::card_payment(AMOUNT, token)
}

pub fn order(payment_method: Value) -> Value {
    body::order(AMOUNT, payment_method)
}

pub fn pix_order() -> Value {
    body::pix_order(AMOUNT)
}

pub fn card_order(token: &str) -> Value {
    body::card_order(AMOUNT, token)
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
    fn mentions(&self, words: &str) -> &Self;
}

impl Refused for Reply {
    #[track_caller]
    fn has_cause(&self, status: u16, code: u16) -> &Self {
        self.expect(status).has(json!({"status": status, "cause": [{"code": code}]}));
        self
    }

    #[track_caller]
    fn mentions(&self, words: &str) -> &Self {
        assert!(self.text.contains(words), "expected {words:?} in {self:?}");
        self
    }
}
