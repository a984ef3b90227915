//! When PostgreSQL plans a statement.
//!
//! A query over an account's rows is planned on each run, for that account. One plan for all would
//! suit only the average, and could make an empty account read the whole of a large one.
//!
//! A statement that finds its rows by key needs the same plan for every account, and on the busiest
//! paths planning would cost more than running. Those keep their plan, but not for long: one made
//! while a table was small reads all of that table, and PostgreSQL itself would go on using it
//! until the table was next analyzed.

use std::sync::atomic::{AtomicU32, Ordering};

/// Values of `plan_cache_mode`.
pub(crate) const PLAN_EACH_RUN: &str = "force_custom_plan";
pub(crate) const KEEP_PLAN: &str = "force_generic_plan";

/// A prime, so that connections which are used in turn all get theirs.
const USES_PER_PLAN: u32 = 251;

/// Counts the uses of kept plans.
#[derive(Default)]
pub(crate) struct PlanAge(AtomicU32);

impl PlanAge {
    /// Whether this use should first run `DISCARD PLANS`.
    pub fn has_run_out(&self) -> bool {
        self.0.fetch_add(1, Ordering::Relaxed) % USES_PER_PLAN == USES_PER_PLAN - 1
    }
}
