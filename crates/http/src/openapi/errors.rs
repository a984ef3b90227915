//! The errors that an operation can answer with, and what each tells a client.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use umavez_gateway::{Cause, Failure, Route};
use umavez_idempotency::OnFailure;

use super::ApiDescription;
use crate::errors::problem_answer;
use crate::profile::Operation;

/// Adds the operation's error responses, and returns their causes.
pub fn add_responses(
    json: &mut Value,
    operation: &Operation,
    api: &ApiDescription<'_>,
) -> Vec<Cause> {
    let causes = causes(json, operation, api);
    let mut by_status = BTreeMap::<u16, Vec<Cause>>::new();
    for cause in &causes {
        by_status.entry((api.refusal)(*cause).status).or_default().push(*cause);
    }
    for (status, causes) in by_status {
        json["responses"][status.to_string()] = response(&causes, api);
    }
    causes
}

/// Adds the enum of the codes that `causes` have in this API, and an example of each.
pub fn add_components(components: &mut Value, causes: &[Cause], api: &ApiDescription<'_>) {
    let meanings = meanings(causes, api);
    components["schemas"]["ErrorCode"] = json!({
        "type": "string",
        "description": format!("Branch on this, not on the message.\n\n{}", bullets(&meanings)),
        "enum": Vec::from_iter(meanings.keys()),
    });
    for cause in causes {
        let failure = cause.because(meaning(*cause));
        components["examples"][(api.refusal)(*cause).code]["value"] = body(&failure, api);
    }
}

fn causes(json: &Value, operation: &Operation, api: &ApiDescription<'_>) -> Vec<Cause> {
    use Cause::*;
    let policy = operation.route().and_then(Route::policy);
    let has_query = json["parameters"]
        .as_array()
        .is_some_and(|all| all.iter().any(|each| each["in"] == "query"));
    let groups: [(bool, &[Cause]); 13] = [
        (true, &[Unauthenticated, Internal, Unavailable]),
        (true, operation.causes),
        (api.profile.is_some(), &[RateLimited]),
        (operation.method != "GET", &[AccountReset]),
        (operation.path.contains('{'), &[NotFound]),
        (has_query, &[Invalid]),
        (json.get("requestBody").is_some(), &[Invalid, SlowBody, BodyTooLarge, WrongContentType]),
        (policy.is_some(), &[KeyInvalid, KeyMismatch, KeyStoreUnavailable]),
        (policy.is_some() && json["responses"].get("202").is_none(), &[KeyInFlight]),
        (
            policy.is_some()
                && api.profile.is_some_and(|each| each.profile.rules().lost_result.is_some()),
            &[ResultLost],
        ),
        (policy.is_some_and(|policy| policy.required), &[KeyRequired]),
        (policy.is_some_and(|policy| policy.on_failure == OnFailure::Spend), &[KeySpent]),
        (operation.key_sources().len() > 1, &[KeysDiffer]),
    ];
    let applying = groups.into_iter().filter(|(applies, _)| *applies);
    applying.flat_map(|(_, causes)| causes).copied().collect()
}

fn response(causes: &[Cause], api: &ApiDescription<'_>) -> Value {
    let meanings = meanings(causes, api);
    let example = |code| (code, json!({ "$ref": format!("#/components/examples/{code}") }));
    let mut response = json!({
        "description": bullets(&meanings),
        "content": { api.error_media_type: {
            "schema": { "$ref": format!("#/components/schemas/{}", api.error_schema) },
            "examples": BTreeMap::from_iter(meanings.keys().map(example)),
        } },
    });
    let says_when = |cause: &Cause| (api.refusal)(*cause).retry_after_seconds.is_some();
    if causes.iter().any(says_when) {
        response["headers"]["Retry-After"] = json!({
            "description": "Seconds to wait before sending the same request again.",
            "required": causes.iter().all(says_when),
            "schema": { "type": "integer" },
        });
    }
    if causes.contains(&Cause::Unauthenticated) {
        response["headers"]["WWW-Authenticate"] = json!({
            "description": "The kind of credential that this API takes.",
            "required": true,
            "schema": { "type": "string" },
        });
    }
    response
}

fn body(failure: &Failure, api: &ApiDescription<'_>) -> Value {
    let answer =
        api.profile.map_or_else(|| problem_answer(failure), |each| each.profile.refuse(failure));
    json!(answer.body)
}

/// By code. Several causes may share one.
fn meanings(
    causes: &[Cause],
    api: &ApiDescription<'_>,
) -> BTreeMap<&'static str, Vec<&'static str>> {
    let mut meanings = BTreeMap::<_, Vec<_>>::new();
    for cause in Cause::ALL.iter().filter(|cause| causes.contains(cause)) {
        meanings.entry((api.refusal)(*cause).code).or_default().push(meaning(*cause));
    }
    meanings
}

fn bullets(meanings: &BTreeMap<&str, Vec<&str>>) -> String {
    let lines = meanings.iter().map(|(code, all)| format!("- `{code}`: {}.", all.join("; or ")));
    Vec::from_iter(lines).join("\n")
}

fn meaning(cause: Cause) -> &'static str {
    match cause {
        Cause::Unauthenticated => "the credential is missing or wrong",
        Cause::NotFound => "this account has no such resource",
        Cause::WrongMethod => "the route does not take this method",
        Cause::SlowBody => "the body did not arrive in time",
        Cause::BodyTooLarge => "the body is over the size limit",
        Cause::WrongContentType => "the body is compressed, or has the wrong Content-Type",
        Cause::Invalid => "a field is missing or malformed, and the message names it",
        Cause::Conflict => "the present state does not allow this",
        Cause::KeyRequired => "the request has no idempotency key",
        Cause::KeyInvalid => "the idempotency key has the wrong form",
        Cause::KeysDiffer => "the header and the body carry different keys",
        Cause::KeyInFlight => {
            "a request with this key is still running, so retry with the same key"
        }
        Cause::KeyMismatch => "this key was used with another payload",
        Cause::KeySpent => "the request with this key failed, so another attempt needs a new key",
        Cause::ResultLost => {
            "the request with this key succeeded, but its resource cannot be found"
        }
        Cause::KeyStoreUnavailable => "the key could not be recorded, so retry with the same key",
        Cause::Declined => "every payment was declined",
        Cause::InsufficientBalance => "the balance does not cover it",
        Cause::ExceedsCharge => "the payments exceed what is neither paid nor awaited",
        Cause::InvalidState => "the resource's status does not allow this",
        Cause::RefundExceedsPayment => "it is more than is left to refund",
        Cause::RefundWindowClosed => "the Pix was paid more than 90 days ago",
        Cause::SplitExceedsNet => "the split is more than the net amount",
        Cause::ThreeDsSessionUsed => "the 3DS session has already served an attempt",
        Cause::ThreeDsSessionMismatch => "the 3DS session is for another card token or amount",
        Cause::AccountReset => "the account was reset or deleted while the request ran",
        Cause::RateLimited => "too many requests, so wait and send it again",
        Cause::Unavailable => "the gateway is too busy, or cannot reach its database",
        Cause::Internal => "the gateway failed",
    }
}
