//! Bodies and keys as clients in other languages spell them, and the mistakes that are still refused.

use crate::harness::body::*;
use crate::harness::*;

fn refund_in_charges(app: &TestApp) -> Call {
    let paid = app.create(CHARGES, charge_paid_by(card(10_000, APPROVED)));
    let id = paid.string("/transactions/0/uuid");
    app.post(&format!("/v1/transactions/{id}/refund"), json!({}))
}

/// Sends a body that must also fit its route's documented schema.
#[track_caller]
fn send_documented(call: &Call) -> Reply {
    let fits = |template: &str| {
        let (wanted, given) = (template.split('/'), call.path.split('/'));
        wanted.clone().count() == given.clone().count()
            && wanted.zip(given).all(|(wanted, given)| wanted == given || wanted.starts_with('{'))
    };
    let violations = Target::shared().documents().iter().find_map(|document| {
        let mut operations = document.operations.iter();
        let operation = operations.find(|each| each.method == call.method && fits(&each.path))?;
        let schema = &operation.definition["requestBody"]["content"]["application/json"]["schema"];
        Some(document.violations(schema, &call.json_body()))
    });
    assert_eq!(violations, Some(Vec::new()), "{}", call.json_body());
    call.send()
}

#[test]
fn all_07_a_misspelt_field_that_decides_money_or_the_key_is_refused() {
    let app = TestApp::new();
    let (refund, request) = (refund_in_charges(&app), Purchase::new(&app, Route::Refund));
    let (request, keyed) = (request.call.json(&json!({})), |call: Call| call.key(&new_key()));
    let charge = keyed(app.post(CHARGES, charge_paid_by(card(100, APPROVED))));
    let unpaid = keyed(app.post(CHARGES, body::charge(100)));
    let intent = keyed(app.post(INTENTS, card_intent(100, &app.card_token(APPROVED))));
    let withdrawal = keyed(app.post(WITHDRAWALS, withdrawal(100, PIX_KEY)));
    let pix = keyed(app.post(PIX_CHARGES, pix_charge(100)));
    let transfer = keyed(app.post(TRANSFERS, transfer(100, PIX_KEY)));
    let before = app.list("/sandbox/v1/operations");

    for (call, typo, value, meant) in [
        (&refund, "/ammount", json!(1000), "amount"),
        (&refund.set("/amount", Value::Null), "/Amount", json!(1000), "amount"),
        (&request, "/amount_cents", json!(1000), "amount"),
        (&request, "/idempotency_key", json!("refund-1"), "idempotencyKey"),
        (&charge, "/payments/0/caputre", json!(false), "payments[0].capture"),
        (&charge, "/payments/0/instalments", json!(3), "payments[0].installments"),
        (&unpaid, "/payment", json!([payment("pix", 100)]), "payments"),
        (&intent, "/three_ds_session_id", json!(new_key()), "threeDsSessionId"),
        (&withdrawal, "/pix_key_type", json!("Email"), "pixKeyType"),
        (&pix, "/cover_fee", json!(true), "coverFee"),
        (&pix, "/splits", json!([{"recipient": PIX_KEY, "percentage": 10}]), "split"),
        (&transfer, "/external_id", json!("repasse-1"), "externalId"),
    ] {
        call.set(typo, value).send().invalid(&format!("did you mean {meant}?"));
    }
    assert_eq!(app.list("/sandbox/v1/operations"), before);

    // A field that decides nothing, another word, and a twin of a field that is there, are all unknown.
    charge.set("/descripton", "x").set("/payments/0/cart", 7).send().expect(201);
    pix.set("/internalId", "x").set("/webhook_url", "x").send().expect(201);
    request.set("/amount", 5).set("/ammount", 6).send().expect(201).has(json!({"amount": 5}));
}

#[test]
fn all_08_reais_may_be_written_as_php_writes_the_same_double() {
    let app = TestApp::new();
    for (written, cents) in [("59.899999999999999", 5990), ("0.10000000000000001", 10)] {
        let call = app.post(PIX_CHARGES, pix_charge(cents)).key(&new_key());
        let made = send_documented(&call.set("/amount", number(written))).data(201);
        assert_eq!(made.centavos("/amount"), cents);
        call.send().expect(200);
    }
}

#[test]
fn all_08_an_empty_list_is_an_empty_object() {
    let app = TestApp::new();
    let call = app.post(INTENTS, intent("Pix", 100)).key(&new_key());
    let made = send_documented(&call.set("/metadata", json!([]))).expect(201);
    assert_eq!(made["metadata"], json!({}));
    assert_eq!(call.set("/metadata", json!({})).send().expect(201), made);

    let refund = refund_in_charges(&app);
    refund.json(&json!([1000])).send().invalid("must be an object");
    send_documented(&refund.json(&json!([]))).expect(200);
    assert_eq!(app.operations("refund")[0]["amountCents"], 10_000);
    send_documented(&app.call("PATCH", "/sandbox/v1/account").json(&json!([]))).expect(200);
}

#[test]
fn all_08_empty_text_in_an_optional_field_is_an_absent_field() {
    let app = TestApp::new();
    for (route, fields) in [
        (
            Route::Charge,
            "reference webhook_url customer/email payments/0/return_url payments/0/installments",
        ),
        (Route::Intent, "reference webhookUrl returnUrl threeDsSessionId installments"),
        (Route::Withdrawal, "reference webhookUrl pixKeyType"),
        (Route::PixCharge, "payer/email webhookUrl expiresIn"),
        (Route::Transfer, "pixKeyType destination/key"),
    ] {
        let purchase = Purchase::new(&app, route);
        let unfilled = |call: Call, field| call.set(&format!("/{field}"), "");
        send_documented(&fields.split(' ').fold(purchase.call.clone(), unfilled)).expect(201);
        purchase.replay();
        purchase.assert_made(1);
    }
    let withdrawal = set(withdrawal(100, PIX_KEY), "/idempotencyKey", "");
    app.post(WITHDRAWALS, withdrawal).key(&new_key()).send().expect(201);

    // Absent, these would refund everything and capture at once.
    refund_in_charges(&app).set("/amount", "").send().invalid("amount");
    let uncaptured = charge_paid_by(set(card(100, APPROVED), "/capture", ""));
    app.post(CHARGES, uncaptured).send().invalid("capture");
}

#[test]
fn all_08_an_expiry_may_be_sent_as_the_card_prints_it() {
    let app = TestApp::new();
    let call = app.post(CARD_TOKENS, card_token(APPROVED)).key(&new_key());
    let with = |month: Value, year: Value| call.set("/expMonth", month).set("/expYear", year);

    let token = send_documented(&with(json!("03"), json!("40"))).expect(201);
    token.has(json!({"expMonth": 3, "expYear": 2040}));
    assert_eq!(with(json!(3), json!(40)).send().expect(201), token);
    for month in ["13", "00", "3.0", "+3", "março", ""] {
        with(json!(month), json!("40")).send().invalid("expMonth");
    }

    let payment = set(set(card(100, APPROVED), "/card/exp_month", "03"), "/card/exp_year", "2040");
    let charge = send_documented(&app.post(CHARGES, charge_paid_by(payment))).expect(201);
    charge.has(json!({"status": "paid"}));
}

each_route!(all_04_a_key_header_may_be_in_latin_1: Intent, Withdrawal);
fn all_04_a_key_header_may_be_in_latin_1(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let in_latin_1 = |key: &str| {
        let call = purchase.under(key);
        let mut wire = Wire::to(&call);
        let text = String::from_utf8(wire.encode(&call)).unwrap();
        wire.write_bytes(&Vec::from_iter(text.chars().map(|letter| u8::try_from(letter).unwrap())));
        wire.read(&call).whole()
    };

    let first = in_latin_1("pedido-joão-1");
    first.expect(201);
    app.entry(&first).has(json!({"key": "pedido-joão-1"}));
    assert_eq!(in_latin_1("pedido-joão-1").json, first.json);
    assert_eq!(purchase.under("pedido-joão-1").send().json, first.json);
    purchase.assert_made(1);

    in_latin_1("pedido-joõo-1").expect(201);
    purchase.assert_made(2);
}

#[test]
fn all_09_a_refusal_names_its_real_cause() {
    let app = TestApp::new();
    let pix = app.post(PIX_CHARGES, pix_charge(100)).key(&new_key());
    pix.set("/amount", number("19.990000000000002")).send().invalid("float arithmetic");
    let cents = app.post(CHARGES, charge(100)).set("/amount", number("1998.9999999999998"));
    cents.send().invalid("float arithmetic");
    assert!(!pix.set("/amount", number("19.995")).send().error().1.contains("float"));

    pix.set("/amount", "19.99").send().invalid("no quotes");
    let as_number = pix.set("/payer/document", number(CPF)).send();
    as_number.invalid("payer.document").says("not a number").says("leading zeros");

    let gzip_of_an_empty_object =
        b"\x1f\x8b\x08\0\0\0\0\0\0\x03\xab\xae\x05\0\x43\xbf\xa6\xa3\x02\0\0\0";
    for call in [pix.clone(), app.call("POST", "/sandbox/v1/faults")] {
        let compressed = call.raw(gzip_of_an_empty_object).header("Content-Encoding", "gzip");
        compressed.send().refused(415).says("gzip");
    }

    for path in [CHARGES, INTENTS, PIX_CHARGES, "/sandbox/v1/faults"] {
        app.post(&format!("{path}/"), json!({}))
            .unchecked()
            .send()
            .refused(404)
            .says("trailing slash");
    }
    app.get("/api/v1//balance").refused(404).says("doubled slash");
    assert!(app.list("/sandbox/v1/operations").is_empty());
}

#[test]
fn all_01_a_401_says_which_credential_to_send() {
    let app = TestApp::new();
    let console = format!("/console/accounts/{}", app.id);
    for path in [CHARGES, INTENTS, PIX_CHARGES, "/sandbox/v1/account", &console] {
        let reply = app.call("GET", path).api_key("sk_test_nobody").send();
        reply.expect(401);
        let scheme = if path == CHARGES { "ApiKey " } else { "Bearer " };
        assert!(reply.header("WWW-Authenticate").unwrap().starts_with(scheme), "{path}");
    }
    assert_eq!(app.get(CHARGES).header("WWW-Authenticate"), None);
}
