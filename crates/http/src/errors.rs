//! The status and code of each failure where no provider says otherwise, and `problem+json`.

use axum::http::StatusCode;
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER};
use axum::response::{AppendHeaders, IntoResponse, Response};
use serde::Serialize;
use umavez_gateway::{Answer, Cause, Failure};
use utoipa::ToSchema;

use crate::wire::ErrorCode;

pub const PROBLEM_JSON: &str = "application/problem+json";

/// How an API answers a failure, but for its body.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ErrorStatus {
    pub status: u16,
    pub code: &'static str,
    /// It comes with `Retry-After`.
    pub retry_after_seconds: Option<u32>,
}

pub const fn error_status(status: u16, code: &'static str) -> ErrorStatus {
    ErrorStatus { status, code, retry_after_seconds: None }
}

impl ErrorStatus {
    pub const fn retry_soon(self) -> Self {
        Self { retry_after_seconds: Some(1), ..self }
    }

    pub fn of(failure: &Failure, mapping: fn(Cause) -> Self) -> Self {
        let wire_error = mapping(failure.cause);
        Self { status: failure.status.unwrap_or(wire_error.status), ..wire_error }
    }

    pub fn answer(self, body: &impl Serialize) -> Answer {
        let (error_code, retry_after_seconds) = (Some(self.code.into()), self.retry_after_seconds);
        Answer { error_code, retry_after_seconds, ..Answer::json(self.status, body) }
    }
}

pub fn common(cause: Cause) -> ErrorStatus {
    match cause {
        Cause::Unauthenticated => error_status(401, "unauthorized"),
        Cause::NotFound => error_status(404, "not_found"),
        Cause::WrongMethod => error_status(405, "method_not_allowed"),
        Cause::SlowBody => error_status(408, "request_timeout"),
        Cause::BodyTooLarge => error_status(413, "payload_too_large"),
        Cause::WrongContentType => error_status(415, "unsupported_media_type"),
        Cause::Invalid => error_status(400, "validation_error"),
        Cause::Conflict => error_status(409, "conflict"),
        Cause::KeyRequired => error_status(400, "idempotency_key_required"),
        Cause::KeyInvalid | Cause::KeysDiffer => error_status(400, "invalid_idempotency_key"),
        Cause::KeyInFlight => error_status(409, "idempotency_key_in_flight").retry_soon(),
        Cause::KeyMismatch => error_status(409, "idempotency_key_payload_mismatch"),
        Cause::KeySpent => error_status(409, "idempotency_key_spent"),
        Cause::KeyStoreUnavailable => error_status(503, "idempotency_unavailable").retry_soon(),
        Cause::Declined => error_status(402, "payment_declined"),
        Cause::InsufficientBalance => error_status(422, "insufficient_balance"),
        Cause::ExceedsCharge => error_status(422, "payment_exceeds_charge"),
        Cause::InvalidState => error_status(422, "invalid_state"),
        Cause::RefundExceedsPayment => error_status(422, "refund_exceeds_payment"),
        Cause::RefundWindowClosed => error_status(422, "refund_window_closed"),
        Cause::SplitExceedsNet => error_status(422, "split_exceeds_amount"),
        Cause::ThreeDsSessionUsed => error_status(422, "three_ds_session_used"),
        Cause::ThreeDsSessionMismatch => error_status(422, "three_ds_session_mismatch"),
        Cause::AccountReset => error_status(409, "account_reset"),
        Cause::RateLimited => error_status(429, "rate_limited").retry_soon(),
        Cause::Unavailable => error_status(503, "service_unavailable").retry_soon(),
        Cause::ResultLost | Cause::Internal => error_status(500, "internal_error"),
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
    let wire_error = ErrorStatus::of(failure, common);
    wire_error.answer(&Problem::new(wire_error.status, wire_error.code, &failure.message))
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
