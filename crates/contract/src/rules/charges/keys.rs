//! The key's form and scope, and what a replay shows.

use super::routes::*;
use crate::rules::prelude::*;
use crate::rules::shared;

pub fn an_absent_or_blank_key_gives_no_protection(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    for call in [purchase.keyless(), purchase.under(""), purchase.under("   ")] {
        purchase.runs(&call)?;
        purchase.runs(&call)?;
    }
    purchase.made(6)
}

pub fn a_transaction_is_paid_without_a_key(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    purchase.runs(&purchase.keyless())?;
    if s.is_ours() {
        purchase.keyless().refused(422)?;
    }
    purchase.made(1)
}

pub fn any_other_key_is_refused(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let key = &purchase.key;
    for wrong in ["pedido-1", &key[1..], &format!("{key}0"), &format!("g{}", &key[1..]), "chave-é"]
    {
        purchase.under(wrong).fails(400, "idempotency_key.invalid")?.says("UUID")?;
    }
    purchase.made(0)
}

pub fn spellings_of_one_uuid_are_one_key(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let (key, first) = (&purchase.key, purchase.first()?);
    for spelling in
        [key.to_uppercase(), key.replace('-', ""), format!("{{{key}}}"), format!("urn:uuid:{key}")]
    {
        purchase.replays(&purchase.under(&spelling), &first)?;
    }
    purchase.made(1)
}

pub fn one_key_serves_each_operation_and_each_target(s: &Session) -> Outcome {
    let key = new_key();
    let created = s.post(CHARGES, charge(1_000)).key(&key).expect(201).set_up()?;
    for charge in [created, s.create(CHARGES, charge(1_000))?] {
        let id = charge.string("/uuid")?;
        let paid = pay(s, &id, json!([payment("pix", 1_000)])).key(&key).expect(200)?;
        paid.has(json!({"uuid": id}))?;
        confirm(s, &first_transaction(&paid)?).key(&key).expect(204)?;
        s.read(&format!("{CHARGES}/{id}"))?.has(json!({"status": "paid"}))?;
    }
    s.audit_earnings(2 * 990)
}

pub fn the_target_is_the_same_however_its_id_is_spelt(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let id = purchase.id(&purchase.first()?)?;
    // A server need not know an id in capitals. If it does, it must not pay again.
    let shouting = pay(s, &id.to_uppercase(), purchase.call.body()).key(&purchase.key);
    shouting.expect(200).set_up()?;
    purchase.made(1)
}

pub fn a_replay_has_the_current_state(s: &Session) -> Outcome {
    let create = s.keyed(CHARGES, charge(1_000));
    let id =
        create.expect(201).set_up()?.has(json!({"status": "pending"})).set_up()?.string("/uuid")?;
    let pay = pay(s, &id, json!([payment("pix", 1_000)])).key(&new_key());
    let awaiting = pay.expect(200).set_up()?;
    awaiting.has(json!({"status": "pending"})).set_up()?;
    let confirm = confirm(s, &first_transaction(&awaiting)?).key(&new_key());
    confirm.expect(204).set_up()?;
    let current = s.read(&format!("{CHARGES}/{id}"))?;
    current.has(json!({"status": "paid", "paid_amount": 1_000})).set_up()?;

    for (call, status) in [(create, 201), (pay, 200)] {
        s.unchanged(&call.expect(status)?, &current, &["uuid", "status", "paid_amount"])?;
    }
    same("the body of the 204", confirm.answers(204)?.text, "")?;
    s.audit_earnings(990)
}

pub fn only_the_first_answer_has_the_form_link(s: &Session) -> Outcome {
    shown_once(s, payment("smart_form", 100), "smart_form", "url")
}

pub fn only_the_first_answer_has_the_3ds_link(s: &Session) -> Outcome {
    shown_once(s, card(100, CHALLENGED), "three_ds", "challenge_url")
}

fn shown_once(s: &Session, payment: Value, object: &str, link: &str) -> Outcome {
    let unpaid = s.create(CHARGES, charge(100))?.string("/uuid")?;
    let create = s.keyed(CHARGES, charge_paid_by(payment.clone()));
    for call in [create, pay(s, &unpaid, json!([payment])).key(&new_key())] {
        let first = call.send()?.json;
        let url = first.string(&format!("/transactions/0/{object}/{link}"))?;
        let transaction = first_transaction(&first)?;
        let by_id = s.get(&format!("{CHARGES}/{}", first.string("/uuid")?));
        for later in [call, by_id, s.get(&format!("/transactions/{transaction}")), s.get(CHARGES)] {
            let Reply { line, text, .. } = later.send()?;
            ensure(text.contains(&transaction), &format!("{line} to show the transaction"))
                .set_up()?;
            let has_link = text.contains(&url) || text.contains(&format!("\"{object}\":"));
            ensure(!has_link, &format!("no {object} in the later answer to {line}"))?;
        }
    }
    Ok(())
}

pub fn a_key_in_flight_is_409_with_no_wait_stated(s: &Session) -> Outcome {
    shared::in_flight(s, |_, rival| rival.has_header("Retry-After", None))
}

pub fn every_field_is_compared(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    purchase.first()?;
    for (pointer, value) in [
        ("/amount", s.money(2)),
        ("/reference", json!("order-2")),
        ("/webhook_url", json!(NOWHERE)),
        ("/customer/name", json!("Outra Pessoa")),
        // The same last four digits, which are all that a gateway keeps.
        ("/payments/0/card/number", json!("4000000000024242")),
        ("/payments/0/card/cvv", json!("999")),
    ] {
        purchase.mismatches(&purchase.call.set(pointer, value))?;
    }
    purchase.replay()?;
    purchase.made(1)
}

pub fn a_repeated_partial_refund_refunds_twice(s: &Session) -> Outcome {
    // Two of these leave too little for a third, which shows them at once.
    let refund = refund(s, 1_000)?.set("/amount", 400).key(&new_key());
    refund.expect(200).set_up()?;
    refund.expect(200)?;
    refund.refused(422)?;
    if s.is_ours() {
        s.advance(1)?;
        s.read(refund.path.trim_end_matches("/refund"))?.has(json!({"refunded_amount": 800}))?;
    }
    Ok(())
}

pub fn other_routes_do_not_even_read_the_key(s: &Session) -> Outcome {
    let path = format!("{CHARGES}/{}", s.create(CHARGES, charge(100))?.string("/uuid")?);
    for call in [s.get(&path), s.call(Method::POST, &format!("{path}/cancel"))] {
        let reply = call.key("no-uuid").send()?;
        ensure(!reply.is_about_the_key(), &format!("{} to ignore the key", reply.line))?;
        reply.answers(200).set_up()?;
    }
    Ok(())
}
