//! `{"success": false, "error": {"code", "message"}}`.

use serde::Serialize;
use umavez_gateway::{Answer, Cause, Failure};
use umavez_http::errors::{self, ErrorStatus};
use umavez_http::wire::ErrorCode;
use utoipa::ToSchema;

/// An error.
#[derive(Serialize, ToSchema)]
pub struct ErrorResponse<'a> {
    /// Always false.
    #[schema(examples(false))]
    success: bool,
    error: ErrorDetail<'a>,
}

/// What went wrong.
#[derive(Serialize, ToSchema)]
struct ErrorDetail<'a> {
    #[schema(value_type = ErrorCode)]
    code: &'a str,
    /// The cause, with the field at fault where there is one.
    message: &'a str,
}

fn status_of(cause: Cause) -> ErrorStatus {
    match cause {
        // A key in flight is answered with 202 here, so it is never a failure of its own.
        Cause::KeysDiffer | Cause::KeyMismatch | Cause::KeyInFlight => {
            errors::error_status(409, "idempotency_conflict")
        }
        Cause::KeyStoreUnavailable => errors::common(Cause::Unavailable),
        other => errors::common(other),
    }
}

pub fn answer(failure: &Failure) -> Answer {
    let wire_error = ErrorStatus::of(failure, status_of);
    wire_error.answer(&ErrorResponse {
        success: false,
        error: ErrorDetail { code: wire_error.code, message: &failure.message },
    })
}
