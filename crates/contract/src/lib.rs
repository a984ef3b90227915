//! `umavez contract`: holds any server to the rules of a profile.
//!
//! It speaks only HTTP and shares no code with the gateway, so it judges Umavez as it would a
//! stranger. The rules are in [`rules`], a folder for each profile.

// A server may answer anything, and none of it may end the run.
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod call;
mod control;
mod data;
mod exchange;
mod json;
mod outcome;
mod plan;
mod profile;
mod purchase;
mod reply;
mod report;
mod rule;
mod rules;
mod runner;
mod server;
mod session;
mod site;

use std::sync::Arc;

pub use plan::{Credential, Plan, base_url};
pub use profile::Profile;
pub use report::Report;
pub use rule::{Mark, Rule};
pub use rules::PROFILES;

/// Why a run could not begin, or end.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "this API key looks like a live one, and the contract makes payments. Give it a key of a \
         sandbox or a mock"
    )]
    LiveKey,
    #[error("{option} must be printable ASCII, and not empty")]
    MalformedCredential { option: &'static str },
    #[error(
        "no rule of the chosen profiles is named {0:?}. Give an id or a family, as in CH-5 or ALL"
    )]
    NoSuchRule(String),
    #[error("--skip leaves no rule to test")]
    NoRules,
    #[error("{0}")]
    CannotStart(String),
    #[error("interrupted")]
    Interrupted,
}

/// Once `interrupt` ends, nothing more is sent but the deletion of the run's own accounts.
pub async fn run(plan: Plan, interrupt: impl Future<Output = ()>) -> Result<Report, Error> {
    plan.validate()?;
    let server = Arc::new(server::Server::new(&plan.base_url)?);
    // Checks are plain blocking functions, which read as the requests that they send.
    let mut work = tokio::task::spawn_blocking({
        let server = server.clone();
        move || runner::run(&plan, &server)
    });
    tokio::select! {
        report = &mut work => report.map_err(|error| Error::CannotStart(error.to_string()))?,
        () = interrupt => {
            server.halt("it was interrupted");
            let _ = work.await;
            Err(Error::Interrupted)
        }
    }
}
