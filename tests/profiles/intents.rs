//! Payment intents, card tokens, refund requests and withdrawals.

use crate::harness::body::*;
use crate::harness::*;

fn current(app: &TestApp, list: &str, resource: &Value) -> Value {
    app.get(&format!("{list}/{}", resource.string("/id"))).expect(200)
}

fn act(app: &TestApp, intent: &Value, action: &str) -> Call {
    app.call("POST", &format!("{INTENTS}/{}/{action}", intent.string("/id")))
}

fn refund(app: &TestApp, intent: &Value, amount: impl Into<Value>) -> Reply {
    act(app, intent, "refund-requests").json(&json!({"amount": amount.into()})).send()
}

const REFUNDS: &str = "/api/v1/refund-requests";

#[test]
fn a_card_token_shows_no_more_than_brand_ending_and_expiry_and_pays_many_times() {
    let app = TestApp::new();
    let token = app.create(CARD_TOKENS, card_token(APPROVED));
    token.has(json!({"last4": "4242", "expMonth": 12, "number": null, "cvv": null}));
    assert_eq!(current(&app, CARD_TOKENS, &token), token);

    for method in ["CreditCard", "DebitCard"] {
        let body = set(card_intent(1_000, &token.string("/id")), "/paymentMethod", method);
        let paid =
            json!({"status": "Succeeded", "paymentMethod": method, "card": {"last4": "4242"}});
        app.create(INTENTS, body).has(paid);
    }
    app.get("/api/v1/balance").expect(200).has(json!({"available": OPENING_BALANCE + 2 * 990}));
}

#[test]
fn an_unknown_or_foreign_token_or_session_pays_nothing() {
    let (app, other) = (TestApp::new(), TestApp::new());
    let foreign = other.card_token(APPROVED);
    let session =
        other.create(SESSIONS, json!({"cardToken": foreign, "amount": 100})).string("/id");
    let with_session =
        set(card_intent(100, &app.card_token(APPROVED)), "/threeDsSessionId", session);

    for (path, body) in [
        (INTENTS, card_intent(100, &new_key())),
        (INTENTS, card_intent(100, &foreign)),
        (INTENTS, with_session),
        (SESSIONS, json!({"cardToken": foreign, "amount": 100})),
    ] {
        let reply = app.post(path, body).send();
        assert!([404, 422].contains(&reply.status), "{reply:?}");
    }
    assert!(app.list(INTENTS).is_empty());
}

#[test]
fn a_3ds_session_is_good_only_for_its_own_card_and_amount() {
    let app = TestApp::new();
    let token = app.card_token(APPROVED);
    let session = app.create(SESSIONS, json!({"cardToken": token, "amount": 100})).string("/id");
    let pay = app.post(INTENTS, set(card_intent(100, &token), "/threeDsSessionId", session));

    pay.set("/amount", 101).send().refused(422);
    pay.set("/cardToken", app.card_token(APPROVED)).send().refused(422);
    pay.send().expect(201);
}

#[test]
fn a_pix_or_boleto_is_processing_until_its_code_is_paid() {
    let app = TestApp::new();
    for (method, code) in [("Pix", "/pix/copyPaste"), ("Boleto", "/boleto/line")] {
        let intent = app.create(INTENTS, intent(method, 1_000));
        intent.has(json!({"status": "Processing"}));
        refund(&app, &intent, 1).refused(422);

        app.pay_code(&intent.string(code)).send().expect(200);

        current(&app, INTENTS, &intent).has(json!({"status": "Succeeded"}));
    }
    assert_eq!(app.balance(), OPENING_BALANCE + 2 * 990);
}

#[test]
fn an_expired_intent_is_canceled() {
    let app = TestApp::new();
    for (body, waiting, lifetime) in [
        (intent("Pix", 100), "Processing", DAY),
        (intent("Boleto", 100), "Processing", BOLETO_LIFETIME),
        (card_intent(100, &app.card_token(CHALLENGED)), "RequiresAction", HOUR),
    ] {
        app.advance_to_monday_noon();
        let intent = app.create(INTENTS, body);
        app.advance(lifetime - 1);
        current(&app, INTENTS, &intent).has(json!({"status": waiting}));
        app.advance(1);
        current(&app, INTENTS, &intent).has(json!({"status": "Canceled"}));
    }
}

#[test]
fn an_intent_can_be_canceled_only_until_it_ends() {
    let app = TestApp::new();
    let open = app.create(INTENTS, intent("Pix", 100));
    act(&app, &open, "cancel").send().expect(200).has(json!({"status": "Canceled"}));
    app.pay_code(&open.string("/pix/copyPaste")).send().refused(409);

    let [paid, declined] =
        [APPROVED, DECLINED].map(|n| app.create(INTENTS, card_intent(100, &app.card_token(n))));
    for ended in [open, paid, declined] {
        act(&app, &ended, "cancel").send().refused(422);
    }
}

#[test]
fn metadata_and_reference_come_back_unchanged() {
    let app = TestApp::new();
    let metadata = json!({"loja": "São João", "carrinho": "42"});
    let body =
        set(set(intent("Pix", 100), "/metadata", metadata.clone()), "/reference", "pedido-3");
    let intent = current(&app, INTENTS, &app.create(INTENTS, body));
    assert_eq!((&intent["metadata"], &intent["reference"]), (&metadata, &json!("pedido-3")));
}

#[test]
fn refunds_add_up_to_the_payment_and_no_further() {
    let app = TestApp::new();
    let intent = app.create(INTENTS, card_intent(1_000, &app.card_token(APPROVED)));

    let part = refund(&app, &intent, 400).expect(201);
    part.has(json!({"paymentIntentId": intent["id"], "amount": 400, "status": "Processing"}));
    current(&app, INTENTS, &intent).has(json!({"refundedAmount": 0}));
    refund(&app, &intent, 601).fails(422, "refund_exceeds_payment");
    refund(&app, &intent, Value::Null).expect(201).has(json!({"amount": 600}));
    refund(&app, &intent, Value::Null).fails(422, "refund_exceeds_payment");

    app.advance(1);
    current(&app, REFUNDS, &part).has(json!({"status": "Succeeded"}));
    current(&app, INTENTS, &intent).has(json!({"status": "Succeeded", "refundedAmount": 1_000}));
    json!(app.list(REFUNDS)).has(json!([{"amount": 600}, {"amount": 400}]));
    assert_eq!(app.balance(), OPENING_BALANCE - 10);
}

#[test]
fn a_failed_refund_returns_its_funds_and_its_room() {
    let app = TestApp::new();
    let intent = app.create(INTENTS, card_intent(1_000, &app.card_token(APPROVED)));
    let failed = refund(&app, &intent, 1_000).expect(201);

    app.settle(&failed.string("/id"), "failed");

    app.advance(1);
    current(&app, REFUNDS, &failed).has(json!({"status": "Failed"}));
    current(&app, INTENTS, &intent).has(json!({"refundedAmount": 0}));
    assert_eq!(app.balance(), OPENING_BALANCE + 990);
    refund(&app, &intent, 1_000).expect(201);
}

#[test]
fn a_pix_is_refundable_for_90_days_from_its_payment_and_a_card_for_longer() {
    let app = TestApp::new();
    let by_pix = app.create(INTENTS, intent("Pix", 1_000));
    let by_card = app.create(INTENTS, card_intent(1_000, &app.card_token(APPROVED)));
    app.advance(HOUR);
    app.settle(&by_pix.string("/id"), "succeeded");

    app.advance(90 * DAY - 1);
    refund(&app, &by_pix, 1).expect(201);
    app.advance(2);
    refund(&app, &by_pix, 1).refused(422).says("90");
    refund(&app, &by_card, 1).expect(201);
}

#[test]
fn a_withdrawal_debits_its_amount_at_once_and_ends_as_its_key_says() {
    for (pix_key, takes, status, left) in [
        (PIX_KEY, 1, "Succeeded", 0),
        (FAILING_KEY, 1, "Failed", 1_000),
        (RECONCILING_KEY, 5 * MINUTE, "Succeeded", 0),
    ] {
        let app = TestApp::with(json!({"balanceCents": 1_000}));
        let call = app.post(WITHDRAWALS, withdrawal(1_001, pix_key)).key(&new_key());
        call.send().fails(422, "insufficient_balance");
        let withdrawal = call.set("/amount", 1_000).send().expect(201);

        app.advance(takes - 1);
        let waiting = json!({"amount": 1_000, "fee": 10, "status": "Processing"});
        current(&app, WITHDRAWALS, &withdrawal).has(waiting);
        assert_eq!(app.balance(), 0);

        app.advance(1);
        current(&app, WITHDRAWALS, &withdrawal).has(json!({"status": status}));
        assert_eq!(app.balance(), left, "{pix_key}");
    }
}
