//! Bodies as clients in other languages spell them, which must also fit the OpenAPI documents.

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
fn all_08_reais_may_be_written_as_any_spelling_of_the_same_double() {
    let app = TestApp::new();
    for (written, cents) in [
        ("59.899999999999999", 5990),
        ("0.10000000000000001", 10),
        ("4.9000000000000003552713678800", 490),
        ("59.89999999999999857891452847979962825775146484375", 5990),
    ] {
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
