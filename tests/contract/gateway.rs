//! Every rule holds on our own gateway.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::front::{Front, forward, header};
use super::*;

/// These are about webhooks, and their tests are with their profiles'.
const WITH_NO_CHECK: [&str; 2] = ["STR-25", "MP-19"];
/// With no fault to hold a request, these hold only if a race happens to show it in flight.
const BY_RACE: [&str; 5] = ["CH-7", "IN-3", "PX-9", "STR-3", "MP-4"];

macro_rules! each_profile {
    ($($profile:ident: $beyond_a_key:literal,)+) => {$(
        mod $profile {
            #[test]
            fn every_check_holds_with_an_admin_token() {
                super::every_check_holds(stringify!($profile));
            }

            #[test]
            fn it_passes_with_only_an_api_key() {
                super::passes_with_a_key(stringify!($profile), $beyond_a_key);
            }
        }
    )+};
}

// With the rules that an API key alone cannot test.
each_profile! {
    charges: "CH-4 CH-10 CH-11 ALL-4 ALL-5 ALL-6 ALL-11 ALL-12",
    intents: "IN-5 IN-6 IN-10 ALL-2 ALL-5 ALL-6 ALL-11 ALL-12",
    pix: "PX-7 PX-10 PX-11 ALL-2 ALL-5 ALL-6 ALL-11 ALL-12",
    stripe: "STR-7 STR-8 STR-25 ALL-2 ALL-5 ALL-6 ALL-11 ALL-12",
    mercadopago: "MP-6 MP-9 MP-16 MP-19 ALL-2 ALL-5 ALL-6 ALL-11 ALL-12",
}

/// The front adds what the harness does for any test: an account's requests alternate between two
/// gateways, each answer is held to the OpenAPI documents, and the ledger is audited at the end.
fn every_check_holds(profile: &str) {
    let open_accounts = Arc::new(Mutex::new(HashMap::new()));
    let (accounts, turns) = (open_accounts.clone(), Mutex::new(HashMap::<String, usize>::new()));
    let front = Front::start(move |call| {
        if let Some(id) = call.path.strip_prefix("/sandbox/v1/accounts/") {
            let key: String = accounts.lock().unwrap().remove(id).unwrap();
            drop(TestApp::existing(Target::shared(), &key));
            return Some((204, Vec::new(), String::new()));
        }
        let credential =
            header(&call, "api_key").or(header(&call, "Authorization")).unwrap_or_default();
        let turn =
            *turns.lock().unwrap().entry(credential.into()).and_modify(|n| *n += 1).or_default();
        let answer = forward(&call.via(turn))?;
        if call.path == "/sandbox/v1/accounts" {
            let account: Value = serde_json::from_str(&answer.2).unwrap();
            accounts.lock().unwrap().insert(account.string("/id"), account.string("/apiKey"));
        }
        Some(answer)
    });
    // The front would hide ALL-6's disconnects, so that rule goes straight to a gateway.
    for (url, rules) in [(&front.url, "--skip ALL-6"), (&Target::shared().urls[0], "--rule ALL-6")]
    {
        let token = Target::shared().admin_token;
        let run = contract(&format!(
            "--profile {profile} --base-url {url} --admin-token {token} --payouts --json {rules}"
        ));
        front.requests();
        let run = run.exits(0);
        assert_eq!(run.all_but_what_holds(), "");
        assert!(
            run.rules_that("not_testable").split_whitespace().all(|id| WITH_NO_CHECK.contains(&id))
        );
    }
    assert_eq!(*open_accounts.lock().unwrap(), HashMap::new());
}

fn passes_with_a_key(profile: &str, beyond_a_key: &str) {
    let app = TestApp::new();
    let run = with_key(profile, &app.target.urls[0], &app, "").exits(0);

    let untested = run.rules_that("not_testable");
    let untested = Vec::from_iter(untested.split(' ').filter(|id| !BY_RACE.contains(id)));
    assert_eq!(untested.join(" "), beyond_a_key, "{}", run.all_but_what_holds());
    assert!(!run.stdout.contains("set-up failed"), "{}", run.all_but_what_holds());
    run.report().has(json!({"result": "pass", "profiles": [{"notes": []}]}));
    assert_eq!(
        [app.operations("withdrawal"), app.operations("pix_transfer")].concat(),
        [Value::Null; 0]
    );
}

#[test]
fn it_sends_payouts_when_asked_and_passes_again_in_the_same_account() {
    let app = TestApp::new();
    for _ in 0..2 {
        for (profile, rules) in [("intents", "IN-1 IN-8 IN-10 IN-12"), ("pix", "PX-2 PX-4 PX-7")] {
            let options = format!("--payouts --rule {}", rules.replace(' ', ","));
            assert_eq!(
                with_key(profile, &app.target.urls[0], &app, &options).exits(0).rules_that("holds"),
                rules
            );
        }
    }
    assert!(!app.operations("withdrawal").is_empty() && !app.operations("pix_transfer").is_empty());
}

#[test]
fn a_base_url_may_have_our_prefix_the_providers_or_none() {
    let app = TestApp::new();
    let ours = &app.target.urls[0];
    // As the provider has it: under /v1, and with nothing else there.
    let provider = Front::start(|mut call| {
        call.path = format!("/pix{}", call.path);
        forward(&call.unchecked())
    });
    for (profile, given, found) in [
        ("pix", format!("{ours}/pix/v1/"), format!("{ours}/pix/v1")),
        ("stripe", format!("{ours}/stripe"), format!("{ours}/stripe/v1")),
        ("pix", provider.url.clone(), format!("{}/v1", provider.url)),
        ("pix", format!("{}/v1", provider.url), format!("{}/v1", provider.url)),
    ] {
        let run = with_key(profile, &given, &app, "--rule ALL-4").exits(0);
        run.report().has(json!({"profiles": [{"baseUrl": found}]}));
    }
    let strays = Vec::from_iter(
        provider.requests().into_iter().filter(|line| !line.contains(" /v1/transactions")),
    );
    assert_eq!(strays, [""; 0]);
}
