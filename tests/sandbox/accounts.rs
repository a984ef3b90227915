//! Making, changing, resetting and deleting accounts.

use crate::harness::body::*;
use crate::harness::*;

const ACCOUNTS: &str = "/sandbox/v1/accounts";
const ACCOUNT: &str = "/sandbox/v1/account";

#[test]
fn an_account_needs_no_settings() {
    let target = Target::shared();
    let made = target.admin("POST", ACCOUNTS).json(&json!({})).send().expect(201);
    assert!(made.string("/webhookSecret").starts_with("whsec_"));

    let account = target.call("GET", ACCOUNT).api_key(&made.string("/apiKey")).send().expect(200);

    account.has(json!({
        "id": made["id"], "balanceCents": OPENING_BALANCE, "feeBps": 100, "clockFrozen": false,
    }));
}

#[test]
fn a_chosen_key_opens_every_profile_and_cannot_be_taken_twice() {
    let settings = json!({"apiKey": format!("nyx_test_{}", new_key()), "name": "Loja"});
    let app = TestApp::with(settings.clone());
    assert_eq!(app.api_key, settings["apiKey"]);
    let search = format!("{}/search", mercadopago::PAYMENTS);
    for path in [CHARGES, INTENTS, PIX_CHARGES, stripe::INTENTS, &search] {
        app.get(path).expect(200);
    }

    app.target.admin("POST", ACCOUNTS).json(&settings).send().refused(409);

    let listed = app.target.admin("GET", &format!("{ACCOUNTS}?limit=100")).send();
    assert!(listed.data(200).list("").iter().any(|account| account["id"] == app.id));
    assert!(!listed.text.contains(&app.api_key));
}

#[test]
fn bad_settings_are_refused_by_field() {
    let app = TestApp::new();
    let before = app.get(ACCOUNT).expect(200);
    let create = app.target.admin("POST", ACCOUNTS);
    for (field, value) in [
        ("balanceCents", json!(-1)),
        ("balanceCents", json!(10.5)),
        ("feeBps", json!(10_001)),
        ("webhookUrl", json!("loja/webhooks")),
        ("webhookSecret", json!("c2VjcmV0c2VjcmV0c2VjcmV0c2VjcmV0")),
        ("webhookSecret", json!("whsec_not base64!")),
        ("clockFrozen", json!("yes")),
    ] {
        let settings = json!({field: value});
        create.json(&settings).send().invalid(field);
        app.call("PATCH", ACCOUNT).json(&settings).send().invalid(field);
    }
    create.json(&json!({"apiKey": "has a space\n"})).send().invalid("apiKey");
    app.call("PATCH", ACCOUNT).json(&json!({"apiKey": "sk_test_another"})).send().refused(400);

    assert_eq!(app.get(ACCOUNT).expect(200), before);
}

#[test]
fn a_changed_setting_holds_at_once_on_every_gateway() {
    let app = TestApp::new();
    let pay = app.post(CHARGES, charge_paid_by(card(1_000, APPROVED)));
    all_at_once([pay.clone(), pay.clone()]);

    app.call("PATCH", ACCOUNT)
        .json(&json!({"feeBps": 500, "balanceCents": 7}))
        .via(0)
        .send()
        .expect(200);

    all_at_once([pay.clone(), pay]);
    app.get(ACCOUNT).expect(200).has(json!({"balanceCents": 7 + 2 * 950, "clockFrozen": true}));
}

#[test]
fn a_reset_account_is_new_but_for_its_credentials() {
    let (app, bystander) = (TestApp::with(json!({"balanceCents": 50_000})), TestApp::new());
    let untouched = Purchase::new(&bystander, Route::Charge);
    untouched.run();
    let opened_at = app.get(ACCOUNT).expect(200).string("/now");
    let purchase = Purchase::new(&app, Route::Charge);
    let first = purchase.run();
    app.card_token(APPROVED);
    app.advance(400 * DAY);
    app.create(TRANSFERS, transfer(100, FAILING_KEY));
    app.arm("reject");

    app.reset();

    app.advance(1);
    for list in ["requests", "operations", "events", "faults"] {
        assert!(app.list(&format!("/sandbox/v1/{list}")).is_empty(), "{list}");
    }
    assert!(app.list(CARD_TOKENS).is_empty());
    let account = app.get(ACCOUNT).expect(200);
    account.has(json!({"id": app.id, "balanceCents": 50_000, "clockFrozen": true}));
    let time = |text: &str| chrono::DateTime::parse_from_rfc3339(text).unwrap();
    assert_eq!((time(&account.string("/now")) - time(&opened_at)).num_days(), 0);
    assert_ne!(purchase.id(&purchase.run()), purchase.id(&first));
    untouched.assert_made(1);
}

#[test]
fn a_deleted_account_leaves_no_row_and_its_key_opens_no_gateway() {
    let stack = Stack::shared();
    let create = stack.target().admin("POST", ACCOUNTS).json(&json!({}));
    let account = create.send().expect(201);
    let (id, key) = (account.string("/id"), account.string("/apiKey"));
    let pay = stack.target().call("POST", CHARGES).api_key(&key);
    let pay = pay.json(&charge_paid_by(card(100, UNDECIDED)));
    let charge = pay.key(&new_key()).via(0).send().expect(201).string("/uuid");
    pay.via(1).send().expect(201);
    let delete = stack.target().admin("DELETE", &format!("{ACCOUNTS}/{id}"));

    delete.send().expect(204);

    delete.send().refused(404);
    pay.via(0).send().refused(401);
    pay.via(1).send().refused(401);
    let dump = stack.database.dump();
    assert!(!dump.contains(&id) && !dump.contains(&charge));
}

#[test]
fn the_admin_token_and_an_api_key_do_not_stand_in_for_each_other() {
    let app = TestApp::new();
    app.get(ACCOUNTS).refused(401);
    app.call("DELETE", &format!("{ACCOUNTS}/{}", app.id)).send().refused(401);
    for path in [ACCOUNT, CHARGES, INTENTS, PIX_CHARGES] {
        app.target.admin("GET", path).send().refused(401);
    }
}
