//! `{"parameter": CODE, "message": ...}`. The provider documents the `idempotency_key.*` codes.

use serde::Serialize;
use umavez_gateway::{Answer, Cause, Failure};
use umavez_http::errors::{self, ErrorStatus};
use umavez_http::wire::ErrorCode;
use utoipa::ToSchema;

/// An error.
#[derive(Serialize, ToSchema)]
pub struct ApiError<'a> {
    #[schema(value_type = ErrorCode)]
    parameter: &'a str,
    /// The cause, with the field at fault where there is one.
    message: &'a str,
}

fn status_of(cause: Cause) -> ErrorStatus {
    let (status, code) = match cause {
        Cause::KeyInvalid => (400, "idempotency_key.invalid"),
        Cause::KeyStoreUnavailable => (400, "idempotency_key.create_error"),
        Cause::KeyMismatch => (409, "idempotency_key.payload_mismatch"),
        Cause::KeyInFlight => (409, "idempotency_key.processing"),
        Cause::KeySpent => (409, "idempotency_key.failed"),
        Cause::ResultLost => (409, "idempotency_key.result_not_found"),
        Cause::Declined => (402, "payment.declined"),
        other => return errors::common(other),
    };
    errors::error_status(status, code)
}

pub fn answer(failure: &Failure) -> Answer {
    let wire_error = ErrorStatus::of(failure, status_of);
    wire_error.answer(&ApiError { parameter: wire_error.code, message: &failure.message })
}
