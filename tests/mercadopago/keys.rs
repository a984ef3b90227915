//! Copies of one request that race, on each route that takes a key.

use super::support::*;
use crate::harness::body::set;
use crate::harness::*;

/// A request for each keyed route, with all that it needs in place, and the status of its success.
fn keyed_calls(app: &TestApp) -> [(Call, u16); 7] {
    let order = |field: &str, mode: &str| {
        app.make(ORDERS, set(card_order(&app.token("APRO")), field, mode))
    };
    let paid = order("/processing_mode", "automatic");
    let part = json!({"transactions": [{"id": paid["transactions"]["payments"][0]["id"], "amount": "10.00"}]});
    [
        (app.keyed(PAYMENTS, card_payment(&app.token("APRO"))), 201),
        (app.act(&app.pay("APRO"), "refunds", json!({"amount": 10})), 201),
        (app.keyed(ORDERS, card_order(&app.token("APRO"))), 201),
        (app.act(&order("/processing_mode", "manual"), "process", json!({})), 200),
        (app.act(&order("/capture_mode", "manual"), "capture", json!({})), 200),
        (app.act(&order("/processing_mode", "manual"), "cancel", json!({})), 200),
        (app.act(&paid, "refund", part), 201),
    ]
}

#[test]
fn many_copies_of_one_request_at_once_move_the_money_once() {
    let app = TestApp::new();
    for ((call, status), moved) in
        keyed_calls(&app).into_iter().zip([NET, -1_000, NET, NET, NET, 0, -1_000])
    {
        let balance = app.balance();
        let replies = all_at_once(vec![call.clone(); 8]);
        assert!(replies.iter().all(|reply| [status, 423].contains(&reply.status)), "{replies:?}");
        assert_eq!(app.balance() - balance, moved, "{}", call.path);
    }
}
