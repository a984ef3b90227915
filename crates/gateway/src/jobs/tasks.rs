//! What each job does. An operation changes at the time that it fell due, however late the job runs.

use umavez_domain::{Kind, Resource};
use umavez_idempotency::State;
use umavez_postgres::{Claim, Job, Task};
use uuid::Uuid;

use crate::kept::KeptRequest;
use crate::outcome::{Outcome, Start};
use crate::payments::EndWait;
use crate::run::{Command, Execution};
use crate::{Account, Cause, Failure, Gateway};

impl Gateway {
    pub(super) async fn run_job(&self, job: &Job) -> Result<(), Failure> {
        match &job.task {
            Task::Deadline => return self.meet_deadline(job).await,
            Task::Resume { space, key } => return self.resume(job, space, key).await,
            Task::Deliver { failures, copies } => {
                return self.deliver(job, *failures, *copies).await;
            }
            Task::Capture { processor_key, part } => {
                self.processor.capture(processor_key, *part).await?
            }
            Task::Void { processor_key } => self.processor.void(processor_key).await?,
            Task::Send { refund_id } => self.send_settled_refund(&job.account, *refund_id).await?,
        }
        Ok(self.store.finish_job(job).await?)
    }

    /// Saving the resource replaces or ends this job, in the same commit.
    async fn meet_deadline(&self, job: &Job) -> Result<(), Failure> {
        let account = at_due_time(job);
        let found = self.store.resource(account.id, job.id, Kind::ALL).await?;
        let Some(resource) = found.filter(|resource| resource.due_at().is_some()) else {
            return Ok(self.store.finish_job(job).await?);
        };
        // The list of what each type does when it falls due.
        let command: Command = match &resource {
            Resource::Transaction(_) | Resource::PaymentIntent(_) | Resource::PixCharge(_) => {
                let payment = resource.payment().ok_or_else(Failure::internal)?.clone();
                EndWait { kind: resource.kind(), payment }.into()
            }
            Resource::Refund(_) | Resource::Withdrawal(_) | Resource::PixTransfer(_) => {
                let payout = resource.payout().ok_or_else(Failure::internal)?;
                return match self.run_payout(&account, payout).await {
                    // Something else ended it first.
                    Err(failure) if failure.cause == Cause::InvalidState => {
                        Ok(self.store.finish_job(job).await?)
                    }
                    result => result,
                };
            }
            // These never have a deadline.
            Resource::Charge(_)
            | Resource::PlannedCharge(_)
            | Resource::Customer(_)
            | Resource::PaymentMethod(_)
            | Resource::CardToken(_)
            | Resource::ThreeDsSession(_) => return Err(Failure::internal()),
        };
        let (meta, profile) = (resource.meta(), self.profile(&resource.meta().profile)?);
        Execution::new(self, &account, profile, meta.id, meta.request_id)
            .run_for_job(&command)
            .await
    }

    /// Takes over a claim whose holder is gone, and finishes the request that it keeps.
    async fn resume(&self, job: &Job, space: &str, key: &str) -> Result<(), Failure> {
        let stored = self.store.key(&job.account, space, key).await?;
        let stored = stored.filter(|stored| stored.resource_id == job.id);
        let state = stored.as_ref().map(|stored| stored.record.state);
        let (Some(stored), Some(State::InFlight { lease_expires_at })) = (stored, state) else {
            return Ok(self.store.finish_job(job).await?);
        };
        if stored.now < lease_expires_at {
            return Ok(self.store.postpone_job(job, &job.task, lease_expires_at).await?);
        }
        let request = KeptRequest::read(stored.request.as_deref().ok_or_else(Failure::internal)?)?;
        let profile = self.profile(&request.profile)?;
        let route = profile.resumable_routes().iter().find(|route| route.name == request.route);
        let route = route.ok_or_else(Failure::internal)?;

        let (space, key) = (space.into(), key.into());
        let claim = Claim { space, key, fence: Uuid::new_v4(), resource_id: job.id };
        if !self.store.take_key_over(&job.account, &claim, stored.fence, self.lease()).await? {
            return Ok(self.store.postpone_job(job, &job.task, stored.now).await?);
        }
        let account = at_due_time(job);
        let execution = Execution {
            claim: Some(&claim),
            ..Execution::new(self, &account, profile, job.id, request.request_id)
        };
        let outcome =
            execution.run(&request.command.into(), Start::Takeover, route, &[], None).await;
        if let Outcome::Fenced(_) = outcome {
            self.store.postpone_job(job, &job.task, stored.now).await?;
        }
        // After any other outcome that is certain, the finish has replaced or ended this job.
        if let Outcome::InDoubt(failure) = outcome { Err(failure) } else { Ok(()) }
    }
}

/// The job's account, with its clock at the time that the job fell due.
fn at_due_time(job: &Job) -> Account {
    let mut account = job.account.clone();
    account.now = job.due_at;
    account
}
