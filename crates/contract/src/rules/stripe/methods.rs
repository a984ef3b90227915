//! Payment methods: Pix, and the cards that customers keep.

use super::routes::*;
use crate::rules::prelude::*;

pub fn card(s: &Session) -> Outcome<String> {
    make(s, "/payment_methods", "type=card&card[token]=tok_visa")
}

pub fn attach<'a>(s: &'a Session, method: &str, customer: &str) -> Call<'a> {
    submit(s, &format!("/payment_methods/{method}/attach"), &format!("customer={customer}"))
}

pub fn a_pix_waits_for_four_hours_in_reais_and_is_never_held(s: &Session) -> Outcome {
    let waiting = made(&intent(s, PIX))?;
    waiting.has(json!({"status": "requires_action", "latest_charge": null}))?;
    let expiry = waiting.int("/next_action/pix_display_qr_code/expires_at")?;
    let lifetime = expiry.saturating_sub(waiting.int("/created")?);
    ensure(lifetime.abs_diff(4 * HOUR) < 60, "the code to last for 4 hours")?;

    for form in [
        PIX.replace("brl", "usd"),
        format!("{PIX}&capture_method=manual"),
        format!("{PIX}&payment_method_types[]=card"),
        format!("{PIX}&excluded_payment_method_types[]=pix"),
    ] {
        error(&intent(s, &form), 400, json!({"type": "invalid_request_error"}))?;
    }
    audit_rows(s, INTENTS, 1)
}

pub fn a_new_amount_ends_the_code_for_the_old_one(s: &Session) -> Outcome {
    let waiting = made(&intent(s, PIX))?;
    act(s, &waiting, "", "amount=7000")
        .expect(200)?
        .has(json!({"status": "requires_payment_method"}))?;
    if s.is_ours() {
        let paid = s.pay_code(&waiting.string("/next_action/pix_display_qr_code/data")?).send()?;
        ensure(paid.status >= 400, "the old code to be refused")?;
    }
    s.audit_earnings(0)
}

pub fn a_method_pays_once_unless_a_customer_keeps_it(s: &Session) -> Outcome {
    let (ana, bia) = (make(s, "/customers", "")?, make(s, "/customers", "")?);
    let (loose, kept) = (card(s)?, card(s)?);
    made(&pay_with(s, &loose))?;
    error(&pay_with(s, &loose), 400, json!({"param": "payment_method"}))?;
    attach(s, &loose, &ana).expect(400)?;

    let pay_as = |customer: &str| pay_with(s, &format!("{kept}&customer={customer}"));
    attach(s, &kept, &ana).expect(200)?.has(json!({"customer": ana}))?;
    attach(s, &kept, &bia).expect(400)?;
    for (customer, status) in [(&*ana, 200), (&ana, 200), (&bia, 400), ("", 400)] {
        pay_as(customer).expect(status)?;
    }
    submit(s, &format!("/payment_methods/{kept}/detach"), "")
        .expect(200)?
        .has(json!({"customer": null}))?;
    pay_as(&ana).expect(400)?;
    attach(s, &kept, &ana).expect(400)?;
    audit_dollars(s, 3 * 1980)
}

pub fn setup_future_usage_keeps_a_card_once_it_is_approved(s: &Session) -> Outcome {
    let customer = make(s, "/customers", "")?;
    let saving =
        |card: &str| pay(s, &format!("{card}&customer={customer}&setup_future_usage=off_session"));
    let kept = || ids(s, &format!("/customers/{customer}/payment_methods"));
    saving("chargeDeclined").expect(402).set_up()?;
    let challenged = made(&saving("authenticationRequired"))?;
    let paid = made(&saving("visa"))?.string("/payment_method")?;
    same("the customer's methods", kept()?, [&paid])?;
    if s.is_ours() {
        s.settle(&challenged.id()?, "succeeded")?;
        same("the customer's methods", kept()?, [paid, challenged.string("/payment_method")?])?;
    }
    Ok(())
}

pub fn a_card_that_is_declined_cannot_be_attached(s: &Session) -> Outcome {
    let customer = make(s, "/customers", "")?;
    let declined =
        json!({"type": "card_error", "code": "card_declined", "decline_code": "generic_decline"});
    error(&attach(s, "pm_card_chargeDeclined", &customer), 402, declined.clone())?;
    error(
        &submit(s, "/customers", "payment_method=pm_card_chargeDeclined"),
        402,
        declined.clone(),
    )?;
    error(
        &attach(s, "abcd", &customer),
        404,
        json!({"code": "resource_missing", "param": "payment_method"}),
    )?;

    let later = attach(s, "pm_card_chargeCustomerFail", &customer).expect(200)?.id()?;
    error(&pay_with(s, &format!("{later}&customer={customer}")), 402, declined)?;
    audit_rows(s, "/customers", 1)
}
