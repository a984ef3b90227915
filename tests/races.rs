//! Requests that compete for the same money, over two gateways.

use crate::harness::body::*;
use crate::harness::*;

/// Two-sided races are run this many times, since either side may win.
const ROUNDS: usize = 8;

/// Every reply is a `success` or a 422. Gives the number of successes.
#[track_caller]
fn winners(replies: &[Reply], success: u16) -> usize {
    assert!(replies.iter().all(|reply| [success, 422].contains(&reply.status)), "{replies:#?}");
    replies.iter().filter(|reply| reply.status == success).count()
}

#[test]
fn refunds_never_exceed_their_payment() {
    let app = TestApp::new();
    let charge = app.create(CHARGES, charge_paid_by(card(1_000, APPROVED)));
    let intent = app.create(INTENTS, card_intent(1_000, &app.card_token(APPROVED)));
    for (path, success) in [
        (format!("/v1/transactions/{}/refund", charge.string("/transactions/0/uuid")), 200),
        (format!("{INTENTS}/{}/refund-requests", intent.string("/id")), 201),
    ] {
        let replies = all_at_once(vec![app.post(&path, json!({"amount": 150})); 20]);
        assert_eq!(winners(&replies, success), 6);
    }
    app.advance(1);
    assert_eq!(app.balance(), OPENING_BALANCE + 2 * (990 - 900));
}

#[test]
fn payouts_of_both_profiles_never_overdraw_their_one_balance() {
    let app = TestApp::with(json!({"balanceCents": 1_000}));
    let pair = [
        app.post(WITHDRAWALS, withdrawal(150, PIX_KEY)),
        app.post(TRANSFERS, transfer(150, PIX_KEY)),
    ];

    let replies = all_at_once((0..32).map(|i| pair[i / 2 % 2].key(&new_key())));

    assert_eq!(winners(&replies, 201), 6);
    assert_eq!(app.balance(), 100);
}

#[test]
fn money_coming_in_during_payouts_is_neither_lost_nor_counted_twice() {
    let app = TestApp::with(json!({"balanceCents": 0, "feeBps": 0}));
    let pair = [
        app.post(CHARGES, charge_paid_by(card(100, APPROVED))),
        app.post(WITHDRAWALS, withdrawal(100, PIX_KEY)),
    ];

    let replies = all_at_once((0..40).map(|i| pair[i / 2 % 2].key(&new_key())));

    let withdrawn = winners(&replies, 201) as i64 - 20;
    let left = 2_000 - 100 * withdrawn;
    assert_eq!(app.balance(), left);
    app.post(WITHDRAWALS, withdrawal(left + 1, PIX_KEY)).key(&new_key()).send().refused(422);
}

#[test]
fn payments_never_exceed_their_charge() {
    let app = TestApp::new();
    let path = format!("{CHARGES}/{}", app.create(CHARGES, charge(1_000)).string("/uuid"));
    let pay = app.post(&format!("{path}/pay"), json!([card(300, APPROVED)]));

    let replies = all_at_once((0..20).map(|_| pay.key(&new_key())));

    assert_eq!(winners(&replies, 200), 3);
    app.advance(0);
    app.get(&path).expect(200).has(json!({"status": "partially_paid", "paid_amount": 900}));
    assert_eq!(app.balance(), OPENING_BALANCE + 3 * 297);
}

#[test]
fn a_transaction_is_paid_once_under_many_keys() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::PayTransaction);
    let replies = all_at_once((0..20).map(|_| purchase.under(&new_key())));
    assert_eq!(winners(&replies, 204), 1);
    purchase.assert_made(1);
}

#[test]
fn a_3ds_session_pays_once() {
    let app = TestApp::new();
    let token = app.card_token(APPROVED);
    let session = app.create(SESSIONS, json!({"cardToken": token, "amount": 100})).string("/id");
    let pay = app.post(INTENTS, set(card_intent(100, &token), "/threeDsSessionId", session));
    assert_eq!(winners(&all_at_once((0..20).map(|_| pay.key(&new_key()))), 201), 1);
    assert_eq!(app.balance(), OPENING_BALANCE + 99);
}

/// Starts `a` and `b` together, with a different one first in each round.
fn duel(round: usize, a: Call, b: Call) -> (Reply, Reply) {
    let swapped = round % 2 == 1;
    let mut replies = all_at_once(if swapped { [b, a] } else { [a, b] });
    (replies.remove(usize::from(swapped)), replies.remove(0))
}

#[test]
fn a_pix_is_either_paid_or_expired() {
    let app = TestApp::with(json!({"feeBps": 0}));
    let mut paid = 0;
    for round in 0..ROUNDS {
        let charge = app.create(PIX_CHARGES, set(pix_charge(100), "/expiresIn", 60));
        let expire = app.post("/sandbox/v1/clock/advance", json!({"seconds": 60}));

        let (payment, expiry) = duel(round, app.pay_code(&charge.string("/pix/copyPaste")), expire);

        expiry.expect(200);
        let status = if payment.status == 200 { "approved" } else { "cancelled" };
        app.operations("pix_charge")[0].has(json!({"status": status}));
        paid += i64::from(payment.status == 200);
    }
    assert_eq!(app.events().len(), ROUNDS, "one ending each");
    assert_eq!(app.balance(), OPENING_BALANCE + 100 * paid);
}

#[test]
fn a_charge_is_either_paid_or_canceled() {
    let app = TestApp::with(json!({"feeBps": 0}));
    let mut paid = 0;
    for round in 0..2 * ROUNDS {
        let by_pix = round < ROUNDS;
        let body = if by_pix { charge_paid_by(payment("pix", 100)) } else { charge(100) };
        let charge = app.create(CHARGES, body);
        let path = format!("{CHARGES}/{}", charge.string("/uuid"));
        let pay = if by_pix {
            app.pay_code(&charge.string("/transactions/0/pix/copy_paste"))
        } else {
            app.post(&format!("{path}/pay"), json!([card(100, APPROVED)]))
        };

        let (payment, cancel) = duel(round, pay, app.call("POST", &format!("{path}/cancel")));

        let was_paid = payment.status == 200;
        assert!(payment.status < 500, "{payment:?}");
        cancel.expect(if was_paid { 422 } else { 200 });
        app.get(&path)
            .expect(200)
            .has(json!({"status": if was_paid { "paid" } else { "canceled" }}));
        paid += i64::from(was_paid);
    }
    assert_eq!(app.balance(), OPENING_BALANCE + 100 * paid);
}

#[test]
fn a_payment_held_while_its_charge_is_canceled_moves_nothing() {
    let app = TestApp::new();
    let purchase = Purchase::new(&app, Route::PayCharge);
    let hold = app.arm("hold");
    let payment = purchase.call.start();
    hold.wait(1);
    app.call("POST", &purchase.call.path.replace("/pay", "/cancel")).send().expect(200);

    hold.release();

    payment.reply().refused(422);
    purchase.assert_made(0);
}

#[test]
fn an_intent_is_either_paid_or_canceled() {
    let app = TestApp::with(json!({"feeBps": 0}));
    let mut paid = 0;
    for round in 0..ROUNDS {
        let intent = app.create(INTENTS, intent("Pix", 100));
        let cancel = app.call("POST", &format!("{INTENTS}/{}/cancel", intent.string("/id")));

        let (payment, cancel) = duel(round, app.pay_code(&intent.string("/pix/copyPaste")), cancel);

        assert!(
            matches!((payment.status, cancel.status), (200, 422) | (409, 200)),
            "{payment:?} {cancel:?}"
        );
        paid += i64::from(payment.status == 200);
    }
    assert_eq!(app.balance(), OPENING_BALANCE + 100 * paid);
}

#[test]
fn a_payout_either_settles_or_returns_its_funds() {
    let app = TestApp::new();
    let mut sent = 0;
    for round in 0..ROUNDS {
        let id = app.create(TRANSFERS, transfer(100, PIX_KEY)).string("/id");
        let settle = app.post("/sandbox/v1/clock/advance", json!({"seconds": 1}));

        let (failure, _) = duel(round, app.settlement(&id, "failed"), settle);

        assert!([200, 409].contains(&failure.status), "{failure:?}");
        sent += i64::from(failure.status == 409);
    }
    assert_eq!(app.balance(), OPENING_BALANCE - 100 * sent);
}
