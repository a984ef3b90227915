//! `Idempotency-Key`.

use super::routes::*;
use crate::rules::prelude::*;
use crate::rules::shared;

const REPLAYED: &str = "Idempotent-Replayed";
const SHOULD_RETRY: &str = "Stripe-Should-Retry";

fn replays(call: &Call, first: &Reply) -> Outcome<Reply> {
    let again = call.send()?.repeats(first)?;
    again.has_header(REPLAYED, Some("true")).map(|()| again)
}

/// The Node SDK cannot exit while a connection that had such an answer stays open.
fn audit_close(s: &Session, reply: &Reply) -> Outcome {
    if s.is_ours() { reply.has_header("Connection", Some("close")) } else { Ok(()) }
}

pub fn the_key_is_optional_and_has_up_to_255_characters(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    for call in [purchase.keyless(), purchase.under(""), purchase.under(&key_of(255))] {
        purchase.runs(&call)?;
        purchase.runs(&call)?;
    }
    purchase.made(5)?;
    error(&purchase.under(&key_of(256)), 400, json!({"type": "idempotency_error"})).map(drop)
}

pub fn every_post_takes_the_key_and_a_delete_ignores_it(s: &Session) -> Outcome {
    let twice = |call: Call| {
        let call = call.key(&new_key());
        replays(&call, &call.answers(200).set_up()?).map(|reply| reply.json)
    };
    let customer = twice(submit(s, "/customers", ""))?;
    twice(act(s, &customer, "", "name=Ana"))?;
    let method = twice(submit(s, "/payment_methods", "type=card&card[token]=tok_visa"))?;
    twice(act(s, &method, "/attach", &format!("customer={}", customer.id()?)))?;
    twice(act(s, &method, "/detach", ""))?;
    let open = || twice(intent(s, "amount=900&currency=usd&capture_method=manual"));
    twice(act(s, &open()?, "/cancel", ""))?;
    let held = open()?;
    twice(act(s, &held, "", "amount=800"))?;
    twice(act(s, &held, "/confirm", VISA))?;
    let charge = twice(act(s, &held, "/capture", ""))?.string("/latest_charge")?;
    twice(submit(s, &format!("/charges/{charge}/refunds"), "amount=100"))?;
    twice(submit(s, "/refunds", &format!("charge={charge}&amount=100")))?;
    audit_dollars(s, 592)?;

    let delete = s.call(Method::DELETE, &format!("/customers/{}", customer.id()?)).key(&new_key());
    made(&delete)?;
    delete.expect(404).map(drop)
}

pub fn a_replay_is_the_first_answer_whatever_came_after(s: &Session) -> Outcome {
    let call = pay(s, "visa&capture_method=manual&expand[]=latest_charge").key(&new_key());
    let first = call.answers(200).set_up()?;
    ensure(
        first.header(REPLAYED) != Some("true"),
        "the first answer not to be marked as a replay",
    )?;
    made(&act(s, &first.json, "/capture", ""))?;

    let (again, first_id) = (replays(&call, &first)?, first.header("Request-Id"));
    again.has_header("Original-Request", first_id)?;
    ensure(again.header("Request-Id") != first_id, "the replay to have a Request-Id of its own")?;
    if s.is_ours() {
        s.entry(&again)?.has(json!({"rule": "STR-2"}))?;
    }
    Ok(())
}

pub fn a_key_in_flight_is_a_409_that_asks_for_a_retry(s: &Session) -> Outcome {
    shared::in_flight(s, |_, rival| {
        rival.json.has(json!({"error": {"type": "invalid_request_error"}}))?;
        rival.has_header(SHOULD_RETRY, Some("true"))?;
        audit_close(s, rival)
    })
}

pub fn a_retry_takes_over_from_a_gateway_that_died(s: &Session) -> Outcome {
    for call in [pay(s, "visa"), act(s, &open(s, "")?, "/confirm", VISA)] {
        let call = call.key(&new_key());
        call.crash()?;
        call.expect(409)?;
        s.advance(LEASE + 1)?;
        call.expect(200)?.has(json!({"status": "succeeded"}))?;
    }
    audit_rows(s, "/charges", 2)
}

pub fn the_path_counts_and_order_and_escaping_do_not(s: &Session) -> Outcome {
    let (one, other, key) = (open(s, "")?, open(s, "")?, new_key());
    let form = "description=a&metadata[b]=c";
    let first = act(s, &one, "", form).key(&key).answers(200).set_up()?;

    replays(&act(s, &one, "", "metadata%5Bb%5D=c&description=a").key(&key), &first)?;
    for call in [
        act(s, &one, "", "description=b&metadata[b]=c"),
        act(s, &other, "", form),
        submit(s, "/customers", form),
    ] {
        error(&call.key(&key), 400, json!({"type": "idempotency_error"}))?;
    }
    Ok(())
}

fn failure_replays(s: &Session, call: &Call, first: &Reply) -> Outcome {
    let again = replays(call, first)?;
    if s.is_ours() {
        first.has_header(SHOULD_RETRY, Some("false"))?;
        again.has_header(SHOULD_RETRY, Some("false"))?;
    }
    audit_dollars(s, 0)
}

pub fn a_decline_replays(s: &Session) -> Outcome {
    let call = pay(s, "chargeDeclined").key(&new_key());
    failure_replays(s, &call, &call.answers(402).set_up()?)
}

pub fn a_refusal_by_state_replays_after_the_state_has_changed(s: &Session) -> Outcome {
    let unpaid = open(s, "capture_method=manual")?;
    let capture = act(s, &unpaid, "/capture", "").key(&new_key());
    let first = capture.answers(400).set_up()?;
    // The capture would now work, if it ran again.
    made(&act(s, &unpaid, "/confirm", VISA))?;
    failure_replays(s, &capture, &first)
}

pub fn an_amount_that_is_too_small_uses_its_key(s: &Session) -> Outcome {
    let key = new_key();
    let open_for = |cents: i64| intent(s, &format!("amount={cents}&currency=usd")).key(&key);
    let call = open_for(10);
    failure_replays(s, &call, &call.answers(400).set_up()?)?;
    error(&open_for(100), 400, json!({"type": "idempotency_error"})).map(drop)
}

pub fn a_500_replays(s: &Session) -> Outcome {
    let call = pay(s, "visa").key(&new_key());
    s.arm("fail")?;
    failure_replays(s, &call, &call.answers(500)?)
}

pub fn an_invalid_request_leaves_its_key_free(s: &Session) -> Outcome {
    for mistake in ["colour=red".to_owned(), format!("customer=cus_{}", "0".repeat(32))] {
        let key = new_key();
        pay(s, &format!("visa&{mistake}")).key(&key).expect(400).set_up()?;
        pay(s, "visa").key(&key).expect(200)?;
    }
    Ok(())
}

pub fn a_rate_limit_leaves_the_key_free(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    s.arm_with(json!({"kind": "reject", "status": 429}))?;
    // `send` waits and tries again after a 429, so the call is started by hand.
    purchase.call.start()?.reply()?.fails(429, "rate_limit")?;
    purchase.run()?;
    purchase.made(1)
}

pub fn a_key_that_cannot_be_recorded_is_a_503_that_pays_nothing(s: &Session) -> Outcome {
    shared::store_unavailable(s, |refusal| {
        refusal.has_header(SHOULD_RETRY, None)?;
        audit_close(s, refusal)
    })
}
