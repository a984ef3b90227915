//! The error object, and what it says of an attempt that failed.

use serde::Serialize;
use umavez_domain::brazil::{Brand, Decline, DeclineReason};
use umavez_domain::{Kind, Payment};
use utoipa::ToSchema;

use super::fields::detail;
use super::{PaymentIntent, PaymentMethod};
use crate::stripe::errors::{CARD_ERROR, INVALID_REQUEST};
use crate::stripe::ids;

const DECLINED: &str = "Your card was declined.";

/// Why a request or an attempt to pay failed.
#[derive(Default, Serialize, ToSchema)]
pub struct PaymentError {
    /// `api_error`, `card_error`, `idempotency_error` or `invalid_request_error`.
    pub r#type: &'static str,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doc_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub param: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decline_code: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice_code: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub network_decline_code: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub charge: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    pub payment_method: Option<PaymentMethod>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Object>)]
    pub payment_intent: Option<Box<PaymentIntent>>,
}

impl PaymentError {
    /// A `code` that only repeats the type is left out.
    pub fn new(r#type: &'static str, code: &'static str, message: String) -> Self {
        let code = Some(code).filter(|code| *code != r#type);
        let doc_url = code
            .map(|code| format!("https://stripe.com/docs/error-codes/{}", code.replace('_', "-")));
        Self { r#type, message, code, doc_url, ..Self::default() }
    }

    pub fn at(self, param: Option<impl Into<String>>) -> Self {
        Self { param: param.map(Into::into), ..self }
    }

    pub fn declined(reason: DeclineReason, brand: Option<Brand>) -> Self {
        use DeclineReason::*;
        let (decline_code, message) = match reason {
            Generic => ("generic_decline", DECLINED),
            LostCard => ("lost_card", DECLINED),
            StolenCard => ("stolen_card", DECLINED),
            SuspectedFraud => ("fraudulent", DECLINED),
            InsufficientFunds => ("insufficient_funds", "Your card has insufficient funds."),
            ExpiredCard => ("expired_card", "Your card has expired."),
            WrongSecurityCode => ("incorrect_cvc", "Your card's security code is incorrect."),
            AmountLimit => (
                "card_velocity_exceeded",
                "Your card was declined for making repeated attempts too frequently or exceeding \
                 its amount limit.",
            ),
            SystemFailure => (
                "processing_error",
                "An error occurred while processing your card. Try again in a little bit.",
            ),
            AuthenticationRequired => (
                "authentication_required",
                "Your card was declined. This transaction requires authentication.",
            ),
            AuthenticationFailed => {
                let message = "The provided PaymentMethod has failed authentication.".into();
                return Self::new(
                    INVALID_REQUEST,
                    "payment_intent_authentication_failure",
                    message,
                );
            }
        };
        let (code, param, advice_code) = match reason {
            ExpiredCard => (decline_code, Some("exp_month"), "confirm_card_data"),
            WrongSecurityCode => (decline_code, Some("cvc"), "confirm_card_data"),
            SystemFailure | AuthenticationRequired => (decline_code, None, "try_again_later"),
            LostCard | StolenCard | SuspectedFraud => ("card_declined", None, "do_not_try_again"),
            _ => ("card_declined", None, "try_again_later"),
        };
        Self {
            param: param.map(Into::into),
            decline_code: Some(decline_code),
            advice_code: Some(advice_code),
            network_decline_code: Some(Decline::new(reason, brand.unwrap_or(Brand::Unknown)).code),
            ..Self::new(CARD_ERROR, code, message.into())
        }
    }

    /// For an attempt that ended without being approved.
    pub fn of_attempt(attempt: &Payment) -> Self {
        let mut error = match (attempt.decline(), attempt.card()) {
            (Some(decline), Some(card)) => Self::declined(decline.reason, Some(card.brand)),
            _ if attempt.status() == umavez_domain::Status::Expired => Self::new(
                INVALID_REQUEST,
                "payment_intent_payment_attempt_expired",
                "The payment attempt of this PaymentIntent has expired.".into(),
            ),
            _ => Self::new(
                INVALID_REQUEST,
                "payment_intent_payment_attempt_failed",
                "The payment attempt of this PaymentIntent has failed.".into(),
            ),
        };
        let confirmation = detail::<String>(&attempt.meta.merchant, "confirmation_method");
        if error.code == Some("authentication_required")
            && confirmation.as_deref() == Some("manual")
        {
            error.message += " Umavez does not implement 3DS with confirmation_method=manual.";
        }
        Self {
            charge: Some(ids::spell(Kind::Transaction, attempt.meta.id)),
            payment_method: PaymentMethod::of_attempt(attempt),
            ..error
        }
    }
}
