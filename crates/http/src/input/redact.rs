//! What may be kept of a request body.

use std::collections::BTreeSet;

use serde_json::Value;
use umavez_domain::brazil::CardNumber;

use super::schema::{Role, Schema};
use super::{Path, kept_name};

const NOT_KEPT: &str = "[not kept]";
/// What is kept of a card number is this, its last four digits and a closing bracket.
pub const CARD_ENDING: &str = "[card ending ";

pub struct Redacted {
    pub json: Value,
    /// Where card data was removed.
    pub secret_paths: Vec<String>,
}

/// A valid body without the values of its secret fields. An unknown or unread field may hold
/// anything, so `stand_in` gives what to keep in its place, if anything.
pub fn redact(
    json: &Value,
    schema: &Schema,
    unknown_paths: &BTreeSet<String>,
    stand_in: &dyn Fn(&Value) -> Option<String>,
) -> Redacted {
    let mut redactor = Redactor { unknown_paths, stand_in, secret_paths: Vec::new() };
    Redacted { json: redactor.copy(Path::Body, json, schema), secret_paths: redactor.secret_paths }
}

struct Redactor<'a> {
    unknown_paths: &'a BTreeSet<String>,
    stand_in: &'a dyn Fn(&Value) -> Option<String>,
    secret_paths: Vec<String>,
}

impl Redactor<'_> {
    fn is_unknown(&self, path: Path<'_>) -> bool {
        !self.unknown_paths.is_empty() && self.unknown_paths.contains(&path.spelt())
    }

    fn copy(&mut self, path: Path<'_>, json: &Value, schema: &Schema) -> Value {
        match json {
            Value::Null => Value::Null,
            _ if schema.role == Role::Unread || self.is_unknown(path) => {
                (self.stand_in)(json).unwrap_or_else(|| NOT_KEPT.into()).into()
            }
            _ if schema.is_secret() => {
                self.secret_paths.push(path.spelt());
                let number = json.as_str().filter(|_| schema.role == Role::CardNumber);
                match number.and_then(|number| CardNumber::parse(number).ok()) {
                    Some(number) => format!("{CARD_ENDING}{}]", number.last4()).into(),
                    None => NOT_KEPT.into(),
                }
            }
            Value::Array(items) => items
                .iter()
                .enumerate()
                .map(|(index, item)| self.copy(Path::Item(&path, index), item, schema.item()))
                .collect(),
            Value::Object(fields) => fields
                .iter()
                .map(|(name, field)| {
                    let path = Path::Field(&path, name);
                    let kept = if self.is_unknown(path) { kept_name(name) } else { name };
                    (kept, self.copy(path, field, schema.field(name)))
                })
                .collect(),
            scalar => scalar.clone(),
        }
    }
}

/// Only the names and types in a body that was refused: any of its values may be in the wrong field.
pub fn outline(json: &Value) -> Value {
    match json {
        Value::String(_) => "[string]".into(),
        Value::Number(_) => "[number]".into(),
        Value::Array(items) => items.iter().map(outline).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(name, field)| (kept_name(name), outline(field))).collect()
        }
        Value::Null | Value::Bool(_) => json.clone(),
    }
}
