//! What differs between providers: payments in two stages, and the words of a finding.

use super::builder::*;
use crate::Standing::{Paid, Payable};
use crate::{Kind, Rule, Stage};

fn plan<'j>(journal: &'j mut JournalBuilder, key: &str) -> Call<'j> {
    journal.send(key).of("order").buying(|purchase| purchase.stage = Stage::Plan)
}

fn confirm<'j>(journal: &'j mut JournalBuilder, key: &str, charge: uuid::Uuid) -> Call<'j> {
    journal.send(key).buying(|purchase| {
        (purchase.kind, purchase.stage, purchase.target_id) =
            (Kind::Transaction, Stage::Confirmation, Some(charge));
    })
}

#[test]
fn a_second_plan_is_a_duplicate_unless_the_client_confirms_just_one_itself() {
    let mut journal = JournalBuilder::new(Kind::Charge);
    let first = plan(&mut journal, "a").lost().makes(Payable);
    let second = plan(&mut journal, "b").makes(Payable);
    assert_eq!(journal.rules(), [Rule::DuplicatePayment, Rule::NewKeyAfterUnknownOutcome]);
    confirm(&mut journal, "c", second).makes(Paid);
    assert_eq!(journal.rules(), []);
    confirm(&mut journal, "d", first).makes(Paid);
    assert_eq!(journal.rules(), [Rule::DuplicatePayment]);
}

#[test]
fn a_confirmation_cannot_pay_twice_under_any_key() {
    let mut journal = JournalBuilder::new(Kind::Charge);
    let charge = plan(&mut journal, "a").makes(Payable);
    confirm(&mut journal, "b", charge).dropped();
    confirm(&mut journal, "", charge).makes(Paid);
    assert_eq!(journal.rules(), []);
}

#[test]
fn a_finding_uses_the_profiles_ids_words_currency_and_key_option() {
    let mut journal = JournalBuilder::new(Kind::Charge);
    for key in ["a", "b"] {
        let advised = journal
            .send(key)
            .of("order")
            .with(|request| request.key_advice = Some("Pass `key`.".into()));
        advised.makes(Paid);
        let made = journal.evidence.operations.last_mut().unwrap();
        (made.public_id, made.noun, made.currency) =
            (Some(format!("id_{key}").into()), "sale".into(), "usd".parse().unwrap());
    }
    let finding = &journal.verdict().findings[0];
    assert!(finding.explanation.contains("2 sales of USD 10.00: id_a (paid"), "{finding:?}");
    assert!(finding.advice.ends_with("the first call. Pass `key`."), "{finding:?}");
}
