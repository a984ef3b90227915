//! Statements that requests share.
//!
//! A round trip, a plan's start-up and a flush to disk cost more than the rows of one payment. So
//! the calls that arrive while a [`Batcher`] is running a statement all go in its next one. Nobody
//! waits for company: a lone call is a batch of one.
//!
//! Requests that share a statement stay in step. If they all did, the gateway would be idle while
//! PostgreSQL worked, and the reverse. So a batch takes at most half of the calls under way.
//!
//! A batch never waits long for a lock. If PostgreSQL refuses it, for that or any other reason,
//! each call runs again alone, so one account's trouble stays its own.

use std::iter::{from_fn, once};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use async_trait::async_trait;
use sqlx::pool::PoolConnection;
use sqlx::{PgConnection, PgPool, Postgres};
use tokio::sync::{Mutex as AsyncMutex, mpsc, oneshot};
use tokio::time::timeout;
use tokio_util::task::TaskTracker;

use crate::plans::PlanAge;
use crate::store::{ANSWER_TIMEOUT, with_timeout};
use crate::{Result, StoreError};

pub(crate) const BATCH_LOCK_TIMEOUT: Duration = Duration::from_millis(50);
/// Requests that shared their last statement wake together, and each takes a few turns of the runtime to
/// reach the next. Letting the rest catch up saves a fifth of the processor's time, and an idle turn is brief.
const GATHERING_TURNS: usize = 3;
/// Splitting this few calls would cost more, in a second statement's start-up, than it gained.
const NEVER_SPLIT: usize = 8;
/// Giving a connection back to the pool costs a round trip, so busy batchers keep theirs.
const KEEP_CONNECTION: Duration = Duration::from_millis(20);

/// Its future is boxed, so a statement is compiled here alone, and not again in each crate that calls it.
#[async_trait]
pub(crate) trait Batched: Sized + Send + Sync + 'static {
    type Output: Send;

    const MAX_BATCH: usize = 32;
    /// How many of its batches may run at once.
    const LANES: usize = 1;

    /// One statement, with one output for each call, in order.
    async fn run(calls: &[Self], connection: &mut PgConnection) -> sqlx::Result<Vec<Self::Output>>;
}

enum Outcome<T: Batched> {
    Answered(Result<T::Output>),
    /// The batch committed nothing.
    Refused(T),
}

type Waiting<T> = (T, oneshot::Sender<Outcome<T>>);

pub(crate) struct Batcher<T: Batched> {
    /// Each caller waits for its answer, so the limits on requests bound it.
    queue: mpsc::UnboundedSender<Waiting<T>>,
    patient: PgPool,
    under_way: TaskTracker,
}

impl<T: Batched> Batcher<T> {
    pub fn open(impatient: &Arc<BatchConnections>, patient: &PgPool) -> Self {
        let (queue, waiting) = mpsc::unbounded_channel();
        let waiting = Arc::new(AsyncMutex::new(waiting));
        for _ in 0..T::LANES {
            tokio::spawn(serve(waiting.clone(), impatient.clone()));
        }
        Self { queue, patient: patient.clone(), under_way: impatient.under_way.clone() }
    }

    pub async fn run(&self, call: T) -> Result<T::Output> {
        let _counted = self.under_way.token();
        let (reply, outcome) = oneshot::channel();
        // If the batcher is gone, so is `reply`.
        let _ = self.queue.send((call, reply));
        match timeout(ANSWER_TIMEOUT, outcome).await {
            Ok(Ok(Outcome::Answered(result))) => result,
            Ok(Ok(Outcome::Refused(call))) => {
                with_timeout(async { alone(call, &mut *self.patient.acquire().await?).await }).await
            }
            Ok(Err(_)) | Err(_) => Err(StoreError::no_answer(std::any::type_name::<T>())),
        }
    }
}

/// One value from each call, as an array for `unnest`.
pub(crate) fn column<'a, Call, T>(calls: &'a [Call], value: impl Fn(&'a Call) -> T) -> Vec<T> {
    calls.iter().map(value).collect()
}

pub(crate) async fn alone<T: Batched>(
    call: T,
    connection: &mut PgConnection,
) -> sqlx::Result<T::Output> {
    T::run(&[call], connection).await?.pop().ok_or(sqlx::Error::RowNotFound)
}

async fn serve<T: Batched>(
    queue: Arc<AsyncMutex<mpsc::UnboundedReceiver<Waiting<T>>>>,
    connections: Arc<BatchConnections>,
) {
    // A lane holds the queue until it has its batch.
    let next = || async {
        let mut queue = queue.lock().await;
        Some((queue.recv().await?, queue))
    };
    loop {
        let turn = match timeout(KEEP_CONNECTION, next()).await {
            Ok(turn) => turn,
            Err(_) => {
                connections.give_back();
                next().await
            }
        };
        let Some((first, mut queue)) = turn else { return };
        for _ in 0..GATHERING_TURNS {
            tokio::task::yield_now().await;
        }
        let most = connections.under_way.len().div_ceil(2).max(NEVER_SPLIT).min(T::MAX_BATCH);
        let batch = once(first).chain(from_fn(move || queue.try_recv().ok())).take(most);
        // A caller that has given up was told that its call may not have run.
        let (calls, replies): (Vec<T>, Vec<_>) =
            batch.filter(|(_, reply)| !reply.is_closed()).unzip();
        let outcomes: Vec<Outcome<T>> = match with_timeout(connections.run(&calls)).await {
            Ok(outputs) => outputs.into_iter().map(Ok).map(Outcome::Answered).collect(),
            Err(error @ StoreError::Unreachable(_)) => {
                connections.give_back();
                calls.iter().map(|_| Outcome::Answered(Err(error.clone()))).collect()
            }
            Err(_) => calls.into_iter().map(Outcome::Refused).collect(),
        };
        for (reply, outcome) in replies.into_iter().zip(outcomes) {
            let _ = reply.send(outcome);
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

    /// A connection is kept only after a success, and only while no other lane can be waiting for one.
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
