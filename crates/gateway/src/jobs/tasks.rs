//! What each job does. An operation changes at the time that it fell due, however late the job runs.

use umavez_domain::brazil::DeclineReason;
use umavez_domain::{Kind, Payment, Status, Step};
use umavez_idempotency::State;
use umavez_postgres::{Claim, Job, Task};
use uuid::Uuid;

use crate::request::{Outcome, StoredRequest};
use crate::unit_of_work::{Origin, UnitOfWork};
use crate::use_cases::{Execution, InjectedFaults, OwnedKey};
use crate::{Account, AuthorizationRequest, Cause, Failure, Gateway};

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

    /// Saving the operation replaces or ends this job, in the same commit.
    async fn meet_deadline(&self, job: &Job) -> Result<(), Failure> {
        let account = at_due_time(job);
        let operation = self
            .store
            .resource(account.id, job.id, &[Kind::PAYMENTS, Kind::PAYOUTS].concat())
            .await?;
        let operation = operation.as_ref();
        if let Some(payment) = operation.and_then(|operation| operation.payment()) {
            return self.end_wait(&account, payment).await;
        }
        if let Some(payout) = operation.and_then(|operation| operation.payout()) {
            match self.run_payout(&account, payout).await {
                // Something else ended it first.
                Err(failure) if failure.cause == Cause::InvalidState => {}
                result => return result,
            }
        }
        Ok(self.store.finish_job(job).await?)
    }

    /// Asks the processor about an undecided payment, and lets any other expire.
    async fn end_wait(&self, account: &Account, payment: &Payment) -> Result<(), Failure> {
        let answer = match (payment.status(), AuthorizationRequest::of(payment)) {
            (Status::Processing, Some(request)) => {
                Some(self.processor.inquire(&request, account.now).await?)
            }
            _ => None,
        };
        let mut unit = UnitOfWork::new(self, account, None);
        unit.change_payment(payment.head.id, |unit, payment| match (payment.status(), answer) {
            (Status::Processing, Some(Some(decided))) => unit.take_authorization(payment, decided),
            // The request never arrived. The void that follows declines it if it still does.
            (Status::Processing, Some(None)) => {
                unit.step(payment, Step::Decline(DeclineReason::Generic))
            }
            _ if payment.has_lapsed(account.now) => unit.step(payment, Step::Expire),
            // Its deadline is later than this job thought, or it has ended.
            _ => Ok(()),
        })
        .await?;
        unit.commit_without_key(Origin::Job).await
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
        let request =
            StoredRequest::read(stored.request.as_deref().ok_or_else(Failure::internal)?)?;
        let profile = self.profile(&request.profile)?;
        let route = profile.resumable_routes().iter().find(|route| route.name == request.route);
        let (route, policy) =
            route.and_then(|route| Some((route, route.policy()?))).ok_or_else(Failure::internal)?;

        let (space, key) = (space.into(), key.into());
        let claim = Claim { space, key, fence: Uuid::new_v4(), resource_id: job.id };
        if !self.store.take_key_over(&job.account, &claim, stored.fence, self.lease()).await? {
            return Ok(self.store.postpone_job(job, &job.task, stored.now).await?);
        }
        let execution = Execution {
            gateway: self,
            account: &at_due_time(job),
            profile,
            route,
            command: &request.command,
            id: job.id,
            request_id: request.request_id,
            expand: &[],
            claim: Some(&OwnedKey::taken_over(claim, policy, None)),
        };
        match execution.run(&[], InjectedFaults::default(), None).await {
            Outcome::InDoubt(failure) => Err(failure),
            Outcome::Fenced(_) => Ok(self.store.postpone_job(job, &job.task, stored.now).await?),
            // The finish has replaced or ended this job.
            _ => Ok(()),
        }
    }
}

/// The job's account, with its clock at the time that the job fell due.
fn at_due_time(job: &Job) -> Account {
    let mut account = job.account.clone();
    account.now = job.due_at;
    account
}
