//! A payment's `status` and `status_detail`.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;
use umavez_domain::{Method, Payment, PaymentState, Status};
use utoipa::ToSchema;

use crate::mercadopago::test_cards;

/// An expired payment is `cancelled`. Umavez has no disputes, so none is ever `in_mediation` or
/// `charged_back`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum PaymentStatus {
    #[default]
    Pending,
    InProcess,
    Authorized,
    Approved,
    Rejected,
    Cancelled,
    Refunded,
    InMediation,
    ChargedBack,
}

impl PaymentStatus {
    pub fn of(status: Status) -> Self {
        match status {
            Status::Pending | Status::RequiresAction | Status::PartiallyPaid => Self::Pending,
            Status::Processing => Self::InProcess,
            Status::Authorized => Self::Authorized,
            Status::Paid => Self::Approved,
            Status::Failed => Self::Rejected,
            Status::Expired | Status::Canceled => Self::Cancelled,
            Status::Refunded => Self::Refunded,
        }
    }
}

pub fn detail(payment: &Payment, holder: &str) -> &'static str {
    match (payment.state(), payment.method()) {
        (PaymentState::Processing { .. }, _) => "pending_contingency",
        (PaymentState::AwaitingPayer, Method::Pix) => "pending_waiting_transfer",
        (PaymentState::AwaitingPayer, _) => "pending_waiting_payment",
        (PaymentState::AwaitingChallenge { .. }, _) => "pending_challenge",
        (PaymentState::Authorized { .. }, _) => "pending_capture",
        (PaymentState::Paid(_), _) if payment.status() == Status::Refunded => "refunded",
        (PaymentState::Paid(_), _) if payment.refunded_cents() > 0 => "partially_refunded",
        (PaymentState::Paid(_), _) => "accredited",
        (PaymentState::Declined(_), Method::Pix | Method::Boleto) => "rejected_by_bank",
        (PaymentState::Declined(reason), _) => test_cards::rejection(reason, holder).in_payments,
        (PaymentState::Expired, _) => "expired",
        (PaymentState::Canceled, _) => "by_collector",
    }
}
