//! Money given back to whoever made a payment.

use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::json;
use uuid::Uuid;

use crate::{Method, OrderChange, Payment, Payout, PayoutSchedule, Price, Refusal};

const METHOD_DETAIL: &str = "refunded_method";

/// It costs nothing, and the payment's fee is not returned.
#[derive(Clone, Debug, PartialEq)]
pub struct Refund {
    pub payment_id: Uuid,
    /// The charge of the payment, if that is a transaction.
    pub charge_id: Option<Uuid>,
    pub reason: Option<String>,
    pub payout: Payout,
}

/// All that it takes to open a refund, besides its payment.
pub struct NewRefund<'a> {
    pub id: Uuid,
    pub request_id: Uuid,
    /// `None` is all that is left.
    pub amount_cents: Option<i64>,
    pub reason: Option<String>,
    /// How its order differs from the payment's.
    pub order: &'a OrderChange,
    pub schedule: PayoutSchedule,
}

impl Refund {
    /// Also sets the amount aside on the payment, which must be saved with the refund.
    pub fn open(
        payment: &mut Payment,
        charge_id: Option<Uuid>,
        new: NewRefund<'_>,
        now: DateTime<Utc>,
    ) -> Result<Self, Refusal> {
        let amount = payment.reserve_refund(new.amount_cents, now)?;
        let mut head = payment.head.child(new.id, new.request_id, now);
        // The description says what was bought, and so belongs to the payment alone.
        head.order.description = None;
        head.order.change(new.order)?;
        if let Some(used) = &payment.used_method {
            head.order.details.insert(METHOD_DETAIL.into(), json!((used.id, payment.method())));
        }
        let payout = Payout::open(head, Price::free(amount), new.schedule);
        Ok(Self { payment_id: payment.head.id, charge_id, reason: new.reason, payout })
    }

    /// The stored method that the money goes back to, and its kind. It is only ever shown.
    pub fn method(&self) -> Option<(Uuid, Method)> {
        Deserialize::deserialize(self.payout.head.order.details.get(METHOD_DETAIL)?).ok()
    }
}
