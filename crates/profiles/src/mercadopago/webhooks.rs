//! Notifications. One about a payment names it and says no more, so the receiver must fetch it.

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use umavez_domain::{Kind, Resource, Status, numeric_id};
use umavez_gateway::{Message, Notice};
use umavez_http::profile::Webhooks;
use utoipa::ToSchema;
use uuid::Uuid;

use super::fields::Timestamp;
use super::ids;
use super::orders::Order;

pub const WEBHOOKS: Webhooks = Webhooks {
    envelope,
    headers: &[
        (
            "x-signature",
            "`ts=SECONDS,v1=HEX`: the HMAC-SHA256 of `id:DATA_ID;request-id:X_REQUEST_ID;ts:SECONDS;`. It does not cover the body.",
        ),
        ("x-request-id", "New on each attempt."),
    ],
    schemas: &[(Kind::PaymentIntent, "PaymentNotice"), (Kind::Charge, "OrderNotice")],
};

const PAYMENT_CREATED: &str = "payment.created";

/// The payment to fetch. The URL's query has it too, as `data.id`.
#[derive(Serialize, ToSchema)]
pub struct PaymentNotice {
    id: String,
}

/// The order as it was at the event, less its refunds. The URL's query has its id too, as `data.id`.
#[derive(Serialize, ToSchema)]
pub struct OrderNotice<'a>(Order<'a>);

#[derive(Serialize)]
struct Notification<'a, T> {
    id: u64,
    r#type: &'a str,
    action: &'a str,
    api_version: &'a str,
    date_created: Timestamp,
    live_mode: bool,
    user_id: u64,
    data: T,
}

fn envelope(actions: &[&str], data: Value) -> Value {
    json!({
        "type": "object",
        "required": ["id", "type", "action", "api_version", "date_created", "live_mode", "user_id", "data"],
        "properties": {
            "id": { "type": "integer", "format": "int64", "description": "The same on every attempt." },
            "type": { "type": "string", "enum": [topic(actions[0])] },
            "action": { "type": "string", "enum": actions },
            "api_version": { "type": "string" },
            "date_created": { "type": "string", "format": "date-time", "description": "When it happened, on the account's clock." },
            "live_mode": { "type": "boolean" },
            "user_id": { "type": "integer", "format": "int64" },
            "data": data,
        },
    })
}

pub fn action(kind: Kind, status: Status) -> Option<&'static str> {
    match (kind, status) {
        (Kind::PaymentIntent, _) => Some("payment.updated"),
        (Kind::Charge, Status::Pending | Status::RequiresAction | Status::Authorized) => {
            Some("order.action_required")
        }
        (Kind::Charge, Status::Paid) => Some("order.processed"),
        (Kind::Charge, Status::Failed) => Some("order.failed"),
        (Kind::Charge, Status::Expired) => Some("order.expired"),
        (Kind::Charge, Status::Canceled) => Some("order.canceled"),
        (Kind::Charge, Status::Refunded) => Some("order.refunded"),
        _ => None,
    }
}

pub fn actions(kind: Kind) -> Vec<&'static str> {
    let created = (kind == Kind::PaymentIntent).then_some(PAYMENT_CREATED);
    let changed = Status::ALL.into_iter().filter_map(|status| action(kind, status));
    created.into_iter().chain(changed).collect()
}

/// A payment that is approved at once has only `payment.created`.
pub fn action_for_change(before: Option<&Resource>, after: &Resource) -> Option<&'static str> {
    let (status, refunded_cents) = progress(after)?;
    match before.and_then(progress) {
        None if after.kind() == Kind::PaymentIntent => Some(PAYMENT_CREATED),
        Some((_, earlier)) if earlier < refunded_cents => action(after.kind(), Status::Refunded),
        Some((earlier, _)) if earlier == status => None,
        _ => action(after.kind(), status),
    }
}

/// Its status and what has been refunded. An order that is only created has neither.
fn progress(resource: &Resource) -> Option<(Status, i64)> {
    let payment = match resource {
        Resource::PlannedCharge(order) if order.transactions.is_empty() => {
            return order.canceled_at().map(|_| (Status::Canceled, 0));
        }
        Resource::PlannedCharge(order) => order.last_attempt()?,
        other => other.payment()?,
    };
    Some((payment.status(), payment.refunded_cents()))
}

pub fn body(notice: &Notice<'_>) -> Box<RawValue> {
    let data = match Order::of(notice.resource, notice.view) {
        Some(order) => to_raw_value(&OrderNotice(order)),
        None => to_raw_value(&PaymentNotice {
            id: numeric_id::number(notice.resource.id()).to_string(),
        }),
    };
    let notification = data.and_then(|data| {
        to_raw_value(&Notification {
            id: ids::digits(notice.id, 15),
            r#type: topic(notice.event_type),
            action: notice.event_type,
            api_version: "v1",
            date_created: Timestamp::utc(notice.at),
            live_mode: false,
            user_id: ids::COLLECTOR,
            data,
        })
    });
    notification.expect("wire types are plain data")
}

/// The SDKs' validators take the id as it stands, and the time in seconds.
pub fn headers(message: &Message<'_>) -> Vec<(&'static str, String)> {
    let (id, request_id, time) = (data_id(message), Uuid::new_v4(), message.unix_time);
    let signature = message.sign(&format!("id:{id};request-id:{request_id};ts:{time};"));
    vec![
        ("x-signature", format!("ts={time},v1={signature}")),
        ("x-request-id", request_id.to_string()),
    ]
}

pub fn query(message: &Message<'_>) -> Vec<(&'static str, String)> {
    vec![("data.id", data_id(message)), ("type", topic(message.event_type).into())]
}

fn data_id(message: &Message<'_>) -> String {
    let body: Value = serde_json::from_str(message.body).unwrap_or_default();
    body["data"]["id"].as_str().unwrap_or_default().into()
}

fn topic(action: &str) -> &str {
    action.split_once('.').map_or(action, |(topic, _)| topic)
}
