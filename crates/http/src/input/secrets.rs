//! A request's own secrets, and how they are removed from the rest of it.
//!
//! A client may repeat its API key or the card's number anywhere: in the idempotency key, a
//! description, metadata or the path. They are found by exact match. A card that the request has only
//! in the wrong field is found by its form, as `stray_cards.rs` describes.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use serde_json::{Map, Value};
use umavez_domain::brazil::{
    blank_security_codes, card_numbers_in, mask_card_numbers, replace_number,
};
use umavez_idempotency::Fingerprint;

use super::schema::{Role, Schema};
use super::stray_cards::{CARD_STAND_IN, Place, stand_in};

/// Stand-ins are shorter than what they replace, and valid in a key, a URL and an e-mail address,
/// so a request that was valid stays valid.
pub const API_KEY_STAND_IN: &str = "API_KEY";
/// A shorter key, such as `test` or `1234567890`, would be found in text that only happens to hold it.
pub const MIN_API_KEY_CHARACTERS: usize = 12;
/// One fewer than the shortest card has, so that a number with a digit missing is covered too.
const MIN_CARD_DIGITS: usize = 12;
/// Each is searched for in every text of its request. Any more are still cleared where they stand.
const MAX_STRAY_CARDS: usize = 100;
const ESCAPED_IN_URL: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b'?').add(b'#').add(b'&');

#[derive(Clone, Default)]
pub struct Secrets {
    api_key: String,
    /// Keys that the account once had, and that the request repeats.
    pub former_api_keys: Vec<String>,
    /// The digits of each.
    cards: Vec<String>,
    /// Numbers that have a card's form, and may yet be ids of the merchant's.
    suspects: Vec<String>,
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
        self.cards.extend(
            card_numbers_in(&String::from_utf8_lossy(body)).into_iter().take(MAX_STRAY_CARDS),
        );
    }

    /// Adds the cards in any field that are found by their form.
    pub fn add_stray_cards(&mut self, json: &Value, schema: &Schema) {
        let mut found = Vec::new();
        find_stray_cards(json, schema, Place::default(), &mut found);
        for (digits, is_certain) in found {
            let list = if is_certain { &mut self.cards } else { &mut self.suspects };
            if list.len() < MAX_STRAY_CARDS && !list.contains(&digits) {
                list.push(digits);
            }
        }
    }

    /// The secrets of a request that was refused before it ran, if those are more. Its key is only
    /// journalled, so clearing a suspect from it can do no harm.
    pub fn once_refused(&self) -> Option<Self> {
        let with_suspects =
            || Self { cards: [&self.cards[..], &self.suspects].concat(), ..self.clone() };
        (!self.suspects.is_empty()).then(with_suspects)
    }

    pub fn clear<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.replace(text, |card, _| stand_in(card))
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
            format!("{CARD_STAND_IN}{mark}_{}", last4(card))
        })
    }

    /// Clears a path. One that holds no secret keeps its own escapes.
    pub fn clear_escaped<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match self.clear(&percent_decode_str(text).decode_utf8_lossy()) {
            Cow::Owned(cleared) => utf8_percent_encode(&cleared, ESCAPED_IN_URL).to_string().into(),
            Cow::Borrowed(_) => self.clear(text),
        }
    }

    /// Clears text that is no identifier of the merchant's, and masks whatever else could be a card.
    pub fn mask(&self, text: &str) -> String {
        let cleared = self.clear_escaped(text);
        let masked = mask_card_numbers(&cleared);
        if cleared.contains(CARD_STAND_IN) { blank_security_codes(&masked) } else { masked.into() }
    }

    /// Whether `text` holds no secret of this request, and nothing that has the form of card data.
    pub fn has_none_in(&self, text: &str) -> bool {
        self.clear(text) == text && Place::default().clear(text) == text
    }

    /// Clears one `name=value` of a query, as the same field of a body would be.
    pub fn clear_parameter(&self, pair: &str) -> String {
        let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
        let decoded = percent_decode_str(value).decode_utf8_lossy();
        let decoded = self.without_api_keys(&decoded);
        let cleared = Place::default().field(name, true).clear(&decoded);
        if cleared == decoded {
            return self.clear_escaped(pair).into();
        }
        self.clear_escaped(&format!("{name}={}", utf8_percent_encode(&cleared, ESCAPED_IN_URL)))
            .into()
    }

    /// Clears every name and value, except in the fields that are meant for secrets.
    pub fn clear_json(&self, json: &Value, schema: &Schema) -> Value {
        self.clear_at(Place::default(), json, schema)
    }

    fn clear_at(&self, place: Place, json: &Value, schema: &Schema) -> Value {
        let clear = |place: Place, text: &str| {
            String::from(self.clear(&place.clear(&self.without_api_keys(text))))
        };
        match json {
            _ if schema.is_secret() => json.clone(),
            Value::String(key) if schema.role == Role::IdempotencyKey => self.clear_key(key).into(),
            Value::String(text) => clear(place, text).into(),
            Value::Number(number) => match clear(place, number.as_str()) {
                cleared if cleared == number.as_str() => json.clone(),
                cleared => cleared.into(),
            },
            Value::Array(items) => {
                items.iter().map(|item| self.clear_at(place, item, schema.item())).collect()
            }
            // Any of its other fields could be the security code.
            Value::Object(_) if schema.is_free_form() && !place.is_own && holds_card(json) => {
                Map::new().into()
            }
            Value::Object(fields) => fields
                .iter()
                .map(|(name, field)| {
                    let inner = place.field(name, schema.declares(name));
                    (clear(Place::default(), name), self.clear_at(inner, field, schema.field(name)))
                })
                .collect(),
            Value::Null | Value::Bool(_) => json.clone(),
        }
    }

    fn without_api_keys<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut text = Cow::Borrowed(text);
        for api_key in [&self.api_key].into_iter().chain(&self.former_api_keys) {
            if api_key.len() >= MIN_API_KEY_CHARACTERS && text.contains(api_key) {
                text = text.replace(api_key, API_KEY_STAND_IN).into();
            }
        }
        text
    }

    /// `mark` is given a card's digits and the text that spelt them.
    fn replace<'a>(&self, text: &'a str, mark: impl Fn(&str, &str) -> String) -> Cow<'a, str> {
        let mut text = self.without_api_keys(text);
        for card in &self.cards {
            if let Some(cleared) = replace_number(&text, card, |written| mark(card, written)) {
                text = cleared.into();
            }
        }
        text
    }
}

fn last4(card: &str) -> &str {
    &card[card.len() - 4..]
}

fn holds_card(json: &Value) -> bool {
    let mut found = Vec::new();
    find_stray_cards(json, &Schema::default(), Place::default(), &mut found);
    !found.is_empty()
}

/// Adds each card's digits, and whether it is beyond doubt.
fn find_stray_cards(json: &Value, schema: &Schema, place: Place, found: &mut Vec<(String, bool)>) {
    let cards = |place: Place, text: &str| {
        let cards = place.cards(text).into_iter().take(MAX_STRAY_CARDS);
        Vec::from_iter(cards.map(|(card, is_certain)| (card.digits(text), is_certain)))
    };
    match json {
        _ if schema.role == Role::IdempotencyKey => {}
        Value::String(text) => found.extend(cards(place, text)),
        Value::Number(number) => found.extend(cards(place, number.as_str())),
        Value::Array(items) => {
            items.iter().for_each(|item| find_stray_cards(item, schema.item(), place, found));
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                found.extend(cards(Place::default(), name));
                let inner = place.field(name, schema.declares(name));
                find_stray_cards(field, schema.field(name), inner, found);
            }
        }
        Value::Null | Value::Bool(_) => {}
    }
}
