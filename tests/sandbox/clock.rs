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
    app.advance_to_monday_noon();
    let start = now(&app);
    app.create(INTENTS, intent("Boleto", 100));
    app.create(PIX_CHARGES, set(pix_charge(100), "/expiresIn", 600));
    app.create(INTENTS, card_intent(100, &app.card_token(UNDECIDED)));
    app.create(WITHDRAWALS, withdrawal(100, FAILING_KEY));

    app.advance(30 * DAY);

    let after_start = |delivery: &Delivery| {
        let at = if delivery.json.get("timestamp").is_some() { "/timestamp" } else { "/createdAt" };
        (delivery.event(), (time(&delivery.json, at).timestamp() - start.timestamp()) as u64)
    };
    let expected = [
        ("withdrawal.failed", 1),
        ("payment_intent.succeeded", 5 * MINUTE),
        ("transaction.cancelled", 600),
        ("payment_intent.canceled", BOLETO_LIFETIME),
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

/// An account whose next advance settles a withdrawal, and then waits for a stalled receiver.
fn stall_a_delivery(target: Target) -> (TestApp, Receiver) {
    let receiver = Receiver::start();
    let app = TestApp::on(target, json!({"webhookUrl": receiver.url}));
    receiver.stall();
    app.create(WITHDRAWALS, withdrawal(100, PIX_KEY));
    (app, receiver)
}

#[test]
fn an_advance_writes_to_each_job_that_it_runs_a_few_times_and_to_no_other() {
    const CHARGES_DUE: u64 = 20;
    let stack = Stack::dedicated(1);
    let app = TestApp::on(stack.target(), json!({"clockFrozen": false}));
    for hours in 1..=CHARGES_DUE {
        app.create(PIX_CHARGES, set(pix_charge(100), "/expiresIn", hours * HOUR));
    }
    let later = app.create(INTENTS, intent("Boleto", 100)).string("/id");
    stack.database.query(
        "CREATE TABLE public.rewritten (id uuid);
         CREATE FUNCTION public.note() RETURNS trigger LANGUAGE plpgsql
         AS 'BEGIN INSERT INTO public.rewritten VALUES (NEW.id); RETURN NULL; END';
         CREATE TRIGGER note AFTER UPDATE ON umavez.jobs FOR EACH ROW EXECUTE FUNCTION public.note()",
    );

    app.advance(DAY);

    assert_eq!(app.events().len() as u64, CHARGES_DUE);
    let rewritten = stack.database.query("SELECT id FROM public.rewritten");
    assert!(rewritten.lines().count() as u64 <= 2 * CHARGES_DUE, "{}", rewritten.lines().count());
    assert!(!rewritten.contains(&later));
}

#[test]
fn a_job_that_an_advance_stops_short_of_runs_when_the_running_clock_gets_there() {
    for frozen_meanwhile in [false, true] {
        let receiver = Receiver::start();
        let app =
            TestApp::with(json!({"clockFrozen": frozen_meanwhile, "webhookUrl": receiver.url}));
        app.create(PIX_CHARGES, set(pix_charge(100), "/expiresIn", HOUR));

        app.advance(HOUR - 1);
        let running = json!({"clockFrozen": false});
        app.call("PATCH", "/sandbox/v1/account").json(&running).send().expect(200);

        receiver.wait("transaction.cancelled");
    }
}

#[test]
fn an_advance_finishes_after_its_client_has_left() {
    let (app, receiver) = stall_a_delivery(Target::shared());
    let start = now(&app);
    let call = advance(&app, json!(DAY)).via(0);
    let mut wire = Wire::to(&call);
    wire.write(&call);
    receiver.wait("withdrawal.succeeded");

    drop(wire);
    app.call("GET", "/sandbox/v1/account").via(0).send().expect(200);
    receiver.answer_with(200);

    eventually("the clock arrives", || (now(&app) == start + TimeDelta::days(1)).then_some(()));
}

#[test]
fn a_handler_can_call_the_gateway_while_an_advance_waits_for_it() {
    let (app, receiver) = stall_a_delivery(Target::shared());
    let advancing = advance(&app, json!(HOUR)).start();
    let id = receiver.wait("withdrawal.succeeded").json.string("/data/id");

    app.get(&format!("{WITHDRAWALS}/{id}")).expect(200);
    app.set_balance(5_000);
    app.create(WITHDRAWALS, withdrawal(100, PIX_KEY));

    assert!(advancing.is_waiting());
    receiver.answer_with(200);
    advancing.reply().expect(200);
    assert_eq!(receiver.events(), ["withdrawal.succeeded"; 2]);
}

#[test]
fn an_advance_goes_on_without_a_receiver_that_hangs() {
    let stack = Stack::dedicated(1);
    let (app, hanging) = stall_a_delivery(stack.target());
    let healthy = Receiver::start();
    app.create(PIX_CHARGES, set(pix_charge(100), "/expiresIn", HOUR));
    app.create(PIX_CHARGES, set(pix_charge(100), "/webhookUrl", healthy.url.as_str()));
    let advancing = advance(&app, json!(3 * DAY)).start();
    hanging.wait("withdrawal.succeeded");

    // This spares the test the ten seconds for which an advance waits on one attempt.
    stack.database.query("UPDATE umavez.jobs SET taken_at = taken_at - interval '10 s'");

    advancing.reply().expect(200);
    json!(app.events()).has(json!([
        {"status": "delivered"},
        {"status": "pending", "attempts": []},
        {"status": "pending", "attempts": []},
    ]));
    hanging.answer_with(200);
    hanging.wait("transaction.cancelled");
}

#[test]
fn advances_at_the_same_time_pass_over_no_due_time() {
    let (app, receiver) = TestApp::with_receiver();
    receiver.answer_with(500);
    let start = now(&app);
    Purchase::new(&app, Route::Intent).run();

    for reply in all_at_once(vec![advance(&app, json!(4 * HOUR)); 8]) {
        reply.expect(200);
    }

    let attempts = app.events()[0].list("/attempts");
    let seconds = attempts.iter().map(|attempt| (time(attempt, "/at") - start).num_seconds());
    assert_eq!(Vec::from_iter(seconds), [0, 5, 305, 2_105, 9_305, 27_305, 63_305, 99_305]);
    assert_eq!(now(&app) - start, TimeDelta::hours(32));
}

#[test]
fn advances_at_the_same_time_cannot_pass_fifty_years_together() {
    let (app, receiver) = stall_a_delivery(Target::shared());
    let advancing = [(); 2].map(|()| advance(&app, json!(30 * 365 * DAY)).start());
    receiver.wait("withdrawal.succeeded");
    receiver.answer_with(200);

    let mut statuses = advancing.map(|each| each.reply().status);
    statuses.sort();
    assert_eq!(statuses, [200, 400]);
}

#[test]
fn a_reset_ends_an_advance_and_the_new_clock_does_not_move() {
    let (app, receiver) = stall_a_delivery(Target::shared());
    let advancing = advance(&app, json!(DAY)).start();
    receiver.wait("withdrawal.succeeded");

    app.reset();
    let after_reset = now(&app);

    advancing.reply().refused(409).says("reset");
    receiver.answer_with(500);
    app.advance(0);
    assert_eq!((now(&app), app.events().len()), (after_reset, 0));
}
