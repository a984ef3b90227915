//! What buyers type is normalised, and what programmers get wrong is refused.

use crate::harness::body::*;
use crate::harness::*;

/// The buyer's object in each profile's create, as a JSON pointer and as errors name it.
fn buyer_field(route: Route, field: &str) -> (String, String) {
    let party = if route == Route::PixCharge { "payer" } else { "customer" };
    (format!("/{party}/{field}"), format!("{party}.{field}"))
}

each_route!(all_08_documents_are_accepted_as_people_type_them per profile with our own body);
fn all_08_documents_are_accepted_as_people_type_them(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let typed = [
        ("123.456.789-09", CPF),
        (" 12345678909 ", CPF),
        ("11.222.333/0001-81", "11222333000181"),
        ("12.ABC.345/01DE-35", "12ABC34501DE35"),
        ("12abc34501de35", "12ABC34501DE35"),
    ];
    for (document, clean) in typed {
        let call = purchase.under(&new_key()).set(&buyer_field(route, "document").0, document);
        let created = call.send().expect(201);
        if route == Route::Charge {
            created.has(json!({"customer": {"document": clean}}));
        }
    }
    purchase.assert_made(typed.len());
}

#[test]
fn all_08_card_numbers_may_have_spaces_or_hyphens() {
    let app = TestApp::new();
    for number in ["4000 0000 0000 0002", "4000-0000-0000-0002", " 4000000000000002 "] {
        let declined = json!({"card": {"last4": "0002"}, "decline": {"code": "05"}});
        app.create(CHARGES, charge_paid_by(card(100, number)))["transactions"][0]
            .has(declined.clone());
        app.create(INTENTS, card_intent(100, &app.card_token(number))).has(declined);
    }
}

#[test]
fn all_08_pix_keys_may_have_punctuation_capitals_or_outer_spaces() {
    let app = TestApp::new();
    for (clean, typed) in [
        (CPF, "123.456.789-09"),
        ("12ABC34501DE35", "12.abc.345/01de-35"),
        ("+5511987654321", "+55 (11) 98765-4321"),
        (PIX_KEY, "  Fornecedor@Example.COM "),
        ("0b1c6f0e-7a52-4c1d-9e33-5d8f2a6b7c90", "0B1C6F0E-7A52-4C1D-9E33-5D8F2A6B7C90"),
    ] {
        let call = app.post(TRANSFERS, transfer(100, typed)).key(&new_key());
        call.send().expect(201);
        call.json(&transfer(100, clean)).send().expect(200);
    }

    let id = app.create(WITHDRAWALS, withdrawal(100, " FAIL@Umavez.Test ")).string("/id");
    app.advance(1);
    app.get(&format!("{WITHDRAWALS}/{id}")).expect(200).has(json!({"status": "Failed"}));
}

each_route!(all_08_a_byte_order_mark_and_crlf_read_the_same with our own body);
fn all_08_a_byte_order_mark_and_crlf_read_the_same(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let saved = format!("\u{feff}{:#}\n", purchase.call.json_body()).replace('\n', "\r\n");

    purchase.call.raw(saved).send().expect(route.first_status());

    purchase.replay();
    purchase.assert_made(1);
}

each_route!(all_09_a_malformed_amount_is_refused_never_rounded with our own body);
fn all_09_a_malformed_amount_is_refused_never_rounded(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let (fraction, form) = match purchase.profile {
        Profile::Pix => ("1.005", "decimal"),
        _ => ("100.5", "centavos"),
    };
    let with = |amount| purchase.call.set(purchase.amount_at(), amount).send();

    with(number(fraction)).invalid("amount").says(form);
    for amount in [json!("100"), json!("1,00"), json!(true), json!([100]), json!({}), json!(-100)] {
        with(amount).invalid("amount");
    }
    for digits in
        ["1e999999", "1e-999999", "18446744073709551616", "100.000000000000000000000000000001"]
    {
        with(number(digits)).invalid("amount");
    }

    purchase.assert_made(0);
    purchase.run();
}

each_route!(all_09_a_bad_buyer_is_refused_by_field per profile with our own body);
fn all_09_a_bad_buyer_is_refused_by_field(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    for (field, value) in [
        ("document", json!("12345678900")),
        ("document", json!("11111111111")),
        ("document", json!("12.ABC.345/01DE-36")),
        ("document", json!(12345678909_i64)),
        ("document", Value::Null),
        ("name", json!("")),
        ("name", json!("   ")),
        ("name", json!("nul\u{0}here")),
        ("name", Value::Null),
        ("email", json!("no-at-sign")),
    ] {
        let (pointer, path) = buyer_field(route, field);
        purchase.call.set(&pointer, value).send().invalid(&path);
    }
    purchase.assert_made(0);
    purchase.run();
}

each_route!(all_09_a_body_that_is_not_one_json_value_is_refused with our own body);
fn all_09_a_body_that_is_not_one_json_value_is_refused(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let text = purchase.call.json_body().to_string();

    let duplicate = text.replacen(r#""amount":"#, r#""amount":1,"amount":"#, 1);
    purchase.call.raw(duplicate).send().refused(400).says("amount");
    for broken in [&text[..text.len() - 1], &format!("{text}{text}"), "amount=100", "7", "\"text\""]
    {
        purchase.call.raw(broken).send().refused(400);
    }
    let latin1 = [br#"{"description":"S"#.as_slice(), &[0xE3], br#"o Paulo"}"#].concat();
    purchase.call.raw(latin1).send().refused(400);

    purchase.assert_made(0);
    purchase.run();
}

each_route!(all_09_a_nul_is_refused_even_in_an_unknown_field per profile with our own body);
fn all_09_a_nul_is_refused_even_in_an_unknown_field(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    purchase.call.set("/description", "a\u{0}b").send().invalid("description");
    purchase.call.set("/note", "a\u{0}b").send().invalid("note");
    purchase.call.set("/no\u{0}te", 1).send().refused(400);

    let path = &purchase.call.path;
    app.get(&format!("{path}/a%00b")).refused(404);
    app.get(&format!("{path}?status=a%00b")).refused(400);
    app.get(&format!("{path}?cursor=a%00b")).refused(400);
    purchase.assert_made(0);
}

each_route!(all_09_two_different_key_headers_are_refused per profile with our own body);
fn all_09_two_different_key_headers_are_refused(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);

    purchase.call.also("Idempotency-Key", &new_key()).send().refused(400).says("Idempotency-Key");
    purchase.assert_made(0);

    purchase.call.also("Idempotency-Key", &purchase.key).send().expect(201);
    purchase.replay();
    purchase.assert_made(1);
}

each_route!(all_09_a_wrong_content_type_is_415 with our own body);
fn all_09_a_wrong_content_type_is_415(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    for wrong in ["text/plain", "application/x-www-form-urlencoded"] {
        purchase.call.header("Content-Type", wrong).send().refused(415).says("application/json");
    }
    purchase.assert_made(0);

    let with_charset = purchase.call.header("Content-Type", "Application/JSON; charset=UTF-8");
    with_charset.send().expect(route.first_status());
}

#[test]
fn all_09_a_wrong_method_or_path_gets_the_profiles_error() {
    let app = TestApp::new();
    for path in [CHARGES, INTENTS, PIX_CHARGES] {
        let reply = app.call("DELETE", path).send();
        assert!(reply.refused(405).header("Allow").unwrap().contains("POST"));
        app.get(&format!("{path}x")).refused(404);
        app.get(&format!("{path}/not-an-id")).refused(404);
        app.get(&format!("{path}/%FF")).refused(404);
    }
}

#[test]
fn all_09_a_bad_payment_is_refused_by_its_path() {
    let app = TestApp::new();
    let call = app.post(CHARGES, charge_paid_by(card(100, APPROVED))).key(&new_key());
    for (field, value) in [
        ("method", json!("cheque")),
        ("card", Value::Null),
        ("card.number", json!("4242424242424241")),
        ("card.number", json!(4242424242424242_i64)),
        ("card.exp_month", json!(13)),
        ("card.cvv", json!("12")),
        ("card.holder_name", json!("")),
        ("installments", json!(0)),
        ("capture", json!("yes")),
        ("return_url", json!("javascript:history.back()")),
    ] {
        let reply = call.set(&format!("/payments/0/{}", field.replace('.', "/")), value).send();
        reply.invalid(&format!("payments[0].{field}"));
        assert!(!reply.text.contains("424242"), "the error echoes the card: {reply:?}");
    }
    call.set("/payments/0/method", "cheque").send().says("credit_card");
    call.set("/payments/0/amount", 101).send().invalid("payments");
    call.set("/webhook_url", "not a url").send().invalid("webhook_url");

    assert!(app.operations("charge").is_empty());
    call.send().expect(201);
}

#[test]
fn all_09_a_bad_intent_token_or_withdrawal_is_refused_by_field() {
    let app = TestApp::new();
    let cases = [
        (INTENTS, intent("Pix", 100), "paymentMethod", json!("Cheque")),
        (INTENTS, intent("Pix", 100), "amount", Value::Null),
        (INTENTS, intent("Pix", 100), "webhookUrl", json!("/webhooks")),
        (INTENTS, intent("CreditCard", 100), "cardToken", Value::Null),
        (CARD_TOKENS, card_token(APPROVED), "number", json!("4242424242424241")),
        (CARD_TOKENS, card_token(APPROVED), "expMonth", json!(0)),
        (CARD_TOKENS, card_token(APPROVED), "cvv", json!("abc")),
        (WITHDRAWALS, withdrawal(100, PIX_KEY), "pixKey", json!("12345678900")),
        (WITHDRAWALS, withdrawal(100, PIX_KEY), "pixKeyType", json!("Iban")),
    ];
    for (path, body, field, value) in cases {
        app.post(path, set(body, &format!("/{field}"), value))
            .key(&new_key())
            .send()
            .invalid(field);
    }
    let contradiction = set(withdrawal(100, PIX_KEY), "/pixKeyType", "Cpf");
    app.post(WITHDRAWALS, contradiction).key(&new_key()).send().invalid("pixKey");

    assert!(app.list("/sandbox/v1/operations").is_empty() && app.list(CARD_TOKENS).is_empty());
    assert_eq!(app.balance(), OPENING_BALANCE);
}

#[test]
fn all_09_a_bad_pix_charge_or_transfer_is_refused_by_field() {
    let app = TestApp::new();
    let share = |percentage: u32| json!({"recipient": PIX_KEY, "percentage": percentage});
    let both = json!([{"recipient": PIX_KEY, "amount": 1, "percentage": 1}]);
    let charge = app.post(PIX_CHARGES, pix_charge(10_000)).key(&new_key());
    for (field, value, named) in [
        ("/coverFee", json!("true"), "coverFee"),
        ("/expiresIn", json!(0), "expiresIn"),
        ("/split", both, "split[0]"),
        ("/split", json!([{"recipient": PIX_KEY}]), "split[0]"),
        ("/split", json!([{"recipient": "nobody", "amount": 1}]), "split[0].recipient"),
        ("/split", json!([share(60), share(60)]), "split"),
    ] {
        charge.set(field, value).send().invalid(named);
    }
    let transfer = app.post(TRANSFERS, transfer(100, PIX_KEY)).key(&new_key());
    for (field, value, named) in [
        ("/destination", Value::Null, "destination"),
        ("/destination/type", json!("iban"), "destination.type"),
        ("/destination/type", json!("br_code"), "destination.value"),
        ("/destination/value", json!("nobody"), "destination.value"),
        ("/pixKeyType", json!("iban"), "pixKeyType"),
    ] {
        transfer.set(field, value).send().invalid(named);
    }

    assert!(app.list("/sandbox/v1/operations").is_empty());
    assert_eq!(app.balance(), OPENING_BALANCE);
}
