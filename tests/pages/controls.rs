//! The console's forms, as a browser with no JavaScript posts them.

use chrono::{Days, NaiveDate};

use super::*;

#[test]
fn an_operation_is_paid_declined_or_expired() {
    let app = TestApp::new();
    let visitor = Visitor::owner_of(&app);
    for (outcome, status) in
        [("succeeded", "approved"), ("failed", "failed"), ("expired", "cancelled")]
    {
        let id = app.create(PIX_CHARGES, pix_charge(100)).string("/id");

        visitor.settlement(&id, outcome).send().expect(303);

        app.get(&format!("{PIX_CHARGES}/{id}")).data(200).has(json!({"status": status}));
    }
    assert!(text_of(&visitor.page("/ledger?audit")).contains("the balance of R$ 10.000,99"));
}

#[test]
fn the_status_filter_takes_the_words_of_the_badges() {
    let app = TestApp::new();
    let visitor = Visitor::owner_of(&app);
    app.create(INTENTS, intent("Pix", 100));
    app.create(CHARGES, card_charge(None, DECLINED));
    app.create(CHARGES, card_charge(None, APPROVED));
    app.settle(&app.create(PIX_CHARGES, pix_charge(100)).string("/id"), "succeeded");
    let badges = |rest: &str| {
        let rows = between(&visitor.page(rest), "<tr id", "</tr>");
        let badge = |row: &String| text_of(&format!("<{}", between(row, "class=\"badge", "</")[0]));
        Vec::from_iter(rows.iter().map(|row| badge(row).to_lowercase()))
    };
    let (all, offered) = (
        badges("/operations"),
        between(
            &between(&visitor.page("/operations"), "name=\"status\"", "</select>")[0],
            "<option>",
            "<",
        ),
    );

    assert!(all.contains(&"processing".into()) && all.iter().all(|word| offered.contains(word)));
    for word in offered {
        let expected = Vec::from_iter(all.iter().filter(|each| **each == word).cloned());
        assert_eq!(badges(&format!("/operations?status={word}")), expected);
    }
    assert_eq!(badges("/operations?kind=transaction&status=Paid"), ["paid"]);
}

#[test]
fn a_resend_that_is_not_delivered_says_so() {
    let (app, receiver) = TestApp::with_receiver();
    app.create(INTENTS, card_intent(100, &app.card_token(APPROVED)));
    app.advance(0);
    let (visitor, event) = (Visitor::owner_of(&app), app.events()[0].string("/id"));
    receiver.answer_with(500);
    let resend = visitor.form("/webhooks", &format!("/webhooks/{event}/resend"), &[]);

    for reply in [resend.send(), resend.send()] {
        assert!(refusal(&reply, 409).contains("not delivered"), "{reply:?}");
    }
    assert_eq!(app.events()[0].list("/attempts").len(), 2);
}

#[test]
fn the_warning_of_a_reset_names_every_setting_that_it_puts_back() {
    let app = TestApp::with(json!({"name": "First"}));
    let visitor = Visitor::owner_of(&app);
    let settings = [("name", "Second"), ("webhook_url", "https://shop.invalid/")];
    visitor.form("/settings", "/settings", &settings).send().expect(303);
    assert!(
        visitor.page("/settings").contains("name, webhook URL, fee, balance and clock go back")
    );

    visitor.form("/settings", "/reset", &[]).send().expect(303);

    app.get("/sandbox/v1/account").expect(200).has(json!({"name": "First", "webhookUrl": null}));
}

#[test]
fn the_three_steps_stay_until_they_are_done_and_say_how_to_give_the_key() {
    let app = TestApp::new();
    let (visitor, pay) = (Visitor::owner_of(&app), app.post(PIX_CHARGES, pix_charge(100)));
    let has_steps = || visitor.page("").contains("export UMAVEZ_API_KEY=");
    assert!(has_steps());
    lose_a_response(&app, &pay.key("order-1001-t1"));
    assert!(has_steps());
    pay.key("order-1001-t1").send().expect(200);
    assert!(has_steps());

    pay.key("order-1001-t2").send().expect(201);

    assert!(!has_steps() && visitor.cards()[0].contains(DOUBLE));
}

#[test]
fn the_form_offers_every_kind_of_fault_that_the_api_has() {
    let app = TestApp::new();
    let refusal = app.post("/sandbox/v1/faults", json!({"kind": "?"})).send();
    let mut kinds = Vec::from_iter(refusal.error().1.split_once("one of ").unwrap().1.split(", "));
    let mut offered = between(&Visitor::owner_of(&app).page("/faults"), "<option value=\"", "\"");
    offered.retain(|value| !value.is_empty());
    kinds.sort_unstable();
    offered.sort_unstable();
    assert_eq!(offered, kinds);
}

#[test]
fn a_fault_is_armed_as_typed_or_refused_by_its_field() {
    let app = TestApp::new();
    let visitor = Visitor::owner_of(&app);
    for (name, value, problem) in [
        ("path", "/v1/nothing", "“Route” must be in the list"),
        ("times", "0", "“Times” must be"),
        ("skip", "-1", "“Skip first” must be"),
        ("status", "200", "“Status” must be"),
        ("ms", "600001", "“Longest wait (ms)” must be"),
        ("ms", "5", "“Longest wait (ms)” is only for"),
        ("event", "charge.paid", "“Webhook event” is only for"),
    ] {
        let reply = visitor.form("/faults", "/faults", &[("kind", "reject"), (name, value)]).send();
        assert!(refusal(&reply, 400).starts_with(problem), "{reply:?}");
    }
    visitor.form("/faults", "/faults", &[("kind", "hold"), ("status", "500")]).send().expect(400);
    let typed =
        [("kind", "reject"), ("path", CHARGES), ("times", " 2 "), ("skip", ""), ("status", "429")];
    visitor.form("/faults", "/faults", &typed).send().expect(303);

    let armed = json!([{"kind": "reject", "path": CHARGES, "times": 2, "skip": 0, "status": 429}]);
    json!(app.list("/sandbox/v1/faults")).has(armed);
}

#[test]
fn settings_are_saved_and_a_blank_url_removes_it() {
    let (app, _receiver) = TestApp::with_receiver();
    let visitor = Visitor::owner_of(&app);
    let wrong =
        visitor.form("/settings", "/settings", &[("name", "Loja"), ("webhook_url", "not a url")]);
    assert!(refusal(&wrong.send(), 400).starts_with("“Webhook URL” must"));
    visitor
        .form("/settings", "/settings", &[("name", " Loja "), ("webhook_url", "")])
        .send()
        .expect(303);
    visitor.form("/clock", "/clock/frozen", &[("clock", "running")]).send().expect(303);

    let expected = json!({"name": "Loja", "webhookUrl": null, "clockFrozen": false});
    app.get("/sandbox/v1/account").expect(200).has(expected);
}

#[test]
fn an_events_page_says_where_each_attempt_went_and_where_a_resend_will_go() {
    let ((app, first), second) = (TestApp::with_receiver(), Receiver::start());
    app.create(INTENTS, card_intent(100, &app.card_token(APPROVED)));
    app.advance(0);
    let (visitor, event) = (Visitor::owner_of(&app), app.events()[0].string("/id"));
    let settings = [("name", "Loja"), ("webhook_url", &second.url)];
    visitor.form("/settings", "/settings", &settings).send().expect(303);
    let page = format!("/webhooks/{event}");
    let shown = text_of(&visitor.page(&page));
    assert!(shown.contains(&format!("Resend goes to{}", second.url)), "{shown}");

    visitor.form(&page, &format!("{page}/resend"), &[]).send().expect(303);

    let rows = between(&visitor.page(&page), "<tr id", "</tr>").concat();
    assert_eq!(between(&rows, "<code>", "<"), [&*first.url, &*second.url]);
    app.events()[0].has(json!({"attempts": [{"url": first.url}, {"url": second.url}]}));
    assert_eq!(second.deliveries().len(), 1);
}

#[test]
fn the_step_that_says_that_a_boleto_expires_does_so_even_across_carnival() {
    let app = TestApp::new();
    let visitor = Visitor::owner_of(&app);
    let steps = between(&visitor.page("/clock"), "<button name=\"seconds\" value=\"", "</span>");
    let step = steps.iter().find(|step| step.contains("boleto")).unwrap();
    let seconds = step.split('"').next().unwrap();
    let easter = NaiveDate::from_ymd_opt(2060, 4, 18).unwrap();
    // A boleto of this Wednesday's first minute falls due on the Saturday of Carnival.
    let wednesday = (easter - Days::new(53)).and_hms_opt(3, 0, 1).unwrap().and_utc();

    for start in [None, Some(wednesday)] {
        start.into_iter().for_each(|start| app.advance_to(start));
        app.create(CHARGES, charge_paid_by(payment("boleto", 1_000)));
        app.create(INTENTS, intent("Boleto", 1_000));
        app.create(mercadopago::PAYMENTS, mercadopago::payment("bolbradesco", 1_000));

        visitor.form("/clock", "/clock", &[("seconds", seconds)]).send().expect(303);

        for boleto in [app.operations("transaction"), app.operations("payment_intent")].concat() {
            boleto.has(json!({"standing": "expired"}));
        }
    }
}
