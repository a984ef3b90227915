//! An intent's attempts by card: declines, 3DS, captures and cancelling.

use super::routes::*;
use crate::rules::prelude::*;

pub fn after_a_decline_the_intent_needs_another_method(s: &Session) -> Outcome {
    let intent = open(s, "description=Tea&metadata[order_id]=7")?;
    let confirm = act(s, &intent, "/confirm", "");
    unexpected_state(&confirm, "requires_payment_method")?;
    let ready = made(&act(s, &intent, "", "payment_method=pm_card_chargeDeclined"))?;
    ready.has(json!({"status": "requires_confirmation"}))?;

    let decline = json!({
        "type": "card_error", "payment_method": {"card": {"last4": "0002"}},
        "payment_intent": {"status": "requires_payment_method", "payment_method": null, "last_payment_error": {"code": "card_declined"}},
    });
    let declined = error(&confirm, 402, decline)?;
    s.unchanged(&reread(s, &intent)?, &declined["payment_intent"], &["status"])?;
    charge_of(s, &intent)?.has(json!({
        "id": declined["charge"], "status": "failed", "paid": false, "failure_code": "card_declined",
        "outcome": {"type": "issuer_declined", "reason": "generic_decline"},
    }))?;
    unexpected_state(&confirm, "requires_payment_method")?;

    made(&act(s, &intent, "", "amount=1000"))?;
    let paid = act(s, &intent, "/confirm", VISA).expect(200)?;
    paid.has(json!({"status": "succeeded", "amount_received": 1000, "last_payment_error": null}))?;
    charge_of(s, &intent)?
        .has(json!({"captured": true, "description": "Tea", "metadata": {"order_id": "7"}}))?;
    audit_dollars(s, 990)
}

pub fn an_intent_is_paid_once_and_then_only_its_description_changes(s: &Session) -> Outcome {
    let intent = made(&pay(s, "visa"))?;
    for (action, form) in [
        ("/confirm", VISA),
        ("/confirm", ""),
        ("", "amount=900"),
        ("/cancel", ""),
        ("/capture", ""),
    ] {
        unexpected_state(&act(s, &intent, action, form), "succeeded")?;
    }
    s.unchanged(&reread(s, &intent)?, &intent, &["status", "amount", "latest_charge"])?;
    act(s, &intent, "", "description=Tea&metadata[a]=b")
        .expect(200)?
        .has(json!({"description": "Tea"}))?;
    make(s, "/refunds", &format!("payment_intent={}", intent.id()?))?;
    unexpected_state(&act(s, &intent, "/confirm", VISA), "succeeded")
}

pub fn an_undecided_card_takes_no_other_attempt(s: &Session) -> Outcome {
    s.arm("undecided")?;
    let intent = made(&pay(s, "visa"))?;
    charge_of(s, &intent)?.has(json!({"status": "pending", "paid": false}))?;
    for (action, form) in [("/confirm", VISA), ("/cancel", "")] {
        unexpected_state(&act(s, &intent, action, form), "processing")?;
    }
    s.advance(5 * MINUTE)?;
    reread(s, &intent)?.has(json!({"status": "succeeded"})).map(drop)
}

fn is_declined_for_want_of_3ds(s: &Session, how: &str) -> Outcome {
    let call = pay(s, &format!("authenticationRequired&{how}"));
    error(&call, 402, json!({"code": "authentication_required"})).map(drop)
}

pub fn a_card_that_needs_3ds_waits_unless_its_buyer_is_away(s: &Session) -> Outcome {
    let waiting = pay(s, "authenticationRequired").expect(200)?;
    waiting.has(json!({"status": "requires_action", "latest_charge": null}))?;
    let away = ["off_session=true", "off_session=recurring", "error_on_requires_action=true"];
    away.iter().try_for_each(|how| is_declined_for_want_of_3ds(s, how))
}

pub fn a_manual_confirmation_declines_a_card_that_needs_3ds(s: &Session) -> Outcome {
    is_declined_for_want_of_3ds(s, "confirmation_method=manual")
}

pub fn a_card_that_was_set_up_needs_no_buyer(s: &Session) -> Outcome {
    let card = "authenticationRequiredSetupForOffSession";
    pay(s, &format!("{card}&off_session=true")).expect(200)?.has(json!({"status": "succeeded"}))?;
    pay(s, card).expect(200)?.has(json!({"next_action": {"type": "use_stripe_sdk"}})).map(drop)
}

pub fn an_authorization_is_captured_once_in_whole_or_in_part(s: &Session) -> Outcome {
    let intent = pay(s, "visa&capture_method=manual").expect(200)?;
    intent.has(
        json!({"status": "requires_capture", "amount_capturable": 2000, "amount_received": 0}),
    )?;
    let charge = charge_of(s, &intent)?;
    charge.has(json!({"status": "succeeded", "paid": true, "captured": false, "balance_transaction": null}))?;
    let deadline =
        json!({"card": {"capture_before": charge.int("/created")?.saturating_add(7 * DAY)}});
    charge["payment_method_details"].has(deadline)?;
    let capture = |amount: i64| act(s, &intent, "/capture", &format!("amount_to_capture={amount}"));
    error(&capture(2001), 400, json!({"code": "amount_too_large"}))?;
    audit_dollars(s, 0)?;

    let captured = capture(1200).expect(200)?;
    captured.has(json!({"status": "succeeded", "amount": 2000, "amount_capturable": 0, "amount_received": 1200}))?;
    charge_of(s, &intent)?
        .has(json!({"amount": 2000, "amount_captured": 1200, "amount_refunded": 0}))?;
    unexpected_state(&capture(800), "succeeded")?;
    audit_dollars(s, 1188)
}

pub fn an_authorization_lapses_after_7_days(s: &Session) -> Outcome {
    let intent = made(&pay(s, "visa&capture_method=manual"))?;
    s.advance(7 * DAY - 1)?;
    reread(s, &intent)?.has(json!({"status": "requires_capture"}))?;
    s.advance(1)?;
    reread(s, &intent)?.has(json!({"status": "canceled", "cancellation_reason": "expired"}))?;
    unexpected_state(&act(s, &intent, "/capture", ""), "canceled")
}

pub fn an_unpaid_intent_is_canceled_once_and_for_good(s: &Session) -> Outcome {
    let mut unpaid = vec![
        open(s, "")?,
        made(&pay(s, "visa&capture_method=manual"))?,
        made(&pay(s, "authenticationRequired"))?,
    ];
    // Few accounts elsewhere can take a Pix.
    unpaid.extend(s.is_ours().then(|| made(&intent(s, PIX))).transpose()?);
    for intent in unpaid {
        let canceled = act(s, &intent, "/cancel", "cancellation_reason=duplicate").expect(200)?;
        canceled.has(json!({
            "status": "canceled", "cancellation_reason": "duplicate", "next_action": null, "amount_capturable": 0,
        }))?;
        for (action, form) in [("/cancel", ""), ("/capture", ""), ("/confirm", VISA)] {
            unexpected_state(&act(s, &intent, action, form), "canceled")?;
        }
        if s.is_ours() {
            canceled.has(json!({"canceled_at": intent["created"]}))?;
            s.settlement(&intent.id()?, "succeeded").expect(409)?;
        }
    }
    audit_dollars(s, 0)?;
    s.audit_earnings(0)
}

pub fn a_card_takes_only_a_descriptors_suffix(s: &Session) -> Outcome {
    let refuses = |call: Call<'_>| error(&call, 400, json!({"type": "invalid_request_error"}));
    let whole = "statement_descriptor=TEA+SHOP";
    refuses(pay(s, &format!("visa&{whole}")))?;
    refuses(intent(s, &format!("amount=900&currency=usd&{whole}")))?;
    audit_rows(s, INTENTS, 0)?;

    let held = made(&pay(s, "visa&capture_method=manual&statement_descriptor_suffix=TEA"))?;
    refuses(act(s, &held, "", whole))?;
    refuses(act(s, &held, "/capture", whole))?;
    let unchanged = json!({
        "status": "requires_capture", "statement_descriptor": null, "statement_descriptor_suffix": "TEA",
    });
    reread(s, &held)?.has(unchanged).map(drop)
}

pub fn an_intent_that_no_card_can_pay_takes_a_whole_descriptor(s: &Session) -> Outcome {
    let form = "amount=900&currency=brl&payment_method_types[]=pix&statement_descriptor=TEA+SHOP";
    let by_pix = made(&intent(s, form))?;
    by_pix.has(json!({"statement_descriptor": "TEA SHOP"}))?;
    let by_card = format!("payment_method_types[]=card&{VISA}");
    error(&act(s, &by_pix, "/confirm", &by_card), 400, json!({"param": "statement_descriptor"}))?;
    made(&act(s, &by_pix, "", &format!("{by_card}&statement_descriptor="))).map(drop)
}
