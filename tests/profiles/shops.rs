//! A shop's whole flow in each profile, driven by its webhooks.

use crate::harness::body::*;
use crate::harness::*;

#[test]
fn a_charges_shop_takes_card_and_pix_for_one_order_and_refunds_the_card() {
    let (app, receiver) = TestApp::with_receiver();
    let id = app.create(CHARGES, set(charge(30_000), "/reference", "pedido-1")).string("/uuid");
    let pay =
        |payment| app.post(&format!("{CHARGES}/{id}/pay"), json!([payment])).key(&new_key()).send();

    pay(card(20_000, DECLINED)).fails(402, "payment.declined");
    receiver.wait("transaction.declined").json["data"].has(json!({"charge_uuid": id}));

    pay(card(20_000, APPROVED)).expect(200).has(json!({"status": "partially_paid"}));
    let by_card = receiver.wait("transaction.paid").json.string("/data/uuid");

    let code = pay(payment("pix", 10_000)).expect(200).string("/transactions/2/pix/copy_paste");
    app.pay_code(&code).send().expect(200);
    let paid = json!({"status": "paid", "paid_amount": 30_000, "reference": "pedido-1"});
    receiver.wait("charge.paid").json["data"].has(paid);
    assert_eq!(app.balance(), OPENING_BALANCE + 29_700);

    app.post(&format!("/v1/transactions/{by_card}/refund"), json!({})).send().expect(200);
    app.advance(1);
    let refunded = json!({"uuid": by_card, "status": "refunded", "refunded_amount": 20_000});
    receiver.wait("transaction.refunded").json["data"].has(refunded);
    assert_eq!(app.balance(), OPENING_BALANCE + 9_700);
}

#[test]
fn an_intents_shop_takes_a_card_refunds_part_and_withdraws_the_rest() {
    let (app, receiver) = TestApp::with_receiver();
    app.set_balance(0);
    let token = app.card_token(APPROVED);
    let session =
        app.post(SESSIONS, json!({"cardToken": token, "amount": 50_000})).send().expect(201);
    let body = set(card_intent(50_000, &token), "/threeDsSessionId", session.string("/id"));
    let id = app.create(INTENTS, body).string("/id");
    receiver.wait("payment_intent.succeeded").json["data"].has(json!({"id": id, "amount": 50_000}));

    let refund = json!({"amount": 9_500, "reason": "Item em falta", "idempotencyKey": "estorno-1"});
    app.post(&format!("{INTENTS}/{id}/refund-requests"), refund).send().expect(201);
    app.advance(1);
    receiver.wait("refund.succeeded").json["data"]
        .has(json!({"paymentIntentId": id, "amount": 9_500}));

    let available = app.get("/api/v1/balance").expect(200).int("/available");
    assert_eq!(available, 40_000);
    app.create(WITHDRAWALS, withdrawal(available, PIX_KEY));
    app.advance(1);
    let withdrawn = json!({"amount": 40_000, "fee": 400, "status": "Succeeded"});
    receiver.wait("withdrawal.succeeded").json["data"].has(withdrawn);
    assert_eq!(app.balance(), 0);
}

#[test]
fn a_pix_shop_charges_again_after_an_expiry_and_transfers_what_it_earned() {
    let (app, receiver) = TestApp::with_receiver();
    app.set_balance(0);
    let charge = app.post(PIX_CHARGES, pix_charge(25_000));
    charge.key("pedido-8-t1").send().expect(201);
    app.advance(DAY);
    let expired = json!({"externalId": "pedido-8-t1", "expired": true});
    receiver.wait("transaction.cancelled").json["data"].has(expired);

    let code = charge.key("pedido-8-t2").send().data(201).string("/pix/copyPaste");
    app.pay_code(&code).send().expect(200);
    receiver.wait("transaction.approved").json["data"].has(json!({"externalId": "pedido-8-t2"}));

    let available = app.get("/pix/v1/balance").data(200).centavos("/available");
    assert_eq!(available, 24_750);
    app.post(TRANSFERS, transfer(available, PIX_KEY)).key("repasse-8").send().expect(201);
    app.advance(1);
    let sent = json!({"externalId": "repasse-8", "direction": "out", "amount": 247.5});
    receiver.wait_for("transaction.approved", 2)[1].json["data"].has(sent);
    assert_eq!(app.balance(), 0);
}

#[test]
fn a_transfer_settles_by_itself_when_the_clock_is_running() {
    let receiver = Receiver::start();
    let app = TestApp::with(json!({"clockFrozen": false, "webhookUrl": receiver.url}));
    let id = app.create(TRANSFERS, transfer(100, PIX_KEY)).string("/id");

    receiver.wait("transaction.approved").json["data"].has(json!({"id": id}));
}
