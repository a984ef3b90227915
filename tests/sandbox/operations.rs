//! Looking at operations and the ledger, and playing the payer or the bank.

use crate::harness::body::*;
use crate::harness::*;

#[test]
fn operations_are_listed_across_profiles_and_filtered() {
    let app = TestApp::new();
    let ordered = |body| set(body, "/reference", "pedido-5");
    app.create(CHARGES, ordered(charge_paid_by(card(100, APPROVED))));
    let intent =
        app.create(INTENTS, ordered(card_intent(200, &app.card_token(APPROVED)))).string("/id");
    app.create(&format!("{INTENTS}/{intent}/refund-requests"), json!({"amount": 30}));
    app.create(WITHDRAWALS, withdrawal(400, PIX_KEY));
    app.post(PIX_CHARGES, pix_charge(500)).key("pedido-5").send().expect(201);
    app.create(TRANSFERS, transfer(600, PIX_KEY));

    for (kind, profile, status, amount) in [
        ("charge", "charges", "paid", 100),
        ("transaction", "charges", "paid", 100),
        ("payment_intent", "intents", "Succeeded", 200),
        ("refund", "intents", "Processing", 30),
        ("withdrawal", "intents", "Processing", 400),
        ("pix_charge", "pix", "pending", 500),
        ("pix_transfer", "pix", "pending", 600),
    ] {
        let row =
            json!({"kind": kind, "profile": profile, "status": status, "amountCents": amount});
        let page = app.get(&format!("/sandbox/v1/operations?kind={kind}")).expect(200);
        page.has(json!({"total": 1, "data": [row]}));
    }
    let newest = json!({"total": 7, "data": [{"kind": "pix_transfer"}]});
    app.get("/sandbox/v1/operations?limit=1").expect(200).has(newest);
    for kind in ["charge", "payment_intent", "pix_charge"] {
        let page = app.get(&format!("/sandbox/v1/operations?reference=pedido-5&kind={kind}"));
        page.expect(200).has(json!({"total": 1, "data": [{"reference": "pedido-5"}]}));
    }
    app.get("/sandbox/v1/operations?reference=pedido-6").expect(200).has(json!({"total": 0}));
    app.get("/sandbox/v1/operations?kind=payment").invalid("kind").says("payment_intent");
}

#[test]
fn settle_ends_an_open_operation_once() {
    let app = TestApp::new();
    for (outcome, transaction, intent_status, pix) in [
        ("succeeded", "paid", "Succeeded", "approved"),
        ("failed", "declined", "Failed", "failed"),
        ("expired", "expired", "Canceled", "cancelled"),
    ] {
        app.create(CHARGES, charge_paid_by(payment("boleto", 100)));
        app.create(INTENTS, card_intent(100, &app.card_token(CHALLENGED)));
        app.create(PIX_CHARGES, pix_charge(100));
        for (kind, status) in
            [("transaction", transaction), ("payment_intent", intent_status), ("pix_charge", pix)]
        {
            let id = app.operations(kind)[0].string("/id");
            app.settle(&id, outcome);
            app.settlement(&id, "succeeded").send().refused(409);
            app.operations(kind)[0].has(json!({"status": status}));
        }
    }
    app.advance(7 * DAY);
    assert_eq!(app.balance(), OPENING_BALANCE + 3 * 99);
}

#[test]
fn settle_refuses_an_unknown_outcome_or_operation() {
    let app = TestApp::new();
    let id = app.create(PIX_CHARGES, pix_charge(100)).string("/id");
    app.settlement(&id, "paid").send().invalid("outcome").says("succeeded");
    app.settlement(&new_key(), "succeeded").send().refused(404);
}

#[test]
fn a_code_is_paid_once_and_never_when_corrupt_expired_or_anothers() {
    let (app, other) = (TestApp::new(), TestApp::new());
    for (method, pointer) in [("Pix", "/pix/copyPaste"), ("Boleto", "/boleto/line")] {
        let [code, late] =
            [(); 2].map(|()| app.create(INTENTS, intent(method, 1_000)).string(pointer));
        app.pay_code(&code.replacen('0', "1", 1)).send().refused(400).says("code");
        app.pay_code(&code[..20]).send().refused(400);
        other.pay_code(&code).send().refused(404);

        app.pay_code(&format!(" {code}\n")).send().expect(200);

        app.pay_code(&code).send().refused(409);
        app.advance(10 * DAY);
        app.pay_code(&late).send().refused(409);
    }
    assert_eq!([app.balance(), other.balance()], [OPENING_BALANCE + 2 * 990, OPENING_BALANCE]);
}

#[test]
fn the_ledger_shows_where_each_centavo_of_a_payment_went() {
    let app = TestApp::new();
    let id = app.create(INTENTS, card_intent(10_000, &app.card_token(APPROVED))).string("/id");

    let entries = app.list("/sandbox/v1/ledger");

    let of_payment = entries.iter().filter(|entry| entry["operationId"] == id);
    let mut amounts: Vec<i64> = of_payment.map(|entry| entry.int("/amountCents")).collect();
    amounts.sort_unstable();
    assert_eq!(amounts, [-10_000, 100, 9_900]);
}

#[test]
fn the_ledger_only_ever_grows() {
    let app = TestApp::new();
    app.create(TRANSFERS, transfer(500, FAILING_KEY));
    let held = app.list("/sandbox/v1/ledger");

    app.advance(1);
    app.set_balance(3);

    let entries = app.list("/sandbox/v1/ledger");
    assert!(entries.len() >= held.len() + 4 && entries.ends_with(&held), "{entries:#?}");
}
