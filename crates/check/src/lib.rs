//! Searches for a sequence of failures under which a payment client does harm, and reports on it.
//!
//! - `step` and `sequence` name what can go wrong, and where.
//! - `runner` plays one sequence against the user's command, and keeps a `record` of it.
//! - `judgement` reads that record against the clean run's.
//! - `search` finds the places in a record where one more step could go, and plays those too.
//! - `report` gathers the failures by cause.
//!
//! This crate reaches the gateway only through HTTP, so it checks against a private gateway and a
//! shared one in the same way, and it knows no provider.

mod account;
mod client;
mod control;
mod judgement;
mod plan;
mod points;
mod process;
mod record;
pub mod report;
mod runner;
mod search;
mod secrets;
mod sequence;
mod state;
mod step;
mod trial;

use tokio_util::sync::CancellationToken;

pub use control::{Control, ControlError, gateway_url};
pub use plan::{Access, Plan, Profile, shell_word};
pub use secrets::Secrets;
pub use sequence::Scenario;
pub use step::StepKind;

use report::{Progress, Report};
use search::TrialRunner;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Control(#[from] ControlError),
    #[error("--webhook-events names {name:?}, which this profile never sends. It sends {known}")]
    NoSuchEvent { name: String, known: String },
    #[error("interrupted")]
    Interrupted,
    #[error(
        "a request for one scenario's order came during another scenario. Give each application that --start \
         starts a database and a queue of its own, or raise --settle above the longest pause of its retries"
    )]
    Overlap,
}

/// How many times the search starts again with twice the `--settle`, when scenarios overlap.
const MAX_RESTARTS: usize = 3;

/// Plays the clean run and then the search. Whether it ends well, badly or by `interrupt`, its
/// commands have ended and its accounts and faults are gone.
pub async fn check(
    mut plan: Plan,
    progress: &mut Progress,
    interrupt: &CancellationToken,
) -> Result<Report, Error> {
    for _ in 0..MAX_RESTARTS {
        match search::run(&TrialRunner::new(&plan, interrupt)?, progress).await {
            // The earlier scenario was judged too soon, and the later one met its request.
            Err(Error::Overlap) if plan.borrows_account() => {
                plan.settle = (plan.settle * 2).max(Plan::DEFAULT_SETTLE);
                let seconds = plan.settle.as_secs();
                progress.say(&format!("A retry came after its scenario had ended. Starting again with --settle {seconds}."));
                plan.waits_for_leftovers = true;
            }
            result => return result,
        }
    }
    search::run(&TrialRunner::new(&plan, interrupt)?, progress).await
}
