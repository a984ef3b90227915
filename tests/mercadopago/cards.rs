//! Card tokens, 3DS on the payer's page, and what is kept of a card.

use super::support::*;
use crate::harness::body::set;
use crate::harness::*;

#[test]
fn a_token_alone_takes_the_key_as_public_key_and_the_journal_does_not_keep_it() {
    let app = TestApp::new();
    let public = |path: &str, key: &str, body| {
        app.keyed(&format!("{path}?public_key={key}"), body).anonymous().send()
    };

    let made = public(TOKENS, &app.api_key, card(MASTERCARD, "APRO"));
    app.make(PAYMENTS, card_payment(&made.expect(201).string("/id")));
    public(TOKENS, "TEST-stranger", card(MASTERCARD, "APRO")).fails(401, "unauthorized");
    public(PAYMENTS, &app.api_key, payment("pix")).fails(401, "unauthorized");
    assert!(!app.entry(&made).to_string().contains(&app.api_key));
}

#[test]
fn mp_12_a_payment_is_challenged_only_if_it_allows_that() {
    let app = TestApp::new();
    let pay = |number: &str, mode: &str| {
        let token = app.make(TOKENS, card(number, "Maria")).string("/id");
        app.make(PAYMENTS, set(card_payment(&token), "/three_d_secure_mode", mode))
    };
    let (passing, failing) = ("5483 9281 6457 4623", "5361 9568 0611 7557");
    for (number, outcome, ending) in [
        (passing, "pass", status("approved", "accredited")),
        (passing, "fail", status("rejected", "cc_rejected_3ds_challenge")),
        (failing, "pass", status("rejected", "cc_rejected_3ds_challenge")),
    ] {
        let payment = pay(number, "optional");
        let page = app.visit("POST", &payment.string("/three_ds_info/external_resource_url"));
        // The provider's guide has the shop post `creq` into a frame, which must only open the page.
        page.form(&[("creq", &payment.string("/three_ds_info/creq"))]).send().expect(303);
        app.fetch(&payment).has(status("pending", "pending_challenge"));

        page.form(&[("outcome", outcome)]).send().expect(303);
        app.fetch(&payment).has(ending).has(json!({"three_ds_info": null}));
    }
    assert_eq!(app.earned(), NET);
}

#[test]
fn mp_12_an_order_is_challenged_by_its_holders_name() {
    let app = TestApp::new();
    let security = json!({"validation": "on_fraud_risk", "liability_shift": "required"});
    let order = |holder: &str| {
        let config = json!({"online": {"transaction_security": security}});
        app.keyed(ORDERS, set(card_order(&app.token(holder)), "/config", config)).send()
    };
    for (holder, ending) in [
        ("APRO-CHOK", status("processed", "accredited")),
        ("OTHE-CHNO", status("failed", "3ds_challenge_failed")),
    ] {
        let made = order(holder).expect(201);
        made.has(status("action_required", "pending_challenge"));
        let url = made.string("/transactions/payments/0/payment_method/transaction_security/url");
        app.visit("POST", &url).form(&[("outcome", "pass")]).send().expect(303);
        app.fetch(&made)["transactions"]["payments"][0].has(ending);
    }
    order("APRO-AUTH").expect(201).has(status("processed", "accredited"));
    order("OTHE-NAUT").fails(402, "failed");
    app.keyed(ORDERS, card_order(&app.token("APRO-CHOK"))).send().fails(402, "failed");
}

#[test]
fn mp_12_and_13_an_orders_challenge_lasts_40_minutes_and_its_authorization_5_days() {
    let app = TestApp::new();
    let config = json!({"online": {"transaction_security": {"validation": "always"}}});
    let [abandoned, passed] = [(); 2].map(|()| {
        let body = set(card_order(&app.token("APRO-CHOK")), "/config", config.clone());
        app.make(ORDERS, set(body, "/capture_mode", "manual"))
    });
    app.settle(&passed.string("/id"), "succeeded");

    for (order, waiting, seconds) in [
        (abandoned, "pending_challenge", 40 * MINUTE),
        (passed, "waiting_capture", 5 * DAY - 40 * MINUTE),
    ] {
        app.advance(seconds - 1);
        app.fetch(&order).has(status("action_required", waiting));
        app.advance(1);
        app.fetch(&order).has(json!({"status": "expired"}));
    }
}

#[test]
fn no_card_number_or_security_code_is_stored_or_logged() {
    // An Amex, whose code has four digits. In quotes, it occurs nowhere by chance.
    let (number, code) = ("375365153556885", "7395");
    let database = Database::start();
    let gateway = database.serve().start();
    let app = TestApp::on(Target::of(&gateway), json!({}));
    let body = set(card(number, &format!("APRO {number}")), "/security_code", code);
    let token = app.keyed(TOKENS, body.clone());

    let paid = app.make(PAYMENTS, card_payment(&token.send().expect(201).string("/id")));
    paid.has(json!({"payment_method_id": "amex", "card": {"first_six_digits": "375365"}}));
    app.make(ORDERS, card_order(&token.send().expect(201).string("/id")));
    for mistake in [
        token.header(KEY, number).set("/expiration_month", 13),
        token.set("/card", body.clone()),
        token.set("/card_number", Value::Null).set("/cardNumber", number),
        app.keyed(PAYMENTS, card_payment(number)),
        app.keyed(PAYMENTS, set(payment("pix"), "/card", body.clone())),
        app.keyed(ORDERS, card_order(number)),
        app.keyed(ORDERS, order(body.clone())),
        app.keyed("/mercadopago/v1/customers/1/cards", body),
        app.call("GET", &format!("{TOKENS}/{number}")),
    ] {
        assert!(!mistake.send().text.contains(number), "{}", mistake.path);
    }

    for kept in [database.dump(), gateway.log()] {
        let leak = kept
            .lines()
            .find(|line| line.contains(number) || line.contains(&format!("\"{code}\"")));
        assert_eq!(leak, None);
    }
}
