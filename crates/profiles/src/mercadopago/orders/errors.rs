//! The error body of Orders.

use serde::Serialize;
use umavez_domain::{Refusal as Rule, Resource};
use umavez_gateway::{Answer, Cause, Failure, Flaw, Told};
use umavez_http::errors::{Refusal, refusal};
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
    let refusal = refusal(402, "failed");
    let message = "The following transactions failed".into();
    let errors = vec![OrderError { code: refusal.code, message, details }];
    refusal.answer(&FailedOrder { errors, data: order })
}

/// `action` is the last word of the route, such as `cancel`, and `target` is the order that it is for.
pub fn refuse(action: &str, failure: &Failure, target: Option<&Resource>) -> Answer {
    let order = match target {
        Some(Resource::Charge(order)) => Some(status::of(order)),
        _ => None,
    };
    let usual = refusal_of(action, failure, order.map(|(status, _)| status));
    // The core's message would call the order a charge, so a refusal by state is worded here.
    let message =
        match order.filter(|_| usual.status == 409 && failure.cause == Cause::InvalidState) {
            Some((status, detail)) => {
                format!("cannot {action} an order that is {} ({detail})", <&str>::from(status))
            }
            None => errors::explanation(failure),
        };
    let refusal = Refusal { status: failure.status.unwrap_or(usual.status), ..usual };
    let details = Vec::from_iter(failure.field.iter().map(|field| format!("'$.{field}'")));
    let error = OrderError { code: refusal.code, message, details };
    let told = (refusal.code == KEY_NOT_CHECKED).then_some(Told::Nothing);
    Answer { told, ..refusal.answer(&OrderErrors { errors: vec![error] }) }
}

fn refusal_of(action: &str, failure: &Failure, status: Option<OrderStatus>) -> Refusal {
    match (failure.cause, &failure.refusal) {
        (Cause::KeyRequired, _) => refusal(400, "empty_required_header"),
        (Cause::KeyInvalid, _) => refusal(400, "invalid_idempotency_key_length"),
        (Cause::KeyMismatch, _) => refusal(409, "idempotency_key_already_used"),
        (Cause::KeyStoreUnavailable, _) if !failure.is_in_doubt => refusal(500, KEY_NOT_CHECKED),
        (Cause::NotFound, _) => refusal(404, failure.code.unwrap_or("order_not_found")),
        (Cause::Invalid, _) => refusal(400, of_field(failure)),
        (_, Some(Rule::MethodSpent | Rule::MethodExpired)) => refusal(400, "invalid_card_token"),
        (_, Some(Rule::RefundExceedsPayment { refundable_cents: 0 })) => {
            refusal(409, "order_already_refunded")
        }
        (Cause::RefundExceedsPayment, _) => refusal(400, "refund_amount_exceeds"),
        (cause, _) if cause.is_business_rule() => match (action, status) {
            ("cancel", Some(OrderStatus::Canceled)) => refusal(409, "order_already_canceled"),
            ("cancel", _) => refusal(409, "cannot_cancel_order"),
            ("capture", _) => refusal(409, "cannot_capture_order"),
            ("refund", _) => refusal(409, "cannot_refund_order"),
            _ => refusal(409, "operation_not_supported"),
        },
        (cause, _) => errors::refusal_of(cause),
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
