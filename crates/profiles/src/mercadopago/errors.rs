//! The error body of Payments and card tokens. Orders has another, in `orders/errors.rs`.

use axum::http::Method;
use serde::Serialize;
use umavez_domain::{Fields, Kind, Refusal};
use umavez_gateway::{Answer, Cause, Failure, Flaw};
use umavez_http::context::RequestContext;
use umavez_http::errors::{self, ErrorStatus, error_status};
use umavez_http::input::{field_path, invalid};
use umavez_http::wire::ErrorCode;
use utoipa::ToSchema;

pub const NOT_IMPLEMENTED: &str = "Umavez does not implement";

const WRONG_STATE: &str = "The action requested is not valid for the current payment state";

/// An error of Payments or card tokens.
#[derive(Serialize, ToSchema)]
pub struct ErrorBody<'a> {
    message: &'a str,
    #[schema(value_type = ErrorCode)]
    error: &'a str,
    status: u16,
    /// Empty where the provider has no number for the failure.
    cause: Vec<ErrorCause<'a>>,
}

/// The provider's number for a failure.
#[derive(Serialize, ToSchema)]
struct ErrorCause<'a> {
    #[schema(examples(4292))]
    code: u16,
    /// The provider's words for that number.
    description: &'a str,
    /// What the gateway found.
    data: &'a str,
}

pub fn status_of(cause: Cause) -> ErrorStatus {
    match cause {
        Cause::KeyInFlight => error_status(423, "resource_locked"),
        Cause::KeyMismatch => error_status(409, "conflict"),
        Cause::Invalid | Cause::KeyRequired | Cause::KeyInvalid => error_status(400, "bad_request"),
        _ if cause.is_business_rule() => error_status(400, "bad_request"),
        Cause::KeyStoreUnavailable => errors::common(Cause::Unavailable),
        Cause::RateLimited => error_status(429, "too_many_requests").retry_soon(),
        _ => errors::common(cause),
    }
}

pub fn answer(failure: &Failure) -> Answer {
    let (wire_error, explanation) = (ErrorStatus::of(failure, status_of), explanation(failure));
    let numbered = numbered(failure);
    // Clients match these by their text, and our own words would add nothing to them.
    let message = match numbered {
        Some((2000 | 2006 | 2032 | 4292, description)) => description,
        _ => &explanation,
    };
    let cause =
        numbered.map(|(code, description)| ErrorCause { code, description, data: &explanation });
    let (error, status) = (wire_error.code, wire_error.status);
    wire_error.answer(&ErrorBody { message, error, status, cause: Vec::from_iter(cause) })
}

/// A card token that a body names is a 400, and the rest are 404s. [`numbered`] reads the codes.
pub fn not_found(kind: Kind, is_target: bool) -> Failure {
    match kind {
        Kind::PaymentMethod if is_target => {
            Failure::not_found("card token").with_code("invalid_card_token")
        }
        Kind::PaymentMethod => Cause::Invalid
            .because("token is not a card token of this account")
            .with_code("invalid_card_token"),
        Kind::Charge => Failure::not_found("order"),
        Kind::Refund => Failure::not_found("refund").with_code("refund_not_found"),
        _ => Failure::not_found("payment").with_code("payment_not_found"),
    }
}

/// For a field that only some requests need.
pub fn required(path: &str, when: &str) -> Failure {
    invalid(path, format_args!("is required {when}")).with_flaw(Flaw::Missing)
}

pub fn not_implemented(path: &str, what: &str) -> Failure {
    invalid(path, format_args!("is refused: {NOT_IMPLEMENTED} {what}"))
}

/// For a capture or a refund. If an amount in its query were ignored, all of the money would move.
pub fn refuse_query(context: &RequestContext) -> Result<(), Failure> {
    let problem = "is in the query; this route takes its fields in the body";
    match context.query::<Fields>()?.keys().next() {
        Some(name) => Err(invalid(&field_path("", name), problem)),
        None => Ok(()),
    }
}

pub fn no_route(_: &Method, _: &str) -> Failure {
    let message =
        format!("resource not found: {NOT_IMPLEMENTED} this route; /docs lists those that it has");
    Cause::NotFound.because(message).with_code("not_found")
}

/// An unknown field may be a misspelling, or one of the provider's that we lack.
pub fn explanation(failure: &Failure) -> String {
    match (failure.flaw, &failure.refusal) {
        (Some(Flaw::Unknown), _) => format!("{}. {NOT_IMPLEMENTED} any other", failure.message),
        (_, Some(Refusal::MethodSpent)) => {
            "the card token was used; each attempt needs a new one".into()
        }
        (_, Some(Refusal::MethodExpired)) => "the card token is over 7 days old".into(),
        _ => failure.message.clone(),
    }
}

fn numbered(failure: &Failure) -> Option<(u16, &'static str)> {
    Some(match (failure.cause, failure.code, &failure.refusal) {
        (Cause::Unauthenticated, ..) => (5, "Must provide your access_token to proceed"),
        (Cause::KeyRequired, ..) => (4292, "Header X-Idempotency-Key can't be null"),
        (_, Some("payment_not_found"), _) => (2000, "Payment not found"),
        (_, Some("invalid_card_token"), _) => (2006, "Card Token not found"),
        (_, Some("refund_not_found"), _) => (2032, "Refund not found"),
        (Cause::Invalid | Cause::KeyInvalid, ..) => of_field(failure),
        (.., Some(Refusal::MethodSpent | Refusal::MethodExpired)) => {
            (3003, "Invalid card_token_id")
        }
        (
            ..,
            Some(Refusal::NotRefundable | Refusal::RefundExceedsPayment { refundable_cents: 0 }),
        ) => (2063, WRONG_STATE),
        (Cause::RefundExceedsPayment, ..)
        | (.., Some(Refusal::CaptureExceedsAuthorization { .. })) => {
            (2017, "Invalid transaction_amount for update")
        }
        (Cause::RefundWindowClosed, ..) => (2024, "Payment too old to be refunded"),
        (Cause::InsufficientBalance, ..) => (2031, "Collector hasn't enough available money"),
        (Cause::InvalidState, ..) => (2018, WRONG_STATE),
        _ => return None,
    })
}

fn of_field(failure: &Failure) -> (u16, &'static str) {
    match (failure.field.as_deref().unwrap_or_default(), failure.flaw.unwrap_or(Flaw::Value)) {
        (_, Flaw::Unknown) => (8, "The name of a parameter is wrong"),
        ("transaction_amount", Flaw::Missing) => {
            (4002, "transaction_amount attribute can't be null")
        }
        ("transaction_amount", _) => (4037, "Invalid transaction_amount"),
        ("amount", _) => (4040, "amount attribute must be positive"),
        ("payment_method_id", Flaw::Missing) => (4001, "payment_method_id attribute can't be null"),
        ("payment_method_id", _) => (3028, "Invalid payment_method_id"),
        ("token", Flaw::Missing) => (4000, "token attribute can't be null"),
        ("token", _) => (2006, "Card Token not found"),
        ("installments", Flaw::Missing) => (4004, "installments attribute can't be null"),
        ("payer", _) => (4006, "payer attribute is malformed"),
        ("payer.email", _) => (4050, "payer.email must be a valid email"),
        ("payer.identification.number", _) => (2067, "Invalid user identification number"),
        ("notification_url", _) => (4020, "notification_url attribute must be url valid"),
        ("date_of_expiration", _) => (23, "date_of_expiration must be a valid date"),
        ("application_fee", _) => (2059, "You cannot use application_fee with this payment"),
        ("status", _) => (2016, "Invalid status for update"),
        ("card_number", _) => (3016, "Invalid parameter card_number"),
        ("security_code", _) => (3012, "Invalid parameter security_code_length"),
        ("expiration_month", _) => (3029, "Invalid card expiration month"),
        ("expiration_year", _) => (3030, "Invalid card expiration year"),
        _ => (1, "Params Error"),
    }
}
