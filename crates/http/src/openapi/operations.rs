//! Completes an operation with its idempotency key and its headers.

use serde_json::{Value, json};
use umavez_gateway::{Cause, KeySource, KeyUse};
use umavez_idempotency::{OnFailure, Policy, Replay};

use super::ApiDescription;
use crate::access_log::REQUEST_ID_HEADER;
use crate::profile::{Endpoint, Operation, key_schema};

pub fn complete(json: &mut Value, operation: &Operation, api: &ApiDescription<'_>) {
    if let Some(content) = json.pointer_mut("/requestBody/content").and_then(Value::as_object_mut) {
        let media = std::mem::take(content).into_values();
        content.extend(media.map(|media| (api.body_format.media_type().into(), media)));
    }
    for response in
        json["responses"].as_object_mut().into_iter().flat_map(|responses| responses.values_mut())
    {
        response["headers"][REQUEST_ID_HEADER] =
            json!({ "$ref": format!("#/components/headers/{REQUEST_ID_HEADER}") });
    }
    if let Some(name) = operation.api_key_parameter {
        let description = "The account's API key, in place of its header.";
        let schema = json!({ "type": "string" });
        add_parameter(
            json,
            json!({ "name": name, "in": "query", "description": description, "schema": schema }),
        );
    }
    if let Some(endpoint) = operation.endpoint {
        describe_key(json, endpoint, api);
    }
}

pub fn add_components(components: &mut Value) {
    components["headers"][REQUEST_ID_HEADER] = json!({
        "description": "The request's id in the journal and the log.",
        "required": true,
        "schema": { "type": "string", "format": "uuid" },
    });
}

fn describe_key(json: &mut Value, endpoint: &Endpoint, api: &ApiDescription<'_>) {
    let note = match endpoint.route.keys {
        KeyUse::Ignored => "This route ignores idempotency keys.".into(),
        KeyUse::Honoured(policy) => summary(&policy, endpoint, api),
    };
    let description =
        json["description"].as_str().map_or(String::new(), |own| format!("{own}\n\n"));
    json["description"] = format!("{description}{note} ({})", endpoint.route.rule).into();

    let (Some(policy), sources) = (endpoint.route.policy(), endpoint.route.key_sources) else {
        return;
    };
    for source in sources {
        let KeySource::Header(name) = source else { continue };
        let others = sources.iter().filter(|other| *other != source);
        let others = others
            .map(|other| format!(" If `{}` is also given, they must be equal.", other.name()));
        let header = json!({
            "name": name,
            "in": "header",
            "required": policy.required && sources.len() == 1,
            "description": format!(
                "Names this attempt ({}). Send the same key with every retry.{}",
                policy.format,
                String::from_iter(others),
            ),
            "schema": key_schema(policy.format),
        });
        add_parameter(json, header);
    }
}

fn add_parameter(json: &mut Value, parameter: Value) {
    match json["parameters"].as_array_mut() {
        Some(parameters) => parameters.push(parameter),
        None => json["parameters"] = json!([parameter]),
    }
}

fn summary(policy: &Policy, endpoint: &Endpoint, api: &ApiDescription<'_>) -> String {
    let replays = |cause: &Cause| {
        api.profile.is_some_and(|api| api.profile.replays_failure(&endpoint.route, *cause))
    };
    let failure = match policy.on_failure {
        _ if endpoint.causes.iter().chain(&[Cause::Internal]).any(replays) => {
            "is replayed too, if the request had begun to run"
        }
        OnFailure::Spend => "spends the key",
        OnFailure::Free => "leaves the key free",
    };
    let places = endpoint.route.key_sources.iter().map(|source| source.name());
    format!(
        "The idempotency key is {}, in `{}` ({}). It {}. A replay shows {}, and a failure {}.",
        if policy.required { "required" } else { "optional" },
        Vec::from_iter(places).join("` or `"),
        policy.format,
        policy.retention.map_or("never expires".into(), |kept| format!(
            "is kept for {} hours",
            kept.num_hours()
        )),
        if policy.replay == Replay::Snapshot { "the first response" } else { "the present state" },
        failure,
    )
}
