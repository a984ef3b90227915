//! What a profile declares of its webhooks, for its OpenAPI document.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};
use umavez_domain::Kind;
use umavez_gateway::Notice;

use super::HttpProfile;

pub struct Webhooks {
    /// The schema of a body, given the types of event that it has and a reference to its resource's schema.
    pub envelope: fn(event_types: &[&str], data: Value) -> Value,
    /// Each with what it holds.
    pub headers: &'static [(&'static str, &'static str)],
    /// The schema of `data` for each kind of operation.
    pub schemas: &'static [(Kind, &'static str)],
}

impl Webhooks {
    pub const STANDARD_HEADERS: &'static [(&'static str, &'static str)] = &[
        ("webhook-id", "The event's id, the same on every attempt."),
        ("webhook-timestamp", "The attempt's real time, in Unix seconds."),
        ("webhook-signature", "`v1,` and the signature, as Standard Webhooks defines it."),
    ];

    /// The schema of [`standard_webhook_body`].
    pub fn standard_envelope(event_types: &[&str], data: Value) -> Value {
        Self::envelope("type", "timestamp", event_types, data)
    }

    /// The same with other names for the event's type and time.
    pub fn envelope(
        type_field: &str,
        time_field: &str,
        event_types: &[&str],
        data: Value,
    ) -> Value {
        json!({
            "type": "object",
            "required": ["id", type_field, time_field, "data"],
            "properties": {
                "id": { "type": "string", "format": "uuid", "description": "The same on every attempt." },
                type_field: { "type": "string", "enum": event_types },
                time_field: { "type": "string", "format": "date-time", "description": "When it happened, on the account's clock." },
                "data": data,
            },
        })
    }
}

impl HttpProfile {
    /// Each with the schema of its `data`.
    pub fn event_types(&self) -> BTreeMap<&'static str, &'static str> {
        let of_kind = |(kind, schema): &(Kind, &'static str)| {
            Vec::from_iter(self.profile.event_types(*kind).into_iter().map(|name| (name, *schema)))
        };
        self.webhooks.schemas.iter().flat_map(of_kind).collect()
    }
}

/// The envelope of the profiles that follow Standard Webhooks.
pub fn standard_webhook_body(
    notice: &Notice<'_>,
    data: impl Serialize,
) -> Box<serde_json::value::RawValue> {
    #[derive(Serialize)]
    struct Envelope<T> {
        id: uuid::Uuid,
        r#type: &'static str,
        timestamp: chrono::DateTime<chrono::Utc>,
        data: T,
    }
    let envelope =
        Envelope { id: notice.id, r#type: notice.event_type, timestamp: notice.at, data };
    serde_json::value::to_raw_value(&envelope).expect("wire types are plain data")
}
