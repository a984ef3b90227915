//! Delivering events: at least once, in no promised order, with no database connection held
//! during the call.

mod address;
mod courier;
mod signature;

pub use address::check_receiver;
use chrono::{TimeDelta, Utc};
pub(crate) use courier::Courier;
use futures_util::future::join_all;
pub(crate) use signature::random_secret;
pub use signature::{check_secret, hex_signature, standard_headers};
use umavez_postgres::{Job, Task};
use uuid::Uuid;

use crate::{Account, Attempt, Cause, Event, Failure, Gateway, Message};

/// On the account's clock, after each failure.
const RETRY_DELAYS: [TimeDelta; 7] = [
    TimeDelta::seconds(5),
    TimeDelta::minutes(5),
    TimeDelta::minutes(30),
    TimeDelta::hours(2),
    TimeDelta::hours(5),
    TimeDelta::hours(10),
    TimeDelta::hours(10),
];

impl Gateway {
    pub(crate) async fn deliver(
        &self,
        job: &Job,
        failures: usize,
        copies: usize,
    ) -> Result<(), Failure> {
        let event = self.event(&job.account, job.id).await?;
        let url = job.receiver.as_deref().ok_or_else(Failure::internal)?;
        let attempts = self.attempt(&job.account, &event, url, copies).await?;
        if attempts.iter().any(Attempt::succeeded) {
            return Ok(());
        }
        match RETRY_DELAYS.get(failures) {
            Some(delay) => {
                let task = Task::Deliver { failures: failures + 1, copies: 1 };
                Ok(self.store.postpone_job(job, &task, job.account.now + *delay).await?)
            }
            None => Ok(self.store.finish_job(job).await?),
        }
    }

    /// One more attempt, now. An event that had no receiver goes to the account's present one.
    pub async fn resend(&self, account: &Account, id: Uuid) -> Result<Event, Failure> {
        let event = self.event(account, id).await?;
        let url = event.content.url.as_ref().or(account.webhook_url.as_ref());
        let url = url.ok_or_else(|| {
            Cause::Conflict.because("neither the operation nor the account has a webhook URL")
        })?;
        self.attempt(account, &event, url, 1).await?;
        self.event(account, id).await
    }

    pub(crate) async fn first_attempt(&self, account: &Account, id: Uuid) -> Result<(), Failure> {
        loop {
            let progress = self.job_progress();
            if !self.event(account, id).await?.attempts.is_empty() {
                return Ok(());
            }
            progress.await?;
        }
    }

    async fn event(&self, account: &Account, id: Uuid) -> Result<Event, Failure> {
        self.store.event(account.id, id).await?.ok_or_else(|| Failure::not_found("event"))
    }

    async fn attempt(
        &self,
        account: &Account,
        event: &Event,
        url: &str,
        copies: usize,
    ) -> Result<Vec<Attempt>, Failure> {
        let (content, real_at) = (&event.content, Utc::now());
        let message = Message {
            event_id: content.id,
            event_type: &content.event_type,
            body: content.body.get(),
            secret: &account.webhook_secret,
            unix_time: real_at.timestamp(),
        };
        let headers = self.profile(&content.profile)?.webhook_headers(&message);
        let attempts = join_all((0..copies).map(|_| async {
            let reply = self.courier.post(url, &headers, message.body).await;
            Attempt {
                id: Uuid::now_v7(),
                at: account.now,
                real_at,
                duration_ms: (Utc::now() - real_at)
                    .num_milliseconds()
                    .try_into()
                    .unwrap_or(i32::MAX),
                status: reply.as_ref().ok().copied(),
                error: reply.map_or_else(Some, courier::complaint),
            }
        }))
        .await;
        self.store.record_attempts(account, content.id, &attempts).await?;
        Ok(attempts)
    }
}
