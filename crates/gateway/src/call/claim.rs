//! Claiming a key, or answering from the record of whoever claimed it first.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use umavez_domain::Resource;
use umavez_idempotency::{self as idempotency, Abandoned, Fingerprint, Policy};
use umavez_postgres::{Claim, Claimant, Claimed, StoredKey};
use uuid::Uuid;

use super::{Call, Request};
use crate::faults::Point;
use crate::use_cases::Execution;
use crate::{Answer, Cause, Command, Decision, Failure, Occasion, Route};

/// Each lost round means that a rival got further, so a few are enough.
const MAX_ROUNDS: usize = 8;

pub(super) struct Keyed<'a> {
    pub route: &'static Route,
    pub policy: Policy,
    pub space: String,
    pub key: String,
    pub fingerprint: Fingerprint,
    pub request: &'a Request,
}

/// A request as its claim keeps it, so that it can be shown in flight and finished without its client.
#[derive(Serialize, Deserialize)]
pub(crate) struct Held {
    pub profile: String,
    pub route: String,
    pub command: Command,
    pub request_id: Uuid,
    pub at: DateTime<Utc>,
}

pub(super) enum Turn {
    /// With the first request, after a takeover of a claim that holds it.
    Ours(Claim, Option<Box<Held>>),
    Answered(Answer),
}

impl Call {
    pub(super) async fn claim(&mut self, keyed: &Keyed<'_>) -> Result<Turn, Failure> {
        if self.fault(Point::Claim).await?.is_some() {
            return Err(Failure::key_store_unavailable());
        }
        let (gateway, lease) = (self.gateway.clone(), self.gateway.lease());
        let store = &gateway.store;
        let held =
            (keyed.policy.abandoned == Abandoned::Finish).then(|| self.held(keyed)).transpose()?;
        let claimant = Claimant {
            request_id: self.entry.id,
            fingerprint: &keyed.fingerprint,
            payload: &keyed.request.redacted_payload,
            held: held.as_deref(),
        };
        let (space, key) = (keyed.space.clone(), keyed.key.clone());
        let mut claim = Claim { space, key, fence: Uuid::new_v4(), resource_id: Uuid::now_v7() };
        let mut reason = (keyed.route.rule, "The key was free, so the request ran");

        for _ in 0..MAX_ROUNDS {
            let stored = match store.claim_key(&self.account, &claim, &claimant, lease).await? {
                Claimed::Ours => {
                    self.decide(Decision::Executed, reason.0, reason.1);
                    return Ok(Turn::Ours(claim, None));
                }
                Claimed::Raced => continue,
                Claimed::Theirs(stored) => *stored,
            };
            match idempotency::decide(Some(&stored.record), &keyed.fingerprint, stored.now) {
                idempotency::Decision::Run => {
                    store.forget_key(&self.account, &claim, stored.fence).await?;
                    reason = (
                        self.profile.rules().retention,
                        "The key's retention had ended, so the request ran anew",
                    );
                }
                idempotency::Decision::TakeOver => {
                    if store.take_key_over(&self.account, &claim, stored.fence, lease).await? {
                        claim.resource_id = stored.resource_id;
                        self.entry.first_request_id = Some(stored.request_id);
                        self.decide(
                            Decision::TakenOver,
                            "ALL-5",
                            "The first holder's lease had ended, so this request ran it",
                        );
                        let held =
                            stored.held.map(|held| serde_json::from_str(held.get())).transpose()?;
                        return Ok(Turn::Ours(claim, held));
                    }
                }
                decision => {
                    return self.answer_from(keyed, stored, decision).await.map(Turn::Answered);
                }
            }
        }
        Err(Failure::key_store_unavailable())
    }

    /// Answers from the key's record without ever claiming it, or with `otherwise` if it is free.
    pub(super) async fn present_state(
        &mut self,
        keyed: &Keyed<'_>,
        otherwise: Failure,
    ) -> Result<Answer, Failure> {
        let Some(stored) = self.gateway.store.key(&self.account, &keyed.space, &keyed.key).await?
        else {
            return Err(otherwise);
        };
        match idempotency::decide(Some(&stored.record), &keyed.fingerprint, stored.now) {
            idempotency::Decision::Run => Err(otherwise),
            decision => self.answer_from(keyed, stored, decision).await,
        }
    }

    async fn answer_from(
        &mut self,
        keyed: &Keyed<'_>,
        stored: StoredKey,
        decision: idempotency::Decision,
    ) -> Result<Answer, Failure> {
        let rules = self.profile.rules();
        let subject_id = keyed.request.command.subject_id(stored.resource_id);
        self.entry.first_request_id = Some(stored.request_id);
        self.entry.operation_id = Some(subject_id);
        match decision {
            idempotency::Decision::Replay => self.replay(keyed.route, stored, subject_id).await,
            idempotency::Decision::Mismatch => {
                let first = serde_json::from_str(stored.payload.get())?;
                let visible = idempotency::differences(&first, &keyed.request.redacted_payload);
                // Card data is not kept, so a change to it alone shows only in the fingerprint.
                let (paths, joint) = if visible.is_empty() {
                    (keyed.request.secret_paths.clone(), " or ")
                } else {
                    (visible, ", ")
                };
                let sentence = format!(
                    "The key was first used with another payload, which differs in {}",
                    paths.join(joint)
                );
                self.decide(Decision::Mismatch, rules.mismatch, &sentence);
                self.entry.differences = paths;
                Err(Cause::KeyMismatch
                    .because("this idempotency key was already used with a different payload"))
            }
            idempotency::Decision::Spent => {
                self.decide(
                    Decision::Spent,
                    rules.failure,
                    "The first request with this key failed, so it can never run again",
                );
                Err(Cause::KeySpent.because("the first request with this idempotency key failed; a new attempt needs a new key"))
            }
            _ => {
                self.decide(
                    Decision::InFlight,
                    rules.in_flight,
                    "The first request with this key has not finished",
                );
                match stored.held.as_deref().map(|held| self.draft(held, stored.resource_id)).transpose()? {
                    Some(draft) => Ok((keyed.route.answer)(&draft, self.gateway.view(Occasion::Replay)).showing([&draft])),
                    None => Err(Cause::KeyInFlight.because("a request with this idempotency key is still running; retry with the same key")),
                }
            }
        }
    }

    async fn replay(
        &mut self,
        route: &Route,
        stored: StoredKey,
        subject_id: Uuid,
    ) -> Result<Answer, Failure> {
        let rules = self.profile.rules();
        if let Some(snapshot) = &stored.snapshot {
            self.decide(
                Decision::Replayed,
                rules.replay,
                "Nothing ran: the answer is the first response, not the present state",
            );
            self.has_result = true;
            return Ok(serde_json::from_str(snapshot.get())?);
        }
        let resource = match stored.made.filter(|made| made.id() == subject_id) {
            Some(made) => Some(made),
            None => self.gateway.store.resource(self.account.id, subject_id).await?,
        };
        let lost = match rules.lost_result {
            Some(_) => self.fault(Point::Replay).await?.is_some(),
            None => false,
        };
        let Some(resource) = resource.filter(|_| !lost) else {
            let rule = rules.lost_result.unwrap_or(rules.replay);
            self.decide(
                Decision::Refused,
                rule,
                "The key is completed, but its resource was not found",
            );
            return Err(Cause::ResultLost
                .because("this idempotency key was completed, but its result cannot be found"));
        };
        self.decide(
            Decision::Replayed,
            rules.replay,
            "Nothing ran: the answer is the first request's operation as it is now",
        );
        self.has_result = true;
        Ok((route.answer)(&resource, self.gateway.view(Occasion::Replay)).showing([&resource]))
    }

    fn held(&self, keyed: &Keyed<'_>) -> serde_json::Result<Box<RawValue>> {
        to_raw_value(&Held {
            profile: self.profile.name().into(),
            route: keyed.route.name.into(),
            command: keyed.request.command.clone(),
            request_id: self.entry.id,
            at: self.account.now,
        })
    }

    pub(super) fn draft(&self, held: &RawValue, id: Uuid) -> Result<Resource, Failure> {
        let Held { profile, command, request_id, at, .. } = serde_json::from_str(held.get())?;
        let (gateway, account, profile) =
            (&*self.gateway, &self.account, self.gateway.profile(&profile)?);
        let execution =
            Execution { gateway, account, profile, command: &command, id, request_id, claim: None };
        execution.draft(at).ok_or_else(Failure::internal)
    }
}
