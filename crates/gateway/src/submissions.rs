//! Carrying out a form of the console once, however many copies of it arrive at however many
//! gateways. This is an idempotency key in small: the first copy claims it, and the others are told
//! how that one ended.

use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::TimeDelta;
use futures_util::future::BoxFuture;
use sha2::{Digest, Sha256};
use umavez_postgres::Submission;

use crate::{Cause, Failure, Gateway};

/// An older form must be refused, since its first copy may have been forgotten.
pub const FORM_LIFETIME: TimeDelta = TimeDelta::days(7);
/// Longer than a form lives, by more than the gateways' clocks can differ.
const RETENTION: TimeDelta = TimeDelta::days(8);

/// How long a second copy waits for the first to end, and how often it looks.
const PATIENCE: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(50);

impl Gateway {
    /// `form` is equal for the copies of one form, and only its digest is stored.
    ///
    /// The action goes on if its caller leaves, as a browser does when it sends the second copy. A
    /// claim is never taken over: after a crash, the user looks at the page and clicks again.
    pub async fn submit_once<'a>(
        self: &'a Arc<Self>,
        form: &'a [u8],
        action: BoxFuture<'static, Result<(), Failure>>,
    ) -> Result<(), Failure> {
        let (gateway, digest, since) = (self.clone(), Sha256::digest(form), Instant::now());
        self.run_to_end(async move {
            loop {
                match gateway.store.claim_submission(&digest, RETENTION).await? {
                    Submission::Ours => break,
                    Submission::Succeeded => return Ok(()),
                    Submission::Failed(message) => return Err(Cause::Conflict.because(message)),
                    Submission::Running if since.elapsed() < PATIENCE => {
                        tokio::time::sleep(POLL).await;
                    }
                    Submission::Running => {
                        return Err(Cause::Conflict.because(
                            "this form was sent before and has not ended, so nothing more was done",
                        ));
                    }
                }
            }
            let result = action.await;
            let failure = result.as_ref().err().map(|failure| failure.message.as_str());
            // Without this record a second copy still does nothing, so the result stands.
            let _ = gateway.store.end_submission(&digest, failure).await;
            result
        })
        .await
    }
}
