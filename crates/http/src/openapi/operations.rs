//! Completes an operation with its idempotency key and its headers.

use serde_json::{Value, json};
use umavez_gateway::KeyUse;
use umavez_idempotency::{OnFailure, Policy, Replay};

use crate::access_log::REQUEST_ID_HEADER;
use crate::profile::{Endpoint, KEY_HEADER, Operation, key_schema};

pub fn complete(json: &mut Value, operation: &Operation) {
    for response in
        json["responses"].as_object_mut().into_iter().flat_map(|responses| responses.values_mut())
    {
        response["headers"][REQUEST_ID_HEADER] =
            json!({ "$ref": format!("#/components/headers/{REQUEST_ID_HEADER}") });
    }
    if let Some(endpoint) = operation.endpoint {
        describe_key(json, endpoint);
    }
}

pub fn add_components(components: &mut Value) {
    components["headers"][REQUEST_ID_HEADER] = json!({
        "description": "The request's id in the journal and the log.",
        "required": true,
        "schema": { "type": "string", "format": "uuid" },
    });
}

fn describe_key(json: &mut Value, endpoint: &Endpoint) {
    let note = match endpoint.route.keys {
        KeyUse::Ignored => "This route ignores idempotency keys.".into(),
        KeyUse::Honoured(policy) => summary(&policy, endpoint),
    };
    let description =
        json["description"].as_str().map_or(String::new(), |own| format!("{own}\n\n"));
    json["description"] = format!("{description}{note} ({})", endpoint.route.rule).into();

    let Some(policy) = endpoint.route.policy().filter(|_| endpoint.key_in_header) else { return };
    let header = json!({
        "name": KEY_HEADER,
        "in": "header",
        "required": policy.required && endpoint.key_field.is_none(),
        "description": format!(
            "Names this attempt ({}). Send the same key with every retry.{}",
            policy.format,
            endpoint.key_field.map(|field| format!(" If `{field}` is also given, they must be equal.")).unwrap_or_default(),
        ),
        "schema": key_schema(policy.format),
    });
    match json["parameters"].as_array_mut() {
        Some(parameters) => parameters.push(header),
        None => json["parameters"] = json!([header]),
    }
}

fn summary(policy: &Policy, endpoint: &Endpoint) -> String {
    let places = [endpoint.key_in_header.then_some(KEY_HEADER), endpoint.key_field];
    format!(
        "The idempotency key is {}, in `{}` ({}). It {}. A replay shows {}, and a failure {}.",
        if policy.required { "required" } else { "optional" },
        Vec::from_iter(places.into_iter().flatten()).join("` or `"),
        policy.format,
        policy.retention.map_or("never expires".into(), |kept| format!(
            "is kept for {} hours",
            kept.num_hours()
        )),
        if policy.replay == Replay::Snapshot { "the first response" } else { "the present state" },
        if policy.on_failure == OnFailure::Spend {
            "spends the key"
        } else {
            "leaves the key free"
        },
    )
}
