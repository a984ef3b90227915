//! The profiles that have ids, words, bodies and currencies of their own.

use super::curl::{copied, repeat};
use super::*;

fn mercadopago(app: &TestApp, path: &str, body: Value) -> Value {
    let call = app.post(&format!("/mercadopago/v1{path}"), body);
    call.header("X-Idempotency-Key", &new_key()).send().expect(201)
}

fn stripe(app: &TestApp, path: &str, form: &str) -> Call {
    let call = app.call("POST", &format!("/stripe/v1{path}")).raw(form).key(&new_key());
    call.header("Content-Type", "application/x-www-form-urlencoded")
}

/// The text of each row of the Operations page.
fn rows(visitor: &Visitor, query: &str) -> Vec<String> {
    let rows = between(&visitor.page(&format!("/operations?{query}")), "<tr ", "</tr>");
    rows.iter().map(|row| text_of(&format!("<{row}"))).collect()
}

#[test]
fn mercadopago_is_shown_found_and_filtered_by_its_own_ids_and_words() {
    let app = TestApp::new();
    let (visitor, payer) = (Visitor::owner_of(&app), json!({"email": "cliente@example.com"}));
    let payment = json!({"transaction_amount": 100, "payment_method_id": "pix", "payer": payer});
    let payment = mercadopago(&app, "/payments", payment).int("/id").to_string();
    let pix = json!({"amount": "100.00", "payment_method": {"id": "pix", "type": "bank_transfer"}});
    let order = json!({"type": "online", "total_amount": "100.00", "payer": payer, "transactions": {"payments": [pix]}});
    let order = mercadopago(&app, "/orders", order).string("/id");

    for (id, noun) in [(&payment, "Payment"), (&order, "Order")] {
        let found = visitor.search(id);
        assert!(
            found.len() == 1 && text_of(&found[0]).contains(&format!("{noun} {id}")),
            "{found:?}"
        );
        let listed = rows(&visitor, &format!("kind={noun}"));
        assert!(listed.len() == 1 && listed[0].contains(id), "{listed:?}");
        assert!(
            visitor.page("/operations").contains(id)
                && visitor.page(&format!("/operations/{id}")).contains(id)
        );
    }
    let found = visitor.search(&order.replacen("ORD", "PAY", 1));
    assert!(found.len() == 1 && found[0].contains(&order), "{found:?}");
    for entry in app.journal() {
        assert_eq!(copied(&app, &entry).1, "");
        repeat(&app, &entry).has(json!({"decision": "replayed"}));
    }
    app.settlement(&payment, "succeeded")
        .send()
        .expect(200)
        .has(json!({"publicId": payment, "currency": "BRL"}));
    assert!(
        visitor.page("/ledger").contains(&payment) && rows(&visitor, "status=approved").len() == 1
    );
}

#[test]
fn a_partial_capture_in_dollars_is_shown_in_dollars_under_stripes_own_ids() {
    let app = TestApp::new();
    let visitor = Visitor::owner_of(&app);
    let form =
        "amount=20000&currency=usd&confirm=true&capture_method=manual&payment_method=pm_card_visa";
    let id = stripe(&app, "/payment_intents", form).send().expect(200).string("/id");
    let capture =
        stripe(&app, &format!("/payment_intents/{id}/capture"), "amount_to_capture=15000").send();
    let charge = capture.expect(200).string("/latest_charge");

    let cards = visitor.cards();
    assert!(
        cards.len() == 1 && !cards[0].contains("R$") && !cards[0].contains("How to fix it"),
        "{cards:?}"
    );
    for words in [
        &format!("Payment intent {id}"),
        &format!("Charge {charge}"),
        "captured of USD 200.00, +USD 148.50",
    ] {
        assert!(cards[0].contains(words), "no {words} in {cards:?}");
    }
    let order = ["amount_capturable_updated", "/capture", "charge.captured", "intent.succeeded"];
    assert!(order.map(|words| cards[0].find(words).unwrap()).is_sorted(), "{cards:?}");
    for text in [&id, &charge, capture.header("Request-Id").unwrap()] {
        assert_eq!(visitor.search(text).len(), 1, "{text}");
    }
    let event = app.events()[0].string("/body/id");
    visitor.get(&format!("?q={event}")).expect(303);
    let ledger = text_of(&visitor.page("/ledger?audit"));
    assert!(
        ledger.contains("Balance R$ 10.000,00 USD 148.50") && ledger.contains("+USD 148.50"),
        "{ledger}"
    );
    let balances = json!([{"currency": "BRL"}, {"currency": "USD", "availableCents": 14_850}]);
    app.get("/sandbox/v1/account").expect(200).has(json!({"balances": balances}));
    let receipt =
        app.get(&format!("/stripe/v1/charges/{charge}")).expect(200).string("/receipt_url");
    let receipt = text_of(&app.visit("GET", &receipt).send().text);
    assert!(
        receipt.contains("USD 150.00") && receipt.contains("não cobradoUSD 50.00"),
        "{receipt}"
    );
}

#[test]
fn the_ledger_shows_no_top_up_for_a_refund_that_overdraws() {
    let app = TestApp::new();
    let form = "amount=20000&currency=usd&confirm=true&payment_method=pm_card_visa";
    let id = stripe(&app, "/payment_intents", form).send().expect(200).string("/id");
    stripe(&app, "/refunds", &format!("payment_intent={id}")).send().expect(200);

    let purposes = between(&Visitor::owner_of(&app).page("/ledger"), "class=\"kind\"><b>", "<");

    assert_eq!(purposes, ["Funds sent", "Funds held", "Payment", "Balance set"]);
}

#[test]
fn a_copied_form_replays_and_a_mismatch_marks_its_field() {
    let app = TestApp::new();
    let card = "type=card&card[number]=378282246310005&card[exp_month]=3&card[exp_year]=2060&card[cvc]=1234";
    stripe(&app, "/payment_methods", card).send().expect(200);
    let form = "amount=2000&currency=eur&payment_method_types[]=card&metadata[order_id]=a+%26+%27b%27&description=";
    let intent = stripe(&app, "/payment_intents", form);
    intent.send().expect(200);
    for entry in app.journal() {
        repeat(&app, &entry).has(json!({"decision": "replayed"}));
    }

    let changed = intent
        .raw(form.replace("2000", "3000"))
        .header("Content-Type", "application/x-www-form-urlencoded");
    let marks = marked_fields(&app, &changed.send());
    assert_eq!(marks, ["\"amount\": 2000", "\"amount\": 3000"]);
}

#[test]
fn a_stripe_payment_that_made_nothing_has_its_own_noun_and_currency() {
    let app = TestApp::new();
    app.arm("reject");
    let form = "amount=2000&currency=eur&confirm=true&payment_method=pm_card_visa&metadata[order_id]=order-9";
    stripe(&app, "/payment_intents", form).send().expect(503);

    let found = Visitor::owner_of(&app).search("order-9");

    assert!(text_of(&found.concat()).contains("Payment intent of EUR 20.00"), "{found:?}");
}

#[test]
fn a_key_reused_on_another_path_says_so_and_marks_both_paths() {
    let app = TestApp::new();
    let [first, second] = [(); 2].map(|()| {
        let id = app.create(stripe::INTENTS, stripe::intent(1_000)).string("/id");
        format!("{}/{id}/confirm", stripe::INTENTS)
    });
    app.post(&first, json!({})).key("confirm").send().expect(200);

    let reply = app.post(&second, json!({})).key("confirm").send();

    assert_eq!(marked_fields(&app, &reply), [first, second]);
    app.entry(&reply).has(json!({"decision": "mismatch", "differences": ["the URL's path"]}));
    let cards = Visitor::owner_of(&app).cards().concat();
    assert!(cards.contains("differs in the URL's path") && !cards.contains("(path)"), "{cards}");
}
