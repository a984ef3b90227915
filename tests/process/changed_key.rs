//! The account that exists from the start takes the key that a gateway is started with.

use crate::harness::body::*;
use crate::harness::*;

const DEMO_KEY: &str = "sk_test_demo";

fn start(database: &Database, key: &str) -> Gateway {
    database.serve().env("UMAVEZ_API_KEY", key).start()
}

/// The id of the account that the key opens, if it opens one.
fn account_of(gateway: &Gateway, key: &str) -> Option<String> {
    let reply = Target::of(gateway).call("GET", "/sandbox/v1/account").api_key(key).send();
    (reply.status != 401).then(|| reply.expect(200).string("/id"))
}

fn account_count(gateway: &Gateway) -> usize {
    Target::of(gateway).admin("GET", "/sandbox/v1/accounts").send().expect(200).list("/data").len()
}

fn open(gateway: &Gateway, settings: Value) -> String {
    let open = Target::of(gateway).admin("POST", "/sandbox/v1/accounts");
    open.json(&settings).send().expect(201).string("/id")
}

#[test]
fn a_new_key_opens_the_same_account_on_every_gateway_and_a_retry_never_pays_again() {
    let database = Database::start();
    let old = start(&database, "sk_test_old");
    let mut app = TestApp::existing(Target::of(&old), "sk_test_old");
    let routes =
        [Route::Charge, Route::Intent, Route::Withdrawal, Route::PixCharge, Route::Transfer];
    let sent = routes.map(|route| {
        let purchase = Purchase::new(&app, route);
        purchase.run();
        (route, purchase.call)
    });
    let abandoned = Purchase::new(&app, Route::Charge).call;
    app.arm("crash");
    abandoned.try_send().unwrap_err();
    let balance = app.balance();

    let new = start(&database, "sk_test_new");
    app.api_key = "sk_test_new".into();

    for gateway in [&old, &new] {
        assert_eq!(account_of(gateway, "sk_test_new"), Some(app.id.clone()));
        assert_eq!(account_of(gateway, "sk_test_old"), None);
    }
    assert_eq!(account_count(&new), 1);
    new.wait_for_log("a new API key");
    app.advance(LEASE);
    for (route, call) in sent.iter().chain([&(Route::Charge, abandoned)]) {
        call.send().refused(401);
        route.profile().assert_mismatch(&call.api_key("sk_test_new").send());
        assert_eq!(app.operations(route.kind()).len(), 1, "{route:?}");
    }
    assert_eq!(app.balance(), balance);
    app.reset();
    assert_eq!(account_of(&new, "sk_test_old"), None);
}

#[test]
fn an_idempotency_key_that_holds_the_former_api_key_does_not_pay_again() {
    let database = Database::start();
    let (old_key, new_key) = ("sk_test_former_key", "sk_test_present_key");
    let old = start(&database, old_key);
    let mut app = TestApp::existing(Target::of(&old), old_key);
    let call = app.post(TRANSFERS, transfer(100, PIX_KEY)).key(&format!("{old_key}-order-1"));
    call.send().expect(201);

    let _new = start(&database, new_key);
    app.api_key = new_key.into();

    call.api_key(new_key).send().refused(409);
    assert_eq!(app.operations("pix_transfer").len(), 1);
}

#[test]
fn a_key_that_holds_the_former_api_key_is_still_found_and_never_journalled() {
    let database = Database::start();
    let (old_key, new_key) = ("sk_test_former_key", "sk_test_present_key");
    let key = format!("{old_key}-order-1");
    let old = start(&database, old_key);
    let mut app = TestApp::existing(Target::of(&old), old_key);
    let id = app.post(TRANSFERS, transfer(100, PIX_KEY)).key(&key).send().data(201).string("/id");

    let _new = start(&database, new_key);
    app.api_key = new_key.into();

    let found = app.call("GET", &format!("{PIX_CHARGES}/{key}")).send().data(200);
    assert_eq!(found.string("/id"), id);
    app.post(TRANSFERS, json!({})).key(&key).send().refused(400);
    app.post(TRANSFERS, json!({"externalId": key})).send().refused(400);
    assert!(!database.dump().contains(old_key));
}

#[test]
fn a_private_key_replaces_the_demo_key_and_never_the_reverse() {
    let database = Database::start();
    let demo = database.serve().start();
    let id = account_of(&demo, DEMO_KEY);
    let secret = "whsec_YSBzZWNyZXQgb2Ygb3VyIG93biwgMzIgYnl0ZXMgISE=";
    let account = Target::of(&demo).call("GET", "/sandbox/v1/account");
    let demo_secret = account.api_key(DEMO_KEY).send().expect(200).string("/webhookSecret");

    database.serve().args(&["--api-key", "sk_test_private", "--webhook-secret", secret]).start();
    assert_eq!(account_of(&demo, DEMO_KEY), None);

    // The compose file spells the demo values out.
    let spelt_out = ["--api-key", DEMO_KEY, "--webhook-secret", &demo_secret];
    for serve in [database.serve(), database.serve().args(&spelt_out)] {
        let gateway = serve.start();
        gateway.wait_for_log("keeps its private API key");
        assert_eq!(account_of(&gateway, DEMO_KEY), None);
        let kept = account.api_key("sk_test_private").send().expect(200);
        kept.has(json!({"id": id, "webhookSecret": secret}));
    }
}

#[test]
fn another_accounts_key_is_refused_until_the_default_account_is_deleted() {
    let database = Database::start();
    let gateway = start(&database, "sk_test_first");
    let first = account_of(&gateway, "sk_test_first").unwrap();
    let other = open(&gateway, json!({"apiKey": "sk_test_other"}));
    let namesake = open(&gateway, json!({"apiKey": "sk_test_namesake", "name": "Default account"}));
    let delete = |id: &str| {
        Target::of(&gateway)
            .admin("DELETE", &format!("/sandbox/v1/accounts/{id}"))
            .send()
            .expect(204)
    };

    let refusal = database.serve().env("UMAVEZ_API_KEY", "sk_test_other").refusal();
    assert!(
        refusal.message.contains(&other) && !refusal.message.contains("sk_test_"),
        "{refusal:?}"
    );
    assert_eq!(account_of(&gateway, "sk_test_first"), Some(first.clone()));

    delete(&first);
    start(&database, "sk_test_other");
    start(&database, "sk_test_third");
    assert_eq!(account_of(&gateway, "sk_test_third"), Some(other.clone()));

    delete(&other);
    start(&database, "sk_test_fourth");
    assert_eq!(account_of(&gateway, "sk_test_namesake"), Some(namesake));
    assert_eq!(account_count(&gateway), 2);
}

#[test]
fn an_upgrade_picks_the_right_one_of_several_default_accounts_and_deletes_none() {
    // The key at the first start, and the former key of the account that must become the default.
    for (given, chosen) in [
        ("sk_test_idle", "sk_test_idle"),
        ("sk_test_new", "sk_test_used"),
        (DEMO_KEY, "sk_test_used"),
    ] {
        let database = Database::start();
        let gateway = database.serve().start();
        // Release 0.1.0 left one such account for each key that it had been started with, and no mark.
        for key in ["sk_test_used", "sk_test_idle"] {
            open(&gateway, json!({"apiKey": key, "name": "Default account"}));
        }
        open(&gateway, json!({"apiKey": "sk_test_colleague"}));
        for key in ["sk_test_used", DEMO_KEY, "sk_test_colleague"] {
            Target::of(&gateway).call("GET", INTENTS).api_key(key).send().expect(200);
        }
        database.query("DELETE FROM umavez.default_account");
        let id = account_of(&gateway, chosen);

        start(&database, given);
        start(&database, "sk_test_last");

        assert_eq!(account_of(&gateway, "sk_test_last"), id, "{given}");
        assert_eq!(account_of(&gateway, chosen), None, "{given}");
        assert_eq!(account_count(&gateway), 4);
    }
}
