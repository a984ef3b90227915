//! One operation's writes, with the jobs and events that follow from them. Requests, jobs and
//! control routes all change money through a [`Work`].

use std::time::Duration;

use chrono::{DateTime, Utc};
use umavez_domain::{Posting, Resource, Status, WrongKind};
use umavez_postgres::{Claim, NewEvent, NewJob, Task, Unit};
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

pub(crate) struct Work<'a> {
    pub gateway: &'a Gateway,
    pub account: &'a Account,
    pub unit: Unit<'a>,
    pub now: DateTime<Utc>,
    events: Vec<NewEvent>,
    has_due_job: bool,
}

impl<'a> Work<'a> {
    pub fn new(gateway: &'a Gateway, account: &'a Account, claim: Option<&'a Claim>) -> Self {
        let unit = Unit::new(&gateway.store, account, claim);
        Self { gateway, account, unit, now: account.now, events: Vec::new(), has_due_job: false }
    }

    pub async fn lock<T: TryFrom<Resource, Error = WrongKind>>(
        &mut self,
        id: Uuid,
    ) -> Result<T, Failure> {
        Ok(self.unit.lock(id).await?.ok_or_else(|| Failure::not_found("operation"))?.try_into()?)
    }

    /// The parent of a resource that is locked.
    pub async fn parent<T: TryFrom<Resource, Error = WrongKind>>(
        &mut self,
        id: Uuid,
    ) -> Result<T, Failure> {
        Ok(self.unit.read(id).await?.ok_or_else(Failure::internal)?.try_into()?)
    }

    /// Also keeps the resource's one job in step with its deadline.
    pub fn save(&mut self, resource: impl Into<Resource>) {
        let resource = resource.into();
        match resource.due_at() {
            Some(due_at) => self.unit.schedule(NewJob::new(resource.id(), Task::Deadline, due_at)),
            None => self.unit.end_job(resource.id()),
        }
        self.unit.save(resource);
    }

    pub fn post(&mut self, posting: &Posting) {
        self.unit.post(posting, self.now);
    }

    /// Has a job tell the processor, after the commit.
    pub fn instruct(&mut self, task: Task) {
        self.unit.schedule(NewJob::new(Uuid::now_v7(), task, self.now));
        self.has_due_job = true;
    }

    /// Puts an event in the outbox, if the resource's profile has one for this status.
    pub fn announce(&mut self, resource: &Resource, status: Status) -> Result<(), Failure> {
        let head = resource.head();
        let profile = self.gateway.profile(&head.profile)?;
        let Some(event_type) = profile.event_type(head.kind, status) else { return Ok(()) };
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
            body: profile.webhook_body(&Notice { id, event_type, at: self.now, resource, view }),
            created_at: self.now,
        });
        Ok(())
    }

    pub async fn commit(mut self, origin: Origin<'_>) -> Result<(), Failure> {
        let mut early = Vec::new();
        for mut event in std::mem::take(&mut self.events) {
            self.schedule_delivery(&mut event, origin).await?;
            early.extend((event.fault == Some(FaultKind::WebhookEarly)).then_some(event.id));
            self.unit.publish(event);
        }
        let Self { gateway, account, unit, has_due_job, .. } = self;
        unit.commit().await?;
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
            let Some(hit) = self.unit.hit_fault(&armed).await? else { continue };
            match hit.plan.kind {
                FaultKind::WebhookDuplicate => copies = 2,
                FaultKind::WebhookHold => held_by = Some(hit.fault_id),
                _ => {}
            }
            fault.get_or_insert(hit.plan.kind);
        }
        event.fault = fault;
        if fault != Some(FaultKind::WebhookDrop) {
            let (task, due_at) =
                (Task::Deliver { failures: 0, copies }, held_by.is_none().then_some(self.now));
            self.unit.schedule(NewJob {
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
