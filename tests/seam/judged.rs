//! The check and the verdict have never heard of the provider, and judge its clients rightly.

use crate::harness::*;
use crate::run::{Check, this_program};

const SCENARIOS: [&str; 8] = [
    "response_lost",
    "error_after_commit",
    "store_unavailable",
    "in_flight",
    "gateway_crash",
    "declined",
    "undecided",
    "two_orders",
];

fn check(habits: &[&str]) -> Check {
    Check::of("acme", &[&[this_program().as_str(), "as-client"], habits].concat()).reaching(&[])
}

tests! {
    fn a_correct_client_passes() {
        SCENARIOS.into_iter().fold(check(&[]), Check::only).json().is_spotless(&[]);
    }

    fn a_client_that_takes_a_new_key_fails_and_is_told_of_no_other_providers_header() {
        let checked = check(&["--new-key"]).only("response_lost").json();
        checked.finds(&["duplicate_payment", "new_key_after_unknown_outcome"]);
        let findings = checked.scenarios().last().unwrap().list("/findings");
        assert!(!json!(findings).to_string().contains("Idempotency-Key"), "{findings:?}");
    }
}
