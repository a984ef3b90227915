//! The account's clock.

use axum::Json;
use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use umavez_gateway::MAX_CLOCK_LEAD;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Control;
use super::extract::{Body, Owner};
use crate::errors::Error;
use crate::wire::integer_field;

pub fn add_routes(api: Control) -> Control {
    api.route(routes!(advance_clock), &[])
}

/// Advance the clock
///
/// Steps through the due times in order, and answers once expiry, settlement and webhook attempts
/// are done. Key retention and leases follow this clock. Zero waits for what is due now. The clock
/// can be at most 50 years ahead of real time.
///
/// It finishes even if the client leaves. It stops waiting for a receiver that is silent for 10
/// seconds. A 500 that names a failing job means that the clock did move.
#[utoipa::path(
    post, path = "/clock/advance", tag = "clock", request_body = Advance,
    responses((status = 200, body = Clock, description = "The new time."))
)]
async fn advance_clock(
    Owner(gateway, account): Owner,
    Body(advance): Body<Advance>,
) -> Result<Json<Clock>, Error> {
    Ok(Json(Clock { now: gateway.advance_clock(&account, None, advance.seconds.0).await? }))
}

integer_field!(
    Seconds(TimeDelta),
    min = 0,
    max = MAX_CLOCK_LEAD.num_seconds(),
    { "format": "int64" },
    note = " (50 years)",
    into = TimeDelta::try_seconds
);

/// How far to move the clock.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({ "seconds": 60 })))]
pub struct Advance {
    pub seconds: Seconds,
}

/// The time on the account's clock.
#[derive(Serialize, ToSchema)]
struct Clock {
    now: DateTime<Utc>,
}
