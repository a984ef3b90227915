//! The status and code of each failure where no provider says otherwise, and `problem+json`.

use axum::http::StatusCode;
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER};
use axum::response::{AppendHeaders, IntoResponse, Response};
use serde::Serialize;
use umavez_gateway::{Answer, Cause, Failure};
use utoipa::ToSchema;

use crate::wire::ErrorCode;

pub const PROBLEM_JSON: &str = "application/problem+json";

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Refusal {
    pub status: u16,
    pub code: &'static str,
    /// It comes with `Retry-After`.
    pub retry_after_seconds: Option<u32>,
}

pub const fn refusal(status: u16, code: &'static str) -> Refusal {
    Refusal { status, code, retry_after_seconds: None }
}

impl Refusal {
    pub const fn retry_soon(self) -> Self {
        Self { retry_after_seconds: Some(1), ..self }
    }

    pub fn of(failure: &Failure, mapping: fn(Cause) -> Self) -> Self {
        let refusal = mapping(failure.cause);
        Self { status: failure.status.unwrap_or(refusal.status), ..refusal }
    }

    pub fn answer(self, body: &impl Serialize) -> Answer {
        let (error_code, retry_after_seconds) = (Some(self.code.into()), self.retry_after_seconds);
        Answer { error_code, retry_after_seconds, ..Answer::json(self.status, body) }
    }
}

pub fn common(cause: Cause) -> Refusal {
    match cause {
        Cause::Unauthenticated => refusal(401, "unauthorized"),
        Cause::NotFound => refusal(404, "not_found"),
        Cause::WrongMethod => refusal(405, "method_not_allowed"),
        Cause::SlowBody => refusal(408, "request_timeout"),
        Cause::BodyTooLarge => refusal(413, "payload_too_large"),
        Cause::WrongContentType => refusal(415, "unsupported_media_type"),
        Cause::Invalid => refusal(400, "validation_error"),
        Cause::Conflict => refusal(409, "conflict"),
        Cause::KeyRequired => refusal(400, "idempotency_key_required"),
        Cause::KeyInvalid | Cause::KeysDiffer => refusal(400, "invalid_idempotency_key"),
        Cause::KeyInFlight => refusal(409, "idempotency_key_in_flight").retry_soon(),
        Cause::KeyMismatch => refusal(409, "idempotency_key_payload_mismatch"),
        Cause::KeySpent => refusal(409, "idempotency_key_spent"),
        Cause::KeyStoreUnavailable => refusal(503, "idempotency_unavailable").retry_soon(),
        Cause::Declined => refusal(402, "payment_declined"),
        Cause::InsufficientBalance => refusal(422, "insufficient_balance"),
        Cause::ExceedsCharge => refusal(422, "payment_exceeds_charge"),
        Cause::InvalidState => refusal(422, "invalid_state"),
        Cause::RefundExceedsPayment => refusal(422, "refund_exceeds_payment"),
        Cause::RefundWindowClosed => refusal(422, "refund_window_closed"),
        Cause::SplitExceedsNet => refusal(422, "split_exceeds_amount"),
        Cause::ThreeDsSessionUsed => refusal(422, "three_ds_session_used"),
        Cause::ThreeDsSessionMismatch => refusal(422, "three_ds_session_mismatch"),
        Cause::AccountReset => refusal(409, "account_reset"),
        Cause::RateLimited => refusal(429, "rate_limited").retry_soon(),
        Cause::Unavailable => refusal(503, "service_unavailable").retry_soon(),
        Cause::ResultLost | Cause::Internal => refusal(500, "internal_error"),
    }
}

/// An error, as RFC 9457 problem details.
#[derive(Serialize, ToSchema)]
pub struct Problem<'a> {
    #[schema(value_type = ErrorCode)]
    r#type: &'a str,
    title: &'a str,
    status: u16,
    /// The cause, with the field at fault where there is one.
    detail: &'a str,
}

impl<'a> Problem<'a> {
    pub fn new(status: u16, code: &'a str, detail: &'a str) -> Self {
        let title = StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
        Self { r#type: code, title: title.unwrap_or("Error"), status, detail }
    }
}

pub fn problem_answer(failure: &Failure) -> Answer {
    let refusal = Refusal::of(failure, common);
    refusal.answer(&Problem::new(refusal.status, refusal.code, &failure.message))
}

pub fn problem(status: u16, code: &str, detail: &str) -> Response {
    respond(Answer::json(status, &Problem::new(status, code, detail)), PROBLEM_JSON)
}

pub fn respond(answer: Answer, error_media_type: &'static str) -> Response {
    let status = StatusCode::from_u16(answer.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    let media_type = if status.is_success() { "application/json" } else { error_media_type };
    let body = answer
        .body
        .map(|body| ([(CONTENT_TYPE, media_type)], String::from(Box::<str>::from(body))));
    let retry_after = answer.retry_after_seconds.map(|seconds| [(RETRY_AFTER, seconds)]);
    (status, AppendHeaders(answer.headers), retry_after, body.ok_or(())).into_response()
}

/// A failure outside the profiles.
pub struct Error(pub Failure);

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self(failure)
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        respond(problem_answer(&self.0), PROBLEM_JSON)
    }
}
