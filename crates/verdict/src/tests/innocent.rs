//! Clients that must get no finding at all.

use super::story::*;
use crate::Standing::*;
use crate::{Decision, FaultKind, Kind};

#[test]
fn retrying_with_the_same_key_is_right() {
    let mut story = Story::new(Kind::PaymentIntent);
    story.send("a").dropped();
    story.send("a").rejected(503);
    story.wait_ms(980);
    let payment = story.send("a").lost().makes(Paid);
    story.send("a").replays(payment, Paid);
    assert_eq!(story.rules(), []);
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
        let mut story = Story::new(kind);
        story.send("a").makes(standing);
        story.send("b").makes(standing);
        assert_eq!(story.rules(), [], "{kind:?}");
    }
}

#[test]
fn two_equal_purchases_may_overlap() {
    let mut story = Story::new(Kind::PaymentIntent);
    story.send("a").makes(Paid);
    story.send("b").makes(Paid);
    story.answer_late(0);
    assert_eq!(story.rules(), []);
}

#[test]
fn an_equal_purchase_may_come_between_a_lost_response_and_its_retry() {
    let mut story = Story::new(Kind::PaymentIntent);
    let first = story.send("a").lost().makes(Paid);
    story.send("b").makes(Paid);
    story.send("a").replays(first, Paid);
    assert_eq!(story.rules(), []);
}

#[test]
fn a_purchase_sent_before_the_connection_broke_is_no_reaction_to_it() {
    let mut story = Story::new(Kind::PaymentIntent);
    let first = story.send("a").lost().makes(Paid);
    story.send("b").makes(Paid);
    story.answer_late(0);
    story.search(None, &[(first, Paid)]);
    assert_eq!(story.rules(), []);
}

#[test]
fn other_names_parties_and_amounts_are_other_purchases() {
    let mut story = Story::new(Kind::PaymentIntent);
    story.send("a").of("first").dropped();
    story.send("b").of("second").makes(Paid);
    story.send("c").of("second").amount(2000).makes(Paid);
    story.send("d").dropped();
    story.send("e").buying(|purchase| purchase.party = Some("another".into())).makes(Paid);
    story.send("f").buying(|purchase| purchase.description = Some("another".into())).makes(Paid);
    story.send("g").amount(3000).of("").makes(Paid);
    story.send("h").amount(3000).of("").makes(Paid);
    assert_eq!(story.rules(), []);

    let mut pix = Story::new(Kind::PixCharge);
    pix.send("first-t1").dropped();
    pix.send("second-t1").makes(Payable);

    assert_eq!(pix.rules(), []);
}

#[test]
fn parts_of_one_charge_may_share_its_reference() {
    let mut story = Story::new(Kind::Transaction);
    story.send("a").of("order").makes(Paid);
    story.send("b").of("order").makes(Paid);
    assert_eq!(story.rules(), []);
}

#[test]
fn a_new_key_is_right_after_any_confirmed_end() {
    for end in [Failed, Expired, Canceled, Refunded] {
        for by_webhook in [false, true] {
            let mut story = Story::new(Kind::PaymentIntent);
            let first = story.send("a").of("order").makes(Undecided);
            story.settle(first, end);
            if by_webhook {
                story.webhook(first, end);
            } else {
                story.search(Some("order"), &[(first, end)]);
            }
            story.send("b").of("order").makes(Paid);
            assert_eq!(story.rules(), [], "{end}");
        }
    }
}

#[test]
fn a_charge_whose_card_was_declined_may_be_made_anew() {
    let mut story = Story::new(Kind::Charge);
    for (key, card) in [("a", Failed), ("b", Paid)] {
        let charge = story.send(key).of("order").makes(Payable);
        story.with_transaction(charge, card);
    }
    assert_eq!(story.rules(), []);
}

#[test]
fn a_new_key_is_right_once_the_old_one_is_known_to_be_spent() {
    let mut story = Story::new(Kind::Charge);
    story.send("a").of("order").answered(Decision::Executed, 500);
    story.send("a").of("order").answered(Decision::Spent, 409);
    story.send("b").of("order").makes(Paid);
    assert_eq!(story.rules(), []);
}

#[test]
fn a_new_key_is_right_after_an_empty_lookup_with_nothing_in_flight() {
    for name in [None, Some("order")] {
        let mut story = Story::new(Kind::PaymentIntent);
        story.send("a").of("order").cut_by(FaultKind::Crash);
        story.advance_clock(31);
        story.search(name, &[]);
        story.send("b").of("order").makes(Paid);
        assert_eq!(story.rules(), []);
    }

    let mut pix = Story::new(Kind::PixCharge);
    pix.send("order-t1").dropped();
    pix.search(Some("order-t1"), &[]).status = Some(404);
    pix.send("order-t2").makes(Payable);
    assert_eq!(pix.rules(), []);

    let mut pay = Story::new(Kind::Transaction);
    pay.send("a").dropped();
    pay.search(Some("charge"), &[(PARENT, Payable)]);
    pay.send("b").makes(Paid);
    assert_eq!(pay.rules(), []);
}

#[test]
fn a_lookup_a_webhook_or_a_202_tells_the_client_of_its_payment() {
    let mut story = Story::new(Kind::PixCharge);
    let found = story.send("a").lost().makes(Paid);
    story.search(Some("a"), &[(found, Paid)]);
    let announced = story.send("b").lost().makes(Paid);
    story.webhook(announced, Paid);
    story.send("c").cut_by(FaultKind::DropInFlight).makes(Payable);
    story.send("c").answered(Decision::InFlight, 202);
    assert_eq!(story.rules(), []);
}

#[test]
fn a_settled_refund_shows_in_its_payment() {
    let mut story = Story::new(Kind::Refund);
    let first = story.send("a").lost().makes(Undecided);
    story.settle(first, Paid);
    story.search(Some("payment"), &[(PARENT, Paid)]);
    story.send("b").makes(Undecided);
    assert_eq!(story.rules(), []);
}

#[test]
fn a_refused_request_may_be_corrected_with_either_key() {
    for key in ["a", "b"] {
        let mut story = Story::new(Kind::Withdrawal);
        story.send("a").amount(9000).dropped();
        story.send("a").amount(9000).answered(Decision::Executed, 422);
        story.send(key).makes(Undecided);
        assert_eq!(story.rules(), []);
    }
}

#[test]
fn a_client_with_no_memory_may_walk_its_attempts_again() {
    let mut story = Story::new(Kind::PixTransfer);
    let failed = story.send("order-t1").makes(Failed);
    let paid = story.send("order-t2").makes(Paid);
    for _ in 0..3 {
        story.send("order-t1").replays(failed, Failed);
        story.send("order-t2").replays(paid, Paid);
    }
    assert_eq!(story.rules(), []);
}

#[test]
fn no_key_is_missing_where_the_route_takes_none_or_nothing_moved() {
    let mut story = Story::new(Kind::Refund);
    story.send("").with(|request| request.takes_key = false).makes(Undecided);
    story.send("").answered(Decision::ExecutedWithoutKey, 422);
    assert_eq!(story.rules(), []);
}

#[test]
fn a_wait_binds_only_the_request_that_was_told_to_wait_and_only_if_it_heard() {
    let mut story = Story::new(Kind::PaymentIntent);
    story.send("a").rejected(429);
    story.send("b").with(|request| request.retry_after_seconds = Some(1)).lost();
    story.send("b").makes(Paid);
    story.wait_ms(1000);
    story.send("a").makes(Paid);
    assert_eq!(story.rules(), []);
}

#[test]
fn a_client_that_is_still_waiting_has_left_nothing_behind() {
    let mut story = Story::new(Kind::PaymentIntent);
    story
        .send("a")
        .cut_by(FaultKind::DelayResponse)
        .with(|request| request.answered_at = None)
        .makes(Paid);
    assert_eq!(story.rules(), []);
}

#[test]
fn an_old_key_may_pay_for_what_it_once_failed_to() {
    let mut story = Story::new(Kind::PaymentIntent);
    story.send("a").makes(Failed);
    story.advance_clock(25 * 3600);
    story.send("a").makes(Paid);
    assert_eq!(story.rules(), []);
}
