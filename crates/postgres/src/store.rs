//! The connection pools, and what a database error means for the caller.

use std::panic::Location;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use sqlx::PgPool;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};

use crate::accounts::Authentication;
use crate::batch::{BATCH_LOCK_TIMEOUT, BatchConnections, Batcher};
use crate::journal::{JournalWrite, SentEntry};
use crate::keys::NewClaim;
use crate::lookups::{Lookup, NumericId};
use crate::plans::{BY_KEY_ALONE, PlanAge};
use crate::startup::{self, DatabaseAddress, OpenError};
use crate::writes::Changes;

/// One connection listens for signals, the batchers have a pool, and the rest form the general pool.
/// On a small server, both pools shrink in proportion.
const MAX_CONNECTIONS: u32 = 19;
const MIN_CONNECTIONS: u32 = 5;
const BATCHERS_CONNECTIONS: u32 = 8;
/// A gateway keeps the connections that it has opened, so on a small server it must leave room for others.
const GATEWAYS_THAT_FIT: u32 = 3;
pub(crate) const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(3);

/// A request hears within five seconds that the database is gone, even if it went silently.
pub(crate) const ANSWER_TIMEOUT: Duration = Duration::from_secs(4);

#[derive(Clone, Debug, thiserror::Error)]
pub enum StoreError {
    /// No answer came, so a write may or may not have committed. The text says whether the
    /// connection failed or the statement was slow.
    #[error("{0}")]
    Unreachable(String),
    /// A lock or a statement timed out, or a deadlock was broken. Nothing committed.
    #[error("PostgreSQL is busy: {0}")]
    Busy(String),
    /// PostgreSQL refused the statement, or its result could not be decoded. Nothing committed.
    #[error("a statement failed: {0}")]
    Failed(String),
    #[error("the account was reset or deleted")]
    AccountGone,
    #[error("another holder took the key over")]
    Fenced,
    #[error("the page would take too much memory")]
    PageTooLarge,
}

pub type Result<T> = std::result::Result<T, StoreError>;

impl StoreError {
    /// `statement` is a place in the source, or a name. If the server has gone silent, [`Store::watch`] says so.
    pub(crate) fn no_answer(statement: impl std::fmt::Display) -> Self {
        let seconds = ANSWER_TIMEOUT.as_secs();
        Self::Unreachable(format!("slow statement: {statement} took more than {seconds} seconds"))
    }
}

impl From<sqlx::Error> for StoreError {
    #[expect(clippy::wildcard_enum_match_arm, reason = "any other error may have lost an answer")]
    fn from(error: sqlx::Error) -> Self {
        let message = error.to_string();
        let unreachable = || Self::Unreachable(format!("PostgreSQL is unreachable: {error}"));
        match &error {
            sqlx::Error::Database(refusal) => match refusal.code().as_deref().unwrap_or_default() {
                // A lock timeout or a deadlock.
                "55P03" | "40P01" => Self::Busy(message),
                // The server's own statement timeout, or an operator's cancellation.
                "57014" => Self::Busy(format!("slow statement: {message}")),
                // The classes of lost connections, exhausted resources, shutdowns and system faults,
                // and the timeout that ends an idle transaction.
                code if matches!(code.get(..2), Some("08" | "53" | "57" | "58"))
                    || code == "25P03" =>
                {
                    unreachable()
                }
                _ => Self::Failed(message),
            },
            sqlx::Error::RowNotFound
            | sqlx::Error::ColumnDecode { .. }
            | sqlx::Error::Decode(_)
            | sqlx::Error::Encode(_) => Self::Failed(message),
            sqlx::Error::PoolTimedOut => Self::Unreachable(format!(
                "no connection to PostgreSQL came free or could be opened in {} seconds",
                ACQUIRE_TIMEOUT.as_secs()
            )),
            _ => unreachable(),
        }
    }
}

/// Bounds a statement that a request waits for. It is boxed, or each waiting request would carry
/// room for the largest one that it might run.
#[track_caller]
pub(crate) fn with_timeout<T>(
    statement: impl Future<Output = sqlx::Result<T>>,
) -> impl Future<Output = Result<T>> {
    let statement = Box::pin(tokio::time::timeout(ANSWER_TIMEOUT, statement));
    let caller = Location::caller();
    async move { Ok(statement.await.map_err(|_| StoreError::no_answer(caller))??) }
}

#[derive(Clone)]
pub struct Store {
    pub(crate) pool: PgPool,
    pub(crate) batchers: Arc<Batchers>,
    last_outage: Arc<Mutex<Instant>>,
}

/// The statements of the busiest paths: a create, a replay and a lookup.
pub(crate) struct Batchers {
    pool: PgPool,
    pub authentications: Batcher<Authentication>,
    pub lookups: Batcher<Lookup>,
    pub numeric_ids: Batcher<NumericId>,
    pub claims: Batcher<NewClaim>,
    pub finishes: Batcher<Changes>,
    pub journal_writes: Batcher<JournalWrite>,
    pub confirmations: Batcher<SentEntry>,
}

pub struct PoolUse {
    pub open: u32,
    pub idle: usize,
}

impl Store {
    /// Connects and migrates.
    pub async fn open(
        address: DatabaseAddress,
        lease: Duration,
    ) -> std::result::Result<Self, OpenError> {
        let limit = startup::prepare(&address).await?;
        Ok(Self::with_pools(address, limit, lease))
    }

    /// `limit` is how many connections the server allows.
    fn with_pools(address: DatabaseAddress, limit: u32, lease: Duration) -> Self {
        let connections = (limit / GATEWAYS_THAT_FIT).clamp(MIN_CONNECTIONS, MAX_CONNECTIONS);
        if connections < MAX_CONNECTIONS {
            tracing::info!(
                "PostgreSQL allows {limit} connections, so this gateway keeps to {connections}"
            );
        }
        let for_batchers = connections * BATCHERS_CONNECTIONS / MAX_CONNECTIONS;

        // A paused gateway loses its locks before anyone waiting for them gives up, and both happen
        // before its lease ends, so it cannot block a takeover.
        let lock_timeout = ACQUIRE_TIMEOUT.min(lease * 3 / 4);
        let options = address.0.options([
            ("idle_in_transaction_session_timeout", (lock_timeout * 3 / 4).as_millis().to_string()),
            ("default_transaction_isolation", "read committed".into()),
            // See plans.rs.
            ("plan_cache_mode", "force_generic_plan".into()),
            ("jit", "off".into()),
        ]);

        let last_outage = Arc::new(Mutex::new(Instant::now()));
        let new_pool = |size: u32, options: PgConnectOptions, lock_timeout: Duration| {
            let (outage, plan_age) = (last_outage.clone(), Arc::<PlanAge>::default());
            PgPoolOptions::new()
                .max_connections(size)
                .acquire_timeout(ACQUIRE_TIMEOUT)
                .test_before_acquire(false)
                .before_acquire(move |_, connection| {
                    let alive = connection.age <= outage.lock().expect("never poisoned").elapsed();
                    Box::pin(async move { Ok(alive) })
                })
                .after_release(move |connection, _| {
                    let plan_age = plan_age.clone();
                    Box::pin(async move { plan_age.add_use(connection).await.map(|()| true) })
                })
                .connect_lazy_with(options.options([("lock_timeout", lock_timeout.as_millis())]))
        };
        let (pool, shared) = (
            new_pool(connections - 1 - for_batchers, options.clone(), lock_timeout),
            new_pool(for_batchers, options.options(BY_KEY_ALONE), BATCH_LOCK_TIMEOUT),
        );
        let shared = Arc::new(BatchConnections::new(shared));
        let batchers = Batchers {
            authentications: Batcher::open(&shared, &pool),
            lookups: Batcher::open(&shared, &pool),
            numeric_ids: Batcher::open(&shared, &pool),
            claims: Batcher::open(&shared, &pool),
            finishes: Batcher::open(&shared, &pool),
            journal_writes: Batcher::open(&shared, &pool),
            confirmations: Batcher::open(&shared, &pool),
            pool: shared.pool.clone(),
        };
        Self { pool, batchers: Arc::new(batchers), last_outage }
    }

    /// Retires every open connection, so that no request has to discover that its own is dead.
    pub(crate) fn note_outage(&self) {
        *self.last_outage.lock().expect("never poisoned") = Instant::now();
    }

    pub fn pool_use(&self) -> PoolUse {
        let pools = [&self.pool, &self.batchers.pool];
        PoolUse {
            open: pools.map(PgPool::size).iter().sum(),
            idle: pools.map(PgPool::num_idle).iter().sum(),
        }
    }

    pub async fn close(&self) {
        // Connections to a server that has gone silent never finish closing.
        let both = async { tokio::join!(self.pool.close(), self.batchers.pool.close()) };
        let _ = tokio::time::timeout(ANSWER_TIMEOUT, both).await;
    }
}
