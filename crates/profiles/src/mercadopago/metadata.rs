//! Metadata, whose keys the provider rewrites in snake_case at every depth.

use serde_json::{Map, Value};
use umavez_http::input::{ROLE, Role};
use umavez_http::wire::field;

field!(
    Metadata(Map<String, Value>),
    { "type": "object", "additionalProperties": true, "description": "Anything of yours. Its keys come back in snake_case, so `orderId` becomes `order_id`.", ROLE: Role::Label },
    |json| json.as_object().map(renamed).ok_or_else(|| "must be an object".into())
);

/// Of two keys that become one, the one that was sent in snake_case stays.
fn renamed(fields: &Map<String, Value>) -> Map<String, Value> {
    let named = fields.iter().map(|(key, value)| (key, snake_case(key), value));
    let kept = named.filter(|(key, name, _)| *key == name || !fields.contains_key(name));
    kept.map(|(_, name, value)| (name, renamed_within(value))).collect()
}

fn renamed_within(value: &Value) -> Value {
    match value {
        Value::Object(fields) => renamed(fields).into(),
        Value::Array(items) => items.iter().map(renamed_within).collect(),
        scalar => scalar.clone(),
    }
}

/// Only capitals are known to change, so punctuation stays as it is.
fn snake_case(key: &str) -> String {
    let (mut name, mut is_in_word) = (String::new(), false);
    for letter in key.chars() {
        if letter.is_uppercase() && is_in_word {
            name.push('_');
        }
        name.extend(letter.to_lowercase());
        is_in_word = letter.is_lowercase() || letter.is_numeric();
    }
    name
}
