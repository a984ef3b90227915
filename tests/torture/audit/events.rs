//! Each ending is announced by one event, and each event reaches the merchant at least once.

use std::collections::HashMap;

use super::Operation;
use crate::harness::{Json, Value};
use crate::torture::world::{Account, World};

struct Event {
    id: String,
    /// What the merchant knows it by.
    delivered_as: String,
    operation_id: String,
    name: String,
    dropped: bool,
}

/// Events about a step on the way, whose number depends on the faults that an operation met.
const INTERIM: [&str; 8] = [
    "payment_intent.processing",
    "payment_intent.amount_capturable_updated",
    "payment_intent.payment_failed",
    "charge.pending",
    "charge.captured",
    "refund.updated",
    "payment.updated",
    "order.action_required",
];

/// The events that the operation must have caused, each with the operation that it is about.
fn announcements<'a>(
    operation: &'a Operation,
    parents: &HashMap<&str, &'a str>,
) -> Vec<(&'a str, &'static str)> {
    let (id, parent) = (operation.id.as_str(), operation.parent_id.as_deref().unwrap_or_default());
    match (operation.profile.as_str(), operation.kind.as_str(), operation.standing.as_str()) {
        ("charges", "refund", "paid") => vec![(parent, "transaction.refunded")],
        ("stripe", "charge", "paid") => {
            vec![(id, "payment_intent.created"), (id, "payment_intent.succeeded")]
        }
        ("stripe", "charge", _) => vec![(id, "payment_intent.created")],
        // One that is payable has been authorized.
        ("stripe", "transaction", "paid" | "payable") => vec![(id, "charge.succeeded")],
        ("stripe", "transaction", _) => vec![(id, "charge.failed")],
        ("stripe", _, "paid") => vec![(id, "refund.created"), (parent, "charge.refunded")],
        ("stripe", ..) => vec![(id, "refund.created"), (id, "refund.failed")],
        ("mercadopago", "payment_intent", _) => vec![(id, "payment.created")],
        ("mercadopago", "charge", "paid") => vec![(id, "order.processed")],
        ("mercadopago", "charge", _) => vec![(id, "order.failed")],
        ("mercadopago", "refund", "paid") => {
            Vec::from_iter(parents.get(parent).map(|order| (*order, "order.refunded")))
        }
        ("mercadopago", ..) => Vec::new(),
        _ => Vec::from_iter(ending(operation).map(|name| (id, name))),
    }
}

fn ending(operation: &Operation) -> Option<&'static str> {
    Some(match (operation.kind.as_str(), operation.status.as_str()) {
        ("charge", "paid") => "charge.paid",
        ("transaction", "paid") => "transaction.paid",
        ("transaction", "declined") => "transaction.declined",
        ("payment_intent", "Succeeded") => "payment_intent.succeeded",
        ("payment_intent", "Failed") => "payment_intent.failed",
        ("refund", "Succeeded") => "refund.succeeded",
        ("refund", "Failed") => "refund.failed",
        ("withdrawal", "Succeeded") => "withdrawal.succeeded",
        ("withdrawal", "Failed") => "withdrawal.failed",
        ("pix_charge" | "pix_transfer", "approved") => "transaction.approved",
        ("pix_charge" | "pix_transfer", "failed") => "transaction.failed",
        ("pix_charge", "cancelled") => "transaction.cancelled",
        _ => return None,
    })
}

pub async fn check(world: &World, account: &Account, operations: &[Operation]) {
    let keep = |event: &Value| Event {
        id: event.string("/id"),
        delivered_as: match event["profile"].as_str() {
            Some("stripe" | "mercadopago") => event["body"]["id"].to_string(),
            _ => event.string("/id"),
        },
        operation_id: event.string("/operationId"),
        name: event.string("/type"),
        dropped: event["fault"] == "webhook_drop",
    };
    let events = world.list(account, "/events", keep).await;
    world.add("events audited", events.len());

    let mut surplus = HashMap::<(&str, &str), i32>::new();
    let parents =
        operations.iter().filter_map(|each| Some((&*each.id, each.parent_id.as_deref()?)));
    let parents = HashMap::from_iter(parents);
    for expected in operations.iter().flat_map(|operation| announcements(operation, &parents)) {
        *surplus.entry(expected).or_default() -= 1;
    }
    for event in events.iter().filter(|event| !INTERIM.contains(&event.name.as_str())) {
        *surplus.entry((&event.operation_id, &event.name)).or_default() += 1;
    }
    for (event, surplus) in surplus {
        world.check(surplus == 0, "each ending has one event", || format!("{surplus:+} {event:?}"));
    }

    let acknowledged =
        |id: &str| world.inbox.received.lock().unwrap().acknowledged.get(id) == Some(&true);
    for Event { id, delivered_as, name, dropped, .. } in &events {
        // A fault kept it back for good. Twice, since the inbox fails some first attempts.
        for _ in 0..2 {
            if *dropped && !acknowledged(delivered_as) {
                world.post(account, &format!("/events/{id}/resend"), None).await;
            }
        }
        world.check(acknowledged(delivered_as), "every event is delivered", || {
            format!("{name} {id}")
        });
    }
}
