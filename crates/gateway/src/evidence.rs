//! Translates an account's history into the verdict's evidence.

use umavez_domain::{Outlook, Resource, Standing};
use umavez_postgres::{EventTrace, OperationSummary};
use umavez_verdict::{self as verdict, Evidence, Verdict};
use uuid::Uuid;

use crate::{Account, Decision, Failure, FaultKind, Gateway, JournalEntry};

impl Gateway {
    pub async fn verdict(&self, account: &Account) -> Result<Verdict, Failure> {
        let evidence = self.evidence(account, None).await?;
        // A long journal would keep a thread of the runtime from every other request.
        let judging = tokio::task::spawn_blocking(move || verdict::judge(&evidence));
        judging.await.map_err(|_| Failure::internal())
    }

    /// With `after`, only what came after that request.
    pub async fn evidence(
        &self,
        account: &Account,
        after: Option<Uuid>,
    ) -> Result<Evidence, Failure> {
        let history = self.store.history(account.id, after).await?;
        let operations = history
            .operations
            .into_iter()
            // An operation is younger than its request, so the store gives those of `after` too.
            .filter(|operation| Some(operation.request_id) > after)
            .filter_map(|operation| self.operation_evidence(operation));
        let deliveries =
            history.acknowledgements.into_iter().map(|acknowledged| verdict::Delivery {
                shown: shown(&acknowledged.shown),
                at: acknowledged.created_at,
                sent_at: acknowledged.sent_at,
            });
        let faults = history.faults.into_iter();
        Ok(Evidence {
            operations: operations.collect(),
            deliveries: deliveries.collect(),
            faults: faults
                .map(|(kind, fired)| verdict::Fault { kind, fired: fired.unsigned_abs() })
                .collect(),
            trimmed: account.journal_trimmed,
            ..self.evidence_of_requests(history.journal)
        })
    }

    /// The same from a part of the history that is already at hand.
    pub(crate) fn evidence_from(
        &self,
        requests: &[&JournalEntry],
        operations: &[Resource],
        events: &[EventTrace],
    ) -> Evidence {
        let operation =
            |resource: &Resource| self.operation_evidence(OperationSummary::of(resource)?);
        let delivery = |event: &EventTrace| {
            let sent_at = event.attempts.iter().find(|attempt| attempt.succeeded())?.real_at;
            Some(verdict::Delivery { shown: shown(&event.shown), at: event.created_at, sent_at })
        };
        Evidence {
            operations: operations.iter().filter_map(operation).collect(),
            deliveries: events.iter().filter_map(delivery).collect(),
            ..self.evidence_of_requests(requests.iter().copied().cloned())
        }
    }

    fn evidence_of_requests(&self, journal: impl IntoIterator<Item = JournalEntry>) -> Evidence {
        let mut requests = Vec::from_iter(journal.into_iter().map(request));
        requests.sort_unstable_by_key(|request| (request.arrived_at, request.id));
        let lease_seconds = self.config.lease.as_secs().try_into().unwrap_or(u32::MAX);
        Evidence { requests, lease_seconds, ..Evidence::default() }
    }

    fn operation_evidence(&self, operation: OperationSummary) -> Option<verdict::Operation> {
        let OperationSummary { id, kind, status, parent_id, request_id, payout, .. } = operation;
        let profile = self.profile(&operation.profile).ok()?;
        Some(verdict::Operation {
            id,
            kind,
            parent_id,
            request_id,
            amount_cents: operation.amount_cents,
            identity: operation.reference.map(|name| profile.purchase_identity(&name).to_owned()),
            standing: status.standing(),
            routine: payout.is_some_and(|(outlook, _)| outlook != Outlook::Undecided),
            ended_at: payout.filter(|_| !status.is_open()).map(|(_, updated_at)| updated_at),
        })
    }
}

fn request(entry: JournalEntry) -> verdict::Request {
    let asked_for = asked_for(&entry);
    // These close the connection before the entry is complete, and a quick client is back by then.
    let cut_short =
        entry.faults.iter().any(|kind| matches!(kind, FaultKind::DropRequest | FaultKind::Crash));
    verdict::Request {
        id: entry.id,
        at: entry.at,
        arrived_at: entry.received_at,
        answered_at: if cut_short { Some(entry.received_at) } else { entry.answered_at },
        profile: entry.profile,
        method: entry.method,
        route: entry.route.unwrap_or_default(),
        path: match entry.query {
            Some(query) => format!("{}?{query}", entry.path),
            None => entry.path,
        },
        asked_for,
        key: entry.key_space.zip(entry.key).map(|(space, value)| verdict::Key { space, value }),
        takes_key: entry.takes_key,
        fingerprint: entry.fingerprint,
        decision: entry.decision,
        differences: entry.differences,
        status: entry.status,
        error: entry.error_code,
        refusal: (entry.decision == Decision::Refused).then_some(entry.explanation),
        retry_after_seconds: entry.retry_after_seconds,
        delivered: entry.delivered,
        faults: entry.faults,
        purchase: entry.purchase,
        shown: shown(&entry.shown),
    }
}

/// The key or id in a lookup's path, or a list's reference. A whole list asks for nothing.
fn asked_for(entry: &JournalEntry) -> Option<String> {
    if entry.decision != Decision::Read {
        None
    } else if entry.route.as_ref()?.ends_with('}') {
        entry.key.clone().or_else(|| entry.path.rsplit('/').next().map(str::to_owned))
    } else {
        listed_reference(entry)
    }
}

pub(crate) fn listed_reference(entry: &JournalEntry) -> Option<String> {
    let mut pairs = url::form_urlencoded::parse(entry.query.as_ref()?.as_bytes());
    pairs.find_map(|(name, value)| (name == "reference").then(|| value.into()))
}

fn shown(shown: &[(Uuid, Standing)]) -> Vec<verdict::Shown> {
    shown
        .iter()
        .map(|&(operation_id, standing)| verdict::Shown { operation_id, standing })
        .collect()
}
