//! The error body of Orders.

use serde::Serialize;
use umavez_domain::{Refusal, Resource};
use umavez_gateway::{Answer, Cause, Failure, Flaw, Told};
use umavez_http::errors::{ErrorStatus, error_status};
use utoipa::ToSchema;

use super::{Order, OrderStatus, status};
use crate::mercadopago::errors;

/// The provider advises a new key after this error, so it is never given for a request that may
/// have paid. It then says nothing of any payment, and an earlier try stays as unknown as it was.
const KEY_NOT_CHECKED: &str = "idempotency_validation_failed";

/// An error of Orders.
#[derive(Serialize, ToSchema)]
pub struct OrderErrors {
    errors: Vec<OrderError>,
}

/// One thing that went wrong.
#[derive(Serialize, ToSchema)]
struct OrderError {
    /// Branch on this, not on the message.
    #[schema(examples("required_properties"))]
    code: &'static str,
    message: String,
    /// The field at fault, or for `failed` the payment's id and its `status_detail`.
    details: Vec<String>,
}

/// An order whose payment was declined. It exists, and another attempt needs another order.
#[derive(Serialize, ToSchema)]
pub struct FailedOrder<'a> {
    errors: Vec<OrderError>,
    data: Order<'a>,
}

pub fn failed(order: Order<'_>) -> Answer {
    let payments = order.transactions.payments.iter();
    let details = payments.map(|each| format!("{}: {}", each.id, each.status_detail)).collect();
    let wire_error = error_status(402, "failed");
    let message = "The following transactions failed".into();
    let errors = vec![OrderError { code: wire_error.code, message, details }];
    wire_error.answer(&FailedOrder { errors, data: order })
}

/// `action` is the last word of the route, such as `cancel`, and `target` is the order that it is for.
pub fn refuse(action: &str, failure: &Failure, target: Option<&Resource>) -> Answer {
    let order = match target {
        Some(Resource::PlannedCharge(order)) => Some(status::of(order)),
        _ => None,
    };
    let usual = status_of(action, failure, order.map(|(status, _)| status));
    // The core's message would call the order a charge, so a refusal by state is worded here.
    let message =
        match order.filter(|_| usual.status == 409 && failure.cause == Cause::InvalidState) {
            Some((status, detail)) => {
                format!("cannot {action} an order that is {} ({detail})", <&str>::from(status))
            }
            None => errors::explanation(failure),
        };
    let wire_error = ErrorStatus { status: failure.status.unwrap_or(usual.status), ..usual };
    let details = Vec::from_iter(failure.field.iter().map(|field| format!("'$.{field}'")));
    let error = OrderError { code: wire_error.code, message, details };
    let told = (wire_error.code == KEY_NOT_CHECKED).then_some(Told::Nothing);
    Answer { told, ..wire_error.answer(&OrderErrors { errors: vec![error] }) }
}

fn status_of(action: &str, failure: &Failure, status: Option<OrderStatus>) -> ErrorStatus {
    match (failure.cause, &failure.refusal) {
        (Cause::KeyRequired, _) => error_status(400, "empty_required_header"),
        (Cause::KeyInvalid, _) => error_status(400, "invalid_idempotency_key_length"),
        (Cause::KeyMismatch, _) => error_status(409, "idempotency_key_already_used"),
        (Cause::KeyStoreUnavailable, _) if !failure.is_in_doubt => {
            error_status(500, KEY_NOT_CHECKED)
        }
        (Cause::NotFound, _) => error_status(404, failure.code.unwrap_or("order_not_found")),
        (Cause::Invalid, _) => error_status(400, of_field(failure)),
        (_, Some(Refusal::MethodSpent | Refusal::MethodExpired)) => {
            error_status(400, "invalid_card_token")
        }
        (_, Some(Refusal::RefundExceedsPayment { refundable_cents: 0 })) => {
            error_status(409, "order_already_refunded")
        }
        (Cause::RefundExceedsPayment, _) => error_status(400, "refund_amount_exceeds"),
        (cause, _) if cause.is_business_rule() => match (action, status) {
            ("cancel", Some(OrderStatus::Canceled)) => error_status(409, "order_already_canceled"),
            ("cancel", _) => error_status(409, "cannot_cancel_order"),
            ("capture", _) => error_status(409, "cannot_capture_order"),
            ("refund", _) => error_status(409, "cannot_refund_order"),
            _ => error_status(409, "operation_not_supported"),
        },
        (cause, _) => errors::status_of(cause),
    }
}

fn of_field(failure: &Failure) -> &'static str {
    match (failure.code, &failure.field, failure.flaw.unwrap_or(Flaw::Value)) {
        (Some(code), ..) => code,
        (_, None, _) => "json_syntax_error",
        (.., Flaw::Missing) => "required_properties",
        (.., Flaw::Unknown) => "unsupported_properties",
        (_, Some(field), _) if field.ends_with(".token") => "invalid_card_token",
        (.., Flaw::Value) => "property_value",
    }
}
