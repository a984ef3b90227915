//! Customers, the methods that they keep, and how a form changes what is stored.

use super::*;

fn card(app: &TestApp, name: &str) -> String {
    id(&app.make("/payment_methods", &format!("type=card&card[token]=tok_{name}")))
}

fn pay_with(app: &TestApp, method: &str, more: &str) -> Reply {
    app.submit(INTENTS, &format!("{PAYMENT}&payment_method={method}&{more}")).send()
}

fn attach(app: &TestApp, method: &str, customer: &str) -> Reply {
    app.submit(&format!("/payment_methods/{method}/attach"), &format!("customer={customer}")).send()
}

#[test]
fn str_21_a_method_pays_once_unless_a_customer_keeps_it() {
    let app = TestApp::new();
    let [ana, bia] = [(); 2].map(|()| id(&app.make("/customers", "")));
    let (loose, kept) = (card(&app, "visa"), card(&app, "visa"));
    pay_with(&app, &loose, "").expect(200);
    error(&pay_with(&app, &loose, ""), 400, json!({"param": "payment_method"}));
    attach(&app, &loose, &ana).expect(400);

    attach(&app, &kept, &ana).expect(200).has(json!({"customer": ana}));
    attach(&app, &kept, &bia).expect(400);
    for (customer, status) in [(&*ana, 200), (&ana, 200), (&bia, 400), ("", 400)] {
        pay_with(&app, &kept, &format!("customer={customer}")).expect(status);
    }
    app.make(&format!("/payment_methods/{kept}/detach"), "").has(json!({"customer": null}));
    pay_with(&app, &kept, &format!("customer={ana}")).expect(400);
    attach(&app, &kept, &ana).expect(400);
    assert_eq!(app.dollars(), 3 * 1980);
}

#[test]
fn str_21_setup_future_usage_keeps_a_card_once_it_is_approved() {
    let app = TestApp::new();
    let customer = id(&app.make("/customers", ""));
    let saving = |card: &str| {
        app.pay(&format!("{card}&customer={customer}&setup_future_usage=off_session")).send()
    };
    let kept = || ids(&app.read(&format!("/customers/{customer}/payment_methods")));
    saving("chargeDeclined").expect(402);
    let challenged = saving("authenticationRequired").expect(200);
    let paid = saving("visa").expect(200).string("/payment_method");
    assert_eq!(kept(), [paid.as_str()]);
    app.settle(&id(&challenged), "succeeded");
    assert_eq!(kept(), [paid, challenged.string("/payment_method")]);
}

#[test]
fn str_21_a_card_that_is_declined_cannot_be_attached() {
    let app = TestApp::new();
    let customer = id(&app.make("/customers", ""));
    let declined =
        json!({"type": "card_error", "code": "card_declined", "decline_code": "generic_decline"});
    error(&attach(&app, "pm_card_chargeDeclined", &customer), 402, declined.clone());
    error(
        &app.submit("/customers", "payment_method=pm_card_chargeDeclined").send(),
        402,
        declined.clone(),
    );
    error(
        &attach(&app, "abcd", &customer),
        404,
        json!({"code": "resource_missing", "param": "payment_method"}),
    );
    let later = id(&attach(&app, "pm_card_chargeCustomerFail", &customer).expect(200));
    error(&pay_with(&app, &later, &format!("customer={customer}")), 402, declined);
    assert_eq!(ids(&app.read("/customers")), [customer]);
}

#[test]
fn str_22_a_default_method_is_one_of_the_customers_own() {
    let app = TestApp::new();
    let default = "invoice_settings[default_payment_method]";
    let customer =
        app.make("/customers", &format!("payment_method=pm_card_visa&{default}=pm_card_visa"));
    let method = customer.string("/invoice_settings/default_payment_method");
    app.submit(
        &format!("/customers/{}", id(&customer)),
        &format!("{default}={}", card(&app, "visa")),
    )
    .send()
    .expect(400);
    app.make(&format!("/payment_methods/{method}/detach"), "");
    assert!(app.reread(&customer)["invoice_settings"]["default_payment_method"].is_null());
}

#[test]
fn str_22_a_deleted_customer_can_be_read_and_nothing_more() {
    let app = TestApp::new();
    let customer = app.make("/customers", "email=a@example.com");
    let method = id(&attach(&app, "pm_card_visa", &id(&customer)).expect(200));
    let mine = format!("customer={}", id(&customer));
    let unpaid =
        app.make(INTENTS, &format!("amount=900&currency=usd&payment_method={method}&{mine}"));
    let gone = json!({"id": id(&customer), "object": "customer", "deleted": true});
    assert_eq!(
        app.call("DELETE", &format!("/stripe/v1/customers/{}", id(&customer))).send().expect(200),
        gone
    );

    assert_eq!((app.reread(&customer), ids(&app.read("/customers"))), (gone, vec![]));
    app.submit(&format!("/customers/{}", id(&customer)), "name=Ana").send().expect(404);
    error(
        &pay_with(&app, &method, &mine),
        400,
        json!({"code": "resource_missing", "param": "customer"}),
    );
    app.act(&unpaid, "/confirm", "").expect(400);
    assert_eq!(app.dollars(), 0);
}

#[test]
fn str_23_an_update_keeps_what_it_leaves_out_and_clears_what_it_leaves_empty() {
    let app = TestApp::new();
    let form = "name=Ana+%26+Z%C3%A9&phone=123&email=a@example.com&tax_exempt=exempt&metadata[a]=1&metadata[b]=2\
                &address[line1]=Rua+Um&address[line2]=3&shipping[name]=Ana&shipping[address][city]=Recife";
    let path = format!("/customers/{}", id(&app.make("/customers", form)));
    app.make(&path, "phone=&email=&tax_exempt=&shipping=&address[line1]=Rua+Dois&metadata[a]=&metadata[c]=3").has(json!({
        "name": "Ana & Zé", "phone": null, "email": null, "tax_exempt": "none", "shipping": null,
        "address": {"line1": "Rua Dois", "line2": null}, "metadata": {"a": null, "b": "2", "c": "3"},
    }));
    assert_eq!(app.make(&path, "metadata=")["metadata"], json!({}));

    let keys = |range: std::ops::Range<u32>| {
        Vec::from_iter(range.map(|key| format!("metadata[{key}]=v"))).join("&")
    };
    app.make(&path, &keys(0..50));
    for too_much in [
        keys(50..51),
        format!("metadata[{}]=", "k".repeat(41)),
        format!("metadata[0]={}", "v".repeat(501)),
    ] {
        app.submit(&path, &too_much).send().expect(400);
    }
}
