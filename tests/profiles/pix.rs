//! Pix charges and transfers.

use base64::prelude::*;

use crate::harness::body::*;
use crate::harness::*;

fn current(app: &TestApp, transaction: &Value) -> Value {
    app.get(&format!("{PIX_CHARGES}/{}", transaction.string("/id"))).data(200)
}

/// The value of a top-level field of a BR Code.
fn field<'a>(mut code: &'a str, id: &str) -> &'a str {
    loop {
        let (value, rest) = code[4..].split_at(code[2..4].parse().unwrap());
        if code.starts_with(id) {
            return value;
        }
        code = rest;
    }
}

#[test]
fn a_charge_has_a_br_code_that_no_bank_can_pay_and_a_png() {
    let app = TestApp::new();
    let charge = app.create(PIX_CHARGES, pix_charge(14_990));
    charge.has(json!({
        "status": "pending", "direction": "in", "type": "payment", "environment": "test",
        "amount": 149.9, "fee": 1.5, "netAmount": 148.4, "expired": false, "endToEndId": null,
    }));

    let code = charge.string("/pix/copyPaste");
    assert_eq!([field(&code, "53"), field(&code, "54")], ["986", "149.90"]);
    assert!(field(&code, "26").contains(".invalid/"), "{code}");
    let image = BASE64_STANDARD.decode(charge.string("/pix/qrCodeBase64")).unwrap();
    assert!(image.starts_with(b"\x89PNG\r\n\x1a\n"));
}

#[test]
fn a_paid_charge_is_approved_with_an_end_to_end_id_and_never_expires() {
    let app = TestApp::new();
    let charge = app.create(PIX_CHARGES, pix_charge(10_000));
    assert_eq!(app.balance(), OPENING_BALANCE);

    app.pay_code(&charge.string("/pix/copyPaste")).send().expect(200);

    app.advance(2 * DAY);
    let paid = current(&app, &charge);
    let id = paid.has(json!({"status": "approved", "expired": false})).string("/endToEndId");
    assert!(id.starts_with('E') && id.len() == 32, "{id}");
    assert_eq!(app.balance(), OPENING_BALANCE + 9_900);
}

#[test]
fn a_charge_expires_when_it_says() {
    let app = TestApp::new();
    for (expires_in, lifetime) in [(json!(90), 90), (Value::Null, DAY)] {
        let charge = app.create(PIX_CHARGES, set(pix_charge(100), "/expiresIn", expires_in));
        app.advance(lifetime - 1);
        current(&app, &charge).has(json!({"status": "pending", "expired": false}));

        app.advance(1);
        current(&app, &charge).has(json!({"status": "cancelled", "expired": true}));
        let now = app.get("/sandbox/v1/account").expect(200).string("/now");
        assert_eq!(charge.string("/expiresAt")[..19], now[..19]);
    }
}

#[test]
fn cover_fee_makes_the_payer_pay_the_fee() {
    let app = TestApp::new();
    let charge = app.create(PIX_CHARGES, set(pix_charge(10_000), "/coverFee", true));
    charge.has(json!({"amount": 100, "fee": 1, "netAmount": 100}));
    let code = charge.string("/pix/copyPaste");
    assert_eq!(field(&code, "54"), "101.00");

    app.pay_code(&code).send().expect(200);

    assert_eq!(app.balance(), OPENING_BALANCE + 10_000);
}

#[test]
fn cover_fee_on_a_transfer_debits_the_fee_on_top() {
    for (cover_fee, received, debited) in [(false, 99, 10_000), (true, 100, 10_100)] {
        let app = TestApp::with(json!({"balanceCents": debited - 1}));
        let body = set(transfer(10_000, PIX_KEY), "/coverFee", cover_fee);
        let call = app.post(TRANSFERS, body).key(&new_key());
        call.send().fails(422, "insufficient_balance");

        app.set_balance(debited);
        call.send().data(201).has(json!({"amount": 100, "fee": 1, "netAmount": received}));
        assert_eq!(app.balance(), 0);
    }
}

#[test]
fn a_split_takes_from_the_net_amount_and_loses_no_centavo() {
    let app = TestApp::new();
    let percent = |digits| json!({"recipient": PIX_KEY, "percentage": number(digits)});
    let fixed = |cents| json!({"recipient": CPF, "amount": reais(cents)});
    // 10.11 less its fee of 0.10 leaves 10.01, which divides evenly by nothing.
    for (split, shared) in [
        (json!([percent("33.33"), percent("33.33"), percent("33.34")]), 1_001),
        (json!([percent("50"), percent("50")]), 1_001),
        (json!([fixed(300), fixed(1)]), 301),
        (json!([percent("10")]), 100),
    ] {
        let before = app.balance();
        let charge = app.create(PIX_CHARGES, set(pix_charge(1_011), "/split", split));
        app.settle(&charge.string("/id"), "succeeded");

        let shares = current(&app, &charge).list("/split");
        assert_eq!(shares.iter().map(|share| share.centavos("/amount")).sum::<i64>(), shared);
        assert_eq!(app.balance() - before, 1_001 - shared);
    }

    let above_net = set(pix_charge(1_011), "/split", json!([fixed(1_002)]));
    app.post(PIX_CHARGES, above_net).key(&new_key()).send().refused(422).says("split");
}

#[test]
fn a_transfer_holds_its_funds_and_settles_a_second_later() {
    for (pix_key, status, moved) in [(PIX_KEY, "approved", 10_100), (FAILING_KEY, "failed", 0)] {
        let app = TestApp::new();
        let transfer = app.create(TRANSFERS, set(transfer(10_000, pix_key), "/coverFee", true));
        transfer
            .has(json!({"status": "pending", "direction": "out", "type": "transfer", "pix": null}));
        assert_eq!(
            app.get("/pix/v1/balance").data(200).centavos("/available"),
            OPENING_BALANCE - 10_100
        );

        app.advance(1);

        current(&app, &transfer).has(json!({"status": status}));
        assert_eq!(app.balance(), OPENING_BALANCE - moved);
    }
}

#[test]
fn a_transfer_goes_to_every_kind_of_key() {
    let app = TestApp::new();
    let evp = new_key();
    for (kind, key) in [
        ("cpf", CPF),
        ("cnpj", "11222333000181"),
        ("email", PIX_KEY),
        ("phone", "+5511987654321"),
        ("evp", &evp),
    ] {
        let inferred = app.post(TRANSFERS, transfer(100, key)).key(kind);
        inferred.send().expect(201);
        inferred.set("/pixKeyType", kind).send().expect(200);
        inferred.set("/destination", json!({"key": key, "type": kind})).send().expect(200);
    }
}

#[test]
fn a_transfer_to_a_br_code_must_match_its_amount() {
    let (app, supplier) = (TestApp::new(), TestApp::new());
    let code = supplier.create(PIX_CHARGES, pix_charge(2_500)).string("/pix/copyPaste");
    let body = json!({"amount": 25, "destination": {"type": "br_code", "value": code}});
    let call = app.post(TRANSFERS, body).key(&new_key());
    call.set("/amount", 26).send().invalid("amount");
    call.set("/destination/value", code.replace("25.00", "26.00")).send().invalid("destination");

    let transfer = call.send().data(201);

    app.advance(1);
    current(&app, &transfer).has(json!({"status": "approved"}));
    assert_eq!(app.balance(), OPENING_BALANCE - 2_525);
}

#[test]
fn a_reconciling_transfer_holds_its_funds_and_succeeds_after_five_minutes() {
    let app = TestApp::new();
    let call = app.post(TRANSFERS, transfer(100, RECONCILING_KEY)).key(&new_key());
    call.send().expect(202);
    assert_eq!(app.balance(), OPENING_BALANCE - 100);

    app.advance(5 * MINUTE - 1);
    call.send().expect(202);
    app.advance(1);
    call.send().data(200).has(json!({"status": "approved", "processingState": null}));
    assert_eq!(app.balance(), OPENING_BALANCE - 100);
}
