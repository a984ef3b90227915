//! What the merchant says about a resource, and how it changes what it said.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use uuid::Uuid;

use crate::Refusal;
use crate::brazil::Document;

pub type Fields = serde_json::Map<String, Value>;

/// None of it decides how much money moves.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MerchantFields {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    pub customer: Option<Buyer>,
    /// The stored [`Customer`](crate::Customer) that it belongs to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub customer_id: Option<Uuid>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub webhook_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metadata: Option<Fields>,
    /// The fields that a provider's API only stores and shows again, such as a shipping address.
    #[serde(default, skip_serializing_if = "Fields::is_empty")]
    pub details: Fields,
}

/// Whoever pays, as one request describes them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Buyer {
    pub name: String,
    pub document: Document,
    pub email: Option<String>,
}

/// `None` leaves a field as it is, and `Some(None)` clears it. The two maps are JSON merge patches
/// (RFC 7396), in which a null removes a field.
#[derive(Clone, Debug, Default)]
pub struct MerchantChange {
    pub reference: Option<Option<String>>,
    pub description: Option<Option<String>>,
    pub customer_id: Option<Option<Uuid>>,
    /// The old metadata goes before the patch is applied.
    pub clears_metadata: bool,
    pub metadata: Fields,
    pub details: Fields,
}

impl MerchantFields {
    /// Without it, one small change after another could make a row of any size.
    pub const MAX_METADATA_KEYS: usize = 50;

    pub fn change(&mut self, change: &MerchantChange) -> Result<(), Refusal> {
        replace(&mut self.reference, &change.reference);
        replace(&mut self.description, &change.description);
        replace(&mut self.customer_id, &change.customer_id);
        merge(&mut self.details, &change.details);
        if change.clears_metadata {
            self.metadata = None;
        }
        if !change.metadata.is_empty() {
            let metadata = self.metadata.get_or_insert_default();
            merge(metadata, &change.metadata);
            if metadata.len() > Self::MAX_METADATA_KEYS {
                return Err(Refusal::TooMuchMetadata);
            }
        }
        Ok(())
    }
}

pub(crate) fn replace<T: Clone>(field: &mut T, change: &Option<T>) {
    if let Some(value) = change {
        field.clone_from(value);
    }
}

fn merge(fields: &mut Fields, patch: &Fields) {
    for (name, value) in patch {
        if value.is_null() {
            fields.remove(name);
        } else {
            json_patch::merge(fields.entry(name).or_insert(Value::Null), value);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn fields(value: Value) -> Fields {
        serde_json::from_value(value).unwrap()
    }

    #[test]
    fn a_change_merges_fields_and_a_null_removes_one() {
        let mut merchant = MerchantFields {
            description: Some("kept".into()),
            metadata: Some(fields(json!({ "a": "1", "b": "2" }))),
            details: fields(json!({ "address": { "city": "Recife", "zip": "1" } })),
            ..MerchantFields::default()
        };
        let change = MerchantChange {
            metadata: fields(json!({ "a": null, "c": "3" })),
            details: fields(json!({ "address": { "zip": null, "state": "PE" } })),
            ..MerchantChange::default()
        };
        merchant.change(&change).unwrap();
        assert_eq!(merchant.description.as_deref(), Some("kept"));
        assert_eq!(merchant.metadata, Some(fields(json!({ "b": "2", "c": "3" }))));
        assert_eq!(
            merchant.details,
            fields(json!({ "address": { "city": "Recife", "state": "PE" } }))
        );
    }

    #[test]
    fn changes_cannot_grow_metadata_past_its_limit() {
        let mut merchant = MerchantFields::default();
        let mut add = |number: usize| {
            let metadata = fields(json!({ number.to_string(): "x" }));
            merchant.change(&MerchantChange { metadata, ..MerchantChange::default() })
        };
        (0..MerchantFields::MAX_METADATA_KEYS).try_for_each(&mut add).unwrap();
        assert_eq!(add(MerchantFields::MAX_METADATA_KEYS), Err(Refusal::TooMuchMetadata));
    }
}
