//! Advancing an account's clock, one due time after another.

use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use umavez_postgres::Agenda;

use crate::{Account, Cause, Failure, Gateway};

/// How far ahead of real time a clock may go.
pub const MAX_CLOCK_LEAD: TimeDelta = TimeDelta::days(50 * 365 + 13);

/// Jobs that fall due this close together share a step. No job schedules another sooner.
const STEP_WIDTH: TimeDelta = TimeDelta::milliseconds(999);

/// How often to look again for jobs that another gateway is running.
const POLL: Duration = Duration::from_millis(25);

impl Gateway {
    /// Returns the new time, once all that fell due on the way has run.
    pub async fn advance_clock(
        &self,
        account: &Account,
        by: TimeDelta,
    ) -> Result<DateTime<Utc>, Failure> {
        if by > MAX_CLOCK_LEAD || account.now + by > Utc::now() + MAX_CLOCK_LEAD {
            return Err(
                Cause::Invalid.because("seconds would put the clock more than 50 years ahead")
            );
        }
        let (mut left, mut reached) = (by, account.now);
        loop {
            let Agenda { now, next_due_at, .. } = self.catch_up(account, reached).await?;
            if left.is_zero() {
                return Ok(now);
            }
            let end = now + left;
            let stop = match next_due_at.filter(|next| *next < end) {
                // It fell due while we waited. Steps of nothing would never end under traffic.
                Some(next) if next <= now => end.min(now + STEP_WIDTH),
                Some(next) => self
                    .store
                    .last_due_at(account, end.min(next + STEP_WIDTH))
                    .await?
                    .unwrap_or(next)
                    .max(next),
                None => end,
            };
            reached = self.store.move_clock(account, stop - now).await?;
            left = end - stop;
        }
    }

    async fn catch_up(&self, account: &Account, due_by: DateTime<Utc>) -> Result<Agenda, Failure> {
        loop {
            let progress = self.job_progress();
            let agenda = self.store.agenda(account, due_by).await?;
            if !agenda.behind {
                return Ok(agenda);
            }
            self.job_due.notify_one();
            progress.await?;
        }
    }

    /// Resolves when a job may have finished since this was called.
    pub(crate) fn job_progress(&self) -> impl Future<Output = Result<(), Failure>> {
        let done_here = self.job_done.notified();
        async {
            let waited =
                self.stopping.run_until_cancelled(tokio::time::timeout(POLL, done_here)).await;
            waited
                .map(drop)
                .ok_or_else(|| Cause::Unavailable.because("the gateway is shutting down"))
        }
    }
}
