//! A request that was aimed at an order and came to nothing is on that order's card, wherever it is shown.

use super::*;

fn bury(app: &TestApp) {
    for _ in 0..30 {
        app.create(PIX_CHARGES, pix_charge(100));
    }
}

/// The card of the order with this operation: in a search, on the operation's page and in the timeline.
#[track_caller]
fn views(app: &TestApp, id: &str) -> [String; 3] {
    let visitor = Visitor::owner_of(app);
    let mut listed = purchase_cards(&visitor.all_pages("").concat());
    listed.retain(|card| card.contains(&format!("id=\"operation-{id}\"")));
    [visitor.search(id), purchase_cards(&visitor.page(&format!("/operations/{id}"))), listed].map(
        |cards| {
            assert_eq!(cards.len(), 1, "{cards:?}");
            text_of(&cards[0])
        },
    )
}

/// Each fault has an account of its own, so that no finding ties its request to another.
#[track_caller]
fn assert_shown(prepare: impl Fn(&TestApp, &str) -> Call) {
    for kind in ["drop_request", "reject", "fail", "crash", "hold"] {
        let (app, key) = (TestApp::new(), new_key());
        let call = prepare(&app, &key);
        let id = app.list("/sandbox/v1/operations").pop().unwrap().string("/id");
        let ms = (kind == "hold").then_some(600_000);
        let fault = app.arm_with(json!({"kind": kind, "path": call.path, "ms": ms}));
        let client = call.start();
        eventually(kind, || app.journal().into_iter().find(|entry| entry["key"] == *key));
        bury(&app);

        for card in views(&app, &id) {
            assert!(card.contains(&key) && card.contains(kind), "{kind}: {card}");
        }
        fault.delete();
        let _ = client.try_reply();
    }
}

fn a_refund_that_made_nothing_is_on_its_orders_card(route: Route) {
    assert_shown(|app, key| Purchase::new(app, route).under(key));
}
each_route!(a_refund_that_made_nothing_is_on_its_orders_card: Refund, StripeRefund, MpRefund);

#[test]
fn a_confirmation_or_cancellation_that_did_nothing_is_on_its_orders_card() {
    for action in ["confirm", "cancel"] {
        assert_shown(|app, key| {
            let id = app.create(stripe::INTENTS, stripe::intent(1_000)).string("/id");
            app.post(&format!("{}/{id}/{action}", stripe::INTENTS), json!({})).key(key)
        });
    }
}

#[test]
fn a_refund_that_was_refused_and_a_lookup_that_was_lost_are_on_their_orders_card() {
    let app = TestApp::new();
    let id = app.create(stripe::INTENTS, stripe::payment(1_000)).string("/id");
    let refund = app.post(stripe::REFUNDS, json!({"payment_intent": id, "amount": 2_000}));
    refund.key("too-much").send().expect(400);
    let path = format!("{}/{id}", stripe::INTENTS);
    app.arm_with(json!({"kind": "reject", "method": "GET", "path": path}));
    app.get(&path).expect(503);
    bury(&app);

    for card in views(&app, &app.operations("charge")[0].string("/id")) {
        assert!(card.contains("Key too-much") && card.contains("GET /stripe"), "{card}");
    }
}

#[test]
fn the_finding_on_a_refund_that_never_ran_is_on_its_orders_card() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::StripeRefund);
    app.arm("drop_request");
    purchase.call.try_send().unwrap_err();
    app.arm("reject");
    purchase.under(&new_key()).send().expect(503);
    bury(&app);

    let verdict = Visitor::owner_of(&app).page("/verdict");

    assert!(verdict.contains("New key after"), "{}", text_of(&verdict));
    for card in views(&app, &app.operations("charge")[0].string("/id")) {
        assert!(card.contains("New key after") && card.contains(&purchase.key), "{card}");
    }
}
