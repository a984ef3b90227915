//! The console and the control API give an operation the status that its client is shown.

use std::collections::BTreeSet;

use super::*;

/// Holds each operation's row, filter and entry in the control API to the status that `shown` gives,
/// and returns those statuses.
#[track_caller]
fn assert_statuses(app: &TestApp, shown: impl Fn(&str) -> Option<String>) -> Vec<String> {
    let (visitor, operations) = (Visitor::owner_of(app), app.list("/sandbox/v1/operations"));
    let mut statuses = BTreeSet::new();
    for operation in &operations {
        let id = operation.string("/publicId");
        let Some(status) = shown(&id) else { continue };
        assert_eq!(operation["status"], status, "{id}");
        let page = visitor.page(&format!("/operations?status={status}"));
        let rows = between(&page, "<tr id", "</tr>");
        assert!(page.contains(&format!("<option selected>{status}<")), "{status}");
        assert!(rows.iter().all(|row| row.contains(&format!(">{status}<"))), "{rows:?}");
        assert!(rows.concat().contains(&id), "{id} is not among the {status}");
        statuses.insert(format!("{} {status}", operation.string("/kind")));
    }
    statuses.into_iter().collect()
}

#[test]
fn stripes_intents_charges_and_refunds_have_their_own_statuses() {
    let app = TestApp::new();
    let create = |body| app.post(stripe::INTENTS, body).send().json;
    let paid_by = |method: &str| set(stripe::payment(1_000), "/payment_method", method);
    let authorize =
        || create(set(stripe::payment(1_000), "/capture_method", "manual")).string("/id");
    create(json!({"amount": 1_000, "currency": "brl"}));
    create(stripe::intent(1_000));
    create(paid_by("pm_card_chargeDeclined"));
    create(paid_by("pm_card_threeDSecure2Required"));
    authorize();
    app.create(&format!("{}/{}/cancel", stripe::INTENTS, authorize()), json!({}));
    app.create(stripe::REFUNDS, json!({"payment_intent": create(stripe::payment(1_000))["id"]}));
    app.arm("undecided");
    create(stripe::payment(1_000));

    let statuses = assert_statuses(&app, |id| {
        let path = match id.split_once('_')?.0 {
            "pi" => stripe::INTENTS,
            "re" => stripe::REFUNDS,
            _ => stripe::CHARGES,
        };
        app.get(&format!("{path}/{id}")).json["status"].as_str().map(String::from)
    });

    let expected = "charge canceled, charge processing, charge requires_action, charge requires_capture, \
                    charge requires_confirmation, charge requires_payment_method, charge succeeded, \
                    refund succeeded, transaction failed, transaction pending, transaction succeeded";
    assert_eq!(statuses.join(", "), expected);
}

#[test]
fn mercadopagos_orders_and_their_refunds_have_their_own_statuses() {
    let app = TestApp::new();
    let create = |body| {
        format!("{}/{}", mercadopago::ORDERS, app.create(mercadopago::ORDERS, body).string("/id"))
    };
    let manual = || create(set(mercadopago::pix_order(1_000), "/processing_mode", "manual"));
    let paid = create(mercadopago::card_order(1_000, &app.single_use_token("APRO")));
    let paths = [manual(), manual(), create(mercadopago::pix_order(1_000)), paid];
    app.call("POST", &format!("{}/cancel", paths[0])).key(&new_key()).send().expect(200);
    app.call("POST", &format!("{}/refund", paths[3])).key(&new_key()).send().expect(201);
    let orders = paths.map(|path| app.get(&path).expect(200));
    let parts = ["", "/transactions/payments/0", "/transactions/refunds/0"];

    let statuses = assert_statuses(&app, |id| {
        let mut all =
            orders.iter().flat_map(|order| parts.map(|part| order.pointer(part))).flatten();
        Some(all.find(|part| part["id"] == id)?.string("/status"))
    });

    let expected = "charge action_required, charge canceled, charge created, charge refunded, \
                    refund processed, transaction action_required, transaction refunded";
    assert_eq!(statuses.join(", "), expected);
}

#[test]
fn a_filter_finds_its_word_behind_a_page_of_operations_with_another() {
    let app = TestApp::new();
    let id = app.create(stripe::INTENTS, stripe::intent(1_000)).string("/id");
    for _ in 0..55 {
        app.create(stripe::INTENTS, json!({"amount": 1_000, "currency": "brl"}));
    }

    let page = Visitor::owner_of(&app).page("/operations?status=requires_confirmation");

    assert!(page.contains(&id) && page.matches("<tr id").count() == 1, "{}", text_of(&page));
}
