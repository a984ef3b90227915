//! The field types that are this provider's own.

use chrono::{DateTime, FixedOffset, SecondsFormat, TimeDelta, Utc};
use rust_decimal::Decimal;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use umavez_domain::{Amount, reais};
use umavez_http::input::{ROLE, Role};
use umavez_http::wire::{self, Reais, field, inline, integer_field, text_field};
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};
use uuid::Uuid;

use super::errors::NOT_IMPLEMENTED;
use super::ids;

text_field!(Label(String), max = 256, { ROLE: Role::Label });

text_field!(ExternalReference(String), max = 256, { "description": "Your own name for the purchase.", ROLE: Role::Label });

impl ExternalReference {
    pub fn filled(self) -> Option<String> {
        Some(self.0).filter(|text| !text.is_empty())
    }
}

integer_field!(Installments(u8), min = 1, max = 36, { "description": "More than 1 only on credit." });

impl From<Installments> for wire::Installments {
    fn from(installments: Installments) -> Self {
        Self(installments.0)
    }
}

field!(
    Echoed(Map<String, Value>),
    { "type": "object", "additionalProperties": true, "description": "It decides nothing here.", ROLE: Role::Label },
    |json| json.as_object().cloned().ok_or_else(|| "must be an object".into())
);

field!(
    Ignored(()),
    { "not": { "type": "null" }, "description": "Accepted, and neither used nor kept.", ROLE: Role::Unread },
    |_| Ok(())
);

field!(
    Unimplemented(()),
    { "not": { "type": "null" }, "description": "Umavez does not implement it, and refuses any value but zero." },
    |json| {
        let text = json.as_str().map_or_else(|| json.to_string(), str::to_owned);
        let is_nothing = text.is_empty() || text.parse().is_ok_and(|number: Decimal| number.is_zero());
        is_nothing.then_some(()).ok_or_else(|| format!("is refused: {NOT_IMPLEMENTED} it"))
    }
);

field!(
    Digits(String),
    { "oneOf": [{ "type": "string", "minLength": 1, "maxLength": 40 }, { "type": "integer" }], ROLE: Role::Label },
    |json| {
        let text = json.as_str().map(str::to_owned).or(json.as_i64().map(|number| number.to_string()));
        text.filter(|text| text.len() <= 40).ok_or_else(|| "must be an integer, or a string of at most 40 characters".into())
    }
);

text_field!(
    Token(Uuid),
    max = 32,
    { "pattern": "^[0-9a-f]{32}$", "description": "The `id` of a card token. It serves one attempt." },
    parse = |text| ids::parse_token(text).ok_or_else(|| "must be the id of a card token".into())
);

field!(
    Instant(DateTime<Utc>),
    // With `format: date-time`, openapi-generator writes a client that does not compile, since `""` is accepted too.
    { "type": "string", "pattern": r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]+)?(Z|[+-][0-9]{2}:[0-9]{2})$" },
    |json| {
        let instant = json.as_str().and_then(|text| DateTime::parse_from_rfc3339(text).ok());
        instant.map(Into::into).ok_or_else(|| "must be a date and time with its offset, such as 2030-05-30T23:59:59.000-03:00".into())
    }
);

// It also says whether it has its milliseconds, since only a new request is refused for lacking them.
field!(
    PreciseInstant((DateTime<Utc>, bool)),
    { "type": "string", "pattern": r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}\.[0-9]{3,}(Z|[+-][0-9]{2}:[0-9]{2})$" },
    |json| {
        let Instant(at) = Instant::deserialize(json).map_err(|error| error.to_string())?;
        let fraction = json.as_str().and_then(|text| text.split_once('.')).unwrap_or_default().1;
        Ok((at, fraction.bytes().take_while(u8::is_ascii_digit).count() >= 3))
    }
);

text_field!(
    Lifetime((String, TimeDelta)),
    max = 40,
    { "pattern": "^P([0-9]+D)?(T([0-9]+H)?([0-9]+M)?([0-9]+S)?)?$", "examples": ["P1D", "PT30M"], "description": "An ISO 8601 duration of at most 30 days." },
    parse = |text| {
        let span = duration(text).ok_or("must be an ISO 8601 duration in days, hours, minutes and seconds, such as P1DT12H")?;
        Ok((text.into(), span))
    }
);

fn duration(text: &str) -> Option<TimeDelta> {
    let text = text.strip_prefix('P')?;
    let (days, time) = text.split_once('T').unwrap_or((text, ""));
    let mut seconds = 0;
    for (mut rest, units) in
        [(days, &[('D', 86_400)][..]), (time, &[('H', 3600), ('M', 60), ('S', 1)])]
    {
        for (letter, unit) in units {
            let Some((count, after)) = rest.split_once(*letter) else { continue };
            seconds +=
                i64::from(count.parse::<u32>().ok().filter(|count| *count < 10_000_000)?) * unit;
            rest = after;
        }
        rest.is_empty().then_some(())?;
    }
    Some(TimeDelta::seconds(seconds))
}

// A request with no amount moves all of the money, so an empty amount must not be read as none.
field!(
    PartAmount(Amount),
    { "type": "number", "minimum": 0.01, "maximum": 99_999_999.99, "description": "In reais, with at most two decimals. By default, all of it.", ROLE: Role::Amount },
    |json| Reais::deserialize(json).map(|reais| reais.0).map_err(|error| error.to_string())
);

field!(
    AmountText(Amount),
    { "type": "string", "pattern": r"^[0-9]{1,8}(\.[0-9]{2})?$", "examples": ["59.90"], "description": "In reais, with two decimals or none.", ROLE: Role::Amount },
    |json| {
        let is_plain = |text: &&str| text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        let amount = json.as_str().filter(is_plain).and_then(|text| Decimal::from_str_exact(text).ok());
        let amount = amount.filter(|amount| matches!(amount.scale(), 0 | 2));
        amount.and_then(|amount| Amount::from_reais(amount).ok()).ok_or_else(|| {
            r#"must be a string of reais from "0.01" to "99999999.99", with two decimals or none"#.into()
        })
    }
);

/// Reais as Payments writes them: a JSON number with no trailing zeros, and no float on the way.
#[derive(Default, Serialize)]
pub struct Money(#[serde(with = "rust_decimal::serde::arbitrary_precision")] Decimal);

impl Money {
    pub fn of(cents: i64) -> Self {
        Self(reais(cents).normalize())
    }
}

impl ToSchema for Money {}

impl PartialSchema for Money {
    fn schema() -> RefOr<Schema> {
        inline(json!({ "type": "number", "description": "In reais, with at most two decimals." }))
    }
}

/// A time as Payments writes it: at UTC-4 in every country, with milliseconds.
#[derive(Clone, Default, Serialize)]
pub struct Timestamp(String);

impl From<DateTime<Utc>> for Timestamp {
    fn from(at: DateTime<Utc>) -> Self {
        let offset = FixedOffset::west_opt(4 * 3600).expect("four hours is under a day");
        Self(at.with_timezone(&offset).to_rfc3339_opts(SecondsFormat::Millis, false))
    }
}

impl Timestamp {
    /// As Orders and notifications write it.
    pub fn utc(at: DateTime<Utc>) -> Self {
        Self(at.to_rfc3339_opts(SecondsFormat::Millis, true))
    }
}

impl ToSchema for Timestamp {}

impl PartialSchema for Timestamp {
    fn schema() -> RefOr<Schema> {
        inline(json!({ "type": "string", "format": "date-time" }))
    }
}

/// What a request says that only its answers repeat. The core keeps it as a resource's details.
pub trait Details: Serialize + DeserializeOwned + Default {
    fn stored(&self) -> Map<String, Value> {
        json!(self).as_object().cloned().unwrap_or_default()
    }

    fn read(stored: &Map<String, Value>) -> Self {
        Self::deserialize(stored).unwrap_or_default()
    }
}
