//! Transfers to BR Codes: the recipient gets what the code asks for, and our own codes are paid once.

use crate::harness::body::*;
use crate::harness::*;

fn to_code(app: &TestApp, cents: i64, code: &str) -> Call {
    let body = json!({"amount": reais(cents), "destination": {"type": "br_code", "value": code}});
    app.post(TRANSFERS, body).key(&new_key())
}

fn current(app: &TestApp, transaction: &Value) -> Value {
    app.get(&format!("{PIX_CHARGES}/{}", transaction.string("/id"))).data(200)
}

fn field(id: &str, value: &str) -> String {
    format!("{id}{:02}{value}", value.len())
}

/// A static code of another bank, which may leave the amount to the payer. `rest` follows its country.
fn foreign_code(amount: Option<&str>, rest: &str) -> String {
    let account = field("26", &(field("00", "br.gov.bcb.pix") + &field("01", PIX_KEY)));
    let amount = amount.map(|amount| field("54", amount)).unwrap_or_default();
    let code = format!("000201{account}520400005303986{amount}5802BR{rest}6304");
    format!("{code}{:04X}", crc16(&code))
}

#[test]
fn the_fee_goes_on_top_of_a_code_that_states_its_amount_and_of_no_other() {
    for (amount, delivered, debited) in
        [(Some("25.00"), 2_500, 2_525), (None, 2_475, 2_500), (Some("0.00"), 2_475, 2_500)]
    {
        let app = TestApp::new();
        let code = foreign_code(amount, "5904Loja6006Recife62070503***");
        let transfer = to_code(&app, 2_500, &code).send().data(201);
        app.advance(1);

        let transfer = current(&app, &transfer);
        transfer.has(json!({"status": "approved", "coverFee": delivered == 2_500}));
        assert_eq!(transfer.centavos("/netAmount"), delivered);
        assert_eq!(app.balance(), OPENING_BALANCE - debited);
    }
}

#[test]
fn a_code_is_paid_whatever_its_txid_and_however_long_its_names() {
    let app = TestApp::new();
    let with_extra = |id, text| format!("5904Loja6006Recife{}", field("62", &field(id, text)));
    for rest in [
        "5904Loja6006Recife".into(),
        with_extra("50", "0017BR.GOV.BCB.BRCODE01051.0.0"),
        with_extra("05", "2027-0104-58"),
        with_extra("05", "pedido_58 parcela 2"),
        with_extra("05", "7c1e4b0a9d2f4e6b8a3c5d7e9f1b2a4c"),
        // It has a card's form, and must not be cleared as one.
        with_extra("05", "n4716531693576325n"),
        field("59", "Padaria e Confeitaria de Teste") + &field("60", "Sao Jose dos Campos"),
    ] {
        to_code(&app, 2_500, &foreign_code(Some("25.00"), &rest)).send().data(201);
    }
}

#[test]
fn a_transfer_pays_the_charge_of_another_account_once() {
    let (payer, (payee, receiver)) = (TestApp::new(), TestApp::with_receiver());
    let charge = payee.create(PIX_CHARGES, pix_charge(2_500));
    let code = charge.string("/pix/copyPaste");
    let first = to_code(&payer, 2_500, &code);
    let transfers = [first.send().data(201), to_code(&payer, 2_500, &code).send().data(201)];

    payer.advance(1);

    let mut statuses = transfers.map(|transfer| current(&payer, &transfer).string("/status"));
    statuses.sort();
    assert_eq!(statuses, ["approved", "failed"]);
    receiver.wait("transaction.approved").json["data"].has(json!({"id": charge["id"]}));
    assert_eq!(payer.balance(), OPENING_BALANCE - 2_525);
    assert_eq!(payee.balance(), OPENING_BALANCE + 2_475);
    to_code(&payer, 2_500, &code).send().fails(422, "invalid_state").says("BR Code");
    first.send().expect(200);
    payee.pay_code(&code).send().refused(409);
}

#[test]
fn a_transfer_that_is_settled_pays_a_code_of_any_profile_in_its_own_account() {
    let app = TestApp::new();
    let charge = app.create(CHARGES, charge_paid_by(payment("pix", 2_500)));
    let pix = app.create(PIX_CHARGES, pix_charge(2_500));
    let transfers = [charge.string("/transactions/0/pix/copy_paste"), pix.string("/pix/copyPaste")]
        .map(|code| to_code(&app, 2_500, &code).send().data(201));

    transfers.iter().for_each(|transfer| app.settle(&transfer.string("/id"), "succeeded"));

    assert_eq!(app.operations("charge")[0]["status"], "paid");
    let end_to_end_id = current(&app, &transfers[1]).string("/endToEndId");
    current(&app, &pix).has(json!({"status": "approved", "endToEndId": end_to_end_id}));
    assert_eq!(app.balance(), OPENING_BALANCE + 2 * (2_475 - 2_525));
}

#[test]
fn a_transfer_gives_its_money_back_if_the_code_ends_first_and_a_failed_one_pays_nothing() {
    let (payer, payee) = (TestApp::new(), TestApp::new());
    let [expiring, payable] = [(); 2].map(|()| payee.create(PIX_CHARGES, pix_charge(2_500)));
    let late = to_code(&payer, 2_500, &expiring.string("/pix/copyPaste")).send().data(201);
    payee.settle(&expiring.string("/id"), "expired");
    payer.arm("decline");
    let declined = to_code(&payer, 2_500, &payable.string("/pix/copyPaste")).send().data(201);

    payer.advance(1);

    for transfer in [late, declined] {
        current(&payer, &transfer).has(json!({"status": "failed"}));
    }
    current(&payee, &payable).has(json!({"status": "pending"}));
    assert_eq!([payer.balance(), payee.balance()], [OPENING_BALANCE; 2]);
}

#[test]
fn a_code_is_paid_with_the_invisible_marks_that_a_copy_brings_along() {
    let app = TestApp::new();
    let charge = app.create(PIX_CHARGES, pix_charge(2_500));
    let copied = format!("\u{200b}{}\u{200b}", charge.string("/pix/copyPaste"));
    app.pay_code(&copied).send().expect(200).has(json!({"standing": "paid"}));
}
