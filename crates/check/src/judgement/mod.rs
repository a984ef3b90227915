//! Judges one trial.
//!
//! The verdict must guess which requests belong together. Here every operation is known to be for
//! the trial's order, so `money` counts them against the clean run's, and `belief` compares them
//! with what the client says. Harm is an error. A habit that did none is a warning, unless the habit
//! alone is enough to pay twice.

mod baseline;
mod belief;
mod clean;
mod fields;
mod handler;
mod money;
mod prices;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

pub use baseline::Baseline;
pub use clean::judge_clean;
pub use prices::Variation;
use serde::Serialize;
use serde_json::Value;
use umavez_evidence::Evidence;
use umavez_verdict::{
    Context, Finding, Orders, Rule, Severity, advice, outcomes_were_learnt, wording,
};
use uuid::Uuid;

use crate::process::Ending;
use crate::record::{Record, money_requests};
use crate::sequence::Sequence;
use crate::{Plan, StepKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TrialResult {
    Pass,
    Fail,
    Inconclusive,
    Skipped,
}

pub struct Judgement {
    pub result: TrialResult,
    pub findings: Vec<Finding>,
    pub note: Option<String>,
    /// The order was paid by a method that the clean run did not use, and for another amount.
    pub has_unjudged_price: bool,
}

/// A trial that is to be judged.
pub struct Case<'a> {
    pub plan: &'a Plan,
    pub sequence: &'a Sequence,
    pub record: &'a Record,
    pub baseline: &'a Baseline,
    pub variation: Variation,
    /// The command waits for the payment, so its exit code says how that went.
    pub command_waits: bool,
}

impl Case<'_> {
    pub fn judge(&self, document: Option<&Value>) -> Judgement {
        let mut findings = self.verdict_findings();
        for finding in self.money_findings().into_iter().chain(self.belief_findings()) {
            add(&mut findings, finding);
        }
        self.soften_what_did_no_harm(&mut findings);
        if let Some(finding) = self.handler_failed() {
            add(&mut findings, finding);
        }
        // An unknown field of the clean run is reported there, once.
        findings.extend(fields::unknown(
            self.record.evidence(),
            document,
            &self.baseline.unknown_fields,
        ));

        let survived = self.record.outlived_a_kill.then_some("the kill did not reach the client");
        let unreached =
            survived.or(self.record.missed_step(self.sequence).map(StepKind::unreached));
        match (conclude(self.plan, self.record, findings, None), unreached) {
            (Judgement { result: TrialResult::Pass, .. }, Some(why)) => Judgement {
                result: TrialResult::Skipped,
                findings: Vec::new(),
                note: Some(why.to_owned()),
                has_unjudged_price: false,
            },
            (judgement, _) => {
                Judgement { has_unjudged_price: self.paid_another_methods_price(), ..judgement }
            }
        }
    }

    fn verdict_findings(&self) -> Vec<Finding> {
        let evidence = self.record.evidence();
        let reruns = self.record.runs.iter().skip(1).filter_map(|run| run.requests().first());
        let context = Context {
            orders: if self.is_two_orders() { Orders::Unknown } else { Orders::One },
            expected: &self.baseline.expected,
            reruns_at: &Vec::from_iter(reruns.map(|request| request.arrived_at)),
        };
        let mut findings = umavez_verdict::findings(evidence, context);
        let first_run = self.record.runs.first().map_or(&[][..], |run| run.requests());
        let first_run = HashSet::<Uuid>::from_iter(first_run.iter().map(|request| request.id));
        findings.retain(|finding| match finding.rule {
            Rule::KeyReused | Rule::MissingKey => true,
            // However alike two orders look, even in their reference, neither is a retry of the other.
            _ if self.is_two_orders() => {
                let in_first =
                    finding.request_ids.iter().filter(|id| first_run.contains(id)).count();
                in_first == 0 || in_first == finding.request_ids.len()
            }
            // The two clicks cannot see each other's answers.
            Rule::RetryAfterIgnored | Rule::SpentKeyRetried => {
                !self.sequence.kinds().any(StepKind::clicks_again)
            }
            Rule::DuplicatePayment => self.excess_in(evidence).is_some(),
            Rule::NewKeyAfterUnknownOutcome => !self.baseline.accounts_for(evidence),
            Rule::ReferenceReused => false,
            _ => true,
        });
        findings
    }

    fn soften_what_did_no_harm(&self, findings: &mut Vec<Finding>) {
        if self.sequence.has(StepKind::KeyExpired)
            && has_run_a_paid_key_again(self.record.evidence())
        {
            // Whatever the second payment led to has the same cause.
            findings.retain(|each| {
                !each.is_error()
                    || matches!(each.rule, Rule::ExpiredKeyReused | Rule::NewKeyAfterUnknownOutcome)
            });
            // The verdict names it only while both operations stand.
            let explanation = "The client sent the key of an operation that had gone through, after the \
                               gateway had forgotten it, and the request ran again.";
            let advice =
                "Look the order up by its id or reference before sending an old key again.";
            add(findings, self.finding(Rule::ExpiredKeyReused, explanation.to_owned(), advice));
        }
        let is_stuck = self.record.runs.last().is_some_and(|run| self.left_behind(run).is_some());
        for finding in findings {
            let is_excused = match finding.rule {
                // A bare command has no memory, so it cannot know that its order is a day old.
                Rule::ExpiredKeyReused => !self.plan.has_application(),
                Rule::BodyChangedOnRetry => {
                    !is_stuck && outcomes_were_learnt(self.record.evidence(), &finding.request_ids)
                }
                _ => false,
            };
            if is_excused {
                finding.severity = Severity::Warning;
            }
        }
    }

    fn is_two_orders(&self) -> bool {
        self.sequence.has(StepKind::TwoOrders)
    }

    fn finding(&self, rule: Rule, explanation: String, advice: &str) -> Finding {
        finding(self.record.evidence(), rule, explanation, advice)
    }
}

/// Keeps one finding for each rule. The earlier has more to say, but a warning never hides an error.
/// Beside an error, a warning would only distract.
fn add(findings: &mut Vec<Finding>, finding: Finding) {
    if finding.is_error() {
        findings.retain(|other| other.rule != finding.rule || other.is_error());
    }
    let says_it =
        |other: &Finding| other.rule == finding.rule || other.is_error() && !finding.is_error();
    if !findings.iter().any(says_it) {
        findings.push(finding);
    }
}

/// A finding that all of the trial's money requests show.
fn finding(evidence: &Evidence, rule: Rule, explanation: String, advice: &str) -> Finding {
    let requests = money_requests(&evidence.requests).map(|request| request.id).collect();
    Finding::new(rule, explanation, advice.to_owned(), requests)
}

fn conclude(
    plan: &Plan,
    record: &Record,
    mut findings: Vec<Finding>,
    unfit: Option<String>,
) -> Judgement {
    plan.criteria.grade(&mut findings);
    advice::name_key_option(&mut findings, record.evidence());
    let unfinished = record.exits().find_map(|exit| match &exit.ending {
        Ending::NeverStarted(why) => Some(why.clone()),
        Ending::TimedOut => Some(format!(
            "The command hung: it had not exited after {} and was stopped. It must make one purchase and exit. If \
             it is only slow, raise --timeout.",
            wording::count(plan.timeout.as_secs() as usize, "second"),
        )),
        _ => None,
    });
    let note = unfinished.or_else(|| record.problem.clone()).or(unfit);
    let note = note.map(|note| plan.secrets.hide(&note));
    let result = match () {
        () if findings.iter().any(Finding::is_error) => TrialResult::Fail,
        () if note.is_some() => TrialResult::Inconclusive,
        () => TrialResult::Pass,
    };
    Judgement { result, findings, note, has_unjudged_price: false }
}

/// How long it takes the gateway to forget every money key that it can forget.
pub fn longest_retention(evidence: &Evidence) -> Option<u32> {
    money_requests(&evidence.requests).filter_map(|request| request.key_retention_seconds).max()
}

/// Whether a key made an operation after it had already made one that took the money.
fn has_run_a_paid_key_again(evidence: &Evidence) -> bool {
    let taken = Vec::from_iter(baseline::taken(evidence).into_values().flatten());
    let mut paid_keys = HashSet::new();
    evidence.requests.iter().any(|request| {
        let Some(key) = &request.key else { return false };
        let is_again = paid_keys.contains(key)
            && evidence.operations.iter().any(|each| each.request_id == request.id);
        paid_keys.extend(taken.iter().any(|each| each.request_id == request.id).then_some(key));
        is_again
    })
}
