//! How a request that changes something can end.

use umavez_idempotency::{OnFailure, Replay};

use crate::{Answer, Cause, Failure};

/// What a mismatch calls the path, among the fields that differ.
pub(crate) const REQUEST_PATH: &str = "the URL's path";

/// Why a request was allowed to run.
#[derive(Clone, Copy)]
pub(crate) enum Start {
    NewKey,
    /// The key had been used, but its retention had ended.
    ExpiredKey,
    /// The key was in flight, but its holder's lease had ended.
    Takeover,
    NoKey,
    /// A key was sent to a route that takes none, or in a place where the route does not look.
    IgnoredKey,
}

pub(crate) enum Outcome {
    /// It ran, and its work committed.
    Committed {
        answer: Answer,
        key_spent: bool,
    },
    /// It ran and failed. Nothing committed, and a key ended as its policy says.
    Failed {
        failure: Failure,
        key: Option<OnFailure>,
        /// `None` leaves the failure to be worded as any other.
        answer: Option<Answer>,
    },
    /// It ran and failed. Nothing committed but the failure itself, which the key will replay.
    FailureStored {
        failure: Failure,
        answer: Answer,
    },
    /// It ran, and PostgreSQL did not say whether its work committed. A key stays as it is, so
    /// that the retry finds out.
    InDoubt(Failure),
    /// A fault stopped it as the death of its gateway would.
    Crashed,
    /// Its key was taken over while it ran, so it committed nothing. It holds what the key says now.
    Fenced(Option<Box<Outcome>>),
    Replayed {
        answer: Answer,
        form: Replay,
    },
    /// The key is completed, but what it made cannot be found.
    ResultLost,
    /// Another request holds the key. Some routes answer with a draft of the operation.
    InFlight {
        draft: Option<Answer>,
    },
    /// The key was first used with a payload that differs at these paths. When only card data
    /// differs, which is not kept, it is at one or more of them.
    Mismatch {
        paths: Vec<String>,
        at_every_path: bool,
    },
    Spent,
}

impl Outcome {
    /// Whether the answer reports a commit, which faults on the response may then hit.
    pub fn shows_result(&self) -> bool {
        if let Self::Fenced(Some(present)) = self {
            return present.shows_result();
        }
        matches!(self, Self::Committed { .. } | Self::Replayed { .. })
    }

    pub fn into_answer(self) -> Result<Answer, Failure> {
        Err(match self {
            Self::Committed { answer, .. }
            | Self::Replayed { answer, .. }
            | Self::Failed { answer: Some(answer), .. }
            | Self::FailureStored { answer, .. }
            | Self::InFlight { draft: Some(answer) } => return Ok(answer),
            Self::Fenced(Some(present)) => return present.into_answer(),
            Self::Fenced(None) => Failure::key_store_unavailable(),
            Self::Failed { failure, .. } => failure,
            Self::InDoubt(failure) => Failure { is_in_doubt: true, ..failure },
            Self::Crashed => Failure::connection_closed(),
            Self::ResultLost => Cause::ResultLost
                .because("this idempotency key was completed, but its result cannot be found"),
            Self::InFlight { draft: None } => Cause::KeyInFlight.because(
                "a request with this idempotency key is still running; retry with the same key",
            ),
            Self::Mismatch { .. } => Cause::KeyMismatch
                .because("this idempotency key was already used with a different payload"),
            Self::Spent => Cause::KeySpent.because(
                "the first request with this idempotency key failed; a new attempt needs a new key",
            ),
        })
    }
}
