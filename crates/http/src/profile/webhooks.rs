//! What a profile declares of its webhooks, for its OpenAPI document.

use std::collections::BTreeMap;

use serde::Serialize;
use umavez_domain::{Kind, Status};
use umavez_gateway::Notice;

use super::HttpProfile;

pub struct Webhooks {
    /// The envelope's names for the event's type and time.
    pub type_field: &'static str,
    pub time_field: &'static str,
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
}

impl HttpProfile {
    /// Each with the schema of its `data`.
    pub fn event_types(&self) -> BTreeMap<&'static str, &'static str> {
        let of_kind = |(kind, schema): &(Kind, &'static str)| {
            Status::ALL.map(|status| Some((self.profile.event_type(*kind, status)?, *schema)))
        };
        self.webhooks.schemas.iter().flat_map(of_kind).flatten().collect()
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
