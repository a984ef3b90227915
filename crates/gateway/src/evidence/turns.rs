//! Accounts take turns to hold their evidence in memory.
//!
//! An account has one turn at a time. Large accounts then queue for a single place, which they keep
//! until their answer has been sent, so the memory in use is that of one large journal. Small
//! accounts have places of their own, and so never wait behind a large one. Both queues are first
//! come, first served, and hold each account at most once, so no account can crowd out another.
//!
//! The limits are static because the memory that they protect belongs to the process.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};
use uuid::Uuid;

use crate::{Cause, Failure, Semaphores};

/// How many requests of one account may have or await its turn. Each holds a connection.
const MAX_WAITING_PER_ACCOUNT: usize = 128;

static ACCOUNTS: Semaphores<Uuid> = Semaphores::new(1);
static LARGE_ACCOUNTS: Semaphore = Semaphore::const_new(1);
/// With the large account's, these are all the database connections that evidence can take.
static SMALL_READS: Semaphore = Semaphore::const_new(2);

pub(super) struct Turn {
    _account: OwnedSemaphorePermit,
    large_place: Option<SemaphorePermit<'static>>,
}

/// A value that keeps its account's turn until it is dropped.
pub struct InTurn<T> {
    pub value: T,
    turn: Turn,
}

impl Turn {
    pub async fn of(account_id: Uuid) -> Result<Self, Failure> {
        let queue = ACCOUNTS.of(account_id);
        if Arc::strong_count(&queue) > MAX_WAITING_PER_ACCOUNT {
            return Err(Cause::Unavailable.because(format!(
                "this account already has {MAX_WAITING_PER_ACCOUNT} verdicts in flight; try again when one has ended"
            )));
        }
        Ok(Self { _account: queue.acquire_owned().await.expect("never closed"), large_place: None })
    }

    /// A small account gives its place back by dropping the result, once it has read the database.
    pub async fn wait_to_read(&mut self, is_large: bool) -> Option<SemaphorePermit<'static>> {
        if is_large {
            self.large_place = Some(LARGE_ACCOUNTS.acquire().await.expect("never closed"));
            return None;
        }
        Some(SMALL_READS.acquire().await.expect("never closed"))
    }

    pub fn holding<T>(self, value: T) -> InTurn<T> {
        InTurn { value, turn: self }
    }
}

impl<T> InTurn<T> {
    pub(super) fn map<U>(self, change: impl FnOnce(T) -> U) -> InTurn<U> {
        self.turn.holding(change(self.value))
    }
}
