//! Puts a payment client through every failure, and reports on it.
//!
//! The client is any command that makes one purchase. This crate reaches the gateway only through
//! the control API, so it checks against a private gateway and a shared one in the same way.

mod account;
mod command;
mod control;
mod judgement;
mod plan;
pub mod report;
mod runner;
mod scenario;
mod trial;

use futures_util::{StreamExt, stream};
use tokio_util::sync::CancellationToken;

pub use control::{Control, ControlError, gateway_url};
pub use plan::{Access, Plan, Profile, shell_word};
pub use scenario::Scenario;
pub use trial::{Trial, TrialResult};

use report::{Progress, Report};
use trial::TrialRunner;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Control(#[from] ControlError),
    #[error("interrupted")]
    Interrupted,
}

/// Runs the clean scenario, then every other one on each route that the clean run used. Whether it
/// ends well, badly or by `interrupt`, its commands have ended and its accounts and faults are gone.
pub async fn check(
    plan: &Plan,
    progress: &mut Progress,
    interrupt: &CancellationToken,
) -> Result<Report, Error> {
    let trials =
        TrialRunner { plan, control: Control::new(&plan.url)?, stop: interrupt.child_token() };
    progress.running(&[Scenario::Clean], 0, None);
    let clean = trials.run(Scenario::Clean, None, None).await?;
    let baseline = judgement::Baseline::of(&clean.record);
    progress.open_table(&baseline.routes);
    progress.finished(&clean);
    if clean.result != TrialResult::Pass {
        return Ok(Report::new(vec![clean]));
    }

    let planned = plan.trials(&baseline.routes);
    // Trials on one account would meet each other's faults.
    let jobs = if matches!(plan.access, Access::ApiKey(_)) { 1 } else { plan.jobs.get() };
    let mut running = stream::iter(planned.iter().enumerate())
        .map(async |(position, (scenario, route))| {
            (position, trials.run(*scenario, *route, Some(&baseline)).await)
        })
        .buffer_unordered(jobs);
    let mut done: Vec<Option<Trial>> = planned.iter().map(|_| None).collect();
    let (mut shown, mut failure) = (0, None);
    loop {
        let waiting = planned
            .iter()
            .zip(&done)
            .filter(|(_, trial)| trial.is_none())
            .map(|((scenario, _), _)| *scenario);
        let waiting: Vec<Scenario> = waiting.collect();
        progress.running(
            &waiting[..waiting.len().min(jobs)],
            done.len() - waiting.len(),
            Some(done.len()),
        );
        match running.next().await {
            None => break,
            Some((position, Ok(trial))) => done[position] = Some(trial),
            // The others are stopped and not dropped, so that each cleans up after itself.
            Some((_, Err(error))) => {
                trials.stop.cancel();
                failure.get_or_insert(error);
            }
        }
        while let Some(Some(trial)) = done.get(shown) {
            progress.finished(trial);
            shown += 1;
        }
    }
    match failure {
        Some(error) => Err(error),
        None => Ok(Report::new([clean].into_iter().chain(done.into_iter().flatten()).collect())),
    }
}
