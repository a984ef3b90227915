//! Trouble from something between the client and the gateway: a stall, a proxy's refusal, a forger.

use crate::harness::*;

#[test]
fn a_stalled_request_waits_gets_no_answer_and_does_nothing() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::Intent);
    let fault = app.arm("stall_request");
    let pending = purchase.call.start();
    fault.wait(1);
    assert!(pending.is_waiting());
    fault.release();
    assert!(pending.try_reply().is_err());
    purchase.assert_made(0);
    purchase.run();
}

#[test]
fn a_proxys_refusal_is_a_page_that_leaves_an_earlier_doubt_open() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::Intent);
    app.arm("drop_response");
    assert!(purchase.call.try_send().is_err());
    app.arm_with(json!({"kind": "proxy_reject", "status": 408}));
    let refused = purchase.call.unchecked().send();
    assert_eq!(refused.status, 408);
    assert!(refused.header("Content-Type").unwrap().starts_with("text/html"));
    app.journal()[0].has(json!({"status": 408, "delivered": true, "errorCode": null}));
    purchase.under(&new_key()).send().expect(201);
    app.get("/sandbox/v1/verdict").expect(200).has(json!({"result": "fail"}));
}

#[test]
fn a_forged_event_says_paid_under_a_wrong_signature_and_changes_nothing() {
    let (app, receiver) = TestApp::with_receiver();
    let id = app.create(body::PIX_CHARGES, body::pix_charge(1000)).string("/id");
    let forge = app.call("POST", &format!("/sandbox/v1/operations/{id}/forge-event"));
    let sent = [true, false]
        .map(|signed| json!({"type": "transaction.approved", "signed": signed, "status": 200}));
    forge.send().expect(200).has(json!({"data": sent}));
    assert!(app.events().is_empty());
    app.operations("pix_charge")[0].has(json!({"standing": "payable"}));

    app.settle(&id, "succeeded");
    let [forged, unsigned, real] = &receiver.wait_for("transaction.approved", 3)[..] else {
        panic!()
    };
    assert!(!unsigned.headers.contains_key("X-NyxPag-Signature"));
    assert_eq!(unsigned.header("X-NyxPag-Delivery"), forged.header("X-NyxPag-Delivery"));
    assert_eq!([is_signed(forged, &app), is_signed(real, &app)], [false, true]);
    forge.send().expect(409);
}

#[test]
fn forging_a_transaction_forges_its_charge_too() {
    let (app, receiver) = TestApp::with_receiver();
    app.arm("undecided");
    let charge = app.create(body::CHARGES, body::charge_paid_by(body::card(1000, body::APPROVED)));
    let id = charge.string("/transactions/0/uuid");
    app.call("POST", &format!("/sandbox/v1/operations/{id}/forge-event")).send().expect(200);
    assert_eq!(
        receiver.events(),
        ["transaction.paid", "transaction.paid", "charge.paid", "charge.paid"]
    );
}

#[test]
fn an_armed_forgery_waits_for_an_open_operation_and_for_its_release() {
    let (app, receiver) = TestApp::with_receiver();
    let fault = app.arm("forge_event");
    Purchase::new(&app, Route::Intent).run();
    let id = app.create(body::PIX_CHARGES, body::pix_charge(1000)).string("/id");
    fault.wait(1);
    fault.release();
    let forged = receiver.wait_for("transaction.approved", 2);
    assert!(forged[0].text.contains(&id) && !is_signed(&forged[0], &app));
    app.operations("pix_charge")[0].has(json!({"standing": "payable"}));
}

#[test]
fn webhook_repeat_sends_an_acknowledged_event_once_more() {
    let (app, receiver) = TestApp::with_receiver();
    app.arm("webhook_repeat");
    Purchase::new(&app, Route::Intent).run();
    receiver.wait_for("payment_intent.succeeded", 1);
    app.advance(HOUR);
    assert_eq!(receiver.events(), ["payment_intent.succeeded"; 2]);
}

fn is_signed(delivery: &Delivery, app: &TestApp) -> bool {
    let (time, signature) = delivery.header("X-NyxPag-Signature").split_once(",v1=").unwrap();
    let signed = format!("{}.{}", &time[2..], delivery.text);
    hex::encode(hmac_sha256(app.webhook_secret.as_bytes(), &signed)) == signature
}
