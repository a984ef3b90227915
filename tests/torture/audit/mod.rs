//! The auditor. It knows what the clients sent and saw, and asks the public API for the rest. It
//! shares no code with the gateway, and works out for itself what the books must say.

mod events;
mod keys;
mod ledger;

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::future::join_all;

use super::faults;
use super::world::{Account, OPERATIONS, World};
use crate::harness::{HOUR, Json, PATIENCE, Value, json};

#[derive(Debug)]
struct Operation {
    id: String,
    /// As its profile spells it.
    public_id: String,
    profile: String,
    kind: String,
    status: String,
    standing: String,
    amount_cents: i64,
    reference: String,
    parent_id: Option<String>,
}

impl Operation {
    fn of(json: &Value) -> Self {
        Self {
            id: json.string("/id"),
            public_id: json.string("/publicId"),
            profile: json.string("/profile"),
            kind: json.string("/kind"),
            status: json.string("/status"),
            standing: json.string("/standing"),
            amount_cents: json.int("/amountCents"),
            reference: json.string("/reference"),
            parent_id: json["parentId"].as_str().map(String::from),
        }
    }
}

/// No fault is armed and no request is running.
pub async fn audit(world: &Arc<World>) {
    join_all(world.accounts.iter().map(|account| audit_account(world, account))).await;
    world.add("webhook attempts failed", world.inbox.received.lock().unwrap().failed_attempts);
}

/// False if some job never finishes. The audit goes on, and may show why.
async fn advance(world: &World, account: &Account) -> bool {
    let patience = 2 * PATIENCE + Duration::from_millis(4 * world.count(OPERATIONS));
    let advance = world.post(account, "/clock/advance", Some(json!({"seconds": HOUR})));
    tokio::time::timeout(patience, advance).await.is_ok()
}

async fn audit_account(world: &Arc<World>, account: &Arc<Account>) {
    let drained = advance(world, account).await;
    let records = std::mem::take(&mut *account.records.lock().unwrap());
    let records = keys::send_once_more(world, account, records).await;
    // One hour for what that has just made, and one for the last of the webhook retries.
    let drained = drained && advance(world, account).await && advance(world, account).await;
    world.check(drained, "all work comes to an end", || "the clock never got an hour ahead".into());

    let operations = world.list(account, "/operations", Operation::of).await;
    world.add("operations audited", operations.len());
    keys::check(world, &records, &operations);
    ledger::check(world, account, &operations).await;
    events::check(world, account, &operations).await;

    let faults = faults::list(world, account).await;
    world.add("faults fired", faults.iter().map(|fault| fault.fired).sum());
    let staged = faults.iter().filter(|fault| fault.kind == "fail").map(|fault| fault.fired);
    let (staged, seen) = (staged.sum(), account.errors.load(Ordering::Relaxed));
    world.check(seen <= staged, "every 500 is a fault's", || format!("{seen}, of {staged} staged"));
}
