//! A response, and the assertions that tests make on it.

use std::fmt;

use reqwest::header::HeaderMap;
use serde_json::Value;

use super::Profile;

#[derive(Clone)]
pub struct Reply {
    pub method: String,
    pub path: String,
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    /// `null` when the body is not JSON.
    pub json: Value,
}

impl Reply {
    pub(super) fn new(
        method: String,
        path: String,
        status: u16,
        headers: HeaderMap,
        body: &[u8],
    ) -> Self {
        let json = serde_json::from_slice(body).unwrap_or_default();
        Self { method, path, status, headers, text: String::from_utf8_lossy(body).into(), json }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }

    /// Asserts the status and gives the body.
    #[track_caller]
    pub fn expect(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{self:?}");
        self.json.clone()
    }

    /// As [`Self::expect`], for a body that is wrapped in `data`.
    #[track_caller]
    pub fn data(&self, status: u16) -> Value {
        self.expect(status)["data"].take()
    }

    /// The code and message, from where this path's profile keeps them.
    #[track_caller]
    pub fn error(&self) -> (&str, &str) {
        let (content_type, code, message) = match Profile::of(&self.path) {
            Some(Profile::Charges) => ("application/json", "/parameter", "/message"),
            Some(Profile::Pix) => ("application/json", "/error/code", "/error/message"),
            Some(Profile::Stripe) if self.json["error"]["code"].is_string() => {
                ("application/json", "/error/code", "/error/message")
            }
            Some(Profile::Stripe) => ("application/json", "/error/type", "/error/message"),
            Some(Profile::MercadoPago)
                if self.path.starts_with(super::body::mercadopago::ORDERS) =>
            {
                ("application/json", "/errors/0/code", "/errors/0/message")
            }
            Some(Profile::MercadoPago) => ("application/json", "/error", "/message"),
            Some(Profile::Intents) | None => ("application/problem+json", "/type", "/detail"),
        };
        assert_eq!(self.header("content-type"), Some(content_type), "{self:?}");
        match Profile::of(&self.path) {
            Some(Profile::Charges | Profile::Stripe | Profile::MercadoPago) => {}
            Some(Profile::Pix) => assert_eq!(self.json["success"], false, "{self:?}"),
            Some(Profile::Intents) | None => assert_eq!(self.json["status"], self.status),
        }
        match [code, message].map(|at| self.json.pointer(at).and_then(Value::as_str)) {
            [Some(code), Some(message)] if !message.is_empty() => (code, message),
            _ => panic!("not this profile's error body: {self:?}"),
        }
    }

    /// Asserts a status that comes with the profile's own error body.
    #[track_caller]
    pub fn refused(&self, status: u16) -> &Self {
        self.expect(status);
        self.error();
        self
    }

    #[track_caller]
    pub fn fails(&self, status: u16, code: &str) -> &Self {
        assert_eq!(self.refused(status).error().0, code, "{self:?}");
        self
    }

    /// Asserts that the error's message has these words.
    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        assert!(self.error().1.contains(words), "expected {words:?} in {self:?}");
        self
    }

    /// Asserts a validation error that names the field.
    #[track_caller]
    pub fn invalid(&self, field: &str) -> &Self {
        self.fails(400, "validation_error").says(field)
    }
}

impl fmt::Debug for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:.200} answered {} {:.2000}", self.method, self.path, self.status, self.text)
    }
}

/// Reading JSON in a test: a missing or mistyped value fails, and shows the whole.
pub trait Json {
    fn string(&self, pointer: &str) -> String;
    fn int(&self, pointer: &str) -> i64;
    fn list(&self, pointer: &str) -> Vec<Value>;
    /// An amount in reais, as exact centavos.
    fn centavos(&self, pointer: &str) -> i64;
    /// Whether every field of `part` is here. `null` also matches an absent field.
    fn includes(&self, part: &Value) -> bool;
    fn has(&self, part: Value) -> &Self;
}

#[track_caller]
fn present<T>(found: Option<T>, what: &str, pointer: &str, whole: &Value) -> T {
    match found {
        Some(found) => found,
        None => panic!("no {what} at {pointer} in {whole:#}"),
    }
}

impl Json for Value {
    #[track_caller]
    fn string(&self, pointer: &str) -> String {
        present(self.pointer(pointer).and_then(Value::as_str), "string", pointer, self).into()
    }

    #[track_caller]
    fn int(&self, pointer: &str) -> i64 {
        present(self.pointer(pointer).and_then(Value::as_i64), "integer", pointer, self)
    }

    #[track_caller]
    fn list(&self, pointer: &str) -> Vec<Value> {
        present(self.pointer(pointer).and_then(Value::as_array), "array", pointer, self).clone()
    }

    #[track_caller]
    fn centavos(&self, pointer: &str) -> i64 {
        let number = self.pointer(pointer).and_then(Value::as_number);
        let digits = present(number, "number", pointer, self).to_string();
        let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
        assert!(fraction.len() <= 2, "{digits} is not a whole number of centavos");
        format!("{whole}{fraction:0<2}").parse().unwrap()
    }

    fn includes(&self, part: &Value) -> bool {
        match (self, part) {
            (Value::Object(_), Value::Object(fields)) => {
                fields.iter().all(|(name, value)| self[name].includes(value))
            }
            (Value::Array(items), Value::Array(parts)) => {
                items.len() == parts.len() && items.iter().zip(parts).all(|(a, b)| a.includes(b))
            }
            (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
            _ => self == part,
        }
    }

    #[track_caller]
    fn has(&self, part: Value) -> &Self {
        assert!(self.includes(&part), "expected {part} within {self:#}");
        self
    }
}
