//! When PostgreSQL plans a statement.
//!
//! A statement that finds its rows by key, or reads one page of an index, needs the same plan for
//! every account, and planning would cost more than running. So connections keep their plans, but
//! not for long: one made while a table was small reads all of that table, and PostgreSQL itself
//! would go on using it until the table was next analyzed.
//!
//! The statements that requests share, and plain lists, go only by index, so they are given no other
//! plan to choose.
//!
//! A report reads or searches all that an account has. One plan for every account would suit only
//! the average, and could make an empty account read the whole of a large one, so a report is
//! planned for its own account each time.

use std::sync::atomic::{AtomicU32, Ordering};

use sqlx::{Executor, PgConnection, PgTransaction};

use crate::store::with_timeout;
use crate::{Result, Store};

/// A prime, so that connections which are used in turn all get theirs.
const USES_PER_PLAN: u32 = 1_009;

/// Settings that leave the planner only index scans, joined by nested loops.
pub(crate) const BY_KEY_ALONE: [(&str, &str); 4] = [
    ("enable_seqscan", "off"),
    ("enable_bitmapscan", "off"),
    ("enable_hashjoin", "off"),
    ("enable_mergejoin", "off"),
];

/// Counts the uses of some connections' plans.
#[derive(Default)]
pub(crate) struct PlanAge(AtomicU32);

impl PlanAge {
    /// Counts one use, and now and then has the connection make its plans again.
    pub async fn add_use(&self, connection: &mut PgConnection) -> sqlx::Result<()> {
        if self.0.fetch_add(1, Ordering::Relaxed) % USES_PER_PLAN == USES_PER_PLAN - 1 {
            connection.execute("DISCARD PLANS").await?;
        }
        Ok(())
    }
}

impl Store {
    /// A transaction that reads from one snapshot. Dropping it ends it.
    #[track_caller]
    pub(crate) fn begin_report(&self) -> impl Future<Output = Result<PgTransaction<'static>>> {
        with_timeout(self.pool.begin_with(
            "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL plan_cache_mode = force_custom_plan",
        ))
    }

    /// As [`Store::begin_report`], for statements that keep one plan, and read only from indexes.
    #[track_caller]
    pub(crate) fn begin_index_reads(&self) -> impl Future<Output = Result<PgTransaction<'static>>> {
        with_timeout(self.pool.begin_with(
            "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off",
        ))
    }
}
