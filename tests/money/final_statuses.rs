//! A charge that reads `refunded` stays so.

use crate::harness::body::*;
use crate::harness::*;

/// A charge of 100 whose first payment, of 30, has been refunded. Returns its path.
fn refunded_in_part(app: &TestApp, payments: Value) -> String {
    let charge = app.create(CHARGES, set(charge(100), "/payments", payments));
    let refund = format!("/v1/transactions/{}/refund", charge.string("/transactions/0/uuid"));
    app.post(&refund, json!({})).send().expect(200);
    app.advance(1);
    format!("{CHARGES}/{}", charge.string("/uuid"))
}

#[test]
fn a_refunded_charge_takes_no_payment_and_is_not_canceled() {
    let app = TestApp::new();
    let charge = refunded_in_part(&app, json!([card(30, APPROVED)]));
    let refunded = app.get(&charge).expect(200);
    refunded.has(json!({"status": "refunded"}));

    let pay = app.post(&format!("{charge}/pay"), json!([card(70, APPROVED)]));
    pay.send().fails(422, "invalid_state").says("refunded");
    app.call("POST", &format!("{charge}/cancel")).send().expect(200);

    assert_eq!(app.get(&charge).expect(200), refunded);
}

#[test]
fn a_charge_is_not_refunded_while_a_transaction_could_still_pay_it() {
    for (outcome, status) in [("succeeded", "paid"), ("expired", "refunded")] {
        let app = TestApp::new();
        let charge = refunded_in_part(&app, json!([card(30, APPROVED), payment("pix", 70)]));
        let open = app.get(&charge).expect(200);
        open.has(json!({"status": "partially_paid", "refunded_amount": 30}));

        app.settle(&open.string("/transactions/1/uuid"), outcome);

        app.get(&charge).expect(200).has(json!({"status": status}));
        assert_eq!(app.list(&format!("{CHARGES}?status={status}")).len(), 1);
    }
}
