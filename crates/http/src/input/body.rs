//! Receiving a body, within limits of size, time and memory.

use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::HeaderMap;
use axum::http::header::EXPECT;
use http_body_util::BodyExt;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;
use umavez_gateway::{Cause, Failure};

const MAX_BODY_BYTES: usize = 256 * 1024;
const BODY_TIMEOUT: Duration = Duration::from_secs(10);
const DISCARD_TIMEOUT: Duration = Duration::from_secs(2);

/// Payments are far smaller than this. Larger bodies take turns, since one on every connection
/// would fill the memory.
const LARGE_BODY_BYTES: usize = 8 * 1024;
static LARGE_BODIES: Semaphore = Semaphore::const_new(8);
const TURN_TIMEOUT: Duration = Duration::from_secs(2);

/// A large body keeps its turn until its request lets go of it.
#[derive(Default)]
struct Received {
    bytes: Vec<u8>,
    turn: Option<SemaphorePermit<'static>>,
}

impl AsRef<[u8]> for Received {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

pub async fn receive(headers: &HeaderMap, mut body: Body) -> Result<Bytes, Failure> {
    let announced_too_large = body.size_hint().lower() > MAX_BODY_BYTES as u64;
    let failure = if announced_too_large {
        too_large()
    } else {
        let slow = |_| Cause::SlowBody.because("the body did not arrive within 10 seconds");
        match timeout(BODY_TIMEOUT, read(&mut body)).await.map_err(slow)? {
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

async fn read(body: &mut Body) -> Result<Received, Failure> {
    let mut received = Received::default();
    while let Some(frame) = body.frame().await {
        let frame = frame.map_err(|_| Cause::Invalid.because("the body was cut short"))?;
        let Some(data) = frame.data_ref() else { continue };
        let length = received.bytes.len() + data.len();
        if length > MAX_BODY_BYTES {
            return Err(too_large());
        }
        if length > LARGE_BODY_BYTES && received.turn.is_none() {
            let busy = |_| Cause::Unavailable.because("too many large bodies are arriving at once");
            received.turn = timeout(TURN_TIMEOUT, LARGE_BODIES.acquire()).await.map_err(busy)?.ok();
        }
        received.bytes.extend_from_slice(data);
    }
    Ok(received)
}

fn too_large() -> Failure {
    Cause::BodyTooLarge.because(format!("the body must be at most {} KiB", MAX_BODY_BYTES / 1024))
}
