//! Card data in a field that is not meant for it.
//!
//! Such a card is known only by its form, which one in 25 random ids of 16 digits has too. That is
//! enough to remove it from an id, a name or an address. It is not enough in the merchant's own text,
//! which must come back exactly, so there the number must also be called a card or be spaced as one.

use std::borrow::Cow;

use umavez_domain::brazil::{
    BrCode, WrittenCard, blank_security_codes, plausible_cards, replace_cards,
};

/// What stands for a card begins with this.
pub const CARD_STAND_IN: &str = "CARD_";

/// The providers' names for the merchant's own text. Any URL is such text too.
const OWN_FIELDS: [&str; 5] =
    ["reference", "external_reference", "transfer_group", "description", "metadata"];
/// These three lists hold names in lower case, with no punctuation.
const CARD_NAMES: [&str; 8] =
    ["card", "cardnumber", "cardno", "creditcard", "cc", "ccnumber", "cartao", "cartão"];
/// They name a card as a field, but not as a word in a sentence.
const NUMBER_NAMES: [&str; 4] = ["number", "numero", "número", "pan"];
const CODE_NAME_PARTS: [&str; 6] =
    ["cvc", "cvv", "securitycode", "cardcode", "seguranca", "segurança"];

/// What the fields around a value say about it.
#[derive(Clone, Copy, Default)]
pub struct Place {
    /// It is the merchant's own text, or lies within that.
    pub is_own: bool,
    is_named_as_card: bool,
    is_named_as_code: bool,
}

impl Place {
    /// The place of a field inside this one. `is_declared` says that the route's schema has it.
    pub fn field(self, name: &str, is_declared: bool) -> Self {
        let folded = folded(name);
        Self {
            is_own: self.is_own
                || is_declared && (OWN_FIELDS.contains(&name) || folded.ends_with("url")),
            is_named_as_card: names_card(&folded) || NUMBER_NAMES.contains(&&*folded),
            is_named_as_code: names_code(&folded),
        }
    }

    /// The cards in `text` that are not to be kept here, each with whether it is beyond doubt.
    pub fn cards(self, text: &str) -> Vec<(WrittenCard, bool)> {
        let found = plausible_cards(text);
        // A BR Code is mostly digits, and its CRC shows that they are all its own.
        if found.is_empty() || BrCode::parse(text).is_ok() {
            return Vec::new();
        }
        let is_named = self.is_named_as_card
            || words(text).any(|(word, is_label)| {
                names_card(&word) || names_code(&word) || is_label && NUMBER_NAMES.contains(&&*word)
            });
        let judged = found.into_iter().map(|card| {
            let is_certain = is_named || card.is_spaced;
            (card, is_certain)
        });
        judged.filter(|(_, is_certain)| *is_certain || !self.is_own).collect()
    }

    /// Removes the cards in `text`, and any number beside them that could be a security code.
    pub fn clear(self, text: &str) -> Cow<'_, str> {
        let cards = self.cards(text).into_iter().map(|(card, _)| card);
        if let Some(cleared) = replace_cards(text, cards, |card| stand_in(&card.digits(text))) {
            return cleared.into();
        }
        let has_code = || {
            self.is_named_as_code
                || words(text).any(|(word, is_label)| is_label && names_code(&word))
        };
        if text.contains(|letter: char| letter.is_ascii_digit()) && has_code() {
            blank_security_codes(text).into()
        } else {
            text.into()
        }
    }
}

pub fn stand_in(digits: &str) -> String {
    format!("{CARD_STAND_IN}{}", &digits[digits.len() - 4..])
}

fn names_card(folded: &str) -> bool {
    CARD_NAMES.contains(&folded) || ["cardnumber", "cartao"].iter().any(|end| folded.ends_with(end))
}

fn names_code(folded: &str) -> bool {
    // A long word is a random token, which may hold any three letters.
    folded.len() <= 20 && CODE_NAME_PARTS.iter().any(|part| folded.contains(part))
}

fn folded(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphabetic()).flat_map(char::to_lowercase).collect()
}

/// Each word, folded, and whether it ends as a field's name does in JSON, XML or a form.
fn words(text: &str) -> impl Iterator<Item = (String, bool)> {
    let pieces = text.split_inclusive(|letter: char| !letter.is_alphanumeric() && letter != '_');
    pieces.map(|piece| (folded(piece), piece.ends_with(['"', '\'', '\\', ']', '=', '>'])))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cleared(field: &str, text: &str) -> String {
        Place::default().field(field, true).clear(text).into()
    }

    #[test]
    fn a_card_goes_with_its_code_wherever_it_cannot_be_the_merchants_own_id() {
        for (field, text, kept) in [
            ("payment_method", "4716531693576325", "CARD_6325"),
            ("name", "4716.5316.9357.6325 12/30 739", "CARD_6325 12/30 xxx"),
            ("name", r#"{"cvc":"739"}"#, r#"{"cvc":"xxx"}"#),
            ("reference", "4716 5316 9357 6325", "CARD_6325"),
            ("description", "cartão 4716-5316-9357-6325", "cartão CARD_6325"),
            ("description", r#"{"number":4716531693576325}"#, r#"{"number":CARD_6325}"#),
            (
                "return_url",
                "http://127.0.0.1:8000/?cvv=739&n=4716531693576325",
                "http://127.0.0.1:8000/?cvv=xxx&n=CARD_6325",
            ),
        ] {
            assert_eq!(cleared(field, text), kept);
        }
    }

    #[test]
    fn other_numbers_stay_exact() {
        for (field, text) in [
            ("reference", "4716531693576325"),
            ("reference", "4716-5316-9357-6325"),
            ("description", "Order number 4716531693576325"),
            ("reference", "CVC-2027-001"),
            ("description", "NF-e 4716 5316 9357 6325 0001 5500 1000 0012 3410 0001 2345"),
            // A timestamp, a CNPJ and two dates, each with a card's check digit.
            ("name", "1798760303006"),
            ("number", "36227206271667"),
            ("name", "23/01/2027 - 27/01/2027"),
        ] {
            assert_eq!(cleared(field, text), text);
        }
    }
}
