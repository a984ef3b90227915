//! Which events a change causes, and their bodies.

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use umavez_domain::{Kind, Payment, PlannedCharge, Resource, Status, Transactions};
use umavez_gateway::Notice;

use super::headers::API_VERSION;
use super::objects::{IntentStatus, Object, failed_attempt};

const INTENT_CREATED: &str = "payment_intent.created";

pub fn types(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Charge => &[
            INTENT_CREATED,
            "payment_intent.requires_action",
            "payment_intent.processing",
            "payment_intent.amount_capturable_updated",
            "payment_intent.succeeded",
            "payment_intent.payment_failed",
            "payment_intent.canceled",
        ],
        Kind::Transaction => &[
            "charge.pending",
            "charge.succeeded",
            "charge.captured",
            "charge.failed",
            "charge.expired",
            "charge.refunded",
        ],
        Kind::Refund => &["refund.created", "refund.updated", "refund.failed"],
        _ => &[],
    }
}

pub fn of_change(before: Option<&Resource>, after: &Resource) -> Vec<&'static str> {
    let has_moved = before.and_then(Resource::status) != after.status();
    let events = match (before, after) {
        (Some(Resource::PlannedCharge(before)), Resource::PlannedCharge(after)) => {
            [None, of_intent(Some(before), after)]
        }
        (_, Resource::PlannedCharge(after)) => [Some(INTENT_CREATED), of_intent(None, after)],
        (_, Resource::Transaction(after)) => {
            [of_charge(before.and_then(Resource::payment), &after.payment), None]
        }
        (_, Resource::Refund(_)) if has_moved => [
            Some(if before.is_some() { "refund.updated" } else { "refund.created" }),
            (after.status() == Some(Status::Failed)).then_some("refund.failed"),
        ],
        _ => [None, None],
    };
    events.into_iter().flatten().collect()
}

fn of_intent(before: Option<&PlannedCharge>, after: &PlannedCharge) -> Option<&'static str> {
    // A second decline leaves the status as it was, so the number of attempts is compared too.
    let progress = |intent: &PlannedCharge| (IntentStatus::of(intent), intent.transactions.len());
    if before.map(progress) == Some(progress(after)) {
        return None;
    }
    match IntentStatus::of(after) {
        IntentStatus::RequiresAction => Some("payment_intent.requires_action"),
        IntentStatus::Processing => Some("payment_intent.processing"),
        IntentStatus::RequiresCapture => Some("payment_intent.amount_capturable_updated"),
        IntentStatus::Succeeded => Some("payment_intent.succeeded"),
        IntentStatus::Canceled => Some("payment_intent.canceled"),
        IntentStatus::RequiresPaymentMethod | IntentStatus::RequiresConfirmation => {
            let has_just_ended =
                before.and_then(PlannedCharge::last_attempt) != after.last_attempt();
            failed_attempt(after)
                .filter(|_| has_just_ended)
                .map(|_| "payment_intent.payment_failed")
        }
    }
}

fn of_charge(before: Option<&Payment>, after: &Payment) -> Option<&'static str> {
    let was_authorized = after.authorized_cents().is_some();
    match after.status() {
        _ if before.is_some_and(|before| before.refunded_cents() < after.refunded_cents()) => {
            Some("charge.refunded")
        }
        status if before.map(Payment::status) == Some(status) => None,
        Status::Processing => Some("charge.pending"),
        Status::Paid if was_authorized => Some("charge.captured"),
        Status::Paid | Status::Authorized => Some("charge.succeeded"),
        Status::Expired if was_authorized => Some("charge.expired"),
        Status::Failed | Status::Expired => Some("charge.failed"),
        _ => None,
    }
}

#[derive(Serialize)]
struct Event {
    id: String,
    object: &'static str,
    api_version: &'static str,
    created: i64,
    data: EventData,
    livemode: bool,
    pending_webhooks: u8,
    request: Value,
    r#type: &'static str,
}

#[derive(Serialize)]
struct EventData {
    object: Option<Object>,
    #[serde(skip_serializing_if = "Option::is_none")]
    previous_attributes: Option<Value>,
}

pub fn body(notice: &Notice<'_>) -> Box<RawValue> {
    let show = |resource: &Resource| Object::of(resource, notice.view);
    let object = match notice.resource {
        // An intent that is confirmed as it is made is announced as it was before that.
        Resource::PlannedCharge(intent) if notice.event_type == INTENT_CREATED => {
            let mut unconfirmed = PlannedCharge::clone(intent);
            unconfirmed.transactions = Transactions::default();
            show(&unconfirmed.into())
        }
        resource => show(resource),
    };
    let is_update =
        ["charge.captured", "charge.refunded", "refund.updated"].contains(&notice.event_type);
    let previous_attributes = notice.before.filter(|_| is_update).map(|before| {
        let (mut previous, present) = (json!(show(before)), json!(object));
        if let Some(fields) = previous.as_object_mut() {
            fields.retain(|name, value| present[name] != *value);
        }
        previous
    });
    let event = Event {
        id: format!("evt_{}", notice.id.simple()),
        object: "event",
        api_version: API_VERSION,
        created: notice.at.timestamp(),
        data: EventData { object, previous_attributes },
        livemode: false,
        pending_webhooks: 1,
        request: json!({ "id": null, "idempotency_key": null }),
        r#type: notice.event_type,
    };
    to_raw_value(&event).expect("an event is plain data")
}

/// The schema of [`body`].
pub fn envelope(event_types: &[&str], object: Value) -> Value {
    json!({
        "type": "object",
        "required": ["id", "object", "api_version", "created", "data", "livemode", "pending_webhooks", "request", "type"],
        "properties": {
            "id": { "type": "string", "description": "The same on every attempt." },
            "object": { "type": "string", "enum": ["event"] },
            "api_version": { "type": "string" },
            "created": { "type": "integer", "description": "In Unix seconds, on the account's clock." },
            "data": {
                "type": "object",
                "required": ["object"],
                "properties": { "object": object, "previous_attributes": { "type": "object" } },
            },
            "livemode": { "type": "boolean" },
            "pending_webhooks": { "type": "integer" },
            "request": { "type": "object", "description": "Its `id` and `idempotency_key` are null." },
            "type": { "type": "string", "enum": event_types },
        },
    })
}
