//! Turns the rows of an account's history into evidence, one at a time, sharing the text that repeats.

use std::collections::HashSet;
use std::sync::Arc;

use chrono::{TimeDelta, Utc};
use umavez_domain::{Outlook, Role, Standing};
use umavez_evidence::{
    ArcStr, Delivery, Evidence, FaultKind, Key, Operation, Purchase, Request, Shown,
};
use umavez_postgres::{Acknowledgement, History, OperationSummary, StoreError};
use umavez_verdict::{Selection, Survey};
use uuid::{Builder, Uuid};

use crate::{Decision, Gateway, JournalEntry};

/// How much of a history is kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    Whole,
    /// Only what can take part in a finding.
    Selected,
    /// The same, for a verdict that nobody asked for. It must not blame the requests that are under way.
    SelectedBeforeTraffic,
}

/// A request that began longer ago than this, and has committed but not answered, is not mere traffic.
const TRAFFIC_SPAN: TimeDelta = TimeDelta::seconds(10);

struct EvidenceBuilder<'a> {
    gateway: &'a Gateway,
    texts: HashSet<ArcStr>,
    purchases: HashSet<Arc<Purchase>>,
}

impl Gateway {
    /// With `after`, only what came after that request.
    pub(crate) async fn read_evidence(
        &self,
        account_id: Uuid,
        after: Option<Uuid>,
        extent: Extent,
    ) -> Result<Evidence, StoreError> {
        let mut history = self.store.history(account_id, after).await?;
        if extent == Extent::SelectedBeforeTraffic {
            let milliseconds = (Utc::now() - TRAFFIC_SPAN).timestamp_millis().cast_unsigned();
            let recent = Builder::from_unix_timestamp_millis(milliseconds, &[0; 10]).into_uuid();
            history.end_before_traffic(recent).await?;
        }
        let mut builder =
            EvidenceBuilder { gateway: self, texts: HashSet::new(), purchases: HashSet::new() };
        let (mut requests, mut operations, mut deliveries) = (Vec::new(), Vec::new(), Vec::new());

        let mut survey = (extent != Extent::Whole).then(Survey::default);
        let take_request = |entry| {
            let request = builder.request(entry);
            if survey.as_mut().is_none_or(|survey| survey.keeps_request(&request)) {
                requests.push(builder.kept(request));
            }
        };
        history.requests(None, take_request).await?;
        let mut selection = match survey {
            Some(survey) => Some(builder.select(survey, &mut history, &mut requests).await?),
            None => None,
        };
        requests.sort_unstable_by_key(|request| (request.arrived_at, request.id));

        let take_operation = |summary| {
            let is_kept = |each: &_| {
                selection.as_mut().is_none_or(|selection| selection.keeps_operation(each))
            };
            operations.extend(builder.operation(summary).filter(is_kept));
        };
        history.operations(false, take_operation).await?;
        operations.sort_unstable_by_key(|operation: &Operation| operation.id);

        let matters =
            |id: Uuid| selection.as_ref().is_none_or(|selection| selection.keeps_news_of(id));
        let take_delivery = |event: Acknowledgement| {
            if event.shown.iter().any(|(id, _)| matters(*id)) {
                let (at, sent_at) = (event.created_at, event.sent_at);
                deliveries.push(Delivery { shown: shown(&event.shown), at, sent_at });
            }
        };
        history.acknowledgements(take_delivery).await?;

        Ok(Evidence {
            requests,
            operations,
            deliveries,
            faults: history.faults().await?,
            lease_seconds: self.config.lease.as_secs().try_into().unwrap_or(u32::MAX),
            set_aside: selection.and_then(|selection| selection.set_aside),
            ..Evidence::default()
        })
    }
}

impl EvidenceBuilder<'_> {
    /// Ends the survey, and adds to `requests` those that it set aside and needs after all.
    async fn select(
        &mut self,
        mut survey: Survey,
        history: &mut History,
        requests: &mut Vec<Request>,
    ) -> Result<Selection, StoreError> {
        let note = |summary| self.operation(summary).iter().for_each(|it| survey.add_operation(it));
        history.operations(true, note).await?;
        let selection = survey.finish();
        requests.reserve_exact(selection.needed.len());
        let take = |entry| {
            let request = self.request(entry);
            requests.push(self.kept(request));
        };
        history.requests(Some(&selection.needed), take).await?;
        Ok(selection)
    }

    fn request(&mut self, entry: JournalEntry) -> Request {
        // These close the connection before the entry is complete, and a quick client is back by then.
        let cut_short = entry.faults.iter().any(|kind| kind.cuts_off());
        let path = match entry.query {
            Some(query) => format!("{}?{query}", entry.path),
            None => entry.path,
        };
        let (searched, asked_for) =
            entry.search.map(|search| (search.kinds, search.name)).unwrap_or_default();
        let key = entry.key.map(ArcStr::from);
        Request {
            id: entry.id,
            at: entry.at,
            arrived_at: entry.received_at,
            answered_at: if cut_short { Some(entry.received_at) } else { entry.answered_at },
            stalled: entry.faults.contains(&FaultKind::StallRequest) && entry.answered_at.is_none(),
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
            purchase: entry.purchase.map(Arc::new),
            named_by_key: entry.named_by_key,
            shown: shown(&entry.shown),
        }
    }

    /// Requests that are kept share their payloads too, which retries and lookalikes repeat.
    fn kept(&mut self, mut request: Request) -> Request {
        request.fingerprint = request.fingerprint.map(|digest| self.share(&digest));
        request.purchase = request.purchase.map(|purchase| {
            let shared = self.purchases.get(&purchase).cloned().unwrap_or(purchase);
            self.purchases.insert(shared.clone());
            shared
        });
        request
    }

    fn operation(&mut self, operation: OperationSummary) -> Option<Operation> {
        let OperationSummary { id, kind, status, parent_id, request_id, payout, .. } = operation;
        let profile = self.gateway.profile(&operation.profile).ok()?;
        let identity = operation.reference.map(|name| profile.purchase_identity(&name).into());
        let (public_id, noun) =
            (profile.public_id(kind, id, parent_id), self.share(profile.noun(kind)));
        Some(Operation {
            id,
            public_id: (public_id != id.to_string()).then(|| public_id.into()),
            kind,
            noun,
            currency: operation.currency,
            method: operation.method,
            parent_id,
            request_id,
            amount_cents: operation.amount_cents,
            identity,
            standing: status.standing(),
            routine: payout.is_some_and(|(outlook, _)| outlook != Outlook::Undecided),
            awaits_payer: kind.role() != Some(Role::Holder) && status.awaits_payer(),
            ended_at: payout.filter(|_| !status.is_open()).map(|(_, updated_at)| updated_at),
        })
    }

    /// Only for text that is likely to repeat, since it is kept even if its request is not.
    fn share(&mut self, text: &str) -> ArcStr {
        self.texts.get(text).cloned().unwrap_or_else(|| {
            let text = ArcStr::from(text);
            self.texts.insert(text.clone());
            text
        })
    }
}

fn shown(shown: &[(Uuid, Standing)]) -> Box<[Shown]> {
    shown.iter().map(|&(operation_id, standing)| Shown { operation_id, standing }).collect()
}
