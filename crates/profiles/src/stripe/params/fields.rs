//! The fields that several forms have. In a form, an empty value clears its field.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};
use umavez_domain::{Amount, Fields, Kind, MerchantChange, MerchantFields};
use umavez_gateway::Failure;
use umavez_http::input::{ROLE, Role};
use umavez_http::wire::{field, text_field};
use utoipa::ToSchema;
use uuid::Uuid;
use validator::ValidateEmail;

use super::has_word;
use crate::stripe::ids;

const TWO_DECIMAL_CURRENCIES: &str = "\
    aed afn all amd ang aoa ars aud awg azn bam bbd bdt bgn bmd bnd bob brl bsd bwp byn bzd cad cdf chf cny cop crc \
    cve czk dkk dop dzd egp etb eur fjd fkp gbp gel gip gmd gtq gyd hkd hnl htg huf idr ils inr isk jmd kes kgs khr \
    kyd kzt lak lbp lkr lrd lsl mad mdl mkd mmk mnt mop mur mvr mwk mxn myr mzn nad ngn nio nok npr nzd pab pen pgk \
    php pkr pln qar ron rsd rub sar sbd scr sek sgd shp sle sos srd std szl thb tjs top try ttd twd tzs uah usd uyu \
    uzs wst xcd xcg yer zar zmw";
const OTHER_CURRENCIES: &str =
    "bhd bif clp djf gnf jod jpy kmf krw kwd mga omr pyg rwf tnd ugx vnd vuv xaf xof xpf";

/// The metadata that is taken for the merchant's name for an order, since Stripe has no field for it.
pub const REFERENCE_KEYS: [&str; 6] =
    ["order_id", "orderId", "order_number", "order", "reference", "external_reference"];
const MAX_REFERENCE_CHARACTERS: usize = 200;

/// Declares a field that is one of a few words, and is stored as it was sent.
macro_rules! choice {
    ($name:ident, $choices:expr) => {
        umavez_http::wire::field!($name(String), { "type": "string", "enum": $choices }, |json| {
            let choice = json.as_str().filter(|text| $choices.contains(text));
            choice.map(Into::into).ok_or_else(|| {
                format!("must be one of {}", $choices.join(", ").trim_end_matches(", "))
            })
        });

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                Some(&self.0).filter(|text| !text.is_empty()).serialize(serializer)
            }
        }
    };
}
pub(super) use choice;

text_field!(Line(String), max = 1000, {});

text_field!(
    Email(String),
    max = 512,
    {},
    parse = |text| {
        let email = Some(text.trim()).filter(|text| text.is_empty() || text.validate_email());
        email.map(Into::into).ok_or_else(|| "must be an e-mail address".into())
    }
);

// Stripe refuses `1999.0`, which is what a float looks like in a form.
field!(
    Cents(i64),
    { "type": "integer", "format": "int64", "minimum": 1, "maximum": Amount::MAX_CENTS, "description": "In cents.", ROLE: Role::Amount },
    |json| {
        let cents = json.as_i64().filter(|cents| (1..=Amount::MAX_CENTS).contains(cents));
        cents.ok_or_else(|| "must be a positive whole number of cents, with at most 8 digits".into())
    }
);

field!(
    Currency(umavez_domain::Currency),
    { "type": "string", "pattern": "^[A-Za-z]{3}$", "examples": ["usd"], "description": "Any that has two decimals." },
    |json| match json.as_str().unwrap_or_default().to_lowercase() {
        code if has_word(TWO_DECIMAL_CURRENCIES, &code) => code.parse().map_err(|error| format!("{error}")),
        code if has_word(OTHER_CURRENCIES, &code) => {
            Err("must have two decimals: Umavez does not implement other currencies".into())
        }
        _ => Err("must be a currency that Stripe supports, such as usd".into()),
    }
);

field!(
    Metadata(Option<Fields>),
    {
        "type": "object", "additionalProperties": { "type": "string", "maxLength": 500 }, "maxProperties": MerchantFields::MAX_METADATA_KEYS,
        "description": "Keys of up to 40 characters. An empty value removes its key, and an empty `metadata` removes all.",
    },
    |json| {
        let entry = |(key, value): (&String, &Value)| {
            let text = value.as_str().filter(|text| text.chars().count() <= 500 && key.chars().count() <= 40)?;
            Some((key.clone(), json!(Some(text).filter(|text| !text.is_empty()))))
        };
        let entries = json.as_object().filter(|entries| entries.len() <= MerchantFields::MAX_METADATA_KEYS);
        match entries.and_then(|entries| entries.iter().map(entry).collect()) {
            None if json != "" => {
                Err("must have at most 50 keys of up to 40 characters, each with a text of up to 500".into())
            }
            patch => Ok(patch),
        }
    }
);

/// A postal address.
#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Address {
    city: Option<Line>,
    country: Option<Line>,
    pub line1: Option<Line>,
    line2: Option<Line>,
    pub postal_code: Option<Line>,
    state: Option<Line>,
}

/// Where goods are sent. It replaces the one before whole.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Shipping {
    #[serde(default)]
    address: Address,
    carrier: Option<Line>,
    name: Option<Line>,
    phone: Option<Line>,
    tracking_number: Option<Line>,
}

/// An object, or the empty value that clears it.
#[derive(Serialize)]
pub struct Clearable<T>(pub Option<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Clearable<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ClearableVisitor(PhantomData))
    }
}

struct ClearableVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for ClearableVisitor<T> {
    type Value = Clearable<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        text.is_empty().then_some(Clearable(None)).ok_or_else(|| E::custom("must be an object"))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map)).map(|value| Clearable(Some(value)))
    }
}

impl Line {
    pub fn filled(self) -> Option<String> {
        Some(self.0).filter(|text| !text.is_empty())
    }

    pub fn id(self, kind: Kind, param: &str) -> Result<Option<Uuid>, Failure> {
        self.filled().map(|text| ids::parse(kind, &text, Some(param))).transpose()
    }
}

impl Serialize for Line {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Some(&self.0).filter(|text| !text.is_empty()).serialize(serializer)
    }
}

impl From<Email> for Line {
    fn from(email: Email) -> Self {
        Self(email.0)
    }
}

/// Builds the change to what a resource only stores and shows.
#[derive(Default)]
pub struct Change(pub MerchantChange);

impl Change {
    pub fn of(metadata: Option<Metadata>) -> Self {
        let (clears_metadata, metadata) = match metadata {
            Some(Metadata(patch)) => (patch.is_none(), patch.unwrap_or_default()),
            None => (false, Fields::new()),
        };
        Self(MerchantChange { clears_metadata, metadata, ..MerchantChange::default() })
    }

    pub fn with_reference(mut self) -> Self {
        let reference = REFERENCE_KEYS.iter().find_map(|key| self.0.metadata.get(*key));
        self.0.reference = reference.map(|value| {
            value
                .as_str()
                .filter(|text| text.chars().count() <= MAX_REFERENCE_CHARACTERS)
                .map(Into::into)
        });
        self
    }

    pub fn set(&mut self, name: &str, value: Option<impl Serialize>) {
        self.0.details.extend(value.map(|value| (name.into(), json!(value))));
    }

    /// The order of a new resource.
    pub fn into_fields(self) -> Result<MerchantFields, Failure> {
        let mut merchant = MerchantFields::default();
        merchant.change(&self.0)?;
        Ok(merchant)
    }
}
