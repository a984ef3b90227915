//! The console's forms, as a browser with no JavaScript posts them.

use super::*;

#[test]
fn an_operation_is_paid_declined_or_expired_once() {
    let app = TestApp::new();
    let visitor = Visitor::owner_of(&app);
    for (outcome, status) in
        [("succeeded", "approved"), ("failed", "failed"), ("expired", "cancelled")]
    {
        let id = app.create(PIX_CHARGES, pix_charge(100)).string("/id");
        let settle = visitor.form(&format!("/operations/{id}/settle"), &[("outcome", outcome)]);

        settle.send().expect(303);

        app.get(&format!("{PIX_CHARGES}/{id}")).data(200).has(json!({"status": status}));
        settle.send().expect(409);
    }
    assert_eq!(
        visitor.page("/operations?kind=pix_charge&status=paid").matches("<tr id").count(),
        1
    );
    assert!(text_of(&visitor.page("/ledger?audit")).contains("the balance of R$ 10.000,99"));
}

#[test]
fn the_form_offers_every_kind_of_fault_that_the_api_has() {
    let app = TestApp::new();
    let refusal = app.post("/sandbox/v1/faults", json!({"kind": "?"})).send();
    let mut kinds = Vec::from_iter(refusal.error().1.split_once("one of ").unwrap().1.split(", "));
    let mut offered = between(&Visitor::owner_of(&app).page("/faults"), "<option value=\"", "\"");
    offered.retain(|value| !value.is_empty());
    kinds.sort_unstable();
    offered.sort_unstable();
    assert_eq!(offered, kinds);
}

#[test]
fn a_fault_is_armed_as_typed_or_refused_by_its_field() {
    let app = TestApp::new();
    let visitor = Visitor::owner_of(&app);
    for (name, value, problem) in [
        ("path", "/v1/nothing", "must be in the list"),
        ("times", "0", "must be"),
        ("status", "200", "must be"),
        ("event", "charge.paid", "is only for"),
    ] {
        let reply = visitor.form("/faults", &[("kind", "reject"), (name, value)]).send();
        reply.expect(400);
        assert!(reply.text.contains(&format!("{name} {problem}")), "{reply:?}");
    }
    visitor.form("/faults", &[("kind", "hold"), ("status", "500")]).send().expect(400);
    visitor.form("/faults", &[("kind", "reject"), ("ms", "5")]).send().expect(400);
    let typed =
        [("kind", "reject"), ("path", CHARGES), ("times", " 2 "), ("skip", ""), ("status", "429")];
    visitor.form("/faults", &typed).send().expect(303);

    let armed = json!([{"kind": "reject", "path": CHARGES, "times": 2, "skip": 0, "status": 429}]);
    json!(app.list("/sandbox/v1/faults")).has(armed);
}

#[test]
fn settings_are_saved_and_a_blank_url_removes_it() {
    let (app, _receiver) = TestApp::with_receiver();
    let visitor = Visitor::owner_of(&app);
    visitor.form("/settings", &[("name", "Loja"), ("webhook_url", "not a url")]).send().expect(400);
    visitor.form("/settings", &[("name", " Loja "), ("webhook_url", "")]).send().expect(303);
    visitor.form("/clock/frozen", &[("clock", "running")]).send().expect(303);

    let expected = json!({"name": "Loja", "webhookUrl": null, "clockFrozen": false});
    app.get("/sandbox/v1/account").expect(200).has(expected);
}
