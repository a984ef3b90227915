//! What the verdict can rightly say from part of a journal.
//!
//! Most rules turn on what the client knew, which only an unbroken window of requests shows. Two
//! payments with one name are a duplicate whatever it knew, so those are found at any distance.

use std::collections::HashMap;

use umavez_domain::Resource;
use umavez_postgres::{Acknowledgement, EventSummary, HistoryRow, OperationSummary};
use umavez_verdict::{Context, Finding, Rule};
use uuid::Uuid;

use crate::evidence::EvidenceBuilder;
use crate::{Gateway, JournalEntry};

/// Consecutive entries of the journal, oldest first.
#[derive(Default)]
pub struct JournalWindow {
    pub requests: Vec<JournalEntry>,
    /// Nothing comes after it.
    pub is_newest: bool,
}

pub fn find<'a>(
    gateway: &Gateway,
    window: &JournalWindow,
    scattered: impl Iterator<Item = &'a JournalEntry>,
    operations: &[Resource],
    events: &[EventSummary],
) -> Vec<Finding> {
    let judge = |requests: &[&JournalEntry]| {
        let mut builder = EvidenceBuilder::new(gateway, None);
        let requests = requests.iter().map(|&entry| HistoryRow::Request(entry.clone().into()));
        let operations =
            operations.iter().filter_map(OperationSummary::of).map(HistoryRow::Operation);
        let events = events.iter().filter_map(acknowledgement).map(HistoryRow::Acknowledgement);
        requests.chain(operations).chain(events).for_each(|row| builder.add(row));
        umavez_verdict::findings(&builder.finish(), Context::default())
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

    let mut nearby = judge(&Vec::from_iter(&window.requests));
    nearby.retain(|finding| match finding.rule {
        Rule::DuplicatePayment => !findings.iter().any(|known| share_a_request(known, finding)),
        // The client may have learnt it after the window ends.
        Rule::OutcomeNeverLearnt => window.is_newest,
        _ => true,
    });
    findings.extend(nearby);
    findings.sort_by_key(|finding| finding.rule);
    findings
}

fn acknowledgement(event: &EventSummary) -> Option<Acknowledgement> {
    let sent_at = event.attempts.iter().find(|attempt| attempt.succeeded())?.real_at;
    Some(Acknowledgement { shown: event.shown.clone(), created_at: event.created_at, sent_at })
}

fn share_a_request(one: &Finding, other: &Finding) -> bool {
    one.request_ids.iter().any(|id| other.request_ids.contains(id))
}
