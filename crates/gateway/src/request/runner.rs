//! The idempotent runner: the one path of every request that changes something.
//!
//! [`ActiveRequest::run_once`] is the whole algorithm. The claim is in `claim.rs`, the finish is in
//! `use_cases/finish.rs`, and the words for each outcome are in `explanation.rs`.

use serde_json::Value;
use umavez_domain::Resource;
use umavez_idempotency::Key;
use uuid::Uuid;

use super::claim::{ClaimResult, KeyedRequest};
use super::{ActiveRequest, Outcome, Start};
use crate::use_cases::Execution;
use crate::{Answer, Cause, Command, Failure, Route, boxed};

/// No body has such fields. They are part of stored fingerprints, so they must never change.
const PATH_IN_PAYLOAD: &str = "(path)";
const BODY_IN_PAYLOAD: &str = "(body)";
/// What a mismatch calls the path, among the fields that differ.
pub(super) const REQUEST_PATH: &str = "the URL's path";

/// Puts words in place of the fields that [`ActiveRequest::add_path`] adds to a payload.
pub(super) fn name_difference(path: String) -> String {
    match path.strip_prefix("[\"").and_then(|quoted| quoted.strip_suffix("\"]")) {
        Some(PATH_IN_PAYLOAD) => REQUEST_PATH.into(),
        Some(BODY_IN_PAYLOAD) => "the body".into(),
        _ => path,
    }
}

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

impl ActiveRequest {
    /// Makes the path part of the payload, if the profile compares it.
    pub fn add_path(&self, request: &mut Request) {
        if !self.profile.compares_path() {
            return;
        }
        for payload in [&mut request.payload, &mut request.redacted_payload] {
            if !payload.is_object() {
                *payload = serde_json::json!({ BODY_IN_PAYLOAD: payload.take() });
            }
            payload[PATH_IN_PAYLOAD] = self.log.entry.path.as_str().into();
        }
    }

    #[boxed]
    pub async fn run(&mut self, request: Request) -> Result<Answer, Failure> {
        let route = self.route.ok_or_else(Failure::internal)?;
        let keyed = self.keyed(route, &request);
        self.note_purchase(route, &request);
        let outcome = match self.run_once(route, &request.command, keyed.as_ref()).await {
            Ok(outcome) => outcome,
            Err(failure) if keyed.is_some() => return Err(failure.for_keyed_request()),
            Err(failure) => return Err(failure),
        };
        self.log.explain(&outcome);
        self.has_result = outcome.shows_result();
        outcome.into_answer()
    }

    async fn run_once(
        &mut self,
        route: &'static Route,
        command: &Command,
        keyed: Option<&KeyedRequest<'_>>,
    ) -> Result<Outcome, Failure> {
        // This comes before any fault, so that a request that is lost is journalled as its retry will be.
        let named = self.load_named(command).await;
        if let Ok(named @ [_, ..]) = named.as_deref() {
            self.log.entry.purchase = command.purchase(self.profile, named);
        }
        self.arrive().await?;

        // 1. What the request names must exist. If it does not, a used key still gets its answer.
        let named = match (named, keyed) {
            (Err(missing), Some(keyed)) if missing.cause == Cause::NotFound => {
                return self.recall(keyed).await?.ok_or(missing);
            }
            (named, _) => named?,
        };
        let new_id = self.new_id(command).await?;

        // 2. Claim the key, with a committed insert. Of any number of rivals, one gets past here.
        let (start, claim) = match keyed {
            Some(keyed) => match self.claim(keyed, new_id).await? {
                ClaimResult::Won(start, claim) => (start, Some(claim)),
                ClaimResult::Lost(outcome) => return Ok(outcome),
            },
            None if self.log.entry.key.is_some() => (Start::IgnoredKey, None),
            None => (Start::NoKey, None),
        };
        let id = claim.as_ref().map_or(new_id, |claim| claim.resource_id());
        // After a takeover the first request's own words stand, even those that are not compared.
        let command = claim.as_ref().and_then(|claim| claim.first_command()).unwrap_or(command);
        self.log.start(start, command.subject_id(id));
        let Some(faults) = self.faults_after_claim(command).await? else {
            return Ok(Outcome::Crashed);
        };

        // 3. Ask the processor, and 4. commit all that follows, if the claim is still ours.
        let execution = Execution {
            gateway: &self.gateway,
            account: &self.account,
            profile: self.profile,
            route,
            command,
            id,
            request_id: self.log.entry.id,
            expand: &self.expand,
            claim: claim.as_ref(),
        };
        match (execution.run(&named, faults, Some(&mut self.log)).await, keyed) {
            (Outcome::Fenced(None), Some(keyed)) => {
                Ok(Outcome::Fenced(self.recall(keyed).await?.map(Box::new)))
            }
            (outcome, _) => Ok(outcome),
        }
    }

    async fn load_named(&self, command: &Command) -> Result<Vec<Resource>, Failure> {
        let mut named = Vec::new();
        for target in command.named() {
            let found = self.visible(target.id, &[target.kind]).await?;
            let found = found.filter(|found| !found.is_deleted());
            let is_target = Some(target) == command.target();
            named.push(found.ok_or_else(|| self.profile.not_found(target, is_target))?);
        }
        Ok(named)
    }

    async fn new_id(&self, command: &Command) -> Result<Uuid, Failure> {
        Ok(match self.profile.numbers(command.subject_kind()) {
            true => self.gateway.store.new_numeric_id().await?,
            false => Uuid::now_v7(),
        })
    }
}
