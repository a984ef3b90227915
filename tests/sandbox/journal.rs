//! The journal says what was decided about each request, and why.

use crate::harness::body::*;
use crate::harness::*;

#[track_caller]
fn assert_decided(app: &TestApp, reply: &Reply, decision: &str, rule: &str) {
    let entry = app.entry(reply);
    entry.has(json!({"decision": decision, "status": reply.status}));
    assert!(entry.string("/explanation").contains(rule), "expected {rule} in {entry:#}");
}

each_route!(a_request_is_in_the_journal_by_the_time_it_is_answered);
fn a_request_is_in_the_journal_by_the_time_it_is_answered(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);

    let reply = purchase.run();

    let entry = app.entry(&reply);
    entry.has(json!({
        "profile": purchase.profile.name(), "method": "POST", "path": purchase.call.path,
        "key": purchase.key, "decision": "executed", "status": reply.status,
        "delivered": true, "fault": null,
    }));
    let operations = app.list("/sandbox/v1/operations");
    assert!(
        operations.iter().any(|operation| operation["id"] == entry["operationId"]),
        "{entry:#}"
    );
    app.entry(&purchase.replay()).has(json!({"operationId": entry["operationId"]}));
}

each_route!(each_decision_cites_its_rule per profile);
fn each_decision_cites_its_rule(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let [bad_key, bad_body, unavailable, in_flight, mismatch, replay] = match purchase.profile {
        Profile::Charges => ["CH-2", "CH-12", "CH-11", "CH-7", "CH-9", "CH-5"],
        Profile::Intents => ["IN-1", "IN-7", "IN-5", "IN-3", "IN-4", "IN-2"],
        Profile::Pix => ["PX-2", "PX-12", "PX-12", "PX-9", "PX-6", "PX-5"],
        Profile::Stripe => ["STR-1", "STR-6", "STR-8", "STR-3", "STR-4", "STR-2"],
        Profile::MercadoPago => ["MP-1", "MP-7", "MP-9", "MP-4", "MP-5", "MP-3"],
    };
    assert_decided(&app, &purchase.under(&"k".repeat(300)).send(), "refused", bad_key);
    let malformed = purchase.call.set(purchase.amount_at(), "cem");
    assert_decided(&app, &malformed.send(), "refused", bad_body);
    app.arm("store_unavailable");
    assert_decided(&app, &purchase.call.send(), "refused", unavailable);

    let hold = app.arm("hold");
    let first = purchase.call.start();
    hold.wait(1);
    assert_decided(&app, &purchase.call.send(), "in_flight", in_flight);
    hold.release();
    first.reply();

    assert_decided(&app, &purchase.changed().send(), "mismatch", mismatch);
    assert_decided(&app, &purchase.replay(), "replayed", replay);
    app.entry(&app.get(&purchase.list_path())).has(json!({"decision": "read", "key": null}));
}

#[test]
fn a_long_list_is_journalled_without_its_page() {
    let app = TestApp::new();
    for _ in 0..5 {
        app.create(PIX_CHARGES, pix_charge(100));
    }
    let [short, long] = [1, 5].map(|limit| app.get(&format!("{PIX_CHARGES}?limit={limit}")));
    assert_eq!(app.entry(&short)["response"]["data"][0]["id"], short.json["data"][0]["id"]);
    assert_eq!(app.entry(&long)["response"], Value::Null);
}

#[test]
fn running_unprotected_is_called_what_it_is() {
    let app = TestApp::new();
    let charge = Purchase::new(&app, Route::Charge).keyless().send();
    assert_decided(&app, &charge, "executed_without_key", "CH-1");
    let path = format!("/v1/transactions/{}/refund", charge.json.string("/transactions/0/uuid"));
    assert_decided(
        &app,
        &app.post(&path, json!({})).key(&new_key()).send(),
        "key_ignored",
        "CH-13",
    );

    let intent = Purchase::new(&app, Route::Intent).keyless().send();
    assert_decided(&app, &intent, "executed_without_key", "IN-1");
    let refund = Purchase::new(&app, Route::Refund).keyless().key("in-the-header").send();
    assert_decided(&app, &refund, "key_ignored", "IN-9");
}

#[test]
fn spent_keys_takeovers_and_expired_keys_are_explained() {
    let app = TestApp::new();
    let spent = Purchase::new(&app, Route::Charge);
    app.arm("fail");
    spent.call.send().refused(500);
    assert_decided(&app, &spent.call.send(), "spent", "CH-8");

    let abandoned = Purchase::new(&app, Route::Intent);
    app.arm("crash");
    abandoned.call.try_send().unwrap_err();
    app.advance(LEASE);
    assert_decided(&app, &abandoned.run(), "taken_over", "ALL-5");

    app.advance(DAY);
    assert_decided(&app, &abandoned.run(), "executed", "IN-6");
}

#[test]
fn a_mismatch_lists_the_paths_that_changed() {
    let app = TestApp::new();
    for (route, pointer, value, path) in [
        (Route::PixCharge, "/payer/email", json!("outra@example.com"), "payer.email"),
        (Route::Transfer, "/destination/value", json!(CPF), "destination.value"),
        (Route::Intent, "/customer/name", json!("Outra Pessoa"), "customer.name"),
        (Route::Intent, "/antifraud", json!("on"), "antifraud"),
        (Route::Charge, "/payments/0/amount", json!(1), "payments[0].amount"),
        (Route::Charge, "/payments/0/card/number", json!(DECLINED), "payments[0].card.number"),
    ] {
        let purchase = Purchase::new(&app, route);
        purchase.run();
        let differences = app.entry(&purchase.call.set(pointer, value).send()).list("/differences");
        // Another destination is another type of key too.
        let expected = if route == Route::Transfer { 2 } else { 1 };
        assert!(
            differences.contains(&json!(path)) && differences.len() <= expected,
            "{differences:?}"
        );
    }
}

#[test]
fn unknown_fields_are_named_and_their_values_left_out() {
    let app = TestApp::new();
    let body = set(set(charge(100), "/custumer", "value-one"), "/customer/phone", "value-two");

    let entry = app.entry(&app.post(CHARGES, set(body, "/reference", "pedido-4")).send());

    let mut ignored = entry.list("/ignoredFields");
    ignored.sort_by_key(ToString::to_string);
    assert_eq!(ignored, ["customer.phone", "custumer"]);
    assert!(entry["request"].to_string().contains("pedido-4"), "{entry:#}");
    assert!(entry["response"].to_string().contains("pedido-4"), "{entry:#}");
    assert!(!entry.to_string().contains("value-"), "{entry:#}");
}

#[test]
fn an_entry_has_both_real_time_and_the_accounts() {
    let app = TestApp::new();
    app.advance(10 * DAY);
    let entry = app.entry(&app.get(CHARGES));

    let now = chrono::Utc::now().fixed_offset();
    let times = entry.as_object().unwrap().values().filter_map(Value::as_str);
    let times = times.filter_map(|text| chrono::DateTime::parse_from_rfc3339(text).ok());
    let mut days_ahead: Vec<i64> = times.map(|time| ((time - now).num_hours() + 1) / 24).collect();
    days_ahead.sort_unstable();
    assert_eq!(days_ahead, [0, 10], "{entry:#}");
}

#[test]
fn a_client_that_hung_up_was_not_answered() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::Intent);
    for (kind, key) in [("hold", "first"), ("delay_response", "second")] {
        let (fault, call) = (app.arm(kind), purchase.under(key));
        let mut wire = Wire::to(&call);
        wire.write(&call);
        fault.wait(1);
        drop(wire);
        app.advance(0);
        fault.release();

        let unanswered = json!({"key": key, "decision": "executed", "delivered": false});
        eventually("the journal knows", || {
            app.journal().into_iter().find(|e| e.includes(&unanswered))
        });
    }
}

#[test]
fn only_authenticated_requests_to_a_profile_are_journalled_and_all_of_those_are() {
    let app = TestApp::new();
    app.balance();
    app.call("GET", CHARGES).anonymous().send().refused(401);
    app.get("/v1/nothing").refused(404);
    app.call("PUT", INTENTS).send().refused(405);
    app.post(PIX_CHARGES, json!({}))
        .key("k")
        .header("Content-Type", "text/plain")
        .send()
        .refused(415);

    json!(app.journal()).has(json!([{"status": 415}, {"status": 405}, {"status": 404}]));
    let first_page = app.get("/sandbox/v1/requests?limit=2").expect(200);
    let rest =
        app.get(&format!("/sandbox/v1/requests?cursor={}", first_page.string("/nextCursor")));
    rest.expect(200).has(json!({"data": [{"path": "/v1/nothing"}], "nextCursor": null}));
}

#[test]
fn a_journalled_answer_is_whole_but_for_its_qr_image() {
    let app = TestApp::new();
    let reply = Purchase::new(&app, Route::PixCharge).run();

    let without_image = body::set(reply.json.clone(), "/data/pix/qrCodeBase64", "[PNG image]");
    assert_ne!(without_image, reply.json);
    assert_eq!(app.entry(&reply)["response"], without_image);
}
