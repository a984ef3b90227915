//! Requests under different keys that meet on one intent or one method, across two gateways.

use super::*;

const ROUNDS: usize = 5;

fn at(app: &TestApp, intent: &Value, action: &str, form: &str) -> Call {
    app.submit(&format!("{INTENTS}/{}{action}", id(intent)), form).key(&new_key())
}

/// How many worked. The others must have been refused, and not have failed.
#[track_caller]
fn winners(calls: impl IntoIterator<Item = Call>) -> usize {
    let replies = all_at_once(calls);
    assert!(replies.iter().all(|reply| [200, 400].contains(&reply.status)), "{replies:?}");
    replies.iter().filter(|reply| reply.status == 200).count()
}

#[test]
fn rival_confirmations_captures_and_refunds_each_happen_once() {
    let app = TestApp::new();
    let intent = app.make(INTENTS, "amount=2000&currency=usd&capture_method=manual");
    assert_eq!(
        winners([(); 8].map(|()| at(&app, &intent, "/confirm", "payment_method=pm_card_visa"))),
        1
    );
    assert_eq!(
        winners([(); 8].map(|()| at(&app, &intent, "/capture", "amount_to_capture=1000"))),
        1
    );
    let refund = app.submit("/refunds", &format!("payment_intent={}&amount=300", id(&intent)));
    assert_eq!(winners(vec![refund; 8]), 3);
    assert_eq!((ids(&app.read("/charges")).len(), app.dollars()), (1, 90));
}

#[test]
fn an_intent_is_charged_the_amount_that_it_shows_whatever_races_its_confirmation() {
    let app = TestApp::new();
    for (action, form) in [("", "amount=3000"), ("/cancel", "")].repeat(ROUNDS) {
        let intent = app.make(INTENTS, "amount=2000&currency=usd&payment_method=pm_card_visa");
        let before = app.dollars();
        assert!(winners([at(&app, &intent, "/confirm", ""), at(&app, &intent, action, form)]) >= 1);
        let intent = app.reread(&intent);
        let charged = if intent["status"] == "succeeded" { intent.int("/amount") } else { 0 };
        assert_eq!(
            (intent.int("/amount_received"), app.dollars() - before),
            (charged, charged * 99 / 100)
        );
    }
}

#[test]
fn a_method_that_no_customer_keeps_pays_one_of_its_rivals() {
    let app = TestApp::new();
    let method = id(&app.make("/payment_methods", "type=card&card[token]=tok_visa"));
    assert_eq!(
        winners(vec![app.submit(INTENTS, &format!("{PAYMENT}&payment_method={method}")); 8]),
        1
    );
    assert_eq!(app.dollars(), 1980);
}
