//! How an idempotency key is documented.

use serde_json::{Value, json};
use umavez_idempotency::KeyFormat;

use crate::input::{ROLE, Role};

/// Declares the type of a body field that carries the key. The pipeline reads the key before the
/// body, so this type only documents it.
#[macro_export]
macro_rules! key_field {
    ($name:ident, $format:expr) => {
        $crate::wire::field!($name(()), ($crate::profile::key_schema($format)), |_| Ok(()));
    };
}

pub fn key_schema(format: KeyFormat) -> Value {
    let mut schema = match format {
        // Not `format: uuid`, which allows one spelling and makes openapi-python-client crash on a header.
        KeyFormat::Uuid => {
            let uuid = "([0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}|[0-9a-fA-F]{32})";
            json!({ "type": "string", "pattern": format!(r"^((urn:uuid:)?{uuid}|\{{{uuid}\}})$") })
        }
        KeyFormat::Text { min, max } => {
            json!({ "type": "string", "minLength": min, "maxLength": max })
        }
        KeyFormat::Token { max, punctuation } => {
            json!({ "type": "string", "minLength": 1, "maxLength": max, "pattern": format!("^[A-Za-z0-9{punctuation}]+$") })
        }
    };
    schema["description"] = format!("The idempotency key ({format}).").into();
    schema[ROLE] = json!(Role::IdempotencyKey);
    schema
}
