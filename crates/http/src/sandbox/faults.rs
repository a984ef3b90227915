//! Arming, watching and releasing faults.

use std::time::Duration;

use axum::http::StatusCode;
use axum::{Extension, Json};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use umavez_gateway::{self as gateway, Cause, Failure, FaultPlan, Point};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;
use uuid::Uuid;

use super::Control;
use super::extract::{Body, Owner, PageQuery, Params, list};
use crate::errors::Error;
use crate::input::invalid;
use crate::profile::{PathId, Profiles, RoutePattern};
use crate::wire::{Text, field, integer_field};

pub fn add_routes(api: Control) -> Control {
    api.route(routes!(arm_fault), &[Cause::Conflict])
        .route(routes!(list_faults), &[])
        .route(routes!(get_fault), &[])
        .route(routes!(release_fault), &[])
        .route(routes!(delete_fault), &[])
        .route(routes!(forge_event), &[Cause::Conflict])
}

/// Arm a fault
///
/// It skips `skip` matching requests and hits the next `times`, exactly, across gateways. A request
/// matches only if it reaches the fault's point.
#[utoipa::path(
    post, path = "/faults", tag = "faults",
    request_body(content = FaultInput, examples(
        ("lost_response" = (summary = "The next payment commits and its response is lost", value = json!({
            "kind": "drop_response"
        }))),
        ("rate_limit" = (summary = "The next two Pix charges get 429", value = json!({
            "kind": "reject", "status": 429, "times": 2, "path": "/pix/v1/transactions"
        }))),
        ("duplicate_webhook" = (summary = "A webhook comes twice", value = json!({
            "kind": "webhook_duplicate", "event": "charge.paid"
        }))),
    )),
    responses((status = 201, body = Fault, description = "The armed fault."))
)]
async fn arm_fault(
    Owner(gateway, account): Owner,
    Extension(profiles): Extension<Profiles>,
    Body(input): Body<FaultInput>,
) -> Result<(StatusCode, Json<Fault>), Error> {
    let (plan, skip, times) = input.plan(&profiles)?;
    Ok((StatusCode::CREATED, Json(gateway.arm_fault(&account, &plan, skip, times).await?.into())))
}

/// List faults
///
/// Newest first, those that have fired too.
#[utoipa::path(
    get, path = "/faults", tag = "faults", params(PageQuery),
    responses((status = 200, body = FaultList, description = "A page of faults."))
)]
async fn list_faults(
    Owner(gateway, account): Owner,
    Params(page): Params<PageQuery>,
) -> Result<Json<FaultList>, Error> {
    Ok(FaultList::of(gateway.faults(&account, page.into()).await?))
}

/// Get a fault
///
/// With `wait`, it answers as soon as the fault has fired, or else when the wait ends.
#[utoipa::path(
    get, path = "/faults/{id}", tag = "faults", params(("id" = Uuid, Path, description = "The fault."), WaitQuery),
    responses((status = 200, body = Fault, description = "The fault."))
)]
async fn get_fault(
    Owner(gateway, account): Owner,
    PathId(id): PathId,
    Params(query): Params<WaitQuery>,
) -> Result<Json<Fault>, Error> {
    let (fired, wait) = (
        query.fired.map_or(1, |field| field.0),
        query.wait.map_or(Duration::ZERO, |field| field.0),
    );
    Ok(Json(gateway.fault(&account, id, fired, wait).await?.into()))
}

/// Release a fault
///
/// Lets go of the requests, responses and events that it holds now.
#[utoipa::path(
    post, path = "/faults/{id}/release", tag = "faults", params(("id" = Uuid, Path, description = "The fault.")),
    responses((status = 200, body = Fault, description = "The fault."))
)]
async fn release_fault(
    Owner(gateway, account): Owner,
    PathId(id): PathId,
) -> Result<Json<Fault>, Error> {
    Ok(Json(gateway.release_fault(&account, id).await?.into()))
}

/// Delete a fault
///
/// It also lets go of what it holds.
#[utoipa::path(
    delete, path = "/faults/{id}", tag = "faults", params(("id" = Uuid, Path, description = "The fault.")),
    responses((status = 204, description = "It is gone."))
)]
async fn delete_fault(
    Owner(gateway, account): Owner,
    PathId(id): PathId,
) -> Result<StatusCode, Error> {
    gateway.remove_fault(&account, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Forge an event
///
/// Sends the event that says that an open operation is paid, with a wrong signature and then with none.
/// The operation does not change, and the events are not listed or retried. A handler must believe neither.
#[utoipa::path(
    post, path = "/operations/{id}/forge-event", tag = "faults",
    params(("id" = Uuid, Path, description = "A payment, refund or payout that is still open.")),
    responses((status = 200, body = Forgery, description = "What was sent, and how the receiver answered."))
)]
async fn forge_event(
    Owner(gateway, account): Owner,
    PathId(id): PathId,
) -> Result<Json<Forgery>, Error> {
    let sent = gateway.forge_events(&account, id).await?.into_iter().map(|event| ForgedEvent {
        r#type: event.event_type,
        signed: event.is_signed,
        status: event.reply.as_ref().ok().copied(),
        error: event.reply.err(),
    });
    Ok(Json(Forgery { data: sent.collect() }))
}

/// The forged events. A transaction that would complete its charge has that charge's too.
#[derive(Serialize, ToSchema)]
struct Forgery {
    data: Vec<ForgedEvent>,
}

/// One forged event, and what became of it.
#[derive(Serialize, ToSchema)]
struct ForgedEvent {
    r#type: &'static str,
    /// True for the copy with a wrong signature, and false for the one with none.
    signed: bool,
    /// The receiver's, or null if it gave none.
    #[schema(required)]
    status: Option<u16>,
    /// Why the receiver gave none.
    #[schema(required)]
    error: Option<String>,
}

const MAX_COUNT: i64 = 1_000_000;
const MAX_WAIT_SECONDS: i64 = 600;

integer_field!(Times(i32), min = 1, max = MAX_COUNT, { "description": "1 by default." });
integer_field!(Skip(i32), min = 0, max = MAX_COUNT, { "description": "0 by default." });
integer_field!(FaultStatus(u16), min = 400, max = 599, {});
integer_field!(Milliseconds(u32), min = 0, max = MAX_WAIT_SECONDS * 1000, {});
integer_field!(Fired(i32), min = 1, max = MAX_COUNT, { "default": 1 }, in_query = true);
integer_field!(
    Wait(Duration),
    min = 0,
    max = MAX_WAIT_SECONDS,
    {},
    into = |seconds| u64::try_from(seconds).ok().map(Duration::from_secs),
    in_query = true
);

field!(EventType(String), { "type": "string", "enum": [] }, |json| Ok(json.as_str().unwrap_or_default().into()));

/// Completes the document with the choices that depend on the profiles.
pub fn add_choices(schemas: &mut Value, profiles: &Profiles) {
    if let Some(events) = schemas["FaultInput"]["properties"]["event"]["enum"].as_array_mut() {
        events.splice(..0, profiles.event_types().into_iter().map(Value::from));
    }
    if let Some(methods) = schemas["FaultMethod"]["enum"].as_array_mut() {
        methods.retain(|method| profiles.routes().iter().any(|route| route.method == method));
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct WaitQuery {
    /// How many seconds to wait at most.
    #[param(inline)]
    wait: Option<Wait>,
    /// How many hits to wait for.
    #[param(inline)]
    fired: Option<Fired>,
}

/// The HTTP method to match.
#[derive(Clone, Copy, Deserialize, ToSchema, strum::IntoStaticStr)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
enum FaultMethod {
    #[serde(alias = "post")]
    Post,
    #[serde(alias = "put")]
    Put,
    #[serde(alias = "delete")]
    Delete,
    #[serde(alias = "get")]
    Get,
}

/// A fault to arm. `GET` suits only the kinds that act before the claim or on the response.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct FaultInput {
    kind: gateway::FaultKind,
    /// By default, that of the route at `path` which changes something.
    method: Option<FaultMethod>,
    /// The whole path, with `*` for one segment. It must match a route of a profile.
    /// By default, every route that creates a payment or moves money. `PUT` and `DELETE` need a path.
    path: Option<Text>,
    /// Only for webhook faults: the event's type. By default, any.
    event: Option<EventType>,
    times: Option<Times>,
    skip: Option<Skip>,
    /// Only for `reject` (503 by default), `proxy_reject` (403) and `error_after_commit` (504).
    status: Option<FaultStatus>,
    /// Only for `stall_request`, `hold`, `drop_in_flight`, `delay_response` and `forge_event`: the longest wait. 20,000 by default.
    ms: Option<Milliseconds>,
}

impl FaultInput {
    /// With `skip` and `times`. A fault that could never fire would pass a test that proves nothing.
    pub fn plan(self, profiles: &Profiles) -> Result<(FaultPlan, i32, i32), Failure> {
        let (path, event) = (self.path.map(|field| field.0), self.event.map(|field| field.0));
        let method = method(self.method.map(Into::into), path.as_deref(), profiles)?;
        let point = Point::of(self.kind);
        if method == "GET" && !matches!(point, Point::Arrival | Point::Delay | Point::Response) {
            return Err(invalid(
                "method",
                "must not be GET for this kind, whose point no GET reaches",
            ));
        }
        let events = profiles.event_types();
        if event.as_deref().is_some_and(|event| !events.contains(event)) {
            let events = Vec::from_iter(events).join(", ");
            return Err(invalid("event", format_args!("must be one of {events}")));
        }
        let (status, wait_ms) = (self.status.map(|field| field.0), self.ms.map(|field| field.0));
        let plan =
            FaultPlan { kind: self.kind, method: method.into(), path, event, status, wait_ms };
        Ok((plan, self.skip.map_or(0, |field| field.0), self.times.map_or(1, |field| field.0)))
    }
}

/// The method of the first route that the fault can hit.
fn method(
    stated: Option<&str>,
    path: Option<&str>,
    profiles: &Profiles,
) -> Result<&'static str, Failure> {
    // With no path, a fault tells only reads from requests that move money.
    if path.is_none() && !matches!(stated, None | Some("POST" | "GET")) {
        return Err(invalid("path", "is required with this method"));
    }
    let has_method = |route: &&RoutePattern| {
        stated.map_or(route.method != "GET", |stated| stated == route.method)
    };
    let routes = Vec::from_iter(profiles.routes().iter().filter(has_method));
    if routes.is_empty() {
        return Err(invalid("method", "must be one that a route of a profile takes"));
    }
    let hit = routes.iter().find(|route| path.is_none_or(|path| route.matches(path)));
    hit.map(|route| route.method).ok_or_else(|| {
        let patterns = Vec::from_iter(routes.iter().map(|route| route.pattern.as_str())).join(", ");
        let method = stated.unwrap_or(routes[0].method);
        invalid("path", format_args!("must match a {method} route: {patterns}"))
    })
}

/// An armed fault, and how often it has hit.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Fault {
    id: Uuid,
    kind: gateway::FaultKind,
    method: String,
    #[schema(required)]
    path: Option<String>,
    #[schema(required)]
    event: Option<String>,
    times: i32,
    skip: i32,
    #[schema(required)]
    status: Option<u16>,
    #[schema(required)]
    ms: Option<u32>,
    /// How many times it has hit.
    fired: i32,
    /// How many matches it has let pass.
    skipped: i32,
    created_at: DateTime<Utc>,
}

impl From<gateway::Fault> for Fault {
    fn from(fault: gateway::Fault) -> Self {
        let FaultPlan { kind, method, path, event, status, wait_ms } = fault.plan.0;
        let gateway::Fault { id, times, skip, fired, skipped, created_at, .. } = fault;
        Self {
            id,
            kind,
            method,
            path,
            event,
            times,
            skip,
            status,
            ms: wait_ms,
            fired,
            skipped,
            created_at,
        }
    }
}

list!(FaultList of Fault);
