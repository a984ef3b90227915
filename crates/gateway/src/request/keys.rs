//! A request's idempotency key: the claim to make for it, and the answers from its record.

use serde_json::value::{RawValue, to_raw_value};
use umavez_domain::Resource;
use umavez_idempotency::{Abandoned, Decision, Fingerprint, Key, Policy, Replay};
use umavez_postgres::{Claim, NewClaim, StoredKey};
use uuid::Uuid;

use super::{ActiveRequest, Request};
use crate::faults::Point;
use crate::kept::KeptRequest;
use crate::outcome::{Outcome, REQUEST_PATH};
use crate::run::{decide_on, is_same_request};
use crate::{Answer, Failure, Occasion, Route, Target};

/// No body has such fields. They are part of stored fingerprints, so they must never change.
const PATH_IN_PAYLOAD: &str = "(path)";
const BODY_IN_PAYLOAD: &str = "(body)";

impl ActiveRequest {
    /// Settles which key and payload stand for the request, and refuses it if only a retry may pass.
    /// Nearly every request needs no query for this.
    pub(super) async fn prepare_key(
        &self,
        route: &Route,
        request: &mut Request,
    ) -> Result<(), Failure> {
        if self.profile.compares_path() {
            for payload in [&mut request.payload, &mut request.redacted_payload] {
                if !payload.is_object() {
                    *payload = serde_json::json!({ BODY_IN_PAYLOAD: payload.take() });
                }
                payload[PATH_IN_PAYLOAD] = self.log.entry.path.as_str().into();
            }
        }
        // Version 0.1.0 stored a key as it was sent, with any secret in it.
        if request.key_as_sent != request.key
            && let Some((stored, _)) =
                self.remembered(route, request, request.key_as_sent.as_ref()).await?
            && stored.is_from_earlier_version
        {
            request.key = request.key_as_sent.clone();
        }
        let Some(refusal) = request.command.refusal_if_new.take() else { return Ok(()) };
        match self.remembered(route, request, request.key.as_ref()).await? {
            Some((stored, new))
                if is_same_request(&stored, &new, self.former_fingerprint(request)) =>
            {
                Ok(())
            }
            _ => Err(refusal),
        }
    }

    /// The record of a key that is stored and has not expired, with the claim that would be made for it.
    async fn remembered(
        &self,
        route: &Route,
        request: &Request,
        key: Option<&Key>,
    ) -> Result<Option<(StoredKey, NewClaim)>, Failure> {
        let Some(new) = self.new_claim(route, request, key)? else { return Ok(None) };
        let stored = self.gateway.store.key(&self.account, &new.claim.space, &new.claim.key).await;
        let stored = stored.map_err(|error| Failure::from(error).for_keyed_request())?;
        Ok(stored.filter(|stored| decide_on(stored, &new, None) != Decision::Run).zip(Some(new)))
    }

    /// `None` if there is no key, or the route ignores keys. The caller fills in the resource's id.
    pub(super) fn new_claim(
        &self,
        route: &Route,
        request: &Request,
        key: Option<&Key>,
    ) -> Result<Option<NewClaim>, Failure> {
        let (Some(key), Some(policy)) = (key, route.policy()) else { return Ok(None) };
        let space = self.key_space(&policy, route, request.command.subject.target());
        let kept = match policy.abandoned {
            Abandoned::AwaitRetry => None,
            Abandoned::Finish => Some(to_raw_value(&KeptRequest {
                profile: self.profile.name().into(),
                route: route.name.into(),
                command: request.command.kept.as_ref().ok_or_else(Failure::internal)?,
                request_id: self.log.entry.id,
                at: self.account.now,
            })?),
        };
        Ok(Some(NewClaim {
            account_id: self.account.id,
            epoch: self.account.epoch,
            claim: Claim {
                space,
                key: key.to_string(),
                fence: Uuid::new_v4(),
                resource_id: Uuid::nil(),
            },
            lease: self.gateway.lease(),
            request_id: self.log.entry.id,
            fingerprint: Fingerprint::of(self.secret(), &request.payload),
            payload: to_raw_value(&request.redacted_payload)?,
            request: kept,
        }))
    }

    pub(super) fn key_space(
        &self,
        policy: &Policy,
        route: &Route,
        target: Option<Target>,
    ) -> String {
        let target = target.map(|target| target.id.to_string());
        format!("{}/{}", self.profile.name(), policy.key_space(route.name, target.as_deref()))
    }

    pub(super) fn former_fingerprint(&self, request: &Request) -> Option<Fingerprint> {
        request
            .command
            .former_payload
            .as_ref()
            .map(|payload| Fingerprint::of(self.secret(), payload))
    }

    /// Answers from the key's record without ever claiming it. `None` means that the key is free.
    pub(super) async fn recall(
        &mut self,
        route: &Route,
        request: &Request,
        new: &NewClaim,
    ) -> Result<Option<Outcome>, Failure> {
        let stored =
            self.gateway.store.key(&self.account, &new.claim.space, &new.claim.key).await?;
        let Some(stored) = stored else { return Ok(None) };
        match decide_on(&stored, new, self.former_fingerprint(request)) {
            Decision::Run => Ok(None),
            decision @ (Decision::Replay
            | Decision::InFlight
            | Decision::TakeOver
            | Decision::Mismatch
            | Decision::Spent) => {
                self.answer_from(route, request, stored, decision).await.map(Some)
            }
        }
    }

    pub(super) async fn answer_from(
        &mut self,
        route: &Route,
        request: &Request,
        stored: StoredKey,
        decision: Decision,
    ) -> Result<Outcome, Failure> {
        self.log.entry.first_request_id = Some(stored.request_id);
        self.log.entry.operation_id = Some(request.command.subject.id(stored.resource_id));
        Ok(match decision {
            Decision::Replay => {
                self.note_first_request(&stored);
                self.replay(route, request, stored).await?
            }
            Decision::Mismatch => {
                let first = serde_json::from_str(stored.payload.get())?;
                let visible = umavez_idempotency::differences(&first, &request.redacted_payload);
                let visible = Vec::from_iter(visible.into_iter().map(name_difference));
                // Card data is not kept, so a change to it alone shows only in the fingerprint.
                let at_every_path = !visible.is_empty();
                let paths = if at_every_path { visible } else { request.secret_paths.clone() };
                self.log.entry.differences.clone_from(&paths);
                Outcome::Mismatch { paths, at_every_path }
            }
            Decision::Spent => Outcome::Spent,
            Decision::InFlight | Decision::TakeOver | Decision::Run => {
                let draft = stored.request.map(|first| self.draft(&first, stored.resource_id));
                Outcome::InFlight {
                    draft: draft.transpose()?.map(|draft| self.show_again(route, &draft)),
                }
            }
        })
    }

    async fn replay(
        &mut self,
        route: &Route,
        request: &Request,
        stored: StoredKey,
    ) -> Result<Outcome, Failure> {
        if let Some(snapshot) = &stored.snapshot {
            let answer = self.profile.mark_replay(serde_json::from_str(snapshot.get())?);
            return Ok(Outcome::Replayed { answer, form: Replay::Snapshot });
        }
        let Target { kind, id } = request.command.subject.shown(stored.resource_id);
        let resource = self.gateway.store.resource(self.account.id, id, &[kind]).await?;
        let can_be_lost = self.profile.rules().lost_result.is_some();
        let is_lost = can_be_lost && self.fault(Point::Replay).await?.is_some();
        let Some(resource) = resource.filter(|_| !is_lost) else { return Ok(Outcome::ResultLost) };
        self.load_related(std::slice::from_ref(&resource)).await?;
        let answer = self.profile.mark_replay(self.show_again(route, &resource));
        Ok(Outcome::Replayed { answer, form: Replay::CurrentState })
    }

    fn show_again(&self, route: &Route, resource: &Resource) -> Answer {
        (route.answer)(resource, self.view(Occasion::Replay)).showing([resource])
    }

    /// The operation that a request in flight will make, as it looks before the network answers.
    pub(super) fn draft(&self, request: &RawValue, id: Uuid) -> Result<Resource, Failure> {
        KeptRequest::read(request)?.draft(id, self.account.fee).ok_or_else(Failure::internal)
    }
}

/// Puts words in place of the fields that [`ActiveRequest::prepare_key`] adds to a payload.
fn name_difference(path: String) -> String {
    match path.strip_prefix("[\"").and_then(|quoted| quoted.strip_suffix("\"]")) {
        Some(PATH_IN_PAYLOAD) => REQUEST_PATH.into(),
        Some(BODY_IN_PAYLOAD) => "the body".into(),
        _ => path,
    }
}
