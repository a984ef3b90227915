//! Changes to an intent, or to its card, while its attempt waits for the payer.

use super::*;

/// A customer, a card of theirs that needs 3DS, and an intent that waits for its challenge.
fn challenge_of_saved_card(app: &TestApp) -> [Value; 3] {
    let customer = app.make("/customers", "");
    let owner = format!("customer={}", id(&customer));
    let card = app.make("/payment_methods/pm_card_authenticationRequired/attach", &owner);
    let form =
        format!("{PAYMENT}&{owner}&payment_method={}&setup_future_usage=off_session", id(&card));
    [customer, card, app.make(INTENTS, &form)]
}

fn pass_challenge(app: &TestApp, intent: &Value) {
    let page = intent.string("/next_action/use_stripe_sdk/stripe_js");
    app.visit("POST", &page).form(&[("outcome", "pass")]).send();
}

#[test]
fn str_21_another_customer_ends_the_challenge_and_never_gets_the_card() {
    let app = TestApp::new();
    let [owner, card, intent] = challenge_of_saved_card(&app);
    let other = id(&app.make("/customers", ""));

    let updated = app.act(&intent, "", &format!("customer={other}")).expect(200);
    pass_challenge(&app, &intent);

    app.reread(&card).has(json!({"customer": owner["id"]}));
    updated.has(json!({"status": "requires_payment_method"}));
    assert_eq!(app.dollars(), 0);
}

#[test]
fn str_21_a_card_that_is_detached_during_its_challenge_stays_detached() {
    let app = TestApp::new();
    let [owner, card, intent] = challenge_of_saved_card(&app);

    app.make(&format!("/payment_methods/{}/detach", id(&card)), "");
    pass_challenge(&app, &intent);

    app.reread(&intent).has(json!({"status": "succeeded"}));
    app.reread(&card).has(json!({"customer": null}));
    let again = format!("{PAYMENT}&customer={}&payment_method={}", id(&owner), id(&card));
    app.submit(INTENTS, &again).send().says("cannot be used again").expect(400);
}

#[test]
fn str_21_a_new_card_is_saved_for_a_customer_who_is_named_during_its_challenge() {
    let app = TestApp::new();
    let intent = app.pay("authenticationRequired&setup_future_usage=on_session").send().expect(200);
    let customer = id(&app.make("/customers", ""));

    app.act(&intent, "", &format!("customer={customer}")).expect(200);
    pass_challenge(&app, &intent);

    let theirs = json!({"customer": customer});
    app.read(&format!("{INTENTS}/{}?expand[]=payment_method&expand[]=latest_charge", id(&intent)))
        .has(json!({"payment_method": theirs, "latest_charge": theirs}));
}

#[test]
fn str_17_an_attempt_never_pays_on_terms_that_its_intent_no_longer_has() {
    let app = TestApp::new();
    let challenged = format!("{PAYMENT}&payment_method=pm_card_authenticationRequired");
    for (form, update) in [
        (challenged.as_str(), "capture_method=manual"),
        (&format!("{challenged}&capture_method=manual"), "capture_method=automatic"),
        (PIX, "capture_method=manual"),
        (PIX, "excluded_payment_method_types[]=pix"),
    ] {
        let intent = app.make(INTENTS, form);
        app.act(&intent, "", update).expect(200).has(json!({"status": "requires_payment_method"}));
        app.settlement(&id(&intent), "succeeded").send().refused(409);
    }
    assert_eq!((app.dollars(), app.balance()), (0, OPENING_BALANCE));

    let intent = app.make(INTENTS, &challenged);
    app.act(&intent, "", "capture_method=automatic&payment_method_types[]=card&amount=2000")
        .expect(200);
    app.settle(&id(&intent), "succeeded");
    assert_eq!(app.dollars(), 1980);
}

#[test]
fn str_19_what_is_said_of_an_intent_while_its_pix_waits_reaches_its_charge() {
    let (app, receiver) = TestApp::with_receiver();
    let intent = app.make(INTENTS, &format!("{PIX}&metadata[cart]=1&metadata[draft]=yes"));
    let update =
        "metadata[order_id]=7&metadata[draft]=&description=Tea&receipt_email=a@example.com";
    let code = "/next_action/pix_display_qr_code/data";
    assert_eq!(app.act(&intent, "", update).expect(200).string(code), intent.string(code));

    app.settle(&id(&intent), "succeeded");
    let paid = app.act(&intent, "", "metadata[later]=yes&expand[]=latest_charge").expect(200);

    let charge = json!({
        "metadata": {"cart": "1", "order_id": "7", "draft": null, "later": null},
        "description": "Tea", "receipt_email": "a@example.com",
    });
    paid["latest_charge"].has(charge.clone());
    receiver.wait_for("charge.succeeded", 1)[0].json["data"]["object"].has(charge);
}
