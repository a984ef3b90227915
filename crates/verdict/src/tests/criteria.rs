//! What names and declared amounts change.

use super::builder::*;
use crate::Rule::*;
use crate::Standing::*;
use crate::{Kind, Rule};

const RESTART: &[Rule] = &[DuplicatePayment, NewKeyAfterUnknownOutcome];

#[test]
fn only_a_name_that_is_plainly_another_orders_separates_two_attempts() {
    for (second, rules) in [
        ("order-8-t1", &[OutcomeNeverLearnt][..]),
        ("order-70-t1", &[OutcomeNeverLearnt]),
        ("order-8", &[OutcomeNeverLearnt]),
        ("order-7-t1-retry", RESTART),
        ("retry-order-7-t1", RESTART),
        ("3f0c6a9e-58b7-4d03-9c41-7be0a6d5f8aa", RESTART),
    ] {
        let mut journal = JournalBuilder::new(Kind::PixTransfer);
        journal.send("order-7-t1").lost().makes(Paid);
        journal.send(second).makes(Paid);
        assert_eq!(journal.rules(), rules, "{second}");
    }
}

#[test]
fn another_orders_open_doubt_does_not_hide_a_restart() {
    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    journal.send("a").of("order-7").lost().makes(Paid);
    journal.send("b").of("order-8").dropped();
    journal.send("c").of("order-7-again").makes(Paid);
    assert_eq!(journal.rules(), RESTART);
}

#[test]
fn declared_parts_pass_and_anything_beyond_them_does_not() {
    for (amounts, rules) in [
        (&[5000, 3000, 5000][..], &[][..]),
        (&[5000], &[]),
        (&[5000, 5000, 5000], &[DuplicatePayment]),
        (&[5000, 5000, 3000, 1], &[DuplicatePayment]),
        (&[5000, 300], &[WrongAmount]),
    ] {
        let mut journal = JournalBuilder::new(Kind::PaymentIntent);
        journal.criteria.expected = ["payment=5000", "payment=5000", "Payment = 3000"]
            .map(|each| each.parse().unwrap())
            .into();
        for (key, &amount) in amounts.iter().enumerate() {
            journal.send(&key.to_string()).of("order").amount(amount).makes(Undecided);
        }
        let mut found = journal.rules();
        found.retain(|rule| rules.is_empty() || *rule != NewKeyAfterUnknownOutcome);
        assert_eq!(found, rules, "{amounts:?}");
    }
}

#[test]
fn declared_parts_do_not_excuse_a_new_key() {
    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    journal.criteria.expected = vec!["payment=1000".parse().unwrap(); 2];
    journal.send("a").of("order").dropped();
    journal.send("b").of("order").makes(Paid);
    journal.send("c").of("order").makes(Paid);
    assert_eq!(journal.rules(), [NewKeyAfterUnknownOutcome]);
}
