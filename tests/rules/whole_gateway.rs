//! What holds across the profiles, and beside them in the control API and the console.

use std::collections::BTreeSet;

use crate::harness::*;

#[test]
fn all_04_profiles_do_not_share_keys() {
    let (app, key) = (TestApp::new(), new_key());
    for route in
        [Route::Charge, Route::Intent, Route::PixCharge, Route::StripePayment, Route::MpPayment]
    {
        let purchase = Purchase::new(&app, route);
        let reply = purchase.under(&key).send();
        app.entry(&reply).has(json!({"decision": "executed", "status": route.first_status()}));
    }
}

#[test]
fn all_01_a_401_says_which_credential_to_send() {
    let app = TestApp::new();
    for path in ["/sandbox/v1/account", &format!("/console/accounts/{}", app.id)] {
        let reply = app.call("GET", path).api_key("sk_test_nobody").send();
        reply.expect(401);
        assert!(reply.header("WWW-Authenticate").unwrap().starts_with("Bearer "), "{path}");
    }
}

#[test]
fn all_09_the_control_api_names_a_compressed_body_or_a_trailing_slash() {
    let app = TestApp::new();
    let compressed = app.call("POST", "/sandbox/v1/faults").raw(b"\x1f\x8b\x08");
    compressed.header("Content-Encoding", "gzip").send().refused(415).says("gzip");
    let slashed = app.post("/sandbox/v1/faults/", json!({})).unchecked();
    slashed.send().refused(404).says("trailing slash");
}

#[test]
fn all_12_an_answer_from_outside_the_profiles_has_a_request_id_of_its_own() {
    let app = TestApp::new();
    let paths = ["/nowhere", "/healthz", "/sandbox/v1/account"];
    let ids = paths.map(|path| app.get(path).header("Umavez-Request-Id").unwrap().to_owned());
    assert_eq!(BTreeSet::from(ids).len(), paths.len());
}
