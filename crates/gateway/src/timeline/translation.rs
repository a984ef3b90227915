//! Part of an account's history, as the verdict's evidence.

use serde::Serialize;
use serde::de::DeserializeOwned;
use umavez_domain::{Outlook, Resource, Standing};
use umavez_postgres::EventTrace;
use umavez_verdict::{Delivery, Evidence, Key, Operation, Purchase, Request, Shown};
use uuid::Uuid;

use crate::{Decision, FaultKind, Gateway, JournalEntry};

pub fn evidence(
    gateway: &Gateway,
    requests: &[&JournalEntry],
    operations: &[Resource],
    events: &[EventTrace],
) -> Evidence {
    let mut requests = Vec::from_iter(requests.iter().filter_map(|&entry| request(entry.clone())));
    requests.sort_unstable_by_key(|request| (request.arrived_at, request.id));
    let delivery = |event: &EventTrace| {
        let sent_at = event.attempts.iter().find(|attempt| attempt.succeeded())?.real_at;
        Some(Delivery { shown: shown(&event.shown), at: event.created_at, sent_at })
    };
    Evidence {
        requests,
        operations: operations.iter().filter_map(|each| operation(gateway, each)).collect(),
        deliveries: events.iter().filter_map(delivery).collect(),
        lease_seconds: gateway.lease().num_seconds().try_into().unwrap_or(u32::MAX),
        ..Evidence::default()
    }
}

fn request(entry: JournalEntry) -> Option<Request> {
    let is_lookup = entry.route.as_ref().is_some_and(|route| route.ends_with('}'));
    let asked_for = match entry.decision {
        Decision::Read if is_lookup => {
            entry.key.clone().or_else(|| entry.path.rsplit('/').next().map(Into::into))
        }
        _ => super::stories::listed_reference(&entry),
    };
    let cut = [FaultKind::DropRequest, FaultKind::Crash].iter().any(|k| entry.faults.contains(k));
    let purchase = entry.purchase.and_then(|purchase| {
        let crate::Purchase { kind, amount_cents, identity, party, description, target_id } =
            purchase;
        Some(Purchase {
            kind: same(kind)?,
            amount_cents,
            identity,
            party,
            description,
            target: target_id,
        })
    });
    Some(Request {
        asked_for,
        purchase,
        answered_at: cut.then_some(entry.received_at).or(entry.answered_at),
        decision: same(entry.decision)?,
        faults: same(&entry.faults)?,
        shown: shown(&entry.shown),
        key: entry.key_space.zip(entry.key).map(|(space, value)| Key { space, value }),
        route: entry.route.unwrap_or_default(),
        refusal: None,
        arrived_at: entry.received_at,
        at: entry.at,
        delivered: entry.delivered,
        differences: entry.differences,
        error: entry.error_code,
        fingerprint: entry.fingerprint,
        id: entry.id,
        method: entry.method,
        path: entry.path,
        profile: entry.profile,
        retry_after_seconds: entry.retry_after_seconds,
        status: entry.status,
        takes_key: entry.takes_key,
    })
}

fn operation(gateway: &Gateway, resource: &Resource) -> Option<Operation> {
    let (head, status) = (resource.head(), resource.status()?);
    let (routine, ended_at) = match resource {
        Resource::Payout(payout) => {
            (payout.outlook != Outlook::Undecided, (!status.is_open()).then_some(payout.updated_at))
        }
        _ => (false, None),
    };
    let reference = head.order.reference.as_ref();
    Some(Operation {
        routine,
        ended_at,
        identity: reference.map(|reference| gateway.identity(&head.profile, reference).into()),
        standing: same(status.standing())?,
        kind: same(head.kind)?,
        amount_cents: resource.amount()?.cents(),
        id: head.id,
        parent_id: head.parent_id,
        request_id: head.request_id,
    })
}

fn shown(shown: &[(Uuid, Standing)]) -> Vec<Shown> {
    let each = |&(operation_id, standing): &(Uuid, Standing)| {
        Some(Shown { operation_id, standing: same(standing)? })
    };
    shown.iter().filter_map(each).collect()
}

/// The verdict's word for one of the core's, which is spelled the same.
fn same<T: DeserializeOwned>(word: impl Serialize) -> Option<T> {
    serde_json::from_value(serde_json::to_value(word).ok()?).ok()
}
