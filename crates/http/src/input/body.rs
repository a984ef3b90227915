//! Receiving a body, within limits of size and time.

use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::HeaderMap;
use axum::http::header::EXPECT;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use tokio::time::timeout;
use umavez_gateway::{Cause, Failure};

const MAX_BODY_BYTES: usize = 256 * 1024;
const BODY_TIMEOUT: Duration = Duration::from_secs(10);
const DISCARD_TIMEOUT: Duration = Duration::from_secs(2);

pub async fn receive(headers: &HeaderMap, mut body: Body) -> Result<Bytes, Failure> {
    let announced_too_large = body.size_hint().lower() > MAX_BODY_BYTES as u64;
    if !announced_too_large {
        match timeout(BODY_TIMEOUT, Limited::new(&mut body, MAX_BODY_BYTES).collect()).await {
            Ok(Ok(collected)) => return Ok(collected.to_bytes()),
            Ok(Err(error)) if error.is::<LengthLimitError>() => {}
            Ok(Err(_)) => return Err(Cause::Invalid.because("the body was cut short")),
            Err(_) => {
                return Err(Cause::SlowBody.because("the body did not arrive within 10 seconds"));
            }
        }
    }
    // Closing on a client that is still sending resets the connection, and it would lose our answer.
    if !(announced_too_large && headers.contains_key(EXPECT)) {
        tokio::spawn(timeout(DISCARD_TIMEOUT, async move {
            while let Some(Ok(_)) = body.frame().await {}
        }));
    }
    Err(Cause::BodyTooLarge
        .because(format!("the body must be at most {} KiB", MAX_BODY_BYTES / 1024)))
}
