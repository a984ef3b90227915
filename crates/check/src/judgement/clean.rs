//! Judges the clean run, which every other trial is measured against.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;
use umavez_evidence::{Currency, Evidence};
use umavez_verdict::{Context, Finding, Orders, Rule, amounts_of, fit, wording};

use super::baseline::{movements, taken};
use super::{Baseline, Case, Judgement, Variation, conclude, fields, finding};
use crate::Plan;
use crate::record::{EventRecord, Record, money_requests};
use crate::sequence::Sequence;

pub fn judge_clean(plan: &Plan, record: &Record, document: Option<&Value>) -> Judgement {
    let evidence = record.evidence();
    let context =
        Context { orders: Orders::One, expected: &plan.criteria.expected, reruns_at: &[] };
    let mut findings = umavez_verdict::findings(evidence, context);
    let unfit = unfit_for_a_baseline(plan, record);
    if unfit.is_none() {
        let (sequence, baseline) = (&Sequence::default(), &Baseline::of(plan, record));
        let variation = Variation::default();
        let case = Case { plan, sequence, record, baseline, variation, command_waits: true };
        let own = case.belief_findings().into_iter().chain(case.handler_failed());
        for finding in unexpected(plan, evidence).into_iter().chain(own) {
            if findings.iter().all(|other| other.rule != finding.rule) {
                findings.push(finding);
            }
        }
    }
    findings.extend(fields::unknown(evidence, document, &HashSet::new()));
    conclude(plan, record, findings, unfit)
}

fn unexpected(plan: &Plan, evidence: &Evidence) -> Vec<Finding> {
    let (expected, made) = (&plan.criteria.expected, movements(evidence));
    let currency = evidence.operations.first().map_or(Currency::BRL, |each| each.currency);
    let compare = |movement| {
        let (wanted, found) = (amounts_of(expected, movement), amounts_of(&made, movement));
        let (rule, advice) = match found.len().cmp(&wanted.len()) {
            std::cmp::Ordering::Greater => (Rule::DuplicatePayment, wording::KEY_RECIPE),
            std::cmp::Ordering::Less => (
                Rule::PaymentMissing,
                "Give each operation of an order a key of its own, even when two of them look the same: the gateway \
                 takes a key that it knows for a retry.",
            ),
            std::cmp::Ordering::Equal if fit(found.clone(), &wanted) => return None,
            std::cmp::Ordering::Equal => (Rule::WrongAmount, wording::AMOUNT_ADVICE),
        };
        let explanation = format!(
            "With nothing going wrong, the order made {}, where --expect declares {}.",
            wording::movements(movement, found, currency),
            wording::movements(movement, wanted, currency),
        );
        Some(finding(evidence, rule, explanation, advice))
    };
    BTreeSet::from_iter(expected.iter().map(|each| each.movement))
        .into_iter()
        .filter_map(compare)
        .collect()
}

/// The clean run must be a plain success.
fn unfit_for_a_baseline(plan: &Plan, record: &Record) -> Option<String> {
    let (evidence, profile) = (record.evidence(), &plan.profile);
    let stranger =
        money_requests(&evidence.requests).find(|request| request.profile != profile.name);
    // A handler that takes no event at all is more likely set up wrongly than broken, unless it says
    // itself that it failed.
    let refused_event = record.events.iter().find_map(|event| Some((event, event.reply.as_ref()?)));
    let refused_event =
        refused_event.filter(|_| !record.events.iter().any(EventRecord::broke_the_handler));
    Some(if evidence.requests.is_empty() && !plan.interception.is_empty() {
        format!(
            "The command never called the gateway with this account's key. It must send the header `{}`. If \
             it does, --intercept missed it and it may have called the real provider: docs/hosts.md says \
             which clients are covered.",
            profile.credential.replace("KEY", "$UMAVEZ_API_KEY"),
        )
    } else if evidence.requests.is_empty() {
        let elsewhere = format!(" The gateway was at {}: does --client-url lead there?", plan.url);
        format!(
            "The command never called the gateway with this account's key. It must send its requests to \
             $UMAVEZ_BASE_URL, which ends in {}, with the header `{}`, for the order $UMAVEZ_ORDER_ID.{}",
            profile.prefix,
            profile.credential.replace("KEY", "$UMAVEZ_API_KEY"),
            if plan.client_url == plan.url { "" } else { &elsewhere },
        )
    } else if let Some(request) = stranger {
        format!(
            "The command speaks the {0} profile, not {1}. Use --profile {0}.",
            request.profile, profile.name
        )
    } else if evidence.operations.is_empty() {
        "The command called the gateway but made no operation, so there is nothing to put through failures.".to_owned()
    } else if taken(evidence).is_empty() {
        "The command made no operation that ended paid, payable or undecided. Use a card or Pix key that is approved."
            .to_owned()
    } else if plan.state.is_none() && !record.exits().all(|exit| exit.succeeded()) {
        "The command's purchase was accepted, but it did not exit 0. Its exit code is how the check knows what it \
         believes: 0 for paid, payable or still being decided."
            .to_owned()
    } else if let Some((event, reply)) =
        refused_event.filter(|_| plan.webhook_url.is_some() && !record.has_acknowledged_event())
    {
        format!(
            "The receiver at --webhook-url did not acknowledge {}: {}. It must check signatures with \
             $UMAVEZ_WEBHOOK_SECRET, and answer 200.",
            event.event_type,
            reply.problem(),
        )
    } else {
        return None;
    })
}
