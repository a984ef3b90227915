//! The verdict, and the evidence that it is drawn from.

use axum::Json;
use serde::Deserialize;
use umavez_verdict::{Evidence, Verdict};
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Control;
use super::extract::{Owner, Params};
use crate::errors::Error;
use crate::wire::Id;

pub fn add_routes(api: Control) -> Control {
    api.route(routes!(get_verdict), &[]).route(routes!(get_evidence), &[])
}

/// Get the verdict
///
/// Whether this account's client can pay twice, judged from the journal as it stands. Each finding
/// says what the client did, what it should do, and which requests show it.
#[utoipa::path(
    get, path = "/verdict", tag = "verdict",
    responses((status = 200, body = Verdict, description = "The verdict."))
)]
async fn get_verdict(Owner(gateway, account): Owner) -> Result<Json<Verdict>, Error> {
    Ok(Json(gateway.verdict(&account).await?))
}

/// Get the evidence
///
/// The requests, operations, acknowledged webhooks and faults that the verdict reads, from one
/// snapshot. `umavez check` follows a client through it.
#[utoipa::path(
    get, path = "/evidence", tag = "verdict", params(EvidenceQuery),
    responses((status = 200, body = Evidence, description = "The evidence."))
)]
async fn get_evidence(
    Owner(gateway, account): Owner,
    Params(query): Params<EvidenceQuery>,
) -> Result<Json<Evidence>, Error> {
    Ok(Json(gateway.evidence(&account, query.after.map(|id| id.0)).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct EvidenceQuery {
    /// A request of the journal. It, those before it and their operations are left out.
    #[param(inline)]
    after: Option<Id>,
}
