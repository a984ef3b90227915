//! Finding a purchase by whatever its client sent, or its card prints.

use super::*;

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
    assert!(visitor.page("?q=pedido").contains("2 results"));
    let event = app.events()[0].string("/id");
    let redirect = visitor.get(&format!("?q={event}"));
    assert_eq!(redirect.header("Location"), Some(&*format!("{}/webhooks/{event}", visitor.home)));
    visitor.get("?q=%00").expect(400);
}

#[test]
fn each_short_id_that_a_page_prints_finds_its_purchase_in_its_own_account() {
    let (app, other) = (TestApp::new(), TestApp::new());
    let visitor = Visitor::owner_of(&app);
    app.create(CHARGES, card_charge(Some("pedido 7"), APPROVED));
    Purchase::new(&app, Route::Refund).run();

    for rest in ["", "/operations", "/ledger", "/webhooks"] {
        let mut printed = between(&visitor.page(rest), "<code>", "<");
        printed.retain(|code| code.contains('…') && !code.starts_with("export"));
        assert!(!printed.is_empty(), "{rest}");
        for id in printed {
            for text in [id.clone(), id.replace('…', "...").to_uppercase()] {
                let found = visitor.search(&text);
                assert!(found.len() == 1 && found[0].contains(&id), "{text}");
            }
            assert!(Visitor::owner_of(&other).search(&id).is_empty());
        }
    }
}

#[test]
fn an_order_is_found_though_its_request_made_nothing() {
    let app = TestApp::new();
    let visitor = Visitor::owner_of(&app);
    for kind in ["drop_request", "reject", "fail", "crash", "hold"] {
        let reference = format!("pedido-{kind}-1");
        let fault = app.arm(kind);
        let client =
            app.post(CHARGES, card_charge(Some(&reference), APPROVED)).key(&new_key()).start();

        let found = eventually(kind, || visitor.search(&reference).pop());

        assert!(found.contains(kind) && !found.contains("class=\"operation\""), "{found}");
        assert_eq!(visitor.search(&format!("pedido-{kind}")).len(), 1);
        fault.delete();
        let _ = client.try_reply();
    }
}

#[test]
fn a_prefix_pages_through_every_order_once_and_the_newest_first() {
    let app = TestApp::new();
    let visitor = Visitor::owner_of(&app);
    let references = Vec::from_iter((0..60).map(|number| format!("pedido-{number}")));
    for reference in &references {
        app.create(CHARGES, card_charge(Some(reference), APPROVED));
    }
    let pages = visitor.all_pages("?q=pedido").concat();
    assert!(!pages.contains(" results"), "a page knows no total");
    let mut shown = between(&pages, "<bdi class=\"name\">", "<");
    shown.reverse();
    assert_eq!(shown, references);
    assert!(visitor.page("?q=pedido-5").contains("1 result "));
}

#[test]
fn the_name_that_a_card_prints_finds_that_card() {
    let app = TestApp::new();
    let visitor = Visitor::owner_of(&app);
    let long = "Tênis de corrida".repeat(15) + " com um fim comprido";
    app.create(CHARGES, set(charge(100), "/description", "Camiseta azul"));
    app.create(INTENTS, set(intent("Pix", 100), "/description", "Caneca 100%"));
    app.post(PIX_CHARGES, pix_charge(100)).key("pedido-3-t1").send().expect(201);
    app.create(stripe::INTENTS, set(stripe::payment(100), "/description", &*long));
    let payment = mercadopago::payment("pix", 100);
    app.create(mercadopago::PAYMENTS, set(payment, "/description", "Boné"));
    let named = |name: &str| json!({"order_id": name});
    let renamed =
        app.create(stripe::INTENTS, set(stripe::intent(100), "/metadata", named("cart-1")));
    let path = format!("{}/{}", stripe::INTENTS, renamed.string("/id"));
    app.create(&path, json!({"metadata": named("order-1")}));

    let names = between(&visitor.page(""), "<bdi class=\"name\">", "<");

    for name in &names {
        assert_eq!(between(&visitor.search(name).concat(), "<bdi class=\"name\">", "<"), [&**name]);
    }
    assert_eq!(names, ["order-1", "Boné", &long, "pedido-3", "Caneca 100%", "Camiseta azul"]);
    assert!(Visitor::owner_of(&TestApp::new()).search("Boné").is_empty());
}

#[test]
fn the_number_in_a_notification_leads_to_its_event_in_its_own_account() {
    let (app, other) = (TestApp::new(), TestApp::new());
    let visitor = Visitor::owner_of(&app);
    app.create(mercadopago::PAYMENTS, mercadopago::payment("pix", 100));
    app.create(mercadopago::ORDERS, mercadopago::pix_order(100));

    let events = app.events();

    assert_eq!(events.len(), 2);
    for event in events {
        let query = format!("?q={}", event.int("/body/id"));
        let page = format!("{}/webhooks/{}", visitor.home, event.string("/id"));
        assert_eq!(visitor.get(&query).header("Location"), Some(&*page));
        assert!(Visitor::owner_of(&other).page(&query).contains("Nothing found"));
    }
}
