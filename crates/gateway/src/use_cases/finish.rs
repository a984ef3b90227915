//! The one finish. A request and the job that resumes an abandoned one both end here.
//!
//! Everything that a command changes commits together with its key's ending and its journal
//! entry, and only while the claim's fence is still the one in the database.

use serde_json::value::to_raw_value;
use umavez_domain::Resource;
use umavez_idempotency::{Abandoned, OnFailure, Policy, Replay};
use umavez_postgres::{Claim, KeyEnding, Related};
use uuid::Uuid;

use super::{Execution, ProcessorResult};
use crate::request::{Outcome, RequestLog, StoredRequest};
use crate::unit_of_work::{Origin, UnitOfWork};
use crate::{Answer, Cause, Command, Failure, FaultKind, Occasion, View};

/// A key that this gateway has claimed, and must end.
pub(crate) struct OwnedKey {
    claim: Claim,
    policy: Policy,
    is_takeover: bool,
    /// The request that first claimed it, after a takeover of a claim that kept it.
    first_request: Option<Box<StoredRequest>>,
}

impl OwnedKey {
    pub fn new(claim: Claim, policy: Policy) -> Self {
        Self { claim, policy, is_takeover: false, first_request: None }
    }

    pub fn taken_over(claim: Claim, policy: Policy, first_request: Option<StoredRequest>) -> Self {
        Self { claim, policy, is_takeover: true, first_request: first_request.map(Box::new) }
    }

    pub fn is_takeover(&self) -> bool {
        self.is_takeover
    }

    pub fn claim(&self) -> &Claim {
        &self.claim
    }

    pub fn resource_id(&self) -> Uuid {
        self.claim.resource_id
    }

    pub fn first_command(&self) -> Option<&Command> {
        self.first_request.as_ref().map(|request| &request.command)
    }
}

/// What armed faults want of one execution.
#[derive(Clone, Copy, Default)]
pub(crate) struct InjectedFaults {
    /// It fails before the processor is asked.
    pub fail: bool,
    /// This fault changes the processor's answer.
    pub processor: Option<FaultKind>,
}

impl Execution<'_> {
    /// `named` holds the resources that the command names. A job has no `log`.
    pub async fn run(
        &self,
        named: &[Resource],
        faults: InjectedFaults,
        mut log: Option<&mut RequestLog>,
    ) -> Outcome {
        let mut result = ProcessorResult::default();
        let finished = async {
            if faults.fail {
                return Err(Failure::internal());
            }
            self.ask_processor(named, faults.processor, &mut result).await?;
            self.finish(named, &result, log.as_deref_mut()).await
        };
        let failure = match finished.await {
            Ok(outcome) => return outcome,
            Err(failure) => failure,
        };
        // A job has no client to retry, so it ends the key only for a reason that will not pass.
        let may_pass = log.is_none() && !failure.cause.is_business_rule();
        if failure.is_fenced() || failure.is_store_unreachable() || may_pass {
            return self.leave_key(failure);
        }
        if let Some(log) = log {
            log.entry.operation_id = self.command.target().map(|target| target.id);
        }
        self.give_up(named, &result, failure)
            .await
            .unwrap_or_else(|failure| self.leave_key(failure))
    }

    async fn finish(
        &self,
        named: &[Resource],
        result: &ProcessorResult,
        log: Option<&mut RequestLog>,
    ) -> Result<Outcome, Failure> {
        let mut unit = self.unit_of_work();
        let resource = self.apply(&mut unit, named, result).await?;
        let declined = self.is_declined(result);
        let answer = if declined {
            self.profile.refuse(&Cause::Declined.because("every payment was declined"))
        } else {
            let related = if self.expand.is_empty() {
                Related::default()
            } else {
                unit.related(named).await?
            };
            (self.route.answer)(&resource, self.view(&[]).with(&related))
        };
        let answer = answer.showing([&resource]);
        let ending = match self.claim.map(|key| key.policy) {
            None => KeyEnding::Keep,
            Some(policy) if declined && policy.on_failure == OnFailure::Spend => KeyEnding::Spend,
            Some(policy) => {
                self.completed(policy, (policy.replay == Replay::Snapshot).then_some(&answer))?
            }
        };
        if resource.due_at().is_none() {
            self.end_resume_job(&mut unit);
        }
        let key_spent = matches!(ending, KeyEnding::Spend);

        let Some(log) = log else {
            unit.commit(ending, Origin::Job).await?;
            return Ok(Outcome::Committed { answer, key_spent });
        };
        log.note_answer(&answer);
        let outcome = Outcome::Committed { answer, key_spent };
        log.prepare_for_commit(&outcome);
        unit.writes.journal(&log.entry, &log.bodies);
        unit.commit(ending, Origin::Request(&log.entry)).await?;
        log.note_commit();
        Ok(outcome)
    }

    /// After a failure that is known to have committed nothing: voids what the processor approved,
    /// and ends the key as its policy says.
    async fn give_up(
        &self,
        named: &[Resource],
        result: &ProcessorResult,
        failure: Failure,
    ) -> Result<Outcome, Failure> {
        let mut unit = self.unit_of_work();
        for processor_key in self.open_authorizations(result) {
            unit.void(processor_key);
        }
        let policy = self.claim.map(|key| key.policy);
        self.end_resume_job(&mut unit);
        let answer = self.profile.refuse_command(self.route, &failure, self.view(named));
        let (ending, outcome) = match policy {
            Some(policy) if self.profile.replays_failure(self.route, failure.cause) => {
                (self.completed(policy, Some(&answer))?, Outcome::FailureStored { failure, answer })
            }
            _ => {
                let key = policy.map(|policy| policy.on_failure);
                let ending = match key {
                    Some(OnFailure::Spend) => KeyEnding::Spend,
                    Some(OnFailure::Free) => KeyEnding::Free,
                    None => KeyEnding::Keep,
                };
                (ending, Outcome::Failed { failure, key, answer: Some(answer) })
            }
        };
        unit.commit(ending, Origin::Job).await?;
        Ok(outcome)
    }

    /// The key is no longer ours, or cannot be ended safely.
    fn leave_key(&self, failure: Failure) -> Outcome {
        match failure {
            _ if failure.is_fenced() => Outcome::Fenced(None),
            _ if failure.cause == Cause::AccountReset => {
                Outcome::Failed { failure, key: None, answer: None }
            }
            _ if self.claim.is_some() => Outcome::InDoubt(failure.for_keyed_request()),
            _ => Outcome::InDoubt(failure),
        }
    }

    /// A claim that keeps its request has a job with the resource's id. A deadline replaces it.
    fn end_resume_job(&self, unit: &mut UnitOfWork<'_>) {
        if self.claim.is_some_and(|key| key.policy.abandoned == Abandoned::Finish) {
            unit.writes.end_job(self.id);
        }
    }

    fn completed(&self, policy: Policy, snapshot: Option<&Answer>) -> Result<KeyEnding, Failure> {
        let snapshot = snapshot.map(to_raw_value).transpose()?;
        Ok(KeyEnding::Complete { snapshot, expires_at: policy.expires_at(self.account.now) })
    }

    fn view<'v>(&'v self, related: &'v [Resource]) -> View<'v> {
        View { expand: self.expand, related, ..self.gateway.view(Occasion::First(self.request_id)) }
    }

    fn unit_of_work(&self) -> UnitOfWork<'_> {
        UnitOfWork::new(self.gateway, self.account, self.claim.map(|key| &key.claim))
    }
}
