//! Receiving a body, within limits of size, time and memory.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::HeaderMap;
use axum::http::header::EXPECT;
use http_body_util::BodyExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;
use umavez_gateway::{Cause, Failure, Gateway, Semaphores};
use uuid::Uuid;

const MAX_BODY_BYTES: usize = 256 * 1024;
const BODY_TIMEOUT: Duration = Duration::from_secs(10);
const DISCARD_TIMEOUT: Duration = Duration::from_secs(2);

/// Payments are far smaller than this. A larger body on every connection would fill the memory, so
/// those draw on a budget.
const LARGE_BODY_BYTES: usize = 8 * 1024;
/// Each account has a budget of its own, so that its held requests delay no other account.
const BUDGET_BYTES: usize = 800 * 1024;
const BUDGET_TIMEOUT: Duration = Duration::from_secs(2);

/// The budgets in use, by account. Requests that belong to no account share one.
static BUDGETS: Semaphores<Option<Uuid>> = Semaphores::new(BUDGET_BYTES);

/// The gateway and the API key that tell whose budget a large body draws on.
pub type Sender<'a> = Option<(&'a Gateway, &'a str)>;

/// A large body keeps its share of the budget until its request drops it.
#[derive(Default)]
struct Received {
    bytes: Vec<u8>,
    share: Option<OwnedSemaphorePermit>,
}

impl AsRef<[u8]> for Received {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

pub async fn receive(
    headers: &HeaderMap,
    mut body: Body,
    sender: Sender<'_>,
) -> Result<Bytes, Failure> {
    let announced_too_large = body.size_hint().lower() > MAX_BODY_BYTES as u64;
    let failure = if announced_too_large {
        too_large()
    } else {
        let slow = |_| Cause::SlowBody.because("the body did not arrive within 10 seconds");
        match timeout(BODY_TIMEOUT, read(&mut body, sender)).await.map_err(slow)? {
            Ok(received) => return Ok(Bytes::from_owner(received)),
            Err(failure) => failure,
        }
    };
    // Closing on a client that is still sending resets the connection, and it would lose our answer.
    if !(announced_too_large && headers.contains_key(EXPECT)) {
        tokio::spawn(timeout(DISCARD_TIMEOUT, async move {
            while let Some(Ok(_)) = body.frame().await {}
        }));
    }
    Err(failure)
}

async fn read(body: &mut Body, sender: Sender<'_>) -> Result<Received, Failure> {
    let most_bytes = body.size_hint().exact().unwrap_or(MAX_BODY_BYTES as u64);
    let mut received = Received::default();
    while let Some(frame) = body.frame().await {
        let frame = frame.map_err(|_| Cause::Invalid.because("the body was cut short"))?;
        let Some(data) = frame.data_ref() else { continue };
        let length = received.bytes.len() + data.len();
        if length > MAX_BODY_BYTES {
            return Err(too_large());
        }
        if length > LARGE_BODY_BYTES && received.share.is_none() {
            let busy =
                |_| Cause::Unavailable.because("this account has too many large bodies in flight");
            let share = async { budget(sender).await.acquire_many_owned(most_bytes as u32).await };
            received.share = timeout(BUDGET_TIMEOUT, share).await.map_err(busy)?.ok();
        }
        received.bytes.extend_from_slice(data);
    }
    Ok(received)
}

async fn budget(sender: Sender<'_>) -> Arc<Semaphore> {
    let account_id = match sender {
        Some((gateway, api_key)) => {
            gateway.authenticate(api_key).await.ok().map(|account| account.id)
        }
        None => None,
    };
    BUDGETS.of(account_id)
}

fn too_large() -> Failure {
    Cause::BodyTooLarge.because(format!("the body must be at most {} KiB", MAX_BODY_BYTES / 1024))
}
