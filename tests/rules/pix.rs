//! The key in `pix`: required, and the transaction's own `externalId` for as long as it exists.

use crate::harness::body::*;
use crate::harness::*;

macro_rules! each_keyed_route {
    ($claim:ident) => {
        each_route!($claim: PixCharge, Transfer);
    };
}

fn look_up(app: &TestApp, id_or_key: &str) -> Reply {
    app.get(&format!("{PIX_CHARGES}/{id_or_key}"))
}

each_keyed_route!(px_01_a_key_is_required_in_the_header_or_the_body);
fn px_01_a_key_is_required_in_the_header_or_the_body(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    purchase.keyless().send().fails(400, "idempotency_key_required");

    purchase.keyless().set("/externalId", purchase.key.as_str()).send().expect(201);
    purchase.replay();
    purchase.assert_made(1);
}

each_keyed_route!(px_02_the_key_has_at_most_100_plain_characters);
fn px_02_the_key_has_at_most_100_plain_characters(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    for wrong in [&"k".repeat(101), "pedido 1", "pedido#1", "cobrança-1", "a,b", "50%"] {
        purchase.under(wrong).send().fails(400, "invalid_idempotency_key");
        purchase.keyless().set("/externalId", wrong).send().fails(400, "invalid_idempotency_key");
    }
    for key in ["k", "Az09._:/-", &"k".repeat(100)] {
        purchase.under(key).send().expect(201);
    }
    purchase.assert_made(3);
}

each_keyed_route!(px_03_header_and_field_must_agree);
fn px_03_header_and_field_must_agree(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    purchase.call.set("/externalId", "another").send().fails(409, "idempotency_conflict");
    purchase.assert_made(0);

    purchase.call.set("/externalId", purchase.key.as_str()).send().expect(201);
}

each_keyed_route!(px_04_the_key_is_the_external_id_and_finds_the_transaction);
fn px_04_the_key_is_the_external_id_and_finds_the_transaction(route: Route) {
    let app = TestApp::new();
    let made = Purchase::new(&app, route).under("loja/7:t1").send().data(201);
    made.has(json!({"externalId": "loja/7:t1"}));

    for name in [&made.string("/id"), "loja/7:t1", "loja%2F7%3At1", "loja/7:t1?refresh=true"] {
        assert_eq!(look_up(&app, name).data(200), made, "{name}");
    }
    look_up(&app, "LOJA/7:T1").refused(404);
}

#[test]
fn px_04_an_id_wins_over_a_key() {
    let app = TestApp::new();
    let id = app.create(PIX_CHARGES, pix_charge(100)).string("/id");
    app.post(PIX_CHARGES, pix_charge(200)).key(&id).send().expect(201);

    look_up(&app, &id).data(200).has(json!({"id": id, "amount": 1}));
}

each_keyed_route!(px_05_new_is_201_and_a_replay_is_200);
fn px_05_new_is_201_and_a_replay_is_200(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let first = purchase.call.send().expect(201);
    first.has(json!({"success": true, "idempotent": false}));

    let replay = purchase.call.send().expect(200);

    assert_eq!(replay, json!({"success": true, "idempotent": true, "data": first["data"]}));
    purchase.assert_made(1);
}

#[test]
fn px_06_a_charge_compares_amount_payer_description_fee_and_split() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::PixCharge);
    let call = purchase.call.set("/split", json!([{"recipient": PIX_KEY, "percentage": 10}]));
    call.send().expect(201);
    for (pointer, value) in [
        ("/amount", reais(10_001)),
        ("/payer/name", json!("Outra Pessoa")),
        ("/payer/document", json!("11222333000181")),
        ("/payer/email", json!("compradora@example.com")),
        ("/description", json!("Outro pedido")),
        ("/coverFee", json!(true)),
        ("/split", Value::Null),
        ("/split/0/percentage", json!(11)),
        ("/split/0/recipient", json!(CPF)),
        ("/split/0", json!({"recipient": PIX_KEY, "amount": 10})),
    ] {
        call.set(pointer, value).send().fails(409, "idempotency_conflict");
    }
    purchase.assert_made(1);
}

#[test]
fn px_06_the_comparison_comes_after_normalising_and_defaults() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::PixCharge);
    purchase.run();
    for (pointer, value) in [
        ("/amount", json!(100)),
        ("/payer/document", json!("123.456.789-09")),
        ("/coverFee", json!(false)),
        ("/split", json!([])),
    ] {
        purchase.call.set(pointer, value).send().expect(200);
    }
}

#[test]
fn px_07_a_transfer_compares_amount_destination_description_and_fee() {
    let app = TestApp::new();
    let code = app.create(PIX_CHARGES, pix_charge(100)).string("/pix/copyPaste");
    // These digits are a valid CPF and a mobile number too.
    let call = app.post(TRANSFERS, transfer(100, "11987654374")).key(&new_key());
    call.send().expect(201);
    for (pointer, value) in [
        ("/amount", reais(101)),
        ("/destination/value", json!(CPF)),
        ("/destination", json!({"type": "br_code", "value": code})),
        ("/pixKeyType", json!("phone")),
        ("/description", json!("Outro repasse")),
        ("/coverFee", json!(true)),
    ] {
        call.set(pointer, value).send().fails(409, "idempotency_conflict");
    }
    for (pointer, value) in [
        ("/pixKeyType", json!("cpf")),
        ("/destination", json!({"key": "119.876.543-74", "type": "cpf"})),
        ("/coverFee", json!(false)),
    ] {
        call.set(pointer, value).send().expect(200);
    }
    assert_eq!(app.balance(), OPENING_BALANCE - 100);
}

#[test]
fn px_07_the_key_type_is_compared_with_a_br_code_too() {
    let (app, other) = (TestApp::new(), TestApp::new());
    for (first, changed) in [(json!("cpf"), json!("email")), (Value::Null, json!("cpf"))] {
        let code = other.create(PIX_CHARGES, pix_charge(100)).string("/pix/copyPaste");
        let body = json!({"amount": 1, "destination": {"type": "br_code", "value": code}});
        let call = app.post(TRANSFERS, set(body, "/pixKeyType", first)).key(&new_key());
        call.send().expect(201);

        call.set("/pixKeyType", changed).send().fails(409, "idempotency_conflict");
        call.send().expect(200);
    }
}

each_keyed_route!(px_08_the_webhook_url_is_not_compared_and_the_first_stays);
fn px_08_the_webhook_url_is_not_compared_and_the_first_stays(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let receiver = Receiver::start();
    let [first_url, second_url] =
        ["first", "second"].map(|name| format!("{}/{name}", receiver.url));
    // A gateway on another machine could not reach the receiver, so the event is only looked at.
    app.arm("webhook_drop");
    let first = purchase.call.set("/webhookUrl", first_url.as_str()).send().data(201);

    purchase.call.set("/webhookUrl", second_url).send().expect(200);
    purchase.replay();

    app.settle(&first.string("/id"), "succeeded");
    json!(app.events()).has(json!([{"url": first_url}]));
}

#[test]
fn px_08_the_expiry_is_not_compared_either() {
    let app = TestApp::new();
    let call = app.post(PIX_CHARGES, pix_charge(100)).key(&new_key());
    let first = call.set("/expiresIn", 60).send().data(201);
    assert_eq!(call.set("/expiresIn", 3_600).send().data(200), first);
}

each_keyed_route!(px_09_a_key_in_flight_is_202_with_the_id_to_come);
fn px_09_a_key_in_flight_is_202_with_the_id_to_come(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    look_up(&app, &purchase.key).refused(404);
    let hold = app.arm("hold");
    let first = purchase.call.start();
    hold.wait(1);

    let promised = purchase.call.send().data(202);
    let id = promised.string("/id");
    let reconciling = json!({
        "id": id, "externalId": purchase.key, "amount": 100,
        "status": "pending", "processingState": "reconciling", "pix": null,
    });
    promised.has(reconciling.clone());
    look_up(&app, &purchase.key).data(202).has(reconciling.clone());
    look_up(&app, &id).data(202).has(reconciling);

    hold.release();
    first.reply().data(201).has(json!({"id": id, "processingState": null}));
    look_up(&app, &purchase.key).expect(200);
}

each_keyed_route!(px_09_a_client_that_only_polls_gets_its_answer);
fn px_09_a_client_that_only_polls_gets_its_answer(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    app.arm("crash");
    purchase.call.set("/description", "Pedido 9").try_send().unwrap_err();
    let id = look_up(&app, &purchase.key).data(202).string("/id");

    app.advance(LEASE);

    let finished = look_up(&app, &purchase.key).data(200);
    finished.has(json!({"id": id, "amount": 100, "processingState": null}));
    purchase.assert_made(1);
}

#[test]
fn px_09_a_202_is_no_confirmation() {
    let app = TestApp::new();
    let call = app.post(TRANSFERS, transfer(100, RECONCILING_KEY)).key("repasse-1");
    let id = call.send().data(202).string("/id");
    app.advance(MINUTE);
    call.send().data(202).has(json!({"id": id, "processingState": "reconciling"}));
    look_up(&app, "repasse-1").expect(202);

    app.settle(&id, "failed");

    call.send().data(200).has(json!({"id": id, "status": "failed", "processingState": null}));
    assert_eq!(app.balance(), OPENING_BALANCE);
}

#[test]
fn px_10_the_key_of_an_ended_operation_returns_it_and_creates_nothing() {
    let app = TestApp::new();
    for (path, body, ended) in [
        (PIX_CHARGES, pix_charge(100), json!({"status": "cancelled", "expired": true})),
        (TRANSFERS, transfer(100, FAILING_KEY), json!({"status": "failed"})),
    ] {
        let call = app.post(path, body).key(&new_key());
        let id = call.send().data(201).string("/id");
        app.advance(DAY);

        call.send().data(200).has(ended).has(json!({"id": id}));
    }
    assert_eq!(app.list(PIX_CHARGES).len(), 2);
    assert_eq!(app.balance(), OPENING_BALANCE);
}

each_keyed_route!(px_11_the_key_never_expires);
fn px_11_the_key_never_expires(route: Route) {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, route);
    let first = purchase.run();
    app.advance(20 * 365 * DAY);

    assert_eq!(purchase.id(&purchase.replay()), purchase.id(&first));
    purchase.assert_made(1);
}

#[test]
fn px_11_charges_and_transfers_share_one_key_space() {
    let app = TestApp::new();
    let (charge, transfer) =
        (Purchase::new(&app, Route::PixCharge), Purchase::new(&app, Route::Transfer));
    charge.run();
    transfer.run();

    transfer.under(&charge.key).send().fails(409, "idempotency_conflict");
    charge.under(&transfer.key).send().fails(409, "idempotency_conflict");
    assert_eq!((charge.made(), transfer.made()), (1, 1));
}

#[test]
fn px_12_a_refusal_that_recorded_nothing_leaves_the_key_free() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::Transfer);
    let assert_free = || look_up(&app, &purchase.key).refused(404).status;

    purchase.call.set("/amount", "cem").send().invalid("amount");
    assert_free();
    let too_much = purchase.call.set("/amount", reais(OPENING_BALANCE + 1));
    too_much.send().fails(422, "insufficient_balance");
    assert_free();
    app.arm("fail");
    purchase.changed().send().refused(500);
    assert_free();
    app.arm("store_unavailable");
    purchase.call.send().fails(503, "service_unavailable");
    // Nothing may be left for the gateway to finish by itself.
    app.advance(LEASE);
    assert_free();

    purchase.run();
    purchase.assert_made(1);
}
