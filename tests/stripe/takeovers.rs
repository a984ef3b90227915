//! A confirmation whose gateway dies after the processor has answered, and before the commit.

use super::*;

const VOIDED: &str = "the network voided an authorization";

/// Confirms an intent at a gateway that dies, acts on the intent, and retries.
fn retry_after((action, form): (&str, &str), check: impl FnOnce(&TestApp, Reply, &Gateway)) {
    let database = Database::start();
    let (mut dying, survivor) = (database.serve().start(), database.serve().start());
    let mut app = TestApp::on(Target::of(&dying), json!({}));
    let intent = app.make(INTENTS, "amount=2000&currency=usd&payment_method=pm_card_visa");
    let confirm =
        |app: &TestApp| app.submit(&format!("{INTENTS}/{}/confirm", id(&intent)), "").key("k");

    let lock = database.session("BEGIN; SELECT 1 FROM charges FOR UPDATE;");
    let first = confirm(&app).start();
    database.wait_for_blocked_gateway();
    dying.kill();
    first.try_reply().unwrap_err();
    drop(lock);

    app.target = Target::of(&survivor);
    app.act(&intent, action, form).expect(200);
    app.advance(LEASE);
    let retry = confirm(&app).send();
    app.advance(1);
    check(&app, retry, &survivor);
}

#[test]
fn str_3_a_takeover_never_sends_other_terms_under_the_first_processor_key() {
    for change in [
        ("", "amount=3000"),
        ("", "capture_method=manual"),
        ("", "payment_method=pm_card_mastercard"),
        ("/confirm", "payment_method=pm_card_authenticationRequired"),
    ] {
        retry_after(change, |app, retry, gateway| {
            retry.says("Another request changed").expect(400);
            gateway.wait_for_log(VOIDED);
            assert_eq!(app.dollars(), 0, "{change:?}");
        });
    }
}

#[test]
fn str_3_a_takeover_on_the_same_terms_pays_once() {
    retry_after(("", "description=Tea"), |app, retry, gateway| {
        retry.expect(200).has(json!({"status": "succeeded", "description": "Tea"}));
        assert_eq!((app.dollars(), gateway.log().contains(VOIDED)), (1980, false));
    });
}
