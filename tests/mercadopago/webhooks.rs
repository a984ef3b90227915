//! Notifications.

use super::support::*;
use crate::harness::body::set;
use crate::harness::*;

fn is_signed(delivery: &Delivery, secret: &str) -> bool {
    let (time, signature) =
        delivery.header("x-signature")["ts=".len()..].split_once(",v1=").unwrap();
    let (id, request_id) = (delivery.json.string("/data/id"), delivery.header("x-request-id"));
    let manifest = format!("id:{id};request-id:{request_id};ts:{time};");
    signature == hex::encode(hmac_sha256(secret.as_bytes(), &manifest))
}

/// The actions of the events about this payment or order, oldest first.
fn actions(app: &TestApp, receiver: &Receiver, made: &Value) -> Vec<String> {
    app.advance(0);
    let id = made["id"].as_str().map_or_else(|| made["id"].to_string(), str::to_owned);
    let mut deliveries = receiver.deliveries();
    deliveries.retain(|delivery| delivery.json["data"]["id"] == id);
    deliveries.iter().map(|delivery| delivery.json.string("/action")).collect()
}

#[test]
fn mp_19_a_payments_notification_only_names_it_and_is_signed_anew_on_each_attempt() {
    let (app, accounts) = TestApp::with_receiver();
    let own = Receiver::start();
    own.answer_with(500);
    let url = format!("{}?source_news=webhooks", own.url);
    let id =
        app.make(PAYMENTS, set(payment("pix"), "/notification_url", url)).int("/id").to_string();
    app.advance(5);

    let [first, second] = &own.deliveries()[..] else { panic!("{:?}", own.deliveries()) };
    assert_eq!(first.path, format!("/webhooks?source_news=webhooks&data.id={id}&type=payment"));
    first.json.has(json!({"type": "payment", "action": "payment.created", "api_version": "v1"}));
    assert_eq!(first.json["data"], json!({"id": id}));
    assert_eq!(first.text, second.text);
    assert_ne!(first.header("x-request-id"), second.header("x-request-id"));
    assert!(is_signed(first, &app.webhook_secret) && is_signed(second, &app.webhook_secret));
    assert!(accounts.deliveries().is_empty());
}

#[test]
fn mp_19_only_200_or_201_acknowledges_a_notification() {
    let (app, receiver) = TestApp::with_receiver();
    let told = || app.get("/sandbox/v1/evidence").expect(200).list("/deliveries").len();
    receiver.answer_with(204);
    app.make(PAYMENTS, payment("pix"));
    app.advance(5);
    assert_eq!(receiver.deliveries().len(), 2);

    let resend = format!("/sandbox/v1/events/{}/resend", app.events()[0].string("/id"));
    receiver.answer_with(202);
    let event = app.call("POST", &resend).send().expect(200);
    event.has(json!({"status": "pending", "attempts": [{"status": 204}, {"status": 204}, {"status": 202}]}));
    assert!(event.string("/attempts/2/error").contains("only 200 to 201"));
    assert_eq!(told(), 0);

    receiver.answer_with(201);
    let event = app.call("POST", &resend).send().expect(200);
    event.has(json!({"status": "delivered", "nextAttemptAt": null}));
    assert_eq!((&event["attempts"][3]["error"], told()), (&Value::Null, 1));
}

#[test]
fn mp_19_each_change_is_notified() {
    let (app, receiver) = TestApp::with_receiver();
    let step = |made: &Value, action: &str, body| {
        app.advance(0);
        assert!(app.act(made, action, body).send().status < 300);
    };
    let (approved, refunded) = (app.pay("APRO"), app.pay("APRO"));
    step(&refunded, "refunds", json!({"amount": 1}));
    step(&refunded, "refunds", json!({}));
    let body = set(card_order(&app.token("APRO")), "/capture_mode", "manual");
    let order = app.make(ORDERS, set(body, "/processing_mode", "manual"));
    ["process", "capture", "refund"].iter().for_each(|action| step(&order, action, json!({})));
    let failed = app.keyed(ORDERS, card_order(&app.token("OTHE"))).send().data(402);
    let [canceled, expired] = [(); 2].map(|()| app.make(ORDERS, pix_order()));
    step(&canceled, "cancel", json!({}));
    app.advance(DAY);

    for (made, wanted) in [
        (approved, &["payment.created"][..]),
        (refunded, &["payment.created", "payment.updated", "payment.updated"]),
        (order, &["order.action_required", "order.processed", "order.refunded"]),
        (failed, &["order.failed"]),
        (canceled, &["order.action_required", "order.canceled"]),
        (expired, &["order.action_required", "order.expired"]),
    ] {
        assert_eq!(actions(&app, &receiver, &made), wanted);
    }
    let document =
        app.target.documents().iter().find(|each| each.prefix == "/mercadopago").unwrap();
    for delivery in receiver.deliveries() {
        let hook = &document.root["webhooks"][delivery.json.string("/action")]["post"];
        let schema = &hook["requestBody"]["content"]["application/json"]["schema"];
        assert_eq!(document.violations(schema, &delivery.json), [""; 0]);
        assert!(is_signed(&delivery, &app.webhook_secret), "{delivery:?}");
    }
}

#[test]
fn a_forged_notification_looks_real_but_for_its_signature() {
    let (app, receiver) = TestApp::with_receiver();
    let id = app.make(PAYMENTS, payment("pix")).int("/id");
    app.advance(0);
    app.call("POST", &format!("/sandbox/v1/operations/{id}/forge-event")).send().expect(200);

    let forgeries = receiver.deliveries().split_off(1);
    assert!(forgeries.iter().any(|forged| forged.headers.contains_key("x-signature")));
    for forged in forgeries {
        forged.json.has(json!({"action": "payment.updated"}));
        assert!(forged.path.ends_with(&format!("?data.id={id}&type=payment")));
        assert!(
            !forged.headers.contains_key("x-signature") || !is_signed(&forged, &app.webhook_secret)
        );
    }
}
