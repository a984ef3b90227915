use chrono::{DateTime, TimeDelta, Utc};

use crate::KeyFormat;

/// How one operation treats its key: every choice on which idempotent APIs disagree, as data.
///
/// ```
/// use chrono::TimeDelta;
/// use umavez_idempotency::{Abandoned, KeyFormat, OnFailure, Policy, Replay, Scope};
///
/// const SEND: Policy = Policy {
///     format: KeyFormat::Text { min: 1, max: 200 },
///     required: false,
///     scope: Scope::Target,
///     retention: Some(TimeDelta::hours(24)),
///     replay: Replay::Snapshot,
///     on_failure: OnFailure::Free,
///     abandoned: Abandoned::AwaitRetry,
/// };
/// assert_ne!(SEND.key_space("send", Some("letter-1")), SEND.key_space("send", Some("letter-2")));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Policy {
    /// What a key may look like.
    pub format: KeyFormat,
    /// Whether a request with no key is refused, or runs unprotected.
    pub required: bool,
    /// Where a key must be unique.
    pub scope: Scope,
    /// How long a completed key is remembered after it finishes; `None` is for ever.
    pub retention: Option<TimeDelta>,
    /// What a replay shows.
    pub replay: Replay,
    /// What a failure does to the key.
    pub on_failure: OnFailure,
    /// Who finishes a claim whose holder died.
    pub abandoned: Abandoned,
}

/// Where a key must be unique, within one caller's keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// One key space per operation.
    Operation,
    /// One key space per operation and the resource that it acts on.
    Target,
    /// One key space for all operations. Put the operation in the fingerprinted payload, so that a
    /// key sent to another operation is a mismatch.
    Shared,
}

/// What a replay shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Replay {
    /// The first response, as it was.
    Snapshot,
    /// The resource as it is now.
    CurrentState,
}

/// What happens to a key when its operation fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnFailure {
    /// The key can never run again: store [`State::Spent`](crate::State::Spent).
    Spend,
    /// The key may be used again: delete its record.
    Free,
}

/// Who finishes a claim whose holder died, once its lease has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abandoned {
    /// The next retry.
    AwaitRetry,
    /// The next retry, or the server by itself.
    Finish,
}

impl Policy {
    /// Names the space in which this operation's keys are unique. Store it beside the key.
    pub fn key_space(&self, operation: &str, target: Option<&str>) -> String {
        // Escaped so that no operation's name can pass for the shared space, or for a name and a target.
        let name = || operation.replace('%', "%25").replace('#', "%23");
        match (self.scope, target) {
            (Scope::Shared, _) => "#".to_owned(),
            (Scope::Target, Some(target)) => format!("{}##{target}", name()),
            (Scope::Target, None) | (Scope::Operation, _) => name(),
        }
    }

    /// When a key that completed at `finished_at` is forgotten; `None` is never.
    pub fn expires_at(&self, finished_at: DateTime<Utc>) -> Option<DateTime<Utc>> {
        finished_at.checked_add_signed(self.retention?)
    }
}
