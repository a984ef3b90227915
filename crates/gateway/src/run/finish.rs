//! The finish. A request, and the job that resumes an abandoned one, both end here.
//!
//! Everything that a use case changes commits together with its key's ending and its journal entry,
//! and only while the claim's fence is still the one in the database.

use serde_json::value::to_raw_value;
use umavez_idempotency::{Abandoned, OnFailure, Policy, Replay};
use umavez_postgres::{KeyEnding, Related};

use super::{Applied, Command, Execution, ProcessorUse};
use crate::journal::RequestLog;
use crate::outcome::{Outcome, Start};
use crate::unit_of_work::{Origin, UnitOfWork};
use crate::{Answer, Cause, Failure, Occasion, Route, View};

impl<'a> Execution<'a> {
    /// Runs a command for a request to `route`, whose answer shows the links in `expand` whole.
    /// A job that resumes the request has no `log`.
    pub async fn run(
        mut self,
        command: &Command,
        start: Start,
        route: &Route,
        expand: &[String],
        mut log: Option<&mut RequestLog>,
    ) -> Outcome {
        // The key's first holder may have been given any of the authorizations.
        if let (Start::Takeover, ProcessorUse::Authorizations(all)) =
            (start, &command.processor_use)
        {
            self.open_authorizations.extend(all);
        }
        let view = View { expand, ..self.gateway.view(Occasion::First(self.request_id)) };
        let failure = match self.finish(command, route, view, log.as_deref_mut()).await {
            Ok(outcome) => return outcome,
            Err(failure) => failure,
        };
        // A job has no client to retry it, so it ends the key only for a reason that will last.
        let is_transient = log.is_none() && !failure.cause.is_business_rule();
        if failure.is_fenced() || failure.is_store_unreachable() || is_transient {
            return self.leave_key(failure);
        }
        if let Some(log) = log {
            log.entry.operation_id = command.subject.target().map(|target| target.id);
        }
        self.give_up(route, view, failure).await.unwrap_or_else(|failure| self.leave_key(failure))
    }

    /// Runs a command that no request asked for, such as one that a deadline sets off.
    pub async fn run_for_job(mut self, command: &Command) -> Result<(), Failure> {
        let mut unit = self.unit_of_work();
        command.perform(&mut self, &mut unit).await?;
        unit.commit_without_key(Origin::Job).await
    }

    async fn finish(
        &mut self,
        command: &Command,
        route: &Route,
        view: View<'_>,
        log: Option<&mut RequestLog>,
    ) -> Result<Outcome, Failure> {
        if self.faults.fail {
            return Err(Failure::internal());
        }
        let mut unit = self.unit_of_work();
        let (resource, answer, is_declined) = match command.perform(self, &mut unit).await? {
            Applied::Done(resource) => {
                let related = match view.expand {
                    [] => Related::default(),
                    _ => unit.writes.related(self.referenced).await?,
                };
                let answer = (route.answer)(&resource, view.with(&related));
                (resource, answer, false)
            }
            Applied::Declined(resource) => {
                let decline = Cause::Declined.because("every payment was declined");
                (resource, self.profile.refuse(&decline), true)
            }
        };
        let answer = answer.showing([&resource]);
        let ending = match self.policy(route) {
            None => KeyEnding::Keep,
            Some(policy) if is_declined && policy.on_failure == OnFailure::Spend => {
                KeyEnding::Spend
            }
            Some(policy) => {
                self.completed(policy, (policy.replay == Replay::Snapshot).then_some(&answer))?
            }
        };
        if resource.due_at().is_none() {
            self.end_resume_job(route, &mut unit);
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

    /// After a failure that is known to have committed nothing, this voids what the processor approved,
    /// and ends the key as its policy says.
    async fn give_up(
        &self,
        route: &Route,
        view: View<'_>,
        failure: Failure,
    ) -> Result<Outcome, Failure> {
        let mut unit = self.unit_of_work();
        for number in &self.open_authorizations {
            unit.void(self.processor_key(*number));
        }
        self.end_resume_job(route, &mut unit);
        let view = View { related: self.referenced, ..view };
        let answer = self.profile.refuse_command(route, &failure, view);
        let (ending, outcome) = match self.policy(route) {
            Some(policy) if self.profile.replays_failure(route, failure.cause) => {
                (self.completed(policy, Some(&answer))?, Outcome::FailureStored { failure, answer })
            }
            policy => {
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

    /// The outcome of a run whose key is no longer its own, or cannot be ended safely.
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

    /// A claim that keeps its request has a job with the resource's id, unless a deadline replaces it.
    fn end_resume_job(&self, route: &Route, unit: &mut UnitOfWork<'_>) {
        if self.policy(route).is_some_and(|policy| policy.abandoned == Abandoned::Finish) {
            unit.writes.end_job(self.id);
        }
    }

    fn completed(&self, policy: Policy, snapshot: Option<&Answer>) -> Result<KeyEnding, Failure> {
        let snapshot = snapshot.map(to_raw_value).transpose()?;
        Ok(KeyEnding::Complete { snapshot, expires_at: policy.expires_at(self.account.now) })
    }

    /// The rules for the claimed key, if there is one.
    fn policy(&self, route: &Route) -> Option<Policy> {
        self.claim.and(route.policy())
    }

    fn unit_of_work(&self) -> UnitOfWork<'a> {
        UnitOfWork::new(self.gateway, self.account, self.claim)
    }
}
