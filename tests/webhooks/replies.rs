//! What a receiver's reply asks of us, as Standard Webhooks advises, and what we say when there is none.

use axum::http::StatusCode;

use crate::harness::*;

fn pay(app: &TestApp) {
    Purchase::new(app, Route::Intent).run();
    app.advance(0);
}

/// The URL of a receiver that always answers 503 with this `Retry-After`.
fn overloaded_receiver(retry_after: &'static str) -> String {
    let listener = RUNTIME.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    let reply = (StatusCode::SERVICE_UNAVAILABLE, [("retry-after", retry_after)]);
    let router = axum::Router::new().fallback(move || async move { reply });
    RUNTIME.spawn(async { axum::serve(listener, router).await.unwrap() });
    url
}

#[test]
fn retry_after_lengthens_the_wait_up_to_a_day_and_never_shortens_it() {
    for (retry_after, wait) in
        [("120", 120), ("1", 5), ("later", 5), ("Thu, 01 Jan 2150 00:00:00 GMT", DAY)]
    {
        let app = TestApp::with(json!({"webhookUrl": overloaded_receiver(retry_after)}));
        let attempts = || app.events()[0].list("/attempts").len();
        pay(&app);

        app.advance(wait - 1);
        assert_eq!(attempts(), 1, "{retry_after}");
        app.advance(1);
        assert_eq!(attempts(), 2, "{retry_after}");
    }
}

#[test]
fn a_410_disables_the_url_for_its_account_until_a_resend_gets_another_reply() {
    let (app, receiver) = TestApp::with_receiver();
    receiver.answer_with(410);
    pay(&app);
    receiver.answer_with(200);
    pay(&app);
    app.advance(2 * DAY);

    assert_eq!(receiver.deliveries().len(), 1);
    let events = json!(app.events());
    events.has(json!([
        {"status": "failed", "attempts": [{"status": null}]},
        {"status": "failed", "attempts": [{"status": 410}]},
    ]));
    assert!(events.string("/0/attempts/0/error").contains("410 Gone"), "{events}");

    pay(&TestApp::with(json!({"webhookUrl": receiver.url})));
    assert_eq!(receiver.deliveries().len(), 2);

    let resend = format!("/sandbox/v1/events/{}/resend", events.string("/0/id"));
    app.call("POST", &resend).send().expect(200).has(json!({"status": "delivered"}));
    pay(&app);
    assert_eq!(receiver.deliveries().len(), 4);
}

#[test]
fn without_ca_certificates_http_works_and_https_fails_with_the_cause_in_the_log() {
    let (database, receiver, empty) = (Database::start(), Receiver::start(), scratch_dir());
    let no_certificates = scratch_dir().join("none.pem");
    std::fs::write(&no_certificates, "").unwrap();
    let serve = database.serve().env("SSL_CERT_FILE", no_certificates.to_str().unwrap());
    let gateway = serve.env("SSL_CERT_DIR", empty.to_str().unwrap()).start();
    let app = TestApp::on(Target::of(&gateway), json!({"webhookUrl": receiver.url}));

    pay(&app);
    assert_eq!(receiver.events(), ["payment_intent.succeeded"]);

    let secure = format!("{}?token=of-the-merchant", receiver.url.replace("http:", "https:"));
    Purchase::new(&app, Route::Intent).call.set("/webhookUrl", secure).send().expect(201);
    app.advance(0);
    let (event, log) = (app.events().remove(0), gateway.log());
    let error = event.string("/attempts/0/error");
    assert!(error.contains("No CA certificates") && error.contains("ca-certificates"), "{error}");
    let line = log.lines().find(|line| line.contains("a webhook was not delivered"));
    assert!(line.is_some_and(|line| line.contains(&error) && line.contains(&event.string("/id"))));
    assert!(!log.contains("of-the-merchant"), "{log}");
}

#[test]
fn a_silent_receiver_is_given_15_seconds() {
    let (app, receiver) = TestApp::with_receiver();
    receiver.stall();
    Purchase::new(&app, Route::Intent).run();

    let attempt = eventually("the attempt ends", || app.events()[0].list("/attempts").pop());

    attempt.has(json!({"status": null, "error": "timed out: no reply within 15 seconds"}));
    assert!(attempt.int("/durationMs") >= 15_000, "{attempt}");
}
