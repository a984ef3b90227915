//! What a real acquirer would see: each authorization is captured or voided once, and each payout
//! is sent once, whatever fails on the way.

use super::recorder::Effect::*;
use super::recorder::Trouble::*;
use super::recorder::{Recorder, Step};
use crate::harness::body::*;
use crate::harness::*;

fn statuses(app: &TestApp) -> Vec<String> {
    app.operations("transaction").iter().rev().map(|each| each.string("/status")).collect()
}

/// The id of the transaction of a new charge.
fn pay(app: &TestApp, payment: Value) -> String {
    app.create(CHARGES, charge_paid_by(payment)).string("/transactions/0/uuid")
}

#[test]
fn every_way_that_a_card_ends_is_one_capture_or_one_void() {
    let (recorder, _gateway, app) = Recorder::start();
    pay(&app, card(100, APPROVED));
    pay(&app, card(100, DECLINED));
    let captured = pay(&app, uncaptured(100));
    app.call("POST", &format!("/v1/transactions/{captured}/pay")).send().expect(204);
    let canceled = app.create(CHARGES, charge_paid_by(uncaptured(100))).string("/uuid");
    app.call("POST", &format!("{CHARGES}/{canceled}/cancel")).send().expect(200);
    pay(&app, uncaptured(100));
    for number in [CHALLENGED, UNDECIDED] {
        app.settle(&pay(&app, card(100, number)), "succeeded");
        app.settle(&pay(&app, card(100, number)), "failed");
        pay(&app, card(100, number));
    }

    app.advance(8 * DAY);

    let (paid, undone) = (vec![Authorized, Captured], vec![Authorized, Voided]);
    let expected = [
        ("paid", &paid),
        ("declined", &vec![Declined]),
        ("paid", &paid),
        ("canceled", &undone),
        ("expired", &undone),
        ("paid", &paid),
        ("declined", &undone),
        ("expired", &undone),
        ("paid", &paid),
        ("declined", &undone),
        ("paid", &paid),
    ];
    assert_eq!(statuses(&app), expected.map(|(status, _)| status));
    assert_eq!(recorder.effects(), expected.map(|(_, effects)| effects.clone()));
    assert_eq!([Step::Capture, Step::Void].map(|step| recorder.answered(step)), [3, 5]);
}

#[test]
fn a_capture_or_void_that_fails_is_repeated_until_it_is_answered_once() {
    let (recorder, _gateway, app) = Recorder::start();
    for step in [Step::Capture, Step::Void] {
        recorder.expect(step, &[Some(RequestLost), Some(AnswerLost)]);
    }
    app.settle(&pay(&app, uncaptured(100)), "succeeded");
    app.settle(&pay(&app, uncaptured(100)), "expired");

    app.advance(1);

    assert_eq!(recorder.effects(), [[Authorized, Captured], [Authorized, Voided]]);
    assert_eq!([Step::Capture, Step::Void].map(|step| recorder.answered(step)), [1, 1]);
}

#[test]
fn an_authorization_with_no_answer_is_undecided_until_an_inquiry_settles_it() {
    let (recorder, _gateway, app) = Recorder::start();
    recorder.expect(Step::Authorize, &[Some(AnswerLost), Some(RequestLost)]);
    pay(&app, card(100, APPROVED));
    pay(&app, card(100, APPROVED));
    assert_eq!(statuses(&app), ["processing"; 2]);

    app.advance(MINUTE);

    assert_eq!(statuses(&app), ["paid", "declined"]);
    assert_eq!(recorder.effects(), [vec![Authorized, Captured], vec![Voided]]);
    assert_eq!(app.balance(), OPENING_BALANCE + 99);
}

#[test]
fn a_request_that_fails_after_its_authorization_voids_it() {
    let (recorder, _gateway, app) = Recorder::start();
    let path = format!("{CHARGES}/{}/pay", app.create(CHARGES, charge(100)).string("/uuid"));
    app.post(&path, json!([uncaptured(101)])).send().refused(422);
    recorder.expect(Step::Vault, &[None, Some(RequestLost)]);
    app.post(&path, json!([uncaptured(50), uncaptured(50)])).key(&new_key()).send().refused(503);

    app.advance(1);

    assert_eq!(recorder.effects(), [[Authorized, Voided]; 2]);
    assert_eq!((recorder.answered(Step::Void), statuses(&app).len()), (2, 0));
}

#[test]
fn a_takeover_repeats_the_first_authorization_and_the_first_holder_voids_nothing() {
    let (recorder, _gateway, app) = Recorder::start();
    let call = app.post(CHARGES, charge_paid_by(card(100, APPROVED))).key(&new_key());
    recorder.expect(Step::Authorize, &[Some(Pause)]);
    let first_holder = call.start();
    recorder.wait_until_paused();
    app.advance(LEASE);

    let takeover = call.send().expect(201);
    recorder.resume();

    assert_eq!(first_holder.reply().expect(201), takeover);
    app.advance(1);
    assert_eq!(recorder.effects(), [[Authorized, Captured]]);
    assert_eq!((recorder.answered(Step::Authorize), statuses(&app)), (2, vec!["paid".into()]));
}

#[test]
fn a_takeover_that_fails_voids_what_the_first_holder_authorized() {
    let (recorder, _gateway, app) = Recorder::start();
    let call = app.post(CHARGES, charge_paid_by(uncaptured(100))).key(&new_key());
    recorder.expect(Step::Authorize, &[Some(Pause)]);
    let first_holder = call.start();
    recorder.wait_until_paused();
    app.advance(LEASE);

    app.arm("fail");
    call.send().refused(500);
    recorder.resume();

    first_holder.reply().fails(409, "idempotency_key.failed");
    app.advance(1);
    assert_eq!(recorder.effects(), [[Authorized, Voided]]);
    assert_eq!((recorder.answered(Step::Void), statuses(&app).len()), (1, 0));
}

#[test]
fn a_charge_cannot_be_canceled_while_its_card_form_is_being_authorized() {
    let (recorder, _gateway, app) = Recorder::start();
    let charge = app.create(CHARGES, charge_paid_by(payment("smart_form", 100)));
    let cancel = app.call("POST", &format!("{CHARGES}/{}/cancel", charge.string("/uuid")));
    let form = app.visit("POST", &charge.string("/transactions/0/smart_form/url"));
    recorder.expect(Step::Authorize, &[Some(Pause)]);
    let submitted = form.form(&card_form(APPROVED)).unchecked().start();
    recorder.wait_until_paused();

    cancel.send().fails(422, "invalid_state");
    recorder.resume();

    submitted.reply().expect(303);
    assert_eq!(recorder.effects(), [[Authorized, Captured]]);
    assert_eq!(statuses(&app), ["paid"]);
}

#[test]
fn a_payout_cannot_be_failed_once_the_bank_has_been_told_and_is_sent_once() {
    let (recorder, _gateway, app) = Recorder::start();
    let id = app.create(WITHDRAWALS, withdrawal(100, PIX_KEY)).string("/id");
    recorder.expect(Step::Send, &[Some(AnswerLost), Some(Pause)]);
    let advancing = app.post("/sandbox/v1/clock/advance", json!({"seconds": 1})).start();
    recorder.wait_until_paused();

    app.settlement(&id, "failed").send().refused(409).says("being sent");
    recorder.resume();

    advancing.reply().expect(200);
    assert_eq!(recorder.effects(), [[Sent]]);
    assert_eq!(app.operations("withdrawal")[0]["standing"], "paid");
    assert_eq!(app.balance(), OPENING_BALANCE - 100);
}
