//! An intent's attempts: declines, 3DS, captures, cancelling, Pix and boletos.

use super::*;

const PIX: &str = "amount=5990&currency=brl&confirm=true&payment_method_data[type]=pix";
const BOLETO: &str = "amount=5990&currency=brl&confirm=true&payment_method_data[type]=boleto\
                      &payment_method_data[boleto][tax_id]=000.000.000-00";

fn charge_of(app: &TestApp, intent: &Value) -> Value {
    app.read(&format!("/charges/{}", app.reread(intent).string("/latest_charge")))
}

#[test]
fn str_14_after_a_decline_the_intent_needs_another_method() {
    let app = TestApp::new();
    let intent = app.make(INTENTS, "amount=900&currency=usd&description=Tea&metadata[order_id]=7");
    unexpected_state(&app.act(&intent, "/confirm", ""), "requires_payment_method");
    app.act(&intent, "", "payment_method=pm_card_chargeDeclined")
        .expect(200)
        .has(json!({"status": "requires_confirmation"}));

    let declined = error(
        &app.act(&intent, "/confirm", ""),
        402,
        json!({
            "type": "card_error", "payment_method": {"card": {"last4": "0002"}},
            "payment_intent": {"status": "requires_payment_method", "payment_method": null, "last_payment_error": {"code": "card_declined"}},
        }),
    );
    assert_eq!(app.reread(&intent), declined["payment_intent"]);
    charge_of(&app, &intent).has(json!({
        "id": declined["charge"], "status": "failed", "paid": false, "failure_code": "card_declined",
        "outcome": {"type": "issuer_declined", "reason": "generic_decline"},
    }));
    unexpected_state(&app.act(&intent, "/confirm", ""), "requires_payment_method");

    app.act(&intent, "", "amount=1000").expect(200);
    let paid = app.act(&intent, "/confirm", "payment_method=pm_card_visa").expect(200);
    paid.has(json!({"status": "succeeded", "amount_received": 1000, "last_payment_error": null}));
    charge_of(&app, &intent)
        .has(json!({"captured": true, "description": "Tea", "metadata": {"order_id": "7"}}));
    assert_eq!(app.dollars(), 990);
}

#[test]
fn str_15_an_intent_is_paid_once_and_then_only_its_description_changes() {
    let app = TestApp::new();
    let intent = app.pay("visa").send().expect(200);
    for (action, form) in [
        ("/confirm", "payment_method=pm_card_visa"),
        ("/confirm", ""),
        ("", "amount=900"),
        ("/cancel", ""),
        ("/capture", ""),
    ] {
        unexpected_state(&app.act(&intent, action, form), "succeeded");
    }
    assert_eq!(app.reread(&intent), intent);
    app.act(&intent, "", "description=Tea&metadata[a]=b")
        .expect(200)
        .has(json!({"description": "Tea"}));
    app.make("/refunds", &format!("payment_intent={}", id(&intent)));
    unexpected_state(&app.act(&intent, "/confirm", "payment_method=pm_card_visa"), "succeeded");
}

#[test]
fn str_15_an_undecided_card_is_processing_and_takes_no_other_attempt() {
    let app = TestApp::new();
    app.arm("undecided");
    let intent = app.pay("visa").send().expect(200);
    charge_of(&app, &intent).has(json!({"status": "pending", "paid": false}));
    for (action, form) in [("/confirm", "payment_method=pm_card_visa"), ("/cancel", "")] {
        unexpected_state(&app.act(&intent, action, form), "processing");
    }
    app.advance(5 * MINUTE);
    app.reread(&intent).has(json!({"status": "succeeded"}));
}

#[test]
fn str_16_a_challenge_is_passed_or_failed_on_the_payers_page() {
    let app = TestApp::new();
    for (card, answer, status, code) in [
        ("authenticationRequired", "pass", "succeeded", None),
        (
            "threeDSecure2Required",
            "fail",
            "requires_payment_method",
            Some("payment_intent_authentication_failure"),
        ),
        (
            "threeDSecureRequiredChargeDeclined",
            "pass",
            "requires_payment_method",
            Some("card_declined"),
        ),
    ] {
        let intent =
            app.pay(&format!("{card}&return_url=https://shop.invalid/back?a=b")).send().expect(200);
        intent.has(json!({"status": "requires_action", "latest_charge": null}));
        let page = app.visit("POST", &intent.string("/next_action/redirect_to_url/url"));
        let back = page.form(&[("outcome", answer)]).send();
        let wanted = format!(
            "https://shop.invalid/back?a=b&payment_intent={}&payment_intent_client_secret={}",
            id(&intent),
            intent.string("/client_secret"),
        );
        assert!(back.header("Location").unwrap().starts_with(&wanted), "{:?}", back.headers);
        let intent = app.reread(&intent);
        assert_eq!(
            (&intent["status"], &intent["last_payment_error"]["code"]),
            (&json!(status), &json!(code))
        );
    }
    assert_eq!(app.dollars(), 1980);
}

#[test]
fn str_16_a_buyer_who_is_not_there_cannot_be_challenged() {
    let app = TestApp::new();
    for unattended in [
        "off_session=true",
        "off_session=recurring",
        "error_on_requires_action=true",
        "confirmation_method=manual",
    ] {
        let reply = app.pay(&format!("authenticationRequired&{unattended}")).send();
        error(&reply, 402, json!({"code": "authentication_required"}));
    }
    let set_up = "authenticationRequiredSetupForOffSession";
    app.pay(&format!("{set_up}&off_session=true"))
        .send()
        .expect(200)
        .has(json!({"status": "succeeded"}));
    app.pay(set_up).send().expect(200).has(json!({"next_action": {"type": "use_stripe_sdk"}}));
}

#[test]
fn str_16_a_new_method_takes_the_place_of_a_challenge_that_waits() {
    let app = TestApp::new();
    let intent = app.pay("authenticationRequired").send().expect(200);
    let link = intent.string("/next_action/use_stripe_sdk/stripe_js");
    let waiting = json!({"status": "requires_action", "payment_method": intent["payment_method"]});
    app.act(&intent, "/confirm", "").expect(200).has(waiting);
    app.act(&intent, "/confirm", "payment_method=pm_card_visa").expect(200);
    app.visit("POST", &link).form(&[("outcome", "pass")]).send();
    assert_eq!(app.dollars(), 1980);
}

#[test]
fn str_17_an_authorization_is_captured_once_in_whole_or_in_part() {
    let app = TestApp::new();
    let intent = app.pay("visa&capture_method=manual").send().expect(200);
    intent.has(
        json!({"status": "requires_capture", "amount_capturable": 2000, "amount_received": 0}),
    );
    charge_of(&app, &intent).has(json!({
        "status": "succeeded", "paid": true, "captured": false, "balance_transaction": null,
        "payment_method_details": {"card": {"capture_before": intent.int("/created") + 7 * DAY as i64}},
    }));
    error(
        &app.act(&intent, "/capture", "amount_to_capture=2001"),
        400,
        json!({"code": "amount_too_large"}),
    );
    assert_eq!(app.dollars(), 0);

    let captured = app.act(&intent, "/capture", "amount_to_capture=1200").expect(200);
    captured.has(json!({"status": "succeeded", "amount": 2000, "amount_capturable": 0, "amount_received": 1200}));
    charge_of(&app, &intent)
        .has(json!({"amount": 2000, "amount_captured": 1200, "amount_refunded": 0}));
    unexpected_state(&app.act(&intent, "/capture", "amount_to_capture=800"), "succeeded");
    assert_eq!(app.dollars(), 1188);
}

#[test]
fn str_17_an_authorization_lapses_after_7_days_and_cancels_its_intent() {
    let app = TestApp::new();
    let intent = app.pay("visa&capture_method=manual").send().expect(200);
    app.advance(7 * DAY - 1);
    app.reread(&intent).has(json!({"status": "requires_capture"}));
    app.advance(1);
    app.reread(&intent).has(json!({"status": "canceled", "cancellation_reason": "automatic"}));
    unexpected_state(&app.act(&intent, "/capture", ""), "canceled");
}

#[test]
fn str_18_an_unpaid_intent_is_canceled_once_and_for_good() {
    let app = TestApp::new();
    for intent in [
        app.make(INTENTS, "amount=900&currency=usd"),
        app.pay("visa&capture_method=manual").send().expect(200),
        app.pay("authenticationRequired").send().expect(200),
        app.make(INTENTS, PIX),
    ] {
        app.act(&intent, "/cancel", "cancellation_reason=duplicate").expect(200).has(json!({
            "status": "canceled", "cancellation_reason": "duplicate", "canceled_at": intent["created"],
            "next_action": null, "amount_capturable": 0,
        }));
        for (action, form) in
            [("/cancel", ""), ("/capture", ""), ("/confirm", "payment_method=pm_card_visa")]
        {
            unexpected_state(&app.act(&intent, action, form), "canceled");
        }
        app.settlement(&id(&intent), "succeeded").send().expect(409);
    }
    assert_eq!((app.dollars(), app.balance()), (0, OPENING_BALANCE));
}

#[test]
fn str_19_a_pix_or_boleto_is_a_charge_once_it_is_paid() {
    let app = TestApp::new();
    for (form, kind, page) in [
        (PIX, "pix", "/next_action/pix_display_qr_code/hosted_instructions_url"),
        (BOLETO, "boleto", "/next_action/boleto_display_details/hosted_voucher_url"),
    ] {
        let intent = app.make(INTENTS, form);
        intent.has(json!({"status": "requires_action", "latest_charge": null}));
        assert_eq!(ids(&app.read(&format!("/charges?payment_intent={}", id(&intent)))), [""; 0]);
        app.visit("POST", &intent.string(page)).form(&[]).send().expect(303);
        charge_of(&app, &intent)
            .has(json!({"amount_captured": 5990, "payment_method_details": {"type": kind}}));
    }
    assert_eq!(app.balance(), OPENING_BALANCE + 2 * 5930);
}

#[test]
fn str_19_when_its_code_expires_the_intent_needs_another_method() {
    let app = TestApp::new();
    app.advance_to_monday_noon();
    for (form, lifetime) in [
        (format!("{BOLETO}&payment_method_options[boleto][expires_after_days]=0"), 12 * HOUR),
        (PIX.into(), 4 * HOUR),
        (format!("{PIX}&payment_method_options[pix][expires_after_seconds]=60"), MINUTE),
    ] {
        let intent = app.make(INTENTS, &form);
        let action = &intent["next_action"][intent.string("/next_action/type")];
        assert_eq!(action.int("/expires_at"), intent.int("/created") + lifetime as i64);
        app.advance(lifetime);
        app.reread(&intent).has(json!({
            "status": "requires_payment_method", "last_payment_error": {"code": "payment_intent_payment_attempt_expired"},
        }));
        app.act(&intent, "/confirm", "payment_method=pm_card_visa")
            .expect(200)
            .has(json!({"status": "succeeded"}));
    }
}

#[test]
fn str_19_a_pix_is_refused_in_dollars_to_be_held_or_where_it_is_not_listed() {
    let app = TestApp::new();
    for form in [
        PIX.replace("brl", "usd"),
        format!("{PIX}&capture_method=manual"),
        format!("{PIX}&payment_method_types[]=card"),
        format!("{PIX}&excluded_payment_method_types[]=pix"),
    ] {
        error(&app.submit(INTENTS, &form).send(), 400, json!({"type": "invalid_request_error"}));
    }
    assert_eq!(ids(&app.read(INTENTS)), [""; 0]);
}

#[test]
fn str_19_a_new_amount_ends_the_code_for_the_old_one() {
    let app = TestApp::new();
    let intent = app.make(INTENTS, PIX);
    app.act(&intent, "", "amount=7000")
        .expect(200)
        .has(json!({"status": "requires_payment_method"}));
    assert!(
        app.pay_code(&intent.string("/next_action/pix_display_qr_code/data")).send().status >= 400
    );
    assert_eq!(app.balance(), OPENING_BALANCE);
}
