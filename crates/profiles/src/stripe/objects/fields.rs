//! The types of fields that are always present, though often null.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use umavez_domain::{Amount, Fields, Kind, MerchantFields};
use uuid::Uuid;

use crate::stripe::ids;

macro_rules! shown {
    ($name:ident($inner:ty), $schema:tt) => {
        #[derive(Clone, Default, Serialize)]
        pub struct $name(pub $inner);

        impl utoipa::ToSchema for $name {}

        impl utoipa::PartialSchema for $name {
            fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
                umavez_http::wire::inline(json!($schema))
            }
        }
    };
}

shown!(Null(()), { "type": ["string", "null"], "description": "Always null." });
shown!(Text(Option<String>), { "type": ["string", "null"] });
shown!(Time(Option<i64>), { "type": ["integer", "null"], "description": "In Unix seconds." });
shown!(Names(Option<Vec<String>>), { "type": ["array", "null"], "items": { "type": "string" } });
shown!(Metadata(Fields), { "type": "object", "additionalProperties": { "type": "string" } });
shown!(Part(Value), { "type": ["object", "null"], "description": "With the fields of Stripe's reference." });
shown!(Link(Option<String>), {
    "oneOf": [{ "type": "string" }, { "type": "object" }, { "type": "null" }],
    "description": "An id, or the whole object if `expand` names it.",
});

impl Link {
    pub fn to(kind: Kind, id: impl Into<Option<Uuid>>) -> Self {
        Self(id.into().map(|id| ids::spell(kind, id)))
    }

    pub fn to_balance_transaction(source_id: Uuid, exists: bool) -> Self {
        Self(exists.then(|| format!("{}{}", ids::BALANCE_TRANSACTION, source_id.simple())))
    }
}

impl Metadata {
    pub fn of(merchant: &MerchantFields) -> Self {
        Self(merchant.metadata.clone().unwrap_or_default())
    }
}

impl Part {
    pub fn of(value: impl Serialize) -> Self {
        Self(json!(value))
    }

    pub fn empty() -> Self {
        Self(json!({}))
    }
}

/// What a request said of a resource under this name.
pub fn detail<T: DeserializeOwned>(merchant: &MerchantFields, name: &str) -> Option<T> {
    T::deserialize(merchant.details.get(name)?).ok()
}

pub fn currency(amount: Amount) -> String {
    amount.currency().as_str().to_lowercase()
}
