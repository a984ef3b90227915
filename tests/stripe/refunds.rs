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
