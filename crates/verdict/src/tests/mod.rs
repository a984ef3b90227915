//! Each test writes a short journal, and says which rules it breaks.

mod builder;
mod criteria;
mod guilty;
mod innocent;
mod providers;
mod selection;

use builder::*;

use umavez_evidence::Fault;

use crate::{FaultKind, Kind, Outcome, Rule, Standing, wording};

#[test]
fn an_account_with_no_payment_is_inconclusive() {
    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    journal.search(None, &[]);
    assert_eq!(journal.verdict().result, Outcome::Inconclusive);
}

#[test]
fn a_fault_that_never_fired_makes_a_pass_inconclusive_and_leaves_a_failure() {
    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    journal.send("a").of("order").makes(Standing::Paid);
    assert_eq!(journal.verdict().result, Outcome::Pass);
    journal.evidence.faults.push(Fault { kind: FaultKind::Crash, fired: 0 });
    assert_eq!(journal.verdict().result, Outcome::Inconclusive);
    journal.send("b").of("order").makes(Standing::Paid);
    assert_eq!(journal.verdict().result, Outcome::Fail);
}

#[test]
fn a_trimmed_journal_says_so_and_still_shows_named_duplicates() {
    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    journal.send("a").of("order").lost().makes(Standing::Paid);
    journal.send("other").lost().makes(Standing::Paid);
    journal.evidence.requests.clear();
    journal.evidence.trimmed = true;
    journal.send("b").of("order").makes(Standing::Paid);
    let verdict = journal.verdict();
    assert!(verdict.trimmed && verdict.notes[0].contains("trimmed"));
    assert_eq!(journal.rules(), [Rule::DuplicatePayment]);
}

/// Each shape would take billions of steps if a rule compared every pair of requests.
#[test]
fn a_journal_of_100_000_requests_is_judged_in_every_worst_shape() {
    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    let shared = journal.send("shared").amount(1).makes(Standing::Paid);
    for n in 0..20_000 {
        journal.send(&format!("alike-{n}")).amount(2).makes(Standing::Paid);
        journal.send(&format!("named-{n}")).of("order").lost().makes(Standing::Paid);
        journal.send("shared").amount(3 + n).mismatch();
        journal.send("patient").amount(3).rejected(503);
        journal.search(None, &[(shared, Standing::Paid)]);
    }
    assert_eq!(
        journal.rules(),
        [
            Rule::DuplicatePayment,
            Rule::NewKeyAfterUnknownOutcome,
            Rule::KeyReused,
            Rule::RetryAfterIgnored
        ]
    );
    assert!(journal.verdict().findings.iter().all(|finding| finding.explanation.len() < 500));
}

#[test]
fn amounts_read_as_in_brazil() {
    assert_eq!(
        [5, 14_990, 123_456, 9_999_999_999].map(wording::reais),
        ["R$ 0,05", "R$ 149,90", "R$ 1.234,56", "R$ 99.999.999,99"]
    );
}

#[test]
fn a_key_cannot_steer_the_terminal() {
    let mut journal = JournalBuilder::new(Kind::PaymentIntent);
    journal.send("\x1b[2J").lost().makes(Standing::Paid);
    journal.send("b").makes(Standing::Paid);
    assert!(
        journal
            .verdict()
            .findings
            .iter()
            .all(|finding| finding.explanation.contains(r#""\u{1b}[2J""#))
    );
}
