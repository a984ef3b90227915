//! Rewrites the other spellings that clients send into the one that the request types read. It runs
//! before the payload is fingerprinted, so a retry may use either spelling.

use serde_json::{Map, Value};

use super::schema::{Kind, Schema};

pub fn normalize(json: &mut Value, schema: &Schema) {
    match (&mut *json, &schema.kind) {
        (Value::Array(items), _) if items.is_empty() && schema.empty_list_is_object() => {
            *json = Map::new().into();
        }
        (Value::Array(items), Kind::List(item)) => {
            items.iter_mut().for_each(|each| normalize(each, item));
        }
        (Value::Object(fields), Kind::Object(_)) => {
            fields.iter_mut().for_each(|(name, field)| normalize(field, schema.field(name)));
        }
        (Value::String(text), _) if text.is_empty() && schema.empty_text_is_absent() => {
            *json = Value::Null;
        }
        (Value::String(text), Kind::Number { may_be_quoted: true }) => {
            if let Some(number) = quoted_integer(text) {
                *json = number.into();
            }
        }
        _ => {}
    }
}

/// Only a number of two digits is padded with a zero, as the month is on a card.
fn quoted_integer(text: &str) -> Option<u64> {
    let plain = text.bytes().all(|byte| byte.is_ascii_digit());
    text.parse().ok().filter(|_| plain && (text.len() <= 2 || !text.starts_with('0')))
}
