//! What the pages say of requests that a fault makes wait, and of a clock that is being advanced.

use super::*;

const WAITING: &str = "still waiting";

fn hold<'a>(app: &'a TestApp, kind: &str, times: u32) -> Fault<'a> {
    app.arm_with(json!({"kind": kind, "times": times, "ms": 600_000}))
}

fn pay(app: &TestApp, key: &str) -> Call {
    app.post(PIX_CHARGES, pix_charge(100)).key(key)
}

fn release(visitor: &Visitor, fault: &Fault) -> Call {
    visitor.form("/faults", &format!("/faults/{}/release", fault.id), &[])
}

#[track_caller]
fn wait_for_card(visitor: &Visitor, words: &str) -> String {
    eventually(words, || visitor.cards().into_iter().find(|card| card.contains(words)))
}

#[test]
fn a_request_stops_waiting_when_its_client_leaves() {
    for kind in ["hold", "delay_response", "stall_request"] {
        let app = TestApp::new();
        let (visitor, fault) = (Visitor::owner_of(&app), hold(&app, kind, 1));
        let call = pay(&app, "order-1");
        let mut client = Wire::to(&call);
        client.write(&call);
        wait_for_card(&visitor, WAITING);
        assert!(visitor.page("/faults").contains("holding 1"), "{kind}");

        drop(client);

        assert!(!wait_for_card(&visitor, "The client left").contains(WAITING));
        // Only a request that has claimed its key goes on without its client.
        assert_eq!(visitor.page("/faults").contains("Release"), kind == "hold");
        fault.delete();
    }
}

#[test]
fn a_request_stops_waiting_when_its_gateway_is_killed() {
    let mut stack = Stack::dedicated(2);
    let app = TestApp::on(Target::of(&stack.gateways[1]), json!({}));
    let (visitor, fault) = (Visitor::owner_of(&app), hold(&app, "hold", 1));
    let call = Target::of(&stack.gateways[0]).call("POST", INTENTS).api_key(&app.api_key);
    let _client = call.json(&intent("Pix", 100)).key("k").start();
    wait_for_card(&visitor, WAITING);
    let stale = release(&visitor, &fault);

    stack.gateways[0].kill();

    let card = wait_for_card(&visitor, "The gateway stopped");
    assert!(!card.contains(WAITING));
    assert_held(&app, &card);
    assert!(refusal(&stale.send(), 409).contains("nothing was released"));
}

#[test]
fn a_wait_that_runs_out_says_so_and_cannot_be_released() {
    let app = TestApp::new();
    let visitor = Visitor::owner_of(&app);
    let fault = app.arm_with(json!({"kind": "hold", "ms": 1}));
    pay(&app, "order-1").send().expect(201);

    assert!(visitor.cards()[0].contains("its wait ran out"));
    let page = visitor.page("/faults");
    assert!(page.contains("its wait ran out") && !page.contains("Release"), "{page}");
    let mut late = visitor.form("/faults", &format!("/faults/{}/delete", fault.id), &[]);
    late.path = late.path.replace("/delete", "/release");
    late.body.push(b'1');
    assert!(refusal(&late.send(), 409).contains("nothing was released"));
    app.arm("delay_response");
    assert!(text_of(&visitor.page("/faults")).contains("for at most 20000 ms"));
}

#[test]
fn release_lets_go_of_the_requests_that_its_page_showed_and_of_no_later_one() {
    let app = TestApp::new();
    let (visitor, fault) = (Visitor::owner_of(&app), hold(&app, "hold", 2));
    let first = pay(&app, "order-1").start();
    fault.wait(1);
    let [one, another] = [(); 2].map(|()| release(&visitor, &fault));
    let second = pay(&app, "order-2").start();
    fault.wait(2);

    one.send().expect(303);
    another.send().expect(409);

    first.reply().expect(201);
    assert!(visitor.page("/faults").contains("holding 1") && second.is_waiting());
    release(&visitor, &fault).send().expect(303);
    second.reply().expect(201);
}

#[test]
fn release_lets_go_of_the_events_that_its_page_showed_and_of_no_later_one() {
    let (app, _receiver) = TestApp::with_receiver();
    let (visitor, token) = (Visitor::owner_of(&app), app.card_token(APPROVED));
    let fault = app.arm_with(json!({"kind": "webhook_hold", "times": 2}));
    app.create(INTENTS, card_intent(100, &token));
    let stale = release(&visitor, &fault);
    app.create(INTENTS, card_intent(200, &token));

    stale.send().expect(303);

    app.advance(0);
    json!(app.events()).has(json!([{"status": "held"}, {"status": "delivered"}]));
}

#[test]
fn a_long_advance_shows_its_progress_on_every_gateway() {
    let (app, receiver) = TestApp::with_receiver();
    let visitor = Visitor::owner_of(&app);
    app.create(PIX_CHARGES, set(pix_charge(100), "/expiresIn", 60));
    receiver.stall();
    let advance = visitor.form("/clock", "/clock", &[("seconds", "240")]).via(0).start();

    let page = || visitor.call("GET", &format!("{}/clock", visitor.home)).via(1).send().text;
    eventually("a quarter is done", || page().find("max=\"240000\" value=\"60000\""));
    receiver.answer_with(200);

    advance.reply().expect(303);
    assert!(!page().contains("<progress"));
}

#[test]
fn a_held_request_is_said_to_have_run_only_once_it_has() {
    for kind in ["hold", "drop_in_flight"] {
        let app = TestApp::new();
        let (visitor, fault) = (Visitor::owner_of(&app), hold(&app, kind, 1));
        let _client = pay(&app, "order-1").start();
        assert_held(&app, &wait_for_card(&visitor, kind));

        fault.release();

        let card = wait_for_card(&visitor, "Pix charge 0");
        assert!(card.contains("executed") && card.contains("so the request ran"), "{card}");
    }
}

#[track_caller]
fn assert_held(app: &TestApp, card: &str) {
    let entry = &app.journal()[0];
    let page = text_of(&Visitor::owner_of(app).page(&format!("/requests/{}", entry.string("/id"))));
    for text in [card, &page, &entry.string("/explanation")] {
        let says_that_it_ran = text.contains("executed") || text.contains(" ran");
        assert!(text.contains("held it before it could run") && !says_that_it_ran, "{text}");
    }
}
