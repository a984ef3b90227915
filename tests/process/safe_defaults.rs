//! The demo credentials work only where nobody else can reach them.

use crate::harness::body::*;
use crate::harness::*;

/// Only ever named, never called.
const PUBLIC_HOST: &str = "sandbox.example.com";
const PUBLIC_URL: [&str; 2] = ["--public-url", "https://sandbox.example.com"];
const OWN_CREDENTIALS: [[&str; 2]; 3] = [
    ["--api-key", "sk_test_a_key_of_our_own"],
    ["--admin-token", "a_token_of_our_own"],
    ["--webhook-secret", "whsec_YSBzZWNyZXQgb2Ygb3VyIG93biwgMzIgYnl0ZXMgISE="],
];

#[track_caller]
fn assert_refused(serve: &Serve, naming: &str) {
    let refusal = serve.refusal();
    assert!(refusal.message.contains(naming), "expected {naming} in {refusal:?}");
}

#[test]
fn beyond_loopback_gateways_that_may_share_a_database_must_be_given_every_credential() {
    let shared = Stack::shared().database.serve();
    for exposed in [
        shared.clone().listen("0.0.0.0:0"),
        shared.clone().args(&["--profile-listen", "pix=0.0.0.0:0"]),
        shared.clone().args(&["--tls-listen", "0.0.0.0:0"]),
        shared.args(&PUBLIC_URL),
    ] {
        for missing in OWN_CREDENTIALS {
            let others = OWN_CREDENTIALS.iter().filter(|option| **option != missing);
            assert_refused(
                &others.fold(exposed.clone(), |serve, option| serve.args(option)),
                missing[0],
            );
        }
    }
}

#[test]
fn a_public_url_refuses_the_demo_values_even_when_they_are_spelt_out() {
    let [key, token, secret] = OWN_CREDENTIALS;
    let public = Serve::with(&["--ephemeral"]).args(&PUBLIC_URL).args(&secret);
    assert_refused(&public.clone().args(&token).args(&["--api-key", "sk_test_demo"]), "--api-key");
    assert_refused(&public.args(&key).args(&["--admin-token", "admin_test_demo"]), "--admin-token");
}

#[test]
fn a_public_gateway_refuses_a_stored_demo_key_and_otherwise_uses_its_own_address() {
    let database = Database::start();
    let public = database.serve().args(&PUBLIC_URL).args(OWN_CREDENTIALS.as_flattened());
    let local = database.serve().start();
    let demo = Target::of(&local).call("GET", "/sandbox/v1/account").api_key("sk_test_demo");
    demo.send().expect(200);

    let gateway = public.start();
    for path in ["/sandbox/v1/account", CHARGES, INTENTS, PIX_CHARGES] {
        let call = Target::of(&gateway).call("GET", path).api_key("sk_test_demo");
        call.send().refused(401).says("demo");
    }
    let accounts = "/sandbox/v1/accounts";
    Target::of(&gateway).admin("GET", accounts).send().refused(401);
    let target = Target::new(vec![gateway.url.clone()], OWN_CREDENTIALS[1][1]);
    target.admin("POST", accounts).json(&json!({"apiKey": "sk_test_demo"})).send().refused(400);

    let create =
        target.call("POST", CHARGES).api_key(OWN_CREDENTIALS[0][1]).header("Host", PUBLIC_HOST);
    let charge = create.json(&charge_paid_by(card(100, CHALLENGED))).send().expect(201);
    let link = charge.string("/transactions/0/three_ds/challenge_url");
    assert!(link.starts_with(&format!("{}/", PUBLIC_URL[1])), "{link}");
}

#[test]
fn a_malformed_option_is_refused_by_name() {
    for option in [
        ["--webhook-secret", "not-a-whsec"],
        ["--webhook-url", "loja/webhooks"],
        ["--public-url", "sandbox"],
        ["--lease-seconds", "0"],
    ] {
        assert_refused(&Serve::with(&["--ephemeral"]).args(&option), option[0]);
    }
}

#[test]
fn a_foreign_host_gets_421_and_nothing_runs() {
    let app = TestApp::new();
    let create = app.post(CHARGES, charge(100));
    for host in [PUBLIC_HOST, "localhost.example.com:8080", "127.0.0.1.example.com"] {
        for call in
            [create.clone(), app.call("GET", "/sandbox/v1/account"), app.call("GET", "/docs/")]
        {
            let reply = call.header("Host", host).unchecked().send();
            assert!(
                reply.status == 421 && reply.text.contains("--public-url"),
                "{host}: {reply:?}"
            );
        }
    }
    assert!(app.operations("charge").is_empty());

    for host in [
        "localhost:8080",
        "LOCALHOST",
        "192.0.2.7:80",
        "[::1]:8080",
        "gateway",
        "host.docker.internal:8080",
    ] {
        create.header("Host", host).send().expect(201);
    }
}
