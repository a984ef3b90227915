//! Which profile a request gets, by its `Host` and its port. A provider's name is only ever a header here.

use std::process::Command;

use crate::harness::body::*;
use crate::harness::*;

const PIX_HOST: &str = "api.nyxpag.com.br";

/// The same call, at another path.
fn at(call: &Call, path: &str) -> Call {
    let mut call = call.unchecked();
    call.path = path.into();
    call
}

fn own_port(gateway: &Gateway, profile: &str) -> Target {
    let profiles = Target::of(gateway).call("GET", "/profiles.json").unchecked().send().expect(200);
    let profile = profiles.as_array().unwrap().iter().find(|each| each["name"] == profile);
    Target::new(vec![format!("http://127.0.0.1:{}", profile.unwrap()["port"])], "")
}

#[test]
fn a_providers_host_gets_its_profile_at_its_own_paths_with_the_same_keys_and_faults() {
    let app = TestApp::new();
    let prefixed = Purchase::new(&app, Route::PixCharge).call;
    let by_host = at(&prefixed, "/v1/transactions");
    app.arm_with(json!({"kind": "drop_response", "path": PIX_CHARGES}));
    assert!(by_host.header("Host", PIX_HOST).try_send().is_err());

    let made = prefixed.send().data(200);
    for host in [PIX_HOST, "API.NyxPag.com.br:443"] {
        assert_eq!(by_host.header("Host", host).send().data(200)["id"], made["id"]);
    }
    assert!(app.journal().iter().all(|entry| entry["path"] == PIX_CHARGES));
    let list = at(&app.call("GET", PIX_CHARGES), "/v1/transactions?limit=0");
    list.header("Host", PIX_HOST).send().expect(400)["error"]
        .has(json!({"code": "validation_error"}));
}

#[test]
fn a_providers_host_serves_nothing_else() {
    let app = TestApp::new();
    for path in ["/sandbox/v1/account", "/metrics", "/", PIX_CHARGES, "/transactions"] {
        let reply = app.call("GET", path).unchecked().header("Host", PIX_HOST).send();
        let message = reply.expect(404).string("/error/message");
        assert!(
            message.ends_with("only the pix profile, whose paths begin with /v1/"),
            "{message}"
        );
    }
}

#[test]
fn an_allowed_host_is_answered_and_leaves_the_payers_links_alone() {
    let serve = Stack::shared().database.serve();
    let hosts = "Pay.Example.com=charges, all.example.com";
    let gateway = serve.env("UMAVEZ_ALLOW_HOST", hosts).start();
    let app = TestApp::on(Target::of(&gateway), json!({}));
    let pay = app.post(CHARGES, charge_paid_by(card(100, CHALLENGED)));
    for host in ["pay.example.com", "all.example.com"] {
        let charge = pay.header("Host", host).send().expect(201);
        let link = charge.string("/transactions/0/three_ds/challenge_url");
        assert!(link.starts_with("http://localhost:"), "{link}");
    }
    let account = app.call("GET", "/sandbox/v1/account").unchecked();
    account.header("Host", "all.example.com").send().expect(200);
    assert_eq!(account.header("Host", "pay.example.com").send().status, 404);
    assert_eq!(account.header("Host", "www.pay.example.com").send().status, 421);
}

#[test]
fn a_profile_answers_on_its_own_port_without_its_prefix() {
    let serve = Stack::shared().database.serve();
    let gateway = serve.args(&["--profile-listen", "pix=127.0.0.1:0,intents=127.0.0.1:0"]).start();
    let app = TestApp::on(Target::of(&gateway), json!({}));
    for (profile, route, path) in
        [("pix", Route::PixCharge, "/v1/transactions"), ("intents", Route::Intent, INTENTS)]
    {
        let purchase = Purchase::new(&app, route);
        let mut call = own_port(&gateway, profile).call("POST", path).unchecked();
        (call.headers, call.body) = (purchase.call.headers.clone(), purchase.call.body.clone());
        assert_eq!(purchase.id(&call.send()), purchase.id(&purchase.replay()));
        assert_eq!(at(&call, "/sandbox/v1/faults").send().status, 404);
        assert_eq!(call.header("Host", "evil.example").send().status, 421);
    }
}

#[test]
fn a_checked_command_is_told_its_profiles_own_port() {
    let script = r#"curl -fsS "$UMAVEZ_PROFILE_URL/v1/transactions" -H "Authorization: Bearer $UMAVEZ_API_KEY" \
        -H "Idempotency-Key: $UMAVEZ_ORDER_ID" -H 'Content-Type: application/json' --retry 2 --retry-all-errors \
        -d '{"amount": 25.50, "payer": {"name": "Cliente Teste", "document": "123.456.789-09"}}'"#;
    let mut check = Command::new(binary());
    check.args(["check", "--profile", "pix", "--scenario", "response_lost", "--", "sh", "-c"]);
    let output = check.arg(script).current_dir(scratch_dir()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn a_wrong_name_or_address_is_refused_with_its_cause() {
    for (option, value, says) in [
        ("--allow-host", "https://api.example.com", "no scheme"),
        ("--allow-host", "api.example.com:443=pix", "no scheme, port"),
        ("--allow-host", "*.example.com", "wildcard"),
        ("--allow-host", "api.example.com=pics", "no profile \"pics\""),
        ("--profile-listen", "8082", "PROFILE=HOST:PORT"),
        ("--profile-listen", "pics=127.0.0.1:0", "no profile \"pics\""),
        ("--profile-listen", "pix=127.0.0.1:0,pix=127.0.0.1:0", "twice"),
    ] {
        let message = Serve::with(&["--ephemeral", option, value]).refusal().message;
        assert!(message.contains(option) && message.contains(says), "{message}");
    }
}
