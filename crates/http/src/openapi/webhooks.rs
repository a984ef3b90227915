//! The `webhooks` part of a profile's document, from the event types that the profile really sends.

use serde_json::{Map, Value, json};

use crate::profile::{HttpProfile, Webhooks};

pub fn describe(document: &mut Value, profile: &HttpProfile) {
    let Webhooks { envelope, headers, .. } = profile.webhooks;
    let events = profile.event_types();
    let parameters = Vec::from_iter(headers.iter().map(|(name, description)| {
        json!({ "name": name, "in": "header", "required": true, "description": description, "schema": { "type": "string" } })
    }));
    let acknowledgement = match profile.profile.acknowledgements().into_inner() {
        (200, 299) => "Any 2xx".into(),
        (first, last) => format!("A status from {first} to {last}"),
    };
    let mut webhooks = Map::new();
    for (event_type, data) in &events {
        let siblings = events.iter().filter(|(_, other)| *other == data).map(|(name, _)| *name);
        let resource = json!({ "$ref": format!("#/components/schemas/{data}") });
        let mut body = envelope(&Vec::from_iter(siblings), resource);
        body["description"] =
            format!("A webhook's body, with the {data} as it was at the event.").into();
        document["components"]["schemas"][format!("{data}Event")] = body;
        let schema = json!({ "$ref": format!("#/components/schemas/{data}Event") });
        let post = json!({
            "operationId": format!("on_{}", event_type.replace('.', "_")),
            "summary": event_type,
            "description": "Sent to the operation's URL, or else the account's, at least once and in no promised order. A failed attempt is repeated with the same id and body.",
            "security": [],
            // No client calls a webhook, and the code that openapi-generator would write to do so does not compile.
            "x-internal": true,
            "parameters": parameters,
            "requestBody": { "required": true, "content": { "application/json": { "schema": schema } } },
            "responses": { "200": { "description": format!("{acknowledgement} within 15 seconds acknowledges the event. A 410 disables the URL, and `Retry-After` on another failure delays the next attempt.") } },
        });
        webhooks.insert((*event_type).into(), json!({ "post": post }));
    }
    document["webhooks"] = webhooks.into();
}
