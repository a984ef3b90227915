//! Refunds.

use super::*;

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
fn str_20_no_refund_makes_money() {
    let app = TestApp::new();
    let refund = |intent: &Value| app.make("/refunds", &format!("payment_intent={}", id(intent)));
    let intent = app.pay("visa").send().expect(200);
    for _ in 0..2 {
        app.arm("decline");
        refund(&intent);
        assert_eq!(app.dollars(), -20);
        app.advance(1);
        assert_eq!(app.dollars(), 1980);
    }

    refund(&intent).has(json!({"status": "succeeded"}));
    assert_eq!(app.dollars(), -20);
    app.pay("visa").send().expect(200);
    assert_eq!(app.dollars(), 1960);
}

#[test]
fn a_charge_counts_all_of_its_refunds() {
    let app = TestApp::new();
    let charge = app.pay("visa").send().expect(200).string("/latest_charge");
    let refund = format!("charge={charge}&amount=1&expand[]=charge.refunds");
    let mut made = Vec::new();
    for count in 1..=103 {
        let refund = app.make("/refunds", &refund);
        assert_eq!(refund.int("/charge/refunds/total_count"), count);
        made.push(id(&refund));
    }

    let shown = app.read(&format!("/charges/{charge}?expand[]=refunds"));
    shown["refunds"].has(json!({"total_count": 103, "has_more": true}));
    let oldest =
        app.read(&format!("/refunds?starting_after={}&expand[]=data.charge.refunds", made[2]));
    assert_eq!(oldest.int("/data/0/charge/refunds/total_count"), 103);
}
