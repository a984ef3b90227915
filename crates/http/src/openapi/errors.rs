//! The errors that an operation can answer with, and what each tells a client.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use strum::VariantArray;
use umavez_gateway::{Answer, Cause, Route};
use umavez_idempotency::OnFailure;

use super::ApiDescription;
use crate::errors::problem_answer;
use crate::profile::Operation;

/// One way in which an operation fails, as the API itself renders it.
pub struct DocumentedError {
    cause: Cause,
    answer: Answer,
    code: String,
    /// The name of its example. One code may have a body in each of an API's error schemas.
    example: String,
}

/// Adds the operation's error responses, but for a status that its handler declares itself.
pub fn add_responses(
    json: &mut Value,
    operation: &Operation,
    api: &ApiDescription<'_>,
) -> Vec<DocumentedError> {
    let causes = causes(json, operation, api);
    let errors = Vec::from_iter(causes.into_iter().map(|cause| render(cause, operation, api)));
    let mut by_status = BTreeMap::<u16, Vec<&DocumentedError>>::new();
    for error in &errors {
        by_status.entry(error.answer.status).or_default().push(error);
    }
    let schema = operation.error_schema.unwrap_or(api.error_schema);
    for (status, errors) in by_status {
        let declared = &mut json["responses"][status.to_string()];
        if declared.is_null() {
            *declared = response(&errors, schema, api);
        }
    }
    errors
}

/// Adds the enum of the errors' codes, and an example of each.
pub fn add_components(components: &mut Value, errors: &[DocumentedError]) {
    let meanings = meanings(&Vec::from_iter(errors));
    components["schemas"]["ErrorCode"] = json!({
        "type": "string",
        "description": format!("Branch on this, not on the message.\n\n{}", bullets(&meanings)),
        "enum": Vec::from_iter(meanings.keys()),
    });
    for error in errors {
        components["examples"][&error.example]["value"] = json!(error.answer.body);
    }
}

fn render(cause: Cause, operation: &Operation, api: &ApiDescription<'_>) -> DocumentedError {
    let failure = cause.because(meaning(cause));
    let answer = match api.profile {
        Some(api) => api.profile.refuse_at(&format!("{}{}", api.prefix, operation.path), &failure),
        None => problem_answer(&failure),
    };
    let code = answer.error_code.as_deref().expect("an error has a code").to_owned();
    let example = operation.error_schema.map_or(code.clone(), |schema| format!("{schema}.{code}"));
    DocumentedError { cause, answer, code, example }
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

fn response(errors: &[&DocumentedError], schema: &str, api: &ApiDescription<'_>) -> Value {
    let examples = errors.iter().map(|DocumentedError { code, example, .. }| {
        (code, json!({ "$ref": format!("#/components/examples/{example}") }))
    });
    let mut response = json!({
        "description": bullets(&meanings(errors)),
        "content": { api.error_media_type: {
            "schema": { "$ref": format!("#/components/schemas/{schema}") },
            "examples": BTreeMap::from_iter(examples),
        } },
    });
    let says_when = |error: &&DocumentedError| error.answer.retry_after_seconds.is_some();
    if errors.iter().any(says_when) {
        response["headers"]["Retry-After"] = json!({
            "description": "Seconds to wait before sending the same request again.",
            "required": errors.iter().all(says_when),
            "schema": { "type": "integer" },
        });
    }
    if errors.iter().any(|error| error.cause == Cause::Unauthenticated) {
        response["headers"]["WWW-Authenticate"] = json!({
            "description": "The kind of credential that this API takes.",
            "required": true,
            "schema": { "type": "string" },
        });
    }
    response
}

/// By code. Several causes may share one.
fn meanings<'a>(errors: &[&'a DocumentedError]) -> BTreeMap<&'a str, Vec<&'static str>> {
    let mut meanings = BTreeMap::<_, Vec<_>>::new();
    for &cause in Cause::VARIANTS {
        let codes = errors.iter().filter(|error| error.cause == cause).map(|error| &*error.code);
        for code in BTreeSet::from_iter(codes) {
            meanings.entry(code).or_default().push(meaning(cause));
        }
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
