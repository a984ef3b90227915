//! Finds a misspelt field. Unknown fields are accepted, so `{"ammount": 1000}` would otherwise be a
//! refund with no amount, which gives back the whole payment.

use serde_json::Value;
use umavez_gateway::Failure;

use super::schema::{Kind, Role, Schema};
use super::{Path, invalid};

/// The refusal of the first unknown field that resembles an absent one which decides money or the key.
pub fn near_miss(json: &Value, schema: &Schema) -> Option<Failure> {
    search(Path::Body, json, schema)
}

fn search(path: Path<'_>, json: &Value, schema: &Schema) -> Option<Failure> {
    match (json, &schema.kind) {
        (Value::Array(items), Kind::List(item)) => {
            let mut items = items.iter().enumerate();
            items.find_map(|(index, each)| search(Path::Item(&path, index), each, item))
        }
        (Value::Object(sent), Kind::Object(known)) => {
            sent.iter().find_map(|(name, value)| match known.get(name) {
                Some(field) if value.is_object() || value.is_array() => {
                    search(Path::Field(&path, name), value, field)
                }
                None if !value.is_null() => {
                    let (meant, _) = known.iter().find(|(known, field)| {
                        !matches!(field.role, Role::Label | Role::Unread)
                            && json[known].is_null()
                            && resembles(name, known)
                    })?;
                    let problem = format!(
                        "is not a field, and {meant} is absent; did you mean {meant}?",
                        meant = Path::Field(&path, meant).spelt()
                    );
                    Some(invalid(&Path::Field(&path, name).spelt(), problem))
                }
                _ => None,
            })
        }
        _ => None,
    }
}

/// A short name is one letter away from too many real words, as `card` is from `cart`.
fn resembles(sent: &str, known: &str) -> bool {
    let (sent, known) = (folded(sent), folded(known));
    let allowed_edits = match known.len() {
        ..=4 => 0,
        5..=10 => 1,
        _ => 2,
    };
    let bare = sent.strip_prefix("refund").unwrap_or(&sent);
    let bare = ["incents", "cents", "centavos"]
        .iter()
        .find_map(|unit| bare.strip_suffix(unit))
        .unwrap_or(bare);
    let is_near = |sent: &str, known: &str| {
        sent.len().abs_diff(known.len()) <= allowed_edits
            && strsim::osa_distance(sent, known) <= allowed_edits
    };
    // A doubled letter is no edit, unless it comes with a changed one, as in `account` for `amount`.
    let (single, known_single) = (undoubled(bare), undoubled(&known));
    is_near(&sent, &known)
        || is_near(bare, &known)
        || single == known_single
        || single.len() != known_single.len() && is_near(&single, &known_single)
}

/// Case and punctuation make no difference to what was meant.
fn folded(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn undoubled(name: &str) -> String {
    let mut letters = Vec::from_iter(name.chars());
    letters.dedup();
    letters.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::resembles;

    #[test]
    fn a_typo_or_another_case_resembles_a_name_and_another_word_does_not() {
        for (known, alike, unlike) in [
            (
                "amount",
                "ammount ammont amuont amout Amount amount_cents refundAmount",
                "account count",
            ),
            ("coverFee", "cover_fee CoverFee coverFees", "overFeed fee"),
            ("externalId", "external_id externalID", "internalId externalRef"),
            ("idempotencyKey", "Idempotency-Key idempotentKey", "key"),
            ("payments", "payment", "paymentId"),
            ("card", "Card", "cart"),
        ] {
            alike.split(' ').for_each(|sent| assert!(resembles(sent, known), "{sent}"));
            unlike.split(' ').for_each(|sent| assert!(!resembles(sent, known), "{sent}"));
        }
    }
}
