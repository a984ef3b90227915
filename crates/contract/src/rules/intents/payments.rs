//! The key of a payment intent.

use super::routes::*;
use crate::rules::prelude::*;
use crate::rules::shared;

pub fn the_key_is_trimmed_and_has_1_to_200_characters(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    for wrong in ["", "   ", &key_of(201)] {
        purchase.under(wrong).fails(400, "invalid_idempotency_key")?;
    }
    for key in [shared::shortest_key(s), format!("pedido {} #1", key_of(8)), key_of(200)] {
        let first = purchase.runs(&purchase.under(&key))?;
        purchase.replays(&purchase.under(&format!("  {key}\t ")), &first)?;
    }
    purchase.made(3)
}

pub fn a_replay_is_the_first_answer_after_the_intent_has_changed(s: &Session) -> Outcome {
    let call = s.keyed(INTENTS, intent("Pix", s.amount));
    let first = call.answers(201).set_up()?;
    let path = format!("{INTENTS}/{}", first.json.id()?);
    s.call(Method::POST, &format!("{path}/cancel")).expect(200).set_up()?;
    ensure(s.read(&path)?["status"] != first.json["status"], "a new status").set_up()?;
    call.send()?.repeats(&first).map(drop)
}

pub fn a_replay_is_the_first_answer_whatever_its_status(s: &Session) -> Outcome {
    for (body, then, now) in [
        (intent("Pix", 100), "Processing", "Succeeded"),
        (card_intent(s, 100, UNDECIDED)?, "Processing", "Succeeded"),
        (card_intent(s, 100, CHALLENGED)?, "RequiresAction", "Succeeded"),
        (card_intent(s, 100, DECLINED)?, "Failed", "Failed"),
    ] {
        let call = s.keyed(INTENTS, body);
        let first = call.answers(201).set_up()?;
        let id = first.json.has(json!({"status": then})).set_up()?.id()?;
        if then != now {
            s.settle(&id, "succeeded")?;
        }
        call.send()?.repeats(&first)?;
        s.read(&format!("{INTENTS}/{id}"))?.has(json!({"status": now}))?;
    }
    s.audit_count("payment_intent", 4)
}

pub fn a_key_in_flight_is_409_with_retry_after(s: &Session) -> Outcome {
    shared::in_flight(s, |_, rival| rival.has_header("Retry-After", Some("1")))
}

pub fn an_unavailable_store_is_503_with_retry_after(s: &Session) -> Outcome {
    shared::store_unavailable(s, |reply| reply.has_header("Retry-After", Some("1")))
}

pub fn the_24_hours_start_at_the_finish_and_end_the_comparison(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let (hold, first) = purchase.call.hold()?;
    s.advance(10)?;
    hold.release()?;
    first.reply()?.answers(201).set_up()?;

    s.advance(DAY - 1)?;
    purchase.mismatches(&purchase.changed()?)?;
    s.advance(1)?;
    purchase.runs(&purchase.changed()?).map(drop)
}

pub fn a_422_leaves_the_key_free(s: &Session) -> Outcome {
    s.set_balance(0)?;
    let call = s.keyed(WITHDRAWALS, withdrawal(500, PIX_KEY));
    call.fails(422, "insufficient_balance").set_up()?;
    call.set("/amount", 600).fails(422, "insufficient_balance")?;

    s.set_balance(500)?;
    call.expect(201).map(drop)
}

pub fn the_journal_notes_a_key_that_outlived_a_400(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    purchase.with_amount("cem").answers(400).set_up()?;
    let explanation = s.entry(&purchase.run()?)?.string("/explanation")?;
    ensure(explanation.contains("IN-7"), "the journal to cite IN-7")
}

pub fn a_new_attempt_after_a_decline_needs_a_new_3ds_session(s: &Session) -> Outcome {
    // Umavez can decline a good card once. Elsewhere the card is a bad one, and stays so.
    let (number, second_status) =
        if s.is_ours() { (APPROVED, "Succeeded") } else { (DECLINED, "Failed") };
    let body = card_intent(s, 100, number)?;
    let open = s.post("/three-ds-sessions", json!({"cardToken": body["cardToken"], "amount": 100}));
    let attempt = |session: &str| s.keyed(INTENTS, set(body.clone(), "/threeDsSessionId", session));
    let session = open.expect(201).set_up()?.id()?;
    if s.is_ours() {
        s.arm("decline")?;
    }
    let first = attempt(&session);
    let declined = first.expect(201).set_up()?;
    declined.has(json!({"status": "Failed"})).set_up()?;

    // A replay is no second use.
    s.unchanged(&first.expect(201)?, &declined, &["id", "status"])?;
    attempt(&session).fails(422, "three_ds_session_used")?;
    attempt(&open.expect(201).set_up()?.id()?)
        .expect(201)?
        .has(json!({"status": second_status}))?;
    s.audit_count("payment_intent", 2)
}
