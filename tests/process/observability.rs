//! What an operator sees: metrics and the log.

use crate::harness::*;

#[test]
fn a_payers_secret_address_stays_out_of_the_log() {
    let stack = Stack::dedicated(1);
    let app = TestApp::on(stack.target(), json!({}));
    Purchase::new(&app, Route::PixCharge).run();
    let operation = &app.operations("pix_charge")[0];
    let link = operation.string("/payerUrl");
    assert_eq!(app.visit("GET", &link).send().status, 200);

    let log = stack.gateways[0].log();
    assert!(log.contains(&format!("/payer/{}", operation.string("/id"))), "{log}");
    assert!(!log.contains(link.rsplit('/').next().unwrap()), "{log}");
}

#[test]
fn metrics_count_requests_and_decisions_and_the_log_can_be_json() {
    let database = Database::start();
    let gateway = database.serve().args(&["--log-format", "json"]).start();
    let app = TestApp::on(Target::of(&gateway), json!({}));
    let purchase = Purchase::new(&app, Route::PixCharge);
    purchase.call.send().expect(201);
    let replays = [purchase.call.send(), purchase.call.send()];

    let metrics = app.call("GET", "/metrics").unchecked().send().text;
    for line in [
        r#"umavez_requests_total{method="POST",route="/pix/v1/transactions",status="200"} 2"#,
        r#"umavez_request_duration_seconds_count{method="POST",route="/pix/v1/transactions"} 3"#,
        r#"umavez_idempotency_decisions_total{profile="pix",decision="executed"} 1"#,
        r#"umavez_idempotency_decisions_total{profile="pix",decision="replayed"} 2"#,
        "umavez_job_lag_seconds 0.0",
    ] {
        assert!(metrics.lines().any(|present| present == line), "expected {line} in {metrics}");
    }
    assert!(!metrics.contains("umavez_pool_connections 0\n"), "{metrics}");

    let id = replays[1].header("Umavez-Request-Id").unwrap();
    let log = gateway.log();
    let mut lines = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let line = lines.find(|line| line["id"] == id).unwrap();
    line.has(json!({"method": "POST", "path": "/pix/v1/transactions", "status": 200}));
}
