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
    forge
        .send()
        .expect(200)
        .has(json!({"data": [{"type": "transaction.approved", "status": 200}]}));
    assert!(app.events().is_empty());
    app.operations("pix_charge")[0].has(json!({"standing": "payable"}));

    app.settle(&id, "succeeded");
    let [forged, real] = &receiver.wait_for("transaction.approved", 2)[..] else { panic!() };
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
    assert_eq!(receiver.events(), ["transaction.paid", "charge.paid"]);
}

fn is_signed(delivery: &Delivery, app: &TestApp) -> bool {
    use hmac::{KeyInit, Mac};

    let (time, signature) = delivery.header("X-NyxPag-Signature").split_once(",v1=").unwrap();
    let mut mac =
        hmac::Hmac::<sha2::Sha256>::new_from_slice(app.webhook_secret.as_bytes()).unwrap();
    mac.update(format!("{}.", &time[2..]).as_bytes());
    mac.update(delivery.text.as_bytes());
    hex::encode(mac.finalize().into_bytes()) == signature
}
