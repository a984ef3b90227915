//! Judges whether a client can pay twice, from what one account's gateway saw.
//!
//! The work goes in four steps, each near linear in the journal:
//!
//! 1. `attempt` gathers the requests that the gateway treats as one: those that share a key.
//! 2. `knowledge` works out what the client knew of each attempt, and when.
//! 3. `purchase` joins the attempts that were meant to pay for the same thing.
//! 4. `rules` reads the three and writes findings.
//!
//! A long history first goes through the `selection`. Nothing here does I/O or reads a clock.

pub mod advice;
mod analysis;
mod attempt;
mod criteria;
mod finding;
mod knowledge;
mod names;
mod observations;
mod purchase;
mod rules;
mod selection;
#[cfg(test)]
mod tests;
pub mod wording;

pub use analysis::{Context, Orders};
pub use criteria::{Criteria, Denial, Expectation, Movement, amounts_of, fit};
pub use finding::{Finding, Outcome, Rule, Severity, Verdict};
pub use selection::{Selection, Survey};
use umavez_evidence::{
    Currency, Decision, Evidence, FaultKind, Key, Kind, Operation, Purchase, Request, Role, Stage,
    Standing, Time, Told,
};
use uuid::Uuid;

use analysis::Analysis;

/// The verdict on an account that may hold any number of orders.
pub fn judge(evidence: &Evidence, criteria: &Criteria) -> Verdict {
    let mut findings =
        findings(evidence, Context { expected: &criteria.expected, ..Context::default() });
    criteria.grade(&mut findings);
    advice::name_key_option(&mut findings, evidence);
    let mut gaps = Vec::new();
    if evidence.operations.is_empty()
        && evidence.set_aside.is_none()
        && !evidence.requests.iter().any(|request| request.purchase.is_some())
    {
        gaps.push(
            "No payment was attempted: this account has had no valid request that moves money."
                .to_owned(),
        );
    }
    for fault in evidence.faults.iter().filter(|fault| fault.fired == 0) {
        gaps.push(format!(
            "The fault {} was armed and never fired, so the client did not meet it.",
            fault.kind
        ));
    }
    let result = match () {
        () if findings.iter().any(Finding::is_error) => Outcome::Fail,
        () if gaps.is_empty() => Outcome::Pass,
        () => Outcome::Inconclusive,
    };
    let mut notes = gaps;
    if evidence.trimmed {
        notes.push(
            "The journal was trimmed: the oldest requests are gone and were not judged.".to_owned(),
        );
    }
    Verdict { result, findings, notes, trimmed: evidence.trimmed }
}

/// Every rule that the client broke, the gravest first.
pub fn findings(evidence: &Evidence, context: Context) -> Vec<Finding> {
    rules::apply(&Analysis::new(evidence, context))
}

/// Whether the client learnt in the end what became of each attempt that these requests belong to.
pub fn outcomes_were_learnt(evidence: &Evidence, request_ids: &[Uuid]) -> bool {
    let analysis = Analysis::new(evidence, Context::default());
    analysis.attempts.iter().zip(&analysis.knowledge).all(|(attempt, knowledge)| {
        let is_asked_about = attempt.requests.iter().any(|each| request_ids.contains(&each.id));
        !is_asked_about || knowledge.seen || !knowledge.ends_in_doubt()
    })
}
