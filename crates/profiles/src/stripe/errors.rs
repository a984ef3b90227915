//! Each failure as Stripe words it.

use axum::http::Method;
use serde::Serialize;
use umavez_domain::Refusal;
use umavez_domain::brazil::mask_card_numbers;
use umavez_gateway::{Answer, Cause, Failure, Flaw};
use umavez_http::errors::{self, ErrorStatus};
use utoipa::ToSchema;

use super::headers::SHOULD_RETRY;
use super::objects::PaymentError;
use super::params::is_unimplemented;

const API_ERROR: &str = "api_error";
pub const CARD_ERROR: &str = "card_error";
const IDEMPOTENCY_ERROR: &str = "idempotency_error";
pub const INVALID_REQUEST: &str = "invalid_request_error";

/// An error. Branch on its `type`, and then on its `code` if it has one.
#[derive(Serialize, ToSchema)]
pub struct ErrorBody {
    pub error: PaymentError,
}

/// Where Stripe gives no code, the error's type stands for one in the journal and the document.
fn status_of(cause: Cause) -> ErrorStatus {
    let (status, code) = match cause {
        Cause::NotFound | Cause::WrongMethod => (404, "resource_missing"),
        Cause::KeyInFlight => (409, "idempotency_key_in_use"),
        Cause::KeyInvalid | Cause::KeysDiffer | Cause::KeyMismatch => (400, IDEMPOTENCY_ERROR),
        Cause::Declined => (402, "card_declined"),
        Cause::InsufficientBalance => (400, "balance_insufficient"),
        Cause::RateLimited => (429, "rate_limit"),
        Cause::WrongContentType => (400, INVALID_REQUEST),
        _ if cause.is_business_rule() => (400, INVALID_REQUEST),
        _ => match errors::common(cause).status {
            status @ 500.. => (status, API_ERROR),
            status => (status, INVALID_REQUEST),
        },
    };
    errors::error_status(status, code)
}

pub fn refuse(failure: &Failure) -> Answer {
    if let (Some(flaw), Some(field)) = (failure.flaw, &failure.field) {
        return refuse_parameter(flaw, field, &failure.message);
    }
    if let Some(Refusal::CardDeclined(reason)) = failure.refusal {
        let mut error = PaymentError::declined(reason, None);
        error.param.get_or_insert_default();
        return answer(402, error);
    }
    let ErrorStatus { status, code, .. } = ErrorStatus::of(failure, status_of);
    // Stripe types a key that is in use as an invalid request, and not as an `idempotency_error`.
    let r#type = match failure.cause {
        Cause::Declined => CARD_ERROR,
        _ if [API_ERROR, IDEMPOTENCY_ERROR].contains(&code) => code,
        _ => INVALID_REQUEST,
    };
    let message = match failure.cause {
        Cause::Unauthenticated => format!("Invalid API Key provided: {}", failure.message),
        Cause::KeyMismatch => "Keys for idempotent requests can only be used with the same \
                               parameters they were first used with, on the same endpoint."
            .into(),
        _ => failure.message.clone(),
    };
    let error = PaymentError::new(r#type, failure.code.unwrap_or(code), message);
    let mut answer = answer(status, error.at(failure.field.as_deref().map(bracketed)));
    if failure.cause == Cause::KeyInFlight {
        answer.headers.push((SHOULD_RETRY.into(), true.to_string()));
    }
    answer
}

fn refuse_parameter(flaw: Flaw, field: &str, message: &str) -> Answer {
    let (param, name) = (bracketed(field), field.rsplit('.').next().unwrap_or(field));
    let (code, message) = match flaw {
        Flaw::Missing => ("parameter_missing", format!("Missing required param: {param}.")),
        Flaw::Unknown if is_unimplemented(field) => {
            (INVALID_REQUEST, unimplemented("", &format!("the parameter {param}")).message)
        }
        Flaw::Unknown => ("parameter_unknown", format!("Received unknown parameter: {param}")),
        Flaw::Value => (value_code(name), format!("{}.", message.replacen(field, &param, 1))),
    };
    if flaw == Flaw::Value && code != INVALID_REQUEST && field.ends_with(&format!("card.{name}")) {
        return answer(402, PaymentError::new(CARD_ERROR, code, message).at(Some(name)));
    }
    answer(400, PaymentError::new(INVALID_REQUEST, code, message).at(Some(param)))
}

/// The code for a wrong value of the parameter with this name.
fn value_code(name: &str) -> &'static str {
    match name {
        "number" => "incorrect_number",
        "cvc" => "invalid_cvc",
        "exp_month" => "invalid_expiry_month",
        "exp_year" => "invalid_expiry_year",
        "email" | "receipt_email" => "email_invalid",
        "amount" | "amount_to_capture" | "created" | "limit" => "parameter_invalid_integer",
        _ => INVALID_REQUEST,
    }
}

pub fn answer(status: u16, error: PaymentError) -> Answer {
    errors::error_status(status, error.code.unwrap_or(error.r#type)).answer(&ErrorBody { error })
}

/// For something that Stripe has and we lack. `param` is empty if no parameter asked for it.
pub fn unimplemented(param: &str, what: &str) -> Failure {
    let failure = Cause::Invalid.because(format!("Umavez does not implement {what}."));
    if param.is_empty() { failure } else { failure.at(param) }
}

pub fn no_route(method: &Method, path: &str) -> Failure {
    let message = format!(
        "Unrecognized request URL ({method}: {:.200}). Umavez does not implement this route; /docs \
         lists those that it does.",
        mask_card_numbers(path)
    );
    Cause::NotFound.because(message).with_code(INVALID_REQUEST)
}

/// `shipping.address.city` as a form spells it: `shipping[address][city]`.
fn bracketed(path: &str) -> String {
    let mut names = path.split('.');
    let first = names.next().unwrap_or_default().to_owned();
    names.fold(first, |param, name| {
        let (name, index) = name.split_at(name.find('[').unwrap_or(name.len()));
        format!("{param}[{name}]{index}")
    })
}
