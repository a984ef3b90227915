//! Claiming an idempotency key. The claim is a committed insert, so of any number of rivals one wins.

use umavez_idempotency::{Decision, Fingerprint, decide};
use umavez_postgres::{Claim, Claimed, NewClaim, Store, StoredKey};

use crate::outcome::Start;
use crate::{Account, Failure};

/// A request tries again only when a rival got further in between, so a few rounds are enough.
const MAX_ROUNDS: usize = 8;

pub(crate) enum ClaimResult {
    /// The request may run. After a takeover it also gets the record of the key's first holder.
    Won(Start, Claim, Option<StoredKey>),
    /// The request must be answered from this record.
    Lost(StoredKey, Decision),
}

/// `former` is the fingerprint that an earlier version would have given the request, if that differs.
pub(crate) async fn claim(
    store: &Store,
    account: &Account,
    new: &NewClaim,
    former: Option<Fingerprint>,
) -> Result<ClaimResult, Failure> {
    let mut start = Start::NewKey;
    for _ in 0..MAX_ROUNDS {
        let stored = match store.claim_key(new.clone()).await? {
            Claimed::Ours => return Ok(ClaimResult::Won(start, new.claim.clone(), None)),
            Claimed::Raced => continue,
            Claimed::Theirs(stored) => *stored,
        };
        match decide_on(&stored, new, former) {
            Decision::Run => {
                store.forget_key(account, &new.claim, stored.fence).await?;
                start = Start::ExpiredKey;
            }
            Decision::TakeOver => {
                if store.take_key_over(account, &new.claim, stored.fence, new.lease).await? {
                    let claim = Claim { resource_id: stored.resource_id, ..new.claim.clone() };
                    return Ok(ClaimResult::Won(Start::Takeover, claim, Some(stored)));
                }
            }
            decision @ (Decision::Replay
            | Decision::InFlight
            | Decision::Mismatch
            | Decision::Spent) => {
                return Ok(ClaimResult::Lost(stored, decision));
            }
        }
    }
    Err(Failure::key_store_unavailable())
}

pub(crate) fn decide_on(
    stored: &StoredKey,
    new: &NewClaim,
    former: Option<Fingerprint>,
) -> Decision {
    let first = &stored.record.fingerprint;
    let fingerprint = if is_same_request(stored, new, former) { first } else { &new.fingerprint };
    decide(Some(&stored.record), fingerprint, stored.now)
}

/// Only a key that an earlier version stored is compared with the former fingerprint too.
pub(crate) fn is_same_request(
    stored: &StoredKey,
    new: &NewClaim,
    former: Option<Fingerprint>,
) -> bool {
    let first = stored.record.fingerprint;
    first == new.fingerprint || stored.is_from_earlier_version && Some(first) == former
}
