//! What each job does. An operation changes at the time that it fell due, however late the job runs.

use serde_json::value::to_raw_value;
use umavez_domain::{Outlook, Refusal, Resource, Transaction};
use umavez_idempotency::{Record, Replay, State};
use umavez_postgres::{Claim, Ending, Job, StoredKey, Task};
use uuid::Uuid;

use crate::call::Held;
use crate::use_cases::Execution;
use crate::work::{Origin, Work};
use crate::{Cause, Failure, Gateway, Occasion};

impl Gateway {
    pub(super) async fn run_job(&self, job: &Job) -> Result<(), Failure> {
        match &job.task {
            Task::Deadline => return self.meet_deadline(job).await,
            Task::Resume { space, key } => return self.resume(job, space, key).await,
            Task::Deliver { failures, copies } => {
                return self.deliver(job, *failures, *copies).await;
            }
            Task::Capture { processor_key } => self.processor.capture(processor_key).await,
            Task::Void { processor_key } => self.processor.void(processor_key).await,
        }
        Ok(self.store.finish_job(job).await?)
    }

    /// Saving the operation replaces or ends this job, in the same commit.
    async fn meet_deadline(&self, job: &Job) -> Result<(), Failure> {
        let mut work = Work::new(self, &job.account, None);
        work.now = job.due_at;
        let met = match self.store.resource(job.account.id, job.id).await? {
            Some(Resource::Payout(payout)) if payout.due_at.is_some() => {
                let sent = payout.outlook != Outlook::Doomed && self.processor.send(&payout).await;
                work.end_payout(job.id, sent).await.map(drop)
            }
            Some(Resource::Transaction(_)) => {
                let due_step = |transaction: &mut Transaction| match transaction.due_at {
                    Some(due_at) if due_at <= job.due_at => Ok(transaction.due_step()),
                    _ => Err(Refusal::Ended),
                };
                work.step_transaction(job.id, due_step).await.map(drop)
            }
            _ => Err(Refusal::Ended.into()),
        };
        match met {
            Ok(()) => work.commit(Origin::Job).await,
            // Something else moved the operation on first.
            Err(failure) if failure.cause == Cause::InvalidState => {
                drop(work);
                Ok(self.store.finish_job(job).await?)
            }
            Err(failure) => Err(failure),
        }
    }

    /// Takes over a claim whose holder is gone, and finishes the request that it holds.
    async fn resume(&self, job: &Job, space: &str, key: &str) -> Result<(), Failure> {
        let account = &job.account;
        let stored = self
            .store
            .key(account, space, key)
            .await?
            .filter(|stored| stored.resource_id == job.id);
        let Some(
            stored @ StoredKey {
                record: Record { state: State::InFlight { lease_expires_at }, .. },
                ..
            },
        ) = stored
        else {
            return Ok(self.store.finish_job(job).await?);
        };
        if stored.now < lease_expires_at {
            return Ok(self.store.postpone_job(job, &job.task, lease_expires_at).await?);
        }
        let held: Held =
            serde_json::from_str(stored.held.as_ref().ok_or_else(Failure::internal)?.get())?;
        let profile = self.profile(&held.profile)?;
        let route = profile.resumable_routes().iter().find(|route| route.name == held.route);
        let (route, policy) =
            route.and_then(|route| Some((route, route.policy()?))).ok_or_else(Failure::internal)?;

        let claim = Claim {
            space: space.into(),
            key: key.into(),
            fence: Uuid::new_v4(),
            resource_id: job.id,
        };
        if !self.store.take_key_over(account, &claim, stored.fence, self.lease()).await? {
            return Ok(self.store.postpone_job(job, &job.task, stored.now).await?);
        }
        let execution = Execution {
            gateway: self,
            account,
            profile,
            command: &held.command,
            id: job.id,
            request_id: held.request_id,
            claim: Some((&claim, policy)),
        };
        let advice = execution.consult(&[], None).await;
        let mut work = execution.work();
        work.now = job.due_at;
        match execution.apply(&mut work, &advice).await {
            Ok(done) => {
                let view = self.view(Occasion::First(held.request_id));
                let answer = || {
                    to_raw_value(&(route.answer)(&done.resource, view).showing([&done.resource]))
                };
                let snapshot = (policy.replay == Replay::Snapshot).then(answer).transpose()?;
                work.unit.end_key(Ending::Completed {
                    snapshot,
                    expires_at: policy.expires_at(work.now),
                });
                work.commit(Origin::Job).await
            }
            // Nobody is there to retry, so only a business rule may end the request.
            Err(failure) if failure.cause.is_business_rule() => {
                drop(work);
                execution.give_up(Some(&advice)).await
            }
            Err(failure) => Err(failure),
        }
    }
}
