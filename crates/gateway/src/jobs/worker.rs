//! Takes due jobs and runs each in a task of its own.
//!
//! Deliveries are counted apart from other jobs, and by receiver and account, so a slow or dead
//! receiver uses up only its own share.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

use chrono::TimeDelta;
use tokio::sync::mpsc;
use umavez_postgres::{Capacity, Job};
use uuid::Uuid;

use crate::Gateway;

/// How soon a job is noticed when its time comes or another gateway adds it.
const POLL: Duration = Duration::from_millis(100);

const MAX_INTERNAL_JOBS: usize = 8;
const INTERNAL_LEASE: TimeDelta = TimeDelta::seconds(5);

const MAX_DELIVERIES: usize = 512;
const MAX_DELIVERIES_PER_ACCOUNT: usize = 64;
const MAX_DELIVERIES_PER_RECEIVER: usize = 16;
/// A batch can pass the two limits above by at most this much.
const DELIVERY_BATCH: usize = 16;
/// Longer than a delivery's timeout.
const DELIVERY_LEASE: TimeDelta = TimeDelta::seconds(15);

/// The account and the receiver of each running job.
type Running = HashMap<u64, (Uuid, Option<String>)>;

pub(crate) async fn work(gateway: &Arc<Gateway>) {
    let (finished, mut finishes) = mpsc::unbounded_channel();
    let (mut running, mut slots) = (Running::new(), 0..);
    loop {
        let jobs = take(gateway, &running).await;
        let may_be_more = !jobs.is_empty();
        for (job, slot) in jobs.into_iter().zip(&mut slots) {
            running.insert(slot, (job.account.id, job.receiver.clone()));
            let (this, slot) = (gateway.clone(), Slot(slot, finished.clone()));
            gateway.detach(async move {
                if let Err(error) = this.run_job(&job).await {
                    tracing::debug!(%error, job = %job.id, "a job will run again when its lease ends");
                }
                drop(slot);
                this.job_done.notify_waiters();
            });
        }
        if !may_be_more {
            tokio::select! {
                () = gateway.job_due.notified() => {}
                () = tokio::time::sleep(POLL) => {}
                Some(slot) = finishes.recv() => drop(running.remove(&slot)),
            }
        }
        while let Ok(slot) = finishes.try_recv() {
            running.remove(&slot);
        }
    }
}

/// Gives a job's place back when it ends, even by a panic.
struct Slot(u64, mpsc::UnboundedSender<u64>);

impl Drop for Slot {
    fn drop(&mut self) {
        // The worker is gone only at shutdown.
        let _ = self.1.send(self.0);
    }
}

async fn take(gateway: &Gateway, running: &Running) -> Vec<Job> {
    let deliveries =
        || running.values().filter_map(|(account, receiver)| Some((*account, receiver.as_ref()?)));
    let delivering = deliveries().count();
    let capacity = Capacity {
        internal_jobs: (MAX_INTERNAL_JOBS - (running.len() - delivering)) as i64,
        internal_lease: INTERNAL_LEASE,
        deliveries: DELIVERY_BATCH.min(MAX_DELIVERIES - delivering) as i64,
        delivery_lease: DELIVERY_LEASE,
        busy_receivers: &at_limit(
            deliveries().map(|(_, receiver)| receiver.clone()),
            MAX_DELIVERIES_PER_RECEIVER,
        ),
        busy_accounts: &at_limit(
            deliveries().map(|(account, _)| account),
            MAX_DELIVERIES_PER_ACCOUNT,
        ),
    };
    let jobs = gateway.store.take_jobs(&capacity).await;
    jobs.inspect_err(|error| tracing::debug!(%error, "cannot take jobs")).unwrap_or_default()
}

fn at_limit<T: Hash + Eq>(items: impl Iterator<Item = T>, limit: usize) -> Vec<T> {
    let mut counts = HashMap::<T, usize>::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts.into_iter().filter(|(_, count)| *count >= limit).map(|(item, _)| item).collect()
}
