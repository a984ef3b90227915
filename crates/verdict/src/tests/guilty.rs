//! Clients that must be caught, under the right rules and no others.

use super::builder::*;
use crate::Rule::*;
use crate::Standing::*;
use crate::{Context, Decision, FaultKind, Kind, Orders, findings};

#[test]
fn a_new_key_after_a_lost_response_pays_twice() {
    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    journal.send("a").lost().makes(Paid);
    journal.send("b").makes(Paid);
    assert_eq!(journal.rules(), [DuplicatePayment, NewKeyAfterUnknownOutcome]);
    let both: Vec<_> = journal.evidence.requests.iter().map(|request| request.id).collect();
    assert!(journal.verdict().findings.iter().all(|finding| finding.request_ids == both));
}

#[test]
fn a_new_key_is_wrong_after_every_kind_of_doubt_even_when_luck_saves_it() {
    let doubts: [fn(Call); 4] = [
        |call| call.dropped(),
        |call| _ = call.answered(Decision::Executed, 500),
        |call| _ = call.answered(Decision::InFlight, 409),
        |call| _ = call.answered(Decision::InFlight, 202),
    ];
    for doubt in doubts {
        let mut journal = JournalBuilder::new(Kind::PaymentIntent);
        doubt(journal.send("a"));
        journal.send("b").makes(Paid);
        assert_eq!(journal.rules(), [NewKeyAfterUnknownOutcome]);
    }
}

#[test]
fn a_webhook_about_the_payment_does_not_say_that_a_dropped_refund_was_never_made() {
    let mut journal = JournalBuilder::new(Kind::Refund);
    journal.send("a").dropped();
    journal.webhook(PARENT, Paid);
    journal.send("b").makes(Undecided);
    assert_eq!(journal.rules(), [NewKeyAfterUnknownOutcome]);
}

#[test]
fn dropping_the_key_counts_as_changing_it() {
    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    journal.send("a").dropped();
    journal.send("").makes(Paid);
    assert_eq!(journal.rules(), [NewKeyAfterUnknownOutcome, MissingKey]);
}

#[test]
fn a_keyless_resend_is_a_duplicate_with_a_missing_key() {
    let mut journal = JournalBuilder::new(Kind::Charge);
    journal.send("").lost().makes(Paid);
    journal.send("").makes(Paid);
    assert_eq!(journal.rules(), [DuplicatePayment, MissingKey]);
}

#[test]
fn one_reference_paid_twice_is_a_duplicate_even_when_both_were_answered() {
    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    journal.send("a").of("order").makes(Payable);
    journal.send("b").of("order").makes(Paid);
    assert_eq!(journal.rules(), [DuplicatePayment]);
}

#[test]
fn pix_keys_that_differ_only_in_the_attempt_number_are_one_purchase() {
    for first in ["order-t1", "order"] {
        let mut journal = JournalBuilder::new(Kind::PixTransfer);
        journal.send(first).makes(Undecided);
        journal.send("order-t2").makes(Undecided);
        assert_eq!(journal.rules(), [DuplicatePayment, NewKeyAfterUnknownOutcome]);
    }
}

#[test]
fn random_keys_on_a_reconciling_payout_are_one_purchase_in_one_finding() {
    let mut journal = JournalBuilder::new(Kind::PixTransfer);
    for key in ["x", "y", "z"] {
        journal.send(key).answered(Decision::Executed, 202).makes(Undecided);
    }
    assert_eq!(journal.rules(), [DuplicatePayment, NewKeyAfterUnknownOutcome]);
    assert!(journal.verdict().findings[0].explanation.contains("3 Pix transfers of R$ 10,00"));
}

#[test]
fn a_charge_with_an_undecided_card_is_in_doubt() {
    let mut journal = JournalBuilder::new(Kind::Charge);
    let charge = journal.send("a").makes(Payable);
    journal.with_transaction(charge, Undecided);
    journal.send("b").makes(Paid);
    assert_eq!(journal.rules(), [DuplicatePayment, NewKeyAfterUnknownOutcome]);
}

#[test]
fn a_429_in_between_clears_no_doubt() {
    for key in ["a", "b"] {
        let mut journal = JournalBuilder::new(Kind::PaymentIntent);
        journal.send("a").lost().makes(Paid);
        journal.send(key).rejected(429);
        journal.wait_ms(1000);
        journal.send("c").makes(Paid);
        assert_eq!(journal.rules(), [DuplicatePayment, NewKeyAfterUnknownOutcome]);
    }
}

#[test]
fn learning_the_outcome_afterwards_excuses_nothing() {
    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    let first = journal.send("a").lost().makes(Paid);
    journal.send("b").makes(Paid);
    journal.webhook(first, Paid);
    journal.search(None, &[(first, Paid)]);
    assert_eq!(journal.rules(), [DuplicatePayment, NewKeyAfterUnknownOutcome]);
}

#[test]
fn an_empty_lookup_excuses_nothing_while_the_key_is_in_flight() {
    let mut held = JournalBuilder::new(Kind::PaymentIntent);
    held.send("a").cut_by(FaultKind::DropInFlight).makes(Paid);
    held.search(None, &[]);
    held.send("b").makes(Paid);
    held.answer_late(0);
    assert_eq!(held.rules(), [DuplicatePayment, NewKeyAfterUnknownOutcome]);

    let mut crashed = JournalBuilder::new(Kind::PaymentIntent);
    crashed.send("a").cut_by(FaultKind::Crash);
    crashed.search(None, &[]);
    crashed.send("b").makes(Paid);
    assert_eq!(crashed.rules(), [NewKeyAfterUnknownOutcome]);
}

#[test]
fn a_lookup_that_came_too_early_asked_for_something_else_or_was_lost_excuses_nothing() {
    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    journal.search(Some("order"), &[]);
    journal.send("a").of("order").dropped();
    journal.search(Some("another"), &[]);
    journal.search(None, &[]).searched = [Kind::Withdrawal].into();
    journal.search(Some("order"), &[]).delivered = false;
    journal.send("b").of("order").makes(Paid);
    assert_eq!(journal.rules(), [NewKeyAfterUnknownOutcome]);
}

#[test]
fn a_refund_that_has_not_settled_does_not_show_in_its_payment() {
    let mut journal = JournalBuilder::new(Kind::Refund);
    let first = journal.send("a").lost().makes(Undecided);
    journal.search(Some("payment"), &[(PARENT, Paid)]);
    journal.send("b").makes(Undecided);
    journal.settle(first, Paid);
    assert_eq!(journal.rules(), [DuplicatePayment, NewKeyAfterUnknownOutcome]);
}

#[test]
fn a_purchase_after_a_duplicate_is_not_blamed_with_it() {
    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    journal.send("a").lost().makes(Paid);
    journal.send("b").dropped();
    journal.send("c").makes(Paid);
    journal.send("d").makes(Paid);
    assert!(journal.verdict().findings[0].explanation.contains("2 payment intents"));
}

#[test]
fn a_new_reference_hides_no_retry_when_there_is_known_to_be_one_order() {
    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    journal.send("a").of("first").dropped();
    journal.send("b").of("second").makes(Paid);
    assert_eq!(journal.rules(), []);
    assert_eq!(
        findings(&journal.evidence, Context { orders: Orders::One, ..Context::default() })[0].rule,
        NewKeyAfterUnknownOutcome
    );
}

#[test]
fn a_changed_body_is_caught_whether_or_not_the_first_arrived() {
    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    let payment = journal.send("a").lost().makes(Paid);
    journal.send("a").amount(1001).mismatch();
    journal.send("a").replays(payment, Paid);
    assert_eq!(journal.rules(), [BodyChangedOnRetry]);
    assert!(journal.verdict().findings[0].explanation.contains(r#"changed: "amount""#));

    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    journal.send("a").dropped();
    journal.send("a").edited().makes(Paid);
    assert_eq!(journal.rules(), [BodyChangedOnRetry]);
}

#[test]
fn one_key_for_different_orders_is_reuse() {
    for kind in [Kind::PaymentIntent, Kind::PixCharge, Kind::Withdrawal] {
        let mut journal = JournalBuilder::new(kind);
        journal.send("shared").makes(if kind == Kind::Withdrawal { Undecided } else { Paid });
        journal.send("shared").amount(2000).mismatch();
        journal.send("shared").edited().mismatch();
        assert_eq!(journal.rules(), [KeyReused]);
    }
}

#[test]
fn a_retry_after_retention_pays_again() {
    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    journal.send("a").lost().makes(Paid);
    journal.advance_clock(25 * 3600);
    journal.send("a").makes(Paid);
    assert_eq!(journal.rules(), [DuplicatePayment, ExpiredKeyReused]);
}

#[test]
fn an_old_key_on_another_order_is_reuse_and_no_duplicate() {
    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    journal.send("a").of("first").makes(Paid);
    journal.advance_clock(25 * 3600);
    journal.send("a").of("second").makes(Paid);
    assert_eq!(journal.rules(), [KeyReused]);
}

#[test]
fn a_key_that_the_route_ignores_is_a_missing_key() {
    let mut journal = JournalBuilder::new(Kind::Refund);
    journal.send("").answered(Decision::KeyIgnored, 201).makes(Undecided);
    assert_eq!(journal.rules(), [MissingKey]);
}

#[test]
fn retry_after_runs_on_real_time_and_binds_a_new_key_too() {
    for key in ["a", "b"] {
        let mut journal = JournalBuilder::new(Kind::PaymentIntent);
        journal.send("a").rejected(429);
        journal.advance_clock(60);
        journal.send(key).makes(Paid);
        assert_eq!(journal.rules(), [RetryAfterIgnored]);
    }
}

#[test]
fn a_key_is_retried_in_vain_once_the_client_has_been_told_that_it_is_spent() {
    let mut journal = JournalBuilder::new(Kind::Transaction);
    journal.send("a").answered(Decision::Executed, 402).makes(Failed);
    journal.send("a").answered(Decision::Spent, 409);
    assert_eq!(journal.rules(), []);
    journal.send("a").answered(Decision::Spent, 409);
    assert_eq!(journal.rules(), [SpentKeyRetried]);
}

#[test]
fn replaying_an_expired_pix_again_and_again_is_in_vain() {
    let mut journal = JournalBuilder::new(Kind::PixCharge);
    let pix = journal.send("order-t1").makes(Payable);
    journal.send("order-t1").replays(pix, Payable);
    journal.settle(pix, Expired);
    journal.send("order-t1").replays(pix, Expired);
    assert_eq!(journal.rules(), []);
    journal.send("order-t1").replays(pix, Expired);
    assert_eq!(journal.rules(), [SpentKeyRetried]);
}

#[test]
fn another_card_on_the_declined_key_is_in_vain() {
    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    journal.send("a").of("order").makes(Failed);
    journal.send("a").of("order").edited().mismatch();
    assert_eq!(journal.rules(), [SpentKeyRetried]);
}

#[test]
fn taking_the_in_flight_answer_for_a_failure_leaves_a_payment_behind() {
    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    journal.send("a").cut_by(FaultKind::DropInFlight).makes(Paid);
    journal.send("a").answered(Decision::InFlight, 409);
    journal.answer_late(0);
    assert_eq!(journal.rules(), [OutcomeNeverLearnt]);
}
