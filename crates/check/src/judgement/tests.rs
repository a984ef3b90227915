//! The judge against hand-made records. Each row is one trial, and none needs a gateway or a client.

use std::num::NonZeroUsize;
use std::time::Duration;

use chrono::TimeDelta;
use umavez_evidence::Standing::{Failed, Paid, Payable};
use umavez_evidence::*;
use umavez_verdict::Rule::{self, *};
use uuid::Uuid;

use super::{Baseline, Case, TrialResult, Variation};
use crate::client::{OrderStatus, ShopState};
use crate::process::{Ending, Exit};
use crate::record::{CommandRecord, Position, Record, Run, StateRecord, StepRecord};
use crate::sequence::{Sequence, Step};
use crate::{Access, Plan, Profile, StepKind};

/// One request to pay, and what came of it.
#[derive(Clone, Copy)]
struct Try {
    key: &'static str,
    cents: i64,
    currency: Currency,
    method: Method,
    /// The payment that it made, or that a replay showed. `None` if it never ran.
    standing: Option<Standing>,
    is_answered: bool,
}

const PAID: Try = Try {
    key: "a",
    cents: 1000,
    currency: Currency::BRL,
    method: Method::CreditCard,
    standing: Some(Paid),
    is_answered: true,
};
const RESPONSE_LOST: Try = Try { is_answered: false, ..PAID };
const REQUEST_LOST: Try = Try { standing: None, ..RESPONSE_LOST };
const DECLINED: Try = Try { standing: Some(Failed), ..PAID };
const PAID_ANEW: Try = Try { key: "b", ..PAID };

/// What the client says of its order in the end.
#[derive(Clone, Copy)]
enum Belief {
    Exits(i32),
    /// What `--state` prints: a status, and how often the order was fulfilled.
    State(OrderStatus, u64),
}
use Belief::*;

fn evidence(tries: &[Try]) -> Evidence {
    let mut evidence = Evidence { lease_seconds: 30, ..Evidence::default() };
    let mut made_by_key = std::collections::HashMap::new();
    for (each, second) in tries.iter().zip(1..) {
        let (request_id, at) =
            (Uuid::from_u128(second), Time::UNIX_EPOCH + TimeDelta::seconds(second as i64));
        let is_replay = made_by_key.contains_key(each.key);
        let shown = each.standing.map(|standing| Shown {
            operation_id: *made_by_key.entry(each.key).or_insert_with(Uuid::new_v4),
            standing,
        });
        let (decision, fault) = match (shown, is_replay) {
            (None, _) => (Decision::Refused, FaultKind::DropRequest),
            (_, true) => (Decision::Replayed, FaultKind::DropResponse),
            (_, false) => (Decision::Executed, FaultKind::DropResponse),
        };
        let kind = Kind::PaymentIntent;
        let purchase = Purchase {
            kind,
            stage: Stage::Whole,
            amount_cents: Some(each.cents),
            currency: None,
            identity: None,
            party: None,
            description: None,
            target_id: None,
        };
        evidence.requests.push(Request {
            id: request_id,
            at,
            arrived_at: at,
            answered_at: Some(at),
            method: "POST".into(),
            route: "/pay".into(),
            takes_key: true,
            key: Some(Key { space: "pay".into(), value: each.key.into() }),
            fingerprint: Some(each.cents.to_string().into()),
            decision,
            status: Some(201),
            told: Some(Told::Accepted),
            delivered: each.is_answered,
            faults: Vec::from_iter((!each.is_answered).then_some(fault)).into(),
            purchase: Some(purchase.into()),
            shown: Vec::from_iter(shown).into(),
            ..Request::default()
        });
        evidence.operations.extend(shown.filter(|_| !is_replay).map(|shown| Operation {
            id: shown.operation_id,
            public_id: None,
            kind,
            noun: "payment".into(),
            currency: each.currency,
            method: Some(each.method),
            parent_id: None,
            request_id,
            amount_cents: each.cents,
            identity: None,
            standing: shown.standing,
            routine: false,
            awaits_payer: false,
            ended_at: None,
        }));
    }
    evidence
}

fn record(tries: &[Try], belief: Belief) -> Record {
    let (code, state) = match belief {
        Exits(code) => (code, None),
        State(status, fulfilled) => (0, Some(ShopState { status, fulfilled: Some(fulfilled) })),
    };
    let exit = Exit { ending: Ending::Exited(code), output: String::new(), took: Duration::ZERO };
    let run = Run {
        evidence: evidence(tries),
        commands: vec![CommandRecord {
            exit,
            requests_before_exit: tries.len(),
            left_a_request_open: false,
        }],
        ..Run::default()
    };
    let states =
        Vec::from_iter(state.map(|state| StateRecord { state, evidence: run.evidence.clone() }));
    let step = StepRecord { position: Some(Position::after_run(1)), outlasted: false };
    Record { runs: vec![Run { states, ..run }], steps: vec![step], ..Record::default() }
}

fn plan(has_state: bool) -> Plan {
    let [name, prefix, credential, api_key_prefix, url, client_url, token] = Default::default();
    Plan {
        profile: Profile { name, prefix, credential, api_key_prefix, port: None },
        command: Vec::new(),
        start: None,
        state: has_state.then(String::new),
        webhook_url: None,
        webhook_events: Vec::new(),
        url,
        client_url,
        interception: Vec::new(),
        isolation: Default::default(),
        interception_caveat: None,
        access: Access::AdminToken { token, deletes_accounts: false },
        secrets: Default::default(),
        scenarios: Vec::new(),
        depth: 1,
        fails_fast: false,
        criteria: Default::default(),
        timeout: Duration::ZERO,
        patience: Duration::ZERO,
        settle: Duration::ZERO,
        waits_for_leftovers: false,
        jobs: NonZeroUsize::MIN,
        repeat_words: Vec::new(),
    }
}

/// The errors of a trial with one step, where the clean run paid once by card.
fn errors(step: StepKind, tries: &[Try], belief: Belief) -> Vec<Rule> {
    let has_state = matches!(belief, State(..));
    let plan = &plan(has_state);
    let clean = record(&[PAID], if has_state { State(OrderStatus::Paid, 1) } else { Exits(0) });
    let case = Case {
        plan,
        sequence: &Sequence(vec![Step::first(step, "POST:/pay")]),
        record: &record(tries, belief),
        baseline: &Baseline::of(plan, &clean),
        variation: Variation::default(),
        command_waits: true,
    };
    let judgement = case.judge(None);
    let errors = judgement.findings.iter().filter(|each| each.is_error()).map(|each| each.rule);
    let errors = Vec::from_iter(errors);
    let expected = if errors.is_empty() { TrialResult::Pass } else { TrialResult::Fail };
    assert_eq!(judgement.result, expected);
    errors
}

fn assert_rows(step: StepKind, rows: &[(&str, &[Try], Belief, &[Rule])]) {
    for (claim, tries, belief, expected) in rows {
        assert_eq!(errors(step, tries, *belief), *expected, "{claim}");
    }
}

#[test]
fn after_an_unknown_outcome_only_the_same_key_is_safe() {
    let twice = [DuplicatePayment, NewKeyAfterUnknownOutcome];
    assert_rows(
        StepKind::ResponseLost,
        &[
            ("the same key replays", &[RESPONSE_LOST, PAID], Exits(0), &[]),
            ("a new key pays twice", &[RESPONSE_LOST, PAID_ANEW], Exits(0), &twice),
            (
                "a new key is wrong even when luck saves it",
                &[REQUEST_LOST, PAID_ANEW],
                Exits(0),
                &twice[1..],
            ),
            ("giving up does no harm", &[RESPONSE_LOST], Exits(1), &[]),
        ],
    );
}

#[test]
fn an_exit_code_must_agree_with_the_money() {
    let authorized = Try { standing: Some(Payable), ..PAID };
    assert_rows(
        StepKind::Declined,
        &[
            ("a decline is reported", &[DECLINED], Exits(1), &[]),
            ("a decline is taken for a payment", &[DECLINED], Exits(0), &[PaymentMissing]),
            ("no answer is taken for a payment", &[REQUEST_LOST], Exits(0), &[PaymentMissing]),
            ("an authorization is taken for a payment", &[authorized], Exits(0), &[PaymentMissing]),
            (
                "a replay is taken for a failure",
                &[RESPONSE_LOST, PAID],
                Exits(1),
                &[PaidOrderFailed],
            ),
        ],
    );
}

#[test]
fn a_second_try_must_pay_the_same_price() {
    let second = |cents, method| [DECLINED, Try { cents, method, ..PAID_ANEW }];
    let in_dollars = Try { currency: "USD".parse().unwrap(), ..PAID_ANEW };
    assert_rows(
        StepKind::Declined,
        &[
            ("the same price", &second(1000, Method::CreditCard), Exits(0), &[]),
            ("another amount", &second(950, Method::CreditCard), Exits(0), &[WrongAmount]),
            ("another currency", &[DECLINED, in_dollars], Exits(0), &[WrongAmount]),
            ("a discount for Pix", &second(950, Method::Pix), Exits(0), &[]),
            ("reais that are sent as centavos", &second(10, Method::Pix), Exits(0), &[WrongAmount]),
        ],
    );
}

#[test]
fn a_shops_state_must_agree_with_the_money() {
    use OrderStatus::{Failed, Paid};
    assert_rows(
        StepKind::Declined,
        &[
            ("paid and fulfilled once", &[DECLINED, PAID_ANEW], State(Paid, 1), &[]),
            ("failed and unpaid", &[DECLINED], State(Failed, 0), &[]),
            ("paid with no money", &[DECLINED], State(Paid, 1), &[PaymentMissing]),
            ("fulfilled twice", &[DECLINED, PAID_ANEW], State(Paid, 2), &[FulfilledTwice]),
            ("the old failure wins", &[DECLINED, PAID_ANEW], State(Failed, 0), &[PaidOrderFailed]),
        ],
    );
}
