//! Cards and what the network says of them.

use std::ops::RangeInclusive;

use serde::Serialize;
use umavez_domain::{Expiry, Method, VaultedCard, brazil};
use umavez_gateway::Failure;
use utoipa::ToSchema;

use super::{field, integer_field, text_field, whole_number};
use crate::input::{ROLE, Role, field_path, invalid};

const MONTHS: RangeInclusive<i64> = 1..=12;
const SHORT_YEARS: RangeInclusive<i64> = 0..=99;
const FULL_YEARS: RangeInclusive<i64> = 2000..=2199;

text_field!(
    CardNumber(brazil::CardNumber),
    min = 13,
    max = 40,
    {
        "examples": ["4242 4242 4242 4242"], ROLE: Role::CardNumber,
        "description": "13 to 19 digits that pass the Luhn check. Spaces and hyphens are allowed. It is never stored.",
    },
    parse = |text| brazil::CardNumber::parse(text).map_err(|error| error.to_string())
);

field!(
    SecurityCode(String),
    { "type": "string", "pattern": r"^\s*[0-9]{3,4}\s*$", "description": "4 digits for Amex, else 3. It is never stored.", ROLE: Role::Secret },
    |json| json.as_str().map(|code| code.trim().into()).ok_or_else(|| "must be a string of 3 or 4 digits".into())
);

field!(
    ExpiryMonth(u32),
    {
        "oneOf": [{ "type": "integer", "minimum": MONTHS.start(), "maximum": MONTHS.end() }, { "type": "string", "pattern": "^(0?[1-9]|1[0-2])$" }],
        "description": "From 1 to 12, as a number or as the card prints it.",
    },
    |json| {
        let month = whole_number(json).filter(|month| MONTHS.contains(month));
        month.map(|month| month as u32).ok_or_else(|| "must be a month, from 1 to 12".into())
    }
);

field!(
    ExpiryYear(i32),
    {
        "oneOf": [{ "type": "integer", "minimum": SHORT_YEARS.start(), "maximum": FULL_YEARS.end() }, { "type": "string", "pattern": "^([0-9]{1,2}|2[01][0-9]{2})$" }],
        "description": "From 2000 in full, or its last two digits, as a number or as the card prints it.",
    },
    |json| {
        let year = whole_number(json).filter(|year| SHORT_YEARS.contains(year) || FULL_YEARS.contains(year));
        year.map(|year| year as i32).ok_or_else(|| "must be a year from 2000 to 2199, or its last two digits".into())
    }
);

integer_field!(Installments(u8), min = 1, max = 12, { "description": "1 by default. More only on credit." });

/// `code_path` names the security code in a refusal, since each provider calls it something else.
pub fn card(
    code_path: &str,
    number: CardNumber,
    code: SecurityCode,
    month: ExpiryMonth,
    year: ExpiryYear,
) -> Result<umavez_domain::Card, Failure> {
    if !number.0.brand().accepts_security_code(&code.0) {
        return Err(invalid(code_path, "must be 3 digits, or 4 for Amex"));
    }
    Ok(umavez_domain::Card {
        number: number.0,
        security_code: code.0,
        expiry: Expiry::new(month.0, year.0),
        test_outcome: None,
    })
}

pub fn installments(
    path: &str,
    installments: Option<Installments>,
    method: Method,
) -> Result<u8, Failure> {
    match (installments.map_or(1, |installments| installments.0), method) {
        (count, Method::CreditCard | Method::HostedForm) | (count @ 1, _) => Ok(count),
        _ => Err(invalid(
            &field_path(path, "installments"),
            "must be 1 unless the payment is on credit",
        )),
    }
}

/// A valid number of no known range is `unknown`.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CardBrand {
    Visa,
    Mastercard,
    Amex,
    Elo,
    Hipercard,
    Unknown,
}

impl From<brazil::Brand> for CardBrand {
    fn from(brand: brazil::Brand) -> Self {
        match brand {
            brazil::Brand::Visa => Self::Visa,
            brazil::Brand::Mastercard => Self::Mastercard,
            brazil::Brand::Amex => Self::Amex,
            brazil::Brand::Elo => Self::Elo,
            brazil::Brand::Hipercard => Self::Hipercard,
            brazil::Brand::Unknown => Self::Unknown,
        }
    }
}

/// All that is shown of a card.
#[derive(Serialize, ToSchema)]
pub struct Card<'a> {
    brand: CardBrand,
    #[schema(examples("4242"))]
    last4: &'a str,
}

impl<'a> From<&'a VaultedCard> for Card<'a> {
    fn from(card: &'a VaultedCard) -> Self {
        Self { brand: card.brand.into(), last4: &card.last4 }
    }
}

/// Why the payment was declined.
#[derive(Serialize, ToSchema)]
pub struct Decline<'a> {
    /// The ABECS return code.
    #[schema(examples("51"))]
    code: &'a str,
    /// The code's meaning, as a word to branch on.
    #[schema(examples("insufficient_funds"))]
    reason: &'a str,
    /// Whether the card's brand allows another attempt.
    retryable: bool,
}

impl From<brazil::Decline> for Decline<'_> {
    fn from(decline: brazil::Decline) -> Self {
        Self { code: decline.code, reason: decline.reason.as_str(), retryable: decline.retryable }
    }
}
