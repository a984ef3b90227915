//! Gathers the trials that went wrong by their cause, since one bug shows in many sequences.

use std::collections::BTreeSet;

use umavez_evidence::Point;
use umavez_verdict::advice::name_key_option;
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
    let webhook_step = |trial: &Trial| trial.sequence.kinds().find_map(handler_test);
    // The operation of a forgery is also undecided and then declined, which may be all that matters.
    let needs_no_forgery = trial.sequence.has(StepKind::WebhookForged)
        && known.sequence.kinds().any(|kind| kind.point() == Some(Point::Processor));
    match trial.result {
        TrialResult::Inconclusive => known.note == trial.note,
        TrialResult::Fail if shrinks_to_it && !known_rules.is_disjoint(&found) => true,
        TrialResult::Fail => {
            !known_rules.is_disjoint(&found)
                && found.first() >= known_rules.first()
                && (needs_no_forgery || webhook_step(known) == webhook_step(trial))
        }
        _ => !known_rules.is_disjoint(&found),
    }
}

/// What the step asks of a webhook handler, if anything.
fn handler_test(kind: StepKind) -> Option<StepKind> {
    use StepKind::*;
    match kind {
        // A handler that fails one of these usually fails all.
        WebhookDuplicate | WebhookRepeated | WebhookAfterRestart => Some(WebhookDuplicate),
        // The handler never sees it.
        WebhookLost => None,
        _ => kind.is_on_webhooks().then_some(kind),
    }
}

/// The errors of a failure, or else the warnings.
pub fn rules(trial: &Trial) -> BTreeSet<Rule> {
    let failed = trial.result == TrialResult::Fail;
    trial.findings.iter().filter(|each| each.is_error() == failed).map(|each| each.rule).collect()
}

/// The fix that applies first. What led to the harm says more about it than the harm does.
pub fn fix(trial: &Trial, gravest: &Finding) -> String {
    // Sending the same key again is no fix where no key protected the request.
    let had_keys = trial.findings.iter().all(|each| each.rule != Rule::MissingKey);
    let is_repeated = gravest.rule == Rule::DuplicatePayment && had_keys;
    let acted_twice = matches!(gravest.rule, Rule::DuplicatePayment | Rule::FulfilledTwice);
    let believed_a_forgery = trial.record.took_a_forgery
        && trial.findings.iter().any(|each| each.rule == Rule::PaymentMissing && each.is_error());
    let by_step = |kind: StepKind| match kind {
        StepKind::WebhookForged if believed_a_forgery => Some(
            "Check each event's signature against the raw body with the account's secret, and refuse the event when \
             the signature is wrong or missing.",
        ),
        _ if acted_twice && handler_test(kind) == Some(StepKind::WebhookDuplicate) => Some(
            "An event comes at least once. Save its id under a unique index in the same transaction as its effects, and \
             derive the key of any payment that it sets off from the order.",
        ),
        _ if is_repeated && kind.is_by_proxy() => Some(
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
        StepKind::ReloadWhileOpen if is_repeated && trial.sequence.has(StepKind::WebhookLate) => {
            Some(
                "Tie each event to its own attempt, so that an old attempt's failure cannot end the one that is open.",
            )
        }
        StepKind::ReloadWhileOpen if is_repeated => Some(
            "An operation that is undecided or unpaid may still go through. Show it to the buyer again, or cancel it \
             before making another.",
        ),
        _ if is_repeated && kind.is_on_lookups() => Some(
            "A lookup that fails does not say that nothing exists. Ask again, or send the same key and body.",
        ),
        _ => None,
    };
    let Some(advice) = trial.sequence.0.iter().rev().find_map(|step| by_step(step.kind)) else {
        return gravest.advice.clone();
    };
    let mut advised = [Finding { advice: advice.to_owned(), ..gravest.clone() }];
    name_key_option(&mut advised, trial.record.evidence());
    std::mem::take(&mut advised[0].advice)
}
