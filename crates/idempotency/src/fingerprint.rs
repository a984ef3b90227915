use std::collections::{BTreeMap, BTreeSet};

use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Map, Value};
use sha2::Sha256;

use crate::number;

/// A keyed digest of a payload, equal for payloads that are the same JSON value.
///
/// Field order, spacing, escapes, the spelling of a number, and a `null` field against an absent
/// one make no difference. The order of a list does, and so does a `null` in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint([u8; 32]);

impl Fingerprint {
    /// HMAC-SHA256 of the payload's canonical form.
    ///
    /// Use a `secret` that is not stored beside the result. A plain hash of a payload with few
    /// unknowns can be reversed by trying them all.
    pub fn of(secret: &[u8], payload: &Value) -> Self {
        let mut mac =
            Hmac::<Sha256>::new_from_slice(secret).expect("HMAC takes a key of any length");
        feed(&mut mac, payload);
        Self(mac.finalize().into_bytes().into())
    }

    /// The digest, to store. `From<[u8; 32]>` reads it back.
    pub fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }
}

impl From<[u8; 32]> for Fingerprint {
    fn from(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }
}

/// Every value opens with its type and length, so no text can pass for structure.
fn feed(mac: &mut Hmac<Sha256>, value: &Value) {
    match value {
        Value::Null => feed_header(mac, b'z', 0),
        Value::Bool(flag) => feed_header(mac, if *flag { b't' } else { b'f' }, 0),
        Value::Number(number) => feed_text(mac, b'n', &number::canonical(number)),
        Value::String(text) => feed_text(mac, b's', text),
        Value::Array(items) => {
            feed_header(mac, b'a', items.len());
            items.iter().for_each(|item| feed(mac, item));
        }
        Value::Object(object) => {
            let fields = present_fields(object);
            feed_header(mac, b'o', fields.len());
            for (name, value) in fields {
                feed_text(mac, b's', name);
                feed(mac, value);
            }
        }
    }
}

fn feed_text(mac: &mut Hmac<Sha256>, tag: u8, text: &str) {
    feed_header(mac, tag, text.len());
    mac.update(text.as_bytes());
}

fn feed_header(mac: &mut Hmac<Sha256>, tag: u8, length: usize) {
    mac.update(&[tag]);
    mac.update(&(length as u64).to_be_bytes());
}

/// Sorted here because any crate in a build can turn on serde_json's `preserve_order`.
fn present_fields(object: &Map<String, Value>) -> BTreeMap<&str, &Value> {
    object
        .iter()
        .filter(|(_, value)| !value.is_null())
        .map(|(name, value)| (name.as_str(), value))
        .collect()
}

/// The paths at which two payloads differ; empty exactly when their fingerprints are equal.
///
/// Paths read `payer.email`, `payments[0].amount` or `[1].card`. A name that is not a plain word is
/// quoted, as in `metadata["a.b"]`, and the payload as a whole is `$`. They hold names, never values.
pub fn differences(a: &Value, b: &Value) -> Vec<String> {
    let mut found = Vec::new();
    compare(Some(a), Some(b), "", &mut found);
    found
}

fn compare(a: Option<&Value>, b: Option<&Value>, path: &str, found: &mut Vec<String>) {
    match (a, b) {
        (Some(Value::Object(a)), Some(Value::Object(b))) => {
            let (a, b) = (present_fields(a), present_fields(b));
            for name in a.keys().chain(b.keys()).collect::<BTreeSet<_>>() {
                compare(a.get(name).copied(), b.get(name).copied(), &field_path(path, name), found);
            }
        }
        (Some(Value::Array(a)), Some(Value::Array(b))) => {
            for index in 0..a.len().max(b.len()) {
                compare(a.get(index), b.get(index), &format!("{path}[{index}]"), found);
            }
        }
        (Some(Value::Number(a)), Some(Value::Number(b)))
            if number::canonical(a) == number::canonical(b) => {}
        _ if a == b => {}
        _ => found.push(if path.is_empty() { "$" } else { path }.to_owned()),
    }
}

fn field_path(parent: &str, name: &str) -> String {
    if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-')) {
        format!("{parent}[{}]", Value::from(name))
    } else if parent.is_empty() {
        name.to_owned()
    } else {
        format!("{parent}.{name}")
    }
}
