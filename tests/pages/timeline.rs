//! How the timeline groups requests, and what it flags.

use super::*;

fn a_retry_is_one_purchase_and_a_new_key_is_a_double_payment(route: Route) {
    let app = TestApp::new();
    let (visitor, purchase) = (Visitor::owner_of(&app), Purchase::new(&app, route));
    let newest = || text_of(&purchase_cards(&visitor.page(""))[0]);
    lose_a_response(&app, &purchase.call);
    purchase.replay();

    let shown = newest();
    for words in [&*purchase.key, "drop_response", "executed", "got no answer", "replayed"] {
        assert!(shown.contains(words), "no {words} in {shown}");
    }
    assert!(!shown.contains("How to fix it"), "{shown}");

    lose_a_response(&app, &purchase.under(&new_key()));
    purchase.under(&new_key()).send().expect(route.first_status());

    let stamp = match route {
        Route::Refund | Route::StripeRefund | Route::MpRefund => "Double refund",
        Route::Withdrawal | Route::Transfer => "Double payout",
        _ => DOUBLE,
    };
    assert_eq!(between(&visitor.page(""), "class=\"stamp\">", "<"), [stamp]);
    for page in [newest(), visitor.page("/verdict")] {
        assert!(page.contains(stamp) && (stamp == DOUBLE || !page.contains(DOUBLE)), "{page}");
    }
}
each_route!(a_retry_is_one_purchase_and_a_new_key_is_a_double_payment: Charge, PayCharge, Intent, Refund, Withdrawal, PixCharge, Transfer, StripePayment, StripeRefund, MpPayment, MpRefund, MpOrder);

#[test]
fn equal_purchases_and_a_new_key_after_a_decline_are_not_flagged() {
    let app = TestApp::new();
    for (reference, number) in
        [(None, APPROVED), (None, APPROVED), (Some("7"), DECLINED), (Some("7"), APPROVED)]
    {
        app.create(CHARGES, card_charge(reference, number));
    }
    let cards = purchase_cards(&Visitor::owner_of(&app).page(""));

    assert_eq!(Vec::from_iter(cards.iter().map(|shown| shown.matches("Key ").count())), [2, 1, 1]);
    assert!(!cards.concat().contains("How to fix it"));
}

#[test]
fn the_pages_of_the_timeline_show_every_purchase_once() {
    let app = TestApp::new();
    let keys = Vec::from_iter((0..60).map(|number| format!("order-{number:02}")));
    for key in &keys {
        app.post(PIX_CHARGES, pix_charge(100)).key(key).send().expect(201);
    }
    let mut shown = between(&Visitor::owner_of(&app).all_pages("").concat(), "<code><bdi>", "<");
    shown.reverse();
    assert_eq!(shown, keys);
}

#[test]
fn an_operations_history_has_its_lookups_refunds_and_webhooks() {
    let (app, _receiver) = TestApp::with_receiver();
    let create = app.post(INTENTS, card_intent(123_456, &app.card_token(APPROVED))).key("k");
    let id = create.send().expect(201).string("/id");
    create.send().expect(201);
    app.get(&format!("{INTENTS}/{id}")).expect(200);
    app.post(&format!("{INTENTS}/{id}/refund-requests"), json!({"amount": 1000}))
        .send()
        .expect(201);
    app.advance(1);

    let history = text_of(&Visitor::owner_of(&app).page(&format!("/operations/{id}")));
    for words in ["+R$ 1.222,21", "replayed", "GET /api", "−R$ 10,00", "refund.succeededdelivered"]
    {
        assert!(history.contains(words), "no {words} in {history}");
    }
}

#[test]
fn a_mismatch_marks_the_changed_fields_in_both_payloads_and_no_others() {
    let app = TestApp::new();
    let metadata = |price| json!({"a.b": [1, price], "a": {"b": 0}, "amount": 1});
    let create = app.post(INTENTS, set(intent("Pix", 100), "/metadata", metadata(5))).key("k");
    create.send().expect(201);
    let reply =
        create.set("/amount", 200).set("/metadata", metadata(6)).set("/reference", "r").send();

    let marks = marked_fields(&app, &reply);
    assert_eq!(marks, ["\"amount\": 100", "5", "\"amount\": 200", "6", "\"reference\": \"r\""]);
}

#[test]
fn a_mismatch_marks_a_field_that_the_route_compares_under_another_name() {
    let app = TestApp::new();
    let to = |key: &str, url: &str| {
        let body =
            json!({"amount": 1, "destination": {"type": "email", "key": key}, "webhookUrl": url});
        app.post(TRANSFERS, body).key("k").send()
    };
    to("a@example.com", "https://shop.invalid/1").expect(201);
    let reply = to("b@example.com", "https://shop.invalid/2");

    let marks = marked_fields(&app, &reply);
    assert_eq!(marks, ["\"key\": \"a@example.com\"", "\"key\": \"b@example.com\""]);
}

#[test]
fn polls_that_are_told_the_same_are_one_row_and_a_new_answer_is_another() {
    let app = TestApp::new();
    let id = app.create(INTENTS, intent("Pix", 100)).string("/id");
    let poll = |times| all_at_once(vec![app.call("GET", &format!("{INTENTS}/{id}")); times]);
    poll(12);
    app.settle(&id, "succeeded");
    poll(3);

    let page = Visitor::owner_of(&app).page("");
    assert_eq!(between(&page, "class=\"times\">", "<"), ["12 times", "3 times"]);
    assert_eq!(page.matches("<summary class=\"step\"").count(), 3);
}

#[test]
fn a_fault_that_never_fired_is_named_as_the_reason_for_no_pass() {
    let app = TestApp::new();
    app.create(CHARGES, card_charge(None, APPROVED));
    app.arm("crash");

    let page = text_of(&Visitor::owner_of(&app).page("/verdict"));
    assert!(page.contains("Inconclusive") && page.contains("crash was armed and never fired"));
    assert!(!page.contains("too little"), "{page}");
}
