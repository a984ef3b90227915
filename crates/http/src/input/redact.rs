//! What may be kept of a request body.

use std::collections::BTreeSet;

use serde_json::Value;
use umavez_domain::brazil::{CardNumber, mask_card_numbers};

use super::field_path;

const NOT_KEPT: &str = "[not kept]";

pub struct Redacted {
    pub json: Value,
    /// Where card data was removed.
    pub secret_paths: Vec<String>,
}

/// A valid body without its card data. An unknown field may hold anything, so `stand_in` gives
/// what to keep in its place, if anything.
pub fn redact(
    json: &Value,
    unknown_paths: &BTreeSet<String>,
    stand_in: &dyn Fn(&Value) -> Option<String>,
) -> Redacted {
    let mut secret_paths = Vec::new();
    let json = rewrite("", "", json, &mut |path, name, value| {
        let replacement = match (name, value) {
            (_, Value::Null) => return None,
            _ if unknown_paths.contains(path) => {
                return Some(stand_in(value).unwrap_or_else(|| NOT_KEPT.into()));
            }
            ("holder_name" | "holderName", Value::String(holder)) => {
                return Some(mask_card_numbers(holder).into());
            }
            ("number", Value::String(number)) => {
                format!("[card ending {}]", CardNumber::parse(number).ok()?.last4())
            }
            ("cvv", _) => NOT_KEPT.into(),
            _ => return None,
        };
        secret_paths.push(path.to_owned());
        Some(replacement)
    });
    Redacted { json, secret_paths }
}

/// Only the names and types in a body that was refused: any of its values may be in the wrong field.
pub fn shape(json: &Value) -> Value {
    rewrite("", "", json, &mut |_, _, value| match value {
        Value::String(_) => Some("[string]".into()),
        Value::Number(_) => Some("[number]".into()),
        _ => None,
    })
}

/// Copies `json`, with text in place of each value for which `replace(path, name, value)` has some.
fn rewrite(
    path: &str,
    name: &str,
    json: &Value,
    replace: &mut dyn FnMut(&str, &str, &Value) -> Option<String>,
) -> Value {
    if let Some(replacement) = replace(path, name, json) {
        return replacement.into();
    }
    match json {
        Value::Array(items) => items
            .iter()
            .enumerate()
            .map(|(index, item)| rewrite(&format!("{path}[{index}]"), "", item, replace))
            .collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(name, field)| {
                (mask_card_numbers(name), rewrite(&field_path(path, name), name, field, replace))
            })
            .collect(),
        scalar => scalar.clone(),
    }
}
