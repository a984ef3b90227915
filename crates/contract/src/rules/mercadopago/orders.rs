//! Orders.

use super::routes::*;
use crate::rules::prelude::*;

fn is_unchanged(s: &Session, order: &Value) -> Outcome {
    s.unchanged(&fetch(s, order)?, order, &["status"])
}

pub fn an_order_is_processed_at_once_or_when_asked_and_only_once(s: &Session) -> Outcome {
    let at_once =
        s.create(ORDERS, set(card_order(&token(s, "APRO")?), "/external_reference", "order-7"))?;
    at_once.has(status("processed", "accredited"))?.has(json!({
        "external_reference": "order-7", "total_amount": "100.00", "total_paid_amount": "100.00",
        "transactions": {"payments": [{"amount": "100.00", "payment_method": {"id": "master", "installments": 1}}]},
    }))?;
    is_unchanged(s, &at_once)?;

    let later = manual_order(s, "processing")?;
    later.has(status("created", "created"))?;
    s.audit_earnings(NET)?;
    let processed = act(s, &later, "process").expect(200)?;
    processed.has(status("processed", "accredited"))?;
    same("the id of its payment", payment_id(&processed)?, payment_id(&later)?)?;

    for done in [at_once, later, s.create(ORDERS, pix_order())?] {
        act(s, &done, "process").fails(409, "operation_not_supported")?;
    }
    if s.is_ours() {
        let stranger = Session::open(s.site, s.route)?;
        stranger.get(&path_of(&processed)).fails(404, "order_not_found")?;
    }
    s.audit_earnings(2 * NET)
}

pub fn an_orders_reference_has_at_most_64_plain_characters(s: &Session) -> Outcome {
    let named =
        |reference: &str| s.keyed(ORDERS, set(pix_order(), "/external_reference", reference));
    for wrong in ["order:7", "order 7", "order.7", "pedido-nº7", &"a".repeat(65)] {
        mentions(s, &named(wrong).fails(400, "property_value")?, "external_reference")?;
    }
    named(&format!("Order-7_{}", "a".repeat(56))).expect(201).map(drop)
}

pub fn only_an_order_by_card_needs_no_email(s: &Session) -> Outcome {
    let only_named = json!({"first_name": "Compradora"});
    let by_pix = s.keyed(ORDERS, set(pix_order(), "/payer", only_named.clone()));
    mentions(s, &by_pix.fails(400, "required_properties")?, "payer.email")?;
    let mut with_no_payer = card_order(&token(s, "APRO")?);
    with_no_payer.as_object_mut().map(|fields| fields.remove("payer"));
    for order in [set(card_order(&token(s, "APRO")?), "/payer", only_named), with_no_payer] {
        s.keyed(ORDERS, order).expect(201)?.has(status("processed", "accredited"))?;
    }
    let payment = s.keyed(PAYMENTS, card_payment(&token(s, "APRO")?));
    has_cause(&payment.set("/payer/email", Value::Null), 400, 4050).map(drop)
}

pub fn a_declined_order_is_a_402_that_holds_it_and_is_final(s: &Session) -> Outcome {
    let manual =
        s.create(ORDERS, set(card_order(&token(s, "FUND")?), "/processing_mode", "manual"))?;
    for call in [s.keyed(ORDERS, card_order(&token(s, "FUND")?)), act(s, &manual, "process")] {
        let answer = call.fails(402, "failed")?.json;
        let order = &answer["data"];
        answer.has(json!({"errors": [{"details": [format!("{}: insufficient_amount", payment_id(order)?)]}]}))?;

        act(s, order, "process").fails(409, "operation_not_supported")?;
        act(s, order, "cancel").fails(409, "cannot_cancel_order")?;
        is_unchanged(s, order)?;
    }
    Ok(())
}

pub fn a_pix_or_boleto_order_waits_for_its_payer_until_it_expires(s: &Session) -> Outcome {
    let pix = s.create(ORDERS, pix_order())?;
    let boleto = s.create(ORDERS, order(json!({"id": "boleto", "type": "ticket"})))?;
    let brief =
        s.create(ORDERS, set(pix_order(), &format!("{ITS_PAYMENT}/expiration_time"), "PT1H30M"))?;
    pix.has(status("action_required", "waiting_transfer"))?
        .has(json!({"total_paid_amount": "0.00"}))?;
    boleto.has(status("action_required", "waiting_payment"))?;

    for (order, code) in [(&pix, "qr_code"), (&boleto, "digitable_line")] {
        s.pay_code(&order.string(&format!("{ITS_PAYMENT}/payment_method/{code}"))?).expect(200)?;
        fetch(s, order)?
            .has(status("processed", "accredited"))?
            .has(json!({"total_paid_amount": "100.00"}))?;
    }
    s.advance(90 * MINUTE - 1)?;
    fetch(s, &brief)?.has(json!({"status": "action_required"}))?;
    s.advance(1)?;
    fetch(s, &brief)?.has(status("expired", "expired"))?;
    act(s, &brief, "cancel").fails(409, "cannot_cancel_order").map(drop)
}

pub fn an_order_is_captured_whole_and_canceled_only_while_it_waits(s: &Session) -> Outcome {
    let held = manual_order(s, "capture")?;
    held.has(status("action_required", "waiting_capture"))?;
    act(s, &held, "capture")
        .json(&json!({"amount": "10.00"}))
        .fails(400, "unsupported_properties")?;
    s.audit_earnings(0)?;
    act(s, &held, "capture").expect(200)?.has(status("processed", "accredited"))?;
    act(s, &held, "capture").fails(409, "cannot_capture_order")?;
    act(s, &held, "cancel").fails(409, "cannot_cancel_order")?;

    let created = s.create(ORDERS, set(pix_order(), "/processing_mode", "manual"))?;
    for open in [manual_order(s, "capture")?, s.create(ORDERS, pix_order())?, created] {
        act(s, &open, "cancel").expect(200)?.has(status("canceled", "canceled"))?.has(
            json!({"transactions": {"payments": [status("canceled", "canceled_transaction")]}}),
        )?;
        act(s, &open, "cancel").fails(409, "order_already_canceled")?;
        act(s, &open, "capture").fails(409, "cannot_capture_order")?;
        act(s, &open, "process").expect(409)?;
    }
    s.audit_earnings(NET)
}

pub fn an_order_is_refunded_in_part_by_its_payments_id_or_whole(s: &Session) -> Outcome {
    let paid = || s.create(ORDERS, card_order(&token(s, "APRO")?));
    let (order, other_id) = (paid()?, payment_id(&paid()?)?);
    let (id, refund) = (payment_id(&order)?, || act(s, &order, "refund"));
    let part = |id: &str, amount: &str| {
        refund().json(&json!({"transactions": [{"id": id, "amount": amount}]}))
    };
    for (call, code) in [
        (part(&other_id, "10.00"), "invalid_transaction_id"),
        (part(&id, "100.01"), "refund_amount_exceeds"),
        (part(&id, ""), "property_value"),
        (refund().json(&json!({"amount": "10.00"})), "unsupported_properties"),
        (refund().json(&json!({"transactions": []})), "property_value"),
    ] {
        call.fails(400, code)?;
    }

    let first = json!({"transaction_id": id, "amount": "30.00", "status": "processed"});
    let partly = part(&id, "30").expect(201)?;
    partly
        .has(status("processed", "partially_refunded"))?
        .has(json!({"transactions": {"refunds": [first]}}))?;
    let wholly = refund().expect(201)?;
    wholly
        .has(status("refunded", "refunded"))?
        .has(json!({"transactions": {"refunds": [first, {"amount": "70.00"}]}}))?;

    is_unchanged(s, &wholly)?;
    refund().fails(409, "order_already_refunded")?;
    act(s, &s.create(ORDERS, pix_order())?, "refund").fails(409, "cannot_refund_order")?;
    s.audit_earnings(2 * NET - AMOUNT)
}
