//! Orders.

use super::support::*;
use crate::harness::body::set;
use crate::harness::*;

const PAYMENT: &str = "/transactions/payments/0";

fn act(app: &TestApp, order: &Value, action: &str) -> Reply {
    app.act(order, action, json!({})).raw("").send()
}

#[test]
fn mp_17_an_order_is_processed_at_once_or_when_asked_and_only_once() {
    let app = TestApp::new();
    let body = set(card_order(&app.token("APRO")), "/external_reference", "order-7");
    let at_once = app.make(ORDERS, body);
    at_once.has(status("processed", "accredited")).has(json!({
        "external_reference": "order-7", "total_amount": "100.00", "total_paid_amount": "100.00",
        "transactions": {"payments": [{"amount": "100.00", "payment_method": {"id": "master", "installments": 1}}]},
    }));
    assert_eq!(app.fetch(&at_once), at_once);

    let later = app.make(ORDERS, set(card_order(&app.token("APRO")), "/processing_mode", "manual"));
    later.has(status("created", "created"));
    assert_eq!(app.earned(), NET);
    let processed = act(&app, &later, "process").expect(200);
    processed.has(status("processed", "accredited"));
    assert_eq!(processed.pointer(PAYMENT).unwrap()["id"], later.pointer(PAYMENT).unwrap()["id"]);

    for done in [at_once, later, app.make(ORDERS, pix_order())] {
        act(&app, &done, "process").fails(409, "operation_not_supported");
    }
    assert_eq!(app.earned(), 2 * NET);
    TestApp::new().get(&path_of(&processed)).fails(404, "order_not_found");
}

#[test]
fn mp_17_a_declined_order_is_a_402_that_holds_it_and_is_final() {
    let app = TestApp::new();
    let manual =
        app.make(ORDERS, set(card_order(&app.token("FUND")), "/processing_mode", "manual"));
    for reply in
        [app.keyed(ORDERS, card_order(&app.token("FUND"))).send(), act(&app, &manual, "process")]
    {
        let order = reply.fails(402, "failed").data(402);
        let detail = format!("{}: insufficient_amount", order.string(&format!("{PAYMENT}/id")));
        reply.json.has(json!({"errors": [{"details": [detail]}]}));

        act(&app, &order, "process").fails(409, "operation_not_supported");
        act(&app, &order, "cancel").fails(409, "cannot_cancel_order");
        assert_eq!(app.fetch(&order), order);
    }
}

#[test]
fn mp_17_a_pix_or_boleto_order_waits_for_its_payer_until_it_expires() {
    let app = TestApp::new();
    let pix = app.make(ORDERS, pix_order());
    let boleto = app.make(ORDERS, order(json!({"id": "boleto", "type": "ticket"})));
    let brief =
        app.make(ORDERS, set(pix_order(), &format!("{PAYMENT}/expiration_time"), "PT1H30M"));
    pix.has(status("action_required", "waiting_transfer"))
        .has(json!({"total_paid_amount": "0.00"}));
    boleto.has(status("action_required", "waiting_payment"));

    for (order, code) in [(&pix, "qr_code"), (&boleto, "digitable_line")] {
        app.pay_code(&order.string(&format!("{PAYMENT}/payment_method/{code}"))).send().expect(200);
        app.fetch(order)
            .has(status("processed", "accredited"))
            .has(json!({"total_paid_amount": "100.00"}));
    }
    app.advance(90 * MINUTE - 1);
    app.fetch(&brief).has(json!({"status": "action_required"}));
    app.advance(1);
    app.fetch(&brief).has(status("expired", "expired"));
    act(&app, &brief, "cancel").fails(409, "cannot_cancel_order");
}

#[test]
fn mp_18_an_order_is_captured_whole_and_canceled_only_while_it_waits() {
    let app = TestApp::new();
    let authorize =
        || app.make(ORDERS, set(card_order(&app.token("APRO")), "/capture_mode", "manual"));
    let held = authorize();
    held.has(status("action_required", "waiting_capture"));
    app.act(&held, "capture", json!({"amount": "10.00"}))
        .send()
        .fails(400, "unsupported_properties");
    assert_eq!(app.earned(), 0);
    act(&app, &held, "capture").expect(200).has(status("processed", "accredited"));
    act(&app, &held, "capture").fails(409, "cannot_capture_order");
    act(&app, &held, "cancel").fails(409, "cannot_cancel_order");

    let created = app.make(ORDERS, set(pix_order(), "/processing_mode", "manual"));
    for open in [authorize(), app.make(ORDERS, pix_order()), created] {
        act(&app, &open, "cancel").expect(200).has(status("canceled", "canceled"));
        act(&app, &open, "cancel").fails(409, "order_already_canceled");
        act(&app, &open, "capture").fails(409, "cannot_capture_order");
        act(&app, &open, "process").expect(409);
    }
    assert_eq!(app.earned(), NET);
}

#[test]
fn mp_18_an_order_is_refunded_in_part_by_its_payments_id_or_whole_with_no_body() {
    let app = TestApp::new();
    let [order, other] = [(); 2].map(|()| app.make(ORDERS, card_order(&app.token("APRO"))));
    let [id, other_id] = [&order, &other].map(|each| each.string(&format!("{PAYMENT}/id")));
    let refund = |id: &str, amount: &str| {
        app.act(&order, "refund", json!({"transactions": [{"id": id, "amount": amount}]})).send()
    };

    refund(&other_id, "10.00").fails(400, "invalid_transaction_id");
    refund(&id, "100.01").fails(400, "refund_amount_exceeds");
    refund(&id, "").fails(400, "property_value");
    app.act(&order, "refund", json!({"amount": "10.00"}))
        .send()
        .fails(400, "unsupported_properties");
    app.act(&order, "refund", json!({"transactions": []})).send().fails(400, "property_value");
    let part = json!({"transaction_id": id, "amount": "30.00", "status": "processed"});
    let partly = refund(&id, "30").expect(201);
    partly
        .has(status("processed", "partially_refunded"))
        .has(json!({"transactions": {"refunds": [part]}}));
    let wholly = act(&app, &order, "refund").expect(201);
    wholly
        .has(status("refunded", "refunded"))
        .has(json!({"transactions": {"refunds": [part, {"amount": "70.00"}]}}));

    assert_eq!(app.fetch(&order), wholly);
    act(&app, &order, "refund").fails(409, "order_already_refunded");
    act(&app, &app.make(ORDERS, pix_order()), "refund").fails(409, "cannot_refund_order");
    assert_eq!(app.earned(), 2 * NET - AMOUNT);
}
