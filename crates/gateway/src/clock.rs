//! Advancing an account's clock, one due time after another.
//!
//! An advance runs no job itself. It moves the clock to the next due time, waits until the workers of
//! any gateway have run what fell due, and moves again. It holds no lock and no connection while it
//! waits, so a webhook handler can call the gateway in the meantime.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use futures_util::future::join;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use umavez_postgres::ClockReading;
use uuid::Uuid;

use crate::admission::Activity;
use crate::{Account, Cause, Failure, Gateway};

/// How far ahead of real time a clock may go.
pub const MAX_CLOCK_LEAD: TimeDelta = TimeDelta::days(50 * 365 + 13);

/// Jobs that fall due this close together share a step. That keeps their order, because no job
/// schedules another less than a second ahead, unless it is due at once.
const STEP_WIDTH: TimeDelta = TimeDelta::milliseconds(999);

/// How often to look again for jobs that another gateway is running.
const POLL: Duration = Duration::from_millis(25);
const MAX_PAUSE: Duration = Duration::from_millis(250);

/// Once an attempt has gone unanswered this long, the advance stops waiting for that host. Otherwise
/// it would wait out the timeout of every retry.
const RECEIVER_PATIENCE: TimeDelta = TimeDelta::seconds(10);

/// A job that has failed this often in a row is reported instead of waited for.
const MAX_JOB_FAILURES: i32 = 4;

/// An advance that lasts this long is recorded, so that a page can show its progress.
const LONG_ADVANCE: Duration = Duration::from_millis(300);

pub struct ClockState {
    pub now: DateTime<Utc>,
    /// It changes whenever the clock is moved.
    pub version: i64,
    /// Where a long advance that is under way started, and where it will end.
    pub advancing: Option<Range<DateTime<Utc>>>,
}

impl Gateway {
    pub async fn clock(&self, account: &Account) -> Result<ClockState, Failure> {
        let advancing = self.store.running_advance(account.id).await?;
        let reading = self.store.read_clock(account).await?;
        Ok(ClockState { now: reading.now, version: reading.version(), advancing })
    }

    /// Returns the new time, once all that fell due on the way has run. The advance goes on to its
    /// end even if the caller leaves.
    /// With `seen`, it moves nothing unless the clock still has that version.
    pub async fn advance_clock<'a>(
        self: &'a Arc<Self>,
        account: &'a Account,
        seen: Option<i64>,
        by: TimeDelta,
    ) -> Result<DateTime<Utc>, Failure> {
        let ticket = self.admission.begin(account.id, Activity::Advance)?;
        let (gateway, account) = (self.clone(), account.clone());
        let advance = Advance { gateway, account, seen, silent_hosts: Vec::new() };
        self.run_to_end(async move {
            let _ticket = ticket;
            advance.run(by).await
        })
        .await
    }

    /// Resolves when a job may have finished since this was called. A caller that has been waiting
    /// for long is woken less often, so that waits on slow receivers do not crowd the database.
    pub(crate) fn job_progress(
        &self,
        waiting_since: Instant,
    ) -> impl Future<Output = Result<(), Failure>> {
        let done_here = self.job_done.notified();
        let pause = sleep(MAX_PAUSE.min(waiting_since.elapsed() / 8));
        let progress = join(pause, timeout(POLL, done_here));
        async {
            let waited = self.stopping.run_until_cancelled(progress).await.map(drop);
            waited.ok_or_else(|| Cause::Unavailable.because("the gateway is shutting down"))
        }
    }
}

struct Advance {
    gateway: Arc<Gateway>,
    account: Account,
    /// The version that the clock must have at the first step.
    seen: Option<i64>,
    /// Deliveries to these go on in the background.
    silent_hosts: Vec<String>,
}

impl Advance {
    async fn run(self, by: TimeDelta) -> Result<DateTime<Utc>, Failure> {
        let (gateway, account) = (self.gateway.clone(), self.account.clone());
        let clock = gateway.store.read_clock(&account).await?;
        self.check(&clock, by)?;
        let (span, ended) = (clock.now..clock.now + by, CancellationToken::new());
        let steps = async {
            let _ending = ended.drop_guard_ref();
            self.step_through(clock, by).await
        };
        // Only the console reads the record, so the advance goes on if it cannot be written.
        let record = async {
            if ended.run_until_cancelled(sleep(LONG_ADVANCE)).await.is_some() {
                let id = Uuid::now_v7();
                let _ = gateway.store.begin_advance(&account, id, span).await;
                ended.cancelled().await;
                let _ = gateway.store.end_advance(account.id, id).await;
            }
        };
        join(steps, record).await.0
    }

    fn check(&self, clock: &ClockReading, by: TimeDelta) -> Result<(), Failure> {
        if self.seen.is_some_and(|seen| seen != clock.version()) {
            return Err(Cause::Conflict.because(
                "the clock has been moved since this page showed it, so it was left alone",
            ));
        }
        if by > MAX_CLOCK_LEAD || clock.now + by > Utc::now() + MAX_CLOCK_LEAD {
            return Err(
                Cause::Invalid.because("seconds would put the clock more than 50 years ahead")
            );
        }
        Ok(())
    }

    async fn step_through(
        mut self,
        mut clock: ClockReading,
        by: TimeDelta,
    ) -> Result<DateTime<Utc>, Failure> {
        let gateway = self.gateway.clone();
        let store = &gateway.store;
        store.retry_failed_jobs(&self.account).await?;

        let (mut left, mut done_until) = (by, DateTime::UNIX_EPOCH);
        while !left.is_zero() {
            self.wait_for_jobs(done_until..=clock.now).await?;
            done_until = clock.now;
            let step = self.next_step(done_until, left).await?;
            match store.move_clock(&self.account, &clock, step).await? {
                Some(moved) => (clock, left, self.seen) = (moved, left - step, None),
                // Another advance moved first, so this step could pass a due time. It is planned again.
                None => {
                    clock = store.read_clock(&self.account).await?;
                    self.check(&clock, left)?;
                }
            }
        }
        // A request that began before a step can have added a job behind it, so this looks at all.
        self.wait_for_jobs(DateTime::UNIX_EPOCH..=clock.now).await?;
        self.report().await
    }

    /// How far the clock can move without passing a due time, and at most `left`.
    async fn next_step(
        &self,
        done_until: DateTime<Utc>,
        left: TimeDelta,
    ) -> Result<TimeDelta, Failure> {
        let store = &self.gateway.store;
        let next = store.next_due(&self.account, done_until).await?;
        let (now, end) = (next.now, next.now + left);
        let stop = match next.due_at.filter(|due_at| *due_at < end) {
            None => end,
            // A running clock passed it while we waited. The step must still gain some time, or the
            // advance would never end while requests keep adding jobs.
            Some(due_at) if due_at <= now => end.min(now + STEP_WIDTH),
            Some(due_at) => {
                let last = store.last_due_at(&self.account, end.min(due_at + STEP_WIDTH)).await?;
                last.map_or(due_at, |last| last.max(due_at))
            }
        };
        Ok(stop - now)
    }

    async fn wait_for_jobs(&mut self, due: RangeInclusive<DateTime<Utc>>) -> Result<(), Failure> {
        let Self { gateway, account, silent_hosts, .. } = self;
        let store = &gateway.store;
        gateway.job_due.notify_one();
        let since = Instant::now();
        loop {
            let progress = gateway.job_progress(since);
            let first =
                store.first_unfinished_job(account, due.clone(), silent_hosts, MAX_JOB_FAILURES);
            let Some(job) = first.await? else { return Ok(()) };
            match job.host {
                Some(host) if job.running_for >= RECEIVER_PATIENCE => silent_hosts.push(host),
                _ => progress.await?,
            }
        }
    }

    /// The new time, unless the account was reset or a job could not be run.
    async fn report(&self) -> Result<DateTime<Utc>, Failure> {
        let store = &self.gateway.store;
        let failing = store.most_failed_job(&self.account).await?;
        let now = store.read_clock(&self.account).await?.now;
        let Some(job) = failing.filter(|job| job.failures >= MAX_JOB_FAILURES) else {
            return Ok(now);
        };
        Err(Cause::Internal.because(format!(
            "the clock moved to {}, but the job {} has failed {} times ({}). It is kept and tried \
             again; advance by 0 seconds to try it now",
            now.to_rfc3339_opts(SecondsFormat::Secs, true),
            job.id,
            job.failures,
            job.last_error
        )))
    }
}
