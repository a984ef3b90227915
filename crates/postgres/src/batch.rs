//! Statements that requests share.
//!
//! A round trip, a plan's start-up and a flush to disk cost more than the rows of one payment. So
//! the calls that arrive while a [`Batcher`] is running a statement all go in its next one. Nobody
//! waits for company: a lone call is a batch of one.
//!
//! A batch never waits long for a lock. If PostgreSQL refuses it, for that or any other reason,
//! each call runs again alone, so one account's trouble stays its own.

use std::iter::{from_fn, once};
use std::time::Duration;

use sqlx::pool::PoolConnection;
use sqlx::{PgConnection, PgPool, Postgres};
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use crate::plans::PlanAge;
use crate::store::{ANSWER_TIMEOUT, BATCHER_COUNT, with_timeout};
use crate::{Result, StoreError};

pub(crate) const BATCH_LOCK_TIMEOUT: Duration = Duration::from_millis(50);
const MAX_BATCH: usize = 32;
/// Giving a connection back to the pool costs a round trip, so a busy batcher keeps its own.
const KEEP_CONNECTION: Duration = Duration::from_millis(20);

pub(crate) trait Batched: Sized + Send + Sync + 'static {
    type Output: Send;

    /// One statement, with one output for each call, in order.
    fn run(
        calls: &[Self],
        connection: &mut PgConnection,
    ) -> impl Future<Output = sqlx::Result<Vec<Self::Output>>> + Send;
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
}

impl<T: Batched> Batcher<T> {
    /// Batches use `impatient`, whose connections have [`BATCH_LOCK_TIMEOUT`].
    pub fn open(impatient: &PgPool, patient: &PgPool) -> Self {
        let (queue, waiting) = mpsc::unbounded_channel();
        tokio::spawn(serve(waiting, impatient.clone()));
        Self { queue, patient: patient.clone() }
    }

    pub async fn run(&self, call: T) -> Result<T::Output> {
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

async fn serve<T: Batched>(mut queue: mpsc::UnboundedReceiver<Waiting<T>>, pool: PgPool) {
    let (mut kept, plan_age) = (None, PlanAge::default());
    loop {
        let first = match timeout(KEEP_CONNECTION, queue.recv()).await {
            Ok(first) => first,
            Err(_) => {
                kept = None;
                queue.recv().await
            }
        };
        let Some(first) = first else { return };
        // Requests that shared their last statement wake together. This lets the rest catch up.
        tokio::task::yield_now().await;
        let batch = once(first).chain(from_fn(|| queue.try_recv().ok())).take(MAX_BATCH);
        // A caller that has given up was told that its call may not have run.
        let (calls, replies): (Vec<T>, Vec<_>) =
            batch.filter(|(_, reply)| !reply.is_closed()).unzip();
        let outcomes: Vec<Outcome<T>> =
            match with_timeout(together(&calls, &mut kept, &pool, &plan_age)).await {
                Ok(outputs) => outputs.into_iter().map(Ok).map(Outcome::Answered).collect(),
                Err(error @ StoreError::Unreachable(_)) => {
                    calls.iter().map(|_| Outcome::Answered(Err(error.clone()))).collect()
                }
                Err(_) => calls.into_iter().map(Outcome::Refused).collect(),
            };
        for (reply, outcome) in replies.into_iter().zip(outcomes) {
            let _ = reply.send(outcome);
        }
    }
}

/// The connection is kept only after a success, and only if there is one for every batcher.
async fn together<T: Batched>(
    calls: &[T],
    kept: &mut Option<PoolConnection<Postgres>>,
    pool: &PgPool,
    plan_age: &PlanAge,
) -> sqlx::Result<Vec<T::Output>> {
    let mut connection = match kept.take() {
        Some(connection) => connection,
        None => pool.acquire().await?,
    };
    plan_age.add_use(&mut connection).await?;
    let outputs = T::run(calls, &mut connection).await?;
    *kept = (pool.options().get_max_connections() >= BATCHER_COUNT).then_some(connection);
    Ok(outputs)
}
