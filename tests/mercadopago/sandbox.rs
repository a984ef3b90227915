//! What every profile gets: faults, the verdict, the payer's pages and the console.

use super::support::*;
use crate::harness::body::set;
use crate::harness::*;

fn rules_broken(app: &TestApp) -> Vec<String> {
    let findings = app.get("/sandbox/v1/verdict").expect(200).list("/findings");
    findings.iter().map(|finding| finding.string("/rule")).collect()
}

#[test]
fn a_resend_after_any_fault_pays_once_and_passes_the_verdict() {
    for (path, body) in [(PAYMENTS, card_payment as fn(&str) -> Value), (ORDERS, card_order)] {
        let app = TestApp::new();
        let faults =
            ["drop_request", "drop_response", "truncate_response", "error_after_commit", "crash"];
        for fault in faults {
            let call = app.keyed(path, set(body(&app.token("APRO")), "/external_reference", fault));
            let armed = app.arm(fault);
            assert!(!call.unchecked().try_send().is_ok_and(|reply| reply.status < 500), "{fault}");
            assert_eq!(armed.fired(), 1);
            app.advance(LEASE);
            call.send().expect(201);
        }
        assert_eq!(app.earned(), 5 * NET);
        assert_eq!(rules_broken(&app), [""; 0]);
    }
}

#[test]
fn a_new_key_after_a_lost_answer_fails_the_verdict_and_one_after_a_decline_does_not() {
    for (path, pix, by_card) in [
        (PAYMENTS, payment("pix"), card_payment as fn(&str) -> Value),
        (ORDERS, pix_order(), card_order),
    ] {
        let app = TestApp::new();
        let attempt =
            |body: Value, name: &str| app.keyed(path, set(body, "/external_reference", name));
        attempt(by_card(&app.token("OTHE")), "order-1").send();
        attempt(by_card(&app.token("APRO")), "order-1").send().expect(201);
        assert_eq!(rules_broken(&app), [""; 0]);

        app.arm("drop_response");
        attempt(pix.clone(), "order-2").try_send().unwrap_err();
        attempt(pix, "order-2").send().expect(201);
        assert!(rules_broken(&app).contains(&"duplicate_payment".into()), "{path}");
    }
}

#[test]
fn the_evidence_names_an_orders_payment_and_refund_as_its_answers_do() {
    let app = TestApp::new();
    let order = app.make(ORDERS, card_order(&app.token("APRO")));
    let refunds = format!("{ORDERS}/{}/refund", order.string("/id"));
    let refunded = app.make(&refunds, json!({}));

    let operations = app.get("/sandbox/v1/evidence").expect(200).list("/operations");

    let ids = ["/id", "/transactions/payments/0/id", "/transactions/refunds/0/id"];
    let named = operations.iter().map(|operation| operation.string("/publicId"));
    assert_eq!(Vec::from_iter(named), ids.map(|pointer| refunded.string(pointer)));
}

#[test]
fn mp_9_the_new_key_that_orders_advises_is_wrong_only_after_an_unknown_outcome() {
    let error = &["new_key_after_unknown_outcome"][..];
    for (path, body, is_first_lost, status, broken) in [
        (ORDERS, pix_order(), false, 500, &[][..]),
        (ORDERS, pix_order(), true, 500, error),
        (PAYMENTS, payment("pix"), false, 503, error),
    ] {
        let app = TestApp::new();
        let body = set(body, "/external_reference", "order-1");
        let first = app.keyed(path, body.clone());
        if is_first_lost {
            app.arm("drop_request");
            first.try_send().unwrap_err();
        }
        app.arm("store_unavailable");
        first.send().expect(status);

        app.make(path, body);

        let mut found = rules_broken(&app);
        found.retain(|rule| rule != "retry_after_ignored");
        assert_eq!(found, broken, "{path}, first try lost: {is_first_lost}");
    }
}

#[test]
fn the_payer_pays_on_the_tickets_page() {
    let app = TestApp::new();
    let (pix, order) = (app.make(PAYMENTS, payment("pix")), app.make(ORDERS, pix_order()));
    let boleto = app.make(PAYMENTS, payment("bolbradesco"));
    for (made, link) in [
        (&pix, "/point_of_interaction/transaction_data/ticket_url"),
        (&boleto, "/transaction_details/external_resource_url"),
        (&order, "/transactions/payments/0/payment_method/ticket_url"),
    ] {
        app.visit("GET", &made.string(link)).send().mentions("100,00").expect(200);
        app.visit("POST", &made.string(link)).form(&[]).send().expect(303);
        app.fetch(made).has(json!({"status_detail": "accredited"}));
    }
    assert_eq!(app.earned(), 3 * NET);
}

#[test]
fn a_challenge_returns_to_the_shop_with_an_id_that_the_shop_can_look_up() {
    let app = TestApp::new();
    let shop = "http://127.0.0.1:9/back";
    let body = set(card_payment(&app.token("APRO-CHOK")), "/three_d_secure_mode", "optional");
    let payment = app.make(PAYMENTS, set(body, "/callback_url", shop));
    let online =
        json!({"online": {"callback_url": shop, "transaction_security": {"validation": "always"}}});
    let order = app.make(ORDERS, set(card_order(&app.token("APRO-CHOK")), "/config", online));

    for (page, query) in [
        (
            payment.string("/three_ds_info/external_resource_url"),
            format!("payment_id={}", payment["id"]),
        ),
        (
            order.string("/transactions/payments/0/payment_method/transaction_security/url"),
            format!("order_id={}", order.string("/id")),
        ),
    ] {
        let back = app.visit("POST", &page).form(&[("outcome", "pass")]).send();
        assert_eq!(back.header("Location"), Some(&*format!("{shop}?{query}")));
    }
}

#[test]
fn the_console_shows_and_finds_payments_and_orders_by_the_providers_ids() {
    let app = TestApp::new();
    let ids = [app.pay("APRO").int("/id").to_string(), app.make(ORDERS, pix_order()).string("/id")];
    let signed_in =
        app.target.call("POST", "/console/sign-in").form(&[("key", &app.api_key)]).send();
    let cookie = signed_in.header("Set-Cookie").unwrap().split(';').next().unwrap();

    for (id, status, other) in
        [(&ids[0], ">approved<", &ids[1]), (&ids[1], ">action_required<", &ids[0])]
    {
        let search = app.target.call("GET", &format!("/console/accounts/{}?q={id}", app.id));
        let page = search.header("Cookie", cookie).send();
        assert!(!page.mentions("1 result").mentions(status).text.contains(other), "{page:?}");
    }
}

#[test]
fn the_control_api_knows_an_orders_payment_and_refund_by_the_providers_ids() {
    let app = TestApp::new();
    let order = app.make(ORDERS, pix_order());
    let payment_id = order.string("/transactions/payments/0/id");
    app.operations("transaction")[0].has(json!({"publicId": payment_id}));
    // The provider's own routes must not take one id for the other.
    assert_ne!(app.get(&format!("{ORDERS}/{payment_id}")).status, 200);

    app.settle(&payment_id, "succeeded");

    let refunded = app.act(&order, "refund", json!({})).send().expect(201);
    let refund_id = refunded.string("/transactions/refunds/0/id");
    app.operations("refund")[0].has(json!({"publicId": refund_id}));
}
