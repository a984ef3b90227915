//! Each kind of long wait has a bound for each account, so one key cannot take every connection.

use crate::harness::body::*;
use crate::harness::*;

/// Starts one call more than the limit on one gateway, and returns those that wait.
#[track_caller]
fn overfill(call: &Call, limit: usize, what: &str) -> Vec<Pending> {
    let mut pending = Vec::from_iter((0..=limit).map(|_| call.via(0).start()));
    let first = eventually("one is refused", || pending.iter().position(|each| !each.is_waiting()));
    let refusal = pending.remove(first).reply();
    assert_eq!(refusal.header("Retry-After"), Some("1"), "{refusal:?}");
    refusal.refused(503).says(&format!("{limit} {what}"));
    pending
}

#[track_caller]
fn assert_all_succeed(pending: Vec<Pending>) {
    pending.into_iter().for_each(|each| drop(each.reply().expect(200)));
}

/// An account whose one event is being sent to a receiver that has not answered.
fn with_a_stalled_delivery() -> (TestApp, Receiver) {
    let (app, receiver) = TestApp::with_receiver();
    receiver.stall();
    Purchase::new(&app, Route::Intent).run();
    receiver.wait("payment_intent.succeeded");
    (app, receiver)
}

#[test]
fn waits_on_a_fault_are_bounded_for_each_account() {
    let (app, other) = (TestApp::new(), TestApp::new());
    let (fault, others_fault) = (app.arm("reject"), other.arm("reject"));
    let wait = app.call("GET", &format!("{}?wait=25", fault.path)).via(0);

    let waiting = overfill(&wait, 128, "waits on faults");

    app.call("GET", &fault.path).via(0).send().expect(200);
    other.call("GET", &format!("{}?wait=1", others_fault.path)).via(0).send().expect(200);
    app.post(INTENTS, intent("Pix", 100)).via(0).send().refused(503);
    assert_all_succeed(waiting);
    wait.send().expect(200);
}

#[test]
fn advances_are_bounded_for_each_account() {
    let (app, receiver) = with_a_stalled_delivery();
    let advance = |app: &TestApp| app.post("/sandbox/v1/clock/advance", json!({"seconds": 0}));

    let waiting = overfill(&advance(&app), 16, "clock advances");

    advance(&TestApp::new()).via(0).send().expect(200);
    receiver.answer_with(200);
    assert_all_succeed(waiting);
}

#[test]
fn resends_are_bounded_for_each_account() {
    let (app, receiver) = with_a_stalled_delivery();
    let resend = format!("/sandbox/v1/events/{}/resend", app.events()[0].string("/id"));

    let waiting = overfill(&app.call("POST", &resend), 16, "resends");

    receiver.answer_with(200);
    assert_all_succeed(waiting);
    assert_eq!(receiver.deliveries().len(), 17);
}

#[test]
fn under_a_low_limit_on_open_files_an_accounts_share_shrinks() {
    let database = Database::start();
    let gateway = database.serve().open_files(1024).start();
    let app = TestApp::on(Target::of(&gateway), json!({}));
    let fault = app.arm("reject");
    let wait = app.call("GET", &format!("{}?wait=25", fault.path));

    // The usual share would let all of these wait.
    let mut pending = Vec::from_iter((0..128).map(|_| wait.start()));

    let first = eventually("one is refused", || pending.iter().position(|each| !each.is_waiting()));
    pending.remove(first).reply().refused(503).says("waits on faults");
}
