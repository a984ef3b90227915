//! Every route in the OpenAPI documents refuses a stranger, so a new route is covered unasked.

use crate::harness::body::*;
use crate::harness::*;

/// An account with one of everything.
struct Owner {
    app: TestApp,
    /// By the path segment that comes before such an id, with its profile's prefix.
    ids: Vec<(&'static str, String)>,
    /// Mercado Pago has it under its payment.
    refund_id: i64,
}

impl Owner {
    fn new(receiver: &Receiver) -> Self {
        let app = TestApp::with(json!({"webhookUrl": receiver.url}));
        let id = |path, body| app.create(path, body).string("/id");
        let charge = app.create(CHARGES, set(charge(500), "/payments", [payment("pix", 100)]));
        let token = app.card_token(APPROVED);
        let intent = id(INTENTS, card_intent(100, &token));
        let refunds = format!("{INTENTS}/{intent}/refund-requests");
        let pix = id(PIX_CHARGES, pix_charge(100));
        let customer = id(stripe::CUSTOMERS, json!({}));
        let method =
            id("/stripe/v1/payment_methods/pm_card_visa/attach", json!({"customer": customer}));
        let paid = app.create(stripe::INTENTS, stripe::payment(500));
        let card = || app.single_use_token("APRO");
        let payment =
            app.create(mercadopago::PAYMENTS, mercadopago::card_payment(500, &card())).int("/id");
        let payments_refunds = format!("{}/{payment}/refunds", mercadopago::PAYMENTS);
        let refund_id = app.create(&payments_refunds, json!({"amount": 1})).int("/id");
        let ids = vec![
            (CHARGES, charge.string("/uuid")),
            ("/v1/transactions", charge.string("/transactions/0/uuid")),
            (CARD_TOKENS, token),
            ("/api/v1/refund-requests", id(&refunds, json!({"amount": 1}))),
            (INTENTS, intent),
            (WITHDRAWALS, id(WITHDRAWALS, withdrawal(100, PIX_KEY))),
            (PIX_CHARGES, pix.clone()),
            (stripe::INTENTS, paid.string("/id")),
            (stripe::CHARGES, paid.string("/latest_charge")),
            (
                stripe::REFUNDS,
                id(stripe::REFUNDS, json!({"payment_intent": paid["id"], "amount": 1})),
            ),
            (stripe::CUSTOMERS, customer),
            (stripe::METHODS, method),
            (mercadopago::TOKENS, card()),
            (mercadopago::PAYMENTS, payment.to_string()),
            (mercadopago::ORDERS, id(mercadopago::ORDERS, mercadopago::pix_order(500))),
            ("/sandbox/v1/operations", pix),
            ("/sandbox/v1/events", app.events()[0].string("/id")),
            ("/sandbox/v1/requests", app.journal()[0].string("/id")),
            ("/sandbox/v1/faults", app.arm("lose_result").id),
            ("/sandbox/v1/accounts", app.id.clone()),
        ];
        app.advance(0);
        Self { app, ids, refund_id }
    }

    /// A valid call to the operation, aimed at this account's resource.
    fn call(&self, operation: &Operation) -> Call {
        let mut path = operation.path.clone();
        if let Some((collection, rest)) = operation.path.split_once("/{") {
            let id = self.ids.iter().find(|(known, _)| *known == collection);
            let (_, id) =
                id.unwrap_or_else(|| panic!("give the owner something under {collection}"));
            path = format!("{collection}/{id}{}", rest.split_once('}').unwrap().1);
        }
        if let Some((refunds, _)) = path.split_once("/{") {
            path = format!("{refunds}/{}", self.refund_id);
        }
        let customer = self.ids.iter().find(|(known, _)| *known == stripe::CUSTOMERS);
        let body = match path.rsplit('/').next() {
            _ if operation.method == "PUT" => json!({"status": "cancelled"}),
            Some("attach") => json!({"customer": customer.unwrap().1}),
            Some("pay") => json!([card(100, APPROVED)]),
            Some("settle") => json!({"outcome": "succeeded"}),
            _ => json!({}),
        };
        let call = self.app.call(&operation.method, &path).key(&new_key());
        if operation.definition["requestBody"].is_null() { call } else { call.json(&body) }
    }

    fn everything(&self) -> [Vec<Value>; 4] {
        ["operations", "ledger", "events", "faults"]
            .map(|list| self.app.call("GET", &format!("/sandbox/v1/{list}")).via(0))
            .map(|call| call.send().expect(200).list("/data"))
    }
}

fn operations() -> Vec<&'static Operation> {
    let all: Vec<_> = Target::shared().documents().iter().flat_map(|d| &d.operations).collect();
    assert!(all.len() >= 40, "the documents list only {} operations", all.len());
    all
}

#[test]
fn every_route_refuses_a_missing_or_wrong_key() {
    let receiver = Receiver::start();
    let owner = Owner::new(&receiver);
    let before = owner.everything();
    for operation in operations() {
        let call = owner.call(operation);
        call.anonymous().send().refused(401);
        call.api_key("").send().refused(401);
        call.api_key(&format!("{}x", owner.app.api_key)).send().refused(401);
    }
    assert_eq!(owner.everything(), before);
}

#[test]
fn every_route_with_an_id_hides_another_accounts_resource() {
    let receiver = Receiver::start();
    let (owner, stranger) = (Owner::new(&receiver), TestApp::new());
    let before = owner.everything();
    let with_id = |o: &&Operation| o.path.contains('{') && !o.path.contains("/accounts/");
    let mut operations: Vec<&Operation> = operations().into_iter().filter(with_id).collect();

    for operation in &operations {
        owner.call(operation).api_key(&stranger.api_key).send().refused(404);
    }
    assert_eq!(owner.everything(), before);

    // The same calls do reach something when the owner makes them.
    operations.sort_by_key(|operation| operation.method == "DELETE");
    for operation in operations {
        let reply = owner.call(operation).send();
        // Stripe and Mercado Pago refuse what a state does not allow with a 400.
        let is_real =
            matches!(Profile::of(&reply.path), Some(Profile::Stripe | Profile::MercadoPago));
        let is_refused = [409, if is_real { 400 } else { 422 }].contains(&reply.status);
        assert!(reply.status < 300 || is_refused, "{reply:?}");
    }
}

#[test]
fn no_list_shows_another_accounts_resources() {
    let receiver = Receiver::start();
    let (owner, stranger) = (Owner::new(&receiver), TestApp::new());
    for operation in operations().into_iter().filter(|o| o.method == "GET" && !o.path.contains('{'))
    {
        let query = match operation.path.strip_suffix("/orders") {
            Some(_) => "?begin_date=2020-01-01T00:00:00Z&end_date=2099-01-01T00:00:00Z",
            None => "",
        };
        let reply = stranger.get(&format!("{}{query}", operation.path));
        assert!(reply.status == 200 || operation.path.ends_with("/accounts"), "{reply:?}");
        assert!(owner.ids.iter().all(|(_, id)| !reply.text.contains(id)), "{reply:?}");
    }
}

#[test]
fn a_resource_is_visible_only_where_it_was_made() {
    let receiver = Receiver::start();
    let owner = Owner::new(&receiver);
    let of_profiles = || owner.ids.iter().filter(|(path, _)| Profile::of(path).is_some());
    for (path, _) in of_profiles() {
        let list = owner.app.get(path);
        for (_, id) in of_profiles().filter(|(other, _)| other != path) {
            owner.app.get(&format!("{path}/{id}")).refused(404);
        }
        for (_, id) in of_profiles().filter(|(other, _)| Profile::of(other) != Profile::of(path)) {
            assert!(!list.text.contains(id), "{list:?}");
        }
    }
}

#[test]
fn a_call_under_a_providers_name_is_told_of_no_other_provider() {
    let app = TestApp::new();
    for call in [
        app.call("GET", "/stripe/v1/orders"),
        app.call("POST", "/stripe/v1/charges"),
        app.call("GET", "/stripe/v1/charges").api_key("sk_test_nobody"),
        app.call("GET", "/mercadopago/v1/customers"),
        app.call("GET", "/mercadopago/v1/payment_methods"),
        app.call("GET", "/pix/v1/refunds"),
    ] {
        let reply = call.send();
        assert!([401, 404].contains(&reply.status) && !reply.text.contains("prefix"), "{reply:?}");
    }
    for path in ["/v1/payment_intents", "/stripe/v1/v1/payment_intents"] {
        app.get(path).refused(404).says("the prefix /stripe ");
    }
}

#[test]
fn a_call_meant_for_another_profile_is_told_the_prefix_or_header() {
    let app = TestApp::new();
    let bearer = format!("Bearer {}", app.api_key);
    let as_pix =
        |path| app.post(path, pix_charge(100)).anonymous().header("Authorization", &bearer);

    assert!(as_pix("/v1/transactions").send().error().1.contains("/pix/v1"));
    assert!(as_pix("/v1/transfers").send().error().1.contains("/pix/v1"));
    app.get("/v1/paymentintents").refused(404).says("/api/v1");
    app.get("/api/v1/charges").refused(404).says("the prefix /v1 ");
    as_pix(CHARGES).send().refused(401).says("api_key");
    for path in [INTENTS, PIX_CHARGES] {
        let as_charges = app.call("GET", path).anonymous().header("api_key", &app.api_key);
        as_charges.send().refused(401).says("Bearer");
    }
}
