use std::collections::HashSet;

use chrono::{DateTime, TimeDelta, Utc};
use umavez_idempotency::{
    Abandoned, Decision, Fingerprint, KeyFormat, OnFailure, Policy, Record, Replay, Scope, State,
    decide,
};

const NOW: DateTime<Utc> = DateTime::UNIX_EPOCH;
const POLICY: Policy = Policy {
    format: KeyFormat::Uuid,
    required: true,
    scope: Scope::Operation,
    retention: Some(TimeDelta::hours(24)),
    replay: Replay::Snapshot,
    on_failure: OnFailure::Free,
    abandoned: Abandoned::AwaitRetry,
};

#[test]
fn every_state_has_one_decision_for_the_same_payload_and_one_for_another() {
    let (same, other) = (Fingerprint::from([1; 32]), Fingerprint::from([2; 32]));
    let (past, soon) = (NOW - TimeDelta::nanoseconds(1), NOW + TimeDelta::nanoseconds(1));
    assert_eq!(decide(None, &same, NOW), Decision::Run);
    for (state, if_same, if_other) in [
        (State::InFlight { lease_expires_at: soon }, Decision::InFlight, Decision::Mismatch),
        (State::InFlight { lease_expires_at: NOW }, Decision::TakeOver, Decision::Mismatch),
        (State::InFlight { lease_expires_at: past }, Decision::TakeOver, Decision::Mismatch),
        (State::Completed { expires_at: None }, Decision::Replay, Decision::Mismatch),
        (State::Completed { expires_at: Some(soon) }, Decision::Replay, Decision::Mismatch),
        (State::Completed { expires_at: Some(NOW) }, Decision::Run, Decision::Run),
        (State::Completed { expires_at: Some(past) }, Decision::Run, Decision::Run),
        (State::Spent, Decision::Spent, Decision::Mismatch),
    ] {
        let record = Record { fingerprint: same, state };
        assert_eq!(decide(Some(&record), &same, NOW), if_same, "{state:?}");
        assert_eq!(decide(Some(&record), &other, NOW), if_other, "{state:?}");
    }
}

#[test]
fn the_scope_says_which_requests_share_a_key_space() {
    let requests = [("a", Some("1")), ("a", Some("2")), ("b", Some("1")), ("b", Some("2"))];
    for (scope, expected) in [(Scope::Shared, 1), (Scope::Operation, 2), (Scope::Target, 4)] {
        let spaces = requests
            .map(|(operation, target)| Policy { scope, ..POLICY }.key_space(operation, target));
        assert_eq!(HashSet::from(spaces).len(), expected, "{scope:?}");
    }
}

#[test]
fn no_name_can_pass_for_another_key_space() {
    let names = ["", "#", "##", "%23", "a", "a#", "#a", "a##a"];
    let mut spaces =
        HashSet::from([Policy { scope: Scope::Shared, ..POLICY }.key_space("a", None)]);
    for operation in names {
        for target in names.map(Some).into_iter().chain([None]) {
            let space = Policy { scope: Scope::Target, ..POLICY }.key_space(operation, target);
            assert!(spaces.insert(space), "{operation:?} on {target:?}");
        }
    }
}

#[test]
fn retention_counts_from_the_finish() {
    assert_eq!(POLICY.expires_at(NOW), Some(NOW + TimeDelta::days(1)));
    assert_eq!(POLICY.expires_at(DateTime::<Utc>::MAX_UTC), None);
    assert_eq!(Policy { retention: None, ..POLICY }.expires_at(NOW), None);
}
