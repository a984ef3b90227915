//! What a failure does to a key.

use super::routes::*;
use crate::rules::prelude::*;

const SPENT: &str = "idempotency_key.failed";

pub fn a_422_spends_the_key_even_when_the_request_would_now_pass(s: &Session) -> Outcome {
    let charge = s.create(CHARGES, charge_paid_by(payment("pix", 100)))?;
    let pay = pay(s, &charge.string("/uuid")?, json!([card(100, APPROVED)])).key(&new_key());
    pay.refused(422).set_up()?;
    pay.fails(409, SPENT)?;
    if s.is_ours() {
        s.settle(&first_transaction(&charge)?, "expired")?;
        pay.fails(409, SPENT)?;
        pay.key(&new_key()).expect(200)?;
    }
    Ok(())
}

pub fn a_decline_spends_the_key(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let declined = purchase.call.set("/0/card/number", DECLINED);
    declined.fails(402, "payment.declined").set_up()?;

    declined.fails(409, SPENT)?;
    if s.is_ours() {
        s.advance(365 * DAY)?;
        declined.fails(409, SPENT)?;
    }
    same("the number of transactions", purchase.count()?, 1)?;
    purchase.runs(&purchase.under(&new_key())).map(drop)
}

pub fn a_charge_created_with_a_decline_is_no_failure(s: &Session) -> Outcome {
    let create = s.keyed(CHARGES, charge_paid_by(card(100, DECLINED)));
    let first = create.expect(201).set_up()?;
    first.has(json!({"transactions": [{"status": "declined"}]})).set_up()?;
    s.unchanged(&create.expect(201)?, &first, &["uuid"])
}

pub fn an_error_that_committed_nothing_spends_the_key(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    s.arm("fail")?;
    purchase.call.refused(500)?;

    purchase.call.fails(409, SPENT)?;
    purchase.made(0)
}

pub fn a_completed_key_whose_result_is_gone_is_409(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    let lose = s.arm("lose_result")?;
    purchase.first()?;
    same("the results that a first request lost", lose.fired()?, 0)?;

    purchase.call.fails(409, "idempotency_key.result_not_found")?;

    purchase.replay()?;
    purchase.made(1)
}

pub fn an_attempt_that_cannot_be_stored_or_read_is_400(s: &Session) -> Outcome {
    let purchase = s.purchase()?;
    for made in [0, 1] {
        s.arm("store_unavailable")?;
        purchase.call.fails(400, "idempotency_key.create_error")?;
        purchase.made(made)?;
        purchase.run()?;
    }
    purchase.made(1)
}
