//! The journal.

use axum::Json;
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use umavez_gateway::{Decision, FaultKind, JournalFilter, Journalled};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;
use uuid::Uuid;

use super::Control;
use super::extract::{Owner, PageQuery, Params, list};
use crate::errors::Error;
use crate::wire::{Id, Text};

pub fn add_routes(api: Control) -> Control {
    api.route(routes!(list_requests), &[])
}

/// List requests
///
/// The journal, newest first: every authenticated request to a profile, with what was decided and
/// why. It keeps an account's newest 100,000, and no card data.
#[utoipa::path(
    get, path = "/requests", tag = "journal", params(PageQuery, RequestFilter),
    responses((status = 200, body = JournalPage, description = "A page of the journal."))
)]
async fn list_requests(
    Owner(gateway, account): Owner,
    Params(page): Params<PageQuery>,
    Params(RequestFilter { key, operation_id }): Params<RequestFilter>,
) -> Result<Json<JournalPage>, Error> {
    let filter = JournalFilter {
        key: key.as_ref().map(|field| field.0.as_str()),
        operation_id: operation_id.map(|id| id.0),
    };
    Ok(JournalPage::of(gateway.journal(&account, &filter, page.into()).await?))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct RequestFilter {
    /// The idempotency key, as the journal shows it.
    #[param(inline)]
    key: Option<Text>,
    /// The operation that the requests made, replayed or read.
    #[param(inline)]
    operation_id: Option<Id>,
}

/// One request to a profile, with what was decided and why.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct JournalEntry {
    /// The response's `Umavez-Request-Id`.
    id: Uuid,
    /// Arrival, on the account's clock.
    at: DateTime<Utc>,
    real_at: DateTime<Utc>,
    profile: String,
    method: String,
    path: String,
    #[schema(required)]
    query: Option<String>,
    /// The matched route, with its parameters in braces.
    #[schema(required)]
    route: Option<String>,
    moves_money: bool,
    #[schema(required)]
    key: Option<String>,
    decision: Decision,
    /// The id of the rule behind the decision.
    rule: String,
    explanation: String,
    /// On a mismatch, the paths that changed.
    differences: Vec<String>,
    /// The paths of unknown fields.
    ignored_fields: Vec<String>,
    /// The request that first used the key, when this one met its record.
    #[schema(required)]
    first_request_id: Option<Uuid>,
    /// What the gateway answered, even if a fault then spoilt it. Null while it has not answered.
    #[schema(required)]
    status: Option<u16>,
    #[schema(required)]
    error_code: Option<String>,
    /// False when a fault or a disconnect kept the answer from the client.
    delivered: bool,
    /// The last of `faults`.
    #[schema(required)]
    fault: Option<FaultKind>,
    faults: Vec<FaultKind>,
    #[schema(required)]
    operation_id: Option<Uuid>,
    /// The body without card data; only its names and types if it was refused; null if it did not parse or is over 16 KiB.
    #[schema(required)]
    request: Option<Value>,
    request_bytes: usize,
    /// Null if it is over 16 KiB, or 4 KiB for a read.
    #[schema(required, value_type = Option<Object>)]
    response: Option<Box<RawValue>>,
}

impl From<Journalled> for JournalEntry {
    fn from(Journalled { entry, bodies, .. }: Journalled) -> Self {
        Self {
            id: entry.id,
            at: entry.at,
            real_at: entry.received_at,
            profile: entry.profile,
            method: entry.method,
            path: entry.path,
            query: entry.query,
            route: entry.route,
            moves_money: entry.moves_money,
            key: entry.key,
            decision: entry.decision,
            rule: entry.rule,
            explanation: entry.explanation,
            differences: entry.differences,
            ignored_fields: entry.ignored_fields,
            first_request_id: entry.first_request_id,
            status: entry.status,
            error_code: entry.error_code,
            delivered: entry.delivered,
            fault: entry.faults.last().copied(),
            faults: entry.faults,
            operation_id: entry.operation_id,
            request: bodies.request,
            request_bytes: bodies.request_bytes,
            response: bodies.response,
        }
    }
}

list!(JournalPage of JournalEntry);
