//! Delivering events: at least once, in no promised order, with no database connection held
//! during the call.
//!
//! Each attempt goes to the operation's own URL, or else to the one that the account has at that
//! moment, so correcting the account's URL also corrects the retries that are waiting.

mod forgery;

use std::sync::Arc;
use std::time::Instant;

use chrono::{TimeDelta, Utc};
pub use forgery::ForgedEvent;
use futures_util::future::join_all;
use umavez_postgres::{DeliveryAttempt, Job, Task};
use uuid::Uuid;

use crate::admission::Activity;
use crate::receivers::diagnosis;
use crate::{Account, Cause, Event, Failure, FaultKind, Gateway, Message};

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

/// A receiver's `Retry-After` can lengthen a delay up to this.
const MAX_RETRY_DELAY: TimeDelta = TimeDelta::days(1);

/// What the attempts that were made together ask of the next.
enum Retry {
    No,
    NotBefore(TimeDelta),
}

/// Where an event goes that is sent on demand. `own` is its operation's URL.
pub fn receiver(account: &Account, own: Option<String>) -> Result<String, Failure> {
    own.or_else(|| account.webhook_url.clone()).ok_or_else(|| {
        Cause::Conflict.because("neither the operation nor the account has a webhook URL")
    })
}

impl Gateway {
    pub(crate) async fn deliver(
        &self,
        job: &Job,
        failures: usize,
        copies: usize,
    ) -> Result<(), Failure> {
        let account = &job.account;
        let Some(url) = job.receiver.as_deref() else {
            return self.abandon(job, diagnosis::NO_URL).await;
        };
        if self.store.receiver_is_gone(account.id, url).await? {
            return self.abandon(job, diagnosis::DISABLED).await;
        }
        let event = self.event(account, job.id).await?;
        match (self.attempt(account, &event, url, copies).await?, RETRY_DELAYS.get(failures)) {
            // Recording the attempt has ended the job.
            (Retry::No, _) => Ok(()),
            (Retry::NotBefore(asked), Some(delay)) => {
                let task = Task::Deliver { failures: failures + 1, copies: 1 };
                let due_at = account.now + asked.clamp(*delay, MAX_RETRY_DELAY);
                Ok(self.store.postpone_job(job, &task, due_at).await?)
            }
            (Retry::NotBefore(_), None) => Ok(self.store.finish_job(job).await?),
        }
    }

    /// Makes one more attempt now, even to a URL that a 410 has disabled. The attempt is recorded
    /// even if the caller leaves.
    pub async fn resend<'a>(
        self: &'a Arc<Self>,
        account: &'a Account,
        id: Uuid,
    ) -> Result<Event, Failure> {
        let ticket = self.admission.begin(account.id, Activity::Resend)?;
        let (this, account) = (self.clone(), account.clone());
        self.run_to_end(async move {
            let _ticket = ticket;
            let event = this.event(&account, id).await?;
            let url = receiver(&account, event.content.own_url())?;
            this.attempt(&account, &event, &url, 1).await?;
            this.event(&account, id).await
        })
        .await
    }

    /// Returns once the event's first attempt has ended.
    pub(crate) async fn first_attempt(&self, account: &Account, id: Uuid) -> Result<(), Failure> {
        let _ticket = self.admission.begin(account.id, Activity::EarlyWebhookWait)?;
        let since = Instant::now();
        loop {
            let progress = self.job_progress(since);
            if !self.event(account, id).await?.attempts.is_empty() {
                return Ok(());
            }
            progress.await?;
        }
    }

    async fn event(&self, account: &Account, id: Uuid) -> Result<Event, Failure> {
        self.store.event(account.id, id).await?.ok_or_else(|| Failure::not_found("event"))
    }

    /// Ends the event's retries without sending it, and puts the reason in its history.
    async fn abandon(&self, job: &Job, reason: &str) -> Result<(), Failure> {
        log_failure(&job.account, job.id, reason);
        let attempt = DeliveryAttempt {
            id: Uuid::now_v7(),
            url: job.receiver.clone(),
            at: job.account.now,
            real_at: Utc::now(),
            duration_ms: 0,
            status: None,
            error: Some(reason.into()),
        };
        Ok(self.store.record_attempts(&job.account, job.id, &[attempt], true).await?)
    }

    /// Sends `copies` of the event at once, and records how each ended.
    async fn attempt(
        &self,
        account: &Account,
        event: &Event,
        url: &str,
        copies: usize,
    ) -> Result<Retry, Failure> {
        let (content, real_at) = (&event.content, Utc::now());
        let message = Message {
            event_id: content.id,
            event_type: &content.event_type,
            body: content.body.get(),
            secret: &account.webhook_secret,
            unix_time: real_at.timestamp(),
        };
        let profile = self.profile(&content.profile)?;
        let ended = join_all((0..copies).map(|_| async {
            let reply = self.webhook_client.send(url, profile, &message).await;
            let retry_after = reply.as_ref().ok().and_then(|reply| reply.retry_after);
            let took_ms = (Utc::now() - real_at).num_milliseconds();
            let attempt = DeliveryAttempt {
                id: Uuid::now_v7(),
                url: Some(url.into()),
                at: account.now,
                real_at,
                duration_ms: took_ms.try_into().unwrap_or(i32::MAX),
                status: reply.as_ref().ok().map(|reply| reply.status),
                error: reply.map_or_else(Some, |reply| {
                    diagnosis::bad_status(reply.status, profile.acknowledgements())
                }),
            };
            (attempt, retry_after)
        }));
        let (attempts, asked): (Vec<_>, Vec<_>) = ended.await.into_iter().unzip();
        for error in attempts.iter().filter_map(|attempt| attempt.error.as_ref()) {
            log_failure(account, content.id, error);
        }
        // The fault loses the first acknowledgement, as a network may.
        let repeats = content.fault == Some(FaultKind::WebhookRepeat)
            && attempts.iter().any(DeliveryAttempt::succeeded)
            && !event.attempts.iter().any(DeliveryAttempt::succeeded);
        let end_retries = !repeats && attempts.iter().any(DeliveryAttempt::ends_retries);
        self.store.record_attempts(account, content.id, &attempts, end_retries).await?;
        Ok(if end_retries {
            Retry::No
        } else {
            Retry::NotBefore(asked.into_iter().flatten().max().unwrap_or_default())
        })
    }
}

/// The URL stays out of the log, since it may hold a secret of the merchant's.
fn log_failure(account: &Account, event_id: Uuid, error: &str) {
    tracing::warn!(error, event = %event_id, account = %account.id, "a webhook was not delivered");
}
