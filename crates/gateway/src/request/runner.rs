//! The idempotent runner: the one path of every request that changes something.
//!
//! [`ActiveRequest::run_once`] is the whole algorithm. The claim and the finish are in `run/`, and the
//! answers from a key's record are in `keys.rs`.

use serde_json::Value;
use umavez_domain::Resource;
use umavez_idempotency::Key;
use uuid::Uuid;

use super::ActiveRequest;
use crate::faults::Point;
use crate::kept::KeptRequest;
use crate::outcome::{Outcome, Start};
use crate::run::{ClaimResult, Command, Execution, claim};
use crate::{Answer, Cause, Failure, Route};

/// A request that has passed validation.
pub struct Request {
    pub command: Command,
    /// `None` when there is none, or the route ignores it.
    pub key: Option<Key>,
    /// The key before the request's secrets were removed from it.
    pub key_as_sent: Option<Key>,
    /// What must be equal for a retry to be the same request.
    pub payload: Value,
    /// The same without card data, to explain a mismatch.
    pub redacted_payload: Value,
    /// The paths at which card data was removed.
    pub secret_paths: Vec<String>,
}

impl ActiveRequest {
    pub async fn run(&mut self, mut request: Request) -> Result<Answer, Failure> {
        let route = self.route.ok_or_else(Failure::internal)?;
        self.prepare_key(route, &mut request).await?;
        self.has_run = true;
        self.note_purchase(route, &request);
        if !request.command.expand.is_empty() {
            self.expand = std::mem::take(&mut request.command.expand);
        }
        let outcome = match self.run_once(route, &request).await {
            Ok(outcome) => outcome,
            Err(failure) if request.key.is_some() => return Err(failure.for_keyed_request()),
            Err(failure) => return Err(failure),
        };
        self.log.explain(&outcome);
        self.has_result = outcome.shows_result();
        outcome.into_answer()
    }

    async fn run_once(
        &mut self,
        route: &'static Route,
        request: &Request,
    ) -> Result<Outcome, Failure> {
        let mut new_claim = self.new_claim(route, request, request.key.as_ref())?;
        self.note_key(new_claim.as_ref());
        // This comes before any fault, so that a request that is lost is journalled as its retry will be.
        let referenced = self.read_references(&request.command).await;
        if let Ok(referenced @ [_, ..]) = referenced.as_deref() {
            self.log.entry.purchase = request.command.purchase(self.profile, referenced);
        }
        self.arrive().await?;

        // 1. What the request refers to must exist. If it does not, a used key still gets its answer.
        let referenced = match (referenced, &new_claim) {
            (Err(missing), Some(new)) if missing.cause == Cause::NotFound => {
                return self.recall(route, request, new).await?.ok_or(missing);
            }
            (referenced, _) => referenced?,
        };
        let new_id = self.new_id(&request.command).await?;

        // 2. Claim the key. Of any number of rivals, one gets past here.
        let (start, claim, first) = match &mut new_claim {
            Some(new) => {
                if self.fault(Point::Claim).await?.is_some() {
                    return Err(Failure::key_store_unavailable());
                }
                new.claim.resource_id = new_id;
                let former = self.former_fingerprint(request);
                match claim(&self.gateway.store, &self.account, new, former).await? {
                    ClaimResult::Won(start, claim, first) => (start, Some(claim), first),
                    ClaimResult::Lost(stored, decision) => {
                        return self.answer_from(route, request, stored, decision).await;
                    }
                }
            }
            None if self.log.entry.key.is_some() => (Start::IgnoredKey, None, None),
            None => (Start::NoKey, None, None),
        };
        // A takeover runs the first request if its claim kept it, since some fields are not compared.
        let kept =
            first.inspect(|first| self.note_first_request(first)).and_then(|first| first.request);
        let kept =
            kept.as_deref().map(KeptRequest::read).transpose()?.map(|kept| kept.command.into());
        let command = kept.as_ref().unwrap_or(&request.command);
        let id = claim.as_ref().map_or(new_id, |claim| claim.resource_id);
        self.log.start(start, command.subject.id(id));
        let Some(faults) = self.faults_after_claim(command).await? else {
            return Ok(Outcome::Crashed);
        };

        // 3. Ask the processor, and 4. commit all that follows, if the claim is still ours.
        let execution = Execution {
            referenced: &referenced,
            claim: claim.as_ref(),
            faults,
            ..Execution::new(&self.gateway, &self.account, self.profile, id, self.log.entry.id)
        };
        let outcome = execution.run(command, start, route, &self.expand, Some(&mut self.log)).await;
        match (outcome, &new_claim) {
            (Outcome::Fenced(None), Some(new)) => {
                Ok(Outcome::Fenced(self.recall(route, request, new).await?.map(Box::new)))
            }
            (outcome, _) => Ok(outcome),
        }
    }

    async fn read_references(&self, command: &Command) -> Result<Vec<Resource>, Failure> {
        let mut referenced = Vec::new();
        for &reference in &command.references {
            let found = self.visible(reference.id, &[reference.kind]).await?;
            let found = found.filter(|found| !found.is_deleted());
            let is_target = Some(reference) == command.subject.target();
            referenced.push(found.ok_or_else(|| self.profile.not_found(reference, is_target))?);
        }
        Ok(referenced)
    }

    async fn new_id(&self, command: &Command) -> Result<Uuid, Failure> {
        Ok(match self.profile.numbers(command.subject.kind()) {
            true => self.gateway.store.new_numeric_id().await?,
            false => Uuid::now_v7(),
        })
    }
}
