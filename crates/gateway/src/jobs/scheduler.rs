//! Shares the workers of one queue among accounts. It does no I/O.
//!
//! Accounts that may have due jobs stand in a line, and go to its end once they are served. No
//! account can use every worker, so a backlog or a slow receiver leaves room for the next to come.

use std::collections::{HashMap, HashSet, VecDeque};

use umavez_postgres::{Queue, Share};
use uuid::Uuid;

/// Among one account's deliveries, so that a slow receiver leaves room for the account's others.
const MAX_PER_RECEIVER: usize = 16;

pub(super) struct Scheduler {
    pub queue: Queue,
    free_workers: usize,
    max_per_account: usize,
    line: VecDeque<Uuid>,
    in_line: HashSet<Uuid>,
    /// For each account, the receiver of each of its running jobs.
    running: HashMap<Uuid, Vec<Option<String>>>,
}

impl Scheduler {
    pub fn new(queue: Queue) -> Self {
        let (free_workers, max_per_account) = match queue {
            // Each may hold a database connection, and the usual pool has ten.
            Queue::Operations => (8, 4),
            Queue::Webhooks => (512, 64),
        };
        let (line, in_line, running) = Default::default();
        Self { queue, free_workers, max_per_account, line, in_line, running }
    }

    /// Notes that the account may have due jobs.
    pub fn enqueue(&mut self, account_id: Uuid) {
        if self.in_line.insert(account_id) {
            self.line.push_back(account_id);
        }
    }

    pub fn can_serve(&self) -> bool {
        self.free_workers > 0 && !self.line.is_empty()
    }

    /// Divides the free workers among the accounts at the front of the line, which then leave it.
    pub fn next_shares(&mut self) -> Vec<Share> {
        let (mut shares, mut free) = (Vec::new(), self.free_workers);
        while free > 0
            && let Some(account_id) = self.line.pop_front()
        {
            self.in_line.remove(&account_id);
            let share = self.share_of(account_id, free.div_ceil(self.line.len() + 1));
            free -= share.jobs;
            shares.extend((share.jobs > 0).then_some(share));
        }
        shares
    }

    fn share_of(&self, account_id: Uuid, at_most: usize) -> Share {
        let running = self.running.get(&account_id).map_or(&[][..], Vec::as_slice);
        let mut by_receiver = HashMap::<&String, usize>::new();
        for receiver in running.iter().flatten() {
            *by_receiver.entry(receiver).or_default() += 1;
        }
        let (busy, open): (Vec<_>, Vec<_>) =
            by_receiver.into_iter().partition(|(_, count)| *count >= MAX_PER_RECEIVER);
        // The jobs that are taken may all be for the fullest receiver that still has room.
        let fullest = open.into_iter().map(|(_, count)| count).max().unwrap_or(0);
        Share {
            account_id,
            jobs: at_most.min(self.max_per_account - running.len()).min(MAX_PER_RECEIVER - fullest),
            busy_receivers: busy.into_iter().map(|(receiver, _)| receiver.clone()).collect(),
        }
    }

    /// The account goes back in line, since it may have more.
    pub fn start(&mut self, account_id: Uuid, receiver: Option<String>) {
        self.running.entry(account_id).or_default().push(receiver);
        self.free_workers -= 1;
        self.enqueue(account_id);
    }

    /// The account goes back in line, since it now has room. True if this was its last running job.
    pub fn finish(&mut self, account_id: Uuid, receiver: &Option<String>) -> bool {
        let running = self.running.get_mut(&account_id).expect("the job was started");
        let position = running.iter().position(|each| each == receiver);
        running.swap_remove(position.expect("the job was started"));
        let was_last = running.is_empty();
        if was_last {
            self.running.remove(&account_id);
        }
        self.free_workers += 1;
        self.enqueue(account_id);
        was_last
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Starts all that each share allows, and returns whose jobs they were.
    fn serve(scheduler: &mut Scheduler, receiver: Option<&str>) -> Vec<Uuid> {
        let shares = scheduler.next_shares();
        let served =
            Vec::from_iter(shares.iter().flat_map(|each| vec![each.account_id; each.jobs]));
        served.iter().for_each(|account| scheduler.start(*account, receiver.map(String::from)));
        served
    }

    #[test]
    fn an_account_with_endless_jobs_leaves_workers_for_the_next() {
        let (mut scheduler, [noisy, quiet]) =
            (Scheduler::new(Queue::Operations), [1, 2].map(Uuid::from_u128));
        scheduler.enqueue(noisy);
        assert_eq!(serve(&mut scheduler, None), [noisy; 4]);
        assert!(serve(&mut scheduler, None).is_empty());
        scheduler.enqueue(quiet);
        assert_eq!(serve(&mut scheduler, None), [quiet; 4]);
    }

    #[test]
    fn when_every_worker_is_busy_each_account_gets_its_turn() {
        let mut scheduler = Scheduler::new(Queue::Operations);
        let accounts = Vec::from_iter((0..20).map(Uuid::from_u128));
        accounts.iter().for_each(|account| scheduler.enqueue(*account));
        let mut served = serve(&mut scheduler, None);
        for oldest in 0..32 {
            scheduler.finish(served[oldest], &None);
            served.extend(serve(&mut scheduler, None));
        }
        assert_eq!(served, accounts.repeat(2));
    }

    #[test]
    fn a_full_receiver_is_passed_over_only_for_the_account_that_filled_it() {
        let (mut scheduler, [noisy, quiet]) =
            (Scheduler::new(Queue::Webhooks), [1, 2].map(Uuid::from_u128));
        scheduler.enqueue(noisy);
        assert_eq!(serve(&mut scheduler, Some("slow")).len(), MAX_PER_RECEIVER);
        scheduler.enqueue(quiet);
        let busy = scheduler.next_shares().into_iter().map(|share| share.busy_receivers);
        assert_eq!(Vec::from_iter(busy), [vec!["slow"], vec![]]);
    }
}
