//! The keys of card tokens, refunds and withdrawals.

use super::routes::*;
use crate::rules::prelude::*;
use crate::rules::shared;

const INVALID: &str = "invalid_idempotency_key";

/// The key is required, in the header or the body, and its length has these bounds.
fn needs_a_key(s: &Session, call: &Call, shortest: usize, longest: usize) -> Outcome {
    let with_keys_of = |length| [call.key(&key_of(length)), call.set(KEY_FIELD, key_of(length))];
    call.fails(400, "idempotency_key_required")?;
    for call in [shortest - 1, longest + 1].into_iter().flat_map(with_keys_of) {
        call.fails(400, INVALID)?.says(&longest.to_string())?;
    }
    for call in [shortest, longest].into_iter().flat_map(with_keys_of) {
        let first = call.expect(201)?;
        s.unchanged(&call.expect(201)?, &first, &["id"])?;
    }
    Ok(())
}

fn audit_rows(s: &Session, list: &str, count: usize) -> Outcome {
    if s.is_ours() { same("the length of the list", s.rows(list)?.len(), count) } else { Ok(()) }
}

pub fn a_card_token_needs_a_key_of_8_to_255_characters(s: &Session) -> Outcome {
    needs_a_key(s, &s.post(CARD_TOKENS, card(APPROVED)), 8, 255)?;
    audit_rows(s, CARD_TOKENS, 4)
}

pub fn a_withdrawal_needs_a_key_of_10_to_200_characters(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    needs_a_key(s, &purchase.keyless(), 10, 200)?;
    purchase.made(4)
}

pub fn a_refunds_header_is_ignored(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let header_only = purchase.keyless().key(&new_key());
    purchase.runs(&header_only)?;
    purchase.runs(&header_only)?;
    purchase.made(2)?;

    let first = purchase.runs(&purchase.call.key(&new_key()))?;
    purchase.replays(&purchase.call.key(&key_of(300)), &first)?;
    purchase.made(3)
}

pub fn a_refunds_key_has_1_to_200_characters_within_its_intent(s: &Session) -> Outcome {
    let (shortest, longest) = (shared::shortest_key(s), key_of(200));
    for _intent in 0..2 {
        let purchase = s.purchase()?;
        for wrong in ["", &key_of(201)] {
            purchase.under(wrong).fails(400, INVALID)?;
        }
        for key in [&shortest, &shortest, &longest] {
            purchase.runs(&purchase.under(key))?;
        }
        purchase.made(2)?;
    }
    Ok(())
}

pub fn a_card_token_replays_and_compares(s: &Session) -> Outcome {
    let call = s.keyed(CARD_TOKENS, card(APPROVED));
    let first = call.answers(201).set_up()?;
    call.send()?.repeats(&first)?;
    call.set("/number", DECLINED).fails(409, "idempotency_key_payload_mismatch").map(drop)
}

pub fn a_card_tokens_key_may_move_between_header_and_field(s: &Session) -> Outcome {
    key_moves(s, &s.post(CARD_TOKENS, card(APPROVED)))
}

pub fn a_withdrawals_key_may_move_between_header_and_field(s: &Session) -> Outcome {
    key_moves(s, &s.post(WITHDRAWALS, withdrawal(s.amount, PIX_KEY)))
}

fn key_moves(s: &Session, call: &Call) -> Outcome {
    let key = new_key();
    let in_field = call.set(KEY_FIELD, key.as_str());
    in_field.key(&new_key()).fails(400, INVALID)?;

    let first = call.key(&key).answers(201)?;
    in_field.send()?.repeats(&first)?;
    in_field.key(&key).send()?.repeats(&first)?;
    audit_rows(s, &call.path, 1)
}

pub fn each_route_has_keys_of_its_own(s: &Session) -> Outcome {
    let key = new_key();
    s.post(CARD_TOKENS, card(APPROVED)).key(&key).expect(201).set_up()?;
    let routes = [&INTENT, &REFUND, &WITHDRAWAL];
    for route in routes.into_iter().filter(|route| *route != &WITHDRAWAL || s.route == &WITHDRAWAL)
    {
        let purchase = s.purchase_on(route)?;
        purchase.runs(&purchase.under(&key))?;
        purchase.made(1)?;
    }
    Ok(())
}

pub fn a_payout_replays_its_first_answer(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let first = purchase.first()?;
    first.json.has(json!({"status": "Processing"})).set_up()?;
    s.advance(1)?;
    json!(s.operations(s.route.kind)?).has(json!([{"status": "Succeeded"}])).set_up()?;

    purchase.call.send()?.repeats(&first).map(drop)
}

pub fn a_card_token_meets_faults_and_time_as_an_intent_does(s: &Session) -> Outcome {
    let call = s.keyed(CARD_TOKENS, card(APPROVED));
    s.arm_at("store_unavailable", &call)?;
    call.fails(503, "idempotency_unavailable")?;
    s.arm_at("fail", &call)?;
    call.refused(500)?;

    let (hold, first) = call.hold()?;
    call.fails(409, "idempotency_key_in_flight")?;
    hold.release()?;
    let first = first.reply()?.answers(201)?;
    call.send()?.repeats(&first)?;

    s.advance(DAY)?;
    ensure(call.expect(201)?["id"] != first.json["id"], "a new token after 24 hours")
}
