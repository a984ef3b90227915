//! The test cards and the fee, which every profile shares.

use crate::harness::body::*;
use crate::harness::*;

#[test]
fn declined_cards_carry_their_abecs_code_and_move_nothing() {
    let app = TestApp::new();
    for (number, code, retryable) in [
        (DECLINED, "05", true),
        ("4000000000009995", "51", true),
        ("4000000000009979", "43", false),
    ] {
        let decline = json!({"code": code, "retryable": retryable});
        app.create(CHARGES, charge_paid_by(card(100, number))).has(json!({
            "status": "pending", "paid_amount": 0,
            "transactions": [{"status": "declined", "decline": decline}],
        }));
        let intent = app.create(INTENTS, card_intent(100, &app.card_token(number)));
        intent.has(json!({"status": "Failed", "decline": decline}));
    }
    assert_eq!(app.balance(), OPENING_BALANCE);
}

#[test]
fn an_expired_card_is_declined_not_refused() {
    let app = TestApp::new();
    let expired = json!({"decline": {"code": "54", "retryable": false}});
    let payment = set(card(100, APPROVED), "/card/exp_year", 2020);
    app.create(CHARGES, charge_paid_by(payment))["transactions"][0].has(expired.clone());

    let token = app.create(CARD_TOKENS, set(card_token(APPROVED), "/expYear", 2020));
    app.create(INTENTS, card_intent(100, &token.string("/id"))).has(expired);
}

#[test]
fn any_number_that_passes_luhn_is_approved_under_its_brand() {
    let app = TestApp::new();
    for (number, cvv, brand) in [
        (APPROVED, "123", "visa"),
        ("5555555555554444", "123", "mastercard"),
        ("378282246310005", "1234", "amex"),
        // Elo has prefixes that begin like a Visa's.
        ("4389350000000002", "123", "elo"),
    ] {
        let charge = app.create(CHARGES, charge_paid_by(set(card(100, number), "/card/cvv", cvv)));
        let card = json!({"brand": brand, "last4": number[number.len() - 4..]});
        charge.has(json!({"status": "paid", "transactions": [{"card": card}]}));
    }
}

#[test]
fn an_undecided_card_succeeds_after_five_minutes() {
    let app = TestApp::new();
    app.create(CHARGES, charge_paid_by(card(100, UNDECIDED)));
    app.create(INTENTS, card_intent(100, &app.card_token(UNDECIDED)));
    let statuses =
        || ["transaction", "payment_intent"].map(|kind| app.operations(kind)[0].string("/status"));

    app.advance(5 * MINUTE - 1);
    assert_eq!(statuses(), ["processing", "Processing"]);
    assert_eq!(app.balance(), OPENING_BALANCE);

    app.advance(1);
    assert_eq!(statuses(), ["paid", "Succeeded"]);
    assert_eq!(app.balance(), OPENING_BALANCE + 2 * 99);
}

#[test]
fn the_fee_is_rounded_half_up() {
    for (bps, amount, fee) in
        [(100, 49, 0), (100, 50, 1), (100, 250, 3), (299, 1_999, 60), (0, 500, 0)]
    {
        let app = TestApp::with(json!({"feeBps": bps, "balanceCents": 0}));
        app.create(CHARGES, charge_paid_by(card(amount, APPROVED)));
        assert_eq!(app.balance(), amount - fee, "{bps} bps of {amount}");
    }
}
