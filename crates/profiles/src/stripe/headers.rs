//! The headers that Stripe adds to its answers, and the version that a request names.

use axum::http::HeaderMap;
use chrono::NaiveDate;
use umavez_domain::brazil::mask_card_numbers;
use umavez_gateway::{Answer, Cause, Failure, Occasion, View};
use umavez_http::profile::Exchange;
use uuid::Uuid;

/// The version whose objects we render, whichever a request asks for.
pub const API_VERSION: &str = "2026-12-16.endive";
pub const SHOULD_RETRY: &str = "Stripe-Should-Retry";

/// The day on which each named release began. A version has the name of the one that it falls in.
const RELEASES: [(&str, &str); 5] = [
    ("2024-09-30", "acacia"),
    ("2025-03-31", "basil"),
    ("2025-09-30", "clover"),
    ("2026-03-25", "dahlia"),
    ("2026-09-30", "endive"),
];

/// Refuses a request that names a version which cannot be one of Stripe's.
pub fn check_version(headers: &HeaderMap) -> Result<(), Failure> {
    asked_version(headers).map(drop)
}

fn asked_version(headers: &HeaderMap) -> Result<String, Failure> {
    let values = headers.get_all("Stripe-Version").iter();
    let text =
        Vec::from_iter(values.map(|each| String::from_utf8_lossy(each.as_bytes()))).join(", ");
    // Beta features may follow the version, as in `2024-06-20; feature_beta=v1`.
    match text.split(';').next().unwrap_or_default().trim() {
        _ if text.trim().is_empty() => Ok(API_VERSION.into()),
        version if text.is_ascii() && is_version(version) => Ok(text),
        _ => {
            let shown = mask_card_numbers(&text);
            Err(Cause::Invalid.because(format!("Invalid Stripe API version: {shown:.100}")))
        }
    }
}

fn is_version(version: &str) -> bool {
    let (date, name) =
        version.split_once('.').map_or((version, None), |(date, name)| (date, Some(name)));
    let is_date = date.parse::<NaiveDate>().is_ok_and(|day| day.to_string() == date);
    let release = RELEASES.iter().rfind(|(first_day, _)| *first_day <= date).map(|(_, name)| *name);
    let is_named_right = match name {
        Some(name) if name.starts_with("preview") => true,
        // A later release has a name that we cannot know.
        Some(name) if date > API_VERSION => {
            !name.is_empty() && name.bytes().all(|letter| letter.is_ascii_lowercase())
        }
        name => name == release,
    };
    is_date && is_named_right
}

pub fn of_answer(exchange: &Exchange<'_>) -> Vec<(&'static str, String)> {
    // Stripe refuses an unknown API key before it gives the request an id or a version.
    if exchange.answer.status == 401 {
        return Vec::new();
    }
    let sent = |name| Some(exchange.request_headers.get(name)?.to_str().ok()?.to_owned());
    let mut headers = vec![
        ("Request-Id", request_id(exchange.request_id)),
        (
            "Stripe-Version",
            asked_version(exchange.request_headers).unwrap_or_else(|_| API_VERSION.into()),
        ),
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
