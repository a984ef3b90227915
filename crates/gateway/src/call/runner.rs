//! The idempotent runner: the one path of every request that changes something.
//!
//! 1. Check that what it names exists.
//! 2. Claim its key, with a committed insert.
//! 3. Ask the processor, outside any transaction.
//! 4. Finish in one transaction, fenced on the claim.

use serde_json::Value;
use serde_json::value::to_raw_value;
use umavez_domain::{Kind, Resource};
use umavez_idempotency::{Fingerprint, Key, OnFailure, Policy, Replay};
use umavez_postgres::Ending;
use uuid::Uuid;

use super::claim::{Keyed, Turn};
use super::{Call, close};
use crate::faults::Point;
use crate::use_cases::{Advice, Execution};
use crate::work::Origin;
use crate::{Answer, Cause, Command, Decision, Failure, FaultKind, Occasion, Route};

/// A request that has passed validation.
pub struct Request {
    /// `None` when there is none, or the route ignores it.
    pub key: Option<Key>,
    /// What must be equal for a retry to be the same request.
    pub payload: Value,
    /// The same without card data, to explain a mismatch.
    pub redacted_payload: Value,
    /// The paths at which card data was removed.
    pub secret_paths: Vec<String>,
    pub command: Command,
}

impl Call {
    pub async fn run(&mut self, request: Request) -> Result<Answer, Failure> {
        let route = self.route.ok_or_else(Failure::internal)?;
        let keyed = request.key.as_ref().zip(route.policy()).map(|(key, policy)| {
            let target = request.command.target().map(|target| target.id.to_string());
            Keyed {
                route,
                policy,
                space: self.key_space(&policy, route, target.as_deref()),
                key: key.to_string(),
                fingerprint: Fingerprint::of(self.secret(), &request.payload),
                request: &request,
            }
        });
        self.entry.purchase = request.command.purchase(self.profile);
        let Some(keyed) = keyed else { return self.run_without_key(route, &request.command).await };
        self.entry.key = Some(keyed.key.clone());
        self.entry.key_space = Some(keyed.space.clone());
        self.entry.fingerprint = Some(hex::encode(keyed.fingerprint.as_bytes()));
        self.run_with_key(&keyed).await.map_err(Failure::for_keyed_request)
    }

    pub(super) fn key_space(&self, policy: &Policy, route: &Route, target: Option<&str>) -> String {
        format!("{}/{}", self.profile.name(), policy.key_space(route.name, target))
    }

    async fn run_without_key(
        &mut self,
        route: &Route,
        command: &Command,
    ) -> Result<Answer, Failure> {
        self.arrive().await?;
        let needed = self.load(command).await?;
        if self.entry.key.is_some() {
            self.decide(
                Decision::KeyIgnored,
                route.rule,
                "This route ignores a key sent this way, so a repeat runs again",
            );
        } else {
            self.decide(
                Decision::ExecutedWithoutKey,
                route.rule,
                "It ran with no key, so a repeat runs again",
            );
        }
        let (gateway, account) = (self.gateway.clone(), self.account.clone());
        let (profile, id, request_id) = (self.profile, Uuid::now_v7(), self.entry.id);
        let execution = Execution {
            gateway: &gateway,
            account: &account,
            profile,
            command,
            id,
            request_id,
            claim: None,
        };
        self.execute(route, execution, &needed).await
    }

    async fn run_with_key(&mut self, keyed: &Keyed<'_>) -> Result<Answer, Failure> {
        self.arrive().await?;
        let needed = match self.load(&keyed.request.command).await {
            Err(missing) if missing.cause == Cause::NotFound => {
                return self.present_state(keyed, missing).await;
            }
            needed => needed?,
        };
        let (claim, held) = match self.claim(keyed).await? {
            Turn::Answered(answer) => return Ok(answer),
            Turn::Ours(claim, held) => (claim, held),
        };
        let (gateway, account) = (self.gateway.clone(), self.account.clone());
        let execution = Execution {
            gateway: &gateway,
            account: &account,
            profile: self.profile,
            // The first request's own words stand, even those that are not compared.
            command: held.as_ref().map_or(&keyed.request.command, |held| &held.command),
            id: claim.resource_id,
            request_id: self.entry.id,
            claim: Some((&claim, keyed.policy)),
        };
        match self.execute(keyed.route, execution, &needed).await {
            Err(failure) if failure.fenced => {
                let why = "Its lease ended and the key was taken over, so it committed nothing";
                self.decide(Decision::Refused, "ALL-5", why);
                let fenced = self.entry.explanation.clone();
                let answer = self.present_state(keyed, failure).await;
                if self.entry.explanation != fenced {
                    self.entry.explanation = format!("{fenced} {}", self.entry.explanation);
                }
                answer
            }
            result => result,
        }
    }

    async fn load(&self, command: &Command) -> Result<Vec<Resource>, Failure> {
        let mut needed = Vec::new();
        for target in command.needs() {
            let found = self.visible(target.id, &[target.kind]).await?;
            needed.push(found.ok_or_else(|| match target.kind {
                Kind::CardToken => {
                    Cause::NotFound.because("cardToken is not a card token of this account")
                }
                Kind::ThreeDsSession => {
                    Cause::NotFound.because("threeDsSessionId is not a 3DS session of this account")
                }
                kind => Failure::not_found(&kind.as_str().replace('_', " ")),
            })?);
        }
        Ok(needed)
    }

    async fn execute(
        &mut self,
        route: &Route,
        execution: Execution<'_>,
        needed: &[Resource],
    ) -> Result<Answer, Failure> {
        self.entry.operation_id = Some(execution.command.subject_id(execution.id));
        self.hold().await?;
        let account = self.account.clone();
        let execution = Execution { account: &account, ..execution };

        match self.fault(Point::Abort).await?.map(|hit| hit.plan.kind) {
            Some(FaultKind::Crash) => {
                self.decide(
                    Decision::Refused,
                    "ALL-5",
                    "A fault crashed it, so any key stays in flight until its lease ends",
                );
                return Err(self.hang_up().await);
            }
            Some(_) => return Err(self.give_up(&execution, None, Failure::internal()).await),
            None => {}
        }
        let fault = if execution.command.reaches_processor() {
            self.fault(Point::Processor).await?
        } else {
            None
        };
        let advice = execution.consult(needed, fault.map(|hit| hit.plan.kind)).await;
        match self.finish(route, &execution, &advice).await {
            Ok(answer) => Ok(answer),
            Err(failure) => Err(self.give_up(&execution, Some(&advice), failure).await),
        }
    }

    async fn hold(&mut self) -> Result<(), Failure> {
        let Some(hit) = self.fault(Point::Hold).await? else { return Ok(()) };
        if hit.plan.kind == FaultKind::DropInFlight {
            self.hang_up().await;
        } else {
            self.write_journal().await;
        }
        self.sit_out(&hit).await
    }

    /// Commits the resource, its ledger entries, events and jobs, the key and the journal entry.
    async fn finish(
        &mut self,
        route: &Route,
        execution: &Execution<'_>,
        advice: &Advice,
    ) -> Result<Answer, Failure> {
        let mut work = execution.work();
        let done = execution.apply(&mut work, advice).await?;
        let answer = if done.declined {
            self.profile.refuse(&Cause::Declined.because("every payment was declined"))
        } else {
            (route.answer)(
                &done.resource,
                execution.gateway.view(Occasion::First(execution.request_id)),
            )
        };
        let answer = answer.showing([&done.resource]);

        if let Some((_, policy)) = execution.claim {
            work.unit.end_key(if done.declined && policy.on_failure == OnFailure::Spend {
                self.decide(
                    self.entry.decision,
                    self.profile.rules().failure,
                    "It ran and was declined, which spends the key",
                );
                Ending::Spent
            } else {
                let snapshot = (policy.replay == Replay::Snapshot)
                    .then(|| to_raw_value(&answer))
                    .transpose()?;
                Ending::Completed { snapshot, expires_at: policy.expires_at(work.now) }
            });
        }
        close::record(&mut self.entry, &mut self.bodies, &answer, true);
        self.entry.delivered = !self.connection.is_cancelled();
        work.unit.journal(&self.entry, &self.bodies);
        work.commit(Origin::Request(&self.entry)).await?;
        (self.journalled, self.has_result) = (true, true);
        Ok(answer)
    }

    /// Returns the failure to answer with.
    async fn give_up(
        &mut self,
        execution: &Execution<'_>,
        advice: Option<&Advice>,
        failure: Failure,
    ) -> Failure {
        // If the commit's outcome is unknown the key must stay as it is; in the other two cases it
        // is no longer ours.
        if failure.store_unreachable || failure.fenced || failure.cause == Cause::AccountReset {
            return failure;
        }
        if let Err(failure) = execution.give_up(advice).await {
            return failure;
        }
        let (rule, fate) = match execution.claim.map(|(_, policy)| policy.on_failure) {
            Some(OnFailure::Spend) => (self.profile.rules().failure, ", which spends the key"),
            Some(OnFailure::Free) => (self.profile.rules().failure, ", which leaves the key free"),
            None => ("ALL-1", ""),
        };
        self.entry.operation_id = execution.command.target().map(|target| target.id);
        self.decide(
            Decision::Refused,
            rule,
            &format!("It failed and recorded nothing{fate}: {failure}"),
        );
        failure
    }
}
