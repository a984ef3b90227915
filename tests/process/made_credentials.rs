//! Beyond loopback, a gateway with its own PostgreSQL makes the credentials that it was not given.

use std::path::Path;

use crate::harness::body::*;
use crate::harness::*;

fn local(data: &Path) -> Serve {
    Serve::with(&["--data-dir", data.to_str().unwrap()])
}

fn exposed(data: &Path) -> Serve {
    local(data).listen("0.0.0.0:0")
}

fn kept(data: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(data.join("credentials.json")).unwrap()).unwrap()
}

fn account(gateway: &Gateway, api_key: &str) -> Reply {
    Target::of(gateway).call("GET", "/sandbox/v1/account").api_key(api_key).send()
}

#[test]
fn they_displace_the_demo_ones_keep_the_data_and_outlast_a_kill() {
    let data = scratch_dir();
    let mut gateway = local(&data).start();
    let pay = Target::of(&gateway).call("POST", CHARGES).json(&charge(100));
    let charge = pay.api_key("sk_test_demo").send().expect(201).string("/uuid");
    assert!(!data.join("credentials.json").exists());
    gateway.terminate();

    let mut first = None;
    for serve in [exposed(&data), exposed(&data), local(&data)] {
        let mut gateway = serve.start();
        let made = first.get_or_insert_with(|| kept(&data));
        let (key, target) = (made.string("/UMAVEZ_API_KEY"), Target::of(&gateway));
        target.call("GET", &format!("{CHARGES}/{charge}")).api_key(&key).send().expect(200);
        let secret = json!({"webhookSecret": made["UMAVEZ_WEBHOOK_SECRET"]});
        account(&gateway, &key).expect(200).has(secret);
        let accounts = target.admin("GET", "/sandbox/v1/accounts");
        accounts.api_key(&made.string("/UMAVEZ_ADMIN_TOKEN")).send().expect(200);
        accounts.send().refused(401);
        account(&gateway, "sk_test_demo").refused(401);
        gateway.kill();
    }
}

#[test]
fn a_key_that_was_replaced_does_not_come_back() {
    let data = scratch_dir();
    exposed(&data).start().terminate();
    let before = kept(&data);
    exposed(&data).args(&["--api-key", "sk_test_a_key_of_our_own"]).start().terminate();
    assert_eq!(kept(&data).get("UMAVEZ_API_KEY"), None);

    let gateway = exposed(&data).start();
    account(&gateway, &before.string("/UMAVEZ_API_KEY")).refused(401);
    account(&gateway, &kept(&data).string("/UMAVEZ_API_KEY")).expect(200);
    assert_eq!(kept(&data)["UMAVEZ_ADMIN_TOKEN"], before["UMAVEZ_ADMIN_TOKEN"]);
}
