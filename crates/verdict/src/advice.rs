//! What a provider's SDK adds to a fix. Each SDK makes a new key for each call unless it is given one.

use std::collections::HashMap;

use crate::{Evidence, Finding, Request, Rule};

/// Ends the advice of each finding about keys with the option that gives the SDK a key.
pub fn name_key_option(findings: &mut [Finding], evidence: &Evidence) {
    let advised = evidence.requests.iter().filter(|request| request.key_advice.is_some());
    let advised: HashMap<_, &Request> = advised.map(|request| (request.id, request)).collect();
    for finding in findings {
        let is_about_keys = matches!(
            finding.rule,
            Rule::DuplicatePayment
                | Rule::NewKeyAfterUnknownOutcome
                | Rule::KeyReused
                | Rule::MissingKey
        );
        let option = finding.request_ids.iter().find_map(|id| advised.get(id)?.key_advice.as_ref());
        if let Some(option) = option.filter(|_| is_about_keys) {
            finding.advice = format!("{} {option}", finding.advice);
        }
    }
}
