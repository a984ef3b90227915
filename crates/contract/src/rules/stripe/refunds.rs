//! Refunds.

use super::routes::*;
use crate::rules::prelude::*;

pub fn refunds_succeed_at_once_up_to_what_was_captured(s: &Session) -> Outcome {
    let intent = made(&pay(s, "visa&capture_method=manual&metadata[order_id]=7"))?;
    let charge = intent.string("/latest_charge")?;
    let refund = |more: &str| submit(s, "/refunds", &format!("charge={charge}{more}"));
    refund("").expect(400)?;
    made(&act(s, &intent, "/capture", "amount_to_capture=1500"))?;

    let first = refund("&amount=500&reason=duplicate&metadata[a]=b").expect(200)?;
    first.has(json!({
        "status": "succeeded", "amount": 500, "currency": "usd", "reason": "duplicate", "charge": charge,
        "payment_intent": intent["id"], "metadata": {"a": "b", "order_id": null},
    }))?;
    if s.is_ours() {
        first.has(json!({"payment_method": intent["payment_method"]}))?;
        same("the refund", reread(s, &first)?, &first)?;
    }
    charge_of(s, &intent)?.has(json!({"amount_refunded": 500, "refunded": false}))?;
    error(&refund("&amount=1001"), 400, json!({"param": "amount"}))?;
    error(&refund("&amount="), 400, json!({"param": "amount"}))?;
    refund(&format!("&payment_intent={}", intent.id()?)).expect(400)?;

    refund("").expect(200)?.has(json!({"amount": 1000}))?;
    charge_of(s, &intent)?.has(json!({"amount_refunded": 1500, "refunded": true}))?;
    error(&refund(""), 400, json!({"code": "charge_already_refunded"}))?;
    reread(s, &intent)?.has(json!({"status": "succeeded", "amount_received": 1500}))?;
    // The fee was kept.
    audit_dollars(s, -15)
}

pub fn a_pix_is_refunded_by_pix(s: &Session) -> Outcome {
    let id = made(&intent(s, PIX))?.id()?;
    let refund = submit(s, "/refunds", &format!("payment_intent={id}"));
    refund.expect(400)?;
    s.settle(&id, "succeeded")?;
    refund
        .expect(200)?
        .has(json!({"amount": 5990, "destination_details": {"type": "pix"}}))
        .map(drop)
}
