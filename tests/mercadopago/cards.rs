//! Card tokens, the holder names that choose an outcome, and 3DS.

use super::support::*;
use crate::harness::body::set;
use crate::harness::*;

#[test]
fn mp_10_a_token_serves_one_attempt_within_seven_days() {
    let app = TestApp::new();
    for holder in ["APRO", "OTHE"] {
        let token = app.token(holder);
        let lookup = || app.get(&format!("{TOKENS}/{token}")).expect(200);
        lookup().has(
            json!({"status": "active", "first_six_digits": "503143", "last_four_digits": "6351"}),
        );
        app.make(PAYMENTS, card_payment(&token));

        lookup().has(json!({"status": "used"}));
        app.keyed(PAYMENTS, card_payment(&token)).send().has_cause(400, 3003);
        app.keyed(ORDERS, card_order(&token)).send().fails(400, "invalid_card_token");
    }
    let [in_time, late] = [(); 2].map(|()| card_payment(&app.token("APRO")));
    app.advance(7 * DAY - 1);
    app.make(PAYMENTS, in_time);
    app.advance(1);
    app.keyed(PAYMENTS, late).send().has_cause(400, 3003);
    assert_eq!(app.earned(), 2 * NET);

    for unknown in ["ff8080814c11e237014c1ff593b57b4d", "garbage", &TestApp::new().token("APRO")] {
        app.keyed(PAYMENTS, card_payment(unknown)).send().has_cause(400, 2006);
    }
}

#[test]
fn mp_10_rivals_for_one_token_pay_once() {
    let app = TestApp::new();
    let token = app.token("APRO");
    let rivals = (0..4).flat_map(|_| {
        [app.keyed(PAYMENTS, card_payment(&token)), app.keyed(ORDERS, card_order(&token))]
    });

    let mut statuses = Vec::from_iter(all_at_once(rivals).iter().map(|reply| reply.status));
    statuses.sort_unstable();
    assert_eq!(statuses, [201, 400, 400, 400, 400, 400, 400, 400]);
    assert_eq!(app.earned(), NET);
}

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
fn mp_11_the_holders_first_name_chooses_the_outcome() {
    let app = TestApp::new();
    for (holder, in_payments, in_orders) in [
        ("OTHE", "cc_rejected_other_reason", "rejected_by_issuer"),
        ("CALL", "cc_rejected_call_for_authorize", "required_call_for_authorize"),
        ("FUND da Silva", "cc_rejected_insufficient_amount", "insufficient_amount"),
        ("SECU", "cc_rejected_bad_filled_security_code", "bad_filled_card_data"),
        ("EXPI", "cc_rejected_bad_filled_date", "bad_filled_card_data"),
        ("FORM", "cc_rejected_bad_filled_other", "bad_filled_card_data"),
        ("CARD", "cc_rejected_bad_filled_card_number", "bad_filled_card_data"),
        ("INST", "cc_rejected_invalid_installments", "invalid_installments"),
        ("DUPL", "cc_rejected_duplicated_payment", "rejected_by_issuer"),
        ("LOCK", "cc_rejected_card_disabled", "card_disabled"),
        ("CTNA", "cc_rejected_card_type_not_allowed", "rejected_by_issuer"),
        ("ATTE", "cc_rejected_max_attempts", "max_attempts_exceeded"),
        ("BLAC", "cc_rejected_blacklist", "high_risk"),
        ("UNSU", "cc_rejected_other_reason", "processing_error"),
    ] {
        app.pay(holder).has(status("rejected", in_payments));
        let failed = app.keyed(ORDERS, card_order(&app.token(holder))).send().data(402);
        failed.has(status("failed", "failed"));
        failed["transactions"]["payments"][0].has(status("failed", in_orders));
    }
    assert_eq!(app.earned(), 0);

    for holder in ["APRO", "TEST", "CARDOSO NETO", "Maria"] {
        app.pay(holder).has(status("approved", "accredited"));
    }
    // A fault declines for its own reason, whatever the name.
    app.arm("decline");
    app.pay("APRO").has(status("rejected", "cc_rejected_other_reason"));
}

#[test]
fn mp_11_cont_is_undecided_for_five_minutes_unless_the_mode_is_binary() {
    let app = TestApp::new();
    let (payment, order) = (app.pay("CONT"), app.make(ORDERS, card_order(&app.token("CONT"))));
    payment.has(status("in_process", "pending_contingency"));
    order.has(status("processing", "in_process"));
    let binary = app.make(PAYMENTS, set(card_payment(&app.token("CONT")), "/binary_mode", true));

    app.advance(5 * MINUTE);
    app.fetch(&payment).has(status("approved", "accredited"));
    app.fetch(&order).has(status("processed", "accredited"));
    app.fetch(&binary).has(json!({"status": "rejected", "binary_mode": true}));
    assert_eq!(app.earned(), 2 * NET);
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
    pay(passing, "not_supported").has(status("rejected", "cc_rejected_3ds_mandatory"));
    let abandoned = pay(passing, "mandatory");
    app.advance(HOUR);
    app.fetch(&abandoned).has(status("cancelled", "expired"));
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
