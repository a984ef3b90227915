//! Takes due jobs and runs each in a task of its own.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use chrono::TimeDelta;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tokio::time::{MissedTickBehavior, interval, sleep, timeout};
use umavez_postgres::{Job, Queue};

use super::scheduler::Scheduler;
use crate::{Cause, Failure, Gateway, receivers};

/// How soon a job is noticed when its time comes or another gateway adds it.
const POLL: Duration = Duration::from_millis(100);

/// How soon a dead gateway's jobs are taken over. A job that is still running renews it.
const LEASE: TimeDelta = TimeDelta::seconds(5);
const RENEW_LEASE_EVERY: Duration = Duration::from_secs(2);

/// A run that takes longer has failed. A delivery also gets the time that its receiver may take.
const TIME_LIMIT: Duration = Duration::from_secs(10);

pub(crate) async fn work(gateway: &Arc<Gateway>) {
    let mut schedulers = [Queue::Operations, Queue::Webhooks].map(Scheduler::new);
    let mut running = FuturesUnordered::new();
    let mut poll = interval(POLL);
    poll.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        for (index, scheduler) in schedulers.iter_mut().enumerate() {
            for job in take(gateway, scheduler).await {
                let (account_id, receiver) = (job.account.id, job.receiver.clone());
                scheduler.start(account_id, receiver.clone());
                let task = gateway.detach(run(gateway.clone(), scheduler.queue, job));
                running.push(task.map(move |_| (index, account_id, receiver)));
            }
        }
        let mut finished = None;
        tokio::select! {
            _ = poll.tick() => wake(gateway, &mut schedulers).await,
            () = gateway.job_due.notified() => wake(gateway, &mut schedulers).await,
            Some(job) = running.next() => finished = Some(job),
            () = async {}, if schedulers.iter().any(Scheduler::can_serve) => {}
        }
        let also_finished = std::iter::from_fn(|| running.next().now_or_never().flatten());
        for (index, account_id, receiver) in finished.into_iter().chain(also_finished) {
            if schedulers[index].finish(account_id, &receiver) {
                gateway.job_done.notify_waiters();
            }
        }
    }
}

/// Puts the accounts that have due jobs in line.
async fn wake(gateway: &Gateway, schedulers: &mut [Scheduler]) {
    let due = gateway.store.wake_accounts().await;
    let due = due.inspect_err(|error| tracing::debug!(%error, "cannot look for jobs"));
    for (account_id, queue) in due.unwrap_or_default() {
        let schedulers = schedulers.iter_mut().filter(|scheduler| scheduler.queue == queue);
        schedulers.for_each(|scheduler| scheduler.enqueue(account_id));
    }
}

/// After an error the accounts have left the line, and their next wake-up brings them back.
async fn take(gateway: &Gateway, scheduler: &mut Scheduler) -> Vec<Job> {
    let shares = scheduler.next_shares();
    if shares.is_empty() {
        return Vec::new();
    }
    let jobs = gateway.store.take_jobs(scheduler.queue, &shares, LEASE).await;
    jobs.inspect_err(|error| tracing::debug!(%error, "cannot take jobs")).unwrap_or_default()
}

async fn run(gateway: Arc<Gateway>, queue: Queue, job: Job) {
    let time_limit = match queue {
        Queue::Operations => TIME_LIMIT,
        Queue::Webhooks => TIME_LIMIT + receivers::TIMEOUT,
    };
    let outcome = timeout(time_limit, AssertUnwindSafe(gateway.run_job(&job)).catch_unwind());
    let failure = tokio::select! {
        never = keep_lease(&gateway, &job) => match never {},
        outcome = outcome => match outcome {
            Ok(Ok(Ok(()))) => return,
            Ok(Ok(Err(failure))) => failure,
            Ok(Err(_panic)) => Failure::internal(),
            Err(_) => Cause::Unavailable.because("it did not end in time"),
        },
    };
    let failures = gateway.store.fail_job(&job, &failure.message).await;
    // A job that is no longer ours was replaced, taken over or erased with its account. If the
    // failure could not be recorded, the job runs again when its lease ends.
    if !matches!(failures, Ok(None)) {
        let (task, failures) = (job.task.name(), failures.ok().flatten());
        gateway.metrics.count_job_failure(task);
        tracing::warn!(
            error = %failure, task, job = %job.id, account = %job.account.id, failures,
            "a job failed, and will be tried again"
        );
    }
}

async fn keep_lease(gateway: &Gateway, job: &Job) -> std::convert::Infallible {
    loop {
        sleep(RENEW_LEASE_EVERY).await;
        if let Err(error) = gateway.store.renew_job_lease(job, LEASE).await {
            tracing::debug!(%error, job = %job.id, "cannot renew a job's lease");
        }
    }
}
