//! Retries, the attempt history, and receivers that misbehave.

use crate::harness::*;

const PAID: &str = "payment_intent.succeeded";
const RETRY_DELAYS: [u64; 7] =
    [5, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 5 * HOUR, 10 * HOUR, 10 * HOUR];

fn pay(app: &TestApp) {
    Purchase::new(app, Route::Intent).run();
}

fn attempts(app: &TestApp) -> Value {
    app.events()[0]["attempts"].clone()
}

#[test]
fn a_failing_receiver_is_retried_on_schedule_with_the_same_body_and_then_left() {
    let (app, receiver) = TestApp::with_receiver();
    receiver.answer_with(500);
    pay(&app);

    for (retries, delay) in RETRY_DELAYS.into_iter().enumerate() {
        app.advance(delay - 1);
        assert_eq!(receiver.deliveries().len(), retries + 1);
        app.advance(1);
        assert_eq!(receiver.deliveries().len(), retries + 2);
    }
    app.advance(30 * DAY);

    let deliveries = receiver.deliveries();
    for again in &deliveries {
        assert_eq!(again.text, deliveries[0].text);
        assert_eq!(again.header("webhook-id"), deliveries[0].header("webhook-id"));
    }
    attempts(&app).has(json!(vec![json!({"status": 500}); 8]));
}

#[test]
fn one_long_advance_makes_every_attempt() {
    let (app, receiver) = TestApp::with_receiver();
    receiver.answer_with(503);
    pay(&app);
    app.advance(RETRY_DELAYS.iter().sum());
    assert_eq!(receiver.deliveries().len(), 8);
}

#[test]
fn any_2xx_ends_the_retries_and_only_the_status_of_a_reply_is_kept() {
    let (app, receiver) = TestApp::with_receiver();
    receiver.answer_with(400);
    pay(&app);
    app.advance(0);
    receiver.answer_with(202);

    app.advance(2 * DAY);

    attempts(&app).has(json!([{"status": 400}, {"status": 202}]));
    assert!(!app.get("/sandbox/v1/events").text.contains(Receiver::REPLY_BODY));
}

#[test]
fn a_redirect_is_a_failure_and_is_not_followed() {
    let (app, receiver) = TestApp::with_receiver();
    receiver.answer_with(307);
    pay(&app);
    app.advance(5);

    let paths: Vec<String> = receiver.deliveries().into_iter().map(|d| d.path).collect();
    assert_eq!(paths, ["/webhooks", "/webhooks"]);
}

#[test]
fn an_attempt_that_got_no_answer_says_why() {
    // Bound but not listening: the port is ours, and refuses every connection.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let app =
        TestApp::with(json!({"webhookUrl": format!("http://{}/", socket.local_addr().unwrap())}));
    pay(&app);
    app.advance(0);

    let reason = attempts(&app).has(json!([{"status": null}])).string("/0/error");
    assert!(reason.to_lowercase().contains("refused"), "{reason}");
}

#[test]
fn a_resend_delivers_the_same_event_again() {
    let (app, receiver) = TestApp::with_receiver();
    pay(&app);
    app.advance(0);
    let first = receiver.wait(PAID);

    let resend = format!("/sandbox/v1/events/{}/resend", first.json.string("/id"));
    app.call("POST", &resend).send().expect(200);

    assert_eq!(receiver.wait_for(PAID, 2)[1].text, first.text);
    app.advance(DAY);
    attempts(&app).has(json!([{"status": 200}, {"status": 200}]));
}

#[test]
fn a_receiver_that_never_answers_delays_nobody_else() {
    const STUCK: usize = 80;
    let (stuck_app, stuck) = TestApp::with_receiver();
    let (app, healthy) = TestApp::with_receiver();
    stuck.stall();
    let declined = vec![body::card(1, body::DECLINED); STUCK];
    stuck_app.create(body::CHARGES, body::set(body::charge(100), "/payments", declined));
    stuck.wait("transaction.declined");

    pay(&app);
    healthy.wait(PAID);
    // Not even the same account's other endpoint.
    let elsewhere =
        Purchase::new(&stuck_app, Route::Intent).call.set("/webhookUrl", healthy.url.as_str());
    elsewhere.send().expect(201);
    healthy.wait_for(PAID, 2);

    // Had they queued behind a stuck delivery, its timeout would be on record by now.
    let timed_out = |event: &&Value| event.list("/attempts").iter().any(|a| a["status"].is_null());
    assert_eq!(stuck_app.events().iter().filter(timed_out).count(), 0);
    stuck.answer_with(200);
    stuck.wait_for("transaction.declined", STUCK);
}

#[test]
fn a_receiver_may_call_the_api_before_it_answers() {
    let (app, receiver) = TestApp::with_receiver();
    receiver.stall();
    pay(&app);
    let id = receiver.wait(PAID).json.string("/data/id");

    app.create(&format!("{}/{id}/refund-requests", body::INTENTS), json!({}));

    receiver.answer_with(200);
    app.advance(0);
    attempts(&app).has(json!([{"status": 200}]));
}

#[test]
fn a_slow_attempt_keeps_its_lease_and_is_made_again_only_if_its_gateway_dies() {
    let (mut stack, receiver) = (Stack::dedicated(1), Receiver::start());
    let app = TestApp::on(stack.target(), json!({"webhookUrl": receiver.url}));
    receiver.stall();
    pay(&app);
    receiver.wait(PAID);

    let renewed = "SELECT wake_at > taken_at + '5 s' FROM umavez.jobs WHERE queue = 'webhooks'";
    eventually("the lease is renewed", || (stack.database.query(renewed) == "t").then_some(()));
    assert_eq!(receiver.deliveries().len(), 1);

    stack.gateways[0].kill();
    // This spares the test the rest of the lease.
    stack
        .database
        .query("UPDATE umavez.jobs SET wake_at = now(), taken_at = now() - interval '1 min'");
    receiver.answer_with(200);
    stack.revive(0);
    app.advance(0);
    assert_eq!(receiver.deliveries().len(), 2);
    attempts(&app).has(json!([{"status": 200}]));
}
