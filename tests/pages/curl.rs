//! "Copy as curl" repeats a request, or says how it differs.

use std::process::Command;

use super::*;

/// The command for a request, and what its page says of how it differs.
pub fn copied(app: &TestApp, entry: &Value) -> (String, String) {
    let page = Visitor::owner_of(app).page(&format!("/requests/{}", entry.string("/id")));
    assert!(!page.contains(&app.api_key));
    let command = text_of(&format!("<{}", between(&page, " id=\"curl-", "</pre>")[0]));
    (command, between(&page, "<p class=\"notice warn\">", "</p>").join(" "))
}

/// Runs a request's copied command, and gives the journal entry that it left.
pub fn repeat(app: &TestApp, entry: &Value) -> Value {
    run(app, &copied(app, entry).0, entry)
}

fn run(app: &TestApp, command: &str, entry: &Value) -> Value {
    let directory = scratch_dir();
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).current_dir(&directory).env_clear();
    shell.env("PATH", std::env::var_os("PATH").unwrap()).env("UMAVEZ_API_KEY", &app.api_key);
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{command}\n{output:?}");
    assert_eq!(std::fs::read_dir(directory).unwrap().count(), 0, "{command}");
    let repeated = app.journal().remove(0);
    assert_ne!(repeated["id"], entry["id"], "{command}");
    repeated
}

#[test]
fn a_copied_payment_replays_with_the_test_card_that_stands_in() {
    let app = TestApp::new();
    app.create(CHARGES, card_charge(None, DECLINED));
    app.create(CHARGES, card_charge(None, "5555555555554444"));
    app.create(PIX_CHARGES, pix_charge(1990));
    app.card_token(APPROVED);
    for entry in app.journal() {
        repeat(&app, &entry).has(json!({"decision": "replayed"}));
    }
}

#[test]
fn the_card_that_stands_in_has_the_brand_and_the_ending_of_the_one_that_was_sent() {
    let app = TestApp::new();
    for (number, code, brand) in [
        ("4012888888881881", "123", "visa"),
        ("5200828282828210", "123", "mastercard"),
        ("343434343434343", "1234", "amex"),
        ("4011780000000006", "123", "elo"),
        ("6062825624254001", "123", "hipercard"),
    ] {
        let key = new_key();
        let token =
            app.post(CARD_TOKENS, set(set(card_token(APPROVED), "/number", number), "/cvv", code));
        let entry = app.entry(&token.key(&key).send());
        let (command, differences) = copied(&app, &entry);

        assert!(!command.contains(number) && differences.contains(&format!("same brand, {brand}")));
        let repeated = run(&app, &command.replace(&key, &new_key()), &entry);
        repeated.has(json!({"status": 201}));
        for field in ["brand", "last4"] {
            assert_eq!(repeated["response"][field], entry["response"][field]);
            assert!(entry["response"][field].is_string());
        }
    }
}

#[test]
fn every_difference_from_what_was_sent_is_said() {
    let app = TestApp::new();
    let pix = || app.post(PIX_CHARGES, pix_charge(100)).key(&new_key());
    let card = app.post(CHARGES, card_charge(None, APPROVED)).key(&new_key());
    app.arm("reject");
    for (call, expected) in [
        (card.clone(), &["brand was not recorded"][..]),
        (card.set("/extra", 1), &["same brand", "unknown fields"]),
        (pix(), &[]),
        (app.call("GET", "/api/v1/balance"), &[]),
        (pix().raw(format!("{:#}", pix_charge(100))), &["Spacing"]),
        (pix().set("/amount", "many"), &["fill in its values"]),
        (pix().raw("{"), &["was not kept"]),
        (pix().set("/description", &*app.api_key), &["a mark stands in"]),
        (app.call("GET", "/api/v1/balance?trace=7"), &["query parameters"]),
    ] {
        let (_, differences) = copied(&app, &app.entry(&call.send()));
        assert_eq!(differences.is_empty(), expected.is_empty(), "{differences}");
        assert!(
            expected.iter().all(|words| differences.contains(words)),
            "{expected:?}: {differences}"
        );
    }
}
