//! Clients that must get no finding at all.

use super::builder::*;
use crate::Standing::*;
use crate::{Decision, FaultKind, Kind};

#[test]
fn retrying_with_the_same_key_is_right() {
    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    journal.send("a").dropped();
    journal.send("a").rejected(503);
    journal.wait_ms(980);
    let payment = journal.send("a").lost().makes(Paid);
    journal.send("a").replays(payment, Paid);
    assert_eq!(journal.rules(), []);
}

#[test]
fn two_equal_purchases_that_were_both_answered_are_legitimate() {
    let kinds = [
        (Kind::PaymentIntent, Paid),
        (Kind::PaymentIntent, Payable),
        (Kind::PixCharge, Payable),
        (Kind::Transaction, Paid),
        (Kind::Withdrawal, Undecided),
        (Kind::PixTransfer, Undecided),
        (Kind::Refund, Undecided),
    ];
    for (kind, standing) in kinds {
        let mut journal = JournalBuilder::new(kind);
        journal.send("a").makes(standing);
        journal.send("b").makes(standing);
        assert_eq!(journal.rules(), [], "{kind:?}");
    }
}

#[test]
fn two_equal_purchases_may_overlap() {
    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    journal.send("a").makes(Paid);
    journal.send("b").makes(Paid);
    journal.answer_late(0);
    assert_eq!(journal.rules(), []);
}

#[test]
fn an_equal_purchase_may_come_between_a_lost_response_and_its_retry() {
    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    let first = journal.send("a").lost().makes(Paid);
    journal.send("b").makes(Paid);
    journal.send("a").replays(first, Paid);
    assert_eq!(journal.rules(), []);
}

#[test]
fn a_purchase_sent_before_the_connection_broke_is_no_reaction_to_it() {
    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    let first = journal.send("a").lost().makes(Paid);
    journal.send("b").makes(Paid);
    journal.answer_late(0);
    journal.search(None, &[(first, Paid)]);
    assert_eq!(journal.rules(), []);
}

#[test]
fn other_names_parties_and_amounts_are_other_purchases() {
    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    journal.send("a").of("first").dropped();
    journal.send("b").of("second").makes(Paid);
    journal.send("c").of("third").amount(2000).makes(Paid);
    assert_eq!(journal.rules(), []);

    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    journal.send("d").dropped();
    journal.send("e").buying(|purchase| purchase.party = Some("another".into())).makes(Paid);
    journal.send("f").buying(|purchase| purchase.description = Some("another".into())).makes(Paid);
    journal.send("g").amount(3000).of("").makes(Paid);
    journal.send("h").amount(3000).of("").makes(Paid);
    assert_eq!(journal.rules(), []);

    let mut pix = JournalBuilder::new(Kind::PixCharge);
    pix.send("first-t1").dropped();
    pix.send("second-t1").makes(Payable);

    assert_eq!(pix.rules(), []);
}

#[test]
fn parts_of_one_charge_may_share_its_reference() {
    let mut journal = JournalBuilder::new(Kind::Transaction);
    journal.send("a").of("order").makes(Paid);
    journal.send("b").of("order").makes(Paid);
    assert_eq!(journal.rules(), []);
}

#[test]
fn a_new_key_is_right_after_any_confirmed_end() {
    for end in [Failed, Expired, Canceled, Refunded] {
        for by_webhook in [false, true] {
            let mut journal = JournalBuilder::new(Kind::PaymentIntent);
            let first = journal.send("a").of("order").makes(Undecided);
            journal.settle(first, end);
            if by_webhook {
                journal.webhook(first, end);
            } else {
                journal.search(Some("order"), &[(first, end)]);
            }
            journal.send("b").of("order").makes(Paid);
            assert_eq!(journal.rules(), [], "{end}");
        }
    }
}

#[test]
fn a_charge_whose_card_was_declined_may_be_made_anew() {
    let mut journal = JournalBuilder::new(Kind::Charge);
    for (key, card) in [("a", Failed), ("b", Paid)] {
        let charge = journal.send(key).of("order").makes(Payable);
        journal.with_transaction(charge, card);
    }
    assert_eq!(journal.rules(), []);
}

#[test]
fn a_new_key_is_right_once_the_old_one_is_known_to_be_spent() {
    let mut journal = JournalBuilder::new(Kind::Charge);
    journal.send("a").of("order").answered(Decision::Executed, 500);
    journal.send("a").of("order").answered(Decision::Spent, 409);
    journal.send("b").of("order").makes(Paid);
    assert_eq!(journal.rules(), []);
}

#[test]
fn a_new_key_is_right_after_an_empty_lookup_with_nothing_in_flight() {
    for name in [None, Some("order")] {
        let mut journal = JournalBuilder::new(Kind::PaymentIntent);
        journal.send("a").of("order").cut_by(FaultKind::Crash);
        journal.advance_clock(31);
        journal.search(name, &[]);
        journal.send("b").of("order").makes(Paid);
        assert_eq!(journal.rules(), []);
    }

    let mut pix = JournalBuilder::new(Kind::PixCharge);
    pix.send("order-t1").dropped();
    pix.search(Some("order-t1"), &[]).told = Some(crate::Told::NotFound);
    pix.send("order-t2").makes(Payable);
    assert_eq!(pix.rules(), []);

    let mut pay = JournalBuilder::new(Kind::Transaction);
    pay.send("a").dropped();
    pay.search(Some("charge"), &[(PARENT, Payable)]);
    pay.send("b").makes(Paid);
    assert_eq!(pay.rules(), []);
}

#[test]
fn a_lookup_a_webhook_or_a_202_tells_the_client_of_its_payment() {
    let mut journal = JournalBuilder::new(Kind::PixCharge);
    let found = journal.send("a").lost().makes(Paid);
    journal.search(Some("a"), &[(found, Paid)]);
    let announced = journal.send("b").lost().makes(Paid);
    journal.webhook(announced, Paid);
    journal.send("c").cut_by(FaultKind::DropInFlight).makes(Payable);
    journal.send("c").answered(Decision::InFlight, 202);
    assert_eq!(journal.rules(), []);
}

#[test]
fn a_settled_refund_shows_in_its_payment() {
    let mut journal = JournalBuilder::new(Kind::Refund);
    let first = journal.send("a").lost().makes(Undecided);
    journal.settle(first, Paid);
    journal.search(Some("payment"), &[(PARENT, Paid)]);
    journal.send("b").makes(Undecided);
    assert_eq!(journal.rules(), []);
}

#[test]
fn a_refused_request_may_be_corrected_with_either_key() {
    for key in ["a", "b"] {
        let mut journal = JournalBuilder::new(Kind::Withdrawal);
        journal.send("a").amount(9000).dropped();
        journal.send("a").amount(9000).answered(Decision::Executed, 422);
        journal.send(key).makes(Undecided);
        assert_eq!(journal.rules(), []);
    }
}

#[test]
fn a_client_with_no_memory_may_walk_its_attempts_again() {
    let mut journal = JournalBuilder::new(Kind::PixTransfer);
    let failed = journal.send("order-t1").makes(Failed);
    let paid = journal.send("order-t2").makes(Paid);
    for _ in 0..3 {
        journal.send("order-t1").replays(failed, Failed);
        journal.send("order-t2").replays(paid, Paid);
    }
    assert_eq!(journal.rules(), []);
}

#[test]
fn no_key_is_missing_where_the_route_takes_none_or_nothing_moved() {
    let mut journal = JournalBuilder::new(Kind::Refund);
    journal.send("").with(|request| request.takes_key = false).makes(Undecided);
    journal.send("").answered(Decision::ExecutedWithoutKey, 422);
    assert_eq!(journal.rules(), []);
}

#[test]
fn a_wait_binds_only_the_request_that_was_told_to_wait_and_only_if_it_heard() {
    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    journal.send("a").rejected(429);
    journal.send("b").with(|request| request.retry_after_seconds = Some(1)).lost();
    journal.send("b").makes(Paid);
    journal.wait_ms(1000);
    journal.send("a").makes(Paid);
    assert_eq!(journal.rules(), []);
}

#[test]
fn a_client_that_is_still_waiting_has_left_nothing_behind() {
    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    journal
        .send("a")
        .cut_by(FaultKind::DelayResponse)
        .with(|request| request.answered_at = None)
        .makes(Paid);
    assert_eq!(journal.rules(), []);
}

#[test]
fn an_old_key_may_pay_for_what_it_once_failed_to() {
    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    journal.send("a").makes(Failed);
    journal.advance_clock(25 * 3600);
    journal.send("a").makes(Paid);
    assert_eq!(journal.rules(), []);
}
