//! Every route in the OpenAPI documents refuses a stranger, so a new route is covered unasked.

use crate::harness::body::*;
use crate::harness::*;

/// An account with one of everything.
struct Owner {
    app: TestApp,
    /// By the path segment that comes before such an id, with its profile's prefix.
    ids: Vec<(&'static str, String)>,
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
        let ids = vec![
            (CHARGES, charge.string("/uuid")),
            ("/v1/transactions", charge.string("/transactions/0/uuid")),
            (CARD_TOKENS, token),
            ("/api/v1/refund-requests", id(&refunds, json!({"amount": 1}))),
            (INTENTS, intent),
            (WITHDRAWALS, id(WITHDRAWALS, withdrawal(100, PIX_KEY))),
            (PIX_CHARGES, pix.clone()),
            ("/sandbox/v1/operations", pix),
            ("/sandbox/v1/events", app.events()[0].string("/id")),
            ("/sandbox/v1/requests", app.journal()[0].string("/id")),
            ("/sandbox/v1/faults", app.arm("lose_result").id),
            ("/sandbox/v1/accounts", app.id.clone()),
        ];
        app.advance(0);
        Self { app, ids }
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
        let body = match path.rsplit('/').next() {
            Some("pay") => json!([card(100, APPROVED)]),
            Some("settle") => json!({"outcome": "succeeded"}),
            _ => json!({}),
        };
        let call = self.app.call(&operation.method, &path);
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
        assert!(reply.status < 300 || [409, 422].contains(&reply.status), "{reply:?}");
    }
}

#[test]
fn no_list_shows_another_accounts_resources() {
    let receiver = Receiver::start();
    let (owner, stranger) = (Owner::new(&receiver), TestApp::new());
    for operation in operations().into_iter().filter(|o| o.method == "GET" && !o.path.contains('{'))
    {
        let reply = stranger.get(&operation.path);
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
