//! Both signature schemes, recomputed from their definitions.

use base64::prelude::*;

use crate::harness::body::*;
use crate::harness::*;

/// Verifiers refuse a timestamp that is further than this from their own clock.
const TOLERANCE_SECONDS: i64 = 300;

#[track_caller]
fn assert_real_time(timestamp: &str) {
    let skew = chrono::Utc::now().timestamp() - timestamp.parse::<i64>().unwrap();
    assert!(skew.abs() < TOLERANCE_SECONDS, "{skew} s of skew");
}

each_route!(standard_webhooks_verify_after_the_clock_has_moved_a_month: Charge, Intent);
fn standard_webhooks_verify_after_the_clock_has_moved_a_month(route: Route) {
    let (app, receiver) = TestApp::with_receiver();
    app.advance(30 * DAY);
    Purchase::new(&app, route).run();
    app.advance(0);

    let delivery = receiver.deliveries().remove(0);
    let (id, timestamp) = (delivery.header("webhook-id"), delivery.header("webhook-timestamp"));
    let key = BASE64_STANDARD.decode(app.webhook_secret.strip_prefix("whsec_").unwrap()).unwrap();
    let signature = hmac_sha256(&key, &format!("{id}.{timestamp}.{}", delivery.text));
    assert_eq!(
        delivery.header("webhook-signature"),
        format!("v1,{}", BASE64_STANDARD.encode(signature))
    );
    assert_eq!(delivery.json["id"], id);
    assert_eq!(delivery.header("content-type"), "application/json");
    assert_real_time(timestamp);
}

#[test]
fn pix_signs_with_the_whole_secret_that_the_account_chose() {
    let receiver = Receiver::start();
    let secret = format!("whsec_{}", BASE64_STANDARD.encode([7; 32]));
    let app = TestApp::with(json!({"webhookSecret": secret, "webhookUrl": receiver.url}));
    app.create(PIX_CHARGES, set(pix_charge(100), "/description", "Pão de queijo"));
    app.advance(30 * DAY);

    let delivery = receiver.wait("transaction.cancelled");
    let header = delivery.header("X-NyxPag-Signature").strip_prefix("t=").unwrap();
    let (timestamp, signature) = header.split_once(",v1=").unwrap();
    let expected = hmac_sha256(secret.as_bytes(), &format!("{timestamp}.{}", delivery.text));
    assert_eq!(signature, hex::encode(expected));
    assert_eq!(delivery.header("X-NyxPag-Event"), "transaction.cancelled");
    assert_eq!(delivery.json["id"], delivery.header("X-NyxPag-Delivery"));
    assert_real_time(timestamp);
}
