//! Every fault, on every route where it applies.

mod after_claim;
mod after_commit;
mod arming;
mod before_claim;
mod events;
mod holds;
mod in_between;
mod processor;

use crate::harness::*;

/// A connection that has already served a request, as a client's pool would hand out.
fn kept_alive(app: &TestApp) -> Wire {
    let first = app.call("GET", "/sandbox/v1/account");
    let mut wire = Wire::to(&first);
    wire.exchange(&first).whole().expect(200);
    wire
}

/// The journal's one row that this fault hit.
#[track_caller]
fn entry_hit_by(app: &TestApp, kind: &str) -> Value {
    let hit: Vec<Value> = app.journal().into_iter().filter(|e| e["fault"] == kind).collect();
    assert_eq!(hit.len(), 1, "{kind} in {:#?}", app.journal());
    hit[0].clone()
}
