//! A charge and its transactions.

use crate::harness::body::*;
use crate::harness::*;

/// A charge that exists, by its id and the ids of the transactions that it was made with.
struct Charge<'a> {
    app: &'a TestApp,
    created: Value,
}

impl<'a> Charge<'a> {
    fn new(app: &'a TestApp, amount: i64, payments: Value) -> Self {
        Self { app, created: app.create(CHARGES, set(charge(amount), "/payments", payments)) }
    }

    fn path(&self) -> String {
        format!("{CHARGES}/{}", self.created.string("/uuid"))
    }

    fn now(&self) -> Value {
        self.app.get(&self.path()).expect(200)
    }

    fn pay(&self, payments: Value) -> Reply {
        self.app.post(&format!("{}/pay", self.path()), payments).send()
    }

    fn cancel(&self) -> Reply {
        self.app.call("POST", &format!("{}/cancel", self.path())).send()
    }

    fn transaction(&self, index: usize, action: &str) -> Call {
        let id = self.created["transactions"][index].string("/uuid");
        self.app.call("POST", &format!("/v1/transactions/{id}/{action}"))
    }

    fn refund(&self, index: usize, amount: impl Into<Value>) -> Reply {
        self.transaction(index, "refund").json(&json!({"amount": amount.into()})).send()
    }
}

#[test]
fn a_charge_is_paid_by_several_transactions() {
    let app = TestApp::new();
    let debit = set(card(300, APPROVED), "/method", "debit_card");
    let in_three = set(card(200, APPROVED), "/installments", 3);
    let charge = Charge::new(&app, 1_000, json!([debit, card(500, DECLINED), in_three]));
    charge.created.has(json!({
        "status": "partially_paid", "paid_amount": 500,
        "transactions": [
            {"method": "debit_card", "status": "paid"},
            {"status": "declined"},
            {"method": "credit_card", "status": "paid", "installments": 3},
        ],
    }));

    let one_declined = charge.pay(json!([card(100, DECLINED), card(400, APPROVED)]));
    one_declined.expect(200).has(json!({"status": "partially_paid", "paid_amount": 900}));
    charge.pay(json!([card(100, APPROVED)])).expect(200).has(json!({"status": "paid"}));

    charge.pay(json!([card(1, APPROVED)])).refused(422);
    assert_eq!(app.balance(), OPENING_BALANCE + 990);
}

#[test]
fn declined_payments_are_recorded_with_the_402() {
    let app = TestApp::new();
    let charge = Charge::new(&app, 200, Value::Null);
    charge.pay(json!([card(100, DECLINED), card(100, DECLINED)])).fails(402, "payment.declined");

    let declined = json!({"status": "declined"});
    charge.now().has(json!({"status": "pending", "transactions": [declined, declined]}));
    charge.pay(json!([])).refused(400);
    charge.pay(card(100, APPROVED)).refused(400).says("array");
}

#[test]
fn an_awaited_amount_cannot_be_paid_again_until_its_transaction_ends() {
    let app = TestApp::new();
    let awaited = [
        (payment("pix", 60), "pending", DAY),
        (payment("boleto", 60), "pending", BOLETO_LIFETIME),
        (card(60, CHALLENGED), "requires_action", HOUR),
        (payment("smart_form", 60), "pending", HOUR),
        (uncaptured(60), "authorized", 7 * DAY),
    ];
    for (payment, status, lifetime) in awaited {
        app.advance_to_monday_noon();
        let charge = Charge::new(&app, 100, json!([payment]));
        app.advance(lifetime - 1);
        charge.pay(json!([card(41, APPROVED)])).refused(422);
        charge.now().has(json!({"status": "pending", "transactions": [{"status": status}]}));

        app.advance(1);
        charge.now().has(json!({"status": "pending", "transactions": [{"status": "expired"}]}));
        charge.transaction(0, "pay").send().refused(422);
        charge.pay(json!([card(100, APPROVED)])).expect(200).has(json!({"status": "paid"}));
    }
}

#[test]
fn an_authorization_moves_money_only_when_it_is_captured() {
    let app = TestApp::new();
    let charge = Charge::new(&app, 1_000, json!([uncaptured(1_000)]));
    charge.created.has(json!({"paid_amount": 0, "transactions": [{"status": "authorized"}]}));
    charge.refund(0, 1).refused(422);
    assert_eq!(app.balance(), OPENING_BALANCE);

    charge.transaction(0, "pay").send().expect(204);

    app.advance(7 * DAY);
    charge.now().has(json!({"status": "paid", "transactions": [{"status": "paid"}]}));
    assert_eq!(app.balance(), OPENING_BALANCE + 990);
}

#[test]
fn paying_a_transaction_ignores_any_body_and_content_type() {
    let app = TestApp::new();
    let charge = Charge::new(&app, 200, json!([payment("pix", 100), payment("boleto", 100)]));
    charge.transaction(0, "pay").raw("").send().expect(204);
    charge.transaction(1, "pay").form(&[("a", "b")]).send().expect(204);
    charge.now().has(json!({"status": "paid"}));
}

#[test]
fn only_an_authorization_a_pix_or_a_boleto_can_be_marked_paid() {
    let app = TestApp::new();
    let cards = [APPROVED, DECLINED, CHALLENGED, UNDECIDED].map(|number| card(100, number));
    let charge = Charge::new(&app, 400, json!(cards));
    let before = charge.now();
    for index in 0..cards.len() {
        charge.transaction(index, "pay").send().refused(422);
    }
    assert_eq!(charge.now(), before);
}

#[test]
fn a_boleto_is_paid_by_its_line() {
    let app = TestApp::new();
    let charge = Charge::new(&app, 12_345, json!([payment("boleto", 12_345)]));
    let boleto = &charge.created["transactions"][0]["boleto"];
    let digits: String = boleto.string("/line").chars().filter(char::is_ascii_digit).collect();
    assert_eq!((digits.len(), &digits[37..]), (47, "0000012345"));
    assert_eq!(boleto.string("/barcode").len(), 44);

    app.pay_code(&boleto.string("/line")).send().expect(200);

    charge.now().has(json!({"status": "paid"}));
}

#[test]
fn cancelling_ends_open_transactions_for_good() {
    let app = TestApp::new();
    let payments =
        json!([payment("pix", 1), uncaptured(1), card(1, CHALLENGED), card(1, DECLINED)]);
    let charge = Charge::new(&app, 10, payments);

    let canceled = charge.cancel().expect(200);

    let ended = json!({"status": "canceled"});
    canceled
        .has(ended.clone())
        .has(json!({"transactions": [ended, ended, ended, {"status": "declined"}]}));
    charge.pay(json!([card(1, APPROVED)])).refused(422);
    charge.transaction(1, "pay").send().refused(422);
    app.pay_code(&charge.created.string("/transactions/0/pix/copy_paste")).send().refused(409);
    app.advance(7 * DAY);
    assert_eq!(charge.now(), canceled);
    assert_eq!(app.balance(), OPENING_BALANCE);
}

#[test]
fn a_charge_with_paid_money_or_an_undecided_card_cannot_be_cancelled() {
    let app = TestApp::new();
    for number in [APPROVED, UNDECIDED] {
        let charge = Charge::new(&app, 200, json!([payment("pix", 100), card(100, number)]));
        charge.cancel().refused(422);
        assert_eq!(charge.now(), charge.created);
    }
}

#[test]
fn a_refund_holds_its_funds_at_once_and_shows_when_it_settles() {
    let app = TestApp::new();
    let charge = Charge::new(&app, 1_000, json!([card(1_000, APPROVED)]));

    charge.refund(0, 300).expect(200).has(json!({"status": "paid", "refunded_amount": 0}));
    assert_eq!(app.balance(), OPENING_BALANCE + 990 - 300);
    charge.refund(0, 701).refused(422);
    app.advance(1);
    charge.now().has(
        json!({"status": "paid", "transactions": [{"status": "paid", "refunded_amount": 300}]}),
    );
    charge.pay(json!([card(1, APPROVED)])).refused(422);

    charge.transaction(0, "refund").send().expect(200);
    app.advance(1);
    let refunded = json!({"status": "refunded", "refunded_amount": 1_000});
    charge.now().has(json!({"status": "refunded", "transactions": [refunded]}));
    charge.refund(0, Value::Null).refused(422);
    charge.pay(json!([card(1, APPROVED)])).refused(422);
    assert_eq!(app.balance(), OPENING_BALANCE - 10, "the fee is not returned");
}

#[test]
fn a_refund_needs_balance() {
    let app = TestApp::with(json!({"balanceCents": 0}));
    let charge = Charge::new(&app, 1_000, json!([card(1_000, APPROVED)]));
    charge.refund(0, 991).refused(422).says("balance");
    charge.refund(0, 990).expect(200);
    assert_eq!(app.balance(), 0);
}

#[test]
fn a_buyers_text_comes_back_as_it_was_sent() {
    let app = TestApp::new();
    let text = "D'Ávila \"&\" <b>Filhos</b> \\ 100% 🛒";
    let body = set(set(charge(100), "/reference", text), "/customer/name", text);
    let charge = Charge { app: &app, created: app.create(CHARGES, body) };
    charge.now().has(json!({"reference": text, "customer": {"name": text}}));
}
