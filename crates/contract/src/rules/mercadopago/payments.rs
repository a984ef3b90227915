//! Payments and their refunds.

use chrono::{DateTime, SecondsFormat, TimeDelta};

use super::routes::*;
use crate::rules::prelude::*;

pub fn an_authorization_is_captured_whole_or_in_part_once(s: &Session) -> Outcome {
    let (whole, part) = (authorize(s)?, authorize(s)?);
    part.has(status("authorized", "pending_capture"))?
        .has(json!({"captured": false, "date_approved": null}))?;
    s.audit_earnings(0)?;

    let capture = |payment: &Value, amount: Value| {
        update(s, payment, json!({"capture": true, "transaction_amount": amount}))
    };
    has_cause(&capture(&part, number("100.01")), 400, 2017)?;
    has_cause(&capture(&part, "".into()), 400, 4037)?;
    let captured = capture(&part, 60.into()).expect(200)?;
    captured
        .has(status("approved", "accredited"))?
        .has(json!({"captured": true, "transaction_amount": 60}))?;
    has_cause(&capture(&part, 40.into()), 400, 2018)?;
    has_cause(&act(s, &part, "refunds").json(&json!({"amount": 61})), 400, 2017)?;
    capture(&whole, Value::Null).expect(200)?.has(json!({"transaction_amount": 100}))?;
    s.audit_earnings(5_940 + NET)?;

    has_cause(&capture(&s.create(PAYMENTS, payment("pix"))?, Value::Null), 400, 2018)?;
    if s.is_ours() {
        let lapsed = authorize(s)?;
        s.advance(5 * DAY - 1)?;
        fetch(s, &lapsed)?.has(status("authorized", "pending_capture"))?;
        s.advance(1)?;
        has_cause(&capture(&lapsed, Value::Null), 400, 2018)?;
        fetch(s, &lapsed)?.has(status("cancelled", "expired"))?;
    }
    Ok(())
}

pub fn only_a_payment_that_has_not_ended_can_be_cancelled(s: &Session) -> Outcome {
    let cancel = |payment: &Value| update(s, payment, json!({"status": "cancelled"}));
    for open in [authorize(s)?, pay(s, "CONT")?, s.create(PAYMENTS, payment("pix"))?] {
        cancel(&open).expect(200)?.has(status("cancelled", "by_collector"))?;
        has_cause(&cancel(&open), 400, 2018)?;
    }
    for ended in [pay(s, "APRO")?, pay(s, "OTHE")?] {
        has_cause(&cancel(&ended), 400, 2018)?;
    }
    if s.is_ours() {
        s.advance(DAY)?;
    }
    s.audit_earnings(NET)
}

fn pix_until<'a>(s: &'a Session, span: TimeDelta) -> Outcome<Call<'a>> {
    // The provider's form has milliseconds, and Umavez's frozen clock has microseconds.
    let digits = if s.is_ours() { SecondsFormat::Micros } else { SecondsFormat::Millis };
    let date = (s.now()? + span).to_rfc3339_opts(digits, false);
    Ok(s.keyed(PAYMENTS, set(payment("pix"), "/date_of_expiration", date)))
}

pub fn a_pix_expires_on_its_date_within_30_days(s: &Session) -> Outcome {
    s.create(PAYMENTS, payment("pix"))?;
    let call = pix_until(s, TimeDelta::hours(2))?;
    let [asked, given] = [call.body(), call.expect(201)?].map(|each| {
        DateTime::parse_from_rfc3339(each["date_of_expiration"].as_str()?)
            .ok()
            .map(|time| time.timestamp())
    });
    same("date_of_expiration, in seconds", given, asked)?;
    for out_of_range in [TimeDelta::days(-1), TimeDelta::days(31)] {
        has_cause(&pix_until(s, out_of_range)?, 400, 23)?;
    }
    Ok(())
}

pub fn a_date_of_expiration_needs_its_milliseconds(s: &Session) -> Outcome {
    let until = |digits| -> Outcome<Call> {
        let date = (s.now()? + TimeDelta::hours(2)).to_rfc3339_opts(digits, false);
        Ok(s.keyed(PAYMENTS, set(payment("pix"), "/date_of_expiration", date)))
    };
    mentions(s, &has_cause(&until(SecondsFormat::Secs)?, 400, 23)?, "milliseconds")?;
    until(SecondsFormat::Millis)?.expect(201).map(drop)
}

pub fn metadata_keys_come_back_in_snake_case_at_every_depth(s: &Session) -> Outcome {
    let sent =
        json!({"orderId": "Order-7", "cart": {"lineItems": [{"unitPrice": 5}]}, "user_id": 1});
    let kept =
        json!({"order_id": "Order-7", "cart": {"line_items": [{"unit_price": 5}]}, "user_id": 1});
    let made = s.create(PAYMENTS, set(payment("pix"), "/metadata", sent))?;
    same("the metadata", &fetch(s, &made)?["metadata"], kept)
}

pub fn a_pix_is_payable_for_a_day_or_until_its_date(s: &Session) -> Outcome {
    let (paid, unpaid) = (s.create(PAYMENTS, payment("pix"))?, s.create(PAYMENTS, payment("pix"))?);
    let brief = pix_until(s, TimeDelta::minutes(30))?.expect(201)?;
    paid.has(status("pending", "pending_waiting_transfer"))?
        .has(json!({"payment_type_id": "bank_transfer"}))?;
    same("the card of a Pix", &paid["card"], json!({}))?;
    for out_of_range in [TimeDelta::zero(), TimeDelta::days(30) + TimeDelta::seconds(1)] {
        has_cause(&pix_until(s, out_of_range)?, 400, 23)?;
    }

    let pix = &paid["point_of_interaction"]["transaction_data"];
    ensure(pix.string("/qr_code_base64")?.starts_with("iVBOR"), "the QR image to be a PNG")?;
    s.pay_code(&pix.string("/qr_code")?).expect(200)?;
    fetch(s, &paid)?.has(status("approved", "accredited"))?;
    s.advance(30 * MINUTE - 1)?;
    fetch(s, &brief)?.has(json!({"status": "pending"}))?;
    s.advance(1)?;
    fetch(s, &brief)?.has(status("cancelled", "expired"))?;
    fetch(s, &unpaid)?.has(json!({"status": "pending"}))?;
    s.advance(DAY - 30 * MINUTE)?;
    fetch(s, &unpaid)?.has(status("cancelled", "expired"))?;
    s.audit_earnings(NET)
}

pub fn refunds_are_approved_at_once_up_to_the_amount_paid(s: &Session) -> Outcome {
    let paid = s.create(PAYMENTS, set(card_payment(&token(s, "APRO")?), "/metadata/cart", 17))?;
    let refund = |body: Value| act(s, &paid, "refunds").json(&body);

    let part = refund(json!({"amount": number("30.50")})).expect(201)?;
    part.has(json!({"payment_id": paid["id"], "amount": number("30.5"), "status": "approved"}))?;
    same("the refund's metadata", &part["metadata"], json!({}))?;
    fetch(s, &paid)?.has(status("approved", "partially_refunded"))?;
    has_cause(&refund(json!({"amount": number("69.51")})), 400, 2017)?;
    for unclear in
        [json!({"amount": 0}), json!({"amount": ""}), json!({"amount": "10"}), json!({"value": 10})]
    {
        refund(unclear).fails(400, "bad_request")?;
    }
    let rest = act(s, &paid, "refunds").expect(201)?;
    rest.has(json!({"amount": number("69.5")}))?;
    has_cause(&refund(json!({})), 400, 2063)?;
    s.audit_earnings(NET - AMOUNT)?;

    let (refunded, path) = (fetch(s, &paid)?, path_of(&paid));
    refunded
        .has(status("refunded", "refunded"))?
        .has(json!({"transaction_amount_refunded": 100}))?;
    let [list, with_a_slash] = ["refunds", "refunds/"].map(|list| s.get(&format!("{path}/{list}")));
    for both in [&refunded["refunds"], &list.expect(200)?, &with_a_slash.expect(200)?] {
        both.has(json!([{}, {}]))?;
        s.unchanged(&both[0], &part, &["id"])?;
        s.unchanged(&both[1], &rest, &["id"])?;
    }
    s.unchanged(&s.get(&format!("{path}/refunds/{}", part["id"])).expect(200)?, &part, &["id"])?;
    has_cause(&s.get(&format!("{}/refunds/{}", path_of(&pay(s, "APRO")?), part["id"])), 404, 2032)
        .map(drop)
}

pub fn a_refund_needs_an_approved_payment_and_the_balance_for_it(s: &Session) -> Outcome {
    for unpaid in [authorize(s)?, pay(s, "OTHE")?, s.create(PAYMENTS, payment("pix"))?] {
        has_cause(&act(s, &unpaid, "refunds"), 400, 2063)?;
    }
    has_cause(&act(s, &json!({"id": 1}), "refunds"), 404, 2000)?;
    if s.is_ours() {
        let paid = pay(s, "APRO")?;
        s.set_balance(0)?;
        has_cause(&act(s, &paid, "refunds"), 400, 2031)?;
    }
    Ok(())
}
