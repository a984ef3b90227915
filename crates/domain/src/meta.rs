//! What every resource has in common.

use chrono::{DateTime, Utc};
use uuid::Uuid;

use crate::MerchantFields;

/// Only its `merchant` fields can change after it is made.
#[derive(Clone, Debug, PartialEq)]
pub struct ResourceMeta {
    pub id: Uuid,
    /// The profile that made it, and the only one that can see it.
    pub profile: String,
    /// The request that made it.
    pub request_id: Uuid,
    pub merchant: MerchantFields,
    pub created_at: DateTime<Utc>,
}

impl ResourceMeta {
    /// It has none of the merchant's fields.
    pub fn new(id: Uuid, profile: String, request_id: Uuid, created_at: DateTime<Utc>) -> Self {
        Self { id, profile, request_id, merchant: MerchantFields::default(), created_at }
    }

    /// A child belongs to the same order as its parent, so its events go to the same URL.
    pub fn child(&self, id: Uuid, request_id: Uuid, now: DateTime<Utc>) -> Self {
        Self { id, request_id, created_at: now, ..self.clone() }
    }

    #[cfg(test)]
    pub(crate) fn example() -> Self {
        Self {
            id: Uuid::new_v4(),
            profile: "example".into(),
            request_id: Uuid::nil(),
            merchant: MerchantFields::default(),
            created_at: "2027-01-04T12:00:00Z".parse().unwrap(),
        }
    }
}
