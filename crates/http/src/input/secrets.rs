//! A request's own secrets, and how they are removed from the rest of it.
//!
//! A client may repeat its API key or the card's number anywhere: in the idempotency key, a
//! description, metadata or the path. They are found by exact match. Guessing which digits are a
//! card would alter one in ten of the merchant's own identifiers that hold a timestamp.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use serde_json::Value;
use umavez_domain::brazil::{card_numbers_in, replace_number};
use umavez_idempotency::Fingerprint;

use super::schema::{Role, Schema};

/// Stand-ins are shorter than what they replace, and valid in a key, a URL and an e-mail address,
/// so a request that was valid stays valid.
pub const API_KEY_STAND_IN: &str = "API_KEY";
/// A shorter key, such as `test` or `1234567890`, would be found in text that only happens to hold it.
pub const MIN_API_KEY_CHARACTERS: usize = 12;
/// One fewer than the shortest card has, so that a number with a digit missing is covered too.
const MIN_CARD_DIGITS: usize = 12;
const ESCAPED_IN_URL: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b'?').add(b'#').add(b'&');

#[derive(Clone, Default)]
pub struct Secrets {
    api_key: String,
    /// Keys that the account once had, and that the request repeats.
    pub former_api_keys: Vec<String>,
    /// The digits of each.
    cards: Vec<String>,
    /// Whether the request's idempotency key guards money.
    pub moves_money: bool,
}

impl Secrets {
    pub fn new(api_key: &str) -> Self {
        Self { api_key: api_key.into(), ..Self::default() }
    }

    /// Adds the value of every field whose type is a card number, valid or not.
    pub fn add_cards(&mut self, json: &Value, schema: &Schema) {
        match json {
            _ if schema.role == Role::CardNumber => {
                let text = json.as_str().map_or_else(|| json.to_string(), str::to_owned);
                let digits = String::from_iter(text.chars().filter(char::is_ascii_digit));
                self.cards.extend(Some(digits).filter(|digits| digits.len() >= MIN_CARD_DIGITS));
            }
            Value::Array(items) => {
                items.iter().for_each(|item| self.add_cards(item, schema.item()))
            }
            Value::Object(fields) => {
                fields.iter().for_each(|(name, field)| self.add_cards(field, schema.field(name)));
            }
            _ => {}
        }
    }

    /// For a body that will be refused because its card is not where it belongs, or cannot be parsed.
    pub fn add_likely_cards(&mut self, body: &[u8]) {
        self.cards.extend(card_numbers_in(&String::from_utf8_lossy(body)).into_iter().take(100));
    }

    pub fn clear<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.replace(text, |card, _| format!("CARD_{}", last4(card)))
    }

    /// Clears an idempotency key, which must stay apart from a key that differs only in its card.
    ///
    /// A digest does that, but it is safe to store only if it is keyed by the API key, and that key
    /// can be changed. A retry across the change would then pay again. So a key that guards money
    /// keeps the first six and last four digits, which the card brands allow to be stored.
    pub fn clear_key<'a>(&self, key: &'a str) -> Cow<'a, str> {
        self.replace(key, |card, as_written| {
            let mark = if self.moves_money {
                card[..6].to_owned()
            } else {
                let digest = Fingerprint::of(self.api_key.as_bytes(), &as_written.into());
                hex::encode(&digest.as_bytes()[..8])
            };
            format!("CARD_{mark}_{}", last4(card))
        })
    }

    /// Clears a path or a query's value. One that holds no secret keeps its own escapes.
    pub fn clear_escaped<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match self.clear(&percent_decode_str(text).decode_utf8_lossy()) {
            Cow::Owned(cleared) => utf8_percent_encode(&cleared, ESCAPED_IN_URL).to_string().into(),
            Cow::Borrowed(_) => self.clear(text),
        }
    }

    /// Clears every name and value, except in the fields that are meant for secrets.
    pub fn clear_json(&self, json: &Value, schema: &Schema) -> Value {
        match json {
            _ if schema.is_secret() => json.clone(),
            Value::String(key) if schema.role == Role::IdempotencyKey => self.clear_key(key).into(),
            Value::String(text) => self.clear(text).into(),
            Value::Number(number) => match self.clear(number.as_str()) {
                Cow::Owned(cleared) => cleared.into(),
                Cow::Borrowed(_) => json.clone(),
            },
            Value::Array(items) => {
                items.iter().map(|item| self.clear_json(item, schema.item())).collect()
            }
            Value::Object(fields) => fields
                .iter()
                .map(|(name, field)| (self.clear(name), self.clear_json(field, schema.field(name))))
                .collect(),
            Value::Null | Value::Bool(_) => json.clone(),
        }
    }

    /// `stand_in` is given a card's digits and the text that spelt them.
    fn replace<'a>(&self, text: &'a str, stand_in: impl Fn(&str, &str) -> String) -> Cow<'a, str> {
        let mut text = Cow::Borrowed(text);
        for api_key in [&self.api_key].into_iter().chain(&self.former_api_keys) {
            if api_key.len() >= MIN_API_KEY_CHARACTERS && text.contains(api_key) {
                text = text.replace(api_key, API_KEY_STAND_IN).into();
            }
        }
        for card in &self.cards {
            if let Some(cleared) = replace_number(&text, card, |written| stand_in(card, written)) {
                text = cleared.into();
            }
        }
        text
    }
}

fn last4(card: &str) -> &str {
    &card[card.len() - 4..]
}
