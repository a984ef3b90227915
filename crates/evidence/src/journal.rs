//! What the journal keeps of each request.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use umavez_domain::Standing;
use uuid::Uuid;

use crate::{Decision, FaultKind, Purchase, Search, Told};

/// One authenticated request to a profile. It is stored as JSON, so a new field needs a default.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct JournalEntry {
    pub id: Uuid,
    /// Arrival, on the account's clock.
    pub at: DateTime<Utc>,
    pub received_at: DateTime<Utc>,
    pub answered_at: Option<DateTime<Utc>>,
    pub profile: String,
    pub method: String,
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    /// The path as the OpenAPI document writes it, with the profile's prefix.
    pub route: Option<String>,
    pub moves_money: bool,
    pub takes_key: bool,
    pub key: Option<String>,
    /// Set when the key was honoured.
    pub key_space: Option<String>,
    /// How long the key is kept once its request has finished. `None` is for ever.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key_retention_seconds: Option<u32>,
    /// Where the route reads its key, when the request put it somewhere else.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key_place: Option<String>,
    /// How the SDK that sent it is given a key of the caller's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key_advice: Option<String>,
    pub fingerprint: Option<String>,
    pub decision: Decision,
    pub rule: String,
    pub explanation: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub differences: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ignored_fields: Vec<String>,
    /// The request that first used the key, when this one met its record.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_request_id: Option<Uuid>,
    /// What the gateway answered, whether or not a fault then kept it from the client.
    pub status: Option<u16>,
    /// What that answer means. It is set together with the status.
    pub told: Option<Told>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_code: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_after_seconds: Option<u32>,
    pub delivered: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<FaultKind>,
    /// For a claimed create, also the id that the operation will have if it ever commits.
    pub operation_id: Option<Uuid>,
    /// The resource that it set out to read or change, which is known even if it never ran.
    #[serde(rename = "target", skip_serializing_if = "Option::is_none")]
    pub target_id: Option<Uuid>,
    /// The route saves the key as the reference, so the identity may be no more than a random key.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub named_by_key: bool,
    pub purchase: Option<Purchase>,
    /// The merchant's name for the order, in a request that was refused before it could have a purchase.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refused_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub search: Option<Search>,
    /// The operations in the answer, as they stood in it.
    pub shown: Vec<(Uuid, Standing)>,
}

impl JournalEntry {
    /// The order that it pays for or looks up.
    pub fn order_name(&self) -> Option<&str> {
        let identity = self.purchase.as_ref().and_then(|purchase| purchase.identity.as_deref());
        identity.or(self.refused_name.as_deref()).or_else(|| self.search.as_ref()?.name.as_deref())
    }

    /// Whether it succeeded, and names the operation that it made, replayed or read.
    pub fn leads_to_operation(&self) -> bool {
        self.operation_id.is_some() && self.status.is_some_and(|status| status < 300)
    }
}

/// What was sent each way, without card data.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Bodies {
    /// Only those that the profiles read, and never the credentials.
    pub request_headers: Vec<(String, String)>,
    pub request: Option<Value>,
    pub request_bytes: usize,
    /// Less its images.
    pub response: Option<Box<RawValue>>,
    pub response_bytes: usize,
}
