use chrono::{DateTime, Utc};

use crate::Fingerprint;

/// What is stored under a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Record {
    /// The payload of the request that claimed the key.
    pub fingerprint: Fingerprint,
    /// How far that request got.
    pub state: State,
}

/// How far the request that claimed a key got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// It is running, or its holder died.
    InFlight {
        /// From this instant the holder is presumed dead.
        lease_expires_at: DateTime<Utc>,
    },
    /// It finished, and its result can be replayed.
    Completed {
        /// From this instant the key is forgotten; `None` is never.
        expires_at: Option<DateTime<Utc>>,
    },
    /// It failed under [`OnFailure::Spend`](crate::OnFailure::Spend).
    Spent,
}

/// What to do with a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    /// The key is new or forgotten: claim it and run.
    Run,
    /// The holder's lease has ended: take its claim, fence it out, and run.
    TakeOver,
    /// Answer with the earlier result.
    Replay,
    /// Another request holds the key: run nothing.
    InFlight,
    /// The key belongs to another payload: refuse.
    Mismatch,
    /// The key failed and can never run again: refuse.
    Spent,
}

/// Decides what to do with a request, given what is stored under its key.
///
/// A mismatch comes before every state but a forgotten key: to answer "in flight" to another
/// payload would invite a retry that can never succeed, and to let it take over would run a request
/// that the first holder may have half done with other values.
pub fn decide(record: Option<&Record>, fingerprint: &Fingerprint, now: DateTime<Utc>) -> Decision {
    let Some(record) = record else { return Decision::Run };
    match record.state {
        State::Completed { expires_at: Some(expires_at) } if now >= expires_at => Decision::Run,
        _ if record.fingerprint != *fingerprint => Decision::Mismatch,
        State::InFlight { lease_expires_at } if now >= lease_expires_at => Decision::TakeOver,
        State::InFlight { .. } => Decision::InFlight,
        State::Completed { .. } => Decision::Replay,
        State::Spent => Decision::Spent,
    }
}
