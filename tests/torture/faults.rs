//! The faults that clients arm on their shops as they go: every kind, in turn.

use rand::RngExt;
use rand::rngs::StdRng;
use reqwest::Method;

use super::world::{Account, LEASE, Role, World};
use crate::harness::{Json, json};

const ARMED: &str = "faults armed";

const KINDS: [&str; 18] = [
    "lose_result",
    "reject",
    "drop_request",
    "store_unavailable",
    "hold",
    "drop_in_flight",
    "fail",
    "crash",
    "decline",
    "undecided",
    "drop_response",
    "truncate_response",
    "error_after_commit",
    "delay_response",
    "webhook_duplicate",
    "webhook_drop",
    "webhook_hold",
    "webhook_early",
];

pub struct Fault {
    id: String,
    pub kind: String,
    pub fired: usize,
}

pub async fn arm_next(world: &World, shop: &Account, rng: &mut StdRng) {
    let kind = KINDS[world.count(ARMED) as usize % KINDS.len()];
    world.add(ARMED, 1);
    let mut fault = json!({"kind": kind, "skip": rng.random_range(0..3)});
    match kind {
        "reject" if rng.random() => fault["status"] = 429.into(),
        // Half of these outlast the lease.
        "hold" | "drop_in_flight" | "delay_response" => {
            fault["ms"] = rng.random_range(0..2 * LEASE.as_millis() as u64).into();
        }
        "lose_result" => fault["skip"] = 0.into(),
        _ => {}
    }
    let (status, body) = world.control(shop, None, Method::POST, "/faults", Some(fault)).await;
    assert_eq!(status, 201, "{body}");
}

pub async fn list(world: &World, account: &Account) -> Vec<Fault> {
    let keep = |fault: &serde_json::Value| Fault {
        id: fault.string("/id"),
        kind: fault.string("/kind"),
        fired: fault.int("/fired") as usize,
    };
    world.list(account, "/faults", keep).await
}

pub async fn never_fired(world: &World) -> Vec<String> {
    let mut kinds = KINDS.map(String::from).to_vec();
    for shop in world.with_role(Role::Shop) {
        let faults = list(world, &shop).await;
        kinds.retain(|kind| !faults.iter().any(|fault| fault.kind == *kind && fault.fired > 0));
    }
    kinds
}

/// Removes the faults that have yet to fire, and lets go of held events.
pub async fn disarm(world: &World) {
    for shop in world.with_role(Role::Shop) {
        for Fault { id, kind, fired } in list(world, &shop).await {
            if fired == 0 {
                world.control(&shop, None, Method::DELETE, &format!("/faults/{id}"), None).await;
            } else if kind == "webhook_hold" {
                world.post(&shop, &format!("/faults/{id}/release"), None).await;
            }
        }
    }
}
