//! A key from before its transaction exists until long after it has ended.

use super::routes::*;
use crate::rules::prelude::*;
use crate::rules::shared;

pub fn a_key_in_flight_is_202_with_the_id_to_come(s: &Session) -> Outcome {
    shared::in_flight(s, |purchase, rival| {
        let (id, found) = (&rival.json["data"]["id"], look_up(s, &purchase.key).send()?.json);
        ensure(!id.is_null(), "an id in the 202")?;
        same("the id in the 202", id, &found["data"]["id"])
    })
}

pub fn a_lookup_finds_a_key_in_flight(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let by_key = look_up(s, &purchase.key);
    by_key.refused(404)?;
    let (hold, first) = purchase.call.hold()?;

    let id = data(&purchase.call, 202)?.id()?;
    for call in [&purchase.call, &by_key, &look_up(s, &id)] {
        data(call, 202)?.has(json!({
            "id": id, "externalId": purchase.key, "amount": s.money(1),
            "status": "pending", "processingState": "reconciling", "pix": null,
        }))?;
    }

    hold.release()?;
    first.reply()?.expect(201)?.has(json!({"data": {"id": id, "processingState": null}}))?;
    by_key.expect(200).map(drop)
}

pub fn a_client_that_only_polls_gets_its_answer(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    purchase.call.set("/description", "Pedido 9").crash()?;
    let id = data(&look_up(s, &purchase.key), 202)?.id()?;
    s.advance(LEASE)?;

    let finished = data(&look_up(s, &purchase.key), 200)?;
    finished.has(json!({"id": id, "amount": s.money(1), "processingState": null}))?;
    purchase.made(1)
}

pub fn a_202_is_no_confirmation(s: &Session) -> Outcome {
    let call = s.post(TRANSFERS, transfer(100, RECONCILING_KEY)).key("repasse-1");
    let id = data(&call, 202)?.id()?;
    s.advance(MINUTE)?;
    data(&call, 202)?.has(json!({"id": id, "processingState": "reconciling"}))?;
    look_up(s, "repasse-1").expect(202)?;

    s.settle(&id, "failed")?;
    data(&call, 200)?.has(json!({"id": id, "status": "failed", "processingState": null}))?;
    s.audit_earnings(0)
}

pub fn the_key_of_an_ended_operation_returns_it(s: &Session) -> Outcome {
    let (body, ended) = match s.route == &CHARGE {
        true => (charge(100), json!({"status": "cancelled", "expired": true})),
        false => (transfer(100, FAILING_KEY), json!({"status": "failed"})),
    };
    let call = s.keyed(s.route.path, body);
    let id = data(&call, 201).set_up()?.id()?;
    s.advance(DAY)?;

    data(&call, 200)?.has(ended)?.has(json!({"id": id}))?;
    same("the number of transactions", s.rows(TRANSACTIONS)?.len(), 1)?;
    s.audit_earnings(0)
}

pub fn charges_and_transfers_share_their_keys(s: &Session) -> Outcome {
    let (charge, transfer) = (s.purchase_on(&CHARGE)?, s.purchase_on(&TRANSFER)?);
    charge.first()?;
    transfer.first()?;

    transfer.under(&charge.key).fails(409, CONFLICT)?;
    charge.under(&transfer.key).fails(409, CONFLICT)?;
    same("the numbers of charges and transfers", [charge.count()?, transfer.count()?], [1, 1])
}

pub fn no_refusal_leaves_anything_to_look_up(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let by_key = look_up(s, &purchase.key);

    purchase.with_amount("cem").invalid("amount")?;
    by_key.refused(404)?;
    purchase.with_amount(reais(OPENING_BALANCE + 1)).fails(422, "insufficient_balance")?;
    by_key.refused(404)?;
    s.arm("fail")?;
    purchase.changed()?.refused(500)?;
    by_key.refused(404)?;
    s.arm("store_unavailable")?;
    purchase.call.fails(503, "service_unavailable")?;
    // Nothing may be left for the gateway to finish by itself.
    s.advance(LEASE)?;
    by_key.refused(404)?;

    purchase.run()?;
    purchase.made(1)
}
