//! Claiming a key, or answering from the record of whoever claimed it first.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use umavez_domain::Resource;
use umavez_idempotency::{Abandoned, Decision, Fingerprint, Key, Policy, Replay, decide};
use umavez_postgres::{Claim, Claimant, Claimed, StoredKey};
use uuid::Uuid;

use super::runner::name_difference;
use super::{ActiveRequest, Outcome, Request, Start};
use crate::faults::Point;
use crate::use_cases::{self, OwnedKey};
use crate::{Answer, Command, Failure, Occasion, Route, boxed};

/// A request tries again only when a rival got further in between, so a few rounds are enough.
const MAX_ROUNDS: usize = 8;

/// A request whose key its route honours.
pub(super) struct KeyedRequest<'a> {
    route: &'static Route,
    policy: Policy,
    space: String,
    key: String,
    fingerprint: Fingerprint,
    request: &'a Request,
}

/// A request as its claim keeps it, so that it can be shown in flight and finished without its
/// client. It is stored as JSON, so a change to its form needs a migration.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredRequest {
    pub profile: String,
    pub route: String,
    pub command: Command,
    pub request_id: Uuid,
    pub at: DateTime<Utc>,
}

pub(super) enum ClaimResult {
    Won(Start, OwnedKey),
    Lost(Outcome),
}

impl ActiveRequest {
    pub(super) fn keyed<'a>(
        &mut self,
        route: &'static Route,
        request: &'a Request,
    ) -> Option<KeyedRequest<'a>> {
        let (key, policy) = (request.key.as_ref()?.to_string(), route.policy()?);
        let space = self.key_space(&policy, route, Some(&request.command));
        let fingerprint = Fingerprint::of(self.secret(), &request.payload);
        self.log.entry.key = Some(key.clone());
        self.log.entry.key_space = Some(space.clone());
        self.log.entry.fingerprint = Some(hex::encode(fingerprint.as_bytes()));
        Some(KeyedRequest { route, policy, space, key, fingerprint, request })
    }

    pub(super) fn key_space(
        &self,
        policy: &Policy,
        route: &Route,
        command: Option<&Command>,
    ) -> String {
        let target = command.and_then(Command::target).map(|target| target.id.to_string());
        format!("{}/{}", self.profile.name(), policy.key_space(route.name, target.as_deref()))
    }

    pub(super) async fn claim(
        &mut self,
        keyed: &KeyedRequest<'_>,
        new_id: Uuid,
    ) -> Result<ClaimResult, Failure> {
        if self.fault(Point::Claim).await?.is_some() {
            return Err(Failure::key_store_unavailable());
        }
        let stored_request = self.stored_request(keyed)?;
        let claimant = Claimant {
            request_id: self.log.entry.id,
            fingerprint: &keyed.fingerprint,
            payload: &keyed.request.redacted_payload,
            request: stored_request.as_deref(),
            shown: (keyed.policy.replay == Replay::CurrentState)
                .then(|| keyed.request.command.shown()),
        };
        let (space, key) = (keyed.space.clone(), keyed.key.clone());
        let mut claim = Claim { space, key, fence: Uuid::new_v4(), resource_id: new_id };
        let (store, account, lease) = (&self.gateway.store, &self.account, self.gateway.lease());
        let mut start = Start::NewKey;

        for _ in 0..MAX_ROUNDS {
            let stored = match store.claim_key(account, &claim, &claimant, lease).await? {
                Claimed::Ours => {
                    return Ok(ClaimResult::Won(start, OwnedKey::new(claim, keyed.policy)));
                }
                Claimed::Raced => continue,
                Claimed::Theirs(stored) => *stored,
            };
            match decide(Some(&stored.record), &keyed.fingerprint, stored.now) {
                Decision::Run => {
                    store.forget_key(account, &claim, stored.fence).await?;
                    start = Start::ExpiredKey;
                }
                Decision::TakeOver => {
                    if store.take_key_over(account, &claim, stored.fence, lease).await? {
                        claim.resource_id = stored.resource_id;
                        self.log.entry.first_request_id = Some(stored.request_id);
                        let first =
                            stored.request.as_deref().map(StoredRequest::read).transpose()?;
                        let key = OwnedKey::taken_over(claim, keyed.policy, first);
                        return Ok(ClaimResult::Won(Start::Takeover, key));
                    }
                }
                decision => {
                    return self.answer_from(keyed, stored, decision).await.map(ClaimResult::Lost);
                }
            }
        }
        Err(Failure::key_store_unavailable())
    }

    /// Answers from the key's record without ever claiming it. `None` means that the key is free.
    pub(super) async fn recall(
        &mut self,
        keyed: &KeyedRequest<'_>,
    ) -> Result<Option<Outcome>, Failure> {
        let stored = self.gateway.store.key(&self.account, &keyed.space, &keyed.key).await?;
        let Some(stored) = stored else { return Ok(None) };
        match decide(Some(&stored.record), &keyed.fingerprint, stored.now) {
            Decision::Run => Ok(None),
            decision => self.answer_from(keyed, stored, decision).await.map(Some),
        }
    }

    /// The fingerprint that this key is remembered with on this route, if it is remembered.
    #[boxed]
    pub async fn recorded(
        &self,
        key: &Key,
        command: &Command,
    ) -> Result<Option<Fingerprint>, Failure> {
        let Some((route, policy)) = self.route.and_then(|route| Some((route, route.policy()?)))
        else {
            return Ok(None);
        };
        let space = self.key_space(&policy, route, Some(command));
        let stored = self.gateway.store.key(&self.account, &space, key.as_str()).await;
        let stored = stored.map_err(|error| Failure::from(error).for_keyed_request())?;
        let is_remembered = |StoredKey { record, now, .. }: &StoredKey| {
            decide(Some(record), &record.fingerprint, *now) != Decision::Run
        };
        Ok(stored.filter(is_remembered).map(|stored| stored.record.fingerprint))
    }

    async fn answer_from(
        &mut self,
        keyed: &KeyedRequest<'_>,
        stored: StoredKey,
        decision: Decision,
    ) -> Result<Outcome, Failure> {
        self.log.entry.first_request_id = Some(stored.request_id);
        self.log.entry.operation_id = Some(keyed.request.command.subject_id(stored.resource_id));
        Ok(match decision {
            Decision::Replay => self.replay(keyed, stored).await?,
            Decision::Mismatch => {
                let first = serde_json::from_str(stored.payload.get())?;
                let visible =
                    umavez_idempotency::differences(&first, &keyed.request.redacted_payload);
                let visible = Vec::from_iter(visible.into_iter().map(name_difference));
                // Card data is not kept, so a change to it alone shows only in the fingerprint.
                let at_every_path = !visible.is_empty();
                let paths =
                    if at_every_path { visible } else { keyed.request.secret_paths.clone() };
                self.log.entry.differences.clone_from(&paths);
                Outcome::Mismatch { paths, at_every_path }
            }
            Decision::Spent => Outcome::Spent,
            Decision::InFlight | Decision::TakeOver | Decision::Run => {
                let draft = stored.request.map(|first| self.draft(&first, stored.resource_id));
                let draft = draft.transpose()?.map(|draft| self.show_again(keyed.route, &draft));
                Outcome::InFlight { draft }
            }
        })
    }

    async fn replay(
        &mut self,
        keyed: &KeyedRequest<'_>,
        stored: StoredKey,
    ) -> Result<Outcome, Failure> {
        if let Some(snapshot) = &stored.snapshot {
            let answer = self.profile.mark_replay(serde_json::from_str(snapshot.get())?);
            return Ok(Outcome::Replayed { answer, form: Replay::Snapshot });
        }
        let (kind, id) = keyed.request.command.shown();
        let id = id.unwrap_or(stored.resource_id);
        let resource = match stored.shown {
            Some(shown) => Some(shown),
            None => self.gateway.store.resource(self.account.id, id, &[kind]).await?,
        };
        let can_be_lost = self.profile.rules().lost_result.is_some();
        let is_lost = can_be_lost && self.fault(Point::Replay).await?.is_some();
        let Some(resource) = resource.filter(|_| !is_lost) else { return Ok(Outcome::ResultLost) };
        self.load_related(std::slice::from_ref(&resource)).await?;
        let answer = self.profile.mark_replay(self.show_again(keyed.route, &resource));
        Ok(Outcome::Replayed { answer, form: Replay::CurrentState })
    }

    fn show_again(&self, route: &Route, resource: &Resource) -> Answer {
        (route.answer)(resource, self.view(Occasion::Replay)).showing([resource])
    }

    /// `None` unless the gateway finishes this route's abandoned requests by itself.
    fn stored_request(
        &self,
        keyed: &KeyedRequest<'_>,
    ) -> serde_json::Result<Option<Box<RawValue>>> {
        let request = || StoredRequest {
            profile: self.profile.name().into(),
            route: keyed.route.name.into(),
            command: keyed.request.command.clone(),
            request_id: self.log.entry.id,
            at: self.account.now,
        };
        (keyed.policy.abandoned == Abandoned::Finish).then(|| to_raw_value(&request())).transpose()
    }

    /// The operation that a request in flight will make, as it looks before the network answers.
    pub(super) fn draft(&self, request: &RawValue, id: Uuid) -> Result<Resource, Failure> {
        use_cases::draft(StoredRequest::read(request)?, id, self.account.fee)
            .ok_or_else(Failure::internal)
    }
}

impl StoredRequest {
    pub fn read(json: &RawValue) -> serde_json::Result<Self> {
        serde_json::from_str(json.get())
    }
}
