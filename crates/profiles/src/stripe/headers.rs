//! The headers that Stripe adds to its answers.

use umavez_gateway::{Answer, Occasion, View};
use umavez_http::profile::Exchange;
use uuid::Uuid;

/// The version whose objects we render, whichever a request asks for.
pub const API_VERSION: &str = "2026-12-16.endive";
pub const SHOULD_RETRY: &str = "Stripe-Should-Retry";

pub fn of_answer(exchange: &Exchange<'_>) -> Vec<(&'static str, String)> {
    // Stripe refuses an unknown API key before it gives the request an id or a version.
    if exchange.answer.status == 401 {
        return Vec::new();
    }
    let sent = |name| Some(exchange.request_headers.get(name)?.to_str().ok()?.to_owned());
    let mut headers = vec![
        ("Request-Id", request_id(exchange.request_id)),
        ("Stripe-Version", sent("Stripe-Version").unwrap_or_else(|| API_VERSION.into())),
    ];
    headers.extend(sent("Idempotency-Key").map(|key| ("Idempotency-Key", key)));
    // The Node SDK does not read an answer that it retries, and cannot exit while its connection is open.
    if matches!(exchange.answer.status, 409 | 500..) {
        headers.push(("Connection", "close".into()));
    }
    headers
}

/// Adds the headers of a request that ran. They are stored with its key, so a replay has them too.
pub fn mark_as_run(mut answer: Answer, view: View<'_>) -> Answer {
    if let Occasion::First(id) = view.occasion {
        answer.headers.push(("Original-Request".into(), request_id(id)));
        answer.headers.push((SHOULD_RETRY.into(), false.to_string()));
    }
    answer
}

fn request_id(id: Uuid) -> String {
    format!("req_{}", id.simple())
}
