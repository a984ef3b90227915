//! The core's business rules, as Stripe words a request that breaks one.

use umavez_domain::{Refusal, Resource};
use umavez_gateway::{Answer, Failure, Route, View};

use super::errors::{self, INVALID_REQUEST};
use super::objects::{IntentStatus, PaymentError, PaymentIntent};
use super::routes::IntentAction;

/// For a command that ran and failed. The view holds what it named, its target first.
pub fn refuse(route: &Route, failure: &Failure, view: View<'_>) -> Answer {
    use Refusal::*;
    let (code, param, message) = match &failure.refusal {
        Some(RefundExceedsPayment { refundable_cents: 0 }) => {
            ("charge_already_refunded", None, "The charge has already been refunded.".into())
        }
        Some(RefundExceedsPayment { refundable_cents: left }) => (
            INVALID_REQUEST,
            Some("amount"),
            format!("Refund amount is greater than unrefunded amount on charge ({left} cents)."),
        ),
        Some(AmountTooSmall { least_cents }) => (
            "amount_too_small",
            Some("amount"),
            format!("Amount must be at least {least_cents} cents."),
        ),
        Some(NotRefundable) => {
            (INVALID_REQUEST, None, "There is no successful, captured charge to refund.".into())
        }
        Some(CaptureExceedsAuthorization { .. }) => {
            ("amount_too_large", Some("amount_to_capture"), failure.message.clone())
        }
        Some(MethodSpent | MethodOfAnotherCustomer | MethodNotAllowed | MethodNotAttached) => {
            (INVALID_REQUEST, Some("payment_method"), failure.message.clone())
        }
        Some(
            refusal @ (ChargeConfirmed | ChargeCanceled | ChargeChanged | ChargeHoldsMoney
            | NoPaymentMethod | NotCapturable | NotPayable | Ended),
        ) => {
            // The error holds the intent, so it tells the client how the intent stands.
            let intent =
                view.related.first().filter(|named| matches!(named, Resource::PlannedCharge(_)));
            return errors::answer(400, unexpected_state(route, refusal, view)).showing(intent);
        }
        _ => return errors::refuse(failure),
    };
    errors::answer(400, PaymentError::new(INVALID_REQUEST, code, message).at(param))
}

/// Integrations match on these sentences to tell a repeat from a failure, so they are Stripe's.
fn unexpected_state(route: &Route, refusal: &Refusal, view: View<'_>) -> PaymentError {
    let intent = match view.related.first() {
        Some(Resource::PlannedCharge(charge)) => Some(PaymentIntent::of(charge, view)),
        _ => None,
    };
    let status = intent.as_ref().map(|intent| intent.status).unwrap_or_default();
    let message = match (refusal, IntentAction::of(route), status) {
        (Refusal::ChargeChanged, ..) => {
            "Another request changed this PaymentIntent meanwhile. Retrieve it.".into()
        }
        (Refusal::NoPaymentMethod, ..) => {
            "You cannot confirm this PaymentIntent because it's missing a payment method.".into()
        }
        (_, IntentAction::Confirm, IntentStatus::Succeeded) => {
            "You cannot confirm this PaymentIntent because it has already succeeded after being \
             previously confirmed."
                .into()
        }
        (_, IntentAction::Capture, IntentStatus::Succeeded) => {
            "This PaymentIntent could not be captured because it has already been captured.".into()
        }
        (_, action, status) => format!(
            "You cannot {action} this PaymentIntent because it has a status of {}.",
            <&str>::from(status)
        ),
    };
    PaymentError {
        payment_intent: intent.map(Into::into),
        ..PaymentError::new(INVALID_REQUEST, "payment_intent_unexpected_state", message)
    }
}
