//! Each ending is announced by one event, and each event reaches the merchant at least once.

use std::collections::HashMap;

use super::Operation;
use crate::harness::{Json, Value};
use crate::torture::world::{Account, World};

struct Event {
    id: String,
    operation_id: String,
    name: String,
    dropped: bool,
}

fn announcement(operation: &Operation) -> Option<&'static str> {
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
        operation_id: event.string("/operationId"),
        name: event.string("/type"),
        dropped: event["fault"] == "webhook_drop",
    };
    let events = world.list(account, "/events", keep).await;
    world.add("events audited", events.len());

    let mut surplus = HashMap::<(&str, &str), i32>::new();
    for operation in operations {
        let expected = match &operation.parent_id {
            // `charges` announces a refund on its transaction.
            Some(parent) if operation.kind == "refund" && operation.status == "paid" => {
                Some((parent.as_str(), "transaction.refunded"))
            }
            _ => announcement(operation).map(|name| (operation.id.as_str(), name)),
        };
        surplus.extend(expected.map(|expected| (expected, -1)));
    }
    for event in &events {
        *surplus.entry((&event.operation_id, &event.name)).or_default() += 1;
    }
    for (event, surplus) in surplus {
        world.check(surplus == 0, "each ending has one event", || format!("{surplus:+} {event:?}"));
    }

    let acknowledged =
        |id: &str| world.inbox.received.lock().unwrap().acknowledged.get(id) == Some(&true);
    for Event { id, name, dropped, .. } in &events {
        // A fault kept it back for good. Twice, since the inbox fails some first attempts.
        for _ in 0..2 {
            if *dropped && !acknowledged(id) {
                world.post(account, &format!("/events/{id}/resend"), None).await;
            }
        }
        world.check(acknowledged(id), "every event is delivered", || format!("{name} {id}"));
    }
}
