//! `{"parameter": CODE, "message": ...}`. The provider documents the `idempotency_key.*` codes.

use serde::Serialize;
use umavez_gateway::{Answer, Cause, Failure};
use umavez_http::errors::{self, Refusal};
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

pub fn refusal(cause: Cause) -> Refusal {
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
    errors::refusal(status, code)
}

pub fn answer(failure: &Failure) -> Answer {
    let refusal = Refusal::of(failure, refusal);
    refusal.answer(&ApiError { parameter: refusal.code, message: &failure.message })
}
