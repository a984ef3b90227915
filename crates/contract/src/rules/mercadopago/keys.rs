//! `X-Idempotency-Key`, on each route that takes it.

use super::routes::*;
use crate::rules::prelude::*;
use crate::rules::shared;

/// A request for each keyed route of Orders, with all that it needs, and the status of its success.
fn changes_to_orders<'a>(s: &'a Session) -> Outcome<[(Call<'a>, u16); 5]> {
    let paid = s.create(ORDERS, card_order(&token(s, "APRO")?))?;
    let part = json!({"transactions": [{"id": payment_id(&paid)?, "amount": "10.00"}]});
    Ok([
        (s.keyed(ORDERS, card_order(&token(s, "APRO")?)), 201),
        (act(s, &manual_order(s, "processing")?, "process"), 200),
        (act(s, &manual_order(s, "capture")?, "capture"), 200),
        (act(s, &manual_order(s, "processing")?, "cancel"), 200),
        (act(s, &paid, "refund").json(&part), 201),
    ])
}

fn is_a_mismatch(call: &Call) -> Outcome {
    let (status, code) =
        if call.path.starts_with(ORDERS) { ORDER.mismatch } else { PAYMENT.mismatch };
    call.fails(status, code).map(drop)
}

/// On Umavez, also claims that `claims` moves no money.
fn moves_nothing(s: &Session, claims: impl FnOnce() -> Outcome) -> Outcome {
    let balance = || s.is_ours().then(|| s.balance()).transpose();
    let before = balance()?;
    claims()?;
    same("the balance", balance()?, before)
}

pub fn a_key_is_needed_and_need_not_be_a_uuid(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let in_another_header = purchase.keyless().header("Idempotency-Key", &new_key());
    for keyless in [purchase.keyless(), purchase.under(" "), in_another_header] {
        mentions(s, &has_cause(&keyless, 400, 4292)?, "X-Idempotency-Key can't be null")?;
    }
    mentions(s, &has_cause(&purchase.under(&key_of(129)), 400, 1)?, "1 to 128")?;
    purchase.made(0)?;

    let as_python_sends = uuid::Uuid::new_v4().as_u128().to_string();
    purchase.runs(&purchase.under(&as_python_sends)).map(drop)
}

pub fn each_change_to_an_order_needs_a_key_of_up_to_128_characters(s: &Session) -> Outcome {
    for (call, status) in changes_to_orders(s)? {
        call.keyless().fails(400, "empty_required_header")?;
        call.key(&key_of(129)).fails(400, "invalid_idempotency_key_length")?;
        call.key(&key_of(128)).expect(status)?;
    }
    Ok(())
}

pub fn a_replay_is_the_first_answer_after_the_payment_has_changed(s: &Session) -> Outcome {
    let call = s.purchase()?.call;
    let first = call.answers(201).set_up()?;
    act(s, &first.json, "refunds").expect(201).set_up()?;
    call.send()?.repeats(&first).map(drop)
}

pub fn each_change_to_an_order_replays(s: &Session) -> Outcome {
    for (call, status) in changes_to_orders(s)? {
        let first = call.answers(status).set_up()?;
        moves_nothing(s, || call.send()?.repeats(&first).map(drop))?;
    }
    Ok(())
}

pub fn a_replay_is_pending_after_the_pix_was_paid_or_its_date_has_passed(s: &Session) -> Outcome {
    let soon = (s.now()? + chrono::TimeDelta::minutes(30)).to_rfc3339();
    let call = s.keyed(PAYMENTS, set(payment("pix"), "/date_of_expiration", soon));
    let first = call.answers(201).set_up()?;
    s.settle(&first.json.id()?, "succeeded")?;
    s.advance(HOUR)?;

    call.send()?.repeats(&first)?;
    fetch(s, &first.json)?.has(status("approved", "accredited"))?;
    has_cause(&call.key(&new_key()), 400, 23).map(drop)
}

pub fn a_key_in_flight_is_locked_with_no_wait_stated(s: &Session) -> Outcome {
    shared::in_flight(s, |_, rival| rival.has_header("Retry-After", None))
}

pub fn each_change_to_an_order_locks_its_key(s: &Session) -> Outcome {
    for (call, status) in changes_to_orders(s)? {
        let (hold, first) = call.hold()?;
        call.fails(423, "resource_locked")?.has_header("Retry-After", None)?;
        hold.release()?;
        let first = first.reply()?.answers(status)?;
        call.send()?.repeats(&first)?;
    }
    Ok(())
}

pub fn a_key_is_refused_with_another_target_or_on_another_route(s: &Session) -> Outcome {
    let refund_of_a_new_payment =
        || Ok(act(s, &pay(s, "APRO")?, "refunds").json(&json!({"amount": 10})));
    let (refund, key) = (refund_of_a_new_payment()?, new_key());
    let mut others =
        vec![refund_of_a_new_payment()?, s.post(PAYMENTS, card_payment(&token(s, "APRO")?))];
    others.extend(changes_to_orders(s)?.map(|(call, _)| call));
    let first = refund.key(&key).answers(201).set_up()?;

    moves_nothing(s, || others.iter().try_for_each(|call| is_a_mismatch(&call.key(&key))))?;
    refund.key(&key).set("/amount", reais(1_000)).send()?.repeats(&first).map(drop)
}

pub fn a_key_that_processed_one_order_does_not_answer_for_another(s: &Session) -> Outcome {
    let waiting = || s.create(ORDERS, set(pix_order(), "/processing_mode", "manual"));
    let (one, other, key) = (waiting()?, waiting()?, new_key());
    act(s, &one, "process").key(&key).expect(200).set_up()?;

    is_a_mismatch(&act(s, &other, "process").key(&key))?;
    is_a_mismatch(&act(s, &one, "cancel").key(&key))
}

/// By Pix, since a card's token would be spent.
pub fn a_payments_key_pays_again_after_24_hours(s: &Session) -> Outcome {
    let call = s.keyed(PAYMENTS, payment("pix"));
    let first = call.answers(201).set_up()?;
    s.advance(DAY - 1)?;
    call.send()?.repeats(&first)?;
    s.advance(1)?;
    ensure(call.expect(201)?["id"] != first.json["id"], "a new payment")
}

pub fn a_decline_replays_and_an_error_leaves_the_key_free(s: &Session) -> Outcome {
    let (body, declined): (fn(&str) -> Value, _) =
        if s.route == &ORDER { (card_order, 402) } else { (card_payment, 201) };
    let call = s.keyed(s.route.path, body(&token(s, "OTHE")?));
    let first = call.answers(declined).set_up()?;
    call.send()?.repeats(&first)?;
    is_a_mismatch(&call.json(&body(&token(s, "APRO")?)))?;

    let call = s.keyed(s.route.path, body(&token(s, "APRO")?));
    call.set("/payer/email", "nobody").expect(400).set_up()?;
    if s.is_ours() {
        s.arm("fail")?;
        call.fails(500, "internal_error")?;
    }
    call.expect(201)?;
    s.audit_earnings(NET)
}

pub fn card_tokens_and_updates_ignore_the_key(s: &Session) -> Outcome {
    let tokenize = s.keyed(TOKENS, card(MASTERCARD, "APRO"));
    ensure(tokenize.expect(201).set_up()?["id"] != tokenize.expect(201)?["id"], "a second token")?;

    let capture = update(s, &authorize(s)?, json!({"capture": true})).key(&new_key());
    capture.expect(200).set_up()?;
    has_cause(&capture, 400, 2018)?;
    s.audit_earnings(NET)
}
