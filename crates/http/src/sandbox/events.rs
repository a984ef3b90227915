//! Webhook events and their attempts.

use axum::Json;
use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::value::RawValue;
use umavez_gateway::{self as gateway, Cause, DeliveryState, FaultKind};
use utoipa::ToSchema;
use utoipa_axum::routes;
use uuid::Uuid;

use super::Control;
use super::extract::{Owner, PageQuery, Params, list};
use crate::errors::Error;
use crate::profile::PathId;

pub fn add_routes(api: Control) -> Control {
    api.route(routes!(list_events), &[]).route(routes!(resend_event), &[Cause::Conflict])
}

/// List events
///
/// Newest first, each with its delivery attempts. An event is recorded even when it has nowhere to go.
#[utoipa::path(
    get, path = "/events", tag = "events", params(PageQuery),
    responses((status = 200, body = EventList, description = "A page of events."))
)]
async fn list_events(
    Owner(gateway, account): Owner,
    Params(page): Params<PageQuery>,
) -> Result<Json<EventList>, Error> {
    Ok(EventList::of(gateway.events(&account, page.into()).await?))
}

/// Resend an event
///
/// Makes one more attempt, with the same id and body, and answers when it has ended.
#[utoipa::path(
    post, path = "/events/{id}/resend", tag = "events", params(("id" = Uuid, Path, description = "The event.")),
    responses((status = 200, body = Event, description = "The event, with the new attempt last."))
)]
async fn resend_event(
    Owner(gateway, account): Owner,
    PathId(id): PathId,
) -> Result<Json<Event>, Error> {
    Ok(Json(gateway.resend(&account, id).await?.into()))
}

/// A webhook, and what became of it.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Event {
    id: Uuid,
    /// Such as `charge.paid`.
    r#type: String,
    profile: String,
    operation_id: Uuid,
    status: DeliveryState,
    /// Where its next attempt will go, or else where its last one went. Null when there is none.
    #[schema(required)]
    url: Option<String>,
    #[schema(required)]
    fault: Option<FaultKind>,
    /// What is sent, as the profile's document describes it.
    #[schema(value_type = Object)]
    body: Box<RawValue>,
    /// Oldest first.
    attempts: Vec<Attempt>,
    /// On the account's clock.
    #[schema(required)]
    next_attempt_at: Option<DateTime<Utc>>,
    created_at: DateTime<Utc>,
}

/// One call to the receiver.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Attempt {
    /// Where it went. Null if there was no URL to send to.
    #[schema(required)]
    url: Option<String>,
    /// On the account's clock.
    at: DateTime<Utc>,
    real_at: DateTime<Utc>,
    duration_ms: i32,
    /// The receiver's, or null if it gave none.
    #[schema(required)]
    status: Option<u16>,
    /// Why it failed, or was not sent.
    #[schema(required)]
    error: Option<String>,
}

impl From<gateway::Event> for Event {
    fn from(event: gateway::Event) -> Self {
        let attempt =
            |gateway::DeliveryAttempt { url, at, real_at, duration_ms, status, error, .. }| {
                Attempt { url, at, real_at, duration_ms, status, error }
            };
        Self {
            status: event.state(),
            id: event.content.id,
            r#type: event.content.event_type,
            profile: event.content.profile,
            operation_id: event.content.operation_id,
            url: event.content.url,
            fault: event.content.fault,
            body: event.content.body,
            attempts: event.attempts.into_iter().map(attempt).collect(),
            next_attempt_at: event.next_attempt_at,
            created_at: event.content.created_at,
        }
    }
}

list!(EventList of Event);
