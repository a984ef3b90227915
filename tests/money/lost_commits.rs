//! When PostgreSQL is slow to answer or never does, the client and the journal are both told the truth.

use crate::harness::*;

fn rules_broken(app: &TestApp) -> Vec<String> {
    let verdict = app.get("/sandbox/v1/verdict").expect(200);
    verdict.list("/findings").iter().map(|finding| finding.string("/rule")).collect()
}

#[test]
fn an_answer_whose_commit_was_never_reported_is_not_journalled_as_delivered() {
    let database = Database::start();
    let proxy = Proxy::to(&database);
    let gateway = proxy.serve().start();
    // The last commits in a transaction, and the others in one statement.
    let routes = [Route::Charge, Route::Intent, Route::PixCharge, Route::Withdrawal];
    for route in routes {
        let app = TestApp::on(Target::of(&gateway), json!({}));
        let purchase = Purchase::new(&app, route);
        proxy.lose_reply_to("INSERT INTO journal", &purchase.key);

        let reply = purchase.call.send();

        purchase.profile.assert_store_unavailable(&reply);
        assert!(!app.entry(&reply).includes(&json!({"status": 201, "delivered": true})));
        let truth = json!({"status": reply.status, "delivered": true});
        eventually("the entry is put right", || app.entry(&reply).includes(&truth).then_some(()));
        purchase.under(&new_key()).send().expect(201);
        assert!(rules_broken(&app).contains(&"duplicate_payment".into()));
    }
}

#[test]
fn mp_9_an_order_that_may_have_paid_is_not_told_to_take_a_new_key() {
    let database = Database::start();
    let proxy = Proxy::to(&database);
    let gateway = proxy.serve().start();
    let (app, key) = (TestApp::on(Target::of(&gateway), json!({})), new_key());
    let order = app.post(body::mercadopago::ORDERS, body::mercadopago::pix_order(1_000));
    let call = order.header("X-Idempotency-Key", &key);
    proxy.lose_reply_to("INSERT INTO journal", &key);

    call.send().fails(503, "service_unavailable");

    call.send().expect(201);
    assert_eq!(app.operations("charge").len(), 1);
}

#[test]
fn an_answer_that_died_with_its_gateway_after_the_commit_is_not_journalled_as_delivered() {
    let mut stack = Stack::dedicated(2);
    let receiver = Receiver::start();
    let app = TestApp::on(stack.target(), json!({"webhookUrl": receiver.url}));
    let purchase = Purchase::new(&app, Route::Charge);
    // The answer waits for its webhook to be recorded, and this keeps it waiting.
    app.arm("webhook_early");
    let lock = stack.database.session("BEGIN; LOCK delivery_attempts IN SHARE MODE; SELECT 1;");
    let pending = purchase.call.via(0).start();
    eventually("it commits", || {
        (stack.database.query("SELECT count(*) FROM umavez.charges") == "1").then_some(())
    });

    stack.gateways[0].kill();

    pending.try_reply().unwrap_err();
    drop(lock);
    stack.revive(0);
    app.journal()[0].has(json!({"status": 201, "delivered": false}));
}

#[test]
fn a_lock_timeout_at_the_claim_gets_the_profiles_own_answer_and_leaves_the_key_free() {
    let database = Database::start();
    let gateway = database.serve().args(&["--lease-seconds", "1"]).start();
    let apps = [(); 3].map(|()| TestApp::on(Target::of(&gateway), json!({})));
    let routes = [Route::Charge, Route::Intent, Route::PixCharge];
    let purchases =
        Vec::from_iter(apps.iter().zip(routes).map(|(app, route)| Purchase::new(app, route)));
    let lock = database.session("BEGIN; LOCK idempotency_keys; SELECT 1;");

    let replies = all_at_once(purchases.iter().map(|purchase| purchase.call.clone()));

    drop(lock);
    for (purchase, reply) in purchases.iter().zip(replies) {
        purchase.profile.assert_store_unavailable(&reply);
        purchase.run();
        purchase.assert_made(1);
    }
}
