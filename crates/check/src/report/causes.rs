//! Gathers the trials that went wrong by their cause, since one bug shows in many sequences.

use std::collections::BTreeSet;

use umavez_verdict::{Finding, Rule};

use crate::StepKind;
use crate::trial::{Trial, TrialResult};

pub struct Cause<'a> {
    /// The shortest sequence that shows it, and of those, the one that shows the most.
    pub trial: &'a Trial,
    /// How many other sequences show it.
    pub others: usize,
}

/// `trials` come the shortest first. A pass counts only if it has a warning.
pub fn of(trials: &[Trial], result: TrialResult) -> Vec<Cause<'_>> {
    let is_notable = |trial: &&Trial| {
        trial.result == result && (result != TrialResult::Pass || !trial.findings.is_empty())
    };
    let mut notable = Vec::from_iter(trials.iter().filter(is_notable));
    notable.sort_by_key(|trial| (trial.sequence.0.len(), std::cmp::Reverse(rules(trial).len())));
    let mut causes: Vec<Cause> = Vec::new();
    let mut warned = BTreeSet::new();
    for trial in notable {
        // Warnings come in every combination, so each rule is shown only once.
        let has_new_warning = result == TrialResult::Pass
            && rules(trial).into_iter().filter(|rule| warned.insert(*rule)).count() > 0;
        match causes.iter_mut().find(|cause| !has_new_warning && explains(cause.trial, trial)) {
            Some(cause) => cause.others += 1,
            None => causes.push(Cause { trial, others: 0 }),
        }
    }
    causes
}

fn explains(known: &Trial, trial: &Trial) -> bool {
    let (known_rules, found) = (rules(known), rules(trial));
    // A longer sequence that holds the known one shrinks to it.
    let mut steps = trial.sequence.kinds();
    let shrinks_to_it = known.sequence.kinds().all(|kind| steps.any(|each| each == kind));
    let webhook_step =
        |trial: &Trial| trial.sequence.kinds().find(|kind| kind.is_on_webhooks()).map(family);
    match trial.result {
        TrialResult::Inconclusive => known.note == trial.note,
        TrialResult::Fail if shrinks_to_it && !known_rules.is_disjoint(&found) => true,
        TrialResult::Fail => {
            !known_rules.is_disjoint(&found)
                && found.first() >= known_rules.first()
                && webhook_step(known) == webhook_step(trial)
        }
        _ => !known_rules.is_disjoint(&found),
    }
}

/// A handler that fails one of these two usually fails both.
fn family(kind: StepKind) -> StepKind {
    if kind == StepKind::WebhookRepeated { StepKind::WebhookDuplicate } else { kind }
}

/// The errors of a failure, or else the warnings.
pub fn rules(trial: &Trial) -> BTreeSet<Rule> {
    let failed = trial.result == TrialResult::Fail;
    trial.findings.iter().filter(|each| each.is_error() == failed).map(|each| each.rule).collect()
}

/// The fix that applies first. What led to the harm says more about it than the harm does.
pub fn fix<'t>(trial: &'t Trial, gravest: &'t Finding) -> &'t str {
    let is_repeated = matches!(gravest.rule, Rule::DuplicatePayment | Rule::FulfilledTwice);
    let by_step = |kind| match kind {
        StepKind::WebhookForged if gravest.is_error() => Some(
            "Check each event's signature against the raw body with the account's secret, and refuse the event when \
             the signature is wrong or missing.",
        ),
        StepKind::WebhookDuplicate | StepKind::WebhookRepeated if is_repeated => Some(
            "An event comes at least once. Save its id under a unique index in the same transaction as its effects, and \
             derive the key of any payment that it sets off from the order.",
        ),
        StepKind::Proxy401 | StepKind::Proxy403 | StepKind::Proxy408 if is_repeated => Some(
            "A refusal of a retry says nothing about the request before it. Keep the key until the gateway itself says \
             that the attempt failed.",
        ),
        StepKind::ResponseLate | StepKind::RequestSlow if is_repeated => Some(
            "Your own timeout is an unknown outcome, like a broken connection. Send the same key and body again.",
        ),
        StepKind::Undecided | StepKind::LateApproval if is_repeated => Some(
            "An undecided operation is not a failure, however long it takes. Keep the order open, and follow it by \
             lookup or webhook.",
        ),
        _ => None,
    };
    trial.sequence.0.iter().rev().find_map(|step| by_step(step.kind)).unwrap_or(&gravest.advice)
}
