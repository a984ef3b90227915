//! The search: every sequence up to the depth, each built on a shorter one that passed.
//!
//! A sequence that fails is not made longer, and every shorter sequence is played too, so the
//! shortest way to each failure is always among the results.

mod frontier;
mod places;
mod trial_runner;

use std::sync::Arc;

use frontier::Frontier;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use strum::VariantArray;
use tokio::sync::Semaphore;
pub use trial_runner::TrialRunner;

use crate::judgement::Baseline;
use crate::record::Record;
use crate::report::{Progress, Report};
use crate::sequence::{Sequence, Step};
use crate::trial::{Trial, TrialResult};
use crate::{Error, Plan, Scenario, StepKind};

/// How many clients may be starting up at once, for each core. The rest of a trial is mostly waiting.
const STARTS_PER_CORE: usize = 2;

pub async fn run(runner: &TrialRunner<'_>, progress: &mut Progress) -> Result<Report, Error> {
    let plan = runner.plan;
    runner.refuse_unknown_event_types().await?;
    progress.status("playing the clean run");
    let clean = runner.clean().await?;
    let baseline = Baseline::of(plan, &clean.record);
    let mut trials = vec![clean];
    if trials[0].result == TrialResult::Pass {
        let first = first_sequences(plan, &trials[0].record, &baseline);
        trials.extend(explore(runner, &baseline, first, progress).await?);
    }
    trials.sort_by(|one, other| one.order().cmp(&other.order()));
    Ok(Report::new(plan, &baseline, trials, runner.variation()))
}

async fn explore(
    runner: &TrialRunner<'_>,
    baseline: &Baseline,
    first: Vec<Sequence>,
    progress: &mut Progress,
) -> Result<Vec<Trial>, Error> {
    let plan = runner.plan;
    // Trials on one account would meet each other's faults.
    let jobs = if plan.borrows_account() { 1 } else { plan.jobs.get() };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let starts = Arc::new(Semaphore::new(cores * STARTS_PER_CORE));
    let mut frontier = Frontier::new(plan, baseline, first);
    let (mut running, mut done, mut failure) = (FuturesUnordered::new(), Vec::new(), None);
    loop {
        progress.searching(done.len(), frontier.estimate_left() + running.len());
        let may_start = frontier.has_next() && running.len() < jobs;
        let result = tokio::select! {
            Ok(starting) = starts.clone().acquire_owned(), if may_start => {
                running.extend(frontier.next().map(|sequence| runner.trial(sequence, baseline, starting)));
                continue;
            }
            Some(result) = running.next() => result,
            else => return failure.map_or(Ok(done), Err),
        };
        match result {
            Ok(mut trial) => {
                frontier.grow(&trial);
                if plan.fails_fast && trial.result == TrialResult::Fail {
                    frontier.close();
                }
                trial.forget_unless_reported();
                done.push(trial);
            }
            // The others are stopped and not dropped, so that each cleans up after itself.
            Err(error) => {
                runner.stop.cancel();
                frontier.close();
                failure.get_or_insert(error);
            }
        }
    }
}

fn first_sequences(plan: &Plan, clean: &Record, baseline: &Baseline) -> Vec<Sequence> {
    let basic = StepKind::VARIANTS.iter().filter(|kind| kind.is_basic());
    let mut steps = Vec::from_iter(
        basic.flat_map(|&kind| baseline.routes.iter().map(move |route| Step::first(kind, route))),
    );
    steps.push(Step::first(StepKind::TwoOrders, ""));
    steps.extend(places::next_steps(&Sequence::default(), clean, baseline));

    let alone = |step: &Step| Sequence(vec![step.clone()]);
    let chosen = |scenario: &Scenario| match scenario {
        Scenario::Exactly(sequence) => vec![sequence.clone()],
        Scenario::Everywhere(kind) => {
            let places = Vec::from_iter(
                steps.iter().filter(|step| step.kind == *kind && step.nth == 1).map(alone),
            );
            // With no place it is reported as skipped.
            if places.is_empty() { vec![alone(&Step::first(*kind, ""))] } else { places }
        }
    };
    let mut sequences = match plan.scenarios.is_empty() {
        true => Vec::from_iter(steps.iter().map(alone)),
        false => Vec::from_iter(plan.scenarios.iter().flat_map(chosen)),
    };
    sequences.retain(|sequence| !sequence.0.is_empty());
    sequences.sort();
    sequences.dedup();
    sequences
}
