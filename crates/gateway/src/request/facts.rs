//! Facts about a request that the journal keeps, so that the verdict needs to know no provider.

use umavez_domain::Kind;
use umavez_domain::brazil::card_numbers_in;
use umavez_evidence::Search;
use umavez_postgres::{NewClaim, StoredKey};
use uuid::Uuid;

use super::{ActiveRequest, Request};
use crate::Route;

/// No profile takes a longer reference.
const MAX_REFERENCE_BYTES: usize = 1_024;

impl ActiveRequest {
    /// Records the id in the request's path and the reference in its body, which tie it to its order
    /// even if it is then refused. Any value of such a body may be in the wrong field, so a reference
    /// that might hold a card number is not kept.
    pub fn saw_order(&mut self, target_id: Option<Uuid>, reference: Option<&str>) {
        let reference = reference.filter(|text| {
            (1..=MAX_REFERENCE_BYTES).contains(&text.len()) && card_numbers_in(text).is_empty()
        });
        self.log.entry.target_id = target_id;
        self.log.entry.refused_name =
            reference.map(|text| self.profile.purchase_identity(text).into());
    }

    /// Records what the request is for, and how its route treats the key.
    pub(super) fn note_purchase(&mut self, route: &Route, request: &Request) {
        let entry = &mut self.log.entry;
        entry.purchase = request.command.purchase(self.profile, &[]);
        entry.refused_name = None;
        entry.target_id = request.command.subject.target().map(|target| target.id);
        let Some(policy) = route.policy() else { return };
        let mut headers = self.log.bodies.request_headers.iter();
        let user_agent = headers.find(|(name, _)| name == "User-Agent").map(|(_, value)| value);
        entry.key_advice =
            user_agent.and_then(|agent| self.profile.sdk_advice(agent)).map(Into::into);
        let Some(key) = &request.key else {
            entry.key_place = entry.key.as_ref().map(|_| {
                Vec::from_iter(route.key_sources.iter().map(ToString::to_string)).join(" or ")
            });
            return;
        };
        entry.key_retention_seconds =
            policy.retention.and_then(|retention| retention.num_seconds().try_into().ok());
        let identity = entry.purchase.as_ref().and_then(|purchase| purchase.identity.as_deref());
        // A reference that only repeats a required key tells the verdict nothing more about the order.
        entry.named_by_key =
            policy.required && identity == Some(self.profile.purchase_identity(key.as_str()));
    }

    pub(super) fn note_key(&mut self, new: Option<&NewClaim>) {
        let Some(NewClaim { claim, fingerprint, .. }) = new else { return };
        self.log.entry.key = Some(claim.key.clone());
        self.log.entry.key_space = Some(claim.space.clone());
        self.log.entry.fingerprint = Some(hex::encode(fingerprint.as_bytes()));
    }

    /// Records that the request repeats the one that first used its key. It takes that one's
    /// fingerprint, which an earlier version may have worked out in another way.
    pub(super) fn note_first_request(&mut self, first: &StoredKey) {
        self.log.entry.first_request_id = Some(first.request_id);
        self.log.entry.fingerprint = Some(hex::encode(first.record.fingerprint.as_bytes()));
    }

    pub(super) fn note_search(&mut self, kinds: &[Kind], name: Option<String>) {
        let kinds = kinds.iter().copied().filter(|kind| Kind::OPERATIONS.contains(kind)).collect();
        self.log.entry.search = Some(Search { kinds, name });
    }
}
