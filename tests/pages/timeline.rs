//! How the timeline groups requests, and what it flags.

use super::*;

const DOUBLE: &str = "Double payment";

fn lose_a_response(app: &TestApp, call: &Call) {
    app.arm("drop_response");
    call.try_send().unwrap_err();
}

/// More requests than the timeline judges around a page.
fn make_noise(app: &TestApp) {
    for _ in 0..45 {
        all_at_once(vec![app.call("GET", "/api/v1/balance"); 10]);
    }
}

fn a_retry_is_one_story_and_a_new_key_is_a_double_payment(route: Route) {
    let app = TestApp::new();
    let (visitor, purchase) = (Visitor::owner_of(&app), Purchase::new(&app, route));
    let newest = || text_of(&stories(&visitor.page(""))[0]);
    lose_a_response(&app, &purchase.call);
    purchase.replay();

    let story = newest();
    for words in [&*purchase.key, "drop_response", "executed", "got no answer", "replayed"] {
        assert!(story.contains(words), "no {words} in {story}");
    }
    assert!(!story.contains("How to fix it"), "{story}");

    lose_a_response(&app, &purchase.under(&new_key()));
    purchase.under(&new_key()).send().expect(route.first_status());

    assert!(newest().contains(DOUBLE), "{}", newest());
}
each_route!(a_retry_is_one_story_and_a_new_key_is_a_double_payment: Charge, PayCharge, Intent, Refund, Withdrawal, PixCharge, Transfer);

#[test]
fn equal_purchases_and_a_new_key_after_a_decline_are_not_flagged() {
    let app = TestApp::new();
    for (reference, number) in
        [(None, APPROVED), (None, APPROVED), (Some("7"), DECLINED), (Some("7"), APPROVED)]
    {
        app.create(CHARGES, card_charge(reference, number));
    }
    let stories = stories(&Visitor::owner_of(&app).page(""));

    assert_eq!(
        Vec::from_iter(stories.iter().map(|story| story.matches("Key ").count())),
        [2, 1, 1]
    );
    assert!(!stories.concat().contains("How to fix it"));
}

#[test]
fn a_long_journal_hides_no_double_payment_and_raises_no_false_alarm() {
    let app = TestApp::new();
    let visitor = Visitor::owner_of(&app);
    let (unnamed, pix) =
        (app.post(CHARGES, card_charge(None, APPROVED)), app.post(PIX_CHARGES, pix_charge(100)));
    let (first_key, learnt) =
        (new_key(), app.post(CHARGES, card_charge(Some("learnt"), APPROVED)).key(&new_key()));
    lose_a_response(&app, &unnamed.key(&first_key));
    unnamed.key(&new_key()).send().expect(201);
    lose_a_response(&app, &learnt);
    let named = app.create(CHARGES, card_charge(Some("order-1"), APPROVED)).string("/uuid");
    app.create(CHARGES, card_charge(Some("order-10"), APPROVED));
    pix.key("pix-1-t1").send().expect(201);
    make_noise(&app);
    app.create(CHARGES, card_charge(Some("order-1"), APPROVED));
    pix.key("pix-1-t2").send().expect(201);
    app.get(&format!("{CHARGES}?status=paid")).expect(200);

    let doubled =
        |stories: Vec<String>| stories.iter().filter(|story| story.contains(DOUBLE)).count();
    assert_eq!(doubled(stories(&visitor.page(""))), 2);
    assert_eq!(doubled(visitor.search(&first_key)), 1);
    assert_eq!(doubled(visitor.search("order-10")), 0);
    assert!(!visitor.search("learnt")[0].contains("How to fix it"));

    make_noise(&app);
    app.get(&format!("{CHARGES}/{named}")).expect(200);
    assert_eq!(doubled(stories(&visitor.page(""))), 1);

    make_noise(&app);
    assert!(visitor.page("/verdict").contains("No recent errors"));
    assert_eq!(visitor.page("/verdict?all").matches("duplicate_payment").count(), 3);
}

#[test]
fn the_pages_of_the_timeline_show_every_purchase_once() {
    let app = TestApp::new();
    let keys = Vec::from_iter((0..60).map(|number| format!("order-{number:02}")));
    for key in &keys {
        app.post(PIX_CHARGES, pix_charge(100)).key(key).send().expect(201);
    }
    let (visitor, mut shown, mut next) = (Visitor::owner_of(&app), Vec::new(), Some(String::new()));
    while let Some(rest) = next {
        let page = visitor.page(&rest);
        shown.extend(between(&page, "<code><bdi>", "<"));
        next = between(&page, "rel=\"next\" href=\"", "\"").pop();
    }
    shown.reverse();
    assert_eq!(shown, keys);
}

#[test]
fn a_purchase_is_found_by_its_key_reference_or_any_id_as_people_paste_them() {
    let (app, key) = (TestApp::new(), new_key());
    let visitor = Visitor::owner_of(&app);
    app.create(CHARGES, card_charge(Some("pedido 77"), APPROVED));
    let reply = app.post(CHARGES, card_charge(Some("pedido 7"), APPROVED)).key(&key).send();
    let (id, transaction) = (reply.json.string("/uuid"), reply.json.string("/transactions/0/uuid"));
    let request = reply.header("Umavez-Request-Id").unwrap();

    for text in
        [&*key, &key.to_uppercase(), &id, &transaction, request, " pedido 7 ", "\"pedido 7\","]
    {
        let found = visitor.search(text);
        assert!(found.len() == 1 && found[0].contains(&key), "{text}: {found:?}");
    }
    assert_eq!(["pedido", "pedido 8", "%"].map(|text| visitor.search(text).len()), [2, 0, 0]);
    let event = app.events()[0].string("/id");
    let redirect = visitor.get(&format!("?q={event}"));
    assert_eq!(redirect.header("Location"), Some(&*format!("{}/webhooks/{event}", visitor.home)));
    visitor.get("?q=%00").expect(400);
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
    make_noise(&app);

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

    let page =
        Visitor::owner_of(&app).page(&format!("/requests/{}", app.entry(&reply).string("/id")));
    let marks =
        Vec::from_iter(between(&page, "<mark>", "</mark>").iter().map(|mark| text_of(mark)));
    assert_eq!(marks, ["\"amount\": 100", "5", "\"amount\": 200", "6", "\"reference\": \"r\""]);
}
