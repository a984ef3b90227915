//! What holds on every route: headers, parameters, amounts, lists and `expand`.

use base64::prelude::*;

use super::*;

#[test]
fn str_09_the_key_goes_as_bearer_or_basic_and_every_answer_has_a_request_id() {
    let app = TestApp::new();
    let list = app.call("GET", "/stripe/v1/customers");
    let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("{}:", app.api_key)));
    for (call, status) in [
        (list.header("Authorization", &basic), 200),
        (list.anonymous(), 401),
        (list.api_key("sk_test_nobody"), 401),
        (app.call("GET", "/stripe/v1/nothing"), 404),
    ] {
        let reply = call.header("Stripe-Version", "2024-06-20").send();
        reply.expect(status);
        let ours = reply.header("Umavez-Request-Id").unwrap().replace('-', "");
        assert_eq!(reply.header("Request-Id"), Some(&*format!("req_{ours}")));
        assert_eq!(reply.header("Stripe-Version"), Some("2024-06-20"));
    }
}

#[test]
fn str_10_a_wrong_parameter_is_named_as_the_form_spells_it() {
    let app = TestApp::new();
    for (form, code, param) in [
        ("currency=usd", Some("parameter_missing"), "amount"),
        ("amount=&currency=usd", Some("parameter_invalid_integer"), "amount"),
        ("amount=900&currency=usd&ammount=1", Some("parameter_unknown"), "ammount"),
        (
            "amount=900&currency=usd&shipping[address][zip]=1",
            Some("parameter_unknown"),
            "shipping[address][zip]",
        ),
        ("amount=900&currency=usd&shipping=home", None, "shipping"),
        ("amount=900&currency=usd&capture_method=later", None, "capture_method"),
        ("amount=900&currency=usd&confirm=yes", None, "confirm"),
        ("amount=900&currency=usd&off_session=true", None, "off_session"),
        ("amount=900&currency=usd&receipt_email=ana", Some("email_invalid"), "receipt_email"),
        ("amount=900&currency=usd&metadata[a][b]=c", None, "metadata"),
        ("amount=900&currency=usd&payment_method_types[]=cards", None, "payment_method_types"),
        (
            "amount=900&currency=usd&payment_method=pm_card_nope",
            Some("resource_missing"),
            "payment_method",
        ),
        ("amount=900&currency=usd&confirm=true&return_url=javascript://a/b", None, "return_url"),
    ] {
        let part = json!({"type": "invalid_request_error", "code": code, "param": param});
        error(&app.submit(INTENTS, form).send(), 400, part);
    }
    error(&app.get("/stripe/v1/charges?status=paid"), 400, json!({"code": "parameter_unknown"}));
    error(
        &app.get("/stripe/v1/customers/1"),
        404,
        json!({"message": "No such customer: '1'", "param": "id"}),
    );
    assert_eq!(ids(&app.read(INTENTS)), [""; 0]);
}

#[test]
fn str_10_what_we_lack_is_refused_in_so_many_words() {
    let app = TestApp::new();
    let held = id(&app.pay("visa&capture_method=manual").send().expect(200));
    for (call, status) in [
        (app.pay("visa&application_fee_amount=123"), 400),
        (app.pay("visa&transfer_data[destination]=acct_1"), 400),
        (app.pay("visa&payment_method_options[card][installments][enabled]=true"), 400),
        (app.pay("visa&payment_method_types[]=ideal"), 400),
        (app.pay("visa").header("Stripe-Account", "acct_1"), 400),
        (app.pay("createDispute"), 400),
        (app.submit(INTENTS, "amount=900&currency=jpy"), 400),
        (app.submit(INTENTS, "amount=900&currency=usd&confirmation_method=manual"), 400),
        (app.submit(&format!("{INTENTS}/{held}/capture"), "final_capture=false"), 400),
        (app.submit(&format!("{INTENTS}/{held}/capture?amount_to_capture=100"), ""), 400),
        (app.submit("/payment_methods", "type=acss_debit&acss_debit[transit_number]=1"), 400),
        (app.submit("/customers", "balance=-500"), 400),
        (app.call("GET", "/stripe/v1/payment_intents/search?query=a"), 400),
        (app.submit("/charges", "amount=900&currency=usd&source=tok_visa"), 404),
        (app.submit("/checkout/sessions", ""), 404),
    ] {
        let refusal = error(&call.send(), status, json!({"type": "invalid_request_error"}));
        assert!(refusal.string("/message").contains("Umavez does not implement"), "{refusal}");
    }
    assert_eq!((ids(&app.read(INTENTS)), app.dollars()), (vec![held], 0));
}

#[test]
fn str_11_amounts_are_whole_cents_and_each_currency_has_its_balance() {
    let app = TestApp::new();
    let pay = |amount: &str, currency: &str| {
        let form =
            format!("amount={amount}&currency={currency}&payment_method=pm_card_visa&confirm=true");
        app.submit(INTENTS, &form).send()
    };
    for (amount, code) in [
        ("0", "parameter_invalid_integer"),
        ("1999.0", "parameter_invalid_integer"),
        ("49", "amount_too_small"),
        ("100000000", "amount_too_large"),
    ] {
        error(&pay(amount, "usd"), 400, json!({"code": code, "param": "amount"}));
    }
    error(&pay("100", "abc"), 400, json!({"param": "currency"}));
    for (amount, currency) in [("99999999", "usd"), ("30", "GBP"), ("1000", "brl")] {
        pay(amount, currency).expect(200).has(json!({"currency": currency.to_lowercase()}));
    }
    app.read("/balance").has(json!({"available": [
        {"currency": "brl", "amount": OPENING_BALANCE + 990},
        {"currency": "gbp", "amount": 30},
        {"currency": "usd", "amount": 98_999_999},
    ]}));
}

#[test]
fn str_12_a_list_is_newest_first_and_pages_both_ways() {
    let app = TestApp::new();
    let start = app.now().timestamp();
    let made = [(); 12].map(|()| {
        let intent = id(&app.make(INTENTS, "amount=900&currency=usd"));
        app.advance(1);
        intent
    });
    for (query, indexes, has_more) in [
        (String::new(), vec![11, 10, 9, 8, 7, 6, 5, 4, 3, 2], true),
        ("limit=0".into(), vec![11], true),
        (format!("limit=2&starting_after={}", made[3]), vec![2, 1], true),
        (format!("limit=2&starting_after={}", made[2]), vec![1, 0], false),
        (format!("limit=2&ending_before={}", made[3]), vec![5, 4], true),
        (format!("limit=2&ending_before={}", made[9]), vec![11, 10], false),
        (format!("created={}", start + 4), vec![4], false),
        (format!("created[gt]={start}&created[lte]={}", start + 2), vec![2, 1], false),
        (format!("created[gte]={start}&created[lt]={}", start + 2), vec![1, 0], false),
        (format!("created[gt]={}", i64::MAX), vec![], false),
    ] {
        let page = app.read(&format!("{INTENTS}?{query}"));
        page.has(json!({"object": "list", "has_more": has_more, "url": "/v1/payment_intents"}));
        assert_eq!(
            ids(&page),
            Vec::from_iter(indexes.iter().map(|index| made[*index].clone())),
            "{query}"
        );
    }
    let wrong_kind = app.get(&format!("/stripe/v1/charges?starting_after={}", made[0]));
    error(&wrong_kind, 400, json!({"code": "resource_missing", "param": "starting_after"}));
}

#[test]
fn str_12_a_filter_leaves_out_the_rest() {
    let app = TestApp::new();
    let [(customer, intent, refund), _] = ["a", "b"].map(|name| {
        let customer = id(&app
            .make("/customers", &format!("email={name}@example.com&payment_method=pm_card_visa")));
        let intent = app.pay(&format!("visa&customer={customer}")).send().expect(200);
        let refund = id(&app.make("/refunds", &format!("payment_intent={}", id(&intent))));
        (customer, intent, refund)
    });
    let (charge, intent) = (intent.string("/latest_charge"), id(&intent));
    for (path, found) in [
        ("/customers?email=a@example.com".into(), &customer),
        (format!("{INTENTS}?customer={customer}"), &intent),
        (format!("/charges?customer={customer}"), &charge),
        (format!("/charges?payment_intent={intent}"), &charge),
        (format!("/refunds?payment_intent={intent}"), &refund),
        (format!("/refunds?charge={charge}"), &refund),
        (format!("/charges/{charge}/refunds"), &refund),
    ] {
        assert_eq!(ids(&app.read(&path)), [found.as_str()], "{path}");
    }
    for (kind, count) in [("card", 1), ("pix", 0), ("ideal", 0)] {
        assert_eq!(
            ids(&app.read(&format!("/payment_methods?customer={customer}&type={kind}"))).len(),
            count
        );
    }
}

#[test]
fn str_13_expand_shows_a_link_whole_to_four_levels() {
    let app = TestApp::new();
    let customer = id(&app.make("/customers", "name=Ana"));
    let paths = "expand[0]=latest_charge.refunds.data.balance_transaction&expand[1]=customer&expand[2]=payment_method";
    let intent = app.pay(&format!("visa&customer={customer}&{paths}")).send().expect(200);
    intent.has(json!({
        "customer": {"name": "Ana"}, "payment_method": {"card": {"last4": "4242"}},
        "latest_charge": {"refunds": {"data": [], "total_count": 0}, "payment_intent": id(&intent)},
    }));
    let refund =
        app.make("/refunds", &format!("payment_intent={}&amount=300&expand[]=charge", id(&intent)));
    refund.has(json!({"charge": {"amount_refunded": 300}}));

    app.read(&format!("{INTENTS}/{}?{paths}", id(&intent))).has(json!({
        "latest_charge": {"refunds": {"data": [{"id": id(&refund), "balance_transaction": {"net": -300}}]}},
    }));
    app.read("/charges?expand[]=data.balance_transaction&expand[]=data.payment_intent.customer").has(json!({
        "data": [{"balance_transaction": {"fee": 20, "net": 1980}, "payment_intent": {"customer": {"name": "Ana"}}, "refunds": null}],
    }));
    for wrong in ["amount", "data.customer", "latest_charge.refunds.data.charge.customer"] {
        app.pay(&format!("visa&expand[]={wrong}")).send().expect(400);
    }
    assert_eq!(ids(&app.read(INTENTS)).len(), 1);
}
