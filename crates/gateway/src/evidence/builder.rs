//! Turns the rows of an account's history into evidence, one at a time, sharing the text that repeats.

use std::collections::HashSet;
use std::sync::Arc;

use umavez_domain::{Kind, Outlook, Standing, Status};
use umavez_evidence::{
    ArcStr, Delivery, Evidence, Fault, Key, Operation, Purchase, Request, Shown,
};
use umavez_postgres::{HistoryRow, OperationSummary};
use uuid::Uuid;

use crate::{Decision, Gateway, JournalEntry};

pub(crate) struct EvidenceBuilder<'a> {
    gateway: &'a Gateway,
    after: Option<Uuid>,
    evidence: Evidence,
    texts: HashSet<ArcStr>,
    purchases: HashSet<Arc<Purchase>>,
}

impl<'a> EvidenceBuilder<'a> {
    /// Operations that were made by the request `after`, or an earlier one, are left out.
    pub fn new(gateway: &'a Gateway, after: Option<Uuid>) -> Self {
        let lease_seconds = gateway.config.lease.as_secs().try_into().unwrap_or(u32::MAX);
        let evidence = Evidence { lease_seconds, ..Evidence::default() };
        Self { gateway, after, evidence, texts: HashSet::new(), purchases: HashSet::new() }
    }

    pub fn add(&mut self, row: HistoryRow) {
        match row {
            HistoryRow::Request(entry) => self.add_request(*entry),
            HistoryRow::Operation(operation) => self.add_operation(operation),
            HistoryRow::Acknowledgement(event) => self.evidence.deliveries.push(Delivery {
                shown: shown(&event.shown),
                at: event.created_at,
                sent_at: event.sent_at,
            }),
            HistoryRow::Fault { kind, fired } => {
                self.evidence.faults.push(Fault { kind, fired: fired.unsigned_abs() });
            }
        }
    }

    pub fn finish(mut self) -> Evidence {
        self.evidence.requests.sort_unstable_by_key(|request| (request.arrived_at, request.id));
        self.evidence
    }

    fn add_request(&mut self, entry: JournalEntry) {
        // These close the connection before the entry is complete, and a quick client is back by then.
        let cut_short = entry.faults.iter().any(|kind| kind.cuts_off());
        let path = match entry.query {
            Some(query) => format!("{}?{query}", entry.path),
            None => entry.path,
        };
        let (searched, asked_for) =
            entry.search.map(|search| (search.kinds, search.name)).unwrap_or_default();
        let key = entry.key.map(|key| self.share(&key));
        let request = Request {
            id: entry.id,
            at: entry.at,
            arrived_at: entry.received_at,
            answered_at: if cut_short { Some(entry.received_at) } else { entry.answered_at },
            profile: self.share(&entry.profile),
            method: self.share(&entry.method),
            route: self.share(&entry.route.unwrap_or_default()),
            path: self.share(&path),
            searched: searched.into(),
            asked_for: asked_for.map(|name| self.share(&name)),
            ignored_key: key
                .clone()
                .filter(|_| entry.key_space.is_none() && entry.purchase.is_some()),
            key: entry
                .key_space
                .zip(key)
                .map(|(space, value)| Key { space: self.share(&space), value }),
            takes_key: entry.takes_key,
            key_place: entry.key_place.map(|place| self.share(&place)),
            key_advice: entry.key_advice.map(|advice| self.share(&advice)),
            key_retention_seconds: entry.key_retention_seconds,
            fingerprint: entry.fingerprint.map(Into::into),
            decision: entry.decision,
            differences: entry.differences.iter().map(|path| self.share(path)).collect(),
            ignored_fields: entry.ignored_fields.iter().map(|path| self.share(path)).collect(),
            status: entry.status,
            told: entry.told,
            error: entry.error_code.map(|code| self.share(&code)),
            refusal: (entry.decision == Decision::Refused).then(|| self.share(&entry.explanation)),
            retry_after_seconds: entry.retry_after_seconds,
            delivered: entry.delivered,
            faults: entry.faults.into(),
            purchase: entry.purchase.map(|purchase| self.share_purchase(purchase)),
            named_by_key: entry.named_by_key,
            shown: shown(&entry.shown),
        };
        self.evidence.requests.push(request);
    }

    fn add_operation(&mut self, operation: OperationSummary) {
        let OperationSummary { id, kind, status, parent_id, request_id, payout, .. } = operation;
        let Ok(profile) = self.gateway.profile(&operation.profile) else { return };
        if Some(request_id) <= self.after {
            return;
        }
        let identity = operation.reference.map(|name| self.share(profile.purchase_identity(&name)));
        let (public_id, noun) = (profile.public_id(kind, id), self.share(profile.noun(kind)));
        self.evidence.operations.push(Operation {
            id,
            public_id: (public_id != id.to_string()).then(|| public_id.into()),
            kind,
            noun,
            currency: operation.currency,
            parent_id,
            request_id,
            amount_cents: operation.amount_cents,
            identity,
            standing: status.standing(),
            routine: payout.is_some_and(|(outlook, _)| outlook != Outlook::Undecided),
            awaits_payer: kind != Kind::Charge
                && matches!(status, Status::Pending | Status::RequiresAction),
            ended_at: payout.filter(|_| !status.is_open()).map(|(_, updated_at)| updated_at),
        });
    }

    fn share(&mut self, text: &str) -> ArcStr {
        self.texts.get(text).cloned().unwrap_or_else(|| {
            let text = ArcStr::from(text);
            self.texts.insert(text.clone());
            text
        })
    }

    fn share_purchase(&mut self, purchase: Purchase) -> Arc<Purchase> {
        self.purchases.get(&purchase).cloned().unwrap_or_else(|| {
            let purchase = Arc::new(purchase);
            self.purchases.insert(purchase.clone());
            purchase
        })
    }
}

fn shown(shown: &[(Uuid, Standing)]) -> Box<[Shown]> {
    shown.iter().map(|&(operation_id, standing)| Shown { operation_id, standing }).collect()
}
