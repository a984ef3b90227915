//! Card tokens, the holder names that choose an outcome, and 3DS.

use super::routes::*;
use crate::rules::prelude::*;

/// A holder's name, and the detail that it gives a payment and an order.
const DECLINES: [[&str; 3]; 14] = [
    ["OTHE", "cc_rejected_other_reason", "rejected_by_issuer"],
    ["CALL", "cc_rejected_call_for_authorize", "required_call_for_authorize"],
    ["FUND da Silva", "cc_rejected_insufficient_amount", "insufficient_amount"],
    ["SECU", "cc_rejected_bad_filled_security_code", "bad_filled_card_data"],
    ["EXPI", "cc_rejected_bad_filled_date", "bad_filled_card_data"],
    ["FORM", "cc_rejected_bad_filled_other", "bad_filled_card_data"],
    ["CARD", "cc_rejected_bad_filled_card_number", "bad_filled_card_data"],
    ["INST", "cc_rejected_invalid_installments", "invalid_installments"],
    ["DUPL", "cc_rejected_duplicated_payment", "processing_error"],
    ["LOCK", "cc_rejected_card_disabled", "card_disabled"],
    ["CTNA", "cc_rejected_card_type_not_allowed", "rejected_by_issuer"],
    ["ATTE", "cc_rejected_max_attempts", "max_attempts_exceeded"],
    ["BLAC", "cc_rejected_blacklist", "high_risk"],
    ["UNSU", "cc_rejected_other_reason", "processing_error"],
];

pub fn a_token_serves_one_attempt(s: &Session) -> Outcome {
    for holder in ["APRO", "OTHE"] {
        let token = token(s, holder)?;
        let look_up = || s.read(&format!("{TOKENS}/{token}"));
        look_up()?.has(
            json!({"status": "active", "first_six_digits": "503143", "last_four_digits": "6351"}),
        )?;
        s.create(PAYMENTS, card_payment(&token))?;

        look_up()?.has(json!({"status": "used"}))?;
        has_cause(&s.keyed(PAYMENTS, card_payment(&token)), 400, 3003)?;
        s.keyed(ORDERS, card_order(&token)).fails(400, "invalid_card_token")?;
    }
    for unknown in ["ff8080814c11e237014c1ff593b57b4d", "garbage"] {
        has_cause(&s.keyed(PAYMENTS, card_payment(unknown)), 400, 2006)?;
    }
    s.audit_earnings(NET)
}

pub fn a_token_lasts_7_days_in_its_own_account(s: &Session) -> Outcome {
    let (in_time, late) = (token(s, "APRO")?, token(s, "APRO")?);
    let stranger = Session::open(s.site, s.route)?;
    has_cause(&s.keyed(PAYMENTS, card_payment(&token(&stranger, "APRO")?)), 400, 2006)?;
    s.advance(7 * DAY - 1)?;
    s.keyed(PAYMENTS, card_payment(&in_time)).expect(201)?;
    s.advance(1)?;
    has_cause(&s.keyed(PAYMENTS, card_payment(&late)), 400, 3003)?;
    s.audit_earnings(NET)
}

pub fn rivals_for_one_token_pay_once(s: &Session) -> Outcome {
    let token = token(s, "APRO")?;
    let pair = |_| [s.keyed(PAYMENTS, card_payment(&token)), s.keyed(ORDERS, card_order(&token))];
    let replies = all_at_once(&Vec::from_iter((0..4).flat_map(pair)))?;

    let mut statuses = Vec::from_iter(replies.iter().map(|reply| reply.status));
    statuses.sort_unstable();
    same("the statuses", statuses, [201, 400, 400, 400, 400, 400, 400, 400])?;
    s.audit_earnings(NET)
}

pub fn the_holders_first_name_chooses_a_payments_outcome(s: &Session) -> Outcome {
    for [holder, detail, _] in DECLINES {
        pay(s, holder)?.has(status("rejected", detail))?;
    }
    s.audit_earnings(0)?;
    for holder in ["APRO", "TEST", "CARDOSO NETO", "Maria"] {
        pay(s, holder)?.has(status("approved", "accredited"))?;
    }
    if s.is_ours() {
        // A fault declines for its own reason, whatever the name.
        s.arm("decline")?;
        pay(s, "APRO")?.has(status("rejected", "cc_rejected_other_reason"))?;
    }
    Ok(())
}

pub fn the_holders_first_name_chooses_an_orders_outcome(s: &Session) -> Outcome {
    for [holder, _, detail] in DECLINES {
        let failed = &s.keyed(ORDERS, card_order(&token(s, holder)?)).expect(402)?["data"];
        failed.has(status("failed", "failed"))?["transactions"]["payments"][0]
            .has(status("failed", detail))?;
    }
    s.audit_earnings(0)
}

pub fn cont_is_undecided_for_five_minutes_unless_the_mode_is_binary(s: &Session) -> Outcome {
    let (payment, order) = (pay(s, "CONT")?, s.create(ORDERS, card_order(&token(s, "CONT")?))?);
    payment.has(status("in_process", "pending_contingency"))?;
    order.has(status("processing", "in_process"))?;
    let binary = s.create(PAYMENTS, set(card_payment(&token(s, "CONT")?), "/binary_mode", true))?;

    s.advance(5 * MINUTE)?;
    fetch(s, &payment)?.has(status("approved", "accredited"))?;
    fetch(s, &order)?.has(status("processed", "accredited"))?;
    fetch(s, &binary)?.has(json!({"status": "rejected", "binary_mode": true}))?;
    s.audit_earnings(2 * NET)
}

pub fn a_payment_is_challenged_only_if_it_allows_that(s: &Session) -> Outcome {
    let pay_in = |mode: &str| {
        let token = s.create(TOKENS, card("5483 9281 6457 4623", "Maria"))?.id()?;
        s.create(PAYMENTS, set(card_payment(&token), "/three_d_secure_mode", mode))
    };
    let challenged = pay_in("optional")?;
    challenged.has(status("pending", "pending_challenge"))?;
    ensure(
        challenged["three_ds_info"]["external_resource_url"].is_string(),
        "the challenge's address",
    )?;
    pay_in("not_supported")?.has(status("rejected", "cc_rejected_3ds_mandatory"))?;
    if s.is_ours() {
        let abandoned = pay_in("mandatory")?;
        s.advance(DAY - 1)?;
        fetch(s, &abandoned)?.has(status("pending", "pending_challenge"))?;
        s.advance(1)?;
        fetch(s, &abandoned)?.has(status("cancelled", "expired"))?;
    }
    s.audit_earnings(0)
}
