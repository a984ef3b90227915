//! A refund.

use serde::Serialize;
use serde_json::json;
use umavez_domain::{Kind, Method, Status};
use utoipa::ToSchema;

use super::fields::{Link, Metadata, Null, Part, Text, currency};
use crate::stripe::ids;

/// Money given back from a charge, in cents.
#[derive(Default, Serialize, ToSchema)]
pub struct Refund {
    id: String,
    object: &'static str,
    amount: i64,
    application: Null,
    balance_transaction: Link,
    charge: Link,
    created: i64,
    currency: String,
    customer: Link,
    customer_account: Null,
    destination_details: Part,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure_reason: Option<&'static str>,
    metadata: Metadata,
    payment_intent: Link,
    payment_method: Link,
    reason: Text,
    receipt_number: Null,
    source_transfer_reversal: Null,
    /// `succeeded`, `pending` or `failed`.
    status: &'static str,
    transfer_reversal: Null,
}

impl Refund {
    pub fn of(refund: &umavez_domain::Refund) -> Self {
        let (meta, amount) = (&refund.payout.meta, refund.payout.price.amount);
        let status = match refund.payout.status() {
            Status::Paid => "succeeded",
            Status::Failed => "failed",
            _ => "pending",
        };
        let (method_id, method) = refund.method().unzip();
        let destination = match method {
            Some(Method::Pix) => json!({ "type": "pix", "pix": {} }),
            Some(Method::Boleto) => json!({ "type": "br_bank_transfer" }),
            _ => json!({ "type": "card", "card": {
                "reference_status": "pending", "reference_type": "acquirer_reference_number", "type": "refund",
            } }),
        };
        Self {
            id: ids::spell(Kind::Refund, meta.id),
            object: "refund",
            amount: amount.cents(),
            balance_transaction: Link::to_balance_transaction(meta.id, true),
            charge: Link::to(Kind::Transaction, refund.payment_id),
            created: meta.created_at.timestamp(),
            currency: currency(amount),
            customer: Link::to(Kind::Customer, meta.merchant.customer_id),
            destination_details: Part(destination),
            failure_reason: (status == "failed").then_some("unknown"),
            metadata: Metadata::of(&meta.merchant),
            payment_intent: Link::to(Kind::Charge, refund.charge_id),
            payment_method: Link::to(Kind::PaymentMethod, method_id),
            reason: Text(refund.reason.clone()),
            status,
            ..Self::default()
        }
    }
}
