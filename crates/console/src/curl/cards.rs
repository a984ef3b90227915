//! Cards that stand in for those that a request had, of which only the last four digits are kept.

use serde_json::Value;
use umavez_domain::brazil::{Brand, CardNumber};
use umavez_domain::{Resource, VaultedCard};
use umavez_http::input::{CARD_ENDING, Role, Schema};

use crate::payer::TEST_CARDS;

/// Test numbers that are in wide use, besides our own. One that fits is likely to be the one sent.
const COMMON_CARDS: [&str; 7] = [
    "4111111111111111",
    "5555555555554444",
    "5105105105105100",
    "2223003122003222",
    "378282246310005",
    "371449635398431",
    "6062828888666688",
];

pub struct StandIn {
    pub last4: String,
    /// `None` if the request made nothing that recorded it.
    pub brand: Option<Brand>,
}

/// The cards that the gateway recorded with a resource.
pub fn recorded_with(resource: &Resource) -> Vec<&VaultedCard> {
    match resource {
        Resource::Charge(_) | Resource::PlannedCharge(_) => {
            resource.transactions().iter().filter_map(|each| each.payment.card()).collect()
        }
        Resource::CardToken(token) => vec![&token.card],
        Resource::PaymentMethod(method) => Vec::from_iter(method.card()),
        other => Vec::from_iter(other.payment().and_then(|payment| payment.card())),
    }
}

/// Fills in each card's number and security code, and adds it to `stand_ins`.
pub fn fill_in(
    json: &mut Value,
    schema: &Schema,
    recorded: &[&VaultedCard],
    stand_ins: &mut Vec<StandIn>,
) {
    match json {
        Value::Array(items) => {
            items.iter_mut().for_each(|item| fill_in(item, schema.item(), recorded, stand_ins));
        }
        Value::Object(fields) => {
            let mut code = "123";
            for (name, field) in fields.iter_mut() {
                let kept = field.as_str().filter(|_| schema.field(name).role == Role::CardNumber);
                let Some(last4) =
                    kept.and_then(|kept| kept.strip_prefix(CARD_ENDING)?.strip_suffix(']'))
                else {
                    fill_in(field, schema.field(name), recorded, stand_ins);
                    continue;
                };
                let brand = recorded.iter().find(|card| card.last4 == last4).map(|card| card.brand);
                let number = number(last4, brand);
                code = if number.brand() == Brand::Amex { "1234" } else { "123" };
                stand_ins.push(StandIn { last4: last4.to_owned(), brand });
                *field = number.digits().into();
            }
            for (name, field) in fields {
                if schema.field(name).role == Role::Secret && !field.is_null() {
                    *field = code.into();
                }
            }
        }
        _ => {}
    }
}

/// A valid number with this ending and, if it is known, this brand.
fn number(last4: &str, brand: Option<Brand>) -> CardNumber {
    let start = match brand.unwrap_or(Brand::Visa) {
        Brand::Visa => "40000000000",
        Brand::Mastercard => "55555555555",
        Brand::Amex => "3700000000",
        Brand::Elo => "63636800000",
        Brand::Hipercard => "60628200000",
        Brand::Unknown => "60110000000",
    };
    let known = TEST_CARDS.iter().map(|(number, _)| *number).chain(COMMON_CARDS).map(String::from);
    let made_up = (0..10).map(|digit| format!("{start}{digit}{last4}"));
    let mut valid = known.chain(made_up).filter_map(|text| CardNumber::parse(&text).ok());
    let fits = |number: &CardNumber| {
        number.last4() == last4 && brand.is_none_or(|brand| number.brand() == brand)
    };
    valid.find(fits).expect("one of ten digits makes a number valid")
}
