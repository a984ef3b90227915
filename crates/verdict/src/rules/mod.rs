//! One function for each rule.

mod keys;
mod payments;
mod references;
mod retries;

use uuid::Uuid;

use crate::analysis::Analysis;
use crate::knowledge::{Doubt, DoubtCause};
use crate::{FaultKind, Finding, Request};

pub fn apply(analysis: &Analysis) -> Vec<Finding> {
    let rules = [
        payments::duplicate_payment,
        payments::new_key_after_unknown_outcome,
        payments::outcome_never_learnt,
        keys::payload_changed,
        keys::reused_after_retention,
        keys::missing_key,
        retries::retry_after_ignored,
        retries::spent_key_retried,
    ];
    let mut findings: Vec<Finding> = rules.iter().flat_map(|rule| rule(analysis)).collect();
    findings.extend(references::unexpected_operations(analysis, &findings));
    findings.sort_by_key(|finding| (finding.rule, finding.request_ids.first().copied()));
    findings
}

fn ids<'e>(requests: impl IntoIterator<Item = &'e Request>) -> Vec<Uuid> {
    let mut arrivals: Vec<_> =
        requests.into_iter().map(|request| (request.arrived_at, request.id)).collect();
    arrivals.sort_unstable();
    arrivals.dedup();
    arrivals.into_iter().map(|(_, id)| id).collect()
}

/// Completes "The request ...".
fn left_in_doubt(doubt: &Doubt) -> String {
    let status = doubt.request.status.unwrap_or_default();
    match doubt.cause {
        DoubtCause::NoAnswer if doubt.request.was_hit_by(FaultKind::TruncateResponse) => {
            "got only half an answer".to_owned()
        }
        DoubtCause::NoAnswer if doubt.request.was_hit_by(FaultKind::ErrorAfterCommit) => {
            "got a proxy's error page".to_owned()
        }
        DoubtCause::NoAnswer => "got no answer".to_owned(),
        DoubtCause::ServerError => format!("got a {status}"),
        DoubtCause::InFlight => format!("was still in flight ({status})"),
        DoubtCause::Undecided | DoubtCause::Sending => "was still being decided".to_owned(),
    }
}
