//! Where an event goes after the account's URL has changed.

use crate::harness::*;

fn pay(app: &TestApp) {
    Purchase::new(app, Route::Intent).run();
    app.advance(0);
}

fn set_url(app: &TestApp, url: impl Into<Value>) {
    let settings = json!({"webhookUrl": url.into()});
    app.call("PATCH", "/sandbox/v1/account").json(&settings).send().expect(200);
}

fn resend(app: &TestApp) -> Reply {
    app.call("POST", &format!("/sandbox/v1/events/{}/resend", app.events()[0].string("/id"))).send()
}

fn counts(receivers: [&Receiver; 2]) -> [usize; 2] {
    receivers.map(|receiver| receiver.deliveries().len())
}

#[test]
fn retries_and_resends_go_to_the_corrected_url() {
    let ((app, old), new) = (TestApp::with_receiver(), Receiver::start());
    old.answer_with(404);
    pay(&app);

    set_url(&app, new.url.as_str());

    app.events()[0].has(json!({"status": "pending", "url": new.url}));
    app.advance(5);
    assert_eq!(counts([&old, &new]), [1, 1]);
    resend(&app).expect(200).has(json!({"status": "delivered", "url": new.url}));
    assert_eq!(counts([&old, &new]), [1, 2]);
}

#[test]
fn an_operations_own_url_stays_even_if_it_was_also_the_accounts() {
    let ((app, own), new) = (TestApp::with_receiver(), Receiver::start());
    own.answer_with(500);
    Purchase::new(&app, Route::Intent).call.set("/webhookUrl", own.url.as_str()).send().expect(201);
    app.advance(0);

    set_url(&app, new.url.as_str());

    app.advance(5);
    resend(&app).expect(200).has(json!({"url": own.url}));
    assert_eq!(counts([&own, &new]), [3, 0]);
}

#[test]
fn a_held_event_goes_to_the_url_of_the_moment_of_its_release() {
    let ((app, old), new) = (TestApp::with_receiver(), Receiver::start());
    let hold = app.arm("webhook_hold");
    pay(&app);

    set_url(&app, new.url.as_str());
    hold.release();

    app.advance(0);
    assert_eq!(counts([&old, &new]), [0, 1]);
}

#[test]
fn nothing_more_goes_to_a_url_that_was_removed() {
    let ((app, old), new) = (TestApp::with_receiver(), Receiver::start());
    old.answer_with(500);
    pay(&app);

    set_url(&app, Value::Null);

    app.advance(2 * DAY);
    let event = app.events().remove(0);
    event.has(json!({"status": "no_receiver", "url": null, "nextAttemptAt": null}));
    assert!(event.string("/attempts/1/error").contains("URL was removed"), "{event}");
    resend(&app).refused(409);
    set_url(&app, new.url.as_str());
    resend(&app).expect(200).has(json!({"status": "delivered", "url": new.url}));
    assert_eq!(counts([&old, &new]), [1, 1]);
}

#[test]
fn retries_stored_by_the_first_release_follow_the_accounts_url_unless_they_have_their_own() {
    let (old, new) = (Receiver::start(), Receiver::start());
    let database = Database::start();
    database.query(include_str!("../stored/0.1.0.sql"));
    // Two events that failed once at one URL. Only the withdrawal named it as its own.
    database.query(&format!(
        r#"SET search_path = umavez;
           UPDATE accounts SET webhook_url = '{url}';
           UPDATE resources SET document = jsonb_set(document::jsonb, '{{payout,head,order,webhook_url}}', '"{url}"')
           WHERE kind = 'withdrawal';
           INSERT INTO events
           SELECT events.account_id, gen_random_uuid(), resources.id, events.profile, 'withdrawal.failed', shown, NULL,
                  NULL, '{{"type": "withdrawal.failed"}}', created_at
           FROM events, resources WHERE kind = 'withdrawal';
           UPDATE events SET url = '{url}';
           UPDATE jobs SET due_at = due_at + '1 hour';
           INSERT INTO jobs (id, account_id, task, receiver, due_at)
           SELECT id, account_id, '{{"deliver": {{"failures": 1, "copies": 1}}}}', url, created_at + '5 s' FROM events"#,
        url = old.url
    ));
    let gateway = database.serve().start();
    let app = TestApp::existing(Target::of(&gateway), "sk_test_stored");

    set_url(&app, new.url.as_str());

    app.advance(5);
    assert_eq!([old.events(), new.events()], [["withdrawal.failed"], ["payment_intent.succeeded"]]);
}
