//! An intent's attempts that wait for the payer: 3DS, Pix and boletos.

use super::*;

const BOLETO: &str = "amount=5990&currency=brl&confirm=true&payment_method_data[type]=boleto\
                      &payment_method_data[boleto][tax_id]=000.000.000-00";

fn charge_of(app: &TestApp, intent: &Value) -> Value {
    app.read(&format!("/charges/{}", app.reread(intent).string("/latest_charge")))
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
