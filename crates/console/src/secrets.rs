//! Keeps credentials and card numbers out of the text that the console's forms store.
//!
//! The text is refused, not rewritten: a webhook URL with a part replaced would fail without a word.

use std::collections::BTreeSet;

use umavez_domain::brazil::{Brand, CardNumber, card_numbers_in};
use umavez_gateway::{Failure, Gateway};
use umavez_http::input::{MIN_API_KEY_CHARACTERS, invalid};

use crate::session::Visitor;

/// `own` is the visitor's credential. Other keys are stored hashed, so each word is tried as one.
pub async fn refuse(gateway: &Gateway, own: &str, field: &str, text: &str) -> Result<(), Failure> {
    let is_joint = |letter: char| letter == '_' || letter == '-';
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && !is_joint(letter));
    let words = words.flat_map(|word| word.split('-').chain([word]));
    let words = words.chain(Some(own).filter(|own| text.contains(own)));
    for word in BTreeSet::from_iter(words.filter(|word| word.len() >= MIN_API_KEY_CHARACTERS)) {
        if Visitor::with(gateway, word).await?.is_some() {
            return Err(invalid(field, "must not hold an API key or the admin token"));
        }
    }
    // One timestamp in ten has a card's check digit, but none starts as a brand's cards do.
    let is_card = |digits: &String| {
        CardNumber::parse(digits).is_ok_and(|number| number.brand() != Brand::Unknown)
    };
    match card_numbers_in(text).iter().any(is_card) {
        true => Err(invalid(field, "must not hold a card number")),
        false => Ok(()),
    }
}
