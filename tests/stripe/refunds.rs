//! Refunds.

use super::*;

#[test]
fn str_20_refunds_succeed_at_once_up_to_what_was_captured() {
    let app = TestApp::new();
    let intent = app.pay("visa&capture_method=manual&metadata[order_id]=7").send().expect(200);
    let charge = intent.string("/latest_charge");
    let refund = |more: &str| app.submit("/refunds", &format!("charge={charge}&{more}")).send();
    refund("").expect(400);
    app.act(&intent, "/capture", "amount_to_capture=1500").expect(200);

    let first = refund("amount=500&reason=duplicate&metadata[a]=b").expect(200);
    first.has(json!({
        "status": "succeeded", "amount": 500, "currency": "usd", "reason": "duplicate", "charge": charge,
        "payment_intent": id(&intent), "payment_method": intent["payment_method"], "metadata": {"a": "b", "order_id": null},
    }));
    assert_eq!(app.reread(&first), first);
    app.read(&format!("/charges/{charge}")).has(json!({"amount_refunded": 500, "refunded": false}));
    error(&refund("amount=1001"), 400, json!({"param": "amount"}));
    error(&refund("amount="), 400, json!({"param": "amount"}));
    refund(&format!("payment_intent={}", id(&intent))).expect(400);

    refund("").expect(200).has(json!({"amount": 1000}));
    app.read(&format!("/charges/{charge}")).has(json!({"amount_refunded": 1500, "refunded": true}));
    error(&refund(""), 400, json!({"code": "charge_already_refunded"}));
    app.reread(&intent).has(json!({"status": "succeeded", "amount_received": 1500}));
    assert_eq!(app.dollars(), 0);
}

#[test]
fn str_20_a_fault_leaves_a_refund_pending_and_a_failed_one_gives_the_money_back() {
    let (app, receiver) = TestApp::with_receiver();
    let intent = id(&app.pay("visa").send().expect(200));
    for (fault, status, dollars) in [("decline", "failed", 1980), ("undecided", "succeeded", 1480)]
    {
        app.arm(fault);
        let refund = app.make("/refunds", &format!("payment_intent={intent}&amount=500"));
        refund.has(json!({"status": "pending"}));
        app.advance(5 * MINUTE);
        app.reread(&refund).has(json!({"status": status}));
        assert_eq!(app.dollars(), dollars);
    }
    receiver.wait("refund.failed");
    receiver.wait_for("refund.updated", 2)[0]
        .json
        .has(json!({"data": {"previous_attributes": {"status": "pending"}}}));
}

#[test]
fn str_20_a_pix_is_refunded_by_pix() {
    let app = TestApp::new();
    let intent =
        id(&app
            .make(INTENTS, "amount=900&currency=brl&confirm=true&payment_method_data[type]=pix"));
    let refund = app.submit("/refunds", &format!("payment_intent={intent}"));
    refund.send().expect(400);
    app.settle(&intent, "succeeded");
    refund.send().expect(200).has(json!({"amount": 900, "destination_details": {"type": "pix"}}));
}
