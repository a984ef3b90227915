//! A unit of work: one change of state, with the ledger entries, jobs and events that follow from
//! it. Requests, jobs and control routes all move money through one.

use std::time::Duration;

use umavez_domain::{Kind, Posting, Resource, Status};
use umavez_postgres::{Claim, KeyEnding, NewEvent, NewJob, PendingWrites, Task};
use uuid::Uuid;

use crate::faults::{self, Point};
use crate::{Account, Failure, FaultKind, FaultPlan, Gateway, JournalEntry, Notice, Occasion};

/// Longer than one delivery can take.
const EARLY_WEBHOOK_PATIENCE: Duration = Duration::from_secs(20);

/// What set the work off, which decides the webhook faults that can hit its events.
#[derive(Clone, Copy)]
pub(crate) enum Origin<'a> {
    Request(&'a JournalEntry),
    Control,
    Job,
}

/// Its changes happen at `account.now`.
pub(crate) struct UnitOfWork<'a> {
    pub gateway: &'a Gateway,
    pub account: &'a Account,
    pub writes: PendingWrites<'a>,
    events: Vec<NewEvent>,
    has_due_job: bool,
}

impl<'a> UnitOfWork<'a> {
    pub fn new(gateway: &'a Gateway, account: &'a Account, claim: Option<&'a Claim>) -> Self {
        let writes = PendingWrites::new(&gateway.store, account, claim);
        Self { gateway, account, writes, events: Vec::new(), has_due_job: false }
    }

    /// Also schedules its deadline, in place of any job that it had.
    pub fn save(&mut self, resource: Resource) -> Resource {
        if let Some(due_at) = resource.due_at() {
            self.writes.schedule(NewJob::new(resource.id(), Task::Deadline, due_at));
        }
        self.writes.save(&resource);
        resource
    }

    /// `before` is its status when it was read, or `None` if it is new. Once it has ended, its
    /// job ends too.
    pub fn save_and_announce(
        &mut self,
        resource: Resource,
        before: Option<Status>,
    ) -> Result<Resource, Failure> {
        if let Some(status) = resource.status().filter(|status| Some(*status) != before) {
            self.announce(&resource, status)?;
        }
        if before.is_some() && resource.due_at().is_none() && resource.kind() != Kind::Charge {
            self.writes.end_job(resource.id());
        }
        Ok(self.save(resource))
    }

    pub fn post(&mut self, posting: Option<Posting>) {
        if let Some(posting) = posting {
            self.writes.post(&posting, self.account.now);
        }
    }

    pub fn capture(&mut self, processor_key: String) {
        self.tell_processor(Task::Capture { processor_key });
    }

    pub fn void(&mut self, processor_key: String) {
        self.tell_processor(Task::Void { processor_key });
    }

    /// A job makes the call after the commit, and repeats it until it succeeds.
    fn tell_processor(&mut self, task: Task) {
        self.writes.schedule(NewJob::new(Uuid::now_v7(), task, self.account.now));
        self.has_due_job = true;
    }

    /// Puts an event in the outbox, if the resource's profile has one for this status.
    pub fn announce(&mut self, resource: &Resource, status: Status) -> Result<(), Failure> {
        let head = resource.head();
        let profile = self.gateway.profile(&head.profile)?;
        let Some(event_type) = profile.event_type(resource.kind(), status) else { return Ok(()) };
        let (id, view) = (Uuid::now_v7(), self.gateway.view(Occasion::Lookup));
        self.events.push(NewEvent {
            id,
            operation_id: head.id,
            profile: head.profile.clone(),
            event_type: event_type.into(),
            shown: resource.standings(),
            url: head.order.webhook_url.clone().or_else(|| self.account.webhook_url.clone()),
            has_own_url: head.order.webhook_url.is_some(),
            fault: None,
            body: profile.webhook_body(&Notice {
                id,
                event_type,
                at: self.account.now,
                resource,
                view,
            }),
            created_at: self.account.now,
        });
        Ok(())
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
            match hit.plan.kind {
                FaultKind::WebhookDuplicate => copies = 2,
                FaultKind::WebhookHold => held_by = Some(hit.fault_id),
                _ => {}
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
