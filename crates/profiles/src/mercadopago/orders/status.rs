//! The `status` and `status_detail` of an order and of its payment.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;
use umavez_domain::{Method, PaymentState, PlannedCharge, Status};
use utoipa::ToSchema;

use crate::mercadopago::card_tokens::CardDetails;
use crate::mercadopago::test_cards;

const CANCELED: &str = "canceled_transaction";

/// An order has its payment's status.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum OrderStatus {
    Created,
    Processing,
    ActionRequired,
    Processed,
    Failed,
    Expired,
    Canceled,
    Refunded,
}

impl OrderStatus {
    /// For an order that has been processed.
    pub fn of(status: Status) -> Self {
        match status {
            Status::Pending
            | Status::RequiresAction
            | Status::Authorized
            | Status::PartiallyPaid => Self::ActionRequired,
            Status::Processing => Self::Processing,
            Status::Paid => Self::Processed,
            Status::Failed => Self::Failed,
            Status::Expired => Self::Expired,
            Status::Canceled => Self::Canceled,
            Status::Refunded => Self::Refunded,
        }
    }

    pub fn of_refund(status: Status) -> Self {
        match status {
            Status::Paid | Status::Failed => Self::of(status),
            _ => Self::Processing,
        }
    }
}

/// The status, and the payment's detail.
pub fn of(order: &PlannedCharge) -> (OrderStatus, &'static str) {
    let Some(payment) = order.last_attempt() else {
        let created = (OrderStatus::Created, "created");
        return order.canceled_at().map_or(created, |_| (OrderStatus::Canceled, CANCELED));
    };
    let detail = match (payment.state(), payment.method()) {
        (PaymentState::Processing { .. }, _) => "in_process",
        (PaymentState::AwaitingPayer, Method::Pix) => "waiting_transfer",
        (PaymentState::AwaitingPayer, _) => "waiting_payment",
        (PaymentState::AwaitingChallenge { .. }, _) => "pending_challenge",
        (PaymentState::Authorized { .. }, _) => "waiting_capture",
        (PaymentState::Paid(_), _) if payment.status() == Status::Refunded => "refunded",
        (PaymentState::Paid(_), _) if payment.refunded_cents() > 0 => "partially_refunded",
        (PaymentState::Paid(_), _) => "accredited",
        (PaymentState::Declined(_), Method::Pix | Method::Boleto) => "processing_error",
        (PaymentState::Declined(reason), _) => {
            test_cards::rejection(reason, CardDetails::of(payment).holder()).in_orders
        }
        (PaymentState::Expired, _) => "expired",
        (PaymentState::Canceled, _) => CANCELED,
    };
    (OrderStatus::of(payment.status()), detail)
}
