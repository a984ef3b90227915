//! Stripe's paths and bodies. A body is written as JSON, and sent as a form.

use serde_json::{Value, json};

pub const INTENTS: &str = "/stripe/v1/payment_intents";
pub const CHARGES: &str = "/stripe/v1/charges";
pub const REFUNDS: &str = "/stripe/v1/refunds";
pub const CUSTOMERS: &str = "/stripe/v1/customers";
pub const METHODS: &str = "/stripe/v1/payment_methods";

/// An intent that only waits to be confirmed.
pub fn intent(amount: i64) -> Value {
    json!({"amount": amount, "currency": "brl", "payment_method": "pm_card_visa"})
}

pub fn payment(amount: i64) -> Value {
    super::set(intent(amount), "/confirm", true)
}

/// Nested names go in brackets, and a null is left out.
pub fn form(body: &Value) -> String {
    fn add(fields: &mut Vec<(String, String)>, name: String, value: &Value) {
        match value {
            Value::Null => {}
            Value::Object(parts) => {
                parts
                    .iter()
                    .for_each(|(part, value)| add(fields, format!("{name}[{part}]"), value));
            }
            Value::Array(items) => {
                (0..).zip(items).for_each(|(at, item)| add(fields, format!("{name}[{at}]"), item));
            }
            Value::String(text) => fields.push((name, text.clone())),
            other => fields.push((name, other.to_string())),
        }
    }
    let mut fields = Vec::new();
    for (name, value) in body.as_object().expect("a form has named fields") {
        add(&mut fields, name.clone(), value);
    }
    url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish()
}
