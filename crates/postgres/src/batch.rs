//! Statements that requests share.
//!
//! A round trip and a flush to disk cost more than the rows of one payment. So the calls that arrive
//! while a [`Batcher`] is busy all go in its next batch. A batch starts without waiting to fill, so a
//! lone call is a batch of one.
//!
//! Requests that share one batch reach their next statement together. If all of them did, the gateway
//! and PostgreSQL would each sit idle while the other worked. So a batch takes at most half of the
//! calls that are under way.
//!
//! A batch never waits long for a lock. If PostgreSQL refuses it, for that or any other reason,
//! each call runs again alone, so one account's failure does not fail another's calls.

use std::iter::{from_fn, once};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use async_trait::async_trait;
use sqlx::pool::PoolConnection;
use sqlx::{PgConnection, PgPool, Postgres};
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;
use tokio_util::task::TaskTracker;

use crate::plans::PlanAge;
use crate::store::{ANSWER_TIMEOUT, with_timeout};
use crate::{Result, StoreError};

pub(crate) const BATCH_LOCK_TIMEOUT: Duration = Duration::from_millis(50);
const MAX_BATCH: usize = 32;
/// How often a batcher yields to other tasks before it starts a batch. Requests that shared their last
/// statement wake together, and this lets them all reach the queue.
const GATHERING_TURNS: usize = 3;
/// A batch of this size or less is never split, since a second statement would cost more than it saved.
const NEVER_SPLIT: usize = 8;
/// Giving a connection back to the pool costs a round trip, so busy batchers keep theirs.
const KEEP_CONNECTION: Duration = Duration::from_millis(20);

/// A call that can share its statements with others of its type.
#[async_trait]
pub(crate) trait Batched: Sized + Send + Sync + 'static {
    type Output: Send;

    /// Returns one output for each call, in order. An error must leave nothing committed.
    async fn run(calls: &[Self], connection: &mut PgConnection) -> sqlx::Result<Vec<Self::Output>>;
}

enum BatchResult<T: Batched> {
    Answered(Result<T::Output>),
    /// The batch committed nothing.
    Refused(T),
}

type Waiting<T> = (T, oneshot::Sender<BatchResult<T>>);

pub(crate) struct Batcher<T: Batched> {
    /// Each caller waits for its answer, so the limits on requests bound it.
    queue: mpsc::UnboundedSender<Waiting<T>>,
    /// Where a call runs alone, and may wait longer for a lock, after its batch was refused.
    general_pool: PgPool,
    under_way: TaskTracker,
}

impl<T: Batched> Batcher<T> {
    pub fn open(connections: &Arc<BatchConnections>, general_pool: &PgPool) -> Self {
        let (queue, waiting) = mpsc::unbounded_channel();
        tokio::spawn(serve(waiting, connections.clone()));
        Self { queue, general_pool: general_pool.clone(), under_way: connections.under_way.clone() }
    }

    pub async fn run(&self, call: T) -> Result<T::Output> {
        let _counted = self.under_way.token();
        let (reply, result) = oneshot::channel();
        // If the batcher is gone, so is `reply`.
        let _ = self.queue.send((call, reply));
        match timeout(ANSWER_TIMEOUT, result).await {
            Ok(Ok(BatchResult::Answered(result))) => result,
            Ok(Ok(BatchResult::Refused(call))) => {
                with_timeout(async { alone(call, &mut *self.general_pool.acquire().await?).await })
                    .await
            }
            Ok(Err(_)) | Err(_) => Err(StoreError::no_answer(std::any::type_name::<T>())),
        }
    }
}

/// One value from each call, as an array for `unnest`.
pub(crate) fn column<'a, Call, T>(calls: &'a [Call], value: impl Fn(&'a Call) -> T) -> Vec<T> {
    calls.iter().map(value).collect()
}

async fn alone<T: Batched>(call: T, connection: &mut PgConnection) -> sqlx::Result<T::Output> {
    T::run(&[call], connection).await?.pop().ok_or(sqlx::Error::RowNotFound)
}

async fn serve<T: Batched>(
    mut queue: mpsc::UnboundedReceiver<Waiting<T>>,
    connections: Arc<BatchConnections>,
) {
    loop {
        let first = match timeout(KEEP_CONNECTION, queue.recv()).await {
            Ok(first) => first,
            Err(_) => {
                connections.give_back();
                queue.recv().await
            }
        };
        let Some(first) = first else { return };
        for _ in 0..GATHERING_TURNS {
            tokio::task::yield_now().await;
        }
        let most = connections.under_way.len().div_ceil(2).clamp(NEVER_SPLIT, MAX_BATCH);
        let batch = once(first).chain(from_fn(|| queue.try_recv().ok())).take(most);
        // A call whose caller has timed out is skipped. That caller was told that it may not have run.
        let (calls, replies): (Vec<T>, Vec<_>) =
            batch.filter(|(_, reply)| !reply.is_closed()).unzip();
        let results: Vec<BatchResult<T>> = match with_timeout(connections.run(&calls)).await {
            Ok(outputs) => outputs.into_iter().map(Ok).map(BatchResult::Answered).collect(),
            Err(error @ StoreError::Unreachable(_)) => {
                connections.give_back();
                calls.iter().map(|_| BatchResult::Answered(Err(error.clone()))).collect()
            }
            Err(_) => calls.into_iter().map(BatchResult::Refused).collect(),
        };
        for (reply, result) in replies.into_iter().zip(results) {
            let _ = reply.send(result);
        }
    }
}

/// The connections of all the batchers, which have [`BATCH_LOCK_TIMEOUT`].
pub(crate) struct BatchConnections {
    pub pool: PgPool,
    /// The last one used is taken first. A lone client's statements then all go to one process of
    /// PostgreSQL, whose memory is still in the processor's caches.
    kept: Mutex<Vec<PoolConnection<Postgres>>>,
    plan_age: PlanAge,
    /// Counts the calls that any batcher has yet to answer.
    under_way: TaskTracker,
}

impl BatchConnections {
    pub fn new(pool: PgPool) -> Self {
        Self {
            pool,
            kept: Mutex::default(),
            plan_age: PlanAge::default(),
            under_way: TaskTracker::new(),
        }
    }

    /// A connection is kept only after a success, and only while no other batcher can be waiting for one.
    async fn run<T: Batched>(&self, calls: &[T]) -> sqlx::Result<Vec<T::Output>> {
        let last_used = self.kept().pop();
        let mut connection = match last_used {
            Some(connection) => connection,
            None => self.pool.acquire().await?,
        };
        self.plan_age.add_use(&mut connection).await?;
        let outputs = T::run(calls, &mut connection).await?;
        if self.pool.num_idle() > 0 || self.pool.size() < self.pool.options().get_max_connections()
        {
            self.kept().push(connection);
        }
        Ok(outputs)
    }

    fn give_back(&self) {
        self.kept().clear();
    }

    fn kept(&self) -> MutexGuard<'_, Vec<PoolConnection<Postgres>>> {
        self.kept.lock().expect("never poisoned")
    }
}
