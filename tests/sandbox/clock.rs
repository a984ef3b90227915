//! Each account's own clock.

use chrono::{DateTime, FixedOffset, TimeDelta};

use crate::harness::body::*;
use crate::harness::*;

fn time(value: &Value, pointer: &str) -> DateTime<FixedOffset> {
    value.string(pointer).parse().unwrap()
}

fn now(app: &TestApp) -> DateTime<FixedOffset> {
    time(&app.get("/sandbox/v1/account").expect(200), "/now")
}

fn advance(app: &TestApp, seconds: Value) -> Call {
    app.post("/sandbox/v1/clock/advance", json!({"seconds": seconds}))
}

#[test]
fn a_frozen_clock_moves_only_when_told_and_only_for_its_account() {
    let (app, other) = (TestApp::new(), TestApp::new());
    let pending = other.create(PIX_CHARGES, pix_charge(100));
    let (start, others_start) = (now(&app), now(&other));

    app.advance(2 * DAY);

    assert_eq!((now(&app), now(&other)), (start + TimeDelta::days(2), others_start));
    assert_eq!(other.list(PIX_CHARGES), [pending]);
}

#[test]
fn a_running_clock_keeps_its_lead_and_can_be_frozen() {
    let app = TestApp::with(json!({"clockFrozen": false}));
    let start = now(&app);
    app.advance(DAY);
    eventually("the clock runs on", || (now(&app) > start + TimeDelta::days(1)).then_some(()));

    app.call("PATCH", "/sandbox/v1/account").json(&json!({"clockFrozen": true})).send().expect(200);

    let frozen = now(&app);
    assert_eq!((now(&app), (frozen - start).num_days()), (frozen, 1));
}

#[test]
fn one_advance_runs_all_that_falls_due_in_order_and_each_at_its_own_time() {
    let (app, receiver) = TestApp::with_receiver();
    let start = now(&app);
    app.create(INTENTS, intent("Boleto", 100));
    app.create(PIX_CHARGES, set(pix_charge(100), "/expiresIn", 600));
    app.create(INTENTS, card_intent(100, &app.card_token(UNDECIDED)));
    app.create(WITHDRAWALS, withdrawal(100, FAILING_KEY));

    app.advance(30 * DAY);

    let after_start = |delivery: &Delivery| {
        let at = if delivery.json.get("timestamp").is_some() { "/timestamp" } else { "/createdAt" };
        (delivery.event(), (time(&delivery.json, at) - start).num_seconds() as u64)
    };
    let expected = [
        ("withdrawal.failed", 1),
        ("payment_intent.succeeded", 5 * MINUTE),
        ("transaction.cancelled", 600),
        ("payment_intent.canceled", 3 * DAY),
    ];
    let heard: Vec<_> = receiver.deliveries().iter().map(after_start).collect();
    assert_eq!(heard, expected.map(|(event, at)| (event.to_owned(), at)));
}

#[test]
fn advances_at_the_same_time_add_up_and_run_each_job_once() {
    let app = TestApp::new();
    let start = now(&app);
    for _ in 0..5 {
        app.create(TRANSFERS, transfer(100, FAILING_KEY));
    }

    for reply in all_at_once(vec![advance(&app, json!(10)); 6]) {
        reply.expect(200);
    }

    assert_eq!(now(&app) - start, TimeDelta::seconds(60));
    assert_eq!((app.events().len(), app.balance()), (5, OPENING_BALANCE));
}

#[test]
fn the_clock_goes_neither_back_nor_beyond_fifty_years_in_all() {
    let app = TestApp::new();
    let start = now(&app);
    for wrong in
        [json!(-1), json!(1.5), json!("60"), Value::Null, json!(u64::MAX), json!(51 * 366 * DAY)]
    {
        advance(&app, wrong).send().refused(400).says("seconds");
    }
    assert_eq!(now(&app), start);

    app.advance(49 * 365 * DAY);
    advance(&app, json!(2 * 365 * DAY)).send().refused(400).says("50");
    app.create(INTENTS, intent("Boleto", 100));
}

#[test]
fn what_falls_due_while_an_advance_waits_still_runs_at_its_own_time() {
    let (slow, failing) = (Receiver::start(), Receiver::start());
    let app = TestApp::with(json!({"clockFrozen": false, "webhookUrl": slow.url}));
    slow.stall();
    failing.stall();
    app.create(INTENTS, card_intent(100, &app.card_token(APPROVED)));
    slow.wait("payment_intent.succeeded");
    app.create(WITHDRAWALS, set(withdrawal(100, PIX_KEY), "/webhookUrl", failing.url.as_str()));

    // The withdrawal settles, in real time, while the advance waits for the slow receiver.
    let advance = app.post("/sandbox/v1/clock/advance", json!({"seconds": HOUR})).start();
    failing.wait("withdrawal.succeeded");
    slow.answer_with(200);
    eventually("the first event is delivered", || {
        (app.events()[1]["status"] == "delivered").then_some(())
    });
    app.journal();
    failing.answer_with(500);
    advance.reply().expect(200);

    // At once, and after 5 seconds, 5 minutes and 30 minutes.
    assert_eq!(failing.deliveries().len(), 4);
}
