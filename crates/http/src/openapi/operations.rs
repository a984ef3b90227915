//! Completes an operation with its idempotency key, its errors and its headers.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use umavez_gateway::{Cause, KeyUse};
use umavez_idempotency::{KeyFormat, OnFailure, Policy, Replay};

use super::{Face, Operation};
use crate::access_log::REQUEST_ID_HEADER;
use crate::errors::Refusal;
use crate::profile::{Endpoint, KEY_HEADER};

/// Returns the error codes that it can answer with.
pub fn complete(
    json: &mut Value,
    operation: &Operation,
    face: &Face<'_>,
) -> BTreeSet<&'static str> {
    let mut refusals = BTreeMap::<u16, Vec<Refusal>>::new();
    for refusal in causes(json, operation, face).into_iter().map(face.refusal) {
        refusals.entry(refusal.status).or_default().push(refusal);
    }
    for (status, refusals) in &refusals {
        json["responses"][status.to_string()] = error_response(refusals, face);
    }
    for response in
        json["responses"].as_object_mut().into_iter().flat_map(|responses| responses.values_mut())
    {
        response["headers"][REQUEST_ID_HEADER] = json!({
            "description": "The request's id in the journal and the log.",
            "required": true,
            "schema": { "type": "string", "format": "uuid" },
        });
    }
    if let Some(endpoint) = operation.endpoint {
        describe_key(json, endpoint);
    }
    refusals.values().flatten().map(|refusal| refusal.code).collect()
}

fn causes(json: &Value, operation: &Operation, face: &Face<'_>) -> Vec<Cause> {
    use Cause::*;
    let policy = operation.endpoint.and_then(|endpoint| endpoint.route.policy());
    let both_places = operation
        .endpoint
        .is_some_and(|endpoint| endpoint.key_in_header && endpoint.key_field.is_some());
    let has_query = json["parameters"]
        .as_array()
        .is_some_and(|all| all.iter().any(|each| each["in"] == "query"));
    let groups: [(bool, &[Cause]); 11] = [
        (true, &[Unauthenticated, Internal, Unavailable]),
        (true, operation.causes),
        (face.dialect.is_some(), &[RateLimited]),
        (operation.method != "GET", &[AccountReset]),
        (operation.path.contains('{'), &[NotFound]),
        (has_query, &[Invalid]),
        (json.get("requestBody").is_some(), &[Invalid, SlowBody, BodyTooLarge, WrongContentType]),
        (
            policy.is_some(),
            &[KeyInvalid, KeyInFlight, KeyMismatch, ResultLost, KeyStoreUnavailable],
        ),
        (policy.is_some_and(|policy| policy.required), &[KeyRequired]),
        (policy.is_some_and(|policy| policy.on_failure == OnFailure::Spend), &[KeySpent]),
        (both_places, &[KeysDiffer]),
    ];
    groups
        .into_iter()
        .filter(|(applies, _)| *applies)
        .flat_map(|(_, causes)| causes)
        .copied()
        .collect()
}

fn error_response(refusals: &[Refusal], face: &Face<'_>) -> Value {
    let codes = BTreeSet::from_iter(refusals.iter().map(|refusal| format!("`{}`", refusal.code)));
    let mut response = json!({
        "description": Vec::from_iter(codes).join(", "),
        "content": { face.error_media_type: { "schema": { "$ref": format!("#/components/schemas/{}", face.error_schema) } } },
    });
    let says_when = |refusal: &Refusal| refusal.retry_after_seconds.is_some();
    if refusals.iter().any(says_when) {
        response["headers"]["Retry-After"] = json!({
            "description": "Seconds to wait before sending the same request again.",
            "required": refusals.iter().all(says_when),
            "schema": { "type": "integer" },
        });
    }
    response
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
        "description": format!("Names this attempt: {}. Send the same key with every retry.", policy.format),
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
        "The idempotency key is {}, in `{}`: {}. It {}. A replay shows {}, and a failure {}.",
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

pub fn key_schema(format: KeyFormat) -> Value {
    let mut schema = match format {
        KeyFormat::Uuid => json!({ "type": "string", "format": "uuid" }),
        KeyFormat::Text { min, max } => {
            json!({ "type": "string", "minLength": min, "maxLength": max })
        }
        KeyFormat::Token { max, punctuation } => {
            json!({ "type": "string", "minLength": 1, "maxLength": max, "pattern": format!("^[A-Za-z0-9{punctuation}]+$") })
        }
    };
    schema["description"] = format!("The idempotency key: {format}.").into();
    schema
}
