//! What the verdict can rightly say from part of a journal.
//!
//! Most rules turn on what the client knew, which only an unbroken stretch of requests shows. Two
//! payments with one name are a duplicate whatever it knew, so those are found at any distance.

use std::collections::HashMap;

use umavez_domain::Resource;
use umavez_postgres::EventTrace;
use umavez_verdict::{Finding, Orders, Rule};
use uuid::Uuid;

use crate::{Gateway, JournalEntry};

/// Consecutive entries of the journal, oldest first.
#[derive(Default)]
pub struct Stretch {
    pub requests: Vec<JournalEntry>,
    /// Nothing comes after it.
    pub is_newest: bool,
}

pub fn find<'a>(
    gateway: &Gateway,
    stretch: &Stretch,
    scattered: impl Iterator<Item = &'a JournalEntry>,
    operations: &[Resource],
    events: &[EventTrace],
) -> Vec<Finding> {
    let judge = |requests: &[&JournalEntry]| {
        umavez_verdict::findings(
            &gateway.evidence_from(requests, operations, events),
            Orders::Unknown,
        )
    };
    let (named, names): (Vec<&JournalEntry>, HashMap<Uuid, &String>) = scattered
        .filter_map(|entry| Some((entry, (entry.id, entry.purchase.as_ref()?.identity.as_ref()?))))
        .unzip();
    let mut findings = judge(&named);
    findings.retain(|finding| {
        let ids = &finding.request_ids;
        finding.rule == Rule::DuplicatePayment
            && ids.windows(2).all(|pair| names[&pair[0]] == names[&pair[1]])
    });

    let mut nearby = judge(&Vec::from_iter(&stretch.requests));
    nearby.retain(|finding| match finding.rule {
        Rule::DuplicatePayment => !findings.iter().any(|known| share_a_request(known, finding)),
        // The client may have learnt it after the stretch ends.
        Rule::OutcomeNeverLearnt => stretch.is_newest,
        _ => true,
    });
    findings.extend(nearby);
    findings.sort_by_key(|finding| finding.rule);
    findings
}

fn share_a_request(one: &Finding, other: &Finding) -> bool {
    one.request_ids.iter().any(|id| other.request_ids.contains(id))
}
