//! A unit of work: one change of state, with the ledger entries, jobs and events that follow from
//! it. Requests, jobs and control routes all move money through one.

use std::time::Duration;

use umavez_domain::{Posting, Resource};
use umavez_postgres::{Claim, KeyEnding, NewEvent, NewJob, PendingWrites, Task};
use uuid::Uuid;

use crate::faults::{self, Point};
use crate::{
    Account, Failure, FaultKind, FaultPlan, Gateway, JournalEntry, Notice, Occasion, Profile,
};

/// Longer than one delivery can take.
const EARLY_WEBHOOK_PATIENCE: Duration = Duration::from_secs(20);

/// What set the work off, which decides the webhook faults that can hit its events.
#[derive(Clone, Copy)]
pub(crate) enum Origin<'a> {
    Request(&'a JournalEntry),
    Control,
    Job,
}

/// Every change in a unit happens at `account.now`.
pub(crate) struct UnitOfWork<'a> {
    pub gateway: &'a Gateway,
    pub account: &'a Account,
    pub writes: PendingWrites<'a>,
    events: Vec<NewEvent>,
    has_due_job: bool,
}

impl<'a> UnitOfWork<'a> {
    pub fn new(gateway: &'a Gateway, account: &'a Account, claim: Option<&Claim>) -> Self {
        let writes = PendingWrites::new(&gateway.store, account, claim);
        Self { gateway, account, writes, events: Vec::new(), has_due_job: false }
    }

    /// `before` is the resource as it was read, or `None` if it is new. The profile's events for
    /// the change go in the outbox, and an operation's job is set to its deadline, or ends.
    pub fn save(
        &mut self,
        before: Option<&Resource>,
        resource: impl Into<Resource>,
    ) -> Result<Resource, Failure> {
        let resource = resource.into();
        let profile = self.gateway.profile(&resource.meta().profile)?;
        for event_type in profile.events(before, &resource) {
            self.announce(profile, event_type, before, &resource);
        }
        match resource.due_at() {
            Some(at) => self.writes.schedule(NewJob::new(resource.id(), Task::Deadline, at)),
            None if before.and_then(Resource::due_at).is_some() => {
                self.writes.end_job(resource.id())
            }
            None => {}
        }
        self.writes.save(resource.clone());
        Ok(resource)
    }

    pub fn post(&mut self, posting: Option<Posting>) {
        if let Some(posting) = posting {
            self.writes.post(&posting, self.account.now);
        }
    }

    pub fn void(&mut self, processor_key: String) {
        self.tell_processor(Task::Void { processor_key });
    }

    /// A job makes the call after the commit, and repeats it until it succeeds.
    pub fn tell_processor(&mut self, task: Task) {
        self.writes.schedule(NewJob::new(Uuid::now_v7(), task, self.account.now));
        self.has_due_job = true;
    }

    fn announce(
        &mut self,
        profile: &dyn Profile,
        event_type: &'static str,
        before: Option<&Resource>,
        resource: &Resource,
    ) {
        let meta = resource.meta();
        let (id, view) = (Uuid::now_v7(), self.gateway.view(Occasion::Lookup));
        self.events.push(NewEvent {
            id,
            operation_id: meta.id,
            profile: meta.profile.clone(),
            event_type: event_type.into(),
            shown: resource.standings(),
            url: meta.merchant.webhook_url.clone().or_else(|| self.account.webhook_url.clone()),
            has_own_url: meta.merchant.webhook_url.is_some(),
            fault: None,
            body: profile.webhook_body(&Notice {
                id,
                event_type,
                at: self.account.now,
                resource,
                before,
                view,
            }),
            created_at: self.account.now,
        });
    }

    /// For work that has no claim.
    pub async fn commit_without_key(self, origin: Origin<'_>) -> Result<(), Failure> {
        self.commit(KeyEnding::Keep, origin).await
    }

    pub async fn commit(mut self, ending: KeyEnding, origin: Origin<'_>) -> Result<(), Failure> {
        let mut early = Vec::new();
        for mut event in std::mem::take(&mut self.events) {
            self.schedule_delivery(&mut event, origin).await?;
            early.extend((event.fault == Some(FaultKind::WebhookEarly)).then_some(event.id));
            self.writes.publish(event);
        }
        let Self { gateway, account, writes, has_due_job, .. } = self;
        writes.commit(ending).await?;
        if has_due_job {
            gateway.job_due.notify_one();
        }
        for event_id in early {
            // The work has committed, so nothing that goes wrong here may fail the request.
            let _ = tokio::time::timeout(
                EARLY_WEBHOOK_PATIENCE,
                gateway.first_attempt(account, event_id),
            )
            .await;
        }
        Ok(())
    }

    async fn schedule_delivery(
        &mut self,
        event: &mut NewEvent,
        origin: Origin<'_>,
    ) -> Result<(), Failure> {
        if event.url.is_none() {
            return Ok(());
        }
        let matches = |plan: &FaultPlan| {
            plan.event.as_ref().is_none_or(|wanted| *wanted == event.event_type)
                && match (origin, &plan.path) {
                    (Origin::Request(request), Some(pattern)) => {
                        faults::matches_path(pattern, &request.path)
                    }
                    (_, Some(_)) => false,
                    (Origin::Job, None) => plan.kind != FaultKind::WebhookEarly,
                    (_, None) => true,
                }
        };
        let (mut copies, mut held_by, mut fault) = (1, None, None);
        for point in [Point::EventTiming, Point::EventCopies] {
            let armed = faults::armed_at(self.account, point, matches);
            if armed.is_empty() || fault == Some(FaultKind::WebhookDrop) {
                continue;
            }
            let Some(hit) = self.writes.hit_fault(&armed).await? else { continue };
            if hit.plan.kind == FaultKind::WebhookDuplicate {
                copies = 2;
            } else if hit.plan.kind == FaultKind::WebhookHold {
                held_by = Some(hit.fault_id);
            }
            fault.get_or_insert(hit.plan.kind);
        }
        event.fault = fault;
        if fault != Some(FaultKind::WebhookDrop) {
            let (task, due_at) = (
                Task::Deliver { failures: 0, copies },
                held_by.is_none().then_some(self.account.now),
            );
            self.writes.schedule(NewJob {
                id: event.id,
                task,
                receiver: event.own_url(),
                due_at,
                held_by,
            });
            self.has_due_job = true;
        }
        Ok(())
    }
}
