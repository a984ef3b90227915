//! One account never slows another.

mod failing_jobs;
mod long_waits;
mod query_plans;
mod workers;
